"""A record as a DynamoDB item, in format 1. docs/architecture.md describes the layout.

What readers see stands in `fields`, as native attributes. The bookkeeping is JSON, in `state`.
"""

import json
import zlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from glossline.aws.attributes import Attribute, NotNative, from_attribute, to_attribute, to_item
from glossline.errors import Alert, Finding
from glossline.records.announcing import GONE
from glossline.records.cells import Blocker, Cell, Owner, Slot, Task, Value
from glossline.records.record import Key, Lane, Lease, Record, Setback, Work
from glossline.text.values import to_json

FORMAT = 1
DUE_SHARDS = 4
LARGE_VALUE_BYTES = 32_000
# An item holds 400 KB. The rest is for two tasks' drafts, and for the record's other attributes.
_CELLS_BYTES = 250_000
_PLAIN = ("service", "source_version", "base_language")
_STATE = (
    "deleted",
    "erased_in",
    "erased_at",
    "correlation_id",
    "arrived_at",
    "saved_at",
    "updated_at",
)
_FLAGS = ("forced", "input", "wanted", "named", "reopened_at", "version", "announced_in", "saved")

Item = dict[str, Attribute]
Stash = Callable[[bytes], str]
"""Keeps some JSON outside the item, and returns its name."""
Fetch = Callable[[str], Any]


def item_key(key: Key) -> Item:
    return {"record": {"S": str(key)}}


def to_record_item(record: Record, stash: Stash) -> Item:
    body, fields = _encode_cells(record, stash)
    text = to_json([body, fields]).encode()
    if len(text) > _CELLS_BYTES:
        body, fields = {"stored_in": stash(text)}, {}
    state = {
        **{name: value for name in _STATE if (value := getattr(record, name))},
        **body,
        "lane": record.lane,
        "forces": record.forces,
        "work": {task: asdict(work) for task, work in record.work.items()},
    }
    due = record.due()
    shard = zlib.crc32(record.key.id.encode()) % DUE_SHARDS
    return {
        **item_key(record.key),
        **to_item(
            **record.key._asdict(),
            **{name: getattr(record, name) or None for name in ("service", "base_language")},
            source_version=record.source_version,
            format=FORMAT,
            version=record.version,
            status="deleted" if record.deleted else (status := record.status.value),
            type_status=None if record.deleted else f"{record.key.type}#{status}",
            due_lane=f"{record.lane}#{shard}" if due else None,
            due_at=min(due.values(), default=None),
            due_tasks=due or None,
            open_since=min((record.work[task].since for task in due), default=None),
            state=to_json(state),
        ),
        "fields": {"M": fields},
    }


def from_record_item(item: Item, fetch: Fetch) -> Record:
    if (version := from_attribute(item["format"])) != FORMAT:
        raise Alert("newer_format", f"a record is in format {version}: deploy a newer Glossline")
    state = json.loads(item["state"]["S"])
    body, fields = state, item["fields"]["M"]
    if "stored_in" in state:
        stored = fetch(state["stored_in"])
        body, fields = ({"cells": [], "stops": []}, {}) if stored is GONE else stored
    stops = [_decode_stop(stop) for stop in body["stops"]]
    languages = body.get("languages")
    return Record(
        Key(item["type"]["S"], item["id"]["S"]),
        version=from_attribute(item["version"]),
        **{name: from_attribute(item[name]) for name in _PLAIN if name in item},
        **{name: state[name] for name in _STATE if name in state},
        languages=None if languages is None else tuple(languages),
        context=body.get("context", {}),
        cells=dict(_decode_cell(cell, fields, stops, fetch) for cell in body["cells"]),
        work={Task(task): _decode_work(work) for task, work in state["work"].items()},
        lane=Lane(state["lane"]),
        forces=tuple(state["forces"]),
    )


def _encode_cells(record: Record, stash: Stash) -> tuple[dict[str, Any], Item]:
    fields: Item = {}
    stops: dict[Blocker, int] = {}
    cells = []
    for (field, language), cell in record.cells.items():
        entry = {name: v for name in (*_FLAGS, "task", "unechoed") if (v := getattr(cell, name))}
        if cell.blocker:
            entry["stop"] = stops.setdefault(cell.blocker, len(stops))
        for value in filter(None, (cell.editor, cell.caller, cell.machine)):
            entry[value.owner], native = _encode_value(value, value is cell.held, stash)
            if native and language:
                fields.setdefault(field, {"M": {}})["M"][language] = native
            elif native:
                fields[field] = native
        cells.append([field, language, entry])
    body = {"cells": cells, "stops": [asdict(stop) for stop in stops]}
    extras = {"languages": record.languages, "context": record.context or None}
    return {**body, **{name: value for name, value in extras.items() if value is not None}}, fields


def _encode_value(
    value: Value, held: bool, stash: Stash
) -> tuple[dict[str, Any], Attribute | None]:
    """The bookkeeping of a value, and its attribute if it has a place in `fields`."""
    facts = {"input": value.input, "author": value.author, "notes": value.notes}
    entry: dict[str, Any] = {name: fact for name, fact in facts.items() if fact}
    if len(text := to_json(value.data).encode()) > LARGE_VALUE_BYTES:
        return {**entry, "stored_in": stash(text)}, None
    try:
        if held:
            return entry, to_attribute(value.data)
    except NotNative:
        pass
    return {**entry, "data": value.data}, None


def _decode_cell(
    cell: list[Any], fields: Item, stops: list[Blocker], fetch: Fetch
) -> tuple[Slot, Cell]:
    field, language, entry = cell

    def value(*owners: Owner) -> Value | None:
        owner = next((owner for owner in owners if owner in entry), None)
        if owner is None:
            return None
        facts = entry[owner]
        if "stored_in" in facts:
            data = fetch(facts["stored_in"])
        elif "data" in facts:
            data = facts["data"]
        else:
            data = from_attribute(fields[field]["M"][language] if language else fields[field])
        return Value(
            data, owner, facts.get("input", ""), facts.get("author"), facts.get("notes", {})
        )

    return Slot(field, language), Cell(
        task=Task(entry["task"]) if "task" in entry else None,
        editor=value(Owner.EDITOR),
        caller=value(Owner.CALLER),
        machine=value(Owner.MODEL, Owner.RULE),
        blocker=stops[entry["stop"]] if "stop" in entry else None,
        unechoed=tuple(entry.get("unechoed", ())),
        **{name: entry[name] for name in _FLAGS if name in entry},
    )


def _decode_stop(stop: dict[str, Any]) -> Blocker:
    findings = tuple(Finding(**finding) for finding in stop["findings"])
    return Blocker(**{**stop, "task": Task(stop["task"]), "findings": findings})


def _decode_work(work: dict[str, Any]) -> Work:
    lease, setback = work["lease"], work["setback"]
    return Work(
        **{**work, "lease": lease and Lease(*lease), "setback": setback and Setback(*setback)}
    )
