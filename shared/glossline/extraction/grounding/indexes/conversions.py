"""Whether a value is a measure of the text in another unit, rounded or not."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from glossline.extraction.grounding.indexes.quantities import Quantities, Quantity
from glossline.text.units import MeasureUnit

# The share of a value that rounding may have changed: 2.54 may become 2.5, and as an integer 3.
FINE, WHOLE = Decimal("0.03"), Decimal("0.16")

# What a rounded factor, such as 2.2 pounds to the kilogram, may change.
_FACTOR_ERROR = Decimal("0.003")
# A number with more decimals than this is a fraction, which nobody copies in full.
_MOST_DECIMALS = 3
_EXACT = Decimal("1e-9")


def sources_of(
    value: Decimal, units: Iterable[MeasureUnit], quantities: Quantities, rounding: Decimal = FINE
) -> Iterator[Quantity]:
    """The measures that come to the value in one of the units, to as many places as it has."""
    for unit in units:
        margin = _margin(value, unit, rounding)
        loose = max(margin, abs(value) * _FACTOR_ERROR)
        low, high = unit.to_base(value - loose), unit.to_base(value + loose)
        for quantity, written_in, amount in quantities.between(unit.dimension, low, high):
            error = abs(unit.from_base(written_in.to_base(amount)) - value)
            if written_in.name == unit.name:
                is_copied = rounding == FINE and int(amount.as_tuple().exponent) >= -_MOST_DECIMALS
                fits = written_in == unit and error <= (_EXACT if is_copied else margin)
            else:
                fits = error <= margin or not _is_round(written_in.size / unit.size)
            if fits:
                yield quantity


def is_converted(value: Decimal, units: Iterable[MeasureUnit], quantities: Quantities) -> bool:
    return any(sources_of(value, units, quantities))


def _margin(value: Decimal, unit: MeasureUnit, rounding: Decimal) -> Decimal:
    """Half of the value's last place, but no more than the share that rounding may change."""
    half = Decimal("0.5").scaleb(min(int(value.normalize().as_tuple().exponent), 0))
    # Degrees have no natural zero, so no share of them is small or large.
    if unit.dimension == "temperature":
        return half
    return min(half, abs(value) * rounding)


def _is_round(factor: Decimal) -> bool:
    """Whether nobody would round the factor, as from centimetres to millimetres."""
    return any(one >= 1 and round(one, 6) == round(one) for one in (factor, 1 / factor))
