"""Restoring an export onto a record that the stack already holds, which loses nothing by it.

| The stack's cell | It takes from the export |
|---|---|
| Has been corrected, approved or released here | Nothing |
| Has the exported value as the caller's, as after a plain import | That value's true owner |
| Has no correction | The correction. It is stale if the source has changed, or set aside. |
| Has no machine's value for its source | The machine's value, if that is for the same source |
"""

from glossline.config.root import Config
from glossline.records.cells import Cell, Slot, Task
from glossline.records.echoes import echo_digest, echo_digests
from glossline.records.lists.set_aside import set_aside_in
from glossline.records.record import Record
from glossline.records.saves import partial
from glossline.records.saves.dependents.following import follow, merge


def filled_from(record: Record, exported: Record, config: Config) -> Record:
    """The record, with the export's corrections, approvals and machine values that it lacks."""
    type_config = config.type(record.key.type)
    exported = _with_sources_of(record, exported, config)
    # Extracted values come first, as they decide what the cells that are made from them can take.
    record = follow(record, _with_values_of(exported, record, [Task.EXTRACT]), type_config)
    with_texts = {slot: record.cells[slot] for slot in map(Slot, record.translated_values)}
    exported = follow(exported, exported.with_cells(with_texts), type_config)
    return _with_set_aside(_with_values_of(exported, record, list(Task)), exported)


def _with_values_of(exported: Record, record: Record, tasks: list[Task]) -> Record:
    """The record, with what the cells of these tasks take from the export."""
    cells = {}
    for slot, exported_cell in exported.cells.items():
        if exported_cell.task in tasks and exported_cell.held and not exported_cell.shows_caller:
            # Both records have the same leaves now, though twins may have other ids in each.
            field = record.named(exported.name(slot.field))
            own_slot = record.find(field, slot.language)
            if own_slot and record.cells[own_slot].task:
                cells[own_slot] = _filled(record.cells[own_slot], exported_cell)
            elif not own_slot and exported_cell.editor:
                # The language is no longer wanted here, but a person's text is never dropped.
                corrected = Cell(
                    exported_cell.task, editor=exported_cell.editor, input=exported_cell.input
                )
                cells[Slot(field, slot.language)] = corrected
    return record.with_cells(cells)


def continued_from(record: Record, version: int) -> Record:
    """The record, with its versions going on from the export's.

    Consumers hold that version, and ignore any patch with a lower one.
    """
    if version <= record.version:
        return record
    announced = {
        slot: cell._replace(announced_in=version + 1)
        for slot, cell in record.cells.items()
        if cell.announced_in == record.next_version
    }
    return record.with_cells(announced).updated(version=version)


def _with_sources_of(record: Record, exported: Record, config: Config) -> Record:
    """The export as it would be after the saves that the record has had since."""
    # A partial save that sets no part is completed with all of the record's own sources.
    sources = partial.completed(record, partial.empty_save(record), config, parts=()).save
    type_config = config.type(record.key.type)
    return merge(exported, sources, type_config, record.base_language, keeps=lambda slot: True)


def _filled(cell: Cell, exported: Cell) -> Cell:
    """The cell, with the exported correction, approval or machine value that it lacks.

    A cell that an editor has touched here takes nothing. The module's table has all the cases.
    """
    if cell.editor or cell.approval or cell.history:
        return cell
    assert exported.held
    exported_digest = echo_digest(exported.held.data)
    # A plain import made the exported value the caller's. Give it back to its true owner.
    if cell.caller and exported_digest in echo_digests(cell.caller.data):
        sent = cell.sent if exported_digest in cell.sent else (exported_digest, *cell.sent)
        cell = cell._replace(
            caller=exported.caller, forced=exported.forced, saved=exported_digest, sent=sent
        )
    if exported.editor:
        return cell._replace(editor=exported.editor, approval=exported.approved, reopened_at=None)
    is_current = exported.held.input == cell.input
    has_its_own = cell.machine is not None and cell.machine.input == cell.input
    if is_current and cell.reopened_at is None and (exported.approved or not has_its_own):
        return cell._replace(machine=exported.machine, approval=exported.approved, blocker=None)
    return cell


def _with_set_aside(record: Record, exported: Record) -> Record:
    """Add the export's set-aside corrections, unless the cell was edited or its item is back."""
    for slot, correction in set_aside_in(exported):
        cell = record.cells.get(slot, Cell(slot.task))
        if cell.set_aside or cell.history or slot.field in record.leaves:
            continue
        cell = cell.knowing(echo_digest(correction.data))
        record = record.with_cells({slot: cell._replace(set_aside=correction)})
        if removed := exported.removed_leaves.get(slot.field):
            record = record.updated(removed_leaves={slot.field: removed, **record.removed_leaves})
    return record
