"""Values that resemble the text by accident, and quotes in long or several texts."""

import pytest

from glossline.extraction.grounding.values import numbers
from glossline.extraction.row import Subject
from tests.extraction.grounding.insisting import DOUBTED, REFUSED, STORED, fate, row_of
from tests.support.extraction import NUMBER, STRING, Script, extractor


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("about three point fourteen", 3.14, 4.4),
        ("three point one four", 3.14, 3.41),
        ("two point twenty-five million", 2_250_000, 4_500_000),
        ("two point five twelve times", 2.5, 2.512),
        ("3 point 05", 3.05, 3.5),
        ("minus two point five", -2.5, -1.5),
    ],
)
def test_the_words_after_point_are_decimal_places(text, right, wrong):
    assert (fate(NUMBER, text, right), fate(NUMBER, text, wrong)) == (STORED, REFUSED)


@pytest.mark.parametrize(
    ("language", "own_codes", "other_word"),
    [("en-US", "US USA USD", "USB"), ("de-DE", "DE DEU", "DEV"), ("en-IN", "IN IND INR", "INK")],
)
def test_only_the_locales_own_codes_need_no_mention(language, own_codes, other_word):
    for code in own_codes.split():
        assert fate(STRING, "A kettle.", code, language=language) == STORED
    assert fate(STRING, "A kettle.", other_word, language=language) == DOUBTED


def test_the_work_for_a_repeated_quoted_number_grows_linearly(monkeypatch):
    checks, check = [], numbers._check_plain
    monkeypatch.setattr(numbers, "_check_plain", lambda *args: checks.append(1) or check(*args))
    schema = {"type": "array", "items": {"type": "object", "properties": {"change": NUMBER}}}
    counts = []
    for size in (20, 80):
        checks.clear()
        answer = {"x": [{"change": 7, "quotes": {"change": "7 points"}}] * size}
        fields = {"x.change": {"grounding": "evidence"}}
        row_of({"x": schema}, "It moved by -7 points. " * size, answer, fields=fields)
        counts.append(len(checks))
    assert 0 < counts[1] < 5 * counts[0]


def test_evidence_counts_into_the_source_field_that_holds_it():
    options = {"from": ["title", "text"], "fields": {"rent": {"grounding": "evidence"}}}
    subject = Subject({"title": "A flat", "text": "Rent: 900"}, "en", {})
    answer = {"rent": 900, "quotes": {"rent": "900"}}
    row = extractor({"rent": NUMBER}, **options).extract(subject, Script(answer))
    evidence = {"field": "text", "start": 6, "end": 9, "quote": "900"}
    assert row.values["rent"].notes["evidence"] == evidence
