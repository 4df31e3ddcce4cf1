"""HTML as text that a model can read, with the page's JSON-LD beside it.

The page is read as a stream and no tree is built, because HTML5 tree construction takes quadratic
time on hostile nesting.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from html import unescape

from glossline.text.lookups import set_of
from glossline.text.syntax import tags

_HIDDEN = set_of("script style template svg select datalist iframe")
_HEADINGS = set_of("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | set_of(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol p pre section summary table "
    "title tr ul"
)
_MENU_ROLES = set_of("navigation banner contentinfo search menu menubar")
_STRUCK = set_of("del s strike")
_BADGES = set_of("span a button label time")
# A whole name: `has-cookie-banner` and `cookies-not-accepted` mark wrappers of the page itself.
_NOTICE = re.compile(
    r"(?:cookies?|consent|gdpr)(?:[-_]*(?:banner|bar|consent|dialog|modal|notice|popup))+"
)
_ABOUT_COOKIES = re.compile(r"(?=.*cookie)\D*", re.IGNORECASE)
_COPYRIGHT = re.compile(r"\s*(?:copyright\s*)?©", re.IGNORECASE)
_ROUND_ENDING = re.compile(r"0(?![1-9])")
# As in a browser, an unclosed comment or script runs to the end of the page.
_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)"
    rf"|{tags.DECLARATION}|(?=</?[A-Za-z])(?P<tag>{tags.TAG})",
    re.DOTALL,
)
_RAW_TEXT_END = {
    name: re.compile(rf"</{name}[\s/>]|\Z", re.IGNORECASE) for name in ("script", "style")
}
# `unescape` raises on a number of thousands of digits.
_ENDLESS_REFERENCE = re.compile(r"&#\d{10,};?")
_WHOLE_REFERENCE = re.compile(r"&#?\w++;")  # In an address, `&copy=1` is a parameter.
_FACT = re.compile(r"\d|: |：")
_MAX_NOTICES = 1000
_MAX_ADDRESS = 2000
_MAX_INDENT = 6
_MAX_COLSPAN = 20


@dataclass(frozen=True, slots=True)
class HtmlPage:
    text: str
    json_ld: tuple[str, ...]
    """The source of each JSON-LD script."""


# A record's page is read for its language, and then at once for its fields.
@lru_cache(maxsize=1)
def read_html(html: str, *, links: bool = False) -> HtmlPage:
    """The page's content, without scripts, styles, menus and small print.

    With `links`, the address of each link and image stands in the text: `Apply <https://…>`.
    """
    reader = _PageReader(links)
    reader.read(_ENDLESS_REFERENCE.sub("\ufffd", html))
    lines = [line for line in _without_margins(reader) if line.is_content(reader.has_main)]
    if any(line.tag == "h1" for line in lines):
        lines = [line for line in lines if line.tag != "title"]
    text = "\n".join(filter(None, (line.render() for line in lines)))
    return HtmlPage(text, tuple("".join(script) for script in reader.scripts))


def _without_margins(reader: "_PageReader") -> list["_PageLine"]:
    """Drop the notices above a page's menu and below its footer, unless they may hold a fact.

    Nothing is dropped if the page has no `<main>`, or if there is too much to be mere notices.
    """
    lines = reader.lines
    body = range(reader.menu_end, reader.footer_end or len(lines))
    notices = set()
    for index, line in enumerate(lines):
        is_outside = index not in body and not line.in_frame and line.tag != "title"
        if is_outside and not _FACT.search(line.render()):
            notices.add(index)
    size = sum(len(lines[index].render()) for index in notices)
    if not reader.has_main or size > _MAX_NOTICES:
        return lines
    return [line for index, line in enumerate(lines) if index not in notices]


@dataclass(frozen=True, slots=True)
class _Surroundings:
    """What the open elements mean for the text inside them."""

    hidden: bool = False
    json_ld: bool = False
    content: bool = False
    frame: bool = False
    """In the site's header, footer or menus."""
    header: bool = False
    menu: bool = False
    notice: bool = False
    control: bool = False
    preformatted: bool = False
    lists: int = 0

    def inside(self, tag: str, attributes: dict[str, str]) -> "_Surroundings":
        """The surroundings inside an element that opens here."""
        role = attributes.get("role")
        if tag in _HIDDEN:
            return replace(self, hidden=True, json_ld="ld+json" in attributes.get("type", ""))
        if tag in ("main", "article", "h1") or role == "main":
            return replace(self, content=True, frame=False, menu=False, notice=False)
        if tag in ("a", "button"):
            return replace(self, control=True)
        if tag == "pre":
            return replace(self, preformatted=True)
        place = replace(self, lists=self.lists + 1) if tag in ("ul", "ol") else self
        if tag == "nav" or role in _MENU_ROLES:
            return replace(place, frame=True, menu=True)
        if self.content or tag in ("html", "body"):
            return place
        names = f"{attributes.get('id', '')} {attributes.get('class', '')}".split()
        if any(map(_NOTICE.fullmatch, names)):
            return replace(place, frame=True, menu=True, notice=True)
        if tag in ("header", "footer"):
            return replace(place, frame=True, header=tag == "header")
        return place


