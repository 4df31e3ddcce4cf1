"""Check a number: the text must state it, with its sign, its unit and its scale."""

import re
from collections.abc import Iterable
from decimal import Decimal

from glossline.extraction.grounding.field_units import SCALE, FieldUnit, dimensions_of
from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, not_stated, shown
from glossline.extraction.grounding.quantities import Quantities, Quantity
from glossline.extraction.grounding.treatments import Role
from glossline.text.units import Unit, units_named

# A model can count this far in a text that writes no number: "my wife and I".
_MOST_COUNTED = 10
# How far a rounded value may be from the exact one, and how far a rounded factor may put it.
_ROUNDING, _FACTOR_ERROR = Decimal("0.03"), Decimal("0.003")
_WHOLE_ROUNDING = Decimal("0.15")
# Fields that hold the size of something that a text often writes with a minus.
_DEDUCTIONS = frozenset(
    {"discount", "refund", "credit", "debit", "deduction", "loss", "saving", "rebate", "expense"}
    | {"cost", "fee", "decrease", "drop", "withdrawal", "paid", "payment"}
)
_AUDIENCES = frozenset({"user", "follower", "view", "subscriber", "population", "customer"})
_CALENDAR = frozenset({"year", "month", "day", "hour", "minute", "date", "time"})
_PER_ITEM = frozenset({"per", "eps", "unit", "price", "rate", "margin", "percent", "ratio"})
_USUAL_UNITS = "mm cm m km inch ft mile sqm sqft ml liter mg gram kg lb oz seconds minutes hours "
_USUAL_UNITS += "days weeks months years mb gb celsius fahrenheit watt kw mph km/h"
_NONE = frozenset(
    {"no", "without", "zero", "kein", "keine", "ohne", "sans", "sin", "senza", "geen"}
)
_FREE = frozenset({"free", "gratis", "kostenlos", "gratuit", "nil"})
# The outcome for digits that stand nowhere in the text as a number.
_ABSENT = Refused("")
_IN_A_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}\b|(?<=[0-9]:)[0-9]{2}\b")


def check_number(
    value: Decimal, role: Role, index: TextIndex, quantities: Quantities | None = None
) -> Outcome:
    """Check against the whole text, or against the `quantities` of a quote."""
    quantities = quantities or index.quantities
    if role.unit:
        outcome = _check_measure(value, role, role.unit, index, quantities)
    else:
        outcome = _best(
            _check_plain(value, role, one, index) for one in quantities.written_as(value)
        )
    return _check_unwritten(value, role, index, quantities) if outcome is _ABSENT else outcome


def is_converted(value: Decimal, units: Iterable[Unit], quantities: Quantities) -> bool:
    """Whether a measure of the text comes to the value in one of the units."""
    return any(_converted(value, unit, quantities, is_whole=False) for unit in units)


def _best(outcomes: Iterable[Outcome]) -> Outcome:
    """The kindest of the outcomes for the places where the text writes a number."""
    best: Outcome = _ABSENT
    for outcome in outcomes:
        if outcome is None:
            return None
        if not isinstance(best, Doubted):
            best = outcome
    return best


def _check_plain(value: Decimal, role: Role, quantity: Quantity, index: TextIndex) -> Outcome:
    """One place where the text writes the value's digits."""
    written = shown(index.text[quantity.start : quantity.end])
    if value in quantity.unlikely:
        return _check_unlikely(value, role, quantity, written)
    is_unscaled = quantity.heading_scale > 1 and value in quantity.values and value
    if is_unscaled and role.is_money and not (role.unit or role.is_named(_PER_ITEM)):
        problem = (
            f"the text gives {written} under a heading that counts in {quantity.heading_scale:,}s"
        )
        return Doubted(problem, "scale")
    if value < 60 and not role.is_named(_CALENDAR) and _is_in_a_date(quantity, index):
        return _ABSENT
    return None


def _check_unlikely(value: Decimal, role: Role, quantity: Quantity, written: str) -> Outcome:
    if -value in quantity.likely:
        has_no_sign = role.schema.get("minimum", -1) >= 0 or role.is_named(_DEDUCTIONS)
        problem = f"the text's number {written} is negative, and {_said(value)} is not"
        return None if has_no_sign else Doubted(problem, "sign")
    is_scaled = abs(value) == max(map(abs, quantity.values))
    if is_scaled and (role.is_money or role.is_named(_AUDIENCES)):
        return None
    problem = f"the text says {written}, which is probably not {_said(value)}"
    is_measure = role.unit or dimensions_of(role.words) & {
        unit.dimension for unit in quantity.units
    }
    return Refused(problem) if is_scaled and is_measure else Doubted(problem, "scale")


