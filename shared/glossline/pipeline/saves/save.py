"""Saving and deleting records."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from glossline.contracts.events import Event, RecordDeleted, RecordSubmitted
from glossline.errors import Conflict, GlosslineError, Invalid, NotFound, Unavailable
from glossline.pipeline.backfills import BackfillFeed, OpenedWork, after_cancel
from glossline.pipeline.changes import (
    Change,
    change,
    read_even_if_damaged,
    requests_for,
    send_requests,
)
from glossline.pipeline.files import FileChange, finish_writes, prepare_write, with_files_listed
from glossline.pipeline.saves.erasure import erase_traces
from glossline.pipeline.saves.merging import after_late_delete, merged, restored
from glossline.pipeline.services import Services
from glossline.ports.storage import Damaged
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Record
from glossline.records.saves import erasing, ordering, partial
from glossline.records.saves.exports import Restore
from glossline.records.settling import fresh_tasks, in_lane
from glossline.records.view import receipt
from glossline.text.lookups import batches, grouped

Instruction = RecordSubmitted | RecordDeleted


class Arrival(NamedTuple):
    instruction: Instruction
    event_id: str
    queued_at: float | None = None
    """When a queue took it, which may be long before it is applied."""

    @property
    def key(self) -> Key:
        return Key(self.instruction.type, self.instruction.id)


Outcome = dict[str, Any] | GlosslineError
"""A receipt, or why there is none."""

# Bounds how many records, with their large values, are in memory at once.
_READ_TOGETHER = 50


def save(services: Services, instruction: Instruction, event_id: str) -> dict[str, Any]:
    """Apply one save or delete, and return its receipt. Raises the error if it is refused."""
    [outcome] = save_all(services, [Arrival(instruction, event_id)])
    if isinstance(outcome, GlosslineError):
        raise outcome
    return outcome


def erase_any(services: Services, key: Key, event_id: str) -> dict[str, Any]:
    """An operator's delete, which needs neither the record's service nor its version."""
    service = read_even_if_damaged(services, key).service
    return save(services, RecordDeleted(type=key.type, id=key.id, service=service), event_id)


def reset_order(services: Services, key: Key) -> dict[str, Any]:
    """Let the next save or delete have any `source_version`. The record may be a deleted one."""

    def reset(record: Record) -> Record:
        if not record.version:
            raise NotFound("not_found", f"{key} does not exist")
        return ordering.reset_order(record)

    record = change(services, key, reset).new
    services.telemetry.log("order reset", record)
    return receipt(record)


def save_all(
    services: Services,
    arrivals: Sequence[Arrival],
    backfill: BackfillFeed | None = None,
    *,
    start_now: bool = False,
) -> list[Outcome]:
    """Apply saves and deletes, in bulk if for a backfill. Those of one record keep their order."""
    by_key = grouped((arrival.key, index) for index, arrival in enumerate(arrivals))
    backfill_id = backfill.id if backfill else None
    outcomes: dict[int, Outcome] = {}
    opened: list[OpenedWork] = []
    file_changes: list[FileChange] = []
    requests: dict[tuple[Key, type[Event]], Event] = {}

    def refuse(index: int, error: Invalid | NotFound | Conflict | Unavailable) -> None:
        services.telemetry.log("save refused", arrivals[index].key, "warning", code=error.code)
        outcomes[index] = error

    def apply_in_order(known: Key | Record) -> None:
        """Apply one record's arrivals. `known` is its latest version, or its key to read it by."""
        key = known.key if isinstance(known, Record) else known
        indexes = by_key[key]
        for position, index in enumerate(indexes):
            try:
                changed = _apply(services, known, arrivals[index], backfill_id)
            except (Invalid, NotFound, Conflict, Damaged) as error:
                refuse(index, error)
                known = key  # The next arrival reads the record afresh.
                continue
            except Unavailable as error:
                # This arrival will be sent again. Were the later ones applied now, it would then
                # be dropped as late. So they are all refused, and come again in their order.
                for remaining in indexes[position:]:
                    refuse(remaining, error)
                return
            except Exception as error:
                outcomes[index] = Unavailable("internal_error", services.telemetry.bug(error, key))
                known = key
                continue
            outcomes[index] = receipt(changed.new)
            known = changed.new
            opened.append(OpenedWork.by(*changed))
            file_changes.append(FileChange.between(*changed))
            for event in requests_for(changed, bulk_too=start_now):
                requests[key, type(event)] = event

    for keys in batches(by_key, _READ_TOGETHER):
        services.runtime.map(apply_in_order, _prefetch(services, keys))
    if backfill:
        backfill.note(services, opened)
    send_requests(services, list(requests.values()))
    finish_writes(services, file_changes)
    if not requests:
        # A save that starts work stays at three AWS calls; its counts go out with a later one.
        services.meter.flush()
    return [outcomes[index] for index in range(len(arrivals))]


