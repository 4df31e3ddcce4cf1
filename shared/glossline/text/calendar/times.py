"""The times of day that a text states, in digits or as people say them, and their zones."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import regex

from glossline.text.locales import any_of, locale_of, plain
from glossline.text.lookups import by_word
from glossline.text.numbers import with_digits
from glossline.text.rewriting import Rewritten

MINUTES_IN_A_DAY = 24 * 60

_NOON = r"\b(?:noon|midday|mittags?|middag|midi|mediod[ií]a|mezzogiorno|meio-dia|полдень)\b|正午"
_MIDNIGHT = (
    r"\b(?:midnight|mitternachts?|middernacht|minuit|medianoche|mezzanotte|meia-noite|полночь)\b"
)
_NAMED_HOUR = regex.compile(
    rf"(?:\b12(?::00)? )?(?:(?P<noon>{_NOON})|{_MIDNIGHT})", regex.IGNORECASE
)
_LEAD = (
    r"\b(?:at|from|after|before|until|till|by|around|about|between|than|um|ab|bis|gegen|à|vers"
    r"|[àa]s|las?|alle|le ore|ore|om|rond|klo?|klockan|godz|saat|soat|в"
    r"|(?<=between [0-9:.]{1,5} )and)\.? "
)
_OCLOCK = (
    r"(?:h|hrs|u|uhr|uur|heures?|horas?|o'? ?clock|ч|час\p{L}{0,2}|बजे|बजकर|'[dt][ae])(?!\p{L})"
    r"|[時时点點시]"
)
# Words that CLDR's names for the parts of the day leave out, with the hours that they can mean.
_PARTS_OF_DAY = {
    "morning mañana manhã matin mattina mattino ochtend morgens morgon 朝 早上": range(13),
    "afternoon tarde après-midi pomeriggio middags": range(12, 22),
    "evening tonight soir sera avond kväll": range(16, 25),
    "night noche noite nuit notte nacht 夜": range(18, 31),
}
_MINUTES = by_word({"quarter viertel kwart kvart quart cuarto quarto": 15})
_MINUTES |= by_word({"half demie demi media meia mezza mezzo buçuk 半 반": 30})
_AMOUNT = rf"(?:(?:1|le) )?(?:{any_of(_MINUTES)})|3 (?:quarts|quarti)|[0-5]?[0-9](?![0-9])"
_PAST, _TO = "past|after|nach|over|över", "to|till|before|vor|voor|i|para [àa]s|alle"
_HALF_OF_DAY = r"(?P<half>[ap])\.? ?m\b\.?"
# Hours from UTC. People write a zone's winter name all year, so that name has both offsets.
_OFFSETS: dict[str, tuple[float, ...]] = by_word({
    "UTC Z": (0,), "GMT WET": (0, 1), "BST WEST": (1,), "CET MEZ": (1, 2), "CEST MESZ": (2,),
    "EET": (2, 3), "EEST MSK": (3,), "IST": (5.5, 1, 2), "SGT HKT AWST": (8,), "JST KST": (9,),
    "AEST": (10, 11), "AEDT": (11,), "NZST": (12, 13), "NZDT": (13,), "BRT": (-3,),
    "ET EST Eastern": (-5, -4), "EDT": (-4,), "CT Central": (-6, -5), "CST": (-6, -5, 8),
    "CDT": (-5,), "MT MST Mountain": (-7, -6), "MDT": (-6,), "PT PST Pacific": (-8, -7),
    "PDT": (-7,),
})  # fmt: skip
_ZONE = regex.compile(
    r"(?:(?: ?[-–~] ?| to | bis )[0-9:.]{1,5}(?: ?(?i:[ap]\.?m\.?|uhr))?(?=,? \(?[A-Z]))?,? ?[(\[]?"
    r"(?:(?:(?:UTC|GMT) ?|(?<=:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,9})? ?)"
    r"|(?=\+[0-9]{2}:?[0-9]{2}|(?<= )-0[1-9]00))"
    r"(?P<sign>[-+−]) ?(?P<hours>[01]?[0-9])(?::?(?P<minutes>00|30|45))?(?![0-9:])"
    rf"|(?P<name>{any_of(_OFFSETS)})\b(?! Europe)|(?P<place>[A-Z][a-z]{{3,9}}/[A-Za-z_]{{3,20}})"
    r"|(?P<city>[A-Z][a-z]{2,12}(?: [A-Z][a-z]{2,12})?) [Tt]ime\b)"
)
_AREAS = ("Europe", "Asia", "America", "Australia", "Africa")
_ALL_TIMES = regex.compile(r"\b(?:times(?: are)?(?: in)?|time ?zone|zeitzone):?(?= )", regex.I)


class WrittenTime(NamedTuple):
    start: int
    end: int
    minute: int
    """Since midnight."""
    zones: frozenset[int]
    """Each offset that its zone can have, in minutes ahead of UTC. Empty if it has no zone."""


def read_times(text: str, language: str = "en") -> set[tuple[int, int]]:
    """Each hour and minute that the text can mean. `7:30` is also 19:30, and `07:30` is not."""
    return {divmod(time.minute, 60) for time in read_zoned_times(text, language)}


def read_zoned_times(text: str, language: str) -> Iterator[WrittenTime]:
    """Every time in the text, once for each minute of the day that it can mean."""
    digits = with_digits(text, language)
    named_hours = (
        (*named.span(), "12:00 pm " if named["noon"] else "00:00 ")
        for named in _NAMED_HOUR.finditer(digits.text)
    )
    clocks = Rewritten(digits.text, named_hours)
    # A note such as `All times are CET` gives its zone to each time that has none.
    notes = _ALL_TIMES.finditer(clocks.text)
    noted_zones = frozenset(zone for note in notes for zone in _zone_at(clocks.text, note.end()))
    pattern, parts_of_day = _pattern(language)
    for match in pattern.finditer(plain(clocks.text)):
        for minute in _minutes(match, parts_of_day, language):
            start, end = digits.original(*clocks.original(*match.span()))
            zones = _zone_at(clocks.text, match.end()) or noted_zones
            yield WrittenTime(start, end, minute % MINUTES_IN_A_DAY, zones)


@lru_cache(maxsize=64)
def _pattern(language: str) -> tuple[regex.Pattern[str], dict[str, range]]:
    """A pattern for a time, and the parts of the day that it may name.

    Its groups, in order: `evening`, `at`, `20 past`, `half`, the hour and its minutes, `o'clock`,
    `pm`, `y media`.
    """
    parts_of_day = _parts_of_day(language)
    part = rf"(?<!\p{{Latin}})(?P<part>{any_of(parts_of_day)})(?!\p{{Latin}})"
    minutes = r"(?P<unit> ?(?:min\p{L}{0,4}|मिनट|[分분]))?"
    pattern = (
        rf"(?=[0-9]|\b\p{{L}}|\p{{Han}})(?:{part}(?: ?\p{{L}}{{1,2}})? ?)?(?P<lead>{_LEAD})?"
        rf"(?:(?<![0-9:.])(?P<shift>{_AMOUNT}){minutes} (?:{_PAST}|(?P<to>{_TO})) )?"
        r"(?P<half_hour>hal[fbv] )?"
        r"(?<![0-9]|[0-9][.,:/])(?P<hour>[0-2]?[0-9])"
        r"(?:(?:[:.hu]|(?P<space> (?![0-9]{2}:)))(?P<minute>[0-5][0-9])"
        r"(?::[0-5][0-9](?:\.[0-9]{1,9})?)?"
        rf"|(?P<minute>[0-5][0-9])"
        rf"(?= ?(?:{_OCLOCK}|[ap]\.?m\b|(?<=\b0[0-9]{{3}} )hours)))?(?![0-9]|[.,/][0-9])"
        rf"(?: ?(?P<mark>{_OCLOCK}))?(?: ?{_HALF_OF_DAY})?"
        rf"(?:(?: (?:y|e|et|und|(?P<less>menos|meno|moins)) |(?(mark) ?|(?!)))"
        rf"(?P<more>{_AMOUNT})(?![:.][0-9]| ?(?:{_OCLOCK})){minutes})?"
        rf"(?: ?{_HALF_OF_DAY}| (?:[\p{{L}}']{{1,4}} ){{0,2}}{part})?"
        # The `am` or `o'clock` may follow the other end of a range: 9-11 am.
        rf"(?=(?P<range> ?(?:[-–~〜]|to|bis|and) ?[0-9:.]{{1,5}} ?(?:{_OCLOCK}|[ap]\.?m\b))?)"
    )
    return regex.compile(pattern), parts_of_day


def _parts_of_day(language: str) -> dict[str, range]:
    """The hours that each word such as `evening` can mean. Hours past 23 are the next day's."""
    hours = by_word(_PARTS_OF_DAY)
    spans = {name: hours[name] for name in ("morning", "afternoon", "evening", "night")}
    spans |= {"am": range(12), "pm": range(12, 24)}
    for context in locale_of(language).day_periods.values():
        for key, name in context.get("wide", {}).items():
            span = spans.get(key.rstrip("12"))  # CLDR has `morning1` and `morning2`.
            if span and not regex.match(r"[AaPp]\W*[Mm]\b", name):
                hours.setdefault(plain(name), span)
    return hours


