"""The simulation's ports. They pass tests/aws/test_contracts.py, as the real ones do.

They add what only AWS has, such as a lagging index, and keep records as objects for speed.
"""

import math
from collections import Counter, defaultdict, deque
from itertools import count
from typing import NamedTuple

from glossline.errors import NotFound
from glossline.local import schema
from glossline.local.database import Database
from glossline.local.messaging import DeadLetterRule, LocalQueues
from glossline.local.tables import SqliteFailures
from glossline.ports.storage import (
    BACKFILL_COUNTS,
    Backfill,
    Backlog,
    DroppedFile,
    Due,
    OpenWork,
    add_counts,
)
from glossline.records.announcing import is_quiet
from glossline.records.record import Lane, Record


class StreamEntry(NamedTuple):
    position: int
    at: float
    old: Record
    new: Record


class FakeRecords:
    """`on_write(old, new)` hears of every write that lands."""

    def __init__(self, now, on_write=lambda old, new: None):
        self.items = {}
        self.stream = deque()
        self.entries_read = 0
        self._now = now
        self._on_write = on_write
        self._positions = count(1)
        self._due = {lane: {} for lane in Lane}
        self._cleanups = {}

    def get(self, key):
        return self.items.get(key) or Record(key)

    def get_many(self, keys):
        return iter([self.get(key) for key in keys])

    def put(self, old, new):
        stored = self.get(new.key)
        if stored.revision != old.revision:
            return None
        self.items[new.key] = new
        self._due[stored.lane].pop(new.key, None)
        if tasks := new.due():
            due = Due(new.key, tasks, min(new.work[task].since for task in tasks), new.payer)
            self._due[new.lane][new.key] = min(tasks.values()), due
        self._cleanups.pop(new.key, None)
        if new.cleanup_at:
            self._cleanups[new.key] = new.cleanup_at
        self.stream.append(StreamEntry(next(self._positions), self._now(), stored, new))
        self._on_write(stored, new)
        return new

    def keys(self, type_name, status, after, limit):
        return sorted(
            key
            for key, record in self.items.items()
            if key.type == type_name
            and key.id > (after or "")
            and (status is None or (record.exists and record.status is status))
        )[:limit]

    def random_keys(self, type_name, random):
        keys = self.keys(type_name, None, None, len(self.items))
        return ([key] for key in random.sample(keys, len(keys)))

    def keys_to_review(self, type_name, after, limit):
        keys = self.keys(type_name, None, after, len(self.items))
        return [key for key in keys if self.items[key].needs_review][:limit]

    def count(self, type_name, status):
        return len(self.keys(type_name, status, None, len(self.items)))

    def due(self, lane, now, start=0):
        entries = [entry for entry in self._due[lane].values() if start <= entry[0] <= now]
        return map(self._read, sorted(entries, key=lambda entry: entry[0]))

    def _read(self, entry):
        self.entries_read += 1
        return entry[1]

    def count_open(self, backfill):
        keys = [
            due.key for _, due in self._due[Lane.BULK].values() if due.payer.backfill == backfill
        ]
        return OpenWork.of(self.items[key].open_counts() for key in keys)

    def awaiting_cleanup(self, now, limit):
        return [key for key, at in self._cleanups.items() if at <= now][:limit]

    def next_due(self):
        """A clean-up that is months away does not count."""
        work = [at for lane in Lane for at, _ in self._due[lane].values()]
        soon = [at for at in self._cleanups.values() if at < self._now() + 86_400]
        return min([*work, *soon], default=None)

    def backlog(self, lane):
        opened = [due.since for _, due in self._due[lane].values()]
        return Backlog(len(opened), min(opened, default=None))

    def orphans_large_values(self, old, new):
        return False

    def clean(self, record):
        """Nothing is kept outside the record."""

    def read_change(self, change):
        old, new = change["OldImage"], change["NewImage"]
        return None if is_quiet(old, new) else (old, new)


def failure_table():
    database = Database(None)
    schema.prepare(database)
    return SqliteFailures(database)


class FakeMemory:
    """`left_by` reads an index, and `glance` a replica. Both are `lag` seconds behind."""

    def __init__(self, now, lag=0.0, is_old=False):
        self.entries = {}
        self._now = now
        self._lag = lag
        self._is_old = is_old
        self._indexed_at = {}
        self._replaced = defaultdict(list)

    def recall(self, keys):
        return {key: self.entries[key] for key in keys if key in self.entries}

    def glance(self, keys):
        def seen(key):
            earlier = (entry for until, entry in self._replaced[key] if until > self._now())
            return next(earlier, self.entries.get(key))

        return {key: entry for key in keys if (entry := seen(key))}

    def remember(self, entries):
        for key, entry in entries.items():
            if key not in self.entries or self.entries[key].origin != entry.origin:
                self._indexed_at[key] = self._now() + self._lag
            self.discard([key])
            self.entries[key] = entry

    def remember_unless_taken(self, entries):
        held = self.recall(entries)
        taken = [key for key in held if held[key].origin != entries[key].origin]
        self.remember({key: entry for key, entry in entries.items() if key not in taken})
        return taken

    def predates_markers(self):
        return self._is_old

    def discard(self, keys):
        for key in keys:
            self._replaced[key].append((self._now() + self._lag, self.entries.pop(key, None)))

    def left_by(self, origin):
        mine = (key for key, entry in self.entries.items() if entry.origin == origin)
        return [key for key in mine if self._indexed_at[key] <= self._now()]


