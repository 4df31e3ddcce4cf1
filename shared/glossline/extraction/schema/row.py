"""A compiled schema: what to ask, and how to read and check what comes back."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from glossline.errors import BadConfig, Finding
from glossline.extraction.schema import scalars
from glossline.extraction.schema.budget import Absence, allot, split
from glossline.extraction.schema.conditions import conditions, dependencies
from glossline.extraction.schema.dialect import normalise
from glossline.extraction.schema.fixing import Aliases, Fix, Fixer
from glossline.extraction.schema.parts import SchemaPart, write_part
from glossline.extraction.schema.shapes import Shape, child_of, root_shape
from glossline.extraction.schema.validation import IS_REQUIRED, Checker, finding
from glossline.extraction.schema.values import (
    MAX_JSON_DEPTH,
    MAX_VALUE_DEPTH,
    dotted,
    flaw,
    type_of,
)
from glossline.text.json_values import Path

# Each call repeats the whole text.
MAX_PARTS = 25

_NO_ALIASES: Aliases = MappingProxyType({})
_MAX_WRAPPERS = 3
_ROW_PATH: Path = ()


@dataclass(frozen=True, slots=True)
class ReadAnswer:
    """An answer in the user's shape. A value that could not be fixed stays as the model gave it."""

    values: dict[str, Any]
    # By the path of the value that each supports: `rent`, `items[3].price`.
    quotes: dict[str, str]
    fixes: list[Fix]
    # What could not be read at all. The values still need `validate`.
    findings: list[Finding]
    # What the model said, by the path of each number that was clamped.
    clamped: dict[Path, Any]


@dataclass(frozen=True, slots=True)
class ScalarValue:
    """A scalar other than null. Its path starts with the field; its schema has a single type."""

    path: Path
    value: Any
    schema: Mapping[str, Any]
    description: str = ""
    """An item of a list that has no description of its own has the list's."""


