"""What a value may look like at each place in a row.

A shape is wider than its schema: the object branches of a union become one object with all their
properties, and likewise the lists. So a value's JSON type alone says how to read it, and
validation against the user's schema has the last word.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

import regex

from glossline.errors import BadConfig
from glossline.extraction.schema.alternatives import Alternative, Expander
from glossline.extraction.schema.dialect import ORIGIN, Schema
from glossline.extraction.schema.values import type_of, unused

MAX_SHAPES = 5_000
MAX_DEPTH = 24
# How often a recursive schema is spelled out before the rest travels as JSON in a string.
UNROLLED = 2
# In a schema that already has this many values, once is enough.
_LARGE_SCHEMA = 200

_SCALARS = ("string", "integer", "number", "boolean")
# The keywords of each type, with how to choose among several values for one of them.
_FIRST = itemgetter(0)
_NUMERIC: dict[str, Callable[[list[Any]], Any]] = {"minimum": max, "maximum": min}
_NUMERIC |= {"exclusiveMinimum": max, "exclusiveMaximum": min, "multipleOf": _FIRST}
_KEYWORDS = {"integer": _NUMERIC, "number": _NUMERIC, "boolean": {}}
_KEYWORDS["string"] = {"minLength": max, "maxLength": min, "pattern": _FIRST, "format": _FIRST}
_STRUCTURE = {"properties", "patternProperties", "additionalProperties", "items", "prefixItems"}


@dataclass(eq=False, slots=True)
class Shape:
    schema: Schema
    description: str = ""
    nullable: bool = False
    # Flat schemas, each of a single type.
    scalars: list[Schema] = field(default_factory=list)
    mapping: "ObjectShape | None" = None
    sequence: "ListShape | None" = None
    # Anything goes, at any depth.
    untyped: bool = False
    # It is a property that must have a value other than null.
    required: bool = False
    # The model is asked for the words of the text that give this value.
    quoted: bool = False
    # The enclosing shape that this one repeats.
    repeats: "Shape | None" = None

    @property
    def types(self) -> set[str]:
        """The types of its scalars."""
        return {scalar["type"] for scalar in self.scalars}

    @property
    def json_types(self) -> set[str]:
        """All the JSON types that it takes, apart from null."""
        containers = {"object": self.mapping, "array": self.sequence}
        return self.types | {name for name, present in containers.items() if present}

    @property
    def members(self) -> list[Any]:
        """The values that its enums list."""
        return [member for scalar in self.scalars for member in scalar.get("enum", ())]

    @property
    def is_choice(self) -> bool:
        """Whether it takes nothing but its `members`."""
        is_container = self.mapping or self.sequence
        return not is_container and all("enum" in scalar for scalar in self.scalars)

    @property
    def string_format(self) -> str | None:
        """Its `format`, if it takes only text of that format."""
        formats = {scalar.get("format") for scalar in self.scalars}
        return formats.pop() if len(formats) == 1 and self.json_types == {"string"} else None

    @property
    def properties(self) -> dict[str, "Shape"]:
        return self.mapping.properties if self.mapping else {}

    def child(self, step: str | int) -> "Shape | None":
        """The shape under a key or an index."""
        child = None
        if isinstance(step, str) and self.mapping:
            child = self.mapping.properties.get(step, self.mapping.values)
        elif isinstance(step, int) and self.sequence:
            positions = self.sequence.positions
            child = positions[step] if step < len(positions) else self.sequence.items
        return child.repeats if child and child.repeats else child


@dataclass(slots=True)
class ObjectShape:
    properties: dict[str, Shape]
    # The properties that read as null, and are not left out, when the text does not give them.
    always: frozenset[str] = frozenset()
    # The properties that are required by every branch that has them.
    required: frozenset[str] = frozenset()
    keys: Shape | None = None
    values: Shape | None = None

    @property
    def entries(self) -> str:
        """The wire property that carries an open map as key and value pairs."""
        return unused("entries", self.properties)

    @property
    def quotes(self) -> str:
        """The wire property that carries the quotes for this object's properties."""
        return unused("quotes", self.properties)

    @property
    def quoted(self) -> list[str]:
        return [name for name, shape in self.properties.items() if shape.quoted]


@dataclass(slots=True)
class ListShape:
    # Wide enough for every position of a tuple too.
    items: Shape
    positions: Sequence[Shape] = ()
    min_items: int = 0
    max_items: int | None = None
    unique: bool | None = None


_Above = tuple[tuple[frozenset[int], Shape], ...]
"""The enclosing shapes, each with the ids of the subschemas that gave it its structure."""


def child_of(shape: Shape | None, step: str | int) -> Shape | None:
    """The shape under a key or an index, for a value that may be outside its schema."""
    return shape.child(step) if shape else None


