"""Which records `proofread: auto` has read.

A stream is one type's work in one language, by one model, under one configuration.

| The stream | Is read |
|---|---|
| Could not be read in this worker's last 5 batches | 1 record in 12 |
| Is new: fewer than 100 of its records have been read | In full |
| Has had a fault, and fewer than 150 values have passed since | In full |
| Otherwise | 1 record in 12 |

This is a continuous sampling plan, as on a production line. The more faults a stream has, the
longer it stays under full reading, so about 1 value in 100 slips through at worst.

Workers do not coordinate. Each follows its own readings, and learns the others' from the ledger.
"""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from glossline.errors import Unavailable
from glossline.pipeline.spending import day_of
from glossline.ports.storage import HIGHEST, Ledger, add_counts

LEAST_SHARE = 1 / 12
_FIRST_RECORDS = 100
_CLEAN_VALUES = 150
_FAILED_BATCHES = 5

_DAY = 86_400
_REMEMBERED_DAYS = 30
# Workers that start a new stream together must soon see each other's part of its first records.
_RECHECK_SECONDS_WHEN_NEW = 1
_RECHECK_SECONDS = 300
# One counter holds the time of the last fault and, in its last three digits, the values that have
# passed since: `fault_at * 1000 + passed`. So the highest number written is the latest state.
_RUN_DIGITS = 1000


class Standing(NamedTuple):
    """What is known of one stream."""

    records: int = 0
    """How many have been read."""
    fault_at: int = 0
    """The time of the last fault in milliseconds, or 0."""
    passed: int = 0
    """Values that were read since then."""

    @property
    def first_records_left(self) -> int:
        return max(_FIRST_RECORDS - self.records, 0)

    @property
    def is_new(self) -> bool:
        return self.first_records_left > 0

    @property
    def is_suspect(self) -> bool:
        return self.fault_at > 0 and self.passed < _CLEAN_VALUES

    @property
    def share(self) -> float:
        return 1 if self.is_new or self.is_suspect else LEAST_SHARE


class Streams:
    """What this process knows of each stream, by the stream's name."""

    def __init__(self) -> None:
        self._standings: dict[str, Standing] = defaultdict(Standing)
        self._failed_batches = Counter[str]()
        self._lock = threading.Lock()
        self._today: Mapping[str, int] = {}
        self._today_read_at = -math.inf
        self._earlier_days: Mapping[str, int] = {}
        self._earlier_days_read_on = ""

    def standing(self, name: str) -> Standing:
        return self._standings[name]

    def draws(self, name: str, position: float) -> bool:
        """Whether to proofread a record. `position` is its lottery number, from 0 to 1."""
        if self._failed_batches[name] >= _FAILED_BATCHES:
            return position < LEAST_SHARE
        return position < self.standing(name).share

    def note_failed_batch(self, name: str) -> None:
        """Count a failed proofreading. After a few in a row, only the least share is tried."""
        with self._lock:
            self._failed_batches[name] += 1

    def catch_up(self, name: str, ledger: Ledger, now: float) -> None:
        """Update stream `name` with what other processes have proofread, as the ledger tells it.

        If the ledger cannot be read, a stream may seem new, and is then proofread in full.
        """
        is_new = self.standing(name).is_new
        pause = _RECHECK_SECONDS_WHEN_NEW if is_new else _RECHECK_SECONDS
        today = day_of(now)
        with suppress(Unavailable):
            if now >= self._today_read_at + pause:
                self._today_read_at = now
                self._today = _totals(ledger, today, today)
                self._learn(name, self._today)
            # A month of accounts is a long read, which a busy stream never needs.
            if self.standing(name).is_new and self._earlier_days_read_on != today:
                first_day = day_of(now - _REMEMBERED_DAYS * _DAY)
                self._earlier_days = _totals(ledger, first_day, day_of(now - _DAY))
                self._earlier_days_read_on = today
        self._learn(name, self._today, self._earlier_days)

    def note(
        self, name: str, now: float, *, records: int, values: int = 0, is_fault: bool = False
    ) -> dict[str, int]:
        """Add proofread records and values to a stream. Returns the counts for the ledger."""
        with self._lock:
            del self._failed_batches[name]
            old = self._standings[name]
            new = old._replace(records=old.records + records)
            if is_fault:
                # A new fault must count as the later one, even if the clock says otherwise.
                new = new._replace(fault_at=max(int(now * 1000), old.fault_at + 1), passed=0)
            elif old.is_suspect:
                new = new._replace(passed=min(old.passed + values, _CLEAN_VALUES))
            self._standings[name] = new
        counts = {_records_counter(name): records}
        if old.is_suspect or is_fault:
            # One number holds both: the fault's time, then three digits for the values passed.
            counts[_fault_counter(name)] = new.fault_at * _RUN_DIGITS + new.passed
        return counts

    def _learn(self, name: str, *periods: Mapping[str, int]) -> None:
        """Merge in the ledger's counts: keep the higher number of records, and the later fault."""
        records = sum(counts.get(_records_counter(name), 0) for counts in periods)
        newest = max(counts.get(_fault_counter(name), 0) for counts in periods)
        with self._lock:
            own = self._standings[name]
            in_ledger = divmod(newest, _RUN_DIGITS)
            fault_at, passed = max((own.fault_at, own.passed), in_ledger)
            self._standings[name] = Standing(max(own.records, records), fault_at, passed)


class PlannedStreams(Streams):
    """For an estimate, in which a record counts as read as soon as it is drawn.

    A file is estimated in parts. `earlier_records` is how many records the earlier parts had: they
    count as already read.
    """

    def __init__(self, earlier_records: int) -> None:
        super().__init__()
        self._earlier_records = earlier_records

    def draws(self, name: str, position: float) -> bool:
        """Whether a record would be proofread. Also counts the record as proofread."""
        standing = self.standing(name)
        expected = standing._replace(records=standing.records + self._earlier_records)
        self.note(name, now=0, records=1)
        return position < expected.share


def _records_counter(name: str) -> str:
    return f"records_{name}"


def _fault_counter(name: str) -> str:
    return f"{HIGHEST}fault_{name}"


def _totals(ledger: Ledger, first_day: str, last_day: str) -> Counter[str]:
    totals = Counter[str]()
    for counts in ledger.between(first_day, last_day).values():
        add_counts(totals, counts)
    return totals
