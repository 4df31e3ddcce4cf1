"""Saves each change of a DynamoDB table in Glossline. The table's key is the string `id`."""

import logging
from collections.abc import Mapping
from typing import Any

from boto3.dynamodb.types import TypeDeserializer

from .bus import NotSent, send

FIELDS = ("title", "summary", "description")


def handler(event: Mapping[str, Any], _context: object) -> dict[str, Any]:
    for record in event["Records"]:
        change = record["dynamodb"]
        fields = fields_of(change.get("NewImage"))
        if fields == fields_of(change.get("OldImage")):
            continue
        try:
            send(change["Keys"]["id"]["S"], change["SequenceNumber"], fields)
        except NotSent as error:
            logging.error("change %s was not sent: %s", change["SequenceNumber"], error)
            # Lambda resumes the stream at this change.
            return {"batchItemFailures": [{"itemIdentifier": change["SequenceNumber"]}]}
    return {"batchItemFailures": []}


def fields_of(image: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """The attributes that Glossline needs, or None if the item does not exist."""
    if not image:
        return None
    read = TypeDeserializer().deserialize
    return {name: read(image[name]) for name in FIELDS if name in image}
