"""The dates that a text states, and the order in which a locale writes them."""

from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

import regex

from glossline.text.calendar.months import foreign_month, month_names
from glossline.text.languages import parse_language
from glossline.text.locales import any_of, locale_of, plain

# `05/06/2027`, `2027-06-05` or `5. 6. 27`; then `20270605`; then `5/6` or `5.6.`.
_NUMERIC = regex.compile(
    r"(?<![0-9]|[0-9][./])([0-9]{4}|[0-9]{1,2}) ?([-./]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{1,2})"
    r"(?:(?![0-9])|(?<=[0-9]{4})(?=[0-9]{2}:[0-9]{2}))"
)
_COMPACT = regex.compile(r"(?<![0-9])((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})(?![0-9])")
_YEARLESS = regex.compile(r"(?<![0-9]|[0-9][./])([0-9]{1,2})(?:/([0-9]{1,2})|\.([0-9]{1,2})\.)"
                          r"(?![0-9]|/[0-9]| [0-9]{4})")  # fmt: skip
# The year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_CJK = (
    rf"(?:(?:(?P<year>[0-9]{{4}})|(?P<era>{any_of(_ERAS)}) ?(?P<of_era>[0-9]{{1,3}}|元))"
    r" ?[年년] ?)?(?P<number>[0-9]{1,2}) ?[月월] ?(?P<day>[0-9]{1,2})"
    r"(?:[日일]? ?[-–~〜～] ?(?P<day>[0-9]{1,2}))? ?[日일号]"
)
_DAY = (
    r"(?<![0-9]|[0-9]:)(?P<day>[0-9]{1,2})(?![0-9]|:[0-9])"
    r"(?:\^?(?:st| th\b|nd|rd|th|er|ste|de|e|º|°|-?го|-?е)|\.)?"
)
# Two days may share a month, as in `3 to 5 June`. In `June 3 at 5` the second number is no day.
_DAYS = (
    rf"{_DAY}(?: ?(?:[-–—&]|(?!(?:at|on|for|in|from|by|around|with|um|für) )"
    rf"\p{{L}}{{1,7}}(?: the)?) ?{_DAY}(?! ?[ap]\.?m\b))?"
)
_GAP = r"[-\s,./_]{0,6}(?:(?:day\s+of|of|de|del|van|the|d'|năm|in the year)[\s_]{0,4})?"
_YEAR = r"(?<![0-9])(?P<year>[12][0-9]{3})(?![0-9])"
_FOREIGN = regex.compile(rf"{_DAYS}{_GAP}(?<!\p{{L}})(?P<word>\p{{L}}{{3,12}})\b{_GAP}{_YEAR}")
_FOUR_DIGITS = regex.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")
_TITLE = regex.compile(r"[^\n.,:;]{1,120}\n")
_TITLE_YEAR = regex.compile(
    r"(?<![0-9]|(?:since|seit|founded|established|©)(?: in)? )20[0-9]{2}(?![0-9])"
)
_WORD_AHEAD = regex.compile(r" \p{L}")
_RANGE = regex.compile(r" ?(?:[-–—~〜～]|\p{L}{1,7}) ?")
_BUDDHIST_ERA = 543
# Stands in for a year that is not written. It is a leap year, so every day exists in it.
_NO_YEAR = 4


@dataclass(frozen=True, slots=True)
class WrittenDate:
    """A date in a text, with each day that it can mean."""

    start: int
    end: int
    readings: dict[str, date]
    """By the order that gives them: `dmy`, `mdy` or `ymd`; `named` where the month is a word."""
    separator: str = ""

    def read(self, *locales: str | None) -> date | None:
        """The date, or None. If it is ambiguous (`05/06/27`), the locales are tried in order."""
        if len(set(self.readings.values())) == 1:
            return next(iter(self.readings.values()))
        orders = (date_order(tag, self.separator) for tag in locales if tag)
        return next((self.readings[order] for order in orders if order in self.readings), None)


@lru_cache(maxsize=256)
def date_order(tag: str, separator: str) -> str | None:
    """How a locale orders a numeric date: `dmy`, `mdy` or `ymd`. None if the tag does not say."""
    locale = locale_of(tag)
    # English is written both ways, and is also what stands in for a language that CLDR lacks.
    if locale.language == "en" and not (locale.territory and parse_language(tag).region):
        return None
    pattern = locale.date_formats["short"].pattern  # Such as `dd.MM.yy`.
    order = "".join(dict.fromkeys(regex.findall("[dMy]", pattern))).lower()
    # Canada and Sweden write 2027-06-05, which says nothing about their 05/06/27.
    return None if order == "ymd" and separator not in pattern else order


