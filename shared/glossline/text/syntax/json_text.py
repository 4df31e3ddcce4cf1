"""JSON that stands inside a text: its string values are prose, and the rest is structure."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from glossline.text.json_values import SURROGATE
from glossline.text.syntax import Range
from glossline.text.syntax.tags import BRACES

_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})*+"'
_TOKEN = re.compile(rf'(?P<string>{_STRING})(?P<colon>\s*+:)?|"(?:[^"\\]|\\.)*+|[^\s"]++')
_OPENING = re.compile(r'\s*+[{\[][^"]*+"')
_OBJECT = re.compile(rf"(?=\{{\s*+{_STRING}\s*+:){BRACES}")
_TECHNICAL_KEY = re.compile(
    r"(?:^|[_@$-]|(?=[A-Z]))(?i:id|key|type|kind|slug|sku|code|class|classname|style|format|mode"
    r"|status|align|icon|href|src|url|path|lang|locale|version|variant|target|rel)s?$"
)


class JsonString(NamedTuple):
    text: str
    """Decoded."""
    range: Range
    """Where it stands between its quotes."""
    is_identifier: bool
    """One word under a key such as `id` or `type`, which only a program reads."""


def is_document(text: str) -> bool:
    """Whether the whole text is a JSON object or array with a string in it."""
    if not _OPENING.match(text):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def objects_in(text: str) -> list[str]:
    """The JSON objects that a text quotes: `Send {"name": "Ada"} to log in`."""
    return _OBJECT.findall(text)


def structure(text: str) -> str:
    """The JSON without its white space and the content of its string values."""
    pieces = []
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            pieces.append(f"{token['string']}:")
        else:
            pieces.append('""' if token["string"] else token[0])
    return "".join(pieces)


def values(text: str) -> Iterator[JsonString]:
    """The string values of a valid document, in order."""
    key = ""
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            key = token["string"][1:-1]
        elif token["string"]:
            value = json.loads(token[0])
            is_word = " " not in value and value.isascii() and len(key) < 100
            # Half a character cannot be sent to a model.
            is_identifier = (is_word and _TECHNICAL_KEY.search(key)) or SURROGATE.search(value)
            yield JsonString(value, (token.start() + 1, token.end() - 1), bool(is_identifier))


def escape(value: str) -> str:
    """A value as it stands between its quotes."""
    return json.dumps(value, ensure_ascii=False)[1:-1]
