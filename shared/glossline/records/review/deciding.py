"""What an editor does to a cell: approve it, correct it, or take either back."""

from typing import Any, NamedTuple

from glossline.errors import Conflict, Invalid, NotFound
from glossline.records.cells import Action, Approval, Cell, Owner, Slot, Task, Value
from glossline.records.leaves import public_id, top_field
from glossline.records.record import Record
from glossline.records.review import history
from glossline.records.review.history import Signature
from glossline.text.values import digest


class Shown(NamedTuple):
    """What an editor was shown. A decision is about this, and about nothing that came later."""

    item: str | None
    """The id of a leaf. None for a top-level field."""
    source: str
    value: str


Seen = Shown | int
"""What was shown, or only the version of the record that was read."""


def shown(record: Record, slot: Slot) -> Shown:
    cell = record.cells[slot]
    value = digest([cell.held.data] if cell.held else [])
    return Shown(public_id(slot.field) or None, cell.input, value)


def cell_meant(record: Record, name: str, language: str | None, item: str | None = None) -> Slot:
    """The slot that an editor means. A leaf is found by `item`, if given, wherever it is now."""
    field = record.leaf_with_id(item) if item else record.named(name)
    if field is None:
        message = f"The item that was {name} has been removed or rewritten"
        raise NotFound("no_such_cell", message)
    slot = record.find(field, language)
    if slot:
        slot = record.extracted_slot(slot)
        cell = record.cells[slot]
        # A language that has become the source may still have a correction set aside, to release.
        if not (cell.task or cell.set_aside):
            raise _not_editable(record, slot)
        if cell.wanted or cell.held or cell.set_aside or cell.history:
            return slot
    if language is None and any(s.field == field and s.language for s in record.cells):
        raise Invalid("invalid", f"language: is required, because {name} is translated")
    missing = f"{name} in {language}" if language else name
    raise NotFound("no_such_cell", f"{record.key} has no {missing}")


def correct(record: Record, slot: Slot, data: Any, seen: Seen, signature: Signature) -> Record:
    """The record with an editor's value in the cell. Raises Conflict if `seen` is out of date."""
    cell = record.cells[slot]
    if not cell.task:
        raise _not_editable(record, slot)
    if not (cell.wanted or cell.held):
        raise NotFound("no_such_cell", f"{record.name(slot.field)} is not there to be corrected")
    # A repeated request, or a colleague's same correction, leaves nothing to do.
    is_stored = cell.editor and (cell.editor.data, cell.editor.input) == (data, cell.input)
    is_same_source = not isinstance(seen, Shown) or seen.source == cell.input
    if is_stored and is_same_source:
        return record
    _check_seen(record, slot, seen)
    corrected = _answered(cell)._replace(editor=Value(data, Owner.EDITOR, cell.input, signature.by))
    changed = _changed(record, slot, corrected, Action.CORRECT, signature)
    return _with_row_reopened(changed, before=cell)


def release(record: Record, slot: Slot, seen: Seen, signature: Signature) -> Record:
    """Remove a correction. The caller's or machine's value returns, and is redone if outdated."""
    cell = record.cells[slot]
    if not (cell.editor or cell.set_aside):
        if isinstance(seen, int) and slot.field in record.leaves:
            _check_released_since(record, slot, seen)
        return record
    _check_seen(record, slot, seen)
    released = cell._replace(editor=None, set_aside=None)
    return _changed(record, slot, released, Action.RELEASE, signature)


def approve(record: Record, slot: Slot, seen: Seen, signature: Signature) -> Record:
    """Accept a machine's value, or confirm that a person's stale one fits today's source."""
    cell = record.cells[slot]
    _check_seen(record, slot, seen)
    if cell.approved:
        return record
    name = record.name(slot.field)
    if not cell.held or (cell.shows_machine and cell.stale):
        raise Conflict("no_value", f"{name} has no value for its current source")
    if not (cell.shows_machine or cell.stale):
        message = f"{name} is the {cell.held.owner}'s own value, which needs no approval"
        raise Invalid("needs_no_approval", message)
    approval = Approval(signature.by, signature.at, cell.held, cell.input)
    approved = _answered(cell)._replace(approval=approval)
    return _changed(record, slot, approved, Action.APPROVE, signature)


