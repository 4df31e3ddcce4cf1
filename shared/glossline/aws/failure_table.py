"""The failure table: a row for each cause, under its record."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from itertools import islice
from typing import Any

from glossline.aws.attributes import from_item, to_item
from glossline.aws.clients import Aws
from glossline.ports.storage import FailureRow
from glossline.records.record import Key
from glossline.records.stored import read_finding, write_finding

# A refused save may never be followed by a good one, which is what removes its row.
_REFUSAL_SECONDS = 30 * 86_400
_COUNT_PAGES = 20
_KEYS_FOR_A_SCAN = 8
_PLAIN_ATTRIBUTES = {field.name for field in fields(FailureRow)} - {"key", "findings"}


class DynamoFailures:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def write(self, put: Iterable[FailureRow] = (), delete: Iterable[FailureRow] = ()) -> None:
        items = {row.id: _encode(row) for row in put}
        keys = [_key(*row_id) for row_id in {row.id for row in delete}]
        self._aws.write_items(self._table, list(items.values()), keys)

    def of(self, key: Key) -> list[FailureRow]:
        items = self._aws.query(
            TableName=self._table,
            KeyConditionExpression="#record = :record",
            ExpressionAttributeNames={"#record": "record"},
            ExpressionAttributeValues=to_item(**{":record": str(key)}),
            ConsistentRead=True,
        )
        return [_decode(item) for item in items]

    def refusals(self, keys: Collection[Key]) -> list[FailureRow]:
        """The failure rows that say that a save of one of these records was refused."""
        if len(keys) >= _KEYS_FOR_A_SCAN:
            # The table is usually all but empty, and then one small scan reads all of it.
            limit = {"Limit": _KEYS_FOR_A_SCAN, "ConsistentRead": True}
            page = self._aws.call("dynamodb", "scan", TableName=self._table, **limit)
            if "LastEvaluatedKey" not in page:
                rows = map(_decode, page["Items"])
                return [row for row in rows if row.refused and row.key in keys]
        items = self._aws.get_items(self._table, [_key(str(key), cause="save") for key in keys])
        return [_decode(item) for item in items]

    def count(self) -> int:
        """How many rows there are, as far as the first `_COUNT_PAGES` pages show."""
        pages = self._aws.pages("scan", TableName=self._table, Select="COUNT")
        return sum(page["Count"] for page in islice(pages, _COUNT_PAGES))

    def page(self, cursor: Any, limit: int) -> tuple[list[FailureRow], Any]:
        """Some rows, and the cursor for the next: `[record, cause]`, or None at the end."""
        start = {"ExclusiveStartKey": _key(*cursor)} if cursor else {}
        page = self._aws.call("dynamodb", "scan", TableName=self._table, Limit=limit, **start)
        last = from_item(page.get("LastEvaluatedKey", {}))
        next_cursor = [last["record"], last["cause"]] if last else None
        return [_decode(item) for item in page["Items"]], next_cursor


def _key(record: str, cause: str) -> dict[str, Any]:
    return to_item(record=record, cause=cause)


def _encode(row: FailureRow) -> dict[str, Any]:
    record = row.key._asdict() if row.key else {}
    plain = {name: getattr(row, name) for name in _PLAIN_ATTRIBUTES}
    findings = [write_finding(finding) for finding in row.findings]
    expires_at = int(row.at) + _REFUSAL_SECONDS if row.refused else None
    return _key(*row.id) | to_item(**record, **plain, findings=findings, expires_at=expires_at)


def _decode(item: dict[str, Any]) -> FailureRow:
    row = from_item(item)
    return FailureRow(
        key=Key(row["type"], row["id"]) if "id" in row else None,
        findings=tuple(map(read_finding, row["findings"])),
        **{name: row[name] for name in _PLAIN_ATTRIBUTES if name in row},
    )
