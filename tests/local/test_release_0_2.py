"""tests/fixtures/project-0.2 was written by Glossline 0.2, and must never be edited.

Its records have lists with corrections: current, stale, on twins and set aside. `items.json` has
the same records as DynamoDB holds them.
"""

import json
from pathlib import Path

import pytest

from glossline.aws.record_item import from_record_item
from glossline.records.view import view
from tests.support.cli import write_lines
from tests.support.releases import holds, unpack_project


@pytest.fixture(autouse=True)
def before(glossline):
    unpack_project("project-0.2")
    return json.loads(Path("as-read-by-0.2.json").read_text("utf-8"))["records"]


def saved(glossline, id, **fields):
    save = {"type": "dish", "id": id, "fields": fields}
    return glossline("run", write_lines(Path("save.jsonl"), save)).lines[0]


def german(items, member=None):
    return [(item[member] if member else item)["de"] for item in items]


def test_the_state_and_the_tables_items_open_whole(glossline, before):
    items = json.loads(Path("items.json").read_text("utf-8"))
    assert holds(glossline("export").lines, before)
    assert holds([view(from_record_item(item, pytest.fail)) for item in items], before)


def test_corrections_stay_with_their_items_and_those_set_aside_return(glossline):
    fields = saved(
        glossline,
        "lists",
        steps=["Slice the red onions", "Contains peanuts"],
        sizes=[{"label": "Large", "of": of} for of in ("bowl", "cup")],
        variants=[{"sku": "b", "name": "Green"}],
    )["fields"]
    assert german(fields["steps"]) == ["Zwiebeln schneiden", "Enthält Erdnüsse"]
    assert german(fields["sizes"], "label").index("Riesig") == 1
    assert german(fields["variants"], "name") == ["Grün"]
    assert saved(glossline, "no-title", title="Stew")["fields"]["title"]["de"] == "Eintopf"


def test_a_set_aside_correction_is_released_by_the_id_that_get_shows(glossline):
    [record] = glossline("get", "dish", "lists", "--json").lines
    first, *others = record["set_aside"]
    assert f"set aside: {first['id']}" in glossline("get", "dish", "lists").out
    [record] = glossline("release", "dish", "lists", "--set-aside", first["id"], "--json").lines
    assert record["set_aside"] == others


def test_an_old_correction_starts_the_history_and_can_be_put_back(glossline):
    cell = ("dish", "lists", "title", "--language", "de")
    glossline("correct", *cell, "Brühe", "--editor", "agency")
    new, old = glossline("history", *cell, "--json").lines
    assert (new["value"], new["by"], new["current"]) == ("Brühe", "agency (local)", True)
    assert (old["value"], old["by"], old["at"]) == ("Suppe", "desk (local)", None)

    [record] = glossline("history", *cell, "--put-back", str(old["change"]), "--json").lines
    assert record["fields"]["title"]["de"] == "Suppe"
    assert glossline("history", "dish", "lists", "--purge", "--json").lines == [{"cells": 1}]
    assert "Brühe" not in glossline("history", *cell).out


def test_the_lock_file_still_says_whose_each_text_is(glossline):
    command = ("translate", "locales/en.json", "--to", "de,fr", "--write-mock")
    files = {path: path.read_bytes() for path in Path("locales").iterdir()}
    assert "nothing to fill" in glossline(*command).err
    assert {path: path.read_bytes() for path in files} == files

    source = Path("locales/en.json")
    source.write_text(source.read_text().replace("Basket", "Cart").replace("Welcome", "Hello"))
    glossline(*command)
    now = json.loads(Path("locales/de.json").read_text("utf-8"))
    assert now["basket"] == "Warenkorb"
    assert now["greeting"] != json.loads(files[Path("locales/de.json")])["greeting"]
