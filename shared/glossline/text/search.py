"""Text as a search compares it: what a keyboard makes hard to type does not count.

The local database stores records' text in this form, so a change here needs a migration there.
"""

import html
import re
import unicodedata
from typing import Any

from glossline.text import rich_text
from glossline.text.values import to_json

_PHRASE_OR_WORD = re.compile(r'"\s*([^"\s][^"]*)"(?!\S)|(\S+)')
_ENTITY = re.compile(r"&#?\w{1,32};")
# Any white space but a lone blank, which would only be replaced by itself.
_SPACES = re.compile(r"\s(?:\s+|(?<! ))")
_AS_TYPED = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼʻ‹›´`", "'"),
        **dict.fromkeys("“”„‟«»「」『』", '"'),
        **dict.fromkeys("‐‑‒–—−", "-"),
        # Soft hyphens, zero-width spaces and marks of direction cannot be seen.
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060"),
        # Turkish pairs İ with i, and I with ı, so all four count as one letter.
        "ı": "i",
    }
)
# Accents, and the vowel points of Hebrew and Arabic. Nobody types и for й, so that stays.
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652](?<!и\u0306)")


def searchable(value: Any) -> str:
    """The words of any JSON value, in one spelling. Keys and rich text's marks are left out."""
    if isinstance(value, str):
        return _folded(value)
    if isinstance(value, dict | list):
        if rich_text.is_sentence(value):
            return searchable(rich_text.words(value))
        return "\n".join(map(searchable, value.values() if isinstance(value, dict) else value))
    return "" if value is None else to_json(value)


def search_terms(query: str | None) -> list[str]:
    """The words of a query and its phrases, which may stand in any language's double quotes."""
    found = _PHRASE_OR_WORD.findall(searchable(query))
    return list(dict.fromkeys(phrase.strip() or word for phrase, word in found))


def _folded(text: str) -> str:
    """The text as a search compares it: no HTML entities, case, accents or repeated spaces."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = text.translate(_AS_TYPED).casefold()
    if not text.isascii():
        letters_and_marks = unicodedata.normalize("NFKD", text).casefold()
        text = unicodedata.normalize("NFC", _ACCENT.sub("", letters_and_marks))
    return _SPACES.sub(" ", text)
