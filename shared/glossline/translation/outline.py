"""Where a document has structure that is never sent, and where a sentence must not be cut."""

import re
from collections import defaultdict

from glossline.text.formats import Format
from glossline.text.lookups import set_of
from glossline.text.syntax import Range, markdown, tags
from glossline.translation.gate.patterns import ICU_HEAD

_BLOCKS = set_of(
    "address article aside base blockquote body caption center col colgroup dd details dialog div "
    "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html "
    "iframe legend li main menu meta nav noscript ol optgroup option p section select summary "
    "table tbody td template textarea tfoot th thead title tr ul"
)
_CODE = set_of("code kbd samp var")
_RAW = set_of("script style pre svg math")

_HTML = (
    rf"(?P<comment><!--)|(?P<declaration>{tags.DECLARATION})|(?P<tag>{tags.TAG})"
    r"|(?P<open>\{)|(?P<close>\})"
)
_MARKDOWN = (
    rf"(?P<formula>^[ \t]*+\$\$[ \t\r]*+$)|(?P<definition>{markdown.DEFINITION})"
    rf"|(?P<literal>{markdown.CODE_SPAN}|{markdown.ESCAPE})"
)
_HTML_TOKEN = re.compile(_HTML)
_TOKEN = re.compile(f"{_MARKDOWN}|{_HTML}", re.MULTILINE)
_ADMONITION = re.compile(
    rf'^(?P<opening>[ \t]*+{markdown.ADMONITION})[^\n]{{0,500}}?(?P<closing>"?[ \r]*+(?:\n|\Z))',
    re.MULTILINE,
)
_MESSAGE = re.compile(ICU_HEAD)


class TextOutline:
    """The structure of a text. Plain text is read as Markdown with HTML, which it often holds."""

    def __init__(self, text: str, format: Format) -> None:
        self.skeleton: list[Range] = []
        """Block tags, scripts, styles, comments and code blocks."""
        self.markers: list[Range] = []
        """Markdown's bullets, rules and table bars, and the ends of its headings."""
        self.messages: list[Range] = []
        """ICU messages, which stay whole even with block tags inside them."""
        self.uncuttable: list[Range] = []
        """Inline tags, links, emphasis, code and placeholders. They may nest."""
        self.elements: list[tuple[Range, Range]] = []
        """The opening and closing tag of each inline element that holds prose."""
        self.code: list[Range] = []
        """Inline elements that hold no prose, such as `<kbd>`."""
        self.tags: list[tags.Tag] = []
        self.tables: list[Range] = []
        self._untranslated_ends = tags.kept_elements(text)  # Of `translate="no"`, by start.
        self._text = text
        self._format = format
        self._open_braces: list[int] = []
        self._opened: dict[str, list[Range]] = defaultdict(list)
        self._never_closed: set[str] = set()
        if format == "html":
            self._read_tokens(_HTML_TOKEN, blocks={})
            return
        blocks = markdown.code_blocks(text, is_markdown=format == "markdown")
        if format == "markdown" and (front_matter := markdown.FRONT_MATTER.match(text)):
            blocks[0] = front_matter.end()  # One more block, which starts at position 0.
        self._read_tokens(_TOKEN, blocks)
        self._read_markdown()

    def _read_tokens(self, tokens: re.Pattern[str], blocks: dict[int, int]) -> None:
        """Note the tokens and the code `blocks` (start: end), from left to right.

        Whichever starts first hides what starts inside it: a code block in a comment is no block.
        """
        position = 0
        token = tokens.search(self._text)
        # An empty last block makes the loop read the tokens after the last real one too.
        end_of_text = (len(self._text), len(self._text))
        for start, end in (*sorted(blocks.items()), end_of_text):
            while token and token.start() < start:
                if token.start() >= position:
                    position = self._read(token)
                token = tokens.search(self._text, position)
            if position <= start < end:  # A real block, and not inside what was just read.
                self.skeleton.append((start, end))
                position = end

    def _read(self, token: re.Match[str]) -> int:
        """Take note of a token, and return where to read on."""
        match token.lastgroup:
            case "comment":
                return self._skip_to_closer(token, "-->")
            case "formula":
                return self._skip_to_closer(token, r"\$\$")
            case "tag":
                return self._read_tag(token)
            case "literal":
                self.uncuttable.append(token.span())
            case "open":
                self._open_braces.append(token.start())
            case "close":
                if self._open_braces:
                    start = self._open_braces.pop()
                    kind = self.messages if _MESSAGE.match(self._text, start) else self.uncuttable
                    kind.append((start, token.end()))
            case _:
                self.skeleton.append(token.span())
        return token.end()

    def _skip_to_closer(self, opener: re.Match[str], closer: str) -> int:
        """Put all up to `closer` in the skeleton. Outside HTML, an unclosed opener is prose."""
        end = None
        if closer not in self._never_closed:
            end = re.compile(closer, re.IGNORECASE | re.MULTILINE).search(self._text, opener.end())
        if end is None and self._format != "html":
            self._never_closed.add(closer)
            return opener.end()
        hidden_until = end.end() if end else len(self._text)
        self.skeleton.append((opener.start(), hidden_until))
        return hidden_until

    def _read_tag(self, token: re.Match[str]) -> int:
        """Note a tag, pair a closing one with its opening tag, and return where to read on."""
        tag, span = tags.Tag.of(token[0], token.start()), token.span()
        name = tag.name.lower()
        opens = not tag.closes and not tag.closes_itself
        if name in _RAW and opens:
            return self._skip_to_closer(token, rf"</{name}\s*+>")
        if end := self._untranslated_ends.get(tag.start):
            ranges = self.skeleton if name in _BLOCKS else self.code
            ranges.append((tag.start, end))
            return end
        self.tags.append(tag)
        if name in _BLOCKS:
            self.skeleton.append(span)
            return tag.end
        self.uncuttable.append(span)
        if tag.closes and self._opened[name]:
            opening = self._opened[name].pop()
            if name in _CODE:
                self.code.append((opening[0], tag.end))
            else:
                self.elements.append((opening, span))
        elif opens:
            self._opened[name].append(span)
        return tag.end

    def _read_markdown(self) -> None:
        """Note links and emphasis in `uncuttable`, and line marks and table bars in `markers`."""
        text = self._text
        for pattern in (markdown.LINK, markdown.EMPHASIS):
            self.uncuttable += [match.span() for match in pattern.finditer(text)]
        for marker in (*markdown.LINE_MARKS.finditer(text), *markdown.DIRECTIVE.finditer(text)):
            self.markers.append(marker.span())
            # The title in `# Title` or `:::note Title` ends with its line.
            has_title = "#" in marker[0] or ":::" in marker[0]
            if has_title and (end := text.find("\n", marker.end())) >= 0:
                self.markers.append((end, end + 1))
        for line in _ADMONITION.finditer(text):  # Of its first line, only a title is prose.
            self.markers += (line.span("opening"), line.span("closing"))
        for table in markdown.TABLE.finditer(text):
            self.tables.append(table.span())
            self.markers += [(i, i + 1) for i in range(*table.span()) if text[i] in "|\n"]
