"""Write a page's blocks as text, with ` | ` between cells, and note where each word went."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from glossline.documents.lines import (
    MOST_WRAPPED_LINES,
    Line,
    Phrase,
    PrintedWord,
    are_neighbours,
    gap_between,
    height_of,
    in_reading_order,
    middle_of,
    width_of,
)
from glossline.documents.reading import Box, BoxedWord

# In heights of the text: more space than this above a line starts a paragraph, or another table.
_PARAGRAPH_GAP = 0.7
_TABLE_GAP = 2.5
_WIDEST_SPACE = 0.45
_SPACE_IN_LETTERS = 1.15
_LEAST_COLUMNS = 3
_LEAST_WORDS_OF_A_WRAPPED_LINE = 3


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
    """The blocks as text, with ` | ` between cells, and each word's offsets and box."""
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
        own_lines = _drawn_as_one_row(lines[start : start + MOST_WRAPPED_LINES])
        cells = _wrapped_cells(own_lines)
        if not cells:
            own_lines, cells = [lines[start]], _cells_of_one_line(lines[start])
        row = _PrintedRow(Box.around(phrase.box for line in own_lines for phrase in line), cells)
        if rows:
            text_height = max(lines[start][0].height, 1)
            row.space_above = (row.box.top - rows[-1].box.bottom) / text_height
        rows.append(row)
        start += len(own_lines)
    return rows


def _drawn_as_one_row(lines: list[Line]) -> list[Line]:
    """The first few lines, if the order in which the file draws them shows that they are one row.

    A row with wrapped cells is drawn from left to right with nothing else between: all the lines of
    one cell, then the next cell. Empty if the lines do not start with such a row.
    """
    drawn: list[Phrase] = []
    for count, line in enumerate(lines, start=1):
        drawn = sorted([*drawn, *line], key=lambda phrase: phrase.order)
        if any(later.box.right < phrase.box.left for phrase, later in pairwise(drawn)):
            break
        is_unbroken = drawn[-1].order - drawn[0].order + 1 == len(drawn)
        if is_unbroken and len(drawn) > count:  # Some line has two cells.
            # A first line with one cell is a heading, unless the last cell is centred on the row.
            row_middle = middle_of(Box.around(phrase.box for phrase in drawn))
            is_centred = abs(drawn[-1].middle - row_middle) < drawn[-1].height / 4
            return lines[:count] if len(lines[0]) > 1 or is_centred else []
    return []


def _wrapped_cells(lines: list[Line]) -> list[_PrintedCell]:
    """Merge the lines of one table row into its cells. Empty if they are not one wrapped row."""
    pieces_by_line = [_cells_as_drawn(line) for line in lines]
    cell_counts = [len(pieces) for pieces in pieces_by_line]
    if len(lines) < 2:
        return []
    stacks: list[list[_PrintedCell]] = []  # Each holds the lines of one cell, from the top.
    for piece in chain.from_iterable(pieces_by_line):
        overlapping = [stack for stack in stacks if gap_between(stack[0].box, piece.box) < 0]
        if len(overlapping) > 1:
            return []
        if overlapping:
            overlapping[0].append(piece)
        else:
            stacks.append([piece])
    # Equally full lines are rows of their own, unless a sentence runs on from one to the next.
    has_one_full_line = cell_counts.count(max(cell_counts)) == 1 and len(stacks) >= _LEAST_COLUMNS
    is_running_text = any(map(_runs_on, stacks)) and not any(map(_is_list, stacks))
    if not has_one_full_line and not is_running_text:
        return []
    cells = []
    for stack in stacks:
        words = [word for piece in stack for word in in_reading_order(piece.words)]
        cells.append(_PrintedCell(stack[0].box, words))
    return sorted(cells, key=lambda cell: cell.box.left)


def _cells_as_drawn(line: Line) -> list[_PrintedCell]:
    """The line's cells, in a row that is drawn cell by cell.

    However close two phrases are, they belong to two cells if other lines are drawn between them.
    """
    runs = [line[:1]]
    for before, phrase in pairwise(line):
        if abs(phrase.order - before.order) > 1:
            runs.append([])
        runs[-1].append(phrase)
    return [cell for run in runs for cell in _cells(run)]


def _runs_on(stack: list[_PrintedCell]) -> bool:
    """Whether these lines are one wrapped text.

    No line may have room left for the next line's first word. Also, the first line must not start
    in lower case, and a later one must.
    """
    widest = max(width_of(line.box) for line in stack)
    for line, below in pairwise(stack):
        first_word = below.words[0].box
        had_room = width_of(line.box) + width_of(first_word) + height_of(first_word) < widest
        if had_room or len(line.words) < _LEAST_WORDS_OF_A_WRAPPED_LINE:
            return False
    starts = [line.words[0].text for line in stack]
    goes_on = any(start.isalpha() and start.islower() for start in starts[1:])
    return goes_on and not starts[0].islower()


def _is_list(stack: list[_PrintedCell]) -> bool:
    """Whether these lines each need their own row: they stand apart, or are labels or figures."""
    for line, below in pairwise(stack):
        if below.box.top - line.box.bottom > _PARAGRAPH_GAP * height_of(line.box):
            return True
    texts = ["".join(word.text for word in line.words) for line in stack]
    return sum(text.endswith(":") or not any(map(str.isalpha, text)) for text in texts) > 1


def _cells_of_one_line(line: Line) -> list[_PrintedCell]:
    """The line's cells. If it has enough to be a table's row, narrow gaps split them further."""
    cells = _cells(line)
    if len(cells) >= _LEAST_COLUMNS:
        cells = [piece for cell in cells for piece in _split_at_narrow_gaps(cell)]
    return [_PrintedCell(cell.box, in_reading_order(cell.words)) for cell in cells]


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
        letter_width = width_of(word.box) / len(word.text)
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
    """Whether the row is a single text that reaches over most cells of the other row."""
    overlapped = sum(gap_between(row.box, cell.box) < 0 for cell in other.cells)
    return len(row.cells) == 1 and overlapped > len(other.cells) / 2


def _add_empty_cells(table: list[_PrintedRow]) -> None:
    """Pad a table's short rows with empty cells, so that each value stays under its heading.

    The rows with the most cells show where the columns are.
    """
    cell_counts = [len(row.cells) for row in table]
    most = max(cell_counts)
    full_rows = [row.cells for row in table if len(row.cells) == most]
    columns = [Box.around(cell.box for cell in column) for column in zip(*full_rows, strict=True)]
    # A header may lack a cell, as over a column of names. Anything above it is not of the table.
    header = max(cell_counts.index(most) - 1, 0)
    for row in table[header:]:
        if 1 < len(row.cells) < most:
            row.cells = _under_columns(row.cells, columns)


def _under_columns(cells: list[_PrintedCell], columns: list[Box]) -> list[_PrintedCell]:
    """Put each cell under its nearest column, and pad the rest. If two clash, change nothing."""
    spread = [_PrintedCell(column, []) for column in columns]
    for cell in cells:
        gaps = [gap_between(column, cell.box) for column in columns]
        nearest = gaps.index(min(gaps))
        taken = spread[nearest]
        if not taken.words:
            spread[nearest] = cell
        elif are_neighbours(taken.box, cell.box) and not _is_list([taken, cell]):
            words = [*taken.words, *cell.words]  # Only a wide space parted them.
            spread[nearest] = _PrintedCell(Box.around([taken.box, cell.box]), words)
        else:
            return cells
    return spread
