"""Whether a PDF page's own text can stand for the page. No sign here depends on a language."""

import re
from collections.abc import Callable

from PIL import Image, ImageChops, ImageDraw

from glossline.documents.reading import BoxedWord

UNKNOWN = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""
NOT_TEXT = re.compile(r"([\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff])\1*")
"""A control or private-use character, perhaps repeated, as in a row of stars from an icon font."""

# A lone unknown glyph is a bullet or an icon. Three different ones in a row are a lost word, and a
# page may not lose any. Words with a smaller hole, such as a symbol in a formula, must be rare.
_LOST_WORD = UNKNOWN * 3
_WORD_WITH_HOLE = re.compile(rf"{UNKNOWN}{{2}}|\w{UNKNOWN}")
_MOST_WORDS_WITH_HOLES = 0.02
# A page with this much text is no scan under a stamp, so it is spared the cost of drawing it.
_FULL_PAGE_CHARACTERS = 1_000
_LEAST_CONTRAST = 32
# Pixels of print, at half a page's size. Beside words, up to a line's worth is rules or a logo.
_PRINT_OF_A_SHORT_WORD = 10
_PRINT_OF_A_LINE = 400
_MOST_PRINT_OUTSIDE_WORDS = 2 / 3


def is_damaged(text: str) -> bool:
    """Whether words are lost, because their fonts do not say which characters they draw."""
    words = text.split()
    with_holes = sum(1 for word in words if _WORD_WITH_HOLE.search(word))
    return _LOST_WORD in text or with_holes > _MOST_WORDS_WITH_HOLES * len(words)


def leaves_out_print(
    text: str,
    words: list[BoxedWord],
    draw: Callable[[tuple[int, int]], Image.Image],
    size: tuple[int, int],
) -> bool:
    """Whether most of what the page shows lies outside its words, as on a scan with a stamp.

    A blank page leaves out nothing, and so costs no call.
    """
    if len(text) >= _FULL_PAGE_CHARACTERS:
        return False
    width, height = max(size[0] // 2, 1), max(size[1] // 2, 1)
    printed = _print_of(draw((width, height)))
    on_page = printed.histogram()[255]
    eraser = ImageDraw.Draw(printed)
    for _start, _end, box in words:
        corners = (box.left * width, box.top * height, box.right * width, box.bottom * height)
        eraser.rectangle(corners, fill=0, outline=0, width=2)
    outside_words = printed.histogram()[255]
    least = _PRINT_OF_A_LINE if words else _PRINT_OF_A_SHORT_WORD
    return outside_words > max(least, _MOST_PRINT_OUTSIDE_WORDS * on_page)


def _print_of(page: Image.Image) -> Image.Image:
    """White where the shade changes both across and down. Letters do that, and rules do not."""
    grey = page.convert("L")
    across = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    down = ImageChops.difference(grey, ImageChops.offset(grey, 0, 1))
    in_both = ImageChops.darker(across, down)
    return in_both.point(lambda change: 255 if change >= _LEAST_CONTRAST else 0)
