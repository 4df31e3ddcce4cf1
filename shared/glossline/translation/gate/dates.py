"""A date pattern may take the target's conventions, but must show the same fields.

`MMM d, yyyy` may become `d. MMM yyyy` or `yyyy年M月d日`, but not `T. MMM JJJJ`.
"""

import re
from collections.abc import Iterator, Mapping

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.translation.gate.findings import differences, listed

_LONGEST_PATTERN = 60
# The letters of each field, by formatter. The last entry may come or go: `a` in `h:mm a`.
_OPTIONAL = ""
_STRFTIME = {
    "year": "YyGgFDxc",
    "month": "BbhmFDxc",
    "day": "deFDxc",
    "weekday": "Aauwc",
    "hour": "HIklRTrXc",
    "minute": "MRTrXc",
    "second": "STrXc",
    "time zone": "Zz",
    _OPTIONAL: "pP",
}
# Unicode's and Moment's letters. They differ in case, and the wrong case shows another field.
_UNICODE = {
    "year (y)": "y",
    "year (Y)": "Y",
    "month": "ML",
    "day (d)": "d",
    "day (D)": "D",
    "weekday": "Eec",
    "hour": "HhKk",
    "minute": "m",
    "second": "s",
    _OPTIONAL: "aAbBGSTxXzZo",
}
_PHP = {
    "year": "Yy",
    "month": "FMmNn",
    "day": "dj",
    "weekday": "Dl",
    "hour": "GgHhP",
    "minute": "iP",
    "second": "s",
    _OPTIONAL: "aASTeEb",
}
_QUOTED = re.compile(r"'[^']*+'|\[[^\[\]]*+\]|\\.")
_MAY_BE_PATTERN = re.compile(r"\s*+(?:Do|jS|yyyyM|['\[]|([A-Za-z])\1*(?![A-Za-z]))")
_FIELD = re.compile(r"(?:Do|jS|yyyyMMdd|DDTHH|ssZ|([A-Za-z])\1*)(?![A-Za-z])|[ ,./:年月日-]")
_UNICODE_SIGN = re.compile(
    r"[Hh]:(?:mm|MM)|mm:ss|MMM|LLL|EEE|dddd|^(?i:yyyy)$"
    r"|(?i:mm\W{0,2}(?:d|yy)|(?:d|yy)\W{0,2}mm|yy\W{1,2}m|m\W(?:d\W)?yy|m\Wdd|dd\Wm)|yy年"
)
_PHP_SIGN = re.compile(r"[GgHh]:i|[FMN] j|j\W{1,2}[FM]|[FMm]\W{1,2}Y|Y\W[mn]|[mnM]\W[dj]\W[Yy]")
_IN_A_SENTENCE = re.compile(
    r"\b(?:dd[-./]MM[-./]y{2,4}|MM[-./]dd[-./]y{2,4}|yyyy[-./]MM[-./]dd|HH:mm)\b", re.ASCII
)
_MOMENT_WEEKDAY = re.compile(r"d{3,4}")
_PRINTF_LETTERS = frozenset("diouxXeEfFgGcsSpr@")
_STRFTIME_LETTERS = frozenset("".join(_STRFTIME.values()))


def is_pattern(text: str) -> bool:
    """Whether the whole text is a pattern such as `dd.MM.yyyy HH:mm` or `F j, Y`."""
    if len(text) > _LONGEST_PATTERN or not _MAY_BE_PATTERN.match(text):
        return False
    return _formatter(text) is not None


def may_be_hint(pattern: str) -> bool:
    """Whether the pattern may tell a person what to type: `MM/DD/YYYY` is `TT.MM.JJJJ` then."""
    is_only_for_programs = "MMM" in pattern or ":i" in pattern
    return (pattern.isupper() or pattern.islower()) and not is_only_for_programs


def _formatter(text: str) -> Mapping[str, str] | None:
    """The letter table (Unicode's or PHP's) by which the whole text is a date pattern, or None."""
    bare = _QUOTED.sub(" ", text).strip()
    for sign, formatter in ((_UNICODE_SIGN, _UNICODE), (_PHP_SIGN, _PHP)):
        if sign.search(bare):
            _, unknown_letters = _read(bare, formatter)
            has_only_fields = not _FIELD.sub("", bare)
            return formatter if has_only_fields and not unknown_letters else None
    return None


def _read(letters: str, formatter: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The fields that the letters show, and the letters that the formatter does not know."""
    if formatter is _UNICODE:
        letters = _MOMENT_WEEKDAY.sub("E", letters)
    used = set(re.findall("[A-Za-z]", letters))
    shown = [name for name, codes in formatter.items() if used.intersection(codes)]
    fields = [name for name in shown if name != _OPTIONAL]
    return fields, sorted(used.difference(*formatter.values()))


def check_pattern(source: str, target: str) -> Iterator[Finding]:
    """Check that a translated date pattern shows the same fields, with no unknown letter."""
    formatter = _formatter(source)
    assert formatter is not None
    wanted, _ = _read(_QUOTED.sub(" ", source), formatter)
    found, unknown = _read(_QUOTED.sub(" ", target), formatter)
    if unknown or wanted != found:
        yield Finding(
            "date_pattern",
            f"A program reads this date pattern, so keep its letters for {', '.join(wanted)}, "
            f"as in {listed([source])}. Reorder them freely, and quote any word.",
        )


def doubts(source: str, target: str) -> Iterator[Doubt]:
    """Doubt changed letters in a pattern such as `MM/DD/YYYY`, which a program may read."""
    if is_pattern(source):
        changed = [source] if may_be_hint(source) and any(check_pattern(source, target)) else []
    elif "MM" in source or "HH" in source:
        found = set(re.findall("[A-Za-z]+", target))
        patterns = _IN_A_SENTENCE.findall(source)
        changed = [text for text in patterns if not found.issuperset(re.split(r"\W", text))]
    else:
        return
    if changed:
        yield Doubt("date_hint", f"If a program reads {listed(changed)}, it needs those letters.")


def is_strftime(directives: list[str]) -> bool:
    """Whether `%` directives format a date. `%d` and `%x` alone are printf's."""
    letters = {text[-1] for text in directives}
    return letters <= _STRFTIME_LETTERS and bool(letters - _PRINTF_LETTERS)


def check_strftime(source: list[str], target: list[str]) -> Iterator[Finding]:
    """Check that directives such as `%-d` show the same fields. The last letter decides."""
    wanted, _ = _read("".join(text[-1] for text in source), _STRFTIME)
    found, _ = _read("".join(text[-1] for text in target), _STRFTIME)
    found += [text for text in target if text[-1] not in _STRFTIME_LETTERS]
    noun = "date directive for"
    return differences(wanted, found, noun, "placeholder_missing", "placeholder_added")
