"""JSON with the place of each value, so that a file can be edited without being rewritten."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from glossline.text.values import to_json
from glossline_cli.files.disk import BOM
from glossline_cli.files.lines import STRING
from glossline_cli.locales.formats.file_text import (
    EMPTY,
    MAX_DEPTH,
    TOO_DEEP,
    decode,
    malformed,
    newline_of,
)

# A string, a bracket, a line break or another value. Commas and colons are passed over.
TOKEN = re.compile(STRING + r'|[\[\]{}\n]|[^\s\[\]{},:"\ufeff]+')
_TRAILING_COMMA = re.compile(r"\s*,\s*[\]}]")

# The kinds of value. A number, true, false and null have an empty kind.
OBJECT, ARRAY, TEXT = "{", "[", '"'


@dataclass(slots=True)
class JsonNode:
    kind: str
    lead: int  # where the member starts: at its key, if it has one
    start: int
    end: int
    line: int
    text: str = ""  # a string's value, or another leaf as it is written
    children: dict[str, "JsonNode"] = field(default_factory=dict)  # an array's keys are "0", "1", …

    @property
    def is_blank(self) -> bool:
        """Whether it is null, or a string of only white space."""
        return not self.text.strip() if self.kind == TEXT else self.text == "null"

    @property
    def is_gap(self) -> bool:
        """Whether a translation is missing here."""
        return self.is_blank and self.text != EMPTY

    def string(self, key: str) -> str | None:
        """The member's value, if it is a string that is not blank."""
        child = self.children.get(key)
        return child.text if child and child.kind == TEXT and not child.is_blank else None


class JsonFile(NamedTuple):
    text: str
    root: JsonNode


def parse_document(path: Path, data: bytes) -> JsonFile:
    text = decode(path, data)
    if not text.removeprefix(BOM).strip():
        text = "{}"
    root = _tree(path, text)
    if root.kind != OBJECT:
        raise malformed(path, root.line, "a catalog is one JSON object; put its texts in {...}")
    return JsonFile(text, root)


def _validate(path: Path, text: str) -> None:
    try:
        json.loads(text.removeprefix(BOM), parse_int=str)
    except json.JSONDecodeError as error:
        body, cause = error.doc, error.msg
        if body.startswith(("//", "/*"), error.pos):
            cause = "JSON allows no comments"
        elif _TRAILING_COMMA.match(body, len(body[: error.pos].rstrip().removesuffix(","))):
            cause = "JSON allows no comma after the last member"
        raise malformed(path, error.lineno, f"not valid JSON ({cause}); fix it") from error
    except RecursionError:
        pass  # _tree reports too deep a file, with its line


def _tree(path: Path, text: str) -> JsonNode:
    """Validate the JSON, and parse it into nodes that know their line and position in the text."""
    _validate(path, text)
    holder = JsonNode(ARRAY, lead=0, start=0, end=0, line=0)  # The root becomes its only item.
    stack, line = [holder], 1
    key: re.Match[str] | None = None
    for token in TOKEN.finditer(text):
        written, parent = token[0], stack[-1]
        if written == "\n":
            line += 1
        elif written in ("]", "}"):
            stack.pop().end = token.end()
        elif parent.kind == OBJECT and key is None:
            key = token
        else:
            name = json.loads(key[0]) if key else str(len(parent.children))
            if name in parent.children:
                raise malformed(path, line, f"the key {name!r} appears twice; keep one")
            kind = written[0] if written[0] in (OBJECT, ARRAY, TEXT) else ""
            value = json.loads(written) if kind == TEXT else written
            node = JsonNode(kind, (key or token).start(), *token.span(), line, value)
            parent.children[name] = node
            key = None
            if node.kind in (OBJECT, ARRAY):
                stack.append(node)
            if len(stack) > MAX_DEPTH + 1:
                raise malformed(path, line, TOO_DEEP)
    return holder.children["0"]


class RawJson(str):
    """JSON that is written as it stands, such as the number 1.10."""


class Style(NamedTuple):
    """How a file is written, for what is added to it."""

    newline: str
    indent: str | None  # None for a file on one line
    colon: str
    ascii_only: bool
    escapes_slash: bool

    @classmethod
    def of(cls, document: JsonFile) -> "Style":
        text = document.text
        indent = re.search(r'\n([ \t]*)"', text)
        from_first_key = text.lstrip(BOM + "{ \t\r\n")[:10_000]
        colon = re.search(STRING + r"( *: *)", from_first_key)
        # An escaped ASCII character, such as \u003c, is found whole and so does not count as \u.
        escapes_and_slashes = set(re.findall(r"\\u00[0-7]|\\.|/", text))
        return cls(
            newline=newline_of(text),
            indent=indent[1] if indent else None,
            colon=colon[1] if colon else ": ",
            ascii_only=text.removeprefix(BOM).isascii() and "\\u" in escapes_and_slashes,
            escapes_slash="\\/" in escapes_and_slashes and "/" not in escapes_and_slashes,
        )

    @property
    def space(self) -> str:
        """What follows a comma within a line."""
        return " " if " " in self.colon else ""

    def gap(self, margin: str) -> str:
        """What follows a comma."""
        return self.space if self.indent is None else self.newline + margin

    def member(self, key: str | None, value: Any, margin: str) -> str:
        name = "" if key is None else self.write(key, margin) + self.colon
        return name + self.write(value, margin)

    def write(self, value: Any, margin: str) -> str:
        """The value as JSON, for a line that is indented by `margin`."""
        if isinstance(value, RawJson):
            return value
        if isinstance(value, str | int) or not value:  # a string, a number, `{}` or `[]`
            text = json.dumps(value) if self.ascii_only else to_json(value)
            return text.replace("/", "\\/") if self.escapes_slash else text
        inner = margin + (self.indent or "")
        items = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        body = f",{self.gap(inner)}".join(self.member(key, item, inner) for key, item in items)
        if self.indent is not None:
            body = self.gap(inner) + body + self.gap(margin)
        return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"
