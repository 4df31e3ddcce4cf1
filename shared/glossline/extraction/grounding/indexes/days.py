"""An index of the days that a text states, or gives relative to when it was written."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import replace
from datetime import date
from functools import cached_property
from operator import itemgetter

import regex

from glossline.text.calendar.dates import WrittenDate, days_without_year, read_dates
from glossline.text.calendar.relative_dates import RelativeDate, read_relative_dates
from glossline.text.lookups import grouped
from glossline.text.numbers import with_digits
from glossline.text.rewriting import Rewritten

_YEAR = re.compile(r"[0-9]{4}")
_ANY_YEAR = re.compile(r"[0-9]{4}|[0-9][./-][0-9]+[./-][0-9]")
# A weekday this close to a date only names that date's day of the week.
_BESIDE = len(", the ")
# Moving a date from outside these years could leave the calendar.
_YEARS = range(1100, 8900)
# What stands before the date of a message in a thread or a chat: `[`, `Sent: `, `On Monday, `.
_BEFORE_A_STAMP = regex.compile(r"(?<=(?:^|\n)\W{0,4}(?:\p{L}{1,12}[:,.]? ){0,2})")


class Days:
    def __init__(self, text: str, languages: tuple[str, ...], written_on: date | None) -> None:
        self._text, self._languages, self._written_on = text, languages, written_on

    def places(self, day: date) -> list[tuple[WrittenDate, str]]:
        """The dates of the text that can mean the day, each with its words."""
        return self._in_figures.get(day) or self._in_words.get(day, [])

    def spans(self, day: date) -> list[tuple[int, int]]:
        """Where the text means the day: in figures, or else in words such as `tomorrow`."""
        if figures := self._in_figures.get(day):
            return [(one.start, one.end) for one, _ in figures]
        spelled = [(one.start, one.end) for one, _ in self._in_words.get(day, ())]
        in_words = spelled or self.derived.get(day, [])
        return [self._rewritten.original(start, end) for start, end in in_words]

    def meaning_of(self, written: WrittenDate) -> date | None:
        """The day by the locale, or else by the order of the text's unambiguous dates."""
        usual = self._orders.get(written.separator, "")
        return written.read(*self._languages) or written.readings.get(usual)

    def covers(self, position: int) -> bool:
        """Whether a position of the text is inside a date that has its year."""
        started = bisect(self._with_years, position, key=lambda written: written.start)
        return started > 0 and position < self._with_years[started - 1].end

    @cached_property
    def without_year(self) -> set[tuple[int, int]]:
        return days_without_year(self._digits, *self._languages)

    @cached_property
    def derived(self) -> dict[date, list[tuple[int, int]]]:
        """The days that words such as `tomorrow` give, with where those words first stand."""
        first_spans: dict[tuple[RelativeDate, date], tuple[int, int]] = {}
        for relative in read_relative_dates(self._digits, self._languages[0]):
            if not self._belongs_to_a_date(relative):
                # Without its position, each `tomorrow` is equal to the others, and is worked out
                # once.
                meaning = replace(relative, start=0, end=0)
                for anchor in self._anchors_of(relative):
                    first_spans.setdefault((meaning, anchor), (relative.start, relative.end))
        spans: dict[date, list[tuple[int, int]]] = {}
        for (meaning, anchor), span in first_spans.items():
            for day in meaning.days(anchor):
                spans.setdefault(day, []).append(span)
        return spans

    @cached_property
    def parts(self) -> dict[str, set[int]]:
        """The years and the months that the text's dates can have."""
        days = self._in_figures
        return {"year": {day.year for day in days}, "month": {day.month for day in days}}

    @cached_property
    def anchors(self) -> set[date]:
        """The day of writing, and the text's first date: what the text as a whole counts from."""
        first = next((day for _, day in self._settled_dates), None)
        return {day for day in (self._written_on, first) if day and day.year in _YEARS}

    @cached_property
    def _rewritten(self) -> Rewritten:
        return with_digits(self._text, self._languages[0], ordinals=True)

    @property
    def _digits(self) -> str:
        """The text with its spelled numbers in digits: `5th of June` for `fifth of June`."""
        return self._rewritten.text

    @cached_property
    def _written(self) -> list[WrittenDate]:
        return read_dates(self._text, *self._languages, written_on=self._written_on)

    @cached_property
    def _written_in_digits(self) -> list[WrittenDate]:
        if self._digits == self._text:
            return self._written
        return read_dates(self._digits, *self._languages, written_on=self._written_on)

    @cached_property
    def _in_figures(self) -> dict[date, list[tuple[WrittenDate, str]]]:
        return _by_day(self._written, self._text)

    @cached_property
    def _in_words(self) -> dict[date, list[tuple[WrittenDate, str]]]:
        return _by_day(self._written_in_digits, self._digits)

    @cached_property
    def _with_years(self) -> list[WrittenDate]:
        return [one for one in self._written if _ANY_YEAR.search(self._text, one.start, one.end)]

    @cached_property
    def _orders(self) -> dict[str, str]:
        """For each separator, `dmy` or `mdy`, if all the dates that show an order agree on it."""
        clear_orders = {
            (written.separator, order)
            for written in self._written
            for order in ("dmy", "mdy")
            if written.readings.keys() == {order}
            and _YEAR.search(self._text, written.start, written.end)
        }
        counts = Counter(separator for separator, _ in clear_orders)
        return {separator: order for separator, order in clear_orders if counts[separator] == 1}

    @cached_property
    def _settled_dates(self) -> list[tuple[int, date]]:
        """The position and day of each unambiguous date. With no year, the likeliest is taken."""
        days: dict[int, date] = {}
        for one in self._written_in_digits:
            if (day := self.meaning_of(one)) and day.year in _YEARS:
                days.setdefault(one.start, day)
        return list(days.items())

    def _anchors_of(self, relative: RelativeDate) -> set[date]:
        """The days that a relative date may count from.

        `30 days later` may count from any date beside it. `tomorrow` counts from a day of writing:
        the record's own, or the date that heads its message in a thread (`Sent: 3 May 2027`).
        """
        if relative.is_counted or relative.day_of_month:
            index = bisect(self._settled_dates, relative.start, key=itemgetter(0))
            beside = self._settled_dates[max(index - 1, 0) : index + 1]
            return self.anchors | {day for _, day in beside}
        index = bisect(self._stamps, relative.start, key=itemgetter(0))
        last_stamp = {day for _, day in self._stamps[max(index - 1, 0) : index]}
        if self._written_on:
            return last_stamp | (self.anchors & {self._written_on})
        # A letter's date may also follow the name of a town, or stand at its foot.
        first_date = {day for start, day in self._settled_dates[:1] if start < relative.start}
        return last_stamp or first_date or {day for _, day in self._stamps[:1]}

    @cached_property
    def _stamps(self) -> list[tuple[int, date]]:
        """The dates that say when a message was written. Each has its year, and opens a line."""
        digits = self._digits
        starts_with_year = {
            one.start
            for one in self._written_in_digits
            if _ANY_YEAR.search(digits, one.start, one.end)
        }
        return [
            (start, day)
            for start, day in self._settled_dates
            if start in starts_with_year and _BEFORE_A_STAMP.match(digits, start)
        ]

    def _belongs_to_a_date(self, relative: RelativeDate) -> bool:
        """Whether the words are only part of a full date, as `Monday` is in `Monday, 5th June`."""
        if relative.weekday is None and not relative.day_of_month:
            return False
        dates = self._written_in_digits
        margin = 0 if relative.day_of_month else _BESIDE
        index = bisect(dates, relative.end + margin, key=lambda one: one.start)
        if index == 0:  # No date starts before it or beside it.
            return False
        nearest = dates[index - 1]
        if relative.day_of_month:
            # The `28th` of `the 28th to the 2nd of May` may be in the month before.
            its_day_of_month = next(iter(nearest.readings.values())).day
            return relative.start < nearest.end and relative.day_of_month == its_day_of_month
        if relative.start < nearest.end:
            return True
        is_its_weekday = any(day.weekday() == relative.weekday for day in nearest.readings.values())
        return relative.start < nearest.end + margin and is_its_weekday and not relative.count


def _by_day(dates: list[WrittenDate], text: str) -> dict[date, list[tuple[WrittenDate, str]]]:
    return grouped(
        (day, (one, text[one.start : one.end])) for one in dates for day in one.readings.values()
    )
