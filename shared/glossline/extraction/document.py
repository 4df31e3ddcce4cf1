"""A record's source fields as the model reads them, and what they state."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glossline.errors import Park
from glossline.extraction.json_ld import Thing, describe, read_things
from glossline.text.dates import WrittenDate, days_without_year, read_dates
from glossline.text.formats import Format
from glossline.text.html_text import read_html
from glossline.text.numbers import Figure, read_numbers
from glossline.text.times import read_times

if TYPE_CHECKING:
    from glossline.extraction.grounding import TextIndex

MAX_HTML_CHARACTERS = 5_000_000


def readable(value: Any, format: Format) -> str:
    """The text of a source field as the model reads it. Evidence offsets count into this."""
    return _read(value, format)[0]


def _read(value: Any, format: Format) -> tuple[str, list[Thing]]:
    if value in (None, [], {}):
        return "", []
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str), []
    if format != "html":
        return value, []
    if len(value) > MAX_HTML_CHARACTERS:
        raise too_large("A page", len(value), MAX_HTML_CHARACTERS)
    page = read_html(value)
    things = read_things(page.json_ld)
    return "\n\n".join(filter(None, (describe(things, page.text), page.text))), things


def _moment(iso: str) -> date:
    return date.fromisoformat(iso) if len(iso) <= len("2027-05-10") else datetime.fromisoformat(iso)


def too_large(what: str, size: int, limit: int) -> Park:
    return Park("too_large", f"{what} has {size:,} characters; the limit is {limit:,}.")


@dataclass(frozen=True)
class Document:
    """Numbers and dates are read on first use: many answers hold neither."""

    texts: Mapping[str, str]
    """Each source field that is not blank."""
    things: Sequence[Thing]
    languages: tuple[str, ...]
    """The record's language, then the configured locale if there is one."""
    written_at: date | None = None
    """The day, or as a `datetime` the moment, that "tomorrow" and "last Friday" count from."""

    @classmethod
    def of(
        cls,
        fields: Mapping[str, Any],
        formats: Mapping[str, Format],
        languages: tuple[str, ...],
        written_at: str | None = None,
    ) -> "Document":
        """Read the fields that `formats` names."""
        read = {name: _read(fields.get(name), format) for name, format in formats.items()}
        texts = {name: text for name, (text, _) in read.items() if text.strip()}
        things = [thing for _, found in read.values() for thing in found]
        return cls(texts, things, languages, _moment(written_at) if written_at else None)

    @cached_property
    def index(self) -> "TextIndex":
        from glossline.extraction.grounding import TextIndex

        return TextIndex(self.texts, self.languages, self.written_at)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts.values())

    @cached_property
    def figures(self) -> dict[str, list[Figure]]:
        return {name: read_numbers(text, self.languages[0]) for name, text in self.texts.items()}

    @cached_property
    def numbers(self) -> frozenset[Decimal]:
        figures = (figure for figures in self.figures.values() for figure in figures)
        return frozenset(value for figure in figures for value in figure.values)

    @cached_property
    def dates(self) -> dict[date, list[WrittenDate]]:
        """For each day, the places in the text that can mean it."""
        places: dict[date, list[WrittenDate]] = {}
        for written in read_dates(self.text, *self.languages):
            for day in set(written.readings.values()):
                places.setdefault(day, []).append(written)
        return places

    @cached_property
    def days_without_year(self) -> set[tuple[int, int]]:
        return days_without_year(self.text, *self.languages)

    @cached_property
    def times(self) -> set[tuple[int, int]]:
        return read_times(self.text)
