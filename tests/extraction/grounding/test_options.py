import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Park
from glossline.extraction.document import readable
from tests.support.extraction import (
    DATE,
    NUMBER,
    STRING,
    STRINGS,
    Script,
    extractor,
    record_of,
    subject,
)

REFUSED, DOUBTED = object(), object()


def extracted(schema, text, said, *, quote="", language="en", locale=None, name="x", **options):
    """What is stored when the model insists on its answer."""
    extraction = extractor({name: schema}, fields={name: options}, locale=locale)
    model = Script({name: said, "quotes": {name: quote}})
    return extraction.extract(subject(text, language), model).values[name]


def stored(*arguments, **options):
    try:
        result = extracted(*arguments, **options)
    except Park as park:
        codes = {finding.code for finding in park.findings}
    else:
        return DOUBTED if "doubts" in result.notes else result.value
    assert codes == {"ungrounded"}
    return REFUSED


def bounded(low, high, kind="integer"):
    return {"type": kind, "minimum": low, "maximum": high}


@pytest.mark.parametrize(
    ("schema", "text", "said", "expected"),
    [
        (NUMBER, "Competitive pay", 60000, REFUSED),
        (NUMBER, "120–150k zł", 120000, 120000),
        (NUMBER, "120–150k zł", 135000, REFUSED),
        (NUMBER, "$108,885", 108885, 108885),
        (NUMBER, "45.000 €", 45000.0, 45000),
        (NUMBER, "$18.8112", 18.8112, 18.8112),
        ({"type": "array", "items": record_of(pay=NUMBER)}, "5", [{"pay": 5}, {"pay": 6}], REFUSED),
        ({"type": "boolean"}, "Pets welcome", True, True),
        (STRING, "Competitive pay", "60000", REFUSED),
        (STRING, "Pay: 60k", "60000", "60000"),
        (STRING, "Call 030 1234-567", "0301234567", "0301234567"),
        (bounded(1, 5), "Fine", 4, 4),
        (bounded(0, 100), "Fine", 80, DOUBTED),
        ({"enum": [1, 2, 3]}, "Fine", 2, 2),
        (bounded(0, 101), "Fine", 80, REFUSED),
        (bounded(0, 1, "number"), "Fine", 0.8, DOUBTED),
        (bounded(0, 500), "Room for 900", 900, DOUBTED),
        (bounded(0, 500), "Room for 900, 500 m from the sea", 900, DOUBTED),
        (bounded(0, 500), "500 m from the sea", 900, REFUSED),
    ],
)
def test_a_number_is_stored_only_if_stated_or_a_judgement(schema, text, said, expected):
    assert stored(schema, text, said) == expected


def test_the_configuration_says_what_is_a_judgement():
    assert stored(bounded(0, 1, "number"), "Fine", 0.8, grounding="judgement") == 0.8
    assert stored(bounded(0, 20), "A flat", 3, grounding="stated") is REFUSED


def test_a_field_may_count_in_the_unit_of_its_name():
    assert stored(NUMBER, "$19.99", 1999, name="price_cents") == 1999
    assert stored(NUMBER, "$5 million", 5, name="revenueMillions") == 5
    assert stored(NUMBER, "$5 million", 5, name="revenue") is REFUSED


@pytest.mark.parametrize(
    ("text", "said", "is_stored"),
    [
        ("machine\n  LEARNING", "Machine learning", True),
        ("Bachelor’s degree", "Bachelor's degree", True),
        ("Cafe\u0301 work", "Café", True),
        ("Soft\u00adware", "Software", True),
        ("Pythonの経験", "Python", True),
        ("C++ and .NET", ".NET", True),
        ("We write golang", "Go", True),
        ("Google", "Go", False),
        ("JavaScript", "Java", False),
        ("C++ and C#", "C", False),
    ],
)
def test_a_verbatim_value_stands_whole_in_the_text(text, said, is_stored):
    result = stored(STRINGS, text, [said], grounding="verbatim", aliases={"golang": "Go"})
    assert result == ([said] if is_stored else REFUSED)


def test_an_ungrounded_value_may_become_null_after_the_repair():
    extraction = extractor({"pay": NUMBER}, fields={"pay": {"if_ungrounded": None}})
    row = extraction.extract(subject("Good pay"), Script({"pay": 60000}))
    assert (row.values["pay"].value, row.repaired) == (None, True)
    assert "does not state" in row.values["pay"].notes["reason"]


def test_only_the_ungrounded_item_leaves_a_list():
    options = {"grounding": "verbatim", "if_ungrounded": "null"}
    assert stored(STRINGS, "Go, SQL", ["Go", "Rust", "SQL"], **options) == ["Go", "SQL"]
    assert stored(STRINGS | {"minItems": 2}, "Go", ["Go", "Rust"], **options) is None


def test_a_nested_field_inherits_the_options_that_it_does_not_set():
    options = {"x": {"if_ungrounded": "null"}, "x.name": {"grounding": "verbatim"}}
    extraction = extractor({"x": record_of(name=STRING, size=NUMBER)}, fields=options)
    row = extraction.extract(subject("5"), Script({"x": {"name": "Acme", "size": 5}}))
    assert row.values["x"].value == {"name": None, "size": 5}


def test_slicing_the_text_by_the_offsets_gives_the_quote():
    text = "Łódź 🙂 月給30万円"
    result = extracted(NUMBER, text, 300000, quote="30万円", grounding="evidence")
    evidence = result.notes["evidence"]
    assert text[evidence["start"] : evidence["end"]] == evidence["quote"] == "30万円"
    assert evidence["field"] == "text"


