"""Leaves in the commands and in exports."""

import csv
import json
from pathlib import Path

import pytest

from glossline_cli.api.target import opened
from glossline_cli.files import read_saves
from glossline_cli.files.columns import Columns, ReadOptions, SheetType
from glossline_cli.options import Sheet, Where
from tests.support.cli import write_lines
from tests.support.nested import FIELDS, dish, prosemirror

SOUP = dish(
    title="Onion soup",
    seo={"title": "The best soup", "slug": "soup"},
    steps=["Slice the onions", "=Stir well", "Slice the onions"],
    body=prosemirror(),
)


def configure(fields):
    types = {"label": {"translate": {"fields": fields, "languages": ["de"]}}}
    Path("glossline.yaml").write_text(json.dumps({"types": types}))


@pytest.fixture
def filled(glossline):
    configure(FIELDS)
    [record] = glossline("run", write_lines(Path("in.jsonl"), SOUP)).lines
    return record


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_an_export_reads_back_the_same(glossline, filled, name):
    assert glossline("export", "--out", name).code == 0
    with opened(Where()) as target:
        [line] = read_saves(Path(name), target.read_options(Sheet()))
    [again] = glossline("run", name, "--state", "elsewhere").lines
    assert line.body["fields"] == again["fields"] == filled["fields"]
    assert {by["de"]["owner"] for by in again["provenance"].values()} == {"model"}


def test_a_sheet_has_a_column_for_each_leaf_and_language(glossline, filled):
    [row] = csv.DictReader(glossline("export", "--format", "csv").out.splitlines())
    assert row["steps[0].de"] == filled["fields"]["steps"][0]["de"]
    assert (row["steps[1].en"], row["steps:json"]) == ("'=Stir well", "[null, null, null]")


def test_a_leafs_column_needs_its_field_unless_it_is_a_field_itself():
    columns = Columns(ReadOptions(type="label", types={"label": SheetType(FIELDS)}))
    assert columns.save({"seo.title": "Soup"})["fields"] == {"seo.title": "Soup"}
    row = {"steps:json": '["Stir"]', "steps[0].de": "Rühren"}
    assert columns.save(row)["fields"] == {"steps": [{"en": "Stir", "de": "Rühren"}]}
    with pytest.raises(ValueError, match="steps:json"):
        columns.save({"steps[0].de": "Rühren"})


def test_commands_name_a_leaf_by_its_path(glossline, filled):
    corrected = glossline("correct", "label", "1", "steps[2]", "Zwiebeln schneiden", "-l", "de")
    [line] = [line for line in corrected.out.splitlines() if "editor" in line]
    assert line.split()[:2] == ["steps[2]", "de"]


@pytest.mark.parametrize("fields", [["steps[]label"], ["steps[*]"], {"seo.title": {"key": "id"}}])
def test_a_mistaken_path_is_refused(glossline, fields):
    configure(fields)
    outcome = glossline("run", write_lines(Path("in.jsonl"), SOUP))
    assert outcome.code
    assert "path" in outcome.err
