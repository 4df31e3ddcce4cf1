"""Sources as the model read them, with their evidence: texts in pieces, and files in pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from glossline.contracts.files import items_of
from glossline.contracts.record_replies import Evidence, Provenance
from glossline.extraction.document import readable
from glossline.text.formats import Format


class Piece(NamedTuple):
    text: str
    supports: list[str]
    """The fields that quote it."""


@dataclass(frozen=True)
class Passage:
    field: str
    pieces: list[Piece]
    markup: str | None
    """What was saved, where the model read something else."""


@dataclass
class FilePage:
    """A page of a file, and the evidence on it by the path of the value that it supports."""

    field: str
    file: int
    number: int
    quotes: dict[str, Evidence]
    has_picture: bool
    """False for the text of a Word file or an e-mail, of which only the quotes are shown."""


def file_pages(field: str, value: Any, provenances: Mapping[str, Provenance]) -> list[FilePage]:
    """The pages of a file field that hold evidence. A file without any shows its first page.

    `provenances` has the provenance of each extracted field.
    """
    pages: dict[tuple[int, int], FilePage] = {}
    for name, provenance in provenances.items():
        for path, quote in provenance.quotes(name).items():
            if quote.field == field and quote.page:
                file = quote.file or 0
                new_page = FilePage(field, file, quote.page, {}, has_picture=False)
                page = pages.setdefault((file, quote.page), new_page)
                page.quotes[path] = quote
                page.has_picture |= bool(quote.box or provenance.transcribed_by)
    quoted_files = {page.file for page in pages.values()}
    for file in set(range(len(items_of(value)))) - quoted_files:
        pages[file, 1] = FilePage(field, file, 1, {}, has_picture=True)
    return [pages[place] for place in sorted(pages)]


def passage(
    field: str, value: Any, formats: Sequence[Format], quotes: Mapping[str, Evidence]
) -> Passage:
    """A source field's text, in pieces that each name the extracted fields which quote them.

    `quotes` has each field's evidence. The text is read in the format in which most quotes match.
    """
    readings = [readable(value, each, links=links) for each in formats for links in (False, True)]
    text = max(readings, key=lambda reading: len(_found_in(field, reading, quotes)))
    edges: dict[int, set[str]] = defaultdict(set)
    for name, quote in _found_in(field, text, quotes).items():
        edges[quote.start].add(name)
        edges[quote.end].add(name)
    pieces, inside = [], set[str]()
    for start, end in pairwise(sorted({0, len(text), *edges})):
        inside ^= edges[start]  # A quote's name enters at its start, and leaves at its end.
        pieces.append(Piece(text[start:end], sorted(inside)))
    markup = value if isinstance(value, str) and value != text else None
    return Passage(field, pieces, markup)


def _found_in(field: str, text: str, quotes: Mapping[str, Evidence]) -> dict[str, Evidence]:
    """The quotes from this field that `text` has at their stored offsets.

    Offsets no longer fit if the field's format was changed after the extraction.
    """
    return {
        name: quote
        for name, quote in quotes.items()
        if quote.field == field and text[quote.start : quote.end] == quote.quote
    }
