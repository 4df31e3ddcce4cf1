"""Faults that took a search to find, each replayed step by step on the real adapters."""

from dataclasses import replace

from glossline import apply_patch
from glossline.pipeline.announce import reannounce
from glossline.ports.engine import StopReason
from tests.support.nested import dish, settings
from tests.support.stack import job, label, refusal, stopping, with_type


def remembered(stack):
    keys = stack.services.memory.left_by(stack.stored().key)
    return sorted(entry.text for entry in stack.services.memory.recall(keys).values())


def test_a_blank_source_in_place_of_a_missing_one_is_not_extracted_again(stack):
    ad = job()
    del ad["fields"]["description"]
    stack.fill(ad)
    calls = stack.model.calls()
    stack.fill(job(description=" "))
    assert stack.model.calls() == calls


def test_a_callers_value_is_announced_when_the_forced_translation_over_it_goes(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}, force_update=True))
    stack.fill(label({"en": "", "de": "Korb"}))
    german = [entry["value"] for entry in stack.patch() if entry["language"] == "de"]
    assert german[-1] == stack.texts()["de"] == "Korb"


def test_a_callers_value_is_announced_when_an_echo_shows_that_upstream_lacks_it(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.correct("text", "de", "Warenkorb")
    stack.release("text", "de")
    stack.fill(label({"en": "Basket", "de": "Warenkorb"}))
    german = [entry["value"] for entry in stack.patch() if entry["language"] == "de"]
    assert german == ["Warenkorb", "Korb", "Korb"]


def test_a_record_that_is_made_again_and_fails_keeps_its_failure_row(stack):
    stack.fill(label("Basket"))
    stack.delete()
    stack.save(label(" "))
    stack.drain()
    assert [row["code"] for row in stack.failures()] == ["empty_source"]


def test_reannouncing_an_overtaken_failure_does_not_bring_its_row_back(stack):
    stack.fill(label(" "))
    read = stack.stored()
    stack.fill(label("Basket"))
    reannounce(stack.services, read)
    assert stack.failures() == []


def test_reannouncing_an_overtaken_record_does_not_remove_a_newer_failure(stack):
    stack.save(label("Basket"))
    read = stack.stored()
    stack.model.always = stopping(StopReason.REFUSED)
    stack.drain()
    reannounce(stack.services, read)
    assert {row["language"] for row in stack.failures()} == {"de", "fr"}


class LaggingIndex:
    """Memory whose index by origin shows nothing for another second."""

    def __init__(self, stack):
        self._memory, self._clock = stack.services.memory, stack.clock
        self._indexed_at = stack.clock.now() + 1

    def __getattr__(self, name):
        return getattr(self._memory, name)

    def left_by(self, origin):
        return self._memory.left_by(origin) if self._clock.now() > self._indexed_at else []


def test_a_delete_just_after_a_translation_erases_it_from_memory(stack):
    stack.fill(label("Zzqq"))
    stack.use(memory=LaggingIndex(stack))
    stack.delete()
    stack.local.announce()
    assert "Zzqq" not in stack.everything_stored()
    assert remembered(stack) == []


def test_reannouncing_finishes_the_erasure_of_a_record_that_was_made_again(stack):
    stack.fill(label("Basket"))
    keys = stack.services.memory.left_by(stack.stored().key)
    before_the_delete = stack.services.memory.recall(keys)
    stack.delete()
    stack.drain()
    stack.fill(label("Cart"))
    current = remembered(stack)
    # As if the delete had missed these, and the stream had given up on it.
    stack.services.memory.remember(before_the_delete)
    reannounce(stack.services, stack.stored())
    assert remembered(stack) == current != []


def test_prose_in_a_block_of_code_does_not_fail_its_document(stack):
    stack.deploy(with_type("label", formats={"text": "html"}))
    stack.fill(label("<p>Hello</p><pre>\nWe ship every day to you.\n</pre>"))
    assert "We ship every day to you." in stack.texts()["de"]


def test_releasing_a_correction_does_not_translate_a_blank_source(stack):
    stack.fill(label(""))
    stack.correct("text", "de", None)
    assert stack.release("text", "de")["status"] == "failed"
    stack.drain()
    assert stack.texts() == {"en": ""}


def test_a_callers_value_that_comes_back_over_a_forced_translation_is_announced(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}, force_update=True))
    stack.fill(label("Basket"), label({"en": "Basket", "de": "Korb"}))
    german = [entry["value"] for entry in stack.patch() if entry["language"] == "de"]
    assert german[-1] == stack.texts()["de"] == "Korb"


def test_no_call_is_made_for_the_rest_of_a_text_that_has_failed(stack):
    stack.model.always = stopping(StopReason.REFUSED)
    stack.fill(label("\n\n".join(f"Paragraph {n} is here." for n in range(8))))
    # Halving takes four calls to reach the first paragraph, and would take 15 to try them all.
    assert (stack.record()["status"], stack.model.calls()) == ("failed", 4)


def test_a_value_that_a_save_lacked_is_sent_again_if_redoing_it_fails(stack):
    stack.fill(label("Basket"))
    german = stack.texts()["de"]
    stack.published.clear()
    stack.model.always = stopping(StopReason.REFUSED)
    stack.fill(label("Trolley", force_update=True), label("Basket"))
    assert (stack.record()["status"], stack.texts()["de"]) == ("failed", german)
    assert [entry["value"] for entry in stack.patch() if entry["language"] == "de"] == [german]


