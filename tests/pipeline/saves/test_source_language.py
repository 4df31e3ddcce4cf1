import json
import random
from dataclasses import replace

import pytest

from glossline import apply_patch
from glossline.errors import Wait
from tests.support.stack import SETTINGS, job, label, refusal, with_type

GERMAN = "Wir verkaufen einen gut erhaltenen Schreibtisch aus Eiche mit drei Schubladen."
FRENCH = "Nous vendons un bureau en chêne en très bon état, avec trois tiroirs et une clé."


def auto(text, **more):
    return label(text, base_language="auto", **more)


def naming(tag):
    def step(request, answer):
        return replace(answer, json={"language": tag}) if "detect" in request.purpose else answer

    return step


def language(stack, type="label"):
    record = stack.record(type)
    return record["base_language"], record.get("detected_by"), record["status"]


def test_the_detector_names_a_long_text_with_no_call(stack):
    stack.save(auto(GERMAN))
    assert language(stack) == ("auto", None, "pending")
    stack.drain()

    assert language(stack) == ("de", "detector", "done")
    assert stack.texts().keys() == {"de", "fr"}
    assert stack.texts()["de"] == GERMAN
    [request] = stack.model.requests
    assert json.loads(request.messages[0].text)["from"] == "de"
    assert stack.events("TranslationCompleted")[0]["base_language"] == "de"


def test_the_model_names_a_short_text_and_is_asked_once(stack):
    stack.deploy({**SETTINGS, "default_language": "auto"})
    stack.model.always = naming("de-AT")
    stack.fill(label("Gift"))
    record, calls = stack.record(), stack.model.calls()
    assert language(stack) == ("de", "model-a", "done")

    for again in (label("Gift"), label({"auto": "Gift"}), label(stack.texts()), record):
        stack.fill(again)
    stack.fill({**label(""), "partial": True, "fields": {}})
    assert (stack.record(), stack.model.calls()) == (record, calls)


def test_new_text_is_detected_again_and_other_fields_are_not_redone(stack):
    keys = {"base_language": "auto", "languages": ["en", "de"]}
    title = {"auto": "Schreibtisch", "en": "Desk"}
    stack.fill(job(title=title, summary=GERMAN, description=None, save=keys))
    stack.fill(job(title=title, summary=f"{GERMAN} Nur Abholung.", description=None, save=keys))

    assert stack.record("job")["provenance"]["title"] == {"en": {"owner": "caller"}}
    assert not [entry for entry in stack.patch() if entry["field"] == "title"]
    assert stack.model.calls("extract") == 1

    stack.fill(job(title="Bureau", summary=FRENCH, description=None, save=keys))
    assert language(stack, "job") == ("fr", "detector", "done")
    assert stack.texts("title", "job").keys() == {"fr", "en", "de"}


def test_a_text_in_its_only_target_language_needs_no_call_until_that_changes(stack):
    stack.fill(auto(GERMAN, languages=["de-DE"]))
    assert (stack.texts(), stack.model.calls()) == ({"de-DE": GERMAN}, 0)

    stack.fill(auto(FRENCH, languages=["de-DE"]))
    assert language(stack) == ("fr", "detector", "done")
    assert stack.texts()["de-DE"] != GERMAN


@pytest.mark.parametrize("keys", [{}, {"base_language": "auto"}])
def test_a_map_with_one_language_names_its_own_source(stack, keys):
    stack.fill(label({"it": "Ciao"}, languages=["en"], **keys))
    stack.fill(label(stack.texts(), languages=["en"], **keys))

    assert language(stack)[::2] == ("it", "done")
    assert [request.purpose for request in stack.model.requests] == ["translate"]


