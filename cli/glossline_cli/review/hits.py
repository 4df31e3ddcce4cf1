"""Where a search's words stand in a text as it is written."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from glossline.text.search import searchable

# What folds as one: an entity, a run of white space, or a letter with its marks.
_CHARACTER = regex.compile(r"&#?\w{1,32};|\s+|\X")
_folded = lru_cache(maxsize=10_000)(searchable)


def hits(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """The start and end of each hit, in order. The words come from `search_terms`."""
    whole = searchable(text)
    present = [word for word in words if word in whole]
    if not present:
        return []
    # Folding changes lengths, as from ß to ss. So each folded character keeps its origin.
    pieces: list[str] = []
    origins: list[tuple[int, int]] = []
    for character in _CHARACTER.finditer(text):
        piece = _folded(character[0])
        pieces.append(piece)
        origins += [character.span()] * len(piece)
    folded = "".join(pieces)
    found = []
    for word in present:
        pattern = r"\s+".join(map(regex.escape, word.split()))
        for hit in regex.finditer(pattern, folded):
            start, _ = origins[hit.start()]
            _, end = origins[hit.end() - 1]
            found.append((start, end))
    return sorted(found)
