"""Records as JSONL, or as a sheet that reads back as the same values."""

import csv
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import chain
from typing import Any, Literal, NamedTuple, TextIO

from glossline.contracts.validation import is_language, provenance_entries
from glossline.local.sheets.cells import (
    RIGHT_TO_LEFT,
    SHEET_DIGITS,
    guard,
    to_cell,
    to_name_cell,
    unguard,
)
from glossline.text.json_values import Path
from glossline.text.languages import is_rtl
from glossline.text.paths import path_of, put_at, value_at
from glossline.text.values import json_size, to_json
from glossline_cli.files.columns import (
    HEADERS,
    JSON,
    LITERAL,
    PROVENANCE,
    Columns,
    FieldColumn,
    ReadOptions,
    SheetType,
)

KEYS = ("type", "id", "service", "source_version", "base_language")
# A cell of a workbook holds 32,767 characters.
_PROVENANCE_BYTES = 30_000


class _FieldCell(NamedTuple):
    field: str
    header: str
    text: str
    value: Any


def write_records(
    records: Iterable[Mapping[str, Any]],
    out: TextIO,
    format: Literal["jsonl", "csv", "tsv", "xlsx"],
    types: Mapping[str, SheetType] | None = None,
) -> None:
    """Write records one at a time. A sheet needs `types`, to give each language a column."""
    if format == "jsonl":
        out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        return
    layout = _SheetLayout(Columns(ReadOptions(types=types or {})), is_workbook=format == "xlsx")
    # The header depends on the last record too, so the rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii") as rows:
        for record in records:
            rows.write(json.dumps(layout.add_row(record)) + "\n")
        rows.seek(0)
        names = layout.headers()
        if format == "xlsx":
            from glossline_cli.files.workbook_writer import write_workbook  # Slow to import.

            write_workbook(names, map(json.loads, rows), out.buffer)
            return
        delimiter = "," if format == "csv" else "\t"
        writer = csv.DictWriter(out, names, delimiter=delimiter, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(map(json.loads, rows))


class _SheetLayout:
    """Makes rows of records, and collects their headers. A field's columns stay side by side."""

    def __init__(self, columns: Columns, *, is_workbook: bool) -> None:
        self._columns = columns
        self._is_workbook = is_workbook
        # Each dict of None is a set that keeps its order.
        self._headers_by_field: dict[str, dict[str, None]] = defaultdict(dict)
        self._provenance_headers: dict[str, None] = {}

    def add_row(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The record's cells by header. Each header is remembered, for `headers`."""
        row: dict[str, Any] = {
            key: to_name_cell(str(record[key])) for key in KEYS if record.get(key) is not None
        }
        for key, header in HEADERS.items():
            if record.get(key) is not None:
                self._headers_by_field[header][header] = None
                row[header] = to_cell(record[key])
        for field, header, text, value in _cells(record, self._columns):
            self._headers_by_field[field][header] = None
            keeps_type = self._is_workbook and not header.endswith(JSON) and _fits_a_cell(value)
            row[header] = value if keeps_type else text
        row[RIGHT_TO_LEFT] = [name for name in row if _is_rtl(name, record["type"], self._columns)]
        for header, text in _provenance_cells(record):
            self._provenance_headers[header] = None
            row[header] = text
        return row

    def headers(self) -> list[str]:
        field_headers = dict.fromkeys(chain.from_iterable(self._headers_by_field.values()))
        return [*KEYS, *field_headers, *self._provenance_headers]


def _is_rtl(header: str, type_name: str, columns: Columns) -> bool:
    language = columns.column(type_name, header).language
    return language is not None and is_language(language) and is_rtl(language)


def _provenance_cells(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The provenance as (header, JSON), spread over as many cells as it needs.

    An import of the file reads it to tell the model's values from people's.
    """
    parts: list[dict[str, Any]] = []
    bytes_left = 0  # in the last part
    for name, provenance in record.get("provenance", {}).items():
        brief = {tag: _brief(entry) for tag, entry in provenance_entries(provenance).items()}
        size = json_size({name: brief})
        if not parts or size > bytes_left:
            parts.append({})
            bytes_left = _PROVENANCE_BYTES
        # An extracted field has one entry, under the language None.
        parts[-1][name] = brief.get(None, brief)
        bytes_left -= size
    for number, part in enumerate(parts, 1):
        header = PROVENANCE if number == 1 else f"{PROVENANCE} {number}"
        yield header, to_json(part)


def _brief(entry: Mapping[str, str]) -> dict[str, str]:
    """The keys of a provenance entry that a save reads."""
    needed = ["owner", "digest"]
    if entry["owner"] == "editor":
        needed.append("source_hash")
    return {key: entry[key] for key in needed if key in entry}


def _fits_a_cell(value: Any) -> bool:
    """Whether a number or boolean reads back unchanged from a workbook. 1.0 comes back as 1."""
    if isinstance(value, float):
        return not value.is_integer() and float(f"{value:.{SHEET_DIGITS}g}") == value
    return isinstance(value, int) and abs(value) < 10**SHEET_DIGITS


def _cells(record: Mapping[str, Any], columns: Columns) -> Iterator[_FieldCell]:
    """A cell for each field and language: as plain text if that reads back, or else as JSON."""
    type_name = record["type"]
    sheet_type = columns.options.types.get(type_name) or SheetType()
    leaves = _leaves(record, sheet_type)
    for field, whole in _flat_fields(record["fields"], leaves).items():
        is_translated = field in sheet_type.translated or field in leaves
        if is_translated and whole is None and field in sheet_type.schema:
            continue  # Nothing was extracted, so the columns of its languages stay empty.
        is_by_language = is_translated and isinstance(whole, dict)
        values = whole if is_by_language else {None: whole}
        for language, value in values.items():
            header = f"{field}.{language}" if language else field
            if not language and not _names_field(header, type_name, columns):
                header = LITERAL + field
            # An empty cell leaves a field out, which for a plain field is not the same as null.
            is_empty = value is None and (is_by_language or field in sheet_type.schema)
            cell = "" if is_empty else to_cell(value)
            # Import would cut a final space or `:json` off a header, unless `:json` is added to it.
            is_header_plain = header.rstrip() == header and not header.casefold().endswith(JSON)
            is_plain = is_header_plain and (
                is_empty or _reads_back(cell, value, field, type_name, columns)
            )
            if not is_plain:
                header += JSON
                cell = "" if is_empty else json.dumps(value, ensure_ascii=False)
            yield _FieldCell(field, guard(header), cell, value)


def _leaves(record: Mapping[str, Any], sheet_type: SheetType) -> dict[str, Path]:
    """The path of each nested text, such as `faq[0].answer`, that gets columns of its own.

    A text whose columns would not be read back as such stays in its field's JSON.
    """
    return {name: path_of(name) for name in record.get("leaves", ()) if sheet_type.is_leaf(name)}


def _flat_fields(fields: Mapping[str, Any], leaves: Mapping[str, Path]) -> dict[str, Any]:
    """The fields, with each nested text moved to a key such as `faq[0].answer`, leaving null."""
    flat = deepcopy(dict(fields)) if leaves else dict(fields)
    for name, path in leaves.items():
        flat[name] = value_at(flat, path)
        put_at(flat, path, None)
    return flat


def _names_field(name: str, type_name: str, columns: Columns) -> bool:
    """Whether a column of this name is read back as this field. One called `id` is not."""
    header = guard(name).strip()
    return (
        bool(header)
        and not columns.key(header)
        and columns.column(type_name, header) == FieldColumn(name)
    )


def _reads_back(cell: str, value: Any, field: str, type_name: str, columns: Columns) -> bool:
    """Whether an import of the cell would give this very value. It skips a blank cell."""
    try:
        read = columns.value(type_name, FieldColumn(field), cell)
    except ValueError:
        return False
    return bool(unguard(cell).strip()) and type(read) is type(value) and bool(read == value)
