"""A page's words as phrases and lines. Distances are in heights of the text, so any size works."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from glossline.documents.reading import Box

_CELL_GAP = 0.8
"""Words that are further apart than this belong to different cells or columns."""
SAME_LINE = 0.5
"""Words whose middles are no further apart than this are on one line."""
MOST_WRAPPED_LINES = 8
"""Text of more lines than this is a column, and no cell of a table."""

_WIDEST_STRETCHED_SPACE = 2.5
_EQUAL_SPACES = 3
# Hebrew, Arabic and the scripts between and after them.
RIGHT_TO_LEFT = re.compile(r"[\u05d0-\u065f\u066e-\u06ef\u06fa-\u08ff]")


class PrintedWord(NamedTuple):
    text: str
    box: Box
    """In points, with the page turned so that the word is upright. Down is positive."""
    displayed: Box
    """In shares of the page as it is displayed."""
    is_glued: bool = False
    """No space stands before it. Each Chinese character is a word, so that it has its own box."""
    is_form_value: bool = False


@dataclass(eq=False)
class Phrase:
    """Words that the file draws one after another, close together on one line."""

    words: list[PrintedWord]
    order: int
    """How many phrases the file draws before it."""

    @cached_property
    def box(self) -> Box:
        return Box.around(word.box for word in self.words)

    @cached_property
    def height(self) -> float:
        return max(height_of(word.box) for word in self.words)

    @cached_property
    def middle(self) -> float:
        return middle_of(self.box)


Line = list[Phrase]
"""The phrases at one height of the page, from left to right."""


def height_of(box: Box) -> float:
    return box.bottom - box.top


def width_of(box: Box) -> float:
    return box.right - box.left


def middle_of(box: Box) -> float:
    return (box.top + box.bottom) / 2


def gap_between(one: Box, other: Box) -> float:
    """The horizontal space between two boxes. It is negative if they overlap."""
    return max(one.left, other.left) - min(one.right, other.right)


def are_neighbours(one: Box, other: Box) -> bool:
    """Whether two boxes stand on one line, with no more than a wide space between them."""
    height = max(height_of(one), height_of(other))
    is_level = abs(middle_of(one) - middle_of(other)) <= SAME_LINE * height
    return is_level and gap_between(one, other) <= _CELL_GAP * height


def phrases_of(words: list[PrintedWord]) -> list[Phrase]:
    """Join words into phrases. The words must come in the order in which the file draws them."""
    runs: list[list[PrintedWord]] = []
    justified = _after_stretched_spaces(words)
    for index, word in enumerate(words):
        if runs and (index in justified or are_neighbours(runs[-1][-1].box, word.box)):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Phrase(run, order) for order, run in enumerate(runs)]


def _after_stretched_spaces(words: list[PrintedWord]) -> set[int]:
    """The indexes of words that follow a wide space of justified text, which is no column's edge.

    Such spaces are all equally wide. Columns of figures can be too, so figures are left out.
    """
    gaps = [word.box.left - before.box.right for before, word in pairwise(words)]
    indexes: set[int] = set()
    for start, gap in enumerate(gaps):
        height = height_of(words[start].box)
        if _CELL_GAP * height < gap < _WIDEST_STRETCHED_SPACE * height:
            end = start + _EQUAL_SPACES
            equal_gaps = [other for other in gaps[start:end] if abs(other - gap) < height / 20]
            has_figures = any(word.text[-1].isdigit() for word in words[start : end + 1])
            if len(equal_gaps) == _EQUAL_SPACES and not has_figures:
                indexes.update(range(start + 1, end + 1))
    return indexes


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    """The lines from top to bottom. A phrase joins a line if it is level with the line's first."""
    lines: list[Line] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if lines and _is_level(lines[-1][0], phrase):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.box.left) for line in lines]


def _is_level(upper: Phrase, lower: Phrase) -> bool:
    return lower.middle - upper.middle <= SAME_LINE * min(upper.height, lower.height)


def in_reading_order(words: list[PrintedWord]) -> list[PrintedWord]:
    """Words of one line from left to right, or from right to left if most are Hebrew or Arabic.

    Words in the other direction keep their own order: "New York" stays so in a Hebrew line.
    """
    from_left = sorted(words, key=lambda word: word.box.left)
    leftward_count = sum(map(_runs_leftwards, words))
    runs = []
    for runs_leftwards, run in groupby(from_left, key=_runs_leftwards):
        run_words = list(run)
        runs.append(run_words[::-1] if runs_leftwards else run_words)
    if leftward_count * 2 >= len(words):
        runs.reverse()
    return [word for run in runs for word in run]


def _runs_leftwards(word: PrintedWord) -> bool:
    return bool(RIGHT_TO_LEFT.search(word.text))
