"""The unit that a field counts in: by its `unit`, its name, its description or a sibling field."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from glossline.text.lookups import set_of
from glossline.text.units import MeasureUnit, units_named

SCALE = "scale"
"""The dimension of units that only count in a power of ten, as `price_cents` does."""

_SCALES = {
    name: frozenset({MeasureUnit(names.split()[0], SCALE, Decimal(10) ** power)})
    for names, power in {
        "cents cent pence": -2,
        "thousands thousand": 3,
        "millions million": 6,
        "billions billion bn": 9,
    }.items()
    for name in names.split()
}
_DIMENSION_WORDS = {
    "length": "length width height depth distance diameter radius thickness altitude elevation "
    "range size wingspan",
    "area": "area surface size",
    "volume": "volume capacity",
    "mass": "weight mass protein fat sugar sugars salt carbs fibre fiber payload",
    "duration": "duration time runtime term period experience notice warranty length",
    "digital": "storage memory ram capacity size",
    "temperature": "temperature temp",
    "power": "power",
    "voltage": "voltage",
    "speed": "speed",
    "pressure": "pressure",
}
# In a field's name these are often no unit: `salary_min`, `check_in`, `birth_year`.
AMBIGUOUS_NAMES = set_of("""in min sec second minute hour day week month year yr mo bar cup stone st
    pt cc gr lt sf dec bit foot yard""")
# Up to three words that may name a unit in a description: after `in`, `number of` or a bracket.
_DESCRIBED = re.compile(
    r"(?:\b(?:in|into|to|or|number of|units?:) |[(\[])(?:whole |decimal )?"
    r"(?=((?:[^\s,;:()\[\]]+ ?){1,3}))",
    re.IGNORECASE,
)
# `If it is in inches,` speaks of the text.
_CONDITION = re.compile(r"\bif [^,.\n]{1,80},", re.IGNORECASE)
_LARGE_SUMS = set_of("""revenue sales salary budget funding valuation price cost profit income cap
    population usd eur gbp""")
_QUANTITY_WORDS = set_of("quantity qty")
_UNIT_WORDS = set_of("unit units uom scale")


@dataclass(frozen=True, slots=True)
class FieldUnit:
    name: str
    units: frozenset[MeasureUnit]
    """Each unit that the name can mean."""
    is_declared: bool = False
    """Whether the field's `unit` option gives it. Any other unit is a guess, and proves nothing."""
    is_from_model: bool = False
    """Whether the model chose it. A table may then give the unit in a column of its own."""

    @property
    def dimensions(self) -> set[str]:
        return {unit.dimension for unit in self.units}


def unit_named(name: str, words: Collection[str] = (), language: str = "en") -> FieldUnit | None:
    """The unit of that name. The words of a field's name settle whether `m` is metres."""
    name = name.replace("_", " ").strip()
    units = _SCALES.get(name.casefold()) or units_named(name, language)
    # The `m` of `revenue_m` is millions, and the `k` of `salary_k` thousands.
    if name in ("m", "k") and not dimensions_of(words) and _LARGE_SUMS.intersection(words):
        return unit_named("millions" if name == "m" else "thousands")
    fitting = frozenset(unit for unit in units if unit.dimension in dimensions_of(words))
    return FieldUnit(name, fitting or units) if units else None


def dimensions_of(words: Collection[str]) -> set[str]:
    """What a field with these words in its name measures: `net_weight` is a mass."""
    return {name for name, nouns in _DIMENSION_WORDS.items() if set_of(nouns).intersection(words)}


def unit_of_field(
    configured: str | None,
    words: tuple[str, ...],
    description: str,
    siblings: Collection[tuple[str, ...]],
) -> FieldUnit | None:
    """The configured unit, or else the one that the field's name or description suggests.

    `words` are those of the field's name, and `siblings` those of the names beside it.
    """
    if configured:
        unit = unit_named(configured, words)
        return replace(unit, is_declared=True) if unit else None
    # Beside `wait_max`, the `min` of `wait_min` is no minute.
    with_max = tuple("max" if word == "min" else word for word in words)
    if "min" in words and with_max in siblings:
        words = tuple(word for word in words if word != "min")
    return next(_in_name(words), None) or _in_description(description, words)