def root_shape(document: Schema) -> Shape:
    """The shape of a whole row."""
    return _Builder(document).build(document, path="$", above=())


def _structure_ids(options: Iterable[Alternative]) -> frozenset[int]:
    """The ids of the subschemas that give these alternatives their properties or items."""
    terms = chain.from_iterable(option.terms for option in options)
    return frozenset(id(term) for term in terms if term.keys() & _STRUCTURE)


class _Builder:
    def __init__(self, document: Schema) -> None:
        self.expander = Expander(document)
        self.count = 0

    def build(self, schema: Schema, path: str, above: _Above) -> Shape:
        """A schema's shape, with all the shapes inside it. `path` is for error messages."""
        path = schema.get(ORIGIN, path)  # where the user wrote it, if that is known
        self.count += 1
        if self.count > MAX_SHAPES:
            raise BadConfig(path, f"the schema expands to more than {MAX_SHAPES:,} values")
        if len(above) > MAX_DEPTH:
            raise BadConfig(path, f"is nested more than {MAX_DEPTH} levels deep")
        # Each alternative, with its types. None means that it says nothing about them.
        options = [(option, option.types()) for option in self.expander.expand(schema, path)]
        shape = Shape(schema, _description([option for option, _ in options]))
        shape.nullable = any(types is None or "null" in types for _, types in options)
        if any(types is None or _has_compound_members(option) for option, types in options):
            return _untyped(shape)
        allows_nothing = not any(types or option.all("not") for option, types in options)
        # That is a fault only in a schema that the user wrote: joined branches may exclude a field.
        if ORIGIN in schema and allows_nothing:
            raise BadConfig(path, "no value can satisfy this: its type, enum or branches disagree")

        identity = _structure_ids(option for option, _ in options)
        shape.repeats = self._repeated_shape(identity, above)
        if shape.repeats is not None:
            return shape
        above = (*above, (identity, shape))

        def of_type(name: str) -> list[Alternative]:
            return [option for option, types in options if name in (types or ())]

        shape.scalars = [_scalar(name, option) for name in _SCALARS for option in of_type(name)]
        if objects := of_type("object"):
            shape.mapping = self.mapping(objects, path, above)
        if lists := of_type("array"):
            shape.sequence = self.sequence(lists, path, above)
        return shape

    def _repeated_shape(self, identity: frozenset[int], above: _Above) -> Shape | None:
        """The enclosing shape to point back to, once a recursive schema is unrolled often enough.

        `identity` is the ids of the subschemas that give a shape its structure. `above` has the
        identity of each enclosing shape.
        """
        if not identity:
            return None
        alike = [outer for outer_identity, outer in above if outer_identity == identity]
        most_repeats = UNROLLED if self.count < _LARGE_SCHEMA else 1
        return alike[-1] if len(alike) >= most_repeats else None

    def mapping(self, options: list[Alternative], path: str, above: _Above) -> ObjectShape:
        """One object with the properties of all the alternatives."""
        declared = [_names(option) for option in options]
        properties, always, required = {}, set(), set()
        for name in dict.fromkeys(chain(*declared)):
            having_it = [one for one, names in zip(options, declared, strict=True) if name in names]
            self.expander.spend(sum(len(one.all_terms) for one in having_it), path)
            schema = _any_of(_property(one, name) for one in having_it)
            shape = properties[name] = self.build(schema, path, above)
            if all(one.lists("required", name) for one in having_it):
                required.add(name)
            # `always` names the properties that are stored as null when absent, not left out.
            is_in_every_option = all(option.lists("properties", name) for option in options)
            if is_in_every_option and (name in required or (shape.nullable and not shape.untyped)):
                always.add(name)
            shape.required = is_in_every_option and name in required and not shape.nullable
        mapping = ObjectShape(properties, frozenset(always), frozenset(required))
        is_row = len(above) == 1  # A row has named fields only.
        entries = [] if is_row else list(chain(*map(_entries, options)))
        if entries:
            mapping.keys = self.build(_any_of(keys for keys, _ in entries), path, above)
            mapping.values = self.build(_any_of(values for _, values in entries), path, above)
        return mapping

    def sequence(self, options: list[Alternative], path: str, above: _Above) -> ListShape:
        """One list that is wide enough for all the alternatives: the loosest limits hold."""
        prefixes = [prefix for option in options for prefix in option.all("prefixItems")]
        length = max(map(len, prefixes), default=0)
        positions = [_any_of(_item(one, index) for one in options) for index in range(length)]
        limits = [min(option.all("maxItems"), default=None) for option in options]
        # What follows a tuple is asked for only when the schema describes it.
        open_ended = [one for one in options if any(one.all("items")) or not one.all("prefixItems")]
        rest = [_item(option, length) for option in open_ended]
        unique = {flag for option in options for flag in option.all("uniqueItems") or [None]}
        return ListShape(
            items=self.build(_any_of([*positions, *rest] or [{}]), path, above),
            positions=[self.build(position, path, above) for position in positions],
            min_items=min(max(option.all("minItems"), default=0) for option in options),
            max_items=None if None in limits else max(filter(None, limits), default=0),
            unique=unique.pop() if len(unique) == 1 else None,
        )


