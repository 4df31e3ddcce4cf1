"""Finding records through the table's three indexes, which may lag behind it.

A pending record is in the due index and not in the one by status, which saves two writes each time.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from random import Random
from typing import Any

from glossline.aws.attributes import from_item, to_item
from glossline.aws.clients import Aws
from glossline.aws.record_item import CLEANUP_LANE, DUE_SHARDS, status_group
from glossline.ports.storage import END_OF_TIME, Backlog, Due, OpenWork
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Payer, Status
from glossline.text.lookups import batches, shuffled

Page = Mapping[str, Any]

_BACKLOG_PAGES = 2
# Listing pending records sorts up to so many entries of each shard, for every page of the list.
_ENTRIES_SORTED = 1_000
# A table is divided four times as finely until its segments are small. DynamoDB allows a million.
_FEWEST_SEGMENTS, _MORE_SEGMENTS, _MOST_SEGMENTS = 32, 4, 500_000
_RECORDS_IN_A_SEGMENT = 100
_SEGMENTS_AT_A_TIME = 8


class RecordIndexes:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def keys(
        self, type_name: str, status: Status | None, after: str | None, limit: int
    ) -> list[Key]:
        """A type's first keys after the id `after`, in order.

        Pending records come from the due index. If they are too many for that, every record of the
        type is listed, and the caller must check the status.
        """
        pending = self._few_pending() if status is Status.PENDING else None
        if pending is not None:
            later = (key for key in pending if key.type == type_name and key.id > (after or ""))
            return heapq.nsmallest(limit, later)
        if status in (None, Status.PENDING):
            return self._keys("by-type", "type", [type_name], after, limit)
        groups = [status_group(type_name, status, to_review) for to_review in (False, True)]
        return self._keys("by-status", "type_status", groups, after, limit)

    def random_keys(self, type_name: str, random: Random) -> Iterator[list[Key]]:
        """All of a type's keys, a few groups at a time, in a random order.

        DynamoDB divides a table into segments by a hash of each key. So a small segment is a
        random sample of the records, however their ids are spread.
        """
        total = _FEWEST_SEGMENTS  # How many segments the table is divided into.
        while total < _MOST_SEGMENTS and self._is_large(random.randrange(total), total):
            total *= _MORE_SEGMENTS

        def keys_in(segment: int) -> list[Key]:
            pages = self._scan(
                segment,
                total,
                ProjectionExpression="#record",
                FilterExpression="#type = :type",
                ExpressionAttributeNames={"#record": "record", "#type": "type"},
                ExpressionAttributeValues=to_item(**{":type": type_name}),
            )
            return [Key.parse(entry["record"]) for entry in _entries(pages)]

        for segments in batches(shuffled(total, random), _SEGMENTS_AT_A_TIME):
            keys = list(chain.from_iterable(self._aws.runtime.map(keys_in, segments)))
            random.shuffle(keys)
            yield keys

    def keys_to_review(self, type_name: str, after: str | None, limit: int) -> list[Key]:
        groups = [status_group(type_name, status, to_review=True) for status in Status]
        return self._keys("by-status", "type_status", groups, after, limit)

    def count(self, type_name: str, status: Status) -> int:
        """How many records of a type have this status. For pending, it reads the due index."""
        if status is Status.PENDING:
            of_type = "begins_with(#record, :value)"
            key_prefix = str(Key(type_name, id=""))
            due_pages = self._find_due(list(Lane), of_type, "record", key_prefix, Select="COUNT")
            return sum(page["Count"] for page in due_pages)
        groups = [status_group(type_name, status, to_review) for to_review in (False, True)]
        pages = (
            self._group("by-status", "type_status", group, after=None, Select="COUNT")
            for group in groups
        )
        return sum(page["Count"] for page in chain.from_iterable(pages))

    def count_open(self, backfill: str) -> OpenWork:
        """How many records and cells the backfill has yet to finish."""
        of_backfill = "due_tasks.#backfill = :value"
        only_cells = "due_lane, due_tasks.cells"
        pages = self._find_due(
            [Lane.BULK], of_backfill, "backfill", backfill, ProjectionExpression=only_cells
        )
        due_tasks = (entry.get("due_tasks", {}) for entry in _entries(pages))
        return OpenWork.of(tasks.get("cells", {}) for tasks in due_tasks)

    def due(self, lane: Lane, now: float, start: float = 0) -> Iterator[Due]:
        """The records whose first work fell due between `start` and `now`, oldest first."""
        shards = [_entries(self._due_pages(shard, start, now)) for shard in _shards([lane])]
        for entry in heapq.merge(*shards, key=lambda entry: entry["due_at"]):
            key, facts = Key.parse(entry["record"]), entry["due_tasks"]
            tasks = {task: facts[task] for task in Task if task in facts}
            payer = Payer(key.type, facts.get("service"), lane, facts.get("backfill"))
            yield Due(key, tasks, entry["open_since"], payer)

    def awaiting_cleanup(self, now: float, limit: int) -> list[Key]:
        """Up to `limit` records whose clean-up is due by `now`."""
        pages = chain.from_iterable(
            self._due_pages(shard, until=now) for shard in _shards([CLEANUP_LANE])
        )
        return [Key.parse(entry["record"]) for entry in islice(_entries(pages), limit)]

    def backlog(self, lane: Lane) -> Backlog:
        """How many records have open work, and since when. Only the first pages are counted."""
        pages = (islice(self._due_pages(shard), _BACKLOG_PAGES) for shard in _shards([lane]))
        opened = [entry["open_since"] for entry in _entries(chain.from_iterable(pages))]
        return Backlog(len(opened), min(opened, default=None))

    def _is_large(self, segment: int, total: int) -> bool:
        """Whether segment number `segment` of `total` has too many records, of all types."""
        first_page = next(self._scan(segment, total, Select="COUNT", Limit=_RECORDS_IN_A_SEGMENT))
        return "LastEvaluatedKey" in first_page

    def _scan(self, segment: int, total: int, **more: Any) -> Iterator[Page]:
        where = {"TableName": self._table, "Segment": segment, "TotalSegments": total}
        return self._aws.pages("scan", **where, **more)

    def _few_pending(self) -> set[Key] | None:
        """The keys of all pending records, or None if so many that listing the type is cheaper."""
        pages = self._aws.runtime.map(
            lambda shard: next(self._due_pages(shard, Limit=_ENTRIES_SORTED)), _shards(Lane)
        )
        if any("LastEvaluatedKey" in page for page in pages):
            return None
        return {Key.parse(entry["record"]) for entry in _entries(pages)}

    def _find_due(
        self, lanes: Iterable[str], condition: str, name: str, value: str, **more: str
    ) -> Iterator[Page]:
        """The pages of these lanes' due entries that meet `condition`.

        In it, `#<name>` stands for the attribute `name`, and `:value` for `value`.
        """

        def find(shard: str) -> list[Page]:
            pages = self._query(
                "by-due",
                "due_lane = :shard",
                {":shard": shard, ":value": value},
                FilterExpression=condition,
                ExpressionAttributeNames={f"#{name}": name},
                **more,
            )
            return list(pages)

        return chain.from_iterable(self._aws.runtime.map(find, _shards(lanes)))

    def _keys(
        self, index: str, attribute: str, groups: Sequence[str], after: str | None, limit: int
    ) -> list[Key]:
        """The first `limit` keys after the id `after`, in these partitions of an index."""

        def first_of(group: str) -> list[Key]:
            entries = _entries(self._group(index, attribute, group, after, Limit=limit))
            return [Key.parse(entry["record"]) for entry in islice(entries, limit)]

        keys_by_group = self._aws.runtime.map(first_of, groups)
        return sorted(set(chain.from_iterable(keys_by_group)))[:limit]

    def _group(
        self, index: str, attribute: str, group: str, after: str | None, **more: Any
    ) -> Iterator[Page]:
        """The pages of one partition of an index, from the id `after` on."""
        condition = "#group = :group" + (" AND id > :after" if after else "")
        values = {":group": group, ":after": after or None}
        names = {"#group": attribute}
        return self._query(index, condition, values, ExpressionAttributeNames=names, **more)

    def _due_pages(
        self, shard: str, first: float = 0, until: float = END_OF_TIME, **more: Any
    ) -> Iterator[Page]:
        condition = "due_lane = :shard AND due_at BETWEEN :first AND :until"
        values = {":shard": shard, ":first": first, ":until": until}
        return self._query("by-due", condition, values, **more)

    def _query(
        self, index: str, condition: str, values: Mapping[str, Any], **more: Any
    ) -> Iterator[Page]:
        return self._aws.pages(
            "query",
            TableName=self._table,
            IndexName=index,
            KeyConditionExpression=condition,
            ExpressionAttributeValues=to_item(**values),
            **more,
        )


def _shards(lanes: Iterable[str]) -> list[str]:
    return [f"{lane}#{shard}" for lane in lanes for shard in range(DUE_SHARDS)]


def _entries(pages: Iterable[Page]) -> Iterator[dict[str, Any]]:
    for page in pages:
        yield from map(from_item, page["Items"])
