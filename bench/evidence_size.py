"""Measure how much an ad's DynamoDB item grows by the evidence that code finds.

    python -m bench.evidence_size jobs.jsonl

A scripted model gives the job example's fields: the labelled salaries and team where the ad has
them, and each technology of a fixed list that it names. Ads with none of these are left out.
"""

import argparse
import json
import re
from base64 import b64encode
from math import ceil
from pathlib import Path
from statistics import mean
from typing import Any

from bench.grounding import Ad, job_extractor, subject
from bench.harness.tables import item_bytes
from glossline.aws.record_item import to_record_item
from glossline.extraction.document import readable
from glossline.extraction.row import ExtractedRow
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.records.cells import Cell, Owner, Slot, Value
from glossline.records.record import Key, Record

_TECHNOLOGY = re.compile(
    r"\b(?:Python|Java|JavaScript|TypeScript|React|AWS|Docker|Kubernetes|SQL|Git|Linux|Ruby"
    r"|PostgreSQL|CSS|HTML|Excel|Azure|Angular|PHP|Terraform|GitHub|Kafka|Spring|Agile)\b"
)


def answer_for(ad: Ad) -> Answer:
    text = readable(ad["text"], "html")
    said: dict[str, Any] = {"keep": True, "category": "other"}
    said["technologies"] = list(dict.fromkeys(_TECHNOLOGY.findall(text)))
    for name in ("salary_min", "salary_max"):
        label = str(ad["labels"].get(name, "")).lstrip("$")
        said[name] = float(label.replace(",", "")) if label and label in text else None
    if (team := ad["labels"].get("org")) and team in text:
        said["team"] = team
    return Answer(said, StopReason.COMPLETE, "scripted", Usage())


def size_of(ad: Ad, row: ExtractedRow, *, with_evidence: bool) -> int:
    sources = subject(ad).fields
    cells = {Slot(name): Cell(caller=Value(text, Owner.CALLER)) for name, text in sources.items()}
    for name, one in row.values.items():
        notes = {k: v for k, v in one.notes.items() if with_evidence or "evidence" not in k}
        cells[Slot(name)] = Cell(machine=Value(one.value, Owner.MODEL, "input", one.model, notes))
    item = to_record_item(Record(Key("job", ad["id"]), cells=cells), lambda _: "in-s3")
    return item_bytes(item | {"state": {"B": b64encode(item["state"]["B"]).decode()}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    lines = parser.parse_args().file.read_text("utf-8").split("\n")
    extractor, measured = job_extractor(), []
    for ad in map(json.loads, filter(None, lines)):
        answer = answer_for(ad)
        row = extractor.extract(subject(ad), lambda _, answer=answer: answer)
        notes = [one.notes for one in row.values.values()]
        if count := sum(("evidence" in n) + len(n.get("evidence_at", ())) for n in notes):
            sizes = (size_of(ad, row, with_evidence=has) for has in (False, True))
            measured.append((count, *sizes))
    counts, without, sizes = zip(*measured, strict=True)
    print(f"{len(measured)} ads, with evidence for {mean(counts):.1f} values each")
    for name, column in (("without", without), ("with", sizes)):
        units = mean(ceil(size / 1024) for size in column)
        print(f"{name} it: {mean(column):,.0f} bytes, {units:.2f} write units")


if __name__ == "__main__":
    main()
