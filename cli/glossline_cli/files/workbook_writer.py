"""Rows as an .xlsx workbook in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from glossline.errors import Invalid
from glossline_cli.files.cells import guard, unguard
from glossline_cli.files.workbook_cells import escape

MAX_CELL = 32_767
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384


def write_workbook(names: Sequence[str], rows: Iterable[Mapping[str, Any]], out: IO[bytes]) -> None:
    """One sheet. Each cell is a number, a boolean, or text as it would stand in CSV."""
    if len(names) > MAX_COLUMNS:
        raise _too_large(f"the records need {len(names):,} columns", MAX_COLUMNS)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Records")
    sheet.freeze_panes = "C2"
    try:
        sheet.append([_cell(sheet, name, "a header") for name in names])
        for number, row in enumerate(rows, 2):
            if number > MAX_ROWS:
                raise _too_large("the records need too many rows", MAX_ROWS)
            record = f"{row['type']}/{row['id']}"
            sheet.append([_cell(sheet, row.get(name), f"{name} of {record}") for name in names])
    finally:
        sheet.close()
    book.save(out)


def _cell(sheet: Any, value: Any, where: str) -> Any:
    if not isinstance(value, str) or not value:
        return None if value == "" else value
    text = unguard(value)
    # Spreadsheets count an emoji as two characters.
    if (length := len(text.encode("utf-16-le", "surrogatepass")) // 2) > MAX_CELL:
        raise _too_large(f"{where} has {length:,} characters", MAX_CELL)
    cell: Any = WriteOnlyCell(sheet)
    # Setting `value` would make a formula of `=1`, and cut the escaped text to the limit.
    cell._value, cell.data_type = escape(text), "s"
    # With these, the cell is still text after a person has edited it.
    cell.number_format = "@"
    if guard(text) != text:
        cell.quotePrefix = True
    return cell


def _too_large(cause: str, limit: int) -> Invalid:
    return Invalid(
        "too_large", f"{cause}, and a workbook's limit is {limit:,}; export CSV or JSONL instead."
    )
