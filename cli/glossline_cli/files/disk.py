"""Opening files so that a run neither starts on half an input nor leaves half an output."""

import io
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, TextIO

from glossline.errors import Invalid

STDIN = Path("-")
BOM = "\ufeff"


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_copy(path: Path) -> Iterator[IO[bytes]]:
    """A private copy of the file, which can be rewound even for a pipe."""
    with tempfile.TemporaryFile() as copy:
        try:
            with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as original:
                shutil.copyfileobj(original, copy)
        except OSError as error:
            raise unreadable(path, error) from error
        copy.seek(0)
        yield copy


def as_text(copy: IO[bytes], name: str, encoding: str) -> TextIO:
    """The copy as text that is known to decode to its end."""
    try:
        text = io.TextIOWrapper(copy, encoding, newline="")
        while text.read(1 << 20):  # Reading it all raises now what a later line would.
            pass
    except LookupError as error:
        raise Invalid(
            "bad_encoding", f"--encoding {encoding} is unknown; try cp1252 or utf-16."
        ) from error
    except UnicodeError as error:
        raise Invalid(
            "bad_encoding",
            f"{name} is not {encoding.removesuffix('-sig')} text; save it as UTF-8 "
            "text, or name its encoding with --encoding (such as cp1252 or utf-16).",
        ) from error
    text.seek(0)
    if text.read(1) != BOM:
        text.seek(0)
    return text


def unreadable(path: Path, error: OSError) -> Invalid:
    return Invalid("unreadable_file", f"{path} cannot be read ({error.strerror}); check the path.")


@contextmanager
def atomic_write(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A stream whose text replaces `path` in one step, and only if the block finishes."""
    try:
        if path.exists() and not path.is_file():
            # Replacing a pipe or a device, such as /dev/null, would destroy it.
            with path.open("w", encoding=encoding, newline="") as out:
                yield out
        else:
            yield from _replace(path.resolve(), encoding)
    except OSError as error:
        raise Invalid(
            "unwritable_file", f"{path} cannot be written ({error.strerror}); check the path."
        ) from error


def _replace(path: Path, encoding: str) -> Iterator[TextIO]:
    """Yield a draft beside `path` once, and then put the draft in its place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".glossline-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding=encoding, newline="") as out:
            if path.exists():
                shutil.copymode(path, draft)
            yield out
            out.flush()
            os.fsync(out.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
