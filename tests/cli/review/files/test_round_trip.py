import csv
import html
import io
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from glossline.contracts.review_replies import ReviewCell
from glossline.errors import Invalid
from glossline.text.values import digest
from glossline_cli.api.target import opened
from glossline_cli.files import ReadOptions
from glossline_cli.options import Sheet, Where
from glossline_cli.review.files import workbook, xliff
from glossline_cli.review.files.applying import apply_file
from glossline_cli.review.files.rows import Ref
from tests.support import nested
from tests.support.cli import write_lines
from tests.support.stack import JOB_SCHEMA, SETTINGS, job, label

SCHEMA = {
    **JOB_SCHEMA,
    "properties": {**JOB_SCHEMA["properties"], "start": {"type": "string", "format": "date"}},
}
TYPES = {**SETTINGS["types"], "job": {"extract": {"from": ["description"], "schema": SCHEMA}}}
TEXTS = {"007": "Basket", "a:b c": "Gate {door}", "3": "=Total", "4": "Bread & <b>salt</b>"}


@pytest.fixture
def filled(glossline):
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": TYPES}))

    def run(*bodies):
        assert glossline("run", write_lines(Path("records.jsonl"), *bodies)).code == 0

    run(job(), *(label(text, id) for id, text in TEXTS.items()))
    return run


@pytest.fixture
def cells(glossline):
    def by_place(type="label", language="de"):
        asked = ("--language", language) if language else ()
        lines = glossline("queue", type, *asked, "--json").lines
        return {c["id"] if language else c["field"]: (c["state"], c["value"]) for c in lines}

    return by_place


@pytest.fixture
def sheet(glossline, filled):
    assert glossline("queue", "label", "-l", "de", "--out", "de.xlsx").code == 0
    return Path("de.xlsx")


def edit(path, changes, by="id"):
    """As a reviewer would: `changes` gives new cells by column, for each row."""
    book = load_workbook(path)
    _, header, *rows = book.active.iter_rows()
    for row in rows:
        named = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for column, value in changes.get(named[by].value, {}).items():
            named[column].value = value
    book.save(path)


def outcomes(result):
    return {line["cell"]: line["message"] or line["outcome"] for line in result.lines}


def test_a_workbook_comes_back_as_approvals_and_corrections(glossline, sheet, cells):
    before = cells()
    edit(sheet, {"007": {"approve": " X"}, "a:b c": {"value": "Tor {door} "}})

    assert glossline("apply-review", sheet, "--dry-run").code == 0
    assert cells() == before
    result = glossline("apply-review", sheet, "--editor", "desk")

    assert (result.code, result.err) == (0, "1 approved, 1 corrected, 2 unchanged.\n")
    approved, corrected = ("approved", before["007"][1]), ("corrected", "Tor {door}")
    assert cells() == {**before, "007": approved, "a:b c": corrected}
    provenance = glossline("get", "label", "007", "--json").lines[0]["provenance"]
    assert provenance["text"]["de"]["approved"]["by"].startswith("desk")
    assert glossline("apply-review", sheet).err == "4 unchanged.\n"


def test_a_row_that_is_outdated_or_fails_a_check_is_reported_and_the_rest_applied(
    glossline, sheet, cells, filled
):
    changes = {"007": "Korb", "a:b c": "Tor", "3": "=Summe", "4": "Brot & <b>Salz</b>"}
    edit(sheet, {id: {"value": text} for id, text in changes.items() if id != "3"})
    edit(sheet, {"3": {"approve": "yes"}})
    filled(label("Trolley", "007"))
    glossline("correct", "label", "3", "text", "=Gesamt", "-l", "de")

    result = glossline("apply-review", sheet, "--json")

    found = outcomes(result)
    assert result.code == 1
    assert found["label/007 text de"] == "its source changed after the export"
    assert found["label/3 text de"] == "its value changed after the export"
    assert "{door}" in found["label/a:b c text de"]
    assert {id: state for id, (state, _) in cells().items()} == {
        "007": "unreviewed",
        "a:b c": "unreviewed",
        "3": "corrected",
        "4": "corrected",
    }
    assert cells()["3"][1] == "=Gesamt"


def test_an_emptied_value_needs_a_mark_and_an_unclear_mark_is_named(glossline, sheet, cells):
    emptied = {"007": {"value": None}, "3": {"value": None, "approve": "x"}}
    edit(sheet, {**emptied, "4": {"approve": "maybe"}})
    glossline("delete", "label", "a:b c")

    found = outcomes(glossline("apply-review", sheet, "--json", "--approve-unchanged"))

    assert "emptied" in found["label/007 text de"]
    assert "'maybe' under approve is unclear" in found[None]
    assert "gone" in found["label/a:b c text de"]
    assert (cells()["007"][0], cells()["3"]) == ("unreviewed", ("corrected", None))


