"""The answer states the source's numbers, in the source's units and currencies, and no others."""

import re
from collections.abc import Iterator
from functools import cache

from babel.numbers import get_decimal_symbol

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.locales import locale_of
from glossline.text.number_words import spellings
from glossline.text.numbers import Figure
from glossline.text.units import MeasureUnit
from glossline.translation.gate.findings import listed
from glossline.translation.meaning import calendar
from glossline.translation.meaning.figures import LONG_NUMBER, Figures, bare
from glossline.translation.meaning.prose import Prose
from glossline.translation.meaning.respellings import is_respelled

CODE = "number"

# Each unmatched number is looked for in the whole of the other text, so their count is limited.
_MOST_COMPARED, _MOST_PARTNERS = 20, 5
_DIGIT = re.compile(r"\d")
# `KT-4410-B` is a code. `COVID-19` is a word with a number, and the word may be translated.
_ARTICLE_CODE = re.compile(
    r"(?<![A-Za-z0-9-])(?![A-Z]{3,12}-[0-9]{1,2}\b)"
    r"(?=[A-Z-]{0,12}[0-9])[A-Z][A-Z0-9-]{4,30}+(?![a-z])"
)
# `03.04.2027` and `09.00-17.00` begin with a zero, but are no telephone numbers.
_DATE_OR_HOURS = re.compile(r"[0-9]{1,4}([-./]) ?[0-9]{1,2}\1 ?[0-9]{2,4}|[0-9]{2}\.[0-9]{2}\.? ?-")
_ORDINAL = re.compile("(?:st|nd|rd|th) ")
# What marks a place in an order, in other languages: `3. OG`, `3e`, `3.º`, `4-й`, `4階`.
_OTHER_ORDINAL = re.compile(r"(?:\.|e|er|ème|\.?[ºª°]|-[а-я]{1,3}) |[階楼樓층]")
_THOUSAND_OR_FRACTION = re.compile(r"[1-9][0-9]{0,2}([.,])(?!000)[0-9]{3}")
_HALF_OF_DAY = re.compile(r"[0-9] ?(?:pm|p\.m|a\.m)\b|[0-9]am\b")
_BELOW_ZERO = re.compile("[-–]|minus|moins|meno|bajo cero|минус|мінус|零下|氷点下|マイナス|영하")
# Amounts that languages have other words for: half an hour, сутки, a fortnight, "pure".
_ROUND_AMOUNTS = {
    "minute": {15, 30, 60, 90}, "hour": {12, 24, 48}, "day": {7, 14, 15, 30},
    "month": {3, 6, 12, 18, 24}, "year": {10, 100}, "percent": {100},
}  # fmt: skip
# Across other dimensions a unit is too easily misread: `2016年`, `每小时 85 英里`.
_PLAIN_DIMENSIONS = frozenset({"digital", "length", "mass", "power", "volume"})


def check(source_prose: Prose, target_prose: Prose) -> Iterator[Finding | Doubt]:
    """Report numbers, codes, times, units and currencies that the translation changed or lost."""
    has_digits = _DIGIT.search(source_prose.text + target_prose.text)
    if not has_digits and _has_the_same_number_words(source_prose, target_prose):
        return
    source, target = Figures(source_prose), Figures(target_prose)
    remark = (
        _compare_values(source, target)
        or _compare_codes(source, target)
        or _compare_times(source, target)
    )
    if remark:
        yield remark
    if doubt := _compare_measures(source, target):
        yield doubt


def _has_the_same_number_words(source: Prose, target: Prose) -> bool:
    """Whether each number that the source has as a word is a word of the translation too."""
    numbers = _number_words(source.language.code)
    return all(
        target.vocabulary & spellings(numbers[word], target.language.code)
        for word in source.vocabulary & numbers.keys()
    )


@cache
def _number_words(code: str) -> dict[str, int]:
    """The words that make a text without digits worth reading for numbers."""
    numbers = (*range(2, 20), *range(20, 100, 10))
    return {word: number for number in numbers for word in spellings(number, code)}


