"""The records table and its stream."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from glossline.aws.attributes import to_item
from glossline.aws.clients import Aws
from glossline.aws.large_values import LargeValues, content_id, content_id_in
from glossline.aws.record_indexes import RecordIndexes
from glossline.aws.record_item import (
    Item,
    from_record_item,
    item_key,
    to_record_item,
)
from glossline.ports.storage import Damaged
from glossline.records.announcing import is_quiet
from glossline.records.record import Key, Record
from glossline.records.stored import GONE
from glossline.text.lookups import batches

BACKUP_SECONDS = 35 * 86_400
"""How far back DynamoDB's point-in-time recovery reaches."""


class DynamoRecords(RecordIndexes):
    """`Record.storage` holds the names of the large values that the record was read with."""

    def __init__(self, aws: Aws, table: str, large: LargeValues) -> None:
        super().__init__(aws, table)
        self._large = large

    def get(self, key: Key) -> Record:
        """A consistent read. Raises Damaged if a large value is missing on each of three tries."""
        for _ in range(3):
            record, is_whole = self._decode(key, self._items([key]).get(str(key)))
            # A large value is missing only if a newer version has replaced it since the read.
            if is_whole:
                return record
        self._aws.report("s3 get_object", "LargeValueNotFound", key)
        raise Damaged(record)

    def get_many(self, keys: Collection[Key]) -> Iterator[Record]:
        """Like `get` for each key, in order, but a damaged record is skipped."""
        for batch in batches(list(keys), 100):
            items = self._items(batch)
            for key in batch:
                record, is_whole = self._decode(key, items.pop(str(key), None))
                with suppress(Damaged):
                    yield record if is_whole else self.get(key)

    def put(self, old: Record, new: Record) -> Record | None:
        """Store `new` if the table still holds `old`. Returns it as stored, or else None."""
        read_names: set[str] = set(old.storage or ())
        names_by_content: dict[str, str] = {content_id_in(name): name for name in old.storage or ()}
        used: set[str] = set()

        def stash(content: bytes) -> str:
            """Upload a large value to S3, unless the record has it there. Returns its name."""
            digest = content_id(content)
            if digest not in names_by_content:
                # Not `new.version`: a save that changes nothing keeps the old version, and that
                # version's clean-up, if under way, would delete the new object.
                names_by_content[digest] = self._large.put(new.key, old.next_version, content)
            used.add(names_by_content[digest])
            return names_by_content[digest]

        item = to_record_item(new, stash)
        # A lease or a new due time has nothing to announce, so the stream need not load it.
        if is_quiet(old, new) and used == read_names:
            item.update(to_item(quiet=True))
        condition = _unchanged_since(old)
        if self._aws.write_if("put_item", TableName=self._table, Item=item, **condition):
            return replace(new, storage=frozenset(used))
        uploaded_in_vain = used - read_names
        if uploaded_in_vain:
            winner = self.get(new.key)
            if winner.erased_in > old.version:
                # A delete won, and has cleaned up already. It did not see what was just uploaded.
                self.clean(winner)
        return None

    def orphans_large_values(self, old: Record, new: Record) -> bool:
        """Whether the two versions use different objects in S3, so that `clean` must run."""
        return (old.storage or None) != (new.storage or None)

    def clean(self, record: Record) -> None:
        self._large.clean(record)

    def read_change(self, change: Mapping[str, Any]) -> tuple[Record, Record] | None:
        """The old and new record in a stream event, or None if there is nothing to announce."""
        if "NewImage" not in change or "quiet" in change["NewImage"]:
            return None
        key = Key.parse(change["Keys"]["record"]["S"])
        cache: dict[str, Any] = {}
        old, _ = self._decode(key, change.get("OldImage"), cache)
        new, _ = self._decode(key, change["NewImage"], cache)
        if (_has_lost_its_cells(old) or _has_lost_its_cells(new)) and not new.deleted:
            return None
        return old, new

    def _items(self, keys: Sequence[Key]) -> dict[str, Item]:
        if len(keys) == 1:
            wanted = {"Key": item_key(keys[0]), "ConsistentRead": True}
            reply = self._aws.call("dynamodb", "get_item", TableName=self._table, **wanted)
            items = [reply["Item"]] if "Item" in reply else []
        else:
            items = self._aws.get_items(self._table, [item_key(key) for key in keys])
        return {item["record"]["S"]: item for item in items}

    def _decode(
        self, key: Key, item: Item | None, cache: dict[str, Any] | None = None
    ) -> tuple[Record, bool]:
        """The item's record, with its large values read from S3, and whether all were found."""
        if item is None:
            return Record(key), True
        values = {} if cache is None else cache
        names: set[str] = set()

        def fetch(name: str) -> Any:
            names.add(name)
            return values.get(name, GONE)

        while True:
            # Each pass learns names, so that their objects can be read side by side. An object may
            # name more objects, so repeat until none is unread.
            record = from_record_item(item, fetch)
            unread = sorted(names - values.keys())
            if not unread:
                break
            contents = self._aws.runtime.map(self._large.get, unread)
            for name, content in zip(unread, contents, strict=True):
                values[name] = GONE if content is None else json.loads(content)
        if names:
            record = replace(record, storage=frozenset(names))
        return record, all(values[name] is not GONE for name in names)


def _has_lost_its_cells(record: Record) -> bool:
    """Whether the S3 object with this version's cells is gone.

    It is removed when the record is deleted, or once the version's replacement is announced.
    """
    return record.exists and not record.cells and bool(record.storage)


def _unchanged_since(read: Record) -> dict[str, Any]:
    """The condition that the stored item is still the one that was read.

    `repeats` counts the writes that did not move `version`, so both must match.
    """
    if not read.version:
        return {"ConditionExpression": "attribute_not_exists(version)"}
    repeats = "repeats = :repeats" if read.repeats else "attribute_not_exists(repeats)"
    values = {":version": read.version, ":repeats": read.repeats or None}
    return {
        "ConditionExpression": f"version = :version AND {repeats}",
        "ExpressionAttributeValues": to_item(**values),
    }
