"""Sends saves and deletes to Glossline's bus."""

import json
import os
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

SERVICE = "job-board"
RECORD_TYPE = "job"


class NotSent(Exception):
    """The bus did not take the event. The message is AWS's code, and holds no record text."""


def send(record_id: str, version: int | str, fields: Mapping[str, Any] | None) -> None:
    """Save a record, or delete it if `fields` is None. Raises NotSent."""
    detail = {"service": SERVICE, "type": RECORD_TYPE, "id": record_id, "source_version": version}
    if fields is None:
        _put("RecordDeleted", detail)
    else:
        _put("RecordSubmitted", {**detail, "fields": fields})


def _put(detail_type: str, detail: Mapping[str, Any]) -> None:
    entry = {
        "EventBusName": os.environ["GLOSSLINE_BUS"],
        "Source": SERVICE,
        "DetailType": detail_type,
        "Detail": json.dumps(detail, ensure_ascii=False, default=_plain_number),
    }
    try:
        reply = _events().put_events(Entries=[entry])
    except ClientError as error:
        raise NotSent(error.response["Error"]["Code"]) from None
    except BotoCoreError as error:
        raise NotSent(type(error).__name__) from None
    # PutEvents answers 200 even when it refuses an entry, and boto3 does not raise.
    if reply["FailedEntryCount"]:
        raise NotSent(reply["Entries"][0]["ErrorCode"])


def _plain_number(value: object) -> int | float:
    """boto3 reads every DynamoDB number as a Decimal, which `json` cannot write."""
    if not isinstance(value, Decimal):
        raise NotSent(f"a {type(value).__name__} is not JSON")
    return int(value) if value == value.to_integral_value() else float(value)


@cache
def _events() -> Any:
    return boto3.client("events")
