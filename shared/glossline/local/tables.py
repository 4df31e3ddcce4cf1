"""Failure rows, translation memory, the usage ledger and unfinished runs, in SQLite."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.local.database import FILE_NAME, LAYOUT, Database, StateFailure
from glossline.local.folder import companion
from glossline.ports.storage import (
    BACKFILL_COUNTS,
    HIGHEST,
    Account,
    Backfill,
    FailureRow,
    Remembered,
    add_counts,
)
from glossline.records.record import Key
from glossline.text.values import to_json

# A list is passed as one JSON parameter, which no limit on parameters applies to.
_LISTED = "(SELECT value FROM json_each(?))"


class SqliteFailures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, put: Iterable[FailureRow] = (), delete: Iterable[FailureRow] = ()) -> None:
        rows = ((*row.id, to_json(asdict(row))) for row in put)
        self._database.run_many("REPLACE INTO failures VALUES (?, ?, ?)", rows)
        ids = (row.id for row in delete)
        self._database.run_many("DELETE FROM failures WHERE record = ? AND cause = ?", ids)

    def of(self, key: Key) -> list[FailureRow]:
        return self._select("record = ? ORDER BY cause", str(key))

    def refusals(self, keys: Collection[Key]) -> list[FailureRow]:
        return self._select(f"record IN {_LISTED} AND cause = 'save'", to_json([*map(str, keys)]))

    def count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM failures"))

    def page(self, cursor: Any, limit: int) -> tuple[list[FailureRow], Any]:
        """Some rows, and the cursor for the next: `[record, cause]`, or None at the end."""
        after = cursor or ("", "")
        rows = self._select(
            "(record, cause) > (?, ?) ORDER BY record, cause LIMIT ?", *after, limit
        )
        next_cursor = list(rows[-1].id) if len(rows) == limit else None
        return rows, next_cursor

    def _select(self, condition: str, *parameters: Any) -> list[FailureRow]:
        rows = self._database.run(f"SELECT body FROM failures WHERE {condition}", *parameters)
        return [failure_row(**json.loads(body)) for (body,) in rows]


def failure_row(key: list[str] | None, findings: list[dict[str, Any]], **rest: Any) -> FailureRow:
    """A failure row from its JSON."""
    return FailureRow(
        Key(*key) if key else None,
        findings=tuple(Finding(**finding) for finding in findings),
        **rest,
    )


class SqliteMemory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def recall(self, keys: Collection[str]) -> dict[str, Remembered]:
        rows = self._database.run(f"SELECT * FROM memory WHERE key IN {_LISTED}", to_json([*keys]))
        return {
            key: Remembered(text, model, at, Key.parse(origin), _doubts(doubts), setup)
            for key, text, model, at, origin, doubts, setup in rows
        }

    glance = recall

    def remember(self, entries: Mapping[str, Remembered]) -> None:
        rows = (_memory_row(key, entry) for key, entry in entries.items())
        self._database.run_many("REPLACE INTO memory VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def remember_unless_taken(self, entries: Mapping[str, Remembered]) -> list[str]:
        """Store the entries, except under keys that another record wrote. Returns those keys."""
        with self._database.transaction():
            stored = self.recall(entries)
            taken = {key for key, entry in stored.items() if entry.origin != entries[key].origin}
            self.remember({key: entry for key, entry in entries.items() if key not in taken})
        return list(taken)

    def predates_markers(self) -> bool:
        """Whether to look for entries of an earlier release too. Always, as here it is free."""
        return True

    def discard(self, keys: Collection[str]) -> None:
        self._database.run(f"DELETE FROM memory WHERE key IN {_LISTED}", to_json([*keys]))

    def left_by(self, origin: Key) -> list[str]:
        rows = self._database.run("SELECT key FROM memory WHERE origin = ?", str(origin))
        return [key for (key,) in rows]


def _memory_row(key: str, entry: Remembered) -> tuple[Any, ...]:
    doubts = [[doubt.code, doubt.message] for doubt in entry.doubts]
    doubts_json = to_json(doubts) if doubts else None
    return key, entry.text, entry.model, entry.at, str(entry.origin), doubts_json, entry.setup


def _doubts(text: str | None) -> tuple[Doubt, ...]:
    return tuple(Doubt(*doubt) for doubt in json.loads(text)) if text else ()


class SqliteLedger:
    def __init__(self, database: Database) -> None:
        self.added: Counter[str] = Counter()
        """This process's own share of all accounts."""
        self._database = database

    def add(self, account: Account, counts: Mapping[str, int], token: str) -> None:
        """Add usage to an account, unless the token (`sender/number`) shows it is a repeat."""
        name = account.name
        sender, _, number = token.partition("/")
        note_token = """INSERT INTO usage_senders VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET number = ?3 WHERE number < ?3 RETURNING 1"""
        # Counters are summed, except those named `HIGHEST…`, which keep their maximum.
        add = f"""INSERT INTO usage VALUES (?, ?, ?3, ?4) ON CONFLICT DO UPDATE
            SET amount = iif(?3 GLOB '{HIGHEST}*', max(amount, ?4), amount + ?4)"""
        with self._database.transaction():
            is_new_token = self._database.run(note_token, name, sender, int(number or 0))
            if is_new_token:
                rows = ((account.day, name, counter, amount) for counter, amount in counts.items())
                self._database.run_many(add, rows)
                self.added.update(counts)

    def between(self, first_day: str, last_day: str) -> dict[Account, dict[str, int]]:
        """The usage in these days, by account. It includes the project's other state folder.

        Records and catalogs are kept in two folders, but share one budget.
        """
        query = "SELECT account, counter, amount FROM usage WHERE day BETWEEN ? AND ?"
        rows = self._database.run(query, first_day, last_day)
        file = self._database.value("SELECT file FROM pragma_database_list WHERE name = 'main'")
        folder = companion(Path(file).parent) if file else None
        if folder and (folder / FILE_NAME).exists():
            try:
                with closing(Database(folder)) as other:
                    has_known_tables = 0 < other.value("PRAGMA user_version") <= LAYOUT
                    if has_known_tables:
                        rows += other.run(query, first_day, last_day)
            except StateFailure as failure:
                raise StateFailure(f"it shares a budget with {folder}: {failure}") from None
        totals: dict[Account, dict[str, int]] = defaultdict(dict)
        for name, counter, amount in rows:
            add_counts(totals[Account(*json.loads(name))], {counter: amount})
        return dict(totals)

    def note_backfill(self, backfill_id: str, **facts: Any) -> None:
        """Add to the backfill's counts, and set its other facts. Its first `started_at` stays."""
        with self._database.transaction():
            stored = self.backfills(backfill_id)
            known = stored[0]._asdict() if stored else {}
            counts = {name: known.get(name, 0) + facts.get(name, 0) for name in BACKFILL_COUNTS}
            body = known | facts | counts | {"id": backfill_id}
            body["started_at"] = known.get("started_at") or body["started_at"]
            self._database.run("REPLACE INTO backfills VALUES (?, ?)", backfill_id, to_json(body))

    def backfills(self, only_id: str | None = None) -> list[Backfill]:
        query = "SELECT body FROM backfills WHERE id = coalesce(?, id)"
        return [Backfill(**json.loads(body)) for (body,) in self._database.run(query, only_id)]


class UnfinishedRuns:
    """A rerun sends the same lines under the same import id, so `force_update` is obeyed once."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def import_id(self, content: str, new_id: str) -> str:
        """The id of an unfinished import of the same lines. If there is none, store `new_id`."""
        # The update changes nothing. It is there so that an existing row is returned too.
        query = """INSERT INTO unfinished_runs VALUES (?, ?)
            ON CONFLICT DO UPDATE SET import_id = import_id RETURNING import_id"""
        return str(self._database.value(query, content, new_id))

    def finish(self, contents: Collection[str]) -> None:
        query = f"DELETE FROM unfinished_runs WHERE content IN {_LISTED}"
        self._database.run(query, to_json([*contents]))
