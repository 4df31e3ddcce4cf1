"""An index of a text's numbers, with their units and scales, and what they convert to."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from glossline.extraction.grounding.field_units import AMBIGUOUS_NAMES, SCALE
from glossline.extraction.grounding.indexes.tables import Tables
from glossline.text.locales import any_of, locale_of, plain
from glossline.text.lookups import by_word, grouped
from glossline.text.number_words import scale_words
from glossline.text.numbers import Figure, read_numbers
from glossline.text.units import MeasureUnit, unit_after, units_named

# `10 x 20 x 30 cm` and `2 to 3 kg` give one unit for all their numbers.
_SHARES_UNIT = regex.compile(
    r" ?(?:\(?[lwhdb]\)? ?)?(?:[-–—~x×*/]|to|by|or|bis|à|a) ?(?:\(?[lwhdb]\)?:? ?)?| \("
)
_NEXT_CELL = regex.compile(r" ?[|\t] ?")
_CONTINUES = regex.compile(r"\.?,? ?(?:(?:and|und|et|y|e|en|и|-) ?)?")
# A word that may be a unit, sought from the right: `(kg)`, `in mm`, or the `cm` of `length_cm:`.
_LABEL_UNIT = regex.compile(
    r"(?r)[(\[](?:in )?([^()\[\]\n]{1,15})[)\]]|\bin ([^\s:|]{1,15})"
    r"|((?<![^\s_\"/])[^\s_:|\"/()]{2,15}|(?<=_)[gm])\"? ?(?::|$)"
)
_LABEL_LENGTH = 50
_AND_A_HALF = " and a half"
# The unit of the bare second number in `1h30`, `5'10` and `1m80`.
_NEXT_SMALLER = {"hour": "minute", "foot": "inch", "meter": "centimeter"}
_MONEY = r"(?:(?:us ?)?\p{Sc}|(?!the)[a-z]{3}\b|(?:u\.?s\.? )?(?:dollar|euro|pound)s?|руб)"
_HAN_SCALES = by_word({"千 천": 1000, "万": 10**4, "百万 백만": 10**6, "億 亿 억": 10**8})
_YEAR = regex.compile(r"(?<!\p{Sc} ?)(?:19[89]|20[0-4])[0-9]")
_LONGEST_MENTION = 200
_ROUNDED = Context(prec=12)
# The share of a value that rounding may have changed: 2.54 may become 2.5, and as an integer 3.
FINE, WHOLE = Decimal("0.03"), Decimal("0.16")

# What a rounded factor, such as 2.2 pounds to the kilogram, may change.
_FACTOR_ERROR = Decimal("0.003")
# A number with more decimals than this is a fraction, which nobody copies in full.
_MOST_DECIMALS = 3
_EXACT = Decimal("1e-9")


@dataclass(frozen=True, slots=True)
class Quantity(Figure):
    units: frozenset[MeasureUnit] = frozenset()
    heading_scale: int = 1
    """What a heading such as `(in millions)` multiplies it by."""
    is_part: bool = False
    """Whether it is only part of a measure, as the 30 in `1 hour 30 minutes` is."""
    is_implied: bool = False
    """Whether its number is only the sum of its parts. It then counts only as a measure."""

    @property
    def dimensions(self) -> set[str]:
        return {unit.dimension for unit in self.units}

    def measures(self) -> Iterator["Measure"]:
        """Each amount and unit that it can mean, then the bare number at its heading's scale."""
        for unit in self.units:
            # `15%` is also read as 0.15, which is not 0.15 percent.
            amounts = self.likely[:1] if unit.dimension == "concentr" else self.likely
            yield from (Measure(self, unit, amount) for amount in amounts)
        scale = MeasureUnit("number", SCALE, Decimal(self.heading_scale))
        yield from (Measure(self, scale, value) for value in self.likely if not self.is_implied)


class Measure(NamedTuple):
    quantity: Quantity
    unit: MeasureUnit
    amount: Decimal

    def size(self) -> Decimal:
        return self.unit.to_base(self.amount)


