"""What the model is told, and what is never sent to it."""

import base64
from dataclasses import replace
from email.message import EmailMessage

import pytest

from glossline.errors import BadConfig
from glossline.extraction.row import Subject
from tests.support.extraction import (
    DATE,
    NUMBER,
    STRING,
    Script,
    doubts,
    example_extractor,
    extractor,
    parked,
    record_of,
    subject,
    values,
)

PAGE = '<main><p>Tiler wanted.</p><a href="https://work.test/Apply/52">Write to us</a></main>'
SCAN = b"%PDF-1.7\n" + bytes(range(256))


def first_request(extraction, record):
    model = Script(dict.fromkeys(extraction.fields))
    extraction.extract(record, model)
    return model.requests[0]


def task_of(system, name):
    """The first word of the instruction that lists a field."""
    lines = (line for line in system.splitlines() if name in line.rpartition(": ")[2])
    return next(lines, "Copy").split()[0]


def test_each_field_is_named_under_what_the_model_should_do_with_it():
    model = Script({"keep": True}, {"category": "other"})
    example_extractor("jobs").extract(Subject({"title": "Tiler"}, "en", {}), model)
    tasks = [task_of(model.requests[1].system, name) for name in ("clarity", "seniority", "team")]
    assert tasks == ["Copy", "Choose", "Copy"]


def test_a_unit_is_named_for_a_nested_field():
    extraction = extractor({"box": record_of(load=NUMBER)}, fields={"box.load": {"unit": "kg"}})
    assert "box.load to kg" in first_request(extraction, subject("A box")).system


def test_instructions_and_examples_are_in_the_system_prompt():
    example = {"text": "Pay is 12 an hour", "values": {"pay": 12}}
    fields = {"pay": NUMBER, "city": STRING}
    extraction = extractor(fields, instructions="Pay is gross.", examples=[example])
    system = first_request(extraction, subject("A job")).system
    assert "Pay is gross." in system
    assert system.endswith('Text: "Pay is 12 an hour"\nAnswer: {"pay":12,"city":null}')


@pytest.mark.parametrize(
    ("example", "key", "cause"),
    [
        ({"values": {"low": "two"}}, "values", "must be of type number"),
        ({"values": {"low": 1, "wage": 2}}, "values", "wage: is not a field"),
        ({"values": {"high": 2}}, "values", "low: is required"),
        ({"values": {"low": 3, "high": 2}}, "values", "low <= high must hold"),
        ({"values": {"low": 1}, "text": {"body": "1"}}, "text", "not one of the `from` fields"),
    ],
)
def test_an_example_must_be_a_row_that_could_be_stored(example, key, cause):
    schema = record_of(low=NUMBER, high=NUMBER) | {"required": ["low"]}
    with pytest.raises(BadConfig, match=cause) as caught:
        extractor({}, schema=schema, checks=["low <= high"], examples=[{"text": "x"} | example])
    assert caught.value.key == f"examples.0.{key}"


@pytest.mark.parametrize("written_at", ["2027-05-14", "2027-05-14T23:30:00-05:00"])
def test_the_model_is_told_when_the_text_was_written_but_not_in_the_cached_prompt(written_at):
    record = replace(subject("It comes tomorrow."), written_at=written_at)
    request = first_request(extractor({"due": DATE}), record)
    assert request.messages[0].text.endswith(f"written on Friday {written_at}.")
    assert "2027" not in request.system


@pytest.mark.parametrize(
    ("name", "schema", "is_sent"),
    [
        ("apply", STRING | {"format": "uri"}, True),
        ("applyUrl", STRING, True),
        ("apply", STRING | {"description": "The link to the form"}, True),
        ("hourly", STRING, False),
        ("link_count", NUMBER, False),
    ],
)
def test_links_are_sent_only_if_the_schema_asks_for_an_address(name, schema, is_sent):
    request = first_request(extractor({name: schema}, "html"), subject(PAGE))
    assert ("https://work.test/Apply/52" in request.messages[0].text) == is_sent


