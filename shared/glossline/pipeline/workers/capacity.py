"""How much a worker may hold at a time. `bench/measures/largest.py` measures the result.

A live worker mostly waits for the model, so it is small. It passes what it cannot hold to the bulk
queue, whose worker is large.
"""

from glossline.records import work
from glossline.records.cells import Task
from glossline.records.record import Record

LARGE_MEGABYTES = 1024
# A load is in characters. While it is worked on, each takes up to 100 bytes.
SMALL_LOAD = 250_000
LARGE_LOAD = 4_000_000
_LOAD_OF_A_CELL = 100
# The checks keep most of a megabyte of data for each language that they meet.
_SMALL_LANGUAGES = 40


def load_of(record: Record) -> int:
    return record.weight + _LOAD_OF_A_CELL * len(record.cells)


def needs_large_worker(record: Record, task: Task) -> bool:
    """Whether the record is large, has many languages, or may have killed its last worker."""
    languages = {slot.language for slot in record.open_cells(task)}
    return (
        load_of(record) > SMALL_LOAD
        or len(languages) > _SMALL_LANGUAGES
        or work.is_suspect(record, task)
    )
