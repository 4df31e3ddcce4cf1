"""Taking a record back to what a backup of the table holds."""

from glossline.records.cells import EMPTY, Cell
from glossline.records.record import Lane, Record
from glossline.records.settling import in_lane


def is_erased_since(backup: Record, current: Record) -> bool:
    """Whether the record was deleted after the backup, even if it has been saved again since."""
    return current.erased_at > backup.erased_at


def rolled_back(backup: Record, current: Record) -> Record:
    """The backup's content, as the next version of the current record.

    Versions go on rising, because consumers ignore a patch that is older than their last. `current`
    stays as it is if either was deleted, or if it only finished the backup's open work.
    """
    if not current.version:
        return backup.updated(work={}, lane=Lane.BULK, backfill=None, storage=None)
    if backup.deleted or is_erased_since(backup, current) or _was_only_filled(backup, current):
        return current
    cells = {
        slot: _with_values_of(cell, current.cells.get(slot, EMPTY))
        for slot, cell in backup.cells.items()
    }
    for slot, cell in current.cells.items():
        if slot not in cells and cell.must_be_kept:
            cells[slot] = cell.emptied()._replace(set_aside=None)
    restored = backup.updated(
        cells=cells,
        version=current.version,
        repeats=current.repeats,
        work=current.work,
        lane=current.lane,
        backfill=current.backfill,
        cleanup_at=current.cleanup_at,
        updated_at=current.updated_at,
        storage=current.storage,
    )
    return in_lane(current, restored, Lane.BULK)


def _was_only_filled(backup: Record, current: Record) -> bool:
    """Whether nothing has happened since the backup, but for the work that was open in it."""
    if not backup.work or current.saved_at != backup.saved_at:
        return False
    for slot in backup.cells.keys() | current.cells.keys():
        then, now = backup.cells.get(slot, EMPTY), current.cells.get(slot, EMPTY)
        if (then.editor, then.caller, then.approval) != (now.editor, now.caller, now.approval):
            return False
        was_filled = then.machine is not None and not then.is_open
        if was_filled and then.machine != now.machine:
            return False
    return True


def _with_values_of(backup: Cell, current: Cell) -> Cell:
    """The backup's cell, with today's history and today's notes of what consumers were sent.

    So a later correction can still be read in the history, and a purged history stays purged.
    """
    return backup._replace(
        history=current.history,
        version=current.version,
        announced_in=current.announced_in,
        sent=current.sent,
        awaited=current.awaited,
    )
