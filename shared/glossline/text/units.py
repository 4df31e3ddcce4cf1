"""Units of measure: their names in any language, from CLDR, and how they combine and convert."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import product

import regex
from babel import Locale

from glossline.text.locales import ENGLISH, locale_of, plain
from glossline.text.lookups import grouped

# For each CLDR category: a unit's CLDR name, its size, and common spellings that CLDR lacks.
# A unit with several sizes in everyday use lists them all: a terabyte is 1,000 or 1,024 gigabytes.
_TABLE = {
    "length": """nanometer 1e-9; micrometer 1e-6 µm micron microns; millimeter .001 mm;
        centimeter .01 cm cms; decimeter .1; meter 1 m mtr mtrs; kilometer 1000 km kms;
        inch .0254 " '' ” ″; foot .3048 ' ′; yard .9144 yds; mile 1609.344; nautical-mile 1852""",
    "area": """square-millimeter 1e-6 mm2 mm²;
        square-centimeter .0001 cm2; square-meter 1 m2 m^2 sqm sq_m sq._m qm кв.м кв._м ㎡;
        square-kilometer 1e6 km2; hectare 1e4; square-inch .00064516 sq_in;
        square-foot .09290304 sqft sq._ft sq.ft ft2 ft² sf; square-yard .83612736 sq_yd;
        acre 4046.8564224; square-mile 2589988.110336""",
    "volume": """milliliter .001 cc; centiliter .01; deciliter .1 dl; liter 1 ltr ltrs lt;
        hectoliter 100; cubic-centimeter .001 cm3 ccm; cubic-meter 1000 m3 m^3 cbm;
        cubic-inch .016387064 cu_in; cubic-foot 28.316846592 cu_ft cu._ft cu.ft ft3;
        teaspoon .00492892159/.005; tablespoon .01478676478/.015;
        fluid-ounce .02957352956/.0284130625 fl._oz fl.oz floz oz ounce ounces;
        cup .2365882365/.24/.25; pint .473176473/.56826125; quart .946352946;
        gallon 3.785411784/4.54609""",
    "mass": """nanogram 1e-12 ng; microgram 1e-9 mcg µg ug; milligram 1e-6;
        gram .001 gr gm gms grammes;
        kilogram 1 kgs kilo kilos 公斤; tonne 1000 tonne tonnes ton tons; ounce .028349523125;
        pound .45359237 lbs; stone 6.35029318; ton 907.18474/1016.0469088; carat .0002""",
    "duration": """millisecond .001; second 1 s secs; minute 60 m mn mins; hour 3600 h hrs;
        day 86400 d; week 604800 w; fortnight 1209600; month 2628000/2592000 mo mos;
        year 31536000 y; decade 315360000""",
    "digital": """bit .125; byte 1 b; kilobit 125; megabit 125e3; gigabit 125e6;
        kilobyte 1e3/1024 kib; megabyte 1e6/1048576 mib; gigabyte 1e9/1073741824 gib;
        terabyte 1e12/1099511627776 tib""",
    "speed": """kilometer-per-hour 1 kmh kph; meter-per-second 3.6; mile-per-hour 1.609344;
        knot 1.852 kt kts""",
    "power": """milliwatt .001; watt 1; kilowatt 1e3; megawatt 1e6; gigawatt 1e9;
        horsepower 745.699872/735.49875 bhp""",
    "energy": """joule 1; kilojoule 1e3; kilocalorie 4184 cal calories; watt-hour 3600 wh;
        kilowatt-hour 36e5; newton-meter 1 nm n-m n.m n_m newton_meters newton_metres;
        foot-pound 1.355818 ft-lb ft-lbs ft·lb ft_lb ft_lbs lb-ft lb·ft lb_ft;
        inch-pound .112985 in-lb in-lbs in·lb lb-in lb·in""",
    "electric": "milliampere .001; ampere 1 amps",
    "voltage": "millivolt .001 mv; volt 1 v volts; kilovolt 1e3 kv",
    "charge": "milliampere-hour .001 mah; ampere-hour 1 ah",
    "bandwidth": """kilobit-per-second 1e3 kbps kbit/s; megabit-per-second 1e6 mbps mbit/s;
        gigabit-per-second 1e9 gbps gbit/s""",
    "frequency": """hertz 1; kilohertz 1e3; megahertz 1e6; gigahertz 1e9;
        revolution-per-minute .01666666666666666666666666667 rpm 1/min""",
    "pressure": """pascal 1; hectopascal 100; kilopascal 1e3; megapascal 1e6; millibar 100; bar 1e5;
        pound-force-per-square-inch 6894.757""",
    "temperature": """celsius 1 c ℃ °_c ºc degc degrees_c; kelvin 1;
        fahrenheit .5555555555555555555555555556 f ℉ °_f ºf degf degrees_f""",
    "concentr": "percent 1 pct per_cent percentage; permille .1; permyriad .01 bps basis_points",
    "force": "newton 1 n; kilonewton 1e3 kn; pound-force 4.448222 lbf; kilogram-force 9.80665 kgf",
    "acceleration": "meter-per-square-second 1 m/s2 m/s^2",
    "consumption": "liter-per-100-kilometer 1 l/100_km l/100km",
    "substance": "mole 1 mol; millimole .001 mmol; micromole 1e-6 µmol umol; nanomole 1e-9 nmol",
}
# Compounds that measure what a row of the table does: its dimension, and a factor into its base.
_NAMED_COMPOUNDS = {
    "length/duration": ("speed", Decimal("3.6")),
    "digital/duration": ("bandwidth", Decimal(8)),
    "force/area": ("pressure", Decimal(1)),
    "force·length": ("energy", Decimal(1)),
    "length·force": ("energy", Decimal(1)),
    "power·duration": ("energy", Decimal(1)),
}
# What joins the parts of `l/min`, `litres per minute` and `N·m`.
_JOINER = regex.compile(r"(?P<per> ?/ ?| per )|[·⋅*]")
_MOST_PARTS = 3
_FREEZING_POINTS = {"fahrenheit": Decimal(32), "kelvin": Decimal("273.15")}
# What may stand between a number and its unit: `3+ years`, `thirty (30) days`, `a 12-inch pan`.
_GAP = regex.compile(
    r"[+)]? {0,2}-?(?:(?<=half |quarter of )an? |\([lwhd]\) |(?:calendar|full|more) )?"
)
# Babel lists one grammatical case of a unit, so a whole word may take an ending: граммов, Litern.
_ENDING, _SHORTEST_INFLECTED = regex.compile(r"[\p{Latin}\p{Cyrillic}]{1,2}\b"), 5
# Chinese, Japanese and Korean put no space after a unit. An `x` may join sizes: `10cmx20cm`.
_WORD_GOES_ON = regex.compile(
    r"(?<![\p{Han}\p{Katakana}\p{Hiragana}\p{Hangul}\p{Thai}\W])"
    r"(?!x ?[0-9]|[\p{Han}\p{Katakana}\p{Hiragana}\p{Hangul}])[\p{L}\p{M}²³]"
)
_PREPOSITION_IN = regex.compile(r"in (?!(?:wide|long|high|tall|deep|thick|by|in|dia))\p{L}{2}")


