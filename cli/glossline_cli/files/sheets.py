"""The header and rows of a sheet as people save it, and how CSV and TSV spell them."""

import csv
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TextIO

from glossline.errors import Invalid
from glossline.local.sheets.cells import SheetRow
from glossline_cli.files.lines import Line

HEADER_WITHIN = 100
"""The header is looked for in this many lines, since a title may stand above it."""
MAX_CELL = 64 << 20
DELIMITERS = ",;\t|"
_LINES_TO_REREAD = 1_000_000


@dataclass(frozen=True, slots=True)
class CsvHeader:
    names: list[str]
    last_line: int
    delimiter: str
    padded: bool  # written as `a, b, c`, so the space belongs to the delimiter

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
        )


def fold(name: str) -> str:
    """A name with its case and separators made uniform: `Salary Min` is `salary_min`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def sheet_lines(text: TextIO, name: str, required: Mapping[str, str]) -> Iterator[Line]:
    """CSV or TSV rows as maps from header to cell. `required` has advice for missing columns."""
    csv.field_size_limit(MAX_CELL)
    head = list(islice(text, HEADER_WITHIN))
    header = _find_csv_header(head, name, required)
    for row in _rows(chain(head[header.last_line :], text), header):
        if isinstance(row, Line):  # The row could not be read, and this says why.
            yield row
            continue
        number, cells = row
        filled = _filled(cells)
        if not filled:
            continue
        # Extra cells are harmless while they are empty.
        if len(cells) < len(header.names) or max(filled) > len(header.names):
            yield Line(
                number,
                None,
                f"the row has {len(cells)} cells but the header has {len(header.names)} columns; "
                "give every column a cell, and quote a cell that holds the delimiter",
            )
        else:
            yield from row_lines([(number, filled)], header.names)


def find_header(
    rows: Iterable[SheetRow], name: str, required: Mapping[str, str]
) -> tuple[int, list[str]]:
    """The index and names of the first row with all required columns. Raises Invalid if none."""
    # If no row has them all, the error speaks of the row that lacks the fewest.
    missing = list(required)
    where = f"{name}: the first {HEADER_WITHIN} lines have"
    for index, (number, cells) in enumerate(rows):
        present = set(map(fold, cells.values()))
        lacks = [column for column in required if fold(column) not in present]
        if not lacks:
            names = [cells.get(column, "").strip() for column in range(1, max(cells) + 1)]
            _refuse_duplicates(names, f"{name}, line {number}", required)
            return index, names
        if len(lacks) < len(missing):
            missing, where = lacks, f"{name}, line {number}: the header has"
    column = missing[-1]
    raise Invalid("missing_column", f"{where} no column {column!r}; {required[column]}.")


def row_lines(rows: Iterable[SheetRow], names: Sequence[str]) -> Iterator[Line]:
    """Rows as maps from header to cell. Joined exports repeat their header, which is skipped."""
    header = {column: name for column, name in enumerate(names, 1) if name}
    for number, cells in rows:
        is_header = {column: cell.strip() for column, cell in cells.items()} == header
        if unnamed := cells.keys() - header.keys():
            yield Line(number, None, f"column {min(unnamed)} has a value but no header; name it")
        elif cells and not is_header:
            yield Line(number, {name: cells.get(column, "") for column, name in header.items()})


def _filled(cells: Iterable[str]) -> dict[int, str]:
    """The cells that hold anything, by column from 1."""
    return {column: cell for column, cell in enumerate(cells, 1) if cell.strip()}


def _find_csv_header(head: list[str], name: str, required: Mapping[str, str]) -> CsvHeader:
    """The header among a file's first lines. Each line is tried with each delimiter that it has."""
    tried: list[CsvHeader] = []  # One for each row that `rows` yields, with no names yet.

    def rows() -> Iterator[SheetRow]:
        for index, line in enumerate(head):
            for delimiter in DELIMITERS:
                if delimiter not in line:
                    continue
                reader = csv.reader(head[index:], delimiter=delimiter, skipinitialspace=True)
                try:
                    cells = _filled(next(reader))
                except csv.Error:
                    continue  # A cell is over the limit, so this is not the header.
                padded = line.count(delimiter) == line.count(delimiter + " ")
                tried.append(CsvHeader([], index + reader.line_num, delimiter, padded))
                yield index + 1, cells

    chosen, names = find_header(rows(), name, required)
    return replace(tried[chosen], names=names)


def _refuse_duplicates(names: Iterable[str], where: str, required: Iterable[str]) -> None:
    """No name may appear twice, and a required one not even in two spellings (`id` and `ID`)."""
    required_names = set(map(fold, required))
    counts = Counter(fold(name) if fold(name) in required_names else name for name in names if name)
    for column, count in counts.items():
        if count > 1:
            raise Invalid(
                "duplicate_column",
                f"{where}: the column {column!r} appears {count} times; "
                "rename or remove the duplicate.",
            )


def _rows(lines: Iterator[str], header: CsvHeader) -> Iterator[tuple[int, list[str]] | Line]:
    """Rows with their line numbers. The lines that an unclosed quote swallowed are read again."""
    number = header.last_line + 1
    to_reread: deque[str] = deque()
    taken: list[str] = []  # The lines of the row that is being read.

    def feed() -> Iterator[str]:
        while True:
            line = to_reread.popleft() if to_reread else next(lines, "")
            if not line:
                return
            taken.append(line)
            yield line

    # Rereading a line costs a credit, and a good line earns one. With no credit left, swallowed
    # lines are given up, so that a file full of stray quotes still takes linear time.
    credit = _LINES_TO_REREAD
    while True:
        try:
            for cells in header.split(feed()):
                yield number, cells
                number += len(taken)
                credit += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            credit -= len(taken)
            skipped = 1 if credit > 0 else len(taken)  # How many lines are not read again.
            if "field limit" in str(error):
                yield Line(number, None, f"a cell runs past {MAX_CELL >> 20} MB; check its quotes")
            else:
                yield _misquoted(number, taken[:skipped], header)
            to_reread.extendleft(reversed(taken[skipped:]))
            number += skipped
            taken.clear()


def _misquoted(number: int, lines: list[str], header: CsvHeader) -> tuple[int, list[str]] | Line:
    """The error for a row with a stray quote, or its cells if it is a whole row of unquoted TSV."""
    cells = lines[0].rstrip("\r\n").split("\t")
    if header.delimiter == "\t" and len(lines) == 1 and len(cells) == len(header.names):
        # Databases write TSV without quoting, so there a quote can simply start the text.
        return number, cells
    more = f" (the next {len(lines) - 1} lines went with it)" if len(lines) > 1 else ""
    return Line(
        number,
        None,
        f'a quote is unclosed or stray{more}; put the cell in quotes and write each " in it as ""',
    )
