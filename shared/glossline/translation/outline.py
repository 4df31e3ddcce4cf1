"""Where a document has structure that is never sent, and where a sentence must not be cut."""

import re
from collections import defaultdict
from collections.abc import Iterator

from glossline.text.formats import Format
from glossline.translation.gate import syntax, verbatim

Range = tuple[int, int]

_BLOCK_NAMES = (
    "address article aside base blockquote body caption center col colgroup dd details dialog div "
    "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html "
    "iframe legend li main menu meta nav noscript ol optgroup option p section select summary "
    "table tbody td template textarea tfoot th thead title tr ul"
)
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_CODE = frozenset(("code", "kbd", "samp", "var"))

_HTML = (
    r"(?P<comment><!--)|(?P<declaration><[!?][a-z\[][^<>]*+>)"
    r"|(?P<tag></?(?P<name>[a-z0-9][\w:.-]*+)(?=[\s/>])"
    r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+){0,200}+>)"""
    r"|(?P<open>\{)|(?P<close>\})"
)
_MARKDOWN = (
    r"^[ \t>]*+(?:[-*+] |\d{1,9}[.)] )?(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)"
    r"|(?P<formula>^[ \t]*+\$\$[ \t\r]*+$)"
    r"|(?P<definition>^ {0,3}\[[^^\[\]\n][^\[\]\n]*+\]:[ \t]*+(?=[^\s/.#]*+[/.#]\S)\S++"
    r"(?:[ \t]++[\"'(][^\n]*+)?\r?$)"
    r"|(?P<literal>(?<!`)(?P<ticks>`{1,2}+)(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)|\\[!-/:-@\[-`|])"
)
_STRICT_MARKDOWN = (
    r"(?P<front_matter>\A---\r?\n(?=[\w-]++:)(?:[^\n]*+\n){1,200}?---\r?$)"
    r"|(?P<indent>(?:\A|(?<=\n\n)|(?<=\n\r\n))(?: {4}|\t))"
)
_TOKENS = {
    format: re.compile("|".join(parts), re.IGNORECASE | re.MULTILINE)
    for format, parts in {
        "html": [_HTML],
        "text": [_MARKDOWN, _HTML],
        "markdown": [_STRICT_MARKDOWN, _MARKDOWN, _HTML],
    }.items()
}
_RAW = frozenset(("script", "style", "pre", "svg", "math"))
_UNINDENTED = r"\n(?! {4}|\t|[ \t\r]*+\n)|\Z"
_LIST_LINE = re.compile(r"[ \t]|[-*+] |\d{1,9}[.)] ")
_MESSAGE = re.compile(r"\{\s*+[\w.-]++\s*+,\s*+(?:plural|select|selectordinal)\s*+,")
_LINK = re.compile(
    r"!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?:\((?:[^()\n]|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\])"
)
_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3}+|_{1,3}+|~~)(?=\S)(?:(?!\n[\s+-]|\1).|\n(?![\s*+-])){1,1000}+(?<=\S)\1"
)
_LINE_MARKUP = re.compile(
    r"^[ \t]*+(?:(?:[-=*_~][ \t]*+){3,}+\r?$"  # a rule, or the line under a heading
    r"|(?:>[ \t]*+|(?:[-*+•]|\d{1,9}[.)]|\[[ xX]\]|\[\^\w++\]:)[ \t]++)++(?:#{1,6}[ \t])?"
    r"|#{1,6}[ \t])",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(
    rf"^[ \t]*+{syntax.CONTAINER}|{syntax.ALERT}|{syntax.HEADING_ID}(?=[ \t\r]*+$)", re.MULTILINE
)
_PIPED_LINE = r"(?=[^\n|]*+\|)[^\n]*+"
_TABLE = re.compile(
    rf"^{_PIPED_LINE}\n(?=[ :|]*+-)[ :|\r-]++$(?:\n{_PIPED_LINE})*+",
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(
    r"""\s(?P<name>[\w:-]++)\s*+=\s*+(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)')"""
)