@dataclass(frozen=True, slots=True)
class MeasureUnit:
    name: str
    """CLDR's name, such as `kilogram`."""
    dimension: str
    size: Decimal
    """How many of the dimension's base unit it holds."""
    zero: Decimal = Decimal(0)
    """What it reads when the base unit reads zero: 32 for Fahrenheit."""

    def to_base(self, amount: Decimal) -> Decimal:
        return (amount - self.zero) * self.size

    def from_base(self, amount: Decimal) -> Decimal:
        return amount / self.size + self.zero


@dataclass(frozen=True, slots=True)
class UnitMention:
    units: frozenset[MeasureUnit]
    """Each unit that the word can mean: `m` is a metre or a minute."""
    end: int


def unit_after(text: str, end: int, language: str) -> UnitMention | None:
    """The unit that follows a number that ends at `end`. The text must be `plain`.

    A compound also counts as its first part: `40 hours per week` are 40 hours.
    """
    gap = _GAP.match(text, end)
    readings = _compound_at(text, gap.end() if gap else end, language)
    if not readings:
        return None
    return UnitMention(frozenset().union(*(one.units for one in readings)), readings[-1].end)


def units_named(name: str, language: str = "en") -> frozenset[MeasureUnit]:
    """The units that a whole name such as `kg`, `Pounds`, `sq ft` or `kg/m3` can mean."""
    name = plain(name).strip().rstrip(".")
    units_by_name, _ = _names(locale_of(language))
    if name in units_by_name:
        return units_by_name[name]
    readings = _compound_at(name, 0, language)
    return readings[-1].units if readings and readings[-1].end == len(name) else frozenset()


