"""YAML with the position of each value, so that a file can be edited without being rewritten.

The parser is libyaml, as in Ruby. Its events are used, since its nodes lose where an alias is.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.file_text import (
    MAX_DEPTH,
    TOO_DEEP,
    decode,
    malformed,
    non_blank,
)

MAX_REPEATED = 200_000
"""The values that aliases may repeat in one file. A text counts once for each 100 characters."""

_TAG = "tag:yaml.org,2002:"
_RESOLVER = yaml.resolver.Resolver()
# A text that needs no quotes: it starts with a letter, is no boolean, and has no `: ` or ` #`.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_](?!.*(?:: | #|[: ]\Z))")
_BEFORE_FIRST_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*+")  # comments, an anchor, a tag
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Kind(Enum):
    TEXT = auto()
    BLANK = auto()  # null, or a gap
    SYMBOL = auto()  # `:errors.blank`, which Rails follows to that key
    CONSTANT = auto()  # a number, a boolean, a date or a tagged value
    MAP = auto()
    LIST = auto()


@dataclass(slots=True, eq=False)
class YamlNode:
    kind: Kind
    start: int
    end: int
    text: str = ""
    style: str = ""  # a quote, `|` or `>`; `{` for a container in brackets
    anchor: str | None = None
    column: int = 0  # of a container's keys or dashes
    members: dict[str, "Member"] = field(default_factory=dict)  # a list's keys are "0", "1", …
    merged: dict[str, "Member"] = field(default_factory=dict)  # what `<<` adds
    size: int = 1  # with aliases expanded, like `height`
    height: int = 0

    def all_members(self) -> dict[str, "Member"]:
        return (self.merged | self.members) if self.merged else self.members


class Member(NamedTuple):
    key: str  # as it is written: Ruby reads `no` as false, and `"no"` as a word
    node: YamlNode
    lead: int  # where the member starts
    end: int  # of its value, or of the alias that stands for it
    line: int
    is_alias: bool


class YamlFile(NamedTuple):
    text: str  # without the byte order mark
    bom: str
    root: YamlNode

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        if end < 0:
            return len(self.text)
        return end - 1 if self.text[end - 1] == "\r" else end

    def item_spans(self, node: YamlNode) -> Iterator[tuple[int, int]]:
        """Each list item's start and end. Outside brackets, they include its dash and comments."""
        before = _BEFORE_FIRST_DASH.match(self.text, node.start)
        end = before.end() if before else node.start
        for member in node.members.values():
            if node.style:  # in brackets
                yield member.lead, member.end
            else:
                start = member.lead - len(self.text[end : member.lead].lstrip())
                end = self.line_end(member.end)
                yield start, end

    def comments(self, member: Member, parent: YamlNode) -> list[str]:
        """The comment lines above a member, and the comment after its text."""
        if parent.style:  # in brackets
            return []
        after = self.text[member.end : self.line_end(member.end)].strip()
        _, comments = self.comments_above(member, parent.column)
        if after.startswith("#") and not member.node.members:
            comments.append(after)
        return comments

    def comments_above(self, member: Member, column: int) -> tuple[int, list[str]]:
        """Where the comment lines above a member start, and their texts."""
        start, comments = self.line_start(member.lead), []
        while start:
            line = self.text[self.line_start(start - 1) : start]
            # A line that is indented further may be the end of a block scalar.
            if not line[: column + 1].lstrip().startswith("#"):
                break
            comments.append(line.strip())
            start -= len(line)
        return start, comments[::-1]


def parse_yaml(path: Path, data: bytes) -> YamlFile:
    whole = decode(path, data)
    text = whole.removeprefix(BOM)
    if "\r" in text and "\n" not in text:
        raise malformed(path, 1, "its lines end in CR alone; save it with LF or CRLF")
    try:
        root = _YamlReader(path, text).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_tab = error.problem_mark and text.startswith("\t", error.problem_mark.index)
        cause = "a tab indents this line, and YAML allows only spaces" if is_tab else error.problem
        raise malformed(path, line, f"not valid YAML ({cause}); fix it") from error
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise malformed(path, line, f"not valid YAML ({error.reason}); fix it") from error
    if root.kind not in (Kind.MAP, Kind.BLANK):
        raise malformed(path, 1, "a catalog is a map of keys; write its texts as `key: text`")
    return YamlFile(text, BOM if whole.startswith(BOM) else "", root)


