"""A translation beside its source: whole if it is short, and else paragraph by paragraph.

The gate keeps a translation's line breaks and tags, so both texts have the same paragraphs.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from markupsafe import Markup

from glossline.translation.gate.scan import TEXT, scan
from glossline.translation.segments import LONGEST_SEGMENT

_LONG_CHARACTERS, _LONG_LINES = 1_200, 12
_ICU = "icu"
# The end of an HTML block that the next follows on the same line, as in `</p><p>`.
_BLOCK_END = re.compile(r"</(?:p|li|h[1-6]|tr|div|blockquote|pre)>(?=\S)")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")  # Without the white space at its ends.
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")  # `'{name}'`, but no apostrophe.


class Paragraph(NamedTuple):
    gap: str
    """The white space before it."""
    text: str


class Pair(NamedTuple):
    source: str
    gap: str
    text: str


def is_long(text: str) -> bool:
    return len(text) > _LONG_CHARACTERS or text.count("\n") > _LONG_LINES


def is_whole(text: str, source: str) -> bool:
    """Whether `text` can be a translation of the whole source, and not only of a part."""
    # A long paragraph is translated in segments, so a text under half its length may be just one.
    is_too_short = len(source) > LONGEST_SEGMENT and 2 * len(text) < len(source)
    return len(_paragraphs(text)) == len(_paragraphs(source)) and not is_too_short


def pairs(source: str, text: str) -> list[Pair]:
    """Each paragraph beside its source. A missing one is empty, with the source's line breaks.

    A short source is not split, and gives one pair.
    """
    if not is_long(source):
        return [Pair(source, "", text)]
    return [
        Pair(left.text if left else "", (right or left).gap, right.text if right else "")
        for left, right in zip_longest(_paragraphs(source), _paragraphs(text))
    ]


def joined(paragraphs: Iterable[Paragraph]) -> str | None:
    """The translation that was typed, or None if it is blank. An emptied paragraph is left out."""
    return "".join(gap + text for gap, text in paragraphs if text.strip()) or None


def suspects(texts: Sequence[Pair], messages: Iterable[str]) -> list[int]:
    """The indexes of the paragraphs that findings or doubts are likely to be about.

    A message quotes what is wrong, as in "must have the placeholder '{name}'". A paragraph is
    suspect if it and its source hold those words a different number of times. So is an empty one.
    """
    quoted = [quote for message in messages for _, quote in _QUOTED.findall(message)]
    # Of a quote that was shortened with "…", the longest piece is looked for.
    quotes = {max(quote.split("…"), key=len).strip() for quote in quoted} - {""}
    return [
        index
        for index, pair in enumerate(texts)
        if (pair.source and not pair.text.strip())
        or any(pair.source.count(quote) != pair.text.count(quote) for quote in quotes)
    ]


def holding(source: str, segments: Iterable[str]) -> list[int]:
    """The indexes of the source's paragraphs that these segments were cut from."""
    texts = [paragraph.text for paragraph in _paragraphs(source)]
    found: set[int] = set()
    for segment in segments:
        for _, line in _paragraphs(segment):
            # A heading such as "Care" may be a word of other paragraphs too, which are longer.
            tightest = min((text for text in texts if line in text), key=len, default=None)
            found.update(index for index, text in enumerate(texts) if text == tightest)
    return sorted(found)


def with_tokens(text: str, source: str = "") -> Markup:
    """HTML in which each tag and placeholder is isolated, so that in Arabic `%d` is not `d%`."""
    token = Markup('<bdi class="token" dir="ltr">{}</bdi>')
    pieces: list[tuple[str, str]] = []
    previous_kind = None
    for span in scan(text, scan(source) if source else None).spans:
        piece = text[span.start : span.end]
        if span.kind == previous_kind == _ICU:
            _, before = pieces.pop()  # `} other {` reads best as one piece.
            piece = before + piece
        pieces.append((span.kind, piece))
        previous_kind = span.kind
    return Markup().join(piece if kind == TEXT else token.format(piece) for kind, piece in pieces)


def _paragraphs(text: str) -> list[Paragraph]:
    """Cut a text at its line breaks, and after each HTML block that another follows at once."""
    found, end = [], 0
    for line in _LINE.finditer(text):
        gap, start = text[end : line.start()], line.start()
        cuts = [block.end() for block in _BLOCK_END.finditer(text, *line.span())]
        for end in (*cuts, line.end()):
            found.append(Paragraph(gap, text[start:end]))
            gap, start = "", end
    return found
