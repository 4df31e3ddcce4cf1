"""Which patches a row has had, so that a late one changes nothing.

A finished version lists the last patch of every cell. From then on one number, `listed_in`, stands
for all the cells' versions. So a row at rest keeps no version of any cell, removed ones included.
"""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from glossline.text.lookups import grouped

CellName = tuple[str, str]
"""A field's name or a leaf's id, and a language. An extracted field's language is ""."""


class Recency(Enum):
    NEWS = auto()
    REPEAT = auto()
    """The cell's newest version again, as `reannounce` sends it."""
    LATE = auto()


class Order:
    def __init__(self, notes: Mapping[str, Any]) -> None:
        self.erased_in: int = notes.get("erased_in", 0)
        self.listed_in: int = notes.get("listed_in", 0)
        self.newest: int = notes.get("newest", {}).get("version", 0)
        self.status: str | None = notes.get("newest", {}).get("status")
        self.seen = _unpacked(notes.get("seen", ()))
        """The version of each cell that was patched after `listed_in`."""
        self.missing = _unpacked(notes.get("missing", ()))
        """The listed patches that have not come yet."""
        self._texts: dict[str, list[str]] = notes.get("texts", {})
        """By a digest of their text, the ids of the leaves in `seen` that are known by it."""

    def stored(self) -> dict[str, Any]:
        newest = {"version": self.newest, "status": self.status}
        seen_names = {name for name, _ in self.seen}
        texts = {text: [id for id in ids if id in seen_names] for text, ids in self._texts.items()}
        return {
            "erased_in": self.erased_in,
            "listed_in": self.listed_in,
            "newest": newest if self.status else None,
            "seen": _packed(self.seen),
            "missing": _packed(self.missing),
            "texts": {text: ids for text, ids in texts.items() if ids},
        }

    @property
    def is_whole(self) -> bool:
        """Whether every patch of the newest version is in. `done` can overtake a patch."""
        return self.listed_in == self.newest and not self.missing

    def recency(self, cell: CellName, version: int) -> Recency:
        """How a patch of this version compares with the last one that the cell had."""
        if version <= self.erased_in:
            return Recency.LATE
        if cell in self.missing:
            return Recency.NEWS if version >= self.missing[cell] else Recency.LATE
        last = self.seen.get(cell, self.listed_in)
        if version == last:
            return Recency.REPEAT
        return Recency.NEWS if version > last else Recency.LATE

    def note_patch(self, cell: CellName, version: int) -> None:
        self.missing.pop(cell, None)
        if version > self.listed_in:
            self.seen[cell] = version

    def note_text(self, leaf_id: str, text: str) -> None:
        """Note that a patched leaf has this source text. `text` is the text's digest."""
        self._texts[text] = sorted({*self._texts.get(text, ()), leaf_id})

    def is_overtaken(self, text: str, language: str, version: int) -> bool:
        """Whether a later patch has come for some leaf with this text, since the last listing."""
        leaf_ids = self._texts.get(text, ())
        return any(self.seen.get((leaf_id, language), 0) > version for leaf_id in leaf_ids)

    def note_status(self, status: str, version: int) -> None:
        if version > self.newest:
            self.newest, self.status = version, status

    def note_listing(self, listed: Mapping[CellName, int], version: int) -> None:
        """Take in `listed`: the version of each cell's last patch, as of the record's `version`.

        The patches in it that the row has not had yet become `missing`.
        """
        self.missing = {
            cell: patched_in
            for cell, patched_in in listed.items()
            if self.recency(cell, patched_in) is Recency.NEWS
        }
        self.listed_in = version
        self.seen = _after(version, self.seen)

    def note_erasure(self, version: int) -> None:
        self.erased_in = max(version, self.erased_in)
        self.seen = _after(version, self.seen)
        self.missing = _after(version, self.missing)


def _after(version: int, versions: Mapping[CellName, int]) -> dict[CellName, int]:
    return {cell: patched_in for cell, patched_in in versions.items() if patched_in > version}


def _packed(versions: Mapping[CellName, int]) -> list[Any]:
    """Group cells that have the same version and languages: `[[3, ["de", "pl"], ["title"]]]`."""
    cells = sorted(versions.items())
    languages_of = grouped(((version, name), tag) for (name, tag), version in cells)
    names_of = grouped(
        ((version, tuple(tags)), name) for (version, name), tags in languages_of.items()
    )
    return [[version, list(tags), names] for (version, tags), names in names_of.items()]


def _unpacked(groups: Any) -> dict[CellName, int]:
    return {
        (name, language): version
        for version, languages, names in groups
        for name in names
        for language in languages
    }
