"""A compiled schema: what to ask, and how to read and check what comes back."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from glossline.errors import BadConfig, Finding
from glossline.extraction.schema import scalars
from glossline.extraction.schema.budget import Absence, allot, split
from glossline.extraction.schema.dialect import Schema, normalise
from glossline.extraction.schema.mending import Aliases, Mend, Mender
from glossline.extraction.schema.parts import Part, write_part
from glossline.extraction.schema.shapes import Shape, root_shape
from glossline.extraction.schema.validation import Checker, finding
from glossline.extraction.schema.values import (
    MAX_JSON_DEPTH,
    MAX_VALUE_DEPTH,
    Path,
    flaw,
    type_of,
    unused,
)
from glossline.extraction.schema.wrapping import find_record

# Each call repeats the whole text.
MAX_PARTS = 25

_NO_ALIASES: Aliases = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Reading:
    """Answers in the user's shape. A field with a finding keeps its candidate in `values`."""

    values: dict[str, Any]
    quotes: dict[str, str]
    mends: list[Mend]
    findings: list[Finding]
    # What the model said, by the path of each number that was clamped.
    clamped: dict[Path, Any]


@dataclass(frozen=True, slots=True)
class Leaf:
    """A scalar other than null. Its path starts with the field; its schema has a single type."""

    path: Path
    value: Any
    schema: Mapping[str, Any]


def compile_schema(schema: Mapping[str, Any], *, evidence: Collection[str] = ()) -> "RowSchema":
    """Compile a schema, asking for a quote for each top-level field in `evidence`.

    Raises `BadConfig`, with a JSON path as its key, for what cannot be supported.
    """
    return RowSchema(normalise(schema), evidence)


