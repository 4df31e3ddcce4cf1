"""Invented values that look like the text's own, and right ones that look invented."""

import pytest

from tests.extraction.grounding.insisting import DOUBTED, INTEGER, REFUSED, STORED, fate, row_of
from tests.support.extraction import STRING, STRINGS

NUMBER = {"type": "number"}
PARTIES = "Between Alder Freight, a Utah business that is based in Provo, and Stone Mill Partners."
CLAUSES = "1. Scope. 2. Fees. 3. Term. It runs for two (2) years."
ACCOUNTS = "(in thousands, except per share)\n| | 2026 |\n| Loss | (2,750) |\n| EPS | 0.31 |"
RENT = "Rent is due on the first day of each month, under the law of Ohio."


@pytest.mark.parametrize(
    ("name", "text", "said", "expected"),
    [
        ("party", PARTIES, "Alder Freight LLC", STORED),
        ("party", PARTIES, "Alder Partners", DOUBTED),
        ("party", PARTIES, "Stone Mill Growth Partners", DOUBTED),
        ("party", PARTIES, "Alder Freight, Provo", STORED),
        ("party", "HARBOUR ENTERPRISFS", "Harbour Enterprises", STORED),
        ("party", "株式会社青木工業", "青木工業株式会社", STORED),
        ("party", "株式会社青木工業", "株式会社青山工業", DOUBTED),
        ("name", "Signed by J. Alder", "John Alder", DOUBTED),
        ("title", "Sr. Data Eng. at Kiln", "Senior Data Engineer", DOUBTED),
        ("degree", "She has a B.Sc.", "Bachelor of Science", DOUBTED),
        ("colour", "Cable, blk", "Blue", DOUBTED),
        ("state", "Tax is due in Provo, Utah", "UT", STORED),
        ("state", "Tax is due in Provo, Utah", "TX", DOUBTED),
        ("state", "Made in Provo", "Indiana", DOUBTED),
        ("currency", "Цена 900 руб.", "RUB", STORED),
        ("language", "Guten Tag", "German", STORED),
        ("state", "Made in Provo. IN NO EVENT", "Indiana", DOUBTED),
        ("place", "Provo, UT 84601", "Provo, Utah", STORED),
        ("grade", "Flat 12a, energy class C", "A", DOUBTED),
        ("unit", "13 g/dL after 500 mg", "mg/dL", DOUBTED),
        ("terms", "Net 30. Tax 2.60", "Net 60", DOUBTED),
        ("capacity", "Disk, 1.2TB", "2 TB", DOUBTED),
        ("term", CLAUSES, "24 months", DOUBTED),
        ("term", CLAUSES, "P2Y", STORED),
        ("term", CLAUSES, "3 years", DOUBTED),
        ("term", CLAUSES, "one year", DOUBTED),
        ("part_number", "Part KR40-11AB", "KR4011AB", STORED),
        ("part_number", "Part 4011-22", "401122", STORED),
        ("loss", ACCOUNTS, "0.31", STORED),
        ("terms", RENT, "The rent must be paid on the first day of the month.", STORED),
        ("terms", RENT, "The tenant may keep one small pet in the flat.", DOUBTED),
        ("terms", RENT, "Rent is due each month under the law of Maine.", DOUBTED),
        ("terms", RENT, "Rent of $900 is due on the first day of each month.", DOUBTED),
    ],
)
def test_strings(name, text, said, expected):
    assert fate(STRING, text, said, name=name) == expected


def test_a_short_name_may_be_inflected():
    assert fate(STRING, "Umowa z Janem Nowakiem", "Jan Nowak", language="pl") == STORED


def test_the_languages_of_a_person_must_be_stated():
    assert fate(STRINGS, "Speaks Polish", ["pl"], name="languages") == STORED
    assert fate(STRINGS, "Speaks Polish", ["Czech"], name="languages") == DOUBTED


