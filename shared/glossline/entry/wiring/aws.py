"""The collaborators of a Lambda function: the use cases' ports, on AWS."""

import gc
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import boto3

from glossline.aws.audit_table import DynamoAudits
from glossline.aws.bus import EventBridgeBus
from glossline.aws.clients import Aws
from glossline.aws.failure_table import DynamoFailures
from glossline.aws.files import S3Files
from glossline.aws.inbox import S3Inbox
from glossline.aws.large_values import LargeValues
from glossline.aws.memory_table import DynamoMemory
from glossline.aws.queues import SqsQueues
from glossline.aws.record_store import BACKUP_SECONDS, DynamoRecords
from glossline.aws.runtime import SystemRuntime
from glossline.aws.telemetry import PowertoolsTelemetry
from glossline.aws.usage_table import DynamoLedger
from glossline.config.root import Config
from glossline.config.settings import StackSettings
from glossline.entry import wiring
from glossline.pipeline.services import Services
from glossline.ports.runtime import Runtime
from glossline.records.capacity import LARGE_MEGABYTES
from glossline.records.timing import Timing


class Wired(NamedTuple):
    """The services, and the adapters whose own methods the handlers need too."""

    services: Services
    records: DynamoRecords
    queues: SqsQueues
    telemetry: PowertoolsTelemetry


_current: list[Wired] = []


def current() -> Wired:
    """This process's collaborators, built from its environment on first use."""
    if not _current:
        # Few of the objects that an invocation makes are in cycles, so collecting is mostly wasted.
        gc.set_threshold(50_000)
        use(wire(wiring.deployed_config(), os.environ, SystemRuntime()))
    return _current[0]


def in_lambda(environ: Mapping[str, str]) -> bool:
    return "AWS_LAMBDA_INITIALIZATION_TYPE" in environ


def use(wired: Wired) -> None:
    """Have the handlers run against these collaborators."""
    _current[:] = [wired]


def wire(
    config: Config,
    environ: Mapping[str, str],
    runtime: Runtime,
    session: boto3.Session | None = None,
) -> Wired:
    """Build the services on AWS adapters. `session` is for the stack's resources, not engines."""
    settings = StackSettings.read(environ)
    telemetry = PowertoolsTelemetry(settings.stack)
    aws = Aws(runtime, session, telemetry)
    if in_lambda(environ):
        # Made now, in the init phase, which has more CPU than a handler.
        aws.client("dynamodb")
        aws.client("events")
    records = DynamoRecords(aws, settings.records_table, LargeValues(aws, settings.values_bucket))
    queues = SqsQueues(aws, settings.queue_urls)
    adapters = wiring.Adapters(
        records=records,
        failures=DynamoFailures(aws, settings.failures_table),
        memory=DynamoMemory(aws, settings.memory_table),
        audits=DynamoAudits(aws, settings.usage_table),
        ledger=DynamoLedger(aws, settings.usage_table),
        inbox=S3Inbox(aws, settings.import_bucket, settings.values_bucket),
        files=S3Files(aws, settings.values_bucket),
        bus=EventBridgeBus(aws, settings.bus),
        queues=queues,
        runtime=runtime,
        telemetry=telemetry,
    )
    services = wiring.services_on(adapters, config, environ, Timing(settings.time_scale))
    megabytes = int(environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", LARGE_MEGABYTES))
    services = replace(
        services,
        queue_target=settings.sweep_target,
        backup_seconds=BACKUP_SECONDS,
        is_small=megabytes < LARGE_MEGABYTES,
    )
    return Wired(services, records, queues, telemetry)
