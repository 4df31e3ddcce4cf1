"""Numbers that are written in several parts: `1 1/2`, `12€50`, `5 euros and 20 cents`."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from unicodedata import numeric

import regex
from babel import Locale

from glossline.text.number_words import scale_words
from glossline.text.numbers.figure import CENTS, CURRENCY, Figure

_INFIX = regex.compile(r"(?<![\w.,])([0-9]{1,6})(\p{Sc}|k|tr|triệu|jt)([0-9]{1,3})(?![.,]?[0-9])")
_MAIN_MONEY = regex.compile(
    rf" ?(?:{CURRENCY}|tl|d[oó]l+ar|pound|franc|ユーロ|ドル|달러|[块塊]|\p{{Han}}元)\p{{L}}{{0,3}}"
    r"(?: \p{L}{1,4})? ?"
)
_CLAUSE_END = regex.compile(r"(?![ .,]?[0-9%\p{Sc}]| ?\p{Latin})")
_HALF = regex.compile(
    r"\b(?:half|halbe[nrs]?|halve|demie?|mezz[ao]|meia|medi[ao](?= hora| mill))\b|半(?=\p{Han})"
    r"|\b(?P<more>anderthalb|eineinhalb|anderhal(?:f|ve)|półtor(?:a|ej)|полтор[аы]|півтор[аи])\b"
    r"|\b(?P<quarter>quarter)(?: of(?= an? )|(?= million))"
)
_MULTIPLIER = regex.compile(r"(?: a)? (\p{L}{3,})")
_POWER_OF_TEN = regex.compile(r" ?[x×*] ?10(?:\^|\*\*?|e)(-?[0-9]{1,2})\b")
_MOST_SPOKEN_DECIMALS = 6
_AND_A_HALF = regex.compile(r" (?:and a half|et demie?|y medi[ao]|e mezz[ao]|e mei[ao])\b")
_FRACTION = regex.compile(
    r"(?:(?<![0-9.,/])([0-9]{1,3})[ -]?)?"
    r"(?:([¼-¾⅐-⅞])|(?<![0-9/])([0-9]{1,2})[/⁄]([2-8]|16|32|64)(?![0-9/]))"
)


def figures_in_parts(text: str, figures: list[Figure], locale: Locale) -> Iterator[Figure]:
    """The numbers that the `figures` of a `plain` text are parts of."""
    yield from _with_cents(text, figures)
    yield from _in_words(text, figures, locale)
    yield from _with_points(text, figures)
    for figure in figures:
        if power := _POWER_OF_TEN.match(text, figure.end):  # 250 x10^3
            yield Figure(figure.start, power.end(), (figure.values[0].scaleb(int(power[1])),))
    yield from _fractions(text)
    yield from _infixed(text, locale)


def _with_cents(text: str, figures: list[Figure]) -> Iterator[Figure]:
    """Sums in two parts: `13 euros and 45 cents`, `5 euro 50`."""
    for whole, part in pairwise(figures):
        cents = part.values[0]
        if not (0 < cents < 100 and _MAIN_MONEY.fullmatch(text, whole.end, part.start)):
            continue
        if text.startswith("角", part.end):  # A tenth of a yuan.
            yield Figure(whole.start, part.end, (whole.values[0] + cents / 10,))
        elif CENTS.match(text, part.end) or _CLAUSE_END.match(text, part.end):
            yield Figure(whole.start, part.end, (whole.values[0] + cents / 100,))


def _infixed(text: str, locale: Locale) -> Iterator[Figure]:
    """Numbers whose unit stands for the decimal mark: `12€50`, `15tr5`."""
    for match in _INFIX.finditer(text):
        whole, unit, fraction = match.groups()
        value = Decimal(f"{whole}.{fraction}") * scale_words(locale).get(unit, 1)
        yield Figure(*match.span(), (value,))


def _fractions(text: str) -> Iterator[Figure]:
    """Fractions such as `1 1/2` and `⅓`, each also as a model would round it."""
    for match in _FRACTION.finditer(text):
        whole, sign, above, below = match.groups()
        part = Decimal(str(numeric(sign))) if sign else Decimal(above) / Decimal(below)
        if 0 < part < 1:
            value = int(whole or 0) + part
            yield Figure(*match.span(), (value, round(value, 2), round(value, 3)))


def _in_words(text: str, figures: list[Figure], locale: Locale) -> Iterator[Figure]:
    """Parts in words: `half an hour`, `two and a half million`, `3 dozen`."""
    for match in _HALF.finditer(text):
        part = {"quarter": "0.25", "more": "1.5", None: "0.5"}[match.lastgroup]
        yield _times_next(text, *match.span(), Decimal(part), locale)
    for figure in figures:
        if half := _AND_A_HALF.match(text, figure.end):
            value = figure.values[0] + Decimal("0.5") * figure.scale
            yield _times_next(text, figure.start, half.end(), value, locale)
        elif text.startswith(" dozen", figure.end):
            yield _times_next(text, figure.start, figure.end, figure.values[0], locale)


def _with_points(text: str, figures: list[Figure]) -> Iterator[Figure]:
    """Decimals as they are spoken: `two point twenty-five million`, `three point one four`."""
    for index, first in enumerate(figures, start=1):
        digits, end, gap = "", first.end, " point "
        for part in figures[index : index + _MOST_SPOKEN_DECIMALS]:
            written = text[part.start : part.end]
            more = written if written.isdecimal() else f"{part.values[0] / part.scale:f}"
            # Only the first part after `point` may have several digits.
            is_too_long = bool(digits) and len(more) > 1
            if text[end : part.start] != gap or not more.isdecimal() or is_too_long:
                break
            digits += more
            # The other readings of the first number lack its minus, or share the last one's scale.
            whole = int(min(first.values, key=lambda value: (abs(value), value)))
            yield Figure(first.start, part.end, (Decimal(f"{whole}.{digits}") * part.scale,))
            end, gap = part.end, " "


def _times_next(text: str, start: int, end: int, value: Decimal, locale: Locale) -> Figure:
    """The figure, multiplied by any word such as `million` or `dozen` that follows it."""
    match = _MULTIPLIER.match(text, end)
    if match:
        factor = 12 if match[1] == "dozen" else scale_words(locale).get(match[1])
        if factor:
            return Figure(start, match.end(), (value * factor,))
    return Figure(start, end, (value,))
