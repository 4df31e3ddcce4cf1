"""CPU seconds of the command line on a catalog and on many labels, and of a peer beside it.

    python -m bench.local CATALOG.json [--labels 10000] [--lingo PATH/TO/lingo.dev]

The catalog is `{"strings": {key: {language: text}}}`. The peer is Lingo.dev's `run --pseudo`,
which runs with no network (`unshare -n`). The `bedrock` rows use the real engine and its checks,
against a loopback server whose own time is not counted.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.inputs import label
from bench.stack import DUMMY_AWS, ROOT
from tests.support.model_server import ModelServer

LANGUAGES = ("de", "fr", "ru", "pl", "ar", "ko", "zh-Hans")
_GLOSSLINE = Path(sys.executable).with_name("glossline")


def cpu_seconds(command: Sequence[Any], folder: Path, environ: Mapping[str, str]) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    before = spent()
    done = subprocess.run(
        command,
        cwd=folder,
        env={**inherited, **DUMMY_AWS, **environ},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    # Exit 1 says that the checks refused some answers, which is part of the work.
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr[-2000:]}")
    return spent() - before


def fill_catalog(
    command: Sequence[Any], texts: Mapping[str, str], environ: Mapping[str, str]
) -> dict[str, float]:
    """The first run, and a second that has nothing to do."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "locales").mkdir()
        (folder / "locales/en.json").write_text(json.dumps(texts, indent=2))
        peer = {
            "version": "1.10",
            "locale": {"source": "en", "targets": LANGUAGES},
            "buckets": {"json": {"include": ["locales/[locale].json"]}},
        }
        (folder / "i18n.json").write_text(json.dumps(peer))
        first, again = (cpu_seconds(command, folder, {**environ, "HOME": scratch}) for _ in "12")
        catalogs = (folder / f"locales/{language}.json" for language in LANGUAGES)
        filled = sum(len(json.loads(path.read_text("utf-8"))) for path in catalogs)
    return {"first": first, "again": again, "filled": filled}


def run_labels(count: int, environ: Mapping[str, str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "labels.jsonl").write_text("\n".join(json.dumps(label(n)) for n in range(count)))
        config = ROOT / "examples/labels/glossline.yaml"
        return {
            name: cpu_seconds([_GLOSSLINE, *arguments, "--config", config], folder, environ)
            for name, arguments in {
                "run": ("run", "labels.jsonl"),
                "get": ("get", "label", "0", "--json"),
            }.items()
        }


def measure(catalog: Path, labels: int, lingo: Path | None) -> dict[str, dict[str, float]]:
    strings = json.loads(catalog.read_text("utf-8-sig"))["strings"]
    texts = {key: entry["en"] for key, entry in strings.items()}
    translate = [_GLOSSLINE, "translate", "locales/en.json", "--to", ",".join(LANGUAGES)]
    results = {}
    if lingo:
        peer = ["unshare", "-n", lingo.absolute(), "run", "--pseudo"]
        results["catalog, Lingo.dev"] = fill_catalog(peer, texts, {"DO_NOT_TRACK": "1"})
    for engine in ("mock", "bedrock"):
        with ModelServer() as server:
            environ = server.environ(engine)
            command = [*translate, "--write-mock"]
            results[f"catalog, {engine}"] = fill_catalog(command, texts, environ)
            results[f"{labels:,} labels, {engine}"] = run_labels(labels, environ)
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.local", description=__doc__)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--labels", type=int, default=10_000)
    parser.add_argument("--lingo", type=Path)
    for name, figures in measure(**vars(parser.parse_args())).items():
        print(f"{name}: " + ", ".join(f"{key} {round(n, 2):,}" for key, n in figures.items()))
