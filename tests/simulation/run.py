"""One seed: people and faults for a while, then calm, then the verdict."""

import math
from collections import Counter
from random import Random
from typing import NamedTuple

from tests.simulation.actors.people import People
from tests.simulation.actors.shop import ShopModel, ShopPeople
from tests.simulation.blueprint import blueprint
from tests.simulation.cloud import Broken, Cloud
from tests.simulation.deployments import DEPLOYMENTS, SHOP_DEPLOYMENTS
from tests.simulation.judges.checker import Checker
from tests.simulation.judges.dependents import DependentsChecker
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
    """Both of a seed's stories, or only the first if that breaks a promise."""
    first = simulate_records(seed)
    if first.broken:
        return first
    second = simulate_dependents(seed)
    return second._replace(tally=first.tally + second.tally)


def simulate_records(seed):
    """Labels, job ads and recipes, whose cells are all made from what callers save."""
    random = Random(seed)
    # With the template's 200 receives, few seeds would ever see a dead letter.
    parameters = random.choice(({}, {}, {}, {"MaxReceives": 3}))
    checker = Checker()
    cloud = Cloud(random, blueprint(**parameters), random.choice(DEPLOYMENTS[:4]), checker)
    checker.watch(cloud)
    cloud.weather = forecast(random, cloud.clock.moment)
    people = People(cloud, checker)
    with checker.listening():
        return _play(seed, cloud, people, lambda: check_ending(cloud, checker, people.services))


def simulate_dependents(seed):
    """A shop's products, whose cells are made from extracted values."""
    random = Random(f"shop {seed}")
    checker = DependentsChecker()
    deployments = SHOP_DEPLOYMENTS[random.random() < 0.5]
    cloud = Cloud(random, blueprint(), random.choice(deployments), checker)
    checker.watch(cloud, ShopModel(cloud, checker))
    cloud.weather = forecast(random, cloud.clock.moment)
    people = ShopPeople(cloud, checker)
    with checker.model.judging():
        return _play(seed, cloud, people, lambda: checker.check_ending(*people.services))


def _play(seed, cloud, people, judge_ending):
    broken = None
    with cloud.running():
        try:
            storm(cloud, people)
            cloud.clock.run(lambda: not people.clients.busy)
            people.end_holds()
            drain(cloud, people)
            judge_ending()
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
