"""Check a date or a timestamp. The model points at a date; code decides which day it is."""

import re
from calendar import monthrange
from datetime import date, timedelta

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import Outcome, Replaced, Unfound, not_stated
from glossline.extraction.grounding.values.times import ISO_TIME, check_clock, days_moved
from glossline.text.calendar.dates import read_dates
from glossline.text.calendar.months import month_names

ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|[T ][0-9]{2}:)")
ISO_MOMENT = re.compile(rf"{ISO_DAY.pattern}(?:[T ]{ISO_TIME.pattern})?", re.IGNORECASE)
"""A date or a timestamp, with nothing after it."""


def check_date(value: str, index: TextIndex) -> Outcome:
    """Check that the text gives this date or timestamp. It may be replaced by the ISO date meant.

    In a date field, the value may also be in the text's own form, such as `12 March 2026`.
    """
    iso = ISO_DAY.match(value)
    written = read_dates(iso[0] if iso else value, *index.languages)
    if len(written) != 1:
        return Unfound(not_stated(value)) if iso else None  # The schema refuses any other form.
    candidates = set(written[0].readings.values())
    after_day = value[iso.end() :] if iso else ""
    clock = ISO_TIME.match(after_day[1:])  # A `T` or a space comes before the time.
    if clock and _is_same_moment(min(candidates), clock, index):
        return None
    day_or_outcome = _settle_day(candidates, value, index)
    if not isinstance(day_or_outcome, date):
        return day_or_outcome
    if clock and (wrong_time := check_clock(clock, index, is_timestamp=True)):
        return wrong_time
    settled = day_or_outcome.isoformat() + after_day
    return None if settled == value else Replaced(settled, "date")


def date_places(value: str, index: TextIndex) -> list[tuple[int, int]]:
    """Where the text gives the day of an ISO date or timestamp, if the value is one."""
    iso = ISO_DAY.match(value)
    days = _days_in(iso[0], "en") if iso else ()
    return [span for day in days for span in index.days.spans(day)]


def check_written_date(value: str, index: TextIndex) -> Outcome:
    """A string such as `12 March 2026`, which is stored as the model wrote it."""
    days = _days_in(value, *index.languages)
    if any(index.days.places(day) or day in index.days.derived for day in days):
        return None
    return Unfound(not_stated(value))


def check_month(year: int, month: int, index: TextIndex) -> Outcome:
    """A string such as `2026-03`."""
    days = (date(year, month, day + 1) for day in range(monthrange(year, month)[1]))
    if _names_month(year, month, index) or any(map(index.days.places, days)):
        return None
    return Unfound(not_stated(f"{year}-{month:02}"))


def _days_in(text: str, *languages: str) -> set[date]:
    return {day for written in read_dates(text, *languages) for day in written.readings.values()}


def _settle_day(candidates: set[date], value: str, index: TextIndex) -> date | Outcome:
    """The day that the text means, given the days that the model's value can mean.

    It may have day and month the other way round. If the text settles no day, the result is an
    outcome: null for an ambiguous date or a missing year, and otherwise `Unfound`.
    """
    days = index.days
    places = [place for day in sorted(candidates) for place in days.places(day)]
    # Code may swap day and month. Another year would be another date altogether.
    years = {day.year for day in candidates}
    meant = (days.meaning_of(written) for written, _ in places)
    settled = [day for day in meant if day and day.year in years]
    stated = candidates.intersection(settled) or candidates.intersection(days.derived)
    if stated:
        return min(stated)
    if settled:
        return settled[0]  # The model read the text's date the other way round.
    if places:
        _, words = places[0]
        reason = f"{words} can be read two ways, and no locale settles which"
        return Replaced(None, "date", reason)
    lacks_year = any((day.month, day.day) in days.without_year for day in candidates)
    if lacks_year and not any(_is_followed_by_its_year(day, index) for day in candidates):
        return Replaced(None, "date", "the text does not settle the year")
    return Unfound(not_stated(value))


def _is_followed_by_its_year(day: date, index: TextIndex) -> bool:
    """Whether the year comes a few words after the day, as in `28 June, in the year 2031`."""
    return bool(re.search(rf"(?<![0-9]){day.day}[^0-9.\n]{{1,30}}{day.year}", index.text))


def _is_same_moment(day: date, clock: re.Match[str], index: TextIndex) -> bool:
    """Whether the text gives this day and time, perhaps converted to another time zone."""
    if not date.min < day < date.max:
        return False
    local_days = (day + timedelta(days) for days in days_moved(clock, index))
    return any(_settle_day({local}, str(local), index) == local for local in local_days)


def _names_month(year: int, month: int, index: TextIndex) -> bool:
    names = (name for name, number in month_names(index.languages).items() if number == month)
    forms = (f"{month}", f"{month:02}", *names)
    orders = ("{m} {y}", "{y} {m}", "{m} de {y}", "{m} of {y}", "{y}年{m}月")
    return any(index.words.has(order.format(m=form, y=year)) for form in forms for order in orders)
