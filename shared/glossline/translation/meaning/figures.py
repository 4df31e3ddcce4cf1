"""The answer states the source's numbers, and no others. Any spelling of a number will do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property

from babel.units import get_unit_name

from glossline.errors import Finding
from glossline.text.currencies import currencies_beside
from glossline.text.locales import locale_of, plain
from glossline.text.number_words import scale_words, spellings
from glossline.text.numbers import Figure, read_numbers
from glossline.text.times import read_times
from glossline.text.units import Unit, unit_after
from glossline.translation.gate.findings import listed
from glossline.translation.meaning import calendar
from glossline.translation.meaning.prose import Prose, folded
from glossline.verdicts import Doubt

_DIGIT = re.compile(r"\d")
_RUN = re.compile("[0-9]+")
_NEXT_WORD = re.compile(r"[- ]?([^\W\d]{2,20})")
# Digits that stand for words: 24/7, B2B, 1:1.
_IDIOM = re.compile(
    r"\b24 ?h? ?[/x×] ?(?:7|24)\b|\b7 ?j? ?/ ?7\b"
    r"|\b[a-z][24][a-z]{1,2}\b|\b1[:-]1\b"
)
_LONG_NUMBER = re.compile(r"(?<![0-9.,])(?:\+[0-9]|0)[0-9 ().-]{5,20}[0-9]")
_CODE = re.compile(r"(?<![A-Za-z0-9-])(?=[A-Z-]{0,12}[0-9])[A-Z][A-Z0-9-]{4,30}+(?![a-z])")
_REST_OF_RANGE = re.compile(r"(?: ?[-–~〜x×] ?| \w{1,4} )[0-9][0-9.,]{0,12}")
# Not seconds in `1980s`, nor feet where a quotation ends or a Turkish ending begins.
_NO_UNIT = re.compile(r"(?<=0)s\b|['\"](?![0-9])")
_DEGREES = re.compile(" ?(?:°|degrees)")
_TENTHS = re.compile("[折割成]")
_ORDINAL = re.compile("(?:st|nd|rd|th) ")
_SEPARATOR = re.compile(r"[\W_]+")
# Spans of time that languages have other words for: a week, half an hour, a fortnight, сутки.
_ROUND_SPANS = {
    "minute": {15, 30, 60, 90}, "hour": {12, 24, 48}, "day": {7, 14, 15, 30},
    "month": {3, 6, 12, 18, 24}, "year": {10, 100},
}  # fmt: skip
# These write "two" as an ending, or write in digits what others say with "both" and "twice".
_FREE_WITH_TWO = frozenset({"ar", "he", "ja", "ko", "sl", "th", "vi", "zh"})
# Across other dimensions, a unit is too easily misread: `1980s`, `2016年`, `每小时 85 英里`.
_PLAIN_DIMENSIONS = frozenset({"digital", "length", "mass", "power", "volume"})
_ROMAN = re.compile(r"\b(?=[IVX]{2})(X{0,3})(IX|IV|V?I{0,3})(?![A-Z]|[a-z]{4})")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_CONVERSION_ERROR = Decimal("0.12")
_BUDDHIST_ERA = 543
_LARGEST_SPELLED = 10**9
_MOST_COMPARED = 20


@dataclass(frozen=True)
class _Side:
    """The numbers of one text."""

    prose: Prose
    is_source: bool

    @cached_property
    def text(self) -> str:
        return _IDIOM.sub(lambda idiom: " " * len(idiom[0]), plain(self.prose.text))

    @cached_property
    def figures(self) -> list[Figure]:
        return read_numbers(self.text, self.prose.language.tag)

    @cached_property
    def by_value(self) -> dict[Decimal, list[Figure]]:
        found: dict[Decimal, list[Figure]] = {}
        for figure in self.figures:
            for value in figure.values:
                found.setdefault(abs(value), []).append(figure)
        return found

    @cached_property
    def times(self) -> set[tuple[int, int]]:
        return read_times(self.text)

    @cached_property
    def pieces(self) -> set[int]:
        """Every whole number that may be a part of a date or a time."""
        runs = {int(run) for run in _RUN.findall(self.text) if len(run) <= 4}
        return runs | calendar.numbered_names(self.prose)

    @cached_property
    def roman_numbers(self) -> set[int]:
        found = _ROMAN.findall(self.prose.text)
        return {10 * len(tens) + _ROMAN_UNITS.index(units) for tens, units in found}

    @cached_property
    def bare(self) -> str:
        """The letters and digits alone."""
        return _SEPARATOR.sub("", folded(self.text))

    @cached_property
    def has_idiom(self) -> bool:
        return self.text != plain(self.prose.text)

    @property
    def is_well_known(self) -> bool:
        """Whether the language's numbers can be read when they are in words."""
        return bool(spellings(3, self.prose.language.code))

    def written(self, figure: Figure) -> str:
        return self.text[figure.start : figure.end]

    def shown(self, figure: Figure) -> str:
        return self.prose.text[figure.start : figure.end]

    def in_digits(self, figure: Figure) -> bool:
        return bool(_RUN.search(self.text, figure.start, figure.end))

    def units(self, figure: Figure) -> frozenset[Unit]:
        """The units that follow the figure, or the range that it opens."""
        tag = self.prose.language.tag
        if _NO_UNIT.match(self.text, figure.end):
            return frozenset()
        mention = unit_after(self.text, figure.end, tag)
        if not mention and (rest := _REST_OF_RANGE.match(self.text, figure.end)):
            mention = unit_after(self.text, rest.end(), tag)
        return mention.units if mention else frozenset()

    def currencies(self, figure: Figure) -> frozenset[str]:
        return currencies_beside(self.text, figure.start, figure.end, self.prose.language.tag)


