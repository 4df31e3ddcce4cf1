"""Check a time of day, with its zone, and a duration."""

import re
from decimal import Decimal

from glossline.extraction.grounding.indexes.quantities import Quantity, sources_of
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, Unfound, not_stated
from glossline.text.calendar.times import MINUTES_IN_A_DAY, read_times
from glossline.text.units import units_named

ISO_TIME = re.compile(
    r"(?P<hour>[01][0-9]|2[0-3]):(?P<minute>[0-5][0-9])(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:(?P<utc>Z)|(?P<sign>[+-])(?P<zone_hours>[0-9]{2}):?(?P<zone_minutes>[0-9]{2}))?",
    re.IGNORECASE,
)
CLOCK = re.compile(rf"{ISO_TIME.pattern}|[01]?[0-9](?::[0-5][0-9])? ?[ap]\.?m\.?", re.IGNORECASE)
ISO_DURATION = re.compile(r"P(?:[0-9]+[YMWD])+|P(?:[0-9]+D)?T(?:[0-9]+[HMS])+")
_DURATION_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([A-Z])")
_DATE_UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day"}
_TIME_UNITS = {"H": "hour", "M": "minute", "S": "second"}


def check_time(value: str, index: TextIndex) -> Outcome:
    if clock := ISO_TIME.fullmatch(value):
        is_same_moment = bool(days_moved(clock, index))
        return None if is_same_moment else check_clock(clock, index, is_timestamp=False)
    minutes = [hour * 60 + minute for hour, minute in read_times(value)]
    if not minutes or any(minute in index.times for minute in minutes):
        return None  # The schema refuses what is no time at all.
    return Unfound(not_stated(value))


def time_places(value: str, index: TextIndex) -> list[tuple[int, int]]:
    """Where the text gives a time such as `14:30:00`, or a duration such as `PT1H30M`."""
    if ISO_DURATION.fullmatch(value):
        return [(one.start, one.end) for one in _lengths(value, index)]
    if not (clock := ISO_TIME.fullmatch(value)):
        return []
    minute, _ = _minute_and_offset(clock)
    return [(time.start, time.end) for time in index.written_times.get(minute, ())]


def check_duration(value: str, index: TextIndex) -> Outcome:
    """An ISO 8601 duration, such as `PT1H30M`."""
    is_zero = not any(digit in value for digit in "123456789")
    if is_zero or index.words.has(value) or _lengths(value, index):
        return None
    return Unfound(not_stated(value))


def _lengths(duration: str, index: TextIndex) -> list[Quantity]:
    """The text's lengths of time that equal an ISO duration: `90 minutes` for `PT1H30M`."""
    days, _, time = duration.upper().partition("T")
    parts = []
    for written, names in ((days, _DATE_UNITS), (time, _TIME_UNITS)):
        for amount, letter in _DURATION_PART.findall(written):
            if letter in names and Decimal(amount):
                # A month has two sizes, and counts here as the longer one.
                unit = max(units_named(names[letter]), key=lambda unit: unit.size)
                parts.append((Decimal(amount), unit))
    if not parts:
        return []
    _, smallest = parts[-1]
    total = smallest.from_base(sum((unit.to_base(amount) for amount, unit in parts), Decimal(0)))
    return list(sources_of(total, units_named(smallest.name), index.quantities))


def check_clock(clock: re.Match[str], index: TextIndex, *, is_timestamp: bool) -> Outcome:
    """Check that the text has this time of day, and does not put it in a different time zone."""
    minute, offset = _minute_and_offset(clock)
    zones = index.times.get(minute, set())
    # 00:00 and 23:59 need no mention: they are how a timestamp says that only the day is known.
    is_whole_day = is_timestamp and minute in (0, MINUTES_IN_A_DAY - 1)
    if is_whole_day:
        return None
    if not zones:
        return Unfound(f"the text does not state the time {clock[0]}")
    # A time with no zone, in the value or in the text, fits any zone.
    if offset is None or None in zones or offset in zones:
        return None
    zone = min(zone for zone in zones if zone is not None)
    hours, minutes = divmod(abs(zone), 60)
    stated = f"{'-' if zone < 0 else '+'}{hours:02}:{minutes:02}"
    problem = f"the text gives that time in the zone {stated}"
    return Refused(problem, "keep its offset") if is_timestamp else Doubted(problem, "zone")


def _minute_and_offset(clock: re.Match[str]) -> tuple[int, int | None]:
    """The minute of the day, and how many minutes its zone is ahead of UTC, if it has one."""
    minute = int(clock["hour"]) * 60 + int(clock["minute"])
    if not clock["sign"]:
        return minute, 0 if clock["utc"] else None
    offset = int(clock["zone_hours"]) * 60 + int(clock["zone_minutes"])
    return minute, -offset if clock["sign"] == "-" else offset


def days_moved(clock: re.Match[str], index: TextIndex) -> set[int]:
    """The shifts of date, in days, at which the text gives this same moment in its own zone.

    `23:00Z` gives {1} if the text has `01:00+02:00`. Empty if the text lacks the moment.
    """
    minute, offset = _minute_and_offset(clock)
    if offset is None:
        return set()
    zones = {zone for zones in index.times.values() for zone in zones if zone is not None}
    moved = {zone: divmod(minute - offset + zone, MINUTES_IN_A_DAY) for zone in zones}
    return {days for zone, (days, local) in moved.items() if zone in index.times.get(local, ())}
