"""Check a number: the text must state it, with its sign, its unit and its scale."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain

from glossline.extraction.grounding.field_units import SCALE, FieldUnit
from glossline.extraction.grounding.indexes.quantities import (
    FINE,
    WHOLE,
    Quantities,
    Quantity,
    sources_of,
)
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import STEM_LENGTH, WordSpan
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, Unfound, not_stated
from glossline.extraction.grounding.roles import Role
from glossline.extraction.schema.values import shown
from glossline.text.locales import locale_of
from glossline.text.lookups import set_of
from glossline.text.number_words import spellings

# A whole number up to this stands in many texts by chance, as a section's number does.
_LARGEST_COMMON_NUMBER = 30
_LABEL_LENGTH = 30
# Fields that hold the size of something that a text often writes with a minus.
_DEDUCTIONS = set_of("""discount refund credit debit deduction loss saving rebate expense cost fee
    decrease drop withdrawal paid payment""")
_CALENDAR = set_of("year month day hour minute date time")
_PER_ITEM = set_of("per eps unit price rate margin percent ratio")
_POSITIONS = set_of(
    "number no nr num id index position pos rank order step line item section clause article "
    "chapter question track count"
)
# The `w` of `12w x 3h` is width, not watts.
_SIDE = re.compile(r"[0-9] ?[whdl]$", re.IGNORECASE)
_NONE = set_of("no without zero kein keine ohne sans sin senza geen")
_FREE = set_of("free gratis kostenlos gratuit nil")
# The outcome for digits that stand nowhere in the text as a number.
_ABSENT = Unfound("")
_IN_A_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}\b|(?<=[0-9]:)[0-9]{2}\b")


def check_number(
    value: Decimal, role: Role, index: TextIndex, quantities: Quantities | None = None
) -> Outcome:
    """Check that the text states the number. Given a quote's `quantities`, check against those."""
    quantities = quantities or index.quantities
    if role.unit:
        outcome = _check_measure(value, role, role.unit, index, quantities)
    else:
        places = quantities.written_as(value)
        outcome = _mildest(_check_plain(value, role, place, index) for place in places)
    if outcome is _ABSENT:
        return _check_unwritten(value, role, index, quantities)
    if outcome is None:
        return None
    return index.separators.check(value, quantities) or outcome


def number_places(value: Decimal, role: Role, index: TextIndex) -> list[tuple[int, int]]:
    """Where the text writes the number, or a measure that converts to it."""
    quantities = index.quantities
    written = quantities.written_as(value)
    if role.unit:
        converted = sources_of(value, role.unit.units, quantities, _rounding(role))
        return [(one.start, one.end) for one in (*converted, *written)]
    places = [(one.start, _end_without_a_short_unit(one, index)) for one in written]
    return places or [*_said_in_words(value, role, index)]


def _rounding(role: Role) -> Decimal:
    return WHOLE if role.schema.get("type") == "integer" else FINE


def _end_without_a_short_unit(quantity: Quantity, index: TextIndex) -> int:
    """Where a number's evidence ends. A short unit may be an ordinary word, as in `5 in stock`."""
    number, _, unit = index.text[quantity.start : quantity.end].rpartition(" ")
    is_short = quantity.units and number and len(unit) <= 2 and unit.isalpha()
    return quantity.start + len(number) if is_short else quantity.end


def _mildest(outcomes: Iterable[Outcome]) -> Outcome:
    """None if any place passes, or else the first doubt, or else the last outcome.

    Each outcome is for one place where the text writes a number. With no place it is `_ABSENT`.
    """
    mildest: Outcome = _ABSENT
    for outcome in outcomes:
        if outcome is None:
            return None
        if not isinstance(mildest, Doubted):
            mildest = outcome
    return mildest


def _check_plain(value: Decimal, role: Role, quantity: Quantity, index: TextIndex) -> Outcome:
    """Check that one number in the text, which has the value's digits, really states the value."""
    written = shown(index.text[quantity.start : quantity.end])
    # Under a heading such as `(in millions)`, the value may be a multiple of what is printed.
    is_scaled = value not in quantity.values
    printed = value / quantity.heading_scale if is_scaled else value
    if printed in quantity.unlikely:
        return _check_unlikely(printed, role, quantity, written)
    if is_scaled and role.is_named(_PER_ITEM):
        return Doubted(f"the text gives {written}, and its heading is not for rates", "scale")
    # Under such a heading, a sum of money should have been multiplied out. A rate should not.
    wants_scale = role.is_money and role.schema.get("type") != "string" and not role.is_copied_text
    ignores_heading = quantity.heading_scale > 1 and value != 0 and not is_scaled
    if ignores_heading and wants_scale and not (role.unit or role.is_named(_PER_ITEM | _CALENDAR)):
        heading = f"a heading that counts in {quantity.heading_scale:,}s"
        return Doubted(f"the text gives {written} under {heading}", "scale")
    if quantity.is_part and not role.unit:
        return Doubted(f"the text has {written} only within a measure, as 2 is in 1/2 cup")
    if quantity.start in index.list_numbers and not role.is_named(_POSITIONS):
        return Doubted(f"the text has {written} only as the number of a clause or an item")
    if value < 60 and not role.is_named(_CALENDAR) and _is_in_a_date(quantity, index):
        return _ABSENT  # A day, an hour or a minute states no amount.
    return None


