"""Measure cost, speed and the checks, and rewrite the tables of docs/performance.md.

DATA holds catalog.json, jobs.jsonl, meaning.jsonl, gold.jsonl and schemas.jsonl. Each benchmark's
docstring gives its method and the form of its file. It needs Linux, and Python 3.13 for the layer.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from bench import catalog_cost, costs, detection, grounding, meaning, report
from bench.harness.stack import ROOT
from bench.measures import (
    ads,
    catalog_growth,
    commands,
    idle,
    largest,
    library,
    local,
    long_texts,
    nested,
    quota,
    review,
    routes,
    scaling,
    schemas,
    starts,
    warm,
)


def measures(data: Path, scratch: Path, lingo: Path | None) -> dict[str, Callable[[], Any]]:
    lines = cache(lambda name: meaning.read(data / f"{name}.jsonl"))
    catalog = cache(lambda: catalog_cost.Catalog.read(data / "catalog.json"))
    layer = cache(lambda: starts.Layer.build(scratch))
    return {
        "costs": lambda: costs.measure_costs(catalog(), lines("jobs")),
        "idle": idle.measure_idle,
        "catalog": lambda: catalog_cost.measure(catalog()),
        "catalog_objections": lambda: catalog_cost.measure(catalog(), objections=25),
        "catalog_clean": lambda: catalog_cost.measure(catalog().clean(), proofread=0),
        "catalog_one": lambda: catalog_cost.measure(catalog().in_one_language(), proofread=0),
        "html": lambda: ads.measure_tokens(lines("jobs")),
        "ads": lambda: ads.measure_speed(lines("jobs")),
        "quota": lambda: quota.measure_overload(lines("jobs")),
        "quota_grid": quota.measure_grid,
        "cold_save": lambda: starts.measure_cold_save(layer()),
        "cold_worker": lambda: starts.measure_cold_worker(layer(), lines("jobs")),
        "warm_save": lambda: starts.measure_warm_save(layer()),
        "routes": routes.measure_routes,
        "meaning": lambda: meaning.count_flagged(lines("meaning"))[0],
        "grounding": lambda: grounding.count_fates(lines("gold"))["all"],
        "schemas": lambda: schemas.measure_schemas(lines("schemas")),
        "detection": lambda: detection.measure_detection(lines("meaning")),
        "local": lambda: local.measure_local(data / "catalog.json", lingo),
        "commands": commands.measure_commands,
        "library": library.measure_library,
        "scaling": scaling.measure_scaling,
        "catalog_growth": catalog_growth.measure_growth,
        "long_texts": long_texts.measure_long_texts,
        "largest": largest.measure_largest,
        "warm": lambda: warm.measure_warm(layer()),
        "nested": nested.measure_nested,
        "review": review.measure_review,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="keep the other saved results")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "performance.json")
    parser.add_argument("--lingo", type=Path, help="the program `lingo.dev`, to time it in `local`")
    arguments = parser.parse_args()
    out = arguments.out
    results = json.loads(out.read_text()) if arguments.only and out.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        known = measures(arguments.data, Path(scratch), arguments.lingo)
        if unknown := set(arguments.only or ()) - known.keys():
            parser.error(f"{min(unknown)} is not one of {', '.join(known)}")
        for name in arguments.only or known:
            began = time.monotonic()
            try:
                results[name] = known[name]()
            except FileNotFoundError as missing:
                parser.error(f"{name} needs {missing.filename}")
            took = {"seconds": round(time.monotonic() - began), "load": os.getloadavg()[0]}
            results.setdefault("runs", {})[name] = took
            results["machine"] = {"kind": platform.machine(), "cores": os.cpu_count()}
            out.write_text(json.dumps(_rounded(results), indent=1) + "\n")
            print(f"{name}: {took['seconds']} s", file=sys.stderr)
    if results.keys() >= known.keys():
        saved = json.loads(out.read_text())
        print(report.targets(saved))
        if (page := out.with_suffix(".md")).exists():
            page.write_text(report.with_tables(page.read_text("utf-8"), saved), "utf-8")


def _rounded(results: Any) -> Any:
    return json.loads(json.dumps(results), parse_float=lambda number: float(f"{float(number):.5g}"))


if __name__ == "__main__":
    main()
