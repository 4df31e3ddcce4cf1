"""The function that extracts from files, behind a queue of its own."""

from dataclasses import replace
from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from glossline.entry import startup
from glossline.entry.invocation import BatchResponse, Event, consume_queue, invocation
from glossline.pipeline.workers.extract import Extraction
from glossline.pipeline.workers.worker import work_on

startup.start("extract")


def handler(event: Event, context: LambdaContext) -> BatchResponse:
    """Read the files of the records that this batch names, and fill their typed fields."""
    with invocation(context) as (services, deadline):
        services = replace(services, reads_files=True)
        return consume_queue(event, partial(work_on, services, Extraction(services), deadline))
