"""The value that an audit is about: the machine's, as it was made.

That value stays in its cell beneath a correction. So an audit still finds the mistakes that editors
have fixed. If it drew only the values that readers see, it would flatter the machine.
"""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from glossline.checks.proofreading import DOUBT_CODE
from glossline.pipeline.services import Services
from glossline.ports.audits import Audit
from glossline.records.cells import Cell, Slot, Value
from glossline.records.leaves import configured_as
from glossline.records.record import Key, Record
from glossline.records.review.reviewing import group_of
from glossline.text.lookups import batches
from glossline.text.values import digest


def machine_value(cell: Cell) -> Value | None:
    """The machine's answer to today's source, if it is on show or a person has replaced it."""
    if not (cell.machine and cell.held) or cell.is_open:
        return None
    return cell.machine if cell.machine.input == cell.held.input == cell.input else None


def was_right(cell: Cell) -> bool | None:
    """Whether people took the machine's value to be right. None if nobody has decided.

    An approval says yes. A person's own value says yes only if it equals the machine's.
    """
    if cell.shows_machine or not (cell.machine and cell.held):
        return True if cell.approved else None
    return digest(cell.held.data) == digest(cell.machine.data)


def place_of(record: Record, slot: Slot) -> str | None:
    """The value's sort key in the audit queue, or None if the cell has no value to audit.

    It is the language plus a digest, so the order has nothing to do with ids, age or doubts.
    """
    cell = record.cells.get(slot)
    value = machine_value(cell) if cell else None
    if value is None:
        return None
    made = value.input, value.author, value.notes.get("at"), value.notes.get("config")
    name = digest([record.key.id, slot.field, group_of(slot.language), made])
    return language_prefix(group_of(slot.language)) + name


def language_prefix(group: str) -> str:
    """How the places of one language's values start, or those of the extracted fields."""
    return f"{group}#"


def audit_of(record: Record, slot: Slot) -> Audit | None:
    """A waiting audit of the cell's value. None if the cell has no value to audit."""
    place, value = place_of(record, slot), record.cells[slot].machine
    if place is None or value is None:
        return None
    doubts = {doubt["code"] for doubt in value.notes.get("doubts", ())}
    return Audit(
        place,
        configured_as(slot.field),
        slot.language,
        week=_monday_of(value.notes.get("at")),
        config=value.notes.get("config"),
        model=value.author,
        doubted=bool(doubts - {DOUBT_CODE}),
        objected=DOUBT_CODE in doubts,
        id=record.key.id,
        cell=slot.field,
    )


class AuditedCell(NamedTuple):
    audit: Audit
    record: Record
    slot: Slot | None
    """None if the value has gone: its record was deleted, or its cell has a new source or value."""


def audited_cells(
    services: Services, type_name: str, audits: Iterable[Audit], at_a_time: int
) -> Iterator[AuditedCell]:
    """Each waiting audit with its cell. One whose record may not be read is left out."""
    for batch in batches(audits, at_a_time):
        keys = dict.fromkeys(Key(type_name, audit.id) for audit in batch if audit.id)
        records = {record.key.id: record for record in services.records.get_many(keys)}
        for audit in batch:
            if record := records.get(audit.id or ""):
                slot = record.find(audit.cell or "", audit.language)
                is_there = slot is not None and place_of(record, slot) == audit.place
                yield AuditedCell(audit, record, slot if is_there else None)


def _monday_of(at: Any) -> str | None:
    """The ISO date of the Monday of `at`'s week. None for an older value, which has no `at`."""
    try:
        day = date.fromisoformat(at[:10])
    except (TypeError, ValueError):
        return None
    return (day - timedelta(days=day.weekday())).isoformat()
