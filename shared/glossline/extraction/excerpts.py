"""Cut a long text into excerpts, so that each call's text and its answer stay small.

A text is cut when it is long, and also when it holds a table whose rows would make a long answer.
Most texts are one excerpt.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from glossline.errors import Park
from glossline.extraction.document import Document
from glossline.text.tokens import estimate_tokens

# Some models cost five times as much above 100,000 tokens of prompt, and estimates can be 30% low.
TEXT_TOKENS = 60_000
# About a minute of writing for a slow model.
ANSWER_TOKENS = 4_000
MAX_LINES = 200_000

# A line with the empty ones after it. A very long line is cut after a sentence or a JSON object.
_LINE = re.compile(
    r"(?!\Z).{0,2000}(?:\n(?:[ \t\r]*\n)*+|\Z)|.{500,2000}(?:[.!?]\s|。|\}, )|.{500,2000}\s|.{2000}"
)
_PARAGRAPH_END = re.compile(r"\n\s*\n$")
_SENTENCE_ENDS = (".", "!", "?", "。", "},")
_LINES_SEARCHED_FOR_A_BREAK = 30
_MIN_TABLE_ROWS = 20
_MAX_PLAIN_ROW = 120
_CAPTION_LINES = 2
_MAX_CAPTION = 300
# As in a CSV file. Prose has a space after its commas, or a group of digits.
_SEPARATOR = re.compile(r"[,;](?!\s|\d{3}\b)")
_ITEM = re.compile(r"\d|^[-*•] ")  # A digit anywhere, or a bullet.
_RULE = re.compile(r"[-|:+= ]*---[-|:+= ]*\s*")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(slots=True)
class _TextLine:
    field: str
    start: int
    text: str
    tokens: int
    is_row: bool = False
    heading: Sequence["_TextLine"] = ()
    """For a row: the caption and the header of its table."""


@dataclass(frozen=True)
class Excerpt:
    source: Document
    lines: Sequence[_TextLine]
    is_whole: bool = False
    is_dense: bool = False
    """An answer about this text was cut off, so any line of it may be an item of a list."""

    @classmethod
    def whole(cls, document: Document) -> "Excerpt":
        lines: list[_TextLine] = []
        for field, text in document.texts.items():
            first = len(lines)
            for match in _LINE.finditer(text):
                lines.append(_TextLine(field, match.start(), match[0], estimate_tokens(match[0])))
                if len(lines) > MAX_LINES:
                    raise Park("too_large", f"The text has more than {MAX_LINES:,} lines.")
            _mark_tables(lines[first:])
        return cls(document, lines, is_whole=True)

    @cached_property
    def document(self) -> Document:
        """What the model reads. A table that began in an earlier excerpt gets its heading again."""
        if self.is_whole:
            return self.source
        fields = groupby([*self.lines[0].heading, *self.lines], key=lambda line: line.field)
        texts = {field: "".join(line.text for line in lines) for field, lines in fields}
        return replace(self.source, texts=texts, things=())

    @property
    def tokens(self) -> int:
        return sum(line.tokens for line in self.lines)

    @cached_property
    def is_listing(self) -> bool:
        """Whether the text lists many items, among which two equal ones are two facts."""
        return self.is_dense or any(line.is_row for line in self.lines)

    def answer_tokens(self, item_tokens: int) -> int:
        """The tokens of an answer that lists every row, with `item_tokens` for an item's keys."""
        return sum(self._answer_tokens(line, item_tokens) for line in self.lines)

    def split(self, item_tokens: int, text_tokens: int = TEXT_TOKENS) -> list["Excerpt"]:
        """Excerpts of at most `text_tokens`, each with an answer of at most `ANSWER_TOKENS`."""
        pieces = list(self._pieces(item_tokens, text_tokens))
        if len(pieces) == 1:
            return [self]
        return [replace(self, lines=lines, is_whole=False) for lines in pieces]

    def located(self, evidence: Mapping[str, Any]) -> dict[str, Any]:
        """The evidence, with its offsets converted from this excerpt to the whole field."""
        field, start, end = evidence["field"], evidence["start"], evidence["end"]
        heading, first = self.lines[0].heading, self.lines[0]
        if self.is_whole or field != first.field:
            return dict(evidence)
        heading_length = sum(len(line.text) for line in heading)
        if end <= heading_length:  # The quote lies in the repeated heading.
            shift = heading[0].start
        else:
            shift = first.start - heading_length
            start = max(
                start, heading_length
            )  # A quote that runs on from the heading keeps the rows.
        start, end = shift + start, shift + end
        quote = self.source.texts[field][start:end]
        return {"field": field, "start": start, "end": end, "quote": quote}

    def _answer_tokens(self, line: _TextLine, item_tokens: int) -> int:
        """What a line adds to the answer. `item_tokens` is 0 if the schema has no list to fill."""
        if not item_tokens:
            return 0
        if self.is_dense:  # An answer was cut off already, so allow twice the room.
            return 2 * line.tokens + item_tokens
        return line.tokens + item_tokens if line.is_row else 0

    def _pieces(self, item_tokens: int, text_tokens: int) -> Iterator[Sequence[_TextLine]]:
        """Runs of lines within both limits. A full one is cut at the best break near its end."""
        lines = self.lines
        start = end = text_size = answer_size = 0
        while end < len(lines):
            text_size += lines[end].tokens
            answer_size += self._answer_tokens(lines[end], item_tokens)
            if end > start and (text_size > text_tokens or answer_size > ANSWER_TOKENS):
                earliest = max(end - _LINES_SEARCHED_FOR_A_BREAK, (start + end) // 2)
                end = max(range(end, earliest, -1), key=lambda i: _break_quality(lines[i - 1]))
                yield lines[start:end]
                start, text_size, answer_size = end, 0, 0
            else:
                end += 1
        yield lines[start:]


def _break_quality(line: _TextLine) -> int:
    """How good it is to cut after this line: best after a paragraph or a row, then a sentence."""
    if line.is_row or _PARAGRAPH_END.search(line.text[-20:]):
        return 2
    return 1 if line.text.rstrip().endswith(_SENTENCE_ENDS) else 0


def _mark_tables(lines: Sequence[_TextLine]) -> None:
    """Set `is_row` on the lines of long tables and lists, and give each its table's `heading`.

    The heading is the caption and the header, which an excerpt that starts mid-table repeats.
    """
    lines_above: list[_TextLine] = []
    for layout, group in groupby(lines, key=_layout):
        run = list(group)
        if not layout or len(run) < _MIN_TABLE_ROWS:
            # A short run of rows may be the table's previous page, which must not be repeated.
            lines_above = run if not layout or len(run) <= _CAPTION_LINES else []
            continue
        caption = lines_above[-_CAPTION_LINES:]
        while any(len(line.text) > _MAX_CAPTION for line in caption):
            del caption[0]
        header_length = _header_length(run)
        heading = [*caption, *run[:header_length]]
        lines_above = []
        for row in run[header_length:]:
            row.is_row, row.heading = True, heading


def _layout(line: _TextLine) -> str | None:
    """ "cells" for a table's row, "items" for a list's item or a CSV line, and None for prose."""
    text = line.text.strip()
    if "|" in text or "\t" in text:
        return "cells"
    is_short = len(text) <= _MAX_PLAIN_ROW and not text.endswith(_SENTENCE_ENDS)
    is_item = (is_short and _ITEM.search(text)) or len(_SEPARATOR.findall(text)) > 1
    return "items" if is_item else None


def _header_length(run: Sequence[_TextLine]) -> int:
    """How many lines of a table are its header: down to a rule such as `|---|`, if it has one.

    Otherwise the first line is the header if it has no figures and the second has some.
    """
    for length in (2, 3):
        if _RULE.fullmatch(run[length - 1].text):
            return length
    is_bullet = run[0].text.lstrip().startswith(("-", "*", "•"))
    return 1 if _has_figures(run[1]) and not _has_figures(run[0]) and not is_bullet else 0


def _has_figures(line: _TextLine) -> bool:
    """Whether the line has digits outside years, which a header may name too."""
    return any(map(str.isdigit, _YEAR.sub("", line.text)))
