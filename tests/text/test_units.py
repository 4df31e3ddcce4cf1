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
        (3, "m3/h", "l/min", 50),
        (1, "g/dL", "kg/m3", 10),
        (1000, "mm/s", "km/h", Decimal("3.6")),
        (1, "MB/s", "Mbps", 8),
        (2, "N/mm²", "MPa", 2),
        (1, "kW·h", "kWh", 1),
    ],
)
def test_units_convert(amount, source, target, expected):
    (into,) = units_named(target)
    units = (unit for unit in units_named(source) if unit.dimension == into.dimension)
    assert expected in {round(into.from_base(unit.to_base(Decimal(amount))), 9) for unit in units}


PARTS = st.sampled_from(["kg", "lb", "l", "m3", "min", "h", "cm", "kWh"])


@given(PARTS, st.sampled_from(["/", " / ", " per ", "·"]), PARTS)
def test_a_compound_is_read_whole_in_a_text_as_in_a_name(first, joiner, second):
    name = f"{first}{joiner}{second}"
    mention = unit_after(plain(f"5 {name}, at most"), 1, "en")
    assert mention.end == len(f"5 {name}")
    assert frozenset() < units_named(name) <= mention.units


@pytest.mark.parametrize("name", ["kg/", "/min", "kg/smoot", "kg//s", "kg/l/s/s"])
def test_a_compound_needs_known_parts(name):
    assert not units_named(name)
