"""Tell a file's kind by its content, and open it as pages. Only the child process imports this.

Imports cost more than reading a short PDF, so the other readers are imported when needed.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from glossline import limits
from glossline.documents.pdf import open_pdf
from glossline.documents.reading import Page, Reading
from glossline.errors import Park

if TYPE_CHECKING:
    from PIL.Image import Image

    from glossline.documents.mail import Attachment

_KINDS = "PDF, PNG, JPEG, WebP, .docx or .eml"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP", re.DOTALL)
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# Lines of headers, of which one names the sender. A mailbox puts a line `From …` before them.
_MAIL = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)*?From:", re.IGNORECASE)
_BEFORE_HEADERS = b"\xef\xbb\xbf\r\n"  # A byte order mark and empty lines.
# Readers of PDF allow this much before its header.
_PDF_HEADER_WITHIN = 1_024


class OpenPage(Protocol):
    def read(self, number: int) -> Page: ...

    def draw(self) -> "Image": ...


@dataclass(frozen=True)
class _TextPage:
    text: str

    def read(self, number: int) -> Page:
        return Page(number, self.text)

    def draw(self) -> "Image":
        raise Park("no_picture", "The text of a Word file or an e-mail has no picture.")


class _UnknownKind(Park):
    """It fails a file, but only leaves out an attachment."""


class OpenFile:
    def __init__(self, data: bytes) -> None:
        self._unread: list[str] = []
        self._pages = self._open(data)
        if len(self._pages) > limits.FILE_PAGES:
            message = (
                f"The file has {len(self._pages):,} pages; the limit is {limits.FILE_PAGES:,}."
            )
            raise Park("file_too_large", message)

    def read(self) -> Reading:
        pages = []
        for number, page in enumerate(self._pages, start=1):
            with _parsing(f"Page {number}"):
                pages.append(page.read(number))
        characters = sum(len(page.text) for page in pages)
        if characters > limits.FILE_CHARACTERS:
            limit = limits.FILE_CHARACTERS
            message = f"The file has {characters:,} characters; the limit is {limit:,}."
            raise Park("file_too_large", message)
        return Reading(tuple(pages), tuple(self._unread))

    def draw(self, number: int) -> "Image":
        if not 1 <= number <= len(self._pages):
            raise Park("no_picture", f"The file has no page {number}.")
        with _parsing(f"Page {number}"):
            return self._pages[number - 1].draw()

    def _open(self, data: bytes) -> list[OpenPage]:
        """The file's pages. Its first bytes tell its kind. Raises `Park` for an unknown kind."""
        if _PICTURE.match(data):
            with _parsing("The picture"):
                return [_open_picture(data)]
        if data.startswith(_ZIP):
            with _parsing("The Word file"):
                return _open_word(data)
        if _MAIL.match(message := data.lstrip(_BEFORE_HEADERS)):
            with _parsing("The e-mail"):
                return self._open_mail(message)
        if b"%PDF-" in data[:_PDF_HEADER_WITHIN]:
            with _parsing("The PDF"):
                return [*open_pdf(data)]
        if data.startswith(_OLD_OFFICE):
            cause = f"The file is an encrypted Office file, a .doc or a .msg. Send {_KINDS}."
            raise _UnknownKind("bad_file", cause)
        raise _UnknownKind(
            "bad_file", f"The file is not {_KINDS}." if data else "The file is empty."
        )

    def _open_mail(self, data: bytes) -> list[OpenPage]:
        from glossline.documents.mail import parts_of

        pages: list[OpenPage] = []
        for part in parts_of(data):
            pages += [_TextPage(part)] if isinstance(part, str) else self._open_attachment(part)
        return pages

    def _open_attachment(self, attachment: "Attachment") -> list[OpenPage]:
        """An attachment's pages. A logo has none, and a file of another kind is noted as unread."""
        try:
            pages = self._open(attachment.data)
        except _UnknownKind:
            is_decoration = attachment.is_inline and attachment.data.startswith((b"GIF8", b"<svg"))
            if not is_decoration:
                self._unread.append(attachment.name)
            return []
        except Park as park:
            raise Park(park.code, f"In the attachment {attachment.name}: {park.message}") from None
        is_logo = attachment.is_inline and all(map(_is_small_picture, pages))
        return [] if is_logo else pages


def _open_word(data: bytes) -> list[OpenPage]:
    """A Word file's pages. If its body has no text, its pictures count too: scans get pasted in."""
    from glossline.documents.word import WordFile

    word = WordFile(data)
    if not word.is_word_file:
        raise _UnknownKind("bad_file", f"The file is a zip archive, and not {_KINDS}.")
    pages: list[OpenPage] = [_TextPage(text) for text in word.pages()]
    if not word.body:
        pages += [_open_picture(picture) for picture in word.pictures()]
    return pages


def _open_picture(data: bytes) -> OpenPage:
    from glossline.documents.pictures import PicturePage

    return PicturePage(data)


def _is_small_picture(page: OpenPage) -> bool:
    from glossline.documents.pictures import PicturePage

    return isinstance(page, PicturePage) and page.is_small


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    """Turn what a parser raises into `Park`. On damaged bytes, it can be of any class."""
    try:
        yield
    except Park:
        raise
    except MemoryError:
        raise Park("file_too_large", f"{what} needs more memory than a file may use.") from None
    except Exception as error:
        raise Park("bad_file", f"{what} is damaged: {type(error).__name__}: {error}") from None
