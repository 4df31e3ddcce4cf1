"""What an editor types in a field's control is read as a sheet's cell is."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.contracts.replies import Outline
from glossline_cli.review.controls import control_for

STRING, NUMBER = {"types": ["string"]}, {"types": ["number"]}
OUTLINES = {
    "pay": NUMBER,
    "rooms": {"types": ["integer"]},
    "team": STRING,
    "start": {**STRING, "format": "date"},
    "size": {"types": ["number", "string"]},
    "range": {"types": ["object"]},
    "skills": {"types": ["array"], "items": STRING},
    "prices": {"types": ["array"], "items": NUMBER},
    "perks": {"types": ["array"], "items": {**STRING, "choices": ["bike", "gym"]}},
}
NUMBERS = st.integers() | st.integers(-(10**7), 10**7).map(lambda n: n / 1000)
WORDS = st.text(max_size=8)
VALUES = {
    "pay": NUMBERS,
    "team": WORDS.filter(str.strip),
    "size": NUMBERS | WORDS | st.sampled_from(["12", "80.000"]),
    "range": st.dictionaries(WORDS, NUMBERS | WORDS),
    "skills": st.lists(WORDS),
    "prices": st.lists(NUMBERS),
}


def outline(field):
    return Outline(**OUTLINES.get(field, {}))


def read(field, *typed):
    return control_for(outline(field), None).read(typed)


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ("pay", "80 000", 80_000),
        ("pay", "1.200,50", 1200.5),
        ("rooms", " 3 ", 3),
        ("team", "'=007", "'=007"),
        ("team", " \n", None),
        ("pay", "", None),
        ("start", "5 March 2027", "2027-03-05"),
        ("skills", " rye \n\nwheat, spelt\n", ["rye", "wheat, spelt"]),
        ("prices", "1 200\n3,5", [1200, 3.5]),
        ("size", "007", "007"),
        ("size", "12", 12),
    ],
)
def test_typed_text_is_read_by_the_schema(field, typed, value):
    assert read(field, typed) == value


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("pay", "80.000", "ambiguous.*write 80000 or"),
        ("rooms", "80,000", "ambiguous"),
        ("prices", "5\n80.000", "ambiguous"),
        ("size", "80.000", "ambiguous"),
        ("range", '{"min": 80.000}', "ambiguous"),
        ("unknown", "80.000", "ambiguous"),
        ("start", "03/04/2027", "write 2027-03-04 or 2027-04-03$"),
        ("start", "soon", "not a date"),
        ("pay", "NaN", "not a number"),
        ("pay", "1e999", "not a number"),
        ("rooms", "2.5", "not a whole number"),
        ("range", "wide", "not valid JSON"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(field, typed, said):
    with pytest.raises(ValueError, match=said):
        read(field, typed)


@given(st.sampled_from(list(VALUES)), st.data())
def test_an_untouched_control_gives_its_value_back(field, data):
    value = data.draw(VALUES[field])

    for known in (outline(field), Outline()):
        control = control_for(known, value)
        if known.types or not isinstance(value, str) or value.strip():
            assert control.read([control.text(value)]) == value


def test_a_list_of_choices_keeps_its_order_and_a_choice_that_the_schema_has_dropped():
    control = control_for(outline("perks"), ["gym", "car"])

    options = control.options(["gym", "car"])

    assert list(options.values()) == [("gym", True), ("car", True), ("bike", False)]
    assert control.read(list(options)[:2]) == ["gym", "car"]