def _is_in_a_date(quantity: Quantity, index: TextIndex) -> bool:
    is_time = not quantity.units and _IN_A_TIME.match(index.text, quantity.start)
    return bool(is_time) or index.days.covers(quantity.start)


def _check_measure(
    value: Decimal, role: Role, unit: FieldUnit, index: TextIndex, quantities: Quantities
) -> Outcome:
    is_whole = role.schema.get("type") == "integer"
    parts = False
    for one in unit.units:
        for quantity in _converted(value, one, quantities, is_whole=is_whole):
            if not quantity.is_part or role.splits_a_measure:
                return None
            parts = True
    if parts:
        return Doubted(f"{_said(value)} is only a part of the text's measure", "unit")
    written = quantities.written_as(value)
    return _best(_check_unconverted(value, role, unit, one, index) for one in written)


def _check_unconverted(
    value: Decimal, role: Role, unit: FieldUnit, quantity: Quantity, index: TextIndex
) -> Outcome:
    """The text writes the value's digits, but not with the field's unit."""
    written = shown(index.text[quantity.start : quantity.end])
    problem = f"the text says {written}, which is not {_said(value)} {unit.name}"
    if SCALE in unit.dimensions:
        label = index.text[max(quantity.start - 30, 0) : quantity.start].casefold()
        return None if unit.name.casefold() in label else Doubted(problem, "scale")
    if not quantity.units or value in quantity.unlikely:
        return _check_plain(value, role, quantity, index)
    if unit.dimensions & {one.dimension for one in quantity.units}:
        return Refused(problem, f"convert it to {unit.name}")
    return Doubted(problem, "unit")


def _converted(
    value: Decimal, unit: Unit, quantities: Quantities, *, is_whole: bool
) -> list[Quantity]:
    """A few measures of the text that come to the value, to as many places as the value has."""
    step = Decimal(1).scaleb(min(int(value.normalize().as_tuple().exponent), 0))
    limit = abs(value) * (_WHOLE_ROUNDING if is_whole else _ROUNDING)
    # Degrees have no natural zero, so no share of them is small or large.
    margin = step / 2 if unit.dimension == "temperature" else min(step / 2, limit)
    loose = max(margin, abs(value) * _FACTOR_ERROR)
    found = []
    for quantity in quantities.between(
        unit.dimension, *map(unit.to_base, (value - loose, value + loose))
    ):
        sizes = quantity.in_base_units()
        error = min(
            abs(unit.from_base(size) - value) for name, size in sizes if name == unit.dimension
        )
        # Nobody needs a factor such as 2.2 to go from centimetres to millimetres.
        needs_factor = all(not _is_round(one.size / unit.size) for one in quantity.units)
        if error <= margin or (quantity.units and needs_factor and unit.dimension != SCALE):
            found.append(quantity)
            if not quantity.is_part:
                break
    return found


def _is_round(factor: Decimal) -> bool:
    return any(round(one, 6) == round(one) and one >= 1 for one in (factor, 1 / factor))


def _check_unwritten(
    value: Decimal, role: Role, index: TextIndex, quantities: Quantities
) -> Outcome:
    """A number whose digits the text does not write."""
    if value in (0, 1) and _is_said_without_digits(value, role, index):
        return None
    problem = not_stated(_said(value))
    if not role.unit:
        dimensions = dimensions_of(role.words)
        usual = (unit for name in _USUAL_UNITS.split() for unit in units_named(name))
        if is_converted(value, (u for u in usual if u.dimension in dimensions), quantities):
            return Doubted(f"{problem}; it is a conversion, and the field names no unit", "unit")
    # `a loss of 500` and a statement's debit column write no minus.
    if value < 0 and quantities.written_as(-value):
        return Doubted(f"the text states {_said(-value)}, with no minus", "sign")
    is_count = role.schema.get("type") == "integer" and 0 < value <= _MOST_COUNTED
    if value == 0 or ((is_count or role.is_narrow) and not (role.unit or role.is_money)):
        return Doubted(problem)
    return Refused(problem)


def _is_said_without_digits(value: Decimal, role: Role, index: TextIndex) -> bool:
    """`no children` for `children`, `a double room` for `rooms`, `free` for a price."""
    words = index.words
    if value == 0 and role.is_money:
        return not words.distinct.isdisjoint(_FREE)
    nouns = {form for word in role.words if len(word) > 2 for form in words.forms_of(word)}
    markers = _NONE if value == 0 else {"a", "an"}
    return not role.unit and any(
        not markers.isdisjoint(words.tokens[max(first - 3, 0) : first])
        for noun in nouns
        for first, _ in words.token_ranges(noun)
    )


def _said(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)
