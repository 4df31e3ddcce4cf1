"""A service's own version of a record: a counter, a stream's sequence number, or a time."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

Version = int | str

_DIGITS = 128
_NUMBER = re.compile(rf"[0-9]{{1,{_DIGITS}}}(?:\.[0-9]{{1,12}})?")
# `datetime` keeps only microseconds, so the fraction is read apart.
_TIME = re.compile(r"([0-9-]{10}[T ][0-9:]{5,8})(?:\.([0-9]{1,12}))?(Z|[+-][0-9:]{2,5})?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LARGEST_IN_AN_EVENT = 2**63 - 1


def read_version(value: object) -> Version:
    """Check a caller's version, and give it as it is stored. Raises ValueError if it is invalid.

    A number that EventBridge or DynamoDB might not carry exactly becomes text.
    """
    if type(value) is int and 0 <= value <= _LARGEST_IN_AN_EVENT:
        return value
    # A float must be a time in seconds: a larger one has already lost digits.
    is_exact_number = type(value) is int or (type(value) is float and 1e9 <= value < 2**53)
    text = str(value) if is_exact_number or isinstance(value, str) else ""
    rank(text)  # Only to refuse what is no version, such as the empty text.
    return text


def from_text(text: str) -> Version:
    """A version in a query or a sheet, where `7` means the integer."""
    is_integer = re.fullmatch("0|[1-9][0-9]{0,18}", text) and int(text) <= _LARGEST_IN_AN_EVENT
    return int(text) if is_integer else text


def rank(version: Version) -> Fraction:
    """What versions are compared by. A time counts its nanoseconds since 1970."""
    if isinstance(version, int) or _NUMBER.fullmatch(version):
        return Fraction(version)
    if not (time := _TIME.fullmatch(version)):
        raise ValueError(
            f"must be a whole number of up to {_DIGITS} digits, "
            "or a time such as 2027-03-14T09:00:00Z"
        )
    to_the_second, decimals, zone = time.groups()
    moment = datetime.fromisoformat(to_the_second + (zone or "Z"))
    seconds = (moment - _EPOCH) // timedelta(seconds=1)
    return (seconds + Fraction(f"0.{decimals or 0}")) * 10**9
