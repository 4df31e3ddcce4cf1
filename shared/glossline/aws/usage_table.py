"""Token counts by day, type, task and model, spread over shards so that no key is hot."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from glossline.aws.attributes import from_item, to_item
from glossline.aws.clients import Aws, AwsError
from glossline.ports.storage import Account
from glossline.text.values import to_json

_SHARDS = 8
# An item has one such attribute for each process that has added to it.
_LAST_NUMBER = "last_"


class DynamoLedger:
    def __init__(self, aws: Aws, table: str) -> None:
        self._aws = aws
        self._table = table

    def add(self, account: Account, counts: Mapping[str, int], token: str) -> None:
        sender, _, number = token.partition("/")
        shard = f"{account.day[:4]}#{zlib.crc32(sender.encode()) % _SHARDS}"
        additions = ", ".join(f"#{name} :{name}" for name in counts)
        values = {f":{name}": count for name, count in counts.items()}
        try:
            self._aws.call(
                "dynamodb",
                "update_item",
                TableName=self._table,
                Key=to_item(shard=shard, account=to_json(account)),
                UpdateExpression=f"SET #last = :number ADD {additions}",
                # A write that landed but timed out is sent again, and must not count twice.
                ConditionExpression="attribute_not_exists(#last) OR #last < :number",
                ExpressionAttributeNames={"#last": _LAST_NUMBER + sender}
                | {f"#{name}": name for name in counts},
                ExpressionAttributeValues=to_item(**values, **{":number": int(number or 0)}),
            )
        except AwsError as error:
            if error.code != "ConditionalCheckFailedException":
                raise

    def between(self, first_day: str, last_day: str) -> dict[Account, dict[str, int]]:
        totals: dict[Account, Counter[str]] = defaultdict(Counter)
        for row in self._rows(first_day, last_day):
            del row["shard"]
            account = Account(*json.loads(row.pop("account")))
            totals[account].update({k: n for k, n in row.items() if not k.startswith(_LAST_NUMBER)})
        return {account: dict(counts) for account, counts in totals.items()}

    def _rows(self, first_day: str, last_day: str) -> Iterator[dict[str, Any]]:
        # An account is a JSON list that starts with its day, so a range of days is a range of keys.
        days = {":first": f'["{first_day}"', ":last": f'["{last_day}"~'}
        for year in range(int(first_day[:4]), int(last_day[:4]) + 1):
            for shard in range(_SHARDS):
                pages = self._aws.pages(
                    "query",
                    TableName=self._table,
                    KeyConditionExpression="#shard = :shard AND #account BETWEEN :first AND :last",
                    ExpressionAttributeNames={"#shard": "shard", "#account": "account"},
                    ExpressionAttributeValues=to_item(**days, **{":shard": f"{year}#{shard}"}),
                    ConsistentRead=True,
                )
                yield from (from_item(item) for page in pages for item in page["Items"])
