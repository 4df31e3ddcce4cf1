"""Texts inside objects, lists and rich text get every promise that a top-level field does."""

import json
import re

import pytest

from glossline import apply_patch
from glossline.errors import GlosslineError
from glossline.text.rich_text import runs
from tests.support.nested import FIELDS, dish, lexical, prosemirror, settings, slate
from tests.support.stack import refusal

SLICE, BOIL, SERVE = "Slice the onions", "Boil the water", "Serve while hot"


@pytest.fixture
def stack(stack):
    stack.deploy(settings())
    return stack


def plain(stack, language="de"):
    query = {"language": language, "plain": "true"}
    return stack.api.call("GET", "/records/{type}/{id}", query=query, type="label", id="1")


def owners(stack, language="de"):
    return {name: by[language]["owner"] for name, by in stack.record()["provenance"].items()}


def patched(fields, entries):
    row = {"fields": fields}
    for version, entry in enumerate(entries, 1):
        detail = {"version": version, "patch": [entry]}
        row = apply_patch(row, {"detail-type": "TranslationCompleted", "detail": detail})
    return row["fields"]


def test_a_late_echo_of_a_rewritten_items_translation_stays_ours(stack):
    stack.fill(dish(steps=[SLICE]))
    [old] = stack.record()["fields"]["steps"]
    stack.fill(dish(steps=[BOIL]))
    stack.fill(dish(steps=[{**old, "en": BOIL}]))
    assert owners(stack) == {"steps[0]": "model"}
    assert stack.record()["fields"]["steps"][0]["de"] != old["de"]


def test_leaves_read_back_as_maps_and_the_rest_as_it_was_saved(stack):
    sizes = [{"label": "Large", "cm": 30.5, "tags": []}, {"cm": 10**40}, None]
    stack.fill(dish(seo={"title": "Onion soup", "slug": "soup"}, steps=[SLICE], sizes=sizes))
    record = stack.record()
    fields = record["fields"]
    assert record["status"] == "done"
    assert set(record["provenance"]) == {"seo.title", "steps[0]", "sizes[0].label"}
    assert set(fields["steps"][0]) == set(fields["seo"]["title"]) == {"en", "de", "fr"}
    assert plain(stack, "en")["fields"] == {
        "seo": {"title": "Onion soup", "slug": "soup"},
        "steps": [SLICE],
        "sizes": sizes,
    }
    assert plain(stack)["fields"]["steps"] == [fields["steps"][0]["de"]]


def test_a_plain_read_names_what_still_shows_its_source_and_cannot_be_saved(stack):
    stack.save(dish(title="Soup", steps=[SLICE]))
    read = plain(stack)
    assert read["fields"] == {"title": "Soup", "steps": [SLICE]}
    assert read["plain"]["untranslated"] == ["title", "steps[0]"]
    assert refusal(stack.save, read) == (400, "invalid")


def test_a_record_that_was_read_can_be_saved_again(stack):
    stack.fill(dish(steps=[SLICE, SLICE], body=prosemirror(), seo={"title": "Soup"}))
    before, calls = stack.record(), stack.model.calls()
    stack.fill(before)
    assert (stack.record(), stack.model.calls()) == (before, calls)


def test_reordering_costs_nothing_and_a_correction_follows_its_item(stack):
    stack.fill(dish(steps=[SLICE, BOIL, SERVE]))
    stack.correct("steps[0]", "de", "Zwiebeln schneiden")
    seen, calls = stack.record()["version"], stack.model.calls()
    stack.fill(dish(steps=[SERVE, BOIL, SLICE]))
    assert stack.model.calls() == calls
    assert stack.texts("steps")[2]["de"] == "Zwiebeln schneiden"
    assert owners(stack) == {"steps[0]": "model", "steps[1]": "model", "steps[2]": "editor"}
    assert refusal(stack.correct, "steps[0]", "de", "Zwiebeln", version=seen)[1] == "changed"
    stack.correct("steps[1]", "de", "Wasser kochen", version=seen)


def test_a_replaced_item_shows_its_correction_set_aside_until_it_returns(stack):
    stack.fill(dish(steps=[SLICE]))
    stack.correct("steps[0]", "de", "Zwiebeln schneiden")
    stack.fill(dish(steps=[SERVE]))
    [aside] = stack.record()["set_aside"]
    assert (aside["source"], aside["value"]) == (SLICE, "Zwiebeln schneiden")
    assert owners(stack) == {"steps[0]": "model"}
    stack.fill(dish(steps=[SERVE, SLICE]))
    assert owners(stack) == {"steps[0]": "model", "steps[1]": "editor"}
    assert "set_aside" not in stack.record()


