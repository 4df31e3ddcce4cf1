"""A consumer's row: whose its values are, which source they are for, and what its notes cost."""

import json
import random
from copy import deepcopy
from decimal import Decimal
from itertools import permutations

import pytest

from glossline import (
    apply_patch,
    apply_waiting,
    own_fields,
    plain_view,
    row_from_record,
    set_by_person,
)
from glossline.client.patches import places
from glossline.errors import Invalid, NotFound
from glossline.text.values import text_digest
from tests.support import nested
from tests.support.patches import applied, entry, erased, event, finished, jumbled
from tests.support.stack import job

LANGUAGES = ("de", "fr", "es", "it", "pl", "nl", "pt", "sv")


def row_of(**fields):
    return {"fields": deepcopy(fields), "base_language": "en"}


def step(source, value, language="de", *, like=None, twin=None, **more):
    """An entry for `steps[].text`, a list with no key."""
    path = ["steps", {"index": 0, **({"like": like} if like else {})}, "text"]
    leaf = {"id": f"{source}{like}{twin}", "pattern": "steps[].text", "path": path, "twin": twin}
    leaf |= {"source_language": "en", "source": source, "occurrence": 0}
    return entry(value, "steps[0].text", language, leaf=leaf, **more)


def variant(sku, source, value, language="de", **more):
    """An entry for `variants[].name`, whose key is `sku`."""
    path = ["variants", {"index": 0, "key": {"sku": sku}}, "name"]
    leaf = {"id": text_digest(sku), "pattern": "variants[].name", "path": path, "twin": None}
    leaf |= {"source_language": "en", "source_digest": text_digest(source), "occurrence": 0}
    return entry(value, "variants[0].name", language, leaf=leaf, **more)


def done(version, *entries):
    """The last event of a version whose entries are all the record's cells."""
    cells = {}
    for each in entries:
        name = each["leaf"]["id"] if "leaf" in each else each["field"]
        cells.setdefault(name, {})[each["language"] or ""] = version
    return event(version, *entries, status="done", cells=cells)


def german(row, field, member):
    texts = (item[member] for item in row["fields"][field])
    return [text.get("de") if isinstance(text, dict) else None for text in texts]


KINDS_OF_CELL = {
    "translation": (
        lambda text: {"title": text},
        lambda text, value: entry(value, sources={"title": text_digest(text)}),
    ),
    "extraction": (
        lambda text: {"title": {"en": text}},
        lambda text, value: entry(value, "colour", None, sources={"title": text_digest(text)}),
    ),
    "keyed leaf": (
        lambda text: {"variants": [{"sku": "A", "name": text}]},
        lambda text, value: variant("A", text, value),
    ),
    "leaf with no key": (lambda text: {"steps": [{"text": text}]}, step),
}


@pytest.mark.parametrize("kind", KINDS_OF_CELL)
def test_a_patch_for_an_earlier_source_is_skipped_and_the_row_is_pending(kind):
    fields_with, entry_for = KINDS_OF_CELL[kind]
    red, green = done(2, entry_for("Red", "Rot")), done(4, entry_for("Green", "Grün"))

    row = apply_patch(row_of(**fields_with("Green")), red)
    assert (row["fields"], row["status"]) == (fields_with("Green"), "pending")

    for events in ([green], [green, red]):
        after = applied(events, row)
        assert (after["status"], "Grün" in str(after["fields"])) == ("done", True)
        assert "Rot" not in json.dumps(after)

    # The service may take its edit back before it saves, and then no other patch comes.
    back = apply_waiting({**row, "fields": fields_with("Red")})
    assert (back["status"], "Rot" in str(back["fields"])) == ("done", True)


@pytest.mark.parametrize("fields", [{}, {"title": None}, {"title": {"pl": "Czerwony"}}])
def test_a_row_that_does_not_hold_the_source_takes_the_entry(fields):
    red = done(2, entry("Rot", sources={"title": text_digest("Red")}))
    row = apply_patch(row_of(**fields), red)
    assert (row["fields"]["title"]["de"], row["status"]) == ("Rot", "done")


