"""The same cloud and weather, around a record with lists.

A service reorders, edits, copies and removes items, saves partly and echoes late, while editors
correct items. Each item has a lineage that the product never sees, so the checker knows which item
a value was meant for.
"""

import string
from collections import Counter
from copy import deepcopy
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from random import Random

from glossline import apply_patch, apply_waiting, set_by_person
from glossline.pipeline.operations import corrections
from glossline.pipeline.saves.save import save as save_now
from glossline.records.record import Key
from glossline.records.view import view
from glossline.text.paths import path_of, value_at
from glossline.validation import read_save
from glossline_cli.project.configuration import checked
from tests.simulation.blueprint import blueprint
from tests.simulation.clients import Clients
from tests.simulation.cloud import Broken, Cloud
from tests.simulation.model import PLACEHOLDER, Model, Question, word
from tests.simulation.run import Outcome, drain, storm
from tests.simulation.staff import Staff
from tests.simulation.weather import forecast

KEY = Key("label", "1")
LANGUAGES = ("de", "fr")
LIST_ACTIONS = ("add", "reorder", "edit", "rewrite", "copy", "remove", "echo", "type_in", "correct")


class _Deployment:
    @cached_property
    def config(self):
        fields = {"steps[]": None, "sizes[].label": {"key": "sku"}}
        types = {"label": {"translate": {"fields": fields, "languages": LANGUAGES}}}
        return checked({"engine": "bedrock", "model": "model-a", "types": types})


_DEPLOYMENT = _Deployment()


def simulate_lists(seed):
    random, checker = Random(seed), ListChecker()
    cloud = Cloud(random, blueprint(), _DEPLOYMENT, checker)
    checker.model = model = Model(cloud, checker)
    cloud.engines, cloud.weather = model.engine, forecast(random, cloud.clock.moment)
    service, broken = Service(cloud, checker), None
    with cloud.running(), model.judging():
        try:
            storm(cloud, service)
            drain(cloud, service)
            _check_ending(cloud, service)
        except Broken as error:
            broken = error
    return Outcome(seed, broken, cloud.history, cloud.tally)


def _leaves(shown):
    """Each leaf of a view: its name, its texts, and their provenance."""
    for name in shown.get("leaves", ()):
        yield name, value_at(shown["fields"], path_of(name)), shown["provenance"].get(name, {})


class ListChecker:
    """Judges every write by what readers then see."""

    def __init__(self):
        self.lineage = {}
        """For each source text, the item that it was written for."""
        self.meant_for = {}
        """For each value that a person wrote, the source that it was written beside."""
        self.typed = set()
        self.model = self.hear = None

    def published(self, envelope):
        self.hear(envelope)

    def _ignore(self, *facts):
        """What is spent is the other scenario's concern."""

    reaching = reached = asking = answered = model_failed = _ignore

    def written(self, old, new):
        before, shown = view(old), view(new)
        for name, texts, provenance in _leaves(shown):
            for language, about in provenance.items():
                self._judge(f"{name}.{language}", texts["en"], language, texts[language], about)
        lost = _corrections(before) - _corrections(shown)
        if lost.total() > (_corrections(shown) - _corrections(before)).total():
            raise Broken("4 people win", f"the corrections {list(lost)} are lost", KEY)

    def _judge(self, cell, source, language, value, about):
        if about["owner"] == "caller" and value not in self.typed:
            raise Broken("readers", f"our {value!r} has become the caller's, in {cell}", KEY)
        if about["owner"] == "model":
            _, question = self.model.gave.get(value, (None, Question("", "")))
            if question.asks != language:
                raise Broken("3 nothing unchecked", f"{cell} holds {value!r}", KEY)
        made_for = question.about if about["owner"] == "model" else self.meant_for[value]
        if self.lineage[made_for] != self.lineage[source]:
            raise Broken("readers", f"{cell} holds {value!r}, which is another item's", KEY)
        if about["owner"] != "caller" and bool(about.get("stale")) != (made_for != source):
            raise Broken("readers", f"{cell} is wrong about being stale: {about}", KEY)


