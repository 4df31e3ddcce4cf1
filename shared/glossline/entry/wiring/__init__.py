"""Building the collaborators that are the same on AWS and on a laptop.

`wiring.aws` adds the AWS adapters. Nothing here loads an SDK before it is used.
"""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glossline.aws.runtime import SystemRuntime
from glossline.config.compiled import from_compiled
from glossline.config.engines import Price, Provider
from glossline.config.root import Config
from glossline.config.settings import Overrides
from glossline.pipeline.budgets import limits_of
from glossline.pipeline.services import Services
from glossline.pipeline.spending import Meter
from glossline.ports.audits import AuditTable
from glossline.ports.files import FileStore
from glossline.ports.messaging import Bus, Queues
from glossline.ports.runtime import Runtime, Telemetry
from glossline.ports.storage import FailureTable, Inbox, Ledger, Memory, RecordStore
from glossline.records.timing import Timing

if TYPE_CHECKING:
    import boto3

    from glossline.engines.registry import Registry

COMPILED_CONFIG = "glossline.json"
"""In the layer, beside the `glossline` package."""


class Adapters(NamedTuple):
    """One implementation of each port."""

    records: RecordStore
    failures: FailureTable
    memory: Memory
    audits: AuditTable
    ledger: Ledger
    inbox: Inbox
    files: FileStore
    bus: Bus
    queues: Queues
    runtime: Runtime
    telemetry: Telemetry


def deployed_config() -> Config:
    """The configuration that the build wrote into the layer."""
    compiled = Path(__file__).parents[3] / COMPILED_CONFIG
    return from_compiled(compiled.read_text("utf-8"))


def services_on(
    adapters: Adapters, config: Config, environ: Mapping[str, str], timing: Timing
) -> Services:
    config = with_overrides(config, environ)
    engines = cache(partial(registry, config, environ))
    return Services(
        config=config,
        records=adapters.records,
        failures=adapters.failures,
        memory=adapters.memory,
        audits=adapters.audits,
        inbox=adapters.inbox,
        files=adapters.files,
        bus=adapters.bus,
        queues=adapters.queues,
        engines=lambda name, model: engines().engine(name, model),
        meter=Meter(
            adapters.ledger,
            partial(price, config),
            limits_of(config),
            adapters.runtime,
            adapters.telemetry,
            recheck_seconds=10 * timing.scale,
        ),
        runtime=adapters.runtime,
        telemetry=adapters.telemetry,
        timing=timing,
        cache_minimum=_cache_minimum,
    )


def with_overrides(config: Config, environ: Mapping[str, str]) -> Config:
    """Apply GLOSSLINE_ENGINE and GLOSSLINE_MODEL."""
    overrides = Overrides.read(environ)
    return config.overridden(overrides.engine, overrides.model)


def registry(
    config: Config, environ: Mapping[str, str], session: "boto3.Session | None" = None
) -> "Registry":
    from glossline.engines.registry import Registry

    keys = partial(_read_key, session)
    return Registry(config.providers, environ=environ, session=session, read_key=keys)


def price(config: Config, model: str) -> Price | None:
    from glossline.engines.models import price_of

    return config.prices.get(model) or price_of(model)


def _cache_minimum(model: str) -> int | None:
    from glossline.engines.models import traits_of

    return traits_of(model).cache_minimum


def _read_key(session: "boto3.Session | None", provider: Provider) -> str | None:
    from glossline.aws.clients import Aws
    from glossline.aws.secrets import read_key

    return read_key(Aws(SystemRuntime(), session), provider)
