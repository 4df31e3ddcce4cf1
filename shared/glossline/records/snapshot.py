"""A save's fields, laid out cell by cell beside the record's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from glossline.config.root import TypeConfig
from glossline.records.cells import Cell, Slot
from glossline.records.leaves import is_leaf
from glossline.records.record import Record
from glossline.text.languages import parse_language
from glossline.text.leaves import as_map, is_language_map


@dataclass(frozen=True, slots=True)
class Snapshot:
    own: dict[Slot, Any]
    """Source text and plain fields. A source that the save lacks is None."""
    offered: dict[Slot, Any]
    """Translations and schema fields, blank ones included."""
    held: dict[Slot, Cell]
    """The record's cells, under the save's spelling of their languages."""


def read_snapshot(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig, base_language: str
) -> Snapshot:
    """Sort a save's values by field and language, beside the cells that the record has now.

    Source texts and plain fields are `own`. Translations and extracted values are `offered`.
    """
    own: dict[Slot, Any] = {}
    offered: dict[Slot, Any] = {}
    # A field that has left the configuration keeps the translations and values that it has.
    filled = {
        slot.field: slot for slot, cell in record.cells.items() if _was_filled(slot, cell, fields)
    }
    nested = record.nested_fields
    for field, data in fields.items():
        if field in nested:
            own[Slot(field)] = data
            continue
        filled_slot = filled.get(field)
        is_translated = field in type_config.translated or is_leaf(field)
        if is_translated or (filled_slot and filled_slot.language and _is_text(data)):
            if data is not None:
                source, targets = _split(field, data, base_language)
                own.update(source)
                offered.update(targets)
        elif field in type_config.extracted or (filled_slot and not filled_slot.language):
            offered[Slot(field)] = data
        else:
            own[Slot(field)] = data
    return Snapshot(own, offered, respelt_cells(record, {**own, **offered}))


def identity(slot: Slot) -> tuple[str, object]:
    """Equal for two slots that differ only in how their language is spelt."""
    return slot.field, slot.language and parse_language(slot.language)


def _split(field: str, data: Any, base_language: str) -> tuple[dict[Slot, Any], dict[Slot, Any]]:
    """A translated field's source text, and its translations."""
    texts = as_map(data, base_language)
    base = parse_language(base_language)
    base_tag = next((tag for tag in texts if parse_language(tag) == base), base_language)
    targets = {Slot(field, tag): text for tag, text in texts.items() if tag != base_tag}
    return {Slot(field, base_tag): texts.get(base_tag)}, targets


def respelt_cells(record: Record, slots: Iterable[Slot]) -> dict[Slot, Cell]:
    """The record's cells, with `pt-BR` as `pt_br` if that is how one of these slots spells it."""
    spellings = {identity(slot): slot for slot in slots}
    return {spellings.get(identity(slot), slot): cell for slot, cell in record.cells.items()}


def _was_filled(slot: Slot, cell: Cell, fields: Mapping[str, Any]) -> bool:
    """Whether this cell's field was translated or extracted before.

    After a delete, only the digests in `sent` show that. They are ignored if the save has a plain
    string in place of a language map, since a string cannot bring one of our translations back.
    """
    if not cell.task:
        return False
    if cell.held or cell.announced_in:
        return True
    is_lone_text = slot.language is not None and isinstance(fields.get(slot.field), str)
    return bool(cell.sent) and not is_lone_text


def _is_text(data: Any) -> bool:
    return isinstance(data, str) or is_language_map(data)
