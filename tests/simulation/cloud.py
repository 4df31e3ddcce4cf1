"""Lambda and the services around it. Every call to a port is a place to wait, to fail or to die."""

import json
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from greenlet import getcurrent

from glossline.config.engines import Price
from glossline.entry.wiring import aws as wiring
from glossline.errors import Unavailable
from glossline.local.files import MemoryFiles
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.spending import Meter
from tests.simulation.scheduler import EPOCH, Crash, Scheduler, Threading
from tests.simulation.triggers import QueuePoller, StreamPoller, SweepSchedule
from tests.simulation.weather import Weather
from tests.support.stand_ins import fakes

INDEX_LAG = 0.9
PRICE = Price(input=1000, output=0, cache_read=0)
"""A dollar for a thousand tokens of input."""
WORKERS = ("translate", "extract")
_NO_CALL = ("read_change", "orphans_large_values", "named_by", "predates_markers")
_BATCH_WRITES = ("remember", "remember_unless_taken", "discard", "write")


class Broken(BaseException):
    """A promise does not hold."""

    def __init__(self, promise, why, key=None):
        super().__init__(f"{promise}: {why}")
        self.promise, self.key = promise, key


@dataclass(eq=False)
class Invocation:
    """One run of a function, and Lambda's context object for it."""

    function_name: str
    aws_request_id: str
    process: SimpleNamespace
    until: float
    now: object
    intent: object = None
    """What the person who called it asked for."""
    ended: bool = False
    killed: bool = False
    frozen: bool = False
    delayed: bool = False
    faults: Counter = field(default_factory=Counter)
    """The calls to each port that were made to fail."""
    claims: dict = field(default_factory=dict)
    poisoned_by: object = None

    @property
    def lost_the_table(self):
        """So many of its calls to the records table failed that a write may have given up."""
        return self.faults["records"] >= 8

    def get_remaining_time_in_millis(self):
        return (self.until - self.now()) * 1000

    def __str__(self):
        return f"{self.function_name}#{self.aws_request_id}"


