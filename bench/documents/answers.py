"""Compare extraction from our reading with extraction from the pages' pictures.

    python -m bench.documents.answers SETS REQUESTS ANSWERS

It takes 10 invoices and 10 orders as PDFs of up to three pages, and 10 scanned receipts. Each
request that has no answer yet is written to REQUESTS. Have a model answer it into the file of the
same name in ANSWERS, and run this again. A scan is extracted once its transcription is there.

Our answers go through the real checks, and repairs are asked for too. The pictures' answers are
scored as they are. Sending a PDF as it is costs its plain text and each page's picture.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2

from bench.documents import sets
from bench.documents.found import extractor_for, subject_of
from bench.harness.tokens import token_counter
from glossline.documents.reading import Page, Reading
from glossline.documents.sandbox import read, render_pages
from glossline.documents.transcribing import transcribe
from glossline.errors import Park
from glossline.ports.engine import Answer, Message, Picture, Request, StopReason, Usage

_FILES_OF_A_SET = 10
_MOST_PAGES = 3


class Unanswered(Exception):
    """Carries a request that has no answer yet."""


class Document(NamedTuple):
    name: str
    kind: str
    labelled: sets.Labelled
    fields: tuple[str, ...]
    reading: Reading
    pictures: tuple[Picture, ...]


class Model:
    """Answers from files, and counts the tokens of each account."""

    def __init__(self, requests: Path, answers: Path) -> None:
        self._requests, self._answers = requests, answers
        self.tokens: dict[str, Counter[str]] = defaultdict(Counter)

    def ask(self, name: str, account: str, request: Request) -> Answer:
        if request.repair:
            name, account = f"{name}-repair", f"{account}, repairs"
        answer_file = self._answers / f"{name}.json"
        if not answer_file.exists():
            self._write(name, request)
            raise Unanswered
        value = json.loads(answer_file.read_text())
        count, tokens = token_counter(), self.tokens[account]
        tokens["calls"] += 1
        tokens["instructions"] += count(request.system + json.dumps(request.schema))
        tokens["output"] += count(json.dumps(value, ensure_ascii=False))
        for message in request.messages:
            tokens["text"] += count(message.text)
            tokens["pictures"] += sum(picture.tokens for picture in message.pictures)
        return Answer(value, StopReason.COMPLETE, "model", Usage())

    def _write(self, name: str, request: Request) -> None:
        messages = []
        for message in request.messages:
            pictures = [f"{name}-{number}.jpg" for number in range(len(message.pictures))]
            for file_name, picture in zip(pictures, message.pictures, strict=True):
                (self._requests / file_name).write_bytes(picture.jpeg)
            messages.append({"role": message.role, "pictures": pictures, "text": message.text})
        written = {"system": request.system, "messages": messages, "schema": request.schema}
        (self._requests / f"{name}.json").write_text(json.dumps(written, ensure_ascii=False))


def documents_in(folder: Path) -> list[Document]:
    """The orders are taken from the end of their set, as `found.py` takes its beginning."""
    chosen = [
        ("invoices", sets.INVOICE, list(filter(_is_short, sets.invoices(folder)))),
        ("orders", sets.ORDER, list(filter(_is_short, sets.orders(folder)))[::-1]),
        ("receipts", sets.RECEIPT, sets.receipts(folder)),
    ]
    documents = []
    for kind, fields, labelled in chosen:
        for number, one in enumerate(labelled[:_FILES_OF_A_SET]):
            reading = read(one.path.read_bytes())
            jpegs = render_pages(one.path.read_bytes(), [page.number for page in reading.pages])
            pages = zip(jpegs, reading.pages, strict=True)
            pictures = tuple(Picture(jpeg, *page.size) for jpeg, page in pages)
            documents.append(Document(f"{kind}{number}", kind, one, fields, reading, pictures))
    return documents


def _is_short(labelled: sets.Labelled) -> bool:
    return len(pypdfium2.PdfDocument(labelled.path)) <= _MOST_PAGES


def first_request(fields: tuple[str, ...]) -> Request:
    """An extraction's request, to which pictures can be given in place of its text."""

    def refuse(request: Request) -> Answer:
        raise Unanswered(request)

    try:
        extractor_for(*fields).extract(subject_of(Reading((Page(1, "text"),)), "en"), refuse)
    except Unanswered as unanswered:
        return unanswered.args[0]
    raise AssertionError("no call was made")


def from_pictures(document: Document, model: Model) -> dict[str, Any]:
    message = Message("user", "The record is the document in these pictures.", document.pictures)
    request = replace(first_request(document.fields), messages=(message,))
    return model.ask(f"pictures-{document.name}", f"{document.kind}, pictures", request).json


def from_reading(document: Document, model: Model) -> dict[str, Any]:
    reading = document.reading
    for page in reading.to_transcribe:
        name = f"transcribe-{document.name}-{page.number}"
        ask = partial(model.ask, name, f"{document.kind}, transcription")
        jpeg = document.pictures[page.number - 1].jpeg
        reading = reading.with_pages([transcribe(page, jpeg, ask)])
    ask = partial(model.ask, f"text-{document.name}", f"{document.kind}, reading")
    subject = subject_of(reading, document.labelled.language)
    try:
        row = extractor_for(*document.fields).extract(subject, ask)
    except Park as park:
        print(f"  {document.name} failed: {park.message}")
        return {}
    return {field: extracted.value for field, extracted in row.values.items()}


def is_right(value: Any, label: Any) -> bool:
    """Numbers must be equal. Texts must have the same letters and digits, in any case."""
    if isinstance(label, str) and isinstance(value, str):
        return re.sub(r"\W", "", value).casefold() == re.sub(r"\W", "", label).casefold()
    return value == label


def score(document: Document, model: Model) -> Counter[str]:
    counts = Counter(pages=len(document.pictures), values=len(document.labelled.labels))
    if document.labelled.path.suffix == ".pdf":
        for page in pypdfium2.PdfDocument(document.labelled.path):
            counts["tokens of plain text"] += token_counter()(page.get_textpage().get_text_range())
    for way in (from_pictures, from_reading):
        try:
            values = way(document, model)
        except Unanswered:
            counts["unanswered"] += 1
            continue
        for field, label in document.labelled.labels:
            if is_right(values.get(field), label):
                counts[f"right {way.__name__}"] += 1
            else:
                print(f"  {document.name} {way.__name__} {field}: {values.get(field)!r}, {label=}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("sets", "requests", "answers"):
        parser.add_argument(folder, type=Path)
    options = parser.parse_args()
    options.requests.mkdir(parents=True, exist_ok=True)
    model, scores = Model(options.requests, options.answers), defaultdict(Counter)
    for document in documents_in(options.sets):
        scores[document.kind].update(score(document, model))
    for account, counts in (scores | model.tokens).items():
        print(account, dict(counts))


if __name__ == "__main__":
    main()
