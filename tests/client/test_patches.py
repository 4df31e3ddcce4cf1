"""`apply_patch`: events in any order leave a consumer with what Glossline holds."""

import json
import random
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline import apply_patch, apply_waiting, set_by_person
from glossline.errors import Invalid, NotFound
from tests.support import nested
from tests.support.patches import applied, entry, erased, event, finished, jumbled

CELLS = st.sampled_from([("title", "de"), ("title", "pl"), ("note", "de"), ("pay", None)])
PATCHES = st.dictionaries(CELLS, st.sampled_from([None, "a", "b", "c"]), min_size=1)


@given(st.lists(PATCHES | st.none(), min_size=1, max_size=8), st.sets(CELLS), st.randoms())
def test_any_order_gives_the_last_value_of_each_cell_and_spares_people(history, typed, chance):
    """In the history, None is a delete."""
    start, events, expected = {"fields": {}}, [], {}
    for version, patch in enumerate(history, 1):
        entries = [entry(value, *cell) for cell, value in (patch or {}).items()]
        events.append(event(version, *entries) if patch else erased(version))
        expected = expected | patch if patch else {}
    for cell in typed:
        start, expected[cell] = set_by_person(start, *cell, "typed"), "typed"
    fields = {}
    for (field, language), value in expected.items():
        if value:
            fields[field] = {**fields.get(field, {}), language: value} if language else value
    record = applied(jumbled(events, chance), start)
    assert record["fields"] == fields
    assert record == applied(events, record) == json.loads(json.dumps(record))


def test_neither_argument_is_changed_or_shared():
    record, news = (
        {"fields": {"title": {"en": "Baker"}}, "sku": [1]},
        event(2, entry([1], "n", None)),
    )
    before = deepcopy((record, news))
    result = apply_patch(record, news)
    assert result["sku"] == [1]
    result["fields"]["n"].append(2)
    result["fields"]["title"].clear()
    assert (record, news) == before


def test_a_persons_value_yields_only_to_an_event_that_overrides_it():
    record = applied(
        [event(2, entry("Bäcker", stale=True))], set_by_person(None, "title", "de", "A")
    )
    assert record["fields"] == {"title": {"de": "A"}}
    assert record["glossline"]["cells"]["title/de"]["stale"]
    assert apply_patch(record, event(3, entry("B", overrides="Z")))["fields"] == record["fields"]
    record = applied([event(3, entry("B", overrides="A")), event(4, entry("C"))], record)
    assert record["fields"] == {"title": {"de": "C"}}


def test_blanking_a_value_gives_the_cell_back():
    typed = set_by_person(None, "title", "de", "A")
    for blanked in (set_by_person(typed, "title", "de", " "), {**typed, "fields": {}}):
        record = applied([event(2, entry("B")), event(3, entry("C"))], blanked)
        assert record["fields"] == {"title": {"de": "C"}}


def test_a_persons_text_reaches_a_leaf_by_the_name_that_the_api_gives_it():
    row = {"fields": {"steps": ["Stir", "Boil"]}, "base_language": "en"}
    typed = set_by_person(row, "steps[1]", "de", "Kochen")
    assert typed["fields"] == {"steps": ["Stir", {"en": "Boil", "de": "Kochen"}]}


def test_a_persons_zero_is_a_value():
    record = apply_patch(set_by_person(None, "pay", None, 0), event(2, entry(9, "pay", None)))
    assert record["fields"] == {"pay": 0}


def test_a_null_answer_is_kept_and_a_withdrawn_value_is_removed():
    record = apply_patch(None, event(2, entry(None, "pay", None, owner="model")))
    assert record["fields"] == {"pay": None}
    assert apply_patch(record, event(3, entry(None, "pay", None)))["fields"] == {}


def test_a_lone_text_becomes_a_map_and_is_never_lost():
    record = {"fields": {"title": "Baker"}}
    expected = {"title": {"en": "Baker", "de": "Bäcker"}}
    assert apply_patch(record, event(2, entry("Bäcker"), base_language="en"))["fields"] == expected
    assert (
        set_by_person({**record, "base_language": "en"}, "title", "de", "Bäcker")["fields"]
        == expected
    )
    with pytest.raises(Invalid, match="base_language"):
        apply_patch(record, event(2, entry("Bäcker")))


def test_a_large_value_is_fetched_once_and_only_when_it_is_news():
    calls = []

    def fetch(*key):
        calls.append(key)
        return {"title": {"de": "lang", "pl": "długi"}}

    large = event(
        2, *(entry(None, language=tag, fetch=True, owner="model") for tag in ("de", "pl"))
    )
    assert applied([large, large], fetch=fetch)["fields"] == {
        "title": {"de": "lang", "pl": "długi"}
    }
    assert calls == [("job", "1")]
    with pytest.raises(Invalid, match="pass `fetch`"):
        apply_patch(None, large)


