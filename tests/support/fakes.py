"""The ports in memory. They and the AWS adapters all pass tests/aws/test_contracts.py."""

import heapq
import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from glossline.errors import NotFound
from glossline.ports.messaging import Delivery
from glossline.ports.storage import Backlog, DroppedFile, Due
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
            self._due[new.lane][new.key] = min(tasks.values()), Due(new.key, tasks)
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

    def count(self, type_name, status):
        return len(self.keys(type_name, status, None, len(self.items)))

    def due(self, lane, now):
        entries = [entry for entry in self._due[lane].values() if entry[0] <= now]
        return (due for _, due in sorted(entries, key=lambda entry: entry[0]))

    def awaiting_cleanup(self, now, limit):
        return [key for key, at in self._cleanups.items() if at <= now][:limit]

    def next_due(self):
        """A clean-up that is months away does not count."""
        work = [at for lane in Lane for at, _ in self._due[lane].values()]
        soon = [at for at in self._cleanups.values() if at < self._now() + 86_400]
        return min([*work, *soon], default=None)

    def backlog(self, lane):
        opened = [
            min(self.items[key].work[task].since for task in due.tasks)
            for key, (_, due) in self._due[lane].items()
        ]
        return Backlog(len(opened), min(opened, default=None))

    def leaves_litter(self, old, new):
        return False

    def clean(self, record):
        """Nothing is kept outside the record."""

    def read_change(self, change):
        old, new = change["OldImage"], change["NewImage"]
        return None if is_quiet(old, new) else (old, new)


class FakeFailures:
    def __init__(self):
        self.rows = {}

    def write(self, put=(), delete=()):
        self.rows.update({row.id: row for row in put})
        for row in delete:
            self.rows.pop(row.id, None)

    def of(self, key):
        return [self.rows[id] for id in sorted(self.rows) if id[0] == str(key)]

    def refusals(self, keys):
        return [row for key in keys if (row := self.rows.get((str(key), "save")))]

    def count(self):
        return len(self.rows)

    def page(self, cursor, limit):
        ids = sorted(id for id in self.rows if not cursor or id > tuple(cursor))[:limit]
        return [self.rows[id] for id in ids], list(ids[-1]) if len(ids) == limit else None


class FakeMemory:
    """`left_by` reads an index, which is `lag` seconds behind."""

    def __init__(self, now, lag=0.0):
        self.entries = {}
        self._now = now
        self._lag = lag
        self._indexed_at = {}

    def recall(self, keys):
        return {key: self.entries[key] for key in keys if key in self.entries}

    def remember(self, entries):
        for key, entry in entries.items():
            if key not in self.entries or self.entries[key].origin != entry.origin:
                self._indexed_at[key] = self._now() + self._lag
            self.entries[key] = entry

    def discard(self, keys):
        for key in keys:
            self.entries.pop(key, None)

    def left_by(self, origin):
        mine = (key for key, entry in self.entries.items() if entry.origin == origin)
        return [key for key in mine if self._indexed_at[key] <= self._now()]


class FakeLedger:
    def __init__(self):
        self.totals = defaultdict(Counter)
        self._tokens = set()

    def add(self, account, counts, token):
        if token not in self._tokens:
            self._tokens.add(token)
            self.totals[account].update(counts)

    def between(self, first_day, last_day):
        return {a: dict(c) for a, c in self.totals.items() if first_day <= a.day <= last_day}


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
    dead_letters: str | None
    max_receives: int | None


@dataclass(slots=True)
class _Message:
    body: str
    sent_at: float
    visible_at: float
    receives: int = 0


class FakeQueues:
    """Standard queues with visibility, retention and redrive. `on_change(queue)` wakes a poller."""

    _HIDDEN_SECONDS = 30

    def __init__(self, now, settings, on_change=lambda queue: None):
        self.settings = settings
        self._now = now
        self._on_change = on_change
        self._messages = {queue: {} for queue in settings}
        self._schedule = {queue: [] for queue in settings}
        self._ids = count()

    def named_by(self, arn):
        return arn

    def depth(self, queue):
        return len(self._messages[queue])

    def send(self, queue, bodies):
        for body in bodies:
            self._add(queue, str(next(self._ids)), _Message(body, self._now(), 0))

    def receive(self, queue, limit, hidden=_HIDDEN_SECONDS):
        settings, now, deliveries = self.settings[queue], self._now(), []
        while len(deliveries) < limit and self.next_visible(queue) <= now:
            _, id = heapq.heappop(self._schedule[queue])
            message = self._messages[queue][id]
            if now > message.sent_at + settings.retention:
                del self._messages[queue][id]
            elif message.receives == settings.max_receives:
                del self._messages[queue][id]
                self._add(settings.dead_letters, id, _Message(message.body, message.sent_at, 0))
            else:
                message.receives += 1
                self._hide(queue, id, hidden)
                receives = message.receives
                deliveries.append(
                    Delivery(id, message.body, f"{id}/{receives}", receives, message.sent_at)
                )
        return deliveries

    def delete(self, queue, deliveries):
        for delivery in deliveries:
            self._messages[queue].pop(delivery.id, None)

    def delay(self, queue, delays):
        for delivery, seconds in delays.items():
            message = self._messages[queue].get(delivery.id)
            if message and message.receives == delivery.receives:
                self._hide(queue, delivery.id, math.ceil(seconds))
        self._on_change(queue)

    def next_visible(self, queue):
        schedule, messages = self._schedule[queue], self._messages[queue]
        while schedule:
            at, id = schedule[0]
            if id in messages and messages[id].visible_at == at:
                return at
            heapq.heappop(schedule)
        return math.inf

    def _add(self, queue, id, message):
        self._messages[queue][id] = message
        self._hide(queue, id, 0)
        self._on_change(queue)

    def _hide(self, queue, id, seconds):
        at = self._messages[queue][id].visible_at = self._now() + seconds
        heapq.heappush(self._schedule[queue], (at, id))
