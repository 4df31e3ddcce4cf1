"""A record as its readers see it."""

from collections.abc import Container
from typing import Any

from glossline.records.cells import Blocker, Cell, Owner, Slot, Value
from glossline.records.record import Record


def view(record: Record, omitted: Container[Slot] = ()) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    about: dict[str, Any] = {}
    for (field, language), cell in record.cells.items():
        held = cell.held
        if held is None or Slot(field, language) in omitted:
            continue
        if language is None:
            fields[field] = held.data
            if cell.task:
                about[field] = provenance(cell, held)
            continue
        texts = fields.setdefault(field, {})
        if cell.task or held.data is not None:
            texts[language] = held.data
        if cell.task:
            about.setdefault(field, {})[language] = provenance(cell, held)
    blockers = record.blockers()
    skipped = [{"task": s.task, "code": s.code, "reason": s.message} for s in blockers if s.skipped]
    waiting = [{"task": t, **w.setback._asdict()} for t, w in record.work.items() if w.setback]
    optional = {
        "languages": record.languages,
        "context": record.context or None,
        "written_at": record.written_at,
        "skipped": skipped or None,
        "waiting": waiting or None,
    }
    return {
        **receipt(record),
        "service": record.service,
        "source_version": record.source_version,
        "base_language": record.base_language,
        "fields": fields,
        "provenance": about,
        "failures": [failure(blocker) for blocker in blockers if not blocker.skipped],
        **{name: value for name, value in optional.items() if value is not None},
    }


def receipt(record: Record) -> dict[str, Any]:
    status = "deleted" if record.deleted else record.status.value
    return {
        "type": record.key.type,
        "id": record.key.id,
        "version": record.version,
        "status": status,
    }


def failure(blocker: Blocker) -> dict[str, Any]:
    where = {"field": blocker.field, "language": blocker.language}
    return {
        "task": blocker.task.value,
        "code": blocker.code,
        "retryable": blocker.retryable,
        "message": blocker.message,
        **{name: value for name, value in where.items() if value},
    }


def provenance(cell: Cell, held: Value) -> dict[str, Any]:
    entry: dict[str, Any] = {"owner": held.owner.value}
    if held.author:
        entry["by" if held.owner is Owner.EDITOR else "model"] = held.author
    if cell.stale:
        entry["stale"] = True
    if cell.caller and not cell.shows_caller:
        entry["overrides"] = cell.caller.data
    return {**entry, **held.notes}
