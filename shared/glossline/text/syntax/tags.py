"""The reader of tags and attributes: HTML, XML, JSX, and numbered tags such as `<0>`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from glossline.text.lookups import set_of
from glossline.text.syntax import Range

# A quoted value may hold `<`, so only this bound keeps the search for a tag's end linear.
MAX_ATTRIBUTES = 100
PROSE_ATTRIBUTES = set_of("alt title label placeholder aria-label aria-description")
VOID_ELEMENTS = set_of("area base br col embed hr img input link meta param source track wbr")

BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
"""Balanced braces, three deep at most."""
_TEMPLATE = r"<%[^<>]*+>"
_NAME = r"[A-Za-z0-9][\w:.-]*+"
_ATTRIBUTE_NAME = rf"{_TEMPLATE}|[^\s/<>][^\s/<>=]*+"
_VALUE = rf"""(?>"[^"]*+"|'[^']*+'|{BRACES}(?=[\s/>])|(?:[^\s<>]++|{_TEMPLATE})*+)"""
# `<https://example.com>` is an address, and `<5 min>` is prose.
TAG = (
    rf"</?(?![0-9]++(?:[^\s/>]|\s++[^\W\d]++[\s>])){_NAME}(?=[\s/>])(?!(?<=:)//)"
    rf"(?:[\s/]*+(?:{_ATTRIBUTE_NAME})(?:\s*+=\s*+{_VALUE})?+){{0,{MAX_ATTRIBUTES}}}+[\s/]*+>"
)
DECLARATION = r"<[!?][A-Za-z\[][^<>]*+>"

_TAG = re.compile(TAG)
_TAG_START = re.compile(rf"[<\[](/?)({_NAME})")
_ATTRIBUTE = re.compile(rf"({_ATTRIBUTE_NAME})(?:\s*+=\s*+({_VALUE}))?")
_ENDS_IN_A_PATH = re.compile(r"""=(?:\w++:)?/[^\s"'=]*+\Z""")  # `<a href=/shop/>`
_INNER_TAG = re.compile(r"<[A-Za-z/!?][^>]*+")
_MAY_BE_KEPT = re.compile(r"translate", re.IGNORECASE)
# On these the mark is meant for browsers. Whoever saves the page here wants it translated.
_WHOLE_PAGE = ("html", "body")


class Attribute(NamedTuple):
    name: str
    """In lower case."""
    value: str
    """Without its quotes."""
    range: Range
    """Where the value stands in the text."""
    is_quoted: bool


class Tag(NamedTuple):
    """An opening or closing tag, and where it starts in its text."""

    text: str
    start: int
    name: str
    """As it is written."""
    closes: bool
    closes_itself: bool

    @classmethod
    def of(cls, text: str, start: int = 0) -> "Tag":
        """Read what `TAG` matched, or a shortcode of the same form: `[gallery size="large"]`."""
        head = _TAG_START.match(text)
        assert head is not None
        closes_itself = text[-2] == "/" and not _ENDS_IN_A_PATH.search(text)
        slash, name = head.groups()
        return cls(text, start, name, closes=bool(slash), closes_itself=closes_itself)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def attributes(self) -> Iterator[Attribute]:
        after_name = len("</" if self.closes else "<") + len(self.name)
        for match in _ATTRIBUTE.finditer(self.text, after_name, len(self.text) - 1):
            start, end = match.span(2) if match[2] else (match.end(), match.end())
            value = self.text[start:end]
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            if is_quoted:
                start, end, value = start + 1, end - 1, value[1:-1]
            place = (self.start + start, self.start + end)
            yield Attribute(match[1].lower(), value, place, is_quoted)

    def fixed_attributes(self, prose: Set[str] = PROSE_ATTRIBUTES) -> list[str]:
        """Each attribute as `name=value`, sorted: what a translation must keep.

        The values of those named in `prose` may be translated, so only tags inside them are listed.
        """
        fixed = []
        for name, value, *_ in self.attributes():
            fixed_value = "".join(_INNER_TAG.findall(value)) if name in prose else value
            fixed.append(f"{name}={fixed_value}")
        return sorted(fixed)

    def quoted_values(self, *, prose: bool) -> list[Range]:
        """The ranges of quoted values: with `prose`, readable ones like `alt`; else the rest."""
        return [
            attribute.range
            for attribute in self.attributes()
            if attribute.is_quoted and (attribute.name in PROSE_ATTRIBUTES) == prose
        ]


def kept_elements(text: str) -> dict[int, int]:
    """The start and end of each element with `translate="no"` or the class `notranslate`."""
    if not _MAY_BE_KEPT.search(text):
        return {}
    kept = {}
    opened: dict[str, list[Tag]] = defaultdict(list)
    for match in _TAG.finditer(text):
        tag = Tag.of(match[0], match.start())
        name = tag.name.lower()
        if not tag.closes:
            opened[name].append(tag)
        if opened[name] and (tag.closes or tag.closes_itself or name in VOID_ELEMENTS):
            opening = opened[name].pop()
            if name not in _WHOLE_PAGE and any(map(_forbids_translation, opening.attributes())):
                kept[opening.start] = tag.end
    return kept


def _forbids_translation(attribute: Attribute) -> bool:
    words = attribute.value.lower().rstrip("/").split()
    if attribute.name == "translate":
        return words == ["no"]
    return attribute.name in ("class", "classname") and "notranslate" in words
