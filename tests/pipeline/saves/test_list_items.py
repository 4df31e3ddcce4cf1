"""A list item is known by its key or its exact text, so a person's text never lands on another."""

import pytest

from glossline.text.values import text_digest
from tests.support.nested import FIELDS, dish, settings
from tests.support.stack import refusal

PEANUTS, WALNUTS, GERMAN = "Contains peanuts", "Contains walnuts", "Enthält Erdnüsse"
SHIRT, PIZZA, TENT = ({"label": "Large", "of": of} for of in ("shirt", "pizza", "tent"))


@pytest.fixture
def stack(stack):
    stack.deploy(settings())
    return stack


def corrected(stack):
    about = stack.record()["provenance"]
    return [name for name in about if about[name]["de"]["owner"] == "editor"]


def set_aside(stack):
    return [(aside["source"], aside["value"]) for aside in stack.record().get("set_aside", [])]


def doubts(stack, name, language="de"):
    return [d["code"] for d in stack.record()["provenance"][name][language].get("doubts", [])]


@pytest.mark.parametrize("saves", [[[WALNUTS]], [[], [WALNUTS]]], ids=["at once", "in two saves"])
def test_a_similar_item_is_translated_and_the_correction_is_set_aside(stack, saves):
    stack.fill(dish(steps=[PEANUTS]))
    stack.correct("steps[0]", "de", GERMAN)
    for steps in saves:
        stack.fill(dish(steps=steps))
    assert corrected(stack) == []
    assert stack.texts("steps")[0]["de"] != GERMAN
    assert set_aside(stack) == [(PEANUTS, GERMAN)]
    assert (doubts(stack, "steps[0]"), doubts(stack, "steps[0]", "fr")) == (["set_aside"], [])


def test_neither_other_members_nor_an_echoed_translation_move_a_correction(stack):
    stack.fill(dish(sizes=[{"label": "Slice the onions", "minutes": 5}]))
    stack.correct("sizes[0].label", "de", "Zwiebeln schneiden")
    rewritten = {"en": "Whip up cream", "de": "Zwiebeln schneiden"}
    stack.fill(dish(sizes=[{"label": rewritten, "minutes": 5}]))
    assert stack.record()["provenance"]["sizes[0].label"]["de"]["owner"] == "model"
    assert set_aside(stack) == [("Slice the onions", "Zwiebeln schneiden")]


def test_two_similar_items_that_are_both_edited_do_not_swap_corrections(stack):
    stack.fill(dish(steps=["Open the left door", "Open the right door"]))
    stack.correct("steps[0]", "de", "Linke Tür öffnen")
    stack.correct("steps[1]", "de", "Rechte Tür öffnen")
    stack.fill(dish(steps=["Open the right doors", "Open the left doors"]))
    assert corrected(stack) == []
    assert len(set_aside(stack)) == 2


def test_a_new_item_comes_first_in_the_queue_with_the_set_aside_text(stack):
    stack.fill(dish(steps=["Mix well", PEANUTS]))
    stack.correct("steps[1]", "de", GERMAN)
    stack.fill(dish(steps=["Mix well", "Contains roasted peanuts"]))
    first, second = stack.api.review_queue("label", "de").cells
    assert (first.field, [offer.value for offer in first.set_aside]) == ("steps[1]", [GERMAN])
    assert (second.reasons, second.set_aside) == ([], [])

    stack.api.release_set_aside("label", "1", first.set_aside[0].id)
    stack.drain()
    assert doubts(stack, "steps[1]") == []
    assert "doubts" not in stack.patch()[-1]


def test_a_set_aside_correction_is_released_by_its_own_id(stack):
    stack.fill(dish(steps=[PEANUTS, WALNUTS]))
    stack.correct("steps[0]", "de", GERMAN)
    stack.correct("steps[1]", "de", "Enthält Walnüsse")
    stack.fill(dish(steps=[WALNUTS]))
    [aside] = stack.record()["set_aside"]
    stack.api.release_set_aside("label", "1", aside["id"])
    assert (corrected(stack), set_aside(stack)) == (["steps[0]"], [])
    assert PEANUTS not in repr(stack.stored())
    assert refusal(stack.api.release_set_aside, "label", "1", aside["id"])[0] == 404

    stack.fill(dish(steps=[]))
    stack.api.release_set_aside("label", "1", stack.record()["set_aside"][0]["id"])
    assert set_aside(stack) == []


def test_a_correction_of_a_field_that_a_save_left_out_is_listed_too(stack):
    stack.fill(dish(title="Soup"))
    stack.correct("title", "de", "Suppe")
    stack.fill(dish(steps=[]))
    [aside] = stack.record()["set_aside"]
    assert (aside["field"], aside["value"]) == ("title", "Suppe")
    stack.api.release_set_aside("label", "1", aside["id"])
    stack.fill(dish(title="Soup"))
    assert corrected(stack) == []


def test_a_lone_text_stays_the_same_item_when_its_other_members_change(stack):
    stack.fill(dish(sizes=[SHIRT]))
    stack.correct("sizes[0].label", "de", "Weit")
    stack.fill(dish(sizes=[{**SHIRT, "price": 9}]))
    assert corrected(stack) == ["sizes[0].label"]


@pytest.mark.parametrize(
    "saves", [[[TENT, PIZZA]], [[TENT]], [[], [PIZZA]], [[PIZZA], [PIZZA, TENT]], [[PIZZA], [TENT]]]
)
def test_a_twins_correction_goes_to_no_other_twin_and_returns_with_its_own(stack, saves):
    stack.fill(dish(sizes=[SHIRT, PIZZA]))
    stack.correct("sizes[0].label", "de", "Weit")
    for sizes in saves:
        stack.fill(dish(sizes=sizes))
        assert corrected(stack) == []
    stack.fill(dish(sizes=[PIZZA, SHIRT]))
    assert corrected(stack) == ["sizes[1].label"]


