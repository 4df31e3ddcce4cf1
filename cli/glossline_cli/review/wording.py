"""Values as a person reads them, with no JSON and no escapes."""

import re
from collections.abc import Iterator
from typing import Any

from glossline.text import rich_text
from glossline.text.json_values import Path
from glossline.text.paths import name_of
from glossline.text.values import to_json

_TAG = r"/?[gx]\d{1,6} ?/?"  # What stands inside `<g1>`, `</g1>` or `<x2/>`.
# An escape stays where the bare character would be read as part of a tag or of another escape.
_NEEDLESS_ESCAPE = re.compile(rf"&amp;(?!(?:amp|lt|gt);)|&lt;(?!{_TAG}&gt;)|&gt;")
# A tag or an escape, which stays, or else a character to escape, which is the group.
_BARE = re.compile(rf"<{_TAG}>|&(?:amp|lt|gt);|([&<>])")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
# A last clause that names an option: "; pass --encoding".
_OPTION_ADVICE = re.compile(r"(?:, or |; )[^,;]*?(?<![\w-])--[a-z].*?(?=\.?$)")


def unescaped(tagged: str) -> str:
    """Rich text as it is shown and typed: `<g1>Salt &amp; pepper</g1>` has a plain `&`."""
    return _NEEDLESS_ESCAPE.sub(lambda found: _CHARACTERS[found[0]], tagged)


def escaped(typed: str) -> str:
    """The reverse of `unescaped`."""
    return _BARE.sub(lambda found: _ESCAPES[found[1]] if found[1] else found[0], typed)


def as_text(value: Any) -> str:
    """A translation or its source as plain text. Rich text gives only its words."""
    if rich_text.are_nodes(value):
        return rich_text.words(value)
    return "" if value is None else in_words(value)


def in_words(value: Any) -> str:
    """An extracted value. One with parts has a line for each: `rent: 900`."""
    return "\n".join(_lines(value, ()))


def without_options(message: str) -> str:
    """A command's message for the page, which has no options to advise."""
    return _OPTION_ADVICE.sub("", message)


def _lines(value: Any, path: Path) -> Iterator[str]:
    """A line for each plain value inside `value`: `size.width: 3`, or just `3` outside objects."""
    if value and isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        for step, part in parts:
            yield from _lines(part, (*path, step))
    elif any(isinstance(step, str) for step in path):
        yield f"{name_of(path)}: {_single(value)}"
    else:
        yield _single(value)


def _single(value: Any) -> str:
    if value is None:
        return "No value"
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict | list):
        return "Empty"
    return value if isinstance(value, str) else to_json(value)
