"""The events that a change to a record causes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from glossline import limits
from glossline.contracts import events
from glossline.records.capacity import fits_small_worker
from glossline.records.cells import Blocker, Cell, Task
from glossline.records.leaves import configured_as, is_leaf, public_id
from glossline.records.patch_entries import patch_entries
from glossline.records.record import Lane, Record, Status
from glossline.records.view import failure, receipt
from glossline.text.languages import AUTO
from glossline.text.lookups import batches
from glossline.text.values import digest, json_size

_LISTING_BYTES_BESIDE_A_PATCH = 50_000
_REQUESTED = {Task.TRANSLATE: events.TranslationRequested, Task.EXTRACT: events.ExtractionRequested}
_FAILED = {Task.TRANSLATE: events.TranslationFailed, Task.EXTRACT: events.ExtractionFailed}


def request(record: Record, task: Task) -> events.WorkRequested:
    """The event that asks a worker to fill the record's open cells for this task."""
    slots = record.open_cells(task)
    has_files = record.needs_reader(task)
    # Live and bulk work share the files queue. Separate message groups keep live work from waiting.
    group = [record.service, record.lane.value] if has_files else record.service
    # A large record goes straight to bulk: a small worker would read it only to pass it on.
    lane = record.lane if fits_small_worker(record, task) else Lane.BULK
    return _REQUESTED[task](
        **_naming(record),
        lane="files" if has_files else lane.value,
        group=digest(group, size=4),
        fields=list(dict.fromkeys(configured_as(slot.field) for slot in slots)),
        languages=list(dict.fromkeys(slot.language for slot in slots if slot.language)),
    )


def announcements(
    old: Record, new: Record, extracted_from: Sequence[str] = ()
) -> Iterator[events.Event]:
    """What consumers must hear of. With a never-written `old`, that is the whole record.

    `extracted_from` names the fields that the record's type extracts from.
    """
    head = {
        **_naming(new),
        **receipt(new),
        "source_version": new.source_version,
        "base_language": None if new.base_language == AUTO else new.last_language,
    }
    if new.erased_in > old.version:
        gone = {"version": new.erased_in, "status": "deleted", "base_language": None}
        yield events.RecordErased(**head | gone)
    changes = [*_patch_events(old, new, head, extracted_from), *_blocker_events(old, new, head)]
    if not new.deleted and new.version != old.version:
        changes = _with_status(old, new, head, changes)
    yield from changes


def _with_status(
    old: Record, new: Record, head: dict[str, Any], changes: list[events.Event]
) -> list[events.Event]:
    """`changes`, plus a status event if none of them can carry the status: events cost money.

    Once the record is no longer pending, the last event also lists the version of each cell's last
    patch. A write that changed nothing for consumers gets no event.
    """
    is_news = _saves_content(old, new) or new.status != old.status
    if new.status is Status.PENDING:
        # Version 1 needs no "pending" event: no consumer has yet been told that it is ready.
        is_unsaid = is_news and not changes and new.version > 1
        return [events.RecordStatusChanged(**head)] if is_unsaid else changes
    if not (is_news or changes):
        return []
    cells = _last_patched(new)
    if changes and json_size(cells) <= _LISTING_BYTES_BESIDE_A_PATCH:
        return [*changes[:-1], changes[-1].model_copy(update={"cells": cells})]
    return [*changes, events.RecordStatusChanged(**head, cells=cells)]


def _saves_content(old: Record, new: Record) -> bool:
    """Whether a save created the record, or changed a source or a translated or extracted value.

    A higher `source_version` or a new `updated_at` field does not count. A service that saves again
    on every event would otherwise never stop.
    """
    if not old.exists:
        return True
    if new.saved_at == old.saved_at:
        return False
    cells_before, cells = _content_cells(old), _content_cells(new)
    return len(cells_before) != len(cells) or any(cell.version > old.version for cell in cells)


def _content_cells(record: Record) -> list[Cell]:
    """Source texts, translations and extracted values: all but the plain fields."""
    return [cell for slot, cell in record.cells.items() if cell.task or slot.language]


def _last_patched(record: Record) -> dict[str, dict[str, int]]:
    """The version of each cell's last patch: `{"title": {"de": 3}, "salary": {"": 4}}`."""
    versions: dict[str, dict[str, int]] = {}
    for (field, language), cell in record.cells.items():
        is_removed = is_leaf(field) and field not in record.leaves
        if cell.announced_in and not is_removed:
            name = public_id(field) or field
            versions.setdefault(name, {})[language or ""] = cell.announced_in
    return versions


def _patch_events(
    old: Record, new: Record, head: dict[str, Any], extracted_from: Sequence[str]
) -> Iterator[events.Event]:
    for event, entries in patch_entries(old, new, extracted_from).items():
        for patch in _in_chunks(entries):
            yield event(**head, patch=[events.PatchEntry(**entry) for entry in patch])


def _blocker_events(old: Record, new: Record, head: dict[str, Any]) -> Iterator[events.Event]:
    blockers = new_blockers(old, new)
    for task, failed in _FAILED.items():
        failures = [blocker for blocker in blockers if blocker.task is task and not blocker.skipped]
        for chunk in _in_chunks(map(failure, failures)):
            yield failed(**head, failures=[events.Failure(**entry) for entry in chunk])
    for blocker in blockers:
        if blocker.skipped:
            yield events.RecordSkipped(
                **head, task=blocker.task, code=blocker.code, reason=blocker.message
            )


def is_quiet(old: Record, new: Record) -> bool:
    """Whether a write gives the stream nothing to do, as when it only takes a lease."""
    has_same_times = new.saved_at == old.saved_at and new.cleanup_at == old.cleanup_at
    return old.version > 0 and has_same_times and new.cells == old.cells


def new_blockers(old: Record, new: Record) -> list[Blocker]:
    known = set(old.blockers())
    return [blocker for blocker in new.blockers() if blocker not in known]


def _naming(record: Record) -> dict[str, Any]:
    return {
        "service": record.service,
        "type": record.key.type,
        "id": record.key.id,
        "correlation_id": record.correlation_id,
    }


def _in_chunks(entries: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Any number of entries go together, as long as one event can carry them."""
    return batches(entries, sys.maxsize, lambda entry: json_size(entry) + 1, limits.PATCH_BYTES)
