"""Recognising a value that Glossline announced when a service saves it back: an echo.

On its way back a value passes through the service's database and perhaps an HTML sanitiser, which
respell it: `40000` as `"40000.00"`, a list sorted, `<br>` as `<br/>`. So a cell keeps a short
digest of each announced value that ignores such respelling. These digests are stored, so a change
here must leave the old ones recognisable.
"""

import csv
import html
import re
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any

from glossline import limits
from glossline.text.json_values import parse_json
from glossline.text.syntax.tags import TAG, Tag
from glossline.text.values import is_blank, loose_digest

# A leading zero makes a code, such as a postcode, and not a number.
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,99})")
# `40000.00` or `1.5e3`. The groups are the whole part, the fraction and the exponent.
_DECIMAL = re.compile(rf"({_INTEGER.pattern})(?:\.0{{1,99}}|(\.\d{{1,99}})?([eE][-+]?\d\d?)?)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].{5,30})?")
_TIME = re.compile(r"\d\d:\d\d(?::[\d.]{2,9})?")
_BOOLEANS = {"true": 1, "t": 1, "false": 0, "f": 0}
_LONGEST_JSON_TEXT = 100_000

_AMPERSAND = re.compile(r"&(?:amp;)++")  # Escaped once or more: `&amp;amp;`.
_ENTITY = re.compile(r"&#?\w{1,32};")
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_SPACES = re.compile(r"[ \t\r\n]+")
_BLOCK_EDGE = re.compile(r" ?\0[\0 ]*+")  # The nulls around a block's tag, and spaces beside them.
_BLOCKS = re.compile(r"p|br|hr|div|h\d|[ou]l|li|d[ldt]|table|t(?:head|body|[rdh])|blockquote")
_IMPLIED = ("</p>", "</li>", "</td>", "</th>", "</tr>", "<tbody>", "</tbody>")
_WRAPPERS = (("<div>", "</div>"), ("<p>", "</p>"))
_SYNONYMS = {"strong": "b", "em": "i"}
# Sanitisers add and remove these attributes, and they hold nothing that a reader reads.
_STYLING = re.compile(r"(?:style|class|id|rel|target|dir|loading)$|data-|on")


def echo_digest(value: Any) -> str:
    """The digest that a cell keeps of an announced value."""
    return loose_digest(_text(value) if isinstance(value, str) else _plain(value))


def echo_digests(saved: Any) -> set[str]:
    """The digests of every value that `saved` may be a respelling of.

    `"3.10"` may be the number 3.1 from a decimal column, but it is never the text `"3.1"`.
    """
    # Records stored in format 1 hold `loose_digest`s of their announced values.
    digests = {loose_digest(saved), echo_digest(saved)}
    if isinstance(saved, str):
        digests.add(loose_digest(_plain(as_parsed(saved))))
    return digests


def is_empty(value: Any) -> bool:
    """Whether a value is null, blank text, or a list or an object of only such values."""
    if isinstance(value, list | dict):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return is_blank(value)


def as_parsed(text: str) -> Any:
    """Parse JSON text, or a PostgreSQL array such as `{go,"big data"}`. Other text stays."""
    if text.startswith(("[", "{")) and len(text) <= _LONGEST_JSON_TEXT:
        with suppress(ValueError):
            return parse_json(text, limits.NESTING, max_values=limits.JSON_VALUES)
        if text.startswith("{") and text.endswith("}"):
            with suppress(csv.Error):
                return next(csv.reader([text[1:-1]], escapechar="\\"))
    return text


def _plain(value: Any) -> Any:
    """One spelling for everything that a database may make of a typed value."""
    match value:
        case bool():
            return int(value)
        case list() | tuple():
            items = (_plain(item) for item in value if not is_empty(item))
            return sorted(items, key=loose_digest)
        case dict():
            return {key: _plain(item) for key, item in value.items() if not is_empty(item)}
        case str() if number := _DECIMAL.fullmatch(value.strip()):
            whole_part, fraction, exponent = number.groups()
            return float(value) if fraction or exponent else int(whole_part)
        case str():
            return _BOOLEANS.get(value.strip().lower(), _text(value))
    return value


def _text(text: str) -> str | int:
    """One spelling for a text that may be a whole number, a date, a time or HTML."""
    text = text.strip()
    if _INTEGER.fullmatch(text):
        return int(text)
    with suppress(ValueError, OverflowError):
        if _DATE.fullmatch(text):
            moment = datetime.fromisoformat(text)
            if moment.tzinfo:
                moment = moment.astimezone(UTC)
            return moment.replace(tzinfo=None).isoformat()
        if _TIME.fullmatch(text):
            return time.fromisoformat(text).isoformat()
    return _markup(text) if "<" in text or "&" in text else text


def _markup(text: str) -> str:
    """One spelling for everything that a sanitiser or a rich-text editor may make of some HTML."""
    text = _AMPERSAND.sub("&", text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _COMMENT.sub("", text).strip()
    for start, end in _WRAPPERS:
        if text.startswith(start) and text.endswith(end) and text.count(start) == 1:
            text = text.removeprefix(start).removesuffix(end).strip()
    text, tag_count = re.subn(TAG, lambda tag: _plain_tag(Tag.of(tag[0])), text)
    return _BLOCK_EDGE.sub("", _SPACES.sub(" ", text)) if tag_count else text


def _plain_tag(tag: Tag) -> str:
    """One spelling for a tag: `<STRONG class="x">` is `<b>`."""
    name = _SYNONYMS.get(tag.name.lower(), tag.name.lower())
    kept = sorted(f" {a.name}={a.value}" for a in tag.attributes() if not _STYLING.match(a.name))
    text = f"</{name}>" if tag.closes else f"<{name}{''.join(kept)}>"
    if not _BLOCKS.fullmatch(name):
        return text
    # White space beside a block's tag means nothing. Nulls mark where `_markup` removes it.
    return "\0\0" if text in _IMPLIED else f"\0{text}\0"
