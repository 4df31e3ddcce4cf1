"""Saves and deletes: ordering, ownership and echo."""

from dataclasses import replace
from typing import Any

from glossline.config.root import TypeConfig
from glossline.errors import Conflict
from glossline.events import Instruction, RecordDeleted, RecordSubmitted
from glossline.records.cells import Cell, Owner, Slot, Task, Value
from glossline.records.planning import plan
from glossline.records.record import Record
from glossline.records.snapshot import Snapshot, read_snapshot
from glossline.text.values import digest, is_blank, loose_digest

DEFAULT_SERVICE = "default"
_FORCES_REMEMBERED = 16
# The input hash of a caller's new value, until the plan has worked it out.
_JUST_SAID = "?"


def merge(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, base_language: str
) -> Record:
    """The record after a save."""
    service = save.service or DEFAULT_SERVICE
    _check_owner(record, service)
    _check_order(record, save, ties_lose=record.deleted)
    snapshot = read_snapshot(record, save.fields, type_config, base_language)
    cells, news = _absorb(snapshot, type_config)
    merged = plan(
        replace(
            record,
            service=service,
            source_version=_highest(record, save),
            base_language=base_language,
            languages=None if save.languages is None else tuple(save.languages),
            context=save.context or {},
            cells=cells,
            deleted=False,
        ),
        type_config,
    )
    changed = news or merged.base_language != record.base_language
    return replace(
        merged,
        cells={
            slot: _publish(snapshot.held.get(slot), _date(cell), changed, record.next_version)
            for slot, cell in merged.cells.items()
        },
    )


def force(record: Record, type_config: TypeConfig, token: str, now: float) -> Record:
    """Obey `force_update`, once for each token however often the save is delivered."""
    if token in record.forces:
        return record
    reopened = {
        # A value that lay under the caller's must not surface while the new one is awaited.
        slot: replace(
            cell,
            machine=cell.machine if cell.held is cell.machine else None,
            forced=True,
            reopened_at=now,
            blocker=None,
        )
        for slot, cell in record.cells.items()
        if cell.task is Task.TRANSLATE and cell.wanted and not cell.editor
    }
    forces = (*record.forces, token)[-_FORCES_REMEMBERED:]
    # Planning again stops the cells whose source is unusable, forced or not.
    return plan(replace(record.with_cells(reopened), forces=forces), type_config)


def erase(record: Record, delete: RecordDeleted) -> Record:
    """The tombstone: enough to refuse late saves, and nothing of the content."""
    if delete.service:
        _check_owner(record, delete.service)
    _check_order(record, delete, ties_lose=False)
    if record.deleted:
        return replace(record, source_version=_highest(record, delete))
    return Record(
        record.key,
        version=record.version,
        service=record.service or delete.service,
        source_version=_highest(record, delete),
        deleted=True,
        erased_in=record.next_version,
    )


def arrive(record: Record, queued_at: float) -> Record:
    """Order an event that has no `source_version`, so that its redelivery undoes no later one."""
    if queued_at < record.arrived_at:
        raise Conflict("outdated", "a save or a delete that arrived later has been applied")
    return replace(record, arrived_at=queued_at)


def _check_owner(record: Record, service: str) -> None:
    if record.service not in (None, service):
        raise Conflict(
            "other_service", f"service: the record belongs to {record.service!r}, not {service!r}"
        )


def _check_order(record: Record, instruction: Instruction, *, ties_lose: bool) -> None:
    theirs, ours = instruction.source_version, record.source_version
    if (
        theirs is not None
        and ours is not None
        and (theirs < ours or (ties_lose and theirs == ours))
    ):
        state = "was deleted" if record.deleted else "is already"
        raise Conflict(
            "outdated", f"source_version: {theirs} is late; the record {state} at {ours}"
        )


def _highest(record: Record, instruction: Instruction) -> int | None:
    theirs = instruction.source_version
    return record.source_version if theirs is None else theirs


def _absorb(snapshot: Snapshot, type_config: TypeConfig) -> tuple[dict[Slot, Cell], bool]:
    """The cells with the caller's values taken in, and whether any of that was news."""
    cells = {slot: _keep(snapshot.held.get(slot), data) for slot, data in snapshot.own.items()}
    news = any(cell is not snapshot.held.get(slot) for slot, cell in cells.items())
    for slot in {**snapshot.held, **snapshot.offered}:
        if slot in cells:
            continue
        before = snapshot.held.get(slot, Cell())
        if slot.language is None and not before.task and slot.field not in type_config.extracted:
            news = True
            continue
        cell = _offer(before, slot, snapshot)
        news = news or cell.caller is not before.caller or bool(before.saved and not cell.saved)
        if cell.held or cell.announced_in or cell.named or cell.wanted:
            cells[slot] = cell
    return cells, news


def _keep(before: Cell | None, data: Any) -> Cell:
    """Source text and plain fields are the caller's alone, and are kept exactly."""
    mark = digest(data)
    if before and not before.task and before.saved == mark:
        return before
    return Cell(caller=Value(data, Owner.CALLER), saved=mark)


def _offer(cell: Cell, slot: Slot, snapshot: Snapshot) -> Cell:
    """Take in what the save says about a cell that others may fill too."""
    data = snapshot.offered.get(slot)
    if not cell.task:
        saved = loose_digest(cell.caller.data) if cell.caller else None
        cell = replace(cell, task=Task.TRANSLATE if slot.language else Task.EXTRACT, saved=saved)
    named = (
        slot in snapshot.offered and slot.language is not None and (cell.named or is_blank(data))
    )
    if is_blank(data):
        return replace(_withdraw(cell), named=named, saved=None)
    mark = loose_digest(data)
    if mark == cell.saved:
        return cell
    if mark in cell.unechoed:
        return replace(cell, saved=mark, unechoed=cell.unechoed[cell.unechoed.index(mark) + 1 :])
    if cell.held and mark == loose_digest(cell.held.data):
        return replace(cell, saved=mark)
    caller = Value(data, Owner.CALLER, _JUST_SAID)
    return replace(cell, caller=caller, saved=mark, forced=False, reopened_at=None)


def _withdraw(cell: Cell) -> Cell:
    if not cell.caller:
        return cell
    outdated = cell.machine and cell.machine is not cell.held and cell.machine.input != cell.input
    return replace(cell, caller=None, machine=None if outdated else cell.machine)


def _date(cell: Cell) -> Cell:
    """A caller's new value answers the source that came with it."""
    if cell.caller and cell.caller.input == _JUST_SAID:
        return replace(cell, caller=replace(cell.caller, input=cell.input))
    return cell


def _publish(before: Cell | None, cell: Cell, changed: bool, version: int) -> Cell:
    """Announce what upstream would otherwise not know."""
    if before is None or not cell.task:
        return cell
    if cell.held is None:
        return cell.announced(version) if before.held and cell.announced_in else cell
    if cell.held is cell.caller:
        # Upstream may hold a value of ours here: one that lay over the caller's, or that it echoed.
        was_under = cell.caller is before.caller or before.forced
        uncovered = was_under and before.held is not before.caller
        echoed = cell.saved not in (before.saved, loose_digest(cell.held.data))
        return cell.announced(version) if uncovered or echoed else cell
    resurfaced_or_contested = cell.held is not before.held or (
        cell.caller is not None and cell.caller is not before.caller
    )
    left_blank = changed and not cell.saved and cell.held.data is not None and not cell.is_open
    return cell.announced(version) if resurfaced_or_contested or left_blank else cell