def test_real_patches_name_the_sources_of_translations_and_extractions(stack):
    def events_after(body):
        stack.published.clear()
        stack.fill(body)
        return [{"detail-type": kind, "detail": detail} for kind, detail in stack.published]

    later = job(title=" Cafe\u0301 cook ", description="A junior role.")
    row = applied(events_after(job()), row_of(**later["fields"]))
    assert (row["fields"], row["status"]) == (later["fields"], "pending")
    row = applied(events_after(later), row)
    assert (row["fields"], row["status"]) == (stack.record("job")["fields"], "done")
    assert own_fields(row) == {**later["fields"], "title": {"en": later["fields"]["title"]}}


def test_a_row_that_leaves_out_a_keyed_item_is_done():
    both = done(2, variant("A", "Red", "Rot"), variant("B", "Blue", "Blau"))
    row = apply_patch(row_of(variants=[{"sku": "B", "name": "Blue"}]), both)
    assert (german(row, "variants", "name"), row["status"]) == (["Blau"], "done")


def test_values_that_no_patch_wrote_are_peoples():
    row = row_of(
        title={"en": "Baker", "de": "Bäcker:in", "fr": " "},
        pay=0,
        steps=[{"text": {"en": "Stir", "de": "Umrühren"}}],
    )
    patch = [entry("Bäcker"), entry("Boulanger", language="fr"), entry(9, "pay", None)]
    after = apply_patch(row, done(2, *patch, step("Stir", "Rühren")))
    assert (after["fields"]["title"]["fr"], after["status"]) == ("Boulanger", "done")
    del row["fields"]["title"]["fr"]
    assert own_fields(after) == row["fields"]
    assert applied([event(3, entry(None)), erased(4)], after)["fields"] == row["fields"]


def test_a_value_that_glossline_announced_is_replaced_in_any_order_of_events():
    history = [
        event(2, entry("B", replaces="A")),
        event(3, entry("C", replaces="B")),
        event(4, entry("D", replaces="C")),
        finished(4, title={"de": 4}),
    ]
    for events in permutations(history):
        row = applied(events, row_of(title={"en": "Baker", "de": "A"}))
        assert (row["fields"]["title"]["de"], row["status"]) == ("D", "done")
        assert own_fields(row) == {"title": {"en": "Baker"}}


def test_a_callers_value_stays_a_persons_when_a_patch_repeats_it():
    row = row_of(title={"en": "Baker", "de": "A"})
    row = applied([event(2, entry("A", owner="caller", stale=True)), event(3, entry("B"))], row)
    assert own_fields(row) == {"title": {"en": "Baker", "de": "A"}}


def test_a_patchs_value_is_known_after_it_was_moved_copied_respelt_or_put_back():
    row = row_of(steps=[{"text": "Stir"}, {"text": "Bake"}])
    row = apply_patch(row, done(2, step("Stir", "Rühren"), step("Bake", "Backen")))
    row = apply_patch(row, event(3, step("Bake", "Ausbacken", replaces="Backen")))
    held = {"Boil": "Rühren", "Whip": "Ru\u0308hren ", "Fry": "Backen", "Peel": "Von Hand"}
    row["fields"]["steps"] = [{"text": {"en": en, "de": de}} for en, de in held.items()]
    row = apply_patch(row, event(4, *(step(text, text.upper()) for text in held)))
    assert german(row, "steps", "text") == ["BOIL", "WHIP", "FRY", "Von Hand"]


def test_a_row_may_come_back_from_a_database_with_decimals():
    row = row_of(steps=[{"text": "Stir", "kg": 1.5}, {"text": "Stir", "kg": 2}])
    row = apply_patch(row, event(2, entry(40000, "pay", None), entry(1.5, "rate", None)))
    row = json.loads(json.dumps(row), parse_int=Decimal, parse_float=Decimal)
    row["fields"]["rate"] = "1.50"
    patch = [entry(7, "pay", None), entry(8, "rate", None), step("Stir", "Rühren", like={"kg": 2})]
    row = apply_patch(row, event(3, *patch))
    assert (row["fields"]["pay"], row["fields"]["rate"]) == (7, 8)
    assert german(row, "steps", "text") == [None, "Rühren"]