@pytest.mark.parametrize(
    ("name", "text", "said", "expected"),
    [
        ("term_years", CLAUSES, 2, STORED),
        ("term_years", CLAUSES, 3, DOUBTED),
        ("seats", CLAUSES, 3, DOUBTED),
        ("clause_number", CLAUSES, 3, STORED),
        ("net_loss", ACCOUNTS, 2_750_000, STORED),
        ("net_income", ACCOUNTS, 2_750_000, DOUBTED),
        ("eps", ACCOUNTS, 0.31, STORED),
        ("eps", ACCOUNTS, 310, DOUBTED),
        ("tax_year", ACCOUNTS, 2026, STORED),
        ("revenue", ACCOUNTS, 2_026_000, REFUSED),
        ("revenue", "| | 2026 €m |\n| Sales | 41 |", 41_000_000, STORED),
        ("revenue", "(in millions)\nUp 4\n(shares in thousands)\nSales 41", 41_000_000, REFUSED),
        ("profit", "The result was $(4.2) million.", -4_200_000, STORED),
        ("platelets", "Platelets 310 x10^3/uL", 310_000, STORED),
        ("albumin_g_l", "Albumin 4.1 g/dL", 41, STORED),
        ("albumin_g_l", "Albumin 4.1 g/dL", 4.1, DOUBTED),
        ("rise_pct", "Up 25 bps", 0.25, STORED),
        ("amount", "TEA 3 75 S", 3.75, REFUSED),
        ("total", "Rent 800, heating 95", 895, REFUSED),
        ("servings", "Add 1/2 cup of milk", 2, DOUBTED),
        ("oven_temp_c", "Bake at 350F", 175, REFUSED),
        ("rooms", "Free from 21.4.27", 4, REFUSED),
        ("quantity", "Green tea 3.75", 1, REFUSED),
    ],
)
def test_numbers(name, text, said, expected):
    assert fate(NUMBER, text, said, name=name) == expected


def test_a_unit_in_a_condition_is_not_the_unit_of_the_field():
    schema = NUMBER | {"description": "If it is in thousands, write it out."}
    assert fate(schema, "Seen 12k times", 12_000) == STORED


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [("полторы тысячи", "ru", 1500), ("eine halbe Million", "de", 500_000)],
)
def test_halves_take_the_scale_words_of_their_language(text, language, said):
    assert fate(INTEGER, text, said, language=language) == STORED


@pytest.mark.parametrize(("listed", "is_doubted"), [(4, True), (30, False)])
def test_lines_with_single_spaces_are_a_table(listed, is_doubted):
    text = "\n".join(f"SK{n:03} Steel hook {n}.50" for n in range(30))
    items = {"type": "array", "items": {"type": "object", "properties": {"sku": STRING}}}
    said = [{"sku": f"SK{n:03}"} for n in range(listed)]
    notes = row_of({"x": items}, text, {"x": said}).values["x"].notes
    assert bool(notes.get("doubts")) == is_doubted


def test_plain_values_may_be_one_section_of_a_small_table():
    text = "\n".join(
        f"| {name} | 5 |"
        for name in ["Item", "Cash", "Stock", "Land", "Loans", "Tax", "Pay", "Rent", "Fuel"]
    )
    assert fate(STRINGS, text, ["Cash", "Stock"]) == STORED


@pytest.mark.parametrize(
    ("language", "text", "said", "expected"),
    [
        ("en", "Rated 4.5 stars", "4 stars", DOUBTED),
        ("de", "Mindestens 4,5 Sterne", "4 Sterne", DOUBTED),
        ("zh", "评分4.5分以上", "4分以上", DOUBTED),
        ("en", "Rated 4.0 stars", "4 stars", STORED),
    ],
)
def test_a_phrase_does_not_take_its_figure_from_before_a_decimal_sign(
    language, text, said, expected
):
    assert fate(STRING, text, said, language=language) == expected
