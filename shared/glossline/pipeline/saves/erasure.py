"""Removing what a deleted record left outside its own item."""

from glossline.pipeline.services import Services
from glossline.records.record import Record


def erase_traces(services: Services, record: Record, until: float) -> None:
    """Runs with the delete, and again from the stream for whatever was still being written.

    The rows of failed tasks are left to the stream, which alone takes changes in order: by now the
    record may have been made again, and have failed again.
    """
    rows = services.failures.of(record.key)
    services.failures.write(delete=[row for row in rows if row.refused and row.at <= until])
    keys = services.memory.left_by(record.key)
    if not record.deleted:
        keys = [k for k, e in services.memory.recall(keys).items() if e.at <= record.erased_at]
    services.memory.discard(keys)
    services.records.clean(record)