def test_duplicates_are_told_apart_by_their_items(stack):
    shirt, pizza = ({"label": "Large", "of": of} for of in ("shirt", "pizza"))
    stack.fill(dish(sizes=[shirt, pizza]))
    stack.correct("sizes[1].label", "de", "Riesig")
    stack.drain()
    moved = patched({"sizes": [pizza, shirt]}, stack.patch())["sizes"]
    assert moved[0]["label"]["de"] == "Riesig" != moved[1]["label"]["de"]
    stack.fill(dish(sizes=[pizza, shirt]))
    assert owners(stack) == {"sizes[0].label": "editor", "sizes[1].label": "model"}
    stack.fill(dish(sizes=[shirt]))
    assert owners(stack) == {"sizes[0].label": "model"}
    assert [aside["value"] for aside in stack.record()["set_aside"]] == ["Riesig"]


def test_a_keyed_item_is_the_same_whatever_its_text(stack):
    stack.fill(dish(variants=[{"sku": "a", "name": "Red"}]))
    stack.correct("variants[0].name", "de", "Rot")
    stack.fill(dish(variants=[{"sku": "b", "name": "Red"}, {"sku": "a", "name": "Crimson"}]))
    assert owners(stack) == {"variants[0].name": "model", "variants[1].name": "editor"}


def test_our_value_beside_another_items_text_does_not_become_the_callers(stack):
    stack.fill(dish(steps=[SLICE, BOIL]))
    first, second = stack.texts("steps")
    mine = {"en": "Add salt", "de": "Salzen"}
    stack.fill(
        dish(steps=[{**first, "en": BOIL}, {**second, "en": SLICE}, {**first, "en": SERVE}, mine])
    )
    assert list(owners(stack).values()) == ["model", "model", "model", "caller"]
    assert stack.texts("steps")[:2] == [second, first]


def test_a_patch_lands_on_its_item_in_a_list_that_has_moved(stack):
    stack.fill(dish(steps=[SLICE, BOIL, SERVE]))
    sliced, _, served = stack.texts("steps")
    theirs = patched({"steps": [SERVE, "Boil the milk", SLICE]}, stack.patch())
    assert theirs["steps"] == [served, "Boil the milk", sliced]


def test_a_removed_leaf_is_withdrawn(stack):
    stack.fill(dish(seo={"title": "Soup"}), dish(seo={"title": "Soup"}))
    stack.fill(dish(seo={}))
    assert [(e["field"], e["value"]) for e in stack.patch()[-2:]] == [("seo.title", None)] * 2
    assert stack.record()["fields"] == {"seo": {}}


def test_a_failure_follows_its_item(stack):
    stack.fill(dish(steps=[SLICE, {"de": "Nur deutsch"}]))
    assert [row["field"] for row in stack.failures()] == ["steps[1]"]
    stack.fill(dish(steps=[{"de": "Nur deutsch"}, SLICE]))
    assert [row["field"] for row in stack.failures()] == ["steps[0]"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"steps": "Slice"}, "fields.steps: must be a list, to fit steps[]"),
        ({"steps": ["Slice", 2]}, "fields.steps[1]: must be a string"),
        ({"seo": ["Soup"]}, "fields.seo: must be an object"),
        ({"body": '{"type": "doc"}'}, "fields.body: must be an object or a list"),
        ({"title": ["Soup"]}, "configure title[]"),
        ({"steps": [["Slice"]]}, "configure steps[][]"),
        ({"seo": {"title": ["Soup"]}}, "configure seo.title[]"),
    ],
)
def test_a_wrong_shape_is_named(stack, fields, said):
    with pytest.raises(GlosslineError, match=re.escape(said)):
        stack.save(dish(**fields))


def test_a_blank_text_is_no_leaf_and_stays_as_saved(stack):
    stack.fill(dish(steps=[" ", SLICE], seo={"title": ""}))
    record = stack.record()

    assert record["status"] == "done"
    assert record["leaves"] == ["steps[1]"]
    assert (record["fields"]["steps"][0], record["fields"]["seo"]) == (" ", {"title": ""})


def test_a_partial_save_cannot_set_a_leaf_by_its_name(stack):
    stack.fill(dish(seo={"title": "Soup"}))
    with pytest.raises(GlosslineError, match="save seo whole"):
        stack.save({**dish(), "fields": {"seo.title": "Stew"}, "partial": True})


@pytest.mark.parametrize("document", [prosemirror(), lexical(), slate()])
def test_a_sentence_in_runs_is_translated_whole_and_comes_back_as_nodes(stack, document):
    stack.fill(dish(body=document))
    assert stack.record()["status"] == "done"
    asked = json.dumps([request.messages for request in stack.model.requests], default=str)
    assert "and read <g" in asked
    assert "print the label" not in asked
    assert "#wool" not in asked
    german = plain(stack)["fields"]["body"]
    assert german != document == plain(stack, "en")["fields"]["body"]
    assert without_words(german) == without_words(document)
    assert patched({"body": document}, stack.patch()) == stack.record()["fields"]


