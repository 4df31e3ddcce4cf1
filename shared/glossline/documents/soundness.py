"""Whether a PDF page's own text has lost words. No sign here depends on a language."""

import re

UNKNOWN = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""
NOT_TEXT = re.compile(r"([\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff])\1*")
"""A control or private-use character, perhaps repeated, as in a row of stars from an icon font."""

# A lone unknown glyph is a bullet or an icon. Three different ones in a row are a lost word, and a
# page may not lose any. Words with a smaller hole, such as a symbol in a formula, must be rare.
_LOST_WORD = UNKNOWN * 3
_WORD_WITH_HOLE = re.compile(rf"{UNKNOWN}{{2}}|\w{UNKNOWN}")
_MOST_WORDS_WITH_HOLES = 0.02


def is_damaged(text: str) -> bool:
    """Whether words are lost, because their fonts do not say which characters they draw."""
    words = text.split()
    with_holes = sum(1 for word in words if _WORD_WITH_HOLE.search(word))
    return _LOST_WORD in text or with_holes > _MOST_WORDS_WITH_HOLES * len(words)
