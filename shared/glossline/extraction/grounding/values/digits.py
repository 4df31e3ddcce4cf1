"""Check the digits in a string: an amount, a measure, a telephone number or a code."""

import re
from collections.abc import Iterator
from decimal import Decimal

from glossline.extraction.grounding.indexes.quantities import sources_of
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import fold, tokens_of
from glossline.extraction.grounding.outcomes import (
    Doubted,
    Outcome,
    Refused,
    Unfound,
    gravest,
    not_stated,
)
from glossline.extraction.grounding.roles import Role
from glossline.extraction.grounding.values.codes import check_whole, lost_zeros
from glossline.extraction.grounding.values.numbers import (
    check_number,
    is_coincidence,
    number_places,
)
from glossline.extraction.schema.values import shown
from glossline.text.calendar.dates import WrittenDate, read_dates
from glossline.text.calendar.times import WrittenTime, read_zoned_times
from glossline.text.locales import plain
from glossline.text.numbers import Figure, has_sum, read_numbers
from glossline.text.units import unit_after

AMOUNT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_PHONE = re.compile(r"\+?[0-9(][-0-9()./ ]{6,24}")
# A model may add a country's code to a telephone number, and drop its leading zero.
_MOST_PREFIX_DIGITS, _LEAST_PHONE_DIGITS = 4, 7
_DIGITS = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
# A number that goes on with decimals is another number: `4.5 stars` does not state `4 stars`.
_DECIMALS = re.compile(r"[.,](?:[1-9][0-9]?|0[1-9])(?![.,]?[0-9])")
# The decimals of `1.5` and `12,50`, but not the thousands of `1,250`.
_FRACTION = re.compile(r"(?<![0-9.,])[0-9]+[.,]([0-9]{1,2})(?![.,]?[0-9])")
# A word with a digit, or several joined: `A4`, `INV-2024/7`.
_CODE = re.compile(r"(?<![^\W_])(?=[-/\w]{0,40}[0-9])[^\W_]+(?:[-/_][^\W_]+)*")
# What only looks like a code: `3rd`, `12-inch`, `10x20cm`.
_NUMBER_AND_SUFFIX = re.compile(
    r"[0-9]+-?[^\W\d_]+|(?:[0-9]{1,4}[^\W\d_]{0,2}[-/x]){0,2}[0-9]{1,4}[^\W\d_]*"
)
# Fewer digits than this are as likely a size or a version as an identifier.
_IDENTIFIER_DIGITS = 3
_LEAST_GROUPED = 5
# Digits that are a code on their own, as `77120` and `0042` are. `300` and `1998` may be an amount
# or a year that the text gives in words.
_CODE_DIGITS = re.compile(r"[0-9]{5,}|0[0-9]+[1-9]")
# What can only be a telephone number: `+49 30 12 34 56`, `(555) 123-4567` or `06.12.34.56.78`.
_SURELY_A_PHONE = re.compile(
    r"\+[0-9](?:[-()./ ]{0,2}[0-9]){8,14}"
    r"|\(?[0-9]{3}\)?[-. ]?[0-9]{3}[-. ][0-9]{4}"
    r"|0[0-9]([-. ])(?:[0-9]{2}\1){3}[0-9]{2}"
)
# The `1.` or `(1)` that numbers a point in prose, and so states nothing.
_ITEM_NUMBER = re.compile(r"^ *[0-9]{1,2}[.)] |\([0-9]\)|(?<=[.:;] )[0-9][.)] ", re.MULTILINE)