def test_a_large_value_of_a_deleted_record_does_not_block_the_queue():
    def fetch(*_):
        raise NotFound("not_found", "job/1 is gone")

    large = event(2, entry(None, fetch=True, owner="model"))
    assert applied([large, erased(3)], fetch=fetch)["fields"] == {}


def test_the_copy_is_done_only_when_every_patch_is_in():
    first, second = (
        event(2, entry("A"), status="pending"),
        event(3, entry(9, "pay", None), status="done"),
    )
    last = finished(3, title={"de": 2}, pay={"": 3})
    for order in ([last, second, first], [second, first, last], [first, last, second]):
        assert [applied(order[:n])["status"] for n in (1, 2, 3)] == ["pending", "pending", "done"]
    assert applied([erased(4), last, first])["status"] == "deleted"


def test_events_with_no_news_change_nothing_and_a_bare_detail_is_refused():
    record = apply_patch(None, event(2, entry("A")))
    rejected = {"detail-type": "RecordRejected", "detail": {"type": "job", "id": "1"}}
    assert apply_patch(record, rejected) == record
    with pytest.raises(Invalid, match="detail-type"):
        apply_patch(record, event(3)["detail"])


def every_kind(chance):
    texts = ["Slice the onions", "Boil the water", "Serve while hot"]
    return {
        "title": chance.choice(texts),
        "seo": {"title": chance.choice(texts), "slug": "soup"},
        "steps": chance.choices(texts, k=chance.randint(0, 4)),
        "sizes": [{"label": chance.choice(texts), "cm": cm} for cm in chance.sample(range(3), 2)],
        "variants": [{"sku": sku, "name": chance.choice(texts)} for sku in chance.sample("ABC", 2)],
        "body": nested.prosemirror(
            chance.choice(["https://example.com/a", "https://example.com/b"])
        ),
    }


def equal_texts(chance):
    sizes = chance.sample(range(4), chance.randint(1, 3))
    return {"sizes": [{"label": "Slice the onions", "cm": cm} for cm in sizes]}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("some_fields", [every_kind, equal_texts])
def test_a_real_history_in_any_order_ends_as_the_record_reads(dish, some_fields, seed):
    chance = random.Random(seed)
    for step in range(4):
        dish.save(fields := some_fields(chance))
        name = chance.choice([n for n in dish.client.get("label", 1).leaves if "body" not in n])
        dish.client.correct("label", 1, name, f"Korrektur{'!' * step}", language="de")
        if step < 3 and chance.random() < 0.2:
            dish.client.delete("label", 1)
        dish.settle()
    read = dish.client.get("label", 1)
    for _ in range(4):
        record = applied(jumbled(dish.events, chance), {"fields": fields, "base_language": "en"})
        assert (record["fields"], record["status"]) == (read.fields, "done")


def test_a_persons_leaf_is_kept_when_its_item_moves_or_is_edited(dish):
    dish.save({"steps": ["Slice the onions", "Boil the water"]})
    record = {"fields": {"steps": ["Slice the onions", "Boil the water"]}, "base_language": "en"}
    record = set_by_person(record, ("steps", 0), "de", "Zwiebeln schneiden")
    record["fields"]["steps"].reverse()
    record["fields"]["steps"][1]["en"] = "Chop the onions"
    dish.save({"steps": ["Boil the water", "Chop the onions"]})
    boil, chop = dish.client.get("label", 1).fields["steps"]
    steps = applied(dish.events, record)["fields"]["steps"]
    assert steps == [boil, {**chop, "de": "Zwiebeln schneiden"}]
    dish.client.delete("label", 1)
    dish.settle()
    steps = applied(dish.events, record)["fields"]["steps"]
    assert steps == [{"en": boil["en"]}, {"en": chop["en"], "de": "Zwiebeln schneiden"}]


def test_a_consumer_with_no_copy_of_the_source_still_gets_each_leaf(dish):
    dish.save({"steps": ["Slice the onions"]})
    row = applied(dish.events)
    assert (row["fields"], row["status"]) == ({}, "done")
    row["fields"]["steps"] = ["Slice the onions"]
    assert apply_waiting(row)["fields"] == dish.client.get("label", 1).fields


def test_an_event_that_is_still_text_is_refused():
    with pytest.raises(Invalid, match="parsed"):
        apply_patch(None, json.dumps(event(1, entry("Korb"))))