def unapprove(record: Record, slot: Slot, seen: Seen, signature: Signature) -> Record:
    """Withdraw an approval. The value's doubts are back, and so is its staleness."""
    cell = record.cells[slot]
    _check_seen(record, slot, seen)
    if not cell.approval:
        return record
    return _changed(record, slot, cell._replace(approval=None), Action.UNAPPROVE, signature)


def undo(record: Record, slot: Slot, number: int, editor: str) -> Record:
    """The record with change `number` undone, which must be the cell's latest and `editor`'s."""
    cell = history.undone(record.cells[slot], number, editor)
    undone = record.with_cells({slot: cell})
    if cell.task is Task.EXTRACT and cell.blocked_by:
        # The correction had reopened the rest of a failed row, which now fails again.
        return undone.with_blocker(record.open_cells(Task.EXTRACT), cell.blocked_by)
    return undone


def purge_history(record: Record, only: Slot | None = None) -> Record:
    """Forget the earlier values of one cell, or of all. Current corrections stay."""
    slots = [only] if only else list(record.cells)
    return record.with_cells({slot: record.cells[slot]._replace(history=()) for slot in slots})


def _check_seen(record: Record, slot: Slot, seen: Seen) -> None:
    """Raise Conflict if the cell or its source has changed since the editor read it."""
    cell = record.cells[slot]
    if isinstance(seen, Shown):
        now = shown(record, slot)
        if seen.source != now.source:
            raise Conflict("changed", "the source has changed since it was shown")
        if seen.value != now.value:
            raise Conflict("changed", "the value has changed since it was shown")
    elif cell.version > seen:
        # Leases and other cells move the record's version too, so only the cell's own counts.
        message = f"version: the cell or its source changed in version {cell.version}"
        raise Conflict("changed", message)


def _check_released_since(record: Record, slot: Slot, seen: int) -> None:
    """Raise Conflict if the cell has changed since version `seen`, unless it was released last.

    A release of `steps[0]` that finds no correction is either a repeat, or its item has moved.
    """
    last = history.last_change(record.cells[slot])
    is_repeat = last and last.action is Action.RELEASE and last.number > seen
    if not is_repeat:
        _check_seen(record, slot, seen)


def _not_editable(record: Record, slot: Slot) -> Invalid:
    name, whole = record.name(slot.field), top_field(slot.field)
    if whole in record.translated_values:
        return Invalid("not_editable", f"{name} is extracted as a part of {whole}: correct {whole}")
    return Invalid("not_editable", f"{name} is the caller's own text: change it with a save")


def _answered(cell: Cell) -> Cell:
    """End a `reprocess` or `force_update` that is under way, as a person has given the answer."""
    return cell._replace(forced=cell.forced and cell.machine is not None, reopened_at=None)


def _changed(
    record: Record, slot: Slot, cell: Cell, action: Action, signature: Signature
) -> Record:
    """The record with an editor's new cell, and with that change in the cell's history."""
    before = record.cells[slot]
    cell = history.recorded(before, cell, action, signature, record.next_version)
    if cell.editor != before.editor:
        # At once, so that a second decision in the same request sees that the cell has changed.
        cell = cell._replace(version=record.next_version)
    return record.with_cells({slot: cell})


def _with_row_reopened(record: Record, before: Cell) -> Record:
    """Extracted fields fail together. Once people have filled those at fault, the rest reopen."""
    failure = before.blocked_by
    if failure is None or failure.task is not Task.EXTRACT or not failure.findings:
        return record
    at_fault = {Slot(finding.field or "") for finding in failure.findings}
    failed = [slot for slot, cell in record.cells.items() if cell.blocked_by == failure]
    are_all_filled = all(slot in record.cells and slot not in failed for slot in at_fault)
    return record.with_blocker(failed, None) if are_all_filled else record
