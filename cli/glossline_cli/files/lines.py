"""JSON objects, one a line or in an array. Each is parsed alone, so a bad one harms no other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TextIO

from glossline import limits
from glossline.errors import Invalid
from glossline.validation import parse_body

# The closing quote is optional, so that an unclosed string is scanned once.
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


def json_lines(text: TextIO) -> Iterator[Line]:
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
    start, parts = 0, list[str]()
    for number, part, ends in _parts(text):
        if parts or part.strip():
            start = start if parts else number
            parts.append(part)
        if ends and parts:
            yield _line(start, "".join(parts))
            parts = []


def _parts(text: TextIO) -> Iterator[tuple[int, str, bool]]:
    """Pieces of lines between the array's own punctuation, and whether each ends an item."""
    depth, number, in_array = 0, 0, False
    for number, line in enumerate(text, 1):
        taken = 0
        for token in STRUCTURE.finditer(line):
            mark = token[0]
            if depth == 0 and mark in (",]" if in_array else ",["):
                in_array = in_array if mark == "," else mark == "["
                yield number, line[taken : token.start()], True
                taken = token.end()
                continue
            depth = max(0, depth + NESTING.get(mark, 0))
            if depth == 0 and mark == "}":
                yield number, line[taken : token.end()], True
                taken = token.end()
        yield number, line[taken:], False
    yield number, "", True
    if in_array and depth == 0:
        # A file that was cut off between two items must not pass for a whole one.
        yield number, "[", True


def _line(number: int, text: str) -> Line:
    if len(text) > _LONGEST:
        return Line(number, None, TOO_LARGE)
    if text == "[":
        return Line(number, None, "the array is never closed; the file may be cut off")
    try:
        return Line(number, parse_body(text))
    except Invalid as error:
        return Line(number, None, error.message)
