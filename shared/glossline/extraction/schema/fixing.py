"""Turn a value from the wire into the user's shape, fixing what needs no second call."""

import re
from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from glossline.errors import Finding
from glossline.extraction.schema import scalars
from glossline.extraction.schema.shapes import ListShape, ObjectShape, Shape
from glossline.extraction.schema.validation import finding
from glossline.extraction.schema.values import (
    MAX_VALUE_DEPTH,
    dotted,
    flaw,
    is_number,
    spell,
    type_of,
)
from glossline.text.json_values import Path
from glossline.text.values import to_sorted_json

Aliases = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Fix:
    """A kind of change that code made in a top-level field. It is logged, so it holds no text."""

    field: str
    kind: str


@dataclass(slots=True)
class Fixer:
    """Fixes values, and remembers what it did. What it cannot fix it leaves for validation."""

    text: str
    aliases: Aliases
    # The shapes whose wire form is a string or list that is empty when the value is absent.
    blank: Container[Shape] = ()
    clamps: bool = True
    fixes: dict[Fix, None] = field(default_factory=dict)
    clamped: dict[Path, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    quotes: dict[str, str] = field(default_factory=dict)

    def note(self, path: Path, kind: str) -> None:
        """Record a fix of this kind, once, under the top-level field that the path starts with."""
        self.fixes[Fix(str(path[0]), kind)] = None

    def fix_key_case(
        self, given: dict[str, Any], names: Collection[str], path: Path
    ) -> dict[str, Any]:
        """Put right the case of keys, whose values would otherwise be dropped as unknown."""
        missing = {name.casefold(): name for name in names if name not in given}
        respelled = {}
        for key, value in given.items():
            name = key if key in names else missing.pop(key.casefold(), key)
            if name != key:
                self.note((*path, name), "key_case")
            respelled[name] = value
        return respelled

    def take_quotes(self, given: Any, path: Path) -> None:
        """Keep the quotes that the model gave for the properties of the object at `path`."""
        if isinstance(given, str):
            given = scalars.json_in(given)
        if not isinstance(given, dict):
            return
        for name, quote in given.items():
            if isinstance(quote, str) and quote.strip() and not flaw(quote, max_depth=0):
                self.quotes[spell((*path, name))] = quote.strip()

    def fix_child(self, value: Any, parent: Shape, path: Path) -> Any:
        """Fix the property or item at `path`. A required list or object stays empty, not null."""
        shape = parent.child(path[-1])
        if not shape:
            return value
        fixed = self.fix_value(value, shape, path)
        if fixed is None and shape.required:
            if isinstance(value, list) and shape.sequence and not shape.sequence.min_items:
                return []
            if isinstance(value, dict) and shape.mapping:
                return {
                    name: None for name in shape.mapping.properties if name in shape.mapping.always
                }
        return fixed

    def fix_value(self, value: Any, shape: Shape, path: Path) -> Any:
        """The value in the form that the shape wants, or None if it says that there is no value."""
        if len(path) > MAX_VALUE_DEPTH + 1:
            return value
        # `self.blank` has the shapes for which the model was told to say "not given" this way.
        if shape in self.blank and value in ("", []):
            return None
        if isinstance(value, str):
            value = self._string(value, shape, path)
        if value is None:
            return None
        if isinstance(value, dict) and shape.mapping:
            return self._object(value, shape, shape.mapping, path)
        if shape.sequence and _is_lone_item(value, shape):
            self.note(path, "single_item")
            value = [value]
        if isinstance(value, list) and shape.sequence:
            return self._list(value, shape, shape.sequence, path)
        return self._number(value, shape, path) if is_number(value) else value

    def _string(self, given: str, shape: Shape, path: Path) -> Any:
        """What a string means: an alias's value, an enum's member, or the value that it encodes."""
        value = given if given in shape.members else scalars.tidy(given)
        if value != given:
            self.note(path, "white_space")
        aliases = self.aliases.get(dotted(path), {})
        for alias, meaning in aliases.items():
            if scalars.tidy(alias).casefold() == value.casefold():
                if meaning != value:
                    self.note(path, "alias")
                return meaning
        if value in shape.members:
            return value
        if (member := scalars.member_like(value, shape)) is not None:
            self.note(path, "enum_case")
            return member
        return self._decoded(value, given, shape, path)

    def _decoded(self, tidied: str, given: str, shape: Shape, path: Path) -> Any:
        """The null, number, boolean, list or object that a string encodes, or else the string."""
        # If the request asked for this value in a string, decoding it is not counted as a fix.
        is_asked_as_text = shape in self.blank or shape.untyped
        parsed = scalars.json_in(given)
        container = shape.mapping if isinstance(parsed, dict) else shape.sequence
        if parsed is not None and container:
            if not is_asked_as_text:
                self.note(path, "stringified")
            return parsed
        if scalars.is_null_word(tidied, shape, self.text):
            self.note(path, "null_word")
            return None
        if any(scalar["type"] == "string" and "enum" not in scalar for scalar in shape.scalars):
            return scalars.literal_in(tidied, shape) if shape in self.blank else tidied
        for kind, meant in (
            ("number_in_string", scalars.number_in(tidied, shape, asked=is_asked_as_text)),
            ("boolean_in_string", scalars.boolean_in(tidied, shape)),
        ):
            if meant is not None:
                if not is_asked_as_text:
                    self.note(path, kind)
                return meant
        return tidied

    def _number(self, number: float, shape: Shape, path: Path) -> Any:
        """The number, cast to the shape's type and perhaps clamped. Notes the fixes."""
        if shape.types == {"string"} and isinstance(number, int):
            self.note(path, "number_for_string")
            return str(number)
        if "integer" in shape.types and "number" not in shape.types and number == int(number):
            number = int(number)
        if self.clamps and (bounded := scalars.clamp(number, shape)) != number:
            self.note(path, "clamp")
            self.clamped[path] = number
            return bounded
        return number

    def _list(self, given: list[Any], shape: Shape, sequence: ListShape, path: Path) -> Any:
        """The fixed items, without absent ones and repeats. None if that leaves nothing."""
        if sequence.positions:
            items = [
                self.fix_child(item, shape, (*path, index)) for index, item in enumerate(given)
            ]
            return items if any(item is not None for item in items) else None
        items, seen = [], set()
        # Two equal numbers or objects are usually two facts; two equal strings are a mistake.
        drops_repeated_strings = sequence.unique is None and sequence.min_items <= 1
        for raw in given:
            clamp_count, quote_count = len(self.clamped), len(self.quotes)
            item = self.fix_child(raw, shape, (*path, len(items)))
            if item is None and not (raw is None and sequence.items.nullable):
                self._forget_since(clamp_count, quote_count)
                continue
            if sequence.unique or (drops_repeated_strings and isinstance(item, str)):
                if (key := _identity(item, sequence.items)) in seen:
                    self.note(path, "duplicate")
                    self._forget_since(clamp_count, quote_count)
                    continue
                seen.add(key)
            items.append(item)
        is_rightly_empty = not given and sequence.min_items == 0
        return items if items or is_rightly_empty else None

    def _forget_since(self, clamp_count: int, quote_count: int) -> None:
        """Drop the clamps and quotes noted for a dropped item, as the next item takes its index."""
        while len(self.clamped) > clamp_count:
            self.clamped.popitem()
        while len(self.quotes) > quote_count:
            self.quotes.popitem()

    def _object(self, given: dict[str, Any], shape: Shape, mapping: ObjectShape, path: Path) -> Any:
        """The object with its values fixed, or None if it has no value at all.

        An absent property is left out, unless `mapping.always` names it: then it is null.
        """
        fixed: dict[str, Any] = {}
        as_given: dict[str, Any] = {}
        for key, raw in self._entries(given, mapping, path):
            # A key can come twice: as a property and as a pair, or in two pairs. Its first value
            # that is not null wins, and a different later one is a finding.
            if key in as_given and fixed.get(key) is not None:
                if raw is not None and raw != as_given[key]:
                    self.findings.append(finding((*path, key), "is given twice; give it once"))
                continue
            as_given[key] = raw
            value = self.fix_child(raw, shape, (*path, key))
            is_null_entry = raw is None and key not in mapping.properties
            unlisted_may_be_null = mapping.values and mapping.values.nullable
            if value is not None or (is_null_entry and unlisted_may_be_null):
                fixed[key] = value
        if not fixed:  # Only where the schema names no type is a given `{}` a value of its own.
            return {} if shape.untyped and not given else None
        listed = (name for name in mapping.properties if name in fixed or name in mapping.always)
        return dict.fromkeys(listed) | fixed

    def _entries(
        self, given: dict[str, Any], mapping: ObjectShape, path: Path
    ) -> Iterator[tuple[str, Any]]:
        """The keys and values that the object holds, whether as properties or as pairs."""
        if not mapping.values:
            given = self.fix_key_case(given, mapping.properties, path)
        for key, raw in given.items():
            if mapping.keys and key == mapping.entries and _is_pairs(raw):
                for pair in raw:
                    name = pair["key"]
                    yield scalars.member_like(name, mapping.keys) or name, pair["value"]
            elif key == mapping.quotes and mapping.quoted:
                self.take_quotes(raw, path)
            elif key in mapping.properties or mapping.values:
                yield key, raw
            else:
                self.note(path, "unknown_key")


def _is_pairs(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(pair, dict) and pair.keys() == {"key", "value"} and isinstance(pair["key"], str)
        for pair in value
    )


def _is_lone_item(value: Any, shape: Shape) -> bool:
    """Whether one item was given in place of a list. "Go, SQL" might be one item or two."""
    if isinstance(value, list) or shape.scalars or shape.mapping:
        return False
    return not (isinstance(value, str) and re.search(r"[,;|\n\[{]", value))


def _identity(item: Any, shape: Shape) -> tuple[str | None, str]:
    """Equal for items that say the same. Enum members that differ by case are different."""
    if isinstance(item, str) and item not in shape.members:
        return "text", item.casefold()
    return type_of(item), to_sorted_json(item)
