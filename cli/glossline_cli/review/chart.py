"""Spending by day, as the bars of a chart. Positions are percentages of its box."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import floor, log10
from typing import Any, NamedTuple

from glossline.contracts.replies import UsageRow
from glossline_cli.terminal import console

DAYS = 31
"""Today and the thirty before it: what the API reports unless asked otherwise."""


class Bar(NamedTuple):
    task: str
    title: str
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Chart:
    in_dollars: bool
    """Where nothing has a price, as with the mock, the bars count calls."""
    bars: list[Bar]
    levels: dict[float, str]
    """The labels of the amounts, by their y."""
    days: dict[float, str]
    """The labels of every tenth day, by their x."""
    step: float = 100 / DAYS


def chart(rows: Sequence[UsageRow], today: date) -> Chart:
    """Daily cost, or calls if nothing has a price, stacked by task. x and y run from 0 to 100."""
    in_dollars = any(row.cost_usd for row in rows)
    amounts: dict[date, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in rows:
        amount = (row.cost_usd or 0) if in_dollars else row.calls
        amounts[date.fromisoformat(row.day)][row.task] += amount
    # The stack's clock may be ahead of this machine's.
    first = max(today, *amounts) - timedelta(DAYS - 1)
    days = {index * 100 / DAYS: first + timedelta(index) for index in range(DAYS)}
    top = _round_up(max(sum(tasks.values()) for tasks in amounts.values()))
    bars = []
    for x, day in days.items():
        y = 100.0  # the bottom of the chart
        for task, amount in sorted(amounts[day].items(), reverse=True):
            label = console.dollars(amount) if in_dollars else console.counted(int(amount), "call")
            height = amount / top * 100
            y -= height
            bars.append(Bar(task, f"{day}, {task}: {label}", x, y, height))
    sign = "$" if in_dollars else ""
    levels = {y: sign + _plain(top * (1 - y / 100)) for y in (0.0, 50.0, 100.0)}
    day_labels = {x: f"{day.day} {day:%b}" for x, day in list(days.items())[::10]}
    return Chart(in_dollars, bars, levels, day_labels)


def totals(rows: Sequence[UsageRow]) -> dict[tuple[str, ...], dict[str, Any]]:
    """The period's sums for each type, service, task and model."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    unpriced = {row.model for row in rows if row.cost_usd is None}
    for row in rows:
        numbers = {name: value for name, value in row if isinstance(value, int | float)}
        counts[row.type, row.service or "", row.task, row.model].update(numbers)
    table: dict[tuple[str, ...], dict[str, Any]] = {}
    for (type_name, service, task, model), sums in sorted(counts.items()):
        cost = None if model in unpriced else sums["cost_usd"]
        table[type_name, service, task, model] = {**sums, "cost_usd": cost}
    return table


def _round_up(amount: float) -> float:
    """A top for the axis whose half is a round number too: 40 for 27, and 0.6 for 0.45."""
    unit = 10.0 ** floor(log10(amount))
    return next(times * unit for times in (2, 4, 6, 8, 10) if times * unit >= amount)


def _plain(amount: float) -> str:
    return f"{amount:,.8f}".rstrip("0").rstrip(".")
