"""One seed: people and faults for a while, then calm, then the verdict."""

import math
from collections import Counter
from random import Random
from typing import NamedTuple

from tests.simulation.actors.people import People
from tests.simulation.blueprint import blueprint
from tests.simulation.cloud import Broken, Cloud
from tests.simulation.deployments import DEPLOYMENTS
from tests.simulation.judges.checker import Checker
from tests.simulation.judges.ending import check_ending
from tests.simulation.weather import HOUR, Weather, forecast

_LONGEST_DRAIN = 8 * HOUR


class Outcome(NamedTuple):
    seed: int
    broken: Broken | None
    history: list
    tally: Counter

    def story(self, lines=40):
        """The end of the history, without what concerns other records."""
        about = self.broken and self.broken.key
        told = [line for line in self.history if not about or line[2] in (None, about)]
        return "\n".join(
            [
                *(
                    f"{at:10.3f} {who:14} {key or ''} {text}"
                    for at, who, key, text in told[max(0, len(told) - lines) :]
                ),
                f"Seed {self.seed}: {self.broken or 'no promise broken'}",
            ]
        )


def simulate(seed):
    random = Random(seed)
    # With the template's 200 receives, few seeds would ever see a dead letter.
    parameters = random.choice(({}, {}, {}, {"MaxReceives": 3}))
    checker = Checker()
    cloud = Cloud(random, blueprint(**parameters), random.choice(DEPLOYMENTS[:4]), checker)
    checker.watch(cloud)
    cloud.weather = forecast(random, cloud.clock.moment)
    people = People(cloud, checker)
    broken = None
    with cloud.running(), checker.listening():
        try:
            storm(cloud, people)
            cloud.clock.run(lambda: not people.clients.busy)
            people.end_holds()
            drain(cloud, people)
            check_ending(cloud, checker, people.services)
        except Broken as error:
            broken = error
    cloud.tally["writes"] = sum(record.version for record in cloud.records.items.values())
    return Outcome(seed, broken, cloud.history, cloud.tally)


def storm(cloud, people):
    clock = cloud.clock
    people.clients.start(people.live)
    clock.run(lambda: people.actions_left <= 0)
    # Some storms are long enough to use up every attempt.
    calm_at = clock.moment + cloud.random.choice((5, 60, 600, HOUR))
    clock.run(lambda: clock.moment > calm_at)
    cloud.weather = Weather(outages=cloud.weather.outages)
    cloud.note("the faults stop")


def drain(cloud, people):
    clock = cloud.clock
    limit = (
        max([clock.moment, *(end for _, end in cloud.weather.outages.values())]) + _LONGEST_DRAIN
    )
    while True:
        clock.run(lambda: clock.moment > limit)
        if clock.moment > limit or not people.tidy_up():
            break
    pending = [key for key, record in cloud.records.items.items() if record.status == "pending"]
    waiting = [q for q in cloud.blueprint.queues if cloud.queues.next_visible(q) < math.inf]
    if pending or waiting or people.clients.busy or cloud.records.stream:
        why = f"it does not drain: {pending} are pending, and {waiting} hold messages"
        raise Broken("2 nothing is lost", why, *pending[:1])
    cloud.weather = Weather()
    for process in list(cloud.processes):
        # Counts that the ledger did not take go out with the process's next invocation.
        if process.alive:
            cloud.invoke("translate", lambda _, meter=process.wired.services.meter: meter.flush())
    clock.run(lambda: False)