def unit_siblings(values: Mapping[tuple[str, ...], Any]) -> dict[tuple[str, ...], Any]:
    """Those of an object's values, by the words of their names, that `unit_of_sibling` reads."""
    kept = _UNIT_WORDS | _QUANTITY_WORDS
    return {name: value for name, value in values.items() if name and name[-1] in kept}


def unit_of_sibling(
    words: tuple[str, ...], siblings: Mapping[tuple[str, ...], Any], language: str
) -> FieldUnit | None:
    """The unit that the model gave beside the number: in `weight_unit`, or in a bare `unit`."""
    if not siblings:
        return None
    # On an invoice's line the unit is the quantity's, and the amount is money.
    has_quantity = any(name[-1] in _QUANTITY_WORDS for name in siblings)
    measure_words = _QUANTITY_WORDS if has_quantity else {"value", "amount"}
    takes_bare_unit = dimensions_of(words) or measure_words.intersection(words)
    for name, value in siblings.items():
        *subject, last_word = name  # `weight` and `unit`, for `weight_unit`.
        is_its_unit = set(subject) <= set(words) if subject else takes_bare_unit
        if last_word in _UNIT_WORDS and name != words and is_its_unit and isinstance(value, str):
            unit = unit_named(value, words, language)
            return replace(unit, is_from_model=True) if unit else None
    return None


def _guessed(name: str, words: tuple[str, ...]) -> FieldUnit | None:
    """The unit that `name` spells, or None if there is none or it only looks like a ratio.

    `km/h` is a ratio. These are not: `hours per week` counts hours, `kg/lb` offers a choice, and
    `weight_kg_min` is a minimum weight.
    """
    unit = unit_named(name, words)
    if not unit:
        return None
    for dimension in unit.dimensions:
        numerator, is_compound, denominator = dimension.partition("/")
        is_false_ratio = " per " in name or numerator in (denominator, *dimensions_of(words))
        if is_compound and is_false_ratio:
            return None
    return unit


def _in_name(words: tuple[str, ...]) -> Iterator[FieldUnit]:
    """The units that a field's name suggests, the likeliest first: `kg` for `weight_kg`."""
    # A name may end in a compound: `km_per_hour`, `flow_l_min`.
    if len(words) >= 3:
        for ending in (" ".join(words[-3:]), "/".join(words[-2:])):
            if unit := _guessed(ending, words):
                yield unit
    # Otherwise what follows `per` is not the field's unit.
    head = words[: words.index("per")] if "per" in words else words
    # Pairs of words such as `sq ft` come before single words, and later words before earlier.
    runs = [head[start : start + size] for size in (2, 1) for start in reversed(range(len(head)))]
    for run in runs:
        name = " ".join(run)
        is_suffix = len(words) > 1 and run[-1] == words[-1]
        if unit := unit_named(name, words):
            is_meant = _is_clear(unit, words) if is_suffix else not _is_ambiguous(name)
            if is_meant:
                yield unit


def _is_ambiguous(name: str) -> bool:
    return (len(name) == 1 and name != "%") or name.casefold() in AMBIGUOUS_NAMES


def _is_clear(unit: FieldUnit, words: tuple[str, ...]) -> bool:
    """Whether a name is a unit here: the `in` of `width_in` is, and that of `check_in` is not."""
    is_usual = unit.name in ("m", "g") or not _is_ambiguous(unit.name)
    return is_usual or bool(unit.dimensions & dimensions_of(words))


def _in_description(description: str, words: tuple[str, ...]) -> FieldUnit | None:
    """The only unit that the description names, as in `Depth, in mm`. `in kg or lb` names none."""
    if alone := _guessed(description, words):
        return alone
    named = {}
    for phrase in _DESCRIBED.findall(_CONDITION.sub("", description)):
        following = phrase.split()
        longest_first = (" ".join(following[:size]) for size in range(len(following), 0, -1))
        guesses = (_guessed(name.rstrip("."), words) for name in longest_first)
        unit = next(filter(None, guesses), None)
        if unit and _is_clear(unit, words):
            named[unit.units] = unit
    return next(iter(named.values())) if len(named) == 1 else None
