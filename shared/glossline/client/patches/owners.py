"""Whose each value in a row is.

A service moves and copies values with their list items, and the row is not told. So an owner is
noted beside a short digest of the value, and not beside its place. Only where one value has several
owners, as when a person and the model both wrote "Rot", is each place noted too.

The notes of one field:

    {"languages": ["de", "pl"], "keys": ["sku"],
     "values": {"3": "m5b1f0c6e e9a2d4c77"},    by version: each value's owner and digest
     "shared": {"0c6e9a2d": "m1f0c6e9a2d f4c775b1f0c"}}   each place's owner and digests

An extracted field with translated texts also has `"translated": [{"seo.title": null}, "en"]`: where
those texts are, and the language of their sources.
"""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from glossline.records.echoes import echo_digest, echo_digests
from glossline.text.json_values import Path
from glossline.text.paths import value_at
from glossline.text.values import digest

if TYPE_CHECKING:
    from glossline.records.saves.dependents.maps import TranslatedParts

_VALUE_DIGITS = 8
_PLACE_DIGITS = 5


class CellPath(NamedTuple):
    """Where a cell is in a row's fields."""

    path: Path
    """Of a map of languages, or of an extracted field."""
    language: str
    """Empty for an extracted field."""

    @property
    def top_field(self) -> str:
        return str(self.path[0])


class RowOwner(StrEnum):
    """From the least protected to the most."""

    MACHINE = "m"
    UNKNOWN = "u"
    """Glossline announced the value, but the row did not hear whose it is."""
    EDITOR = "e"
    CALLER = "c"
    """A patch brought back a value that the service had saved."""
    FOUND = "f"
    """No patch wrote it, so it is a person's, unless an entry shows that Glossline announced it."""
    TYPED = "t"
    """It was given to `set_by_person`."""


_PROTECTION = {owner: rank for rank, owner in enumerate(RowOwner)}
_OWNER_IN_THE_ROW = {
    "editor": RowOwner.EDITOR,
    "caller": RowOwner.CALLER,
    "unknown": RowOwner.UNKNOWN,
}


class Note(NamedTuple):
    owner: RowOwner
    version: int = 0
    """Of the patch that wrote the value. An erasure of this version or a later one removes it."""

    @classmethod
    def of(cls, owner: str | None, version: int) -> "Note":
        """The note for a value whose `owner` an entry or a read gives."""
        return cls(_OWNER_IN_THE_ROW.get(owner or "", RowOwner.MACHINE), version)

    @property
    def is_local(self) -> bool:
        """Whether a person wrote the value in this service."""
        return self.owner in (RowOwner.FOUND, RowOwner.TYPED)


FOUND = Note(RowOwner.FOUND)
TYPED = Note(RowOwner.TYPED)


class _Place(NamedTuple):
    """What a place is recognised by after its list has changed."""

    known_by: str
    """A digest of its items' keys, or else of its source text."""
    members: str
    """A digest of its source text and its items' other members."""


