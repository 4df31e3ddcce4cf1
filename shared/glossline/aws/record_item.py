"""A record as a DynamoDB item. docs/architecture.md describes the layout.

The item holds the record's stored form (`records/stored.py`). The values that readers see are moved
into `fields`, as native attributes, if they are short, and large values into S3. The rest is
compressed JSON, in `state`: DynamoDB bills each write by the kilobyte.
"""

import json
import zlib
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from glossline.aws.attributes import Attribute, NotNative, from_attribute, to_attribute, to_item
from glossline.records.record import Key, Record, Status
from glossline.records.stored import (
    GONE,
    VALUE_KEYS,
    Stored,
    check_format,
    from_stored,
    to_stored,
)
from glossline.text.values import to_json

DUE_SHARDS = 4
CLEANUP_LANE = "cleanup"
"""Where the due index lists the deletes that the sweep must clean up after."""
_NATIVE_BYTES = 1_000
LARGE_VALUE_BYTES = 16_000
"""Past this, writing a value three times in the item costs clearly more than once in S3."""
# An item holds 400 KB. The rest is for two tasks' drafts, and for the record's other attributes.
_CELLS_BYTES = 250_000
_ATTRIBUTES = (
    "format",
    "type",
    "id",
    "version",
    "repeats",
    "service",
    "source_version",
    "base_language",
)
_MOVED_WITH_CELLS = (
    "cells",
    "leaves",
    "translated",
    "stops",
    "languages",
    "context",
    "glossary",
    "do_not_translate",
    "partials",
)

Item = dict[str, Attribute]
Stash = Callable[[bytes], str]
"""Keeps some JSON outside the item, and returns its name."""
Fetch = Callable[[str], Any]


def item_key(key: Key) -> Item:
    return {"record": {"S": str(key)}}


def status_group(type_name: str, status: str, to_review: bool) -> str:
    """A partition of the by-status index. Records to review have their own, at no extra write."""
    return f"{type_name}#{status}#review" if to_review else f"{type_name}#{status}"


def to_record_item(record: Record, stash: Stash) -> Item:
    """The record's DynamoDB item. Large parts go to S3 by `stash`; the item keeps their names."""
    state = to_stored(record)
    attributes = {name: state.pop(name, None) for name in _ATTRIBUTES}
    fields = _move_values_out(record, state, stash)
    body = {name: state[name] for name in _MOVED_WITH_CELLS if name in state}
    text = to_json([body, fields]).encode()
    if len(text) > _CELLS_BYTES:  # Too large even so: all the cells go to S3, as one object.
        state = {name: value for name, value in state.items() if name not in body}
        state["stored_in"], fields = stash(text), {}
    for work in state.get("work", {}).values():
        _stash_if_large(work, "drafts", stash)
    status = "deleted" if record.deleted else record.status.value
    to_review = record.needs_review
    is_indexed_by_status = status not in ("deleted", Status.PENDING) or to_review
    group = status_group(record.key.type, status, to_review) if is_indexed_by_status else None
    return {
        **item_key(record.key),
        **to_item(**attributes, **_due_index(record), status=status, type_status=group),
        "state": {"B": zlib.compress(to_json(state).encode())},
        "fields": {"M": fields},
    }


def from_record_item(item: Item, fetch: Fetch) -> Record:
    """The record in an item. `fetch` gives what was stashed under a name, or GONE."""
    attributes = {name: from_attribute(item[name]) for name in _ATTRIBUTES if name in item}
    check_format(attributes["format"])
    state, fields = _read_state(item["state"]), item["fields"]["M"]
    moved = fetch(state["stored_in"]) if "stored_in" in state else GONE
    if moved is not GONE:
        body, fields = moved
        state.update(body)
    for work in state.get("work", {}).values():
        drafts = fetch(work["stored_in"]) if "stored_in" in work else GONE
        if drafts is not GONE:
            work["drafts"] = drafts
    cells = [_with_values(cell, fields, fetch) for cell in state.get("cells", ())]
    return from_stored({**state, **attributes, "cells": cells})


