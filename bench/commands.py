"""CPU seconds of each local command, on a small and a large input, with the mock engine.

The interpreter's start is included. `ui` is a server, and `emulate`, `build` and `deploy` need a
server, a package index or an account, so they are left out.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.inputs import job, label
from bench.stack import DUMMY_AWS, ROOT

SIZES = {"small": 5, "large": 500}
COMMANDS = (
    "--help",
    "init starter",
    "engines",
    "schema schema.json",
    "check pairs.jsonl",
    "permissions",
    "translate en.json --to de,pl",
    "preview job.jsonl",
    "doctor",
    "run records.jsonl",
    "get label 0",
    "list label",
    "export",
    "correct label 0 text --language de --null",
    "release label 0 text --language de",
    "status",
    "failures",
    "retry",
    "usage",
    "reset-order label 0",
    "redrive translate",
    "reannounce",
    "compare records.jsonl --model mock:a --model mock:b",
    "reprocess label --language de --yes",
    "smoke",
    "delete label 0 --yes",
    "import records.jsonl --yes --state imported",
)


def _write_inputs(folder: Path, size: int) -> None:
    """`size` records, strings and properties; ten times the pairs; a page in proportion."""
    labels = [label(number) for number in range(size)]
    texts = {f"key{body['id']}": body["fields"]["text"] for body in labels}
    languages = {"source_lang": "en", "target_lang": "de"}
    pairs = [{"source": text, "target": f"Zum {text}", **languages} for text in texts.values()]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in texts}}
    for name, lines in {
        "records.jsonl": labels,
        "job.jsonl": [job(1, 800 * size)],
        "pairs.jsonl": 10 * pairs,
        "en.json": [texts],
        "schema.json": [schema],
    }.items():
        (folder / name).write_text("\n".join(map(json.dumps, lines)))
    for name in ("glossline.yaml", "template.yaml"):
        (folder / name).write_bytes((ROOT / name).read_bytes())
    (folder / "examples").symlink_to(ROOT / "examples")


def _timed(command: str, folder: Path) -> dict[str, float]:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = cpu()
    done = subprocess.run(
        [Path(sys.executable).with_name("glossline"), *command.split()],
        cwd=folder,
        env={**DUMMY_AWS, "GLOSSLINE_ENGINE": "mock", "PATH": os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"glossline {command} exited with {done.returncode}: {done.stderr}")
    return {"cpu": cpu() - before}


def measure_commands() -> dict[str, dict[str, dict[str, float]]]:
    timings = {}
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            _write_inputs(Path(folder), size)
            timings[name] = {c.split()[0]: _timed(c, Path(folder)) for c in COMMANDS}
    return timings
