"""Tags, template blocks and entities survive, well nested."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from glossline.errors import Finding
from glossline.text.syntax import tags
from glossline.translation.gate.findings import differences, listed
from glossline.translation.gate.scan import TEXT, Span, prose, tag_name

_BOUND_TO_PARENT = frozenset({"li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "option"})
_BLOCK = re.compile(r"\{[{%][-~]?\s*+(?P<close>/|end)?[#^]?\s*+(?P<name>[\w.-]++)")
# How a comment, a declaration and the end of CDATA begin.
_NOT_ELEMENTS = ("<!", "<?", "]]")
_BRACKETED_WORDS = re.compile(r"<[^\W\d][^<>=]*+>")
_OPENER = re.compile(r"<[A-Za-z/!?]")
_DOUBLE_ESCAPE = re.compile(r"&amp;#?\w{2,8};")


class _Edge(NamedTuple):
    """One end of an element or of a template block."""

    name: str
    """An element's name has its bracket, so that `<b`, `[b` and the block `b` differ."""
    closes: bool
    span: Span


def check_tags(source: list[Span], target: list[Span]) -> Iterator[Finding]:
    wanted, found = (
        [span.text for span in side if span.kind in ("tag", "comment")] for side in (source, target)
    )
    faults = [] if wanted == found else list(_tag_differences(wanted, found))
    yield from faults or _nesting(source, target)
    yield from _loose_brackets(prose(source), prose(target))


def _tag_differences(wanted: list[str], found: list[str]) -> Iterator[Finding]:
    """Report tags that were lost or added; if there are none, attributes that changed."""
    ours = [_without_attributes(tag) for tag in wanted]
    theirs = [_without_attributes(tag) for tag in found]
    if Counter(ours) != Counter(theirs):
        yield from differences(ours, theirs, "tag", "tag_missing", "tag_added")
        return
    source, target = Counter(map(_fixed_parts, wanted)), Counter(map(_fixed_parts, found))
    if lost := source - target:
        right = listed(tag for tag in wanted if _fixed_parts(tag) in lost)
        gained = target - source
        wrong = listed(tag for tag in found if _fixed_parts(tag) in gained)
        yield Finding("tag_attribute", f"The attributes in {wrong} must be those of {right}.")


def _without_attributes(text: str) -> str:
    """`<a href="/">` as `<a>`."""
    if text.startswith(_NOT_ELEMENTS):
        return text
    tag, name = tags.Tag.of(text), tag_name(text)
    start = "</" if tag.closes else "<"
    end = "/>" if tag.closes_itself and name not in tags.VOID_ELEMENTS else ">"
    return start + name + end


def _fixed_parts(text: str) -> tuple[str, ...]:
    """A tag without what may vary: quotes, the order of attributes, prose in their values."""
    if text.startswith(_NOT_ELEMENTS):
        return (text,)
    return _without_attributes(text), *tags.Tag.of(text).fixed_attributes()


def _edges(spans: list[Span]) -> list[_Edge]:
    """The opening and closing tags of elements, BBCode, shortcodes and template blocks."""
    edges = []
    for span in spans:
        if span.kind in ("tag", "bbcode", "shortcode"):
            tag = tags.Tag.of(span.text)
            if span.kind == "bbcode" or not tag.closes_itself:
                edges.append(_Edge(span.text[0] + tag_name(span.text), tag.closes, span))
        elif span.kind in ("template", "mustache") and (block := _BLOCK.match(span.text)):
            edges.append(_Edge(block["name"], bool(block["close"]), span))
    return edges


def _nesting(source: list[Span], target: list[Span]) -> Iterator[Finding]:
    """Report the kinds of nesting fault that the translation has more often than its source."""
    ours = _edges(source)
    if not ours:
        return
    # Only a name that is both opened and closed has an order to keep.
    closed = {edge.name for edge in ours if edge.closes}
    paired = {edge.name for edge in ours if not edge.closes} & closed
    theirs = _edges(target)
    wanted = Counter((edge.name, edge.closes) for edge in ours if edge.name in paired)
    found = Counter((edge.name, edge.closes) for edge in theirs if edge.name in paired)
    if wanted != found:
        return  # Nesting can only be compared between the same tags.
    our_faults, their_faults = _nesting_faults(ours, paired), _nesting_faults(theirs, paired)
    for kind, messages in their_faults.items():
        if len(messages) > len(our_faults.get(kind, ())):
            yield Finding("tag_nesting", messages[0])