def check_amount(value: str, role: Role, index: TextIndex) -> Outcome:
    """Check a string that is only a number: an amount, or an identifier such as `7712045`."""
    number = Decimal(value)
    if padded := lost_zeros(value, number_places(number, role, index), index):
        return Refused(f"the text writes {shown(padded)}", "keep its zeros")
    is_long_number = value.isdigit() and len(value) >= _LEAST_PHONE_DIGITS
    if is_long_number and (objection := check_whole(value, index)):
        return objection
    outcome = check_number(number, role, index)
    is_checked_as_measure = role.unit and index.quantities.written_as(number)
    if outcome is None or is_checked_as_measure:
        return outcome
    # A doubt about the sign, the scale or the unit stands even if the text has the digits.
    is_misread = isinstance(outcome, Doubted) and outcome.code != "ungrounded"
    if not is_misread and _is_stated_identifier(value, role, index):
        return None
    if not isinstance(outcome, Unfound):
        return outcome
    # A part may be what was asked for: the last digits of a card, the maker's part of a bar code.
    may_be_a_part = len(value) > _IDENTIFIER_DIGITS and value.isdigit() and not role.is_money
    if may_be_a_part and value in index.words.long_numbers:
        return Doubted(f"{shown(value)} is only a part of a longer number in the text")
    if _CODE_DIGITS.fullmatch(value) and not role.options.unit:
        return Refused(outcome.problem)
    return outcome


def _is_stated_identifier(digits: str, role: Role, index: TextIndex) -> bool:
    """Whether the text has the digits as they are. A long run may stand in groups: `771 204 5`."""
    least_grouped = _LEAST_GROUPED if role.is_an_identifier else _LEAST_PHONE_DIGITS
    may_be_grouped = len(digits) >= least_grouped or digits.startswith("0")
    ignores_separators = may_be_grouped and "." not in digits
    is_in_text = index.words.has(digits) if ignores_separators else index.words.has_exact(digits)
    return is_in_text or _is_stated_phone(digits, index)


def check_digits(phrase: str, index: TextIndex, problem: str) -> Outcome:
    """Check each number and each code in a phrase. Any outcome is worded as `problem`."""
    if _PHONE.fullmatch(phrase) and _is_stated_phone(phrase, index):
        return None
    return gravest(*_check_figures(phrase, index, problem), *_check_codes(phrase, index, problem))


def check_phone(value: str, index: TextIndex) -> Outcome:
    """Refuse a telephone number that the text lacks. Any other string passes."""
    is_absent = _SURELY_A_PHONE.fullmatch(value) and not _is_stated_phone(value, index)
    return Refused(not_stated(value)) if is_absent else None


def absent_figure(prose: str, index: TextIndex) -> str | None:
    """The first number in digits that the text has in no form: as a number, a date or a time."""
    lowered = plain(_ITEM_NUMBER.sub(lambda number: " " * len(number[0]), prose))
    if not _DIGITS.search(lowered):
        return None
    figures = read_numbers(lowered, index.language)
    dates = read_dates(lowered, *index.languages)
    times = read_zoned_times(lowered, index.language)
    stated: list[Figure | WrittenDate | WrittenTime] = []
    stated += (figure for figure in figures if _is_stated_in_prose(figure, lowered, index))
    stated += (date for date in dates if any(map(index.days.spans, date.readings.values())))
    stated += (time for time in times if time.minute in index.times)
    for digits in _DIGITS.finditer(lowered):
        if any(mention.start <= digits.start() < mention.end for mention in stated):
            continue
        has_unit = unit_after(lowered, digits.end(), index.language)
        if has_unit or not _differs_in_separators_alone(digits[0], index):
            return digits[0]
    return None


def _is_stated_in_prose(figure: Figure, prose: str, index: TextIndex) -> bool:
    """Whether the text has a figure of the model's prose, with a unit that can be the same.

    `5 years` is not the text's `5 kg`. A unit that code cannot read, on either side, may fit.
    """
    places = [place for value in figure.values for place in index.quantities.written_as(value)]
    mention = unit_after(prose, figure.unit_start, index.language)
    if not mention:
        return bool(places) or _is_stated_figure(figure, prose, index)
    dimensions = {unit.dimension for unit in mention.units}
    has_place = any(not one.dimensions or one.dimensions & dimensions for one in places)
    return has_place or _is_stated_figure(figure, prose, index)


