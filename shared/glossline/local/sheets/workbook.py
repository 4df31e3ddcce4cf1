"""The rows of an .xlsx workbook, as people save it."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, time, timedelta
from typing import IO, Any, NamedTuple
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from glossline.errors import Invalid
from glossline.local.sheets.cells import ERROR, BrokenCell, SheetRow, guard
from glossline.local.sheets.workbook_cells import moment_cell, number_cell, unescape

MAX_UNPACKED = 500 << 20
MAX_ELEMENTS = 20_000_000
_NOT_CALCULATED = "the formula has no saved result; recalculate the workbook and save it"
# openpyxl reports a damaged part with whatever error its code happens to meet.
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    BadZipFile,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    zlib.error,
)


@contextmanager
def open_workbook(file: IO[bytes], name: str) -> Iterator["OpenWorkbook"]:
    """Open an .xlsx file. Damage met anywhere in the `with` block is raised as `Invalid`."""
    try:
        # openpyxl warns of features that it would drop if it saved the workbook.
        with warnings.catch_warnings(action="ignore"):
            yield OpenWorkbook(file, name)
    except _DAMAGE as error:
        raise _not_a_workbook(name) from error


def _not_a_workbook(name: str) -> Invalid:
    return Invalid(
        "bad_workbook",
        f"{name} is damaged, has a password, or is of another kind (.xls, .ods, Strict Open XML); "
        "save it as an Excel workbook (.xlsx) with no password, or as CSV.",
    )


class _Survey:
    """One pass over the XML before openpyxl sees it, which refuses a workbook that is too large.

    It also notes what openpyxl's streaming misses: each sheet's merged ranges, and whether the
    formulas have yet to be calculated.
    """

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.merged: dict[str, list[str]] = {}
        self.awaits_calculation = False
        self._name, self._part, self._elements = name, "", 0
        # `zipfile` never unpacks more than the size that a part declares.
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise self._too_large(f"unpacks to over {MAX_UNPACKED >> 20} MB")
        for part_name in archive.namelist():
            self._part = part_name
            parser = expat.ParserCreate(namespace_separator=" ")
            parser.StartDoctypeDeclHandler = self._doctype
            parser.StartElementHandler = self._element
            # A picture is no XML, and openpyxl reports a broken part that matters.
            with archive.open(self._part) as part, suppress(expat.ExpatError):
                while chunk := part.read(1 << 20):
                    parser.Parse(chunk)

    def _doctype(self, *declaration: object) -> None:
        # A picture is never read, and one in SVG may well have a DOCTYPE.
        if self._part.endswith(".svg"):
            raise expat.ExpatError
        raise Invalid(
            "bad_workbook",
            f"{self._name}: {self._part} has a DOCTYPE, which could declare XML entities; "
            "save the workbook again from a spreadsheet program.",
        )

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise self._too_large(f"has over {MAX_ELEMENTS:,} XML elements")
        if tag.endswith(" mergeCell"):
            self.merged.setdefault(self._part, []).append(attributes["ref"])
        elif tag.endswith(" calcPr"):
            self.awaits_calculation = attributes.get("fullCalcOnLoad") in ("1", "true")

    def _too_large(self, cause: str) -> Invalid:
        return Invalid("too_large", f"{self._name} {cause}; split it, or save it as CSV.")


class _EscapedTextReader(ExcelReader):
    def read_strings(self) -> None:
        """Load the shared strings still escaped, as openpyxl's own unescaping loses characters."""
        package: Any = self.package
        part = package.find(SHARED_STRINGS)
        if part is None:
            return
        file_name = part.PartName[1:]  # Without its leading slash.
        if file_name not in self.valid_files:
            return
        with self.archive.open(file_name) as source:
            for _, node in iterparse(source):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":  # One string item.
                    text: Any = Text.from_tree(node)
                    self.shared_strings.append(text.content)
                    node.clear()

    def read_chartsheet(self, sheet: Any, rel: Any) -> None:
        """A chart holds no rows."""


class _FormulaAwareParser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        """Also say whether the value is a formula's, which openpyxl's cells do not."""
        return {**super().parse_cell(element), "formula": element.find(FORMULA_TAG) is not None}


def _is_marked_as_text(cell: ReadOnlyCell) -> bool:
    """Whether the cell was typed with `'` before it, or has the format Text."""
    return bool(cell.style_array.quotePrefix) or cell.number_format == "@"


class _MergedCell(NamedTuple):
    last_row: int
    text: str


class OpenWorkbook:
    def __init__(self, file: IO[bytes], name: str) -> None:
        reader = _EscapedTextReader(file, read_only=True, data_only=True, keep_links=False)
        self._survey = _Survey(reader.archive, name)
        reader.read()
        self._book: Any = reader.wb
        self._strings = reader.shared_strings
        self.sheets: list[Any] = self._book.worksheets
        if not self.sheets:
            raise _not_a_workbook(name)
        self.visible_sheets = [sheet for sheet in self.sheets if sheet.sheet_state == "visible"]

    def rows(self, sheet: Any) -> Iterator[SheetRow]:
        """The rows that hold anything. A cell merged downwards counts in each of its rows."""
        merged: Any = map(range_boundaries, self._survey.merged.get(sheet._worksheet_path, ()))
        # Where each cell that is merged downwards ends, by the row and column where it starts.
        last_rows = {(top, left): bottom for left, top, _, bottom in merged if bottom > top}
        spanning: dict[int, _MergedCell] = {}  # By column.
        with sheet._get_source() as source:
            parser = _FormulaAwareParser(
                source,
                self._strings,
                data_only=True,
                epoch=self._book.epoch,
                date_formats=self._book._date_formats,
                timedelta_formats=self._book._timedelta_formats,
            )
            for number, parsed in parser.parse():
                texts = {cell["column"]: self._text(sheet, **cell) for cell in parsed}
                cells = {column: text for column, text in texts.items() if text}
                if not cells:
                    continue
                spanning = {
                    column: cell for column, cell in spanning.items() if cell.last_row >= number
                }
                for column, text in cells.items():
                    if last_row := last_rows.get((number, column)):
                        spanning[column] = _MergedCell(last_row, text)
                yield number, cells | {column: cell.text for column, cell in spanning.items()}

    def _text(self, sheet: Any, formula: bool, **parsed: Any) -> str:
        """The cell as the same sheet would have it in CSV."""
        cell = ReadOnlyCell(sheet, **parsed)
        value: Any = cell.value
        # A program that cannot calculate saves no result, or 0 and a request to calculate.
        is_placeholder = value == 0 and self._survey.awaits_calculation
        has_no_result = value is None and parsed["data_type"] != "str"  # Else its result is "".
        if formula and (is_placeholder or has_no_result):
            return BrokenCell(_NOT_CALCULATED)
        match value:
            case None:
                return ""
            case str() if parsed["data_type"] == "e":  # An error, such as `#N/A`.
                return value if ERROR.fullmatch(value) else BrokenCell(f"the cell shows {value}")
            case str() if ERROR.fullmatch(value) and not _is_marked_as_text(cell):
                return value  # An error that was copied as text.
            case str():
                text = unescape(value)
                return guard(text) if text.strip() else ""
            case bool():
                return str(value).upper()
            case date() | time() | timedelta():
                return moment_cell(value, cell.number_format)
        return number_cell(value, cell.number_format, self._book.epoch.date())
