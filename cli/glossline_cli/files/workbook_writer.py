"""Rows as an .xlsx workbook in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from glossline.errors import Invalid
from glossline.local.sheets.cells import RIGHT_TO_LEFT, guard, unguard
from glossline.local.sheets.workbook_cells import escape

MAX_CELL = 32_767
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_TEXT_FORMAT = "@"
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_LEFTWARDS = Alignment(horizontal="right", readingOrder=2)
_WRAPPED_LEFTWARDS = Alignment(horizontal="right", readingOrder=2, wrap_text=True, vertical="top")
_BOLD = Font(name="Calibri", size=11, bold=True)


def write_workbook(
    names: Sequence[str],
    rows: Iterable[Mapping[str, Any]],
    out: IO[bytes],
    *,
    title: str | None = None,
    widths: Mapping[str, int] | None = None,
) -> None:
    """One sheet. Each cell is a number, a boolean, or text as it would stand in CSV.

    A sheet that people work in has a `title` above its header, and `widths` to wrap its text at.
    """
    if len(names) > MAX_COLUMNS:
        raise _too_large(f"the records need {len(names):,} columns", MAX_COLUMNS)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Records")
    first_row = 3 if title else 2
    sheet.freeze_panes = f"C{first_row}"  # The header and two columns stay in view.
    wrapped: set[str] = set()
    if widths:
        _set_widths(sheet, [widths[name] for name in names])
        # The last column is not wrapped, since it has the rest of the screen.
        wrapped = widths.keys() - {names[-1]}

    def aligned_cell(row: Mapping[str, Any], name: str) -> Any:
        cell = _cell(sheet, row.get(name), f"{name} of {row['type']}/{row['id']}")
        if name in row.get(RIGHT_TO_LEFT, ()):
            # An empty cell is aligned too, for what will be typed into it.
            cell = cell or WriteOnlyCell(sheet)
            cell.number_format = _TEXT_FORMAT
            cell.alignment = _WRAPPED_LEFTWARDS if name in wrapped else _LEFTWARDS
        elif cell and name in wrapped:
            cell.alignment = _WRAPPED
        return cell

    try:
        if title:
            sheet.append([title])
        header = [_cell(sheet, name, "a header") for name in names]
        for heading in header:
            heading.font = _BOLD
        sheet.append(header)
        for number, row in enumerate(rows, first_row):
            if number > MAX_ROWS:
                raise _too_large("the records need too many rows", MAX_ROWS)
            sheet.append([aligned_cell(row, name) for name in names])
    finally:
        sheet.close()
    book.save(out)


def _set_widths(sheet: Any, widths: Sequence[int]) -> None:
    for number, width in enumerate(widths, 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = width
        column.number_format = _TEXT_FORMAT  # What is typed into an empty cell stays text too.


def length_of(text: str) -> int:
    """A text's length as a spreadsheet counts it, where an emoji is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _cell(sheet: Any, value: Any, where: str) -> Any:
    """What to append for a value: a text cell for a string, and anything else as it is."""
    if not isinstance(value, str):
        return value
    if not value:
        return None
    text = unguard(value)
    if (length := length_of(text)) > MAX_CELL:
        raise _too_large(f"{where} has {length:,} characters", MAX_CELL)
    cell: Any = WriteOnlyCell(sheet)
    # Setting `value` would make a formula of `=1`, and cut the escaped text to the limit.
    cell._value, cell.data_type = escape(text), "s"
    # With these, the cell is still text after a person has edited it.
    cell.number_format = _TEXT_FORMAT
    if guard(text) != text:
        cell.quotePrefix = True
    return cell


def _too_large(cause: str, limit: int) -> Invalid:
    return Invalid(
        "too_large", f"{cause}, and a workbook's limit is {limit:,}; export CSV or JSONL instead."
    )