class FakeLedger:
    def __init__(self):
        self.totals = defaultdict(Counter)
        self._tokens = set()
        self._backfills = {}

    def add(self, account, counts, token):
        if token not in self._tokens:
            self._tokens.add(token)
            add_counts(self.totals[account], counts)

    def between(self, first_day, last_day):
        return {a: dict(c) for a, c in self.totals.items() if first_day <= a.day <= last_day}

    def note_backfill(self, backfill_id, **facts):
        counts = {name: facts.pop(name, 0) for name in BACKFILL_COUNTS}
        known = self._backfills.get(backfill_id) or Backfill(backfill_id, **facts)
        facts |= {name: getattr(known, name) + count for name, count in counts.items()}
        facts |= {"started_at": known.started_at}
        self._backfills[backfill_id] = known._replace(**facts)

    def backfills(self, only_id=None):
        return [each for each in self._backfills.values() if only_id in (None, each.id)]


class FakeAudits:
    def __init__(self):
        self.by_type = defaultdict(dict)

    def find(self, type_name, places):
        audits = self.by_type[type_name]
        return {place: audits[place] for place in places if place in audits}

    def put(self, type_name, audits):
        self.by_type[type_name] |= {audit.place: audit for audit in audits}

    def discard(self, type_name, places):
        for place, audit in self.find(type_name, places).items():
            if audit.is_right is None:
                del self.by_type[type_name][place]

    def waiting(self, type_name, prefix="", after=""):
        for place, audit in sorted(self.by_type[type_name].items()):
            if audit.is_right is None and place.startswith(prefix) and place > after:
                yield audit

    def judged(self, type_name):
        return [audit for audit in self.by_type[type_name].values() if audit.is_right is not None]


class FakeInbox:
    def __init__(self):
        self.files = {}
        self._progress = {}

    def drop(self, name, content):
        file = DroppedFile(name, None)
        self.files[file] = content
        return file

    def lines(self, file, offset):
        if file not in self.files:
            raise NotFound("not_found", f"{file.name} is gone")
        for line in self.files[file][offset:].splitlines(keepends=True):
            offset += len(line)
            yield line, offset

    def remove(self, file):
        self.files.pop(file, None)

    def progress(self, file):
        return self._progress.get(file)

    def note_progress(self, file, progress):
        self._progress[file] = dict(progress)


class FakeBus:
    """Puts each envelope on the queues whose rules match it, and hands it to `on_event`."""

    def __init__(self, rules, send, on_event=lambda envelope: None):
        self._rules = rules
        self._send = send
        self._on_event = on_event

    def publish(self, events):
        for event in events:
            self.put(
                {"source": "glossline", "detail-type": type(event).__name__}
                | {"detail": event.detail()}
            )
        return []

    def put(self, envelope):
        self._on_event(envelope)
        for pattern, queue in self._rules:
            if _matches(pattern, envelope):
                self._send(queue, envelope)


def _matches(pattern, value):
    if isinstance(pattern, list):
        return value in pattern
    return all(name in value and _matches(part, value[name]) for name, part in pattern.items())


class QueueSettings(NamedTuple):
    visibility: float
    retention: float
    redrive: DeadLetterRule | None


class FakeQueues(LocalQueues):
    """Adds SQS's retention and whole seconds. `on_change(queue)` wakes a poller."""

    def __init__(self, now, settings, on_change=lambda queue: None):
        super().__init__(now, {queue: s.redrive for queue, s in settings.items() if s.redrive})
        self.settings = settings
        self._on_change = on_change

    def named_by(self, arn):
        return arn

    def receive(self, queue, limit, hidden=30):
        oldest = self._now() - self.settings[queue].retention
        kept = []
        while len(kept) < limit and (some := super().receive(queue, limit - len(kept), hidden)):
            self.delete(queue, [delivery for delivery in some if delivery.sent_at < oldest])
            kept += [delivery for delivery in some if delivery.sent_at >= oldest]
        return kept

    def delay(self, queue, delays):
        super().delay(queue, {delivery: math.ceil(s) for delivery, s in delays.items()})
        self._on_change(queue)

    def _add(self, queue, number, message):
        super()._add(queue, number, message)
        self._on_change(queue)
