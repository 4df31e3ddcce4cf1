"""Fit a schema into the provider's limits on union-typed properties and optional properties.

Every property needs a way to say "the text does not give this". Being nullable spends a union and
being optional spends an optional, so one call has places for 28. These are Bedrock's limits; other
providers allow more.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from glossline.extraction.schema.shapes import Shape

MAX_UNIONS = 16
MAX_OPTIONAL = 12
_PLACES = MAX_UNIONS + MAX_OPTIONAL


class Absence(Enum):
    """How the model says that a value is not given."""

    NULL = auto()
    OMITTED = auto()
    # An empty string or list, or an object whose own properties are all absent. It costs nothing.
    BLANK = auto()


class _Need(IntEnum):
    """How badly a shape needs a place in a budget, worst first."""

    UNION = auto()
    TYPED = auto()
    STRING = auto()
    OBJECT = auto()


@dataclass(frozen=True, slots=True)
class _Load:
    unions: int
    places: int
    # Past the limits even in a call of its own, so some of its values will be blank when absent.
    oversized: bool


def kinds(shape: Shape) -> list[str]:
    """The JSON types, other than null, that the schema sent to the model gives this shape."""
    if shape.repeats:
        return ["string"]
    types = shape.types - {"integer"} if "number" in shape.types else shape.types
    containers = set() if shape.untyped else shape.json_types - shape.types
    return sorted(types, reverse=True) + sorted(containers)


def split(fields: Mapping[str, Shape]) -> list[list[str]]:
    """Group the fields into few calls, each within the provider's limits. Largest go first."""
    loads = {name: _load(shape) for name, shape in fields.items()}
    groups: list[list[str]] = []
    for name in sorted(fields, key=lambda name: (-loads[name].places, -loads[name].unions)):
        for group in groups:
            together = [loads[member] for member in (*group, name)]
            unions = sum(load.unions for load in together)
            places = sum(load.places for load in together)
            if unions <= MAX_UNIONS and places <= _PLACES:
                group.append(name)
                break
        else:
            groups.append([name])
    order = {name: index for index, name in enumerate(fields)}
    groups = [sorted(group, key=order.__getitem__) for group in groups]
    return sorted(groups, key=lambda group: order[group[0]])


def allot(fields: list[Shape]) -> dict[Shape, Absence]:
    """Choose how each value in one call's fields says "not given": null, omitted or blank.

    The provider allows few nullable and optional properties. Values with several types get null
    first. What is left goes to the others in `_Need`'s order, and the rest are blank.
    """
    needs: dict[Shape, _Need] = {}
    ranks: dict[Shape, tuple[bool, bool, _Need]] = {}
    for field in fields:
        is_oversized = _load(field).oversized
        for shape, need in _needs(field):
            needs[shape] = need
            # Objects come last, and before them whatever is in a field that cannot fit anyway.
            ranks[shape] = (need is _Need.OBJECT, is_oversized, need)
    ranked = sorted(ranks, key=lambda shape: ranks[shape])
    unions = [shape for shape in ranked if needs[shape] is _Need.UNION]
    others = [shape for shape in ranked if needs[shape] is not _Need.UNION]
    plan = dict.fromkeys(needs, Absence.BLANK) | dict.fromkeys(unions[:MAX_UNIONS], Absence.NULL)
    spare = max(MAX_UNIONS - len(unions), 0)
    placed = set(others[: spare + MAX_OPTIONAL])
    # In the schema's order, because optional properties must come last on the wire.
    for index, shape in enumerate(shape for shape in needs if shape in placed):
        plan[shape] = Absence.NULL if index < spare else Absence.OMITTED
    return plan


def _load(field: Shape) -> _Load:
    """How much of one call's limits a top-level field takes."""
    needs = [need for _, need in _needs(field) if need is not _Need.OBJECT]
    unions = needs.count(_Need.UNION)
    if unions <= MAX_UNIONS and len(needs) <= _PLACES:
        return _Load(unions, len(needs), oversized=False)
    # The field is over the limits, so its strings are not counted: "" will mean "not given".
    unions = min(unions, MAX_UNIONS)
    return _Load(unions, min(unions + needs.count(_Need.TYPED), _PLACES), oversized=True)


def _needs(
    shape: Shape, is_property: bool = True, is_in_tuple: bool = False
) -> Iterator[tuple[Shape, _Need]]:
    """This shape and those inside it that count against the provider's limits, each with why.

    `is_property` is false for an item of a list or a map, which is absent by not being listed. An
    item of a tuple cannot be left out, so it needs a null.
    """
    types = kinds(shape)
    if len(types) > 1 or (types and not is_property and (shape.nullable or is_in_tuple)):
        yield shape, _Need.UNION
    elif is_property and types:
        yield shape, {"string": _Need.STRING, "object": _Need.OBJECT}.get(types[0], _Need.TYPED)
    if shape.untyped:
        return
    if shape.sequence:
        yield from _needs(
            shape.sequence.items, is_property=False, is_in_tuple=bool(shape.sequence.positions)
        )
    for child in shape.properties.values():
        yield from _needs(child)
    if shape.mapping and shape.mapping.values:
        yield from _needs(shape.mapping.values, is_property=False)