def _untyped(shape: Shape) -> Shape:
    """Make the shape take any JSON value. It is its own items and its own entries."""
    shape.untyped = True
    shape.scalars = [{"type": name} for name in ("string", "number", "boolean")]
    shape.mapping = ObjectShape({}, values=shape)
    shape.sequence = ListShape(shape, unique=False)
    return shape


def _has_compound_members(option: Alternative) -> bool:
    return any(isinstance(member, dict | list) for member in option.members() or ())


def _description(options: list[Alternative]) -> str:
    """The outermost description or title, ignoring those that label one `const` of a union."""
    terms = [term for option in options for term in option.terms]
    shared = [term for term in terms if len(options) == 1 or "const" not in term]
    notes = (term[key] for key in ("description", "title") for term in shared if key in term)
    return " ".join(next(notes, "").split())


def _scalar(name: str, option: Alternative) -> Schema:
    """What an alternative says about its values of one type, as one flat schema."""
    flat: Schema = {"type": name}
    if (members := option.members()) is not None:
        flat["enum"] = [member for member in members if type_of(member) == name]
        if constants := [term for term in option.terms if "const" in term]:
            flat["description"] = constants[0].get("description", constants[0].get("title")) or ""
    for keyword, strictest in _KEYWORDS[name].items():
        if values := option.all(keyword):
            flat[keyword] = strictest(values)
    return flat


def _names(option: Alternative) -> dict[str, None]:
    """The properties that an alternative lists, or requires without listing them."""
    names = [name for term in option.all_terms for name in term.get("properties", ())]
    if False not in option.all("additionalProperties"):
        names += chain(*option.all("required"))
    return dict.fromkeys(names)


def _property(option: Alternative, name: str) -> Schema:
    """Everything that one alternative says about one property."""
    binding = []
    for term in option.terms:
        patterns = term.get("patternProperties", {})
        matching = [schema for pattern, schema in patterns.items() if regex.search(pattern, name)]
        if name in term.get("properties", ()):
            matching.insert(0, term["properties"][name])
        binding += matching or [term.get("additionalProperties", {})]
    listings = (term.get("properties", {}) for term in option.conditional)
    conditional = [properties[name] for properties in listings if name in properties]
    if not conditional:
        return _all_of(binding)
    if not option.lists("properties", name):
        return _all_of([*binding, _any_of(conditional)])
    # Wrap them in a `then` with no `if`. Validation ignores that, but the model is still asked
    # for the properties nested in it.
    return _all_of([*binding, {"then": _any_of(conditional)}])


def _entries(option: Alternative) -> list[tuple[Schema, Schema]]:
    """The schemas of the keys and values that an object takes besides its listed properties.

    An object that lists properties or patterns takes no other keys, unless it gives them a schema.
    """
    keys = [{"type": ["string"]}, *option.all("propertyNames")]
    entries = [
        (_all_of([*keys, {"pattern": pattern}]), values)
        for patterns in option.all("patternProperties")
        for pattern, values in patterns.items()
    ]
    others = option.all("additionalProperties") + option.all("unevaluatedProperties")
    names_its_keys = entries or any(term.get("properties") for term in option.all_terms)
    is_closed = False in others or (names_its_keys and not any(others))
    if not is_closed:
        entries.append((_all_of(keys), _all_of(others)))
    return entries


def _item(option: Alternative, index: int) -> Schema:
    """Everything that one alternative says about the item at an index."""
    schemas = []
    for term in option.terms:
        prefix = term.get("prefixItems", ())
        schemas.append(prefix[index] if index < len(prefix) else term.get("items", {}))
    return _all_of(schemas)


def _all_of(schemas: Iterable[Any]) -> Schema:
    """One schema that needs them all. `false` is spelled `not: {}`, and `{}` adds nothing."""
    return _join("allOf", [{"not": {}} if one is False else one for one in schemas if one != {}])


def _any_of(schemas: Iterable[Schema]) -> Schema:
    return _join("anyOf", list(schemas))


def _join(keyword: str, schemas: list[Schema]) -> Schema:
    distinct = list({id(schema): schema for schema in schemas}.values())
    if not distinct:
        return {}
    return distinct[0] if len(distinct) == 1 else {keyword: distinct}
