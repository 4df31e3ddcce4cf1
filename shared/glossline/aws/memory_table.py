"""Translation memory. Keys are digests, so the table holds no source text."""

from collections.abc import Collection, Mapping

from glossline.aws.attributes import from_item, to_item
from glossline.aws.clients import Aws
from glossline.ports.storage import Remembered
from glossline.records.record import Key
from glossline.verdicts import Doubt

_KEPT_SECONDS = 365 * 86_400
_LONGEST_BYTES = 300_000


class DynamoMemory:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def recall(self, keys: Collection[str]) -> dict[str, Remembered]:
        items = self._aws.get_items(self._table, [to_item(entry=key) for key in keys])
        return {
            row["entry"]: Remembered(
                row["text"],
                row.get("model"),
                row["at"],
                Key.parse(row["origin"]),
                tuple(Doubt(code, message) for code, message in row.get("doubts", ())),
            )
            for row in map(from_item, items)
        }

    def remember(self, entries: Mapping[str, Remembered]) -> None:
        items = [
            to_item(
                entry=key,
                text=entry.text,
                model=entry.model,
                at=entry.at,
                origin=str(entry.origin),
                doubts=[[doubt.code, doubt.message] for doubt in entry.doubts] or None,
                expires_at=int(entry.at) + _KEPT_SECONDS if entry.model else None,
            )
            for key, entry in entries.items()
            if len(entry.text.encode()) <= _LONGEST_BYTES
        ]
        self._aws.write_items(self._table, put=items)

    def discard(self, keys: Collection[str]) -> None:
        self._aws.write_items(self._table, delete=[to_item(entry=key) for key in set(keys)])

    def left_by(self, origin: Key) -> list[str]:
        pages = self._aws.pages(
            "query",
            TableName=self._table,
            IndexName="by-origin",
            KeyConditionExpression="origin = :origin",
            ExpressionAttributeValues=to_item(**{":origin": str(origin)}),
        )
        return [item["entry"]["S"] for page in pages for item in page["Items"]]
