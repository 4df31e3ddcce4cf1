"""The header and rows of a sheet as people save it, and how CSV and TSV spell them."""

import csv
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

from glossline.errors import Invalid
from glossline_cli.files.lines import Line

HEADER_WITHIN = 100
MAX_CELL = 64 << 20
DELIMITERS = ",;\t|"

Row = tuple[int, dict[int, str]]
"""A row's number, and its cells that hold anything, by column from 1."""


@dataclass(frozen=True, slots=True)
class Header:
    names: list[str]
    delimiter: str
    padded: bool  # written as `a, b, c`, so the space belongs to the delimiter

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
        )


def fold(name: str) -> str:
    """What is left of a name without its spelling: `Salary Min` is `salary_min`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def sheet_lines(text: TextIO, name: str, required: Mapping[str, str]) -> Iterator[Line]:
    """Rows as maps from header to cell. `required` gives the fix for each column it names."""
    csv.field_size_limit(MAX_CELL)
    head = list(islice(text, HEADER_WITHIN))
    header, height = _find_csv_header(head, name, required)
    for row in _rows(chain(head[height:], text), height + 1, header):
        if isinstance(row, Line):
            yield row
            continue
        number, cells = row
        filled = _filled(cells)
        if filled and (len(cells) < len(header.names) or max(filled) > len(header.names)):
            yield Line(
                number,
                None,
                f"the row has {len(cells)} cells but the header has {len(header.names)} columns; "
                "give every column a cell, and quote a cell that holds the delimiter",
            )
        else:
            yield from row_lines([(number, filled)], header.names)


def find_header(
    rows: Iterable[Row], name: str, required: Mapping[str, str]
) -> tuple[int, list[str]]:
    """The index and names of the first row with the required columns. A title is passed over."""
    missing, where = list(required), f"{name}: the first {HEADER_WITHIN} lines have"
    for index, (number, cells) in enumerate(rows):
        found = set(map(fold, cells.values()))
        lacks = [column for column in required if fold(column) not in found]
        if not lacks:
            names = [cells.get(column, "").strip() for column in range(1, max(cells) + 1)]
            _refuse_duplicates(names, f"{name}, line {number}", required)
            return index, names
        if len(lacks) < len(missing):
            missing, where = lacks, f"{name}, line {number}: the header has"
    column = missing[-1]
    raise Invalid("missing_column", f"{where} no column {column!r}; {required[column]}.")


def row_lines(rows: Iterable[Row], names: Sequence[str]) -> Iterator[Line]:
    """Rows as maps from header to cell. Joined exports repeat their header, which is skipped."""
    header = {column: name for column, name in enumerate(names, 1) if name}
    for number, cells in rows:
        if unnamed := cells.keys() - header.keys():
            yield Line(number, None, f"column {min(unnamed)} has a value but no header; name it")
        elif cells and {column: cell.strip() for column, cell in cells.items()} != header:
            yield Line(number, {name: cells.get(column, "") for column, name in header.items()})


def _filled(cells: Iterable[str]) -> dict[int, str]:
    return {column: cell for column, cell in enumerate(cells, 1) if cell.strip()}


def _find_csv_header(head: list[str], name: str, required: Mapping[str, str]) -> tuple[Header, int]:
    """The header and the line on which it ends. Each line is tried with each of its delimiters."""
    readings: list[tuple[str, bool, int]] = []

    def rows() -> Iterator[Row]:
        for index, line in enumerate(head):
            for delimiter in filter(line.__contains__, DELIMITERS):
                reader = csv.reader(head[index:], delimiter=delimiter, skipinitialspace=True)
                try:
                    cells = _filled(next(reader))
                except csv.Error:
                    continue  # a cell past the limit is no header's
                padded = line.count(delimiter) == line.count(delimiter + " ")
                readings.append((delimiter, padded, index + reader.line_num))
                yield index + 1, cells

    found, names = find_header(rows(), name, required)
    delimiter, padded, height = readings[found]
    return Header(names, delimiter, padded), height


def _refuse_duplicates(names: Iterable[str], where: str, required: Iterable[str]) -> None:
    single = set(map(fold, required))
    counts = Counter(fold(n) if fold(n) in single else n for n in names if n)
    for column, count in counts.items():
        if count > 1:
            raise Invalid(
                "duplicate_column",
                f"{where}: the column {column!r} appears {count} times; "
                "rename or remove the duplicate.",
            )


def _rows(
    lines: Iterator[str], number: int, header: Header
) -> Iterator[tuple[int, list[str]] | Line]:
    """Rows with their line numbers. The lines that an unclosed quote swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    # Reading again is paid for by reading on, which keeps a file full of stray quotes linear.
    credit = 1_000_000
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
            lost = 1 if credit > 0 else len(taken)
            if "field limit" in str(error):
                yield Line(number, None, f"a cell runs past {MAX_CELL >> 20} MB; check its quotes")
            else:
                yield _misquoted(number, taken[:lost], header)
            again.extendleft(reversed(taken[lost:]))
            number += lost
            taken.clear()


def _misquoted(number: int, lines: list[str], header: Header) -> tuple[int, list[str]] | Line:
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
