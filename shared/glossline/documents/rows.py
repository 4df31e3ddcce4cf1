"""Write a page's blocks as text, with ` | ` between cells, and note where each word went."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from glossline.documents.lines import (
    Line,
    PrintedWord,
    are_neighbours,
    gap_between,
    height_of,
    in_reading_order,
)
from glossline.documents.reading import Box, BoxedWord

# In heights of the text: more space than this above a line starts a paragraph, or another table.
_PARAGRAPH_GAP = 0.7
_TABLE_GAP = 2.5
_LEAST_COLUMNS = 3
_MOST_WRAPPED_LINES = 8


@dataclass
class _PrintedCell:
    box: Box
    words: list[PrintedWord]


@dataclass
class _PrintedRow:
    box: Box
    cells: list[_PrintedCell]
    space_above: float = 0
    """In heights of its text."""


def write(blocks: Iterable[list[Line]]) -> tuple[str, list[BoxedWord]]:
    """The text of the blocks, and the box of each word in it."""
    text = ""
    boxed = []
    for block in blocks:
        text += "\n" if text else ""
        for table in _tables(_rows(block)):
            columns = _columns(table)
            for row in table:
                text += "\n" if row.space_above > _PARAGRAPH_GAP else ""
                for column, words in enumerate(_under_columns(row, columns)):
                    text += " | " if column else ""
                    for position, word in enumerate(words):
                        text += " " if position and not word.is_glued else ""
                        start = len(text)
                        text += word.text
                        boxed.append(BoxedWord(start, len(text), word.displayed))
                text += "\n"
    return text.removesuffix("\n"), boxed


def _rows(lines: list[Line]) -> list[_PrintedRow]:
    """A row for each line, or for several lines where a table's cells wrap."""
    rows: list[_PrintedRow] = []
    start = 0
    while start < len(lines):
        count = _lines_in_row(lines[start : start + _MOST_WRAPPED_LINES])
        row = _row(lines[start : start + count])
        if rows:
            text_height = max(height_of(row.cells[0].words[0].box), 1)
            row.space_above = (row.box.top - rows[-1].box.bottom) / text_height
        rows.append(row)
        start += count
    return rows


def _lines_in_row(lines: list[Line]) -> int:
    """How many of these lines make up the first row.

    The lines of a wrapped cell are drawn before the next cell. So a wrapped row is a few lines that
    are drawn with nothing else between them, and of which only one has all the cells.
    """
    orders: list[int] = []
    for count, line in enumerate(lines, start=1):
        orders += [phrase.order for phrase in line]
        if max(orders) - min(orders) + 1 == len(orders):
            sizes = [len(line) for line in lines[:count]]
            has_one_full_line = max(sizes) >= _LEAST_COLUMNS and sizes.count(max(sizes)) == 1
            return count if has_one_full_line else 1
    return 1


def _row(lines: list[Line]) -> _PrintedRow:
    """The lines as one row. The fullest line gives the cells, which the others' words join."""
    cells = [_PrintedCell(cell.box, []) for cell in _cells(max(lines, key=len))]
    for line in lines:
        for piece in _cells(line):
            nearest = min(cells, key=lambda cell: gap_between(cell.box, piece.box))
            nearest.words += in_reading_order(piece.words)
    box = Box.around(phrase.box for line in lines for phrase in line)
    return _PrintedRow(box, [cell for cell in cells if cell.words])


def _cells(line: Line) -> list[_PrintedCell]:
    """The line's phrases, with neighbours joined: a bold word is often drawn apart."""
    cells: list[_PrintedCell] = []
    for phrase in line:
        if cells and are_neighbours(cells[-1].box, phrase.box):
            box = Box.around([cells[-1].box, phrase.box])
            cells[-1] = _PrintedCell(box, [*cells[-1].words, *phrase.words])
        else:
            cells.append(_PrintedCell(phrase.box, phrase.words))
    return cells


def _tables(rows: list[_PrintedRow]) -> Iterator[list[_PrintedRow]]:
    """Runs of rows that may share columns. Wide space ends one, and so does text across cells."""
    table = rows[:1]
    for above, row in pairwise(rows):
        if row.space_above > _TABLE_GAP or _spans_cells(row, above) or _spans_cells(above, row):
            yield table
            table = []
        table.append(row)
    yield table


def _spans_cells(row: _PrintedRow, other: _PrintedRow) -> bool:
    """Whether the row is a single text that reaches over several cells of the other row."""
    overlapped = sum(gap_between(row.box, cell.box) < 0 for cell in other.cells)
    return len(row.cells) == 1 and overlapped > 1


def _columns(table: list[_PrintedRow]) -> list[Box]:
    """The extent of each column, as the rows with the most cells show it."""
    most = max(len(row.cells) for row in table)
    full_rows = [row.cells for row in table if len(row.cells) == most]
    return [Box.around(cell.box for cell in column) for column in zip(*full_rows, strict=True)]


def _under_columns(row: _PrintedRow, columns: list[Box]) -> list[list[PrintedWord]]:
    """The words of each cell. Empty cells are added, so that each value stays under its heading."""
    as_printed = [cell.words for cell in row.cells]
    if len(row.cells) in (1, len(columns)):
        return as_printed
    spread: list[list[PrintedWord]] = [[] for _ in columns]
    for cell in row.cells:
        gaps = [gap_between(column, cell.box) for column in columns]
        nearest = gaps.index(min(gaps))
        if spread[nearest]:  # The row does not follow these columns.
            return as_printed
        spread[nearest] = cell.words
    return spread
