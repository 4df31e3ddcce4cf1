"""A number in a text, and the words for money that may stand beside it."""

from dataclasses import dataclass
from decimal import Decimal

import regex

CURRENCY = r"(?:\p{Sc}|zł|kr|руб|usd|eur|gbp|chf|pln|円|元|원)"
CENTS = regex.compile(
    r" ?(?:(?:cents?|ct|c[eé]nt[aeéi]\p{L}{3,4}|sent|pence|kuruş|gr|groszy|коп\p{L}*|[øö]re|rappen"
    r"|pais[ae])\b|(?<! )p\b|¢|센트|セント|सेंट|\p{Han}{0,2}[分銭])"
)


@dataclass(frozen=True, slots=True)
class Figure:
    """A number in a text, with each value that it can mean, the likeliest first."""

    start: int
    end: int
    values: tuple[Decimal, ...]
    scale: int = 1
    """What its suffix multiplied it by."""
    unlikely: tuple[Decimal, ...] = ()
    """Those of the values that drop a sign or misread a suffix: 5 for `-5`, 2,000,000 for `2m`."""
    digits_end: int = 0
    """Where its suffix starts, if that may be a unit and no scale, as in `5 m`. Otherwise 0."""

    @property
    def unit_start(self) -> int:
        """Where to look for its unit."""
        return self.digits_end or self.end

    @property
    def likely(self) -> list[Decimal]:
        return [value for value in self.values if value not in self.unlikely]
