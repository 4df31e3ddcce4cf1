from decimal import Decimal

import pytest
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.locales import plain
from glossline.text.units import unit_after, units_named

UNITS = ["length-centimeter", "mass-kilogram", "duration-hour", "volume-liter", "area-square-meter"]
LANGUAGES = ["en", "de", "fr", "es", "ru", "pl", "tr", "ja", "ko", "zh", "hi"]


@given(
    st.integers(3, 99),
    st.sampled_from(UNITS),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["long", "short"]),
)
def test_a_unit_as_its_locale_writes_it_is_read(amount, unit, language, length):
    text = plain(format_unit(amount, unit, length, locale=language))
    mention = unit_after(text, len(str(amount)), language)
    assert unit in {f"{one.dimension}-{one.name}" for one in mention.units}


@pytest.mark.parametrize("text", ["5 good ones", "5 in stock", "5 metal cans", "5"])
def test_the_start_of_another_word_is_no_unit(text):
    assert unit_after(text, 1, "en") is None


@pytest.mark.parametrize(
    ("amount", "source", "target", "expected"),
    [
        (12, "inches", "ft", 1),
        (16, "ounces", "lbs", 1),
        (212, "°F", "°C", 100),
        (1, "ha", "m²", 10_000),
    ],
)
def test_units_convert(amount, source, target, expected):
    (into,) = units_named(target)
    (unit,) = (unit for unit in units_named(source) if unit.dimension == into.dimension)
    assert round(into.from_base(unit.to_base(Decimal(amount))), 9) == expected
