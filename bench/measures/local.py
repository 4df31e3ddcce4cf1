"""CPU seconds of the command line on a catalog and on many labels, and of a peer beside it.

The catalog's texts are repeated under new keys until there are enough. The peer is Lingo.dev's
`run --pseudo`, with no network (`unshare -n`). The `bedrock` rows use the real engine and the
checks of meaning, against a loopback server that answers with the catalog's own translations, and
whose time is not counted.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from bench.catalog_cost import USUAL_LANGUAGES, Catalog, Translators
from bench.harness.inputs import label
from bench.harness.stack import DUMMY_AWS, THIS_TREE
from tests.support.models.model_server import ModelServer

STRINGS, LABELS = 1_946, 10_000
GLOSSLINE = Path(sys.executable).with_name("glossline")


def cpu_seconds(
    command: Sequence[Any], folder: Path, environ: Mapping[str, str], worst_exit: int = 1
) -> float:
    """Exit 1 says that the checks refused some answers, which is part of the work."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    done = subprocess.run(
        command,
        cwd=folder,
        env={"PATH": os.environ["PATH"], **THIS_TREE, **DUMMY_AWS, **environ},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode > worst_exit or "Traceback" in done.stderr:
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
            "locale": {"source": "en", "targets": USUAL_LANGUAGES},
            "buckets": {"json": {"include": ["locales/[locale].json"]}},
        }
        (folder / "i18n.json").write_text(json.dumps(peer))
        first, again = (cpu_seconds(command, folder, {**environ, "HOME": scratch}) for _ in "12")
        catalogs = (folder / f"locales/{language}.json" for language in USUAL_LANGUAGES)
        filled = sum(len(json.loads(path.read_text("utf-8"))) for path in catalogs)
    return {"first": first, "again": again, "filled": filled}


def run_labels(saves: Sequence[Any], environ: Mapping[str, str]) -> dict[str, float]:
    """Labels of a trusted type in five languages, as in examples/labels, and one read of them."""
    translate = {"fields": ["text"], "languages": USUAL_LANGUAGES[:5]}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, saves)))
        config = {"types": {"label": {"trusted": True, "translate": translate}}}
        (folder / "glossline.yaml").write_text(json.dumps(config))
        return {
            command[0]: cpu_seconds([GLOSSLINE, *command], folder, environ)
            for command in (("run", "labels.jsonl"), ("get", "label", "0", "--json"))
        }


def measure_local(path: Path, lingo: Path | None) -> dict[str, Any]:
    catalog, people = Catalog.read(path, USUAL_LANGUAGES), Translators()
    people.learn(catalog)
    entries = islice(cycle(catalog.strings.items()), max(STRINGS, LABELS))
    numbered = [(f"{key}{n}", entry[catalog.source]) for n, (key, entry) in enumerate(entries)]
    texts = dict(numbered[:STRINGS])
    translate = [GLOSSLINE, "translate", "locales/en.json", "--to", ",".join(USUAL_LANGUAGES)]
    results = {}
    if lingo:
        peer = ["unshare", "-n", lingo.absolute(), "run", "--pseudo"]
        results["catalog, Lingo.dev"] = fill_catalog(peer, texts, {"DO_NOT_TRACK": "1"})
    results["catalog, mock"] = fill_catalog([*translate, "--write-mock"], texts, {})
    results["labels, mock"] = run_labels([label(n) for n in range(LABELS)], {})
    # Each has a context of its own, so that memory answers none.
    saves = [
        {"type": "label", "id": n, "fields": {"text": text}, "context": {"text": key}}
        for n, (key, text) in enumerate(numbered[:LABELS])
    ]
    with ModelServer(people) as server:
        results["catalog, bedrock"] = fill_catalog(translate, texts, server.environ("bedrock"))
        results["labels, bedrock"] = run_labels(saves, server.environ("bedrock"))
    return results
