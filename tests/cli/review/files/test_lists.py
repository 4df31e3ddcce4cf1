"""A workbook has a list of plain values as the review page has it: one item a line."""

from pathlib import Path

import pytest
import yaml
from openpyxl import load_workbook

from glossline_cli.review.files import workbook
from tests.cli.review.files.test_round_trip import edit, outcomes
from tests.support.cli import write_lines
from tests.support.stack import job

ITEMS = {
    "skills": {"type": "string"},
    "rates": {"type": "number"},
    "shifts": {"type": "string", "enum": ["day", "night"]},
}


@pytest.fixture
def export(glossline):
    lists = {name: {"type": "array", "items": items} for name, items in ITEMS.items()}
    extract = {"from": ["description"], "schema": {"type": "object", "properties": lists}}
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": {"job": {"extract": extract}}}))

    def cells(**supplied):
        body = job()
        body["fields"] |= supplied
        glossline("run", write_lines(Path("ad.jsonl"), body))
        assert glossline("queue", "job", "--out", "job.xlsx").code == 0
        _, header, *rows = load_workbook("job.xlsx").active.values
        return {row[header.index("field")]: row[header.index("value")] for row in rows}

    return cells


def corrected(glossline):
    cells = glossline("queue", "job", "--json").lines
    return {cell["field"]: cell["value"] for cell in cells if cell["state"] == "corrected"}


@pytest.mark.parametrize(
    ("field", "value", "text"),
    [
        ("skills", ["Go, Rust", "SQL"], "Go, Rust\nSQL"),
        ("skills", ["=1", "#N/A"], "=1\n#N/A"),
        ("skills", ["[1]"], '["[1]"]'),
        ("skills", ["a\nb", " c"], '["a\\nb", " c"]'),
        ("rates", [1.234, 5], "1.2340\n5"),
        ("shifts", ["night", "day"], "night\nday"),
    ],
)
def test_an_untouched_list_is_never_a_correction(glossline, export, field, value, text):
    assert export(**{field: value})[field] == text
    assert glossline("apply-review", "job.xlsx", "--approve-unchanged").code == 0
    assert corrected(glossline) == {}


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ("skills", " Go \r\n\r\nC, SQL\n", ["Go", "C, SQL"]),
        ("skills", '["Go", "C"]', ["Go", "C"]),
        ("skills", "[]", []),
        ("skills", '["Go","SQL"]', None),
        ("skills", "Go \n\nSQL", None),
        ("rates", "80 000\n1,5", [80000, 1.5]),
        ("rates", 1.234, [1.234]),
        ("shifts", "Night\nday", ["night", "day"]),
    ],
)
@pytest.mark.parametrize("as_json", [False, True])
def test_lines_and_json_are_read(glossline, export, monkeypatch, field, typed, value, as_json):
    if as_json:
        monkeypatch.setattr(workbook, "list_control", lambda cell, summary: None)
    export(skills=["Go", "SQL"], rates=[1], shifts=["day"])
    edit("job.xlsx", {field: {"value": typed}}, by="field")
    assert glossline("apply-review", "job.xlsx").code == 0
    assert corrected(glossline) == ({} if value is None else {field: value})
    assert glossline("apply-review", "job.xlsx").err == "3 unchanged.\n"


def test_a_models_list_is_approved_as_it_is_and_an_empty_list_is_no_empty_cell(glossline, export):
    export()
    glossline("correct", "job", "1", "rates", "[]")
    assert export()["rates"] == "[]"
    edit("job.xlsx", {"skills": {"approve": "x"}}, by="field")
    assert glossline("apply-review", "job.xlsx").err == "1 approved, 2 unchanged.\n"


def test_an_unclear_list_is_refused(glossline, export):
    export()
    edit("job.xlsx", {"skills": {"value": '["Go",'}, "rates": {"value": "1\n80.000"}}, by="field")
    found = outcomes(glossline("apply-review", "job.xlsx", "--json"))
    assert "not valid JSON" in found["job/1 skills"]
    assert "80.000 is ambiguous" in found["job/1 rates"]
