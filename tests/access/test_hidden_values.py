"""A translator sees the texts of nested and extracted fields, and nothing that lies beside them."""

import json

import pytest

from tests.access.callers import BOUND, signed_in
from tests.support.stack import job, refusal, with_type

TEXT = {"type": "string"}
SCHEMA = {
    "type": "object",
    "properties": {
        "summary": TEXT,
        "seo": {"type": "object", "properties": {"heading": TEXT, "margin": TEXT}},
    },
}
DESCRIPTION = "Summary: Fresh bread\nHeading: Bakers wanted\nMargin: confidential"
VARIANTS = [{"cost": "confidential"}, {"name": "Night shift", "cost": "confidential"}]


@pytest.fixture
def german(stack):
    translate = {"fields": ["title", "summary", "seo.heading", "variants[].name"]}
    stack.deploy(BOUND | with_type("job", translate=translate, extract={"schema": SCHEMA}))
    return signed_in(stack, "german")


def test_a_nested_field_shows_only_its_texts(stack, german):
    stack.fill(job(description=DESCRIPTION, variants=VARIANTS))
    assert stack.record("job")["fields"]["seo"]["margin"] == "confidential"

    record = german.get("job", "1").as_json()
    cells = [cell.as_json() for cell in german.review_cells("job", "*")]
    assert "confidential" not in json.dumps([record, cells])
    assert set(record["fields"]["seo"]["heading"]) == {"en", "de"}
    assert record["fields"]["variants"][1]["name"]["en"] == "Night shift"
    names = {"title", "summary", "seo.heading", "variants[1].name"}
    assert {cell["field"] for cell in cells} == names
    assert list(german.list("job", search="confidential")) == []
    assert german.review_progress("job").extracted is None
    history = {"query": {"field": "seo"}, "type": "job", "id": "1"}
    assert refusal(german.call, "GET", "/history/{type}/{id}", **history)[0] in (400, 404)


def test_a_text_in_a_nested_field_can_be_corrected(stack, german):
    stack.fill(job(description=DESCRIPTION, variants=VARIANTS))
    cells = list(german.review_cells("job", "de"))
    outcomes = german.review("job", [cell.decision("correct", value="Brot") for cell in cells])
    assert [outcome.status for outcome in outcomes] == [200] * 4
    assert stack.record("job")["fields"]["variants"][0] == VARIANTS[0]


def test_a_refused_decision_shows_no_extracted_value_or_its_sources(stack, german):
    stack.fill(job(description=DESCRIPTION, save={"base_language": "de"}))
    version = stack.stored("job").version
    approval = {"id": "1", "field": "summary", "language": "de", "action": "approve"}
    [outcome] = german.review("job", [{**approval, "version": version}])
    assert (outcome.status, outcome.cell) == (403, None)


def test_the_page_shows_a_nested_field_while_it_is_extracted_again(
    stack, german, provider, visitor
):
    provider.claims["groups"] = ["german"]
    visitor.sign_in()
    stack.fill(job(description=DESCRIPTION, variants=VARIANTS))
    stack.save(job(description="Margin: confidential", variants=VARIANTS))
    for _ in range(2):  # While it is pending, and when the heading is gone.
        page = visitor.get("/record?type=job&id=1").text
        assert ("Night shift" in page, "confidential" in page) == (True, False)
        stack.drain()
