"""Checking a machine's extracted values again when the values beside them have changed."""

from typing import Any

from glossline.config.root import TypeConfig
from glossline.records.cells import Cell, Slot
from glossline.records.record import Record


def rechecked_row(type_config: TypeConfig, old: Record, new: Record) -> Record:
    """Reopen the extracted values whose checks against other fields now come out differently.

    With `salary_min <= salary_max`, a caller saves a minimum of 10000: the model's maximum of 8000
    is reopened. So is one that shows again when an editor's correction is released. If the model
    then answers null, or fails, it is asked once more when that minimum has gone.
    """
    row, old_row = new.known_fields(), old.known_fields()
    slots = [slot for slot in map(Slot, type_config.extracted) if slot in new.cells]
    by_machine = [slot for slot in slots if slot.field in row and new.cells[slot].shows_machine]
    filled = [slot for slot in by_machine if row[slot.field] is not None]
    # A machine's value is uncovered when the person's value that hid it has gone.
    is_uncovered = any(slot in old.cells and not old.cells[slot].shows_machine for slot in filled)
    has_checks = type_config.extract and type_config.extract.checks
    if not (is_uncovered or (has_checks and row != old_row)):
        return new

    reopened = {}
    for slot in slots:
        cell = new.cells[slot]
        if slot in by_machine and _must_be_asked_again(type_config, slot.field, cell, old_row, row):
            reopened[slot] = cell._replace(machine=None, blocker=None)
        elif _contradicted(cell):
            reopened[slot] = cell._replace(blocker=None)
    return new.with_cells(reopened)


def _contradicted(cell: Cell) -> bool:
    """Whether the cell failed because its row's values did not agree with each other."""
    findings = cell.blocked_by.findings if cell.blocked_by else ()
    return any(finding.code == "cross_field" for finding in findings)


def _must_be_asked_again(
    type_config: TypeConfig, field: str, cell: Cell, old_row: dict[str, Any], row: dict[str, Any]
) -> bool:
    """Whether a machine's value now fails the row's checks, or a withdrawn one now passes them.

    A value is withdrawn when null was stored in its place.
    """
    extract = type_config.extract
    # No check compares a category or its attributes with other fields, so a save needs no taxonomy.
    if extract and (field in extract.classify or field in extract.category_of):
        return False
    notes = cell.machine.notes if cell.machine else {}
    # A withdrawn value is null in the row, and is kept as the note `candidate`.
    if row[field] is None and "candidate" not in notes:
        return False
    # Few saves come this far, and the others must not pay for loading the schema compiler.
    from glossline.pipeline.workers.extract import extractor_for

    faults_of = extractor_for(type_config).check
    if row[field] is not None:
        return bool(faults_of(field, row[field], row))
    withdrawn = notes["candidate"]
    return bool(faults_of(field, withdrawn, old_row)) and not faults_of(field, withdrawn, row)
