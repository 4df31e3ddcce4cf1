"""The characters that a PDF page draws, joined into words."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import raw

from glossline.documents import soundness
from glossline.documents.lines import RIGHT_TO_LEFT, gap_between, height_of
from glossline.documents.reading import Box

# PDFium gives these in place of a hyphen at the end of a line.
_LINE_END_HYPHENS = "\x02\ufffe"
# Scripts that put no spaces between words: Chinese and Japanese.
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
# Ligatures such as "ﬁ", the joined forms of Arabic letters, and radicals that stand for characters.
_PRESENTATION_FORMS = re.compile(r"[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_PRIVATE_USE = range(0xE000, 0xF000)
# As a share of the text's height. Letters that are closer than this have no space between them.
_NARROWEST_SPACE = 0.06
# As a share of the text's height. A superscript ends at least this far above the text before it.
_LEAST_RISE = 0.2


class DrawnWord(NamedTuple):
    first_index: int
    """PDFium's number for its first character."""
    text: str
    box: Box
    """In points, on the page's own axes, but with down as positive."""
    is_glued: bool


class _Glyph(NamedTuple):
    position: int
    character: str
    box: Box
    follows_space: bool


def drawn_words(text_page: Any) -> Iterator[DrawnWord]:
    """The words in the order in which they are drawn. A Chinese character is a word of its own."""
    run: list[_Glyph] = []
    for glyph in _glyphs(text_page):
        if run and (glyph.follows_space or _UNSPACED.match(glyph.character)):
            yield _word_of(run)
            run = []
        run.append(glyph)
    if run:
        yield _word_of(run)


def _glyphs(text_page: Any) -> Iterator[_Glyph]:
    """Each character but the spaces, with its box and whether a space comes before it.

    PDFium guesses spaces that the file does not draw. They count unless the characters touch.
    """
    rectangle = raw.FS_RECTF()
    previous: Box | None = None
    has_drawn_space = has_guessed_space = follows_digit = False
    for index in range(raw.FPDFText_CountChars(text_page)):
        character = chr(raw.FPDFText_GetUnicode(text_page, index))
        if character.isspace():
            has_guessed_space = bool(raw.FPDFText_IsGenerated(text_page, index))
            has_drawn_space |= not has_guessed_space
            continue
        if raw.FPDFText_HasUnicodeMapError(text_page, index):  # It is only a glyph's number.
            character = chr(_PRIVATE_USE[ord(character) % len(_PRIVATE_USE)])
        raw.FPDFText_GetLooseCharBox(text_page, index, rectangle)
        box = Box(rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom)
        if previous is None or has_drawn_space:
            follows_space = True
        elif follows_digit and character in "0123456789-−" and _is_raised(previous, box):
            # An exponent or a footnote's mark is no digit of the number: 10^6 is not 106.
            character, follows_space = f"^{character}", False
        elif has_guessed_space:
            follows_space = not _touches(previous, box)
        else:
            follows_space = _has_jumped(previous, box)
        yield _Glyph(index, character, box, follows_space)
        previous, has_drawn_space, has_guessed_space = box, False, False
        follows_digit = character.isdecimal()


def _is_raised(previous: Box, box: Box) -> bool:
    """Whether a character is a superscript of the one before it."""
    height = height_of(previous)
    is_next = abs(box.left - previous.right) < _LEAST_RISE * height
    is_higher = previous.top < box.bottom < previous.bottom - _LEAST_RISE * height
    return is_next and is_higher and height_of(box) < height


def _touches(previous: Box, box: Box) -> bool:
    """Whether a character carries on where the one before it ended, at the same height."""
    slack = _NARROWEST_SPACE * height_of(box)
    return abs(box.left - previous.right) < slack and abs(box.top - previous.top) < 2 * slack


def _has_jumped(previous: Box, box: Box) -> bool:
    """Whether a character stands apart from the one before it, with no space drawn between."""
    if abs(box.left - previous.right) < 1 and box.top < previous.bottom:  # The usual case.
        return False
    # The word may lie on its side, so both directions count alike.
    gap_down = max(box.top, previous.top) - min(box.bottom, previous.bottom)
    size = max(height_of(box), box.right - box.left)
    return max(gap_between(previous, box), gap_down) > size / 2


def _word_of(glyphs: list[_Glyph]) -> DrawnWord:
    text = _as_text([glyph.character for glyph in glyphs])
    if RIGHT_TO_LEFT.match(text) and text.isalpha() and glyphs[0].box.left < glyphs[-1].box.left:
        text = _as_text([glyph.character for glyph in reversed(glyphs)])  # It was drawn backwards.
    box = Box.around(glyph.box for glyph in glyphs)
    return DrawnWord(glyphs[0].position, text, box, is_glued=not glyphs[0].follows_space)


def _as_text(characters: list[str]) -> str:
    """Join characters into normalised text, with U+FFFD for those that cannot be read."""
    text = "".join("-" if one in _LINE_END_HYPHENS else one for one in characters)
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a character beyond U+FFFF as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return soundness.NOT_TEXT.sub(soundness.UNKNOWN, unicodedata.normalize("NFC", text))
