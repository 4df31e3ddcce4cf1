"""Put new texts into a YAML file. Only their own lines change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from glossline_cli.locales.formats.file_text import TextEdit, newline_of, splice
from glossline_cli.locales.formats.yaml.syntax import (
    Kind,
    Member,
    YamlFile,
    YamlNode,
    block,
    inline,
    quoted,
)

# A block would take in an indented comment or spaces after it, and needs a last line break.
_UNSAFE_FOR_BLOCKS = re.compile(r"(?m)[ \t](?:#|\r?$)|.\Z")
# A top-level key, any comments and blank lines, and then the indentation of its first member.
_FIRST_INDENT = re.compile(r"(?m)^[^\s#].*:[ \r]*+\n(?:\s*+#.*\n|\s*\n)*+( ++)[^\s-]")
_UNSAFE_IN_BRACKETS = re.compile(r"[^\"'].*[,\[\]{}]")  # an unquoted key with a comma or a bracket


@dataclass(slots=True)
class WantedYaml:
    """A part of the target as the source asks for it: a message, a copy, or a container."""

    key: str  # as it is written; empty in a list
    like: YamlNode  # the source's value
    message_key: str | None = None
    children: dict[str, "WantedYaml"] = field(default_factory=dict)


class YamlWriter:
    """Writes answers into a target. `in_flow` means inside brackets, as in `{a: b}`."""

    def __init__(self, source: YamlFile, target: YamlFile, texts: Mapping[str, str]) -> None:
        self.source, self.target, self.texts = source, target, texts
        example = target.text if target.root.members else source.text
        self.newline = newline_of(example)
        indent = _FIRST_INDENT.search(example)
        self.allows_blocks = not _UNSAFE_FOR_BLOCKS.search(target.text)
        self.indent = len(indent[1]) if indent else 2

    def filled(self, wanted: WantedYaml) -> str:
        text, root = self.target.text, self.target.root
        if root.kind is Kind.MAP:
            return self.target.bom + splice(text, list(self._merge(wanted, root, in_flow=False)))
        head = text[: root.start] + text[root.end :]  # all that a blank file has: comments, `---`
        if not head and self.source.text.startswith("---"):
            head = "---"
        lines = self._body(_children(wanted, self.texts), column=0)
        if head.strip():
            lines.insert(0, head.rstrip())
        return self.target.bom + "".join(line + self.newline for line in lines)

    def _merge(self, wanted: WantedYaml, node: YamlNode, *, in_flow: bool) -> Iterator[TextEdit]:
        """The edits within a container. A missing member goes after its neighbour in the source."""
        in_flow = in_flow or bool(node.style)
        previous = None
        missing: dict[Member | None, list[WantedYaml]] = {}  # by the member that they go after
        # A list that gains a text gains all its missing items, so that each keeps its position.
        is_extended = node.kind is Kind.LIST and _has_text(wanted, self.texts)
        for name, child in wanted.children.items():
            if existing := node.members.get(name):
                previous = existing
                if _has_text(child, self.texts):
                    yield from self._edits(child, existing, node.column, in_flow=in_flow)
            elif is_extended or _has_text(child, self.texts):
                missing.setdefault(previous, []).append(child)
        for previous, children in missing.items():
            add = self._add_in_flow if in_flow else self._add_lines
            yield add(children, node, previous)

    def _add_in_flow(
        self, children: list[WantedYaml], node: YamlNode, previous: Member | None
    ) -> TextEdit:
        """Add members inside brackets: after `previous`, or else first, but never before `<<`."""
        added = _flow_members(children, self.texts)
        if previous:
            return TextEdit.insert(previous.end, f", {added}")
        if node.members and not node.merged:
            start = min(member.lead for member in node.members.values())
            return TextEdit.insert(start, f"{added}, ")
        closing_bracket = node.end - 1
        return TextEdit.insert(closing_bracket, f", {added}" if node.merged else added)

    def _add_lines(
        self, children: list[WantedYaml], node: YamlNode, previous: Member | None
    ) -> TextEdit:
        """Add members after `previous`, or else above the first member and its comments."""
        position = self.target.line_end(previous.end if previous else node.end)
        first = next(iter(node.members.values()), None)
        if first and not previous and not node.merged:
            start, _ = self.target.comments_above(first, node.column)
            before_first = self.target.text[self.target.line_start(first.lead) : first.lead]
            if start > 0 and before_first.isspace():
                position = self.target.line_end(start - 1)
        return self._insertion(position, self._body(children, node.column))

    def _insertion(self, position: int, lines: list[str]) -> TextEdit:
        return TextEdit.insert(position, "".join(self.newline + line for line in lines))

    def _edits(
        self, wanted: WantedYaml, existing: Member, column: int, *, in_flow: bool
    ) -> Iterator[TextEdit]:
        """The edits that write new texts into a member that the target already has."""
        node, text = existing.node, self.target.text
        if not wanted.message_key and (node.members or node.merged):
            yield from self._merge(wanted, node, in_flow=in_flow)
            return
        # The new value brings its own leading space, so it replaces the old one too.
        start = node.start - 1 if text[node.start - 1] == " " else node.start
        anchor = f" &{node.anchor}" if node.anchor else ""
        if in_flow:
            yield TextEdit(start, node.end, f"{anchor} {flow(wanted, self.texts)}")
            return
        end = self.target.line_end(node.end)
        ends_line = end == node.end
        head, lines = self._value(wanted, column)
        has_bare_dash = not (head or anchor or wanted.key)
        if lines and has_bare_dash and self.indent > 1 and ends_line:
            head = lines.pop(0)[column + 1 :]  # A list's item starts on the line of its dash.
        yield TextEdit(start, node.end, anchor + head)
        yield self._insertion(end, lines)

    def _value(self, wanted: WantedYaml, column: int) -> tuple[str, list[str]]:
        """A value as YAML: the rest of the line after its key or dash, and the lines below that."""
        inner = column + self.indent
        if wanted.message_key and wanted.like.kind is Kind.TEXT:
            text = self.texts[wanted.message_key]
            if self.allows_blocks and (as_block := block(text, wanted.like.style)):
                header, lines = as_block
                return f" {header}", [" " * inner + line if line else "" for line in lines]
            return f" {inline(text, wanted.like.style)}", []
        if lines := self._body(_children(wanted, self.texts), inner):
            return "", lines
        return f" {flow(wanted, self.texts)}".removesuffix(" null"), []  # A null is left blank.

    def _body(self, children: list[WantedYaml], column: int) -> list[str]:
        return [line for child in children for line in self._lines(child, column)]

    def _lines(self, wanted: WantedYaml, column: int) -> list[str]:
        """A new member's lines: `key: …` in a map, or `- …` in a list."""
        head, lines = self._value(wanted, column)
        margin = " " * column
        if wanted.key:
            return [f"{margin}{wanted.key}:{head}", *lines]
        if lines and not head and self.indent > 1:
            # A nested item starts on the line of its dash, which takes the place of a space.
            return [f"{margin}-{lines[0][column + 1 :]}", *lines[1:]]
        return [f"{margin}-{head}", *lines]


