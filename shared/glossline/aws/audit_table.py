"""Audits, in the usage table. A type has a shard of waiting audits and a shard of judged ones."""

from collections.abc import Collection, Iterator
from typing import Any

from glossline.aws.attributes import Attribute, from_item, to_item
from glossline.aws.clients import Aws
from glossline.ports.audits import Audit

_WAITING, _JUDGED = "waiting", "judged"
_BEFORE_ALL_PLACES, _AFTER_ALL_PLACES = "\x01", "\U0010ffff"
# Most readers of the waiting audits want only the first few.
_WAITING_IN_A_PAGE = 250


class DynamoAudits:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def find(self, type_name: str, places: Collection[str]) -> dict[str, Audit]:
        keys = [_key(type_name, state, p) for p in set(places) for state in (_WAITING, _JUDGED)]
        audits = [_decode(item) for item in self._aws.get_items(self._table, keys)]
        # An interrupted `put` leaves an audit in both shards. The judged one sorts last, and wins.
        audits.sort(key=lambda audit: audit.is_right is not None)
        return {audit.place: audit for audit in audits}

    def put(self, type_name: str, audits: Collection[Audit]) -> None:
        """Store each audit as waiting or as judged, and then delete its item in the other state."""
        items, replaced = [], []
        for audit in audits:
            state, other = (_WAITING, _JUDGED) if audit.is_right is None else (_JUDGED, _WAITING)
            facts = audit._asdict()
            place = facts.pop("place")
            items.append(_key(type_name, state, place) | to_item(**facts))
            replaced.append(_key(type_name, other, place))
        self._aws.write_items(self._table, put=items)
        self._aws.write_items(self._table, delete=replaced)

    def discard(self, type_name: str, places: Collection[str]) -> None:
        keys = [_key(type_name, _WAITING, place) for place in places]
        self._aws.write_items(self._table, delete=keys)

    def waiting(self, type_name: str, prefix: str = "", after: str = "") -> Iterator[Audit]:
        """The waiting audits whose place starts with `prefix` and sorts after `after`, in order."""
        first, last = max(prefix, after) + _BEFORE_ALL_PLACES, prefix + _AFTER_ALL_PLACES
        if first < last:
            yield from self._query(type_name, _WAITING, first, last, Limit=_WAITING_IN_A_PAGE)

    def judged(self, type_name: str) -> list[Audit]:
        return list(self._query(type_name, _JUDGED, _BEFORE_ALL_PLACES, _AFTER_ALL_PLACES))

    def _query(
        self, type_name: str, state: str, first: str, last: str, **more: Any
    ) -> Iterator[Audit]:
        values = {":shard": _shard(type_name, state), ":first": first, ":last": last}
        items = self._aws.query(
            TableName=self._table,
            KeyConditionExpression="#shard = :shard AND #account BETWEEN :first AND :last",
            ExpressionAttributeNames={"#shard": "shard", "#account": "account"},
            ExpressionAttributeValues=to_item(**values),
            ConsistentRead=True,
            **more,
        )
        return map(_decode, items)


def _shard(type_name: str, state: str) -> str:
    return f"audits#{type_name}#{state}"


def _key(type_name: str, state: str, place: str) -> dict[str, Attribute]:
    """The usage table's sort key is called `account`. For an audit it holds the place."""
    return to_item(shard=_shard(type_name, state), account=place)


def _decode(item: dict[str, Attribute]) -> Audit:
    row = from_item(item)
    del row["shard"]
    return Audit(row.pop("account"), **row)
