"""The importer function, behind the import bucket's notifications."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from glossline.aws.inbox import dropped_files
from glossline.entry.invocation import BatchResponse, Event, consume_queue, invocation
from glossline.pipeline.saves.imports import import_files


def handler(event: Event, context: LambdaContext) -> BatchResponse:
    """Save the lines of each dropped JSONL file on the bulk lane."""
    with invocation(context) as (services, deadline):
        return consume_queue(
            event,
            lambda batch: import_files(services, {d: dropped_files(d) for d in batch}, deadline),
        )