def _has_text(wanted: WantedYaml, texts: Mapping[str, str]) -> bool:
    children = wanted.children.values()
    return wanted.message_key in texts or any(_has_text(child, texts) for child in children)


def _has_message(wanted: WantedYaml) -> bool:
    return wanted.message_key is not None or any(map(_has_message, wanted.children.values()))


def _children(wanted: WantedYaml, texts: Mapping[str, str]) -> list[WantedYaml]:
    """The members to write in a new container: all but those whose texts all lack an answer."""
    return [
        child
        for child in wanted.children.values()
        if _has_text(child, texts) or not _has_message(child)
    ]


def _flow_members(members: list[WantedYaml], texts: Mapping[str, str]) -> str:
    parts = []
    for wanted in members:
        key = quoted(wanted.key) if _UNSAFE_IN_BRACKETS.match(wanted.key) else wanted.key
        parts.append(f"{key}: {flow(wanted, texts)}" if key else flow(wanted, texts))
    return ", ".join(parts)


def flow(wanted: WantedYaml, texts: Mapping[str, str]) -> str:
    """The value on one line, with containers in brackets."""
    like = wanted.like
    if wanted.message_key and like.kind is Kind.TEXT:
        return quoted(texts[wanted.message_key])
    if like.kind in (Kind.MAP, Kind.LIST):
        body = _flow_members(_children(wanted, texts), texts)
        return f"{{{body}}}" if like.kind is Kind.MAP else f"[{body}]"
    if like.style or like.kind is Kind.TEXT:
        return quoted(like.text)
    return like.text or "null"
