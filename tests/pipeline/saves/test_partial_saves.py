import json
import random
from itertools import permutations

import pytest

from glossline.contracts.events import RecordDeleted
from glossline.contracts.validation import read_save
from glossline.pipeline.saves.save import record_after
from glossline.records.record import Key, Lane, Record
from glossline.records.saves.ordering import Outdated, VersionsRestarted
from glossline.records.settling import settle
from glossline.records.view import view
from tests.support.nested import dish, lexical, prosemirror, settings, slate
from tests.support.stack import job, label, refusal, with_type


def patch(stack, fields=None, type="job", id="1", **more):
    body = more if fields is None else {"fields": fields, **more}
    return stack.api.call("PATCH", "/records/{type}/{id}", body=body, type=type, id=id)


def partial(fields, **more):
    return {"type": "job", "id": "1", "partial": True, "fields": fields, **more}


def test_what_a_patch_leaves_out_stays_and_costs_nothing(stack):
    keys = {"languages": ["de", "fr"], "context": {"title": "a job"}, "written_at": "2027-01-01"}
    keys |= {"glossary": {"Baker": {"fr": "Boulanger"}}, "do_not_translate": ["Acme"]}
    title = {"en-GB": "Baker", "de": "Bäcker"}
    stack.fill(job(title=title, seniority="mid", save={**keys, "base_language": "en-GB"}))
    before, calls, entries = stack.record("job"), stack.model.calls(), len(stack.patch())

    assert patch(stack, {"price": 5})["status"] == "done"
    stack.drain()

    fields = {**before["fields"], "price": 5}
    assert stack.record("job") == {**before, "fields": fields, "version": before["version"] + 1}
    assert (stack.model.calls(), len(stack.patch())) == (calls, entries)
    assert patch(stack, {"price": 5})["version"] == before["version"] + 1


def test_null_withdraws_a_field_a_language_or_a_key(stack):
    title = {"en": "Baker", "de": "Bäcker", "pl": "Piekarz"}
    stack.fill(job(title=title, summary="Nights", price=5, seniority="mid", save={"languages": []}))

    fields = {"title": {"de": None}, "summary": None, "price": None, "seniority": None}
    patch(stack, fields, languages=None)
    stack.drain()

    record = stack.record("job")
    assert not {"summary", "price"} & record["fields"].keys()
    assert (record["fields"]["seniority"], "languages" in record) == ("senior", False)
    owners = {tag: about["owner"] for tag, about in record["provenance"]["title"].items()}
    assert owners == {"de": "model", "pl": "caller"}


def test_a_patched_source_redoes_ours_and_marks_the_callers_stale(stack):
    stack.fill(job(title={"en": "Baker", "de": "Bäcker"}))
    old = stack.texts("title", "job")["pl"]
    patch(stack, {"title": {"pl": old}})
    patch(stack, {"title": "Cook"})
    stack.drain()

    record = stack.record("job")
    assert record["provenance"]["title"]["de"] == {"owner": "caller", "stale": True}
    assert record["provenance"]["title"]["pl"]["owner"] == "model"
    assert record["fields"]["title"]["pl"] != old


def test_a_patch_keeps_the_leaves_of_a_field_that_it_leaves_out(stack):
    stack.deploy(with_type("job", translate={"fields": ["title", "steps[]"]}))
    stack.fill(job(steps=["Knead", {"en": "Bake", "de": "Backen"}]))
    before, calls = stack.record("job"), stack.model.calls()
    patch(stack, {"price": 5})
    stack.drain()

    assert stack.record("job")["fields"]["steps"] == before["fields"]["steps"]
    assert stack.record("job")["provenance"] == before["provenance"]
    assert stack.model.calls() == calls


@pytest.mark.parametrize("body", [prosemirror(), lexical(), slate()])
def test_rich_text_survives_detection_and_a_patch(stack, body):
    stack.deploy(settings())
    stack.fill({**dish(body=body, steps=["Rinse", "Rinse"]), "base_language": "auto"})
    before, calls, entries = stack.record(), stack.model.calls(), len(stack.patch())
    patch(stack, {"price": 5}, type="label")
    stack.drain()

    assert (before["base_language"], before["status"]) == ("en", "done")
    assert stack.record()["fields"] == {**before["fields"], "price": 5}
    assert (stack.model.calls(), len(stack.patch())) == (calls, entries)
    assert [record.id for record in stack.api.list("label", search="our guide")] == ["1"]


def test_a_patch_of_the_base_language_relabels_the_text(stack):
    stack.fill(label("Guten Tag"))
    patch(stack, type="label", base_language="de")
    stack.drain()

    assert stack.texts()["de"] == "Guten Tag"
    assert stack.texts().keys() == {"de", "fr"}


def test_a_request_cannot_patch_a_missing_record(stack):
    assert refusal(patch, stack, {"price": 5}) == (404, "not_found")
    assert refusal(stack.save, partial({"price": 5})) == (404, "not_found")
    stack.save(job())
    assert refusal(patch, stack, {}, partial=False) == (400, "invalid")
    stack.delete("job")
    assert refusal(patch, stack, {"price": 5}) == (404, "not_found")


def test_a_partial_event_that_waited_in_the_queue_is_not_lost(stack):
    stack.fill(job(price=1, stock=1))
    stack.submit(partial({"price": 2, "stock": 2}))
    stack.clock.sleep(5)
    patch(stack, {"stock": 3})
    stack.drain()

    fields = stack.record("job")["fields"]
    assert (fields["price"], fields["stock"]) == (2, 3)


