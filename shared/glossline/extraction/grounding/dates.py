"""Check dates, times and durations. The model points at a date; code decides which day it is."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from decimal import Decimal

from glossline.extraction.grounding.conversions import is_converted
from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import (
    Doubted,
    Outcome,
    Refused,
    Replaced,
    not_stated,
    shown,
)
from glossline.extraction.grounding.words import fold
from glossline.text.dates import read_dates
from glossline.text.months import month_names
from glossline.text.times import MINUTES_IN_A_DAY
from glossline.text.units import units_named

ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|[T ][0-9]{2}:)")
ISO_TIME = re.compile(
    r"([01][0-9]|2[0-3]):([0-5][0-9])(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:(Z)|([+-])([0-9]{2}):?([0-9]{2}))?",
    re.IGNORECASE,
)
_DURATION_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([A-Z])")
_DATE_UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day"}
_TIME_UNITS = {"H": "hour", "M": "minute", "S": "second"}
_TIME_ADVICE = "give it as written, or 00:00:00 if there is none"


def check_date(value: str, index: TextIndex) -> Outcome:
    """A date or a timestamp. In a date field it may also be in the text's own form."""
    iso = ISO_DAY.match(value)
    written = read_dates(iso[0] if iso else value, *index.languages)
    if len(written) != 1:
        return Refused(not_stated(value)) if iso else None  # The schema refuses any other form.
    pointed = set(written[0].readings.values())
    rest = value[iso.end() :] if iso else ""
    clock = ISO_TIME.match(rest[1:])
    if clock and _is_same_moment(min(pointed), clock, index):
        return None
    outcome = _settle_day(pointed, value, index)
    if isinstance(outcome, date):
        settled = outcome.isoformat() + rest
        outcome = None if settled == value else Replaced(settled, "date")
    elif not isinstance(outcome, Doubted):
        return outcome
    return (clock and _check_clock(clock, index, is_timestamp=True)) or outcome


def check_written_date(value: str, index: TextIndex) -> Outcome:
    """A string such as `12 March 2026`, which is stored as the model wrote it."""
    days = {day for one in read_dates(value, *index.languages) for day in one.readings.values()}
    if any(index.days.places(day) or day in index.days.derived for day in days):
        return None
    is_possible = any(_is_possible(day, index) for day in days)
    return Doubted(not_stated(value)) if is_possible else Refused(not_stated(value))


def check_month(year: int, month: int, index: TextIndex) -> Outcome:
    """A string such as `2026-03`."""
    days = (date(year, month, day + 1) for day in range(monthrange(year, month)[1]))
    if _names_month(year, month, index) or any(map(index.days.places, days)):
        return None
    problem = not_stated(f"{year}-{month:02}")
    return Doubted(problem) if _is_possible(date(year, month, 1), index) else Refused(problem)


def check_time(value: str, index: TextIndex) -> Outcome:
    clock = ISO_TIME.fullmatch(value)
    if not clock or _days_moved(clock, index):
        return None
    return _check_clock(clock, index, is_timestamp=False)


def check_duration(value: str, index: TextIndex) -> Outcome:
    """An ISO 8601 duration, such as `PT1H30M`."""
    days, _, time = value.upper().partition("T")
    parts = [
        (Decimal(amount), max(units_named(names[letter]), key=lambda unit: unit.size))
        for written, names in ((days, _DATE_UNITS), (time, _TIME_UNITS))
        for amount, letter in _DURATION_PART.findall(written)
        if letter in names and Decimal(amount)
    ]
    if not parts or index.words.has(value):
        return None
    smallest = parts[-1][1]
    total = smallest.from_base(sum((unit.to_base(amount) for amount, unit in parts), Decimal(0)))
    if is_converted(total, units_named(smallest.name), index.quantities):
        return None
    return Doubted(not_stated(value))  # It may be a sum, or the span between two times.


def _settle_day(pointed: set[date], value: str, index: TextIndex) -> date | Outcome:
    """The day that the text means, of those that the model's value can point at."""
    days = index.days
    places = [place for day in sorted(pointed) for place in days.places(day)]
    # Code may swap day and month. Another year would be another date altogether.
    years = {day.year for day in pointed}
    meant = (days.meaning_of(written) for written, _ in places)
    settled = [day for day in meant if day and day.year in years]
    if stated := pointed.intersection(settled) or pointed & days.derived:
        return min(stated)
    if settled:
        return settled[0]
    if places:
        reason = f"{places[0][1]} can be read two ways, and no locale settles which"
        return Replaced(None, "date", reason)
    if any(day in days.possible for day in pointed):
        return Doubted(f"the text does not settle the day as {shown(value)}")
    if any((day.month, day.day) in days.without_year for day in pointed):
        return Replaced(None, "date", "the text does not settle the year")
    if any(_is_possible(day, index) for day in pointed):
        return Doubted(f"the text does not settle the day as {shown(value)}")
    return Refused(not_stated(value))


