"""A bulk import that is far larger than the model's quota allows at once."""

import json
from collections import Counter
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

from glossline.contracts.events import RecordSubmitted
from glossline.errors import Wait
from glossline.pipeline.saves.save import save
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.records.record import Key
from glossline.translation import prompts
from tests.simulation.actors.model import Model, word
from tests.simulation.blueprint import blueprint
from tests.simulation.cloud import Cloud
from tests.simulation.deployments import Deployment
from tests.simulation.scheduler import EPOCH

_LONGEST = 7 * 86_400


class Report(NamedTuple):
    records: int
    done: int
    announced: int
    requests: int
    calls: int
    throttled: int
    dead_letters: int
    minutes: float
    least_minutes: float

    @property
    def extra_requests(self):
        return self.requests / self.records - 1

    @property
    def passed(self):
        complete = self.records == self.done == self.announced == self.calls
        return complete and self.extra_requests < 0.05

    def __str__(self):
        return (
            f"{self.done:,} of {self.records:,} records done, {self.announced:,} announced\n"
            f"{self.requests:,} requests from the sweep: {self.extra_requests:.2%} extra\n"
            f"{self.calls:,} calls answered, {self.throttled:,} throttled, "
            f"{self.dead_letters:,} dead letters\n"
            f"{self.minutes:,.0f} virtual minutes, where the quota needs {self.least_minutes:,.0f}"
        )


class Quota:
    """A model behind a token bucket, which holds ten seconds' calls."""

    def __init__(self, clock, calls_a_minute):
        self._clock, self._rate = clock, calls_a_minute / 60
        self._spent_until = 0
        self.calls = self.throttled = 0

    def engine(self, name, model):
        return SimpleNamespace(model=model, ask=self._ask)

    def _ask(self, request):
        self._clock.sleep(0.05)
        spent_until = max(self._spent_until, self._clock.moment - 10) + 1 / self._rate
        if spent_until > self._clock.moment:
            self.throttled += 1
            raise Wait("throttled", "too many requests")
        self._spent_until = spent_until
        self.calls += 1
        self._clock.sleep(1)
        asked = prompts.read_request(request.messages[0].text)
        answer = prompts.write_answer(asked, lambda item, _: item.text.replace("Baker", "Bäcker"))
        return Answer(answer, StopReason.COMPLETE, "model-a", Usage(100, 10))


class Events(Counter):
    def published(self, envelope):
        self[envelope["detail-type"]] += 1

    def _ignore(self, *facts):
        pass

    def reached(self, port, method, arguments, named):
        if (port, method) == ("queues", "send"):
            self["TranslationRequested"] += len(arguments[1])

    written = reaching = _ignore


def _importing(records, calls_a_minute, **parameters):
    events = Events()
    cloud = Cloud(Random(0), blueprint(**parameters), Deployment(("de",), extracts=False), events)
    quota = Quota(cloud.clock, calls_a_minute)
    cloud.engines = quota.engine
    saves = (
        {"type": "job", "id": n, "fields": {"title": f"Baker {word(n)}"}} for n in range(records)
    )
    cloud.drop_file("backlog.jsonl", map(json.dumps, saves))
    return cloud, quota, events


def live_save_during_backlog(records, calls_a_minute):
    """The records waiting at a live save, then the batches and the seconds until it is done."""
    cloud, quota, _ = _importing(records, calls_a_minute)
    live, begun, invoke = (
        RecordSubmitted(type="job", id="live", fields={"title": "Baker"}),
        [],
        cloud.invoke,
    )
    cloud.invoke = lambda name, *more: (begun.append(name), invoke(name, *more))

    def done(record):
        return record.exists and record.status == "done"

    with cloud.running(), Model.judging():
        cloud.clock.run(lambda: quota.calls >= 400)
        waiting = sum(not done(record) for record in cloud.records.items.values())
        saved_at = cloud.clock.moment
        begun.clear()
        cloud.invoke("save", lambda call: save(call.process.wired[0], live, "live"))
        cloud.clock.run(lambda: done(cloud.records.get(Key("job", "live"))))
    return waiting, begun.count("translate"), cloud.clock.moment - saved_at


def drain_backlog(records, calls_a_minute=400, **parameters):
    """Each record needs a call of its own. The sweep could start five times the quota."""
    cloud, quota, events = _importing(records, calls_a_minute, **parameters)
    with cloud.running(), Model.judging():
        cloud.clock.run(lambda: cloud.clock.moment > EPOCH + _LONGEST)
    stored = cloud.records.items.values()
    return Report(
        records,
        sum(record.status == "done" for record in stored),
        events["TranslationCompleted"],
        events["TranslationRequested"],
        quota.calls,
        quota.throttled,
        cloud.queues.depth("translate-dlq"),
        (max(record.updated_at for record in stored) - EPOCH) / 60,
        records / calls_a_minute,
    )