class Owners:
    """The owners of the values in one top-level field.

    `earlier` has the owners of values that patches wrote and the row no longer holds, oldest first,
    so that one which the service puts back is recognised. All fields share it.
    """

    def __init__(
        self,
        fields: Mapping[str, Any],
        field: str,
        stored: Mapping[str, Any],
        earlier: dict[str, RowOwner],
        base_language: str | None,
    ) -> None:
        """Work out who owns each value that the field holds now, from its `stored` notes."""
        self._fields = fields
        self._field = field
        self._earlier = earlier
        self.languages: set[str] = set(stored.get("languages", ()))
        self.keys: set[str] = set(stored.get("keys", ()))
        self.notes: dict[CellPath, Note] = {}
        """A cell that is not here is FOUND."""
        self.parts: TranslatedParts | None = None
        """Where the field has translated texts, if it is an extracted one."""
        if "translated" in stored:
            self.note_parts(*stored["translated"])

        # Each word is an owner's letter, followed by the digest of a value.
        self._by_value = {
            word[1:]: Note(RowOwner(word[0]), int(version))
            for version, words in stored.get("values", {}).items()
            for word in words.split()
        }
        for value_digest, cells in self._cells_by_value().items():
            note = self._by_value.get(value_digest, FOUND)
            if shared := stored.get("shared", {}).get(value_digest):
                places = {cell: self._place(cell, base_language) for cell in cells}
                for cell, owner in _owners_by_place(places, shared.split()).items():
                    self.notes[cell] = Note(owner, note.version)
            elif value_digest in self._by_value:
                self.notes.update(dict.fromkeys(cells, note))
            elif value_digest in earlier:
                # Its version is forgotten, so any erasure removes it.
                self.notes.update(dict.fromkeys(cells, Note(earlier[value_digest], version=1)))

    def note_parts(self, patterns: Mapping[str, str | None], language: str) -> None:
        """Note that the field is extracted, and where its translated texts are: `seo.title`."""
        # It loads Babel, which other rows do not need.
        from glossline.records.saves.dependents.maps import TranslatedParts

        known = self.parts.patterns if self.parts else {}
        self.parts = TranslatedParts(self._field, {**known, **patterns}, language)

    def extracted_value(self) -> Any:
        """The field's value as its own cell has it, which is without translations."""
        value = self._fields.get(self._field)
        return self.parts.without_translations(value) if self.parts else value

    def cells(self) -> Iterator[tuple[CellPath, Any]]:
        """Each value that the field holds in one of its `languages`."""
        if self._field not in self._fields:
            return
        path = (self._field,)
        if "" in self.languages:
            yield CellPath(path, ""), self.extracted_value()
        yield from values_in(self.languages - {""}, self._fields[self._field], path)

    def stored(self, base_language: str | None) -> dict[str, Any]:
        """The field's notes as JSON data, in the form that the top of this file shows."""
        cells_by_value = self._cells_by_value()
        self._remember_lost_values(cells_by_value)
        words_by_version: dict[str, list[str]] = defaultdict(list)
        shared = {}
        for value_digest, cells in cells_by_value.items():
            notes = [self.notes.get(cell, FOUND) for cell in cells]
            owners = {note.owner for note in notes}
            if owners == {RowOwner.FOUND}:
                continue
            version = max(note.version for note in notes)
            owner = min(owners, key=_PROTECTION.__getitem__)
            words_by_version[str(version)].append(f"{owner}{value_digest}")
            if len(owners) > 1:
                shared[value_digest] = " ".join(
                    note.owner + "".join(self._place(cell, base_language))
                    for cell, note in zip(cells, notes, strict=True)
                )
        values = {version: " ".join(sorted(words)) for version, words in words_by_version.items()}
        stored = {
            "languages": sorted(self.languages),
            "keys": sorted(self.keys),
            "values": values,
            "shared": shared,
            "translated": [self.parts.patterns, self.parts.language] if self.parts else None,
        }
        return {name: part for name, part in stored.items() if part}

    def _remember_lost_values(self, present: Mapping[str, object]) -> None:
        """Keep in `earlier` the owner of each patched value that the field no longer holds.

        `present` has the digests of the values that it does hold, which are dropped from `earlier`.
        """
        for value_digest in present:
            self._earlier.pop(value_digest, None)
        for value_digest, note in self._by_value.items():
            if value_digest not in present and note.owner in (RowOwner.MACHINE, RowOwner.EDITOR):
                self._earlier[value_digest] = note.owner

    def _cells_by_value(self) -> dict[str, list[CellPath]]:
        cells: dict[str, list[CellPath]] = defaultdict(list)
        for cell, value in self.cells():
            cells[self._digest(value, cell.language)].append(cell)
        return cells

    def _digest(self, value: Any, language: str) -> str:
        """A short digest of a value, which stays the same if a database respells the value."""

        def shortened(echo: str) -> str:
            return digest(f"{self._field}/{language}/{echo}")[:_VALUE_DIGITS]

        value = as_json(value)
        if not language:
            # Only an extracted value can come back as text of another kind: 40000 as "40000.00".
            for respelling in sorted(map(shortened, echo_digests(value))):
                if respelling in self._by_value or respelling in self._earlier:
                    return respelling
        return shortened(echo_digest(value))

    def _place(self, cell: CellPath, base_language: str | None) -> _Place:
        """The two digests by which a cell's list item is found again after the list has changed."""
        path = cell.path
        source = value_at(self._fields, path).get(base_language)
        items = [
            value_at(self._fields, path[: depth + 1])
            for depth, step in enumerate(path[:-1])
            if isinstance(step, int)
        ]
        members = [_scalars(item, base_language) for item in items]
        keys = [item[key] for item in members for key in sorted(self.keys) if key in item]
        path_names = [step for step in path if isinstance(step, str)]
        list_count = len(path) - len(path_names)
        is_keyed = len(keys) == list_count
        known_by = digest(as_json([path_names, keys, None if is_keyed else source]))
        with_members = digest(as_json([path_names, members, source]))
        return _Place(known_by[:_PLACE_DIGITS], with_members[:_PLACE_DIGITS])


