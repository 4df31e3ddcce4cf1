"""A page's paragraphs, and what each needs on its way to a model and back."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from glossline.text.syntax import markdown
from glossline.translation import gate, segments
from glossline.translation.outline import TextOutline
from glossline_cli.locales.formats.file_text import TextEdit, splice

# Blank lines before a line that is not indented. An indented one continues a list or a note.
_GAP = re.compile(r"[ \t]*\n(?:[ \t]*\n)+(?=\S)")
_ANCHORS = re.compile(r'(?:<a id="[\w-]++"></a>\n\n)*+(?=#)|')  # those above a heading, if any
_ATTRIBUTE = re.compile(r"""(?<=\s)(?P<name>[\w-]++)=(["'])(?P<value>(?:(?!\2).)++)\2""")
_HAS_ATTRIBUTES = ("tag", "mustache", "template", "shortcode")  # kinds of the gate's spans
_MDX_SIGN = re.compile(r"(?<!\\)(?:<(?!\s)|\{)")  # what opens a tag or an expression


class Paragraph(NamedTuple):
    """What stands between blank lines: prose, a heading, a list, a table or a block of code."""

    gap: str  # the blank lines before it
    anchors: str  # the `<a id>` lines above a heading, which are nobody's text
    text: str
    start: int  # of `text` in its page


@lru_cache(maxsize=8)
def paragraphs(page: str) -> list[Paragraph]:
    """The page, cut at each blank line that is outside code, comments, tags and front matter."""
    outline, page = TextOutline(page, "markdown"), page.rstrip()
    is_inside = bytearray(len(page) + 1)
    for start, end in (*outline.skeleton, *outline.code, *((t.start, t.end) for t in outline.tags)):
        end = start + len(page[start:end].rstrip())
        is_inside[start:end] = b"\1" * (end - start)
    position = len(page) - len(page.lstrip("\n"))
    gap, found = page[:position], []
    while position < len(page):
        anchors = _ANCHORS.match(page, position)
        assert anchors
        start = anchors.end()
        cut = next((cut for cut in _GAP.finditer(page, start) if not is_inside[cut.start()]), None)
        end, position = cut.span() if cut else (len(page), len(page))
        found.append(Paragraph(gap, anchors[0], page[start:end], start))
        gap = page[end:position]
    return found


# A run asks about every paragraph of a site several times over, so all of them must fit.
@lru_cache(maxsize=200_000)
def has_prose(text: str) -> bool:
    return bool(segments.split(text, "markdown").segments)


def _attributes(text: str, names: Sequence[str]) -> Iterator[re.Match[str]]:
    """The quoted attributes with these names, in the text's tags and shortcodes."""
    for span in gate.protected_spans(text) if names else ():
        if span.kind in _HAS_ATTRIBUTES:
            matches = _ATTRIBUTE.finditer(text, span.start, span.end)
            yield from (match for match in matches if match["name"] in names)


def question(text: str, page: str, attributes: Sequence[str]) -> str:
    """A paragraph in a form that can be translated apart from its page.

    `[docs]` becomes `[docs][docs]`, since the link's definition is in another paragraph. For
    each of `attributes`, `caption="A cat"` becomes `caption="0"`, and "A cat" a last paragraph.
    """
    if "[" in text and not markdown.code_blocks(text, is_markdown=True):
        text = markdown.with_full_references(text, markdown.reference_labels(page))
    matches = list(_attributes(text, attributes))
    numbers = [TextEdit(*match.span("value"), str(n)) for n, match in enumerate(matches)]
    return "\n\n".join([splice(text, numbers), *(match["value"] for match in matches)])


def with_attributes(answer: str, attributes: Sequence[str]) -> str:
    """An answer to `question`, with the translated values back in their attributes."""
    matches = [match for match in _attributes(answer, attributes) if match["value"].isdecimal()]
    text, *values = answer.rsplit("\n\n", len(matches))
    edits = []
    for match in matches:
        quote = match[2]
        value = values[int(match["value"])].replace(quote, f"&#{ord(quote)};")
        edits.append(TextEdit(*match.span("value"), value))
    return splice(text, edits)


def escaped_for_mdx(text: str, source: str) -> str:
    """The text with a backslash before each `<` or `{` in its prose, if the source has none."""

    def signs(text: str) -> list[int]:
        syntax = [range(span.start, span.end) for span in gate.protected_spans(text)]
        starts = (sign.start() for sign in _MDX_SIGN.finditer(text))
        return [start for start in starts if not any(start in span for span in syntax)]

    front_matter = markdown.FRONT_MATTER.match(text)
    body = front_matter.end() if front_matter else 0
    added = [] if signs(source) else [start for start in signs(text) if start >= body]
    return splice(text, [TextEdit.insert(start, "\\") for start in added])
