"""Translation memory. Keys are digests, so the table holds no source text."""

from collections.abc import Collection, Mapping
from typing import Any

from glossline.aws.attributes import from_item, to_item
from glossline.aws.clients import Aws
from glossline.contracts.doubts import Doubt
from glossline.ports.storage import NO_ORIGIN, Remembered
from glossline.records.record import Key

_KEPT_SECONDS = 365 * 86_400
_LONGEST_BYTES = 300_000
_LAYOUT_KEY = to_item(entry="layout")


class DynamoMemory:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table
        self._predates_markers: bool | None = None
        self._has_layout_note = False

    def recall(self, keys: Collection[str]) -> dict[str, Remembered]:
        return self._read(keys, consistent=True)

    def glance(self, keys: Collection[str]) -> dict[str, Remembered]:
        """Like `recall`, at half the price, but it may miss the last second's changes."""
        return self._read(keys, consistent=False)

    def remember(self, entries: Mapping[str, Remembered]) -> None:
        self._aws.write_items(self._table, put=self._items(entries))

    def remember_unless_taken(self, entries: Mapping[str, Remembered]) -> list[str]:
        """Store the entries, except under keys that another record wrote. Returns those keys."""
        items = self._items(entries)
        stored = self._aws.runtime.map(self._put_unless_taken, items)
        return [item["entry"]["S"] for item, done in zip(items, stored, strict=True) if not done]

    def predates_markers(self) -> bool:
        """Whether the table has entries from a release that wrote no markers.

        Before its first write, this release stores the answer in a special item, the layout note.
        So if there is no note, any entry in the table is an old one.
        """
        if self._predates_markers is not None:
            return self._predates_markers
        note = self._read_layout_note()
        has_entries = False
        if note is None:
            any_entry = {"Limit": 1, "Select": "COUNT", "ConsistentRead": True}
            page = self._aws.call("dynamodb", "scan", TableName=self._table, **any_entry)
            has_entries = page["Count"] > 0
            # Another process may just have written the first entry. If so, it wrote the note first.
            note = self._read_layout_note()
        self._has_layout_note = note is not None
        self._predates_markers = has_entries if note is None else note
        return self._predates_markers

    def discard(self, keys: Collection[str]) -> None:
        self._aws.write_items(self._table, delete=[to_item(entry=key) for key in set(keys)])

    def left_by(self, origin: Key) -> list[str]:
        """The keys of the entries that this record put here."""
        items = self._aws.query(
            TableName=self._table,
            IndexName="by-origin",
            KeyConditionExpression="origin = :origin",
            ExpressionAttributeValues=to_item(**{":origin": str(origin)}),
        )
        return [item["entry"]["S"] for item in items]

    def _read_layout_note(self) -> bool | None:
        """Whether the note says that the table has old entries. None if there is no note."""
        notes = self._aws.get_items(self._table, [_LAYOUT_KEY])
        return from_item(notes[0])["old"] if notes else None

    def _read(self, keys: Collection[str], *, consistent: bool) -> dict[str, Remembered]:
        wanted = [to_item(entry=key) for key in keys]
        items = self._aws.get_items(self._table, wanted, consistent=consistent)
        return {row["entry"]: _decode(row) for row in map(from_item, items)}

    def _items(self, entries: Mapping[str, Remembered]) -> list[dict[str, Any]]:
        """The entries as DynamoDB items, without those that are too long.

        Before the first write, it stores the answer of `predates_markers` in the table.
        """
        if entries:
            is_old = self.predates_markers()
            if not self._has_layout_note:
                self._aws.write_items(self._table, put=[_LAYOUT_KEY | to_item(old=is_old)])
                self._has_layout_note = True
        return [
            _encode(key, entry)
            for key, entry in entries.items()
            if len(entry.text.encode()) <= _LONGEST_BYTES
        ]

    def _put_unless_taken(self, item: dict[str, Any]) -> bool:
        return self._aws.write_if(
            "put_item",
            TableName=self._table,
            Item=item,
            ConditionExpression="attribute_not_exists(origin) OR origin = :origin",
            ExpressionAttributeValues={":origin": item["origin"]},
        )


def _encode(key: str, entry: Remembered) -> dict[str, Any]:
    return to_item(
        entry=key,
        text=entry.text,
        model=entry.model,
        at=entry.at,
        origin=None if entry.origin == NO_ORIGIN else str(entry.origin),
        doubts=[[doubt.code, doubt.message] for doubt in entry.doubts] or None,
        setup=entry.setup,
        # An entry with no model, such as an editor's, is kept for good.
        expires_at=int(entry.at) + _KEPT_SECONDS if entry.model else None,
    )


def _decode(row: dict[str, Any]) -> Remembered:
    return Remembered(
        row["text"],
        row.get("model"),
        row["at"],
        Key.parse(row["origin"]) if "origin" in row else NO_ORIGIN,
        tuple(Doubt(code, message) for code, message in row.get("doubts", ())),
        row.get("setup"),
    )
