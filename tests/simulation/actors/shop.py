"""The people and the model of a shop, whose products have cells that are made from other cells."""

import json
from functools import partial
from itertools import count

from glossline import apply_patch, set_by_person
from glossline.extraction.prompts import GIVEN
from glossline.pipeline.backfills import BackfillFeed
from glossline.pipeline.operations import corrections, reprocess, review
from glossline.pipeline.operations.corrections import Action
from glossline.pipeline.operations.queries import Walk
from glossline.ports.engine import StopReason
from glossline.records.record import Key
from glossline.records.reopening import Selection
from glossline.records.review.deciding import Shown
from tests.simulation.actors.clients import Clients
from tests.simulation.actors.model import NOT_A_JOB, PLACEHOLDER, Model, word
from tests.simulation.actors.people import People
from tests.simulation.actors.staff import Staff
from tests.simulation.actors.upstream import Service
from tests.simulation.deployments import (
    FORBIDDEN,
    KINDS,
    PRODUCT_FIELDS,
    SHOP_DEPLOYMENTS,
    TYPED_KIND,
)
from tests.simulation.judges.dependents import Decided
from tests.simulation.judges.truth import Save
from tests.support.taxonomies import question_of, towards

SHOP_ACTIONS = {
    "edit": 8,
    "go_back": 3,
    "spoil": 2,
    "supply": 4,
    "echo": 3,
    "lag": 2,
    "force": 1,
    "delete": 1,
    "bulk": 1,
    "correct_extracted": 8,
    "correct_translation": 6,
    "correct_and_undo": 3,
    "release": 3,
    "approve": 3,
    "retry": 2,
    "reprocess": 4,
    "steer": 2,
    "set_budget": 1,
    "reannounce": 1,
    "deploy": 1,
}


def some_value(random, field, new_word):
    """A value for an extracted field. Most texts come back often, alone and in lists."""

    def text():
        topic = new_word() if random.random() < 0.3 else random.choice(("oak", "tin", "wool"))
        return f"Made of {topic} for {PLACEHOLDER}."

    if field == "kind":
        return random.choice((*KINDS, None))
    if field == "specs":
        return {"note": f"Note {new_word()} for {PLACEHOLDER}."}
    if random.random() < 0.15:
        return None
    if field == "seo":
        return {"title": text(), "score": random.randint(1, 2)}
    return [text() for _ in range(random.randint(1, 3))] if field == "points" else text()


class ShopModel(Model):
    def __init__(self, cloud, checker):
        super().__init__(cloud, checker)
        self.made_for = {}
        """For each `note` in `specs`, the `kind` that it was made for."""

    def _answer(self, call, asked):
        if asked:
            return super()._answer(call, asked)
        request = call.request
        if self._cloud.happens("bad_answer") or NOT_A_JOB in request.messages[0].text:
            return StopReason.COMPLETE, dict.fromkeys(("kind", "specs", "summary"), FORBIDDEN)
        row = {name: some_value(self._cloud.random, name, self._word) for name in PRODUCT_FIELDS}
        if walk := question_of(request):
            self._cloud.tally["shop: walks"] += 1
            return StopReason.COMPLETE, towards(row["kind"], walk["choices"])
        for kind in (*KINDS, TYPED_KIND):
            if f"Of the {kind}" in f"{request.system} {request.schema}":
                row["kind"] = kind
        _, _, given = request.messages[0].text.partition(GIVEN)
        row |= json.loads(given or "{}")
        self.made_for[row["specs"]["note"]] = row["kind"]
        return StopReason.COMPLETE, {name: row[name] for name in request.schema["properties"]}

    def _word(self):
        return word(next(self._words))


