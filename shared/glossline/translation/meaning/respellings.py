"""The ways in which one text can state another's number without having the same value."""

import re
from decimal import Decimal

from glossline.text.number_words import spellings
from glossline.text.numbers import Figure
from glossline.translation.meaning.figures import LONG_NUMBER, RUN, Figures, bare
from glossline.translation.meaning.prose import folded

_LARGEST_SPELLED = 10**9
_BUDDHIST_ERA = 543
_ROUNDING = Decimal("0.12")
_WITH_SUFFIX = re.compile("[0-9]+(?:[.,][0-9]+)*[a-z]{0,3}")
# English "three" to "five", by their sounds in Arabic, Persian, Hindi, Thai, Japanese and Korean.
_ENGLISH_SOUNDS = {
    "3": "ثري تری थ्री ทรี スリー 쓰리",
    "4": "فور फोर फ़ोर โฟร์ フォー 포케이",
    "5": "فايف فایو फाइव ไฟว์ ファイブ 파이브",
}
_SHORT_NAME = re.compile("([3-5])[dgk](?![a-z])")
_DEGREES = re.compile(" ?(?:°|degrees)")
_TENTHS = re.compile("[0-9一二三四五六七八九] ?[折割成]")


def is_respelled(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether `other` states this figure of `side` in some way."""
    return (
        figure.values[0] in other.roman_numbers
        or _is_in_words(figure, other)
        or _is_part_of_date(figure, side, other)
        or _is_written_alike(figure, side, other)
        or _is_regrouped(figure, side, other)
        or _has_unread_scale(figure, side, other)
        or _is_converted(figure, side, other)
        or _is_in_tenths(figure, side, other)
        or _is_time(figure, side, other)
        or _is_spelled_by_sound(figure, side, other)
    )


def _is_in_words(figure: Figure, other: Figures) -> bool:
    """A number in words may be inflected, or be part of a word: `dreitägig`, `пятилетний`."""
    code = other.prose.language.code
    numbers = {int(value) for value in figure.values if value == int(value)}
    numbers |= {year % 100 for year in numbers if year in range(1910, 2000, 10)}  # "the eighties"
    forms: set[str] = set()
    for number in numbers:
        if 0 <= number < _LARGEST_SPELLED:
            forms |= spellings(number, code) | spellings(number, code, ordinal=True)
    return any(_has_stem(other, folded(form)) for form in forms)


def _has_stem(side: Figures, word: str) -> bool:
    """Whether the text has the word, less its last letter or two.

    In Latin, Cyrillic and Greek, a stem of three or four letters must begin a word, and a shorter
    one must be a whole word. Any other stem may stand anywhere.
    """
    stem = word
    if len(word) > 6:
        stem = word[:-2]
    elif len(word) > 3:
        stem = word[:-1]
    if len(stem) > 4 or side.prose.language.script not in ("Latn", "Cyrl", "Grek"):
        return bare(stem) in side.bare_text
    return (f" {stem}" if len(stem) > 2 else f" {stem} ") in side.spaced_words


def _is_time(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether the figure is part of a time that `other` has too: `9 pm` as `21:00` or `21 Uhr`."""
    in_digits = set(map(int, RUN.findall(side.written(figure))))
    numbers = in_digits or {int(figure.values[0])}
    if max(numbers) > 59:
        return False
    for hour, minute in side.times | other.times:
        hours = {hour, hour % 12 or 12}  # On the 24-hour and the 12-hour clock.
        if not numbers <= {*hours, minute}:
            continue
        is_shared = (hour, minute) in side.times and (hour, minute) in other.times
        has_hour = not hours.isdisjoint(other.date_parts)
        has_minute = minute == 0 or minute in other.date_parts
        if is_shared or (has_hour and has_minute):
            return True
    return False


def _is_part_of_date(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether `other` has the figure in a date: `14.03.` as `March 14`, `90s` as `1990s`."""
    runs = RUN.findall(side.written(figure))
    if len(runs) == 2 and all(len(run) <= 2 for run in runs):
        return {*map(int, runs)} <= other.date_parts
    if len(runs) != 1 or len(runs[0]) > 4 or figure.scale > 1:
        return False
    number = int(runs[0])
    if number in other.named_dates or (side.named_dates and number in other.date_parts):
        return True
    return any(year > 9 and year in other.date_parts for year in _same_years(runs[0]))


def _same_years(digits: str) -> set[int]:
    """The other numbers by which a language may name this year, decade or century."""
    number = int(digits)
    years = {1900 + number, 2000 + number} if len(digits) == 2 else set()
    if 1900 <= number < 2700:
        years |= {number % 100, number + _BUDDHIST_ERA, number - _BUDDHIST_ERA}
    # Swedish calls the 17th century `1600-talet`, and Chinese puts the century before a decade.
    if 12 <= number <= 21:
        years.update(range(100 * (number - 1), 100 * number, 10))
    if 1100 <= number <= 2000 and number % 100 == 0:
        years.add(number // 100 + 1)
    return years


def _is_written_alike(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether `other` has the same characters, even if it reads them otherwise: `2.100`, `4K`."""
    written = _WITH_SUFFIX.match(side.text, figure.start)
    # `4 million` has the digits of `4`, but not its value.
    if not written or written.end() < figure.end:
        return False
    if written[0][-1].isalpha():
        return written[0] in _WITH_SUFFIX.findall(other.text)
    return written[0] in map(other.written, other.all)


def _is_spelled_by_sound(figure: Figure, side: Figures, other: Figures) -> bool:
    """Another script may write a name such as `4K`, `3D` or `5G` by its sound: `فور كي`."""
    name = _SHORT_NAME.match(side.text, figure.start)
    sounds = _ENGLISH_SOUNDS[name[1]].split() if name else []
    return any(sound in other.prose.text for sound in sounds)


def _is_regrouped(figure: Figure, side: Figures, other: Figures) -> bool:
    """A telephone number may be grouped in another way."""
    for number in LONG_NUMBER.finditer(side.text, max(figure.start - 24, 0), figure.end + 24):
        holds_figure = number.start() <= figure.end and figure.start < number.end()
        if holds_figure and bare(number[0]) in other.bare_text:
            return True
    return False


def _has_unread_scale(figure: Figure, side: Figures, other: Figures) -> bool:
    """Whether `other` has the same digits, and one side's scale word could not be read.

    `11 million` is `11 miljoonalla`, but that inflected form is not in the vocabulary.
    """
    digits = {_significant(value) for value in figure.values}
    for partner in other.all:
        has_one_scale = (partner.scale > 1) != (figure.scale > 1)
        if has_one_scale and _significant(partner.values[0]) in digits:
            unscaled_side, unscaled = (side, figure) if partner.scale > 1 else (other, partner)
            if unscaled_side.is_beside_scale(unscaled) or not unscaled_side.can_read_words:
                return True
    return False


def _significant(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits


def _is_converted(figure: Figure, side: Figures, other: Figures) -> bool:
    """`10 miles` may become `16 km`, and an oven's `350 degrees` may become `175 Grad`."""
    value = figure.values[0]
    if _DEGREES.match(side.text, figure.end) or _DEGREES.search(other.text):
        as_celsius, as_fahrenheit = (value - 32) * 5 / 9, value * 9 / 5 + 32
        for converted in (as_celsius, as_fahrenheit):
            if any(_is_near(partner.values[0], converted) for partner in other.all):
                return True
    units = side.units(figure)  # Only a change of units excuses rounding.
    converted_amounts = [each for each in other.all_amounts if each.unit not in units]
    for amount in side.amounts(figure):
        for each in converted_amounts:
            if each.unit.dimension == amount.unit.dimension and _is_near(each.size, amount.size):
                return True
    return False


def _is_near(value: Decimal, exact: Decimal) -> bool:
    return abs(value - exact) <= abs(exact) * _ROUNDING


def _is_in_tenths(figure: Figure, side: Figures, other: Figures) -> bool:
    """`20% off` is `2割引` in Japanese, and in Chinese `8折`, the tenths that are left to pay."""
    if not (_TENTHS.search(side.text) or _TENTHS.search(other.text)):
        return False
    value = figure.values[0]
    # The figure may be in percent or in tenths.
    same_share = {value / 10, value * 10}
    left_to_pay = {100 - value, (100 - value) / 10, 100 - value * 10}
    return not (same_share | left_to_pay).isdisjoint(other.by_value)