def test_the_address_of_a_link_is_stored():
    answer = {"apply": "https://work.test/Apply/52"}
    row = extractor({"apply": STRING | {"format": "uri"}}, "html").extract(
        subject(PAGE), Script(answer)
    )
    assert (values(row), doubts(row), row.repaired) == (answer, {}, False)


def mail_with_attachment():
    mail = EmailMessage()
    mail.set_content("Please find the bill attached. " * 20)
    mail.add_attachment(SCAN, maintype="application", subtype="pdf", filename="bill.pdf")
    return mail


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (base64.b64encode(SCAN).decode(), "base64"),
        (base64.encodebytes(SCAN).decode(), "base64"),
        (base64.urlsafe_b64encode(SCAN).decode(), "base64"),
        ("data:image/png;base64,iVBORw0K", "base64"),
        ("s3://scans/2027/bill 4", "address"),
        (" https://files.test/bill.PDF?signature=4f\n", "address"),
        ("C:\\My scans\\bill.tiff", "address"),
        ({"name": "bill.pdf", "data": base64.b64encode(SCAN).decode()}, "base64"),
        (f'[{{"file": {{"content": "{base64.b64encode(SCAN).decode()}"}}}}]', "base64"),
        (mail_with_attachment().as_string(), "e-mail"),
        (mail_with_attachment().as_string().replace("\n", "\r\n"), "e-mail"),
        (["a.pdf"], "address"),
        (["scans/a.pdf", "bill of May.png"], "address"),
        ([{"path": "scans/a.pdf"}], "address"),
        ("a.pdf\nb.pdf", "address"),
    ],
    ids=range(15),
)
def test_a_file_in_place_of_its_text_fails_before_any_call(text, cause):
    model = Script()
    extraction = extractor({"total": NUMBER}, **{"from": ["title", "text"]})
    park = parked(extraction, subject(text, title="Bill 4"), model)
    assert (park.code, model.requests) == ("not_text", [])
    assert park.message.startswith("text holds")
    assert cause in park.message


def test_a_page_address_alone_is_not_text():
    record = subject("https://files.test/d/81f2/view")
    assert parked(extractor({"total": NUMBER}), record, Script()).code == "not_text"


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "See bill.pdf"},
        {"text": "ACGT" * 50},
        {"text": "Subject: Bill\nContent-Transfer-Encoding: 7bit\n\nTotal\n40 EUR"},
        {"text": ["The total is 40 EUR.", "bill.pdf"]},
        {"text": {"note": "The total is 40 EUR. " * 10, "signature": "aB3d" * 22}},
        {"text": "[Urgent] the total is 40 EUR"},
        {"text": "Oak\nAsh\nElm2\n" * 30},
        {"title": "https://shop.test/saw", "text": "A saw"},
        {"title": "bill.pdf", "text": "The total of this bill is due next week. " * 4},
    ],
)
def test_text_that_only_resembles_a_file_is_read(fields):
    extraction = extractor({"total": NUMBER}, **{"from": ["title", "text"]})
    assert first_request(extraction, Subject(fields, "en", {})).purpose == "extract"


def test_a_value_that_comes_from_an_example_and_not_the_text_is_not_stored_unmarked():
    example = {"text": "Call Dr. Imre Vasko", "values": {"vet": "Dr. Imre Vasko"}}
    extraction = extractor({"vet": STRING}, examples=[example])
    row = extraction.extract(subject("The cat is well."), Script(example["values"]))
    assert list(doubts(row)) == ["vet"]


def test_a_relative_date_counts_from_written_at():
    record = replace(subject("It comes tomorrow."), written_at="2027-05-14")
    row = extractor({"due": DATE}).extract(record, Script({"due": "2027-05-15"}))
    assert (values(row), row.repaired) == ({"due": "2027-05-15"}, False)
