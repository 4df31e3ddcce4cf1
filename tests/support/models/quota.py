"""A token quota that reserves at the start of a call and settles at its end, as Bedrock's does.

AWS does not say how its minute is kept, so here are the usual ways. `overload` plays workers with
an endless backlog against one of them, in virtual time.
"""

import heapq
import random
from collections import deque
from dataclasses import dataclass
from itertools import count

from glossline.pipeline.pacing import Pace

MINUTE = 60
BURNDOWN = 5
"""What an output token takes from the quota."""
CONCURRENCY = 16
_THROTTLE_SECONDS = 0.05
_BETWEEN_BATCHES = 0.2


class Bucket:
    """Refills all the time, and holds `depth` seconds' worth."""

    def __init__(self, per_minute, depth=MINUTE):
        self._rate = per_minute / MINUTE
        self._level = self._size = self._rate * depth
        self._at = 0

    def reserve(self, now, tokens):
        """A receipt to settle with, or None if the call is throttled."""
        self._add(now, 0)
        if tokens > self._level:
            return None
        self._level -= tokens
        return tokens

    def settle(self, now, receipt, tokens):
        self._add(now, receipt - tokens)

    def offered(self, seconds):
        return self._size + self._rate * seconds

    def _add(self, now, tokens):
        self._level = min(self._size, self._level + (now - self._at) * self._rate + tokens)
        self._at = now


class SlidingWindow:
    """A call counts for a minute from its start."""

    def __init__(self, per_minute):
        self._size = self._left = per_minute
        self._counted = deque()

    def reserve(self, now, tokens):
        while self._counted and self._counted[0][0] <= now:
            self._left += self._counted.popleft()[1]
        if tokens > self._left:
            return None
        self._left -= tokens
        self._counted.append(receipt := [self._expiry(now), tokens])
        return receipt

    def settle(self, now, receipt, tokens):
        if now < receipt[0]:
            self._left += receipt[1] - tokens
            receipt[1] = tokens

    def offered(self, seconds):
        return self._size * seconds / MINUTE

    def _expiry(self, now):
        return now + MINUTE


class FixedWindow(SlidingWindow):
    """Starts afresh on each full minute."""

    def _expiry(self, now):
        return (now // MINUTE + 1) * MINUTE


KINDS = {"bucket": Bucket, "sliding window": SlidingWindow, "fixed window": FixedWindow}


@dataclass(frozen=True)
class Load:
    calls_a_minute: int
    """What the quota allows."""
    latency: float
    batches: tuple[int, ...] = (10, 10, 10, 10, 10, 50, 50)
    """One worker for each. The default is the template's extract function at full concurrency."""
    input: int = 1500
    output: int = 150
    max_tokens: int = 3000

    @property
    def per_minute(self):
        return self.calls_a_minute * (self.input + BURNDOWN * self.output)


@dataclass
class Outcome:
    answered: int = 0
    throttled: int = 0
    used: float = 0
    """The share of the quota that answers took."""
    recovery: float = 0
    """Seconds from the end of the quota until the last worker no longer waits between calls."""

    @property
    def throttled_share(self):
        return self.throttled / (self.throttled + self.answered)


@dataclass
class _Worker:
    batch: int
    pace: Pace
    waiting: int = 0
    active: int = 0
    alarm: float = 0


class _Overload:
    def __init__(self, quota, load, minutes, seed):
        self.quota, self.load, self.end = quota, load, minutes * MINUTE
        self.random, self.order, self.events = random.Random(seed), count(), []
        self.outcome = Outcome()

    def run(self):
        for batch in self.load.batches:
            self.at(self.random.random(), self.receive, _Worker(batch, Pace()))
        while self.events:
            now, _, action, arguments = heapq.heappop(self.events)
            action(now, *arguments)
        return self.outcome

    def at(self, moment, action, *arguments):
        heapq.heappush(self.events, (moment, next(self.order), action, arguments))

    def receive(self, now, worker):
        worker.waiting = worker.batch
        self.start_calls(now, worker)

    def start_calls(self, now, worker):
        while worker.waiting and worker.active < CONCURRENCY:
            if (due := worker.pace.next_start) > now:
                if due != worker.alarm:
                    worker.alarm = due
                    self.at(due, self.start_calls, worker)
                return
            worker.waiting, worker.active = worker.waiting - 1, worker.active + 1
            self.call(now, worker)

    def call(self, now, worker):
        load, size = self.load, self.random.uniform(0.4, 1.6)
        worker.pace.start(now, self.random.random())
        receipt = now >= self.end or self.quota.reserve(now, size * load.input + load.max_tokens)
        seconds = load.latency * self.random.uniform(0.6, 1.4) if receipt else _THROTTLE_SECONDS
        self.at(now + seconds, self.finish, worker, now, receipt, size)

    def finish(self, now, worker, began, receipt, size):
        load, outcome = self.load, self.outcome
        worker.active -= 1
        if not receipt:
            worker.pace.throttled(began, now)
            outcome.throttled += 1
        else:
            worker.pace.answered(now)
        if receipt and began < self.end:
            self.quota.settle(now, receipt, tokens := size * (load.input + BURNDOWN * load.output))
            outcome.answered += 1
            outcome.used += tokens / self.quota.offered(self.end)
        if began >= self.end and worker.pace.gap * CONCURRENCY <= load.latency:
            outcome.recovery = max(outcome.recovery, now - self.end)
            worker.waiting = 0
        elif worker.active or worker.waiting:
            self.start_calls(now, worker)
        else:
            self.at(now + _BETWEEN_BATCHES, self.receive, worker)


def overload(quota, load, minutes, seed=0):
    """The quota holds for `minutes`, from the first burst on. Then it is lifted."""
    return _Overload(quota, load, minutes, seed).run()
