"""Saves, pairs and records in the files that teams have: JSONL, JSON, CSV, TSV and Excel."""

from glossline_cli.files.columns import ReadOptions, SheetType
from glossline_cli.files.disk import STDIN, atomic_write
from glossline_cli.files.lines import Line
from glossline_cli.files.read import PAIR_COLUMNS, read_pairs, read_saves
from glossline_cli.files.write import write_records

__all__ = [
    "PAIR_COLUMNS",
    "STDIN",
    "Line",
    "ReadOptions",
    "SheetType",
    "atomic_write",
    "read_pairs",
    "read_saves",
    "write_records",
]
