import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.files import ReadOptions, SheetType, atomic_write, read_saves, write_records

TYPES = {
    "job": SheetType(
        ["title", "type"],
        ["note"],
        {"pay": {"number"}, "tags": {"array"}, "place": {"object"}, "code": {"string", "integer"}},
        ["de"],
        {"day": "date"},
    ),
    "label": SheetType(["Title"]),
}

pieces = st.sampled_from([*"=+-@'\t\r\n \",;|1.aé_\x0b", "#N/A", "_x000D", "x005F_", "007"])
texts = st.lists(pieces, max_size=5).map("".join) | st.text(max_size=6)
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.just(-1.234)
values = st.recursive(
    texts | numbers | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
names = texts | st.sampled_from(
    [
        "note",
        "pay",
        "tags",
        "place",
        "code",
        "id",
        "PAY",
        "title.de",
        "title_de",
        "day",
        "fields.x",
        "a:json",
    ]
)
translations = st.dictionaries(st.sampled_from(["en", "uz-Cyrl", "pt_BR"]), texts, min_size=1)


@st.composite
def records(draw):
    name = draw(st.sampled_from(sorted(TYPES)))
    fields = draw(st.dictionaries(names, values, max_size=4))
    fields |= {field: draw(translations) for field in TYPES[name].translated}
    return {
        "type": name,
        "id": draw(texts.filter(str.strip)),
        "service": "-board",
        "source_version": draw(st.integers(0) | st.sampled_from(["007", "2027-01-02T03:04:05Z"])),
        "glossary": {"desk": {"de": draw(texts)}},
        "do_not_translate": [draw(texts)],
        "base_language": "en",
        "fields": fields,
    }


def exported(records, format="csv"):
    out = io.StringIO(newline="")
    write_records(iter(records), out, format, TYPES)
    return out.getvalue()


@settings(max_examples=200)
@given(st.lists(records(), max_size=3), st.sampled_from(["csv", "tsv", "jsonl", "xlsx"]))
def test_an_export_reads_back_exactly(tmp_path_factory, records, format):
    path = tmp_path_factory.getbasetemp() / f"export.{format}"
    with atomic_write(path) as out:
        write_records(iter(records), out, format, TYPES)
    bodies = [line.body for line in read_saves(path, ReadOptions(types=TYPES))]
    assert json.dumps(bodies, sort_keys=True) == json.dumps(records, sort_keys=True)


@given(st.lists(records(), max_size=3))
def test_no_cell_is_a_formula(records):
    for row in csv.reader(io.StringIO(exported(records), newline="")):
        for cell in row:
            is_number = re.fullmatch(r"-[0-9.]+(e[+-][0-9]+)?", cell)
            assert is_number or not re.match(r"[\t\r]|\s*[=+@-]", cell)


def test_an_ordinary_record_makes_an_ordinary_sheet():
    first = {"title": {"en": "=Baker"}, "pay": -5, "tags": ["a"], "place": None}
    second = {"title": {"en": "Cook", "de": "Koch"}}
    jobs = [{"type": "job", "id": f"0{n}", "fields": f} for n, f in enumerate([first, second])]
    assert exported(jobs).splitlines() == [
        "type,id,service,source_version,base_language,title.en,title.de,pay,tags,place",
        'job,00,,,,\'=Baker,,-5,"[""a""]",',
        "job,01,,,,Cook,Koch,,,",
    ]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def interrupted():
        with atomic_write(path) as out:
            out.write("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_write_keeps_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o640)
    link.symlink_to(real)
    with atomic_write(link) as out:
        out.write("new\r\n")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new\r\n", 0o640)


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(Invalid, match="cannot be written"), atomic_write(tmp_path):
        pass
