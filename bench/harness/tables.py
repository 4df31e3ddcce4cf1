"""As much of DynamoDB as Glossline uses, counting request units by AWS's published rules."""

import re
from base64 import b64decode
from collections import Counter, deque
from math import ceil
from typing import Any

Item = dict[str, dict[str, Any]]
Body = dict[str, Any]


class Refusal(Exception):
    """An error reply, by AWS's name for it."""


def item_bytes(item: Item) -> int:
    return sum(len(name.encode()) + _bytes(attribute) for name, attribute in item.items())


def _bytes(attribute: dict[str, Any]) -> int:
    [(kind, value)] = attribute.items()
    match kind:
        case "S":
            return len(value.encode())
        case "B":
            return len(b64decode(value))
        case "N":
            return len(value) // 2 + 2
        case "M":
            return 3 + len(value) + item_bytes(value)
        case "L":
            return 3 + len(value) + sum(map(_bytes, value))
    return 1


def _plain(attribute: dict[str, Any]) -> Any:
    return float(attribute["N"]) if "N" in attribute else attribute["S"]


def _names(keyed: Body) -> list[str]:
    return [key["AttributeName"] for key in keyed["KeySchema"]]


class Table:
    def __init__(self, properties: Body, used: Counter[str]) -> None:
        self.items: dict[tuple[Any, ...], Item] = {}
        self.stream: deque[Body] = deque(maxlen=None if "StreamSpecification" in properties else 0)
        self.keys = _names(properties)
        self.indexes = {i["IndexName"]: i for i in properties.get("GlobalSecondaryIndexes", ())}
        self._used = used
        self._writes = 0

    def key(self, item: Item) -> tuple[Any, ...]:
        return tuple(_plain(item[name]) for name in self.keys)

    def get(self, key: Item) -> Item | None:
        item = self.items.get(self.key(key))
        self.count_read([item or {}])
        return item

    def count_read(self, items: list[Item]) -> None:
        self._used["read units"] += ceil(sum(map(item_bytes, items)) / 4096) or 1

    def write(self, key: Item, new: Item | None) -> None:
        old = self.items.pop(self.key(key), None)
        self._used["write units"] += ceil(max(item_bytes(i or {}) for i in (old, new)) / 1024) or 1
        for name, index in self.indexes.items():
            before, after = (self.entry(name, item or {}) for item in (old, new))
            moved = before and after and any(before[k] != after[k] for k in _names(index))
            self._used["write units"] += 2 if moved else before != after
        if new:
            self.items[self.key(key)] = new
            self._writes += 1
            change = {"Keys": {name: new[name] for name in self.keys}, "NewImage": new}
            change |= {"OldImage": old} if old else {}
            self.stream.append({**change, "SequenceNumber": str(self._writes)})

    def entry(self, index_name: str, item: Item) -> Item | None:
        index = self.indexes[index_name]
        if not all(name in item for name in _names(index)):
            return None
        names = (*self.keys, *_names(index), *index["Projection"].get("NonKeyAttributes", ()))
        return {name: item[name] for name in names if name in item}


class Tables:
    """Each method is an operation. Only the expressions that the adapters write are understood."""

    def __init__(self, tables: dict[str, Body], used: Counter[str]) -> None:
        self.named = {name: Table(properties, used) for name, properties in tables.items()}

    def get_item(self, body: Body) -> Body:
        item = self.named[body["TableName"]].get(body["Key"])
        return {"Item": item} if item else {}

    def batch_get_item(self, body: Body) -> Body:
        return {
            "Responses": {
                name: list(filter(None, map(self.named[name].get, wanted["Keys"])))
                for name, wanted in body["RequestItems"].items()
            }
        }

    def put_item(self, body: Body) -> Body:
        table, item = self.named[body["TableName"]], body["Item"]
        stored = table.items.get(table.key(item), {})
        expected = body.get("ExpressionAttributeValues", {})
        named = dict(re.findall(r"(\w+) = (:\w+)", body.get("ConditionExpression", "")))
        changed = any(stored.get(n) != expected.get(named.get(n)) for n in ("version", "repeats"))
        if "ConditionExpression" in body and changed:
            raise Refusal("ConditionalCheckFailedException")
        table.write(item, item)
        return {}

    def batch_write_item(self, body: Body) -> Body:
        for name, writes in body["RequestItems"].items():
            for write in writes:
                item = write.get("PutRequest", {}).get("Item")
                self.named[name].write(item or write["DeleteRequest"]["Key"], item)
        return {}

    def update_item(self, body: Body) -> Body:
        """Every update sets attributes and adds to counters. Its conditions are left out."""
        table = self.named[body["TableName"]]
        item = dict(table.items.get(table.key(body["Key"]), body["Key"]))
        for name in re.findall(r"#(\w+) = [^:]*:\1", body["UpdateExpression"]):
            item[name] = body["ExpressionAttributeValues"][f":{name}"]
        for name in re.findall(r"#(\w+) :", body["UpdateExpression"]):
            amounts = (item.get(name, {"N": 0}), body["ExpressionAttributeValues"][f":{name}"])
            item[name] = {"N": str(sum(int(amount["N"]) for amount in amounts))}
        table.write(item, item)
        return {}

    def query(self, body: Body) -> Body:
        table, index = self.named[body["TableName"]], body.get("IndexName")
        names = _names(table.indexes[index]) if index else table.keys
        values = {name: _plain(v) for name, v in body["ExpressionAttributeValues"].items()}
        group = values[body["KeyConditionExpression"].split()[2]]
        items = [i for i in table.items.values() if names[0] in i and _plain(i[names[0]]) == group]
        low, high = values.get(":first"), values.get(":last", values.get(":until"))
        found = [
            table.entry(index, item) or {} if index else item
            for item in items
            if (low is None or _plain(item[names[-1]]) >= low)
            and (high is None or _plain(item[names[-1]]) <= high)
            and (":after" not in values or _plain(item[names[-1]]) > values[":after"])
        ]
        return _page(table, found, [*names, *table.keys], body)

    def scan(self, body: Body) -> Body:
        table = self.named[body["TableName"]]
        return _page(table, list(table.items.values()), table.keys, body)


def _page(table: Table, items: list[Item], order: list[str], body: Body) -> Body:
    def position(item: Item) -> list[Any]:
        return [_plain(item[name]) for name in order]

    start = body.get("ExclusiveStartKey")
    items = sorted((i for i in items if not start or position(i) > position(start)), key=position)
    page = items[: body.get("Limit")]
    table.count_read(page)
    reply: Body = {"Count": len(page)} | ({} if "Select" in body else {"Items": page})
    if len(page) < len(items):
        reply["LastEvaluatedKey"] = {name: page[-1][name] for name in order}
    return reply