def _compare_values(source: Figures, target: Figures) -> Finding | Doubt | None:
    """Refuse a number that was plainly changed. Doubt any other that was lost or added."""
    missing, added = _unmatched(source, target), _unmatched(target, source)
    if missing and added:
        lost, new = listed(map(source.shown, missing)), listed(map(target.shown, added))
        message = f"The source has {lost}, but the translation has {new}."
        pairs = zip(missing, added, strict=False)
        if len(missing) == len(added) and all(_is_changed(source, a, target, b) for a, b in pairs):
            return Finding(CODE, message)
        # Among several numbers in words, one that cannot be read is likelier than a wrong one.
        if source.in_digits(missing[0]) or target.in_digits(added[0]) or len(source.all) == 1:
            return Doubt(CODE, message)
    dropped = [figure for figure in missing if _needs_partner(figure, source, target)]
    if dropped:
        numbers = listed(map(source.shown, dropped))
        return Doubt(CODE, f"The translation lacks the source's number {numbers}.")
    extra = [figure for figure in added if _needs_partner(figure, target, source)]
    if extra:
        numbers = listed(map(target.shown, extra))
        return Doubt(CODE, f"The translation has {numbers}, which the source lacks.")
    return None


def _unmatched(side: Figures, other: Figures) -> list[Figure]:
    """The figures of one side that the other does not state in any way."""
    matched = []
    left: dict[str, Figure] = {}
    for figure in side.all:
        if any(abs(value) in other.by_value for value in figure.values):
            matched.append(figure)
        elif side.in_digits(figure) or figure.values[0] > 1:  # "One" is often an article.
            left.setdefault(side.written(figure), figure)
    unmatched = []
    for figure in list(left.values())[:_MOST_COMPARED]:
        # The reader gives both the whole and its parts: `1/2` is 0.5, 1 and 2.
        is_part = any(whole.start <= figure.start and figure.end <= whole.end for whole in matched)
        if not is_part and not is_respelled(figure, side, other):
            unmatched.append(figure)
    return unmatched


def _is_changed(source: Figures, lost: Figure, target: Figures, new: Figure) -> bool:
    """Whether digits took the place of other digits, with no local custom to explain it."""
    if not (source.in_digits(lost) and target.in_digits(new)) or lost.scale != new.scale:
        return False
    lost_units, new_units = source.units(lost), target.units(new)
    units_differ = (lost_units or new_units) and lost_units.isdisjoint(new_units)
    smaller, larger = sorted((lost.values[0], new.values[0]))
    languages = {source.prose.language.code, target.prose.language.code}
    places = ((source.text, lost.end), (target.text, new.end))
    is_ordinal = any(_OTHER_ORDINAL.match(text, end) for text, end in places)
    return not (
        units_differ
        or target.is_beside_scale(new)
        or _ORDINAL.match(source.text, lost.end)  # Floors are counted from 0 or from 1.
        or _ORDINAL.match(target.text, new.end)
        or (is_ordinal and larger - smaller == 1)
        or (1900 < larger < 2100 and smaller < 1500)  # A year of another era: 令和5年
        or languages & calendar.WITH_OWN_CALENDAR
        or source.times  # A time may be given in another zone.
        or target.times
    )