def _compound_at(text: str, start: int, language: str) -> list[UnitMention]:
    """The unit that starts here, as it grows part by part: `mg`, `mg/kg`, `mg/kg/day`."""
    first = _simple_unit_at(text, start, language)
    if not first:
        return []
    readings = [first]
    while len(readings) < _MOST_PARTS:
        joiner = _JOINER.match(text, readings[-1].end)
        part = _simple_unit_at(text, joiner.end(), language) if joiner else None
        if not (joiner and part):
            break
        sign = "/" if joiner["per"] else "·"
        pairs = product(readings[-1].units, part.units)
        readings.append(UnitMention(frozenset(_joined(a, sign, b) for a, b in pairs), part.end))
    return readings


def _simple_unit_at(text: str, start: int, language: str) -> UnitMention | None:
    """The unit with the longest name that starts here. The `in` of `5 in stock` is none."""
    names, lengths = _names(locale_of(language))
    may_inflect = locale_of(language).language != "en"
    for length in lengths.get(text[start : start + 1], ()):
        name = text[start : start + length]
        end = start + len(name)
        if may_inflect and length >= _SHORTEST_INFLECTED and (ending := _ENDING.match(text, end)):
            end = ending.end()
        if name in names and not _WORD_GOES_ON.match(text, end):
            is_preposition = name == "in" and _PREPOSITION_IN.match(text, start)
            return None if is_preposition else UnitMention(names[name], end)
    return None


def _joined(first: MeasureUnit, sign: str, second: MeasureUnit) -> MeasureUnit:
    size = first.size / second.size if sign == "/" else first.size * second.size
    compound = f"{first.dimension}{sign}{second.dimension}"
    dimension, factor = _NAMED_COMPOUNDS.get(compound, (compound, Decimal(1)))
    return MeasureUnit(f"{first.name}{sign}{second.name}", dimension, size * factor)


@lru_cache(maxsize=64)
def _names(locale: Locale) -> tuple[dict[str, frozenset[MeasureUnit]], dict[str, list[int]]]:
    """The units for each name, and for each first letter the names' lengths, longest first."""
    names: dict[str, frozenset[MeasureUnit]] = {}
    for dimension, rows in _TABLE.items():
        for row in rows.split(";"):
            name, sizes, *extras = row.split()
            zero = _FREEZING_POINTS.get(name, Decimal(0))
            units = {MeasureUnit(name, dimension, Decimal(size), zero) for size in sizes.split("/")}
            spellings = {extra.replace("_", " ") for extra in extras} | {name.replace("-", " ")}
            for one in {ENGLISH, locale_of("en-GB"), locale}:
                spellings.update(_cldr_names(one, f"{dimension}-{name}"))
            for spelling in filter(None, spellings):
                names[spelling] = names.get(spelling, frozenset()) | units
    lengths = grouped((spelling[0], len(spelling)) for spelling in names)
    return names, {letter: sorted(set(sizes), reverse=True) for letter, sizes in lengths.items()}


def _cldr_names(locale: Locale, unit: str) -> Iterator[str]:
    # Babel formats units with these patterns, and has no public way to list them.
    patterns = locale._data["unit_patterns"].get(unit, {})
    for width in ("long", "short"):
        for plural, pattern in patterns.get(width, {}).items():
            if plural != "per" and pattern.startswith("{0}"):
                yield plain(pattern.removeprefix("{0}")).strip().rstrip(".")
