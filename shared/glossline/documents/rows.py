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
_WIDEST_SPACE = 0.45
_SPACE_IN_LETTERS = 1.15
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
        rows = _rows(block)
        for table in _tables(rows):
            _add_empty_cells(table)
        for row in rows:
            text += "\n" if row.space_above > _PARAGRAPH_GAP else ""
            for column, cell in enumerate(row.cells):
                text += " | " if column else ""
                for position, word in enumerate(cell.words):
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
    cells_by_line = [_cells(line) for line in lines]
    fullest = max(cells_by_line, key=len)
    if len(lines) == 1 and len(fullest) >= _LEAST_COLUMNS:  # A wrapped cell may be justified.
        fullest = [piece for cell in fullest for piece in _split_at_narrow_gaps(cell)]
        cells_by_line = [fullest]
    cells = [_PrintedCell(cell.box, []) for cell in fullest]
    for pieces in cells_by_line:
        for piece in pieces:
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


def _split_at_narrow_gaps(cell: _PrintedCell) -> list[_PrintedCell]:
    """Part the columns of a tight table. In its rows, any gap wider than a space ends a cell."""
    words = sorted(cell.words, key=lambda word: word.box.left)
    runs = [words[:1]]
    for before, word in pairwise(words):
        # In a typewriter's font, a space is as wide as a letter.
        letter_width = (word.box.right - word.box.left) / len(word.text)
        widest_space = max(_WIDEST_SPACE * height_of(word.box), _SPACE_IN_LETTERS * letter_width)
        if gap_between(before.box, word.box) > widest_space:
            runs.append([])
        runs[-1].append(word)
    return [_PrintedCell(Box.around(word.box for word in run), run) for run in runs]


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


def _add_empty_cells(table: list[_PrintedRow]) -> None:
    """Keep each value under its heading. The rows with the most cells show where the columns are."""
    sizes = [len(row.cells) for row in table]
    most = max(sizes)
    full_rows = [row.cells for row in table if len(row.cells) == most]
    columns = [Box.around(cell.box for cell in column) for column in zip(*full_rows, strict=True)]
    # A header may lack a cell, as over a column of names. Anything above it is not of the table.
    header = max(sizes.index(most) - 1, 0)
    for row in table[header:]:
        if 1 < len(row.cells) < most:
            row.cells = _under_columns(row.cells, columns)


def _under_columns(cells: list[_PrintedCell], columns: list[Box]) -> list[_PrintedCell]:
    """A cell for each column. Cells that do not follow these columns are returned as they are."""
    spread = [_PrintedCell(column, []) for column in columns]
    for cell in cells:
        gaps = [gap_between(column, cell.box) for column in columns]
        nearest = gaps.index(min(gaps))
        if spread[nearest].words:
            return cells
        spread[nearest] = cell
    return spread
