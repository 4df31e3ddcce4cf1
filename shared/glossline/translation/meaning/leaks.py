"""The note that the model was given about a text stays out of its translation."""

import re
from collections.abc import Iterator

from glossline.translation.meaning.prose import WORD, Prose, quoted, size_of
from glossline.verdicts import Doubt

# A catalog's key or a field's path: `editor.save`, `save_button`, `saveButton`.
_KEY = re.compile(r"(?<![\w.])(?:[A-Za-z]\w++(?:\.[A-Za-z]\w++)++|[a-z]++[_A-Z]\w++)")
_WORDS_IN_A_RUN = 3
_SIZE_OF_A_RUN = 12


def check(context: str, source: str, target: str, source_prose: Prose) -> Iterator[Doubt]:
    """`source` and `target` are the whole texts, since a leaked key looks like syntax."""
    keys = set(_KEY.findall(context)).intersection(_KEY.findall(target))
    leaked = sorted(key for key in keys if key.lower() not in source.lower())
    theirs = WORD.findall(target.lower())
    for line in context.lower().splitlines():
        words = WORD.findall(line)
        length = min(len(words), _WORDS_IN_A_RUN)
        shared = _runs(words, length) & _runs(theirs, length) if 0 < length < len(theirs) else ()
        # A note may give a name, or the very words to use, so only its plain words count.
        leaked += sorted(
            " ".join(run)
            for run in shared
            if size_of("".join(run)) >= _SIZE_OF_A_RUN
            and not source_prose.vocabulary.issuperset(run)
        )
    if leaked:
        message = f"{quoted(leaked[0])} comes from the note on the text's context, not the text."
        yield Doubt("context_leak", message)


def _runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}
