"""Doubts, the one repair, and proofreading. The proofreader raises the doubts that tests need."""

import json

import pytest

from glossline.checks.proofreading import Tally
from glossline.errors import Park, Retry, Wait
from glossline.extraction.proofreader import SecondReading
from glossline.ports.engine import Answer, StopReason, Usage
from tests.support.extraction import (
    NUMBER,
    STRING,
    STRINGS,
    Script,
    doubts,
    extractor,
    parked,
    record_of,
    subject,
    values,
)

TEXT = subject("Rent 900, deposit 1800. A room in Tartu. Write to kai@lets.test.")
FIELDS = {"rent": NUMBER, "deposit": NUMBER, "kind": {"enum": ["room", "flat"]}}
RIGHT = {"rent": 900, "deposit": 1800, "kind": "room"}
WRONG_KIND = RIGHT | {"kind": "flat"}


class Proofread(Script):
    """Also proofreads, and objects to the values in `wrong`. An exception in a script is raised."""

    def __init__(self, *answers, wrong=("flat",), failing=None, reason="Not so"):
        super().__init__(*answers)
        self.wrong, self.failing, self.reason, self.read = wrong, failing, reason, []

    def __call__(self, request):
        if request.purpose != "extract.proofread":
            return super().__call__(request)
        if self.failing:
            raise self.failing
        (entry,) = json.loads(request.messages[0].text)["check"]
        self.read.append(entry)
        named = [id for id, _, value in entry["values"] if value in self.wrong]
        verdict = {"wrong": [{"id": id, "reason": self.reason} for id in named]}
        return Answer(verdict, StopReason.COMPLETE, "reader", Usage())


def proofreading(**options):
    return extractor(FIELDS, proofread=1, **options)


def test_a_doubt_is_asked_once_and_then_stored_with_the_value():
    model, reading = Proofread(WRONG_KIND), SecondReading()
    row = proofreading().extract(TEXT, model, reading)
    assert (values(row), doubts(row)) == (WRONG_KIND, {"kind": ["proofread"]})
    assert "kind: A proofreader objects: Not so. Is that intended?" in model.last_message
    assert (len(model.requests), len(model.read)) == (2, 1)
    assert reading.tally == Tally("scripted", read=3, doubted=1, changed=0, is_fault=False)


def test_a_name_that_the_text_lacks_is_stored_with_a_doubt():
    model = Script({"agent": "Orla Penhallow"})
    row = extractor({"agent": STRING}).extract(TEXT, model)
    assert (values(row), list(doubts(row))) == ({"agent": "Orla Penhallow"}, ["agent"])
    assert len(model.requests) == 2


def test_a_corrected_value_is_proofread_alone_and_has_no_doubt():
    model = Proofread(WRONG_KIND, RIGHT)
    row = proofreading().extract(TEXT, model)
    assert (values(row), doubts(row), row.repaired) == (RIGHT, {}, True)
    assert [value for _, _, value in model.read[1]["values"]] == ["room"]


def test_a_changed_value_keeps_the_first_in_provenance_and_is_a_fault():
    reading = SecondReading(is_drawn=True)
    row = extractor(FIELDS).extract(TEXT, Proofread(WRONG_KIND, RIGHT), reading)
    notes = row.values["kind"].notes
    assert (notes["candidate"], notes["reason"]) == ("flat", "kind: A proofreader objects: Not so.")
    assert reading.tally == Tally("scripted", read=3, doubted=1, changed=1, is_fault=True)


@pytest.mark.parametrize("given_way", ["flat", None])
def test_an_objection_alone_does_not_talk_the_model_out_of_a_value(given_way):
    model = Proofread(RIGHT, RIGHT | {"kind": given_way}, wrong=("room", given_way))
    reading = SecondReading(is_drawn=True)
    row = extractor(FIELDS).extract(TEXT, model, reading)
    assert (values(row), doubts(row)) == (RIGHT, {"kind": ["proofread"]})
    assert (row.values["kind"].notes["candidate"], reading.tally.changed) == (given_way, 0)


def test_a_value_that_the_repair_spoils_in_passing_comes_back():
    model = Proofread(WRONG_KIND, RIGHT | {"deposit": None}, wrong=("flat", None))
    row = proofreading().extract(TEXT, model)
    assert (values(row), doubts(row)) == (RIGHT, {})