class Quantities:
    def __init__(self, quantities: Sequence[Quantity]) -> None:
        """`quantities` are in the order of the text."""
        self.all = quantities

    @classmethod
    def read(cls, text: str, language: str, tables: Tables) -> "Quantities":
        lowered = plain(text)
        figures = read_numbers(tables.with_cells_apart(), language)
        quantities = _with_compounds(lowered, _with_units_or_scales(lowered, language, figures))
        _flag_parts(quantities)
        _share_units(lowered, language, quantities, tables)
        return cls(sorted(quantities, key=lambda quantity: quantity.start))

    @cached_property
    def units(self) -> frozenset[MeasureUnit]:
        return frozenset(unit for quantity in self.all for unit in quantity.units)

    def within(self, start: int, end: int) -> "Quantities":
        """Those that overlap a span of the text."""
        first = bisect_left(self.all, start - _LONGEST_MENTION, key=lambda one: one.start)
        last = bisect_left(self.all, end, key=lambda one: one.start)
        return Quantities([one for one in self.all[first:last] if one.end > start])

    def written_as(self, value: Decimal) -> Sequence[Quantity]:
        return self._by_value.get(value, ())

    def between(self, dimension: str, low: Decimal, high: Decimal) -> Iterator[Measure]:
        """The measures whose size, in the dimension's base unit, is within the bounds."""
        measures = self._by_dimension.get(dimension, [])
        first = bisect_left(measures, low, key=Measure.size)
        last = bisect_right(measures, high, key=Measure.size)
        return (measures[index] for index in range(first, last))

    @cached_property
    def _by_value(self) -> dict[Decimal, list[Quantity]]:
        """The quantities by each possible value. `5` under `(in millions)` is also 5,000,000."""
        return grouped(
            (value, one)
            for one in self.all
            if not one.is_implied
            for value in {*one.values, *(value * one.heading_scale for value in one.values)}
        )

    @cached_property
    def _by_dimension(self) -> dict[str, list[Measure]]:
        measures = [measure for quantity in self.all for measure in quantity.measures()]
        measures.sort(key=Measure.size)
        return grouped((measure.unit.dimension, measure) for measure in measures)


def _with_units_or_scales(text: str, language: str, figures: list[Figure]) -> Iterator[Quantity]:
    """Each figure with the unit after it, or else the scale of a heading like `(in millions)`.

    The nearest heading above it counts. If there is none above, the text's first does.
    """
    scales = scale_words(locale_of(language))
    headings = []
    for match in _heading_pattern(language).finditer(text):
        # A heading with no word for its scale, such as `£'000`, counts in thousands.
        scale = _HAN_SCALES[match["han"]] if match["han"] else scales.get(match["scale"], 1000)
        headings.append((match.start(), scale))
    for figure in figures:
        end, values = figure.end, figure.values
        units, scale = frozenset[MeasureUnit](), 1
        if mention := unit_after(text, figure.unit_start, language):
            end, units = mention.end, mention.units
            if text.startswith(_AND_A_HALF, end):
                values += (values[0] + Decimal("0.5"),)
        elif headings and figure.scale == 1 and not _YEAR.fullmatch(text, figure.start, end):
            _, scale = headings[max(bisect_left(headings, (figure.start, 0)) - 1, 0)]
        yield Quantity(
            figure.start, end, values, unlikely=figure.unlikely, units=units, heading_scale=scale
        )


@lru_cache(maxsize=64)
def _heading_pattern(language: str) -> regex.Pattern[str]:
    """`(in millions)`, `in Mio. EUR`, `($m)`, `£'000`, `単位：百万円`."""
    scales = [*scale_words(locale_of(language)), "milliers", "miles", "milhares", "migliaia"]
    long = any_of(word for word in scales if len(word) > 2)
    return regex.compile(
        rf"(?:\b(?:in|en|em|в|w) |[(\[]|, ?|(?m:^))(?:{_MONEY} ?)?"
        rf"(?P<scale>{long})(?<!(?<!\ben )miles)\b\.?"
        rf"(?= ?[,:|)\]\n]| except| (?:of |de |d')?{_MONEY}|$)(?<![0-9][,\n] ?\p{{L}}+)"
        r"|(?<!(?<!\b20[0-9])[0-9] ?)(?:\p{Sc}|\b(?:usd|eur|gbp|chf|jpy|rmb|cny|inr|sek))[ ']?"
        r"(?:(?P<scale>k|mm?|mn|bn|millions?)\b|'?000s?\b)"
        r"|(?:\(|\bin )'?000'?s?\b"
        rf"|(?:[(（]|[单単]位[:：] ?|단위 ?: ?)(?P<han>{any_of(_HAN_SCALES)}) ?[円元원]"
    )


def _with_compounds(text: str, quantities: Iterable[Quantity]) -> list[Quantity]:
    """Add each measure that is written in several units, and mark its parts."""
    result: list[Quantity] = []
    for quantity in quantities:
        whole = _sum_of(text, result[-1], quantity) if result else None
        if whole:
            result[-1] = replace(result[-1], is_part=True)
            result += [replace(quantity, is_part=True, units=whole.units), whole]
        else:
            result.append(quantity)
    return sorted(result, key=lambda one: (one.start, -one.end))


