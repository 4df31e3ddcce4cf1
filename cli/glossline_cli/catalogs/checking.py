"""The gate, run over catalogs or a file of pairs."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from glossline.errors import Finding
from glossline.translation import gate
from glossline_cli.catalogs import catalog_pairs
from glossline_cli.catalogs.sources import SUFFIXES
from glossline_cli.files import PAIR_COLUMNS, ReadOptions, read_pairs


def verdicts(
    path: Path, source_language: str | None, encoding: str
) -> Iterator[tuple[str, list[Finding]]]:
    """Where each translation is, and what the gate finds in it."""
    if _is_catalog(path, encoding):
        for pair in catalog_pairs(path, source_language=source_language):
            yield pair.location, _gate(asdict(pair))
        return
    for line in read_pairs(path, ReadOptions(encoding=encoding)):
        unreadable = [Finding("bad_line", line.error or "")]
        yield f"{path}:{line.number}", unreadable if line.body is None else _gate(line.body)


def _is_catalog(path: Path, encoding: str) -> bool:
    if path.is_file() and path.suffix.lower() == ".json":
        first = next(read_pairs(path, ReadOptions(encoding=encoding)), None)
        return not (first and first.body and "target_lang" in first.body)
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def _gate(pair: dict[str, Any]) -> list[Finding]:
    if missing := [name for name in PAIR_COLUMNS if not isinstance(pair.get(name), str)]:
        return [Finding("bad_line", f"{', '.join(missing)}: must be text")]
    try:
        return gate.check(*(pair[name] for name in PAIR_COLUMNS))
    except ValueError as error:
        return [Finding("bad_line", str(error))]