def test_a_first_value_does_not_come_back_to_fail_a_check():
    swapped = RIGHT | {"rent": 1800, "deposit": 900}
    model = Proofread(swapped, RIGHT, wrong=(900,))
    row = proofreading(checks=["rent < deposit"]).extract(TEXT, model)
    assert (values(row), doubts(row)) == (RIGHT, {"rent": ["proofread"]})


def test_a_changed_value_that_could_not_be_read_again_says_so():
    model = Proofread(WRONG_KIND, RIGHT)

    def ask(request):
        model.failing = Retry("timeout", "Slow.") if model.read else None
        return model(request)

    row = extractor(FIELDS).extract(TEXT, ask, SecondReading(is_drawn=True))
    assert (values(row), doubts(row)) == (RIGHT, {"kind": ["not_proofread"]})


@pytest.mark.parametrize("on_doubt", ["store", "fail"])
def test_a_failed_reading_of_a_sample_costs_the_row_nothing(on_doubt):
    model, reading = Proofread(RIGHT, failing=Park("refused", "No.")), SecondReading(is_drawn=True)
    row = extractor(FIELDS, on_doubt=on_doubt).extract(TEXT, model, reading)
    assert (values(row), doubts(row), reading.tally.read) == (RIGHT, {}, 0)


@pytest.mark.parametrize(
    ("text", "field", "schema", "wrong", "right"),
    [
        ("Gross 1,000 and net 850.", "pay", {**NUMBER, "description": "Net"}, 1000, 850),
        ("A table for 4, sorry, make it 6.", "guests", NUMBER, 4, 6),
        ("We pay 14 000 zł.", "salary_usd", NUMBER, 14_000, None),
        ("No Java needed.", "skills", STRINGS, ["Java"], []),
        ("Rent 900, deposit 1800.", "rent", NUMBER, None, 900),
    ],
)
def test_the_reader_is_shown_a_wrong_value_beside_its_text_and_field(
    text, field, schema, wrong, right
):
    model = Proofread({field: wrong}, wrong=(wrong,))
    row = extractor({field: schema}).extract(subject(text), model, SecondReading(is_drawn=True))
    (entry,) = model.read
    assert (entry["source"], entry["values"]) == (f"text: {text}", [["v1", field, wrong]])
    assert schema.get("description", field) in entry["context"]
    assert "proofread" in doubts(row)[field]

    model = Proofread({field: wrong}, {field: right}, wrong=(wrong,))
    row = extractor({field: schema}).extract(subject(text), model, SecondReading(is_drawn=True))
    assert (values(row), doubts(row)) == ({field: right}, {})


QUOTED = {"guests": 12, "quotes": {"guests": "tosina"}}
FINNISH = subject("Meitä on tosina.", "fi")


@pytest.mark.parametrize(
    ("options", "reading", "readings"),
    [
        ({}, SecondReading(), 1),
        ({"proofread": 0.001}, SecondReading(is_preview=True), 1),
        ({}, SecondReading(is_preview=True), 0),
        ({"proofread": 0}, SecondReading(), 0),
    ],
)
def test_a_quoted_value_is_read_whatever_the_sample_unless_reading_is_off(
    options, reading, readings
):
    model = Proofread({"guests": 12}, QUOTED)
    row = extractor({"guests": NUMBER}, **options).extract(FINNISH, model, reading)
    assert (doubts(row), len(model.read)) == ({"guests": ["derived"]}, readings)


def test_a_quoted_value_is_refused_if_the_reader_objects_and_kept_if_it_fails():
    extraction = extractor({"guests": NUMBER}, forbidden={"mail": {"pattern": r"\w@\w"}})
    objecting = Proofread({"guests": 12}, QUOTED, wrong=(12,), reason="kai@lets.test")
    findings = parked(extraction, FINNISH, objecting).findings
    assert (findings[0].code, "@" in repr(findings)) == ("proofread", False)
    failing = Proofread({"guests": 12}, QUOTED, failing=Retry("timeout", "Slow."))
    assert doubts(extraction.extract(FINNISH, failing)) == {"guests": ["derived"]}


def test_the_proofreader_sees_the_text_the_choices_and_the_instructions():
    model = Proofread(RIGHT)
    row = proofreading(instructions="Rent is monthly.").extract(TEXT, model)
    (entry,) = model.read
    assert "deposit 1800" in entry["source"]
    assert '["room","flat"]' in entry["context"]
    assert "Rent is monthly." in entry["context"]
    assert (row.repaired, len(model.requests)) == (False, 1)


