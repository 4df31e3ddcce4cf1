"""A value keeps its kind of owner when its record is respelt, copied or passed through a sheet."""

import json
from dataclasses import replace

import pytest

from tests.support.nested import dish, settings
from tests.support.stack import JOB_SCHEMA, job, label, with_type

LEVEL = {"enum": ["junior", "senior", "full-time"]}


def owner(stack, name, language=None, type="label", id="2"):
    about = stack.record(type, id)["provenance"][name]
    about = about[language] if language else about
    return about["owner"] + " (stale)" * about.get("stale", False)


@pytest.mark.parametrize(
    ("schema", "ours", "back", "expected"),
    [
        (LEVEL, "senior", "SENIOR", "model"),
        (LEVEL, "full-time", "FULL_TIME", "model"),
        ({"anyOf": [{"$ref": "#/$defs/level"}, {"type": "null"}]}, "senior", "Senior", "model"),
        ({"type": "array", "items": LEVEL}, ["senior", "junior"], ["JUNIOR", "SENIOR"], "model"),
        ({"type": "array", "items": LEVEL}, ["senior", "junior"], "{JUNIOR,SENIOR}", "model"),
        (
            {"type": "object", "properties": {"level": LEVEL, "word": {"type": "string"}}},
            {"level": "senior", "word": "Junior"},
            {"level": "SENIOR", "word": "Junior"},
            "model",
        ),
        (LEVEL, "senior", "JUNIOR", "caller"),
        ({"type": "string"}, "senior", "SENIOR", "caller"),
        ({"enum": ["senior", "SENIOR"]}, "senior", "SENIOR", "caller"),
    ],
)
def test_a_choice_in_another_letter_case_is_an_echo(stack, schema, ours, back, expected):
    row = {"type": "object", "properties": {"rank": schema}, "$defs": {"level": LEVEL}}
    stack.deploy(with_type("job", extract={"schema": row}))
    stack.model.always = lambda request, answer: (
        request.purpose == "extract" and replace(answer, json={"rank": ours})
    )
    text = "A senior or Junior role, full-time."
    stack.fill(job(description=text))
    assert stack.record("job")["fields"]["rank"] == ours

    stack.fill(job(description=f"{text} Apply now.", rank=back))
    assert owner(stack, "rank", type="job", id="1") == expected
    assert stack.record("job")["fields"]["rank"] == (ours if expected == "model" else back)


def test_a_translation_that_a_person_put_in_capitals_is_that_persons(stack):
    stack.fill(label("Basket"))
    stack.fill(label({"en": "Basket", "de": stack.texts()["de"].upper()}))
    assert owner(stack, "text", "de", id="1") == "caller"


def by_request(stack, body):
    stack.save(body)


def by_event(stack, body):
    stack.submit(body)


def by_import(stack, body):
    stack.bulk([body])


def onto_a_record(stack, body):
    stack.fill(job("2", title={"en": "Driver", "pl": "Kierowca"}))
    stack.save(body)


def partially(stack, body):
    stack.fill(job("2", title="Driver"))
    stack.save({**body, "partial": True})


@pytest.mark.parametrize("send", [by_request, by_event, by_import, onto_a_record, partially])
def test_a_copy_with_another_source_is_filled_afresh_but_for_what_people_wrote(stack, send):
    stack.fill(job(summary="Bread"))
    stack.correct("title", "de", "Bäcker", type="job")
    stack.correct("summary", "de", "Brot", type="job")
    copy = {**stack.record("job"), "id": "2"}
    fields = copy["fields"]
    fields["title"]["en"], fields["description"] = "Cook", "A junior role."
    fields["summary"]["pl"] = "Chleb"

    send(stack, copy)
    stack.drain()
    for _ in ("with provenance", "and later without"):
        places = [("title", "pl"), ("title", "de"), ("summary", "de"), ("summary", "pl")]
        owners = [owner(stack, *place, type="job") for place in places]
        assert owners == ["model", "caller (stale)", "caller", "caller"]
        now = stack.record("job", "2")["fields"]
        assert (now["seniority"], now["summary"]["pl"]) == ("junior", "Chleb")
        assert now["title"]["pl"] != fields["title"]["pl"]
        stack.fill({"type": "job", "id": "2", "fields": {**fields, "price": 5}})


