"""Records in SQLite, and the stream of their changes."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from random import Random
from typing import Any

import pydantic_core

from glossline.errors import NewerFormat
from glossline.local.database import DAMAGED_RECORD, NEWER_STATE, Database, StateFailure
from glossline.local.lookup import SqliteLookup
from glossline.pipeline.changes import Change
from glossline.ports.lookup import Clues
from glossline.ports.storage import Backlog, Due, OpenWork
from glossline.records.announcing import is_quiet
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Payer, Record, Status
from glossline.records.review.reviewing import URGENT
from glossline.records.stored import from_stored, to_stored
from glossline.text.lookups import batches, shuffled
from glossline.text.values import to_json

# Both take the columns of `to_row`. The update also takes the revision that was read.
INSERT = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_UPDATE = """
    UPDATE records
    SET (version, repeats, status, lane, due_at, due_tasks, open_since, cleanup_at, quiet, body)
        = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
    WHERE (type, id, version, repeats) = (?1, ?2, ?13, ?14)"""
_CACHED_CHARACTERS = 2_000_000
_ROWS_TRIED_AT_A_TIME = 200


class SqliteRecords:
    """`on_write(old, new)` hears of each write that this process makes."""

    def __init__(
        self, database: Database, on_write: Callable[[Record, Record], None] = lambda *_: None
    ) -> None:
        self._database = database
        self._on_write = on_write
        self._cache = _Cache()
        self.lookup = SqliteLookup(database)
        self.is_reviewed = True
        """Whether anyone reviews these records. If not, writes are not indexed or announced."""

    def get(self, key: Key) -> Record:
        body = self._database.value("SELECT body FROM records WHERE type = ? AND id = ?", *key)
        return Record(key) if body is None else self._decode(body)

    def get_many(self, keys: Collection[Key]) -> Iterator[Record]:
        return map(self.get, list(keys))

    def put(self, old: Record, new: Record) -> Record | None:
        """Store `new` if the row is still `old`, and return it. None if it is not."""
        row = to_row(new, quiet=not self.is_reviewed or is_quiet(old, new))
        has_row = bool(old.version)
        statement = _UPDATE if has_row else INSERT
        parameters = (*row, *old.revision) if has_row else row
        with self._database.transaction():
            if not self._database.write(statement, parameters):
                return None
            if self.is_reviewed and (new.cells != old.cells or new.exists != old.exists):
                self.lookup.note(new)
        *_, body = row
        self._cache.add(body, new)
        self._on_write(old, new)
        return new

    def keys(
        self, type_name: str, status: Status | None, after: str | None, limit: int
    ) -> list[Key]:
        """A type's first keys after the id `after`. With no status, deleted records count too."""
        # `?2 IS NULL` is always true here. It is there so that the parameter is still used.
        of_status = "status = ?2" if status else "?2 IS NULL"
        query = f"SELECT id FROM records WHERE type = ?1 AND {of_status} AND id > ?3"
        rows = self._database.run(
            f"{query} ORDER BY id LIMIT ?4", type_name, status, after or "", limit
        )
        return [Key(type_name, record_id) for (record_id,) in rows]

    def random_keys(self, type_name: str, random: Random) -> Iterator[list[Key]]:
        """All of a type's keys in a random order, found by trying the table's row numbers."""
        last_row = self._database.value("SELECT max(rowid) FROM records") or 0
        query = """SELECT records.id FROM json_each(?) AS tried CROSS JOIN records
            ON records.rowid = tried.value + 1 WHERE records.type = ?"""
        for numbers in batches(shuffled(last_row, random), _ROWS_TRIED_AT_A_TIME):
            rows = self._database.run(query, to_json(numbers), type_name)
            yield [Key(type_name, record_id) for (record_id,) in rows]

    def keys_to_review(self, type_name: str, after: str | None, limit: int) -> list[Key]:
        return self.lookup.keys(type_name, Clues(states=[URGENT]), after, limit)

    def count(self, type_name: str, status: Status) -> int:
        query = "SELECT count(*) FROM records WHERE type = ? AND status = ?"
        return int(self._database.value(query, type_name, status))

    def due(self, lane: Lane, now: float, start: float = 0) -> Iterator[Due]:
        """The records whose first work fell due between `start` and `now`, oldest first."""
        query = """SELECT type, id, due_tasks, open_since,
                json_extract(body, '$.service'), json_extract(body, '$.backfill')
            FROM records WHERE lane = ? AND due_at BETWEEN ? AND ? ORDER BY due_at"""
        rows = self._database.run(query, lane, start, now)
        for name, record_id, tasks, since, service, backfill in rows:
            times = {Task(task): at for task, at in json.loads(tasks).items() if task != "cells"}
            yield Due(Key(name, record_id), times, since, Payer(name, service, lane, backfill))

    def count_open(self, backfill: str) -> OpenWork:
        query = """SELECT due_tasks FROM records
            WHERE lane = ? AND due_at NOT NULL AND json_extract(body, '$.backfill') = ?"""
        rows = self._database.run(query, Lane.BULK, backfill)
        return OpenWork.of(json.loads(tasks).get("cells", {}) for (tasks,) in rows)

    def awaiting_cleanup(self, now: float, limit: int) -> list[Key]:
        query = "SELECT type, id FROM records WHERE cleanup_at <= ? LIMIT ?"
        return [Key(*row) for row in self._database.run(query, now, limit)]

    def backlog(self, lane: Lane) -> Backlog:
        query = "SELECT count(*), min(open_since) FROM records WHERE lane = ? AND due_at NOT NULL"
        return Backlog(*self._database.run(query, lane)[0])

    def rebuild_lookup(self) -> None:
        for (body,) in self._database.each("SELECT body FROM records"):
            # One damaged record must not lock its user out of all the others.
            with suppress(ValueError, LookupError, TypeError, NewerFormat):
                self.lookup.note(from_stored(json.loads(body)))

    def orphans_large_values(self, old: Record, new: Record) -> bool:
        """Never: a large value is in its record's own row, and is replaced with it."""
        return False

    def clean(self, record: Record) -> None:
        """After a delete, have the file rewritten. There are no separate large values to remove."""
        self._database.note_erasure()

    def has_changes(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM changes LIMIT 1"))

    def changes(self, limit: int) -> dict[int, Change]:
        """The oldest changes that are not announced yet, by their position in the stream."""
        changes = {}
        query = "SELECT position, old, new FROM changes ORDER BY position LIMIT ?"
        for position, old, new in self._database.run(query, limit):
            after = self._decode(new)
            changes[position] = Change(self._decode(old) if old else Record(after.key), after)
        return changes

    def drop_changes(self, through: int) -> None:
        self._database.run("DELETE FROM changes WHERE position <= ?", through)

    def _decode(self, body: str) -> Record:
        record = self._cache.records.get(body)
        if not record:
            try:
                record = from_stored(json.loads(body))
            except NewerFormat:
                raise StateFailure(NEWER_STATE) from None
            except (ValueError, LookupError, TypeError):
                raise StateFailure(DAMAGED_RECORD) from None
        self._cache.add(body, record)
        return record


class _Cache:
    """The records last read or written, by their stored text, so it can never be out of date."""

    def __init__(self) -> None:
        self.records: OrderedDict[str, Record] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def add(self, body: str, record: Record) -> None:
        with self._lock:
            if body not in self.records:
                self._characters += len(body)
            self.records[body] = record
            self.records.move_to_end(body)
            # Two stay however large they are, since a change is announced from both its versions.
            while self._characters > _CACHED_CHARACTERS and len(self.records) > 2:
                oldest, _ = self.records.popitem(last=False)
                self._characters -= len(oldest)


def to_body(record: Record) -> str:
    return pydantic_core.to_json(to_stored(record)).decode()


def to_row(record: Record, *, quiet: bool) -> tuple[Any, ...]:
    """The columns of `records`.

    `due_tasks` says when each task is due, and under "cells" holds `record.open_counts()`.
    """
    due = record.due()
    return (
        *record.key,
        *record.revision,
        None if record.deleted else record.status,
        record.lane,
        min(due.values(), default=None),
        to_json({**due, "cells": record.open_counts()}) if due else None,
        min((record.work[task].since for task in due), default=None),
        record.cleanup_at or None,
        quiet,
        to_body(record),
    )
