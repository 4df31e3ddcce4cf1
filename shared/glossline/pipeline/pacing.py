"""How fast one process starts calls: as fast as it can, until a model's quota pushes back.

A quota is a rate, and may allow each worker less than one call at a time, so a limit on calls in
flight cannot match it. Workers do not coordinate. After a throttle, each slows to the number of
calls that the provider accepted from it in the last minute, and speeds up with every answer.
"""

import math
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from glossline.errors import Wait
from glossline.ports.runtime import Runtime

MINUTE = 60.0
# Rates are in calls a minute.
_SLOWEST = 2
_UNPACED_ABOVE = 10_000
# A nearly idle process has no accepted rate to go by, so each throttle halves this one instead.
_FIRST_GUESS = 30
_MOST_KEPT = 0.99  # A throttle leaves at most this share of the rate.
# Each answer adds _STEP + _SURGE * run**3 to the rate. `run` is 0 at a throttle, and reaches 1 once
# both _STREAK answers and _CALM minutes have passed since. It keeps growing after that.
_STEP = 0.03
_SURGE = 0.12
_STREAK = 16
# These three are in minutes.
_CALM = 1 / 4
_PAUSE = 1 / 8  # The least gap between calls after a throttle, until one is answered.
_FORGOTTEN_AFTER = 2
_JITTER = 0.15  # Each wait is up to this share shorter or longer.
# Where a person is watching, a minute shrinks with every other wait, but no further than this.
_SHORTEST_MINUTE = 1.0


class Pace:
    """The rate of calls and when the next may start. The caller supplies the clock and the lock."""

    def __init__(self, minute: float = MINUTE) -> None:
        self._minute = minute
        self._rate = math.inf
        self._accepted: deque[float] = deque()
        """When the last minute's calls began, apart from those that were throttled."""
        self._started_at = self._cut_at = -math.inf
        self._pause = 0.0
        self._jitter_factor = 1.0
        self._streak = 0

    @property
    def gap(self) -> float:
        """Seconds between the starts of calls."""
        return self._minute / self._rate

    @property
    def next_start(self) -> float:
        wait = max(self.gap, self._pause) * self._jitter_factor
        return self._started_at + wait if wait else -math.inf

    def start(self, now: float, jitter: float) -> None:
        """Note that a call starts. `jitter` is random, from 0 to 1. Long idling resets the rate."""
        if now - self._started_at > _FORGOTTEN_AFTER * self._minute:
            self._rate, self._pause = math.inf, 0
        self._started_at = now
        self._jitter_factor = 1 + _JITTER * (2 * jitter - 1)
        self._accepted.append(now)
        while self._accepted[0] < now - self._minute:
            self._accepted.popleft()

    def throttled(self, began: float, now: float) -> None:
        """Slow down, because the provider throttled the call that `began` then."""
        if began in self._accepted:
            self._accepted.remove(began)
        # Calls that began together are throttled together; that is one signal, not many.
        if began <= self._cut_at:
            return
        # Slow to the calls accepted in the last minute, or to `guess` if there were too few.
        guess = min(self._rate, _FIRST_GUESS) / 2
        allowed = max(len(self._accepted), guess)
        self._rate = max(_SLOWEST, min(self._rate * _MOST_KEPT, allowed))
        self._cut_at, self._streak = now, 0
        self._pause = _PAUSE * self._minute

    def answered(self, now: float) -> None:
        """Speed up, because a call was answered."""
        # End the pause: an answer frees the unused tokens that the provider reserved for its call.
        self._pause = 0
        self._streak += 1
        streak_run = self._streak / _STREAK
        calm_run = (now - self._cut_at) / (_CALM * self._minute)
        # The rise is slow just after a throttle, and steep after many answers and some calm.
        self._rate += _STEP + _SURGE * min(streak_run, calm_run) ** 3
        if self._rate > _UNPACED_ABOVE:
            self._rate = math.inf


class Pacer:
    """One model's pace, shared by a process's threads, of which `most` may call at once."""

    def __init__(self, most: int, time_scale: float = 1) -> None:
        self._most = most
        self._pace = Pace(max(MINUTE * time_scale, _SHORTEST_MINUTE))
        self._calling: Counter[int] = Counter()
        self._changed = threading.Condition()
        # Threads queue on this lock, and only its holder sleeps until the next start. It is
        # reentrant, and `_calling` is by thread, so that a single-threaded runtime never deadlocks.
        self._line = threading.RLock()

    @contextmanager
    def turn(
        self,
        runtime: Runtime,
        latest: float,
        check: Callable[[], None],
        affordable: Callable[[], float] = lambda: math.inf,
    ) -> Iterator[None]:
        """Wait until a call may start, or raise Wait if the pace puts that after `latest`.

        Other calls end meanwhile, so `check` is run again and again, and may raise to give up.
        `affordable` returns how many calls at once the budget allows, which must be above 0.
        """
        thread = threading.get_ident()
        with self._line:
            most = min(self._most, affordable())
            with self._changed:
                self._changed.wait_for(lambda: len(self._calling.keys() - {thread}) < most)
            began = self._start(runtime, latest, check)
            with self._changed:
                self._calling[thread] += 1
        try:
            yield
        except Wait as error:
            # Only a throttle is about our rate. For an overloaded provider, the queue backs off.
            if error.code == "throttled":
                with self._changed:
                    self._pace.throttled(began, runtime.now())
            raise
        else:
            with self._changed:
                self._pace.answered(runtime.now())
        finally:
            with self._changed:
                self._calling -= Counter([thread])
                self._changed.notify_all()

    def _start(self, runtime: Runtime, latest: float, check: Callable[[], None]) -> float:
        """Sleep until the pace allows a call, note its start, and return that time."""
        while True:
            check()
            with self._changed:
                now, due = runtime.now(), self._pace.next_start
                if due <= now:
                    self._pace.start(now, runtime.random())
                    return now
            if due > latest:
                raise Wait("throttled", "the model's quota is used up for now")
            # Answers that arrive meanwhile may bring the turn forward.
            runtime.sleep(min(due - now, 1))


class Pacers:
    def __init__(self) -> None:
        self._by_model: dict[str, Pacer] = {}

    def of(self, model: str, most: int, time_scale: float) -> Pacer:
        return self._by_model.setdefault(model, Pacer(most, time_scale))
