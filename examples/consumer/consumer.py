"""An upstream service that applies Glossline's patches to its own SQL table.

Events arrive twice and out of order, so every decision is made cell by cell. docs/api.md states
the rule for any language.
"""

import json
import sqlite3
from collections.abc import Callable, Mapping
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS cells (
    type TEXT, id TEXT, field TEXT, language TEXT,  -- language is '' for an extracted field
    value TEXT NOT NULL,                            -- JSON
    version INTEGER NOT NULL DEFAULT 0,             -- of the newest event seen for this cell
    ours INTEGER NOT NULL DEFAULT 0,                -- a person set the value here
    stale INTEGER NOT NULL DEFAULT 0,               -- the source has changed since
    PRIMARY KEY (type, id, field, language));
CREATE TABLE IF NOT EXISTS erasures (
    type TEXT, id TEXT, version INTEGER NOT NULL, PRIMARY KEY (type, id));
"""
PATCH_EVENTS = ("TranslationCompleted", "ExtractionCompleted", "RecordCorrected")
_CELL = "type = ? AND id = ? AND field = ? AND language = ?"

ReadCell = Callable[[str, str, str, str | None], Any]


class Consumer:
    def __init__(self, db: sqlite3.Connection, read_cell: ReadCell) -> None:
        """`read_cell` gets one value from the API, for the rare one too large for an event."""
        self.db = db
        self._read_cell = read_cell
        db.executescript(SCHEMA)

    def handle(self, detail_type: str, detail: Mapping[str, Any]) -> None:
        with self.db:
            if detail_type == "RecordErased":
                self._erase(detail["type"], detail["id"], detail["version"])
            elif detail_type in PATCH_EVENTS:
                for entry in detail["patch"]:
                    self._apply(detail["type"], detail["id"], detail["version"], entry)

    def set_locally(
        self, type_: str, id_: str, field: str, language: str | None, value: Any
    ) -> None:
        """A person types a value into this service, or blanks it with None."""
        with self.db:
            self.db.execute(
                "INSERT INTO cells VALUES (?, ?, ?, ?, ?, 0, ?, 0) "
                "ON CONFLICT DO UPDATE SET value = excluded.value, ours = excluded.ours",
                (type_, id_, field, language or "", json.dumps(value), value is not None),
            )

    def jobs(self, seniority: str, paying_at_least: float, language: str) -> list[tuple[str, str]]:
        """The job board's filter: ids and titles, by two extracted fields."""
        query = """
            SELECT title.id, json_extract(title.value, '$')
            FROM cells title
            JOIN cells level USING (type, id)
            JOIN cells pay USING (type, id)
            WHERE type = 'job' AND title.field = 'title' AND title.language = ?
              AND level.field = 'seniority' AND json_extract(level.value, '$') = ?
              AND pay.field = 'salary_min' AND json_extract(pay.value, '$') >= ?
            ORDER BY title.id"""
        return self.db.execute(query, (language, seniority, paying_at_least)).fetchall()

    def _apply(self, type_: str, id_: str, version: int, entry: Mapping[str, Any]) -> None:
        erased = "SELECT 1 FROM erasures WHERE type = ? AND id = ? AND version >= ?"
        if self.db.execute(erased, (type_, id_, version)).fetchone():
            return
        cell = (type_, id_, entry["field"], entry["language"] or "")
        row = self.db.execute(
            f"SELECT value, version, ours FROM cells WHERE {_CELL}", cell
        ).fetchone()
        held, seen, ours = row or ("null", 0, False)
        if version <= seen:
            return
        stale = entry.get("stale", False)
        if ours and json.loads(held) != entry.get("overrides"):
            update = f"UPDATE cells SET version = ?, stale = ? WHERE {_CELL}"
            self.db.execute(update, (version, stale, *cell))
            return
        value = entry["value"]
        if entry.get("fetch"):
            value = self._read_cell(type_, id_, entry["field"], entry["language"])
        self.db.execute(
            "REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?, 0, ?)",
            (*cell, json.dumps(value), version, stale),
        )

    def _erase(self, type_: str, id_: str, version: int) -> None:
        self.db.execute(
            "INSERT INTO erasures VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET version = max(version, excluded.version)",
            (type_, id_, version),
        )
        self.db.execute(
            "DELETE FROM cells WHERE type = ? AND id = ? AND version < ? AND NOT ours",
            (type_, id_, version),
        )
