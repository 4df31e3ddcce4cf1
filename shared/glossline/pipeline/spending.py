"""Counting tokens, pricing them, and telling whose work must wait."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate, count, pairwise
from operator import add

from glossline.config.engines import LONG_PROMPT_TOKENS, Price
from glossline.errors import Alert, Unavailable, Wait
from glossline.pipeline.budgets import Limit, Scope, Spent, is_budgeted
from glossline.ports.engine import Request, Usage
from glossline.ports.runtime import Runtime, Telemetry
from glossline.ports.storage import Account, Backfill, Ledger, add_counts
from glossline.records.record import Lane, Payer
from glossline.text.values import to_json

SAVINGS = ("hash", "memory", "rules", "prefilter")
QUALITY = "quality:"
"""Proofreading's counts are kept under this task name, followed by the language."""
# Earlier days change only when a count arrives late, so they are read this much less often.
_RECHECKS_OF_TODAY = 30
# Other workers' spending shows only in the ledger. So a process reads it again once it has spent
# this part of what a budget has left. Its bulk calls in flight may cost no more than that either.
_ONE_WORKERS_PART = 1 / 8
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
    tokens = {name: getattr(usage, name) for name in _TOKEN_METRICS}
    if usage.prompt > LONG_PROMPT_TOKENS:
        tokens |= {f"long_{name}": number for name, number in tokens.items()}
    return tokens


def most_usage(request: Request) -> Usage:
    """The tokens of a call that writes all that it may."""
    return Usage(request.estimate_input(), request.max_tokens)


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
    # A long prompt's tokens are counted under both names, so these rates are only the surcharge.
    rates |= {f"long_{name}": rate * (price.long_prompt - 1) for name, rate in rates.items()}
    return sum(counts.get(name, 0) * rate for name, rate in rates.items() if rate) / 1e6


