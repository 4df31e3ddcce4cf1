"""One service's backfill stands at its budget, while other work comes and goes."""

import json
from random import Random
from typing import NamedTuple

from glossline.contracts.events import RecordSubmitted
from glossline.pipeline.budgets import Limit, Scope
from glossline.pipeline.saves.save import save
from glossline.records.record import Key
from tests.simulation.actors.model import Model, word
from tests.simulation.backlog import Events, Quota
from tests.simulation.blueprint import blueprint
from tests.simulation.cloud import Cloud
from tests.simulation.deployments import Deployment
from tests.simulation.weather import HOUR

_DAY = 24 * HOUR
_BUDGET = Limit(Scope(service="archive"), "daily", 20)
"""It pays for 200 calls."""


class Report(NamedTuple):
    held: int
    seconds: dict
    """How long each other piece of work took, while the backfill was held."""
    entries_read: int
    writes: int
    """Both are of an hour in which nothing happened but sweeps."""
    resumed: int
    """The records that the next day's first ten minutes finished."""
    attempts: int

    @property
    def passed(self):
        live, own_live, bulk, overdue = self.seconds.values()
        in_time = max(live, own_live) < 2 and bulk < 120 and overdue < 400
        cheap = self.entries_read < 2 * self.held and not self.writes
        return in_time and cheap and self.resumed > 100 and not self.attempts

    def __str__(self):
        return "\n".join(
            [
                f"{self.held:,} records wait at their service's budget",
                *(f"{what}: done in {seconds:,.1f} s" for what, seconds in self.seconds.items()),
                f"an idle hour of sweeps: {self.entries_read:,} index entries read, "
                f"{self.writes:,} records written",
                f"the next day: {self.resumed:,} records finished, {self.attempts} attempts used",
            ]
        )


def beside_a_held_backfill(records):
    deployment = Deployment(("de",), extracts=False)
    cloud = Cloud(Random(0), blueprint(), deployment, Events())
    clock, stored = cloud.clock, cloud.records.items
    cloud.engines, cloud.limits = Quota(clock, 100).engine, [_BUDGET]
    midnight = (clock.moment // _DAY + 2) * _DAY

    def run_until(moment):
        clock.after(moment - clock.moment, lambda: None)
        clock.run(lambda: clock.moment >= moment)

    def body(service, id):
        return {"type": "job", "id": id, "service": service, "fields": {"title": f"Baker {id}"}}

    def save_live(service, id):
        instruction = RecordSubmitted(**body(service, id))
        cloud.invoke("save", lambda call: save(call.process.wired[0], instruction, id))

    def import_one(service, id):
        cloud.drop_file(f"{id}.jsonl", [json.dumps(body(service, id))])

    def lose_request(service, id):
        cloud.weather.drop = 1
        save_live(service, id)
        run_until(clock.moment + 1)
        cloud.weather.drop = 0

    def seconds_for(action, service, id):
        began, key = clock.moment, Key("job", id)
        action(service, id)
        clock.run(lambda: (key in stored and not stored[key].due()) or clock.moment > began + 600)
        return clock.moment - began

    def pending():
        return sum(bool(record.due()) for record in stored.values())

    def writes():
        return sum(sum(record.revision) for record in stored.values())

    with cloud.running(), Model.judging():
        run_until(midnight - 2 * HOUR)
        cloud.drop_file("all.jsonl", (json.dumps(body("archive", word(n))) for n in range(records)))
        run_until(midnight - 1.5 * HOUR)
        held = pending()
        seconds = {
            "another service's live save": seconds_for(save_live, "shop", "1"),
            "the same service's live save": seconds_for(save_live, "archive", "2"),
            "another service's import": seconds_for(import_one, "shop", "3"),
            "a save whose request was lost": seconds_for(lose_request, "shop", "4"),
        }
        run_until(midnight - HOUR - 30)
        before = cloud.records.entries_read, writes()
        run_until(midnight - 30)
        read, written = cloud.records.entries_read - before[0], writes() - before[1]
        run_until(midnight + 600)
    attempts = sum(work.attempts for record in stored.values() for work in record.work.values())
    return Report(held, seconds, read, written, held - pending(), attempts)