def check(source: Prose, target: Prose) -> Iterator[Finding | Doubt]:
    has_digits = _DIGIT.search(source.text) or _DIGIT.search(target.text)
    if not has_digits and source.vocabulary.isdisjoint(_small_numbers(source.language.code)):
        return
    ours, theirs = _Side(source, is_source=True), _Side(target, is_source=False)
    if remark := _compare_numbers(ours, theirs) or _compare_codes(ours, theirs):
        yield remark
    if has_digits:
        yield from _compare_measures(ours, theirs)


def _compare_numbers(ours: _Side, theirs: _Side) -> Finding | Doubt | None:
    missing, added = _unmatched(ours, theirs), _unmatched(theirs, ours)
    # A word for "one" is usually an article.
    missing = [f for f in missing if ours.in_digits(f) or f.values[0] > 1]
    added = [f for f in added if theirs.in_digits(f) or f.values[0] > 1]
    if missing and added:
        lost, new = listed(map(ours.shown, missing)), listed(map(theirs.shown, added))
        message = f"The source has {lost}, but the translation has {new}."
        if _is_changed(ours, missing, theirs, added):
            return Finding("number", message)
        if ours.in_digits(missing[0]) or theirs.in_digits(added[0]) or ours.figures[1:] == []:
            return Doubt("number", message)
    if lost_figures := [f for f in missing if _needs_partner(f, ours, theirs)]:
        lost = listed(map(ours.shown, lost_figures))
        return Doubt("number", f"The translation lacks the source's number {lost}.")
    if new_figures := [f for f in added if _needs_partner(f, theirs, ours)]:
        new = listed(map(theirs.shown, new_figures))
        return Doubt("number", f"The translation has the number {new}, which the source lacks.")
    return None


def _unmatched(side: _Side, other: _Side) -> list[Figure]:
    """The figures of one side that the other does not state in any way."""
    left: dict[str, Figure] = {}
    for figure in side.figures:
        if not any(abs(value) in other.by_value for value in figure.values):
            left.setdefault(side.written(figure), figure)
    spans = {(f.start, f.end) for f in side.figures if side.written(f) not in left}
    return [
        figure
        for figure in [*left.values()][:_MOST_COMPARED]
        if not any(start <= figure.start and figure.end <= end for start, end in spans)
        and not any(is_same(figure, side, other) for is_same in _RESPELLINGS)
    ]


def _is_in_words(figure: Figure, side: _Side, other: _Side) -> bool:
    """A number in words may be inflected, or be part of a word: `dreitägig`, `пятилетний`."""
    code = other.prose.language.code
    decades = [value % 100 for value in figure.values if 1900 < value < 2000 and not value % 10]
    for value in (*figure.values, *decades):
        if value == int(value) and 0 <= value < _LARGEST_SPELLED:
            forms = spellings(int(value), code) | spellings(int(value), code, ordinal=True)
            if any(_has_stem(other, folded(form)) for form in forms):
                return True
    return False


def _is_roman(figure: Figure, side: _Side, other: _Side) -> bool:
    """`the 19th century` is `el siglo XIX`."""
    return figure.values[0] > 1 and figure.values[0] in other.roman_numbers


def _has_stem(side: _Side, word: str) -> bool:
    stem = word if len(word) <= 3 else word[: -1 - (len(word) > 6)]
    if len(stem) > 4 or side.prose.language.script not in ("Latn", "Cyrl", "Grek"):
        return _SEPARATOR.sub("", stem) in side.bare
    return any(
        folded(w).startswith(stem) and (len(stem) > 2 or len(w) == len(stem))
        for w in side.prose.vocabulary
    )


