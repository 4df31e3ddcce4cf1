"""The configured budgets: whose spending each one limits, and when it renews."""

import calendar
import math
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from glossline.config.engines import Amounts
from glossline.config.root import Config
from glossline.records.record import Lane

_LIVE_SHARE = 0.2
_DAY = 86_400

Period = Literal["daily", "monthly"]


class Scope(NamedTuple):
    """Whose spending. None is everybody's."""

    type: str | None = None
    service: str | None = None

    def and_wider(self) -> list["Scope"]:
        """Every scope that this one's spending counts in, the widest first."""
        scopes = [Scope(), Scope(type=self.type), Scope(service=self.service), self]
        return list(dict.fromkeys(scopes))


class Spent(NamedTuple):
    """US dollars in a budget's current day or month."""

    total: float
    by_backfills: float = 0


class Limit(NamedTuple):
    """One amount of one budget."""

    scope: Scope
    period: Period
    usd: float
    live_share: float = _LIVE_SHARE

    def __str__(self) -> str:
        whose = [f"{kind} {name}" for kind, name in self.scope._asdict().items() if name]
        amount = f"{self.usd:,.10f}".rstrip("0").rstrip(".")
        budget = f"the {self.period} budget of ${amount}"
        return f"{budget} for {' and '.join(whose)}" if whose else budget

    @property
    def bulk_usd(self) -> float:
        """The spending, by both lanes together, at which bulk work stops."""
        return self.usd * (1 - self.live_share)

    def left(self, lane: Lane, spent: Spent) -> float:
        """What a lane may still spend. Live saves keep their share even if backfills overshot.

        Of $100 with a live share of 20%, once backfills have spent $90, live saves still have $20.
        """
        if lane is Lane.BULK:
            return max(0, self.bulk_usd - spent.total)
        by_live_saves = spent.total - spent.by_backfills
        by_backfills = min(spent.by_backfills, self.bulk_usd)
        return max(0, self.usd - by_live_saves - by_backfills)

    def stops(self, lane: Lane, spent: Spent) -> str | None:
        """Why work in this lane must wait, given what is spent. None if it may go on."""
        if not self.left(Lane.LIVE, spent):
            return f"{self} is spent"
        if not self.left(lane, spent):
            return f"{self} is spent, apart from the {self.live_share:.0%} kept for live saves"
        return None

    def seconds_to_afford(self, usd: float, spent: Spent, now: float) -> float:
        """How long bulk work that costs `usd` must wait for this budget to renew often enough."""
        shortfall = usd - self.left(Lane.BULK, spent)
        if shortfall <= 0:
            return 0
        days_a_period = days_to_renewal = 1
        if self.period == "monthly":
            today = datetime.fromtimestamp(now, UTC)
            _, days_a_period = calendar.monthrange(today.year, today.month)
            days_to_renewal = days_a_period - today.day + 1
        renewals_needed = math.ceil(shortfall / self.bulk_usd)
        days = days_to_renewal + days_a_period * (renewals_needed - 1)
        seconds_since_midnight = now % _DAY
        return days * _DAY - seconds_since_midnight


def limits_of(config: Config) -> list[Limit]:
    """Every daily and monthly amount: of the whole stack, of each type, and of their services."""
    amounts_by_scope: dict[Scope, Amounts] = {}
    budgets = {None: config.budget} | {name: each.budget for name, each in config.types.items()}
    for type_name, budget in budgets.items():
        if budget:
            for service, amounts in [(None, budget), *budget.services.items()]:
                amounts_by_scope[Scope(type_name, service)] = amounts
    for service, service_config in config.services.items():
        if service_config.budget:
            amounts_by_scope[Scope(service=service)] = service_config.budget

    usual_share = _live_share(config.budget, _LIVE_SHARE)
    limits = []
    for scope, amounts in amounts_by_scope.items():
        share = _live_share(amounts, usual_share)
        if amounts.daily_usd:
            limits.append(Limit(scope, "daily", amounts.daily_usd, share))
        if amounts.monthly_usd:
            limits.append(Limit(scope, "monthly", amounts.monthly_usd, share))
    return limits


def is_budgeted(limits: list[Limit], type_name: str) -> bool:
    """Whether a budget may apply to a record of this type."""
    return any(limit.scope.type in (None, type_name) for limit in limits)


def _live_share(amounts: Amounts | None, default: float) -> float:
    return default if amounts is None or amounts.live_share is None else amounts.live_share
