from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extraction.grounding.insisting import (
    DOUBTED,
    REFUSED,
    STORED,
    TIME,
    TIMESTAMP,
    fate,
)
from tests.support.extraction import (
    DATE,
    STRING,
)

WEDNESDAY = "2027-09-15"


@pytest.mark.parametrize(
    ("text", "language", "right", "wrong"),
    [
        ("It broke yesterday", "en", "2027-09-14", "2027-09-13"),
        ("Come the day after tomorrow", "en", "2027-09-17", "2027-09-16"),
        ("I rang last Friday", "en", "2027-09-10", "2027-09-17"),
        ("See you on Saturday", "en", "2027-09-18", "2027-09-19"),
        ("Monday next week suits me", "en", "2027-09-20", "2027-09-13"),
        ("Ready in three weeks", "en", "2027-10-06", "2027-10-13"),
        ("Bought a month ago", "en", "2027-08-15", "2027-10-15"),
        ("Pay within thirty (30) days", "en", "2027-10-15", "2027-10-16"),
        ("Terms: net 14", "en", "2027-09-29", "2027-09-30"),
        ("Ships in 3 business days", "en", "2027-09-20", "2027-09-18"),
        ("Due by the end of next month", "en", "2027-10-31", "2027-09-30"),
        ("We arrive on the 2nd", "en", "2027-10-02", "2027-10-03"),
        ("We arrive on 2 November", "en", "2027-11-02", "2027-10-02"),
        ("Das Paket kam vorgestern", "de", "2027-09-13", "2027-09-14"),
        ("Il y a deux jours", "fr", "2027-09-13", "2027-09-17"),
        ("через 5 дней", "ru", "2027-09-20", "2027-09-10"),
        ("明日届きます", "ja", "2027-09-16", "2027-09-15"),
    ],
)
def test_a_relative_date_counts_from_the_day_of_writing(text, language, right, wrong):
    options = {"language": language, "written_at": WEDNESDAY}
    assert fate(DATE, text, right, **options) == STORED
    assert fate(DATE, text, wrong, **options) != STORED
    assert fate(DATE, f"{WEDNESDAY}\n{text}", right, language=language) == STORED
    assert fate(DATE, text, right, language=language) != STORED


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(2, 400))
def test_days_are_counted_exactly(written, days):
    text, day = f"Due in {days} days", written + timedelta(days)
    assert fate(DATE, text, str(day), written_at=str(written)) == STORED
    assert fate(DATE, text, str(day + timedelta(1)), written_at=str(written)) == REFUSED


@pytest.mark.parametrize(
    ("text", "language", "said", "expected"),
    [
        ("Signed on the 3rd day of August, 2025", "en", "2025-08-03", STORED),
        ("Signed this twenty-first day of August 2025", "en", "2025-08-21", STORED),
        ("el quince de mayo de 2025", "es", "2025-05-15", STORED),
        ("二〇二五年五月十五日", "zh", "2025-05-15", STORED),
        ("Issued 03/04/2025, due 28/04/2025", "en", "2025-04-03", STORED),
        ("Issued 03/04/2025, due 28/04/2025", "en", "2025-03-04", "2025-04-03"),
        ("Monday, 4 August 2025", "en", "2025-08-11", REFUSED),
        ("Joined in August 2025", "en", "2025-08-09", REFUSED),
        ("On 1 January 0001, or tomorrow, or 999 years ago", "en", "9999-12-31", REFUSED),
    ],
)
def test_a_date_is_stated_or_refused(text, language, said, expected):
    assert fate(DATE, text, said, language=language) == expected


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("We met this morning", "2025-08-04", REFUSED),
        ("Met on 4 August 2025", "2025-08-04", STORED),
        ("Met on 4 August 2025", "August 4, 2025", STORED),
        ("Met on 4 August 2025", "August 5, 2025", REFUSED),
        ("Joined in Aug 2025", "2025-08", STORED),
        ("Joined in Aug 2025", "2023-02", REFUSED),
        ("Doors open at 7 pm", "19:00", STORED),
        ("Doors open at 19:30", "7:30 PM", STORED),
        ("Doors open at 7 pm", "18:15", REFUSED),
    ],
)
def test_a_date_or_time_is_checked_in_a_field_with_no_format(text, said, expected):
    assert fate(STRING, text, said) == expected


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("Dinner at 7 in the evening", "19:00:00Z", STORED),
        ("Dinner at 7 in the evening", "07:00:00Z", REFUSED),
        ("Dinner at 7 in the evening", "18:20:00Z", REFUSED),
        ("Say a quarter to six", "17:45:00", STORED),
        ("Some time soon", "00:00:00", REFUSED),
        ("Call at 3 pm CET", "15:00:00+01:00", STORED),
        ("Call at 3 pm CET", "14:00:00Z", STORED),
        ("Call at 3 pm CET", "15:00:00", STORED),
        ("Call at 3 pm CET", "15:00:00Z", DOUBTED),
    ],
)
def test_a_time_may_be_spoken(text, said, expected):
    assert fate(TIME, text, said) == expected


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("4 August 2027, 16:30 (GMT+9)", "2027-08-04T07:30:00Z", STORED),
        ("4 August 2027, 16:30 (GMT+9)", "2027-08-04T16:30:00+09:00", STORED),
        ("4 August 2027, 16:30 (GMT+9)", "2027-08-04T16:30:00Z", REFUSED),
        ("August 4, 2027, 8-9 pm PDT", "2027-08-05T03:00:00Z", STORED),
        ("August 4, 2027, 8-9 pm PDT", "2027-08-04T03:00:00Z", REFUSED),
        ("2027-08-04T16:30:00-04:00", "2027-08-04T20:30:00Z", STORED),
        ("2027-08-04T16:30:00-04:00", "2027-08-04T16:30:00Z", REFUSED),
        ("4 August 2027, 10:00-11:00", "2027-08-04T10:00:00Z", STORED),
        ("All times are CEST.\n4 August 2027, 16:30", "2027-08-04T14:30:00Z", STORED),
        ("4 August 2027, 16:30 -0400", "2027-08-04T16:30:00Z", REFUSED),
        ("4 August 2027, 16:30 New York time", "2027-08-04T20:30:00Z", STORED),
        ("4 August 2027, 16:30 Asia/Tokyo", "2027-08-04T07:30:00Z", STORED),
    ],
)
def test_a_time_keeps_its_zone(text, said, expected):
    assert fate(TIMESTAMP, text, said) == expected


def test_a_duration_is_checked():
    duration = STRING | {"format": "duration"}
    assert fate(duration, "Cook for 90 minutes", "PT1H30M") == STORED
    assert fate(duration, "Cook for 90 minutes", "PT2H") == REFUSED


@pytest.mark.parametrize(
    ("schema", "quote", "said"),
    [
        (DATE, "in August 2025", "2025-08-01"),
        (DATE, "for a term of two years", "2027-08-03"),
        (DATE, "on Christmas Day", "2025-12-25"),
        (DATE, "a week from tomorrow", "2025-08-12"),
        (DATE, "on 28 June, though only in 2031", "2031-06-28"),
        (DATE, "for 3 nights", "2025-08-07"),
        (TIME, "from 9:00, for two hours", "11:00:00Z"),
        (STRING | {"format": "duration"}, "from 9:00 to 11:00", "PT2H"),
    ],
)
def test_a_loosely_given_value_is_kept_only_with_its_quote(schema, quote, said):
    text = f"Posted 4 August 2025. It is {quote}."
    assert fate(schema, text, said, quote=quote) == DOUBTED
    assert fate(schema, text, said) == REFUSED