class Shop(Service):
    """It keeps each product as a row, and saves that row back with all of our values in it."""

    def __init__(self, cloud, checker, clients, keys):
        super().__init__(cloud, checker, clients, keys)
        self.rows, self.mirrors = dict.fromkeys(keys), dict.fromkeys(keys)
        self._texts = {key: [] for key in keys}

    def _patch(self, key, envelope):
        self.rows[key] = apply_patch(self.rows[key], envelope)

    def _patch_mirror(self, key, envelope):
        self.mirrors[key] = apply_patch(self.mirrors[key], envelope)

    def _exists(self, key):
        return bool(self._texts[key])

    def _change(self, key):
        self._texts[key].append("" if self.random.random() < 0.05 else self._sentence())

    def _forget(self, key):
        self._texts[key].clear()

    def _snapshot(self, key, **more):
        number = next(self._numbers)
        version = number if self.random.random() < self._versioned[key] else None
        texts = {"description": self._texts[key][-1]} if self._exists(key) else None
        fields = {**(self.rows[key] or {}).get("fields", {}), **(texts or {})}
        return self._noted(Save(f"s{number}", key, version, texts, fields=fields, **more), fields)

    def _content(self, save):
        return {"fields": save.fields}

    def go_back(self, key):
        if len(self._texts[key]) > 1:
            self._texts[key].append(self._texts[key][-2])
        self._send(key)

    def spoil(self, key):
        """Once the product is filled, it gets a text whose extraction always fails."""
        self.cloud.clock.sleep(20)
        self._texts[key].append(f"{self._sentence()} {NOT_A_JOB}")
        self._send(key)

    def supply(self, key):
        """A person types an extracted value or a translation into the row, or blanks one."""
        typed = f"Typed {word(next(self._numbers))} for {PLACEHOLDER}."
        value = typed if self.random.random() < 0.7 else None
        field, language = self.random.choice(
            (("kind", None), ("specs", None), ("summary", None), ("summary", "de"))
        )
        if value and field == "specs":
            value = {"note": typed}
        if value and field == "kind" and self.random.random() < 0.5:
            value = TYPED_KIND
        row = {"base_language": "en", **(self.rows[key] or {})}
        self.rows[key] = set_by_person(row, field, language, value)
        self._send(key)


class ShopStaff(Staff):
    def __init__(self, cloud, checker, clients):
        super().__init__(cloud, checker, clients)
        self._words = (f"ed{word(number)}" for number in count())

    def correct_extracted(self, key):
        field = self.random.choice(("kind", "kind", *PRODUCT_FIELDS))
        value = some_value(self.random, field, partial(next, self._words))
        return self._act_on(key, lambda slot, _: slot == (field, None), Action.CORRECT, value)

    def correct_translation(self, key):
        value = self._better("")
        return self._act_on(key, lambda slot, cell: slot.language, Action.CORRECT, value)

    def correct_and_undo(self, key):
        if done := self.correct_extracted(key):
            self.cloud.clock.sleep(self.random.choice((0, 5)))
            self._act_on(key, lambda slot, _: slot == done.slot, Action.UNDO, change=done.change)

    def release(self, key):
        self._act_on(key, lambda _, cell: cell.editor, Action.RELEASE)

    def approve(self, key):
        self._act_on(key, lambda _, cell: cell.held, Action.APPROVE)

    def _act_on(self, key, is_chosen, action, value=None, **more):
        """Decide about one of the chosen cells, as the review page shows it, if there is any."""
        self.cloud.clock.sleep(self.random.choice((0, 10, 20)))
        record = self.cloud.records.get(key)
        slots = [s for s, c in record.cells.items() if c.task and c.input and is_chosen(s, c)]
        if not slots:
            return None
        type_config = self.cloud.deployment.config.type(key.type)
        cell = review.cell_view(record, self.random.choice(slots), type_config)
        seen = Shown(**cell.shown.model_dump())
        edit = corrections.Edit(key, cell.field, cell.language, "ed", seen, action, value, **more)
        self.cloud.clock.sleep(self.random.choice((0, 0, 3)))
        intent = Decided(action, cell, value)
        done = self._clients.insist("operate", lambda s, _: corrections.apply_one(s, edit), intent)
        is_stored = not isinstance(done, Exception) and done.change
        self.cloud.tally[f"shop: {action} stored"] += not isinstance(done, Exception)
        return done if is_stored else None

    def reprocess(self, key):
        selection = Selection(field=self.random.choice((None, None, *PRODUCT_FIELDS)))
        backfill = BackfillFeed(self.cloud.new_id(), "reprocess", key.type, self.cloud.clock.moment)

        def page(services, after, deadline):
            walk = Walk(services, deadline, key.type, after)
            reprocess.reprocess(walk, selection, backfill, dry_run=False)
            return [walk.after]

        self._page_through(page)

    def deploy(self, _):
        deployments = SHOP_DEPLOYMENTS[self.cloud.deployment.classifies]
        self.cloud.deployment = self.random.choice(deployments)
        self.cloud.note(f"deployed {self.cloud.deployment}")


class ShopPeople(People):
    def __init__(self, cloud, checker):
        self.cloud, self.random = cloud, cloud.random
        self.clients = Clients(cloud)
        self.keys = [Key("job", str(id)) for id in range(self.random.randint(1, 2))]
        self.services = [Shop(cloud, checker, self.clients, self.keys)]
        self._owners = dict.fromkeys(self.keys, self.services[0])
        self._staff = ShopStaff(cloud, checker, self.clients)
        self._weights = SHOP_ACTIONS
        self.actions_left = self.random.randint(4, 12)
        cloud.meddle = self._meddle
