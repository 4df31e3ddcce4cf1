"""The text of an Android string: its quotes, backslashes and styling tags, as aapt2 reads them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from glossline.errors import Finding
from glossline_cli.locales.formats.file_text import join_surrogates
from glossline_cli.locales.formats.xml_syntax import Element, escape, to_markup

_SPACE = " \t\r\n"
# What aapt2 does not take as it stands: an escape, a quote, or a run of white space.
_TOKEN = re.compile(rf'\\u[0-9a-fA-F]{{4}}|\\.?|"|[{_SPACE}]+', re.DOTALL)
_ESCAPED_OR_QUOTED = re.compile(r'\\.|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_PERCENT = re.compile(r"%(?:\d+\$)?")  # with its number, if it has one
_CONTROLS = {"\\n": "\n", "\\t": "\t"}
# aapt2 would drop or merge these spaces, and XML cannot hold the control characters.
_NEEDS_ESCAPE = re.compile(r"""[\\'"\x00-\x1f]|(?<= ) |[^\S \xa0\u202f]""")
_ESCAPED = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", "'": "\\'", '"': '\\"'}


class _TagOrText(NamedTuple):
    is_tag: bool
    text: str


def read_text(element: Element) -> str:
    """What the app shows, with its styling tags. An `xliff:g` gives only its content."""
    runs = [
        _TagOrText(is_tag, "".join(piece.text for piece in run))
        for is_tag, run in groupby(_pieces(element), key=lambda piece: piece.is_tag)
    ]
    last = len(runs) - 1
    return "".join(
        run.text if run.is_tag else _unescape(run.text, is_first=index == 0, is_last=index == last)
        for index, run in enumerate(runs)
    )


def _pieces(element: Element) -> Iterator[_TagOrText]:
    """Each tag and text in order."""
    for part in element.content:
        if isinstance(part, str):
            yield _TagOrText(is_tag=False, text=part)
        elif part.name == "g":
            yield from _pieces(part)
        else:
            yield _TagOrText(is_tag=True, text=part.opening)
            yield from _pieces(part)
            yield _TagOrText(is_tag=True, text=part.closing)


def _unescape(text: str, *, is_first: bool, is_last: bool) -> str:
    """A run of text as aapt2 reads it. Outside quotes, white space is merged and trimmed."""
    is_quoted = False

    def meaning(token: re.Match[str]) -> str:
        nonlocal is_quoted
        written = token[0]
        if written == '"':
            is_quoted = not is_quoted
            return ""
        if written.startswith("\\"):
            is_code = len(written) > 2  # `\u00e9`, and not `\n`
            return chr(int(written[2:], 16)) if is_code else _CONTROLS.get(written, written[1:])
        if is_quoted:
            return written
        is_edge = (is_first and token.start() == 0) or (is_last and token.end() == len(text))
        return "" if is_edge else " "

    return join_surrogates(_TOKEN.sub(meaning, text))


def flaw(element: Element) -> Finding | None:
    """Why Android would refuse the text as it is written, if it would."""
    if "'" not in _ESCAPED_OR_QUOTED.sub("", element.text):
        return None
    cause = "An apostrophe is not escaped, which stops the Android build; write \\'."
    return Finding("placeholder_syntax", cause)


def needs_unformatted(text: str) -> bool:
    """Whether aapt2 wants `formatted="false"`: for several `%`, unless all are numbered."""
    signs = _PERCENT.findall(text.replace("%%", ""))
    return len(signs) > 1 and "%" in signs


def protected(source: Element) -> dict[str, Element]:
    """The `xliff:g` elements, which translators must leave alone, by their text."""
    by_text = {read_text(part): part for part in source.descendants() if part.name == "g"}
    return {text: element for text, element in by_text.items() if text.strip()}


def write_text(text: str, source: Element) -> str:
    """`text` as XML, with the source's tags and `xliff:g`, and in CDATA if the source is."""
    xml_by_shown = _source_markup(source)
    as_cdata = source.has_cdata and not xml_by_shown
    markup = to_markup(text, xml_by_shown, partial(_escape, as_cdata=as_cdata))
    markup = re.sub(r"\A(?=[@?])", r"\\", markup)  # A first @ or ? would mean a reference.
    markup = re.sub(r"\A | \Z", r"\\u0020", markup)  # Outer spaces would be trimmed.
    return f"<![CDATA[{markup}]]>" if as_cdata else markup


def _source_markup(source: Element) -> dict[str, list[str]]:
    """Map each tag and do-not-translate text in the source to the XML that is written for it.

    A tag such as `<b>` is written as it is. A protected `%s` gets its `<xliff:g>` back.
    """
    tags = {piece.text: [piece.text] for piece in _pieces(source) if piece.is_tag and piece.text}
    wrapped = {}
    for text, element in protected(source).items():
        content = to_markup(text, tags, partial(_escape, as_cdata=False))
        wrapped[text] = [element.opening + content + element.closing]
    return tags | wrapped


def _escape(text: str, *, as_cdata: bool) -> str:
    text = _NEEDS_ESCAPE.sub(lambda char: _ESCAPED.get(char[0]) or f"\\u{ord(char[0]):04X}", text)
    return text.replace("]]>", "]]\\u003E") if as_cdata else escape(text)