def test_maps_beside_unlabelled_text_wait_for_its_language(stack):
    stack.deploy(with_type("job", translate={"fields": ["title", "summary", "steps[]"]}))
    both = {"en": "Desk", "de": "Tisch"}
    stack.fill(
        job(
            title=both,
            steps=[both, "Eiche"],
            summary=GERMAN,
            description=None,
            save={"base_language": "auto"},
        )
    )

    record = stack.record("job")
    assert language(stack, "job") == ("de", "detector", "done")
    for name in ("title", "steps[0]"):
        assert record["provenance"][name]["en"] == {"owner": "caller"}
    assert record["fields"]["steps"][1]["de"] == "Eiche"
    assert not stack.events("TranslationFailed")


@pytest.mark.parametrize("tag", ["und", "German", "auto"])
def test_a_language_that_nobody_can_name_is_a_failure_and_no_guess(stack, tag):
    stack.model.always = naming(tag)
    stack.fill(auto("Xqzt"))

    assert language(stack) == ("auto", None, "failed")
    assert [row["code"] for row in stack.failures()] == ["unknown_language"]
    stack.fill(label("Xqzt", base_language="en"))
    assert language(stack) == ("en", None, "done")


def test_a_text_with_no_words_needs_no_language(stack):
    stack.fill(auto("40 × 60"))

    assert (language(stack), stack.model.calls()) == (("auto", None, "done"), 0)
    assert stack.texts()["de"] == "40 × 60"


@pytest.mark.parametrize(("summary", "expected"), [("40", "done"), ("{size}", "failed")])
def test_a_text_with_no_words_does_not_choose_among_a_maps_languages(stack, summary, expected):
    title = {"en": "Desk", "fr": "Bureau"}
    stack.fill(job(title=title, summary=summary, description="", save={"base_language": "auto"}))

    assert stack.record("job")["status"] == expected
    assert "" not in stack.texts("title", "job").values()


def test_figures_alone_are_extracted_from_without_a_language(stack):
    stack.fill(job(title="40", description="52000", save={"base_language": "auto"}))

    assert language(stack, "job") == ("auto", None, "done")


def test_an_answer_for_text_that_has_changed_since_is_dropped(stack):
    stack.model.before_answering(lambda: stack.save(auto(FRENCH)))
    stack.fill(auto("Gift"))

    assert language(stack) == ("fr", "detector", "done")
    assert stack.model.calls("translate") == 1


def test_detection_waits_out_a_throttle_and_spares_a_correction(stack):
    stack.model.next(Wait("throttled", "slow down"), naming("de"))
    stack.save(auto("Gift"))
    stack.correct("text", "fr", "Poison")
    stack.drain()

    assert language(stack) == ("de", "model-a", "done")
    assert "stale" not in stack.record()["provenance"]["text"]["fr"]


def test_a_real_engine_does_not_keep_the_mocks_guess(stack):
    stack.deploy({**SETTINGS, "engine": "mock", "model": None})
    stack.fill(auto("Gift"))
    assert language(stack) == ("en", "mock", "done")

    stack.deploy(SETTINGS)
    stack.model.always = naming("de")
    stack.fill(auto("Gift"))
    assert language(stack) == ("de", "model-a", "done")


def test_a_preview_and_an_estimate_take_auto(stack):
    body = job(title="Tisch", description=GERMAN, save={"base_language": "auto"})
    shown = stack.api.call("POST", "/preview/{type}", body=body, type="job")

    assert (shown["base_language"], shown["status"]) == ("de", "done")
    assert stack.bulk([body], dry_run=True)["estimate"]["calls"] == 2


def test_text_that_is_plainly_not_in_its_declared_language_is_doubted(stack):
    stack.fill(label(GERMAN, languages=["fr"]))
    stack.fill(label(GERMAN, "2", languages=["fr"]))

    for id in "12":
        [doubt] = stack.record(id=id)["provenance"]["text"]["fr"]["doubts"]
        assert doubt["message"] == "The source reads like German, but was saved as English."
    assert stack.model.calls() == 1

    stack.deploy(with_type("label", translate={"on_doubt": "fail"}))
    stack.fill(label(FRENCH, "3", languages=["de"]))
    assert stack.record(id="3")["status"] == "failed"


def test_auto_is_no_target_language(stack):
    assert refusal(stack.save, label("Hi", languages=["auto"])) == (400, "invalid")


