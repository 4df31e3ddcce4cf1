"""Reading a file's text, and editing parts of it so that the rest stays the same byte for byte."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Invalid
from glossline_cli.files.disk import unreadable

LOCK_NAME = "glossline.lock"
EMPTY = " "
"""A translation that is empty on purpose. Any other blank one is missing."""
MAX_BYTES = 64 << 20
MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} levels; flatten it"
OTHER_SHAPE = "it has another shape than the source; make both a text, a list or an object"


class TextEdit(NamedTuple):
    """New text for the characters from `start` to `end`."""

    start: int
    end: int
    text: str

    @classmethod
    def insert(cls, position: int, text: str) -> "TextEdit":
        return cls(position, position, text)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    if len(data) > MAX_BYTES:
        raise Invalid("bad_catalog", f"{path} is larger than {MAX_BYTES >> 20} MB; split it.")
    return data


def read_existing(path: Path) -> bytes:
    """The file's bytes, which are empty if it does not exist."""
    return read_bytes(path) if path.exists() else b""


def decode(path: Path, data: bytes, encoding: str = "utf-8") -> str:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise malformed(path, line, f"this is not {encoding} text; save it as UTF-8") from error


def malformed(path: Path, line: int, cause_and_fix: str) -> Invalid:
    """The error for a file that cannot be read as a catalog."""
    return Invalid("bad_catalog", f"{path}, line {line}: {cause_and_fix}.")


def join_surrogates(text: str) -> str:
    r"""An emoji that was escaped as two halves, `\uD83D\uDE00`, as one character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def non_blank(text: str) -> str | None:
    return text if text.strip() or text == EMPTY else None


def splice(text: str, edits: Iterable[TextEdit]) -> str:
    """The text with the edits made. Insertions at one position keep their order."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + text[position:]
