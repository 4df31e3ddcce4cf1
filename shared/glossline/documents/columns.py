"""Cut a page into blocks in reading order: each column whole, but never through a table or a form.

White space alone cannot tell two columns from labels beside their values. So the page is cut at a
gutter only on one of two signs: both sides are running text, or the file draws each side on its
own and their lines are not level with each other.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from glossline.documents.lines import Line, Phrase, lines_of

_LEAST_LINES = 3
_LEAST_LINES_OF_PROSE = 5
# A line of running text is at least this many times as wide as it is high: about five words.
_PROSE_WIDTH = 10
# Wrapped lines fill at least this share of their column.
_FILLED = 0.8
# Two phrases are level if their middles differ by less than this share of their height.
_LEVEL = 0.25
_MOST = 0.6
# A file that draws each side on its own changes sides once, and perhaps again for a footer.
_MOST_CHANGES_OF_SIDE = 3


class _Cut(NamedTuple):
    lines: range
    """The indexes of the lines that the gutter runs through."""
    left: list[Phrase]
    right: list[Phrase]


def blocks_of(phrases: list[Phrase]) -> Iterator[list[Line]]:
    """The lines of each block, in reading order."""
    lines = lines_of(phrases)
    cut = max(_cuts(lines), key=lambda cut: len(cut.lines), default=None)
    if cut is None:
        if lines:
            yield lines
        return
    above = [phrase for line in lines[: cut.lines.start] for phrase in line]
    below = [phrase for line in lines[cut.lines.stop :] for phrase in line]
    for part in (above, cut.left, cut.right, below):
        yield from blocks_of(part)


def _cuts(lines: list[Line]) -> Iterator[_Cut]:
    """Each way to part two columns. A gutter is sought just before where several phrases start."""
    starts = Counter(int(phrase.box.left) for line in lines for phrase in line)
    for start, count in starts.items():
        if count >= _LEAST_LINES:
            gutter = start - 1
            yield from filter(_parts_prose, _stretches(lines, gutter, _crosses))
            yield from filter(_parts_blocks, _stretches(lines, gutter, _is_drawn_across))


def _stretches(
    lines: list[Line], gutter: float, interrupts: Callable[[Line, float], bool]
) -> Iterator[_Cut]:
    """Each run of lines that do not interrupt the gutter, if it has text on both sides."""
    runs = groupby(range(len(lines)), key=lambda index: interrupts(lines[index], gutter))
    for is_interrupted, run in runs:
        if is_interrupted:
            continue
        indexes = list(run)
        phrases = [phrase for index in indexes for phrase in lines[index]]
        left = [phrase for phrase in phrases if phrase.box.left < gutter]
        right = [phrase for phrase in phrases if phrase.box.left >= gutter]
        if min(len(left), len(right)) >= _LEAST_LINES:
            yield _Cut(range(indexes[0], indexes[-1] + 1), left, right)


def _crosses(line: Line, gutter: float) -> bool:
    return any(phrase.box.left < gutter < phrase.box.right for phrase in line)


def _is_drawn_across(line: Line, gutter: float) -> bool:
    """Whether the line crosses the gutter, or is a row of a table or a form that goes over it."""
    for before, after in pairwise(line):
        if before.box.left < gutter <= after.box.left:
            is_drawn_next = abs(after.order - before.order) == 1
            if is_drawn_next or after.words[0].is_form_value:
                return True
    return _crosses(line, gutter)


def _parts_prose(cut: _Cut) -> bool:
    """Whether both sides are running text: wide lines that wrap at the edge of their column."""
    for side in (cut.left, cut.right):
        widths = [phrase.box.right - phrase.box.left for phrase in side]
        least_width = _PROSE_WIDTH * median(phrase.height for phrase in side)
        filling = sum(width >= max(least_width, _FILLED * max(widths)) for width in widths)
        if filling < max(_LEAST_LINES_OF_PROSE, _MOST * len(side)):
            return False
    return True


def _parts_blocks(cut: _Cut) -> bool:
    """Whether the sides are drawn one after the other, and have nothing to do with each other."""
    as_drawn = sorted([*cut.left, *cut.right], key=lambda phrase: phrase.order)
    left = set(cut.left)
    changes = sum((one in left) != (following in left) for one, following in pairwise(as_drawn))
    if changes > _MOST_CHANGES_OF_SIDE:
        return False
    fewer, more = sorted((cut.left, cut.right), key=len)
    with_partner = sum(_has_level_partner(phrase, more) for phrase in fewer)
    return with_partner < _MOST * len(fewer)


def _has_level_partner(phrase: Phrase, others: list[Phrase]) -> bool:
    return any(abs(phrase.middle - other.middle) < _LEVEL * phrase.height for other in others)