def test_twins_are_told_apart_by_long_and_nested_members_too(stack):
    one, other = ({"label": "Large", "about": {"text": word * 900}} for word in ("ab", "cd"))
    stack.fill(dish(sizes=[one, other]))
    stack.correct("sizes[0].label", "de", "Weit")
    stack.fill(dish(sizes=[other, one]))
    assert corrected(stack) == ["sizes[1].label"]


def test_naming_a_key_keeps_the_corrections(stack):
    stack.fill(dish(sizes=[{"label": "Small", "sku": "s"}, {"label": "Large"}]))
    stack.correct("sizes[0].label", "de", "Eng")
    stack.correct("sizes[1].label", "de", "Weit")
    stack.deploy(settings({**FIELDS, "sizes[].label": {"key": "sku"}}))
    stack.fill(dish(sizes=[{"label": "Large", "sku": "l"}, {"label": "Tiny", "sku": "s"}]))
    assert [size["label"]["de"] for size in stack.texts("sizes")] == ["Weit", "Eng"]


def test_a_partial_save_withdraws_the_callers_text_of_a_rewritten_item(stack):
    stack.fill(dish(steps=[{"en": "Bake for 20 minutes", "de": "20 Minuten backen"}]))
    stack.fill({**dish(steps=["Bake for 45 minutes"]), "partial": True})
    assert stack.record()["provenance"]["steps[0]"]["de"]["owner"] == "model"


def test_a_callers_text_that_is_left_on_a_rewritten_item_is_stale(stack):
    stack.fill(dish(steps=[{"en": "Bake for 20 minutes", "de": "20 Minuten backen"}]))
    stack.fill(dish(steps=[{"en": "Bake for 45 minutes", "de": "20 Minuten backen"}]))
    about = stack.record()["provenance"]["steps[0]"]["de"]
    assert (about["owner"], about["stale"]) == ("caller", True)


def test_a_rewritten_item_has_an_unwanted_language_withdrawn(stack):
    def last_french():
        entries = [e for e in stack.patch() if e["language"] == "fr"]
        return [e["value"] for e in entries if e["leaf"]["source"] == WALNUTS]

    stack.fill(dish(steps=[PEANUTS]))
    stack.fill({**dish(steps=[WALNUTS]), "languages": ["de"]})
    assert last_french() == [None]
    stack.api.call("POST", "/reannounce", body={})
    stack.drain()
    assert last_french() == [None, None]


def test_a_removed_item_leaves_no_text(stack):
    variants = [{"sku": "Mira Holm", "name": "Ask for Mira"}]
    stack.fill(dish(steps=["Call Mira Holm", PEANUTS], variants=variants))
    stack.correct("steps[0]", "de", "Mira Holm anrufen")
    stack.release("steps[0]", "de")
    stack.fill(dish(steps=[PEANUTS]))
    assert {e["value"] for e in stack.patch() if e["leaf"].get("removed")} == {None}
    assert "Mira" not in repr(stack.stored())

    heard = len(stack.patch())
    stack.api.call("POST", "/reannounce", body={})
    stack.drain()
    assert PEANUTS in repr(stack.patch()[heard:])
    assert "Mira" not in repr(stack.patch()[heard:])


def test_a_patch_says_how_to_find_a_twin_and_which_source_it_answers(stack):
    variants = [{"sku": "a", "name": "Red"}]
    stack.fill(dish(title="Soup", sizes=[SHIRT, PIZZA, PIZZA], variants=variants))
    entries = {entry["field"]: entry for entry in stack.patch()}
    sizes = [entries[f"sizes[{n}].label"]["leaf"] for n in range(3)]
    assert [leaf["path"][1]["like"]["of"] for leaf in sizes] == ["shirt", "pizza", "pizza"]
    assert [leaf.get("twin") for leaf in sizes] == [None, *({"number": n, "of": 2} for n in (0, 1))]
    assert entries["title"]["sources"] == {"title": text_digest(" Soup")}
    assert entries["variants[0].name"]["leaf"]["source_digest"] == text_digest("Red")


def test_each_of_many_rewritten_items_is_offered_the_correction_from_its_place(stack):
    stack.fill(dish(steps=[f"Stir pot {n}" for n in range(25)]))
    cells = stack.api.review_cells("label", "de")
    corrections = [cell.decision("correct", value=f"Topf {n}") for n, cell in enumerate(cells)]
    stack.api.review("label", corrections)
    stack.fill(dish(steps=[f"Stir the pot {n}" for n in range(25)]))
    cells = stack.api.review_cells("label", "de")
    offers = [[offer.value for offer in cell.set_aside] for cell in cells]
    assert [len(values) for values in offers] == [10] * 25
    assert all(f"Topf {n}" in values for n, values in enumerate(offers))


def test_a_correction_whose_language_became_the_source_keeps_its_items_name(stack):
    stack.fill(dish(variants=[{"sku": "a", "name": "Red"}]))
    stack.correct("variants[0].name", "de", "Knallrot")
    for variants in [{"sku": "a", "name": "Rot"}], []:
        stack.fill({**dish(variants=variants), "base_language": "de"})
        [aside] = stack.record()["set_aside"]
        assert (aside["field"], aside["value"]) == ("variants[0].name", "Knallrot")
    stack.fill(dish(variants=[{"sku": "a", "name": "Red"}]))
    assert stack.texts("variants")[0]["name"]["de"] == "Knallrot"
