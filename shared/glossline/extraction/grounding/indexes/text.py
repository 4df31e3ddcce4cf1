"""What a record's text states. Each kind of fact is read once, on first use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from glossline.extraction.grounding.indexes.days import Days
from glossline.extraction.grounding.indexes.quantities import Quantities
from glossline.extraction.grounding.indexes.separators import Separators
from glossline.extraction.grounding.indexes.tables import Tables
from glossline.extraction.grounding.indexes.words import Words, WordSpan
from glossline.text.calendar.times import WrittenTime, read_zoned_times
from glossline.text.lookups import grouped

_LONG_TEXT = 2_000
_LIST_NUMBER = re.compile(r"(?:^ {0,8}|[.:;] )\(?([0-9]{1,2})[.)] +[^\W\d]", re.MULTILINE)


@dataclass(frozen=True)
class TextIndex:
    texts: Mapping[str, str]
    """The readable text of each source field."""
    languages: tuple[str, ...]
    """The record's language, then the configured locale if there is one."""
    written_at: date | None = None
    """The day, or as a `datetime` the moment, that "tomorrow" counts from."""
    is_language_assumed: bool = False
    """Whether only a default gave the record its language, which then proves nothing."""

    @property
    def language(self) -> str:
        return self.languages[0]

    @property
    def is_long(self) -> bool:
        """Whether every common word and small number is likely to stand somewhere in it."""
        return len(self.text) > _LONG_TEXT

    @cached_property
    def text(self) -> str:
        """All the fields. Every position in the indexes counts into this."""
        return "\n".join(self.texts.values())

    @cached_property
    def words(self) -> Words:
        return Words(self.text)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.text)

    @cached_property
    def quantities(self) -> Quantities:
        return self.separators.settled(Quantities.read(self.text, self.language, self.tables))

    @cached_property
    def separators(self) -> Separators:
        return Separators(self.text, self.languages, is_assumed=self.is_language_assumed)

    @cached_property
    def list_numbers(self) -> set[int]:
        """Where the numbers of clauses and list items start: `3.` beside a `2.` or a `4.`."""
        numbers = {match.start(1): int(match[1]) for match in _LIST_NUMBER.finditer(self.text)}
        seen = set(numbers.values())
        return {start for start, number in numbers.items() if {number - 1, number + 1} & seen}

    @cached_property
    def days(self) -> Days:
        written = self.written_at
        day = written.date() if isinstance(written, datetime) else written
        return Days(self.text, self.languages, day)

    @cached_property
    def times(self) -> dict[int, set[int | None]]:
        """For each minute of the day that is stated, its offsets from UTC. None is no zone."""
        zones: dict[int, set[int | None]] = {}
        for minute, written in self.written_times.items():
            zones[minute] = {zone for time in written for zone in time.zones or [None]}
        return zones

    @cached_property
    def written_times(self) -> dict[int, list[WrittenTime]]:
        return grouped((time.minute, time) for time in read_zoned_times(self.text, self.language))

    def is_in_one_field(self, span: WordSpan) -> bool:
        first_field, _ = self.locate(span.start)
        last_field, _ = self.locate(span.end)
        return first_field == last_field

    def locate(self, position: int) -> tuple[str, int]:
        """The field that a position is in, and the position within that field."""
        for name, text in self.texts.items():
            if position <= len(text):
                return name, position
            position -= len(text) + 1
        raise IndexError(position)
