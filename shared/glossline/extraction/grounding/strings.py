"""Facts that a model gives as strings: sums, addresses and times. Prose and names are free."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING

from glossline.text.numbers import has_sum, read_numbers

if TYPE_CHECKING:
    from glossline.extraction.document import Document

_ADDRESS_FORMATS = frozenset({"email", "hostname", "uri"})
# What a model adds to an address to make it well formed.
_TRIMMINGS = re.compile(r"^(?:[a-z][a-z0-9+.-]*:(?://)?)?(?:www\.)?|/$")
_DISGUISES = {"@": r"(?:@|\W{1,2}at\W{1,2})", ".": r"(?:\.|\W{1,2}dot\W{1,2})"}
_CLOCK = re.compile(r"(?:^|T)([0-9]{2}):([0-9]{2})")
_NAME_IN_K = re.compile(r"[A-Za-z ]*?([0-9]+) ?[kK]\b[A-Za-z ]*")
_WORD = re.compile(r"(?<!\w)[^\W\d_]+")
# Room for "up to … EUR gross per year". A longer string is prose.
_MOST_WORDS = 6
_MOST_LETTERS = 30


def states_string(value: str, format: str | None, document: "Document") -> bool:
    """Whether the text bears out the fact that a string holds, if it holds one."""
    if format in _ADDRESS_FORMATS:
        return _states_address(value, document.text)
    if format == "time":
        return states_time(value, document)
    return not _is_sum(value) or _states_sum(value, document)


def states_time(value: str, document: "Document") -> bool:
    """Midnight needs no mention: it is how a timestamp says that only the day is known."""
    clock = _CLOCK.search(value)
    time = (int(clock[1]), int(clock[2])) if clock else (0, 0)
    return time == (0, 0) or time in document.times


def _states_address(value: str, text: str) -> bool:
    address = _TRIMMINGS.sub("", value.lower())
    spelling = "".join(_DISGUISES.get(character) or re.escape(character) for character in address)
    # Neither end may be cut from a longer name: acme.co is not in my-acme.co.uk.
    before = r"(?<![a-z0-9][._+-])" if "@" in address else r"(?<![a-z0-9]-)"
    pattern = rf"(?<![a-z0-9]){before}{spelling}(?![.-]?[a-z0-9])"
    return bool(re.search(pattern, text.lower()))


def _is_sum(value: str) -> bool:
    words = _WORD.findall(value)
    return len(words) <= _MOST_WORDS and sum(map(len, words)) <= _MOST_LETTERS and has_sum(value)


def _states_sum(value: str, document: "Document") -> bool:
    # A lone scale may be part of a name that the text spells otherwise: 401k, 401(k).
    if (name := _NAME_IN_K.fullmatch(value)) and Decimal(name[1]) in document.numbers:
        return True
    figures = read_numbers(value, document.languages[0])
    in_digits = (figure for figure in figures if not value[figure.start].isalpha())
    return all(document.numbers & set(f.values) for f in in_digits)
