import json

import pytest

from glossline.errors import Unavailable
from tests.support.notes import MADE
from tests.support.stack import SETTINGS, job, label, refusal, with_type


def test_a_save_answers_before_any_model_is_called(stack):
    assert stack.save(label("Basket"))["status"] == "pending"
    assert stack.model.calls() == 0


def test_a_saved_record_comes_back_translated_and_extracted(stack):
    stack.fill(job(save={"service": "job-board", "source_version": 7}))
    record = stack.record("job")
    assert record["status"] == "done"
    assert list(record["fields"]["title"]) == ["en", "de", "pl"]
    assert record["fields"]["seniority"] == "senior"
    assert record["fields"]["salary_min"] is None
    skills = record["provenance"]["skills"]
    assert skills.pop("evidence_at")["skills[0]"]["quote"] == "sourdough"
    assert skills == {"owner": "model", "model": "model-a", **MADE}
    [completed] = stack.events("TranslationCompleted")
    assert (completed["service"], completed["source_version"]) == ("job-board", 7)
    assert set(completed["patch"][0]) == {
        "field",
        "language",
        "value",
        "replaces",
        "source_hash",
        "sources",
        "owner",
        "model",
    }


def test_a_warm_save_makes_three_aws_calls(stack):
    stack.fill(job("warm"), job())
    stack.aws_calls.clear()
    stack.save(job(description="A junior role."))
    assert stack.aws_calls == ["GetItem", "PutItem", "PutEvents"]


def test_the_patch_holds_only_what_was_blank(stack):
    stack.fill(label({"en": "Basket", "de": "Korb", "fr": ""}))
    assert [(entry["field"], entry["language"]) for entry in stack.patch()] == [("text", "fr")]
    assert stack.texts()["de"] == "Korb"


def test_an_identical_save_emits_nothing_but_stores_a_higher_source_version(stack):
    stack.fill(label("Basket", source_version=1))
    stack.published.clear()
    stack.fill(label("Basket", source_version=2))
    assert stack.published == []
    assert stack.record()["source_version"] == 2


def test_a_late_save_is_ignored(stack):
    stack.fill(label("A", source_version=1), label("A", source_version=3))
    assert refusal(stack.save, label("B", source_version=2)) == (409, "outdated")
    stack.submit(label("B", source_version=2))
    stack.drain()
    assert stack.texts()["en"] == "A"
    assert stack.failures() == []


@pytest.mark.parametrize("late", [4, 5])
def test_a_late_save_does_not_undo_a_delete(stack, late):
    stack.fill(label("Basket", source_version=3))
    stack.submit({"type": "label", "id": "1", "source_version": 5}, "RecordDeleted")
    stack.drain()
    assert refusal(stack.save, label("Basket", source_version=late)) == (409, "outdated")
    assert refusal(stack.record) == (404, "not_found")
    assert len(stack.events("RecordErased")) == 1


def test_a_delete_that_overtakes_the_first_save_still_wins(stack):
    stack.delete(source_version=2)
    assert refusal(stack.save, label("Basket", source_version=1)) == (409, "outdated")


def test_versions_continue_after_a_delete(stack):
    stack.fill(label("Basket"))
    deleted = stack.delete()
    assert stack.save(label("Basket"))["version"] == deleted["version"] + 1


def test_another_services_save_is_refused(stack):
    stack.save(label("Basket", service="shop"))
    assert refusal(stack.save, label("Cart", service="other")) == (409, "other_service")
    assert refusal(stack.save, label("Cart")) == (409, "other_service")
    assert refusal(stack.delete, service="other") == (409, "other_service")


def test_an_echo_does_not_freeze_the_models_value(stack):
    stack.fill(label("Basket"))
    echoed = stack.texts()
    stack.published.clear()
    stack.fill(label({**echoed, "de": f" {echoed['de']}\n"}))
    assert stack.published == []
    stack.fill(label({**echoed, "en": "Trolley"}))
    assert stack.texts()["de"] != echoed["de"]
    assert stack.record()["provenance"]["text"]["de"] == {
        "owner": "model",
        "model": "model-a",
        **MADE,
    }
    assert stack.patch()[0]["replaces"] == echoed["de"]


def test_a_late_echo_of_an_older_value_is_still_an_echo(stack):
    stack.fill(label("Basket"))
    older = stack.texts()["de"]
    stack.fill(label("Trolley"))
    newer = stack.texts()["de"]
    stack.fill(label({"en": "Trolley", "de": older}))
    assert stack.texts()["de"] == newer


def test_an_echoed_extraction_is_redone_when_the_text_changes(stack):
    stack.fill(job())
    stack.fill(job(seniority="senior", salary_min=None, description="A junior role."))
    assert stack.record("job")["fields"]["seniority"] == "junior"