def is_same(value: Any, announced: Any) -> bool:
    """Whether a row's value is one that Glossline announced, however a database has respelt it."""
    return announced is not None and echo_digest(as_json(announced)) in echo_digests(as_json(value))


def as_json(value: Any) -> Any:
    """The value in plain JSON types. A database's driver may give a Decimal or a date object."""
    if isinstance(value, str):
        return value
    return json.loads(json.dumps(value, default=_json_scalar))


def _json_scalar(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return str(value)


def _owners_by_place(
    places: Mapping[CellPath, _Place], words: Sequence[str]
) -> dict[CellPath, RowOwner]:
    """Share out the owners of one value among the cells that hold it now.

    Each word is an owner's letter, followed by the two digests of its place.
    """
    noted: dict[str, deque[tuple[RowOwner, str]]] = defaultdict(deque)
    for word in words:
        letter, known_by, members = word[0], word[1:-_PLACE_DIGITS], word[-_PLACE_DIGITS:]
        noted[members].append((RowOwner(letter), known_by))

    # Items that have not changed. Wholly identical ones are taken in order.
    owners = {}
    for cell, place in places.items():
        if noted[place.members]:
            owners[cell], _ = noted[place.members].popleft()

    # Items that have changed. Where it is not certain whose one is, a person's claim wins, so the
    # most protected owner is sorted last.
    unmatched = sorted(chain(*noted.values()), key=lambda pair: _PROTECTION[pair[0]])
    owner_by_known_by = {known_by: owner for owner, known_by in unmatched}
    changed_items = {place.known_by for cell, place in places.items() if cell not in owners}
    owners_of_edited = [owner for owner, known_by in unmatched if known_by not in changed_items]
    # If no item was edited, a new item is a copy. It gets the least protected owner, since a
    # save would take its value for Glossline's own, sent back.
    of_a_copy = min((RowOwner(word[0]) for word in words), key=_PROTECTION.__getitem__)
    otherwise = owners_of_edited[-1] if owners_of_edited else of_a_copy
    for cell, place in places.items():
        owners.setdefault(cell, owner_by_known_by.get(place.known_by, otherwise))
    return owners


def values_in(languages: set[str], value: Any, path: Path) -> Iterator[tuple[CellPath, Any]]:
    """Every member of `value`, at any depth, whose name is one of the languages."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from values_in(languages, item, (*path, index))
    elif isinstance(value, dict):
        for name, member in value.items():
            if name in languages:
                yield CellPath(path, name), member
            yield from values_in(languages, member, (*path, name))


def _scalars(item: Any, base_language: str | None) -> dict[str, Any]:
    """An item's simple members. A translated one counts as its source text."""
    if not isinstance(item, dict):
        return {}
    scalars = {}
    for name, member in item.items():
        value = member.get(base_language) if isinstance(member, dict) else member
        if not isinstance(value, dict | list | None):
            scalars[name] = value
    return scalars
