"""Dates and times as sheets spell them, turned into the ISO forms that a schema asks for."""

import re
from datetime import date, time, timedelta
from typing import NamedTuple

from glossline.extraction.schema.formats import FORMATS, conforms
from glossline.text.calendar.dates import read_dates
from glossline.text.locales import plain

DAY_ZERO = date(1899, 12, 30)
"""What a spreadsheet counts days from, unless its workbook says 1904."""

# A count of days since day zero, such as `46389.5`. It must have five digits (the years 1927 to
# 2118), since a shorter number may be a year.
_SERIAL = re.compile(r"([1-7][0-9]{4})(?:[.,]([0-9]+))?")
# A time at the end of the text: `9:30`, `9:30 p.m.` or `21:30:00.5+01:00`.
_TIME = re.compile(
    r"(?<![0-9:+-])(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?"
    r"(?P<fraction>\.[0-9]+)?\s?(?:(?P<half>[ap])\.?m\.?)?\s?(?P<zone>Z|[+-][0-9]{2}:[0-9]{2})?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,\s*")  # `Mon, ` in `Mon, 4 Jan 2027`
_ISO_JOINT = re.compile(r"(?<=[0-9])T$")  # The `T` left of `2027-01-04T09:30` without its time.
_LONGEST = 80
_SECONDS_A_DAY = 86_400


class _Moment(NamedTuple):
    """A part that the text does not give is empty."""

    day: date | None = None
    clock: str = ""
    zone: str = ""


def to_iso(text: str, format: str, order: str | None = None, day_zero: date = DAY_ZERO) -> str:
    """`text` as a `date`, `time` or `date-time`, or a ValueError that says how to write it.

    A time of day with no zone counts as UTC, as it does in a value that the model extracts.
    """
    text = text.strip()
    if conforms(text, format):
        return text
    day, clock, zone = _read_moment(text, order, day_zero)
    forms = {
        "date": f"{day}",
        "time": "" if day else f"{clock}{zone}",
        "date-time": f"{day}T{clock or '00:00:00'}{zone or 'Z'}",
    }
    if not conforms(forms[format], format):
        example = FORMATS[format][0]
        raise ValueError(f"{text[:40]!r} is not a {format}; write it as {example}")
    return forms[format]


def _read_moment(text: str, order: str | None, day_zero: date) -> _Moment:
    """The parts of `46389.5` or `4 Jan 2027, 9:30 pm`. All are empty if it cannot be read."""
    if len(text) > _LONGEST:
        return _Moment()
    if serial := _SERIAL.fullmatch(text):
        exact_days = float(f"{serial[1]}.{serial[2] or 0}")
        days, seconds = divmod(round(exact_days * _SECONDS_A_DAY), _SECONDS_A_DAY)
        time_of_day = time(seconds // 3600, seconds // 60 % 60, seconds % 60)
        return _Moment(day_zero + timedelta(days), time_of_day.isoformat())
    match = _TIME.search(text)
    if not match:
        return _Moment(_day(text, order))
    day_text = _ISO_JOINT.sub("", text[: match.start()]).rstrip(", ")
    day = _day(day_text, order)
    if day_text and not day:
        return _Moment()
    hour = int(match["hour"])
    if match["half"]:  # a.m. or p.m.
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    clock = f"{hour:02}:{match['minute']}:{match['second'] or '00'}{match['fraction'] or ''}"
    return _Moment(day, clock, (match["zone"] or "").upper())


def _day(text: str, order: str | None) -> date | None:
    """The one day that the whole text means. `order` settles `03/04/2027`."""
    bare = plain(_WEEKDAY.sub("", text)).rstrip(".")
    full_matches = [
        match for match in read_dates(bare, "en") if match.end - match.start == len(bare)
    ]
    if not full_matches:
        return None
    if not re.search("[0-9]{4}", bare):
        raise ValueError(f"{text} is ambiguous; write its year with four digits")
    days: set[date] = set()
    for match in full_matches:
        days.update(match.readings.values())
    if len(days) == 1:
        return days.pop()
    day_by_order = full_matches[0].readings
    if order in day_by_order:
        return day_by_order[order]
    option = ", or use --date-order" if full_matches[0].separator else ""
    raise ValueError(f"{text} is ambiguous; write {' or '.join(map(str, sorted(days)))}{option}")
