"""The tables of a text, and whether a list has left out most of the table that it came from."""

import csv
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from glossline.extraction.grounding.indexes.words import are_alike, tokens_of
from glossline.extraction.grounding.outcomes import Doubted
from glossline.extraction.schema.values import shown

_LINE = re.compile(r"^.*$", re.MULTILINE)
_RULE = re.compile(r"[-=+|: \t\r]*")
_COLUMN_GAP = re.compile(r" {2,}")
_COMMA = re.compile(r'(?P<quoted>"[^"]*")|,')
_GROUPED_NUMBER = re.compile(r"[0-9],[0-9]")
# A semicolon, or a comma that does not group the digits of a number.
_CELL_MARK = re.compile(r";|(?<![0-9]),|,(?![0-9]{3})")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")
_SPACED_ROW = re.compile(r"(\S+) (.+) (\S*[0-9]\S*)")
_NUMBER = re.compile(r"(?:[A-Z]{3} )?\W{0,2}[0-9][0-9., ]*\W{0,2}(?:[^\W\d]{1,4})?")
# These also stand in prose, so they part cells only in short lines that end no sentence.
_WIDE_SPACE = "\u3000"
_LOOSE_SEPARATORS = ("; ", ", ", _WIDE_SPACE)
_SHORT_LINE = re.compile(r".{1,100}[^.!?:,;。、]")
# The separator of text whose columns are lined up with two spaces or more.
_ALIGNED = "  "
_LONGEST_ROW = 2_000
# A header, subtotals and a total are rows too, so a list may lack this many.
_SPARE_ROWS = 4
# A list of plain values often names one section of a small table.
_SPARE_CELLS = 10
# Lines that end in a number, with single spaces between their words, are a table if this many.
_LEAST_SPACED_ROWS = 15
_LEAST_SHARE_OF_ROWS = 0.75


@dataclass(frozen=True, slots=True)
class _TableRow:
    start: int
    text: str
    separator: str
    cells: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    rows: list[_TableRow]
    next_line: str

    @cached_property
    def header(self) -> tuple[str, ...]:
        """The first row, if its cells are labels. A row of data has a cell that is a number."""
        first = self.rows[0].cells
        return () if any(map(_NUMBER.fullmatch, first)) else first

    @cached_property
    def has_columns(self) -> bool:
        """Whether a cell's index in its row surely tells its column.

        With spaces as the separator, an empty cell leaves no trace and shifts those after it.
        """
        if self.rows[0].separator == _WIDE_SPACE:
            return bool(self.header)  # A row with as many cells as its header has no empty one.
        if self.rows[0].separator != _ALIGNED:
            return True
        first_row = list(_ALIGNED_CELL.finditer(self.rows[0].text))
        for row in self.rows[1:]:
            for top, cell in zip(first_row, _ALIGNED_CELL.finditer(row.text), strict=False):
                if cell.start() >= top.end() or cell.end() <= top.start():
                    return False
        return True

    def text(self, row: int, column: int) -> str:
        return self.rows[row].cells[column]

    def column_name(self, column: int) -> str:
        is_named = self.header and self.header[column]
        return f"the column {shown(self.header[column])}" if is_named else f"column {column + 1}"

    def may_reach_down(self, row: int, column: int) -> bool:
        """Whether a cell may be merged with those below it, and so count for their rows too."""
        has_merged_cells = "|" in self.next_line  # The table goes on, with another width.
        is_above_a_gap = row + 1 < len(self.rows) and not _content(self.text(row + 1, column))
        return has_merged_cells or is_above_a_gap

    def is_full(self, column: int) -> bool:
        return all(_content(row.cells[column]) for row in self.rows[1:])


class TableCell(NamedTuple):
    table: Table
    row: int
    column: int


