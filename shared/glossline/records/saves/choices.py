"""An enum's member as a service spells it: `senior` as `SENIOR`, `full-time` as `FULL_TIME`.

This reads the schema as it was written, because a save must not pay for loading its compiler.
"""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from glossline.records.echoes import as_parsed

Schema = Mapping[str, Any]

_SEPARATOR = re.compile(r"[ _-]")


def with_choices_respelt(value: Any, field: str, row_schema: Schema) -> Any:
    """A field's value, with each member of an enum spelt as the schema spells it."""
    return _respelt({field: value}, [row_schema], row_schema)[field]


def _respelt(value: Any, schemas: list[Any], root: Schema) -> Any:
    """The value with each enum member in it, at any depth, spelt as the schemas spell it."""
    options = _alternatives(schemas, root)
    if not options:
        return value
    if isinstance(value, str) and (parsed := as_parsed(value)) != value:
        # A list or an object that was read as text, such as `{JUNIOR,MID}`.
        return _respelt(parsed, schemas, root)
    if isinstance(value, str):
        return _member_meant(value, options)
    if isinstance(value, list):
        # A database may sort a list, so an item's position does not choose its schema.
        inner = [option.get(key) for option in options for key in ("items", "prefixItems")]
        return [_respelt(item, inner, root) for item in value]
    if isinstance(value, dict):
        return {
            name: _respelt(member, [_property(option, name) for option in options], root)
            for name, member in value.items()
        }
    return value


def _property(schema: Schema, name: str) -> Any:
    return schema.get("properties", {}).get(name, schema.get("additionalProperties"))


def _alternatives(schemas: list[Any], root: Schema) -> list[Schema]:
    """These schemas, and every one that they refer to or combine."""
    found: dict[int, Schema] = {}
    waiting = list(schemas)
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, list):
            waiting += schema
        elif isinstance(schema, dict) and id(schema) not in found:
            found[id(schema)] = schema
            waiting += [schema.get(key) for key in ("anyOf", "oneOf", "allOf")]
            if "$ref" in schema:
                waiting.append(_referred_to(schema["$ref"], root))
    return list(found.values())


def _referred_to(reference: str, root: Schema) -> Any:
    """What a `$ref` such as `#/$defs/level` points at, or None. In it, `~1` is `/`, `~0` is `~`."""
    target: Any = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(target, list):
            target = {str(number): item for number, item in enumerate(target)}
        name = step.replace("~1", "/").replace("~0", "~")
        target = target.get(name) if isinstance(target, dict) else None
    return target


def _member_meant(text: str, options: list[Schema]) -> str:
    """The enum member that the text means, ignoring case and separators. If unsure, the text."""
    listed = (member for option in options for member in option.get("enum", [option.get("const")]))
    meant = {m for m in listed if isinstance(m, str) and _folded(m) == _folded(text)}
    return meant.pop() if len(meant) == 1 else text


def _folded(text: str) -> str:
    return _SEPARATOR.sub("_", text.strip().casefold())
