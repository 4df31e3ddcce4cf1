"""How much a worker may hold. `bench/measures/warm.py` and `largest.py` measure the result.

A live worker mostly waits for the model, so it is small. What it cannot hold goes to the bulk
queue, whose worker is large.
"""

from collections.abc import Set

from glossline.records.cells import Task
from glossline.records.record import Record

LARGE_MEGABYTES = 1024
# A load is in characters. While it is worked on, each takes up to 100 bytes, or 200 in a table.
SMALL_LOAD = {Task.TRANSLATE: 250_000, Task.EXTRACT: 125_000}
LARGE_LOAD = 4_000_000
_LOAD_OF_A_CELL = 100
# The checks keep about 1.5 MB for each language that they meet, for as long as the process lives.
SMALL_LANGUAGES = {Task.TRANSLATE: 32, Task.EXTRACT: 16}


def load_of(record: Record) -> int:
    return record.weight + _LOAD_OF_A_CELL * len(record.cells)


def languages_of(record: Record, task: Task) -> set[str]:
    """The languages whose data the checks load for this work. `auto` stands for one more."""
    targets = {slot.language for slot in record.open_cells(task) if slot.language}
    return {record.base_language, *targets}


def fits_small_worker(record: Record, task: Task, languages_met: Set[str] = frozenset()) -> bool:
    """Whether a small worker that has already met these languages can hold the record's work."""
    languages = languages_of(record, task) | languages_met
    return len(languages) <= SMALL_LANGUAGES[task] and load_of(record) <= SMALL_LOAD[task]
