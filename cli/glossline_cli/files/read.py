"""Saves and pairs from a file of any supported format."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TextIO

from glossline.local.sheets.cells import text_of
from glossline_cli.files.columns import Columns, ReadOptions
from glossline_cli.files.disk import STDIN, as_text, name_of, open_copy
from glossline_cli.files.documents import (
    DOCUMENT_SUFFIXES,
    document_lines,
    documents_in,
    with_file_ids,
)
from glossline_cli.files.lines import Line, json_array, json_lines
from glossline_cli.files.sheets import fold, sheet_lines

PAIR_COLUMNS = ("source", "target", "source_lang", "target_lang")
SHEETS = {".csv", ".tsv", ".tab"}
JSON_LINES = {".jsonl", ".ndjson"}
WORKBOOKS = {".xlsx", ".xlsm"}
# A zip archive, and the container of .xls files and of workbooks with a password.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OPTIONAL_PAIR_COLUMNS = ("context", "max_length")
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*\{")
# An array, or an object whose first line is `{` or ends with a comma.
_INDENTED_JSON = re.compile(r"\[|\{(?:.*,)?[ \t]*\r?\n")


def read_saves(path: Path, options: ReadOptions) -> Iterator[Line]:
    """Each save of a file or folder, not validated. A bad file raises Invalid before any save."""
    required = {}  # Each column that a sheet must have, with the advice for when it is missing.
    if not options.type:
        required[options.type_column] = "add it, or use --type or --type-column"
    required[options.id_column] = "add it, or name yours with --id-column"
    last_saves: dict[tuple[str, str], tuple[int, Any]] = {}
    folder: Path | None
    if path != STDIN and path.is_dir():
        folder, lines = path, document_lines(path, documents_in(path), options)
    elif path.suffix.lower() in DOCUMENT_SUFFIXES:
        folder, lines = path.parent, document_lines(path.parent, [path], options)
    else:
        folder = path.parent if path != STDIN and path.is_file() else None
        lines = read_rows(path, options, required, Columns(options).save)
    for line in lines:
        if options.type and line.body is not None:
            line.body.setdefault("type", options.type)
        yield _note_repeated_id(with_file_ids(line, folder, options), last_saves)


def _note_repeated_id(line: Line, last_saves: dict[tuple[str, str], tuple[int, Any]]) -> Line:
    """Add a note to a line that replaces an earlier one: same id, and no versions to order them.

    `last_saves` is kept up to date with each record's last line number and `source_version`.
    """
    body = line.body or {}
    match body:
        case {"type": str(type_name), "id": str(record_id) | int(record_id), "fields": _}:
            key = (type_name, str(record_id))
            version = body.get("source_version")
            earlier_line, earlier_version = last_saves.get(key, (None, None))
            last_saves[key] = line.number, version
            is_ordered = None not in (version, earlier_version) and version != earlier_version
            if earlier_line and not is_ordered and not body.get("partial"):
                note = f"{'/'.join(key)} is also on line {earlier_line}; the later line replaces it"
                return replace(line, note=note)
    return line


def read_pairs(path: Path, options: ReadOptions) -> Iterator[Line]:
    """Each text of the file with its translation and their languages."""
    required = dict.fromkeys(PAIR_COLUMNS, f"pairs need the columns {', '.join(PAIR_COLUMNS)}")
    return read_rows(path, options, required, _pair)


def _pair(row: Mapping[str, str]) -> dict[str, Any]:
    """A sheet's row as a source text, its translation, their languages and any optional cells."""
    wanted = (*PAIR_COLUMNS, *_OPTIONAL_PAIR_COLUMNS)
    cells = {fold(header): text_of(cell) for header, cell in row.items() if fold(header) in wanted}
    pair = {key: cells[key] for key in PAIR_COLUMNS}
    for key in ("source_lang", "target_lang"):
        pair[key] = pair[key].strip()
    optional = {key: cells[key] for key in _OPTIONAL_PAIR_COLUMNS if cells.get(key, "").strip()}
    return pair | optional


def read_rows(
    path: Path,
    options: ReadOptions,
    required: Mapping[str, str],
    from_row: Callable[[Mapping[str, str]], dict[str, Any]],
) -> Iterator[Line]:
    """JSON objects as they are, and a sheet's rows through `from_row`.

    `required` has each column that a sheet must have, with the advice for when it is missing.
    """
    name = name_of(path)
    with open_copy(path) as copy:
        if _is_workbook(path, copy):
            from glossline_cli.files.workbook_reader import workbook_lines  # Slow to import.

            rows = workbook_lines(copy, name, required, options.sheet_name)
        else:
            text = as_text(copy, name, options.encoding)
            if reader := _json_reader(path, text):
                yield from reader(text)
                return
            rows = sheet_lines(text, name, required)
        for line in rows:
            try:
                yield line if line.body is None else replace(line, body=from_row(line.body))
            except ValueError as error:
                yield Line(line.number, None, str(error))


def _is_workbook(path: Path, copy: IO[bytes]) -> bool:
    start = copy.read(4)
    copy.seek(0)
    return start in WORKBOOK_STARTS or path.suffix.lower() in WORKBOOKS


def _json_reader(path: Path, text: TextIO) -> Callable[[TextIO], Iterator[Line]] | None:
    """`json_lines` or `json_array`, by the file's suffix and first characters. None for a sheet."""
    suffix = path.suffix.lower()
    if suffix in SHEETS:
        return None
    position = text.tell()
    start = text.read(4096).lstrip()
    text.seek(position)
    if suffix in JSON_LINES or path == STDIN:
        # A first line of [1, 2] is one bad line, not the start of an array of records.
        return json_array if _ARRAY_OF_OBJECTS.match(start) else json_lines
    if _INDENTED_JSON.match(start):
        return json_array
    could_be_json = not start or start.startswith("{")
    return json_lines if suffix == ".json" or could_be_json else None