def _sum_of(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    """Two neighbours as one measure, if they are one: `1 hour 30 minutes` is 90 minutes."""
    if not (first.units and first.likely and _CONTINUES.fullmatch(text, first.end, second.start)):
        return None
    for larger in sorted(first.units, key=lambda unit: (unit.name, unit.size)):
        is_joined = second.start == first.end and larger.name in _NEXT_SMALLER
        implied = units_named(_NEXT_SMALLER[larger.name]) if is_joined else frozenset()
        for smaller in second.units or implied:
            rest = second.values[0]
            is_a_fraction = smaller.size < larger.size and rest * smaller.size < larger.size
            if smaller.dimension == larger.dimension and is_a_fraction:
                total = _ROUNDED.plus(first.likely[0] * larger.size / smaller.size + rest)
                units = frozenset({smaller})
                return Quantity(first.start, second.end, (total,), units=units, is_implied=True)
    return None


def _flag_parts(quantities: list[Quantity]) -> None:
    """Set `is_part` on each number that lies within a measure, as the 2 in `1/2 cup` does."""
    longest: Quantity | None = None
    for index, quantity in enumerate(quantities):
        if longest and longest.units and quantity.end <= longest.end:
            quantities[index] = replace(quantity, is_part=True)
        else:
            longest = quantity


def _share_units(text: str, language: str, quantities: list[Quantity], tables: Tables) -> None:
    """Give a bare number the unit of its neighbour, of its label, or of its column."""
    not_parts = [index for index, quantity in enumerate(quantities) if not quantity.is_part]
    # From right to left, so that the `cm` of `10 x 20 x 30 cm` reaches the 10 too.
    for before, after in reversed(list(pairwise(not_parts))):
        first, second = quantities[before], quantities[after]
        lacks_unit = second.units and not first.units
        if lacks_unit and _SHARES_UNIT.fullmatch(text, first.end, second.start):
            quantities[before] = replace(first, units=second.units)
    previous_end, label_units = 0, frozenset[MeasureUnit]()
    for index in not_parts:
        quantity = quantities[index]
        start = max(previous_end, quantity.start - _LABEL_LENGTH)
        label = text[start : quantity.start].rpartition("\n")[2]
        previous_end = quantity.end
        # A label goes on counting along its row, and through `10 x 20 x 30`.
        if not (_SHARES_UNIT.fullmatch(label) or _NEXT_CELL.fullmatch(label)):
            label_units = _units_in_label(label, language)
        if not quantity.units:
            heading = plain(tables.heading_above(quantity.start))
            if units := _units_in_label(heading, language) or label_units:
                quantities[index] = replace(quantity, units=units)


def _units_in_label(label: str, language: str) -> frozenset[MeasureUnit]:
    """The unit in `Weight (kg)`, `Width in mm` or `length_cm:`."""
    for match in _LABEL_UNIT.finditer(label):
        in_brackets, after_in, last_word = match.groups()
        name = in_brackets or after_in or last_word
        is_clear = (in_brackets or name not in AMBIGUOUS_NAMES) and name != "s"  # `Room(s)`
        if is_clear and (units := units_named(name, language)):
            return units
    return frozenset()


def sources_of(
    value: Decimal, units: Iterable[MeasureUnit], quantities: Quantities, rounding: Decimal = FINE
) -> Iterator[Quantity]:
    """The text's measures that convert to the value: `1 inch` for 2.5 in centimetres.

    The value may be rounded to its last digit, by no more than the share `rounding`.
    """
    for unit in units:
        margin = _margin(value, unit, rounding)
        loose = max(margin, abs(value) * _FACTOR_ERROR)
        low, high = unit.to_base(value - loose), unit.to_base(value + loose)
        for quantity, written_in, amount in quantities.between(unit.dimension, low, high):
            error = abs(unit.from_base(written_in.to_base(amount)) - value)
            if written_in.name == unit.name:
                # In the text's own unit a number is copied, unless it has too many decimals.
                must_be_exact = rounding == FINE and _decimals(amount) <= _MOST_DECIMALS
                allowed = _EXACT if must_be_exact else margin
                fits = written_in == unit and error <= allowed
            else:
                # People round a factor such as 2.2 lb/kg, so then anything within `loose` fits.
                fits = error <= margin or not _is_round(written_in.size / unit.size)
            if fits:
                yield quantity


def _decimals(number: Decimal) -> int:
    return max(-int(number.as_tuple().exponent), 0)


def _margin(value: Decimal, unit: MeasureUnit, rounding: Decimal) -> Decimal:
    """How far rounding may have moved a value: 0.05 for 2.5, but at most the share `rounding`."""
    half = Decimal("0.5").scaleb(-_decimals(value.normalize()))
    # Degrees have no natural zero, so no share of them is small or large.
    if unit.dimension == "temperature":
        return half
    return min(half, abs(value) * rounding)


def _is_round(factor: Decimal) -> bool:
    """Whether nobody would round the factor, as from centimetres to millimetres."""
    return any(one >= 1 and round(one, 6) == round(one) for one in (factor, 1 / factor))
