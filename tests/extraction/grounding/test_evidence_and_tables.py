import pytest

from tests.extraction.grounding.insisting import (
    DOUBTED,
    REFUSED,
    STORED,
    fate,
    row_of,
)
from tests.support.extraction import (
    DATE,
    NUMBER,
    STRING,
    STRINGS,
    record_of,
)

BOOLEAN = {"type": "boolean"}
PARTS = {"type": "array", "items": record_of(part=STRING, cost=NUMBER)}


def table(rows, separator=" | "):
    lines = [
        ("part", "cost", "shelf"),
        *((f"Nut N{n}", f"{n}.50", "ab"[n % 2]) for n in range(rows)),
    ]
    return "\n".join(separator.join(line) for line in lines)


def parts(count):
    return [{"part": f"Nut N{n}", "cost": n + 0.5} for n in range(count)]


def test_a_quote_marks_the_occurrence_that_is_about_its_field():
    text = "Postage: 12 GBP. Price: 12 GBP. Wrapping: 12 GBP."
    answer = {"price": 12, "quotes": {"price": "12 GBP"}}
    row = row_of({"price": NUMBER}, text, answer, fields={"price": {"grounding": "evidence"}})
    assert row.values["price"].notes["evidence"]["start"] == text.index("Price: ") + len("Price: ")


@pytest.mark.parametrize(
    ("name", "schema", "said", "quote", "expected"),
    [
        ("city", STRING, "Turku", "Based in Turku", STORED),
        ("city", STRING, "Turku", "Good lunches", DOUBTED),
        ("start", DATE, "2027-05-03", "Start on 3 May", STORED),
        ("start", DATE, "2027-05-03", "Good lunches", DOUBTED),
        ("parking", BOOLEAN, True, "Free parking", STORED),
        ("parking", BOOLEAN, True, "Good lunches", DOUBTED),
        ("pets", BOOLEAN, True, "Dogs welcome", STORED),
        ("desk_mm", NUMBER, 1400, "140 cm", STORED),
        ("desk_mm", NUMBER, 1400, "Good lunches", DOUBTED),
        ("desk", NUMBER, 140, "Good lunches", REFUSED),
    ],
)
def test_a_quote_must_support_its_value(name, schema, said, quote, expected):
    text = (
        "Posted 1 April 2027. Based in Turku. Good lunches. Start on 3 May. Free parking. "
        "Dogs welcome. Desks of 140 cm."
    )
    assert fate(schema, text, said, name=name, quote=quote, grounding="evidence") == expected


def test_one_idle_quote_does_not_support_two_fields():
    fields = {name: {"grounding": "evidence"} for name in ("pets", "lift")}
    answer = {"pets": True, "lift": True, "quotes": dict.fromkeys(fields, "Nice view")}
    row = row_of(dict.fromkeys(fields, BOOLEAN), "Nice view.", answer, fields=fields)
    assert all(value.notes["doubts"][0]["code"] == "evidence" for value in row.values.values())


def test_each_item_of_a_list_has_its_own_evidence():
    text = "Saw 9.00\nAxe 9.00\nAwl 9.00"
    items = [{"part": part, "cost": 9, "quotes": {"cost": "9.00"}} for part in ("Awl", "Saw")]
    row = row_of({"x": PARTS}, text, {"x": items}, fields={"x.cost": {"grounding": "evidence"}})
    starts = {path: at["start"] for path, at in row.values["x"].notes["evidence_at"].items()}
    assert starts == {"x[0].part": 18, "x[0].cost": 22, "x[1].part": 0, "x[1].cost": 4}


@pytest.mark.parametrize("separator", [" | ", "\t", ",", "   "])
def test_a_list_much_shorter_than_its_table_is_a_doubt(separator):
    text = table(20, separator)
    assert fate(PARTS, text, parts(5)) == DOUBTED
    assert fate(PARTS, text, parts(19)) == STORED
    assert fate(PARTS, text, None) == DOUBTED
    assert fate(PARTS | {"maxItems": 5}, text, parts(5)) == STORED


def test_a_list_that_is_not_the_tables_rows_may_be_short():
    assert fate(STRINGS, table(20), ["a", "b"], name="shelves") == STORED
    assert fate(STRINGS, f"By Ana and Bo\n{table(20)}", ["Ana", "Bo"], name="authors") == STORED
    assert fate(STRINGS, table(20), None, name="authors") == STORED