def test_a_callers_value_is_announced_where_an_earlier_patch_overrode_it(stack):
    """That patch may arrive only now, and would then take the value away again."""
    own = {"en": "Basket", "de": "Korb"}
    stack.fill(label(own, force_update=True))
    stack.fill(label(None), label("Basket"))
    stack.fill(label(own))
    german = [entry["value"] for entry in stack.patch() if entry["language"] == "de"]
    assert german[-1] == stack.texts()["de"] == "Korb"


def test_our_values_stay_ours_when_two_keyed_items_trade_their_texts(stack):
    stack.deploy(settings())
    stack.fill(dish(variants=[{"sku": 1, "name": "Red"}, {"sku": 2, "name": "Green"}]))
    red, green = (variant["name"] for variant in stack.record()["fields"]["variants"])
    stack.fill(dish(variants=[{"sku": 1, "name": green}, {"sku": 2, "name": red}]))
    provenance = stack.record()["provenance"].values()
    assert [by_language["de"]["owner"] for by_language in provenance] == ["model", "model"]


def test_a_subscriber_that_gets_a_list_late_can_place_the_values_of_a_new_twins_sibling(stack):
    stack.deploy(settings())
    shirt, pizza = {"label": "Large", "of": "shirt"}, {"label": "Large", "of": "pizza"}
    stack.fill(dish(sizes=[shirt]))
    [translated] = stack.record()["fields"]["sizes"]
    stack.fill(dish(sizes=[translated, pizza]))
    row = {"fields": {"sizes": [shirt, pizza]}}
    for kind, detail in stack.published:
        row = apply_patch(row, {"detail-type": kind, "detail": detail})
    assert row["fields"] == stack.record()["fields"]


def test_a_release_by_version_is_refused_if_its_item_has_moved_but_may_be_repeated(stack):
    def release(field, version):
        query = {"field": field, "language": "de", "version": version}
        return stack.api.call(
            "DELETE", "/corrections/{type}/{id}", query=query, type="label", id="1"
        )

    stack.deploy(settings())
    stack.fill(dish(steps=["Slice", "Boil"]))
    stack.correct("steps[0]", "de", "Schneiden")
    before_the_move = stack.record()["version"]
    stack.fill(dish(steps=["Boil", "Slice"]))
    assert refusal(release, "steps[0]", before_the_move) == (409, "changed")

    after_the_move = stack.record()["version"]
    assert release("steps[1]", after_the_move) == release("steps[1]", after_the_move)


def test_a_late_correction_of_a_removed_twin_does_not_land_on_the_one_that_is_left(stack):
    stack.deploy(settings())
    shirt, pizza = {"label": "Large", "of": "shirt"}, {"label": "Large", "of": "pizza"}
    stack.fill(dish(sizes=[shirt]))
    stack.correct("sizes[0].label", "de", "Weit")
    stack.drain()
    [correction] = stack.events("RecordCorrected")
    stack.fill(dish(sizes=[shirt, pizza]))
    stack.published.clear()
    stack.fill(dish(sizes=[pizza]))
    [last] = stack.events("TranslationCompleted")

    # A large patch comes as several events, of which only the last has `cells`.
    for_the_pizza = [entry for entry in last["patch"] if not entry["leaf"].get("removed")]
    row = {"fields": {"sizes": [pizza]}}
    for detail in ({**last, "patch": for_the_pizza, "cells": None}, correction):
        row = apply_patch(row, {"detail-type": "TranslationCompleted", "detail": detail})
    assert row["fields"] == stack.record()["fields"]


def test_identical_items_are_announced_together_since_a_consumer_may_have_swapped_them(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Stir", "Boil", "Stir"]))
    stack.published.clear()
    stack.correct("steps[0]", "de", "Umrühren")
    stack.drain()
    patched = {(entry["field"], entry["language"]) for entry in stack.patch()}
    assert patched == {("steps[0]", "de"), ("steps[2]", "de")}


def test_our_values_stay_ours_when_they_trade_places_in_an_unchanged_list(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Slice", "Boil"]))
    first, second = before = stack.texts("steps")
    stack.fill(dish(steps=[{**second, "en": "Slice"}, {**first, "en": "Boil"}]))
    assert stack.texts("steps") == before


def test_another_items_value_that_is_typed_into_an_unchanged_list_is_the_callers(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Slice", "Boil"]))
    first, second = stack.texts("steps")
    stack.fill(dish(steps=[first, {**second, "de": first["de"]}]))
    assert stack.record()["provenance"]["steps[1]"]["de"]["owner"] == "caller"


def test_a_correction_that_comes_back_on_the_last_of_two_identical_items_is_no_callers(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Stir", "Stir"]))
    stack.correct("steps[1]", "de", "Umrühren")
    stack.fill(dish(steps=stack.texts("steps")[1:]))
    record = stack.record()
    assert record["provenance"]["steps[0]"]["de"]["owner"] == "model"
    assert [aside["value"] for aside in record["set_aside"]] == ["Umrühren"]


def test_a_worker_asks_no_more_once_a_save_has_removed_the_texts_that_were_left(stack):
    def one_good_and_one_to_repair(request, answer):
        stack.save(dish(steps=[]))
        rows = [["A", "Schneiden", "Couper"], ["B", "Kochen", "Bouillir"]]
        return replace(answer, json={"rows": rows})

    stack.deploy(settings())
    stack.model.next(one_good_and_one_to_repair)
    stack.fill(dish(steps=["Slice", "Boil {minutes}"]))
    assert stack.model.calls() == 1