def test_a_records_terms_reach_its_own_calls_and_no_other(stack):
    stack.deploy(
        with_type("label", translate={"glossary": {"desk": {"de": "Tisch", "fr": "table"}}})
    )
    own = {"glossary": {"Desk": {"de": "Pult"}}, "do_not_translate": ["Acme"]}
    stack.fill(label("Acme desk"), label("Acme desk", "2", **own))

    asked = [json.loads(request.messages[0].text) for request in stack.model.requests]
    assert sorted((one["glossary"]["de"].popitem()[1], one.get("keep")) for one in asked) == [
        ("Pult", ["Acme"]),
        ("Tisch", None),
    ]
    assert refusal(stack.correct, "text", "de", "Ein Pult", id="2") == (422, "invalid_value")

    stack.model.requests.clear()
    stack.fill({**stack.record(id="2"), "fields": {"text": "Acme desk"}})
    stack.fill(label("Acme desk", "2", **own | {"glossary": {"Desk": {"de": "Theke"}}}))
    [request] = stack.model.requests
    assert json.loads(request.messages[0].text)["to"] == ["de: German"]


GERMAN_AD = f"{GERMAN} Er steht in der Werkstatt und kann dort abgeholt werden.\nsenior"


def doubted_fields(stack):
    provenance = stack.record("job")["provenance"].items()
    return {f: [d["code"] for d in about["doubts"]] for f, about in provenance if "doubts" in about}


def test_values_read_from_a_text_in_another_language_are_doubted(stack):
    stack.fill(job(description=GERMAN_AD))
    assert doubted_fields(stack) == {"seniority": ["source_language"]}
    assert stack.model.calls("extract") == 1

    stack.fill(job(description=GERMAN_AD, save={"base_language": "de"}))
    assert doubted_fields(stack) == {}


def test_an_extractions_locale_declares_a_language_too(stack):
    stack.deploy(with_type("job", extract={"locale": "de-AT"}))
    stack.fill(job(description=GERMAN_AD))
    assert stack.record("job")["fields"]["seniority"] == "senior"
    assert doubted_fields(stack) == {}


def test_an_extraction_that_fails_on_doubts_pays_nothing_for_such_a_text(stack):
    stack.deploy(with_type("job", extract={"on_doubt": "fail"}))
    stack.fill(job(description=GERMAN_AD))
    [failure] = stack.failures()
    assert [finding["code"] for finding in failure["findings"]] == ["source_language"]
    assert stack.model.calls("extract") == 0


def test_an_estimate_leaves_out_the_source_language_and_counts_the_detection_call(stack):
    def estimate(text, language):
        return stack.bulk([label(text, base_language=language)], dry_run="true")["estimate"]

    assert estimate(GERMAN, "auto") == estimate(GERMAN, "de")
    assert estimate("Basket", "auto")["calls"] == estimate("Basket", "en")["calls"] + 1
    assert stack.model.calls() == 0


@pytest.mark.parametrize("edited", [f"{GERMAN} Nur Abholung.", FRENCH, "1500"])
def test_a_consumer_of_lone_texts_takes_patches_from_before_the_language_is_known(stack, edited):
    stack.deploy(with_type("label", translate={"fields": ["text", "steps[]"]}))

    def save(text):
        body = {**auto(text), "fields": {"text": text, "steps": ["42", text]}}
        stack.published.clear()
        stack.fill(body)
        return body["fields"]

    save(GERMAN)
    fields = save(edited)
    events = [{"detail-type": kind, "detail": detail} for kind, detail in stack.published]
    for seed in range(8):
        copy = {"fields": fields}
        for event in random.Random(seed).sample(events, len(events)) if seed else events:
            copy = apply_patch(copy, event)
        assert copy["fields"] == stack.record()["fields"]


def test_a_list_stops_at_its_limit(stack):
    stack.fill(*(label("Hi", id) for id in "abc"))
    assert [record.id for record in stack.api.list("label", limit=2)] == ["a", "b"]