def record_after(
    services: Services,
    record: Record,
    instruction: Instruction,
    event_id: str,
    lane: Lane,
    queued_at: float | None = None,
    backfill: str | None = None,
) -> Record:
    """The record after a save or a delete. Nothing is written.

    `queued_at` is when an event or an import's line arrived. It is None for a direct request.
    """
    now = services.runtime.now()
    record = ordering.for_service(record, instruction.service)
    if isinstance(instruction, Restore):
        edited = with_files_listed(restored(services, record, instruction), services.config)
        edited = edited.updated(correlation_id=record.correlation_id or event_id)
        return in_lane(record, edited, lane, backfill).updated(saved_at=now)
    # A request is the latest by definition, even if another function's clock runs ahead of ours.
    arrived_at = max(now, record.arrived_at) if queued_at is None else queued_at
    parts = None
    if isinstance(instruction, RecordSubmitted) and instruction.partial:
        # Only a direct request is refused. An event may have overtaken the full save that creates
        # its record, and its sender would never see the error.
        if not record.exists and queued_at is None:
            raise NotFound("not_found", f"{record.key} does not exist; a first save must be full")
        parts = partial.parts_of(record, instruction, services.config.type(record.key.type))
    ordered, overtaken = partial.in_order(record, instruction, arrived_at, parts)
    if isinstance(instruction, RecordSubmitted):
        edited = merged(services, ordered, instruction, event_id, parts, overtaken)
    else:
        edited = erasing.erase(ordered, instruction.service, now)
        if ordered.partials:
            edited = after_late_delete(services, ordered, edited, overtaken)
    edited = with_files_listed(edited, services.config)
    if edited == record:
        return record
    # Keep the old correlation id for a repeated save, or one that adds nothing to open work.
    is_same_save_again = edited == ordered and edited.source_version == record.source_version
    adds_no_work = edited.cells == record.cells and record.due()
    if not record.correlation_id or not (is_same_save_again or adds_no_work):
        edited = edited.updated(correlation_id=instruction.correlation_id or event_id)
    return in_lane(record, edited, lane, backfill).updated(saved_at=now)


def _prefetch(services: Services, keys: list[Key]) -> Sequence[Key | Record]:
    """Each key's record, read together. Where that fails, the key itself, to be read alone."""
    try:
        found = {record.key: record for record in services.records.get_many(keys)}
    except Unavailable:
        return keys
    return [found.get(key, key) for key in keys]


def _apply(
    services: Services, known: Key | Record, arrival: Arrival, backfill: str | None
) -> Change:
    """Write one save or delete, and report it. A delete works on a damaged record too."""

    def edit(record: Record) -> Record:
        edited = after_arrival(record)
        # An export holds no files, and its values must not be lost for the lack of them.
        needs_bytes = not isinstance(arrival.instruction, Restore)
        prepare_write(services, record, edited, needs_bytes=needs_bytes)
        return edited

    def after_arrival(record: Record) -> Record:
        instruction, event_id, queued_at = arrival
        if not backfill:
            return record_after(services, record, instruction, event_id, Lane.LIVE, queued_at)
        # First close what a cancelled backfill left open, so that this one can reopen it.
        record = after_cancel(services, record)
        return record_after(services, record, instruction, event_id, Lane.BULK, queued_at, backfill)

    try:
        old, new = change(services, known, edit)
    except Damaged as damage:
        if not isinstance(arrival.instruction, RecordDeleted):
            raise
        old, new = change(services, damage.remains, edit)
    if new.deleted:
        erase_traces(services, new, services.runtime.now())
        services.telemetry.log("deleted", new)
        return Change(old, new)
    fresh = fresh_tasks(old, new)
    services.telemetry.log("saved", new, changed=new.version != old.version, requested=fresh)
    services.telemetry.count("Saves")
    for task in Task:
        # Values that stay, because their source's hash is the same, count as a call saved.
        has_values = (cell.task is task and cell.machine for cell in new.cells.values())
        if task not in fresh and any(has_values):
            services.meter.note_saved(new.key.type, task, by="hash")
    return Change(old, new)
