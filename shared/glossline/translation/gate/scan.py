"""Cut a text into prose and syntax, and ICU messages into their branches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from glossline.text.lookups import set_of
from glossline.text.syntax import json_text, markdown, tags
from glossline.translation.gate import dates, patterns

MAX_ICU_DEPTH = 20
TEXT = "text"
DATE = "date"
# A source is scanned for its segments, masks and prompt, and then once for each language.
_CACHED_SOURCES, _LONGEST_CACHED = 512, 2_000

_HEAD = re.compile(patterns.ICU_HEAD)
_SELECTOR = re.compile(
    r"\s*+(?:\}|(?:offset:\s*+(?P<offset>[0-9]{1,9})\s*+)?(?P<key>=?[\w.-]{1,99}+)\s*+\{)"
)
_CLOSER = re.compile(r"</([\w:.-]++)")
_BBCODE_NAME = re.compile(r"\[(/?)([a-z][\w-]*+)[]= ]")
_PERCENT_ENCODED = re.compile("%[0-9A-F]{2}")
_QT_FIRST = re.compile(r"%L?1(?![0-9$]|\.[0-9])")
_PLAIN_PRINTF = re.compile(r"%(?:[0-9]+\$)?(?:\.[0-9])?l{0,2}[sdf@](?![^\W\d]|['’])")
# Prose is full of look-alikes of these (`$5`, `%5`), so they count only if the source has one.
_AMBIGUOUS = set_of("chevrons code colon dollar escape literal qt range shortcode variable")
_NEEDS_CONTEXT = _AMBIGUOUS | {"bbcode", "json_key", "prefixed", "printf", "tag"}


class Span(NamedTuple):
    """A piece of a text: `text[start:end]`."""

    start: int
    end: int
    kind: str
    text: str


@dataclass(slots=True)
class Choice:
    """An ICU plural, selectordinal or select."""

    name: str
    kind: str
    offset: int = 0
    branches: dict[str, list["Span | Choice"]] = field(default_factory=dict)


@dataclass(slots=True)
class ScannedText:
    """A scanned text. `spans` covers all of it in order; `parts` is the same as a tree."""

    text: str
    spans: list[Span]
    parts: list[Span | Choice]
    choices: list[Choice]
    icu_error: str | None = None

    @property
    def is_date_pattern(self) -> bool:
        return bool(self.spans) and self.spans[0].kind == DATE


class _BrokenICU(Exception):
    pass


def scan(text: str, source: ScannedText | None = None) -> ScannedText:
    """Cut a text into prose and syntax. For a translation, also pass its scanned `source`.

    A look-alike such as `$5` is then syntax only if the source has syntax of that kind.
    """
    if source is None and len(text) <= _LONGEST_CACHED:
        return _scan_cached(text)
    return _scan(text, source)


def _scan(text: str, source: ScannedText | None = None) -> ScannedText:
    is_date_pattern = source.is_date_pattern if source else dates.is_pattern(text)
    if is_date_pattern:
        return _one_span(text, DATE)
    if not patterns.MAY_HOLD_SYNTAX.search(text):
        return _one_span(text, TEXT)
    error = None
    if ("," in text and _HEAD.search(text)) or (source and source.choices):
        try:
            return _Scanner(text, source, icu=True).scanned()
        except _BrokenICU as broken:
            error = str(broken)
    return _Scanner(text, source, icu=False).scanned(error)


_scan_cached = lru_cache(maxsize=_CACHED_SOURCES)(_scan)


def _one_span(text: str, kind: str) -> ScannedText:
    spans = [Span(0, len(text), kind, text)] if text else []
    return ScannedText(text, spans, [*spans], [])


def placeholders_in(span: Span) -> Iterator[Span]:
    """The placeholders inside a tag, an address or a piece of code."""
    for match in patterns.placeholder_tokens().finditer(span.text):
        kind = str(match.lastgroup)
        is_encoding = kind == "printf" and _PERCENT_ENCODED.match(span.text, match.start())
        if kind not in _AMBIGUOUS and not is_encoding:
            yield Span(span.start + match.start(), span.start + match.end(), kind, match[0])


def tag_name(tag: str) -> str:
    """HTML's names are the same in any case; those of components are not."""
    name = tags.Tag.of(tag).name
    return name.lower() if name.lower() in patterns.ALWAYS_TAGS else name