def _needs_partner(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether it is suspicious that only `side` has this number. A lone `1` may just be "a"."""
    value = figure.values[0]
    if not side.in_digits(figure):
        return False
    # Languages say 0, 1 and 2 in many ways: "no", "a", "both", or with an ending.
    around = side.text[: figure.start][-3:] + side.text[figure.end :][:3]
    if value in (0, 1, 2) and not _DIGIT.search(around):
        return False
    if value <= 10 and _ORDINAL.match(side.text, figure.end):
        return False  # Few languages' ordinals can be read in words.
    if other.has_idiom and value in (7, 24):  # "24/7" may be written out.
        return False
    if any(value in _ROUND_AMOUNTS.get(unit.name, ()) for unit in side.units(figure)):
        return False
    # A small number may be there in words that cannot be read.
    return value > 100 or other.can_read_words


def _compare_codes(source: Figures, target: Figures) -> Doubt | None:
    """Doubt a code or a telephone number whose digits or letters changed, or changed order."""
    articles = _ARTICLE_CODE.findall(source.prose.text)
    codes = [code for code in articles if len(_DIGIT.findall(code)) > 1]
    codes += [code for code in LONG_NUMBER.findall(source.text) if not _DATE_OR_HOURS.match(code)]
    distinct = list(dict.fromkeys(codes))[:_MOST_COMPARED]
    if lost := [code for code in distinct if bare(code) not in target.bare_text]:
        return Doubt(CODE, f"The translation does not have {listed(lost)} as it is written.")
    return None


def _compare_times(source: Figures, target: Figures) -> Doubt | None:
    """Doubt a time that moved between morning and evening: `9 pm` as `9 Uhr morgens`."""
    if not (_HALF_OF_DAY.search(source.text) or _HALF_OF_DAY.search(target.text)):
        return None
    if source.times and target.times and source.times.isdisjoint(target.times):
        return Doubt(CODE, "The translation has another time of day than the source.")
    return None


def _compare_measures(source: Figures, target: Figures) -> Doubt | None:
    """Doubt a number that was kept but changed its unit or currency: `5 kg` as `5 lb`.

    If the source has the number several times, it need agree with only one of them.
    """
    for figure in filter(target.in_digits, target.all):
        partners: list[Figure] = []
        for value in figure.values:
            partners += source.by_value.get(abs(value), [])[:_MOST_PARTNERS]
        doubts = [_compare_measure(source, partner, target, figure) for partner in partners]
        if doubts and all(doubts):
            return doubts[0]
    return None


def _compare_measure(source: Figures, was: Figure, target: Figures, now: Figure) -> Doubt | None:
    """Doubt a copied decimal sign, another currency or unit, or a temperature's lost minus."""
    shown = repr(target.shown(now))
    source_currencies, target_currencies = source.currencies(was), target.currencies(now)
    source_units, target_units = source.units(was), target.units(now)
    if (source_units or source_currencies) and _is_read_otherwise(source, was, target, now):
        return Doubt(CODE, f"{shown} is copied, but the languages have different decimal signs.")
    if source_currencies and target_currencies:
        if source_currencies & target_currencies:
            return None
        return Doubt("currency", f"The sum {shown} has another currency in the source.")
    if source_currencies or target_currencies:
        if _is_percent(source_units) == _is_percent(target_units):
            return None
        return Doubt("unit", f"The number {shown} is a percentage on one side only.")
    if _clash(source_units, target_units):
        name = min(unit.name for unit in source_units)
        return Doubt("unit", f"The number {shown} has another unit in the source ({name}).")
    is_temperature = any(unit.dimension == "temperature" for unit in target_units)
    if is_temperature and source.has_minus(was):
        around = target.text[max(now.start - 12, 0) : now.end + 20]
        if not _BELOW_ZERO.search(around):
            return Doubt(CODE, f"The temperature {shown} is below zero in the source.")
    return None


def _is_read_otherwise(ours: Figures, was: Figure, theirs: Figures, now: Figure) -> bool:
    """Whether a copied number changes by a factor of 1,000, as `1,250` does from German."""
    copied = _THOUSAND_OR_FRACTION.fullmatch(ours.written(was))
    if not copied or copied[0] != theirs.written(now):
        return False
    signs = [get_decimal_symbol(locale_of(side.prose.language.tag)) for side in (ours, theirs)]
    return signs.count(copied[1]) == 1  # Its separator is the decimal sign of one side only.


def _is_percent(units: frozenset[MeasureUnit]) -> bool:
    return any(unit.name == "percent" for unit in units)


def _clash(source: frozenset[MeasureUnit], target: frozenset[MeasureUnit]) -> bool:
    """Whether two readings of a unit cannot mean the same, as pounds and kilograms."""
    if not source or not target or source & target:
        return False
    before, after = {unit.dimension for unit in source}, {unit.dimension for unit in target}
    share_a_dimension = not before.isdisjoint(after)
    return share_a_dimension or _PLAIN_DIMENSIONS.issuperset(before | after)
