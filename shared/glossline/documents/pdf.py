"""A PDF's pages: their own words with boxes, or the verdict that a model must see the picture."""

import ctypes
import math
from collections import defaultdict
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from glossline.documents import rows, soundness
from glossline.documents.columns import blocks_of
from glossline.documents.glyphs import drawn_words
from glossline.documents.lines import PrintedWord, phrases_of
from glossline.documents.reading import Box, Page, fitted, pack
from glossline.errors import Park

if TYPE_CHECKING:
    from PIL.Image import Image

_TICKED_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
# In points. A field that is taller holds several lines, and its label stands beside the first.
_TALLEST_ONE_LINE_FIELD = 30
_FORM_TEXT_HEIGHT = 12
# A page with this much text is no scan under a stamp, so it is spared the cost of drawing it.
_FULL_PAGE_CHARACTERS = 1_000


def open_pdf(data: bytes) -> list["PdfPage"]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Park("bad_file", "The PDF is encrypted. Send it without a password.") from None
        raise
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        message = "The PDF is an XFA form, whose pages only Adobe's programs show. Print it to PDF."
        raise Park("bad_file", message)
    document.init_forms()
    return [PdfPage(document, index) for index in range(len(document))]


class PdfPage:
    def __init__(self, document: Any, index: int) -> None:
        self._document, self._index = document, index

    def read(self, number: int) -> Page:
        """The page's text in reading order, and whether a model must read its picture instead."""
        with closing(self._document[self._index]) as page:
            size = fitted(*page.get_size())
            words = _PageWords(page)
            # The direction with the most words comes first, and a note up the margin after it.
            directions = sorted(words.by_direction.values(), key=len, reverse=True)
            blocks = [block for one in directions for block in blocks_of(phrases_of(one))]
            text, boxed = rows.write(blocks)
            # Text from OCR is never relied on: a 3 that was read as a 5 would pass every check.
            needs_picture = words.is_recognised or soundness.is_damaged(text)
            if not needs_picture and len(text) < _FULL_PAGE_CHARACTERS:
                from glossline.documents.ink import leaves_out_print

                needs_picture = leaves_out_print(boxed, partial(_draw, page), size)
        return Page(number, text, size, needs_picture, packed_words=pack(boxed))

    def draw(self) -> "Image":
        with closing(self._document[self._index]) as page:
            return _draw(page, fitted(*page.get_size()))


def _draw(page: Any, size: tuple[int, int]) -> "Image":
    bitmap = page.render(scale=max(size) / max(page.get_size()))
    image: Image = bitmap.to_pil()
    return image.crop((0, 0, *size))  # PDFium rounds a size up.


class _PageWords:
    """The visible words of a page, in the order in which it draws them."""

    def __init__(self, page: Any) -> None:
        self.by_direction: dict[int, list[PrintedWord]] = defaultdict(list)
        """By how far the words are turned clockwise from the page's own axes, in eighths."""
        self.is_recognised = False
        """Whether most of the text is invisible, as OCR programs lay theirs over a scan."""
        self._page = page
        self._quarters = page.get_rotation() // 90
        left, bottom, right, top = page.get_bbox()
        self._visible = _turned(Box(left, -top, right, -bottom), self._quarters)
        with closing(page.get_textpage()) as text_page:
            self._add_print(text_page.raw)
        self._add_form_values()

    def _add_print(self, text_page: Any) -> None:
        """Add the page's drawn words, and set `is_recognised` if most are invisible (OCR)."""
        word_count = invisible_count = 0
        for index, text, box, is_glued in drawn_words(text_page):
            eighths = round(raw.FPDFText_GetCharAngle(text_page, index) / (math.pi / 4)) % 8
            self._add(text, box, eighths, is_glued=is_glued)
            mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, index))
            word_count += 1
            if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                invisible_count += 1
        self.is_recognised = invisible_count * 2 > word_count

    def _add_form_values(self) -> None:
        """Add what was typed into fields or onto the page, which is no part of the page's text."""
        # Typed values look upright on screen, so undo the page's rotation, in eighths of a turn.
        upright_eighths = -2 * self._quarters % 8
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation = raw.FPDFPage_GetAnnot(self._page, index)
            rectangle = raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, rectangle)
            value = " ".join(_typed_value(self._page.formenv, annotation).split())
            raw.FPDFPage_CloseAnnot(annotation)
            if value:
                bottom, top = sorted((rectangle.bottom, rectangle.top))
                left, right = sorted((rectangle.left, rectangle.right))
                self._add(
                    value, Box(left, -top, right, -bottom), upright_eighths, is_form_value=True
                )

    def _add(
        self, text: str, box: Box, eighths: int, is_glued: bool = False, is_form_value: bool = False
    ) -> None:
        """Add a word unless it is off the page. `eighths` is how far it is turned, as 2 for 90°."""
        displayed = _as_shares(_turned(box, self._quarters), self._visible)
        if displayed.right < 0 or displayed.bottom < 0 or displayed.left > 1 or displayed.top > 1:
            return
        upright = _turned(box, -(eighths // 2))
        if is_form_value:
            upright = _first_line_of(upright)
        word = PrintedWord(text, upright, displayed, is_glued, is_form_value)
        self.by_direction[eighths].append(word)


def _typed_value(form: Any, annotation: Any) -> str:
    """What a form's field or a typed note shows. Other annotations give an empty text."""
    if raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
        return ""
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string_from(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    if raw.FPDFAnnot_GetFormFieldType(form, annotation) in _TICKED_FIELDS:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    return _string_from(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string_from(function: Any, *arguments: Any) -> str:
    """Call a PDFium function that first tells the size of a UTF-16 string, and then writes it."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _first_line_of(field: Box) -> Box:
    """Where a field's text begins: in its middle if it has one line, or else at its top."""
    height = field.bottom - field.top
    margin = (height - _FORM_TEXT_HEIGHT) / 2 if height <= _TALLEST_ONE_LINE_FIELD else 0
    return field._replace(top=field.top + margin, bottom=field.top + margin + _FORM_TEXT_HEIGHT)


def _turned(box: Box, quarters: int) -> Box:
    """The box after so many quarter turns clockwise about the origin."""
    for _ in range(quarters % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def _as_shares(box: Box, page: Box) -> Box:
    """The box in fractions of the page's width and height, from its top left corner."""
    width, height = page.right - page.left, page.bottom - page.top
    left, right = (box.left - page.left) / width, (box.right - page.left) / width
    top, bottom = (box.top - page.top) / height, (box.bottom - page.top) / height
    return Box(left, top, right, bottom)