class Tables:
    """Runs of lines with the same separator and the same number of cells. The first is a header."""

    def __init__(self, text: str) -> None:
        self._text = text
        lines = _rows_of(text.replace("｜", "|"))
        runs = [list(filter(None, run)) for _, run in groupby(lines, key=_layout)]
        self._tables = [rows for rows in runs if _is_a_table(rows)]
        self._rows: list[tuple[Table, int]] = []
        for rows in self._tables:
            if rows[0].separator != " ":  # Single spaces do not show where a cell ends.
                table = Table(rows, _line_after(rows[-1], text))
                self._rows += [(table, number) for number in range(len(rows))]
        self._starts = [table.rows[number].start for table, number in self._rows]

    @property
    def has_cells(self) -> bool:
        return bool(self._rows)

    def with_cells_apart(self) -> str:
        """The text with `;` between the cells of CSV, where `3,250` is two numbers."""
        pieces, done = [], 0
        for table, number in self._rows:
            header, row = table.rows[0], table.rows[number]
            if number > 0 and row.separator == "," and not _GROUPED_NUMBER.search(header.text):
                apart = _COMMA.sub(lambda match: match["quoted"] or ";", row.text)
                pieces += [self._text[done : row.start], apart]
                done = row.start + len(row.text)
        return "".join([*pieces, self._text[done:]])

    def heading_above(self, position: int) -> str:
        """The header of the column that a position of the text is in, if there is one."""
        cell = self._cell_at(position)
        return cell.table.text(0, cell.column) if cell and cell.row else ""

    def cell_at(self, position: int) -> TableCell | None:
        """The cell that a position of the text is in, unless that is a header."""
        cell = self._cell_at(position)
        is_header = cell and cell.row == 0 and cell.table.header
        return None if is_header else cell

    def _cell_at(self, position: int) -> TableCell | None:
        index = bisect_right(self._starts, position)
        if index == 0:
            return None
        table, number = self._rows[index - 1]
        row = table.rows[number]
        if position >= row.start + len(row.text):
            return None
        up_to_cell = row.text[: position - row.start] + "x"  # The letter stands for the cell.
        column = len(_cells(up_to_cell, row.separator)) - 1
        return TableCell(table, number, column) if column < len(row.cells) else None

    def check_list(self, items: Sequence[Any], most_items: int | None) -> Doubted | None:
        """Doubt a list that seems to leave out rows: 10 items taken from a column of 40.

        A list that has reached the schema's limit, `most_items`, is not doubted.
        """
        votes = Counter(column for item in items for column in self._columns_with(item))
        if not votes or len(items) == most_items:
            return None
        # Short cells such as `2` are in many tables, so the smallest one that fits is taken.
        best = max(votes.values())
        columns = [column for column, count in votes.items() if count == best]
        is_of_objects = isinstance(items[0], dict)
        rows = min(self._count_rows(*column, distinct=not is_of_objects) for column in columns)
        spare = _SPARE_ROWS if is_of_objects else _SPARE_CELLS
        is_short = len(items) < rows * _LEAST_SHARE_OF_ROWS and len(items) < rows - spare
        is_from_that_column = best * 2 > len(items)
        if is_short and is_from_that_column:
            problem = f"has {len(items)} items, but the table that they come from has {rows} rows"
            return Doubted(problem, "incomplete_list")
        return None

    def check_empty(self, names: set[str]) -> Doubted | None:
        """Doubt an empty list if a table's header has the `names` of its properties."""
        for header, *rows in self._tables:
            named = [cell for cell in header.cells if _has_a_word_like(cell, names)]
            if len(rows) > _SPARE_ROWS and len(named) >= min(2, len(names)):
                problem = f"is empty, but the text has a table of {len(rows)} rows that fits it"
                return Doubted(problem, "incomplete_list")
        return None

    def _count_rows(self, table: int, column: int, *, distinct: bool) -> int:
        cells = [row.cells[column] for row in self._tables[table][1:] if row.cells[column]]
        return len(set(cells) if distinct else cells)

    def _columns_with(self, item: Any) -> set[tuple[int, int]]:
        """The (table, column) indexes of the cells that equal the item or one of its values."""
        values = item.values() if isinstance(item, dict) else [item]
        scalars = (value for value in values if not isinstance(value, dict | list | None))
        keys = (_content(str(value)) for value in scalars)
        return {column for key in keys for column in self._columns.get(key, ())}

    @cached_property
    def _columns(self) -> dict[str, set[tuple[int, int]]]:
        """For each cell's text, the tables and columns that hold it."""
        columns: dict[str, set[tuple[int, int]]] = {}
        for table, rows in enumerate(self._tables):
            for row in rows:
                for column, key in enumerate(map(_content, row.cells)):
                    if key:
                        columns.setdefault(key, set()).add((table, column))
        return columns


