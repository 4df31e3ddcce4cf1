"""Facts about plain JSON values."""

import sys
from collections.abc import Container
from typing import Any

from glossline.text.json_values import Path, find_flaw
from glossline.text.values import to_sorted_json

# DynamoDB stores 32 levels, and the record itself takes some of them.
MAX_VALUE_DEPTH = 28
# Enough for a value of that depth in a model's answer, where each level of a map takes three.
MAX_JSON_DEPTH = 100

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_TYPES |= {list: "array", dict: "object", type(None): "null"}


def type_of(value: Any) -> str | None:
    """The value's JSON Schema type, or None when it is not JSON."""
    return next((name for kind, name in _TYPES.items() if isinstance(value, kind)), None)


def is_number(value: Any) -> bool:
    return type_of(value) in ("integer", "number")


def flaw(value: Any, max_depth: int) -> str | None:
    """Why the value could not be stored or sent, whatever the schema says."""
    # A schema's bounds and `multipleOf` are checked with floats, so an integer must fit in one.
    found = find_flaw(value, max_depth, max_number=sys.float_info.max)
    return found.cause if found else None


def spell(path: Path) -> str:
    """A path as people write it: `jobs[0].title`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def path_in(message: str) -> str:
    """The path that a message is about: `jobs[0].title` for `jobs[0].title: is too long`."""
    return message.partition(": ")[0]


def dotted(path: Path) -> str:
    """A path as the configuration writes it, without indexes: `jobs.title`."""
    return ".".join(step for step in path if isinstance(step, str))


def shown(value: Any, length: int = 80) -> str:
    """A value as messages quote it."""
    return clipped(to_sorted_json(value), length)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def unused(name: str, taken: Container[str]) -> str:
    """A name for a property of our own that no field of the user has."""
    while name in taken:
        name = f"_{name}"
    return name