def split(counts: Mapping[str, int], weights: Collection[int]) -> Iterator[dict[str, int]]:
    """Divide each count in proportion to the weights, into whole parts that add up to it.

    Running totals are rounded, not the parts: 10 by the weights 1, 1, 1 gives 3, 4, 3.
    """
    total = sum(weights)

    def rounded_share(number: int, weight: int) -> int:
        return (number * weight + total // 2) // total

    for low, high in pairwise(accumulate(weights, initial=0)):
        yield {name: rounded_share(n, high) - rounded_share(n, low) for name, n in counts.items()}


def unpriced(model: str) -> str:
    """What to tell somebody who has a budget, and no price for a model."""
    return (
        f"the budget cannot be kept, because {model} has no known price. Add this line to the "
        f"configuration, with the US dollars that a million tokens cost (0 for a free model): "
        f"prices: {{{to_json(model)}: {{input: 1.00, output: 5.00}}}}"
    )


@dataclass
class _Reading:
    """US dollars by scope: the ledger's when it was read, and this process's since."""

    day: str = ""
    at: float = -math.inf
    usd: dict[Scope, Spent] = field(default_factory=dict)
    since: dict[Scope, float] = field(default_factory=dict)
    """The part of `usd` that this process has spent since."""

    def add(self, account: Account, usd: float) -> None:
        """Add a cost to each budget scope that covers the account's type and service."""
        for scope in Scope(account.type, account.service).and_wider():
            total, by_backfills = self.of(scope)
            self.usd[scope] = Spent(total + usd, by_backfills + (usd if account.backfill else 0))
            self.since[scope] = self.since.get(scope, 0) + usd

    def raise_to(self, earlier: "_Reading") -> None:
        """Take the higher of each amount, because a day's spending never falls."""
        if earlier.day == self.day:
            for scope, spent in earlier.usd.items():
                self.usd[scope] = Spent(*map(max, spent, self.of(scope)))

    def of(self, scope: Scope) -> Spent:
        return self.usd.get(scope, Spent(0))


class Meter:
    """Sends one process's counts to the ledger, and compares the ledger with the budgets."""

    def __init__(
        self,
        ledger: Ledger,
        price: Callable[[str], Price | None],
        limits: Sequence[Limit],
        runtime: Runtime,
        telemetry: Telemetry,
        *,
        recheck_seconds: float = 10,
    ) -> None:
        self.ledger = ledger
        self.price = price
        self.limits = list(limits)
        self._limits_by_scope: dict[Scope, list[Limit]] = defaultdict(list)
        for limit in limits:
            self._limits_by_scope[limit.scope].append(limit)
        self._runtime = runtime
        self._telemetry = telemetry
        self._recheck_seconds = recheck_seconds
        self._lock = threading.Lock()
        self._counts: dict[Account, Counter[str]] = defaultdict(Counter)
        self._unsent: dict[Account, tuple[Counter[str], str]] = {}
        """Counts whose sending failed, with the id by which the ledger knows a repeat."""
        self._sending: set[Account] = set()
        sender = runtime.new_id()
        self._addition_ids = (f"{sender}/{number}" for number in count(1))
        self._today = _Reading()
        self._earlier_days = _Reading()
        """Of this month."""
        self._backfills: dict[str, tuple[float, Backfill | None]] = {}
        """Each with the time of its reading."""

    def silent(self) -> "Meter":
        """A meter for a dry run: nobody flushes it, so what it notes is never counted."""
        return Meter(self.ledger, self.price, (), self._runtime, self._telemetry)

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
        payers: Mapping[Payer, int] | None = None,
    ) -> None:
        """Count a call and its tokens. Several `payers` share them, each by its weight."""
        task = purpose.rpartition(".")[2]  # `translate.proofread` counts as `proofread`.
        counts = {"calls": 1, "repairs": int(repair), "estimated": int(estimated)}
        counts |= token_counts(usage)
        payers = payers or {Payer(type_name): 1}
        day = day_of(self._runtime.now())
        price = self.price(model) if self.limits else None
        for payer, share in zip(payers, split(counts, payers.values()), strict=True):
            account = Account(day, type_name, task, model, payer.service, payer.backfill)
            with self._lock:
                self._counts[account].update(share)
                self._today.add(account, cost(share, price) or 0)
        for name, metric in {"calls": "Calls", **_TOKEN_METRICS}.items():
            self._telemetry.count(metric, counts[name], type=type_name, task=task, model=model)
        self.flush()

    def note_saved(self, type_name: str, task: str, by: str, calls: int = 1) -> None:
        """Count calls that were not needed. `by` is one of `SAVINGS`."""
        self._note(type_name, task, model="-", counts={f"saved_{by}": calls})

    def note_proofread(
        self, type_name: str, language: str | None, author_model: str, **counts: int
    ) -> None:
        """Count the values of one model that were proofread. Extracted values have no language."""
        self._note(type_name, QUALITY + (language or ""), author_model, counts)

    def flush(self) -> None:
        """Send what has been noted. What the ledger does not take is sent again next time."""
        with self._lock:
            accounts = list(dict.fromkeys([*self._unsent, *self._counts]))
        for account in accounts:
            while self._send_next(account):
                pass

    def require_price(self, type_name: str, model: str) -> None:
        """Raise Alert if a type's calls to this model would escape a budget."""
        if is_budgeted(self.limits, type_name) and self.price(model) is None:
            raise Alert("unpriced_model", unpriced(model))

    def hold(self, payer: Payer) -> Wait | None:
        """Why no call may be made for this payer. The code is `cancelled`, `paused` or `budget`."""
        if payer.backfill and (backfill := self.backfill(payer.backfill)):
            if backfill.cancelled_at:
                return Wait("cancelled", f"backfill {backfill.id} is cancelled")
            if backfill.paused_at:
                return Wait("paused", f"backfill {backfill.id} is paused")
        for limit in self.limits_on(payer):
            if reason := limit.stops(payer.lane, self.spent(limit)):
                return Wait("budget", reason)
        return None

    def paused(self, lane: Lane = Lane.LIVE) -> str | None:
        """Every budget that stops somebody's work in a lane, in words."""
        reasons = (limit.stops(lane, self.spent(limit)) for limit in self.limits)
        return "; ".join(filter(None, reasons)) or None

    def limits_on(self, payer: Payer) -> list[Limit]:
        scopes = Scope(payer.type, payer.service).and_wider()
        return [limit for scope in scopes for limit in self._limits_by_scope.get(scope, ())]

    def calls_at_once(self, payers: Iterable[Payer], model: str, request: Request) -> float:
        """How many such calls may be in flight, so that bulk work stops close to its budgets."""
        bulk_payers = [payer for payer in payers if payer.lane is Lane.BULK]
        limits = {limit for payer in bulk_payers for limit in self.limits_on(payer)}
        amounts_left = [limit.left(Lane.BULK, self.spent(limit)) for limit in limits]
        # Budgets with nothing left are ignored here, because `hold` refuses their calls.
        least_left = min(filter(None, amounts_left), default=None)
        if least_left is None:
            return math.inf
        usd_a_call = cost(token_counts(most_usage(request)), self.price(model))
        return least_left * _ONE_WORKERS_PART / usd_a_call if usd_a_call else math.inf

    def spent(self, limit: Limit) -> Spent:
        """What counts against a limit. Close to the limit, the ledger is read again at once."""
        spent = self._spent(limit)
        spent_since_reading = self._today.since.get(limit.scope, 0)
        # Other workers spend unseen, so read again once this one has used its part of the rest.
        allowances = (limit.left(lane, spent) * _ONE_WORKERS_PART for lane in Lane)
        if any(0 < allowance < spent_since_reading for allowance in allowances):
            return self._spent(limit, afresh=True)
        return spent

    def backfill(self, backfill_id: str, *, afresh: bool = False) -> Backfill | None:
        """A backfill's state, from a copy that is a few seconds old at most, unless `afresh`."""
        now = self._runtime.now()
        read_at, backfill = self._backfills.get(backfill_id, (-math.inf, None))
        if afresh or now >= read_at + self._recheck_seconds:
            backfill = next(iter(self.ledger.backfills(backfill_id)), None)
            self._backfills[backfill_id] = now, backfill
        return backfill

    def _spent(self, limit: Limit, *, afresh: bool = False) -> Spent:
        """The spending of a limit's day or month. A reading that is too old is made again."""
        now = self._runtime.now()
        today = day_of(now)
        if afresh or today != self._today.day or now >= self._today.at + self._recheck_seconds:
            reading = self._read(today, today, now)
            with self._lock:
                # The reading lacks a call that another thread counted while it was being made.
                reading.raise_to(self._today)
                self._today = reading
        if limit.period == "daily":
            return self._today.of(limit.scope)
        # A monthly limit adds the month's earlier days, which seldom change and are read less.
        earlier = self._earlier_days
        if today != earlier.day or now >= earlier.at + _RECHECKS_OF_TODAY * self._recheck_seconds:
            first_of_month, yesterday = today[:8] + "01", day_of(now - 86_400)
            earlier = self._earlier_days = self._read(first_of_month, yesterday, now)
        return Spent(*map(add, self._today.of(limit.scope), earlier.of(limit.scope)))

    def _read(self, first_day: str, last_day: str, now: float) -> _Reading:
        """These days' spending: the ledger's, plus what this process has not yet sent to it.

        So a budget is kept even while the ledger takes no writes.
        """
        with self._lock:
            unsent = [(account, counts) for account, (counts, _) in self._unsent.items()]
            unsent += [(account, counts.copy()) for account, counts in self._counts.items()]
        sent = self.ledger.between(first_day, last_day) if first_day <= last_day else {}
        reading, price = _Reading(day_of(now), now), cache(self.price)
        for account, counts in (*unsent, *sent.items()):
            if first_day <= account.day <= last_day:
                reading.add(account, cost(counts, price(account.model)) or 0)
        reading.since.clear()
        return reading

    def _send_next(self, account: Account) -> bool:
        """Send one addition, and return whether the ledger took it.

        An account's additions go one at a time and in order, so the ledger can recognise a repeat
        by this process's last id alone. A thread that finds another sending leaves its counts
        to that one.
        """
        with self._lock:
            if account in self._sending:
                return False
            addition = self._unsent.pop(account, None)
            if not addition:
                counts = +self._counts.pop(account, Counter())  # The `+` drops counts of zero.
                if not counts:
                    return False
                addition = counts, next(self._addition_ids)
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
            add_counts(self._counts[account], counts)