def _has_a_word_like(cell: str, names: set[str]) -> bool:
    return any(are_alike(word, name) for word in tokens_of(cell) for name in names)


def _layout(row: _TableRow | None) -> tuple[str, int] | None:
    return (row.separator, len(row.cells)) if row else None


def _is_a_table(rows: list[_TableRow]) -> bool:
    separator = rows[0].separator if rows else ""
    if separator == " ":
        return len(rows) >= _LEAST_SPACED_ROWS
    return len(rows) > (2 if separator in _LOOSE_SEPARATORS else 1)


def _line_after(row: _TableRow, text: str) -> str:
    line = _LINE.match(text, row.start + len(row.text) + 1)
    return line[0] if line else ""


def _content(cell: str) -> str:
    """The letters and digits of a cell, folded."""
    return "".join(tokens_of(cell))


def _rows_of(text: str) -> Iterator[_TableRow | None]:
    """Each line but the rules, as a row. None for a line that has no cells."""
    row = None
    for line in _LINE.finditer(text):
        if not _RULE.fullmatch(line[0]):
            row = _row(line.start(), line[0], row)
            yield row


def _piped_row(start: int, line: str, above: _TableRow | None) -> _TableRow | None:
    """A line with pipes as a row. Markdown's outer pipes, as in `| a | b |`, are dropped.

    In text read from a page, an outer pipe marks an empty cell. It is taken as that if only one
    end has a pipe, or if the row then has as many cells as the one above.
    """
    cells = tuple(cell.strip() for cell in line.split("|"))
    continues_unframed = above and above.separator == "|" and len(above.cells) == len(cells)
    if cells[0] or cells[-1] or continues_unframed:
        return _TableRow(start, line, "|", cells)
    inner = line.partition("|")[2]
    inner_start = start + len(line) - len(inner)
    framed = cells[1:-1]
    return _TableRow(inner_start, inner, "|", framed) if len(framed) > 1 else None


def _row(start: int, line: str, above: _TableRow | None) -> _TableRow | None:
    if len(line) > _LONGEST_ROW:
        return None
    if "|" in line:
        return _piped_row(start, line, above)
    if separator := _separator_of(line):
        cells = _cells(line, separator)
        return _TableRow(start, line, separator, cells) if len(cells) > 1 else None
    spaced = _SPACED_ROW.fullmatch(line.strip())
    return _TableRow(start, line, " ", spaced.groups()) if spaced else None


def _separator_of(line: str) -> str | None:
    """What parts the cells of a line with no pipes. The surest separator is tried first."""
    if "\t" in line:
        return "\t"
    if _COLUMN_GAP.search(line.strip()):
        return _ALIGNED
    is_short = _SHORT_LINE.fullmatch(line.strip())
    # Wide spaces come before commas, which may only group the digits of a cell: `1,250円`.
    if is_short and _WIDE_SPACE in line.strip() and not _CELL_MARK.search(line):
        return _WIDE_SPACE
    for sign in ";,":
        if re.search(rf"{sign}\S", line):  # Prose has these too, but with a space after them.
            return sign
    return next((sign for sign in _LOOSE_SEPARATORS if sign in line), None) if is_short else None


def _cells(line: str, separator: str) -> tuple[str, ...]:
    line = line.strip(" \r").replace("\r", " ")
    if separator == _ALIGNED:
        cells = _COLUMN_GAP.split(line)
    elif separator == _WIDE_SPACE:
        cells = [cell for cell in line.split(separator) if cell.strip()]
    elif separator in ("|", *_LOOSE_SEPARATORS):
        cells = line.split(separator)
    else:
        cells = next(csv.reader([line], delimiter=separator))
    return tuple(cell.strip() for cell in cells)
