"""Copying between a row and a record, without changing whose any value is."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from glossline.client.patches.entries import Entry
from glossline.client.patches.owners import FOUND, CellPath, Note, RowOwner
from glossline.client.patches.row import Row
from glossline.errors import Invalid
from glossline.records.echoes import is_empty
from glossline.text.paths import name_of, path_of

if TYPE_CHECKING:
    from glossline.contracts.record_replies import RecordView

_INDEX = re.compile(r"\[\d+\]")  # The `[0]` of `steps[0]`.


def row_from_record(record: "RecordView | Mapping[str, Any]") -> dict[str, Any]:
    """Start a row from a record that was read or exported in all its languages.

    The row knows whose each value is, and ignores events that are older than the read.
    """
    read = record if isinstance(record, Mapping) else record.as_json()
    if not {"version", "status", "base_language", "fields", "provenance"} <= read.keys():
        raise Invalid("invalid", "a row starts from a whole record, as `get` or `export` gives it")
    if read.get("plain") or read.get("omitted_languages"):
        raise Invalid("invalid", "a row starts from a record with all its languages")

    version, leaves = read["version"], set(read.get("leaves", ()))
    base_language = read["base_language"]
    row = Row({"fields": read["fields"]})
    row.note_event({**read, "cells": {}})
    for name in leaves:
        field = str(path_of(name)[0])
        is_extracted = field in read["provenance"]
        if is_extracted:
            row.owners(field).note_parts({_INDEX.sub("[]", name): None}, base_language)
    for name, provenance in read["provenance"].items():
        path = path_of(name) if name in leaves else (name,)
        by_language = {"": provenance} if "owner" in provenance else dict(provenance)
        if base_language in by_language:
            # Only an extracted text has an owner in the base language.
            by_language[""] = by_language.pop(base_language)
            row.owners(name).note_parts({name: None}, base_language)
        for language, facts in by_language.items():
            owner = facts["owner"]
            note = FOUND if owner == "caller" else Note.of(owner, version)
            row.set_note(CellPath(path, language), note)
            if name not in leaves:
                given = {**facts, "field": name, "language": language, "value": None}
                row.flag(Entry.from_event(given, version, None))
    row.apply_waiting()
    return row.stored()


def own_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """A row's fields without the machine's values, ready to be saved under any id.

    What people wrote stays, editors' corrections included.
    """
    keys = dict(record or {}).keys()
    if {"version", "provenance"} <= keys and "glossline" not in keys:
        message = "this is a record, not a row: save it whole, or pass `row_from_record(record)`"
        raise Invalid("invalid", message)
    row = Row(record)
    for cell, note in row.notes().items():
        if note.owner is RowOwner.UNKNOWN and not is_empty(row.value(cell)):
            raise Invalid(
                "unknown_owner",
                f"{name_of(cell.path)}: the row does not say whether a person or a machine wrote "
                "this, as when Glossline 0.2 patched it. Start it again with `row_from_record`.",
            )
        if note.owner in (RowOwner.MACHINE, RowOwner.UNKNOWN):
            row.remove(cell)
    return row.fields