def test_one_text_may_be_a_persons_in_one_item_and_the_machines_in_others():
    row = row_of(variants=[{"sku": sku, "name": {"en": "Red"}, "price": 1} for sku in "ABC"])
    row["fields"]["variants"][1]["name"]["de"] = "Rot"
    row = apply_patch(row, done(2, variant("A", "Red", "Rot"), variant("C", "Red", "Rot")))
    row["fields"]["variants"].append(row["fields"]["variants"].pop(0))
    for item in row["fields"]["variants"]:
        item["price"], item["name"]["en"] = 2, "Green"
    assert german({"fields": own_fields(row)}, "variants", "name") == ["Rot", None, None]
    row = apply_patch(row, done(3, *(variant(sku, "Green", "Grün") for sku in "ABC")))
    assert german(row, "variants", "name") == ["Rot", "Grün", "Grün"]


def test_other_members_only_tell_twins_apart():
    def placed(items, *entries):
        row = apply_patch(row_of(steps=items), done(2, *entries))
        return german(row, "steps", "text"), row["status"]

    shirt, pizza = {"text": "Large", "of": "shirt"}, {"text": "Large", "of": {"en": "pizza"}}
    of_pizza = step("Large", "Riesig", like={"of": "pizza"})
    assert placed([shirt, pizza], of_pizza) == ([None, "Riesig"], "done")
    assert placed([shirt], of_pizza) == ([None], "pending")
    assert placed([{**pizza, "text": "Larger"}], of_pizza) == ([None], "pending")
    assert placed([shirt, pizza], step("Large", "Groß")) == ([None, None], "pending")

    second = step("Large", "Weit", twin={"number": 1, "of": 2})
    assert placed([shirt, dict(shirt)], second) == ([None, "Weit"], "done")
    assert placed([shirt, dict(shirt), dict(shirt)], second) == ([None] * 3, "pending")


def test_a_row_starts_from_a_read_with_its_owners_and_its_version(dish):
    dish.save({"title": "Onion soup", "steps": ["Add salt"]})
    fields = {
        "title": {"en": "Leek soup", "fr": "Soupe"},
        "steps": ["Slice the leeks", "Boil the water"],
    }
    dish.save(fields)
    dish.correct("steps[1]", "Wasser kochen")
    row = row_from_record(dish.read())
    assert row == row_from_record(dish.read().as_json())
    late = applied(jumbled(dish.new_events(), random.Random(0)), row)
    assert (late["fields"], late["status"]) == (dish.read().fields, "done")
    steps = [{"en": "Slice the leeks"}, {"en": "Boil the water", "de": "Wasser kochen"}]
    assert own_fields(row) == {**fields, "steps": steps}

    row["fields"]["title"]["en"] = "Bean soup"
    row["fields"]["steps"][0]["en"] = "Soak the beans"
    dish.save(row["fields"])
    row = applied(reversed(dish.events), row)
    assert (row["fields"], row["status"]) == (dish.read().fields, "done")

    with pytest.raises(Invalid, match="all its languages"):
        row_from_record(dish.read(language="de", plain=True))
    with pytest.raises(Invalid, match="whole record"):
        row_from_record({"fields": fields})


def test_a_rows_own_fields_make_a_copy_with_none_of_the_machines_values(dish):
    fields = {"title": "Onion soup", "steps": ["Add salt"], "body": nested.prosemirror(), "n": 1}
    dish.save(fields)
    row = set_by_person(applied(dish.events, row_of(**fields)), ("steps", 0), "de", "Salzen")
    dish.client.save(nested.dish("2", **own_fields(row)))
    dish.stack.drain()
    copy = dish.client.get("label", "2")
    owners = {(c.field, c.language): c.provenance.owner for c in copy.cells() if c.provenance}
    assert owners.pop(("steps[0]", "de")) == "caller"
    assert (len(owners), set(owners.values())) == (7, {"model"})