def is_code(value: str) -> bool:
    """Whether the whole string is one identifier, such as `INV-2024-0042`."""
    is_one_word = _CODE.fullmatch(value) and not any(map(str.islower, value))
    return bool(is_one_word) and sum(map(str.isdigit, value)) >= _IDENTIFIER_DIGITS


def _check_figures(value: str, index: TextIndex, problem: str) -> Iterator[Outcome]:
    """Yield an objection for each number in the string that the text has in no form or unit."""
    lowered = plain(value)
    is_money = has_sum(value)
    if not is_money and _differs_in_separators_alone(value, index):
        return
    figures = read_numbers(value, index.language)
    stated = [one for one in figures if _is_stated_figure(one, lowered, index)]
    for digits in _DIGITS.finditer(lowered):
        if any(one.start <= digits.start() and digits.end() <= one.end for one in stated):
            continue
        is_amount = is_money or unit_after(lowered, digits.end(), index.language)
        if not is_amount and _has_same_digits(digits[0], index):
            continue
        is_short = sum(map(str.isdigit, digits[0])) < _IDENTIFIER_DIGITS
        # Only a code is refused: it has one spelling. An amount may be in words or another unit.
        if is_short and not is_money:
            yield Doubted(problem)
        elif not is_amount and (value.isupper() or _CODE_DIGITS.fullmatch(digits[0])):
            yield Refused(problem)
        else:
            yield Unfound(problem)


def _has_same_digits(digits: str, index: TextIndex) -> bool:
    """Whether the text has the digits with the same separators, and no decimals after them."""
    whole = (span for span in index.words.find(digits) if not _DECIMALS.match(index.text, span.end))
    return any(plain(index.text[start:end]) == digits for start, end in whole)


def _differs_in_separators_alone(value: str, index: TextIndex) -> bool:
    """Whether the text has the value but for separators: `PO 771 204`, yet not `1.5` for `15`."""
    fractions = _FRACTION.findall(value)
    places = index.words.find(value)
    return any(_FRACTION.findall(index.text[start:end]) == fractions for start, end in places)


def _is_stated_figure(figure: Figure, phrase: str, index: TextIndex) -> bool:
    """Whether the text has this number from the model's phrase, as it is or in another unit."""
    quantities = index.quantities
    if mention := unit_after(phrase, figure.unit_start, index.language):
        if any(any(sources_of(amount, mention.units, quantities)) for amount in figure.likely):
            return True
        dimensions = {unit.dimension for unit in mention.units}
        # The text may also give the number with no unit.
        return any(
            not (quantity.dimensions or is_coincidence(one, dimensions, quantity, index))
            for one in figure.likely
            for quantity in quantities.written_as(one)
        )
    if any(map(quantities.written_as, figure.values)):
        return True
    # A suffix such as `k` may belong to a name that the text spells otherwise: 401k, 401(k).
    written = phrase[figure.start : figure.end]
    return written[-1].isalpha() and index.words.has(written)


def _check_codes(value: str, index: TextIndex, problem: str) -> Iterator[Outcome]:
    """A code must stand in the text whole. One put together from the text's pieces is a doubt."""
    for code in _CODE.findall(value):
        if _NUMBER_AND_SUFFIX.fullmatch(code) or code.isdigit() or index.words.has(code):
            continue
        has_pieces = all(index.words.has(piece) for piece in tokens_of(code))
        is_identifier = sum(map(str.isdigit, code)) >= _IDENTIFIER_DIGITS
        yield Refused(problem) if is_identifier and not has_pieces else Doubted(problem)


def _is_stated_phone(value: str, index: TextIndex) -> bool:
    """Whether the text has a telephone number, with or without its country's code or first zero."""
    digits = "".join(filter(str.isdigit, fold(value)))
    endings = {digits, digits.removeprefix("0")}
    if value.startswith(("+", "00", "1")):
        endings.update(digits[cut:] for cut in range(_MOST_PREFIX_DIGITS + 1))
    long_enough = (ending for ending in endings if len(ending) >= _LEAST_PHONE_DIGITS)
    return any(index.words.has(ending) or index.words.has(f"0{ending}") for ending in long_enough)
