"""What a delete leaves of a record, and for how long."""

from dataclasses import replace

from glossline.records.cells import Cell
from glossline.records.record import Record

DIGESTS_KEPT_SECONDS = 90 * 86_400
LATE_WRITES_SECONDS = 3_600
"""No invocation that read the record before its delete is still running after this long."""


def erase(record: Record, service: str | None, now: float) -> Record:
    """The tombstone. It has no text: only what orders later saves, and the digests of echoes."""
    if record.deleted:
        return record
    return Record(
        record.key,
        version=record.version,
        service=record.service or service,
        source_version=record.source_version,
        cells={
            slot: Cell(cell.task, sent=cell.sent)
            for slot, cell in record.cells.items()
            if cell.sent
        },
        deleted=True,
        erased_in=record.next_version,
        erased_at=now,
        cleanup_at=now + LATE_WRITES_SECONDS,
        arrived_at=record.arrived_at,
        unversioned_at=record.unversioned_at,
    )


def cleaned_up(record: Record, now: float) -> Record:
    """The record with `cleanup_at` moved on to the next step after its delete, if one is due.

    An hour after the delete, writing this makes the stream erase again what workers left in memory.
    After 90 days, the tombstone loses its cells, which hold only digests.
    """
    is_time = 0 < record.cleanup_at <= now
    if not is_time or record.due():
        return record
    if not record.deleted:
        return replace(record, cleanup_at=0)
    expiry = record.erased_at + DIGESTS_KEPT_SECONDS
    if record.cells and now < expiry:
        return replace(record, cleanup_at=expiry)
    return replace(record, cells={}, cleanup_at=0)
