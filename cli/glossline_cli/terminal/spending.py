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
            each.period,
            each.type or "all",
            each.service or "all",
            *map(console.dollars, (each.spent_usd, each.bulk_limit_usd, each.limit_usd)),
        )
        for each in report.budgets
    ]
    if rows:
        console.table(("budget", "type", "service", "spent", "bulk waits at", "all waits at"), rows)
    if report.paused:
        console.show(f"paused: {report.paused}")


def show_backfills(backfills: Sequence["BackfillView"], *, as_json: bool) -> None:
    if as_json:
        for each in backfills:
            console.emit(each.as_json())
        return
    if not backfills:
        console.show("There are no backfills.")
        return
    rows = (
        (
            each.id,
            f"{each.kind} {each.name}",
            each.state,
            f"{each.cells - each.open_cells:,} of {each.cells:,}",
            f"{each.open:,} of {each.records:,}",
            console.dollars(each.cost_usd),
            None if each.seconds_left is None else _duration(each.seconds_left),
        )
        for each in backfills
    )
    console.table(("id", "what", "state", "cells done", "records open", "cost", "time left"), rows)
    for each in backfills:
        if each.waiting:
            console.show(f"waiting: {each.id}: {each.waiting}")


def _duration(seconds: float) -> str:
    unit, length = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), ("seconds", 1))
    return f"{seconds / length:,.0f} {unit}"
