"""Whether a PDF page's own text can stand for the page. No sign here depends on a language."""

import re
from collections.abc import Callable

from PIL import Image, ImageChops, ImageDraw

from glossline.documents.reading import BoxedWord

UNKNOWN = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""
NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
"""Control and private-use characters, which fonts without a map give in place of letters."""

# A lone unknown glyph is a bullet or an icon. A word is lost if one follows a letter or its like.
_LOST_WORD = re.compile(rf"{UNKNOWN}{{2}}|\w{UNKNOWN}")
_MOST_LOST_WORDS = 0.02
# What OCR makes of print that it cannot read: a stray sign inside a word, as in `t~e` or `wi;h`.
_MISREAD_WORD = re.compile(r"[^\W\d][~^;!\\{}\[\]<>«»•■£$%*]+\w|[a-z]{2}[0-9][a-z]|[~^■]")
_MOST_MISREAD_WORDS = 0.02
# A page with this much text is no scan under a stamp, so it is spared the cost of drawing it.
_FULL_PAGE_CHARACTERS = 1_000
_LEAST_CONTRAST = 32
# At half a page's size, a short word has about this many pixels of print.
_LEAST_PRINT = 30
_MOST_PRINT_OUTSIDE_WORDS = 2 / 3


def is_damaged(text: str, is_recognised: bool) -> bool:
    """Whether words are lost. `is_recognised` says that the text came from an OCR program."""
    words = text.split()
    lost = sum(1 for word in words if _LOST_WORD.search(word))
    if lost > _MOST_LOST_WORDS * len(words):
        return True
    if not is_recognised:  # Signs inside words are then the author's, as in code or formulas.
        return False
    misread = sum(1 for word in words if _MISREAD_WORD.search(word))
    return misread > _MOST_MISREAD_WORDS * len(words)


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
    return outside_words > max(_LEAST_PRINT, _MOST_PRINT_OUTSIDE_WORDS * on_page)


def _print_of(page: Image.Image) -> Image.Image:
    """White where the shade changes both across and down. Letters do that, and rules do not."""
    grey = page.convert("L")
    across = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    down = ImageChops.difference(grey, ImageChops.offset(grey, 0, 1))
    in_both = ImageChops.darker(across, down)
    return in_both.point(lambda change: 255 if change >= _LEAST_CONTRAST else 0)
