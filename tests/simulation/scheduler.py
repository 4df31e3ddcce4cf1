"""Virtual time, and threads that give way to one another only where they wait."""

import heapq
from itertools import count

from greenlet import getcurrent, greenlet

EPOCH = 1_800_000_000.0


class Crash(BaseException):
    """The process dies. The product catches no BaseException."""


class Thread(greenlet):
    """`owner` is the invocation that it belongs to, or None for a person."""

    owner = None
    turn = 0
    """Counts its waits, so that an alarm set for an earlier one is ignored."""
    saving = None
    answered = None


class Scheduler:
    def __init__(self):
        self.moment = EPOCH
        self.threads = {}
        self._agenda = []
        self._order = count()
        self._main = getcurrent()
        self._closed = False

    def now(self):
        return self.moment

    def after(self, seconds, action, *arguments):
        heapq.heappush(self._agenda, (self.moment + seconds, next(self._order), action, arguments))

    def run(self, finished):
        """Go on until `finished()`, or until nothing is left to happen."""
        while self._agenda and not finished():
            self.moment, _, action, arguments = heapq.heappop(self._agenda)
            action(*arguments)

    def spawn(self, body, owner=None):
        def guarded():
            try:
                self._die_if_killed(thread)
                body()
            except Crash:
                pass
            finally:
                del self.threads[thread]

        thread = Thread(guarded, self._main)
        thread.owner = owner
        self.threads[thread] = None
        self.wake(thread)

    def wake(self, thread, seconds=0.0):
        self.after(seconds, self._resume, thread, thread.turn)

    def sleep(self, seconds):
        thread = getcurrent()
        self._die_if_killed(thread)
        if self._agenda and self._agenda[0][0] > self.moment + seconds:
            self.moment += seconds
        else:
            self.wake(thread, seconds)
            self.wait()

    def wait(self):
        """Give way until somebody calls `wake`."""
        thread = getcurrent()
        self._die_if_killed(thread)
        self._main.switch()
        self._die_if_killed(thread)

    def kill(self, owner):
        owner.killed = True
        for thread in self.threads:
            if thread.owner is owner:
                self.wake(thread)

    def close(self):
        self._closed = True
        for thread in list(self.threads):
            thread.switch()

    def map(self, function, items, on_interrupt=None):
        """Side by side, as `SystemRuntime.map`, with the first error raised at the end."""
        if len(items) < 2:
            return [function(item) for item in items]
        caller, results, errors = getcurrent(), {}, {}

        def apply(index):
            try:
                results[index] = function(items[index])
            except Exception as error:
                errors[index] = error
            if len(results) + len(errors) == len(items):
                self.wake(caller)

        for index in range(len(items)):
            self.spawn(lambda index=index: apply(index), caller.owner)
        self.wait()
        if errors:
            raise errors[min(errors)]
        return [results[index] for index in range(len(items))]

    def _resume(self, thread, turn):
        if thread.turn == turn and not thread.dead:
            thread.turn += 1
            thread.switch()

    def _die_if_killed(self, thread):
        if self._closed or (thread.owner and thread.owner.killed):
            raise Crash


class Threading:
    """Stands in for the `threading` module, whose locks would block every virtual thread."""

    def __init__(self, scheduler):
        self.Lock = self.RLock = self.Condition = lambda: _Monitor(scheduler)
        self.get_ident = getcurrent


class _Monitor:
    def __init__(self, scheduler):
        self._scheduler = scheduler
        self._held = False
        self._entering = []
        self._waiting = []

    def __enter__(self):
        while self._held:
            self._entering.append(getcurrent())
            self._scheduler.wait()
        self._held = True

    def __exit__(self, *_):
        self._held = False
        self._wake(self._entering)

    def wait_for(self, ready):
        while not ready():
            self._waiting.append((getcurrent(), ready))
            self.__exit__()
            self._scheduler.wait()
            self.__enter__()

    def notify_all(self):
        # One that would only go back to sleep need not be woken.
        woken = [waiter for waiter in self._waiting if waiter[1]()]
        self._waiting = [waiter for waiter in self._waiting if waiter not in woken]
        self._wake([thread for thread, _ in woken])

    def _wake(self, threads):
        while threads:
            self._scheduler.wake(threads.pop(0))
