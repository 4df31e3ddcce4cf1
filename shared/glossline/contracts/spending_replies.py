"""What the routes answer about budgets, estimates and backfills."""

from typing import Literal

from glossline.contracts.record_replies import Reply


class BudgetView(Reply):
    """One amount of one budget, in its current day or month."""

    type: str | None
    service: str | None
    period: Literal["daily", "monthly"]
    limit_usd: float
    bulk_limit_usd: float
    """The spending at which bulk work waits."""
    spent_usd: float


class BudgetCost(Reply):
    """The part of an estimate that falls under one budget."""

    budget: str
    cost_usd: float
    left_usd: float
    """What the work may spend before it must wait for the budget to renew."""


class BackfillView(Reply):
    id: str
    kind: str
    """`import`, `file` or `reprocess`."""
    name: str
    state: Literal["running", "paused", "cancelling", "cancelled", "done"]
    started_at: str
    records: int
    """Those that it has opened work on so far."""
    open: int
    """The records that have a cell left."""
    cells: int
    """Those that it has opened so far."""
    open_cells: int
    cost_usd: float | None
    """So far. Null when a model has no known price."""
    seconds_left: float | None
    """By its pace and its budgets. Null unless it is running, and has done enough to go by."""
    waiting: str | None
    """The budget that holds it."""


class BackfillList(Reply):
    backfills: list[BackfillView]