@pytest.mark.parametrize("language", ["de", "DE", "en", "it"])
def test_a_plain_view_is_what_the_api_gives(dish, language):
    fields = {
        "title": {"en": "Onion soup", "de": "Zwiebelsuppe", "fr": "Soupe"},
        "variants": [{"sku": "A", "name": "Red", "size": {"cm": 3}}],
        "body": nested.prosemirror(),
        "page": nested.contentful(),
    }
    dish.save(fields)
    plain = dish.read(language=language, plain=True)
    for row in (applied(dish.events, {"fields": fields}), row_from_record(dish.read())):
        view = plain_view(row, language)
        assert view["fields"] == plain.fields
        assert sorted(view["untranslated"]) == sorted(plain.plain.untranslated)


def test_a_plain_view_can_be_told_which_fields_are_translated():
    row = row_of(title="Soup", steps=[{"en": "Stir", "de": "Rühren"}], url={"en": "/a", "de": "/b"})
    assert plain_view(row, "de", ["title", "summary", "steps[]"]) == {
        "fields": {**row["fields"], "steps": ["Rühren"]},
        "untranslated": ["title"],
    }
    with pytest.raises(Invalid, match="language"):
        plain_view(row, "not a language")


def size(value):
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def variants_patch(items):
    return [
        variant(item["sku"], item["name"]["en"], f"{item['name']['en']} {language}", language)
        for item in items
        for language in LANGUAGES
    ]