def _read_state(attribute: Attribute) -> Any:
    """Decode an item's `state` attribute. The table gives bytes, and its stream gives base64."""
    match attribute:
        case {"B": bytes(compressed)}:
            return json.loads(zlib.decompress(compressed))
        case {"B": from_the_stream}:
            return json.loads(zlib.decompress(b64decode(from_the_stream)))
    # Formats 1 and 2 were not compressed.
    return json.loads(attribute["S"])


def _due_index(record: Record) -> dict[str, Any]:
    """The attributes that list a record in the due index, for its open work or its clean-up."""
    shard = zlib.crc32(record.key.id.encode()) % DUE_SHARDS
    if due := record.due():
        # Whose work it is goes in this map too, because a deployed index cannot gain attributes.
        due_tasks: dict[str, Any] = dict(due.items())
        if record.service:
            due_tasks["service"] = record.service
        if record.backfill:
            due_tasks |= {"backfill": record.backfill, "cells": record.open_counts()}
        return {
            "due_lane": f"{record.lane}#{shard}",
            "due_at": min(due.values()),
            "due_tasks": due_tasks,
            "open_since": min(record.work[task].since for task in due),
        }
    if record.cleanup_at:
        return {"due_lane": f"{CLEANUP_LANE}#{shard}", "due_at": record.cleanup_at}
    return {}


def _move_values_out(record: Record, stored: Stored, stash: Stash) -> Item:
    """Take values out of the cells in `stored`, and return the item's `fields` attribute.

    Large values go to `stash`. A short value that readers see goes into `fields`, under its field
    or under its field and language. The rest stay in `stored`.
    """
    fields: Item = {}
    stored_cells = stored.get("cells", ())
    for cell, (field, language, entry) in zip(record.cells.values(), stored_cells, strict=True):
        bytes_by_owner = {}
        for owner in entry.keys() & VALUE_KEYS:
            bytes_by_owner[owner] = _stash_if_large(entry[owner], "data", stash)
        for change in entry.get("history", ()):
            _stash_if_large(change, "data", stash)
        is_nested_text = field in record.leaves
        if not cell.held or is_nested_text or bytes_by_owner[cell.held.owner] > _NATIVE_BYTES:
            continue
        if not language and record.find(field, record.base_language):
            continue  # An extracted text that is also translated: `fields[field]` is by language.
        shown = entry[cell.held.owner]
        try:
            native = to_attribute(shown["data"])
        except NotNative:
            continue
        if language:
            by_language = fields.setdefault(field, {"M": {}})["M"]
            by_language[language] = native
        else:
            fields[field] = native
        del shown["data"]
    return fields


def _stash_if_large(entry: Stored, key: str, stash: Stash) -> int:
    """Replace `entry[key]` with its name in S3 if it is large. Returns its size either way."""
    text = to_json(entry.get(key)).encode()
    if len(text) > LARGE_VALUE_BYTES:
        del entry[key]
        entry["stored_in"] = stash(text)
    return len(text)


def _with_values(cell: list[Any], fields: Item, fetch: Fetch) -> list[Any]:
    """A stored cell, with the values put back that `_move_values_out` took."""
    field, language, entry = cell
    values: Stored = {}
    if "history" in entry:
        values["history"] = [
            {**change, "data": fetch(change["stored_in"])} if "stored_in" in change else change
            for change in entry["history"]
        ]
    for key in entry.keys() & VALUE_KEYS:
        if "stored_in" in entry[key]:
            values[key] = {**entry[key], "data": fetch(entry[key]["stored_in"])}
        elif "data" not in entry[key]:
            native = fields[field]["M"][language] if language else fields[field]
            values[key] = {**entry[key], "data": from_attribute(native)}
    return [field, language, {**entry, **values}]
