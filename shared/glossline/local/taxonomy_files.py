"""Reading a taxonomy from a text file or a sheet, as its publisher ships it or a team saves it."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from glossline import limits
from glossline.errors import BadConfig, Invalid
from glossline.local.sheets.cells import text_of

_WORKBOOKS = (".xlsx", ".xlsm")
_SHEETS = (".csv", ".tsv", ".tab")
_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"
_FIRST_ROWS = 100
_HEADER_WITHIN = 10

_COMMENT = re.compile(r"#(?!\d)")  # `# Version: 2021`, but not the brand `#1 Fashion`.
# `3237 - Animals`, `gid://shopify/TaxonomyCategory/ap   : Animals`, `a1: Animals` or `12 Animals`.
_ID_THEN_PATH = re.compile(r"(\S+?)(?:\s+[-–:|=]\s+|:\s+|\t\s*|(?<=\d)\s+(?!>))(.+)")
_BETWEEN_LEVELS = re.compile(r"(?<!\s)>|>(?![\d=])")  # `A > B` or `A>B`, but not `Screens >50 in`.
_LIKE_AN_ID = re.compile(r"\S*\d\S*|\S+://\S+")
# Headers, in small letters and with spaces between their words.
_BETWEEN_WORDS = re.compile(r"[\W_]+")
_ID_HEADER = re.compile(r"(?!.*parent)(?:\S+ )*(?:id|gid|code|key|uri)|categoryid")
_PATH_HEADER = re.compile(r"(?:\S+ )*(?:path|breadcrumbs?|full name)")
_LEVEL_HEADER = re.compile(r"(?:\w+ )?(?:level|l|tier|(?:sub ?)*category) ?\d+|(?:sub ?)+category")
_NAME_HEADER = re.compile(r"(?:product )?(?:category|brand)(?: name)?|name|label|title|taxonomy")


class ListedCategory(NamedTuple):
    line: int
    id: str | None
    levels: Sequence[str]
    """Its path, or the parts of its path. Each may itself hold several levels."""


class _TreeRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """How many of its cells hold anything."""
        return sum(map(bool, self.cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def text(self, column: int) -> str:
        """A cell's text. Raises `BadConfig` if it holds a spreadsheet error, such as `#N/A`."""
        try:
            return text_of(self.cell(column)).strip()
        except ValueError as error:
            raise _refusal(f"line {self.line}: {error}") from None


def read_taxonomy(source: str | Sequence[str], folder: Path) -> list[tuple[str | None, str]]:
    """The id and path of each category, from a file's name or from lines. Raises `BadConfig`."""
    if not isinstance(source, str):
        return _checked(_from_lines(source))
    try:
        return _checked(_from_file(folder / source))
    except OSError as error:
        raise BadConfig("taxonomy", f"{source} cannot be read: {error.strerror}") from None
    except UnicodeError:
        advice = "save it as UTF-8 text, as CSV UTF-8 or as an .xlsx workbook"
        raise BadConfig("taxonomy", f"{source} is not UTF-8 text; {advice}") from None
    except BadConfig as error:
        raise BadConfig("taxonomy", f"{source}: {error.cause}") from None
    except (Invalid, csv.Error) as error:
        raise BadConfig("taxonomy", f"{source}: {error}") from None


def _refusal(cause: str) -> BadConfig:
    return BadConfig("taxonomy", cause)


def _from_file(path: Path) -> Iterable[ListedCategory]:
    if path.suffix.lower() in _WORKBOOKS:
        return _from_sheet(_workbook_rows(path))
    if path.suffix.lower() in (".json", ".yaml", ".yml"):
        raise _refusal("a taxonomy is a text file with a path on each line, or a sheet")
    text = path.read_text("utf-8-sig")
    if "\0" in text:
        # Probably UTF-16, or a binary file. The caller advises saving it as UTF-8.
        raise UnicodeError
    if path.suffix.lower() in _SHEETS:
        return _from_sheet(_csv_rows(text, _delimiter_of(text, _DELIMITERS)))
    if _delimiter_of(text, "\t") == "\t":
        return _from_sheet(_csv_rows(text, "\t"))
    return _from_lines(text.split("\n"))


