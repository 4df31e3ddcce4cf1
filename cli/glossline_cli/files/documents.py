"""Documents on disk that saves name by their paths, and folders of documents."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from glossline.contracts.files import check_size, items_of
from glossline.errors import Invalid
from glossline_cli.files.columns import ReadOptions
from glossline_cli.files.lines import Line

DOCUMENT_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".webp", ".docx", ".eml")
# Besides names with a dot first: what Windows hides, Office's lock files, and a Mac's zip folder.
_HIDDEN = re.compile(r"\.|~\$|(?:Thumbs\.db|desktop\.ini|__MACOSX)$", re.IGNORECASE)


def documents_in(folder: Path) -> list[Path]:
    """The files in a folder and its subfolders, in order, apart from hidden ones."""
    paths = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not _HIDDEN.match(name)]
        paths += [Path(parent, name) for name in names if not _HIDDEN.match(name)]
    return sorted(paths)


def document_lines(folder: Path, paths: Iterable[Path], options: ReadOptions) -> Iterator[Line]:
    """A save for each file. Its id is its path in the folder, such as `2027/acme.pdf`."""
    sheet_type = options.types.get(options.type or "")
    if not sheet_type or not sheet_type.files:
        raise Invalid("usage", "documents name no type: give --type, with a type that reads files")
    for number, path in enumerate(paths, 1):
        name = path.relative_to(folder).as_posix()
        yield Line(number, {"id": name, "fields": {sheet_type.files[0]: {"path": name}}})


def with_file_ids(line: Line, folder: Path | None, options: ReadOptions) -> Line:
    """Replace each `{"path": ...}` with `{"file": ID}`, and list the paths in `documents`.

    The line's body is changed in place. Paths start from `folder`, which is None for a pipe.
    A path that cannot be used gives a line with an error instead.
    """
    body = line.body or {}
    sheet_type, fields = options.types.get(str(body.get("type"))), body.get("fields")
    if not sheet_type or not sheet_type.files or not isinstance(fields, dict):
        return line
    documents = []

    def by_id(item: Any) -> Any:
        match item:
            case {"path": str(name)} if len(item) == 1:
                try:
                    documents.append(_path_under(folder, name))
                    return {"file": _id_of(documents[-1])}
                except (Invalid, OSError, ValueError) as error:
                    cause = error.strerror if isinstance(error, OSError) else error
                    raise ValueError(f"{name[:300]!r}: {cause}") from None
        return item

    for field in sheet_type.files:
        try:
            items = [by_id(item) for item in items_of(fields.get(field))]
        except ValueError as error:
            return Line(line.number, None, f"fields.{field}: {error}")
        if items:
            fields[field] = items if isinstance(fields[field], list) else items[0]
    return replace(line, documents=tuple(documents))


def _path_under(folder: Path | None, name: str) -> Path:
    """The file that a path names, once its links are followed. It must lie under the folder.

    Otherwise, whoever wrote the records could have any file on this machine sent to a model.
    """
    if folder is None:
        raise ValueError("records that come through a pipe cannot name paths")
    path = Path(os.path.realpath(folder / name))  # `resolve` raises on a loop of links.
    if not path.is_relative_to(folder.resolve()):
        raise ValueError("lies outside the folder of the records")
    if not path.is_file():
        raise ValueError("there is no such file")
    return path


def _id_of(path: Path) -> str:
    check_size(path.stat().st_size)
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
