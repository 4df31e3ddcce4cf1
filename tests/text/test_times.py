import pytest
from babel.dates import format_time
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.calendar.times import read_times


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("2027-06-05T14:30:15Z", {(14, 30)}),
        ("07:30", {(7, 30)}),
        ("7:30", {(7, 30), (19, 30)}),
        ("7 p.m. or 12am", {(19, 0), (0, 0)}),
        ("9-11am", {(9, 0), (21, 0), (11, 0)}),
        ("14h30, 15 Uhr, kl. 16", {(14, 30), (15, 0), (16, 0)}),
        ("14時半", {(14, 30)}),
        ("twenty past seven in the morning", {(7, 20)}),
        ("a quarter to nine at night", {(20, 45)}),
        ("12 noon, or midnight", {(12, 0), (0, 0)}),
        ("noon", {(12, 0)}),
        ("05.06.2027, 9 posts, 14 houses", set()),
    ],
)
def test_times_are_read_as_the_world_writes_them(text, times):
    assert read_times(text) == times


@pytest.mark.parametrize(
    ("text", "language", "time"),
    [
        ("um halb acht abends", "de", (19, 30)),
        ("a las nueve menos cuarto de la noche", "es", (20, 45)),
        ("à huit heures et demie du matin", "fr", (8, 30)),
        ("vijf over half drie 's middags", "nl", (14, 35)),
        ("下午三点半", "zh", (15, 30)),
    ],
)
def test_a_spoken_time_is_read_in_its_language(text, language, time):
    assert read_times(text, language) == {time}


@given(st.times(), st.sampled_from(["en_US", "en_GB", "de", "fr_CA", "fi", "ja", "ru"]))
def test_a_time_in_its_locales_format_is_found(time, locale):
    written = format_time(time, "short", locale=locale)
    assert (time.hour, time.minute) in read_times(written)