def _from_lines(lines: Sequence[str]) -> Iterator[ListedCategory]:
    """A category for each line that is no comment.

    The start of a line is an id only if at least half of the lines start with one. So in a list of
    brands, `Dolce - Gabbana` and `7 Up` stay whole.
    """
    stripped = {number: line.strip() for number, line in enumerate(lines, 1)}
    listed = {
        number: line for number, line in stripped.items() if line and not _COMMENT.match(line)
    }
    if _is_outline([lines[number - 1] for number in listed]):
        raise _refusal("it seems to show levels by indenting; write whole paths, as in `A > B`")
    matches = {number: _ID_THEN_PATH.fullmatch(line) for number, line in listed.items()}
    has_ids = 2 * len(list(filter(None, matches.values()))) >= len(listed)
    for number, line in listed.items():
        match = matches[number]
        if has_ids and match:
            yield ListedCategory(number, match[1], [match[2]])
        else:
            yield ListedCategory(number, None, [line])


def _is_outline(lines: Sequence[str]) -> bool:
    """Whether levels seem to be shown by indenting: no `>`, and over a third of lines indented."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    indented = sum(indent > indents[0] for indent in indents)
    return indented > max(1, len(lines) / 3) and not any(">" in line for line in lines)


def _delimiter_of(text: str, candidates: str) -> str:
    """The delimiter that splits the most of the first rows, if it splits at least half of them."""
    head = "\n".join(text.split("\n", _FIRST_ROWS)[:_FIRST_ROWS])

    def split_share(delimiter: str) -> float:
        rows = _csv_rows(head, delimiter)
        return sum(len(row.cells) > 1 for row in rows) / max(len(rows), 1)

    best = max(candidates, key=split_share)
    return best if split_share(best) >= 0.5 else _NO_DELIMITER


def _csv_rows(text: str, delimiter: str) -> list[_TreeRow]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return _filled(_TreeRow(reader.line_num, list(map(str.strip, cells))) for cells in reader)


def _workbook_rows(path: Path) -> list[_TreeRow]:
    """The rows of the workbook's longest visible sheet. Any other is taken to hold notes."""
    from glossline.local.sheets.workbook import open_workbook  # Slow to import.

    with path.open("rb") as file, open_workbook(file, "the file") as book:
        sheets = [list(book.rows(sheet)) for sheet in book.visible_sheets]
    rows = []
    for number, by_column in max(sheets, key=len, default=[]):
        cells = [by_column.get(column, "") for column in range(1, max(by_column) + 1)]
        rows.append(_TreeRow(number, cells))
    return _filled(rows)


def _filled(rows: Iterable[_TreeRow]) -> list[_TreeRow]:
    """The rows that are neither empty nor comments."""
    return [row for row in rows if row.width and not row.cell(0).startswith("# ")]


def _from_sheet(rows: list[_TreeRow]) -> Iterator[ListedCategory]:
    """A category for each row below the header. A title may stand above the header."""
    has_one_column = all(not any(row.cells[1:]) for row in rows)
    # In one column, nothing tells a title from a category, so only the first row can be a header.
    for index, header in enumerate(rows[: 1 if has_one_column else _HEADER_WITHIN]):
        if columns := _named_columns(header, rows[index + 1 :]):
            body = [row for row in rows[index + 1 :] if row.cells != header.cells]
            return _from_columns(body, columns)
    if has_one_column:
        return _from_lines_of(rows)
    # With no header, as in Google's workbook, the first column has the ids and the rest the path.
    for index, row in enumerate(rows[:_FIRST_ROWS]):
        if _LIKE_AN_ID.fullmatch(row.cell(0).strip()) and any(row.cells[1:]):
            width = max(len(each.cells) for each in rows)
            return _from_columns(rows[index:], _TreeColumns(0, range(1, width)))
    raise _refusal("it needs a header with the column `path`, and `id` if the categories have ids")


def _from_lines_of(rows: Sequence[_TreeRow]) -> Iterator[ListedCategory]:
    """A sheet with one column reads as a text file."""
    for listed in _from_lines([row.text(0) for row in rows]):
        yield listed._replace(line=rows[listed.line - 1].line)


class _TreeColumns(NamedTuple):
    id: int | None
    levels: Sequence[int]


