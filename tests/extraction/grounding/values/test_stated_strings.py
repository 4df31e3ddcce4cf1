import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Park
from glossline.extraction.grounding.indexes.words import Words
from tests.extraction.grounding.insisting import (
    DOUBTED,
    REFUSED,
    STORED,
    TIME,
    fate,
    row_of,
)
from tests.support.extraction import (
    DATE,
    STRING,
    STRINGS,
)


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("Order PO-771204", "PO-771204", STORED),
        ("Order PO 771 204", "PO-771204", STORED),
        ("Order PO-771204", "PO-771205", REFUSED),
        ("Order PO-771204", "PO-7712", REFUSED),
        ("Order PO-771204", "XK-771204", REFUSED),
        ("Pay NL18RABO0123459876", "NL18 RABO 0123 4598 76", STORED),
        ("Pay by transfer", "NL18 RABO 0123 4598 76", REFUSED),
        ("Ring 020 7946 0321", "+44 20 7946 0321", STORED),
        ("Ring 020 7946 0321", "+442079460321", STORED),
        ("Ring 020 7946 0321", "+44 20 7946 0399", REFUSED),
        ("Total 1.50", "150", REFUSED),
        ("Card 5105105105105100", "5100", DOUBTED),
        ("Unit 4, 14 Mill Lane, Leeds. Aisle 9", "Unit 9, 14 Mill Lane, Leeds", DOUBTED),
        ("Has 9.1GB", "9.8 GB", DOUBTED),
        ("Host 10.0.0.12", "10.0.0.1", REFUSED),
        ("Bolt M6", "Bolt M8", DOUBTED),
        ("Holds 1.5 litres", "1500 ml", DOUBTED),
        ("Holds 1.5 litres", "15 litres", DOUBTED),
        ("It is 45 cm long", "45 m", DOUBTED),
        ("Has 8GB", "8 Gigabytes", STORED),
        ("Write to Kiln", "jobs@kiln.test", REFUSED),
        ("Write to ana.b@kiln.test", "anab@kiln.test", REFUSED),
        ("See kiln.test/jobs", "https://kiln.test/careers", REFUSED),
        ("See kiln.test/jobs?id=4", "https://www.kiln.test/jobs?id=4", STORED),
        ("Apply at </jobs/41>", "https://kiln.test/jobs/41", DOUBTED),
        ("14 Mill Lane, Leeds 90210", "14 Mill Lane, Leeds 90211", REFUSED),
        ("14 Mill Lane, Leeds", "41 Mill Lane, Leeds", DOUBTED),
    ],
)
def test_codes_digits_and_addresses_must_be_in_the_text(text, said, expected):
    assert fate(STRING, text, said) == expected


@pytest.mark.parametrize(
    ("text", "language", "said", "expected"),
    [
        ("Seen by the night nurse", "en", "Dr. Ola Nyberg", DOUBTED),
        ("Seen by Ola Lund", "en", "Ola Nyberg", DOUBTED),
        ("Seen by Maria", "en", "Mario", DOUBTED),
        ("We use C#", "en", "C++", DOUBTED),
        ("NYBERG, OLA", "en", "Ola Nyberg", STORED),
        ("Sold by Kiln Corp.", "en", "Kiln Corporation", STORED),
        ("Made by GE", "en", "General Electric", DOUBTED),
        ("Zurich office", "en", "Zürich", STORED),
        ("Работа в Москве", "ru", "Москва", STORED),
        ("勤務地は東京都港区です", "ja", "東京", STORED),
        ("勤務地は東京都港区です", "ja", "大阪", DOUBTED),
        ("Standort: Frankreich", "de", "France", STORED),
        ("Standort: Frankreich", "de", "FR", STORED),
        ("Standort: Frankreich", "de", "Spain", DOUBTED),
        ("It costs 5 €", "en", "EUR", STORED),
        ("Total RM 5.00", "en", "MYR", STORED),
        ("It costs 5 €", "en", "USD", DOUBTED),
        ("Weighs 5 kilograms", "en", "kg", STORED),
    ],
)
def test_a_name_that_the_text_lacks_is_a_doubt(text, language, said, expected):
    assert fate(STRING, text, said, language=language) == expected


def test_the_words_of_a_name_must_stand_together_in_a_long_text():
    text = f"Northern rules apply. {'And so on. ' * 200} Timber is sold."
    assert fate(STRING, text, "Northern Timber") == DOUBTED


def test_an_example_from_a_description_is_not_a_fact():
    allergies = STRINGS | {"description": "such as Penicillin"}
    assert fate(allergies, "No known allergies.", ["Penicillin"]) == DOUBTED


@pytest.mark.parametrize(
    ("name", "description", "said", "expected"),
    [
        ("summary", "", "Broken lamp", STORED),
        ("x", "Summarise it in three words", "Broken lamp", STORED),
        ("clause_summary", "In exactly two words", "Broken lamp", STORED),
        ("sentiment", "", "negative", STORED),
        ("summary_en", "", "The buyer would like to have 100 euros of the money back.", DOUBTED),
        ("summary_en", "", "The buyer would like to have all of the money back.", STORED),
        ("x", "", "The buyer, " + "who is not at all pleased, " * 3 + "wants a refund.", STORED),
        ("clause", "", "The buyer would like to have all of the money back.", DOUBTED),
        ("kind", "One of: Faulty, Late", "Faulty", STORED),
        ("kind", "One of: Faulty, Late", "Stolen", DOUBTED),
        ("note", "", "RMA-20931", REFUSED),
        ("product", "", "Broken lamp", DOUBTED),
    ],
)
def test_prose_is_free(name, description, said, expected):
    schema = STRING | {"description": description}
    assert fate(schema, "It does not light up.", said, name=name) == expected


@pytest.mark.parametrize(
    ("name", "text", "said", "expected"),
    [
        ("city", "Oslo, Norway", 'Oslo</parameter><parameter name="country">Norway', REFUSED),
        ("city", "Oslo, Norway", 'Oslo", "country": "Norway', REFUSED),
        ("summary", "Oslo", "A trip.</p>", REFUSED),
        ("summary", "Close it with </p>", "It is closed by </p>", STORED),
        ("html_summary", "Oslo", "<p>A trip.</p>", STORED),
    ],
)
def test_markup_that_leaks_into_a_value_is_refused(name, text, said, expected):
    assert fate(STRING, text, said, name=name) == expected


@given(st.lists(st.text("abÉß1٢東-.€", min_size=1, max_size=4), min_size=1), st.data())
def test_any_run_of_whole_words_is_found_where_it_stands(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    phrase = " ".join(words[first : data.draw(st.integers(first + 1, len(words)))])
    text = " ".join(words)
    found = [text[start:end] for start, end in Words(text).find_exact(phrase)]
    assert phrase in found


@given(st.text(max_size=40), st.text(max_size=20), st.sampled_from([STRING, DATE, TIME]))
def test_no_text_or_value_breaks_the_checks(text, said, schema):
    try:
        row = row_of({"x": schema}, f"Note: {text}", {"x": said})
    except Park as park:
        assert park.findings  # noqa: PT017
    else:
        assert "x" in row.values
