"""Audits in SQLite."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from glossline.local.database import Database
from glossline.ports.audits import Audit
from glossline.text.values import to_json

_WAITING_IN_A_PAGE = 250


class SqliteAudits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, type_name: str, places: Collection[str]) -> dict[str, Audit]:
        # Naming both values of `is_judged` lets the query use the whole primary key.
        listed = "is_judged IN (0, 1) AND place IN (SELECT value FROM json_each(?))"
        return {audit.place: audit for audit in self._select(type_name, listed, to_json([*places]))}

    def put(self, type_name: str, audits: Collection[Audit]) -> None:
        # `is_judged` is part of the primary key, so REPLACE would keep an audit's waiting row.
        remove = "DELETE FROM audits WHERE type = ? AND is_judged IN (0, 1) AND place = ?"
        rows = [
            (type_name, audit.place, audit.is_right is not None, to_json(audit._asdict()))
            for audit in audits
        ]
        with self._database.transaction():
            self._database.run_many(remove, ((type_name, audit.place) for audit in audits))
            self._database.run_many("INSERT INTO audits VALUES (?, ?, ?, ?)", rows)

    def discard(self, type_name: str, places: Collection[str]) -> None:
        remove = "DELETE FROM audits WHERE type = ? AND is_judged = 0 AND place = ?"
        self._database.run_many(remove, ((type_name, place) for place in places))

    def waiting(self, type_name: str, prefix: str = "", after: str = "") -> Iterator[Audit]:
        next_page = "is_judged = 0 AND place > ? AND place < ? ORDER BY place LIMIT ?"
        # No character is higher than U+10FFFF, so `end` closes the range of the prefix.
        after, end = max(prefix, after), prefix + "\U0010ffff"
        while page := self._select(type_name, next_page, after, end, _WAITING_IN_A_PAGE):
            yield from page
            after = page[-1].place

    def judged(self, type_name: str) -> list[Audit]:
        return self._select(type_name, "is_judged = 1")

    def _select(self, type_name: str, condition: str, *parameters: Any) -> list[Audit]:
        query = f"SELECT body FROM audits WHERE type = ? AND {condition}"
        rows = self._database.run(query, type_name, *parameters)
        return [Audit(**json.loads(body)) for (body,) in rows]
