"""CPU seconds of each local command, on a small and a large input, with the mock engine.

The interpreter's start is included. `ui` is a server, and `emulate`, `build` and `deploy` need a
server, a package index or an account, so they are left out. Run it alone with
`python -m bench.measures.commands`.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import yaml

from bench.harness.inputs import GUIDE, NOTE, guide, job, label, note_pdf, product, product_type
from bench.harness.stack import ROOT
from bench.measures.local import GLOSSLINE, cpu_seconds
from glossline.client.api import Client

SIZES = {"small": 200, "large": 2_000}
COMMANDS = (
    "--help",
    "init starter",
    "engines",
    "schema schema.json",
    "check pairs.jsonl",
    "permissions",
    "translate en.json --to de,pl",
    "translate locales/en.json --to de,pl --write-mock",
    "translate locales/en.json --to de,pl --dry-run",
    "check locales",
    "accept key* locales --to de",
    "preview job.jsonl",
    "doctor",
    "run records.jsonl",
    "get label 0",
    "list label",
    "list label --search lantern",
    "export",
    "export --type label --out labels.csv",
    "export --type label --out labels.xlsx",
    "run guide.jsonl",
    "get guide 1",
    "queue guide --language de",
    "queue label --language de",
    "queue label --language de --search zeppelin",
    "progress label",
    "approve label 0 text --language ru",
    "queue label --language ko --out ko.xlsx",
    "apply-review ko.xlsx --approve-unchanged",
    "queue label --language de --out de.xlf",
    "apply-review edited.xlf",
    "correct label 0 text --language de --null",
    "release label 0 text --language de",
    "history label 0 text --language de",
    "list label --outdated",
    "export --type label --out labels.jsonl",
    "audit label --sample 100",
    "queue label --audit",
    "quality label",
    "run products.jsonl",
    "export --type product --out extracted.jsonl",
    "compare products.jsonl --model mock:a --model mock:b",
    "compare --type label --model mock:a",
    "run notes --type note",
    "run long.pdf --type note",
    "reprocess label --outdated --dry-run",
    "status",
    "failures",
    "retry",
    "usage",
    "reset-order label 0",
    "redrive translate",
    "reannounce",
    "compare records.jsonl --model mock:a --model mock:b",
    "reprocess label --language de --yes",
    "backfills",
    "pause BACKFILL",
    "resume BACKFILL",
    "cancel BACKFILL --yes",
    "smoke",
    "delete label 0 --yes",
    "import records.jsonl --yes --state imported",
    "import labels.jsonl --restore --yes --state restored",
    "import labels.xlsx --type label --yes --state from-workbook",
    "import labels.csv --type label --dry-run --state estimated",
)


def _write_inputs(folder: Path, size: int) -> None:
    """`size` records, leaves, strings and pairs; the other inputs in proportion."""
    labels = [label(number) for number in range(size)]
    texts = {f"key{body['id']}": body["fields"]["text"] for body in labels}
    languages = {"source_lang": "en", "target_lang": "de"}
    pairs = [{"source": text, "target": f"Zum {text}", **languages} for text in texts.values()]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in [*texts][::4]}}
    config = yaml.safe_load((ROOT / "glossline.yaml").read_text("utf-8"))
    config["types"] |= {"guide": GUIDE, "note": NOTE, "product": product_type(folder, 5 * size)}
    (folder / "notes").mkdir()
    for number in range(size // 100):
        (folder / f"notes/{number}.pdf").write_bytes(note_pdf(number, pages=1))
    (folder / "long.pdf").write_bytes(note_pdf("long", pages=size // 20))
    (folder / "locales").mkdir()
    for name, lines in {
        "glossline.yaml": [config],
        "guide.jsonl": [guide(1, size)],
        "locales/en.json": [texts],
        "records.jsonl": labels,
        "products.jsonl": map(product, range(size // 10)),
        "job.jsonl": [job(1, 200 * size)],
        "pairs.jsonl": pairs,
        "en.json": [texts],
        "schema.json": [schema],
    }.items():
        (folder / name).write_text("\n".join(map(json.dumps, lines)))
    (folder / "template.yaml").write_bytes((ROOT / "template.yaml").read_bytes())
    (folder / "examples").symlink_to(ROOT / "examples")


def _make_stale(locales: Path) -> None:
    """A person rewrites every German text, and after a run every source changes."""

    def prefix_texts(name: str, word: str) -> None:
        texts = json.loads((locales / name).read_text("utf-8"))
        (locales / name).write_text(json.dumps({key: f"{word} {texts[key]}" for key in texts}))

    prefix_texts("de.json", "Nun")
    translate = [GLOSSLINE, "translate", "locales/en.json", "--to", "de", "--write-mock"]
    cpu_seconds(translate, locales.parent, {"GLOSSLINE_ENGINE": "mock"}, worst_exit=0)
    prefix_texts("en.json", "Today")


def _timed(folder: Path) -> Iterator[tuple[str, dict[str, float]]]:
    for command in COMMANDS:
        words = command.split()
        if "BACKFILL" in words:
            with closing(Client(state=folder / ".glossline")) as client:
                words[1] = client.list_backfills()[0].id
        if "edited.xlf" in words:
            exported = (folder / "de.xlf").read_text("utf-8")
            (folder / "edited.xlf").write_text(
                re.sub("(<target.*?>)", r"\1Nun ", exported), "utf-8"
            )
        if "accept" in words:
            _make_stale(folder / "locales")
        cpu = cpu_seconds([GLOSSLINE, *words], folder, {"GLOSSLINE_ENGINE": "mock"}, worst_exit=0)
        yield command, {"cpu": cpu}


def measure_commands() -> dict[str, dict[str, dict[str, float]]]:
    timings = {}
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            _write_inputs(Path(folder), size)
            timings[name] = dict(_timed(Path(folder)))
    return timings


if __name__ == "__main__":
    print(json.dumps(measure_commands(), indent=1))