def read_dates(text: str, *languages: str, written_on: date | None = None) -> list[WrittenDate]:
    """Every date in `text`, once for each year that it may belong to, the likeliest first."""
    text = plain(text)
    mentions = _mentions(text, languages)
    dated = [mention for mention in mentions if not _lacks_year(mention)]
    full_dates = [
        written for written in dated if _FOUR_DIGITS.search(text, written.start, written.end)
    ]
    title = _TITLE.match(text)
    title_years = [int(year) for year in _TITLE_YEAR.findall(title[0])] if title else []
    # A date with no year takes it from the dates beside it, the title or the day of writing.
    for mention in filter(_lacks_year, mentions):
        years = [*_years_beside(mention, full_dates, text, languages), *title_years[:2]]
        if written_on:
            years += _years_around(_likeliest(mention, languages), written_on)
        for year in dict.fromkeys(years):
            orders = {order: (year, day.month, day.day) for order, day in mention.readings.items()}
            dated.append(replace(mention, readings=_valid(**orders)))
    return _in_order(dated)


def days_without_year(text: str, *languages: str) -> set[tuple[int, int]]:
    """Each month and day that the text writes with no year."""
    mentions = filter(_lacks_year, _mentions(plain(text), languages))
    return {(day.month, day.day) for mention in mentions for day in mention.readings.values()}


def _mentions(text: str, languages: tuple[str, ...]) -> list[WrittenDate]:
    dates = [*_numeric(text), *_yearless(text), *_named(text, languages)]
    return _in_order(dates)


def _in_order(dates: list[WrittenDate]) -> list[WrittenDate]:
    """Those that can mean some day, in the order of the text."""
    return sorted((one for one in dates if one.readings), key=lambda one: one.start)


def _lacks_year(written: WrittenDate) -> bool:
    return all(day.year == _NO_YEAR for day in written.readings.values())


def _years_beside(
    mention: WrittenDate, full: list[WrittenDate], text: str, languages: tuple[str, ...]
) -> Iterator[int]:
    """The likely years of a date that has none, judged by the full dates before and after it."""
    day = _likeliest(mention, languages)
    index = bisect(full, mention.start, key=lambda written: written.start)
    following = full[index : index + 1]
    if following and _RANGE.fullmatch(text, mention.end, following[0].start):
        # A range takes its year from its end: `28 December to 3 January 2027`.
        last = _likeliest(following[0], languages)
        spans_new_year = (day.month, day.day) >= (last.month, last.day)
        yield last.year - 1 if spans_new_year else last.year
        return
    for neighbour in full[max(index - 1, 0) : index + 1]:
        yield from _years_around(day, _likeliest(neighbour, languages))


def _years_around(day: date, known: date) -> list[int]:
    """The year in which `day` next falls after `known`, then the one before if within 6 months."""
    is_earlier = (day.month, day.day) < (known.month, known.day)
    coming = known.year + 1 if is_earlier else known.year
    months_ago = (known.year - (coming - 1)) * 12 + known.month - day.month
    return [coming, coming - 1] if months_ago <= 6 else [coming]


def _likeliest(written: WrittenDate, languages: tuple[str, ...]) -> date:
    return written.read(*languages) or next(iter(written.readings.values()))


def _valid(**orders: tuple[int, int, int]) -> dict[str, date]:
    """The day for each order whose year, month and day exist in the calendar."""
    readings = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            readings[order] = date(*parts)
    return readings


def _full_years(written: str) -> tuple[int, int]:
    """The years that digits can mean, the likelier century first. One digit gives the invalid 0."""
    number = int(written)
    if len(written) == 2:
        return (2000 + number, 1900 + number) if number < 69 else (1900 + number, 2000 + number)
    return (number, number) if len(written) == 4 else (0, 0)


