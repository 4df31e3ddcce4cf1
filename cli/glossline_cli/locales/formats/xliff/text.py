"""The text of an XLIFF source or target, with its inline elements shortened to plain tags."""

import re
from collections.abc import Iterator

from glossline_cli.locales.formats.xml_syntax import Element, XmlFile, escape, to_markup

# These hold the original file's code, not text.
_CODES = frozenset({"x", "bx", "ex", "ph", "bpt", "ept", "it", "sc", "ec", "cp"})
_NAMED_BY = ("id", "startRef", "hex")
_DESCRIBED_BY = ("equiv-text", "disp", "dispStart", "equiv")
_OPENS_OR_CLOSES = re.compile(r'<x id="(START|CLOSE)_|<(bx|bpt|sc|ex|ept|ec) ')
_OPENING = ("START", "bx", "bpt", "sc")


def _tags(element: Element) -> tuple[str, str]:
    """An element's opening and closing tag as shown: `<x id="PH" disp="name"/>` is `<x id="PH"/>`.

    Tools rewrite the other attributes, so those may differ between a source and its target.
    """
    attributes = element.attributes
    if attributes.get("translate") == "no" or attributes.get("mtype") == "protected":
        return f'<{element.name} translate="no" id="{_name(element)}">', f"</{element.name}>"
    if element.name in ("mrk", "sm", "em"):  # an annotation, which a translation need not keep
        return "", ""
    if element.name in _CODES:
        return f'<{element.name} id="{_name(element)}"/>', ""
    return f'<{element.name} id="{_name(element)}">', f"</{element.name}>"


def _name(element: Element) -> str:
    """An inline element's name. Angular's `equiv` comes first, as its ids change in each text."""
    equivalents = [element.attributes.get(key, "") for key in ("equiv", "equivStart")]
    names = [name for name in equivalents if re.fullmatch(r"[A-Z][A-Z0-9_]*", name)]  # START_LINK
    names += [element.attributes.get(key, "") for key in (*_NAMED_BY, "mid")]
    return next(filter(None, names), "")


def _shown(element: Element) -> Iterator[str]:
    for part in element.content:
        if isinstance(part, str):
            yield part
        else:
            opening, closing = _tags(part)
            yield opening
            if part.name not in _CODES:
                yield from _shown(part)
            yield closing


def read_text(element: Element) -> str:
    """An element's text, without outer white space. `write_text` takes that from the source."""
    return "".join(_shown(element)).strip()


def write_text(text: str, source: Element, file: XmlFile) -> str:
    """`text` as XML, with each short tag such as `<x id="PH"/>` restored to the source's own."""
    tags: dict[str, list[str]] = {}
    for element in source.descendants(not_inside=_CODES):
        opening, closing = _tags(element)
        if closing:
            tags.setdefault(opening, []).append(re.sub(r"/>\Z", ">", element.opening))
            tags[closing] = [f"</{element.full_name}>"]
        elif opening:
            tags.setdefault(opening, []).append(file.written(element))
    # The translation gets the white space that the source has around its text.
    whole = "".join(_shown(source))
    leading, trailing = whole.removesuffix(whole.lstrip()), whole.removeprefix(whole.rstrip())
    text = leading + text + trailing
    if source.has_cdata and not tags and not re.search(r"]]>|\r", text):
        return f"<![CDATA[{text}]]>"
    return to_markup(text, tags, escape)


def code_notes(source: Element) -> Iterator[str]:
    """What each inline code stands for, where the file says."""
    for element in source.descendants(not_inside=_CODES):
        meanings = [element.attributes.get(name) for name in _DESCRIBED_BY]
        if element.name in _CODES:
            meanings.append(element.text)
        if meaning := next(filter(None, meanings), None):
            opening, _ = _tags(element)
            yield f"{opening} stands for {' '.join(meaning.split())[:80]}"


def closes_too_early(text: str) -> bool:
    """Whether a code that ends a span, such as Angular's CLOSE_LINK, comes before any start."""
    depth = 0
    for match in _OPENS_OR_CLOSES.finditer(text):
        depth += 1 if (match[1] or match[2]) in _OPENING else -1
        if depth < 0:
            return True
    return False
