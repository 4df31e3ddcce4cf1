"""Dotted paths of the configuration, such as `items.price`, and the values that they name."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import Any

from glossline.errors import BadConfig
from glossline.extraction.schema import RowSchema
from glossline.text.lookups import grouped

Steps = tuple[str, ...]
"""The names along a path, the top-level field first. A list on the way adds no step."""


def steps_of(dotted: str, schema: RowSchema, key: str) -> Steps:
    """Split a path. Raises `BadConfig` for `key` if the schema does not have it."""
    # A field's name may itself hold dots, so the longest one that starts the path is meant.
    starts = [name for name in schema.fields if f"{dotted}.".startswith(f"{name}.")]
    field = max(starts, key=len, default="")
    if not (field and schema.has_path(dotted)):
        raise BadConfig(key, f"the schema has no field {dotted!r}")
    _, *steps_below = dotted.removeprefix(field).split(".")
    return (field, *steps_below)


def bindings(value: Any, paths: Collection[Steps], depth: int = 0) -> Iterator[dict[Steps, Any]]:
    """Each combination of the values at these paths. `value` lies `depth` steps along them.

    Paths through the same list stay within one item: `jobs.start` and `jobs.end` give one
    combination for each job.
    """
    if isinstance(value, list):
        for item in value:
            yield from bindings(item, paths, depth)
        return
    below = grouped((path[depth], path) for path in paths if len(path) > depth)
    here = {path: value for path in paths if len(path) == depth}
    members = value if isinstance(value, Mapping) else {}
    branches = (bindings(members.get(name), group, depth + 1) for name, group in below.items())
    for combination in product(*branches):
        yield here | {path: found for branch in combination for path, found in branch.items()}
