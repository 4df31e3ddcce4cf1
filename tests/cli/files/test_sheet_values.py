"""Dates, error cells, language columns and repeated ids, in any sheet."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline_cli.files import ReadOptions, SheetType, read_saves
from glossline_cli.files.columns import Columns
from tests.support.cli import write_lines

JOB = SheetType(
    ["title", "steps[]"],
    ["title_fr"],
    {"date": ["string"], "time": ["string"], "date-time": ["string"], "rate": ["number"]},
    ["de", "pl", "uz-Cyrl", "fil"],
    {name: name for name in ("date", "time", "date-time")},
)


def fields(row, **options):
    return Columns(ReadOptions(type="job", types={"job": JOB}, **options)).save(row)["fields"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2027-03-14", " 2027/3/14", "14/03/2027", "3/14/2027", "14.3.2027", "14. 03. 2027."),
        *("46460", "46460.0", "20270314", "14 March 2027", "Mar 14, 2027", "14-Mar-2027"),
        *("Sunday, March 14, 2027", "14. März 2027", "2027年3月14日", "2027-03-14 00:00:00"),
        "3/14/2027 9:00 AM",
    ],
)
def test_a_date_with_one_meaning_becomes_iso(cell):
    assert fields({"date": cell}) == {"date": "2027-03-14"}


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("date-time", "14/03/2027 9:30 pm", "2027-03-14T21:30:00Z"),
        ("date-time", "2027-03-14 09:30:00+05:00", "2027-03-14T09:30:00+05:00"),
        ("date-time", "2027-03-14T09:30", "2027-03-14T09:30:00Z"),
        ("date-time", "46460.75", "2027-03-14T18:00:00Z"),
        ("time", "12:05 AM", "00:05:00"),
    ],
)
def test_times_become_iso(column, cell, value):
    assert fields({column: cell}) == {column: value}


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("date", "03/04/2027", "ambiguous; write 2027-03-04 or 2027-04-03, or use --date-order"),
        ("date", "14/03/27", "four digits"),
        *(("date", cell, "not a date") for cell in ("2027", "31/02/2027", "14 March", "9:00")),
        ("date", "before 14/03/2027", "not a date"),
        ("date", "3 to 5 June 2027", "ambiguous"),
        ("time", "25:00", "not a time"),
        ("rate", "15%", "ambiguous; write 15 or 0.15"),
    ],
)
def test_a_cell_without_one_meaning_is_an_error(column, cell, message):
    with pytest.raises(ValueError, match=f"column '{column}'.*{message}"):
        fields({column: cell})


@given(st.dates().filter(lambda day: day.year >= 1000), st.sampled_from("./-"))
def test_a_date_order_settles_every_date(day, mark):
    for order, parts in (("dmy", (day.day, day.month)), ("mdy", (day.month, day.day))):
        cell = mark.join(map(str, (*parts, day.year)))
        assert fields({"date": cell}, date_order=order) == {"date": day.isoformat()}


@pytest.mark.parametrize("column", ["title.de", "id", "rate", "date", "note", "tags:json"])
@pytest.mark.parametrize("cell", ["#N/A", " #REF! ", "#DIV/0!", "#WERT!", "Err:502", "########"])
def test_a_spreadsheets_error_is_no_value(column, cell):
    with pytest.raises(ValueError, match=f"column '{column}'.* is a spreadsheet's error"):
        fields({column: cell})


@pytest.mark.parametrize("cell", ["#1", "#sale!", "N/A", "#N/A means missing", "'#N/A"])
def test_text_that_resembles_an_error_is_text(cell):
    assert fields({"title": cell}) == {"title": cell.lstrip("'")}


@pytest.mark.parametrize(
    ("header", "language"),
    [
        *((header, "de") for header in ("title_de", "Title DE", "title-de", "titleDe", "de_title")),
        *((header, "pl") for header in ("title (pl)", "title[pl]", "Title (Polish)", "title:pl")),
        ("title_uz_cyrl", "uz_Cyrl"),
        ("title (pt-br)", "pt-BR"),
        ("title_fil", "fil"),
        ("Title - Deutsch", "de"),
    ],
)
def test_a_language_beside_a_field_is_a_translation(header, language):
    assert fields({"title": "Baker", header: "x"}) == {"title": {"en": "Baker", language: "x"}}


def test_a_language_beside_a_leaf_is_a_translation():
    row = {"steps:json": '["Stir"]', "steps[0] (de)": "Rühren"}
    assert fields(row) == {"steps": [{"en": "Stir", "de": "Rühren"}]}


@pytest.mark.parametrize(
    "header", ["title_id", "title_no", "title_new", "title (old)", "title_fr", "note_de"]
)
def test_other_words_and_configured_names_stay_fields(header):
    assert fields({header: "x"}) == {header: "x"}


def test_a_repeated_id_is_noted_unless_it_is_plainly_meant(tmp_path):
    rows = ["a,,", "b,1,", "b,2,", "a,,true", "a,,", "b,2,"]
    path = write_lines(tmp_path / "jobs.csv", "id,source_version,save.partial", *rows)
    notes = {line.number: line.note for line in read_saves(path, ReadOptions(type="job"))}
    assert {number: note for number, note in notes.items() if note} == {
        6: "job/a is also on line 5; the later line replaces it",
        7: "job/b is also on line 4; the later line replaces it",
    }


@pytest.mark.parametrize("command", [["run"], ["import", "--yes"]])
def test_the_commands_read_a_sheet_by_the_configuration(glossline, command):
    assert glossline("init").code == 0
    rows = ["type,id,title,title_de,start_date", "job,1,Cook,,", "job,1,Baker,Bäcker,14/03/2027"]
    outcome = glossline(*command, write_lines(Path("jobs.csv"), *rows))
    assert (outcome.code, outcome.err.count("line 3: job/1 is also on line 2")) == (0, 1)
    [record] = glossline("get", "job", "1", "--json").lines
    assert record["fields"]["start_date"] == "2027-03-14"
    assert record["fields"]["title"]["de"] == "Bäcker"
