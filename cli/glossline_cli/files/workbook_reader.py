"""The sheet of an .xlsx workbook that has the wanted columns, as a line for each row."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, Any

from glossline.errors import Invalid
from glossline.local.sheets.cells import SheetRow
from glossline.local.sheets.workbook import OpenWorkbook, open_workbook
from glossline_cli.files.lines import Line
from glossline_cli.files.sheets import HEADER_WITHIN, find_header, row_lines


def workbook_lines(
    file: IO[bytes], name: str, required: Mapping[str, str], sheet_name: str | None
) -> Iterator[Line]:
    """Rows as maps from header to cell. All are read now, so that a damaged file fails early."""
    with open_workbook(file, name) as book:
        sheet = _chosen_sheet(book, name, required, sheet_name)
        rows = list(book.rows(sheet))
    where = f"{name}, sheet {sheet.title!r}"
    index, names = find_header(rows[:HEADER_WITHIN], where, required)
    return row_lines(rows[index + 1 :], names)


def _chosen_sheet(
    book: OpenWorkbook, name: str, required: Mapping[str, str], sheet_name: str | None
) -> Any:
    """The named sheet, or else the only visible one that has the required columns."""
    if sheet_name is not None:
        fitting = [each for each in book.sheets if each.title.casefold() == sheet_name.casefold()]
        problem = f"has no sheet {sheet_name!r}"
    else:
        fitting = book.visible_sheets
        if len(fitting) > 1:
            fitting = [sheet for sheet in fitting if _has_header(book.rows(sheet), name, required)]
        columns = " and ".join(map(repr, required))
        problem = f"has {len(fitting) or 'no'} visible sheets with a column for {columns}"
    if len(fitting) == 1:
        return fitting[0]
    titles = ", ".join(repr(sheet.title) for sheet in fitting or book.sheets)
    raise Invalid("which_sheet", f"{name} {problem}; use --sheet with one of {titles}.")


def _has_header(rows: Iterable[SheetRow], name: str, required: Mapping[str, str]) -> bool:
    """Whether a sheet has the required columns, even if its header has another fault."""
    try:
        find_header(islice(rows, HEADER_WITHIN), name, required)
    except Invalid as error:
        return error.code != "missing_column"
    return True
