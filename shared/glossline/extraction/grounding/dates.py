"""Check a date or a timestamp. The model points at a date; code decides which day it is."""

import re
from calendar import monthrange
from datetime import date, timedelta

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Replaced, Unfound, not_stated
from glossline.extraction.grounding.times import ISO_TIME, check_clock, days_moved
from glossline.extraction.grounding.words import fold
from glossline.extraction.schema.values import shown
from glossline.text.dates import read_dates
from glossline.text.locales import locale_of
from glossline.text.lookups import set_of
from glossline.text.months import month_names

ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|[T ][0-9]{2}:)")

_QUARTERS = ("q1", "q2", "q3", "q4", "h1", "h2", "quarter", "quartal", "trimestre")
_NTH = ("first", "second", "third", "fourth", "last", "1st", "2nd", "3rd", "4th")
_FEASTS = set_of("""christmas xmas easter thanksgiving halloween eve weihnachten heiligabend ostern
    silvester noel paques navidad pascua natale pasqua natal pascoa kerst kerstmis pasen""")


def check_date(value: str, index: TextIndex) -> Outcome:
    """A date or a timestamp. In a date field it may also be in the text's own form."""
    iso = ISO_DAY.match(value)
    written = read_dates(iso[0] if iso else value, *index.languages)
    if len(written) != 1:
        return Unfound(not_stated(value)) if iso else None  # The schema refuses any other form.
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


def date_places(value: str, index: TextIndex) -> list[tuple[int, int]]:
    """Where the text gives the day of an ISO date or timestamp, if the value is one."""
    iso = ISO_DAY.match(value)
    days = [day for one in read_dates(iso[0], "en") for day in one.readings.values()] if iso else []
    return [span for day in days for span in index.days.spans(day)]


def check_written_date(value: str, index: TextIndex) -> Outcome:
    """A string such as `12 March 2026`, which is stored as the model wrote it."""
    days = {day for one in read_dates(value, *index.languages) for day in one.readings.values()}
    if any(index.days.places(day) or day in index.days.derived for day in days):
        return None
    is_vague = any(_is_possible(day, index) for day in days)
    return Doubted(not_stated(value)) if is_vague else Unfound(not_stated(value))


def check_month(year: int, month: int, index: TextIndex) -> Outcome:
    """A string such as `2026-03`."""
    days = (date(year, month, day + 1) for day in range(monthrange(year, month)[1]))
    if _names_month(year, month, index) or any(map(index.days.places, days)):
        return None
    problem = not_stated(f"{year}-{month:02}")
    return Doubted(problem) if _is_possible(date(year, month, 1), index) else Unfound(problem)


def _settle_day(pointed: set[date], value: str, index: TextIndex) -> date | Outcome:
    """The day that the text means, of those that the model's value can point at."""
    days = index.days
    places = [place for day in sorted(pointed) for place in days.places(day)]
    # Code may swap day and month. Another year would be another date altogether.
    years = {day.year for day in pointed}
    meant = (days.meaning_of(written) for written, _ in places)
    settled = [day for day in meant if day and day.year in years]
    if stated := pointed.intersection(settled) or pointed & days.derived.keys():
        return min(stated)
    if settled:
        return settled[0]
    if places:
        reason = f"{places[0][1]} can be read two ways, and no locale settles which"
        return Replaced(None, "date", reason)
    lacks_year = any((day.month, day.day) in days.without_year for day in pointed)
    if lacks_year and pointed.isdisjoint(days.possible):
        return Replaced(None, "date", "the text does not settle the year")
    if any(_is_possible(day, index) for day in pointed):
        return Doubted(f"the text does not settle the day as {shown(value)}")
    return Unfound(not_stated(value))


def _is_same_moment(day: date, clock: re.Match[str], index: TextIndex) -> bool:
    """Whether a timestamp is a date and a zoned time of the text, perhaps in another zone."""
    if not date.min < day < date.max:
        return False
    local_days = (day + timedelta(days) for days in days_moved(clock, index))
    return any(_settle_day({local}, "", index) == local for local in local_days)


def _is_possible(day: date, index: TextIndex) -> bool:
    """Whether the text might give a day that no reader of dates has found in it."""
    if day in index.days.possible or _is_written_oddly(day, index):
        return True
    words = index.words.distinct
    is_near = any(abs((day - anchor).days) <= 366 for anchor in index.days.anchors)
    if not (is_near or str(day.year) in words):
        return False
    has_month = not words.isdisjoint(_names_of(day.month, index))
    if day.day in (1, monthrange(day.year, day.month)[1]):
        # The first or last day of a month, a quarter or a year that the text names.
        month_of_period = day.month - (day.day == 1)
        is_quarter = month_of_period % 3 == 0 and any(map(index.words.has, _QUARTERS))
        is_year = month_of_period % 12 == 0 and str(day.year) in words
        if has_month or is_quarter or is_year or _names_month(day.year, day.month, index):
            return True
    # `the first Monday of April`, `Easter`.
    weekday = fold(locale_of(index.language).days["format"]["wide"][day.weekday()])
    is_counted = has_month and any(index.words.has(f"{nth} {weekday}") for nth in _NTH)
    return is_counted or not words.isdisjoint(_FEASTS)


def _is_written_oddly(day: date, index: TextIndex) -> bool:
    """Whether its day, month and year stand together in some order: `18 08 1978`, `25122018`."""
    orders = (
        " ".join(parts)
        for y in (str(day.year), str(day.year)[2:])
        for m in (f"{day.month}", f"{day.month:02}", *_names_of(day.month, index))
        for d in (f"{day.day}", f"{day.day:02}")
        for parts in ((d, m, y), (m, d, y), (y, m, d))
    )
    return any(len(written) >= len("d m yyyy") and index.words.has(written) for written in orders)


def _names_month(year: int, month: int, index: TextIndex) -> bool:
    forms = (f"{month}", f"{month:02}", *_names_of(month, index))
    orders = ("{m} {y}", "{y} {m}", "{m} de {y}", "{m} of {y}", "{y}年{m}月")
    return any(index.words.has(order.format(m=form, y=year)) for form in forms for order in orders)


def _names_of(month: int, index: TextIndex) -> list[str]:
    return [fold(name) for name, number in month_names(index.languages).items() if number == month]
