"""A text with some stretches replaced, which remembers where its positions came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class _Stretch(NamedTuple):
    start: int
    end: int


class Rewritten:
    def __init__(self, text: str, changes: Iterable[tuple[int, int, str]]) -> None:
        """A change is a start, an end and the new words. Of two that overlap, the first counts."""
        # Where each change stands in the old and in the new text. The first is an empty one.
        self._old = [_Stretch(0, 0)]
        self._new = [_Stretch(0, 0)]
        pieces = []
        for start, end, words in sorted(changes):
            if start >= self._old[-1].end:
                unchanged = text[self._old[-1].end : start]
                new_start = self._new[-1].end + start - self._old[-1].end
                pieces += [unchanged, words]
                self._old.append(_Stretch(start, end))
                self._new.append(_Stretch(new_start, new_start + len(words)))
        self.text = "".join(pieces) + text[self._old[-1].end :]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the old text that became `self.text[start:end]`.

        An end that falls inside a replacement is widened to take in all that was replaced.
        """
        # The last change that begins at or before `start`, and the last that begins before `end`.
        first = bisect_right(self._new, start, key=lambda change: change.start) - 1
        last = max(bisect_left(self._new, end, key=lambda change: change.start) - 1, 0)
        past_first = start - self._new[first].end
        past_last = end - self._new[last].end
        old_start = self._old[first].start if past_first < 0 else self._old[first].end + past_first
        return old_start, self._old[last].end + max(past_last, 0)
