"""The note that the model was given about a text stays out of its translation."""

import re
from collections.abc import Iterator
from functools import lru_cache

from glossline.contracts.doubts import Doubt
from glossline.translation.meaning.prose import WORD, quoted, size_of

# A catalog's key or a field's path: `editor.save`, `save_button`, `saveButton`.
_KEY = re.compile(r"(?<![\w.])(?:[A-Za-z]\w++(?:\.[A-Za-z]\w++)++|[a-z]++[_A-Z]\w++)")
_WORDS_IN_A_RUN, _SIZE_OF_A_RUN = 3, 12


def check(context: str, source: str, target: str) -> Iterator[Doubt]:
    """Doubt a key or a run of words that the translation took from the note, `context`.

    `source` and `target` are the whole texts, since a leaked key looks like syntax.
    """
    keys = set(_KEY.findall(context)) & set(_KEY.findall(target))
    leaked = [key for key in keys if key.lower() not in source.lower()]
    leaked = leaked or list(_leaked_runs(context.lower(), source.lower(), target.lower()))
    if leaked:
        message = f"{quoted(min(leaked))} is in the note on the text's context, but not the text."
        yield Doubt("context_leak", message)


def _leaked_runs(context: str, source: str, target: str) -> Iterator[str]:
    """Runs of the note's words that the translation has, and the source does not explain."""
    for words in _lines_of(context):
        if not any(word in target for word in words):
            continue
        source_words, target_words = set(WORD.findall(source)), WORD.findall(target)
        length = min(len(words), _WORDS_IN_A_RUN)
        if length >= len(target_words):
            continue  # A note may give the very words to use.
        for run in _runs(words, length) & _runs(target_words, length):
            if size_of("".join(run)) >= _SIZE_OF_A_RUN and not source_words.issuperset(run):
                yield " ".join(run)


@lru_cache(maxsize=1)  # The answers of a row share their note.
def _lines_of(context: str) -> list[list[str]]:
    return [WORD.findall(line) for line in context.splitlines()]


def _runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}
