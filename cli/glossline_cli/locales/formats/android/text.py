"""The text of an Android string: its quotes, backslashes and styling tags, as aapt2 reads them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from glossline_cli.locales.formats.catalog import join_surrogates
from glossline_cli.locales.formats.xml_syntax import Element, escape, to_markup

_SPACE = " \t\r\n"
_TOKEN = re.compile(rf'\\u[0-9a-fA-F]{{4}}|\\.?|"|[{_SPACE}]+', re.DOTALL)
_ESCAPED_OR_QUOTED = re.compile(r'\\.|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_CONTROLS = {"\\n": "\n", "\\t": "\t"}
# aapt2 would drop or merge these spaces, and XML cannot hold the control characters.
_NEEDS_ESCAPE = re.compile(r"""[\\'"\x00-\x1f]|(?<= ) |[^\S \xa0\u202f]""")
_ESCAPED = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", "'": "\\'", '"': '\\"'}


def read_text(element: Element) -> str:
    """What the app shows, with its styling tags. An `xliff:g` gives only its content."""
    runs = [
        (is_tag, "".join(text for _, text in run))
        for is_tag, run in groupby(_pieces(element), key=lambda piece: piece[0])
    ]
    return "".join(
        text if is_tag else _unescape(text, is_first=n == 0, is_last=n == len(runs) - 1)
        for n, (is_tag, text) in enumerate(runs)
    )


def _pieces(element: Element) -> Iterator[tuple[bool, str]]:
    """Each tag and text in order, and whether it is a tag."""
    for part in element.content:
        if isinstance(part, str):
            yield False, part
        elif part.name == "g":
            yield from _pieces(part)
        else:
            yield True, part.opening
            yield from _pieces(part)
            yield True, part.closing


def _unescape(text: str, *, is_first: bool, is_last: bool) -> str:
    is_quoted = False

    def meaning(token: re.Match[str]) -> str:
        nonlocal is_quoted
        if token[0] == '"':
            is_quoted = not is_quoted
            return ""
        if token[0][0] == "\\":
            is_code = len(token[0]) > 2
            return chr(int(token[0][2:], 16)) if is_code else _CONTROLS.get(token[0], token[0][1:])
        is_edge = (is_first and token.start() == 0) or (is_last and token.end() == len(text))
        return token[0] if is_quoted else "" if is_edge else " "

    return join_surrogates(_TOKEN.sub(meaning, text))


def flaw(element: Element) -> str | None:
    if "'" in _ESCAPED_OR_QUOTED.sub("", element.text):
        return "An apostrophe is not escaped, which stops the Android build; write \\'."
    return None


def protected(source: Element) -> dict[str, Element]:
    """The `xliff:g` elements, which translators must leave alone, by their text."""
    found = (element for element in source.descendants() if element.name == "g")
    return {text: element for element in found if (text := read_text(element)).strip()}


def write_text(text: str, source: Element) -> str:
    """`text` as XML, with the source's tags and `xliff:g`, and in CDATA if the source is."""
    tags = {tag: [tag] for is_tag, tag in _pieces(source) if is_tag and tag}
    for kept, element in protected(source).items():
        inner = to_markup(kept, tags, partial(_escape, as_cdata=False))
        tags[kept] = [element.opening + inner + element.closing]
    as_cdata = source.has_cdata and not tags
    markup = to_markup(text, tags, partial(_escape, as_cdata=as_cdata))
    return _with_edges(markup) if not as_cdata else f"<![CDATA[{_with_edges(markup)}]]>"


def _escape(text: str, *, as_cdata: bool) -> str:
    text = _NEEDS_ESCAPE.sub(lambda m: _ESCAPED.get(m[0]) or f"\\u{ord(m[0]):04X}", text)
    return text.replace("]]>", "]]\\u003E") if as_cdata else escape(text)


def _with_edges(markup: str) -> str:
    """Outer spaces would be trimmed, and a leading @ or ? would refer to another resource."""
    return re.sub(r"\A | \Z", r"\\u0020", re.sub(r"\A(?=[@?])", r"\\", markup))