class RowSchema:
    """One user schema. It never changes once built, so threads may share it."""

    def __init__(self, schema: Mapping[str, Any], *, evidence: Collection[str] = ()) -> None:
        """Compile a schema, asking for a quote for each dotted path in `evidence` that it lists.

        Raises `BadConfig`, with a JSON path as its key, for what cannot be supported.
        """
        self._source = schema
        document = normalise(schema)
        self.root = root_shape(document)
        if not (self.root.mapping and self.root.mapping.properties):
            raise BadConfig("$", "the root must be an object that lists its properties")
        self._shapes = self.root.mapping.properties
        self._checker = Checker(document)
        self._quotes_key = self.root.mapping.quotes
        self.fields: tuple[str, ...] = tuple(self._shapes)
        self.conditions = conditions(document)
        self.depends_on = dependencies(self.conditions, self.fields)
        self.quoted: set[str] = set()
        for path in evidence:
            if _ask_for_quote(self.root, path):
                self.quoted.add(path)

        groups = split(self._shapes)
        if len(groups) > MAX_PARTS:
            problem = f"needs {len(groups)} calls for a record; the limit is {MAX_PARTS}"
            raise BadConfig("$", problem)
        plan: dict[Shape, Absence] = {}
        for group in groups:
            plan |= allot([self._shapes[name] for name in group])
        self._blank = {shape for shape, absence in plan.items() if absence is Absence.BLANK}
        self.parts = tuple(
            write_part(self.root.mapping, group, plan, self.root.description) for group in groups
        )

    def with_quotes(self, paths: Iterable[Path]) -> "RowSchema":
        """The same schema, which also asks for the quotes of the values at these paths.

        A value in an open map is covered by the quote of the nearest property around it.
        """
        return _with_quotes(self, frozenset(_listed(self.root, path) for path in paths))

    def read(
        self, index: int, answer: Any, text: str, aliases: Aliases = _NO_ALIASES
    ) -> ReadAnswer:
        """The values and quotes in the answer for part `index`. It never raises, whatever the JSON.

        Slips that need no second call are put right, and listed as fixes: "12" becomes 12 for a
        number. `text` is what the model read.
        """
        part = self.parts[index]
        record = _find_record(answer, part, self._shapes, self._quotes_key)
        if record is None:
            message = f"the answer must be a JSON object with {', '.join(part.fields)}"
            unreadable = [Finding("not_a_record", message)]
            return ReadAnswer(values={}, quotes={}, fixes=[], findings=unreadable, clamped={})
        fixer = Fixer(text, aliases, self._blank)
        if record is not answer:
            # A fix is counted under one field, so the first stands for the whole answer.
            fixer.note(path=(part.fields[0],), kind="wrapped")
        record = fixer.fix_key_case(record, self._shapes, _ROW_PATH)
        values = dict.fromkeys(part.fields)
        for name in part.fields:
            if cause := flaw(record.get(name), MAX_JSON_DEPTH):
                fixer.findings.append(finding((name,), cause))
            else:
                values[name] = fixer.fix_child(record.get(name), self.root, (name,))
        fixer.take_quotes(record.get(self._quotes_key), _ROW_PATH)
        return ReadAnswer(values, fixer.quotes, list(fixer.fixes), fixer.findings, fixer.clamped)

    def validate(self, field: str, value: Any, *, partial: bool = False) -> list[Finding]:
        """What is wrong with one top-level value. Whether it may be null is for `validate_row`.

        A `partial` value comes from one excerpt of a long text, so others may complete it.
        """
        if field not in self._shapes:
            return [finding((field,), "is not a field of the schema")]
        if cause := flaw(value, MAX_VALUE_DEPTH):
            return [finding((field,), cause)]
        if value is None:
            return []
        return self._checker.findings(value, self._shapes[field], (field,), partial=partial)

    def validate_row(self, values: Mapping[str, Any]) -> list[Finding]:
        """What is wrong between fields, and which required ones are null.

        Nothing is said about a field that `values` leaves out, or that `validate` refuses.
        """
        valid = {name: value for name, value in values.items() if not self.validate(name, value)}
        nulls = (name for name in valid if valid[name] is None and self._shapes[name].required)
        findings = [finding((name,), IS_REQUIRED) for name in nulls]
        findings += self._checker.findings(valid, self.root, _ROW_PATH, partial=False)
        return [one for one in dict.fromkeys(findings) if one.field is None or one.field in valid]

    def fix(self, field: str, value: Any, aliases: Aliases = _NO_ALIASES) -> Any:
        """A rule's value in the field's shape. It is not clamped, and still needs `validate`."""
        if field not in self._shapes or flaw(value, MAX_VALUE_DEPTH):
            return value
        # The value comes from the record, so it is its own text.
        fixer = Fixer(str(value), aliases, clamps=False)
        return fixer.fix_value(value, self._shapes[field], (field,))

    def leaves(self, field: str, value: Any) -> Iterator[ScalarValue]:
        """Every scalar in a top-level value, with its schema."""
        return _leaves(value, self.root.child(field), (field,))

    def places(self, *fields: str) -> Iterator[ScalarValue]:
        """A leaf with no value for each scalar that the fields can hold. An item is index 0."""
        for field in fields:
            yield from _places(self._shapes[field], (field,))

    def has_path(self, path: str) -> bool:
        """Whether a dotted path, with list indexes left out, names a place in a row."""
        return _reaches(self.root, path)


@lru_cache(maxsize=64)
def _with_quotes(schema: RowSchema, paths: frozenset[str]) -> RowSchema:
    return RowSchema(schema._source, evidence=schema.quoted | paths)


def _listed(shape: Shape, path: Path) -> str:
    """A path in dotted form, cut at the first key that the schema does not list.

    `("specs", "colour")` gives `specs` if that is an open map.
    """
    for depth, step in enumerate(path):
        if isinstance(step, str) and step in shape.properties:
            shape = shape.properties[step]
        elif isinstance(step, int) and shape.sequence and not shape.untyped:
            shape = shape.sequence.items
        else:
            return dotted(path[:depth])
    return dotted(path)


def _places(shape: Shape, path: Path, description: str = "") -> Iterator[ScalarValue]:
    """Each position at or below `path` where the schema takes a scalar. Their values are None."""
    description = shape.description or description
    if shape.scalars:
        yield ScalarValue(path, None, shape.scalars[0], description)
    if shape.untyped:
        return
    if shape.sequence:
        for index, item in enumerate(shape.sequence.positions or [shape.sequence.items]):
            yield from _places(item, (*path, index), description)
    for name, child in shape.properties.items():
        yield from _places(child, (*path, name))


