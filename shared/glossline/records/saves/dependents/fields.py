"""Extracted fields that build on other extracted fields, which are called their upstream.

The input hash of such a cell has two parts: the hash of the record's text, and then a digest of
its upstream values. The second part is written only when the text or one of those values changes.
So a cell that an earlier release stored without it stays as it is, and nothing is spent on it.
"""

from collections.abc import Sequence
from typing import Any

from glossline.config.root import TypeConfig
from glossline.records.cells import EMPTY, Cell, Slot, Task
from glossline.records.planning import EMPTY_SOURCE
from glossline.records.record import Record
from glossline.text.values import digest

_SEPARATOR = "+"


def text_hash_of(input_hash: str) -> str:
    """An input hash without the digest of the upstream values."""
    return input_hash.partition(_SEPARATOR)[0]


def settled_values(record: Record, type_config: TypeConfig) -> dict[str, Any]:
    """The extracted values that stay, so that the model must make its answer fit them.

    While a field's upstream is being extracted again, its value is left out, unless it is a
    person's and not stale, or holds a category's attributes. A size that was given for a lamp must
    not make the model take a new text, about a chair, for a lamp.
    """
    known = record.known_fields()
    # Attributes such as `specs` stay, because the model chooses a category without seeing them.
    attribute_fields = type_config.extract.category_of if type_config.extract else {}
    for field, upstream in type_config.depends_on.items():
        cell = record.cells.get(Slot(field), EMPTY)
        is_current_and_a_persons = not (cell.stale or cell.shows_machine)
        stays = is_current_and_a_persons or field in attribute_fields
        is_upstream_open = any(name not in known for name in upstream)
        if is_upstream_open and not stays:
            known.pop(field, None)
    return known


def with_fields_following(old: Record, new: Record, type_config: TypeConfig) -> Record:
    """`new`, with each extracted field updated for the fields it depends on (its upstream).

    Upstream fields go first. A change there outdates the field, and a failure there fails it too.
    """
    extracted = [slot for slot, cell in new.cells.items() if cell.task is Task.EXTRACT]
    for slot in extracted:
        if slot.field not in type_config.depends_on:
            new = _without_ended_value(old, new, slot)
    for field, upstream in type_config.depends_on.items():
        slot = Slot(field)
        if slot in extracted:
            new = _with_upstream_hashed(old, new, slot, upstream)
            new = _without_mended_failure(old, new, slot)
            new = _with_upstream_failure(new, slot, upstream)
            new = _without_ended_value(old, new, slot)
    return new


def _without_ended_value(old: Record, new: Record, slot: Slot) -> Record:
    """Drop an outdated value that this write would drop anyway, so that nothing builds on it."""
    cell = new.cells[slot]
    if not cell.is_outdated:
        return new
    return new.with_cells({slot: cell.without_what_has_ended(old.cells.get(slot, EMPTY))})


def _with_upstream_hashed(old: Record, new: Record, slot: Slot, upstream: Sequence[str]) -> Record:
    """Put the upstream fields' values into a cell's input hash, if they or the text changed.

    A machine's value for replaced upstream values is dropped, and an earlier failure is lifted.
    """
    old_cell, cell = old.cells.get(slot, EMPTY), new.cells[slot]
    old_values, new_values = _current_values(old, upstream), _current_values(new, upstream)
    is_replaced = _shown_values(old, upstream) != _shown_values(new, upstream)
    if cell.input == old_cell.input and new_values == old_values and not is_replaced:
        return new

    input_hash = text_hash_of(cell.input)
    if new_values:
        input_hash += _SEPARATOR + digest(new_values, size=6)
    # If the upstream only gained values, a person's earlier value here does not become stale.
    only_gained_values = all(item in new_values.items() for item in old_values.items())
    not_rehashed = Cell(machine=old_cell.machine) if only_gained_values else old_cell
    cell = cell.rehashed(cell.input, input_hash, apart_from=not_rehashed)._replace(input=input_hash)
    if is_replaced and cell.is_outdated:
        # Attributes of a lamp must never be read beside the category "Chairs".
        cell = cell._replace(machine=None)
    followed = new.with_cells({slot: cell})

    # A new input lifts an earlier failure, for all the fields that failed together.
    failure = cell.blocker
    is_earlier_failure = failure and failure == old_cell.blocker and failure.code != EMPTY_SOURCE
    if is_earlier_failure and new_values != old_values:
        failed = [other for other, each in new.cells.items() if each.blocker == failure]
        return followed.with_blocker(failed, None)
    return followed


def _without_mended_failure(old: Record, new: Record, slot: Slot) -> Record:
    """Reopen the extracted fields that failed over a person's value here, once that changes."""
    before = old.cells.get(slot, EMPTY)
    is_persons = before.editor or before.shows_caller
    if not is_persons or before.shown == new.cells[slot].shown:
        return new
    failed = [
        other
        for other, cell in new.cells.items()
        if cell.task is Task.EXTRACT and cell.blocker and cell.blocker.field == slot.field
    ]
    return new.with_blocker(failed, None)


def _with_upstream_failure(record: Record, slot: Slot, upstream: Sequence[str]) -> Record:
    """An open cell fails with its upstream, or is skipped with it: it could only wait for ever."""
    for field in upstream:
        blocker = record.cells.get(Slot(field), EMPTY).blocked_by
        if blocker and record.cells[slot].is_open:
            return record.with_blocker([slot], blocker)
    return record


def _shown_values(record: Record, fields: Sequence[str]) -> dict[str, Any]:
    held = {field: record.cells.get(Slot(field), EMPTY).held for field in fields}
    return {field: value.data for field, value in held.items() if value}


def _current_values(record: Record, fields: Sequence[str]) -> dict[str, Any]:
    """The values that readers see, without a machine's that only stays until it is replaced."""
    shown = _shown_values(record, fields)
    return {field: shown[field] for field in shown if not record.cells[Slot(field)].is_outdated}
