"""The numbers of one text, with what stands around them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from glossline.text.calendar.times import read_times
from glossline.text.currencies import currencies_beside
from glossline.text.locales import locale_of, plain
from glossline.text.lookups import grouped
from glossline.text.number_words import scale_words, spellings
from glossline.text.numbers import Figure, read_numbers
from glossline.text.units import MeasureUnit, unit_after
from glossline.translation.meaning import calendar
from glossline.translation.meaning.prose import Prose, folded

RUN = re.compile("[0-9]+")
LONG_NUMBER = re.compile(r"(?<![0-9.,])(?<![0-9] )(?:\+[0-9]|0)[0-9 ().-]{5,20}[0-9]")
"""A telephone number, or a reference that begins with a zero."""

# Digits that stand for words: 24/7, B2B, 1:1.
_IDIOM = re.compile(
    r"\b24 ?h? ?[/x×] ?(?:7|24)\b|\b7 ?j? ?/ ?7\b|\b[a-z][24][a-z]{1,2}\b|\b1[:-]1\b"
)
_MINUS = re.compile(r"(?<![\w%°)])[-–](?=[0-9])")
_SEPARATOR = re.compile(r"[\W_]+")
_SHORT_SUFFIX = re.compile(r"(?<=[0-9]) ?[a-z]{1,2}\Z")
_REST_OF_RANGE = re.compile(r"(?: ?[-–~〜x×] ?| \w{1,4} )[0-9][0-9.,]{0,12}")
# Not seconds in `1980s`, nor feet where a quotation ends or a Turkish ending begins.
_NO_UNIT = re.compile(r"(?<=0)s\b|['\"](?![0-9])")
_NEXT_WORD = re.compile(r"[- ]?([^\W\d]{1,20})")
_ROMAN = re.compile(r"\b(?=[IVX]{2})(X{0,3})(IX|IV|V?I{0,3})(?![A-Z]|[a-z]{4})")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


class Amount(NamedTuple):
    unit: MeasureUnit
    size: Decimal
    """In the base unit of its dimension."""


@dataclass(frozen=True)
class Figures:
    prose: Prose

    @cached_property
    def text(self) -> str:
        """The `plain` text without idioms. Each figure's offsets fit it, and the prose too."""
        return _IDIOM.sub(lambda idiom: " " * len(idiom[0]), plain(self.prose.text))

    @cached_property
    def has_idiom(self) -> bool:
        return self.text != plain(self.prose.text)

    @cached_property
    def bare_text(self) -> str:
        return bare(self.text)

    @cached_property
    def spaced_words(self) -> str:
        """The distinct words without accents, each between spaces."""
        return folded(f" {' '.join(self.prose.vocabulary)} ")

    @cached_property
    def all(self) -> list[Figure]:
        return read_numbers(self.text, self.prose.language.tag)

    @cached_property
    def by_value(self) -> dict[Decimal, list[Figure]]:
        """The figures that can mean each value, whatever its sign."""
        return grouped(
            (size, figure) for figure in self.all for size in set(map(abs, figure.values))
        )

    @cached_property
    def times(self) -> set[tuple[int, int]]:
        return read_times(self.text, self.prose.language.tag)

    @cached_property
    def named_dates(self) -> set[int]:
        return calendar.numbered_names(self.prose)

    @cached_property
    def date_parts(self) -> set[int]:
        """Every whole number that may be a part of a date or a time."""
        return {int(run) for run in RUN.findall(self.text) if len(run) <= 4} | self.named_dates

    @cached_property
    def roman_numbers(self) -> set[int]:
        numerals = _ROMAN.findall(self.prose.text)
        return {10 * len(tens) + _ROMAN_UNITS.index(units) for tens, units in numerals}

    @property
    def can_read_words(self) -> bool:
        """Whether numbers in words can be read in this language."""
        return bool(spellings(3, self.prose.language.code))

    def written(self, figure: Figure) -> str:
        return self.text[figure.start : figure.end]

    def shown(self, figure: Figure) -> str:
        """The figure as a message quotes it."""
        return self.prose.text[figure.start : figure.end]

    def in_digits(self, figure: Figure) -> bool:
        return bool(RUN.search(self.text, figure.start, figure.end))

    def has_minus(self, figure: Figure) -> bool:
        return bool(_MINUS.match(self.text, max(figure.start - 1, 0)))

    def units(self, figure: Figure) -> frozenset[MeasureUnit]:
        """The units that follow the figure, or the range that it opens."""
        # The reader takes the `m` of `5 m` into the figure, because it may mean million.
        suffix = _SHORT_SUFFIX.search(self.written(figure))
        end = figure.end - (len(suffix[0]) if suffix else 0)
        units = self._units_at(end)
        rest = _REST_OF_RANGE.match(self.text, end)
        # The `a` of `1 a 14 días` is no year.
        if rest and (not units or rest[0].startswith(" a ")):
            return self._units_at(rest.end())
        return units

    def _units_at(self, position: int) -> frozenset[MeasureUnit]:
        if _NO_UNIT.match(self.text, position):
            return frozenset()
        mention = unit_after(self.text, position, self.prose.language.tag)
        return mention.units if mention else frozenset()

    def amounts(self, figure: Figure) -> list[Amount]:
        return [Amount(unit, unit.to_base(figure.values[0])) for unit in self.units(figure)]

    @cached_property
    def all_amounts(self) -> list[Amount]:
        return [amount for figure in self.all for amount in self.amounts(figure)]

    def currencies(self, figure: Figure) -> frozenset[str]:
        return currencies_beside(self.text, figure.start, figure.end, self.prose.language.tag)

    def is_beside_scale(self, figure: Figure) -> bool:
        """Whether a word like "million" stands by the figure but was not counted: `milioni 20`."""
        neighbours = self.text[max(figure.start - 20, 0) : figure.start].split()[-1:]
        if after := _NEXT_WORD.match(self.text, figure.end):
            neighbours.append(after[1])
        scales = scale_words(locale_of(self.prose.language.tag))
        beginnings = {scale[:3] for scale in scales if len(scale) > 2}
        return figure.scale == 1 and any(word[:3] in beginnings for word in neighbours)


def bare(text: str) -> str:
    """The letters and digits alone."""
    return _SEPARATOR.sub("", folded(text))