def test_a_callers_value_stays_and_is_marked_stale_when_the_source_changes(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}), label({"en": "Trolley", "de": "Korb"}))
    assert stack.texts()["de"] == "Korb"
    assert stack.record()["provenance"]["text"]["de"] == {"owner": "caller", "stale": True}


def test_a_supplied_field_is_never_overwritten_and_the_disagreement_is_logged(stack):
    stack.fill(job(seniority="mid"))
    assert stack.record("job")["fields"]["seniority"] == "mid"
    [line] = [line for line in stack.logs() if line.get("message") == "disagreement"]
    assert (line["field"], line["winner"], line["record_id"]) == ("seniority", "caller", "1")


def test_a_withdrawn_translation_is_filled(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.fill(label("Basket"))
    assert stack.record()["provenance"]["text"]["de"]["owner"] == "model"


def test_a_withdrawn_source_takes_its_translations_with_it_and_says_so(stack):
    stack.fill(job(summary="Bake bread"))
    stack.published.clear()
    stack.fill(job())
    assert "summary" not in stack.record("job")["fields"]
    gone = [(e["language"], e["value"]) for e in stack.patch() if e["field"] == "summary"]
    assert gone == [("de", None), ("pl", None)]


def test_changing_the_source_and_changing_it_back_costs_nothing(stack):
    stack.fill(job())
    stack.save(job(title="Cook"))
    assert stack.record("job")["provenance"]["title"]["de"]["stale"]
    stack.fill(job())
    assert stack.model.calls() == 2
    assert "stale" not in stack.record("job")["provenance"]["title"]["de"]


def test_a_changed_save_gets_what_it_left_blank_announced_again(stack):
    stack.fill(job())
    stack.published.clear()
    stack.fill(job(note="moved"))
    assert stack.model.calls() == 2
    assert {entry["field"] for entry in stack.patch()} == {"title", "seniority", "skills"}


def test_force_update_replaces_the_callers_value_and_keeps_it(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.correct("text", "fr", "Panier")
    stack.fill(label({"en": "Basket", "de": "Korb"}, force_update=True))
    provenance = stack.record()["provenance"]["text"]
    assert provenance["de"] == {
        "owner": "model",
        "model": "model-a",
        "overrides": "Korb",
        **MADE,
    }
    assert stack.texts()["fr"] == "Panier"
    assert stack.events("TranslationCompleted")[-1]["patch"][0]["replaces"] == "Korb"


def test_force_update_is_obeyed_once_for_each_source_version_and_bypasses_memory(stack):
    stack.fill(label("Basket", source_version=1))
    for version in (2, 2, 3):
        stack.fill(label("Basket", source_version=version, force_update=True))
    assert stack.model.calls() == 3


def test_the_base_language_defaults_and_is_never_a_target(stack):
    stack.deploy({**SETTINGS, "default_language": "de"})
    stack.fill(label("Korb"), label("Panier", id="2", base_language="fr"))
    assert list(stack.texts()) == ["de", "fr"]
    assert stack.texts()["de"] == "Korb"
    assert list(stack.texts(id="2")) == ["fr", "de"]


def test_a_save_names_its_own_languages_and_its_spelling_stays_the_key(stack):
    stack.deploy(with_type("label", translate={"languages": ["pt-BR", "uz-Latn"]}))
    stack.fill(label({"EN": "Basket", "pt_br": None, "uz": "Savat", "ZH-hant": " "}))
    assert set(stack.texts()) == {"EN", "pt_br", "uz", "ZH-hant"}
    stack.fill(label("Basket", id="2", languages=["it"]))
    assert list(stack.texts(id="2")) == ["en", "it"]


def test_respelling_a_language_costs_nothing(stack):
    stack.fill(label("Basket"))
    stack.fill(label({"en": "Basket", "DE": ""}))
    assert set(stack.texts()) == {"en", "DE", "fr"}
    assert stack.model.calls() == 1
    assert None not in [entry["value"] for entry in stack.patch()]


@pytest.mark.parametrize(
    ("text", "code"),
    [(" ", "empty_source"), ({"de": "Korb"}, "no_base_language"), ("a" * 200_001, "too_large")],
    ids=["blank", "no base", "huge"],
)
def test_an_unusable_source_is_parked_with_no_call_until_it_is_mended(stack, text, code):
    stack.fill(label(text, base_language="en"))
    assert [(f["code"], f["field"]) for f in stack.record()["failures"]] == [(code, "text")]
    assert [row["code"] for row in stack.failures()] == [code]
    assert stack.events("TranslationFailed")[0]["failures"][0]["retryable"] is False
    assert stack.model.calls() == 0
    stack.fill(label("Basket"))
    assert stack.failures() == []


def test_values_read_back_exactly(stack):
    values = {
        "rate": 18.8112,
        "tenth": 0.1,
        "long": 12345678901234567890,
        "empty": "",
        "nothing": None,
        "huge": [1e300, 10**50, 5e-324],
        "odd": {"": [True, 1, {"\u0000": "\u0007"}]},
    }
    stack.fill(job(**values))
    fields = stack.record("job")["fields"]
    assert json.dumps({name: fields[name] for name in values}) == json.dumps(values)


def test_true_is_not_taken_for_one(stack):
    stack.fill(job(flag=1), job(flag=True))
    assert stack.record("job")["fields"]["flag"] is True


def test_a_record_that_was_read_can_be_saved_again(stack):
    stack.fill(job())
    stack.fill(stack.record("job"))
    assert stack.model.calls() == 2
    assert stack.record("job")["provenance"]["title"]["de"]["owner"] == "model"


def test_a_real_engine_redoes_the_mocks_values_and_the_mock_keeps_real_ones(stack):
    stack.deploy({**SETTINGS, "engine": "mock"})
    stack.fill(job(), label("Basket"))
    assert stack.record()["provenance"]["text"]["de"]["model"] == "mock"
    for engine in ("bedrock", "mock"):
        stack.deploy({**SETTINGS, "engine": engine})
        stack.fill(job(), label("Basket"))
        assert stack.record()["provenance"]["text"]["de"]["model"] == "model-a"
        assert stack.record("job")["provenance"]["skills"]["model"] == "model-a"


def test_a_new_model_spends_nothing_by_itself(stack):
    stack.fill(job())
    stack.deploy({**SETTINGS, "model": "model-b"})
    stack.fill(job())
    stack.wait(600)
    assert stack.model.calls() == 2
    assert stack.record("job")["provenance"]["skills"]["model"] == "model-a"


def test_a_field_that_leaves_the_configuration_keeps_its_translations_until_its_text_changes(stack):
    stack.fill(job(summary="Bake bread"))
    stack.deploy(with_type("job", translate={"fields": ["title"]}))
    stack.fill(job(title="Cook", summary="Bake bread"))
    assert set(stack.texts("summary", "job")) == {"en", "de", "pl"}
    stack.fill(job(summary="Bake cake"))
    record = stack.record("job")
    assert (record["status"], record["fields"]["summary"]) == ("done", {"en": "Bake cake"})


@pytest.mark.parametrize("later", [lambda s: s.delete(), lambda s: s.save(label("Newer"))])
def test_a_redriven_save_with_no_source_version_undoes_nothing_that_came_later(stack, later):
    event = {"id": "e1", "detail-type": "RecordSubmitted", "detail": label("Older")}
    stack.services.queues.send("ingest-dlq", [json.dumps(event)])
    stack.clock.sleep(60)
    later(stack)
    stack.api.call("POST", "/dead-letters/{queue}/redrive", body={}, queue="ingest")
    stack.drain()
    assert stack.services.queues.depth("ingest") == stack.services.queues.depth("ingest-dlq") == 0
    assert "Older" not in stack.everything_stored()


def test_a_redelivered_save_does_not_undo_the_delete_that_followed_it(stack):
    records, outage = stack.services.records, [Unavailable("throttled", "later")] * 8

    class Flaky:
        def __getattr__(self, name):
            return getattr(records, name)

        def put(self, old, new):
            if outage:
                raise outage.pop()
            return records.put(old, new)

    stack.use(records=Flaky())
    stack.submit(label("Private"))
    stack.clock.sleep(1)
    stack.submit({"type": "label", "id": "1"}, "RecordDeleted")
    stack.wait(120)
    assert (outage, stack.stored().deleted, stack.services.queues.depth("ingest")) == ([], True, 0)


def test_the_mock_cannot_be_forced_over_real_values(stack):
    stack.fill(label("Basket"))
    stack.deploy({**SETTINGS, "engine": "mock"})
    assert refusal(stack.save, label("Basket", force_update=True)) == (400, "mock_over_real")


def test_an_export_loaded_elsewhere_does_not_make_a_persons_work_of_the_mocks(stack):
    stack.deploy({**SETTINGS, "engine": "mock"})
    stack.fill(job(title={"en": "Baker", "de": "Bäcker"}))
    exported = stack.record("job")
    stack.deploy(SETTINGS)
    stack.fill({**exported, "id": "2"})
    provenance = stack.record("job", "2")["provenance"]
    assert provenance["title"] == {
        "de": {"owner": "caller"},
        "pl": {"owner": "model", "model": "model-a", **MADE},
    }
    assert provenance["skills"]["model"] == "model-a"