def _minutes(match: regex.Match[str], parts_of_day: dict[str, range], language: str) -> set[int]:
    """Each time that a match can mean, as minutes since midnight."""
    hours = _hours(match, parts_of_day)
    # A bare number is a time only beside a word such as `at`, `o'clock`, `pm` or `evening`.
    is_marked = any(match[name] for name in ("lead", "mark", "half", "part", "range"))
    minutes = set()
    if match["half_hour"]:
        # `half 8` is 8:30 in English, and 7:30 in German, Dutch and Swedish.
        minutes = {30 if language.startswith("en") else -30}
    elif match["minute"]:
        # With only a space between them, `7 30` is a time, and `7 32` is two numbers.
        is_clock = not match["space"] or is_marked or match["minute"][1] in "05"
        minutes = {int(match["minute"])} if is_clock else set()
    elif match["more"] and (is_marked or not match["more"].isdigit()):
        minutes = {_amount(match["more"]) * (-1 if match["less"] else 1)}
    elif is_marked:
        minutes = {0}
    times = {hour * 60 + minute for hour in hours for minute in minutes}
    return _shifted(match, hours, minutes, times) if match["shift"] else times


def _shifted(
    match: regex.Match[str], hours: set[int], minutes: set[int], times: set[int]
) -> set[int]:
    """The minutes since midnight that `20 past 7` or `10 to 4` can mean.

    `10 to 4` is 3:50, but may also be a range, so 10:00 and 4:00 are given too.
    """
    shift = _amount(match["shift"])
    is_spoken = not match["minute"] and bool(match["unit"] or shift % 5 == 0)
    spoken = set()
    if is_spoken:
        offset = -shift if match["to"] else shift
        spoken = {hour * 60 + minute + offset for hour in hours for minute in minutes or {0}}
    is_range = match["to"] and match["shift"].isdigit() and not match["unit"] and 0 < shift < 24
    if not (is_range and times):
        return spoken or times
    in_the_afternoon = shift + 12 if shift < 12 else shift
    return spoken | times | {shift * 60, in_the_afternoon * 60}