class Outline:
    """The structure of a text. Plain text is read as Markdown with HTML, which it often holds."""

    def __init__(self, text: str, format: Format) -> None:
        self.skeleton: list[Range] = []
        """Block tags, scripts, styles, comments and code blocks."""
        self.markers: list[Range] = []
        """Markdown's bullets, rules and table bars, and the ends of its headings."""
        self.messages: list[Range] = []
        """ICU messages, which stay whole even with block tags inside them."""
        self.wholes: list[Range] = []
        """Inline tags, links, emphasis, code and placeholders. They may nest."""
        self.elements: list[tuple[Range, Range]] = []
        """The opening and closing tag of each inline element that holds prose."""
        self.code: list[Range] = []
        """Inline elements that hold none."""
        self.tags: list[Range] = []
        self.tables: list[Range] = []
        self._kept = verbatim.kept_elements(text)
        self._text = text
        self._format = format
        self._braces: list[int] = []
        self._opened: dict[str, list[Range]] = defaultdict(list)
        self._never_closed: set[str] = set()
        position = 0
        while token := _TOKENS[format].search(text, position):
            position = self._read(token)
        if format != "html":
            self._read_markdown()

    def _read(self, token: re.Match[str]) -> int:
        """Take note of a token, and return where to read on."""
        match token.lastgroup:
            case "comment":
                return self._hide(token, "-->")
            case "fence":
                return self._read_fence(token)
            case "formula":
                return self._hide(token, r"\$\$")
            case "indent":
                return self._read_indent(token)
            case "tag":
                return self._read_tag(token)
            case "literal":
                self.wholes.append(token.span())
            case "open":
                self._braces.append(token.start())
            case "close":
                if self._braces:
                    start = self._braces.pop()
                    kind = self.messages if _MESSAGE.match(self._text, start) else self.wholes
                    kind.append((start, token.end()))
            case _:
                self.skeleton.append(token.span())
        return token.end()

    def _hide(self, opener: re.Match[str], closer: str) -> int:
        """Put all up to `closer` in the skeleton. Outside HTML, a lone opener is just a mention."""
        end = None
        if closer not in self._never_closed:
            end = re.compile(closer, re.IGNORECASE | re.MULTILINE).search(self._text, opener.end())
        if end is None and self._format != "html":
            self._never_closed.add(closer)
            return opener.end()
        self.skeleton.append((opener.start(), end.end() if end else len(self._text)))
        return self.skeleton[-1][1]

    def _read_fence(self, token: re.Match[str]) -> int:
        fence = token["fence"]
        if self._format == "text" and fence.startswith("~~~~"):
            return token.end()  # a decoration
        return self._hide(token, rf"^[ \t>]*+{fence[:8]}{fence[0]}*+[ \t\r]*+$")

    def _read_indent(self, token: re.Match[str]) -> int:
        """An indented block is code, unless it continues a list."""
        end = token.start()
        while end and self._text[end - 1] in "\r\n":
            end -= 1
        if end and _LIST_LINE.match(self._text, self._text.rfind("\n", 0, end) + 1):
            # A fence may stand behind this indent.
            fence = _TOKENS["text"].match(self._text, token.start())
            return self._read(fence) if fence else token.end()
        return self._hide(token, _UNINDENTED)

    def _read_tag(self, tag: re.Match[str]) -> int:
        name = tag["name"].lower()
        closes, stands_alone = tag[0].startswith("</"), tag[0].endswith("/>")
        if name in _RAW and not closes and not stands_alone:
            return self._hide(tag, rf"</{name}\s*+>")
        if end := self._kept.get(tag.start()):
            (self.skeleton if name in _BLOCKS else self.code).append((tag.start(), end))
            return end
        self.tags.append(tag.span())
        if name in _BLOCKS:
            self.skeleton.append(tag.span())
            return tag.end()
        self.wholes.append(tag.span())
        if closes and self._opened[name]:
            opening = self._opened[name].pop()
            if name in _CODE:
                self.code.append((opening[0], tag.end()))
            else:
                self.elements.append((opening, tag.span()))
        elif not closes and not stands_alone:
            self._opened[name].append(tag.span())
        return tag.end()

    def _read_markdown(self) -> None:
        text = self._text
        self.wholes += [m.span() for pattern in (_LINK, _EMPHASIS) for m in pattern.finditer(text)]
        for marker in (*_LINE_MARKUP.finditer(text), *_DIRECTIVE.finditer(text)):
            self.markers.append(marker.span())
            has_title = "#" in marker[0] or ":::" in marker[0]
            if has_title and (end := text.find("\n", marker.end())) >= 0:
                self.markers.append((end, end + 1))
        for table in _TABLE.finditer(text):
            self.tables.append(table.span())
            self.markers += [(i, i + 1) for i in range(*table.span()) if text[i] in "|\n"]


def attribute_values(text: str, tag: Range, *, readable: bool) -> Iterator[Range]:
    """A tag's quoted values: those that people read, such as `alt`, or all the others."""
    for attribute in _ATTRIBUTE.finditer(text, *tag):
        if (attribute["name"].lower() in syntax.PROSE_ATTRIBUTES) == readable:
            yield attribute.span("single" if attribute["double"] is None else "double")