def prose(spans: list[Span]) -> str:
    """The text with one NUL for each piece of syntax."""
    return "".join([span.text if span.kind == TEXT else "\0" for span in spans])


class _Scanner:
    def __init__(self, text: str, source: ScannedText | None, *, icu: bool) -> None:
        self.text = text
        self.pattern = patterns.tokens(icu=icu)
        self.source = source
        self.source_text = source.text if source else text
        self.source_kinds = {span.kind for span in source.spans} if source else set()
        with_addresses = patterns.MAY_HOLD_ADDRESS.search(text)
        self.opening = patterns.OPENING_OR_ADDRESS if with_addresses else patterns.OPENING
        self.spans: list[Span] = []
        self.choices: list[Choice] = []
        self.position = 0
        blocks = {} if icu else markdown.code_blocks(text, is_markdown=False)
        self.blocks_ahead = sorted(blocks.items(), reverse=True)

    @cached_property
    def closed_tags(self) -> set[str]:
        """The names that have a closing tag, here or in the source."""
        texts = self.text + (self.source.text if self.source else "")
        return set(_CLOSER.findall(texts))

    @cached_property
    def bbcodes(self) -> set[str]:
        """The BBCode tags: names that the source both opens and closes, as in `[b]…[/b]`."""
        found = set(_BBCODE_NAME.findall(self.source_text))
        opened = {name for slash, name in found if not slash}
        return {name for slash, name in found if slash} & opened

    @cached_property
    def kept(self) -> dict[int, int]:
        """The end of each element that is marked as not to be translated, by its start."""
        return tags.kept_elements(self.text)

    @cached_property
    def source_literals(self) -> set[str]:
        spans = self.source.spans if self.source else ()
        return {span.text for span in spans if span.kind == "literal"}

    @cached_property
    def quotes_json(self) -> bool:
        return bool(json_text.objects_in(self.text))

    @cached_property
    def is_qt(self) -> bool:
        """Whether the source has Qt's `%1`. Then `%2px` is Qt's `%2`, not printf's `%2p`."""
        return bool(_QT_FIRST.search(self.source_text))

    def scanned(self, icu_error: str | None = None) -> ScannedText:
        parts = self._parts(depth=0, number_name=None)
        return ScannedText(self.text, self.spans, parts, self.choices, icu_error)

    def _take(self, end: int, kind: str, text: str | None = None) -> Span:
        """Record the span from here to `end`, and move there. `text` overrides what it says."""
        start = self.position
        # Quicker than `Span(...)`, and this is the gate's busiest line.
        span = tuple.__new__(Span, (start, end, kind, text or self.text[start:end]))
        self.spans.append(span)
        self.position = end
        return span

    def _parts(self, depth: int, number_name: str | None) -> list[Span | Choice]:
        """Read to the end of the branch or text. `#` shows the argument `number_name`."""
        parts: list[Span | Choice] = []
        while found := self._next(number_name):
            start, end, kind = found
            if start > self.position:
                parts.append(self._take(start, TEXT))
            if kind == "head":  # `{n, plural,`
                parts.append(self._choice(depth + 1, number_name))
            elif kind != "mark":  # A mark is a lone `{`, `}` or `#` of ICU.
                parts.append(self._take(end, kind))
            elif self.text[start] == "#":
                parts.append(self._take(end, "brace", f"{{{number_name}}}"))
            elif self.text[start] == "}" and depth:
                self._take(end, "icu")
                return parts
            else:
                raise _BrokenICU(f"the brace at {self.text[start : start + 30]!r} fits nothing")
        if depth:
            raise _BrokenICU("a branch has no closing brace")
        if self.position < len(self.text):
            parts.append(self._take(len(self.text), TEXT))
        return parts

    def _choice(self, depth: int, number_name: str | None) -> Choice:
        """Read the ICU choice at the position: `{n, plural, one {…} other {…}}`."""
        if depth > MAX_ICU_DEPTH:
            raise _BrokenICU(f"it nests more than {MAX_ICU_DEPTH} deep")
        head = _HEAD.match(self.text, self.position)
        assert head is not None
        choice = Choice(head["name"], head["kind"])
        self.choices.append(choice)
        self._take(head.end(), "icu")
        while selector := _SELECTOR.match(self.text, self.position):
            self._take(selector.end(), "icu")
            key = selector["key"]
            if key is None:  # The choice's closing brace.
                return choice
            if key in choice.branches:
                raise _BrokenICU(f"{choice.name!r} has the branch {key!r} twice")
            choice.offset = int(selector["offset"] or choice.offset)
            branch_number_name = number_name if choice.kind == "select" else choice.name
            choice.branches[key] = self._parts(depth, branch_number_name)
        rest = self.text[self.position : self.position + 30]
        raise _BrokenICU(f"{choice.name!r} needs a branch or its closing brace at {rest!r}")

    def _next(self, number_name: str | None) -> tuple[int, int, str] | None:
        """The start, end and kind of the next piece of syntax."""
        position = self.position
        blocks = self.blocks_ahead  # Each code block's start and end, the nearest last.
        while blocks and blocks[-1][0] < position:
            blocks.pop()
        limit = blocks[-1][0] if blocks else len(self.text)
        while opening := self.opening.search(self.text, position, limit):
            position = opening.start()
            match = self.pattern.match(self.text, position)
            # Outside a plural, `#` is prose.
            if match and (number_name or match[0] != "#"):
                kind = str(match.lastgroup)
                if kind not in _NEEDS_CONTEXT:
                    return position, match.end(), kind
                if found := self._read_in_context(match):
                    return found
            position += 1
        return (*blocks[-1], "code") if blocks else None

    def _read_in_context(self, match: re.Match[str]) -> tuple[int, int, str] | None:
        """The start, end and kind of a match that may be syntax, or None if here it is prose."""
        kind, text = str(match.lastgroup), match[0]
        start, end = match.span()
        if kind == "bbcode":
            _, name = _BBCODE_NAME.findall(text)[0]
            return (start, end, kind) if name in self.bbcodes else None
        if kind == "json_key":
            return (start, end, kind) if self.quotes_json else None
        if kind == "tag":
            if "=" in text and start in self.kept:
                return start, self.kept[start], "code"
            return (start, end, kind) if self._is_tag(text) else None
        if kind == "printf":
            return self._read_percent(start, end)
        if kind == "literal" and text[0] == "'" and self.source:
            # A translation may add flags and paths, but no tag, even in quotes.
            return (start, end, kind) if text in self.source_literals else None
        is_code_element = kind == "code" and text.startswith("<")  # Such as `<script>`.
        if not self.source or kind in self.source_kinds or is_code_element:
            return start, end, kind
        # `%{n}` is how Turkish writes `{n}%`.
        is_new = kind == "prefixed" and "brace" not in self.source_kinds
        return (start, end, kind) if is_new else None

    def _is_tag(self, text: str) -> bool:
        """Whether this is a tag, and not a word in angle brackets such as `<file>`."""
        name = tag_name(text)
        is_plainly_a_tag = "=" in text or text.startswith("</") or text.endswith("/>")
        if is_plainly_a_tag or name in self.closed_tags:
            return True
        return name in patterns.ALWAYS_TAGS or text[1:-1].isdigit()

    def _read_percent(self, start: int, end: int) -> tuple[int, int, str] | None:
        """The start, end and kind of this `%…` (printf, or Qt's `%2`). None if it is prose."""
        text = self.text
        if text[start + 1] in "123456789" and text[start + 2].isalpha() and self.is_qt:
            return start, start + 2, "qt"
        if "printf" in self.source_kinds:
            return start, end, "printf"
        after_number = text[start - 1 : start].isdigit()
        plain = _PLAIN_PRINTF.match(text, start)
        if self.source:
            return (start, end, "printf") if plain and not after_number else None
        # 100%ig and 10%-os are words; in "%1%s" or "%H:00%p" no letter follows.
        in_word = after_number and (text[end : end + 1].isalpha() or text[start + 1] in "-'")
        return None if in_word else (start, end, "printf")
