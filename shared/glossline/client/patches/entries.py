"""A patch entry, and how a row stores the entries that it cannot apply yet."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from glossline.client.patches.order import CellName
from glossline.text.values import digest

LeafAddress = Mapping[str, Any]
"""The `leaf` of a patch entry."""

# The entries of one text differ only in these, and in their language, owner and value.
_OPTIONAL = ("stale", "overrides")
_SHARED = ("version", "field", "leaf", "sources", "base_language", "extracted")


class Entry(NamedTuple):
    version: int
    field: str
    language: str
    """Empty for an extracted field."""
    value: Any
    owner: str | None
    base_language: str | None = None
    leaf: LeafAddress | None = None
    sources: Mapping[str, str] | None = None
    stale: bool = False
    doubts: Any = None
    overrides: Any = None
    replaces: Any = None
    extracted: Mapping[str, Any] | None = None
    """Set for an extracted field that holds translated texts, and for those translations."""

    @classmethod
    def from_event(
        cls, given: Mapping[str, Any], version: int, base_language: str | None
    ) -> "Entry":
        leaf = given.get("leaf")
        return cls(
            version=version,
            field=given["field"],
            language=given["language"] or "",
            value=given["value"],
            owner=given.get("owner"),
            base_language=leaf["source_language"] if leaf else base_language,
            leaf=leaf,
            sources=given.get("sources"),
            stale=given.get("stale", False),
            doubts=given.get("doubts"),
            overrides=given.get("overrides"),
            replaces=given.get("replaces"),
            extracted=given.get("extracted"),
        )

    @property
    def cell_name(self) -> CellName:
        """A leaf goes by its id, because its `field` is only its position at one version."""
        name = self.leaf["id"] if self.leaf else self.field
        return name, self.language

    @property
    def top_field(self) -> str:
        return str(self.leaf["path"][0]) if self.leaf else self.field

    @property
    def known_by_text(self) -> str | None:
        """A digest of the leaf's pattern and source text, or None if it is not found by its text.

        It is not unique: list items with the same text share it, even at different times.
        """
        if not self.leaf or self.leaf.get("source") is None:
            return None
        return digest([self.leaf["pattern"], self.leaf["source"]], size=4)

    @property
    def withdraws(self) -> bool:
        """Null with an owner is not a withdrawal but an answer: the text gives no such value."""
        return self.value is None and self.owner is None


def key_names(leaf: LeafAddress) -> list[str]:
    """The members that are the keys of a leaf's list items, such as `["sku"]`."""
    return [name for step in list_steps(leaf) for name in step.get("key", ())]


def list_steps(leaf: LeafAddress) -> list[dict[str, Any]]:
    """The steps of a leaf's path that pick a list item. The others are members' names."""
    return [step for step in leaf["path"] if isinstance(step, dict)]


def packed(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """Entries as JSON data. The languages of one text and version share one copy of its address."""
    groups: dict[tuple[str, int], dict[str, Any]] = {}
    for entry in sorted(entries, key=lambda entry: entry.cell_name):
        name, language = entry.cell_name
        shared = _non_defaults(entry, _SHARED)
        group = groups.setdefault((name, entry.version), {**shared, "values": {}})
        group["values"][language] = [entry.owner, entry.value, _non_defaults(entry, _OPTIONAL)]
    return deepcopy(list(groups.values()))


def unpacked(groups: Iterable[Mapping[str, Any]]) -> Iterator[Entry]:
    for group in groups:
        shared = {name: group[name] for name in _SHARED if name in group}
        for language, (owner, value, optional) in group["values"].items():
            yield Entry(language=language, value=value, owner=owner, **shared, **optional)


def _non_defaults(entry: Entry, names: Iterable[str]) -> dict[str, Any]:
    """Those of these attributes that are not at their default."""
    values = {name: getattr(entry, name) for name in names}
    return {name: v for name, v in values.items() if v is not Entry._field_defaults.get(name)}
