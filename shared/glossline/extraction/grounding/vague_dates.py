"""Whether a text might give a day that no reader of dates has found in it."""

from calendar import monthrange
from datetime import date

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.words import fold
from glossline.text.locales import locale_of
from glossline.text.months import month_names

_QUARTERS = ("q1", "q2", "q3", "q4", "h1", "h2", "quarter", "quartal", "trimestre")
_NTH = ("first", "second", "third", "fourth", "last", "1st", "2nd", "3rd", "4th")
_FEAST_WORDS = """christmas xmas easter thanksgiving halloween eve weihnachten heiligabend ostern
    silvester noel paques navidad pascua natale pasqua natal pascoa kerst kerstmis pasen"""
_FEASTS = frozenset(_FEAST_WORDS.split())


def is_possible(day: date, index: TextIndex) -> bool:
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
        if has_month or is_quarter or is_year or names_month(day.year, day.month, index):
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


def names_month(year: int, month: int, index: TextIndex) -> bool:
    forms = (f"{month}", f"{month:02}", *_names_of(month, index))
    orders = ("{m} {y}", "{y} {m}", "{m} de {y}", "{m} of {y}", "{y}年{m}月")
    return any(index.words.has(order.format(m=form, y=year)) for form in forms for order in orders)


def _names_of(month: int, index: TextIndex) -> list[str]:
    return [fold(name) for name, number in month_names(index.languages).items() if number == month]