def _named_columns(header: _TreeRow, body: Sequence[_TreeRow]) -> _TreeColumns | None:
    """Where the ids and the paths stand, if this row is a header that says so."""
    names = [_BETWEEN_WORDS.sub(" ", cell.lower()).strip() for cell in header.cells]

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [column for column, name in enumerate(names) if pattern.fullmatch(name)]

    ids, levels, name_columns = named(_ID_HEADER), named(_LEVEL_HEADER), named(_NAME_HEADER)
    paths = named(_PATH_HEADER)
    is_data = any(">" in cell or cell.isdigit() for cell in header.cells)
    is_title = header.width == 1 and any(row.width > 1 for row in body[:_FIRST_ROWS])
    if is_data or is_title or not (ids or paths or levels or name_columns):
        return None
    id_column = ids[0] if ids else None
    others = [column for column, name in enumerate(names) if name and column not in ids]
    paths += [column for column in others if any(">" in row.cell(column) for row in body)]
    if paths:
        return _TreeColumns(id_column, paths[:1])
    if len(levels) < 2 and any("parent" in name for name in names):
        raise _refusal("it names each category's parent; give it a column `path` instead")
    if levels:
        return _TreeColumns(id_column, _from_the_top(levels, names))
    if len(others) == 1 or len(name_columns) == 1:
        return _TreeColumns(id_column, name_columns or others)
    raise _refusal(f"the header on line {header.line} must call one of its columns `path`")


def _from_the_top(levels: Sequence[int], names: Sequence[str]) -> list[int]:
    """The level columns, top level first, going by names such as `Level 2` or `Subcategory`."""

    def depth(column: int) -> tuple[int, int]:
        number = "".join(filter(str.isdecimal, names[column]))
        return names[column].count("sub"), int(number or 0)

    in_order = sorted(levels, key=depth)
    if not names[in_order[0]].startswith("sub"):
        return in_order
    # Above `Subcategory` is `Category`, or else the column before it, such as `Department`.
    top = names.index("category") if "category" in names else min(levels) - 1
    has_top = top >= 0 and names[top] and not _ID_HEADER.fullmatch(names[top])
    return [top, *in_order] if has_top else in_order


def _from_columns(rows: Iterable[_TreeRow], columns: _TreeColumns) -> Iterator[ListedCategory]:
    """A category for each row. Blank leading levels repeat the row above, as merged cells do."""
    path: list[str] = []
    for row in rows:
        levels = [row.text(column) for column in columns.levels]
        leading_blanks = next((index for index, level in enumerate(levels) if level), 0)
        path = [*path[:leading_blanks], *filter(None, levels)]
        category_id = None if columns.id is None else row.text(columns.id)
        if path or category_id:
            yield ListedCategory(row.line, category_id or None, path)


def _checked(listed: Iterable[ListedCategory]) -> list[tuple[str | None, str]]:
    """Each id with its path, written with ` > ` between the levels. A repeated line counts once."""
    lines: dict[tuple[str | None, str], int] = {}
    for line, category_id, levels in listed:
        names = [" ".join(name.split()) for text in levels for name in _BETWEEN_LEVELS.split(text)]
        if not names or not all(names):
            raise _refusal(f"line {line} has no path, or a level with no name")
        if len(names) > limits.CATEGORY_LEVELS:
            raise _refusal(f"line {line} has more than {limits.CATEGORY_LEVELS} levels")
        lines.setdefault((category_id, " > ".join(names)), line)
    if not 0 < len(lines) <= limits.CATEGORIES:
        allowed = f"from 1 to {limits.CATEGORIES:,}"
        raise _refusal(f"it has {len(lines):,} categories; a taxonomy has {allowed}")
    _check_ids(lines)
    return list(lines)


def _check_ids(lines: Mapping[tuple[str | None, str], int]) -> None:
    """Refuse an id with two paths, and a name of the top level with two ids.

    Further down, two ids may share a path, as they do in Shopify's translated trees. At the top it
    is a sign that no ids were meant, as in `10 kg` and `20 kg`.
    """
    first_lines: dict[str, int] = {}
    for (category_id, path), line in lines.items():
        must_be_unique = [f"the id {category_id!r}"] if category_id else []
        if " > " not in path:
            must_be_unique.append(f"the path {path!r}")
        for name in must_be_unique:
            if first_lines.setdefault(name, line) != line:
                raise _refusal(f"{name} is on line {first_lines[name]} and on line {line}")