def _is_time(figure: Figure, side: _Side, other: _Side) -> bool:
    """`9 pm` is `21:00`, `21 Uhr` or `21h`."""
    runs = [int(run) for run in _RUN.findall(side.written(figure))] or [int(figure.values[0])]
    for hour, minute in side.times | other.times:
        hours = {hour, hour % 12 or 12}
        if set(runs) <= {*hours, minute}:
            is_shared = (hour, minute) in side.times and (hour, minute) in other.times
            if is_shared or (hours & other.pieces and (not minute or minute in other.pieces)):
                return True
    return False


def _is_part_of_date(figure: Figure, side: _Side, other: _Side) -> bool:
    """`14.03.` is `March 14`, `the 90s` are `the 1990s`, and Thai years are 543 ahead."""
    runs = _RUN.findall(side.written(figure))
    if len(runs) == 2 and all(len(run) <= 2 for run in runs):
        return {*map(int, runs)} <= other.pieces
    if len(runs) != 1 or len(runs[0]) > 4 or figure.scale > 1:
        return False
    number = int(runs[0])
    if number in calendar.numbered_names(other.prose):
        return True
    if len(runs[0]) == 2:
        # Swedish calls the 17th century `1600-talet`.
        return not other.pieces.isdisjoint({1900 + number, 2000 + number, *_century(number)})
    years = {number % 100 or number // 100 + 1, number + _BUDDHIST_ERA, number - _BUDDHIST_ERA}
    is_year = 1900 <= number < 2700 or (number > 1000 and not number % 100)
    return is_year and any(year in other.pieces for year in years if year > 9)


def _century(number: int) -> set[int]:
    return {100 * (number - 1)} if 12 <= number <= 21 else set()


def _is_regrouped(figure: Figure, side: _Side, other: _Side) -> bool:
    """A telephone number may be grouped otherwise, and a version or a list keeps its digits."""
    written = side.written(figure)
    if re.search(rf"(?<![0-9][.,]|.[0-9]){re.escape(written)}(?![.,]?[0-9])", f"  {other.text}"):
        return figure.scale == 1 and side.in_digits(figure) and not _is_scaled_in(other, figure)
    around = _LONG_NUMBER.finditer(side.text, max(figure.start - 24, 0), figure.end + 24)
    return any(
        match.start() <= figure.end
        and figure.start < match.end()
        and _SEPARATOR.sub("", match[0]) in other.bare
        for match in around
    )


def _is_scaled_in(other: _Side, figure: Figure) -> bool:
    return any(f.scale > 1 and f.values[0] == figure.values[0] * f.scale for f in other.figures)


def _has_unread_scale(figure: Figure, side: _Side, other: _Side) -> bool:
    """In `11 miljoonalla`, the word for million is in a form that the reader does not know."""
    digits = {value.normalize().as_tuple().digits for value in figure.values}
    for partner in other.figures:
        if partner.values[0].normalize().as_tuple().digits in digits and (
            (partner.scale > 1 and _is_beside_scale(figure, side))
            or (figure.scale > 1 and _is_beside_scale(partner, other))
        ):
            return True
    return False


def _is_beside_scale(figure: Figure, side: _Side) -> bool:
    """Swahili and its relatives put the scale first: `milioni 20`."""
    if figure.scale > 1:
        return False
    if not side.is_well_known:
        return True
    before = side.text[max(figure.start - 20, 0) : figure.start].split()[-1:]
    after = _NEXT_WORD.match(side.text, figure.end)
    beginnings = {word[:3] for word in (*before, *(after.groups() if after else ()))}
    scales = scale_words(locale_of(side.prose.language.tag))
    return any(len(scale) > 2 and scale[:3] in beginnings for scale in scales)


def _is_converted(figure: Figure, side: _Side, other: _Side) -> bool:
    """`10 miles` may become `16 km`."""
    if _DEGREES.match(side.text, figure.end) or _DEGREES.search(other.text[:2_000]):
        value = figure.values[0]
        scales = ((value - 32) * 5 / 9, value * 9 / 5 + 32)
        if any(
            _is_near(f.values[0], v) and f.values[0] != value for f in other.figures for v in scales
        ):
            return True
    amounts = [(u.dimension, u.to_base(v)) for u in side.units(figure) for v in figure.values]
    return bool(amounts) and any(
        unit.dimension == dimension
        and unit not in side.units(figure)
        and _is_near(unit.to_base(partner.values[0]), amount)
        for partner in other.figures
        for unit in other.units(partner)
        for dimension, amount in amounts
    )


def _is_near(value: Decimal, exact: Decimal) -> bool:
    return abs(value - exact) <= abs(exact) * _CONVERSION_ERROR


def _is_in_tenths(figure: Figure, side: _Side, other: _Side) -> bool:
    """`20% off` is `2割引` in Japanese, and in Chinese `8折`, the tenths that are left to pay."""
    if not (_TENTHS.search(side.text) or _TENTHS.search(other.text)):
        return False
    value = figure.values[0]
    shares = {value / 10, value * 10, 100 - value, (100 - value) / 10, 100 - value * 10}
    return not shares.isdisjoint(other.by_value)


_RESPELLINGS = (
    _is_in_words,
    _is_roman,
    _is_time,
    _is_part_of_date,
    _is_regrouped,
    _has_unread_scale,
    _is_converted,
    _is_in_tenths,
)


def _is_changed(ours: _Side, missing: list[Figure], theirs: _Side, added: list[Figure]) -> bool:
    """Whether digits took the place of other digits, with no conversion to explain it."""
    if len(missing) != len(added) or ours.times or theirs.times:
        return False
    if {ours.prose.language.code, theirs.prose.language.code} & calendar.WITH_OWN_CALENDAR:
        return False
    return all(
        ours.in_digits(lost)
        and theirs.in_digits(new)
        and lost.scale == new.scale
        and not _ORDINAL.match(ours.text, lost.end)  # Floors are counted from 0 or from 1.
        and (ours.units(lost) & theirs.units(new) or not (ours.units(lost) or theirs.units(new)))
        and not (theirs.is_well_known and _is_beside_scale(new, theirs))
        for lost, new in zip(missing, added, strict=True)
    )


def _needs_partner(figure: Figure, side: _Side, other: _Side) -> bool:
    """Whether the other side must have this number, though nothing took its place."""
    value, languages = figure.values[0], {side.prose.language.code, other.prose.language.code}
    if not side.in_digits(figure) or (value <= 2 and languages & _FREE_WITH_TWO):
        return False
    if value <= 1 and not side.is_source:
        return False  # It may stand for "a", "first" or "no".
    if other.has_idiom and value in (2, 7, 24):
        return False
    for unit in side.units(figure):
        if unit.name == "percent" and value == 100:
            return False  # "wholly", "pure"
        if value in _ROUND_SPANS.get(unit.name, ()) and not _names(other.prose, unit):
            return False
    return value > 100 or other.is_well_known


def _names(prose: Prose, unit: Unit) -> bool:
    name = get_unit_name(f"{unit.dimension}-{unit.name}", "long", locale_of(prose.language.tag))
    return bool(name) and str(name).lower()[:3] in prose.lowered


def _compare_codes(ours: _Side, theirs: _Side) -> Doubt | None:
    """A code or a telephone number keeps its order, and its letters too."""
    codes = [code for code in _CODE.findall(ours.prose.text) if sum(map(str.isdigit, code)) > 1]
    codes += [number for number in _LONG_NUMBER.findall(ours.text) if not calendar.is_date(number)]
    distinct = [*dict.fromkeys(codes)][:_MOST_COMPARED]
    if lost := [code for code in distinct if _SEPARATOR.sub("", code.lower()) not in theirs.bare]:
        return Doubt("number", f"The translation does not have {listed(lost)} as it is written.")
    return None


def _compare_measures(ours: _Side, theirs: _Side) -> Iterator[Doubt]:
    """A number that both sides have is in the same currency or unit on both."""
    for figure in theirs.figures:
        partners = [f for value in figure.values for f in ours.by_value.get(abs(value), ())[:5]]
        if not partners or not theirs.in_digits(figure):
            continue
        shown = theirs.shown(figure)
        currencies, wanted = theirs.currencies(figure), [*map(ours.currencies, partners)]
        if currencies and all(codes and codes.isdisjoint(currencies) for codes in wanted):
            yield Doubt("currency", f"The sum {shown!r} is in another currency in the source.")
            return
        if currencies or any(wanted):
            continue
        units = theirs.units(figure)
        if units and all(_clash(ours.units(partner), units) for partner in partners):
            name = min(unit.name for unit in ours.units(partners[0]))
            yield Doubt("unit", f"The number {shown!r} has another unit in the source ({name}).")
            return


def _clash(ours: frozenset[Unit], theirs: frozenset[Unit]) -> bool:
    if not ours or ours & theirs:
        return False
    first, second = ({unit.dimension for unit in units} for units in (ours, theirs))
    return bool(first & second) or first | second <= _PLAIN_DIMENSIONS


@cache
def _small_numbers(code: str) -> frozenset[str]:
    """The words that make a text without digits worth reading for numbers."""
    numbers = (*range(2, 20), *range(20, 100, 10))
    return frozenset(word for number in numbers for word in spellings(number, code))