def test_evidence_in_html_counts_into_the_readable_text():
    html = "<h1>İş</h1><p>Fully <b>remote</b></p>"
    extraction = extractor({"x": STRING}, "html", fields={"x": {"grounding": "evidence"}})
    row = extraction.extract(subject(html), Script({"x": "a", "quotes": {"x": "fully remote"}}))
    evidence = row.values["x"].notes["evidence"]
    assert readable(html, "html")[evidence["start"] : evidence["end"]] == "Fully remote"


@pytest.mark.parametrize("quote", ["", "Pay is 50", "Bonus 70"])
def test_a_missing_invented_or_unrelated_quote_is_no_evidence(quote):
    assert stored(NUMBER, "Pay 50. Bonus 70", 50, quote=quote, grounding="evidence") is REFUSED


def test_null_needs_no_evidence():
    assert extracted(NUMBER, "Good pay", None, grounding="evidence").notes == {}


@pytest.mark.parametrize("said", ["2027-05-06", "2027-06-05", "05/06/2027"])
@pytest.mark.parametrize(
    ("language", "locale", "expected"),
    [
        ("de", None, "2027-06-05"),
        ("en-GB", "en-US", "2027-06-05"),
        ("en", "en-US", "2027-05-06"),
        ("en", None, None),
    ],
)
def test_the_locale_reads_a_date_whatever_the_model_says(said, language, locale, expected):
    result = extracted(DATE, "start 05/06/2027", said, language=language, locale=locale)
    assert result.value == expected
    assert ("no locale" in result.notes.get("reason", "")) == (expected is None)


@pytest.mark.parametrize(
    ("schema", "text", "said", "expected"),
    [
        (DATE, "Start soon", "2027-06-05", REFUSED),
        (DATE, "Start in June 2027", "2027-06-01", REFUSED),
        (DATE, "Start 2027-05-06", "2027-06-05", REFUSED),
        (DATE, "05/06/2027, that is 5 June 2027", "2027-06-05", "2027-06-05"),
        (STRING, "start 05/06/2027", "2027-06-05", None),
        (STRING, "start 05/06/2027", "05/06/2027", "05/06/2027"),
    ],
)
def test_a_date_is_never_guessed(schema, text, said, expected):
    assert stored(schema, text, said) == expected


def test_a_timestamp_keeps_its_time_when_its_day_is_read_again():
    schema = {"type": "string", "format": "date-time"}
    result = stored(schema, "05.06.2027, 9 Uhr", "2027-05-06T09:00:00+02:00", language="de")
    assert result == "2027-06-05T09:00:00+02:00"


@pytest.mark.parametrize(
    ("text", "language", "said", "is_stored"),
    [
        ("Start 05/06/27", "en-CA", "2027-06-05", False),
        ("Start 05/06/27", "en-CA", "2005-06-27", False),
        ("Start 05-06-27", "sv", "2027-06-05", False),
        ("Start 27-06-05", "sv", "2027-06-05", True),
        ("Born 05.06.65", "de", "1965-06-05", True),
        ("Posted 20 December 2026. Start 5 January", "en", "2027-01-05", True),
        ("Posted 20 December 2026. Start 5 January", "en", "2026-01-05", False),
        ("Founded 1998. Start 5 June", "en", "1998-06-05", False),
    ],
)
def test_a_doubtful_year_gives_null_and_a_reason(text, language, said, is_stored):
    result = extracted(DATE, text, said, language=language)
    assert result.value == (said if is_stored else None)
    assert ("reason" in result.notes) != is_stored


@given(
    st.lists(st.integers(1, 12), min_size=3, max_size=3),
    st.sampled_from("/.-"),
    st.sampled_from(["en-CA", "en-US", "sv", "ja", "de", "hu"]),
    st.sampled_from([(2, 1, 0), (2, 0, 1), (0, 1, 2)]),
)
def test_code_never_changes_the_models_year(parts, separator, language, order):
    text = separator.join(f"{part:02}" for part in parts)
    said = "20" + "-".join(f"{parts[index]:02}" for index in order)
    value = stored(DATE, text, said, language=language)
    assert value is None or value[:4] == said[:4]


@pytest.mark.parametrize(
    ("format", "text", "said", "is_stored"),
    [
        ("date-time", "5 June 2027", "2027-06-05T09:00:00Z", False),
        ("date-time", "5 June 2027", "2027-06-05T00:00:00Z", True),
        ("date-time", "5 June 2027, 2:30 pm", "2027-06-05T14:30:00Z", True),
        ("time", "Mornings", "09:00:00", False),
        ("email", "Write to Acme", "jobs@acme.com", False),
        ("email", "Write to eu.jobs@acme.com", "jobs@acme.com", False),
        ("email", "Write to Jobs@Acme.com.", "jobs@acme.com", True),
        ("email", "jobs [at] acme [dot] com", "jobs@acme.com", True),
        ("uri", "See acme.com", "https://acme.com/careers", False),
        ("uri", "See acme.co.uk", "https://acme.co", False),
        ("uri", "See www.acme.com/jobs.", "https://acme.com/jobs/", True),
        (None, "Good pay", "$60,000", False),
        (None, "Good pay for 60 people", "60k-80k EUR", False),
        (None, "From 60.000 €", "60k-80k EUR gross per year", False),
        (None, "60.000 bis 80.000 €", "60k-80k EUR", True),
        (None, "A 401(k) plan", "401k", True),
        (None, "Open 24 / 7", "24/7", True),
        (None, "Baker, Oslo. Pay: $60k", "A baker's job in Oslo that pays about $60,000.", True),
    ],
)
def test_a_fact_in_a_string_is_grounded_and_prose_is_free(format, text, said, is_stored):
    schema = STRING | ({"format": format} if format else {})
    assert stored(schema, text, said) == (said if is_stored else REFUSED)
    assert stored(schema, text, said, grounding="judgement") == said
