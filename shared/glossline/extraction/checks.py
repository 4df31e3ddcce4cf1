"""What a row must satisfy beyond its fields' schemas: comparisons and forbidden content."""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import Any

import regex

from glossline.config.extraction import ExtractConfig, Forbidden
from glossline.errors import BadConfig, Finding
from glossline.extraction.schema import RowSchema
from glossline.text.values import to_sorted_json

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(rf"([^<>=!]+)({'|'.join(_OPERATORS)})([^<>=!]+)")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PATTERN_SECONDS = 1.0

Steps = tuple[str, ...]


def steps_of(dotted: str, schema: RowSchema, key: str) -> Steps:
    """The names along a dotted path of the configuration, the top-level field first."""
    field = max((f for f in schema.fields if f"{dotted}.".startswith(f"{f}.")), key=len, default="")
    if not (field and schema.has_path(dotted)):
        raise BadConfig(key, f"the schema has no field {dotted!r}")
    return (field, *dotted[len(field) :].split(".")[1:])


class Checks:
    def __init__(self, config: ExtractConfig, schema: RowSchema) -> None:
        self._schema = schema
        self._comparisons = [
            _Comparison.parse(text, schema, f"checks.{index}")
            for index, text in enumerate(config.checks)
        ]
        self._bans = [_Ban.parse(name, ban, schema) for name, ban in config.forbidden.items()]

    def findings(self, row: Mapping[str, Any], blamed: Collection[str]) -> list[Finding]:
        """What is wrong with the row on account of the `blamed` fields."""
        found = [f for comparison in self._comparisons for f in comparison.findings(row, blamed)]
        for ban in self._bans:
            found += ban.findings({field: row.get(field) for field in blamed})
        others = {field: None if field in blamed else value for field, value in row.items()}
        theirs = self._schema.validate_row(others)
        in_row = self._schema.validate_row(row)
        return found + [f for f in in_row if f.field in blamed or f not in theirs]

    def quote_findings(self, field: str, quote: str) -> list[Finding]:
        """Evidence is stored beside its value, so what is forbidden there is forbidden here."""
        return [
            Finding("forbidden", f"{field}: quote a shorter passage, without {ban.name}", field)
            for ban in self._bans
            if ban.findings({field: quote})
        ]


@dataclass(frozen=True, slots=True)
class _Comparison:
    text: str
    left: Steps
    holds: Callable[[Any, Any], bool]
    right: Steps | float

    @classmethod
    def parse(cls, text: str, schema: RowSchema, key: str) -> "_Comparison":
        match = _COMPARISON.fullmatch(text)
        if not match:
            signs = " ".join(_OPERATORS)
            raise BadConfig(key, f"expected a field, one of {signs}, then a field or a number")
        left, sign, right = (piece.strip() for piece in match.groups())
        other = float(right) if _NUMBER.fullmatch(right) else steps_of(right, schema, key)
        return cls(text, steps_of(left, schema, key), _OPERATORS[sign], other)

    def findings(self, row: Mapping[str, Any], blamed: Collection[str]) -> list[Finding]:
        sides = (side for side in (self.left, self.right) if isinstance(side, tuple))
        fields = [field for field in dict.fromkeys(side[0] for side in sides) if field in blamed]
        for left, right in _pairs(row, self.left, self.right):
            if self._fails(left, right):
                values = f"{to_sorted_json(left)} and {to_sorted_json(right)}"
                message = f"{self.text} must hold, but the values are {values}"
                return [Finding("cross_field", message, field) for field in fields]
        return []

    def _fails(self, left: Any, right: Any) -> bool:
        try:
            return not self.holds(_comparable(left), _comparable(right))
        except TypeError:
            return False  # Values of different kinds are a matter for the schema.


def _comparable(value: Any) -> Any:
    """Timestamps compare as instants, and amounts that a schema keeps in strings as numbers."""
    if not isinstance(value, str):
        return value
    if _NUMBER.fullmatch(value):
        return float(value)
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return value


def _pairs(value: Any, left: Steps, right: Steps | float) -> Iterator[tuple[Any, Any]]:
    """The values to compare. Two paths through one list are compared item by item."""
    if not isinstance(right, tuple):
        yield from product(_at(value, left), [right])
    elif left and right and left[0] == right[0]:
        for item in _at(value, left[:1]):
            yield from _pairs(item, left[1:], right[1:])
    else:
        yield from product(_at(value, left), _at(value, right))


def _at(value: Any, steps: Steps) -> Iterator[Any]:
    """Every value at a path, other than null."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, steps)
    elif steps and isinstance(value, Mapping):
        yield from _at(value.get(steps[0]), steps[1:])
    elif not steps and value is not None:
        yield value


@dataclass(frozen=True, slots=True)
class _Ban:
    name: str
    pattern: regex.Pattern[str]
    paths: tuple[Steps, ...]

    @classmethod
    def parse(cls, name: str, ban: Forbidden, schema: RowSchema) -> "_Ban":
        key = f"forbidden.{name}"
        try:
            pattern = regex.compile(ban.pattern)
        except regex.error as error:
            raise BadConfig(f"{key}.pattern", f"not a regular expression: {error}") from error
        if pattern.search(""):
            raise BadConfig(f"{key}.pattern", "matches empty text, so it would forbid everything")
        paths = [steps_of(dotted, schema, f"{key}.fields") for dotted in ban.fields]
        return cls(name, pattern, tuple(paths or [(field,) for field in schema.fields]))

    def findings(self, row: Mapping[str, Any]) -> list[Finding]:
        return [
            Finding("forbidden", f"{'.'.join(path)}: must not contain {self.name}", path[0])
            for path in self.paths
            if any(map(self._matches, _strings(list(_at(row, path)))))
        ]

    def _matches(self, text: str) -> bool:
        try:
            return bool(self.pattern.search(text, timeout=_PATTERN_SECONDS))
        except TimeoutError:
            return True  # What cannot be checked is not stored.


def _strings(value: Any) -> Iterator[str]:
    """Keys too, since in an open map the model writes them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(item)