def _is_possible(day: date, index: TextIndex) -> bool:
    """Whether the text gives the day loosely: its month or year alone, or in a form not read."""
    words = index.words
    if day in index.days.possible:
        return True
    year, names = str(day.year), _names_of(day.month, index)
    days = (f"{day.day}", f"{day.day:02}")
    orders = (
        " ".join(parts)
        for y in (year, year[2:])
        for m in (f"{day.month}", f"{day.month:02}", *names)
        for d in days
        for parts in ((d, m, y), (m, d, y), (y, m, d))
    )
    if any(len(written) >= len("d m yyyy") and words.has(written) for written in orders):
        return True
    if day.day not in (1, monthrange(day.year, day.month)[1]):
        return False
    if _names_month(day.year, day.month, index):
        return True
    is_near = any(abs((day - anchor).days) <= 366 for anchor in index.days.anchors)
    if (is_near or year in words.distinct) and not words.distinct.isdisjoint(names):
        return True
    return (day.month, day.day) in ((1, 1), (12, 31)) and year in words.distinct


def _names_month(year: int, month: int, index: TextIndex) -> bool:
    forms = (f"{month}", f"{month:02}", *_names_of(month, index))
    orders = ("{m} {y}", "{y} {m}", "{m} de {y}", "{m} of {y}", "{y}年{m}月")
    return any(index.words.has(order.format(m=form, y=year)) for form in forms for order in orders)


def _names_of(month: int, index: TextIndex) -> list[str]:
    return [fold(name) for name, number in month_names(index.languages).items() if number == month]


def _minute_and_offset(clock: re.Match[str]) -> tuple[int, int | None]:
    minute = int(clock[1]) * 60 + int(clock[2])
    if not clock[4]:
        return minute, 0 if clock[3] else None
    return minute, (int(clock[5]) * 60 + int(clock[6])) * (-1 if clock[4] == "-" else 1)


def _days_moved(clock: re.Match[str], index: TextIndex) -> set[int]:
    """For each zoned time of the text that is this moment: how many days later it is there."""
    minute, offset = _minute_and_offset(clock)
    zones = {zone for zones in index.times.values() for zone in zones if zone is not None}
    moved = {
        zone: divmod(minute - offset + zone, MINUTES_IN_A_DAY)
        for zone in zones
        if offset is not None
    }
    return {days for zone, (days, local) in moved.items() if zone in index.times.get(local, ())}


def _is_same_moment(day: date, clock: re.Match[str], index: TextIndex) -> bool:
    """Whether a timestamp is a date and a zoned time of the text, perhaps in another zone."""
    if not date.min < day < date.max:
        return False
    local_days = (day + timedelta(days) for days in _days_moved(clock, index))
    return any(_settle_day({local}, "", index) == local for local in local_days)


def _check_clock(clock: re.Match[str], index: TextIndex, *, is_timestamp: bool) -> Outcome:
    minute, offset = _minute_and_offset(clock)
    zones = index.times.get(minute, set())
    # Midnight needs no mention: it is how a timestamp says that only the day is known.
    if (
        None in zones
        or offset in zones
        or (zones and offset is None)
        or (is_timestamp and not minute)
    ):
        return None
    if zones:
        hours, minutes = divmod(abs(zone := min(zone for zone in zones if zone is not None)), 60)
        stated = f"{'-' if zone < 0 else '+'}{hours:02}:{minutes:02}"
        problem = f"the text gives that time in the zone {stated}"
        return Refused(problem, "keep its offset") if is_timestamp else Doubted(problem, "zone")
    problem = f"the text does not state the time {clock[0]}"
    if _is_possible_time(minute, index):
        return Doubted(problem)
    return Refused(problem, _TIME_ADVICE) if is_timestamp else Refused(problem)


def _is_possible_time(minute: int, index: TextIndex) -> bool:
    """Whether it is the other half of the day, a bare hour, or a stated time plus a duration."""
    if (minute + MINUTES_IN_A_DAY // 2) % MINUTES_IN_A_DAY in index.times:
        return True
    hour, rest = divmod(minute, 60)
    numbers = index.quantities
    has_hour = any(numbers.written_as(Decimal(one)) for one in (hour, hour % 12 or 12))
    if not minute or (has_hour and (not rest or numbers.written_as(Decimal(rest)))):
        return True
    written = index.written_at
    starts = {
        *index.times,
        *([written.hour * 60 + written.minute] if isinstance(written, datetime) else ()),
    }
    spans = (Decimal((minute - start) % MINUTES_IN_A_DAY * 60) for start in starts)
    return any(True for span in spans for _ in numbers.between("duration", span, span))
