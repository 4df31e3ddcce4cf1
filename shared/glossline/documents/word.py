"""A Word file as text, as it reads with all tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from glossline import limits
from glossline.errors import Park

_BODY = re.compile(r"word/document\d*\.xml")
_HEADER = re.compile(r"word/header\d*\.xml")
_FOOTER_OR_NOTES = re.compile(r"word/(?:footer\d*|footnotes|endnotes)\.xml")
_PICTURE = re.compile(r"word/media/.+\.(?:png|jpe?g|webp)", re.IGNORECASE)
_RAISED = "\0"  # Stands before a superscript until its paragraph is whole. XML cannot hold it.
_RAISED_WITHIN_NUMBER = re.compile(rf"(?<=\d){_RAISED}(?=[-−\d])")
_NEW_PAGE = "\f"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, a paragraph's tab stops, and a second copy of each text box.
_LEFT_OUT = ("del", "moveFrom", "pPr", "Fallback")
_SWITCHED_OFF = ("0", "false", "off")
_MOST_SPANNED_COLUMNS = 63


class WordFile:
    def __init__(self, data: bytes) -> None:
        self._archive = ZipFile(BytesIO(data))
        self._unpacked_bytes = 0

    @property
    def is_word_file(self) -> bool:
        """False for any other zip archive, such as a spreadsheet."""
        return any(map(_BODY.fullmatch, self._archive.namelist()))

    @cached_property
    def body(self) -> str:
        """The text without headers, footers and notes. It is empty if it is only white space."""
        text = "\n\n".join(self._texts(_BODY))
        return text if text.strip() else ""

    def pages(self) -> list[str]:
        """The text, cut where Word last broke pages. Headers come first, footers and notes last."""
        parts = [*self._texts(_HEADER), self.body, *self._texts(_FOOTER_OR_NOTES)]
        text = "\n\n".join(dict.fromkeys(filter(None, parts)))
        return [page.strip("\n") for page in text.split(_NEW_PAGE) if page.strip()]

    def pictures(self) -> Iterator[bytes]:
        return self._unpack(_PICTURE)

    def _texts(self, name: re.Pattern[str]) -> list[str]:
        return [_text_of(fromstring(xml)).strip("\n") for xml in self._unpack(name)]

    def _unpack(self, name: re.Pattern[str]) -> Iterator[bytes]:
        """The bytes of each zip entry whose name matches. Raises `Park` past the size limit."""
        for entry in self._archive.infolist():
            if name.fullmatch(entry.filename):
                self._unpacked_bytes += entry.file_size
                if self._unpacked_bytes > limits.UNPACKED_BYTES:
                    message = f"The Word file unpacks to over {limits.UNPACKED_BYTES:,} bytes."
                    raise Park("file_too_large", message)
                with self._archive.open(entry) as packed:  # A false size must not be read past.
                    yield packed.read(entry.file_size)


def _text_of(element: Element) -> str:
    """The text of an element. Tags are matched without their namespace, as Word has two."""
    tag = element.tag.rpartition("}")[2]
    if tag in _LEFT_OUT or _is_on(element.find("{*}rPr/{*}vanish")):
        return ""
    if tag == "t":
        return element.text or ""
    if tag in _CHARACTERS:
        return _CHARACTERS[tag]
    if tag == "lastRenderedPageBreak" or (tag == "br" and _attribute(element, "type") == "page"):
        return _NEW_PAGE
    if tag == "br":
        return "\n"
    if tag == "checkBox":  # A legacy form field. Newer checkboxes are characters.
        state = element.find("{*}checked")
        return "[x]" if _is_on(element.find("{*}default") if state is None else state) else "[ ]"
    if tag == "tr":
        return _table_row(element)
    text = "".join(map(_text_of, element))
    if tag == "r":
        return _marked(text, element)
    if tag == "p":
        text = _RAISED_WITHIN_NUMBER.sub("^", text).replace(_RAISED, "")  # 10^6 is not 106.
        is_list_item = element.find("{*}pPr/{*}numPr") is not None
        return f"- {text}\n" if is_list_item and text else f"{text}\n"
    return f"\n{text}" if tag in ("txbxContent", "tbl") else text


def _marked(text: str, run: Element) -> str:
    """A run's text, marked if it is a superscript, and as `~~50~~` if it is struck through."""
    is_raised = _attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
    text = _RAISED + text if is_raised else text
    is_struck = _is_on(run.find("{*}rPr/{*}strike")) or _is_on(run.find("{*}rPr/{*}dstrike"))
    return f"~~{text}~~" if is_struck and text.strip() else text


def _table_row(row: Element) -> str:
    """A row on one line. A cell that spans columns is followed by empty ones."""
    if row.find("{*}trPr/{*}del") is not None:
        return ""
    cells = []
    for cell in _cells_of(row):
        span = int(_attribute(cell.find("{*}tcPr/{*}gridSpan"), "val") or 1)
        cells += [_text_of(cell), *[""] * (min(span, _MOST_SPANNED_COLUMNS) - 1)]
    if len(cells) == 1:  # A frame around paragraphs, and no table.
        return cells[0]
    page_break = _NEW_PAGE if any(_NEW_PAGE in cell for cell in cells) else ""
    return page_break + " | ".join(" ".join(cell.split()) for cell in cells) + "\n"


def _cells_of(parent: Element) -> Iterator[Element]:
    """A row's own cells. A content control may wrap some of them."""
    for child in parent:
        if child.tag.endswith("}tc"):
            yield child
        else:
            yield from _cells_of(child)


def _attribute(element: Element | None, name: str) -> str | None:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith("}" + name)), None)


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch, "val") not in _SWITCHED_OFF
