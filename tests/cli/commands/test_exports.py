"""An export, taken to another state."""

from pathlib import Path

import pytest
import yaml
from openpyxl import load_workbook

from tests.support.cli import write_lines
from tests.support.stack import SETTINGS, job, label

ELSEWHERE = ("--state", "elsewhere")


@pytest.fixture(autouse=True)
def reviewed(glossline):
    """Label 1 holds a copy of the correction in label 2, which an export lists after it."""
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": SETTINGS["types"]}))
    glossline("run", write_lines(Path("first.jsonl"), job(), label("Basket", "2")))
    glossline("correct", "label", "2", "text", "Korb", "-l", "de")
    glossline("approve", "job", "1", "seniority")
    glossline("run", write_lines(Path("more.jsonl"), label("Basket", "1", languages=["de", "ar"])))


def records(glossline, *where):
    return [{**record, "version": None} for record in glossline("export", *where).lines]


def test_a_restored_state_exports_the_same_and_has_paid_nothing(glossline, monkeypatch):
    monkeypatch.setattr("glossline_cli.imports.batches._REQUEST_BYTES", 1)
    glossline("export", "--out", "all.jsonl")
    first = glossline("import", "all.jsonl", "--restore", *ELSEWHERE)
    again = glossline("import", "all.jsonl", "--restore", *ELSEWHERE)

    assert (first.code, first.out) == (0, "3 saved, 0 ignored, 0 refused.\n")
    assert (again.code, again.out) == (0, "0 saved, 3 ignored, 0 refused.\n")
    assert records(glossline, *ELSEWHERE) == records(glossline)
    assert ("0 calls" in first.err, "--restore" in first.err) == (True, False)
    assert glossline("usage", "--json", *ELSEWHERE).lines[0]["rows"] == []


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv", "all.xlsx"])
def test_a_plain_import_makes_no_machines_value_the_callers_and_points_to_restore(
    glossline, monkeypatch, name
):
    monkeypatch.setattr("glossline_cli.files.write._PROVENANCE_BYTES", 120)
    glossline("export", "--out", name)
    result = glossline("import", name, "--yes", *ELSEWHERE)

    assert (result.code, "--restore" in result.err) == (0, True)
    ad, _, corrected = (record["provenance"] for record in records(glossline, *ELSEWHERE))
    assert [corrected["text"][tag]["owner"] for tag in ("de", "fr")] == ["caller", "model"]
    assert {ad["seniority"]["owner"], ad["skills"]["owner"], ad["title"]["pl"]["owner"]} == {
        "model"
    }


def test_a_sheet_cannot_be_restored(glossline):
    glossline("export", "--out", "all.csv")
    result = glossline("import", "all.csv", "--restore", *ELSEWHERE)
    assert (result.code, "JSONL" in result.err) == (1, True)


def test_arabic_runs_right_to_left_in_both_kinds_of_workbook(glossline):
    def leftwards(path, skipped):
        header, first, *_ = list(load_workbook(path).active.iter_rows())[skipped:]
        pairs = zip(header, first, strict=True)
        return [name.value for name, cell in pairs if cell.alignment.readingOrder == 2]

    glossline("export", "--type", "label", "--out", "all.xlsx")
    for language in ("ar", "de"):
        glossline("queue", "label", "-l", language, "--out", f"{language}.xlsx")
    assert leftwards("all.xlsx", 0) == ["text.ar"]
    assert (leftwards("ar.xlsx", 1), leftwards("de.xlsx", 1)) == (["value"], [])


def test_every_value_of_an_exported_sheet_is_a_reference_for_a_comparison(glossline):
    glossline("export", "--type", "job", "--out", "jobs.csv")
    [report] = glossline("compare", "jobs.csv", "--model", "mock", "--json").lines
    assert {row["references"] for row in report["fields"] if row["field"] == "title"} == {1}
