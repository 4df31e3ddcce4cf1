import json
from datetime import date, time, timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.xml.constants import SHARED_STRINGS

from glossline.errors import Invalid
from glossline_cli.files import (
    ReadOptions,
    SheetType,
    atomic_write,
    read_pairs,
    read_saves,
    workbook_writer,
    write_records,
)
from tests.support.cli import write_lines

SCHEMA = {"rate": ["number"], "count": ["integer"], "remote": ["boolean"], "day": ["string"]}
TYPES = {"job": SheetType(["title"], [], SCHEMA, ["de"], {"day": "date"})}
SHEET = "xl/worksheets/sheet1.xml"
SHARED_TEXT = f'<Override PartName="/xl/texts.xml" ContentType="{SHARED_STRINGS}"/>'
JOBS = [["id", "title"], ["1", "Baker"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.xlsx"


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read(path, **options):
    return list(read_saves(path, ReadOptions(type="job", types=TYPES, **options)))


def rewrite(path, part, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts.setdefault(part, "")
    parts[part] = parts[part].replace(old, new)
    with ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def one_cell(path, column, value, number_format="General"):
    book = workbook(Jobs=[["id", column], ["1", value]])
    book.active["B2"].number_format = number_format
    book.save(path)
    return read(path)[0]


def export(path, *fields):
    records = [{"type": "job", "id": f"00{n}", "fields": f} for n, f in enumerate(fields)]
    with atomic_write(path) as out:
        write_records(records, out, "xlsx", TYPES)
    return records


def test_a_workbook_as_people_save_it_gives_the_clean_result(path):
    rows = [["Open jobs"], [], [None, "ID", " Title ", "note"], [], [None, 1, "Baker", "Night"]]
    book = workbook(Help=[["Fill in the next sheet"]], Jobs=[*rows, [None, 2, "Cook"]], Old=JOBS)
    book["Jobs"].merge_cells("A1:D1")
    book["Jobs"].merge_cells("D5:D6")
    book["Jobs"]["H900"].number_format = "0.00"
    book["Old"].sheet_state = "hidden"
    book.save(path)
    assert [(line.number, line.body["id"], line.body["fields"]) for line in read(path)] == [
        (5, "1", {"title": "Baker", "note": "Night"}),
        (6, "2", {"title": "Cook", "note": "Night"}),
    ]


def test_two_sheets_of_records_need_a_choice(path):
    workbook(May=JOBS, June=[["id"], ["2"]]).save(path)
    for name in (None, "July"):
        with pytest.raises(Invalid, match="use --sheet with one of 'May', 'June'"):
            read(path, sheet_name=name)
    assert [line.body["id"] for line in read(path, sheet_name="june")] == ["2"]


@pytest.mark.parametrize(
    ("column", "value", "number_format", "expected"),
    [
        ("rate", 1.234, "General", 1.234),
        ("rate", 1234.567, '#,##0.00 "€"', 1234.567),
        ("rate", 15, '0"%"', 15),
        ("count", 7, '"No. "000', 7),
        ("remote", True, "General", True),
        ("remote", 0, "0.00", False),
        ("day", date(2027, 4, 3), "dd/mm/yy", "2027-04-03"),
        ("day", 46460, "#,##0", "2027-03-14"),
        ("note", 1.234, "General", "1.234"),
        ("note", 0.1 + 0.7, "General", "0.8"),
        ("note", 1.1, "0.00", "1.10"),
        ("note", 7, "000", "007"),
        ("note", 7, '"A-"00', "A-07"),
        ("note", 1234567, "00000\\-000", "01234-567"),
        ("note", 1234, "00", "1234"),
        ("note", 0.15, "0%", "15%"),
        ("note", date(2027, 4, 3), "d mmm", "2027-04-03"),
        ("note", time(9, 30), "h:mm", "09:30:00"),
        ("note", timedelta(hours=37.5), "[h]:mm", "37:30:00"),
        ("note", "'-quoted", "General", "'-quoted"),
        ("tags:json", -5, "General", None),
    ],
)
def test_a_typed_cell_is_read_for_its_column(path, column, value, number_format, expected):
    [found] = one_cell(path, column, value, number_format).body["fields"].values()
    assert found == (value if expected is None else expected)


@pytest.mark.parametrize(
    ("column", "value", "number_format", "message"),
    [
        ("rate", 0.15, "0.0%", "15% is ambiguous; write 15 or 0.15"),
        ("count", 1.234, "0", "not a whole number"),
        ("count", date(2027, 1, 2), "d-mmm", "not a whole number"),
        ("note", 4006381333931123456, "0", "only 15 digits"),
        ("title.de", "#N/A", "General", "spreadsheet's error"),
        ("title.de", "=A2", "General", "no saved result"),
    ],
)
def test_a_cell_with_no_sure_value_is_a_line_error(path, column, value, number_format, message):
    line = one_cell(path, column, value, number_format)
    assert (line.number, line.body) == (2, None)
    assert column in line.error
    assert message in line.error


@pytest.mark.parametrize(
    ("kind", "result", "calculated", "fields"),
    [
        ("str", "Baker", True, {"note": "Baker"}),
        ("str", "", True, {}),
        ("n", "0", True, {"note": "0"}),
        ("n", "0", False, None),
        ("e", "#NEW!", True, None),
    ],
)
def test_a_formula_gives_its_saved_result(path, kind, result, calculated, fields):
    one_cell(path, "note", 5)
    rewrite(path, SHEET, 't="n"><v>5</v>', f't="{kind}"><f>C2</f><v>{result}</v>')
    if calculated:
        rewrite(path, "xl/workbook.xml", 'fullCalcOnLoad="1"', "")
    [line] = read(path)
    assert (line.body and line.body["fields"]) == fields


def test_text_that_spells_an_error_must_be_marked_as_text(path):
    for number_format, fields in (("General", None), ("@", {"note": "#N/A"})):
        one_cell(path, "note", "Baker", number_format)
        rewrite(path, SHEET, "Baker", "#N/A")
        [line] = read(path)
        assert (line.body and line.body["fields"]) == fields


def test_a_workbook_may_list_shared_text_that_it_lacks(path):
    workbook(Jobs=JOBS).save(path)
    rewrite(path, "[Content_Types].xml", "<Default", SHARED_TEXT + "<Default")
    assert read(path)[0].body["fields"] == {"title": "Baker"}


def test_days_are_counted_as_the_workbook_counts_them(path):
    book = workbook(Jobs=[["id", "day"], [1, 44998], [2, date(2027, 3, 14)]])
    book.epoch = MAC_EPOCH
    book.save(path)
    assert [line.body["fields"]["day"] for line in read(path)] == ["2027-03-14"] * 2


def test_shared_text_keeps_every_character(path):
    one_cell(path, "note", 0)
    rewrite(path, SHEET, 't="n"', 't="s"')
    rewrite(path, "[Content_Types].xml", "<Default", SHARED_TEXT + "<Default")
    runs = "<r><t>a_x000D_\n</t></r><r><t>_x005F_x000D_ x005F_ _xD83D__xDE00_</t></r>"
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    rewrite(path, "xl/texts.xml", "", f'<sst xmlns="{namespace}"><si>{runs}</si></sst>')
    assert read(path)[0].body["fields"] == {"note": "a\r\n_x000D_ x005F_ 😀"}


def test_pairs_can_come_from_a_workbook(path):
    pair = {"source": "-5 off", "target": "-5 Rabatt", "source_lang": "en", "target_lang": "de"}
    workbook(Pairs=[list(pair), list(pair.values())]).save(path)
    assert [line.body for line in read_pairs(path, ReadOptions())] == [pair]


@pytest.mark.parametrize("start", [b"", b"id,title\n", b"PK\x03\x04cut", b"\xd0\xcf\x11\xe0"])
def test_a_file_that_is_no_workbook_is_refused(path, start):
    path.write_bytes(start)
    with pytest.raises(Invalid, match="damaged, has a password, or is of another kind"):
        read(path)


def test_damage_at_the_end_is_found_before_the_first_row(path):
    workbook(Jobs=JOBS).save(path)
    rewrite(path, SHEET, "</worksheet>", "")
    with pytest.raises(Invalid, match="damaged"):
        next(read_saves(path, ReadOptions(type="job")))


def test_xml_entities_are_refused(path):
    workbook(Jobs=JOBS).save(path)
    rewrite(path, SHEET, "<worksheet", '<!DOCTYPE w [<!ENTITY e SYSTEM "other.txt">]><worksheet')
    with pytest.raises(Invalid, match="DOCTYPE"):
        read(path)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_UNPACKED", "unpacks to over"), ("MAX_ELEMENTS", "XML elements")]
)
def test_a_workbook_past_a_limit_is_refused(path, monkeypatch, limit, message):
    workbook(Jobs=JOBS).save(path)
    monkeypatch.setattr(f"glossline.local.sheets.workbook.{limit}", 50)
    with pytest.raises(Invalid, match=message):
        read(path)


def test_text_stays_text_and_numbers_are_numbers(path):
    export(path, {"title": {"en": "=1+1", "de": "#N/A"}, "rate": -1.234, "remote": False})
    [_, row] = load_workbook(path).active.iter_rows()
    assert [(cell.value, cell.data_type) for cell in row if cell.value is not None] == [
        *(("job", "s"), ("000", "s"), ("=1+1", "s"), ("#N/A", "s")),
        *((-1.234, "n"), (False, "b")),
    ]


def test_a_cell_may_be_full_but_is_never_cut(path):
    records = export(path, {"note": "a\r" * 16383 + "b"})
    for text in ("a" * 32768, "😀" * 16384):
        with pytest.raises(Invalid, match=r"note of job/000 has 32,768 characters.* 32,767"):
            export(path, {"note": text})
    assert [line.body for line in read(path)] == records


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns")])
def test_an_export_past_a_sheets_size_is_refused(path, monkeypatch, limit, message):
    monkeypatch.setattr(workbook_writer, limit, 2)
    with pytest.raises(Invalid, match=message):
        export(path, {}, {})
    assert not path.exists()


def test_an_export_that_is_imported_again_changes_nothing(glossline):
    assert glossline("init").code == 0
    fields = {"title": "=Baker\r\nat night", "salary_min": 1.234, "start_date": "2027-03-14"}
    more = {"languages": ["it"], "context": {"title": "A heading"}, "written_at": "2027-03-14"}
    save = {"type": "job", "id": "007", "source_version": 2**62, "fields": fields, **more}
    [before] = glossline("run", write_lines(Path("one.jsonl"), json.dumps(save))).lines
    assert glossline("export", "--out", "all.xlsx").code == 0
    assert glossline("import", "all.xlsx", "--yes").code == 0
    assert glossline("get", "job", "007", "--json").lines == [before]


@pytest.mark.parametrize("options", [["--format", "xlsx"], ["--out", "all.xls"]])
def test_an_export_is_never_another_format_under_a_workbooks_name(glossline, options):
    outcome = glossline("export", *options)
    assert (outcome.code, ".xlsx" in outcome.err) == (2, True)