def without_words(value):
    if isinstance(value, dict):
        return {k: bool(v) if k == "text" else without_words(v) for k, v in value.items()}
    return [without_words(item) for item in value] if isinstance(value, list) else value


def test_a_sentence_is_corrected_as_tagged_text_or_nodes_and_its_marks_may_move(stack):
    stack.fill(dish(body=slate()))
    name = "body[0].children"
    assert refusal(stack.correct, name, "de", "Waschen und lesen")[1] == "invalid_value"
    stack.correct(name, "de", "<g2>Unseren Ratgeber</g2> lesen und <g1>waschen</g1>")
    nodes = plain(stack)["fields"]["body"][0]["children"]
    assert [run["text"] for run in runs(nodes)] == [
        "",
        "Unseren Ratgeber",
        " lesen und ",
        "waschen",
    ]
    nodes[-1]["text"] = "spülen"
    stack.correct(name, "de", nodes)
    assert plain(stack)["fields"]["body"][0]["children"][-1] == {"text": "spülen", "bold": True}


def test_a_new_link_target_needs_no_call(stack):
    stack.fill(dish(body=prosemirror()))
    calls = stack.model.calls()
    stack.fill(dish(body=prosemirror("https://example.com/new")))
    assert stack.model.calls() == calls
    assert "example.com/new" in json.dumps(plain(stack))
    assert not plain(stack)["plain"]["untranslated"]


def test_a_top_level_field_with_a_dot_stays_a_field(stack):
    stack.fill(dish(**{"seo.title": "Soup", "seo": {"title": "Kept"}}))
    assert set(stack.texts("seo.title")) == {"en", "de", "fr"}
    assert stack.texts("seo") == {"title": "Kept"}


def test_reprocess_fills_what_was_stored_as_plain(stack):
    stack.deploy(settings(["title"]))
    stack.fill(dish(title="Soup", steps=[SLICE, {"en": BOIL, "de": "Kochen"}], seo="odd"))
    stack.deploy(settings(FIELDS))
    stack.api.call("POST", "/reprocess", body={"type": "label", "missing_only": True})
    stack.drain()
    assert owners(stack) == {"title": "model", "steps[0]": "model", "steps[1]": "caller"}
    assert "stale" not in stack.record()["provenance"]["steps[1]"]["de"]


def test_a_pattern_that_leaves_the_configuration_keeps_its_translations(stack):
    stack.fill(dish(steps=[SLICE]))
    before = stack.record()
    stack.deploy(settings(["title"]))
    stack.fill(before)
    assert stack.record()["fields"] == before["fields"]


def test_leaves_are_listed_in_the_order_of_their_list(stack):
    stack.fill(dish(steps=[SLICE, BOIL]), dish(steps=[SERVE, BOIL, SLICE]))
    assert stack.record()["leaves"] == ["steps[0]", "steps[1]", "steps[2]"]


def test_removed_leaves_are_forgotten_but_not_their_corrections(stack, monkeypatch):
    monkeypatch.setattr("glossline.records.lists.rearranging._REMOVED_KEPT", 1)
    stack.fill(dish(steps=[SLICE]))
    stack.correct("steps[0]", "de", "Zwiebeln schneiden")
    for text in (BOIL, SERVE, "Add salt", "Enjoy", "Clean up"):
        stack.fill(dish(steps=[text]))
    stored = stack.stored()
    assert [was.source for was in stored.removed_leaves.values()] == [SLICE]
    # The live one, the one just removed, one older one, and the corrected one.
    assert len({slot.field for slot in stored.cells if slot.language}) == 4


def test_lists_inside_lists_of_rich_text_are_not_too_deep(stack):
    block = prosemirror()["content"][0]
    for _ in range(6):
        block = {"type": "bulletList", "content": [{"type": "listItem", "content": [block]}]}
    stack.fill(dish(body={"type": "doc", "content": [block]}))
    [name] = (before := stack.record())["leaves"]
    stack.fill(before)
    assert stack.record() == before
    stack.correct(name, "de", None)
    assert owners(stack) == {name: "editor"}


def test_a_detected_language_reaches_leaves_and_their_patches(stack):
    steps = ["Die Zwiebeln schälen und in feine Ringe schneiden", "Mit der heißen Brühe aufgießen"]
    stack.fill({**dish(steps=steps), "base_language": "auto"})
    record = stack.record()
    assert [step["de"] for step in record["fields"]["steps"]] == steps
    assert patched({"steps": steps}, stack.patch()) == record["fields"]