def test_a_column_that_was_sorted_alone_applies_nothing(glossline, sheet, cells):
    before = cells()
    values = [value for _, value in before.values()]
    edit(sheet, {id: {"value": values[n - 1].lstrip("=")} for n, id in enumerate(before)})

    result = glossline("apply-review", sheet)

    assert (result.code, "sort and move only whole rows" in result.err) == (2, True)
    assert cells() == before


def test_rows_that_were_sorted_without_their_ref_are_not_applied(glossline, sheet, cells):
    before = cells()
    edit(sheet, {"007": {"id": "3", "value": "Summe"}, "3": {"id": "007", "value": "Korb"}})

    result = glossline("apply-review", sheet)

    assert (result.code, result.out.count("sort only whole rows, with ref")) == (1, 2)
    assert cells() == before


@pytest.mark.parametrize(
    ("change", "state"),
    [
        ({"language": "pl"}, "unreviewed"),
        ({"field": "title"}, "unreviewed"),
        ({"id": 7}, "corrected"),
        ({"id": "7E+00"}, "corrected"),
        ({"id": None, "field": None, "language": None}, "corrected"),
    ],
)
def test_a_row_is_applied_unless_it_names_another_cell(glossline, filled, cells, change, state):
    filled(label("Shelf", "7"))
    glossline("queue", "label", "-l", "de", "--out", "de.xlsx")
    edit("de.xlsx", {"007": {"value": "Korb", **change}})

    glossline("apply-review", "de.xlsx")

    assert (cells()["007"][0], cells()["7"][0]) == (state, "unreviewed")


@pytest.mark.parametrize("name", ["de.xlsx", "de.xlf"])
def test_a_file_offers_set_aside_texts_and_explains_tags(glossline, name):
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": nested.settings()["types"]}))

    def save(**fields):
        glossline("run", write_lines(Path("records.jsonl"), nested.dish(**fields)))

    save(steps=["Bake"], body=nested.prosemirror())
    glossline("correct", "label", "1", "steps[0]", "Backen", "-l", "de")
    sentence = glossline("queue", "label", "-l", "de", "--search", "hand", "--json").lines[0]
    text = sentence["value"].replace("</g1>", " bitte</g1>")
    assert glossline("correct", "label", "1", sentence["field"], text, "-l", "de").code == 0
    save(steps=["Bake slowly"], body=nested.prosemirror("https://example.com/new"))

    glossline("queue", "label", "-l", "de", "--out", name)

    is_workbook = name.endswith("xlsx")
    shown = str(list(load_workbook(name).active.values)) if is_workbook else Path(name).read_text()
    assert "Set aside, for “Bake”: Backen" in shown
    assert "Keep the tag g1: it is bold." in shown
    assert "bitte</g1>" in html.unescape(shown)


def test_a_csv_of_the_workbook_applies_alike_and_two_answers_for_a_cell_do_not(
    glossline, sheet, cells
):
    title, header, *rows = (list(row) for row in load_workbook(sheet).active.values)
    twice = [*rows[0][:4], "Korb", *rows[0][5:]]
    with Path("de.csv").open("w", encoding="utf-16", newline="") as out:
        shouted = [name.upper() for name in header]
        csv.writer(out, delimiter=";").writerows([title, [], shouted, *rows, [], twice, rows[1]])

    result = glossline("apply-review", "de.csv", "--encoding", "utf-16", "--approve-unchanged")

    assert result.err == "3 approved, 2 refused, 1 unchanged.\n"
    assert [state for state, _ in cells().values()] == ["unreviewed", *["approved"] * 3]


def test_extracted_values_are_read_as_in_a_sheet(glossline, filled, cells):
    assert glossline("queue", "job", "--out", "job.xlsx").code == 0
    typed = {"seniority": "Junior", "salary_min": "80.000", "start": "3 April 2027"}
    edit("job.xlsx", {field: {"value": text} for field, text in typed.items()}, by="field")

    found = outcomes(glossline("apply-review", "job.xlsx", "--json"))
    edit("job.xlsx", {"salary_min": {"value": "80 000"}}, by="field")
    assert glossline("apply-review", "job.xlsx").code == 0

    assert "80.000 is ambiguous" in found["job/1 salary_min"]
    values = {
        field: value for field, (state, value) in cells("job", None).items() if state == "corrected"
    }
    assert values == {"seniority": "junior", "salary_min": 80000, "start": "2027-04-03"}


