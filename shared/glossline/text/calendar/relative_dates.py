"""Words that give a day only once it is known when they were written: `tomorrow`, `last Friday`.

The words come from CLDR. Nothing here reads the clock.
"""

from calendar import FRIDAY
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import product

import regex
from babel import Locale
from dateutil.relativedelta import relativedelta

from glossline.text.locales import any_of, locale_of, plain
from glossline.text.units import unit_after

_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
# The first of each day's short names is also CLDR's key for it.
_WEEKDAYS = ("mon", "tue,tues", "wed,weds", "thu,thur,thurs", "fri", "sat", "sun")
# English phrases that CLDR lacks, by the days that they add.
_MORE_DAYS = {
    -2: "day before yesterday",
    -1: "last night",
    0: "tonight,this morning,this afternoon,this evening,now,immediately,same day",
    1: "next day,following day,tmrw",
    2: "day after tomorrow",
}
_WHICH_WEEK = {"on ": 0, "this ": 0, "by ": 0, "until ": 0, "next ": 1, "last ": -1}
_COUNT = r"(?<![0-9.,])[0-9]{1,3}(?![0-9])|\ban?\b"
_COUNTS = regex.compile(_COUNT)
_LATER_BEFORE = regex.compile(r"(?<=\b(?:within|after|in|innerhalb von|binnen|sous) [0-9 (]{0,5})")
_LATER_AFTER = regex.compile(r"'? (?:from|after|later|hence|time)\b")
_EARLIER_AFTER = regex.compile(r" (?:before|prior|earlier|back)\b")
_PAYMENT_TERM = regex.compile(r"\bnet ?([0-9]{1,3})\b(?![.,][0-9])")
_WORKING_DAYS = regex.compile(r"\)? ?(?:(?:business|working) days?|werktagen?|jours ouvr\p{L}+)\b")
_DAY_OF_MONTH = regex.compile(
    r"(?<![0-9.,])(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|-го|-е)\b"
    r"(?![- ](?:floor|class|time|one|person|party|quarter|year|half|name|century|street|edition))"
    r"|\b(?:(?:am|zum|den) (?P<day>[0-3]?[0-9])\."
    r"|(?:le|el|il|dia|día) (?P<day>[0-3]?[0-9])\b)(?![0-9])"
    r"|(?<![0-9月월] ?)(?P<day>[0-3]?[0-9])[日号일]"
)
_END_OF_MONTH = regex.compile(r"\bend of (?:the )?(?:(this|next|last) )?month\b|monatsende")
# Stands for the last day of any month.
_LAST_DAY = 32
# A phrase is whole words, except in scripts that do not mark where a word ends.
_EDGE_BEFORE = r"(?<![\p{Latin}\p{Cyrillic}\p{Greek}])"
_EDGE_AFTER = r"(?![\p{Latin}\p{Cyrillic}\p{Greek}])"
_NEARBY = 20

_Counted = dict[tuple[str, int], regex.Pattern[str]]


@dataclass(frozen=True, slots=True)
class RelativeDate:
    start: int
    end: int
    unit: str | None = None
    count: int = 0
    """How many units it moves from the day of writing. Negative is the past."""
    weekday: int | None = None
    day_of_month: int | None = None
    is_period: bool = False
    """Whether it names a whole week, month or year: `next week`."""
    is_counted: bool = False
    """Whether the text writes its count, as in `3 days ago` and not in `yesterday`."""

    def days(self, written: date) -> set[date]:
        """The days that it means. English speakers differ on `next Friday`, so that gives two."""
        moved = self._moved(written, self.count)
        if self.weekday is not None:
            return self._weekdays(written, self.weekday)
        if self.day_of_month:
            days = _monthly(moved, self.day_of_month)
            if self.unit:  # The text names the month: `the 25th of next month`.
                return {day for day in days if day.month == moved.month}
            return {day for day in days if abs((day - written).days) < 31}
        return set() if self.is_period else {moved}

    def _moved(self, written: date, count: int) -> date:
        """The day `count` units on. Working days skip weekends, and a weekend counts as Friday."""
        if self.unit != "working day":
            return written + _STEPS[self.unit or "day"] * count
        weeks, rest = divmod(count, 5)
        weekday = min(written.weekday(), FRIDAY)
        weekend = 2 if weekday + rest > FRIDAY else 0
        days = 7 * weeks + rest + weekend
        return written + timedelta(weekday - written.weekday() + days)

    def _weekdays(self, written: date, weekday: int) -> set[date]:
        """The days that `last Friday` (count -1), `Friday` (0) or `next Friday` (1) can mean."""
        in_its_week = written + timedelta(weekday - written.weekday(), weeks=self.count)
        if self.unit == "week":  # `Friday next week` has one meaning.
            return {in_its_week}
        coming = written + timedelta((weekday - written.weekday()) % 7 or 7)
        previous = written - timedelta((written.weekday() - weekday) % 7 or 7)
        nearest = {-1: {previous}, 0: {previous, coming}, 1: {coming}}
        return {in_its_week} | nearest[self.count]


def read_relative_dates(text: str, language: str) -> list[RelativeDate]:
    """Every relative date in a text whose numbers are in digits."""
    text = plain(text)
    phrases, pattern, counted = _vocabulary(language)
    matches = pattern.finditer(text)
    dates = [replace(phrases[match[0]], start=match.start(), end=match.end()) for match in matches]
    dates += [
        RelativeDate(*match.span(), day_of_month=int(match["day"]))
        for match in _DAY_OF_MONTH.finditer(text)
        if 0 < int(match["day"]) <= 31
    ]
    dates.sort(key=lambda relative: relative.start)
    dates = [
        *_in_their_periods(dates),
        *_counted(text, counted),
        *_spans(text, language),
    ]
    for match in _END_OF_MONTH.finditer(text):
        count = {"last": -1, "next": 1}.get(match[1], 0)
        dates.append(RelativeDate(*match.span(), "month", count, day_of_month=_LAST_DAY))
    return dates