def _amount(words: str) -> int:
    """The minutes in `20`, `quarter` or `3 quarts`."""
    if words.isdigit():
        return int(words)
    return 45 if words.startswith("3") else _MINUTES[words.split()[-1]]


def _hours(match: regex.Match[str], parts_of_day: dict[str, range]) -> set[int]:
    """The hours of the day that a match can mean. A bare `7` is 7 or 19, and `07` is only 7."""
    hour = int(match["hour"])
    if hour > 24:
        return set()
    if hour > 12:
        return {hour}
    if match["half"]:  # `am` or `pm`.
        return {hour % 12 + (12 if match["half"] == "p" else 0)}
    if match["part"]:
        span = parts_of_day[match["part"]]
        either = {hour, hour + 12}
        return {one for one in either if one in span or one + 24 in span} or either
    return {hour} if hour == 12 or match["hour"].startswith("0") else {hour, hour + 12}


def _zone_at(text: str, position: int) -> frozenset[int]:
    """The offsets, in minutes, of a zone here: `+02:00`, `CET`, `Asia/Tokyo`, `Paris time`."""
    match = _ZONE.match(text, position)
    if not match:
        return frozenset()
    if match["sign"]:
        minutes = int(match["hours"]) * 60 + int(match["minutes"] or 0)
        return frozenset({minutes if match["sign"] == "+" else -minutes})
    if match["name"]:
        return frozenset(round(hours * 60) for hours in _OFFSETS[match["name"]])
    if match["place"]:
        return _offsets_of(match["place"])
    places = (f"{area}/{match['city'].replace(' ', '_')}" for area in _AREAS)
    return frozenset(offset for place in places for offset in _offsets_of(place))


@lru_cache(maxsize=256)
def _offsets_of(place: str) -> frozenset[int]:
    """The winter and summer offsets of a zone such as `Europe/Berlin`."""
    try:
        zone = ZoneInfo(place)
    except (ZoneInfoNotFoundError, OSError, ValueError):
        return frozenset()
    offsets = (datetime(2025, month, 15, tzinfo=zone).utcoffset() for month in (1, 7))
    return frozenset((offset or timedelta()) // timedelta(minutes=1) for offset in offsets)
