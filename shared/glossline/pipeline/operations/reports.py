"""What an operator asks of a running stack: its backlog, its spending, its configuration."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from glossline.config.root import TypeConfig
from glossline.contracts.replies import (
    ConfigSummary,
    LaneStatus,
    QualityRow,
    StackStatus,
    TypeSummary,
    UsageReport,
    UsageRow,
)
from glossline.contracts.spending_replies import BudgetView
from glossline.pipeline.services import Services
from glossline.pipeline.spending import QUALITY, SAVINGS, cost
from glossline.ports.messaging import DEAD_LETTER_QUEUES, all_work_queues, dead_letter_queue
from glossline.ports.storage import END_OF_TIME, Account
from glossline.records.record import Lane, Status
from glossline.version import VERSION


def status(services: Services) -> StackStatus:
    now, runtime, depth = services.runtime.now(), services.runtime, services.queues.depth
    pairs = [(name, status) for name in services.config.types for status in Status]
    totals = runtime.map(lambda pair: services.records.count(*pair), pairs)
    counts = dict(zip(pairs, totals, strict=True))
    backlogs = {lane: services.records.backlog(lane) for lane in Lane}
    queues = ["ingest", "import", *sorted(all_work_queues())]
    depths = {queue: depth(queue) for queue in queues}
    depths["ingest"] += depth("ingest-ungrouped")
    return StackStatus(
        types={name: {s.value: counts[name, s] for s in Status} for name in services.config.types},
        backlog={
            lane.value: LaneStatus(records=count, oldest_seconds=oldest and round(now - oldest, 1))
            for lane, (count, oldest) in backlogs.items()
        },
        failures=services.failures.count(),
        queues=depths,
        dead_letters={name: depth(dead_letter_queue(name)) for name in DEAD_LETTER_QUEUES},
        paused=_paused(services),
        budgets=_budgets(services),
    )


def usage(services: Services, first_day: str, last_day: str) -> UsageReport:
    by_row: dict[Account, Counter[str]] = defaultdict(Counter)
    for account, counts in services.meter.ledger.between(first_day, last_day).items():
        # The report has no column for backfills, so their accounts are added together.
        by_row[account._replace(backfill=None)].update(counts)
    in_order = sorted(by_row, key=lambda account: [part or "" for part in account])
    accounts = [(account, by_row[account]) for account in in_order]
    rows = [
        UsageRow(
            day=account.day,
            type=account.type,
            service=account.service,
            task=account.task,
            model=account.model,
            calls=counts["calls"],
            repairs=counts["repairs"],
            estimated_calls=counts["estimated"],
            input_tokens=counts["input"],
            output_tokens=counts["output"],
            cache_read_tokens=counts["cache_read"],
            cache_write_tokens=counts["cache_write"],
            cost_usd=cost(counts, services.meter.price(account.model)),
        )
        for account, counts in accounts
        # A service's part of a shared call may be some tokens and no call.
        if counts["calls"] or counts["input"] or counts["output"]
    ]
    totals = sum(by_row.values(), Counter[str]())
    return UsageReport(
        rows=rows,
        cost_usd=sum(row.cost_usd or 0 for row in rows),
        saved_calls={by: totals[f"saved_{by}"] for by in SAVINGS},
        quality=_quality(accounts),
        paused=_paused(services),
        budgets=_budgets(services),
    )


def _paused(services: Services) -> str | None:
    """Which budgets stop work, in words. A limit on bulk work is named only if some is waiting."""
    reason = services.meter.paused(Lane.BULK)
    if reason and next(services.records.due(Lane.BULK, END_OF_TIME), None):
        return reason
    return services.meter.paused()


def _budgets(services: Services) -> list[BudgetView]:
    return [
        BudgetView(
            **limit.scope._asdict(),
            period=limit.period,
            limit_usd=limit.usd,
            bulk_limit_usd=round(limit.bulk_usd, 10),
            spent_usd=services.meter.spent(limit).total,
        )
        for limit in services.meter.limits
    ]


def _quality(accounts: Iterable[tuple[Account, Mapping[str, int]]]) -> list[QualityRow]:
    """What proofreading did, for each type, language and model, over all the days."""
    totals: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for account, counts in accounts:
        if account.task.startswith(QUALITY):
            totals[account.type, account.task.removeprefix(QUALITY), account.model].update(counts)
    return [
        QualityRow(
            type=type_name,
            language=language or None,
            model=model,
            read=counts["read"],
            doubted=counts["doubted"],
            changed=counts["changed"],
            share=counts["doubted"] / counts["read"],
        )
        for (type_name, language, model), counts in sorted(totals.items())
        if counts["read"]
    ]


def configuration(services: Services) -> ConfigSummary:
    config = services.config
    return ConfigSummary(
        version=VERSION,
        default_language=config.default_language,
        binds_services=bool(config.bound_services) and services.rights.sees_everything,
        editor_groups=list(config.editors) if services.rights.sees_everything else [],
        types={
            name: _summary(services, name, type_config)
            for name, type_config in config.types.items()
        },
    )


def _summary(services: Services, name: str, type_config: TypeConfig) -> TypeSummary:
    """A type as the caller may see it: perhaps with fewer languages, and no extraction."""
    may_see = partial(services.rights.allows_in_type, name)
    models = {purpose: services.engine(name, purpose).model for purpose in type_config.calls}
    if not may_see(None):  # The language None means the extracted fields.
        type_config = type_config.model_copy(update={"extract": None})
    labels: set[str] = set()
    if type_config.extract:
        labels.update(*map(type_config.extract.rule_sources, type_config.extracted))
    return TypeSummary(
        translated=list(type_config.translated),
        languages=list(filter(may_see, type_config.target_languages)),
        sources=list(type_config.extracted_from),
        **_schema_fields(type_config),
        labels=sorted(labels),
        formats=dict(type_config.formats),
        models=models,
    )


def _schema_fields(type_config: TypeConfig) -> dict[str, Any]:
    """The fields of a `TypeSummary` that describe the values allowed in each extracted field."""
    if not type_config.extract:
        return {"extracted": {}}
    from glossline.pipeline.workers.extract import extractor_for  # Slow to import.

    return extractor_for(type_config).summary()