def test_xliff_comes_back_by_its_states(glossline, filled, cells):
    assert glossline("queue", "label", "-l", "de", "--out", "de.xlf").code == 0
    head, *units = Path("de.xlf").read_text("utf-8").split("<trans-unit")
    assert 'source-language="en" target-language="de"' in head
    units[0] = units[0].replace("needs-review-translation", "final")
    units[1] = units[1].replace("needs-review-translation", "translated")
    units[2] = re.sub(r"(<target.*?>).*<", r"\1Brot &amp; &lt;b>Salz&lt;/b><", units[2])
    units[3] = re.sub(r"<target.*</target>", "<target/>", units[3])
    Path("de.xlf").write_text(
        "<trans-unit".join([head.replace('"de"', '"de-DE"'), *units]), "utf-8"
    )

    found = outcomes(glossline("apply-review", "de.xlf", "--json"))

    assert "emptied" in found["label/a:b c text de"]
    states = {id: state for id, (state, _) in cells().items()}
    assert states == {"007": "approved", "3": "unreviewed", "4": "corrected", "a:b c": "unreviewed"}
    assert cells()["4"][1] == "Brot & <b>Salz</b>"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("queue", "job", "--out", "job.xlf"), "XLIFF holds only translations"),
        (("queue", "label", "-l", "de", "--out", "de.pdf"), "workbook (.xlsx) or XLIFF"),
        (("queue", "label", "-l", "de", "--only", "failed", "--out", "de.xlf"), "queue is empty"),
        (("apply-review", "records.jsonl"), "is not a reviewer's file"),
    ],
)
def test_a_file_that_cannot_be_is_refused(glossline, filled, arguments, cause):
    result = glossline(*arguments)
    assert (result.code, cause in result.err) == (2, True)
    assert not [*Path().glob("*.xlf"), *Path().glob("*.pdf")]


def cell_of(id, text):
    blank = dict.fromkeys(("context", "max_length", "provenance", "remedy"))
    place = {"id": id, "field": "steps[0]", "language": "de", "version": 1, "base_language": "en"}
    texts = {"sources": {"steps[0]": text}, "value": text, "state": "unreviewed", "reasons": []}
    return ReviewCell(**blank, **place, **texts, shown={"item": "a1", "source": "b", "value": "c"})


_TEXT = st.text(st.sampled_from("a1 ='\"<&:%\r\n\t\x01#é😀_x"), min_size=1).filter(str.strip)


@given(_TEXT, _TEXT | st.sampled_from(["#N/A", "007", "_x000D_"]), st.booleans())
def test_an_untouched_row_is_never_a_correction(tmp_path_factory, id, text, as_xliff):
    cell, form, out = cell_of(id, text), xliff if as_xliff else workbook, io.BytesIO()
    if not form.fits(cell):
        assert "\x01" in text
        return
    form.write("label", [cell], out)
    (path := tmp_path_factory.getbasetemp() / "queue").write_bytes(out.getvalue())

    [row] = xliff.read(path) if as_xliff else workbook.read(path, ReadOptions())

    assert (row.ref[:4], row.text) == (("label", id, "steps[0]", "de"), text)
    assert (row.is_edited, row.approved) == (False, False)


def test_a_workbook_of_extracted_fields_reads_without_tags_and_names_the_choices(glossline):
    types = {"job": {**TYPES["job"], "formats": {"description": "html"}}}
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": types}))
    glossline("run", write_lines(Path("ad.jsonl"), job(description="<p>A <b>senior</b> role</p>")))

    glossline("queue", "job", "--out", "job.xlsx")

    _, header, *lines = load_workbook("job.xlsx").active.values
    rows = [dict(zip(header, row, strict=True)) for row in lines]
    [row] = [row for row in rows if row["field"] == "seniority"]
    assert (row["source"], row["notes"]) == ("A senior role", "Choose from: junior, mid, senior")


def test_the_queue_asks_for_a_language_and_can_keep_to_stale_values(glossline, filled):
    glossline("correct", "label", "007", "text", "Korb", "-l", "de")
    filled(label("Baskets", "007"))

    stale = glossline("queue", "label", "-l", "de", "--stale", "--json").lines

    assert [cell["id"] for cell in stale] == ["007"]
    assert "give a --language: de, fr" in glossline("queue", "label").err


def test_a_row_is_fixed_again_in_the_same_file_unless_somebody_else_has_changed_it(
    glossline, sheet, cells
):
    first = cells()["4"][1]
    edit(sheet, {"007": {"value": "Korp"}, "3": {"value": "Sume"}, "4": {"value": "<b>Salz</b>"}})
    assert glossline("apply-review", sheet, "--editor", "desk").code == 0
    glossline("correct", "label", "3", "text", "=Gesamt", "-l", "de")
    edit(sheet, {"007": {"value": "Korb"}, "3": {"value": "Summe"}, "4": {"value": first}})

    of_another = outcomes(glossline("apply-review", sheet, "--json", "--editor", "agency"))
    found = outcomes(glossline("apply-review", sheet, "--json", "--editor", "desk"))

    assert of_another["label/007 text de"] == "its value changed after the export"
    assert found["label/3 text de"] == "its value changed after the export"
    assert "put x to go back" in found["label/4 text de"]
    edit(sheet, {"4": {"approve": "x"}})
    glossline("apply-review", sheet, "--editor", "desk")
    assert [cells()[id][1] for id in ("007", "3", "4")] == ["Korb", "=Gesamt", first]


