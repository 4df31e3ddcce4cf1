"""The gate's codes, and the wording that its findings share."""

from collections import Counter
from collections.abc import Iterable, Iterator

from glossline.errors import Finding

CODES: dict[str, str] = {
    "empty": "The translation is empty, or has no words.",
    "wrapped": "The translation has quotation marks, brackets or a code fence around it.",
    "runaway": "The translation is many times longer than its source.",
    "truncated": "The translation is too short to hold what the source says.",
    "too_long": "The translation is longer than the field's `max_length`.",
    "whitespace": "Leading or trailing white space differs from the source's.",
    "line_breaks": "The number of line breaks differs from the source's.",
    "bad_character": "A control character was added, or characters are wrongly encoded.",
    "placeholder_missing": "A placeholder or template tag of the source is gone.",
    "placeholder_added": "There is a placeholder or template tag that the source does not have.",
    "placeholder_order": "Placeholders that are filled in by position changed places.",
    "placeholder_syntax": "A stray `%`, brace or apostrophe would break the formatting.",
    "icu_syntax": "The ICU message does not parse, or has no `other` branch.",
    "icu_argument": "A plural or select was dropped, added, renamed or given another offset.",
    "icu_branch": "A select key or exact branch was dropped, or a select key was added.",
    "icu_too_complex": "The ICU message has too many combinations of branches to check.",
    "plural_category": "A plural lacks a category that the target language needs.",
    "tag_missing": "A tag of the source is gone.",
    "tag_added": "There is a tag that the source does not have.",
    "tag_attribute": "An attribute that is not prose was changed, dropped or added.",
    "tag_nesting": "Tags or template blocks cross, left their parent or lost their content.",
    "entity": "A needed entity is gone, or an entity or ampersand is not valid here.",
    "escaped": "A character is HTML-escaped though the source does not escape it.",
    "url": "A URL was changed, dropped or added.",
    "email": "An e-mail address was changed, dropped or added.",
    "link": "A Markdown link was changed, dropped, added or broken.",
    "code": "A piece of code, a flag, a path or a file name was changed, dropped or added.",
    "json": "JSON in the text is no longer valid, or its keys or technical values changed.",
    "date_pattern": "A date pattern such as `dd.MM.yyyy` no longer shows the same fields.",
    "markdown": "Markdown headings, bullets, emphasis or table bars differ from the source's.",
    "wrong_script": "The translation is not in the target language's script.",
    "term_missing": "A do-not-translate term of the source is gone.",
}

DOUBT_CODES: dict[str, str] = {
    "access_key": "The access key of a label, as in `&Open` or `_Open`, is gone.",
    "identifier": "What looks like an identifier, a short flag or a route was changed or dropped.",
    "date_hint": "The letters of `DD/MM/YYYY` were translated: right for a person, not a program.",
}

_MAX_LISTED = 5
_MAX_QUOTED = 120


def listed(items: Iterable[str]) -> str:
    """Quote a few items; a finding stays short however broken the text is."""
    distinct = list(dict.fromkeys(items))
    cut = (i if len(i) <= _MAX_QUOTED else f"{i[:_MAX_QUOTED]}…" for i in distinct[:_MAX_LISTED])
    rest = len(distinct) - _MAX_LISTED
    return ", ".join(map(repr, cut)) + (f" and {rest} more" if rest > 0 else "")


def differences(
    wanted: list[str], found: list[str], noun: str, missing_code: str, added_code: str
) -> Iterator[Finding]:
    """Report what one list has more often than the other."""
    if wanted == found:
        return
    source, target = Counter(wanted), Counter(found)
    if missing := source - target:
        often = " as often as the source does" if missing.keys() & target.keys() else ""
        yield Finding(
            missing_code, f"The translation must have the {noun} {listed(missing)}{often}."
        )
    if added := target - source:
        fault = (
            "more often than the source" if added.keys() <= source.keys() else "unlike the source"
        )
        yield Finding(added_code, f"The translation has the {noun} {listed(added)}, {fault}.")
