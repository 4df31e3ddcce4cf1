"""Keeps a DynamoDB table of records up to date from Glossline's events."""

import json
import logging
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

import boto3
from botocore.exceptions import ClientError

import glossline

_TRIES = 5


def handler(event: Mapping[str, Any], _context: object) -> dict[str, Any]:
    """SQS delivers again only the messages that are named in the reply."""
    failed = []
    for message in event["Records"]:
        try:
            store(json.loads(message["body"]))
        except Exception as error:
            # An error's message may quote the record, so only its code is logged.
            reply = error.response["Error"] if isinstance(error, ClientError) else {}
            code = reply.get("Code") or getattr(error, "code", type(error).__name__)
            logging.error("message %s failed: %s", message["messageId"], code)
            failed.append({"itemIdentifier": message["messageId"]})
    return {"batchItemFailures": failed}


def store(event: Mapping[str, Any]) -> None:
    """Read, apply and write. If somebody else wrote in between, start again."""
    dynamodb, table = _dynamodb(), os.environ["TABLE"]
    key = {name: {"S": event["detail"][name]} for name in ("type", "id")}
    for _ in range(_TRIES):
        item = dynamodb.get_item(TableName=table, Key=key, ConsistentRead=True).get("Item", key)
        before = json.loads(item["record"]["S"]) if "record" in item else None
        after = glossline.apply_patch(before, event, fetch=_fetch)
        if after == before:
            return
        revision = int(item["revision"]["N"]) if "revision" in item else 0
        # As JSON text, every number comes back exactly as it was.
        record = json.dumps(after, ensure_ascii=False)
        try:
            dynamodb.put_item(
                TableName=table,
                Item={**item, "record": {"S": record}, "revision": {"N": str(revision + 1)}},
                ConditionExpression="attribute_not_exists(revision) OR revision = :read",
                ExpressionAttributeValues={":read": {"N": str(revision)}},
            )
        except dynamodb.exceptions.ConditionalCheckFailedException:
            continue
        return
    raise TimeoutError("other writers kept changing the record")


def _fetch(type_name: str, record_id: str) -> dict[str, Any]:
    return _client().get(type_name, record_id).fields


@cache
def _client() -> "glossline.Client":
    return glossline.Client(url=os.environ["GLOSSLINE_URL"])


@cache
def _dynamodb() -> Any:
    return boto3.client("dynamodb")