@dataclass(slots=True)
class _PageLine:
    """A line of the text. `in_frame`, `in_menu` and `in_notice` hold only if all of it is there."""

    tag: str = ""
    prefix: str = ""
    pieces: list[str] = field(default_factory=list)
    in_frame: bool = True
    in_menu: bool = True
    in_notice: bool = True
    under_title: bool = False
    has_prose: bool = False

    def is_content(self, has_main: bool) -> bool:
        """Whether to keep the line. Only lines in a header, footer or menu may be dropped."""
        if not self.in_frame:
            return True
        text = self.render()
        if _COPYRIGHT.match(text) or (self.in_notice and _ABOUT_COOKIES.fullmatch(text)):
            return False
        # Sites put real facts in headers and footers, so even there prose is kept. So are
        # links, unless `<main>` shows that the header or footer is the site's and not the ad's.
        return self.has_prose or (not self.in_menu and (self.under_title or not has_main))

    def render(self) -> str:
        text = " ".join("".join(self.pieces).split())
        return self.prefix + text if text else ""


class _PageReader:
    def __init__(self, links: bool) -> None:
        self._shows_links = links
        self._link_address = ""
        self.lines = [_PageLine()]
        self.scripts: list[list[str]] = []
        self.has_main = False
        # Indexes of lines: after the last menu above the content, and after the footer below it.
        self.menu_end = 0
        self.footer_end: int | None = None
        self._has_content = False
        self._open: list[tuple[str, _Surroundings]] = [("", _Surroundings())]
        self._open_count: Counter[str] = Counter()
        # By depth, the number of each list's last item. None for a list with bullets.
        self._item_numbers: dict[int, int | None] = {}
        self._next_line: _PageLine | None = None
        # The bars to write before the row's next cell.
        self._pending_bars = ""
        self._cell_is_empty = False
        # The last tags since the last text.
        self._closed = self._opened = ""

    @property
    def _place(self) -> _Surroundings:
        return self._open[-1][1]

    def read(self, html: str) -> None:
        """Read the page's tags and text, filling `lines` and `scripts`."""
        position = 0
        while markup := _MARKUP.search(html, position):
            self._add_text(unescape(html[position : markup.start()]) + (markup["data"] or ""))
            position = markup.end()
            if not markup["tag"]:
                continue
            tag = tags.Tag.of(markup[0])
            name = tag.name.lower()
            if not tag.closes:
                self._start_element(name, {a.name: a.value for a in tag.attributes()})
            if tag.closes or tag.closes_itself:
                self._end_element(name)
            elif name in _RAW_TEXT_END and (end := _RAW_TEXT_END[name].search(html, position)):
                self._add_text(html[position : end.start()])
                position = end.start()
        self._add_text(unescape(html[position:]))

    def _start_element(self, tag: str, as_written: dict[str, str]) -> None:
        """Open an element: close those that it ends, stack it, and write what it shows."""
        attributes = {name: value.lower() for name, value in as_written.items()}
        if tag in _BLOCKS and tag != "title" and not self._open_count["template"]:
            # As in a browser, these cannot swallow the page for want of an end tag.
            self._close("svg")
            self._close("select")
        if tag == "a":
            self._close("a")
        if tag not in tags.VOID_ELEMENTS:
            self._opened = tag
            self._open.append((tag, self._place.inside(tag, attributes)))
            self._open_count[tag] += 1
        self.has_main |= tag == "main" or attributes.get("role") == "main"
        if self._place.json_ld:
            self.scripts.append([])
        if not self._place.hidden:
            self._lay_out(tag, attributes)
            if self._shows_links:
                self._show_address(tag, as_written)

    def _show_address(self, tag: str, attributes: dict[str, str]) -> None:
        """Write an image's address now, or keep a link's for `_close` to write after its text."""
        if tag == "a":
            self._link_address = _address(attributes.get("href", ""))
        elif tag == "img" and (source := _address(attributes.get("src", ""))):
            self._write(f" (image: {unescape(attributes.get('alt', ''))} {source}) ")

    def _end_element(self, tag: str) -> None:
        """Close an element, end its line or `~~`, and note where the site's menu or footer ends."""
        if not self._place.hidden:
            if tag in ("tr", "table", "dd", "dl"):
                self._cell_is_empty = False
            if tag == "table":
                self._pending_bars = ""
            if tag in _BLOCKS:
                self._break()
            elif tag in _STRUCK and self._open_count[tag]:
                self.lines[-1].pieces.append("~~")
        if self._closed not in _BADGES:  # `_gap` must still see it after `</span></b>`.
            self._closed = tag
        self._close(tag)
        if tag == "nav" and not self._has_content:
            self.menu_end = len(self.lines)
        elif tag == "footer" and self._has_content and not self._place.content:
            self.footer_end = len(self.lines)

    def _add_text(self, data: str) -> None:
        if self._place.json_ld:
            self.scripts[-1].append(data)
        elif data and not self._place.hidden:
            first_line, *more_lines = data.split("\n") if self._place.preformatted else [data]
            self._write(first_line)
            for line in more_lines:
                self._break()
                self._write(line)

    def _close(self, tag: str) -> None:
        """Close the innermost open element of this name, and all that are open inside it."""
        if tag == "a" and self._open_count["a"] and self._link_address:
            # It is written while the link is still open, so that a menu's links stay out.
            self._write(f" {self._link_address} ")
            self._link_address = ""
        closed = None
        while self._open_count[tag] and closed != tag:
            closed, _ = self._open.pop()
            self._open_count[closed] -= 1

    def _lay_out(self, tag: str, attributes: dict[str, str]) -> None:
        """Write or prepare what an opening tag shows: a new line, a bullet, a cell's bar, `~~`."""
        if tag in ("ul", "ol"):
            self._item_numbers[self._place.lists] = 0 if tag == "ol" else None
        if tag in ("tr", "table"):
            self._pending_bars, self._cell_is_empty = "", False
        if tag in ("td", "th"):
            self._start_cell(attributes.get("colspan", ""))
        elif tag == "dd" and self.lines[-1].tag == "dt":
            # A definition joins the line of its term: "Size: M".
            line = self.lines[-1]
            term = "".join(line.pieces).rstrip().rstrip(":")
            line.pieces, line.tag = [term, ": "], tag
            self._next_line, self._cell_is_empty = None, True
        elif tag == "li":
            self._break(tag, self._bullet())
        elif tag in _BLOCKS:
            self._break(tag, "# " if tag in _HEADINGS else "")
        elif tag in _STRUCK:
            self._write("~~")
        elif tag == "sup":
            self._write("^")  # A footnote mark must not become a digit of the number before it.

    def _start_cell(self, colspan: str) -> None:
        """Write the bars that end the cell before, and note those that will end this one."""
        if self._pending_bars:
            is_row_blank = self._next_line is not None and self._next_line.tag == "tr"
            if not is_row_blank:
                self._next_line = None
            self._write(self._pending_bars)
        span = int(colspan) if colspan.isdecimal() and len(colspan) < 4 else 1
        self._pending_bars = " | " * min(max(span, 1), _MAX_COLSPAN)
        self._cell_is_empty = True

    def _bullet(self) -> str:
        """The next list item's indent and mark, `- ` or `3. `. This counts the item."""
        depth = self._place.lists
        indent = " " * min(depth - 1, _MAX_INDENT)
        number = self._item_numbers.get(depth)
        if number is None:
            return f"{indent}- "
        self._item_numbers[depth] = number + 1
        return f"{indent}{number + 1}. "

    def _break(self, tag: str = "", prefix: str = "") -> None:
        """Start a new line at the next text. A paragraph that opens a cell or item stays in it."""
        if self._cell_is_empty and tag not in ("dt", "h1"):
            return
        if self._next_line is None or prefix or tag in ("tr", "dt", "title"):
            self._next_line = _PageLine(tag, prefix)

    def _write(self, text: str) -> None:
        """Add text to the current line, or to the new line that is waiting for its first text."""
        # The tags since the last text decide the gap before this text, and before no later one.
        closed, opened = self._closed, self._opened
        self._closed = self._opened = ""
        if not text.strip():
            self.lines[-1].pieces.append(" ")
            return
        if self._next_line:
            self.lines.append(self._next_line)
        self._next_line, self._cell_is_empty = None, False
        line = self.lines[-1]
        if line.pieces:
            line.pieces.append(_gap(line.pieces[-1], text, closed, opened))
        line.pieces.append(text)
        self._note_surroundings(line, text)

    def _note_surroundings(self, line: _PageLine, text: str) -> None:
        """Note where a line's newest text stands, which later decides whether the line is kept."""
        if self._place.content:
            self._has_content = True
            self.footer_end = None  # A footer with content below it does not end the page.
        # These hold only if they hold for every text of the line.
        line.in_frame &= self._place.frame
        line.in_menu &= self._place.menu
        line.in_notice &= self._place.notice
        # For these, one text is enough.
        line.under_title |= self._place.header and self._has_content
        line.has_prose |= not self._place.control and any(map(str.isalnum, text))


