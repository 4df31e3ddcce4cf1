"""Counting tokens, pricing them, and pausing at a budget."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime

from glossline.config.engines import Budget, Price
from glossline.errors import Unavailable
from glossline.ports.engine import Usage
from glossline.ports.runtime import Runtime, Telemetry
from glossline.ports.storage import Account, Ledger

SAVINGS = ("hash", "memory", "rules", "prefilter")
QUALITY = "quality:"
"""Proofreading's counts are kept under this task name, followed by the language."""
_TOKEN_METRICS = {
    "input": "InputTokens",
    "output": "OutputTokens",
    "cache_read": "CacheReadTokens",
    "cache_write": "CacheWriteTokens",
}


def day_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()


def cost(counts: Mapping[str, int], price: Price | None) -> float | None:
    """US dollars, or None for tokens of a model with no known price."""
    if price is None:
        return None if any(counts.get(name) for name in _TOKEN_METRICS) else 0.0
    rates = {
        "input": price.input,
        "output": price.output,
        "cache_read": price.input / 10 if price.cache_read is None else price.cache_read,
        "cache_write": price.input * 1.25 if price.cache_write is None else price.cache_write,
    }
    return sum(counts.get(name, 0) * rate for name, rate in rates.items()) / 1e6


class Meter:
    """One process's counts on their way to the ledger."""

    def __init__(
        self,
        ledger: Ledger,
        price: Callable[[str], Price | None],
        budget: Budget | None,
        runtime: Runtime,
        telemetry: Telemetry,
        *,
        recheck_seconds: float = 10,
    ) -> None:
        self.ledger = ledger
        self.price = price
        self._budget = budget
        self._runtime = runtime
        self._telemetry = telemetry
        self._recheck_seconds = recheck_seconds
        self._lock = threading.Lock()
        self._counts: dict[Account, Counter[str]] = defaultdict(Counter)
        self._unsent: list[tuple[Account, Counter[str], str]] = []
        self._verdict: tuple[float, str | None] = (float("-inf"), None)

    def silent(self) -> "Meter":
        """A meter for a dry run: nobody flushes it, so what it notes is never counted."""
        return Meter(self.ledger, self.price, None, self._runtime, self._telemetry)

    def cost_of(self, by_model: Mapping[str, Mapping[str, int]]) -> float | None:
        """US dollars for each model's counts together, or None if a price is not known."""
        amounts = [cost(counts, self.price(model)) for model, counts in by_model.items()]
        return None if None in amounts else math.fsum(filter(None, amounts))

    def note_call(
        self, type_name: str, purpose: str, model: str, usage: Usage, repair: bool
    ) -> None:
        task = purpose.rpartition(".")[2]  # `translate.proofread` counts as `proofread`.
        tokens = asdict(usage)
        self._note(type_name, task, model, {"calls": 1, "repairs": int(repair), **tokens})
        for name, metric in {"calls": "Calls", **_TOKEN_METRICS}.items():
            self._telemetry.count(
                metric, tokens.get(name, 1), type=type_name, task=task, model=model
            )
        self.flush()

    def note_saved(self, type_name: str, task: str, by: str, calls: int = 1) -> None:
        self._note(type_name, task, "-", {f"saved_{by}": calls})

    def note_proofread(
        self, type_name: str, language: str | None, author_model: str, read: int, doubted: int
    ) -> None:
        """Count the values of one model that were proofread. Extracted values have no language."""
        counts = {"read": read, "doubted": doubted}
        self._note(type_name, QUALITY + (language or ""), author_model, counts)

    def flush(self) -> None:
        """What the ledger does not take now is sent again, under the same token, next time."""
        with self._lock:
            fresh = [(a, +c, self._runtime.new_id()) for a, c in self._counts.items() if +c]
            entries, self._unsent = [*self._unsent, *fresh], []
            self._counts.clear()
        for entry in entries:
            try:
                self.ledger.add(*entry)
            except Unavailable:
                with self._lock:
                    self._unsent.append(entry)

    def paused(self) -> str | None:
        """Why work is paused, if a budget is spent."""
        now = self._runtime.now()
        checked_at, verdict = self._verdict
        if self._budget and now >= checked_at + self._recheck_seconds:
            verdict = self._overspent(self._budget, day_of(now))
            self._verdict = now, verdict
        return verdict

    def _overspent(self, budget: Budget, today: str) -> str | None:
        first_day = today[:8] + "01" if budget.monthly_usd else today
        spent: dict[str, float] = defaultdict(float)
        for account, counts in self.ledger.between(first_day, today).items():
            spent[account.day] += cost(counts, self.price(account.model)) or 0
        for name, limit, amount in (
            ("daily", budget.daily_usd, spent[today]),
            ("monthly", budget.monthly_usd, sum(spent.values())),
        ):
            if limit and amount >= limit:
                return f"the {name} budget of ${limit:g} is spent"
        return None

    def _note(self, type_name: str, task: str, model: str, counts: Mapping[str, int]) -> None:
        account = Account(day_of(self._runtime.now()), type_name, str(task), model)
        with self._lock:
            self._counts[account].update(counts)
