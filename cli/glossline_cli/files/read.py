"""Saves and pairs from a file of any supported format."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from glossline_cli.files.cells import unguard
from glossline_cli.files.columns import Columns, ReadOptions
from glossline_cli.files.disk import STDIN, name_of, open_text
from glossline_cli.files.lines import Line, json_array, json_lines
from glossline_cli.files.sheets import fold, sheet_lines

PAIR_COLUMNS = ("source", "target", "source_lang", "target_lang")
SHEETS = {".csv", ".tsv", ".tab"}
JSON_LINES = {".jsonl", ".ndjson"}


def read_saves(path: Path, options: ReadOptions) -> Iterator[Line]:
    """Each save of the file, parsed but not validated. Raises Invalid before the first, if ever."""
    required = {}
    if not options.type:
        required[options.type_column] = "add it, or use --type or --type-column"
    required[options.id_column] = "add it, or name yours with --id-column"
    for line in _read(path, options.encoding, required, Columns(options).save):
        if options.type and line.body is not None:
            line.body.setdefault("type", options.type)
        yield line


def read_pairs(path: Path, options: ReadOptions) -> Iterator[Line]:
    """Each text of the file with its translation and their languages."""
    required = dict.fromkeys(PAIR_COLUMNS, f"pairs need the columns {', '.join(PAIR_COLUMNS)}")
    return _read(path, options.encoding, required, _pair)


def _pair(row: Mapping[str, str]) -> dict[str, Any]:
    cells = {fold(header): unguard(cell) for header, cell in row.items()}
    pair = {key: cells[key].strip() if "lang" in key else cells[key] for key in PAIR_COLUMNS}
    return pair | {
        key: cells[key] for key in ("context", "max_length") if cells.get(key, "").strip()
    }


def _read(
    path: Path,
    encoding: str,
    required: Mapping[str, str],
    from_row: Callable[[Mapping[str, str]], dict[str, Any]],
) -> Iterator[Line]:
    with open_text(path, encoding) as text:
        if reader := _json_reader(path, text):
            yield from reader(text)
            return
        for line in sheet_lines(text, name_of(path), required):
            try:
                yield line if line.body is None else replace(line, body=from_row(line.body))
            except ValueError as error:
                yield Line(line.number, None, str(error))


def _json_reader(path: Path, text: TextIO) -> Callable[[TextIO], Iterator[Line]] | None:
    """How to read the file, unless it is a sheet: by its name, or else by how it starts."""
    suffix = path.suffix.lower()
    if suffix in SHEETS:
        return None
    place = text.tell()
    start = text.read(4096).lstrip()
    text.seek(place)
    if suffix in JSON_LINES or path == STDIN:
        # A first line of [1, 2] is one bad line, not the start of an array of records.
        return json_array if re.match(r"\[\s*\{", start) else json_lines
    if re.match(r"\[|\{(?:.*,)?[ \t]*\r?\n", start):
        return json_array
    return json_lines if suffix == ".json" or start[:1] in ("{", "") else None
