"""The stack's SQS queues, and Lambda's batches of their messages."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from glossline.aws.clients import Aws
from glossline.errors import Unavailable
from glossline.ports.messaging import Delivery
from glossline.text.lookups import batches

_DEPTHS = [f"ApproximateNumberOfMessages{kind}" for kind in ("", "NotVisible", "Delayed")]
_HIDDEN_SECONDS = 30


def delivery_of(record: Mapping[str, Any]) -> Delivery:
    """One record of a Lambda SQS event."""
    return _delivery(
        record["messageId"], record["body"], record["receiptHandle"], record["attributes"]
    )


def _delivery(message_id: str, body: str, receipt: str, attributes: Mapping[str, str]) -> Delivery:
    receives = int(attributes["ApproximateReceiveCount"])
    sent_at = int(attributes["SentTimestamp"]) / 1000
    return Delivery(message_id, body, receipt, receives, sent_at)


class SqsQueues:
    def __init__(self, aws: Aws, urls: Mapping[str, str]) -> None:
        self._aws = aws
        self._urls = urls

    def named_by(self, arn: str) -> str | None:
        """The short name of the queue that an event came from."""
        _, _, full_name = arn.rpartition(":")
        names = (name for name, url in self._urls.items() if url.endswith(f"/{full_name}"))
        return next(names, None)

    def depth(self, queue: str) -> int:
        reply = self._call("get_queue_attributes", queue, AttributeNames=_DEPTHS)
        return sum(int(reply["Attributes"].get(name, 0)) for name in _DEPTHS)

    def receive(self, queue: str, limit: int) -> list[Delivery]:
        reply = self._call(
            "receive_message",
            queue,
            MaxNumberOfMessages=limit,
            # A short poll samples only some servers, and may call a queue empty that is not.
            WaitTimeSeconds=1,
            VisibilityTimeout=_HIDDEN_SECONDS,
            MessageSystemAttributeNames=["All"],
        )
        return [
            _delivery(
                message["MessageId"],
                message["Body"],
                message["ReceiptHandle"],
                message["Attributes"],
            )
            for message in reply.get("Messages", ())
        ]

    def send(self, queue: str, bodies: Sequence[str], groups: Sequence[str] = ()) -> None:
        """Send each body in its SQS message group. With no `groups` (a redrive), all share one."""
        pairs = zip(bodies, groups or ["redrive"] * len(bodies), strict=True)
        entries = [{"MessageBody": body, "MessageGroupId": group} for body, group in pairs]
        self._batch("send_message_batch", queue, entries)

    def delete(self, queue: str, deliveries: Sequence[Delivery]) -> None:
        entries = [{"ReceiptHandle": delivery.receipt} for delivery in deliveries]
        self._batch("delete_message_batch", queue, entries)

    def delay(self, queue: str, delays: Mapping[Delivery, float]) -> None:
        """Hide each message for its number of seconds, after which SQS delivers it again."""
        entries = [
            {"ReceiptHandle": delivery.receipt, "VisibilityTimeout": math.ceil(seconds)}
            for delivery, seconds in delays.items()
        ]
        self._batch("change_message_visibility_batch", queue, entries)

    def _batch(self, operation: str, queue: str, entries: Sequence[Mapping[str, Any]]) -> None:
        """Run a batch operation on all the entries, ten to a call. Raises if some keep failing."""

        def send(batch: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
            numbered = [{**entry, "Id": str(index)} for index, entry in enumerate(batch)]
            reply = self._call(operation, queue, Entries=numbered)
            return [batch[int(failure["Id"])] for failure in reply.get("Failed", ())]

        sized = batches(entries, 10, lambda entry: len(entry.get("MessageBody", "").encode()))
        unsent = self._aws.runtime.map(lambda batch: self._aws.send_all(send, batch), list(sized))
        if any(unsent):
            raise Unavailable("sqs", f"sqs {operation} failed for some messages")

    def _call(self, operation: str, queue: str, **parameters: Any) -> Any:
        return self._aws.call("sqs", operation, QueueUrl=self._urls[queue], **parameters)