def _numeric(text: str) -> Iterator[WrittenDate]:
    """The dates in digits only. One with a two-digit year is given once for each century."""
    for match in _NUMERIC.finditer(text):
        first, separator, middle, last = match.groups()
        left, centre, right = int(first), int(middle), int(last)
        by_century = []
        for left_year, right_year in zip(_full_years(first), _full_years(last), strict=True):
            day_first, month_first = (right_year, centre, left), (right_year, left, centre)
            by_century.append(
                _valid(dmy=day_first, mdy=month_first, ymd=(left_year, centre, right))
            )
        likelier, other = by_century
        yield WrittenDate(*match.span(), likelier, separator)
        if other != likelier:
            yield WrittenDate(*match.span(), other, separator)
    for match in _COMPACT.finditer(text):
        yield WrittenDate(*match.span(), _valid(ymd=(int(match[1]), int(match[2]), int(match[3]))))


def _yearless(text: str) -> Iterator[WrittenDate]:
    """The dates such as `5/6`, read both ways round, with `_NO_YEAR` standing in for the year."""
    for match in _YEARLESS.finditer(text):
        left, right = int(match[1]), int(match[2] or match[3])
        day_first, month_first = (_NO_YEAR, right, left), (_NO_YEAR, left, right)
        readings = _valid(dmy=day_first, mdy=month_first, ymd=month_first)
        yield WrittenDate(*match.span(), readings, "/" if match[2] else ".")


def _named(text: str, languages: tuple[str, ...]) -> Iterator[WrittenDate]:
    """The dates whose month is a word, in these languages or another widespread one."""
    months, patterns = _month_patterns(languages)
    for pattern in patterns:
        for match in pattern.finditer(text):
            parts = match.groupdict()
            month = months[parts["month"]] if "month" in parts else int(parts["number"])
            yield from _days_of(match, month)
    day_then_month = patterns[0]
    for match in _FOREIGN.finditer(text):
        is_already_read = day_then_month.search(match[0])
        if not is_already_read and (foreign := foreign_month(match["word"])):
            yield from _days_of(match, foreign)


def _days_of(match: regex.Match[str], month: int) -> Iterator[WrittenDate]:
    for year in _years_of(match):
        for day in match.captures("day"):
            yield WrittenDate(*match.span(), _valid(named=(year, month, int(day))))


def _years_of(match: regex.Match[str]) -> tuple[int, ...]:
    """The years that a match can mean. Thai `2570` is 2027, and an era's `元` is its year 1."""
    parts = match.groupdict()
    if parts["year"]:
        year = int(parts["year"])
        return (year - _BUDDHIST_ERA if year > 2400 else year,)
    if era := parts.get("era"):
        return (_ERAS[era] + int(parts["of_era"].replace("元", "1")),)
    if short := parts.get("short"):
        may_count = _WORD_AHEAD.match(match.string, match.end())  # "on 5 June 20 people came"
        return (*_full_years(short), _NO_YEAR) if may_count else _full_years(short)
    return (_NO_YEAR,)


@lru_cache(maxsize=256)
def _month_patterns(languages: tuple[str, ...]) -> tuple[dict[str, int], list[regex.Pattern[str]]]:
    """The months by name, and patterns for `5 June`, `June 5`, `5-2027-June` and `6月5日`."""
    months = month_names(languages)
    names = any_of(months)
    # Many languages inflect a month by adding to its name: iyundan, Haziran'da.
    month = (
        rf"(?<!\p{{L}})[בל]?(?P<month>{names})"
        r"(?:(?<=\p{L}{4})'?\p{L}{1,5})?(?!\p{L}|(?<=[0-9])[0-9])"
    )
    year_first = rf"{_YEAR}(?:[- ]\p{{L}}{{1,4}}\.?|\. gada)??{_GAP}"
    # Two digits are no year if they begin a time, a number or the next date.
    short = (
        r"(?P<short>[0-9]{2})"
        rf"(?![\w%]|[:.,][0-9]|\.? (?:de )?(?:{names}|[ap]\.?m|h|uhr)(?!\p{{L}}))"
    )
    patterns = (
        rf"(?:{year_first})?{_DAYS}{_GAP}{month}(?:{_GAP}{_YEAR}|(?:\.? '?|[-/']){short})?",
        rf"(?:{year_first})?{month}{_GAP}{_DAYS}(?:{_GAP}{_YEAR}|,? ?'{short})?",
        rf"{_DAY}[-/]{_YEAR}[-/]{month}|{month}[-/]{_YEAR}[-/]{_DAY}",
        _CJK,
    )
    return months, [regex.compile(pattern) for pattern in patterns]