def _corrections(shown):
    on_show = (
        texts[language]
        for _, texts, provenance in _leaves(shown)
        for language, about in provenance.items()
        if about["owner"] == "editor"
    )
    return Counter([*on_show, *(aside["value"] for aside in shown.get("set_aside", ()))])


class Service:
    """Keeps its own document up to date with `apply_patch`. The mirror only listens."""

    def __init__(self, cloud, checker):
        self.cloud, self.random, self._checker = cloud, cloud.random, checker
        self.clients = Clients(cloud)
        self.record = {"base_language": "en", "fields": {"steps": [], "sizes": []}}
        self.mirror = None
        self.actions_left = self.random.randint(6, 20)
        self._staff = Staff(cloud, checker, self.clients)
        self._numbers = count(1)
        self._lag = self.random.choice((0, 0, 15))
        self._echoes = self.random.choice((0, 0.5, 1, 1))
        """The chance that a save has our translations in it."""
        self._missed_events = False
        checker.hear, cloud.meddle = self._hear, lambda invocation: self._act()

    def live(self):
        for field in ("steps", "steps", "sizes", "sizes"):
            self.add(field)
        self._send(None)
        while self.actions_left > 0:
            self.cloud.clock.sleep(self.random.choice((0.05, 1, 5, 20, 400)) * self.random.random())
            self._act()

    def tidy_up(self):
        if any(self.cloud.queues.depth(q) for q in self.cloud.blueprint.queues if "-dlq" in q):
            self.clients.start(self._staff.redrive, None)
        elif self._missed_events:
            self._missed_events = False
            self.clients.start(self._staff.reannounce, None)
        return bool(self.clients.busy)

    def _act(self):
        if self.actions_left <= 0:
            return False
        self.actions_left -= 1
        name, field = (
            self.random.choice(LIST_ACTIONS),
            self.random.choice(("steps", "steps", "sizes")),
        )
        self.cloud.tally[name] += 1
        if name == "correct":
            self.clients.start(self._correct)
            return True
        if name != "echo":
            getattr(self, name if self.record["fields"][field] else "add")(field)
        self._send(field if self.random.random() < 0.4 else None)
        return True

    def add(self, field):
        self._insert(field, {"en": self._text(next(self._numbers))})

    def copy(self, field):
        self._insert(field, deepcopy(value_at(self.record["fields"], self._some(field))))

    def reorder(self, field):
        self.random.shuffle(self.record["fields"][field])

    def remove(self, field):
        del self.record["fields"][field][self._some(field)[1]]

    def edit(self, field):
        texts = value_at(self.record["fields"], self._some(field))
        edited = f"{texts['en'][:-1]} {word(next(self._numbers))}."
        self._checker.lineage[edited] = self._checker.lineage[texts["en"]]
        texts["en"] = edited

    def rewrite(self, field):
        """All the words change, and the old translations stay beside them."""
        texts = value_at(self.record["fields"], self._some(field))
        texts["en"] = self._text(self._checker.lineage[texts["en"]])

    def type_in(self, field):
        path, value = self._some(field), f"Getippt {word(next(self._numbers))} {PLACEHOLDER}"
        self._checker.typed.add(value)
        self._checker.meant_for[value] = value_at(self.record["fields"], path)["en"]
        self.record = set_by_person(self.record, path, "de", value)

    def _correct(self):
        shown = view(self.cloud.records.get(KEY))
        if leaves := list(_leaves(shown)):
            name, texts, _ = self.random.choice(leaves)
            value = f"Besser {word(next(self._numbers))} für {PLACEHOLDER}."
            self._checker.meant_for[value] = texts["en"]
            self.cloud.clock.sleep(self.random.choice((0, 3)))
            edit = corrections.Edit(
                KEY,
                name,
                self.random.choice(LANGUAGES),
                "ed",
                shown["version"],
                corrections.Action.CORRECT,
                value,
            )
            self.clients.insist("operate", lambda s, _: corrections.apply_one(s, edit))

    def _text(self, lineage):
        words = ("".join(self.random.choices(string.ascii_lowercase, k=9)) for _ in range(4))
        text = f"The {' '.join(words)} {PLACEHOLDER}."
        self._checker.lineage[text] = lineage
        return text

    def _insert(self, field, texts):
        items = self.record["fields"][field]
        item = texts if field == "steps" else {"sku": next(self._numbers), "label": texts}
        items.insert(self.random.randint(0, len(items)), item)

    def _some(self, field):
        index = self.random.randrange(len(self.record["fields"][field]))
        return (field, index) if field == "steps" else (field, index, "label")

    def _send(self, only):
        fields = deepcopy({f: v for f, v in self.record["fields"].items() if only in (None, f)})
        if self.random.random() >= self._echoes:
            for texts in (*fields.get("steps", ()), *(s["label"] for s in fields.get("sizes", ()))):
                for language in LANGUAGES:
                    if texts.get(language) not in self._checker.typed:
                        texts.pop(language, None)
        version = next(self._numbers)
        body = {**KEY._asdict(), "source_version": version, "fields": fields, "partial": bool(only)}
        self.cloud.tally["partial"] += bool(only)
        self.cloud.note(f"s{version} says {fields}")
        self.clients.start(self._deliver, body)

    def _deliver(self, body):
        self.cloud.clock.sleep(self.random.choice((0, 0, 10)))
        id = f"s{body['source_version']}"
        if body["partial"] or self.random.random() < 0.5:
            time = datetime.fromtimestamp(int(self.cloud.clock.moment), UTC).isoformat()
            envelope = {"id": id, "source": "upstream", "detail-type": "RecordSubmitted"}
            self.cloud.bus.put({**envelope, "time": time, "detail": body})
        else:
            self.clients.insist("save", lambda s, _: save_now(s, read_save(body, s.config), id))

    def _hear(self, envelope):
        if envelope["source"] != "glossline" or "version" not in (detail := envelope["detail"]):
            return
        entries = [(e["field"], e["language"], e["value"]) for e in detail.get("patch", ())]
        self.cloud.note(f"{envelope['detail-type']} v{detail['version']} {entries}")
        if self.cloud.happens("drop_outbound"):
            self._missed_events = True
            return
        for seconds in self.cloud.transit():
            self.cloud.clock.after(seconds + self._lag, self._apply, envelope)

    def _apply(self, envelope):
        self.record = apply_patch(self.record, envelope)
        self.mirror = apply_patch(self.mirror, envelope)


