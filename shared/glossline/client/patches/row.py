"""A copy of a row, and what an entry does to it."""

import json
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from glossline.client.patches.entries import Entry, key_names, packed
from glossline.client.patches.order import CellName, Recency
from glossline.client.patches.owners import CellPath, Note, RowOwner, is_same
from glossline.client.patches.row_data import AUTO, FORMAT, RowData
from glossline.client.patches.upgrading import has_maps_in_runs, join_runs, read_first_format
from glossline.records.echoes import is_empty
from glossline.text.paths import lookup, value_at
from glossline.text.values import text_digest

_LEAST_ROOM_BYTES = 1000
_BYTES_OF_AN_EARLIER_VALUE = 10


class Delay(Enum):
    """Why an entry has not been applied."""

    OTHER_SOURCE = auto()
    """The row has another text than the entry was made for. It is `pending` meanwhile."""
    NO_PLACE = auto()
    """The row does not hold the entry's item, and lacks nothing without it."""
    PERSONS_VALUE = auto()
    """No patch wrote the value that is there. A late entry may yet show that it is Glossline's."""
    OVERTAKEN = auto()
    """Its item may have given way to another with the same text. The next listing will say."""


class Row(RowData):
    """A row, with the rules by which events change it."""

    def __init__(self, record: Mapping[str, Any] | None) -> None:
        super().__init__(record)
        self._delays: dict[CellName, Delay] = {}
        self._gaps: dict[CellPath, bool] = {}
        """The answers of `_shows_a_gap`."""
        if self._first_format_notes:
            read_first_format(self, self._first_format_notes)

    def stored(self) -> dict[str, Any]:
        """The row as JSON data, with its notes under `glossline`. Call it once, and last."""
        for field, owners in self._owners.items():
            self._stored_owners[field] = owners.stored(self.base_language)
        held_back = [
            self.waiting.pop(cell)
            for cell, delay in self._delays.items()
            if delay is Delay.PERSONS_VALUE
        ]
        notes = {
            "format": FORMAT,
            "base_language": self.base_language,
            **self.order.stored(),
            "cells": self.flags,
            "owners": self._stored_owners,
            "waiting": packed(self.waiting.values()),
        }

        # The notes stay smaller than the fields. Held-back entries and earlier values only help in
        # rare cases, so each gets half of the room that is left.
        room = max(_LEAST_ROOM_BYTES, (_size(self.fields) - _size(notes)) // 2)
        if _size(packed(held_back)) <= room:
            notes["waiting"] = packed([*self.waiting.values(), *held_back])
        earlier = [f"{owner}{value_digest}" for value_digest, owner in self._earlier.items()]
        how_many_fit = room // _BYTES_OF_AN_EARLIER_VALUE
        notes["earlier"] = " ".join(earlier[-how_many_fit:])

        self._record["glossline"] = {name: part for name, part in notes.items() if part}
        return self._record

    def receive(self, entry: Entry) -> None:
        """Queue an entry for `apply_waiting`, unless the row has had a newer one for its cell."""
        cell = entry.cell_name
        recency = self.order.recency(cell, entry.version)
        if recency is Recency.LATE:
            # It is not applied, but it may show whose value the row holds until the newer one is.
            if cell in self.waiting or cell in self.order.missing:
                self._recognise(self._cell_of(entry), entry)
            return
        if recency is Recency.REPEAT:
            # A repeat restores a value that the row has lost. It never displaces a person's again.
            if cell in self.waiting or self._is_a_persons(self._cell_of(entry)):
                return
            entry = entry._replace(overrides=None, replaces=None)
        self.order.note_patch(cell, entry.version)
        self.waiting[cell] = entry
        if not entry.leaf:
            self.flag(entry)
        elif entry.known_by_text and not entry.leaf.get("removed"):
            self.order.note_text(entry.leaf["id"], entry.known_by_text)

    def note_event(self, detail: Mapping[str, Any]) -> None:
        """Take in an event's base language, status and `cells` (each cell's last patch version).

        Waiting entries that `cells` shows to be superseded are dropped.
        """
        version = detail["version"]
        is_newest = version >= self.order.newest
        if detail.get("base_language") and (is_newest or not self.base_language):
            self.base_language = detail["base_language"]
        if "status" in detail:
            self.order.note_status(detail["status"], version)
        if detail.get("cells") is None or version <= self.order.listed_in:
            return

        listed = {
            (name, language): patched_in
            for name, by_language in detail["cells"].items()
            for language, patched_in in by_language.items()
        }
        self.order.note_listing(listed, version)
        for cell, entry in list(self.waiting.items()):
            is_superseded = cell not in listed or cell in self.order.missing
            if is_superseded and entry.version <= version:
                self._recognise(self._cell_of(entry), entry)
                del self.waiting[cell]

    def erase(self, version: int) -> None:
        """Drop what patches wrote up to this version."""
        if version <= self.order.erased_in:
            return
        self.order.note_erasure(version)
        self.waiting = {cell: each for cell, each in self.waiting.items() if each.version > version}
        self.flags = {name: flag for name, flag in self.flags.items() if flag["version"] > version}
        for cell, note in self.notes().items():
            if not note.is_local and 0 < note.version <= version:
                self.remove(cell)

    def apply_waiting(self) -> None:
        """Apply each waiting entry that can be, oldest first, and then set the row's status."""
        join_runs(self)
        # Extracted values come before all translations, which may lie in them.
        for entry in sorted(self.waiting.values(), key=lambda e: (bool(e.language), e.version)):
            if delay := self._apply(entry):
                self._delays[entry.cell_name] = delay
            else:
                del self.waiting[entry.cell_name]
        for cell, delay in self._delays.items():
            if delay is Delay.NO_PLACE and self._shows_a_gap(self.waiting[cell]):
                self._delays[cell] = Delay.OTHER_SOURCE

        status = self.order.status
        if Delay.OTHER_SOURCE in self._delays.values():
            self._record["status"] = "pending"
        elif status:
            is_final = status == "deleted" or self.order.is_whole
            self._record["status"] = status if is_final else "pending"

    def _apply(self, entry: Entry) -> Delay | None:
        """Try to apply a waiting entry. Returns why it must wait, or None if written or dropped."""
        if entry.leaf and entry.leaf.get("removed"):
            self.owners(entry.top_field)  # Reading them drops the notes on values that have gone.
            return None
        if self._lacks_extracted_value(entry):
            return Delay.OTHER_SOURCE
        cell = self._cell_of(entry)
        if cell is None:
            return None if entry.withdraws else Delay.NO_PLACE

        if has_maps_in_runs(self, cell.path):
            return None  # A person translated a run of this sentence, so the entry is dropped.

        self._recognise(cell, entry)
        known_by = entry.known_by_text
        if known_by and self.order.is_overtaken(known_by, entry.language, entry.version):
            return Delay.OVERTAKEN
        value = self.value(cell)
        if self._is_a_persons(cell) and not is_same(value, entry.overrides):
            may_be_ours = self.note(cell).owner is RowOwner.FOUND and entry.owner != "caller"
            return Delay.PERSONS_VALUE if may_be_ours else None
        if entry.withdraws:
            self.remove(cell)
        elif self._has_another_source(cell, entry):
            return Delay.OTHER_SOURCE
        else:
            note = Note.of(entry.owner, entry.version)
            self.write(cell, entry.value, note, entry.base_language)
        return None

    def _lacks_extracted_value(self, entry: Entry) -> bool:
        """Whether this translation is of an extracted value whose patch the row has yet to get."""
        if not (entry.language and entry.extracted):
            return False
        extracted_cell = entry.top_field, ""
        is_to_come = self.order.recency(extracted_cell, entry.extracted["version"]) is Recency.NEWS
        return is_to_come or self._delays.get(extracted_cell) is Delay.OTHER_SOURCE

    def _recognise(self, cell: CellPath | None, entry: Entry) -> None:
        """If a value of unknown origin equals the entry's `value` or `replaces`, note it as ours.

        Otherwise it would pass for a person's, and no patch would replace it.
        """
        if cell is None:
            return
        value = self.value(cell)
        if self.note(cell).owner is not RowOwner.FOUND or is_empty(value):
            return
        if is_same(value, entry.value):
            if entry.owner != "caller":
                self.set_note(cell, Note.of(entry.owner, entry.version))
        elif is_same(value, entry.replaces) and not is_same(value, entry.overrides):
            self.set_note(cell, Note(RowOwner.UNKNOWN, entry.version))

    def _is_a_persons(self, cell: CellPath | None) -> bool:
        return cell is not None and self.note(cell).is_local and not is_empty(self.value(cell))

    def _has_another_source(self, cell: CellPath, entry: Entry) -> bool:
        """Whether the row's source text differs from the entry's. An absent one is not compared."""
        if entry.stale and entry.owner in ("editor", "caller"):
            return False  # A person's stale value is shown beside any source.
        sources = []
        if entry.leaf:
            sources.append((value_at(self.fields, cell.path), entry.leaf.get("source_digest")))
        else:
            for field, source_digest in (entry.sources or {}).items():
                sources.append((lookup(self.fields, field), source_digest))
        for text, expected in sources:
            if isinstance(text, dict):
                text = text.get(entry.base_language, text.get(AUTO))
            if isinstance(text, str) and expected is not None and text_digest(text) != expected:
                return True
        return False

    def _shows_a_gap(self, entry: Entry) -> bool:
        """Whether an entry whose list item is not found means that a text is untranslated."""
        leaf = entry.leaf or {}
        namesakes = self.places.namesakes(leaf)
        if not namesakes:
            # An item with no key may have been edited. One with a key is simply not in the row.
            return leaf.get("source") is not None and bool(self.fields.get(entry.top_field))
        # Items fit, but not one for sure. That is a gap if one of them lacks the language.
        # The answer is the same for all these twins, so it is cached under the first one.
        first_twin = CellPath(namesakes[0], entry.language)
        if first_twin not in self._gaps:
            values = (self.value(CellPath(path, entry.language)) for path in namesakes)
            self._gaps[first_twin] = any(map(is_empty, values))
        return self._gaps[first_twin]

    def _cell_of(self, entry: Entry) -> CellPath | None:
        """The row's cell for an entry, or None if its list item is not found.

        It also notes the field's list keys and, for an extracted field, where it has translations.
        """
        if entry.extracted:
            owners = self.owners(entry.top_field)
            is_patched = not self.note(CellPath((entry.top_field,), "")).is_local
            # A value that a patch wrote stays in its language until the next one replaces it.
            language = owners.parts.language if owners.parts and is_patched else entry.base_language
            owners.note_parts(entry.extracted["translated"], language or AUTO)
        if not entry.leaf:
            return CellPath((entry.field,), entry.language)
        path = self.places.find(entry.leaf)
        if path is None:
            return None
        self.owners(entry.top_field).keys.update(key_names(entry.leaf))
        return CellPath(path, entry.language)

    def value_for(self, entry: Entry) -> Any:
        cell = self._cell_of(entry)
        return self.value(cell) if cell else None


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str))
