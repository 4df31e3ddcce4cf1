"""Records as JSONL, or as a sheet that reads back as the same values."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, Literal, TextIO

from glossline.text.json_values import Path
from glossline.text.languages import is_rtl
from glossline.text.paths import path_of, put_at, value_at
from glossline.text.values import json_size, to_json
from glossline.validation import is_language, provenance_entries
from glossline_cli.files.cells import (
    RIGHT_TO_LEFT,
    SHEET_DIGITS,
    guard,
    to_cell,
    to_name_cell,
    unguard,
)
from glossline_cli.files.columns import (
    HEADERS,
    JSON,
    LITERAL,
    PROVENANCE,
    Column,
    Columns,
    ReadOptions,
    SheetType,
)

KEYS = ("type", "id", "service", "source_version", "base_language")
# A cell of a workbook holds 32,767 characters.
_PROVENANCE_BYTES = 30_000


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
    columns = Columns(ReadOptions(types=types or {}))
    headers: dict[str, dict[str, None]] = {}
    last_headers: dict[str, None] = {}
    # The header depends on the last record too, so the rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii") as rows:
        for record in records:
            row: dict[str, Any] = {
                key: to_name_cell(str(record[key])) for key in KEYS if record.get(key) is not None
            }
            for key, header in HEADERS.items():
                if record.get(key) is not None:
                    headers.setdefault(header, {})[header] = None
                    row[header] = to_cell(record[key])
            for field, header, cell, value in _cells(record, columns):
                headers.setdefault(field, {})[header] = None
                is_typed = format == "xlsx" and not header.endswith(JSON) and _fits_a_cell(value)
                row[header] = value if is_typed else cell
            row[RIGHT_TO_LEFT] = [name for name in row if _is_rtl(name, record["type"], columns)]
            for header, cell in _provenance_cells(record):
                last_headers[header], row[header] = None, cell
            rows.write(json.dumps(row) + "\n")
        rows.seek(0)
        names = [*KEYS, *dict.fromkeys(name for group in headers.values() for name in group)]
        names += last_headers
        if format == "xlsx":
            from glossline_cli.files.workbook_writer import write_workbook  # Slow to import.

            write_workbook(names, map(json.loads, rows), out.buffer)
            return
        delimiter = "," if format == "csv" else "\t"
        writer = csv.DictWriter(out, names, delimiter=delimiter, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(map(json.loads, rows))


def _is_rtl(header: str, type_name: str, columns: Columns) -> bool:
    language = columns.column(type_name, header).language
    return language is not None and is_language(language) and is_rtl(language)


def _provenance_cells(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """As much of the provenance as a save reads, so that a machine's value comes back as one."""
    parts: list[dict[str, Any]] = []
    room = 0
    for name, about in record.get("provenance", {}).items():
        brief = {tag: _brief(entry) for tag, entry in provenance_entries(about).items()}
        size = json_size({name: brief})
        if size > room:
            parts.append({})
            room = _PROVENANCE_BYTES
        parts[-1][name] = brief.get(None, brief)
        room -= size
    for number, part in enumerate(parts, 1):
        yield PROVENANCE if number == 1 else f"{PROVENANCE} {number}", to_json(part)


def _brief(entry: Mapping[str, str]) -> dict[str, str]:
    needed = (
        ("owner", "digest", "source_hash") if entry["owner"] == "editor" else ("owner", "digest")
    )
    return {key: entry[key] for key in needed if key in entry}


def _fits_a_cell(value: Any) -> bool:
    """Whether a workbook would give back this very number or boolean. It makes 1 of 1.0."""
    if isinstance(value, float):
        return not value.is_integer() and float(f"{value:.{SHEET_DIGITS}g}") == value
    return isinstance(value, int) and abs(value) < 10**SHEET_DIGITS


def _cells(record: Mapping[str, Any], columns: Columns) -> Iterator[tuple[str, str, str, Any]]:
    """The field, header, text and value of each cell, in the plainest form that reads back."""
    type_name = record["type"]
    sheet_type = columns.options.types.get(type_name) or SheetType()
    leaves = _leaves(record, sheet_type)
    for field, whole in _beside_leaves(record["fields"], leaves).items():
        by_language = (field in sheet_type.translated or field in leaves) and isinstance(
            whole, dict
        )
        values = whole if by_language else {None: whole}
        for language, value in values.items():
            header = f"{field}.{language}" if language else field
            if not language and not _names_field(header, type_name, columns):
                header = LITERAL + field
            # An empty cell leaves a field out, which for a plain field is not the same as null.
            empty = value is None and (by_language or field in sheet_type.schema)
            cell = "" if empty else to_cell(value)
            if header.rstrip() != header or header.casefold().endswith(JSON):
                plain = False
            else:
                plain = empty or _reads_back(cell, value, field, type_name, columns)
            if not plain:
                header += JSON
                cell = "" if empty else json.dumps(value, ensure_ascii=False)
            yield field, guard(header), cell, value


def _leaves(record: Mapping[str, Any], sheet_type: SheetType) -> dict[str, Path]:
    """The leaves that get columns: those whose columns would be read back as such."""
    return {name: path_of(name) for name in record.get("leaves", ()) if sheet_type.is_leaf(name)}


def _beside_leaves(fields: Mapping[str, Any], leaves: Mapping[str, Path]) -> dict[str, Any]:
    """The fields, with null in each leaf's place, and then the leaves."""
    flat = deepcopy(dict(fields)) if leaves else dict(fields)
    for name, path in leaves.items():
        flat[name] = value_at(flat, path)
        put_at(flat, path, None)
    return flat


def _names_field(name: str, type_name: str, columns: Columns) -> bool:
    header = guard(name).strip()
    return (
        bool(header)
        and not columns.key(header)
        and columns.column(type_name, header) == Column(name)
    )


def _reads_back(cell: str, value: Any, field: str, type_name: str, columns: Columns) -> bool:
    try:
        read = columns.value(type_name, Column(field), cell)
    except ValueError:
        return False
    return bool(unguard(cell).strip()) and type(read) is type(value) and bool(read == value)