def test_a_patch_that_later_saves_have_replaced_is_refused(stack):
    stack.save(job(save={"source_version": 2}))
    patch(stack, {"price": 5}, source_version=5)

    assert refusal(patch, stack, {"price": 4}, source_version=4) == (409, "outdated")
    assert refusal(patch, stack, {"stock": 1}, source_version=1) == (409, "outdated")
    patch(stack, {"stock": 3}, source_version=3)
    assert stack.record("job")["source_version"] == 5


def test_a_late_translation_is_stale_beside_the_source_that_overtook_it(stack):
    stack.save(job(save={"source_version": 1}))
    patch(stack, {"title": "Cook"}, source_version=3)
    patch(stack, {"title": {"de": "Bäcker"}}, source_version=2)

    assert stack.record("job")["provenance"]["title"]["de"] == {"owner": "caller", "stale": True}


def test_a_delete_that_a_patch_overtook_still_erases(stack):
    stack.fill(job(title="Secret"))
    stack.submit({"type": "job", "id": "1"}, "RecordDeleted")
    stack.clock.sleep(5)
    patch(stack, {"price": 5})
    stack.drain()

    assert stack.record("job")["fields"] == {"price": 5}
    assert len(stack.events("RecordErased")) == 1
    assert "Secret" not in stack.everything_stored()


def test_a_refused_save_stays_listed_until_its_own_fields_are_saved(stack):
    stack.fill(job())
    stack.submit(partial({"title": 5}))
    stack.drain()
    patch(stack, {"price": 5})
    stack.drain()
    assert [row["code"] for row in stack.failures()] == ["invalid"]

    patch(stack, {"title": "Cook"})
    stack.drain()
    assert stack.failures() == []


def _some_save(rng, version):
    values = {"price": version, "stock": version, "seniority": rng.choice(["mid", "junior"])}
    values["title"] = rng.choice([f"T{version}", {"en": f"T{version}", "de": f"D{version}"}])
    fields = {name: value for name, value in values.items() if rng.random() < 0.6}
    keys = {"languages": [rng.choice(["fr", "it"])], "context": {rng.choice("ab"): str(version)}}
    keys = {key: value for key, value in keys.items() if rng.random() < 0.3}
    if rng.random() < 0.15:
        return {"type": "job", "id": "1", "source_version": version}
    if rng.random() < 0.3:
        return {**partial(fields, **keys), "partial": False, "source_version": version}
    withdrawn = {"price": None} if rng.random() < 0.2 else {}
    return partial(fields | withdrawn, **keys, source_version=version)


def test_saves_in_any_order_end_as_they_would_in_order(stack):
    services = stack.services

    def outcome(bodies):
        record = Record(Key("job", "1"))
        for body in bodies:
            save = read_save(body, services.config) if "fields" in body else RecordDeleted(**body)
            try:
                edited = record_after(services, record, save, "e", Lane.LIVE, stack.clock.now())
            except (Outdated, VersionsRestarted):
                continue
            record = settle(record, edited, stack.clock.now(), services.timing)
        shown = view(record)
        keys = ("fields", "languages", "context", "source_version")
        return record.deleted, json.dumps([shown.get(key) for key in keys], sort_keys=True)

    for seed in range(30):
        rng = random.Random(seed)
        bodies = [_some_save(rng, version) for version in range(1, 5)]
        expected = outcome(bodies)
        for order in permutations(bodies):
            assert outcome(order) == expected, json.dumps(order)


def test_force_update_redoes_only_the_fields_that_it_names(stack):
    stack.fill(job(title={"en": "Baker", "de": "Bäcker"}, summary={"en": "Nights", "de": "Nachts"}))
    for names in (["title"], ["title"], ["seniority"]):
        patch(stack, force_update=names, source_version=7)
        stack.drain()

    about = stack.record("job")["provenance"]
    assert (about["title"]["de"]["owner"], about["summary"]["de"]["owner"]) == ("model", "caller")
    assert stack.model.calls("extract") == 2
    assert refusal(patch, stack, force_update=["titel"]) == (400, "invalid")


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (10**39 + 1, 10**39 + 2),
        ("9" * 39, "1" + "0" * 39),
        ("000000000000000000009", 10),
        ("2027-01-01T12:00:00+02:00", "2027-01-01T11:00:00Z"),
        ("2027-01-01T11:00:00.000000001Z", "2027-01-01 11:00:00.000000002"),
        (1800000000.25, 1800000000.5),
        (1800000000000, "2027-01-01T00:00:00Z"),
    ],
)
def test_a_version_may_be_a_time_or_a_sequence_number(stack, low, high):
    stack.fill(label("New", source_version=high))
    shown = high if high == 10 else str(high)

    assert refusal(stack.save, label("Old", source_version=low)) == (409, "outdated")
    assert refusal(stack.delete, source_version=low) == (409, "outdated")
    assert stack.record()["source_version"] == shown
    assert {event["source_version"] for event in stack.events("TranslationCompleted")} == {shown}
    assert stack.delete(source_version=high)["status"] == "deleted"
    assert stack.stored().source_version == shown


@pytest.mark.parametrize("version", [-1, True, 1.5, 1e39, "", "v7", "2027-13-01T00:00", "1" * 129])
def test_any_other_version_is_refused(stack, version):
    assert refusal(stack.save, label("Hi", source_version=version)) == (400, "invalid")
