"""The answer names the source's months and weekdays."""

from collections.abc import Iterator
from functools import cache

import regex

from glossline.contracts.doubts import Doubt
from glossline.text.languages import Language
from glossline.text.locales import any_of, locale_of, plain
from glossline.translation.meaning.prose import UNSPACED, Prose

WITH_OWN_CALENDAR = frozenset({"am", "fa", "ne", "ps", "ti"})
"""Languages whose readers expect dates in another calendar than the Gregorian."""

_TAKES_NO_ENDING = regex.compile(rf"[{UNSPACED}\p{{Hangul}}0-9]")
_ALPHABETS = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Devanagari}"
# Months and weekdays are numbered in one table: January is 1, and Monday is 100.
_MONDAY = 100


def check(source: Prose, target: Prose) -> Iterator[Doubt]:
    """Doubt "March" translated as "Mai". A name that is just gone may not have been a date."""
    if {source.language.code, target.language.code} & WITH_OWN_CALENDAR:
        return
    in_source = _named(source)
    in_target = _named(target) if in_source else {}
    for lost in in_source.keys() - in_target.keys():
        for new in in_target.keys() - in_source.keys():
            are_of_one_kind = (lost < _MONDAY) == (new < _MONDAY)
            if are_of_one_kind:
                was, now = in_source[lost], in_target[new]
                yield Doubt("date", f"The source has {was!r}, but the translation has {now!r}.")
                return


def numbered_names(prose: Prose) -> set[int]:
    """The numbers that another language may write for the months and weekdays named here."""
    # Vietnamese calls Monday "thứ 2", and Portuguese "2ª feira".
    named = _named(prose)
    months = {number for number in named if number < _MONDAY}
    weekdays = {number - _MONDAY + 2 for number in named if number >= _MONDAY}
    return months | weekdays


def _named(prose: Prose) -> dict[int, str]:
    """The months (1 to 12) and weekdays (from `_MONDAY` up) that a text names, with their words."""
    numbers, pattern = _names(prose.language)
    named = {}
    for match in pattern.finditer(plain(prose.text)):
        written = prose.text[match.start() : match.end()]
        is_a_verb = prose.language.code == "en" and written in ("may", "march")
        if not is_a_verb:
            named[numbers[match["name"]]] = match[0]
    return named


@cache
def _names(language: Language) -> tuple[dict[str, int], regex.Pattern[str]]:
    """The number of each month's and weekday's name or stem, and a pattern that finds them."""
    locale = locale_of(language.tag)
    stems: dict[str, int] = {}
    abbreviations: dict[str, int] = {}
    for context in ("format", "stand-alone"):
        days = {_MONDAY + day: name for day, name in locale.days[context]["wide"].items()}
        for number, name in (*locale.months[context]["wide"].items(), *days.items()):
            word = plain(name)
            may_lose_a_letter = len(word) > 5 and not _TAKES_NO_ENDING.search(word)
            stems[word[:-1] if may_lose_a_letter else word] = number
        for number, name in locale.months[context]["abbreviated"].items():
            abbreviations[plain(name).rstrip(".")] = number
    # A stem of four letters or more may take an ending of up to four: "январ" in "января".
    with_any_ending = rf"(?P<name>{any_of(stems)})(?:(?<=\p{{L}}{{4}})[{_ALPHABETS}]{{0,4}})?"
    # An abbreviation counts only beside a day, or alone.
    short = f"(?P<name>{any_of(abbreviations)})"
    name = rf"{with_any_ending}|(?<=[0-9]\.? ){short}|{short}(?=\.? [0-9])|^{short}(?=\.?$)"
    as_a_word = rf"(?<![{_ALPHABETS}0-9])(?:{name})(?![{_ALPHABETS}]|(?<=[0-9])[0-9])"
    return abbreviations | stems, regex.compile(as_a_word)
