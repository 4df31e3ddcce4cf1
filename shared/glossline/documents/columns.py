"""Cut a page into blocks in reading order: each column whole, but never through a table or a form.

White space alone cannot tell two columns from labels beside their values. So the page is cut at a
gutter only on one of two signs: both sides are running text, or the file draws each side on its
own and they are not in pairs, line by line.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from glossline.documents.lines import MOST_WRAPPED_LINES, SAME_LINE, Line, Phrase, lines_of

_LEAST_LINES = 3
_LEAST_LINES_OF_PROSE = 5
# A line of running text is at least this many times as wide as it is high: about five words.
_PROSE_WIDTH = 9
# Wrapped lines fill at least this share of their column.
_FILLED = 0.8
# Two phrases are level if their middles differ by less than this share of their height.
_LEVEL = 0.2
_MAJORITY = 0.6
# A turn is a run of phrases that the file draws on one side of a gutter. If it draws each side on
# its own, each has one turn, and perhaps another for a footer.
_MOST_TURNS = 4


class _Cut(NamedTuple):
    lines: range
    """The indexes of the lines that the gutter runs through."""
    left: list[Phrase]
    right: list[Phrase]


def blocks_of(phrases: list[Phrase]) -> Iterator[list[Line]]:
    """The lines of each block in reading order. Splits at the tallest gutter, then recurses."""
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
    """Each possible split into two columns. The gutter is just left of where many phrases start."""
    starts = Counter(int(phrase.box.left) for line in lines for phrase in line)
    for start, count in starts.items():
        if count >= _LEAST_LINES:
            gutter = start - 1
            yield from filter(_separates_prose, _stretches(lines, gutter, _crosses))
            yield from filter(_separates_blocks, _stretches(lines, gutter, _is_drawn_across))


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


def _separates_prose(cut: _Cut) -> bool:
    is_long = len(cut.lines) >= _LEAST_LINES_OF_PROSE
    return is_long and _is_prose(cut.left) and _is_prose(cut.right) and not _are_labels(cut.left)


def _separates_blocks(cut: _Cut) -> bool:
    """Whether the sides are independent blocks: drawn one after the other, and not as rows."""
    as_drawn = sorted([*cut.left, *cut.right], key=lambda phrase: phrase.order)
    left = set(cut.left)
    turns = [list(turn) for _is_left, turn in groupby(as_drawn, key=lambda one: one in left)]
    if len(turns) > _MOST_TURNS or _are_two_rows(turns) or _are_labels(cut.left):
        return False
    # Running text on the right is no list of values, unless there is one for each line on the left.
    if _is_prose(cut.right) and (_is_prose(cut.left) or len(cut.left) != len(cut.right)):
        return True
    return not _are_paired(cut)


def _are_two_rows(turns: list[list[Phrase]]) -> bool:
    """Whether text drawn left, right, left, right is two rows of a table, and not two columns.

    `turns` are those four runs of phrases. In a table, each left run is a row's first cell.
    """
    if len(turns) != _MOST_TURNS:
        return False
    first_cell, other_cells, first_cell_below, other_cells_below = turns
    upper, lower = [*first_cell, *other_cells], [*first_cell_below, *other_cells_below]
    upper_bottom = max(phrase.box.bottom for phrase in upper)
    is_below = all(phrase.middle > upper_bottom for phrase in lower)
    are_short = all(len(lines_of(row)) <= MOST_WRAPPED_LINES for row in (upper, lower))
    have_columns = all(
        len(lines_of(cells)) < len(cells) for cells in (other_cells, other_cells_below)
    )
    return is_below and are_short and have_columns


def _is_prose(side: list[Phrase]) -> bool:
    """Whether the phrases are running text: wide lines that wrap at the edge of their column."""
    widths = [phrase.box.right - phrase.box.left for phrase in side]
    least_width = _PROSE_WIDTH * median(phrase.height for phrase in side)
    filling = sum(width >= max(least_width, _FILLED * max(widths)) for width in widths)
    return filling >= max(_LEAST_LINES, _MAJORITY * len(side))


def _are_labels(side: list[Phrase]) -> bool:
    with_colon = sum(phrase.words[-1].text.endswith((":", "：")) for phrase in side)
    return with_colon >= _MAJORITY * len(side)


def _are_paired(cut: _Cut) -> bool:
    """Whether most lines of the shorter side are level with a line of the other.

    Values that are typed into a form may all sit a little high or low, so that shift is allowed.
    """
    fewer, more = sorted((cut.left, cut.right), key=len)
    offsets = []
    for phrase in fewer:
        nearest = min((other.middle - phrase.middle for other in more), key=abs)
        offsets.append(nearest / max(phrase.height, 1))
    shift = median(offsets)
    level = sum(abs(offset - shift) < _LEVEL for offset in offsets)
    return abs(shift) <= SAME_LINE and level >= _MAJORITY * len(fewer)