def _in_their_periods(dates: list[RelativeDate]) -> Iterator[RelativeDate]:
    """Join `Friday` to `next week`, and `the 25th` to `this month`, in either order."""
    for index, one in enumerate(dates):
        unit = "month" if one.day_of_month else None
        if one.weekday is not None:
            unit = "week"
        for other in dates[max(index - 1, 0) : index + 2]:
            gap = max(other.start - one.end, one.start - other.end)
            if other.is_period and other.unit == unit and gap <= _NEARBY:
                yield replace(one, unit=unit, count=other.count)
                break
        else:
            yield one


def _counted(text: str, patterns: _Counted) -> Iterator[RelativeDate]:
    """The dates that count units, as `in 3 days`, `vor 2 Wochen`, `3日後`, and payment terms."""
    for (unit, sign), pattern in patterns.items():
        for match in pattern.finditer(text):
            yield RelativeDate(*match.span(), unit, sign * _count(match["count"]), is_counted=True)
    for match in _PAYMENT_TERM.finditer(text):
        yield RelativeDate(*match.span(), "day", int(match[1]))


def _spans(text: str, language: str) -> Iterator[RelativeDate]:
    """Each length of time that has a direction: `within 30 days`, but not `for 2 years`."""
    for match in _COUNTS.finditer(text):
        if working := _WORKING_DAYS.match(text, match.end()):
            names, end = {"working day"}, working.end()
        elif mention := unit_after(text, match.end(), language):
            names, end = {unit.name for unit in mention.units} & _STEPS.keys(), mention.end
        else:
            continue
        is_earlier = bool(_EARLIER_AFTER.match(text, end))
        is_later = _LATER_BEFORE.match(text, match.start()) or _LATER_AFTER.match(text, end)
        count = _count(match[0]) * (-1 if is_earlier else 1)
        if is_earlier or is_later:
            for name in names:
                yield RelativeDate(match.start(), end, name, count, is_counted=True)


def _count(written: str) -> int:
    return int(written) if written.isdigit() else 1  # The `a` of `in a week`.


def _monthly(around: date, day: int) -> set[date]:
    """That day in the month before, the same month and the month after."""
    days = {around + relativedelta(months=months, day=day) for months in (-1, 0, 1)}
    return {one for one in days if day in (one.day, _LAST_DAY)}


@lru_cache(maxsize=64)
def _vocabulary(language: str) -> tuple[dict[str, RelativeDate], regex.Pattern[str], _Counted]:
    """Fixed phrases (`tomorrow`), a pattern that finds them, and patterns for `in 3 days` etc."""
    phrases = {
        phrase: RelativeDate(0, 0, "day", count)
        for count, listed in _MORE_DAYS.items()
        for phrase in listed.split(",")
    }
    for weekday, listed in enumerate(_WEEKDAYS):
        for name, (word, count) in product(listed.split(","), _WHICH_WEEK.items()):
            phrases[f"{word}{name}"] = RelativeDate(0, 0, count=count, weekday=weekday)
    forms: dict[tuple[str, int], set[str]] = {}
    for locale in (locale_of("en"), locale_of(language)):
        # Babel formats relative dates with these, and has no public way to list them.
        fields = locale._data["date_fields"]
        for unit in ("day", "week", "month", "year"):
            for count, phrase in fields[unit].get("relative", {}).items():
                phrases[plain(phrase)] = RelativeDate(0, 0, unit, count, is_period=unit != "day")
            for direction, sign in (("future", 1), ("past", -1)):
                written = fields[unit].get(direction, {}).values()
                forms.setdefault((unit, sign), set()).update(filter(_has_words, written))
        for weekday in range(len(_WEEKDAYS)):
            for name, count in _weekday_phrases(locale, weekday).items():
                phrases[plain(name)] = RelativeDate(0, 0, count=count, weekday=weekday)
    pattern = regex.compile(rf"{_EDGE_BEFORE}(?:{any_of(phrases)}){_EDGE_AFTER}")
    return phrases, pattern, {key: _pattern_for(written) for key, written in forms.items()}


def _weekday_phrases(locale: Locale, weekday: int) -> dict[str, int]:
    """CLDR's phrases for a weekday, with the weeks that each moves: 1 for `next Friday`."""
    key = _WEEKDAYS[weekday].split(",")[0]
    wide = locale.days["format"]["wide"][weekday]
    names = {wide: 0, locale.days["stand-alone"]["wide"][weekday]: 0}
    relative = locale._data["date_fields"][key].get("relative", {})
    names |= {name: count for count, name in relative.items()}
    # Many languages inflect a weekday, and CLDR's `next Friday` shows how.
    last_words = (name.split()[-1] for name in names)
    inflected = {word: 0 for word in last_words if word[:4] == wide[:4]}
    return inflected | names


def _has_words(form: str) -> bool:
    """CLDR falls back on `+{0} d` where a language has no form of its own."""
    return "{0}" in form and form[0] not in "+-"


def _pattern_for(forms: set[str]) -> regex.Pattern[str]:
    """A pattern for any of CLDR's forms, such as `in {0} days`, with a count for the `{0}`."""
    count = f" ?(?P<count>{_COUNT}) ?"
    patterns = (
        count.join(regex.escape(part.strip()) for part in plain(form).split("{0}"))
        for form in sorted(forms)
    )
    return regex.compile(rf"{_EDGE_BEFORE}(?:{'|'.join(patterns)}){_EDGE_AFTER}")
