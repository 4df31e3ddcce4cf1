"""What a record knows about a leaf, beside its cells.

A leaf's cells are ordinary cells. Their `field` is the leaf's id, which it keeps for as long as it
lives, wherever its item moves.
"""

from typing import Any, NamedTuple

from glossline.records.cells import Slot
from glossline.text.json_values import Path
from glossline.text.languages import parse_language
from glossline.text.leaves import Route, path_along
from glossline.text.paths import name_of, parse_pattern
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
    """How many of its twins come before it. Twins have the same keys and the same text."""

    @property
    def path(self) -> Path:
        return path_along(self.route)

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def indexes(self) -> list[int]:
        """Its position in each list on its path."""
        return [step for step in self.path if isinstance(step, int)]


class RemovedLeaf(NamedTuple):
    """A leaf that has gone. It is kept only for as long as one of its corrections is set aside."""

    leaf: Leaf
    """Where it last was."""
    source: Any
    """The text that it last had."""
    members: str = ""
    """A digest of the other members of its items, by which it is told from a twin."""
    had_twins: bool = False


def leaf_id(pattern: str, address: str, number: int) -> str:
    return f"{pattern}{_SEPARATOR}{digest([address, number])}"


def is_leaf(field: str) -> bool:
    return _SEPARATOR in field


def configured_as(field: str) -> str:
    """A field's entry in `translate.fields`: a leaf's pattern, or a top-level field's name."""
    return field.partition(_SEPARATOR)[0]


def list_and_language(slot: Slot) -> tuple[str, object]:
    """Equal for the cells that one pattern's leaves have in one language."""
    return configured_as(slot.field), slot.language and parse_language(slot.language)


def top_field(field: str) -> str:
    """The top-level field that holds a leaf. Any other field is its own."""
    pattern = parse_pattern(configured_as(field)) if is_leaf(field) else None
    return pattern.field if pattern else field


def public_id(field: str) -> str:
    """The id by which patches and editors know a leaf. It is empty for a top-level field."""
    return field.partition(_SEPARATOR)[2]
