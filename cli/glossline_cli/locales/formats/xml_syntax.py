"""XML with the place of each element, so that a file can be edited without being rewritten.

Nothing outside the file is ever read: an external entity is an error, and a DTD is not loaded.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from glossline.errors import Invalid
from glossline_cli.locales.formats.file_text import (
    MAX_DEPTH,
    TOO_DEEP,
    TextEdit,
    decode,
    malformed,
    splice,
)

MAX_ENTITY_CHARACTERS = 1000
MAX_EXPANSION = 10
"""How many times longer than the file its text may become through entities."""

_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_TRAILING_COMMENT = re.compile(r"[ \t]*+<!--(?:(?!-->).)*+-->")
_MARKUP = re.compile(r"<|&(?!#|(?:amp|lt|gt|quot|apos);)")  # a tag, or an entity of the file's own
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


@dataclass(slots=True, eq=False)
class Element:
    name: str  # without its prefix
    attributes: dict[str, str]
    line: int
    start: int
    opening: str  # the start tag, as it is written
    comment: str | None  # the comment just before it
    closing: str = ""  # empty for `<a/>`
    end: int = 0
    has_cdata: bool = False
    content: list["Element | str"] = field(default_factory=list)

    @property
    def inner_start(self) -> int:
        return self.start + len(self.opening)

    @property
    def full_name(self) -> str:
        """The name with its prefix, such as `xliff:g`."""
        return re.split(r"[\s/>]", self.opening[1:], maxsplit=1)[0]

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.content)

    def children(self, *names: str) -> list["Element"]:
        elements = (part for part in self.content if isinstance(part, Element))
        return [child for child in elements if not names or child.name in names]

    def child(self, name: str) -> "Element | None":
        return next(iter(self.children(name)), None)

    def descendants(self, *, not_inside: Container[str] = ()) -> Iterator["Element"]:
        for child in self.children():
            yield child
            if child.name not in not_inside:
                yield from child.descendants(not_inside=not_inside)

    def replace_content(self, markup: str) -> TextEdit:
        """The edit that replaces this element's content."""
        if self.closing:
            return TextEdit(self.inner_start, self.end - len(self.closing), markup)
        return TextEdit(self.end - len("/>"), self.end, f">{markup}</{self.full_name}>")

    def set_attribute(self, name: str, value: str) -> TextEdit:
        """The edit that adds or changes an attribute."""
        written = quote(value)
        end = len(f"<{self.full_name}")  # of the name, and then of the last attribute
        for match in _ATTRIBUTE.finditer(self.opening, end):
            if match[1] == name:
                return TextEdit(self.start + match.start(2), self.start + match.end(2), written)
            end = match.end()
        return TextEdit.insert(self.start + end, f" {name}={written}")


class XmlFile(NamedTuple):
    path: Path
    text: str
    root: Element

    def written(self, element: Element, edits: Iterable[TextEdit] = ()) -> str:
        """An element's XML as in the file, with these edits applied. They must lie inside it."""
        moved = [
            TextEdit(start - element.start, end - element.start, new) for start, end, new in edits
        ]
        return splice(self.text[element.start : element.end], moved)

    def inner(self, element: Element) -> str:
        return self.text[element.inner_start : element.end - len(element.closing)]

    def gap(self, element: Element) -> str:
        """The line break and indentation before an element, or nothing if it starts no line."""
        start = element.start
        while start and self.text[start - 1] in " \t":
            start -= 1
        if self.text[start - 1 : start] != "\n":
            return ""
        newline = "\r\n" if self.text.endswith("\r\n", 0, start) else "\n"
        return newline + self.text[start : element.start]

    def insert_after(self, element: Element, markup: str) -> TextEdit:
        """The edit that adds markup after an element, and after a comment on the same line."""
        comment = _TRAILING_COMMENT.match(self.text, element.end)
        end = comment.end() if comment else element.end
        return TextEdit.insert(end, markup)

    def append_to(self, parent: Element, markup: str, newline: str) -> TextEdit:
        """The edit that adds lines at the end of an element."""
        if not (inner := self.inner(parent)):
            return parent.replace_content(markup + (self.gap(parent) or newline))
        end = parent.inner_start + len(inner.rstrip())
        return TextEdit.insert(end, markup)


def parse_xml(path: Path, data: bytes) -> XmlFile:
    text = decode(path, data)
    return XmlFile(path, text, _XmlReader(path, text).read())


