"""EventBridge, where a call can succeed while its entries fail."""

from collections.abc import Sequence

from glossline.aws.clients import Aws
from glossline.contracts.events import SOURCE, Event
from glossline.errors import Unavailable
from glossline.text.lookups import batches
from glossline.text.values import to_json

_RETRYABLE = ("InternalFailure", "InternalException", "ThrottlingException")
_ENTRY_OVERHEAD = 200


class EventBridgeBus:
    def __init__(self, aws: Aws, name: str) -> None:
        self._aws = aws
        self._name = name

    def publish(self, events: Sequence[Event]) -> list[int]:
        """Publish the events. Returns the indexes of those that failed."""
        entries = [
            {
                "EventBusName": self._name,
                "Source": SOURCE,
                "DetailType": type(event).__name__,
                "Detail": to_json(event.detail()),
            }
            for event in events
        ]
        failed: list[int] = []

        def send(indexes: Sequence[int]) -> list[int]:
            """Returns the indexes that are worth sending again."""
            reply = self._aws.call("events", "put_events", Entries=[entries[i] for i in indexes])
            results = zip(indexes, reply["Entries"], strict=True)
            errors = {i: result["ErrorCode"] for i, result in results if result.get("ErrorCode")}
            for code in set(errors.values()):
                self._aws.report("events put_events", code)
            failed.extend(index for index, code in errors.items() if code not in _RETRYABLE)
            return [index for index, code in errors.items() if code in _RETRYABLE]

        def size(index: int) -> int:
            return len(entries[index]["Detail"].encode()) + _ENTRY_OVERHEAD

        for batch in batches(range(len(entries)), 10, size):
            try:
                failed.extend(self._aws.send_all(send, batch))
            except Unavailable:
                # The SDK has retried already, and later batches would only wait as long again.
                return sorted({*failed, *range(batch[0], len(entries))})
        return sorted(failed)
