"""Dates and times as sheets spell them, turned into the ISO forms that a schema asks for."""

import re
from datetime import date, time, timedelta

from glossline.extraction.schema.formats import FORMATS, conforms
from glossline.text.dates import read_dates
from glossline.text.locales import plain

DAY_ZERO = date(1899, 12, 30)
"""What a spreadsheet counts days from, unless its workbook says 1904."""

# Five digits are the years 1927 to 2118. With fewer, the number may be a year itself.
_SERIAL = re.compile(r"([1-7][0-9]{4})(?:[.,]([0-9]+))?")
_TIME = re.compile(
    r"(?<![0-9:+-])(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?"
    r"(?P<fraction>\.[0-9]+)?\s?(?:(?P<half>[ap])\.?m\.?)?\s?(?P<zone>Z|[+-][0-9]{2}:[0-9]{2})?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,\s*")
_LONGEST = 80


def to_iso(text: str, format: str, order: str | None = None, day_zero: date = DAY_ZERO) -> str:
    """`text` as a `date`, `time` or `date-time`, or a ValueError that says how to write it.

    A time of day with no zone counts as UTC, as it does in a value that the model extracts.
    """
    text = text.strip()
    if conforms(text, format):
        return text
    day, clock, zone = _parts(text, order, day_zero) if len(text) <= _LONGEST else (None, "", "")
    forms = {
        "date": f"{day}",
        "time": "" if day else f"{clock}{zone}",
        "date-time": f"{day}T{clock or '00:00:00'}{zone or 'Z'}",
    }
    if not conforms(forms[format], format):
        raise ValueError(f"{text[:40]!r} is not a {format}; write it as {FORMATS[format][0]}")
    return forms[format]


def _parts(text: str, order: str | None, day_zero: date) -> tuple[date | None, str, str]:
    """The day, the time of day and the zone, each empty if the text has none."""
    if serial := _SERIAL.fullmatch(text):
        days, seconds = divmod(round(float(f"{serial[1]}.{serial[2] or 0}") * 86400), 86400)
        clock = time(seconds // 3600, seconds // 60 % 60, seconds % 60)
        return day_zero + timedelta(int(days)), clock.isoformat(), ""
    if not (found := _TIME.search(text)):
        return _day(text, order), "", ""
    before = re.sub(r"(?<=[0-9])T$", "", text[: found.start()]).rstrip(", ")
    day = _day(before, order)
    if before and not day:
        return None, "", ""
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    written = f"{hour:02}:{found['minute']}:{found['second'] or '00'}{found['fraction'] or ''}"
    return day, written, (found["zone"] or "").upper()


def _day(text: str, order: str | None) -> date | None:
    """The one day that the whole text means. `order` settles `03/04/2027`."""
    bare = plain(_WEEKDAY.sub("", text)).rstrip(".")
    whole = [found for found in read_dates(bare, "en") if found.end - found.start == len(bare)]
    if not whole:
        return None
    if not re.search("[0-9]{4}", bare):
        raise ValueError(f"{text} is ambiguous; write its year with four digits")
    days = {day for found in whole for day in found.readings.values()}
    if len(days) == 1:
        return days.pop()
    if order in whole[0].readings:
        return whole[0].readings[order]
    option = ", or use --date-order" if whole[0].separator else ""
    raise ValueError(f"{text} is ambiguous; write {' or '.join(map(str, sorted(days)))}{option}")