def test_a_copied_lists_values_are_known_wherever_their_items_have_moved(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Wash", "Cut", {"en": "Fry", "de": "Braten"}, "Serve"]))
    stack.correct("steps[1]", "de", "Schneiden")
    copy = {**stack.record(), "id": "2"}
    steps = copy["fields"]["steps"]
    steps[0]["en"], steps[1]["en"], steps[3]["de"] = "Rinse", "Chop", "Servieren"
    steps.reverse()

    stack.fill(copy)
    owners = [owner(stack, f"steps[{n}]", "de") for n in range(4)]
    assert owners == ["caller", "caller", "caller (stale)", "model"]
    assert {owner(stack, f"steps[{n}]", "fr") for n in range(4)} == {"model"}


def test_a_callers_words_stay_its_own_beside_an_item_for_which_a_model_wrote_them(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Wash", "Rinse"]))
    stack.fill(dish(steps=["Wash", {"en": "Rinse", "de": stack.texts("steps")[0]["de"]}]))
    assert owner(stack, "steps[1]", "de", id="1") == "caller"
    stack.fill({**stack.record(), "id": "2"})
    assert [owner(stack, f"steps[{n}]", "de") for n in range(2)] == ["model", "caller"]


def test_an_edit_of_a_stale_or_a_mocks_value_is_not_dropped_with_it(stack):
    stack.fill(label("Basket"))
    stack.save(label("Trolley"))
    copy = {**stack.record(), "id": "2"}
    assert copy["provenance"]["text"]["de"]["stale"]
    copy["fields"]["text"]["de"] = "Wagen"
    stack.fill(copy)
    assert (stack.texts(id="2")["de"], owner(stack, "text", "fr")) == ("Wagen", "model")


@pytest.mark.parametrize(
    "about",
    [
        {"de": {"owner": "editor", "by": "the chief", "approved": {"by": "x", "at": "2027-01-01"}}},
        {"de": {"owner": "model", "digest": 5, "source_hash": []}, "no language!": {"owner": "x"}},
        {"owner": ["model"], "de": None},
        "model",
    ],
    ids=json.dumps,
)
def test_a_provenance_that_a_caller_made_up_gives_its_value_no_other_owner(stack, about):
    stack.fill(label({"en": "Basket", "de": "Korb"}, provenance={"text": about}))
    assert stack.record()["provenance"]["text"]["de"] == {"owner": "caller"}


def test_a_plain_read_cannot_be_saved_since_its_translations_would_become_sources(stack):
    stack.fill(label("Basket"))
    plain = stack.api.get("label", "1", language="de", plain=True).as_json()
    status, reply = stack.raw(
        "PUT", "/records/{type}/{id}", json.dumps(plain).encode(), type="label", id="1"
    )
    assert (status, "without plain" in reply["error"]["message"]) == (400, True)


@pytest.fixture
def grown(stack):
    """A filled record, whose schema has since gained `remote`."""
    stack.fill(job())
    properties = {**JOB_SCHEMA["properties"], "remote": {"type": "boolean"}}
    stack.deploy(with_type("job", extract={"schema": {**JOB_SCHEMA, "properties": properties}}))
    stack.model.requests.clear()
    return stack


@pytest.mark.parametrize(
    "save", [job(price=5), job(price=5, remote=None), job(save={"force_update": ["title"]})]
)
def test_a_new_property_is_not_extracted_by_a_save_that_leaves_the_text_alone(grown, save):
    grown.fill(save)
    record = grown.record("job")
    assert (grown.model.calls("extract"), record["status"]) == (0, "done")
    assert "remote" not in record["provenance"]


@pytest.mark.parametrize("how", ["reprocess", "a new text", "force_update"])
def test_a_new_property_is_extracted_when_asked_for_or_with_a_new_text(grown, how):
    grown.fill(job(price=5))
    if how == "reprocess":
        list(grown.api.reprocess_records({"type": "job", "missing_only": True}))
    elif how == "force_update":
        grown.save(job(save={"force_update": ["remote"]}))
    else:
        grown.save(job(description="A remote role."))
    grown.drain()
    assert (grown.model.calls("extract"), owner(grown, "remote", type="job", id="1")) == (
        1,
        "model",
    )