def test_the_notes_are_smaller_than_the_fields_after_many_edits_and_removals():
    row = row_of(variants=[{"sku": f"S{n}", "name": {"en": f"Red {n}"}} for n in range(200)])
    for version in range(1, 11):
        items = row["fields"]["variants"]
        del items[: 20 * (version - 1) // 3]
        for number, item in enumerate(items):
            item["name"]["en"] = f"Red {version}.{number}"
            item["sku"] = f"S{version}.{number}" if number % 2 else item["sku"]
        last = done(version, *variants_patch(items))
        for each in (event(version, *last["detail"]["patch"]), last):
            row = apply_patch(row, each)
            assert size(row["glossline"]) <= size(row["fields"])
        assert (row["status"], "de" in str(own_fields(row))) == ("done", False)
        if len(items) < 60:
            break


def test_the_notes_are_smaller_than_fields_that_people_filled():
    items = [
        {"sku": f"S{n}", "name": {"en": f"Red {n}", **dict.fromkeys(LANGUAGES, f"Ours {n}")}}
        for n in range(200)
    ]
    row = apply_patch(row_of(variants=items), done(2, *variants_patch(items)))
    assert (row["fields"]["variants"], row["status"]) == (items, "done")
    assert size(row["glossline"]) <= size(row["fields"])


def test_each_twin_is_looked_at_once(monkeypatch):
    looks = []
    look = places.LeafFinder._items
    monkeypatch.setattr(places.LeafFinder, "_items", lambda *a: looks.append(a) or look(*a))
    row = row_of(steps=[{"text": "Large", "cm": cm} for cm in range(100)])
    row = apply_patch(row, done(2, *(step("Large", f"{n}", like={"cm": n}) for n in range(100))))
    assert (german(row, "steps", "text"), len(looks)) == ([f"{n}" for n in range(100)], 100)


class Service:
    """Edits its row at random and saves it, while patches arrive late, twice and out of order."""

    TEXTS = ("Slice the onions", "Slice the leeks", "Boil the water", "Serve while hot")

    def __init__(self, dish, chance):
        self.dish, self.chance = dish, chance
        self.row = row_of(title={"en": self.TEXTS[0]}, steps=[], sizes=[], variants=[])
        self.in_flight, self.heard = [], []
        self.typed, self.corrected = set(), set()
        self.numbers = iter(range(1000))

    def texts(self, fields):
        """Each map of languages, by its path."""
        found = {("title",): fields["title"]}
        found |= {("steps", n): texts for n, texts in enumerate(fields["steps"])}
        for field, member in (("sizes", "label"), ("variants", "name")):
            found |= {(field, n, member): item[member] for n, item in enumerate(fields[field])}
        return found

    def values(self, fields):
        return [texts.get(tag) for texts in self.texts(fields).values() for tag in ("de", "fr")]

    def edit(self):
        chance, number = self.chance, next(self.numbers)
        path, texts = chance.choice(list(self.texts(self.row["fields"]).items()))
        field = chance.choice(["steps", "sizes", "variants"])
        items = self.row["fields"][field]
        match chance.choice(["add", "add", "copy", "rewrite", "shuffle", "remove", "type"]):
            case "add" | "copy" as action:
                texts = dict(texts) if action == "copy" else {"en": chance.choice(self.TEXTS)}
                if path[0] != field or texts.get("de") in self.typed:
                    texts = {"en": texts["en"]}
                shapes = {"sizes": {"label": texts, "cm": number}, "steps": texts}
                items.append(shapes.get(field, {"sku": number, "name": texts}))
            case "rewrite":
                texts["en"] = chance.choice(self.TEXTS)
            case "shuffle":
                chance.shuffle(items)
            case "remove":
                del items[:1]
            case "type":
                self.typed.add(value := f"Getippt {'x' * number}")
                if chance.random() < 0.5:
                    self.row = set_by_person(self.row, path, "de", value)
                else:
                    texts["de"] = value

    def save(self):
        self.dish.save(self.row["fields"] if self.chance.random() < 0.6 else own_fields(self.row))
        if self.chance.random() < 0.3:
            self.corrected.add(value := f"Besser {'x' * next(self.numbers)}")
            self.dish.correct(self.chance.choice(["title", *self.dish.read().leaves]), value)
        self.in_flight = jumbled(self.dish.new_events(), self.chance) + self.in_flight
        self.chance.shuffle(self.in_flight)

    def hear(self, how_many):
        for each in self.in_flight[:how_many]:
            before, self.row = self.row, json.loads(json.dumps(apply_patch(self.row, each)))
            held = set(self.values(self.row["fields"]))
            overridden = {e.get("overrides") for e in each["detail"].get("patch", ())}
            overridden |= {e.get("overrides") for past in self.heard for e in past}
            assert self.typed & set(self.values(before["fields"])) - overridden <= held
            peoples = self.typed | self.corrected
            assert set(self.values(own_fields(self.row))) - {None} == held & peoples
            self.heard.append(each["detail"].get("patch", ()))
        del self.in_flight[:how_many]


@pytest.mark.parametrize("seed", range(20))
def test_a_row_ends_as_the_record_reads_and_no_value_changes_its_owner(dish, seed):
    chance = random.Random(seed)
    service = Service(dish, chance)
    for _ in range(6):
        for _ in range(chance.randint(1, 4)):
            service.edit()
        service.save()
        service.hear(chance.randint(0, len(service.in_flight)))
    service.hear(len(service.in_flight))
    assert (service.row["fields"], service.row["status"]) == (dish.read().fields, "done")


@pytest.mark.parametrize("leaf", ["steps[3]", ("steps", 3), "sizes[0]", ("sizes", 0), "seo.text"])
def test_a_persons_text_for_a_leaf_that_the_row_lacks_is_refused(leaf):
    with pytest.raises(NotFound, match="the row has no"):
        set_by_person(row_of(steps=["Stir"], seo={"title": "Soup"}), leaf, "de", "Rühren")


@pytest.mark.parametrize("field", ["title", "page.title", "Product name"])
def test_a_persons_text_may_start_a_top_level_field(field):
    assert set_by_person(row_of(), field, "de", "Suppe")["fields"] == {field: {"de": "Suppe"}}


def test_own_fields_does_not_take_a_records_values_for_peoples(stack):
    stack.fill(job())
    record = stack.api.get("job", "1")
    for read in (record, record.as_json()):
        with pytest.raises(Invalid, match="row_from_record"):
            own_fields(read)


def test_a_read_in_one_language_leaves_out_the_others(stack):
    stack.fill(job())
    record = stack.api.get("job", "1", language="de")
    assert (record.fields["title"].keys(), record.omitted_languages) == ({"en", "de"}, ["pl"])
