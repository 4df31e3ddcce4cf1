"""What every format of catalog has in common: places that hold a translation of a source text."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from glossline.errors import Invalid
from glossline_cli.catalogs.plurals import Plural
from glossline_cli.files.disk import unreadable

MAX_BYTES = 64 << 20

Edit = tuple[int, int, str]  # the start and end of a span, and its new text


@dataclass(frozen=True, slots=True)
class TextSlot:
    key: str  # unique in its file, and the same from run to run
    group: str  # the slots of a group are filled together or not at all
    source: str
    context: str | None
    value: str | None  # None where the translation is missing or blank
    line: int
    plural: Plural | None = None
    fuzzy: bool = False
    key_holds_source: bool = False  # as in gettext, where a changed source is a new slot
    obstacle: str | None = None  # why nothing can be written here

    def location(self, path: Path) -> str:
        name = re.sub(" #[0-9a-f]{12}", "", self.key)
        return f"{path}:{self.line} ({name})"


class Catalog(Protocol):
    """One language's file, which need not exist yet, seen against its source."""

    encoding: str
    slots: list[TextSlot]

    def fault(self, slot: TextSlot, text: str) -> str | None:
        """Why the format's own tools would refuse this translation."""

    def filled(self, texts: Mapping[str, str]) -> str:
        """The whole file, with these texts in the slots that their keys name."""


@lru_cache(maxsize=1 << 16)
def digest(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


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
    return read_bytes(path) if path.exists() else b""


def decode(path: Path, data: bytes, encoding: str = "utf-8") -> str:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise malformed(path, line, f"this is not {encoding} text; save it as UTF-8") from error


def malformed(path: Path, line: int, cause_and_fix: str) -> Invalid:
    return Invalid("bad_catalog", f"{path}, line {line}: {cause_and_fix}.")


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def splice(text: str, edits: list[Edit]) -> str:
    """The text with each span replaced. Insertions at one place keep their order."""
    parts, taken = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[taken:start], new]
        taken = end
    return "".join(parts) + text[taken:]