def test_a_doubt_and_a_finding_share_the_one_repair():
    model = Proofread(WRONG_KIND | {"rent": 75}, WRONG_KIND | {"rent": 1800}, wrong=("flat", 1800))
    row = proofreading().extract(TEXT, model)
    faults, _, questions = model.last_message.partition("Check these")
    assert "rent:" in faults
    assert "kind:" in questions
    assert (list(doubts(row)), len(model.requests)) == (["rent", "deposit", "kind"], 2)


@pytest.mark.parametrize(
    "repair",
    [
        RIGHT | {"rent": 75},
        RIGHT | {"kind": "castle"},
        RIGHT | {"rent": 1800, "deposit": 900},
        StopReason.UNREADABLE,
        StopReason.CUT_OFF,
        Park("refused", "No."),
        Retry("timeout", "Slow."),
    ],
    ids=str,
)
def test_a_repair_that_makes_a_doubted_row_worse_leaves_the_first_answer(repair):
    model = Proofread(WRONG_KIND, repair)
    row = proofreading(checks=["rent < deposit"]).extract(TEXT, model)
    assert (values(row), doubts(row)) == (WRONG_KIND, {"kind": ["proofread"]})
    assert len(model.requests) == 2


def test_a_doubted_field_that_the_repair_breaks_does_not_undo_its_correction_of_another():
    model = Proofread(WRONG_KIND | {"rent": 75}, RIGHT | {"kind": "castle"})
    row = proofreading().extract(TEXT, model)
    assert (values(row), doubts(row)) == (WRONG_KIND, {"kind": ["proofread"]})


def test_a_repair_that_must_wait_waits():
    with pytest.raises(Wait):
        proofreading().extract(TEXT, Proofread(WRONG_KIND, Wait("throttled", "Later.")))


def test_on_doubt_fail_stores_nothing_doubted():
    park = parked(proofreading(on_doubt="fail"), TEXT, Proofread(WRONG_KIND))
    assert [(finding.code, finding.field) for finding in park.findings] == [("proofread", "kind")]


def test_a_row_whose_proofreading_failed_is_stored_and_says_so():
    model = Proofread(RIGHT, failing=Retry("timeout", "Slow."))
    row = proofreading().extract(TEXT, model)
    assert doubts(row) == {name: ["not_proofread"] for name in RIGHT}


@pytest.mark.parametrize("error", [Retry("timeout", "Slow."), Park("refused", "No.")])
def test_on_doubt_fail_stores_no_row_whose_proofreading_failed(error):
    with pytest.raises(type(error)):
        proofreading(on_doubt="fail").extract(TEXT, Proofread(RIGHT, failing=error))


def test_a_clamped_score_is_stored_with_a_doubt_and_no_second_call():
    model = Script({"rating": 7})
    row = extractor({"rating": {"type": "integer", "minimum": 1, "maximum": 5}}).extract(
        TEXT, model
    )
    assert (values(row), list(doubts(row)), len(model.requests)) == ({"rating": 5}, ["rating"], 1)


@pytest.mark.parametrize(
    ("schema", "first", "second", "candidate"),
    [
        (NUMBER, 10_800, None, 10_800),
        ({"type": "array", "items": NUMBER}, [900, 10_800], [900], [10_800]),
        (record_of(a=NUMBER, b=NUMBER), {"a": 900, "b": 10_800}, {"a": 900}, {"b": 10_800}),
    ],
)
def test_a_withdrawn_value_leaves_its_reason_and_candidate(schema, first, second, candidate):
    row = extractor({"x": schema}).extract(TEXT, Script({"x": first}, {"x": second}))
    stored = row.values["x"]
    assert (stored.value, stored.notes["candidate"]) == (second, candidate)
    assert "10800" in stored.notes["reason"]


def test_a_value_that_is_corrected_leaves_no_candidate():
    row = extractor({"x": NUMBER}).extract(TEXT, Script({"x": 75}, {"x": 900}))
    assert row.values["x"].notes.keys() == {"evidence"}


def test_forbidden_content_does_not_stay_as_a_candidate_or_in_a_doubt():
    extraction = extractor(
        FIELDS | {"contact": STRINGS}, proofread=1, forbidden={"mail": {"pattern": r"\w@\w"}}
    )
    model = Proofread(
        WRONG_KIND | {"contact": ["kai@lets.test"]}, WRONG_KIND, reason="kai@lets.test"
    )
    row = extraction.extract(TEXT, model)
    assert "withdrawn" in row.values["contact"].notes["reason"]
    assert doubts(row) == {"kind": ["proofread"]}
    assert "@" not in repr(row)