def _as_mirrored(shown, mirror):
    """The mirror has no document, so it is given the source texts, and nothing else."""
    sources = deepcopy(shown["fields"])
    for _, texts, _ in _leaves({**shown, "fields": sources}):
        for language in LANGUAGES:
            texts.pop(language, None)
    return apply_waiting({**mirror, "fields": sources})["fields"]


def _check_ending(cloud, service):
    shown = view(cloud.records.get(KEY))
    ours, sources = service.record["fields"], _as_mirrored(shown, service.mirror)
    if {f: len(items) for f, items in ours.items()} != {f: len(v) for f, v in sources.items()}:
        raise Broken("5 late work", f"the service has {ours}, and the table {sources}", KEY)
    for copy in (service.record, service.mirror):
        if copy["status"] != shown["status"]:
            why = f"a consumer says {copy['status']}, and the table {shown['status']}"
            raise Broken("consumer", why, KEY)
    for name, texts, provenance in _leaves(shown):
        held, heard = (value_at(fields, path_of(name)) for fields in (ours, sources))
        if held != texts:
            raise Broken("consumer", f"the service has {held} in {name}, the table {texts}", KEY)
        for language in LANGUAGES:
            is_callers = provenance.get(language, {}).get("owner") == "caller"
            if not is_callers and heard.get(language) != texts.get(language):
                raise Broken("consumer", f"a mirror has {heard} in {name}, the table {texts}", KEY)
            failed = any(f.get("field", name) == name for f in shown["failures"])
            if language not in texts and not failed:
                raise Broken("2 nothing is lost", f"{name}.{language} is not filled", KEY)
