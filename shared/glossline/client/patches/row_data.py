"""A copy of a row: its values and notes, and how to read and write them."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glossline.client.patches.entries import Entry, unpacked
from glossline.client.patches.order import Order
from glossline.client.patches.owners import FOUND, CellPath, Note, Owners, RowOwner
from glossline.errors import Invalid
from glossline.records.echoes import is_empty
from glossline.text.json_values import Path
from glossline.text.paths import put_at, value_at

if TYPE_CHECKING:
    from glossline.client.patches.places import LeafFinder
    from glossline.records.saves.dependents.maps import TranslatedParts

AUTO = "auto"
FORMAT = 2


class RowData:
    def __init__(self, record: Mapping[str, Any] | None) -> None:
        self._record: dict[str, Any] = deepcopy(dict(record or {}))
        self.fields: dict[str, Any] = self._record.setdefault("fields", {})
        notes = self._record.get("glossline") or {"format": FORMAT}
        if notes.get("format", FORMAT) > FORMAT:
            raise Invalid("invalid", "a newer Glossline patched this row; upgrade this one")

        is_current = "format" in notes
        current = notes if is_current else {}
        self._first_format_notes = None if is_current else notes
        self.order = Order(current)
        self.waiting = {entry.cell_name: entry for entry in unpacked(current.get("waiting", ()))}
        self.flags: dict[str, Any] = current.get("cells", {})
        """The `stale` and `doubts` of the top-level cells that have any."""
        self._language_of_notes = current.get("base_language")
        self.base_language: str | None = self._record.get("base_language", self._language_of_notes)
        self._stored_owners: dict[str, Any] = current.get("owners", {})
        self._earlier = {word[1:]: RowOwner(word[0]) for word in current.get("earlier", "").split()}
        self._owners: dict[str, Owners] = {}

    def flag(self, entry: Entry) -> None:
        """Keep a top-level entry's `stale` and `doubts` in the notes, in place of earlier ones."""
        name = "/".join(entry.cell_name)
        self.flags.pop(name, None)
        if entry.stale or entry.doubts:
            parts = ("field", "language", "version", "stale", "doubts")
            values = {part: getattr(entry, part) for part in parts}
            self.flags[name] = {part: deepcopy(value) for part, value in values.items() if value}

    def value(self, cell: CellPath) -> Any:
        """What a cell holds: a text in one language, or with no language the extracted value."""
        path, language = cell
        if not language and len(path) == 1:
            return self.owners(str(path[0])).extracted_value()
        value = self.at(path)
        if not language:
            return value
        return value.get(language) if isinstance(value, dict) else None

    def write(self, cell: CellPath, value: Any, note: Note, base_language: str | None) -> None:
        """Put a value in a cell, and note whose it is. An extracted one keeps its translations."""
        path, language = cell
        translated_parts = self.owners(cell.top_field).parts
        if translated_parts and cell == CellPath((translated_parts.field,), ""):
            self._replace_extracted(
                translated_parts, value, note, base_language or translated_parts.language
            )
            return
        if translated_parts and language == translated_parts.language and note.is_local:
            # A person who rewrites an extracted text has rewritten the extracted value.
            self.set_note(CellPath((translated_parts.field,), ""), note)
        self.set_note(cell, note)
        if language:
            self.as_map(path, base_language)[language] = deepcopy(value)
        else:
            put_at(self.fields, path, deepcopy(value))

    def _replace_extracted(
        self, parts: "TranslatedParts", value: Any, note: Note, language: str
    ) -> None:
        """Write an extracted value, and carry each text's translations over to its new place."""
        field = parts.field
        # Owners are read again afterwards, as they are when a service has changed its own list.
        self._stored_owners[field] = self._owners.pop(field).stored(self._language_of_notes)
        in_language = parts._replace(language=language)
        written = in_language.with_translations(value, self.fields.get(field), parts.language)
        if field in parts.patterns and is_empty(value):
            # Translations stay until their own entries withdraw them, as a person's may be there.
            written = {tag: text for tag, text in written.items() if tag != language} or value
        self.fields[field] = written
        self.forget_places()
        self.owners(field).parts = in_language
        self.set_note(CellPath((field,), ""), note)

    def remove(self, cell: CellPath) -> None:
        """Take a cell's value out. A top-level field that is left empty is removed too.

        But an extracted field that loses its last translation stays, as null.
        """
        path, language = cell
        parts = self.owners(cell.top_field).parts
        if parts and not language:
            self._replace_extracted(parts, None, FOUND, parts.language)
            if self.fields[parts.field] is None:
                del self.fields[parts.field]
            return
        self.set_note(cell, FOUND)
        texts = self.at(path)
        if language and isinstance(texts, dict):
            texts.pop(language, None)
        if len(path) == 1 and (not language or texts == {}):
            self.fields.pop(cell.top_field, None)
            if parts and not self.note(CellPath(path, "")).is_local:
                self.fields[cell.top_field] = None  # The extraction's answer was null.

    def at(self, path: Path) -> Any:
        """The value at a path. A top-level field may be absent, but a leaf's path exists."""
        return self.fields.get(str(path[0])) if len(path) == 1 else value_at(self.fields, path)

    def as_map(self, path: Path, base_language: str | None) -> dict[str, Any]:
        """The map of languages at a path. A lone text there is replaced by a map.

        Until its language has been detected, the text is under `auto`, as it is in a read.
        """
        holder = value_at(self.fields, path[:-1])
        value = holder.get(path[-1]) if isinstance(holder, dict) else holder[path[-1]]
        if isinstance(value, dict):
            if AUTO in value and base_language:
                value[base_language] = value.pop(AUTO)
            return value
        if value is not None and base_language is None:
            message = f"{path[-1]}: is a lone text, so the record needs its `base_language`"
            raise Invalid("invalid", message)
        texts = {} if value is None else {str(base_language): value}
        holder[path[-1]] = texts
        return texts

    def note(self, cell: CellPath) -> Note:
        return self.owners(cell.top_field).notes.get(cell, FOUND)

    def set_note(self, cell: CellPath, note: Note) -> None:
        owners = self.owners(cell.top_field)
        owners.languages.add(cell.language)
        owners.notes[cell] = note

    def notes(self) -> dict[CellPath, Note]:
        """Every cell's note of its owner, with translations first.

        So a caller that removes cells in this order never removes an extracted value before the
        translations inside it.
        """
        fields = [*self._stored_owners, *self._owners]
        notes = [each for field in fields for each in self.owners(field).notes.items()]
        in_maps = {cell: note for cell, note in notes if cell.language}
        return in_maps | dict(notes)

    def owners(self, field: str) -> Owners:
        """A field's owners, worked out on first use. Call this before changing the field."""
        if field not in self._owners:
            stored = self._stored_owners.get(field, {})
            language = self._language_of_notes
            self._owners[field] = Owners(self.fields, field, stored, self._earlier, language)
        return self._owners[field]

    def forget_places(self) -> None:
        vars(self).pop("places", None)

    @cached_property
    def places(self) -> "LeafFinder":
        # It loads Babel, which flat rows do not need.
        from glossline.client.patches.places import LeafFinder

        return LeafFinder(self.fields)
