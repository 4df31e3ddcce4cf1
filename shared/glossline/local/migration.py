"""Opening a state of Glossline 0.1, which kept DynamoDB items and S3 objects in one table."""

import json
from collections.abc import Iterator
from typing import Any

from glossline.aws.attributes import from_item
from glossline.aws.record_item import Item, from_record_item
from glossline.local.database import Database, StateFailure
from glossline.local.records import INSERT, to_body, to_row
from glossline.local.tables import SqliteFailures, SqliteLedger, SqliteMemory, failure_row
from glossline.ports.storage import Account, Remembered
from glossline.records.record import Key, Record

_VALUES_BUCKET = "glossline-valuesbucket"


class _ValueMissing(LookupError):
    pass


def migrate(database: Database) -> None:
    """Move everything into the new tables. The caller holds the transaction."""
    try:
        for item in _items(database, "records"):
            database.run(INSERT, *to_row(_record(database, item), quiet=True))
        for (change,) in database.each("SELECT change FROM stream ORDER BY position"):
            _move_change(database, json.loads(change))
        _move_tables(database)
    except (ValueError, LookupError, TypeError):
        raise StateFailure("an item in it is damaged, so it was not migrated") from None
    database.run("DROP TABLE items")
    database.run("DROP TABLE stream")
    database.note_erasure()


def _items(database: Database, table: str) -> Iterator[Item]:
    rows = database.each("SELECT content FROM items WHERE place = ?", f"glossline-{table}table")
    return (json.loads(content) for (content,) in rows)


def _record(database: Database, item: Item) -> Record:
    def large_value(name: str) -> Any:
        query = "SELECT content FROM items WHERE place = 's3' AND key = ?"
        content = database.value(query, f"{_VALUES_BUCKET}/{name}")
        if content is None:
            raise _ValueMissing
        return json.loads(content)

    return from_record_item(item, large_value)


def _move_change(database: Database, change: dict[str, Item]) -> None:
    """Copy a change that is still to be announced.

    A delete may have removed its large values. If the new version lacks one, the change is dropped.
    If the old version does, the change is copied without the old version.
    """
    if "quiet" in change["NewImage"]:
        return
    try:
        new = to_body(_record(database, change["NewImage"]))
    except _ValueMissing:
        return
    try:
        old = to_body(_record(database, change["OldImage"])) if "OldImage" in change else None
    except _ValueMissing:
        old = None
    database.run("INSERT INTO changes (old, new) VALUES (?, ?)", old, new)


def _move_tables(database: Database) -> None:
    """Copy the failures, the translation memory and the usage counts into their new tables."""
    for row in map(from_item, _items(database, "failures")):
        key = [row["type"], row["id"]] if "id" in row else None
        table_keys = ("record", "cause", "type", "id", "expires_at")
        columns = {name: value for name, value in row.items() if name not in table_keys}
        SqliteFailures(database).write([failure_row(key, **columns)])
    for row in map(from_item, _items(database, "memory")):
        entry = Remembered(row["text"], row.get("model"), row["at"], Key.parse(row["origin"]))
        SqliteMemory(database).remember({row["entry"]: entry})
    for row in map(from_item, _items(database, "usage")):
        account = Account(*json.loads(row.pop("account")))
        token = row.pop("last_token")
        del row["shard"]
        SqliteLedger(database).add(account, row, token)
