"""A sentence of a rich-text editor, as nodes and as tagged text.

Editors split a sentence into runs wherever its marks change. The model must see it whole, and be
free to reorder it, so the runs travel as `Press <g1>Save</g1> now<x2/>`. The plainest run has no
tag, `g` is a marked run or a link, and `x` is a node with nothing to translate.

| Editor | A run |
|---|---|
| ProseMirror | `{"type": "text", "text": "not", "marks": [{"type": "bold"}]}` |
| Lexical | `{"type": "text", "text": "not", "format": 1, "mode": "normal"}` |
| Slate | `{"text": "not", "bold": true}` |
| Contentful | `{"nodeType": "text", "value": "not", "marks": [{"type": "bold"}], "data": {}}` |
| Portable Text | `{"_type": "span", "_key": "a1", "text": "not", "marks": ["strong"]}` |
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import chain, count
from typing import Any, NamedTuple, TypeGuard

from glossline.text.values import to_sorted_json

Node = dict[str, Any]

TEXT = "text"
CONTENTFUL_TEXT = "value"
CHILD_KEYS = ("content", "children")

_CODE_BLOCKS = ("code", "code_block", "codeBlock", "code-block")
_LEXICAL_CODE = 16
_SPAN_KEY = "_key"
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[gx]\d{1,6}) ?/?>")


def is_sentence(nodes: Any) -> TypeGuard[list[Node]]:
    """Whether these nodes are the pieces (runs) of one sentence, and not blocks like paragraphs."""
    if not are_nodes(nodes):
        return False
    texts = [node for node in nodes if text_key(node) in node]
    # Beside a Portable Text span, any other object is inline.
    if any(node.get("_type") == "span" for node in texts):
        return True
    # Lexical's mentions and hashtags have types of their own, and a `mode`.
    return bool(texts) and all(
        (_has_text_type(node) or "mode" in node) and not _child_key(node) for node in texts
    )


def text_key(node: Node) -> str:
    """The member that holds a run's text."""
    return CONTENTFUL_TEXT if node.get("nodeType") == "text" else TEXT


def are_nodes(value: Any) -> TypeGuard[list[Node]]:
    return isinstance(value, list) and all(isinstance(node, dict) for node in value)


def is_code_block(node: Node) -> bool:
    return node.get("type") in _CODE_BLOCKS and _child_key(node) is not None


def is_prose(node: Node) -> bool:
    """Whether a node is a run to translate, and not code, a mention or a hashtag."""
    marks, bits = node.get("marks"), node.get("format")
    is_code = (
        node.get("code") is True
        or (isinstance(bits, int) and bits & _LEXICAL_CODE)
        or (isinstance(marks, list) and ({"type": "code"} in marks or "code" in marks))
    )
    return text_key(node) in node and _has_text_type(node) and not is_code


def runs(nodes: list[Node]) -> Iterator[Node]:
    """The runs to translate, those inside links included."""
    for node in nodes:
        if key := _child_key(node):
            yield from runs(node[key])
        elif is_prose(node):
            yield node


def words(nodes: list[Node]) -> str:
    """What a reader reads, without marks."""
    texts = (run[text_key(run)] for run in runs(nodes))
    return "".join(text for text in texts if isinstance(text, str)).strip()


def as_text(value: Any, source: Any = None) -> str:
    """A string as it is, and nodes as tagged text. A translation takes the tags of its `source`."""
    if not isinstance(value, list):
        return value or ""
    return _Tags(source if isinstance(source, list) else value).write(value)


def like_source(text: str, source: Any) -> Any:
    """A translation in the form of its source: a string, or nodes. Its tags must be checked."""
    return _Tags(source).read(text) if isinstance(source, list) else text


def _child_key(node: Node) -> str | None:
    """The member that holds the node's children, if it has any."""
    return next((key for key in CHILD_KEYS if are_nodes(node.get(key))), None)


def _has_text_type(node: Node) -> bool:
    """Whether the node's type is that of text: none (Slate), `span`, `text` or `extended-text`."""
    if "_type" in node and "type" not in node:
        return bool(node["_type"] == "span")
    return str(node.get("type", TEXT)).endswith(TEXT)


class _OpenTag(NamedTuple):
    """Where the nodes inside a tag go, and the run whose marks its text takes."""

    nodes: list[Node]
    run: Node

    def add_text(self, escaped: str) -> None:
        if text := escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"):
            self.nodes.append({**self.run, text_key(self.run): text})