def _nesting_faults(edges: list[_Edge], paired: set[str]) -> dict[str, list[str]]:
    """Messages about nesting, by kind of fault, for the caller to count against the source's.

    Every `<li>`, `<td>` and the like is listed, right or wrong, under a key such as "<li in <ul".
    So one that moves to another parent raises that key's count above the source's.
    """
    faults: dict[str, list[str]] = defaultdict(list)
    stack: list[_Edge] = []
    for edge in edges:
        parent = stack[-1] if stack else None
        if edge.name not in paired:
            if edge.name in ("else", "elif", "elsif") and parent is None:
                faults["loose"].append(f"{_show(edge)} is outside its block.")
        elif not edge.closes:
            if edge.name[1:] in _BOUND_TO_PARENT:
                place = f"{edge.name} in {parent.name if parent else None}"
                faults[place].append(f"{_show(edge)} has left its parent element.")
            stack.append(edge)
        elif parent is None or parent.name != edge.name:
            why = f"while {_show(parent)} is still open" if parent else "before it is opened"
            faults["crossed"].append(f"{_show(edge)} closes {why}.")
        else:
            stack.pop()
            if parent.span.end == edge.span.start:
                faults["empty"].append(f"{_show(parent)} has lost its content.")
    return faults


def _show(edge: _Edge) -> str:
    return listed([edge.span.text])


def _loose_brackets(source: str, target: str) -> Iterator[Finding]:
    """Check that `<file name>` in prose keeps its brackets, and nothing new looks like a tag."""
    if "<" not in source and "<" not in target:
        return
    ours, theirs = _BRACKETED_WORDS.findall(source), _BRACKETED_WORDS.findall(target)
    if len(theirs) < len(ours):
        message = f"The translation must keep the angle brackets of {listed(ours)}."
        yield Finding("tag_missing", message)
    elif sum(word[1].isascii() for word in theirs) > len(ours):
        yield Finding("tag_added", f"The source has no tag like {listed(theirs)}.")
    source, target = _BRACKETED_WORDS.sub("", source), _BRACKETED_WORDS.sub("", target)
    openers = [target[match.start() : match.start() + 20] for match in _OPENER.finditer(target)]
    if len(openers) > len(re.findall(r"<\S", source)):
        yield Finding("tag_added", f"A tag is opened and never finished at {listed(openers)}.")


def needless_entities(source: list[Span], target: list[Span]) -> list[Span]:
    """The translation's entities that would show literally, as `&amp;` does in plain text."""
    if any(span.kind == "entity" for span in source):
        return []
    raw = set(prose(source))
    in_markup = all(any(span.kind == "tag" for span in side) for side in (source, target))

    def needless(entity: str) -> bool:
        character = html.unescape(entity)
        if len(character) > 1:  # Not one of HTML's, such as `&brand;`.
            return False
        # Among tags an entity is shown as its character, so most are harmless there.
        is_raw_in_source = character in raw and character in "<>&"
        return not in_markup or is_raw_in_source or character in "'\""

    return [span for span in target if span.kind == "entity" and needless(span.text)]


def check_entities(source: list[Span], target: list[Span]) -> Iterator[Finding]:
    """Check that no HTML entity is needless, escaped twice, lost or unknown, and no `&` is bare."""
    if needless := needless_entities(source, target):
        entities = listed(span.text for span in needless)
        yield Finding("escaped", f"Write the character itself, as the source does, not {entities}.")
    wanted, found = ([s.text for s in side if s.kind == "entity"] for side in (source, target))
    source_text, target_text = (
        "".join(s.text for s in side if s.kind in (TEXT, "entity")) for side in (source, target)
    )
    twice = _DOUBLE_ESCAPE.findall(target_text)
    if twice and not _DOUBLE_ESCAPE.search(source_text):
        yield Finding("escaped", f"{listed(twice)} is escaped twice.")
    present = {*map(html.unescape, found), *(set(target_text) - set("<>"))}
    if lost := [e for e in wanted if _carries_meaning(e) and html.unescape(e) not in present]:
        yield Finding("entity", f"The translation must have the entity {listed(lost)}.")
    # An HTML entity stands for two characters at most; any other stays as long as it was.
    if unknown := sorted(e for e in set(found) - set(wanted) if len(html.unescape(e)) > 2):
        yield Finding("entity", f"{listed(unknown)} is neither in the source nor an HTML entity.")
    if wanted and "&" in prose(target) and "&" not in prose(source):
        yield Finding("entity", "An '&' starts no entity; write an ampersand as '&amp;' here.")


def _carries_meaning(entity: str) -> bool:
    """Symbols and custom entities must stay. Quotes, dashes, spaces, letters and `&` need not."""
    character = html.unescape(entity)
    return len(character) > 1 or unicodedata.category(character).startswith("S")
