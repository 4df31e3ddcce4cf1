"""What every write derives: the next version, each cell's version, and when work is due."""

from dataclasses import replace

from glossline.records.cells import Cell, Task
from glossline.records.record import Lane, Record, Work
from glossline.records.timing import Timing


def settle(old: Record, new: Record, now: float, timing: Timing) -> Record:
    """Make the next version of `old` out of an edited copy."""
    version = old.next_version
    cells = {slot: _stamp(old.cells.get(slot), cell, version) for slot, cell in new.cells.items()}
    work = {task: w for task in Task if (w := _schedule(old, new, task, now, timing))}
    erased_at = now if new.erased_in == version else new.erased_at
    return replace(
        new, version=version, cells=cells, work=work, erased_at=erased_at, updated_at=now
    )


def fresh_tasks(old: Record, new: Record) -> list[Task]:
    """The tasks that no request in flight can be relied on for."""
    promoted = old.lane is Lane.BULK and new.lane is Lane.LIVE
    return [
        task for task in Task if _asks_anew(old, new, task) or (promoted and new.open_cells(task))
    ]


def in_lane(old: Record, new: Record, lane: Lane) -> Record:
    """Put new work in a lane. Live work that is still open is never moved to the bulk lane."""
    if not any(_asks_anew(old, new, task) for task in Task):
        return new
    return replace(new, lane=Lane.LIVE if old.lane is Lane.LIVE and old.due() else lane)


def _asks_anew(old: Record, new: Record, task: Task) -> bool:
    return not new.open_cells(task).items() <= old.open_cells(task).items()


def _stamp(before: Cell | None, cell: Cell, version: int) -> Cell:
    if cell is before or (before and before.held is cell.held and before.input == cell.input):
        return cell
    return replace(cell, version=version)


def _schedule(old: Record, new: Record, task: Task, now: float, timing: Timing) -> Work | None:
    work = new.work.get(task)
    leased = work is not None and work.lease is not None and work.lease.until > now
    if not new.open_cells(task):
        # A call may be in flight. If its cells reopen, the lease keeps a second call away.
        return replace(work, drafts={}, setback=None) if work and leased else None
    if work and not _asks_anew(old, new, task):
        return work
    # Live work is requested at once by whoever opens it; bulk work waits for the sweep.
    due_at = now + timing.grace(Lane.LIVE) if new.lane is Lane.LIVE else now
    if work and (leased or old.open_cells(task)):
        return Work(work.since, due_at, lease=work.lease, alone=work.alone)
    return Work(now, due_at)
