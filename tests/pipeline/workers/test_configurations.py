from dataclasses import replace

import pytest

from glossline.pipeline.workers import bundles
from glossline.ports.storage import Remembered
from glossline.records.record import Key
from glossline.records.view import iso_time
from tests.support.stack import JOB_SCHEMA, SETTINGS, job, label, with_type

MODEL_B = {**SETTINGS, "model": "model-b"}


def outdated(stack, type="label", **filters):
    return [record.id for record in stack.api.list(type, outdated=True, **filters)]


def made(stack, id="1", language="de"):
    provenance = stack.record("label", id)["provenance"]["text"][language]
    return provenance["at"], provenance.get("config")


def reprocess_outdated(stack, type="label", **more):
    return list(stack.api.reprocess_records({"type": type, "outdated": True, **more}))


def test_a_value_says_when_and_under_which_configuration_it_was_made(stack):
    began = iso_time(stack.clock.moment)
    stack.fill(job())
    provenance = stack.record("job")["provenance"]
    for facts in (provenance["title"]["de"], provenance["seniority"]):
        assert began <= facts["at"] <= iso_time(stack.clock.moment)
        assert len(facts["config"]) == 8
    assert outdated(stack, "job") == []


def test_only_the_settings_that_shape_a_translation_outdate_it(stack):
    stack.fill(label("Basket", "1"), label("Checkout", "2"))
    limited = {"text": {"max_length": 80}}
    for translate, german, french in [
        ({"languages": ["de", "fr", "es"], "timeout": 9, "languages_per_call": 1}, [], []),
        ({"proofread": 0.5, "on_doubt": "fail"}, [], []),
        ({"tone": {"de": "formal"}}, ["1", "2"], []),
        ({"glossary": {"basket": {"fr": "panier"}}}, [], ["1"]),
        ({"do_not_translate": ["Checkout"]}, ["2"], ["2"]),
        ({"examples": [{"en": "Cart", "de": "Korb"}]}, ["1", "2"], []),
        ({"fields": limited}, ["1", "2"], ["1", "2"]),
    ]:
        stack.deploy(with_type("label", translate=translate))
        found = outdated(stack, language="de"), outdated(stack, language="fr")
        assert found == (german, french), translate


def test_only_the_settings_that_shape_an_extraction_outdate_it(stack, monkeypatch):
    stack.fill(job())
    described = {**JOB_SCHEMA, "description": "A job ad"}
    for extract, expected in [
        ({"timeout": 9, "proofread": 1, "max_characters": 5000}, []),
        ({"instructions": "Salaries are monthly."}, ["1"]),
        ({"schema": described}, ["1"]),
        ({"model": "model-b"}, ["1"]),
    ]:
        stack.deploy(with_type("job", extract=extract))
        assert outdated(stack, "job") == expected, extract
        assert outdated(stack, "job", language="de") == []
    stack.deploy(SETTINGS)
    monkeypatch.setattr("glossline.extraction.prompts.WORDING", "Another prompt")
    assert outdated(stack, "job") == ["1"]


def test_a_translation_from_memory_keeps_its_time_and_configuration_until_it_is_redone(stack):
    stack.fill(label("Basket", "1"))
    stack.deploy(MODEL_B)
    stack.wait(120)
    stack.fill(label("Basket", "2"), label("Checkout", "3"))
    assert made(stack, "2") == made(stack, "1") != made(stack, "3")
    assert outdated(stack) == ["1", "2"]

    [page] = reprocess_outdated(stack, dry_run=True)
    assert page.estimate.records == 2
    assert page.estimate.cost_usd > 0
    calls = stack.model.calls()
    reprocess_outdated(stack)
    stack.drain()
    assert stack.model.calls() > calls
    assert made(stack, "2")[1] == made(stack, "3")[1]
    assert outdated(stack) == []


def test_an_extraction_from_memory_keeps_its_configuration_until_it_is_redone(stack):
    stack.fill(job())
    first = stack.record("job")["provenance"]["seniority"]
    stack.deploy(MODEL_B)
    stack.fill(job(description="A junior role."))
    assert stack.record("job")["provenance"]["seniority"]["config"] != first["config"]
    stack.fill(job())
    assert stack.record("job")["provenance"]["seniority"]["config"] == first["config"]
    reprocess_outdated(stack, "job")
    stack.drain()
    assert stack.record("job")["provenance"]["seniority"]["model"] == "model-b"
    assert outdated(stack, "job") == []


def test_an_answer_that_an_earlier_release_remembered_has_no_configuration(stack, monkeypatch):
    pack = bundles.pack
    with monkeypatch.context() as patched:
        patched.setattr(
            bundles, "pack", lambda all: pack({k: replace(a, setup=None) for k, a in all.items()})
        )
        stack.fill(label("Basket", "1"))
    stack.fill(label("Basket", "2"))
    assert made(stack, "2")[1] is None
    assert outdated(stack) == ["2"]


def test_a_bundle_without_set_ups_is_read():
    entry = Remembered('[["m",5,{"de":["Korb"]}]]', "m", 5, Key("label", "1"))
    assert bundles.unpack(entry) == {"de": replace(entry, text="Korb")}


@pytest.mark.parametrize("decide", ["approve", "correct"])
def test_a_value_that_a_person_has_decided_on_is_not_outdated(stack, decide):
    stack.fill(label("Basket"))
    stack.deploy(MODEL_B)
    value = ["Korb"] if decide == "correct" else []
    getattr(stack.api, decide)("label", "1", "text", *value, language="de")
    assert (outdated(stack, language="de"), outdated(stack, language="fr")) == ([], ["1"])
