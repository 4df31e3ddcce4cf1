"""Taking over a row that `apply_patch` of Glossline 0.2 wrote. Its notes are:

    {"cells": {"title/pl": {"version": 3, "field": "title", "language": "pl"}},
     "by_people": {"title/de": ["Bäcker:in"]}, "erased_in": 0,
     "newest": {"version": 3, "status": "done", "missing": {}}}

They say which cells were patched, but not with what, nor whose the values were.
"""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from glossline.client.patches.entries import Entry
from glossline.client.patches.order import CellName
from glossline.client.patches.owners import TYPED, CellPath, Note, RowOwner, values_in
from glossline.client.patches.row_data import RowData
from glossline.records.echoes import is_empty
from glossline.text import rich_text
from glossline.text.json_values import Path
from glossline.text.lookups import grouped
from glossline.text.paths import put_at


def read_first_format(row: RowData, notes: Mapping[str, Any]) -> None:
    """Upgrade a row from the notes of Glossline 0.2, which the top of this file shows.

    This fills in the versions seen, the patches that still wait, and who wrote each value.
    """
    entries = [_entry(cell) for cell in notes.get("cells", {}).values()]
    _read_order(row, notes, entries)

    for entry in entries:
        if entry.value is not None:
            row.waiting[entry.cell_name] = entry
        if not entry.leaf:
            row.flag(entry)
    patched = grouped(((entry.top_field, entry.language), entry) for entry in entries)
    for (field, language), its_entries in patched.items():
        _read_patched(row, field, language, its_entries)

    for name, typed_values in notes.get("by_people", {}).items():
        field, language = _cell_name(name)
        for cell, value in _cells(row, field, language).items():
            is_top_level = len(cell.path) == 1
            # A top-level cell is a person's whatever it holds now; a nested one must still match.
            if typed_values and not is_empty(value) and (is_top_level or value in typed_values):
                row.set_note(cell, TYPED)


def join_runs(row: RowData) -> None:
    """Turn each sentence that 0.2 translated piece by piece into one map of languages.

    A run is a piece of rich text, such as a bold word. Entries are now for whole sentences, so the
    runs' translations are dropped when one is waiting, unless a person wrote any of them.
    """
    sentences = {}
    for entry in row.waiting.values():
        leaf = entry.leaf or {}
        if isinstance(leaf.get("source"), list) and not leaf.get("removed"):
            path = row.places.find(leaf)
            if path and isinstance(row.at(path), list):
                sentences[path] = entry

    for path, entry in sentences.items():
        owners, nodes = row.owners(entry.top_field), row.at(path)
        texts = [run[rich_text.text_key(run)] for run in rich_text.runs(nodes)]
        tags = {tag for text in texts if isinstance(text, dict) for tag in text}
        translations = dict(values_in(tags - {entry.base_language, "auto"}, nodes, path))
        written = [cell for cell, text in translations.items() if not is_empty(text)]
        if any(row.note(cell).is_local for cell in written):
            continue
        for cell in translations:
            owners.notes.pop(cell, None)
        assert entry.leaf
        put_at(row.fields, path, {entry.base_language: deepcopy(entry.leaf["source"])})
    if sentences:
        row.forget_places()


def has_maps_in_runs(row: RowData, path: Path) -> bool:
    """Whether a sentence still has translations run by run, as 0.2 patched it."""
    nodes = row.at(path)
    if len(path) == 1 or not rich_text.are_nodes(nodes):
        return False
    return any(isinstance(run[rich_text.text_key(run)], dict) for run in rich_text.runs(nodes))


def _read_order(row: RowData, notes: Mapping[str, Any], entries: list[Entry]) -> None:
    """Copy into `row.order` the versions that the old notes say were seen, patched or erased."""
    order, newest = row.order, notes.get("newest", {})
    order.erased_in = notes.get("erased_in", 0)
    if "status" in newest:
        order.note_status(newest["status"], newest["version"])
    if "missing" in newest:
        order.listed_in = newest["version"]
    for entry in entries:
        order.note_patch(entry.cell_name, entry.version)
    order.missing = {_cell_name(name): v for name, v in newest.get("missing", {}).items()}


def _read_patched(row: RowData, field: str, language: str, entries: list[Entry]) -> None:
    """Set the owner to UNKNOWN for each value that a patch may have written in this language."""
    versions: dict[CellPath, int] = {}
    has_lost_an_item = False
    for entry in entries:
        path = row.places.find(entry.leaf) if entry.leaf else (field,)
        if path:
            versions[CellPath(path, language)] = entry.version
        else:
            has_lost_an_item = True

    cells = _cells(row, field, language)
    patched_values = {repr(value) for cell, value in cells.items() if cell in versions}
    for cell, value in cells.items():
        # An item that the service has copied or edited since still has a patch's value in it.
        # That is not certain, so such a value has no version, and no erasure removes it.
        if has_lost_an_item or repr(value) in patched_values:
            row.set_note(cell, Note(RowOwner.UNKNOWN, versions.get(cell, 0)))


def _cells(row: RowData, field: str, language: str) -> dict[CellPath, Any]:
    """The values that a field holds in one language. From now on its owners track that language."""
    owners = row.owners(field)
    owners.languages.add(language)
    return {cell: value for cell, value in owners.cells() if cell.language == language}


def _entry(cell: Mapping[str, Any]) -> Entry:
    """The entry for a cell of the old notes. It has a `value` only if it had found no place."""
    given = {"language": None, "value": None, "owner": "unknown", **cell}
    return Entry.from_event(given, cell["version"], None)


def _cell_name(name: str) -> CellName:
    field, _, language = name.rpartition("/")
    return field, language