class _XmlReader:
    """Builds elements from expat's events. expat counts bytes, and edits count characters."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text, self.data = path, text, text.encode()
        self.bytes_read = self.characters_read = 0
        self.references = text.count("&")
        holder = Element(name="", attributes={}, line=0, start=0, opening="", comment=None)
        self.open = [holder]  # the elements not yet closed; the root becomes the holder's child
        self.comment: str | None = None
        self.last_end_line = 0
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.specified_attributes = True
        parser.XmlDeclHandler = self._declaration
        parser.EntityDeclHandler = self._entity
        parser.SkippedEntityHandler = lambda name, _: self._refuse(f"&{name}; is not defined")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self.open[-1].content.append(text)
        parser.StartCdataSectionHandler = self._cdata
        parser.CommentHandler = self._comment

    def read(self) -> Element:
        try:
            self.parser.Parse(self.data, True)
        except expat.ExpatError as error:
            cause = f"not valid XML ({expat.ErrorString(error.code)}); fix it"
            raise malformed(self.path, error.lineno, cause) from error
        return self.open[0].children()[0]

    def _refuse(self, cause_and_fix: str) -> NoReturn:
        raise malformed(self.path, self.parser.CurrentLineNumber, cause_and_fix)

    def _tag(self) -> re.Match[str]:
        """The tag that the parser is at, as written. Expat counts bytes, so this converts them."""
        position = self.parser.CurrentByteIndex
        self.characters_read += len(self.data[self.bytes_read : position].decode())
        self.bytes_read = position
        match = _TAG.match(self.text, self.characters_read)
        assert match is not None
        return match

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        if encoding and encoding.lower() not in ("utf-8", "utf8"):
            self._refuse(f"it is declared as {encoding}; save and declare it as UTF-8")

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None:
            self._refuse(f"the entity {name} is external, and is never read; write its text here")
        if is_parameter or len(value) > MAX_ENTITY_CHARACTERS or _MARKUP.search(value):
            self._refuse(
                f"the entity {name} must be plain text of up to {MAX_ENTITY_CHARACTERS} "
                "characters; write it out where it is used"
            )
        if len(value) * self.references > MAX_EXPANSION * len(self.text) + (1 << 20):
            self._refuse(f"entities may make it over {MAX_EXPANSION} times longer; use fewer")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.open) > MAX_DEPTH:
            self._refuse(TOO_DEEP)
        tag, line = self._tag(), self.parser.CurrentLineNumber
        name = name.rpartition(":")[2]
        element = Element(name, attributes, line, tag.start(), tag[0], self.comment)
        self.open[-1].content.append(element)
        self.open.append(element)
        self.comment = None

    def _end(self, name: str) -> None:
        element = self.open.pop()
        if element.opening.endswith("/>"):
            element.end = element.inner_start
        else:
            tag = self._tag()
            element.closing, element.end = tag[0], tag.end()
        self.comment, self.last_end_line = None, self.parser.CurrentLineNumber

    def _cdata(self) -> None:
        self.open[-1].has_cdata = True

    def _comment(self, text: str) -> None:
        """Give a comment to the next element, or to the last one if that ends on the same line."""
        last_parts = self.open[-1].content[-2:]  # Spaces may stand between it and the element.
        before = [part for part in last_parts if isinstance(part, Element)]
        if before and self.parser.CurrentLineNumber == self.last_end_line:
            before[-1].comment = " ".join(text.split())
        else:
            self.comment = " ".join(text.split())


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def quote(value: str) -> str:
    return '"' + escape(value).replace('"', "&quot;") + '"'


def to_markup(
    text: str, tags: Mapping[str, Sequence[str]], write_text: Callable[[str], str]
) -> str:
    """A translation as XML. `tags` maps each tag shown to the model to its XML, one for each use.

    Only those tags become markup, so an answer cannot add an element to the file.
    """
    if not tags:
        return write_text(text)
    uses = {shown: cycle(written) for shown, written in tags.items()}
    any_tag = "|".join(map(re.escape, sorted(tags, key=len, reverse=True)))
    parts = re.split(f"({any_tag})", text)  # words, a tag, words, and so on
    parts[::2] = [write_text(words) for words in parts[::2]]
    parts[1::2] = [next(uses[tag]) for tag in parts[1::2]]
    return "".join(parts)


def markup_fault(markup: str, text: str, read: Callable[[Element], str]) -> str | None:
    """Why `markup` cannot stand for `text` in a file: it is not XML, or reads back differently."""
    try:
        root = _XmlReader(Path(), f"<text>{markup}</text>").read()
    except Invalid:
        return "its tags or characters are not valid XML"
    return None if read(root) == text else "it would not read back from the file as it is"