def _address(value: str) -> str:
    """An address as the text shows it, or nothing if it leads to no other place."""
    address = "".join(_WHOLE_REFERENCE.sub(lambda match: unescape(match[0]), value).split())
    is_local = address.lower().startswith(("#", "javascript:", "data:"))
    return f"<{address}>" if 0 < len(address) <= _MAX_ADDRESS and not is_local else ""


def _gap(before: str, after: str, closed: str, opened: str) -> str:
    """What to put between two texts that only CSS separates: `<span>New</span><span>Sale</span>`.

    `closed` and `opened` name the tags that stand between them, or are empty.
    """
    last, first = before[-1:], after[0]
    if last.isdigit() and first.isdigit():
        is_apart = (closed and opened) or _BADGES & {closed, opened}
        # A space alone would read as a thousands separator.
        return " | " if is_apart and not _ROUND_ENDING.match(after) else ""
    if closed not in _BADGES:
        return ""
    if first.isupper():
        is_initial = len(before) == 1 and last.isupper()  # `<span>S</span>ALE` is one word.
        return "" if is_initial else " "
    # Editors split a word over spans, but not over links.
    is_new_word = last.isdigit() != first.isdigit() or closed != "span"
    return " " if opened and last.isalnum() and first.isalnum() and is_new_word else ""