class RowSchema:
    """One user schema. It never changes once built, so threads may share it."""

    def __init__(self, document: Schema, evidence: Collection[str]) -> None:
        self._root = root_shape(document)
        if not (self._root.mapping and self._root.mapping.properties):
            raise BadConfig("$", "the root must be an object that lists its properties")
        self._shapes = self._root.mapping.properties
        self._checker = Checker(document)
        self._evidence = frozenset(evidence)
        self._quotes_key = unused("quotes", self._shapes)
        self.fields: tuple[str, ...] = tuple(self._shapes)
        if unknown := sorted(self._evidence - self._shapes.keys()):
            raise BadConfig(f"$.properties.{unknown[0]}", "evidence is wanted, but no such field")

        groups = split(self._shapes)
        if len(groups) > MAX_PARTS:
            raise BadConfig(
                "$", f"needs {len(groups)} calls for a record; the limit is {MAX_PARTS}"
            )
        plan: dict[Shape, Absence] = {}
        for group in groups:
            plan |= allot([self._shapes[name] for name in group])
        self._blank = {shape for shape, absence in plan.items() if absence is Absence.BLANK}
        self.parts: tuple[Part, ...] = tuple(
            write_part(
                {name: self._shapes[name] for name in group},
                plan,
                description=self._root.description,
                evidence=self._evidence,
                quotes_key=self._quotes_key,
            )
            for group in groups
        )

    def read(
        self, answers: Mapping[int, Any], text: str, *, aliases: Aliases = _NO_ALIASES
    ) -> Reading:
        """Mend and check the answers, by part index. It never raises, whatever the JSON."""
        mender = Mender(text, aliases, self._blank)
        values: dict[str, Any] = {}
        quotes: dict[str, str] = {}
        for index, answer in answers.items():
            part = self.parts[index]
            record = find_record(answer, part, self._shapes, self._quotes_key)
            if record is None:
                message = f"the answer must be a JSON object with {', '.join(part.fields)}"
                mender.findings.append(Finding("not_a_record", message))
                continue
            if record is not answer:
                mender.note(part.fields[:1], "wrapped")
            record = mender.respell(record, self._shapes, ())
            values |= {name: self._field(name, record.get(name), mender) for name in part.fields}
            quotes |= self._quotes(record, part)
        values = {name: values[name] for name in self.fields if name in values}
        findings = [found for name, value in values.items() for found in self.validate(name, value)]
        findings += mender.findings + self.validate_row(values)
        return Reading(values, quotes, list(mender.mends), findings, mender.clamped)

    def validate(self, field: str, value: Any) -> list[Finding]:
        """What is wrong with one top-level value, as it stands. Null is always valid."""
        if field not in self._shapes:
            return [finding((field,), "is not a field of the schema")]
        if cause := flaw(value, MAX_VALUE_DEPTH):
            return [finding((field,), cause)]
        if value is None:
            return []
        return self._checker.findings(value, self._shapes[field].schema, (field,))

    def validate_row(self, values: Mapping[str, Any]) -> list[Finding]:
        """What is wrong between fields. Values that `validate` refuses count as absent."""
        sound = {name: value for name, value in values.items() if not self.validate(name, value)}
        return self._checker.findings(sound, self._root.schema, ())

    def mend(self, field: str, value: Any, *, aliases: Aliases = _NO_ALIASES) -> Any:
        """A rule's value in the field's shape. It is not clamped, and still needs `validate`."""
        if field not in self._shapes or flaw(value, MAX_VALUE_DEPTH):
            return value
        # The value comes from the record, so it is its own text.
        return Mender(str(value), aliases, clamps=False).value(value, self._shapes[field], (field,))

    def leaves(self, field: str, value: Any) -> Iterator[Leaf]:
        """Every scalar in a top-level value, with its schema."""
        return _leaves(value, self._root.child(field), (field,))

    def json_types(self, field: str) -> set[str]:
        """The JSON types that a top-level field takes, apart from null."""
        shape = self._shapes[field]
        containers = {"object": shape.mapping, "array": shape.sequence}
        return shape.types | {name for name, present in containers.items() if present}

    def has_path(self, path: str) -> bool:
        """Whether a dotted path, with list indexes left out, names a place in a row."""
        return _reaches(self._root, path, frozenset())

    def _field(self, name: str, raw: Any, mender: Mender) -> Any:
        if cause := flaw(raw, MAX_JSON_DEPTH):
            mender.findings.append(finding((name,), cause))
            return None
        return mender.value(raw, self._shapes[name].repeats or self._shapes[name], (name,))

    def _quotes(self, record: dict[str, Any], part: Part) -> dict[str, str]:
        given = record.get(self._quotes_key)
        if isinstance(given, str):
            given = scalars.json_in(given)
        if not isinstance(given, dict):
            return {}
        quotes = {name: given.get(name) for name in part.fields if name in self._evidence}
        return {
            name: quote.strip()
            for name, quote in quotes.items()
            if isinstance(quote, str) and quote.strip() and not flaw(quote, 0)
        }


def _leaves(value: Any, shape: Shape | None, path: Path) -> Iterator[Leaf]:
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, shape and shape.child(step), (*path, step))
    elif value is not None:
        kind = type_of(value)
        types = ("integer", "number") if kind == "integer" else (kind,)
        fitting = [
            scalar
            for scalar in (shape.scalars if shape else ())
            if scalar["type"] in types and scalars.admits(scalar, value)
        ]
        yield Leaf(path, value, fitting[0] if fitting else _nearest(shape, types))


def _nearest(shape: Shape | None, types: tuple[str | None, ...]) -> Schema:
    """The schema for a value that is not valid yet, such as a date in the text's own form."""
    return next((s for s in (shape.scalars if shape else ()) if s["type"] in types), {})


def _reaches(shape: Shape, path: str, lists: frozenset[Shape]) -> bool:
    shape = shape.repeats or shape
    if shape.mapping:
        # A name may itself hold dots.
        for name, child in shape.mapping.properties.items():
            rest = path.removeprefix(f"{name}.")
            if path == name or (rest != path and _reaches(child, rest, frozenset())):
                return True
        if values := shape.mapping.values:
            key, _, rest = path.partition(".")
            if key not in shape.mapping.properties:
                return not rest or _reaches(values, rest, frozenset())
    if shape.sequence and shape not in lists:
        return _reaches(shape.sequence.items, path, lists | {shape})
    return False
