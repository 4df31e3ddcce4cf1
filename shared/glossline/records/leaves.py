"""What a record knows about a leaf, beside its cells.

A leaf's cells are ordinary cells. Their `field` is the leaf's id, which comes from what the leaf is
known by (`text/leaves.py`), so that it stays the same when a list is reordered.
"""

from typing import Any, NamedTuple

from glossline.text.json_values import Path
from glossline.text.leaves import Route, path_along
from glossline.text.paths import name_of
from glossline.text.values import digest

# No field's name has a control character, so no id is the name of a field.
_SEPARATOR = "\x1f"


class Leaf(NamedTuple):
    route: Route
    language: str
    """Of its source text, as the save spelt it."""
    key: str | None = None
    """The member that the configuration named as the key of its lists' items."""
    occurrence: int = 0
    """How many duplicates come before it."""
    removed: bool = False
    """The last save did not have it. `route` is where it last was."""
    last_source: Any = None
    """Of a removed leaf that was known by its text: a patch must still say which one it was."""

    @property
    def path(self) -> Path:
        return path_along(self.route)

    @property
    def list_steps(self) -> list[dict[str, Any]]:
        return [step for step in self.route if isinstance(step, dict)]

    @property
    def name(self) -> str:
        return name_of(self.path)


def leaf_id(pattern: str, address: str, occurrence: int) -> str:
    return f"{pattern}{_SEPARATOR}{digest([address, occurrence])}"


def is_leaf(field: str) -> bool:
    return _SEPARATOR in field


def configured_as(field: str) -> str:
    """A field's entry in `translate.fields`: a leaf's pattern, or a top-level field's name."""
    return field.partition(_SEPARATOR)[0]


def public_id(field: str) -> str:
    return field.partition(_SEPARATOR)[2]
