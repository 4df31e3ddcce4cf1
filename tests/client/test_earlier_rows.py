"""tests/fixtures/rows-0.2.json was written by Glossline 0.2.0, and must never be edited.

Each case has a consumer's `row`, the events still `in_flight`, the `fields` that 0.2.0 made of the
two, and the stored `record` from which the events came.
"""

import json
import random
from pathlib import Path

import pytest

from glossline import apply_patch, apply_waiting, own_fields, plain_view, set_by_person
from glossline.errors import Invalid
from glossline.records.record import Record
from glossline.records.stored import from_stored
from tests.support import nested
from tests.support.patches import applied, erased, jumbled

FIXTURE = Path(__file__).parent.parent / "fixtures" / "rows-0.2.json"
NAMES = list(json.loads(FIXTURE.read_text("utf-8")))
PAGE = {"nodeType": "document", "data": {}, "content": nested.contentful()["content"][:2]}


def case(name):
    return json.loads(FIXTURE.read_text("utf-8"))[name]


def resumed(dish, name):
    """The case's row with its events applied, beside a stack that holds its record."""
    record = from_stored(case(name)["record"])
    dish.start_from(dish.stack.services.records.put(Record(record.key), record))
    return applied(case(name)["in_flight"], case(name)["row"])


@pytest.mark.parametrize("name", NAMES)
def test_events_in_flight_do_what_they_did(name):
    earlier = case(name)
    for seed in range(10):
        row = applied(jumbled(earlier["in_flight"], random.Random(seed)), earlier["row"])
        assert (row["fields"], row["status"]) == (earlier["fields"], "done")


@pytest.mark.parametrize("name", ["flat", "lists", "twins", "overtaken", "erased"])
def test_a_row_goes_on_taking_patches(dish, name):
    row = resumed(dish, name)
    fields = row["fields"]
    texts = [fields.get("title"), *fields.get("steps", ())[-1:]]
    texts += [item["label"] for item in fields.get("sizes", ())[:1]]
    texts += [item["name"] for item in fields.get("variants", ())]
    for number, text in enumerate(filter(None, texts)):
        text["en"] = f"Peel {number + 2} carrots"
    dish.save(fields)
    row = applied(jumbled(dish.events, random.Random(0)), row)
    assert (row["fields"], row["status"]) == (dish.read().fields, "done")


def test_an_erasure_leaves_the_sources_and_peoples_values():
    flat = apply_patch(case("flat")["row"], erased(99))
    assert flat["fields"] == {"title": {"en": "Boil the water", "de": "Zwiebeln hacken"}}
    lists = applied([*case("lists")["in_flight"], erased(99)], case("lists")["row"])
    assert lists["fields"] == {
        "steps": [{"en": "Boil the water", "de": "Wasser kochen"}, {"en": "Whip up cream"}],
        "variants": [{"sku": "A", "name": {"en": "Green"}}, {"sku": "B", "name": {"en": "Blue"}}],
    }


def test_a_listeners_leaves_are_kept():
    row = apply_waiting(case("listener")["row"])
    row["fields"]["steps"] = ["Boil the water"]
    assert set(apply_waiting(row)["fields"]["steps"][0]) == {"en", "de", "fr"}


def test_own_fields_does_not_guess_whose_an_earlier_value_is():
    with pytest.raises(Invalid, match="row_from_record"):
        own_fields(case("flat")["row"])
    row = applied(case("flat")["in_flight"], case("flat")["row"])
    assert own_fields(row) == {"title": {"en": "Boil the water", "de": "Zwiebeln hacken"}}


def test_the_correction_of_a_contentful_run_is_set_aside_when_its_sentence_is_saved(dish):
    row = resumed(dish, "contentful")
    dish.save({"page": PAGE})
    read = dish.read()
    assert read.leaves == ["page.content[0].content[0].value", "page.content[1].content"]
    assert [(aside.source, aside.value) for aside in read.set_aside] == [("not", "nicht")]
    row = applied(jumbled(dish.events, random.Random(0)), row)
    assert (row["fields"], row["status"]) == (read.fields, "done")


def test_a_run_that_a_person_translated_in_the_row_is_kept(dish):
    run = ("page", "content", 1, "content", 0, "value")
    row = set_by_person(resumed(dish, "contentful"), run, "de", "Die Pumpe ist ")
    dish.save({"page": PAGE})
    assert applied(dish.events, row)["fields"] == row["fields"]


def test_contentful_runs_stay_leaves_until_they_are_saved_as_plain_texts(dish):
    row = resumed(dish, "contentful")
    list(dish.client.reprocess_records({"type": "label", "missing_only": True}))
    dish.settle()
    assert dish.read().fields == row["fields"]
    dish.client.save({**nested.dish(price=3), "partial": True})
    dish.settle()
    assert dish.read().fields == {**row["fields"], "price": 3}
    dish.save(row["fields"])
    assert (dish.read().fields, dish.read().set_aside) == (row["fields"], [])


def test_the_correction_of_a_portable_text_sentence_is_kept(dish):
    row = resumed(dish, "portable_text")
    dish.save({"body": nested.portable_text()[:2]})
    spans = plain_view(applied(dish.events, row), "de")["fields"]["body"][1]["children"]
    assert "".join(span["text"] for span in spans) == "Die Pumpe ist nicht für Trinkwasser."
    assert dish.read().provenance["body[1].children"]["de"].owner == "editor"
