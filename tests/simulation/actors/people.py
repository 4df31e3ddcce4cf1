"""Who does what, and when. People go on with their day whatever the weather."""

from glossline.ports.messaging import DEAD_LETTER_QUEUES
from glossline.records.record import Key
from tests.simulation.actors.clients import Clients
from tests.simulation.actors.cookbook import Cookbook
from tests.simulation.actors.job_board import JobBoard
from tests.simulation.actors.staff import Staff

ACTIONS = {
    "edit": 10,
    "go_back": 4,
    "revert": 4,
    "republish": 2,
    "lose_source": 2,
    "correct_and_copy": 4,
    "echo": 3,
    "lag": 3,
    "type_in": 4,
    "force": 3,
    "delete": 3,
    "burst": 1,
    "bulk": 2,
    "blunder": 1,
    "correct": 4,
    "release": 3,
    "correct_and_discard": 2,
    "decide_and_undo": 3,
    "approve": 2,
    "approve_and_disturb": 4,
    "unapprove": 1,
    "retry": 2,
    "reprocess": 2,
    "steer": 3,
    "set_budget": 1,
    "reannounce": 2,
    "redrive": 1,
    "deploy": 1,
}
# Each seed has records of one of these sets of types.
_TYPES = (("label",), ("job",), ("label", "job"), ("recipe",), ("recipe",), ("recipe", "job"))


class People:
    def __init__(self, cloud, checker):
        self.cloud, self.random = cloud, cloud.random
        self.clients = Clients(cloud)
        types = self.random.choice(_TYPES)
        most = 2 if "recipe" in types else 4
        ids = range(self.random.randint(1, most))
        self.keys = [Key(self.random.choice(types), str(id)) for id in ids]
        recipes = [key for key in self.keys if key.type == "recipe"]
        others = [key for key in self.keys if key not in recipes]
        self.services = [
            service(cloud, checker, self.clients, keys)
            for service, keys in ((Cookbook, recipes), (JobBoard, others))
            if keys
        ]
        self._owners = {key: service for service in self.services for key in service.keys}
        self.actions_left = self.random.randint(4, 16)
        self._staff = Staff(cloud, checker, self.clients)
        self._weights = {name: w for name, w in ACTIONS.items() if self.random.random() < 0.7}
        self._weights["edit"] = ACTIONS["edit"]
        if recipes:
            # What goes wrong in a list needs a correction in it first.
            self._weights["correct_and_copy"] = ACTIONS["edit"]
        cloud.meddle = self._meddle

    def live(self):
        for key in self.keys:
            self._act(key, "edit")
        while self.actions_left > 0:
            self.cloud.clock.sleep(
                self.random.choice((0.05, 1, 1, 5, 5, 20, 400)) * self.random.random()
            )
            self._act(self.random.choice(self.keys))

    def end_holds(self):
        """Lift every budget and pause. The work must then go on by itself."""
        self.cloud.limits = []
        self.clients.start(self._staff.resume_all)

    def tidy_up(self):
        """What the alarms would have an operator do. Returns whether there was anything."""
        if any(self.cloud.queues.depth(f"{name}-dlq") for name in DEAD_LETTER_QUEUES):
            self.clients.start(self._staff.redrive, None)
        elif any(service.missed_events for service in self.services):
            for service in self.services:
                service.missed_events = False
            self.clients.start(self._staff.reannounce, None)
        return bool(self.clients.busy)

    def correct_and_copy(self, key):
        self._staff.correct(key)
        service = self._owners[key]
        service.copy_corrected(self.random.choice(service.keys))

    def correct_and_discard(self, key):
        self._staff.correct(key)
        self._act(key, self.random.choice(("edit", "lose_source")))
        self._staff.discard(key)

    def approve_and_disturb(self, key):
        self._staff.approve(key)
        self._act(key, self.random.choice(("force", "reprocess", "edit", "echo", "unapprove")))

    def _meddle(self, invocation):
        if self.actions_left > 0:
            self._act(self.random.choice(list(invocation.claims) or self.keys))
            return True
        return False

    def _act(self, key, name=None):
        name = name or self.random.choices(list(self._weights), list(self._weights.values()))[0]
        self.actions_left -= 1
        self.cloud.tally[name] += 1
        actor = next(a for a in (self, self._owners[key], self._staff) if hasattr(a, name))
        self.clients.start(getattr(actor, name), key)