class _Tags:
    """The tag that stands for each kind of node in one source sentence."""

    def __init__(self, source: list[Node]) -> None:
        self._tags: dict[str, str] = {}
        self._nodes: dict[str, Node] = {}
        self._plainest: dict[str, Node] = {}
        """The run that needs no tag: in the sentence, and inside each link."""
        self._source = source
        self.write(source)  # Writing the source fills the three tables.

    def write(self, nodes: list[Node], inside: str = "") -> str:
        """The nodes as tagged text. `inside` is the tag of the link around them, if any."""
        empty_runs = [_without_text(node) for node in nodes if _is_run(node)]
        if empty_runs:
            self._plainest.setdefault(inside, min(empty_runs, key=_amount_of_marks))
        parts = []
        for node in nodes:
            if _is_run(node):
                text = escape(node[text_key(node)], quote=False)
                # A tag around white space alone would only be in the translator's way.
                if text.strip() and _without_text(node) != self._plainest[inside]:
                    tag = self._tag("g", _without_text(node))
                    text = f"<{tag}>{text}</{tag}>"
                parts.append(text)
            elif (key := _child_key(node)) and words(node[key]):
                tag = self._tag("g", {**node, key: []})
                parts.append(f"<{tag}>{self.write(node[key], tag)}</{tag}>")
            else:
                parts.append(f"<{self._tag('x', node)}/>")
        return "".join(parts)

    def read(self, text: str) -> list[Node]:
        """The nodes for a tagged text. A tag that the source lacks stays text."""
        sentence: list[Node] = []
        # If the sentence has only links, its text takes the run of the first.
        plainest = self._plainest.get("") or next(iter(self._plainest.values()), {TEXT: ""})
        stack = [_OpenTag(sentence, plainest)]
        sentence_and_links = [stack[0]]
        position = 0
        for tag in _TAG.finditer(text):
            if tag["name"] not in self._nodes:
                continue
            current, node = stack[-1], self._nodes[tag["name"]]
            current.add_text(text[position : tag.start()])
            position = tag.end()
            if tag["closes"]:
                if len(stack) > 1:
                    stack.pop()
            elif tag["name"].startswith("x"):
                current.nodes.append(node)
            elif key := _child_key(node):
                link = _OpenTag([], self._plainest.get(tag["name"], current.run))
                current.nodes.append({**node, key: link.nodes})
                stack.append(link)
                sentence_and_links.append(link)
            else:
                stack.append(_OpenTag(current.nodes, run=node))
        stack[-1].add_text(text[position:])
        for nodes, run in sentence_and_links:
            if "_type" in run:  # Portable Text
                _give_keys(nodes, self._source)
            elif "nodeType" in run:  # Contentful
                nodes[:] = _padded(nodes, {**run, "marks": []})
            elif "type" not in run:  # Slate
                nodes[:] = _padded(nodes, {TEXT: ""})
        return sentence

    def _tag(self, letter: str, node: Node) -> str:
        """The tag of a node: that of an equal node, or else the next number, such as `g3`."""
        tag = self._tags.setdefault(to_sorted_json(node), f"{letter}{len(self._tags) + 1}")
        self._nodes[tag] = node
        return tag


def _is_run(node: Node) -> bool:
    return is_prose(node) and isinstance(node[text_key(node)], str) and not _child_key(node)


def _without_text(run: Node) -> Node:
    """The run without its text and its `_key`, so that runs with the same marks are equal."""
    common = {**run, text_key(run): ""}
    if "_type" in run:
        common.pop(_SPAN_KEY, None)
    return common


def _amount_of_marks(run: Node) -> tuple[int, bool]:
    """Least for the plainest run. Lexical keeps its marks as the bits of `format`."""
    return len(to_sorted_json(run)), bool(run.get("format"))


def _padded(nodes: list[Node], empty_run: Node) -> Iterator[Node]:
    """Slate and Contentful want a run, if only an empty one, on both sides of each inline node."""
    after_run = False
    for node in nodes:
        is_run = text_key(node) in node
        if not is_run and not after_run:
            yield dict(empty_run)
        yield node
        after_run = is_run
    if not after_run:
        yield dict(empty_run)


def _give_keys(nodes: list[Node], source: list[Node]) -> None:
    """Portable Text wants a different key on each span, if the source has keys at all.

    A span takes the next key of the source's spans with its marks, or a new one when they run out.
    """
    source_keys: dict[str, list[Any]] = defaultdict(list)
    for run in runs(source):
        if _SPAN_KEY in run:
            source_keys[to_sorted_json(_without_text(run))].append(run[_SPAN_KEY])
    if not source_keys:
        return
    taken = {str(node.get(_SPAN_KEY)) for node in source}
    new_keys = (key for number in count(1) if (key := f"span{number}") not in taken)
    unused = {marks: chain(keys, new_keys) for marks, keys in source_keys.items()}
    for node in filter(_is_run, nodes):
        node[_SPAN_KEY] = next(unused.get(to_sorted_json(_without_text(node)), new_keys))
