"""Saves in Glossline the changes that a service publishes to an SNS topic."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from .bus import NotSent, send


def handler(event: Mapping[str, Any], _context: object) -> dict[str, Any]:
    failed = []
    for message in event["Records"]:
        try:
            change = json.loads(message["body"])
            send(change["id"], change["version"], change["job"])
        except (NotSent, ValueError, KeyError, TypeError) as error:
            logging.error("message %s was not sent: %s", message["messageId"], error)
            failed.append({"itemIdentifier": message["messageId"]})
    # SQS delivers again only the messages that are named here.
    return {"batchItemFailures": failed}
