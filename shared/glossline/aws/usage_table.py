"""Token counts by account, spread over shards so that no key is hot, and the list of backfills."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from glossline.aws.attributes import from_item, to_attribute, to_item
from glossline.aws.clients import Aws
from glossline.ports.storage import BACKFILL_COUNTS, HIGHEST, Account, Backfill, add_counts

_SHARDS = 8
# `last_<sender>` is the number of that process's last addition to the item.
_LAST_NUMBER = "last_"
_BACKFILLS = "backfills"
"""The shard that has an item for each backfill."""
_BEFORE_ALL_IDS, _AFTER_ALL_IDS = "\x01", "\U0010ffff"


class DynamoLedger:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def add(self, account: Account, counts: Mapping[str, int], token: str) -> None:
        """Add the counts to an account, unless they are a repeat.

        `token` is `sender/number`. A number that is not above the sender's last marks a repeat.
        A counter whose name starts with `HIGHEST` is set, and not added to.
        """
        sender, _, number = token.partition("/")
        year = account.day[:4]
        shard = f"{year}#{zlib.crc32(sender.encode()) % _SHARDS}"
        additions = ", ".join(f"#{name} :{name}" for name in counts if not name.startswith(HIGHEST))
        settings = "".join(f", #{name} = :{name}" for name in counts if name.startswith(HIGHEST))
        values = {f":{name}": count for name, count in counts.items()}
        names = {f"#{name}": name for name in counts}
        self._aws.write_if(
            "update_item",
            TableName=self._table,
            Key=to_item(shard=shard, account=account.name),
            UpdateExpression=f"SET #last = :number{settings} ADD {additions}",
            # A write that landed but timed out is sent again, and must not count twice.
            ConditionExpression="attribute_not_exists(#last) OR #last < :number",
            ExpressionAttributeNames={"#last": _LAST_NUMBER + sender, **names},
            ExpressionAttributeValues=to_item(**values, **{":number": int(number or 0)}),
        )

    def between(self, first_day: str, last_day: str) -> dict[Account, dict[str, int]]:
        """Each account's counts for these days, both included, summed over all shards."""
        totals: dict[Account, Counter[str]] = defaultdict(Counter)
        for row in self._rows(first_day, last_day):
            account = Account(*json.loads(row.pop("account")))
            counts = {
                name: count for name, count in row.items() if not name.startswith(_LAST_NUMBER)
            }
            add_counts(totals[account], counts)
        return {account: dict(counts) for account, counts in totals.items()}

    def note_backfill(self, backfill_id: str, **facts: Any) -> None:
        """Add to the backfill's counts, and set its other facts. Its first `started_at` stays."""
        counts = {name: facts.pop(name, 0) for name in BACKFILL_COUNTS}
        additions = ", ".join(f"#{name} :{name}" for name in counts)
        settings = ", ".join(
            f"#{name} = if_not_exists(#{name}, :{name})"
            if name == "started_at"
            else f"#{name} = :{name}"
            for name in facts
        )
        values = {**counts, **facts}
        self._aws.call(
            "dynamodb",
            "update_item",
            TableName=self._table,
            Key=to_item(shard=_BACKFILLS, account=backfill_id),
            UpdateExpression=f"SET {settings} ADD {additions}",
            ExpressionAttributeNames={f"#{name}": name for name in values},
            ExpressionAttributeValues={
                f":{name}": to_attribute(value) for name, value in values.items()
            },
        )

    def backfills(self, only_id: str | None = None) -> list[Backfill]:
        rows = self._query(_BACKFILLS, only_id or _BEFORE_ALL_IDS, only_id or _AFTER_ALL_IDS)
        return [Backfill(row.pop("account"), **row) for row in rows]

    def _rows(self, first_day: str, last_day: str) -> Iterator[dict[str, Any]]:
        # An account is a JSON list that starts with its day, so a range of days is a range of keys.
        # `~` sorts after whatever follows the day.
        for year in range(int(first_day[:4]), int(last_day[:4]) + 1):
            for shard in range(_SHARDS):
                yield from self._query(f"{year}#{shard}", f'["{first_day}"', f'["{last_day}"~')

    def _query(self, shard: str, first: str, last: str) -> Iterator[dict[str, Any]]:
        items = self._aws.query(
            TableName=self._table,
            KeyConditionExpression="#shard = :shard AND #account BETWEEN :first AND :last",
            ExpressionAttributeNames={"#shard": "shard", "#account": "account"},
            ExpressionAttributeValues=to_item(**{":shard": shard, ":first": first, ":last": last}),
            ConsistentRead=True,
        )
        for item in items:
            del item["shard"]
            yield from_item(item)
