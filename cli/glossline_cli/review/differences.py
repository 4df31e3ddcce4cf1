"""What differs between two texts: the paragraphs, and in each the words."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

# A script that has no spaces is compared character by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"(?s)[^\W{_UNSPACED}]+|.")
_CONTEXT_CHARACTERS = 150


class Stretch(NamedTuple):
    text: str
    differs: bool


class Difference(NamedTuple):
    number: int | None
    """Of the paragraph. None where both texts have only one."""
    old: list[Stretch]
    new: list[Stretch]


def differences(old: str, new: str) -> list[Difference]:
    """The lines that differ, each with its old and new text split into same and changed words."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    is_one_line = len(old_lines) == len(new_lines) == 1
    return [
        Difference(None if is_one_line else index + 1, *_stretches(before, after))
        for index, before, after in _paired(old_lines, new_lines)
        if before != after
    ]


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yield (line index in `new`, old text, new text), in runs of lines if the counts differ."""
    if len(old) == len(new):
        yield from zip(range(len(new)), old, new, strict=True)
        return
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield new_start, "\n".join(old[old_start:old_end]), "\n".join(new[new_start:new_end])


def _stretches(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    """Both texts, each cut into runs of words that the other text has or does not have."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_side, new_side = [], []
    steps = SequenceMatcher(None, old_words, new_words).get_opcodes()
    for step, old_start, old_end, new_start, new_end in steps:
        old_side.append(_stretch(old_words[old_start:old_end], differs=step != "equal"))
        new_side.append(_stretch(new_words[new_start:new_end], differs=step != "equal"))
    return old_side, new_side


def _stretch(words: list[str], *, differs: bool) -> Stretch:
    """Join words into a stretch. A long one that both texts have loses its middle."""
    text = "".join(words)
    if not differs and len(text) > 3 * _CONTEXT_CHARACTERS:
        text = f"{text[:_CONTEXT_CHARACTERS]} … {text[-_CONTEXT_CHARACTERS:]}"
    return Stretch(text, differs)