class Cloud:
    """`watcher` hears of writes, events and the calls that reach each port."""

    def __init__(self, random, blueprint, deployment, watcher):
        self.random, self.blueprint, self.watcher = random, blueprint, watcher
        self.deployment = deployment
        self.limits = []
        """The budgets that are deployed."""
        self.clock = Scheduler()
        self.weather = Weather()
        self.engines = self.meddle = None
        self.history = []
        self.tally = Counter()
        self.processes = []
        self._idle = defaultdict(list)
        self._ids = count(1)

        now = self.clock.now
        self.pollers = {queue: QueuePoller(self, queue) for queue in blueprint.mappings}
        self.stream = StreamPoller(self)
        self.sweeps = SweepSchedule(self)
        self.records = fakes.FakeRecords(now, self._written)
        self.failures = fakes.failure_table()
        self.memory = fakes.FakeMemory(now, INDEX_LAG, is_old=random.random() < 0.2)
        self.ledger = fakes.FakeLedger()
        self.inbox = fakes.FakeInbox()
        self.files = MemoryFiles()
        self.queues = fakes.FakeQueues(now, blueprint.queues, self._queued)
        self.bus = fakes.FakeBus(blueprint.rules, self._route, watcher.published)

    @contextmanager
    def running(self):
        """Point the product's two globals, its wiring and `threading`, at this cloud."""
        threading = Threading(self.clock)
        with ExitStack() as patches:
            patches.enter_context(patch.object(wiring, "current", lambda: here().process.wired))
            for module in _modules_with_locks():
                patches.enter_context(patch.object(module, "threading", threading))
            patches.callback(self.clock.close)
            yield

    def note(self, text, key=None):
        who = getattr(getcurrent(), "owner", None) or "-"
        self.history.append((self.clock.moment - EPOCH, str(who), key, text))

    def happens(self, fault):
        chance = getattr(self.weather, fault)
        if chance and self.random.random() < chance:
            self.tally[fault] += 1
            return True
        return False

    def transit(self):
        """How long each copy of an event takes to arrive."""
        copies = 1 + self.happens("duplicate")
        longest = [self.random.choice((2, 30, 900)) if self.happens("late") else 0.1 for _ in "ab"]
        return [seconds * self.random.random() for seconds in longest[:copies]]

    def invoke(self, name, body, done=lambda result: None, intent=None):
        """Run `body(invocation)`. `done` gets its result, its error, or a Crash."""
        timeout, clock = self.blueprint.functions[name].timeout, self.clock
        process = self._process(name)
        invocation = Invocation(
            name, self.new_id(), process, clock.moment + timeout, clock.now, intent
        )

        def end(result):
            if not invocation.ended:
                invocation.ended = True
                clock.after(0, done, result)

        def run():
            try:
                result = body(invocation)
            except Crash:
                end(Crash())
                raise
            except Exception as error:
                result = error
            if not invocation.ended:
                self._idle[name].append(process)
            end(result)

        def time_out():
            if not invocation.ended:
                process.alive = False
                if not (invocation.delayed or invocation.faults):
                    raise Broken("7 waiting is not failure", f"{invocation} ran out of time")
                if not invocation.frozen:
                    clock.kill(invocation)
                end(Crash())

        clock.spawn(run, invocation)
        clock.after(timeout, time_out)

    def handle(self, name, event, done=lambda result: None):
        self.invoke(name, partial(self.blueprint.functions[name].handler, event), done)

    def call(self, name, use_case, intent=None):
        """As a person calls the API: run `use_case(services, deadline)`, and wait for it."""
        caller, results = getcurrent(), []

        def body(invocation):
            deadline = Deadline(self.clock.moment, invocation.until)
            return use_case(invocation.process.wired[0], deadline)

        self.invoke(name, body, lambda r: (results.append(r), self.clock.wake(caller)), intent)
        self.clock.wait()
        return results[0]

    def drop_file(self, name, lines):
        self.inbox.drop(name, "\n".join(lines).encode())
        time = datetime.fromtimestamp(self.clock.moment, UTC).isoformat()
        notice = json.dumps({"Records": [{"eventTime": time, "s3": {"object": {"key": name}}}]})
        for seconds in self.transit():
            self.clock.after(seconds, self.queues.send, "import", [notice])

    def crash(self, why):
        invocation = here()
        self.note(f"DIES {why}")
        invocation.process.alive = False
        self.clock.kill(invocation)
        raise Crash

    def gap(self, where):
        """The time between a function and a service, in which anything may happen."""
        seconds, invocation = 0.001 + 0.01 * self.random.random(), here()
        if self.happens("slow"):
            seconds += 2 * self.random.random()
        if self.happens("meddle") and self.meddle(invocation):
            seconds += self.random.choice((0.2, 4))
        if invocation.function_name in WORKERS and self.happens("freeze"):
            self.note(f"FREEZES {where}")
            invocation.frozen = True
            seconds += (
                max(0, invocation.until - self.clock.moment) + 10 + 200 * self.random.random()
            )
        invocation.delayed |= seconds > 0.1
        self.clock.sleep(seconds)
        if self.happens("crash"):
            self.crash(where)

    def effect(self, port, method, *arguments, **named):
        self.watcher.reaching(port)
        self.gap(f"before {port}.{method}")
        act = getattr(getattr(self, port), method)
        down = self.weather.is_down(port, self.clock.moment)
        if not down and not self.happens("error"):
            result = act(*arguments, **named)
            self.watcher.reached(port, method, arguments, named)
            self.gap(f"after {port}.{method}")
            return result
        here().faults[port] += 1
        share = 0 if down else self.random.choice((0, 0.5, 1))
        self.note(f"FAILS {port}.{method}, {share:.0%} done")
        if port == "bus":
            return self._publish_some(arguments[0], share)
        if port in ("memory", "failures") and method in _BATCH_WRITES:
            arguments = [self._some(items, share) for items in arguments]
            named = {name: self._some(items, share) for name, items in named.items()}
        elif share < 1:
            act = None
        if act:
            act(*arguments, **named)
            self.watcher.reached(port, method, arguments, named)
        self.gap(f"after {port}.{method}")
        raise Unavailable("injected", f"{port}.{method} failed")

    def new_id(self):
        return str(next(self._ids))

    def _some(self, items, share):
        some = [item for item in items if self.random.random() < share]
        return {key: items[key] for key in some} if isinstance(items, dict) else some

    def _publish_some(self, events, share):
        sent = self._some(range(len(events)), share)
        self.bus.publish([events[index] for index in sent])
        self.gap("after bus.publish")
        # When all of it was done, it is the reply that was lost.
        return [index for index in range(len(events)) if share == 1 or index not in sent]

    def _route(self, queue, envelope):
        if self.happens("drop"):
            self.note(f"DROPS {envelope['detail-type']} {envelope['detail'].get('id')}")
            # Our own requests may vanish. What a rule cannot deliver from upstream, it keeps.
            if envelope["source"] == "glossline":
                return
            queue = self.blueprint.undeliverable[queue]
        for seconds in self.transit():
            self.clock.after(seconds, self.queues.send, queue, [json.dumps(envelope)])

    def _queued(self, queue):
        if queue in self.pollers:
            self.pollers[queue].wake()

    def _written(self, old, new):
        self.stream.wake()
        self.sweeps.wake()
        self.watcher.written(old, new)

    def _process(self, name):
        """A warm process, with the counts and the pace that it had, or else a new one."""
        deployed = self.deployment, self.limits
        while self._idle[name]:
            process = self._idle[name].pop()
            if (process.deployment, process.wired.services.meter.limits) == deployed:
                return process
        runtime = SimpleNamespace(
            now=self.clock.now,
            sleep=self.clock.sleep,
            map=self.clock.map,
            random=self.random.random,
            new_id=self.new_id,
        )
        ports = ("records", "failures", "memory", "inbox", "files", "bus", "queues")
        telemetry = _Telemetry()
        services = Services(
            config=self.deployment.config,
            **{port: _Port(self, port) for port in ports},
            audits=fakes.FakeAudits(),
            engines=self.engines,
            meter=Meter(_Port(self, "ledger"), lambda _: PRICE, self.limits, runtime, telemetry),
            runtime=runtime,
            telemetry=telemetry,
            queue_target=self.blueprint.sweep_target,
            is_small=True,
        )
        wired = wiring.Wired(services, services.records, services.queues, telemetry)
        self.processes.append(SimpleNamespace(wired=wired, deployment=self.deployment, alive=True))
        return self.processes[-1]


def here():
    """The invocation that is running."""
    return getcurrent().owner


@cache
def _modules_with_locks():
    pipeline = [m for name, m in sys.modules.items() if name.startswith("glossline.pipeline.")]
    return [module for module in pipeline if hasattr(module, "threading")]


class _Port:
    def __init__(self, cloud, name):
        self._cloud, self._name = cloud, name

    def __getattr__(self, method):
        if method in _NO_CALL:
            return getattr(getattr(self._cloud, self._name), method)
        return partial(self._cloud.effect, self._name, method)


class _Telemetry:
    def _ignore(self, *facts, **named):
        pass

    log = count = flush = _ignore

    def traced(self, model, purpose):
        return nullcontext()

    def bug(self, error, about=None):
        raise Broken("no bugs", repr(error), getattr(about, "key", about)) from error
