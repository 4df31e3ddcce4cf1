"""A copy of a row, and what an entry does to it."""

import json
from collections.abc import Mapping
from copy import deepcopy
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glossline.client.patches.entries import Entry, key_names, packed, unpacked
from glossline.client.patches.order import CellName, Order, Standing
from glossline.client.patches.owners import FOUND, Cell, Note, Owner, Owners, is_same
from glossline.client.patches.upgrading import has_maps_in_runs, join_runs, read_first_format
from glossline.errors import Invalid
from glossline.records.echoes import is_empty
from glossline.text.json_values import Path
from glossline.text.paths import lookup, put_at, value_at
from glossline.text.values import text_digest

if TYPE_CHECKING:
    from glossline.client.patches.places import Places

AUTO = "auto"
FORMAT = 2

_LEAST_ROOM = 1000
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


class Row:
    def __init__(self, record: Mapping[str, Any] | None) -> None:
        self._record: dict[str, Any] = deepcopy(dict(record or {}))
        self.fields: dict[str, Any] = self._record.setdefault("fields", {})
        notes = self._record.get("glossline") or {"format": FORMAT}
        if notes.get("format", FORMAT) > FORMAT:
            raise Invalid("invalid", "a newer Glossline patched this row; upgrade this one")

        is_current = "format" in notes
        current = notes if is_current else {}
        self.order = Order(current)
        self.waiting = {entry.cell_name: entry for entry in unpacked(current.get("waiting", ()))}
        self.flags: dict[str, Any] = current.get("cells", {})
        """The `stale` and `doubts` of the top-level cells that have any."""
        self._language_of_notes = current.get("base_language")
        self.base_language: str | None = self._record.get("base_language", self._language_of_notes)
        self._stored_owners: dict[str, Any] = current.get("owners", {})
        self._earlier = {word[1:]: Owner(word[0]) for word in current.get("earlier", "").split()}
        self._owners: dict[str, Owners] = {}
        self._delays: dict[CellName, Delay] = {}
        self._gaps: dict[Cell, bool] = {}
        if not is_current:
            read_first_format(self, notes)

    def stored(self) -> dict[str, Any]:
        """The row as JSON data."""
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

        # The notes stay smaller than the fields. Two parts only help in rare cases, so each gets
        # half of the room that is left.
        room = max(_LEAST_ROOM, (_size(self.fields) - _size(notes)) // 2)
        if _size(packed(held_back)) <= room:
            notes["waiting"] = packed([*self.waiting.values(), *held_back])
        earlier = [f"{owner}{value_digest}" for value_digest, owner in self._earlier.items()]
        notes["earlier"] = " ".join(earlier[-(room // _BYTES_OF_AN_EARLIER_VALUE) :])

        self._record["glossline"] = {name: part for name, part in notes.items() if part}
        return self._record

    def receive(self, entry: Entry) -> None:
        """Make an entry wait, unless the row has had a newer one for its cell."""
        cell = entry.cell_name
        standing = self.order.standing(cell, entry.version)
        if standing is Standing.LATE:
            is_unsettled = cell in self.waiting or cell in self.order.missing
            if is_unsettled and (place := self._cell_of(entry)):
                self._recognise(place, entry)
            return
        if standing is Standing.REPEAT:
            # A repeat restores a value that the row has lost. It never displaces a person's again.
            if cell in self.waiting or self._is_a_persons(self._cell_of(entry)):
                return
            entry = entry._replace(overrides=None, replaces=None)
        self.order.note_patch(cell, entry.version)
        self.waiting[cell] = entry
        if not entry.leaf:
            self.flag(entry)
        elif entry.known_by_text and not entry.leaf.get("removed"):
            self.order.note_text(cell[0], entry.known_by_text)

    def flag(self, entry: Entry) -> None:
        name = "/".join(entry.cell_name)
        self.flags.pop(name, None)
        if entry.stale or entry.doubts:
            parts = ("field", "language", "version", "stale", "doubts")
            values = {part: getattr(entry, part) for part in parts}
            self.flags[name] = {part: deepcopy(value) for part, value in values.items() if value}

    def note_event(self, detail: Mapping[str, Any]) -> None:
        version = detail["version"]
        if detail.get("base_language") and (version >= self.order.newest or not self.base_language):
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
                if place := self._cell_of(entry):
                    self._recognise(place, entry)
                del self.waiting[cell]

    def erase(self, version: int) -> None:
        """Drop what patches wrote up to this version."""
        if version <= self.order.erased_in:
            return
        self.order.note_erasure(version)
        self.waiting = {c: entry for c, entry in self.waiting.items() if entry.version > version}
        self.flags = {name: flag for name, flag in self.flags.items() if flag["version"] > version}
        for cell, note in self.notes().items():
            if not note.is_local and 0 < note.version <= version:
                self.remove(cell)

    def apply_waiting(self) -> None:
        join_runs(self)
        for entry in sorted(self.waiting.values(), key=lambda entry: entry.version):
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
        if entry.leaf and entry.leaf.get("removed"):
            self.owners(entry.top_field)  # Reading them drops the notes on values that have gone.
            return None
        cell = self._cell_of(entry)
        if cell is None:
            return None if entry.withdraws else Delay.NO_PLACE

        if has_maps_in_runs(self, cell[0]):
            return None  # One of them has a person's text.

        self._recognise(cell, entry)
        text = entry.known_by_text
        if text and self.order.is_overtaken(text, entry.language, entry.version):
            return Delay.OVERTAKEN
        held = self.value(cell)
        if self._is_a_persons(cell) and not is_same(held, entry.overrides):
            may_be_ours = self.note(cell).owner is Owner.FOUND and entry.owner != "caller"
            return Delay.PERSONS_VALUE if may_be_ours else None
        if entry.withdraws:
            self.remove(cell)
        elif self._has_another_source(cell, entry):
            return Delay.OTHER_SOURCE
        else:
            note = Note.of(entry.owner, entry.version)
            self.write(cell, entry.value, note, entry.base_language)
        return None

    def _recognise(self, cell: Cell, entry: Entry) -> None:
        """A value that no patch wrote is Glossline's if it is the entry's `value` or `replaces`."""
        held = self.value(cell)
        if self.note(cell).owner is not Owner.FOUND or is_empty(held):
            return
        if is_same(held, entry.value):
            if entry.owner != "caller":
                self.set_note(cell, Note.of(entry.owner, entry.version))
        elif is_same(held, entry.replaces) and not is_same(held, entry.overrides):
            self.set_note(cell, Note(Owner.UNKNOWN, entry.version))

    def _is_a_persons(self, cell: Cell | None) -> bool:
        return cell is not None and self.note(cell).is_local and not is_empty(self.value(cell))

    def _has_another_source(self, cell: Cell, entry: Entry) -> bool:
        """A source that the row does not hold at all is not compared."""
        if entry.stale and entry.owner in ("editor", "caller"):
            return False  # A person's stale value is shown beside any source.
        if entry.leaf:
            sources = [(value_at(self.fields, cell[0]), entry.leaf.get("source_digest"))]
        else:
            sources = [
                (lookup(self.fields, f), given) for f, given in (entry.sources or {}).items()
            ]
        for held, given in sources:
            text = held.get(entry.base_language, held.get(AUTO)) if isinstance(held, dict) else held
            if isinstance(text, str) and given is not None and text_digest(text) != given:
                return True
        return False

    def _shows_a_gap(self, entry: Entry) -> bool:
        """Whether an entry with no place means that some text of the row is not translated."""
        leaf = entry.leaf or {}
        namesakes = self.places.namesakes(leaf)
        if not namesakes:
            # An item with no key may have been edited. One with a key is simply not in the row.
            return leaf.get("source") is not None and bool(self.fields.get(entry.top_field))
        # The row has other twins than the record.
        first = namesakes[0], entry.language
        if first not in self._gaps:
            values = (self.value((path, entry.language)) for path in namesakes)
            self._gaps[first] = any(map(is_empty, values))
        return self._gaps[first]

    def _cell_of(self, entry: Entry) -> Cell | None:
        if not entry.leaf:
            return (entry.field,), entry.language
        path = self.places.find(entry.leaf)
        if path is None:
            return None
        self.owners(entry.top_field).keys.update(key_names(entry.leaf))
        return path, entry.language

    def value_for(self, entry: Entry) -> Any:
        cell = self._cell_of(entry)
        return self.value(cell) if cell else None

    def value(self, cell: Cell) -> Any:
        path, language = cell
        held = self.at(path)
        if not language:
            return held
        return held.get(language) if isinstance(held, dict) else None

    def write(self, cell: Cell, value: Any, note: Note, base_language: str | None) -> None:
        path, language = cell
        self.set_note(cell, note)
        if language:
            self.as_map(path, base_language)[language] = deepcopy(value)
        else:
            put_at(self.fields, path, deepcopy(value))

    def remove(self, cell: Cell) -> None:
        path, language = cell
        self.set_note(cell, FOUND)
        texts = self.at(path)
        if language and isinstance(texts, dict):
            texts.pop(language, None)
        if len(path) == 1 and (not language or texts == {}):
            self.fields.pop(str(path[0]), None)

    def at(self, path: Path) -> Any:
        """A top-level field may be absent. A leaf's path always exists."""
        return self.fields.get(str(path[0])) if len(path) == 1 else value_at(self.fields, path)

    def as_map(self, path: Path, base_language: str | None) -> dict[str, Any]:
        """The map of languages at a path. A lone text there is replaced by a map.

        Until its language has been detected, the text is under `auto`, as it is in a read.
        """
        holder = value_at(self.fields, path[:-1])
        held = holder.get(path[-1]) if isinstance(holder, dict) else holder[path[-1]]
        if isinstance(held, dict):
            if AUTO in held and base_language:
                held[base_language] = held.pop(AUTO)
            return held
        if held is not None and base_language is None:
            message = f"{path[-1]}: is a lone text, so the record needs its `base_language`"
            raise Invalid("invalid", message)
        texts = {} if held is None else {str(base_language): held}
        holder[path[-1]] = texts
        return texts

    def note(self, cell: Cell) -> Note:
        return self.owners(str(cell[0][0])).notes.get(cell, FOUND)

    def set_note(self, cell: Cell, note: Note) -> None:
        owners = self.owners(str(cell[0][0]))
        owners.languages.add(cell[1])
        owners.notes[cell] = note

    def notes(self) -> dict[Cell, Note]:
        fields = [*self._stored_owners, *self._owners]
        return {cell: note for field in fields for cell, note in self.owners(field).notes.items()}

    def owners(self, field: str) -> Owners:
        """They are read when first needed, which must be before the field is changed."""
        if field not in self._owners:
            stored = self._stored_owners.get(field, {})
            language = self._language_of_notes
            self._owners[field] = Owners(self.fields, field, stored, self._earlier, language)
        return self._owners[field]

    def forget_places(self) -> None:
        vars(self).pop("places", None)

    @cached_property
    def places(self) -> "Places":
        from glossline.client.patches.places import (
            Places,  # It loads Babel, which flat rows do not need.
        )

        return Places(self.fields)


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str))
