"""Measure how many labelled values code finds in the text of real PDFs, and how many get a box.

    python -m bench.documents.found SETS [--draw FOLDER]

A stand-in for the model answers each label. A value is found if it is stored with evidence. The
same is done with pdfplumber's text, which shows how many labels the pages do not print at all.
`--draw` writes twenty of the boxes, chosen at random, onto their pages.
"""

import argparse
import random
from collections import Counter
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import pdfplumber
from PIL import Image, ImageDraw

from bench.documents import sets
from glossline.config.extraction import ExtractConfig
from glossline.documents.reading import Page, Reading
from glossline.documents.sandbox import read, render_pages
from glossline.errors import Park
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import Subject
from glossline.ports.engine import Answer, StopReason, Usage

_FILES_OF_A_SET = 50
_DRAWN = 20


@cache
def extractor_for(*names: str) -> Extractor:
    schema = {"type": "object", "properties": {name: sets.FIELDS[name] for name in names}}
    config = ExtractConfig.model_validate({"from": ["file"], "schema": schema})
    return Extractor(config, {"file": "file"})


def subject_of(reading: Reading, language: str) -> Subject:
    return Subject({}, language, {}, readings={"file": [reading]})


def evidence_for(name: str, value: Any, subject: Subject) -> dict[str, Any] | None:
    answer = Answer({name: value}, StopReason.COMPLETE, "labels", Usage())
    try:
        row = extractor_for(name).extract(subject, lambda request: answer)
    except Park:
        return None
    return row.values[name].notes.get("evidence")


def plumbed(path: Path) -> Reading:
    with pdfplumber.open(path) as pdf:
        return Reading(tuple(Page(page.page_number, page.extract_text()) for page in pdf.pages))


def measure(documents: list[sets.Labelled]) -> tuple[Counter[str], list[tuple[Path, dict]]]:
    counts, boxed = Counter(), []
    for path, language, labels in documents:
        reading = read(path.read_bytes())
        ours, theirs = subject_of(reading, language), subject_of(plumbed(path), language)
        counts.update(files=1, pages=len(reading.pages), pictures=len(reading.to_transcribe))
        for name, value in labels:
            evidence = evidence_for(name, value, ours)
            is_in_theirs = evidence_for(name, value, theirs) is not None
            counts.update(values=1, found=bool(evidence), pdfplumber=is_in_theirs)
            counts.update(either=bool(evidence) or is_in_theirs)
            if evidence and "box" in evidence:
                counts["boxed"] += 1
                boxed.append((path, evidence))
            elif not evidence:
                print(f"  missed {name}={value!r} in {path.name}; pdfplumber: {is_in_theirs}")
    return counts, boxed


def draw(path: Path, evidence: dict[str, Any], target: Path) -> None:
    [jpeg] = render_pages(path.read_bytes(), [evidence["page"]])
    page = Image.open(BytesIO(jpeg))
    left, top, right, bottom = evidence["box"]
    corners = (left * page.width, top * page.height, right * page.width, bottom * page.height)
    ImageDraw.Draw(page).rectangle(corners, outline="red", width=2)
    page.save(target)
    print(target.name, evidence["box"], repr(evidence["quote"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--draw", type=Path)
    options = parser.parse_args()
    all_boxed = []
    for load in (sets.orders, sets.reports):
        counts, boxed = measure(load(options.sets)[:_FILES_OF_A_SET])
        print(load.__name__, dict(counts))
        all_boxed += boxed
    if options.draw:
        options.draw.mkdir(exist_ok=True)
        for number, (path, evidence) in enumerate(random.Random(0).sample(all_boxed, _DRAWN)):
            draw(path, evidence, options.draw / f"{number:02}.png")


if __name__ == "__main__":
    main()
