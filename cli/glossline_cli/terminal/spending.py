"""Showing people budgets and backfills."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from glossline_cli.terminal import console

if TYPE_CHECKING:
    from glossline.contracts.replies import StackStatus, UsageReport
    from glossline.contracts.spending_replies import BackfillView

_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


def show_totals(report: "UsageReport") -> None:
    """The whole period's cost for each type and each service, where there are several."""
    for column in ("type", "service"):
        totals: dict[str, float] = defaultdict(float)
        for row in report.rows:
            totals[getattr(row, column) or "(none)"] += row.cost_usd or 0
        if len(totals) > 1:
            costs = (f"{name} {console.dollars(usd)}" for name, usd in sorted(totals.items()))
            console.show(f"by {column}: {', '.join(costs)}")


def show_budgets(report: "StackStatus | UsageReport") -> None:
    rows = [
        (
            budget.period,
            budget.type or "all",
            budget.service or "all",
            *map(console.dollars, (budget.spent_usd, budget.bulk_limit_usd, budget.limit_usd)),
        )
        for budget in report.budgets
    ]
    if rows:
        console.table(("budget", "type", "service", "spent", "bulk waits at", "all waits at"), rows)
    if report.paused:
        console.show(f"paused: {report.paused}")


def show_backfills(backfills: Sequence["BackfillView"], *, as_json: bool) -> None:
    if as_json:
        for backfill in backfills:
            console.emit(backfill.as_json())
        return
    if not backfills:
        console.show("There are no backfills.")
        return
    rows = (
        (
            backfill.id,
            f"{backfill.kind} {backfill.name}",
            backfill.state,
            f"{backfill.cells - backfill.open_cells:,} of {backfill.cells:,}",
            f"{backfill.open:,} of {backfill.records:,}",
            console.dollars(backfill.cost_usd),
            None if backfill.seconds_left is None else _duration(backfill.seconds_left),
        )
        for backfill in backfills
    )
    console.table(("id", "what", "state", "cells done", "records open", "cost", "time left"), rows)
    for backfill in backfills:
        if backfill.waiting:
            console.show(f"waiting: {backfill.id}: {backfill.waiting}")


def _duration(seconds: float) -> str:
    """The time in the largest unit of which it has at least two."""
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:,.0f} seconds"
