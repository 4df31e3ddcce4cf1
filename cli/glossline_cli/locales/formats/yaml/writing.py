"""Put new texts into a YAML file. Only their own lines change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from glossline_cli.locales.formats.catalog import Edit, newline_of, splice
from glossline_cli.locales.formats.yaml.syntax import (
    Kind,
    Member,
    Node,
    YamlFile,
    block,
    inline,
    quoted,
)

_NEXT_LINE = re.compile(r"[\r\n]*+( *+)(\S|\Z)?")


@dataclass(slots=True)
class Wanted:
    """A part of the target as the source asks for it: a slot, a value to copy, or a container."""

    key: str  # as it is written; empty in a list
    like: Node  # the source's value
    slot: str | None = None
    children: dict[str, "Wanted"] = field(default_factory=dict)
    is_kept: bool = False  # marked do-not-translate


class YamlWriter:
    def __init__(self, source: YamlFile, target: YamlFile, texts: Mapping[str, str]) -> None:
        self.source, self.target, self.texts = source, target, texts
        model = target.text if target.root.members else source.text
        self.newline = newline_of(model)
        indent = re.search(r"(?m)^[^\s#].*:[ \r]*+\n(?:\s*+#.*\n|\s*\n)*+( ++)[^\s-]", model)
        self.indent = len(indent[1]) if indent else 2

    def filled(self, wanted: Wanted) -> str:
        text, root = self.target.text, self.target.root
        if root.kind is Kind.MAP:
            return self.target.bom + splice(text, list(self._merge(wanted, root, in_flow=False)))
        head = text[: root.start] + text[root.end :]
        if not head and self.source.text.startswith("---"):
            head = "---"
        lines = [*filter(None, [head.rstrip()]), *self._body(wanted, 0, blocks=True), ""]
        return self.target.bom + self.newline.join(lines)

    def _merge(self, wanted: Wanted, node: Node, *, in_flow: bool) -> Iterator[Edit]:
        """Each missing member goes after the one that precedes it in the source."""
        previous, in_flow = None, in_flow or bool(node.style)
        missing: dict[Member | None, list[Wanted]] = {}
        is_extended = node.kind is Kind.LIST and _has_text(wanted, self.texts)
        for name, child in wanted.children.items():
            if there := node.members.get(name):
                previous = there
                if _has_text(child, self.texts):
                    yield from self._edits(child, there, node.column, in_flow=in_flow)
            elif (
                is_extended or _has_text(child, self.texts) or self._is_new_copy(child, name, node)
            ):
                missing.setdefault(previous, []).append(child)
        for previous, children in missing.items():
            add = self._add_in_flow if in_flow else self._add_lines
            yield add(children, node, previous)

    def _is_new_copy(self, wanted: Wanted, name: str, node: Node) -> bool:
        return (wanted.is_kept or wanted.like.kind is Kind.SYMBOL) and name not in node.merged

    def _add_in_flow(self, children: list[Wanted], node: Node, previous: Member | None) -> Edit:
        added = _flow_members(children, self.texts)
        if previous:
            return previous.end, previous.end, f", {added}"
        at = node.end - 1
        if node.members and not node.merged:
            at = min(member.lead for member in node.members.values())
            return at, at, f"{added}, "
        return at, at, f", {added}" if node.merged else added

    def _add_lines(self, children: list[Wanted], node: Node, previous: Member | None) -> Edit:
        at = self.target.line_end(previous.end if previous else node.end)
        first = next(iter(node.members.values()), None)
        if first and not previous and not node.merged:
            start, _ = self.target.comments_above(first, node.column)
            if (
                start
                and self.target.text[self.target.line_start(first.lead) : first.lead].isspace()
            ):
                at = self.target.line_end(start - 1)
        blocks = self._may_end_block(at, node.column)
        lines = [line for child in children for line in self._lines(child, node.column, blocks)]
        return self._insertion(at, lines)

    def _insertion(self, at: int, lines: list[str]) -> Edit:
        return at, at, "".join(self.newline + line for line in lines)

    def _may_end_block(self, at: int, column: int) -> bool:
        """A block scalar would swallow an indented comment after it, and needs a final newline."""
        after = _NEXT_LINE.match(self.target.text, at)
        return bool(after and after[0] and len(after[1]) <= column and at < len(self.target.text))

    def _edits(
        self, wanted: Wanted, there: Member, column: int, *, in_flow: bool
    ) -> Iterator[Edit]:
        node, text = there.node, self.target.text
        if not wanted.slot and (node.members or node.merged):
            yield from self._merge(wanted, node, in_flow=in_flow)
            return
        start = node.start - (text[node.start - 1] == " ")
        anchor, end = f" &{node.anchor}" if node.anchor else "", self.target.line_end(node.end)
        if in_flow:
            yield start, node.end, f"{anchor} {flow(wanted, self.texts)}"
            return
        blocks = end == node.end and self._may_end_block(end, column)
        head, lines = self._value(wanted, column, blocks)
        if lines and not (head or anchor or wanted.key) and self.indent > 1 and end == node.end:
            head = lines.pop(0)[column + 1 :]  # A list's item starts on the line of its dash.
        yield start, node.end, anchor + head
        yield self._insertion(end, lines)

    def _value(self, wanted: Wanted, column: int, blocks: bool) -> tuple[str, list[str]]:
        """What follows the key or dash on its line, and the lines below."""
        inner = column + self.indent
        if wanted.slot:
            text = self.texts[wanted.slot]
            if blocks and (found := block(text, wanted.like.style)):
                return f" {found[0]}", [line and " " * inner + line for line in found[1]]
            return f" {inline(text, wanted.like.style)}", []
        if lines := self._body(wanted, inner, blocks=blocks):
            return "", lines
        return f" {flow(wanted, self.texts)}".removesuffix(" null"), []

    def _body(self, wanted: Wanted, column: int, *, blocks: bool) -> list[str]:
        children = _children(wanted, self.texts)
        return [line for child in children for line in self._lines(child, column, blocks)]

    def _lines(self, wanted: Wanted, column: int, blocks: bool) -> list[str]:
        head, lines = self._value(wanted, column, blocks)
        margin = " " * column
        if wanted.key:
            return [f"{margin}{wanted.key}:{head}", *lines]
        if lines and not head and self.indent > 1:
            return [f"{margin}-{lines[0][column + 1 :]}", *lines[1:]]
        return [f"{margin}-{head}", *lines]


def _has_text(wanted: Wanted, texts: Mapping[str, str]) -> bool:
    return wanted.slot in texts or any(_has_text(c, texts) for c in wanted.children.values())


def _has_slot(wanted: Wanted) -> bool:
    return wanted.slot is not None or any(map(_has_slot, wanted.children.values()))


def _children(wanted: Wanted, texts: Mapping[str, str]) -> list[Wanted]:
    """What a new container holds: the texts that were answered, and the values to copy."""
    return [c for c in wanted.children.values() if _has_text(c, texts) or not _has_slot(c)]


def _flow_members(members: list[Wanted], texts: Mapping[str, str]) -> str:
    def member(wanted: Wanted) -> str:
        key = quoted(wanted.key) if re.match(r"[^\"'].*[,\[\]{}]", wanted.key) else wanted.key
        return f"{key}: {flow(wanted, texts)}" if key else flow(wanted, texts)

    return ", ".join(map(member, members))


def flow(wanted: Wanted, texts: Mapping[str, str]) -> str:
    """The value on one line, with containers in brackets."""
    like = wanted.like
    if wanted.slot:
        return quoted(texts[wanted.slot])
    if like.kind in (Kind.MAP, Kind.LIST):
        body = _flow_members(_children(wanted, texts), texts)
        return f"{{{body}}}" if like.kind is Kind.MAP else f"[{body}]"
    if like.style or like.kind is Kind.TEXT:
        return quoted(like.text)
    return like.text or "null"
