"""One Lambda invocation, and the batches that queues and the stream deliver to it."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from aws_lambda_powertools.utilities.typing import LambdaContext

from glossline.aws.queues import delivery_of
from glossline.entry.wiring import aws
from glossline.errors import Unavailable
from glossline.pipeline.changes import Change
from glossline.pipeline.services import Deadline, Services
from glossline.ports.messaging import Delivery

Event = Mapping[str, Any]
BatchResponse = dict[str, list[dict[str, str]]]
Consumer = Callable[[Sequence[Delivery]], Mapping[Delivery, float]]
"""Takes a batch, and returns the deliveries to try again, each with its delay."""


class Invocation(NamedTuple):
    services: Services
    deadline: Deadline


@contextmanager
def invocation(context: LambdaContext) -> Iterator[Invocation]:
    """Give a Lambda handler its services and deadline. Reports bugs, and flushes telemetry."""
    init_seconds = _init_cpu_seconds()
    wired = aws.current()
    services, telemetry = wired.services, wired.telemetry
    telemetry.invocation = {"function": context.function_name, "request_id": context.aws_request_id}
    deadline = Deadline.after(context.get_remaining_time_in_millis() / 1000, services.runtime)
    try:
        yield Invocation(services, deadline)
    except Unavailable:
        raise
    except Exception as error:
        # Lambda would log the error's own message, which may quote a record.
        raise RuntimeError(telemetry.bug(error)) from None
    finally:
        if aws.in_lambda(os.environ):
            telemetry.log_peak_memory(function=context.function_name, init_cpu_seconds=init_seconds)
        telemetry.flush()


@cache
def _init_cpu_seconds() -> float:
    """The CPU time that this process had used when it was first invoked."""
    return round(time.process_time(), 2)


def consume_queue(event: Event, consumer: Consumer) -> BatchResponse:
    """Hand a batch to its consumer, and give back to SQS what must be tried again."""
    delays = consumer([delivery_of(record) for record in event["Records"]])
    wired = aws.current()
    queue = wired.queues.named_by(event["Records"][0]["eventSourceARN"]) if delays else None
    if queue:
        try:
            wired.queues.delay(queue, delays)
        except Unavailable as error:
            message = "backoff left to the visibility timeout"
            wired.telemetry.log(message, None, "warning", code=error.code)
    return _failed([delivery.id for delivery in delays])


def consume_stream(event: Event, consumer: Callable[[Iterator[Change]], int]) -> BatchResponse:
    """Hand changes to a consumer that says how many it finished. Lambda resumes at the next."""
    records = aws.current().records
    positions: list[str] = []  # Of the changes that the consumer was given.
    last_read: str | None = None  # A position. None again once the whole batch has been read.

    def changes() -> Iterator[Change]:
        nonlocal last_read
        for record in event["Records"]:
            last_read = record["dynamodb"]["SequenceNumber"]
            if versions := records.read_change(record["dynamodb"]):
                positions.append(record["dynamodb"]["SequenceNumber"])
                yield Change(*versions)
        last_read = None

    finished = consumer(changes())
    # Resume at the first unfinished change, or else where the consumer stopped reading.
    resume_at = positions[finished] if finished < len(positions) else last_read
    return _failed([resume_at] if resume_at else [])


def _failed(identifiers: Sequence[str]) -> BatchResponse:
    return {"batchItemFailures": [{"itemIdentifier": identifier} for identifier in identifiers]}
