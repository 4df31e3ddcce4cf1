"""Check a date or a timestamp. The model points at a date; code decides which day it is."""

import re
from calendar import monthrange
from datetime import date, timedelta

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import (
    Doubted,
    Outcome,
    Refused,
    Replaced,
    not_stated,
    shown,
)
from glossline.extraction.grounding.times import ISO_TIME, check_clock, days_moved
from glossline.extraction.grounding.vague_dates import is_possible, names_month
from glossline.text.dates import read_dates

ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|[T ][0-9]{2}:)")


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
    return (clock and check_clock(clock, index, is_timestamp=True)) or outcome


def check_written_date(value: str, index: TextIndex) -> Outcome:
    """A string such as `12 March 2026`, which is stored as the model wrote it."""
    days = {day for one in read_dates(value, *index.languages) for day in one.readings.values()}
    if any(index.days.places(day) or day in index.days.derived for day in days):
        return None
    is_vague = any(is_possible(day, index) for day in days)
    return Doubted(not_stated(value)) if is_vague else Refused(not_stated(value))


def check_month(year: int, month: int, index: TextIndex) -> Outcome:
    """A string such as `2026-03`."""
    days = (date(year, month, day + 1) for day in range(monthrange(year, month)[1]))
    if names_month(year, month, index) or any(map(index.days.places, days)):
        return None
    problem = not_stated(f"{year}-{month:02}")
    return Doubted(problem) if is_possible(date(year, month, 1), index) else Refused(problem)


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
    if any(is_possible(day, index) for day in pointed):
        return Doubted(f"the text does not settle the day as {shown(value)}")
    return Refused(not_stated(value))


def _is_same_moment(day: date, clock: re.Match[str], index: TextIndex) -> bool:
    """Whether a timestamp is a date and a zoned time of the text, perhaps in another zone."""
    if not date.min < day < date.max:
        return False
    local_days = (day + timedelta(days) for days in days_moved(clock, index))
    return any(_settle_day({local}, "", index) == local for local in local_days)
