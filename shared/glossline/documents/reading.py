"""What was read from one file: the text of its pages, and where each word stands."""

import json
import struct
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple, Self

PAGE_BREAK = "\n\n"
"""Stands between pages, and between the files of a list. A page's number would pass for a value."""

# A long file has 250,000 words, so each is packed: two offsets, and four edges in ten-thousandths.
_PACKED_WORD = struct.Struct("<2I4H")
_STEPS = 10_000
# An A4 page at 120 dpi, which costs about 1,800 tokens. Every engine takes a picture of this size.
_MOST_PIXELS = 1_400_000
_LONGEST_SIDE = 2_576


class Box(NamedTuple):
    """A rectangle. In a reading, its edges are shares of the displayed page, from the top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


class BoxedWord(NamedTuple):
    """The word `page.text[start:end]`, and its box."""

    start: int
    end: int
    box: Box


class Location(NamedTuple):
    page: "Page"
    box: Box | None
    """None where no position is known, as in a Word file or a scan."""


def fitted(width: float, height: float) -> tuple[int, int]:
    """The largest size of this shape that is sent to a model."""
    scale = min(sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def pack(words: Iterable[BoxedWord]) -> bytes:
    """The words in the form of `Page.packed_words`. A box is cut off at the edges of the page."""
    packed = bytearray()
    for word in words:
        edges = (round(min(max(edge, 0), 1) * _STEPS) for edge in word.box)
        packed += _PACKED_WORD.pack(word.start, word.end, *edges)
    return bytes(packed)


@dataclass(frozen=True)
class Page:
    number: int
    """From 1. The pages of an e-mail's attachments are numbered on from its body."""
    text: str
    size: tuple[int, int] | None = None
    """The width and height of its picture in pixels. A Word file or a mail's body has none."""
    needs_picture: bool = False
    """Its own text is missing or damaged, and no model has transcribed it yet."""
    model: str | None = None
    """The model that transcribed it. None if the text is the file's own."""
    packed_words: bytes = b""

    @cached_property
    def words(self) -> list[BoxedWord]:
        return [
            BoxedWord(start, end, Box(*(edge / _STEPS for edge in edges)))
            for start, end, *edges in _PACKED_WORD.iter_unpack(self.packed_words)
        ]


@dataclass(frozen=True)
class Reading:
    pages: tuple[Page, ...]
    unread: tuple[str, ...] = ()
    """The names of an e-mail's attachments that are of a kind which cannot be read."""

    @cached_property
    def text(self) -> str:
        return PAGE_BREAK.join(page.text for page in self.pages)

    @property
    def to_transcribe(self) -> list[Page]:
        return [page for page in self.pages if page.needs_picture]

    def with_pages(self, pages: Iterable[Page]) -> Self:
        """The reading with each of these pages in place of the one that has its number."""
        by_number = {page.number: page for page in (*self.pages, *pages)}
        return replace(self, pages=tuple(by_number.values()))

    def locate(self, start: int, end: int) -> Location:
        """The page on which `text[start:end]` begins, and the box around its words on that page."""
        page_start = 0
        for page in self.pages:
            if start < page_start + len(page.text):
                break
            page_start += len(page.text) + len(PAGE_BREAK)
        start, end = start - page_start, end - page_start
        words = [word for word in page.words if word.start < end and word.end > start]
        # On a scan, only some words have boxes. A box around a scrap of the quote would mislead.
        boxed_characters = sum(word.end - word.start for word in words)
        if boxed_characters * 2 <= sum(map(str.isalnum, page.text[start:end])):
            return Location(page, None)
        return Location(page, Box.around(word.box for word in words))

    def to_bytes(self) -> bytes:
        stored = json.dumps(asdict(self), default=lambda packed: b64encode(packed).decode())
        return zlib.compress(stored.encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stored = json.loads(zlib.decompress(data))
        for page in stored["pages"]:
            page["packed_words"] = b64decode(page["packed_words"])
            page["size"] = tuple(page["size"]) if page["size"] else None
        return cls(tuple(Page(**page) for page in stored["pages"]), tuple(stored["unread"]))
