from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.calendar.dates import read_dates
from glossline.text.locales import locale_of

JUNE_5, MAY_6 = date(2027, 6, 5), date(2027, 5, 6)
LANGUAGES = "en-US en-GB de fr pl ru uk uz uz-Cyrl es pt it tr ar hi ja ko zh vi sv fi hu cs nl he"


def days(text, *languages):
    return {written.read(*languages) for written in read_dates(text, *languages)}


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (["de"], JUNE_5),
        (["en-GB"], JUNE_5),
        (["en-US"], MAY_6),
        (["en"], None),
        (["en-BR"], None),
        (["ja"], None),
        (["en", "en-US"], MAY_6),
        (["de", "en-US"], JUNE_5),
        (["ja", "en-GB"], JUNE_5),
    ],
)
def test_an_ambiguous_date_is_read_by_the_first_locale_that_settles_it(languages, expected):
    assert days("start 05/06/2027", *languages) == {expected}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("25/06/2027", "en-US", {date(2027, 6, 25)}),
        ("06/06/2027", "en", {date(2027, 6, 6)}),
        ("2027-06-05T10:00", "en", {JUNE_5}),
        ("01.06.2027-05.06.2027", "de", {date(2027, 6, 1), JUNE_5}),
        ("the 5th of June, 2027", "en", {JUNE_5}),
        ("5-Jun-2027", "de", {JUNE_5}),
        ("June 3–5, 2027", "en", {date(2027, 6, 3), JUNE_5}),
        ("du 1er au 5 juin 2027", "fr", {date(2027, 6, 1), JUNE_5}),
        ("2027-yil 5-iyundan", "uz", {JUNE_5}),
        ("5 มิถุนายน 2570", "th", {JUNE_5}),
        ("Season 2027\nWe open on 5 June.", "en", {JUNE_5}),
        ("Acme 1998\nStart 5 June", "en", set()),
        ("Founded in 2019\nStart 5 June", "en", set()),
        ("Founded 1998. From 5 June.", "en", set()),
        (
            "Posted 20 December 2026. Start 5 June",
            "en",
            {date(2026, 12, 20), JUNE_5, date(2026, 6, 5)},
        ),
        ("Posted 20 December 2026. Start 5 January", "en", {date(2026, 12, 20), date(2027, 1, 5)}),
        ("5 June to 31 May 2028", "en", {JUNE_5, date(2028, 5, 31)}),
        ("5 Jun 27", "en", {JUNE_5, date(1927, 6, 5)}),
        ("5-Jun-27", "en", {JUNE_5, date(1927, 6, 5)}),
        ("June 5, '27", "en", {JUNE_5, date(1927, 6, 5)}),
        ("5 June 10:30, 5 June-15 July, 5 June 11 am", "en", set()),
        ("20270605", "en", {JUNE_5}),
        ("令和9年6月5日", "ja", {JUNE_5}),
        ("令和元年6月5日", "ja", {date(2019, 6, 5)}),
        ("1 aout 2027", "fr", {date(2027, 8, 1)}),
        ("5. Jänner 2027", "de", {date(2027, 1, 5)}),
        ("15. März 2027", "en", {date(2027, 3, 15)}),
        ("5 de diciembre de 2027", "en", {date(2027, 12, 5)}),
        ("5. listopada 2027", "hr", {date(2027, 10, 5)}),
        ("the 5th day of June, 2027", "en", {JUNE_5}),
        ("Season 2027\nJune 5th at 7, or June 5 to 8:30", "en", {JUNE_5}),
        ("5-2027-June", "en", {JUNE_5}),
        ("15 posts 2027", "en", set()),
        ("We open on 5 June.", "en", set()),
        ("June 2027, 31/02/2027, version 1.2.3", "en", set()),
    ],
)
def test_a_date_with_one_meaning_needs_no_locale(text, language, expected):
    assert days(text, language) == expected


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(LANGUAGES.split()),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_a_date_in_its_locales_format_is_read_back(day, language, length):
    assert day in days(format_date(day, length, locale_of(language)), language)


@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["%d.%m.%y", "%d-%b-%y"]))
def test_a_year_of_two_digits_fits_either_century(day, pattern):
    assert day in days(day.strftime(pattern), "de")


@given(st.dates(date(2000, 1, 1), date(2060, 1, 1)), st.integers(0, 360))
def test_a_day_with_no_year_may_follow_the_date_beside_it(posted, wait):
    start = posted + timedelta(wait)
    found = days(f"Posted {posted}. Start {start:%d %B}.", "en")
    assert start in found
    assert all(-215 <= (day - posted).days <= 366 for day in found)


@given(st.text("0123456789./- may年月日") | st.text())
def test_any_text_gives_dates_that_lie_within_it(text):
    assert all(0 <= found.start < found.end <= len(text) for found in read_dates(text, "en"))
