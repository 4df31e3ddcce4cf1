"""What every write derives: withdrawn values, the next patch, versions, and when work is due."""

from dataclasses import replace

from glossline.records.cells import EMPTY, Cell, Slot, Task
from glossline.records.lists.set_aside import with_new_items_doubted
from glossline.records.patch_entries import announced_together, found_differently
from glossline.records.record import Lane, Record, Work
from glossline.records.snapshot import respelt_cells
from glossline.records.timing import Timing


def settle(old: Record, new: Record, now: float, timing: Timing) -> Record:
    """The edited copy `new`, ready to store: with its version, patch cells and scheduled work.

    A write that readers would not notice keeps the version, and only counts as a repeat.
    """
    version = _next_version(old, new)
    # A write that only takes or frees a lease has the cells that were settled last time.
    if not new.deleted and new.cells is not old.cells:
        new = new.updated(cells=_settled_cells(old, new))
    if old.version > 0 and _is_repeat(old, new):
        return new.updated(repeats=old.repeats + 1, updated_at=now)
    scheduled = {task: _schedule(old, new, task, now, timing) for task in Task}
    work = {task: each for task, each in scheduled.items() if each}
    backfill = new.backfill if work else None
    return new.updated(version=version, repeats=0, work=work, backfill=backfill, updated_at=now)


def fresh_tasks(old: Record, new: Record) -> list[Task]:
    """The tasks that need a new request: they have new work, or moved to the live lane."""
    promoted = old.lane is Lane.BULK and new.lane is Lane.LIVE
    return [
        task for task in Task if _asks_anew(old, new, task) or (promoted and new.open_cells(task))
    ]


def in_lane(old: Record, new: Record, lane: Lane, backfill: str | None = None) -> Record:
    """Put new work in a lane. Live work that is still open is never moved to the bulk lane."""
    if not any(_asks_anew(old, new, task) for task in Task):
        return new
    if old.lane is Lane.LIVE and old.due():
        lane, backfill = Lane.LIVE, None
    return new.updated(lane=lane, backfill=backfill)


def _next_version(old: Record, new: Record) -> int:
    """Only a restore gives `new` a higher version than `old` has."""
    return max(old.next_version, new.next_version)


def _asks_anew(old: Record, new: Record, task: Task) -> bool:
    """Whether a cell is open now that was not, or was open for another input."""
    return not new.open_cells(task).items() <= old.open_cells(task).items()


def _is_repeat(old: Record, new: Record) -> bool:
    """Whether the write changes nothing that readers see.

    It only notes that a save arrived, or that a value we announced was saved back (an echo).
    """
    if old.work != new.work or old.cells.keys() != new.cells.keys():
        return False
    for slot, cell in new.cells.items():
        before = old.cells[slot]
        # An echo changes only `saved` and `awaited`.
        if cell != before and cell._replace(saved=before.saved, awaited=before.awaited) != before:
            return False
    return old == new.updated(
        cells=old.cells,
        correlation_id=old.correlation_id,
        arrived_at=old.arrived_at,
        unversioned_at=old.unversioned_at,
        partials=old.partials,
        saved_at=old.saved_at,
        cleanup_at=old.cleanup_at,
    )


def _settled_cells(old: Record, new: Record) -> dict[Slot, Cell]:
    """The new cells, stamped with the next version where this write affects them.

    `version` is set if the value, input or position changed; `announced_in` if consumers need it.
    """
    version = _next_version(old, new)
    # A save may spell a language in another way.
    old_cells = old.cells if old.cells.keys() <= new.cells.keys() else respelt_cells(old, new.cells)
    moved = {field for field, leaf in new.leaves.items() if old.leaves.get(field) != leaf}
    with_changed_twins = found_differently(old, new)
    cells = {}
    for slot, cell in {**new.cells, **with_new_items_doubted(old, new)}.items():
        old_cell = old_cells.get(slot, EMPTY)
        cell = cell.without_what_has_ended(old_cell)
        is_in_patch = cell.announced_in == version
        if cell != old_cell and (is_in_patch or _is_news(old, old_cell, cell)):
            cell = cell.announced(version)
        elif cell.announced_in and slot.field in with_changed_twins:
            # Its duplicates in the list changed, so the last patch may no longer lead to it.
            cell = cell.announced(version)
        # An editor who read `steps[0]` before it moved must not correct the item that is there now.
        if old_cell.held != cell.held or old_cell.input != cell.input or slot.field in moved:
            cell = cell._replace(version=version)
        cells[slot] = cell
    announced = [slot for slot, cell in cells.items() if cell.announced_in == version]
    for slot in announced_together(new, announced) & cells.keys():
        cells[slot] = cells[slot].announced(version)
    return cells


def _is_news(old_record: Record, old_cell: Cell, cell: Cell) -> bool:
    """Whether consumers must be told of a cell, because what they hold may differ from it."""
    is_source_text = not cell.task
    if is_source_text:
        # If it was a translation until now, consumers still hold its last patch.
        return bool(old_cell.task and old_cell.announced_in)
    # A delete is an event too: it made consumers drop every value of the record.
    had_event = cell.announced_in or old_record.erased_in
    if not had_event and _is_as_saved(cell):
        return False  # Consumers have what their own service saved.
    has_closed = old_cell.is_open and not cell.is_open
    return has_closed or _seen_by_readers(old_cell) != _seen_by_readers(cell)


def _is_as_saved(cell: Cell) -> bool:
    return cell.held == cell.caller and not cell.stale and not cell.differs_upstream


def _seen_by_readers(cell: Cell) -> tuple[object, ...]:
    # A machine's value is stale only while its cell is open, and `pending` says as much.
    is_stale = cell.stale and not cell.shows_machine
    return cell.held, cell.caller, is_stale, list(cell.doubts)


def _schedule(old: Record, new: Record, task: Task, now: float, timing: Timing) -> Work | None:
    """A task's work after this write, with the time at which the sweep should request it.

    None if no cell is open and no worker holds the lease. New work starts its attempts afresh.
    """
    work = new.work.get(task)
    leased = work is not None and work.lease is not None and work.lease.until > now
    if not new.open_cells(task):
        # A call may be in flight. If its cells reopen, the lease keeps a second call away.
        return replace(work, drafts={}, setback=None) if work and leased else None
    if work and not _asks_anew(old, new, task):
        # The sweep may have passed the old time for good, if the old payer's work must wait.
        return work if old.payer == new.payer else replace(work, due_at=max(work.due_at, now))
    # Live work is requested at once by whoever opens it; bulk work waits for the sweep.
    due_at = now + timing.grace(Lane.LIVE) if new.lane is Lane.LIVE else now
    if work and (leased or old.open_cells(task)):
        # A translation's drafts are each for one text, which a newer save may have left alone.
        drafts = work.drafts if task is Task.TRANSLATE else {}
        return Work(work.since, due_at, lease=work.lease, alone=work.alone, drafts=drafts)
    return Work(now, due_at)