def _check_unlikely(value: Decimal, role: Role, quantity: Quantity, written: str) -> Outcome:
    """Check a value that drops the sign of the text's number, or misreads its suffix."""
    if -value in quantity.likely:
        may_drop_sign = role.schema.get("minimum", -1) >= 0 or role.is_named(_DEDUCTIONS)
        problem = f"the text's number {written} is negative, and {_as_json(value)} is not"
        return None if may_drop_sign else Doubted(problem, "sign")
    # A suffix can have several readings: `5m` may be five metres or five million.
    is_largest_reading = abs(value) == max(map(abs, quantity.values))
    problem = f"the text says {written}, which is probably not {_as_json(value)}"
    has_declared_unit = role.unit and role.unit.is_declared
    return (
        Refused(problem) if is_largest_reading and has_declared_unit else Doubted(problem, "scale")
    )


def _is_in_a_date(quantity: Quantity, index: TextIndex) -> bool:
    is_time = not quantity.units and _IN_A_TIME.match(index.text, quantity.start)
    return bool(is_time) or index.days.covers(quantity.start)


def _check_measure(
    value: Decimal, role: Role, unit: FieldUnit, index: TextIndex, quantities: Quantities
) -> Outcome:
    """Check a value in the field's unit. It passes if a measure of the text converts to it."""
    outcome = None
    for quantity in sources_of(value, unit.units, quantities, _rounding(role)):
        if not quantity.is_part or role.splits_a_measure:
            return None
        outcome = Doubted(f"{_as_json(value)} is only a part of the text's measure", "unit")
    written = quantities.written_as(value)
    return outcome or _mildest(_check_unconverted(value, role, unit, one, index) for one in written)


def _check_unconverted(
    value: Decimal, role: Role, unit: FieldUnit, quantity: Quantity, index: TextIndex
) -> Outcome:
    """Check a place where the text writes the value's digits, but not with the field's unit."""
    written = index.text[quantity.start : quantity.end]
    if unit.is_declared:
        problem = f"the text says {shown(written)}, which is not {_as_json(value)} {unit.name}"
    else:
        problem = f"the text says {shown(written)}, and the field may count in another unit"
    label = index.text[max(quantity.start - _LABEL_LENGTH, 0) : quantity.start].casefold()
    # The field counts in a scale such as thousands, which the words before the number must name.
    if SCALE in unit.dimensions:
        return None if unit.name.casefold() in label else Doubted(problem, "scale")
    if unit.dimensions & quantity.dimensions and value not in quantity.unlikely:
        if unit.is_declared:
            return Refused(problem, f"convert it to {unit.name}")
        return Doubted(problem, "unit")
    is_side = "length" in unit.dimensions and _SIDE.search(written)
    if quantity.units and not (is_side or value in quantity.unlikely):
        return Doubted(problem, "unit")
    around = label + index.text[quantity.end : quantity.end + _LABEL_LENGTH].casefold()
    # A bare small number is trusted more if a word of the field's name stands near it.
    is_labelled = unit.is_from_model or any(word[:STEM_LENGTH] in around for word in role.words)
    if is_coincidence(value, unit.dimensions, quantity, index) and not is_labelled:
        return Doubted(f"the text has {shown(written)} only with no unit")
    return _check_plain(value, role, quantity, index)


def is_coincidence(value: Decimal, dimensions: set[str], bare: Quantity, index: TextIndex) -> bool:
    """Whether a small number with no unit is probably not a measure of those dimensions.

    A long text holds every small number, and one that writes `2 years` would also write `3 years`.
    """
    if value > _LARGEST_COMMON_NUMBER or value != value.to_integral_value():
        return False
    writes_units = any(unit.dimension in dimensions for unit in index.quantities.units)
    return index.is_long or writes_units or bare.start in index.list_numbers


def _check_unwritten(
    value: Decimal, role: Role, index: TextIndex, quantities: Quantities
) -> Outcome:
    """Check a number whose digits the text does not write."""
    if _said_in_words(value, role, index):
        return None
    if any(value in index.days.parts[word] for word in role.words if word in ("year", "month")):
        return None  # A field named for a year or a month may take it from a date.
    problem = not_stated(_as_json(value))
    # `a loss of 500` and a statement's debit column write no minus.
    if value < 0 and quantities.written_as(-value):
        return Doubted(f"the text states {_as_json(-value)}, with no minus", "sign")
    if role.is_narrow and not role.options.unit:
        return Doubted(problem)  # It may be a score, which no text states.
    return Unfound(problem)


def _said_in_words(value: Decimal, role: Role, index: TextIndex) -> list[WordSpan]:
    return _none_or_one(value, role, index) or _ordinals(value, role, index)


def _none_or_one(value: Decimal, role: Role, index: TextIndex) -> list[WordSpan]:
    """Where words give 0 or 1: `no children`, `a double room`, or `free` for a price."""
    words = index.words
    if value == 0 and role.is_money:
        return [place for word in _FREE for place in words.find_exact(word)]
    if value not in (0, 1) or role.unit:
        return []
    nouns = {form for word in role.words if len(word) > 2 for form in words.forms_of(word)}
    markers = _NONE if value == 0 else {"a", "an"}
    places = []
    for first, last in chain.from_iterable(map(words.token_ranges, nouns)):
        preceding = range(max(first - 3, 0), first)
        places += [words.span(at, last) for at in preceding if words.tokens[at] in markers]
    return places


def _ordinals(value: Decimal, role: Role, index: TextIndex) -> list[WordSpan]:
    """Where an ordinal gives the value: `the third floor`."""
    if not (0 < value < 100 and value == int(value)) or role.unit or role.is_money:
        return []
    ordinals = spellings(int(value), locale_of(index.language).language, ordinal=True)
    # A long text holds most ordinals, so there the field's own word must follow.
    if index.is_long:
        ordinals = frozenset(f"{one} {word}" for one in ordinals for word in role.words)
    return [place for ordinal in ordinals for place in index.words.find(ordinal)]


def _as_json(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)
