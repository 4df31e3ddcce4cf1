"""The evidence that code gives a value without asking the model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.extraction.grounding import places
from glossline.text.rewriting import Rewritten
from tests.extraction.grounding.insisting import TIME, row_of
from tests.support.extraction import DATE, NUMBER, STRING, STRINGS, record_of


def quoted(text, evidence):
    assert evidence["field"] == "text"
    assert text[evidence["start"] : evidence["end"]] == evidence["quote"]
    return evidence["quote"]


@pytest.mark.parametrize(
    ("name", "schema", "text", "said", "quote"),
    [
        ("rent", NUMBER, "Two rooms for 1,450.00 a month", 1450, "1,450.00"),
        ("rooms", NUMBER, "It has twenty-one rooms", 21, "twenty-one"),
        ("desk_mm", NUMBER, "Desks of 140 cm", 1400, "140 cm"),
        ("city", STRING, "😀 Based in TURKU.", "Turku", "TURKU"),
        ("guest", STRING, "Подарок для Юрия Белова!", "Юрий Белов", "Юрия Белова"),
        ("guest", STRING, "Booked by NYBERG, OLA today", "Ola Nyberg", "NYBERG, OLA"),
        ("shop", STRING, "Sold by Alder Freight.", "Alder Freight LLC", "Alder Freight"),
        ("currency", STRING, "It costs 5 €", "EUR", "€"),
        ("floor", NUMBER, "On the third floor", 3, "third"),
        ("rooms", NUMBER, "We need a double room", 1, "a double room"),
        ("cooking", STRING, "Cook for 90 minutes", "PT1H30M", "90 minutes"),
        ("site", STRING, "See example.org/jobs.", "https://example.org/jobs", "example.org/jobs"),
        ("day", DATE, "Two of us, on 3 May 2027", "2027-05-03", "3 May 2027"),
        ("day", DATE, "Twenty-two of us come tomorrow.", "2027-03-02", "tomorrow"),
        ("day", DATE, "Two of us, on the third of May 2027.", "2027-05-03", "third of May 2027"),
        ("start", TIME, "From noon, or half past seven.", "07:30:00Z", "half past seven"),
    ],
)
def test_a_value_that_code_found_has_its_evidence(name, schema, text, said, quote):
    row = row_of({name: schema}, text, {name: said}, written_at="2027-03-01")
    assert quoted(text, row.values[name].notes["evidence"]) == quote


def test_of_several_places_the_one_beside_the_fields_name_is_taken():
    text = "Deposit: 900 EUR. Rent: 900 EUR. Fee: 900 EUR."
    evidence = row_of({"rent": NUMBER}, text, {"rent": 900}).values["rent"].notes["evidence"]
    assert evidence["start"] == text.index("Rent: ") + len("Rent: ")


def test_each_value_of_an_item_points_into_the_items_row():
    text = "Tool | Price\nSaw | 9.00\nAxe | 9.00\nSaw | 9.00"
    schema = {"type": "array", "items": record_of(name=STRING, price=NUMBER)}
    items = [{"name": name, "price": 9} for name in ("Saw", "Axe", "Saw")]
    found = row_of({"x": schema}, text, {"x": items}).values["x"].notes["evidence_at"]
    lines = {path: text.count("\n", 0, at["start"]) for path, at in found.items()}
    assert lines == {f"x[{n}].{key}": n + 1 for n in range(3) for key in ("name", "price")}


def test_evidence_follows_an_item_when_an_earlier_one_is_dropped():
    text, options = "We use Go.", {"x": {"grounding": "verbatim", "if_ungrounded": "null"}}
    stored = row_of({"x": STRINGS}, text, {"x": ["Rust", "Go"]}, fields=options).values["x"]
    assert {path: quoted(text, at) for path, at in stored.notes["evidence_at"].items()} == {
        "x[0]": "Go"
    }


def test_a_very_long_list_keeps_evidence_for_its_first_values(monkeypatch):
    monkeypatch.setattr(places, "MOST_EVIDENCE", 2)
    stored = row_of({"x": STRINGS}, "Go, Rust, Zig", {"x": ["Go", "Rust", "Zig"]}).values["x"]
    assert list(stored.notes["evidence_at"]) == ["x[0]", "x[1]"]


def test_a_choice_prose_and_a_name_that_is_absent_have_none():
    properties = {"kind": {"enum": ["flat"]}, "summary": STRING, "city": STRING}
    row = row_of(properties, "A flat", {"kind": "flat", "summary": "A flat", "city": "Turku"})
    assert not any("evidence" in value.notes for value in row.values.values())


def test_evidence_with_forbidden_content_is_left_out_and_the_value_kept():
    forbidden = {"words": {"pattern": "twenty"}}
    row = row_of({"x": NUMBER}, "twenty rooms", {"x": 20}, forbidden=forbidden)
    assert (row.values["x"].value, row.values["x"].notes) == (20, {})


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.tuples(st.text("ab", min_size=1, max_size=3), st.text("XY", max_size=4))))
def test_each_piece_of_a_rewritten_text_points_back_to_its_source(pieces):
    text, changes, spans = "", [], []
    new_length = 0
    for old, new in pieces:
        changes += [(len(text), len(text) + len(old), new)] if new else []
        spans.append((new_length, new_length + len(new or old), len(text), len(text) + len(old)))
        text += old
        new_length += len(new or old)
    rewritten = Rewritten(text, changes)
    assert rewritten.text == "".join(new or old for old, new in pieces)
    for new_start, new_end, *source in spans:
        assert rewritten.original(new_start, new_end) == tuple(source)
