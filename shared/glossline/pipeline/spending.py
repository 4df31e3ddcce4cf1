"""Counting tokens, pricing them, and pausing at a budget."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import count

from glossline.config.engines import LONG_PROMPT_TOKENS, Budget, Price
from glossline.errors import Alert, Unavailable
from glossline.ports.engine import Usage
from glossline.ports.runtime import Runtime, Telemetry
from glossline.ports.storage import Account, Ledger
from glossline.text.values import to_json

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


def token_counts(usage: Usage) -> dict[str, int]:
    """One call's tokens as counters. Those of a long prompt are also in `long_input` and so on."""
    tokens = asdict(usage)
    if usage.prompt > LONG_PROMPT_TOKENS:
        tokens |= {f"long_{name}": number for name, number in tokens.items()}
    return tokens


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
    rates |= {f"long_{name}": rate * (price.long_prompt - 1) for name, rate in rates.items()}
    return sum(counts.get(name, 0) * rate for name, rate in rates.items()) / 1e6


def unpriced(model: str) -> str:
    """What to tell somebody who has a budget, and no price for a model."""
    return (
        f"the budget cannot be kept, because {model} has no known price. Add this line to the "
        f"configuration, with the US dollars that a million tokens cost (0 for a free model): "
        f"prices: {{{to_json(model)}: {{input: 1.00, output: 5.00}}}}"
    )


class Meter:
    """Sends one process's counts to the ledger, and compares the ledger with the budget."""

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
        self._unsent: dict[Account, tuple[Counter[str], str]] = {}
        """Counts that the ledger may or may not have taken, with their token."""
        self._sending: set[Account] = set()
        sender = runtime.new_id()
        self._tokens = (f"{sender}/{number}" for number in count(1))
        self._spent: dict[str, float] = defaultdict(float)
        """US dollars by day: the ledger's at `_checked_at`, and this process's since."""
        self._checked_at = -math.inf

    def silent(self) -> "Meter":
        """A meter for a dry run: nobody flushes it, so what it notes is never counted."""
        return Meter(self.ledger, self.price, None, self._runtime, self._telemetry)

    def cost_of(self, by_model: Mapping[str, Mapping[str, int]]) -> float | None:
        """US dollars for each model's counts together, or None if a price is not known."""
        amounts = [cost(counts, self.price(model)) for model, counts in by_model.items()]
        return None if None in amounts else math.fsum(filter(None, amounts))

    def note_call(
        self,
        type_name: str,
        purpose: str,
        model: str,
        usage: Usage,
        repair: bool,
        estimated: bool = False,
    ) -> None:
        task = purpose.rpartition(".")[2]  # `translate.proofread` counts as `proofread`.
        counts = {"calls": 1, "repairs": int(repair), "estimated": int(estimated)}
        counts |= token_counts(usage)
        self._note(type_name, task, model, counts)
        if self._budget:
            amount = cost(counts, self.price(model)) or 0
            with self._lock:
                self._spent[day_of(self._runtime.now())] += amount
        for name, metric in {"calls": "Calls", **_TOKEN_METRICS}.items():
            self._telemetry.count(metric, counts[name], type=type_name, task=task, model=model)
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
        """Send what has been noted. What the ledger does not take is sent again next time."""
        with self._lock:
            accounts = list(dict.fromkeys([*self._unsent, *self._counts]))
        for account in accounts:
            while self._send_next(account):
                pass

    def require_price(self, model: str) -> None:
        """Raise Alert if calls to this model would escape the budget."""
        if self._budget and self.price(model) is None:
            raise Alert("unpriced_model", unpriced(model))

    def paused(self) -> str | None:
        """Why work is paused, if a budget is spent."""
        if not (budget := self._budget):
            return None
        now = self._runtime.now()
        today = day_of(now)
        month = today[:8]
        if now >= self._checked_at + self._recheck_seconds:
            self._read_spending(month + "01" if budget.monthly_usd else today, today)
            self._checked_at = now
        with self._lock:
            daily = self._spent[today]
            monthly = sum(amount for day, amount in self._spent.items() if day.startswith(month))
        limits = (("daily", budget.daily_usd, daily), ("monthly", budget.monthly_usd, monthly))
        for name, limit, amount in limits:
            if limit and amount >= limit:
                return f"the {name} budget of ${limit:g} is spent"
        return None

    def _read_spending(self, first_day: str, last_day: str) -> None:
        # If the ledger takes no writes, this process's own spending must still stop it.
        with self._lock:
            unsent = [(account, counts) for account, (counts, _) in self._unsent.items()]
            unsent += [(account, counts.copy()) for account, counts in self._counts.items()]
        spent: dict[str, float] = defaultdict(float)
        for account, counts in (*unsent, *self.ledger.between(first_day, last_day).items()):
            spent[account.day] += cost(counts, self.price(account.model)) or 0
        self._spent = spent

    def _send_next(self, account: Account) -> bool:
        """Send one addition, and return whether the ledger took it.

        An account's additions go one at a time and in order, so the ledger can recognise a repeat
        by this process's last token alone. A thread that finds another sending leaves its counts
        to that one.
        """
        with self._lock:
            if account in self._sending:
                return False
            if not (addition := self._unsent.pop(account, None)):
                if not (counts := +self._counts.pop(account, Counter())):
                    return False
                addition = counts, next(self._tokens)
            self._sending.add(account)
        try:
            self.ledger.add(account, *addition)
        except Unavailable:
            with self._lock:
                self._unsent[account] = addition
            return False
        finally:
            with self._lock:
                self._sending.remove(account)
        return True

    def _note(self, type_name: str, task: str, model: str, counts: Mapping[str, int]) -> None:
        account = Account(day_of(self._runtime.now()), type_name, str(task), model)
        with self._lock:
            self._counts[account].update(counts)
