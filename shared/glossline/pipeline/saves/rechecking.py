"""Checking a machine's extracted values again when the values beside them have changed."""

from typing import Any

from glossline.config.root import TypeConfig
from glossline.records.cells import Slot
from glossline.records.record import Record


def rechecked_row(type_config: TypeConfig, old: Record, new: Record) -> Record:
    """Withdraw, and so reopen, each machine value that the row's checks no longer allow.

    With `salary_min <= salary_max`, a model's maximum of 8000 cannot stay beside a minimum of 10000
    that a caller has just saved, nor come back from under a correction that is released.
    """
    row, before = _row(type_config, new), _row(type_config, old)
    machines = [
        field
        for field, data in row.items()
        if data is not None and new.cells[Slot(field)].shows_machine
    ]
    uncovered = any(
        Slot(field) in old.cells and not old.cells[Slot(field)].shows_machine for field in machines
    )
    has_checks = type_config.extract and type_config.extract.checks
    if not machines or not (uncovered or (has_checks and row != before)):
        return new
    # Few saves come this far, and the others must not pay for loading the schema compiler.
    from glossline.pipeline.workers.extract import extractor_for

    extractor = extractor_for(type_config)
    failed = (Slot(field) for field in machines if extractor.check(field, row[field], row))
    return new.with_cells({s: new.cells[s]._replace(machine=None, blocker=None) for s in failed})


def _row(type_config: TypeConfig, record: Record) -> dict[str, Any]:
    """The schema's fields that hold a value which no model is about to replace."""
    cells = ((field, record.cells.get(Slot(field))) for field in type_config.extracted)
    return {f: cell.held.data for f, cell in cells if cell and cell.held and not cell.unanswered}
