"""Whether a PDF page shows print that its own text leaves out."""

from collections.abc import Callable

from PIL import Image, ImageChops, ImageDraw

from glossline.documents.reading import BoxedWord

_LEAST_CONTRAST = 32
# Pixels of print, at half a page's size. Beside words, up to a line's worth is rules or a logo.
_PRINT_OF_A_SHORT_WORD = 10
_PRINT_OF_A_LINE = 400
_MOST_PRINT_OUTSIDE_WORDS = 2 / 3


def leaves_out_print(
    words: list[BoxedWord],
    draw: Callable[[tuple[int, int]], Image.Image],
    size: tuple[int, int],
) -> bool:
    """Whether most of the page's ink is outside its words' boxes, as on a scan with a text stamp.

    A blank page gives False, so no model is asked to read it.
    """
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
    """A mask of the letters: white where the shade changes both across and down, unlike a line."""
    grey = page.convert("L")
    across = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    down = ImageChops.difference(grey, ImageChops.offset(grey, 0, 1))
    in_both = ImageChops.darker(across, down)
    return in_both.point(lambda change: 255 if change >= _LEAST_CONTRAST else 0)