class _YamlReader:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self.anchors: dict[str, YamlNode] = {}
        self.repeated = 0

    def document(self) -> YamlNode:
        root = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                if root:
                    raise self._error(event, "a second document starts here; keep one")
                root = self._node(next(self.events), 0)
        return root or YamlNode(Kind.BLANK, len(self.text), len(self.text))

    def _error(self, event: Any, cause_and_fix: str) -> Exception:
        return malformed(self.path, event.start_mark.line + 1, cause_and_fix)

    def _node(self, event: Any, depth: int) -> YamlNode:
        is_alias = isinstance(event, yaml.AliasEvent)
        aliased = self._aliased(event) if is_alias else None
        if depth + (aliased.height if aliased else 0) > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if aliased:
            return aliased
        is_scalar = isinstance(event, yaml.ScalarEvent)
        node = self._scalar(event) if is_scalar else self._container(event, depth)
        if event.anchor:
            node.anchor = event.anchor
            self.anchors[event.anchor] = node
        return node

    def _aliased(self, event: Any) -> YamlNode:
        if not (node := self.anchors.get(event.anchor)):
            raise self._error(event, f"*{event.anchor} names no anchor that ends above it; fix it")
        self.repeated += node.size
        if self.repeated > MAX_REPEATED:
            raise self._error(event, f"aliases repeat over {MAX_REPEATED:,} values; use fewer")
        return node

    def _scalar(self, event: Any) -> YamlNode:
        start, end, style = event.start_mark.index, event.end_mark.index, event.style or ""
        if style in ("|", ">"):
            # The blank lines after a block belong to it only if its header says `+`.
            written = self.text[start:end]
            header = written.partition("\n")[0].partition("#")[0]
            if "+" in header:
                end = start + len(written.removesuffix("\n").removesuffix("\r"))
            else:
                end = start + len(written.rstrip("\r\n"))
        size = 1 + len(event.value) // 100  # A long text counts as several, for MAX_REPEATED.
        return YamlNode(_kind(event), start, end, event.value, style, size=size)

    def _container(self, opening: Any, depth: int) -> YamlNode:
        """A map or a list, read from its opening event up to its closing one."""
        is_map, opened_at = isinstance(opening, yaml.MappingStartEvent), opening.end_mark
        kind = Kind.MAP if is_map else Kind.LIST
        node = YamlNode(kind, opening.start_mark.index, opened_at.index)
        # For a list that is not indented under its key, the parser points past the first dash.
        is_after_dash = self.text.endswith("-", 0, opened_at.index)
        node.column = opened_at.column - 1 if is_after_dash else opened_at.column
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            if is_map:
                name, key = self._key(event, depth)
                value = next(self.events)
            else:
                name, key, value = str(len(node.members)), "", event
            child = self._node(value, depth + 1)
            is_alias = isinstance(value, yaml.AliasEvent)
            node.end = value.end_mark.index if is_alias else child.end
            node.size += child.size
            node.height = max(node.height, child.height + 1)
            if key == "<<":
                _merge_into(node, child)
            else:
                lead, line = event.start_mark.index, event.start_mark.line + 1
                # As in Ruby, the last of two equal keys counts.
                node.members[name] = Member(key, child, lead, node.end, line, is_alias)
        if opening.flow_style:
            node.style, node.end = "{", event.end_mark.index
        return node

    def _key(self, event: Any, depth: int) -> tuple[str, str]:
        """The key's name, and how to write it. Rails takes `:title` and `title` for one key."""
        node = self._node(event, depth + 1)
        if node.kind in (Kind.MAP, Kind.LIST):
            raise self._error(event, "this key is a list or a map; make it a word")
        written = self.text[node.start : node.end]
        name = node.text[1:] if node.kind is Kind.SYMBOL else node.text
        if node.anchor or "\n" in written:  # It cannot be copied to a new line as it stands.
            written = quoted(node.text)
        return name, written


def _merge_into(node: YamlNode, merged: YamlNode) -> None:
    """Apply `<<`, whose value is a map or a list of maps. The first map that has a key wins."""
    maps = [item.node for item in merged.members.values()] if merged.kind is Kind.LIST else [merged]
    for other in reversed(maps):
        node.merged |= other.all_members()
    for name in node.merged:
        node.members.pop(name, None)  # In Ruby, a merge overrides the keys above it.


def _kind(event: Any) -> Kind:
    """A scalar's kind as Ruby reads it: unquoted, `:name` is a symbol and `12` a constant."""
    is_plain = not event.style and not event.tag
    if is_plain and re.match(r":\S", event.value):
        return Kind.SYMBOL
    tag = event.tag
    if tag in (None, "!"):
        tag = _RESOLVER.resolve(yaml.ScalarNode, event.value, (is_plain, False))
    if tag == f"{_TAG}null" or not non_blank(event.value):
        return Kind.BLANK
    return Kind.TEXT if tag == f"{_TAG}str" else Kind.CONSTANT


def quoted(text: str) -> str:
    written = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", written)


def inline(text: str, style: str) -> str:
    """The text as a one-line scalar: in `style` (plain or `'`) if safe, else in double quotes."""
    if "\n" in text or _UNPRINTABLE.search(text):
        return quoted(text)
    if style == "'":
        return "'" + text.replace("'", "''") + "'"
    return text if not style and _PLAIN.match(text) else quoted(text)


def block(text: str, style: str) -> tuple[str, list[str]] | None:
    """The header and lines of a block scalar, if the text can be one."""
    body = text.removesuffix("\n")
    if style not in ("|", ">") or body != body.strip() or _UNPRINTABLE.search(text):
        return None
    header = "|" if "\n" in body else style
    if not text.endswith("\n"):
        header += "-"
    return header, body.split("\n")