def _ask_for_quote(shape: Shape, path: str) -> bool:
    """Mark the property at a dotted path as one that needs a quote. False if there is none."""
    for name, child in shape.properties.items():
        if path == name:
            child.quoted = True
            return True
        if path.startswith(f"{name}.") and _ask_for_quote(child, path.removeprefix(f"{name}.")):
            return True
    return bool(shape.sequence and not shape.untyped and _ask_for_quote(shape.sequence.items, path))


def _leaves(
    value: Any, shape: Shape | None, path: Path, description: str = ""
) -> Iterator[ScalarValue]:
    """Each scalar inside the value, other than null, with its path, schema and description."""
    if shape and shape.description:
        description = shape.description
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, child_of(shape, key), (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, child_of(shape, index), (*path, index), description)
    elif value is not None:
        schema = _schema_of(value, shape) if shape else {}
        yield ScalarValue(path, value, schema, description)


def _schema_of(value: Any, shape: Shape) -> Mapping[str, Any]:
    """The first of the shape's scalars that admits the value, or else the first of its type."""
    kind = type_of(value)
    types = ("integer", "number") if kind == "integer" else (kind,)
    typed = [scalar for scalar in shape.scalars if scalar["type"] in types]
    fitting = [scalar for scalar in typed if scalars.admits(scalar, value)]
    # A value may not be valid yet, such as a date in the text's own form.
    candidates = fitting or typed
    return candidates[0] if candidates else {}


def _reaches(shape: Shape, path: str, lists: frozenset[Shape] = frozenset()) -> bool:
    """Whether the dotted path exists below the shape. `lists` stops an endless list of lists."""
    shape = shape.repeats or shape
    # A name may itself hold dots.
    for name, child in shape.properties.items():
        rest = path.removeprefix(f"{name}.")
        if path == name or (rest != path and _reaches(child, rest)):
            return True
    key, _, rest = path.partition(".")
    if shape.mapping and shape.mapping.values and key not in shape.properties:
        return not rest or _reaches(shape.mapping.values, rest)
    if shape.sequence and shape not in lists:
        return _reaches(shape.sequence.items, path, lists | {shape})
    return False


def _find_record(
    answer: Any, part: SchemaPart, shapes: Mapping[str, Shape], quotes_key: str
) -> dict[str, Any] | None:
    """The one object that holds the part's fields, even inside a wrapper: `{"output": {...}}`."""
    # The quotes, or a field that is an object, may have keys named like fields, yet wrap nothing.
    not_wrappers = {quotes_key, *(name for name, shape in shapes.items() if shape.mapping)}
    answer = _decoded(answer)
    for _ in range(_MAX_WRAPPERS + 1):
        if isinstance(answer, dict):
            if _is_record(answer, part, not_wrappers):
                return answer
            answer = [value for key, value in answer.items() if key not in not_wrappers]
        if not isinstance(answer, list):
            break
        inner = [item for item in map(_decoded, answer) if item and isinstance(item, dict | list)]
        if len(inner) != 1:
            break
        answer = inner[0]
    return None


def _decoded(value: Any) -> Any:
    return scalars.json_in(value) if isinstance(value, str) else value


def _is_record(answer: dict[str, Any], part: SchemaPart, not_wrappers: set[str]) -> bool:
    """Whether the object is the record itself, and neither a wrapper nor something else."""
    if len(answer) == 1:
        # A wrapper may share its name with a field.
        ((name, value),) = answer.items()
        if name not in not_wrappers and isinstance(value, dict) and _has_fields(value, part):
            return False
    if _has_fields(answer, part):
        return True
    # If every field is optional, a record may hold nothing, or only its quotes.
    required = set(part.wire["required"])
    return required.isdisjoint(part.fields) and answer.keys() <= required


def _has_fields(value: dict[str, Any], part: SchemaPart) -> bool:
    """Whether any key is one of the part's fields, in whatever case."""
    fields = {field.casefold() for field in part.fields}
    return any(key.casefold() in fields for key in value)