def test_an_added_column_is_reported_and_approves_no_old_text(glossline, sheet, cells):
    book = load_workbook(sheet)
    for row, text in ((2, "corrected value"), (3, "Korb"), (4, "see the glossary")):
        book.active.cell(row, 10, text)
    book.save(sheet)
    edit(sheet, {"007": {"approve": "x"}, "3": {"value": "Summe"}, "4": {"approve": "x"}})

    refused, corrected, approved, _ = glossline("apply-review", sheet, "--json").lines

    assert "'corrected value' is not read" in refused["message"]
    assert "'corrected value' was not read" in corrected["warnings"][-1]
    assert (cells()["007"][0], approved["outcome"]) == ("unreviewed", "approved")


def test_a_removed_mark_withdraws_the_approval_that_it_showed_or_gave(glossline, filled, cells):
    glossline("approve", "label", "007", "text", "-l", "de")
    glossline("queue", "label", "-l", "de", "--out", "de.xlsx")
    edit("de.xlsx", {"3": {"approve": "x"}})
    glossline("apply-review", "de.xlsx")
    glossline("approve", "label", "4", "text", "-l", "de")
    edit("de.xlsx", {"007": {"approve": None}, "3": {"approve": None}})

    assert glossline("apply-review", "de.xlsx").err == "2 unapproved, 2 unchanged.\n"
    assert [id for id, (state, _) in cells().items() if state == "approved"] == ["4"]
    assert glossline("apply-review", "de.xlsx", "--approve-unchanged").err.startswith("2 approved")
    assert glossline("apply-review", "de.xlsx").err == "4 unchanged.\n"


def test_an_approval_by_file_meets_the_checks(glossline, filled, cells):
    glossline("correct", "label", "a:b c", "text", "Tor {door}", "-l", "de")
    filled(label("Gate {gate}", "a:b c"))
    glossline("queue", "label", "-l", "de", "--out", "de.xlsx")
    edit("de.xlsx", {"a:b c": {"approve": "x"}})

    found = outcomes(glossline("apply-review", "de.xlsx", "--json"))

    assert ("{gate}" in found["label/a:b c text de"], cells()["a:b c"][0]) == (True, "unreviewed")


def test_a_row_follows_its_item_when_the_list_is_reordered(glossline):
    translate = {"fields": ["steps[]"], "languages": ["de"]}
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": {"dish": {"translate": translate}}}))

    def run(*steps):
        save = {"type": "dish", "id": "1", "fields": {"steps": steps}}
        return glossline("run", write_lines(Path("dish.jsonl"), save)).lines[0]["fields"]["steps"]

    run("Wash", "Cut")
    glossline("queue", "dish", "-l", "de", "--out", "de.xlsx")
    edit("de.xlsx", {"Wash": {"value": "Waschen"}, "Cut": {"value": "Schneiden"}}, by="source")
    run("Peel", "Chop", "Wash")

    found = outcomes(glossline("apply-review", "de.xlsx", "--json"))

    assert "gone" in found["dish/1 steps[1] de"]
    assert [step["de"] == "Waschen" for step in run("Peel", "Chop", "Wash")] == [False, False, True]


def test_a_workbook_of_0_2_0_still_applies(glossline, sheet, cells, filled):
    def older(row):
        ref = Ref.parse(row[8])
        source = digest(["en", {"text": TEXTS[ref.id]}, None], size=6)
        return ":".join(str(ref._replace(source=source)).split(":")[:6])

    _, _, *rows = load_workbook(sheet).active.values
    edit(sheet, {row[0]: {"ref": older(row), "approve": "x"} for row in rows})
    edit(sheet, {"007": {"value": "Korb"}})
    filled(label("=Sum", "3"))

    result = glossline("apply-review", sheet)

    assert result.err == "2 approved, 1 corrected, 1 refused.\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "ref,value,approve\nü".encode("cp1252")),
        ("a.xlsx", b"PK"),
        ("a.xlf", b"<a"),
        ("a.csv", b"x,y"),
    ],
)
def test_an_uploads_error_names_neither_a_folder_nor_an_option(filled, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with opened(Where()) as target, pytest.raises(Invalid) as caught:
        apply_file(target, tmp_path / name, Sheet(), uploaded=True)
    assert caught.value.message.startswith(name)
    assert "--encoding" not in caught.value.message
