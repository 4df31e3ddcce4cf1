"""Compare extraction from our reading with extraction from the pages' pictures.

    python -m bench.documents.answers SETS REQUESTS ANSWERS

It takes 20 invoices as PDFs of up to three pages, and 10 scanned receipts. Each request that has no
answer yet is written to REQUESTS. Have a model answer it into the file of the same name in ANSWERS,
and run this again. A scan's extraction is asked for once its transcription is there.

Our answers go through the real checks, and a repair gets the same answer again. The pictures'
answers are scored as they are. Sending a PDF as it is costs its plain text and each page's picture.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import pypdfium2

from bench.documents import sets
from bench.documents.found import extractor_for, subject_of
from bench.harness.tokens import token_counter
from glossline.documents.reading import Page, Reading
from glossline.documents.sandbox import read, render_pages
from glossline.documents.transcribing import transcribe
from glossline.errors import Park
from glossline.ports.engine import Answer, Message, Picture, Request, StopReason, Usage

_INVOICE = ("invoice_number", "date", "seller", "buyer", "iban", "net", "tax", "total")
_RECEIPT = ("seller", "address", "date", "total")
_MOST_PAGES = 3


class Unanswered(Exception):
    """Carries a request that has no answer yet."""


class Model:
    """Answers from files, and counts the tokens of first calls."""

    def __init__(self, requests: Path, answers: Path) -> None:
        self._requests, self._answers = requests, answers
        self.tokens: dict[str, Counter[str]] = defaultdict(Counter)

    def ask(self, name: str, account: str, request: Request) -> Answer:
        answer_file = self._answers / f"{name}.json"
        if not answer_file.exists():
            self._write(name, request)
            raise Unanswered
        value = json.loads(answer_file.read_text())
        if request.repair:
            self.tokens[account]["repairs"] += 1
            return Answer(value, StopReason.COMPLETE, "model", Usage())
        count = token_counter()
        [message] = request.messages
        self.tokens[account].update(
            prompt=count(request.system + json.dumps(request.schema)),
            document=count(message.text) + sum(picture.tokens for picture in message.pictures),
            output=count(json.dumps(value, ensure_ascii=False)),
        )
        return Answer(value, StopReason.COMPLETE, "model", Usage())

    def _write(self, name: str, request: Request) -> None:
        [message] = request.messages
        folder = self._requests.with_name(f"{self._requests.name}-pictures")
        folder.mkdir(exist_ok=True)
        paths = [folder / f"{name}-{number}.jpg" for number in range(len(message.pictures))]
        for path, picture in zip(paths, message.pictures, strict=True):
            path.write_bytes(picture.jpeg)
        written = {
            "system": request.system,
            "messages": [{"role": "user", "pictures": list(map(str, paths)), "text": message.text}],
            "schema": request.schema,
        }
        text = json.dumps(written, ensure_ascii=False, indent=1)
        (self._requests / f"{name}.json").write_text(text)


def first_request(fields: tuple[str, ...]) -> Request:
    """An extraction's request, to which pictures can be given in place of its text."""

    def refuse(request: Request) -> Answer:
        raise Unanswered(request)

    try:
        extractor_for(*fields).extract(subject_of(Reading((Page(1, "text"),)), "en"), refuse)
    except Unanswered as unanswered:
        return unanswered.args[0]
    raise AssertionError("no call was made")


def is_right(value: Any, label: Any) -> bool:
    """Numbers must be equal. Texts must have the same letters and digits, in any case."""
    if isinstance(label, str) and isinstance(value, str):
        return re.sub(r"\W", "", value).casefold() == re.sub(r"\W", "", label).casefold()
    return value == label


def from_pictures(name: str, kind: str, pictures: list[Picture], model: Model) -> dict[str, Any]:
    message = Message("user", "The record is the document in these pictures.", tuple(pictures))
    request = first_request(_RECEIPT if kind == "scans" else _INVOICE)
    answer = model.ask(
        f"pictures-{name}", f"{kind} pictures", replace(request, messages=(message,))
    )
    return answer.json


def from_reading(
    name: str, kind: str, reading: Reading, pictures: list[Picture], language: str, model: Model
) -> dict[str, Any]:
    for page in reading.to_transcribe:
        call = (f"transcribe-{name}-{page.number}", f"{kind} transcription")
        jpeg = pictures[page.number - 1].jpeg
        page = transcribe(page, jpeg, lambda request, call=call: model.ask(*call, request))
        reading = reading.with_page(page)
    extractor = extractor_for(*(_RECEIPT if kind == "scans" else _INVOICE))
    try:
        row = extractor.extract(
            subject_of(reading, language),
            lambda request: model.ask(f"text-{name}", f"{kind} reading", request),
        )
    except Park as park:
        print(f"  {name} failed: {park.message}")
        return {}
    return {field: extracted.value for field, extracted in row.values.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("sets", "requests", "answers"):
        parser.add_argument(folder, type=Path)
    options = parser.parse_args()
    options.requests.mkdir(parents=True, exist_ok=True)
    model, scores = Model(options.requests, options.answers), defaultdict(Counter)
    invoices = sets.invoice2data(options.sets) + sets.zugferd(options.sets)
    short = [one for one in invoices if len(pypdfium2.PdfDocument(one.path)) <= _MOST_PAGES]
    for number, (path, language, labels) in enumerate(
        short[:20] + sets.receipts(options.sets)[:10]
    ):
        name, kind = f"{number:02}", "pdfs" if path.suffix == ".pdf" else "scans"
        reading = read(path.read_bytes())
        jpegs = render_pages(path.read_bytes(), [page.number for page in reading.pages])
        pictures = [
            Picture(jpeg, *page.size) for jpeg, page in zip(jpegs, reading.pages, strict=True)
        ]
        scores[kind]["pages"] += len(pictures)
        if kind == "pdfs":
            plain = "\n".join(
                p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(path)
            )
            scores[kind]["tokens of plain text"] += token_counter()(plain)
        for way, arguments in (
            (from_pictures, (pictures,)),
            (from_reading, (reading, pictures, language)),
        ):
            try:
                values = way(name, kind, *arguments, model)
            except Unanswered:
                scores[kind]["unanswered"] += 1
                continue
            for field, label in labels:
                if field in (*_INVOICE, *_RECEIPT):
                    scores[kind][f"{way.__name__} values"] += 1
                    if is_right(values.get(field), label):
                        scores[kind][f"{way.__name__} right"] += 1
                    else:
                        print(
                            f"  {name} {way.__name__} {field}: {values.get(field)!r}, not {label!r}"
                        )
    for account, counts in (scores | model.tokens).items():
        print(account, dict(counts))


if __name__ == "__main__":
    main()
