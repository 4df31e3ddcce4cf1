"""What the tags of a rich-text sentence stand for, in the words of the editor that made it."""

import re
from typing import Any

from glossline.text.rich_text import Node, as_text, like_source

_OPENING_TAG = re.compile(r"<([gx]\d+)/?>")
_LEXICAL_FORMATS = ("bold", "italic", "strikethrough", "underline", "code", "sub", "super")
"""In the order of the bits of a run's `format`."""


def tag_meanings(source: Any) -> dict[str, str] | None:
    """What each tag of a rich text stands for: `{"g1": "bold"}`. None if it is not rich text."""
    if not isinstance(source, list):
        return None
    meanings = {}
    for tag in _OPENING_TAG.findall(as_text(source)):
        alone = f"<{tag}>word</{tag}>" if tag.startswith("g") else f"<{tag}/>"
        names = [name for node in like_source(alone, source) for name in _names(node)]
        meanings[tag] = ", ".join(names) or "formatting"
    return meanings


def _names(node: Node) -> list[str]:
    """The node's kind, unless it is a mere run of text, and its marks."""
    kind = _kind(node)
    names = [] if kind in ("", "text", "span") else [kind]
    if isinstance(marks := node.get("marks"), list):
        names += filter(None, map(_kind, marks))
    if isinstance(bits := node.get("format"), int):
        names += [name for bit, name in enumerate(_LEXICAL_FORMATS) if bits & (1 << bit)]
    return names + [name for name, value in node.items() if value is True]


def _kind(node: Any) -> str:
    """The type of a node or mark. A Portable Text mark is a bare name, and is its own type."""
    if not isinstance(node, dict):
        return str(node)
    return str(node.get("type") or node.get("nodeType") or node.get("_type") or "")
