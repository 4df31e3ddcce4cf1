"""A text with some stretches replaced, which remembers where its positions came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable


class Rewritten:
    def __init__(self, text: str, changes: Iterable[tuple[int, int, str]]) -> None:
        """A change is a start, an end and the new words. Of two that overlap, the first counts."""
        self._old: list[tuple[int, int]] = [(0, 0)]
        self._new: list[tuple[int, int]] = [(0, 0)]
        pieces = []
        for start, end, words in sorted(changes):
            (_, done), (_, written) = self._old[-1], self._new[-1]
            if start >= done:
                new_start = written + start - done
                pieces += [text[done:start], words]
                self._old.append((start, end))
                self._new.append((new_start, new_start + len(words)))
        self.text = "".join([*pieces, text[self._old[-1][1] :]])

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the first text that became `self.text[start:end]`."""
        first = bisect_right(self._new, start, key=lambda span: span[0]) - 1
        last = max(bisect_left(self._new, end, key=lambda span: span[0]) - 1, 0)
        past_first = start - self._new[first][1]
        past_last = end - self._new[last][1]
        old_start = self._old[first][0] if past_first < 0 else self._old[first][1] + past_first
        return old_start, self._old[last][1] + max(past_last, 0)
