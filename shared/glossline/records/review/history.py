"""A cell's history: what editors did to it, and undoing that."""

from typing import NamedTuple

from glossline import limits
from glossline.errors import Conflict
from glossline.records.cells import Action, Approval, Cell, Earlier, HistoryEntry, Owner, Value
from glossline.text.values import digest, json_size

# The current correction and the one that it replaced are kept whatever their size.
_ALWAYS_KEPT = 2


class Signature(NamedTuple):
    """Who makes a change, and when."""

    by: str
    at: float
    via: str | None = None
    """The client's label for the changes that came together, such as those of one file."""


def recorded(before: Cell, after: Cell, action: Action, signature: Signature, version: int) -> Cell:
    """`after`, with the change from `before` in its history. `version` is the record's next."""
    history = _whole_history(before)
    # Numbers start from the record's version, so none is used again after a purge or an undo.
    number = max([version, *(entry.number + 1 for entry in history)])
    replaced = _entry_of(before.editor or before.set_aside, history)
    approval = before.approved
    earlier = Earlier(
        correction=replaced.number if replaced else None,
        beneath=_beneath(before),
        approval=(approval.by, approval.at) if approval else None,
        forced=before.forced,
        reopened_at=before.reopened_at,
    )
    data = after.editor.data if action is Action.CORRECT and after.editor else None
    entry = HistoryEntry(number, action, *signature, input=after.input, data=data, earlier=earlier)
    return after._replace(history=_bounded([*history, entry], earlier.correction))


def undone(cell: Cell, number: int, editor: str) -> Cell:
    """The cell as it was before one change, which must be the latest, and this editor's own."""
    entry = _undoable(cell, number, editor)
    earlier = entry.earlier
    assert earlier
    # An undone correction stays, so that undoing loses no text either.
    if entry.action is Action.CORRECT:
        marked = entry._replace(undone=True)
        history = tuple(marked if each is entry else each for each in cell.history)
    else:
        history = tuple(each for each in cell.history if each is not entry)
    correction = _correction(cell, earlier)
    if not cell.input:
        # The cell has no source to show a correction beside.
        return cell._replace(set_aside=correction, history=history)
    cell = cell._replace(editor=correction, approval=None, history=history)
    if earlier.beneath == _beneath(cell):
        cell = cell._replace(forced=earlier.forced, reopened_at=earlier.reopened_at)
    elif not cell.editor:
        # A save or a model has since replaced the value that was approved, or was being redone.
        return cell
    if earlier.approval and cell.held:
        cell = cell._replace(approval=Approval(*earlier.approval, cell.held, cell.input))
    return cell


def corrections(cell: Cell) -> list[HistoryEntry]:
    """The values that editors gave a cell, newest first."""
    return [entry for entry in reversed(_whole_history(cell)) if entry.action is Action.CORRECT]


def current_entry(cell: Cell) -> HistoryEntry | None:
    """The entry of the correction that the cell has now."""
    return _entry_of(cell.editor, _whole_history(cell))


def last_change(cell: Cell) -> HistoryEntry | None:
    """The latest change that has not been undone."""
    return next((entry for entry in reversed(cell.history) if not entry.undone), None)


def _undoable(cell: Cell, number: int, editor: str) -> HistoryEntry:
    """The history entry with this number. Raises Conflict, saying why, if it cannot be undone."""
    entry = next((each for each in cell.history if each.number == number), None)
    latest = last_change(cell)
    if entry is None or entry.earlier is None or entry.undone or latest is None:
        cause = "That change has been undone, or is no longer in the history."
    elif entry is not latest:
        cause = f"{latest.by} has changed this value since."
    elif entry.by != editor:
        cause = f"That change is {entry.by}'s."
    elif entry.input != cell.input:
        cause = "The source has changed since."
    else:
        return entry
    raise Conflict("cannot_undo", cause)


def _correction(cell: Cell, earlier: Earlier) -> Value | None:
    """The correction that the cell had before a change. Raises Conflict if it is forgotten."""
    if earlier.correction is None:
        return None
    for entry in cell.history:
        if entry.number == earlier.correction:
            return _value_of(entry)
    raise Conflict("cannot_undo", "The value from before that change is no longer in the history.")


def _value_of(entry: HistoryEntry) -> Value:
    return Value(entry.data, Owner.EDITOR, entry.input, entry.by)


def _entry_of(value: Value | None, history: tuple[HistoryEntry, ...]) -> HistoryEntry | None:
    given = (each for each in reversed(history) if each.action is Action.CORRECT)
    return next((each for each in given if not each.undone and _value_of(each) == value), None)


def _whole_history(cell: Cell) -> tuple[HistoryEntry, ...]:
    """The history, plus a made-up entry for a correction that it lacks, as after a purge."""
    value = cell.editor or cell.set_aside
    if value is None or _entry_of(value, cell.history):
        return cell.history
    number = max((entry.number + 1 for entry in cell.history), default=0)
    older = HistoryEntry(
        number, Action.CORRECT, value.author, at=None, via=None, input=value.input, data=value.data
    )
    return (*cell.history, older)


def _beneath(cell: Cell) -> str:
    """A digest of the values that lie under a correction."""
    values = [[value.data] if value else None for value in (cell.caller, cell.machine)]
    return digest(values, size=6)


def _bounded(history: list[HistoryEntry], replaced_number: int | None) -> tuple[HistoryEntry, ...]:
    """The history cut to its limits. Corrections and other changes are counted separately."""
    corrected = [entry for entry in history if entry.action is Action.CORRECT]
    others = [entry for entry in history if entry.action is not Action.CORRECT]
    # First the correction that was just replaced, however old, and then the newest.
    by_priority = sorted(
        corrected, key=lambda entry: (entry.number != replaced_number, -entry.number)
    )
    kept = {entry.number for entry in others[-limits.HISTORY_VALUES :]}
    size = 0
    for position, entry in enumerate(by_priority[: limits.HISTORY_VALUES]):
        size += json_size(entry.data)
        if position >= _ALWAYS_KEPT and size > limits.HISTORY_BYTES:
            break
        kept.add(entry.number)
    return tuple(entry for entry in history if entry.number in kept)
