"""JSON objects, one a line or in an array. Each is parsed alone, so a bad one harms no other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from glossline import limits
from glossline.contracts.validation import parse_body
from glossline.errors import Invalid

# A JSON string. The closing quote is optional, so that an unclosed string is scanned only once.
STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
STRUCTURE = re.compile(STRING + r"|[\[\]{},]")
NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
TOO_LARGE = f"the record is over the limit of {limits.SAVE_BYTES:,} bytes"
# Escapes can make a record three times as long in a file as it is when sent.
_LONGEST = 3 * limits.SAVE_BYTES


@dataclass(frozen=True, slots=True)
class Line:
    """A body or the reason why there is none, with the line of the file on which it starts."""

    number: int
    body: dict[str, Any] | None
    error: str | None = None
    note: str | None = None
    """What the user should know if the line is saved."""
    documents: tuple[Path, ...] = ()
    """The files to upload before the body is sent."""


def json_lines(text: TextIO) -> Iterator[Line]:
    """Each line that is not blank, parsed alone."""
    read = partial(text.readline, _LONGEST + 1)
    for number, line in enumerate(iter(read, ""), 1):
        # The start of an overlong line is enough to refuse it; the rest is passed over.
        rest = line
        while len(rest) > _LONGEST and not rest.endswith(("\n", "\r")):
            rest = read()
        if len(line) > _LONGEST or line.strip():
            yield _line(number, line)


def json_array(text: TextIO) -> Iterator[Line]:
    """The objects of an array, or objects that follow each other, however they are indented."""
    first_line = 0
    item: list[str] = []
    for piece in _pieces(text):
        if item:
            item.append(piece.text)
        elif piece.text.strip():
            first_line, item = piece.line, [piece.text]
        if piece.ends_item and item:
            yield _line(first_line, "".join(item))
            item = []


class _Piece(NamedTuple):
    line: int
    text: str
    ends_item: bool


def _pieces(text: TextIO) -> Iterator[_Piece]:
    """Each line, cut wherever an item ends, without the outer array's brackets and commas."""
    depth = 0  # Within an item. The outer array does not count.
    number, in_array = 0, False
    for number, line in enumerate(text, 1):
        start = 0
        for token in STRUCTURE.finditer(line):
            symbol = token[0]
            outer_bracket = "]" if in_array else "["
            if depth == 0 and symbol in (",", outer_bracket):
                if symbol == outer_bracket:
                    in_array = not in_array
                yield _Piece(number, line[start : token.start()], ends_item=True)
                start = token.end()
                continue
            depth = max(0, depth + NESTING.get(symbol, 0))
            if depth == 0 and symbol == "}":
                yield _Piece(number, line[start : token.end()], ends_item=True)
                start = token.end()
        yield _Piece(number, line[start:], ends_item=False)
    yield _Piece(number, "", ends_item=True)
    if in_array and depth == 0:
        # The file was cut off between two items. `_line` makes an error of a lone bracket.
        yield _Piece(number, "[", ends_item=True)


def _line(number: int, text: str) -> Line:
    """One item's text as a body, or as the reason why it is none."""
    if len(text) > _LONGEST:
        return Line(number, None, TOO_LARGE)
    if text == "[":
        return Line(number, None, "the array is never closed; the file may be cut off")
    try:
        return Line(number, parse_body(text))
    except Invalid as error:
        return Line(number, None, error.message)
