"""The facts that a page publishes as JSON-LD."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from glossline.text.syntax.html_text import read_html
from glossline.text.values import storable

_MAX_DEPTH = 12
_MAX_PATH = 120
_PROSE = 200
_ABOUT_THE_SITE = frozenset({"WebSite", "BreadcrumbList", "SiteNavigationElement", "ImageObject"})
_DECORATION = frozenset({"image", "logo", "sameAs", "potentialAction", "breadcrumb", "isPartOf"})
# Whatever stands before the JSON, such as `<!--` or `//<![CDATA[`.
_WRAPPING = re.compile(r"^[^{\[]*(?:\[CDATA\[[^{\[]*)?")
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
# Browsers never parse these scripts, so pages get away with raw line breaks in strings.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


@dataclass(frozen=True, slots=True)
class Thing:
    """One top-level node: its types, and each scalar under its dotted path."""

    types: tuple[str, ...]
    facts: tuple[tuple[str, Any], ...]


def read_things(scripts: Iterable[str]) -> list[Thing]:
    """The nodes of the scripts. A script that cannot be parsed is left out."""
    return [
        Thing(_types(node), tuple(_facts(node, path="", depth=0)))
        for script in scripts
        for node in _nodes(_parse(script), depth=0)
    ]


def describe(things: Iterable[Thing], page_text: str) -> str:
    """The facts as lines for the model, without the prose that the page repeats."""
    page_lines = set(page_text.splitlines())
    lines = []
    for thing in things:
        facts = list(_lines(thing, page_lines))
        if facts and not _ABOUT_THE_SITE.intersection(thing.types):
            lines += [f"# {' '.join(thing.types)} (JSON-LD)", *facts]
    return "\n".join(lines)


def _lines(thing: Thing, page_lines: set[str]) -> Iterator[str]:
    """A thing's facts as `path: value`. A long value loses the lines that the page also shows."""
    for path, facts in groupby(thing.facts, key=itemgetter(0)):
        text = "; ".join(v if isinstance(v, str) else json.dumps(v) for _, v in facts)
        if "\n" in text or len(text) > _PROSE:
            text = "\n".join(line for line in text.splitlines() if line not in page_lines)
        if text and not _DECORATION.intersection(path.split(".")):
            yield f"{path}: {text}"


def _parse(script: str) -> Any:
    """The script's JSON, or None. A wrapping and trailing commas are dropped; strings are kept."""
    cleaned = _STRING_OR_TRAILING_COMMA.sub(r"\1", _WRAPPING.sub("", script))
    try:
        return _DECODER.raw_decode(cleaned)[0]
    except (ValueError, RecursionError):
        return None


def _nodes(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    """Each top-level object, and then those that it holds under `@graph` or `mainEntity`."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item, depth + 1)
    elif isinstance(value, dict):
        holders = ("@graph", "mainEntity")
        yield {key: item for key, item in value.items() if key not in holders}
        for key in holders:
            yield from _nodes(value.get(key), depth + 1)


def _types(node: dict[str, Any]) -> tuple[str, ...]:
    """The node's types by their last word: `https://schema.org/JobPosting` is `JobPosting`."""
    declared = node.get("@type")
    names = declared if isinstance(declared, list) else [declared]
    return tuple(re.split("[/:#]", storable(name))[-1] for name in names if isinstance(name, str))


def _facts(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Flatten a node into pairs of dotted path and scalar, such as `("offers.price", 5)`."""
    if depth > _MAX_DEPTH or len(path) > _MAX_PATH:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "@value":
                yield from _facts(item, path, depth + 1)
            elif not key.startswith("@"):
                yield from _facts(item, f"{path}.{storable(key)}".removeprefix("."), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _facts(item, path, depth + 1)
    elif value is not None:
        yield path, _as_text(value) if isinstance(value, str) else value


def _as_text(value: str) -> str:
    """The plain text of a value. A description may be HTML, or escaped HTML that is read twice."""
    if "&lt;/" in value or "&lt;br" in value:
        value = read_html(value).text
    if re.search(r"</|<br|<p>|&#?\w{1,8};", value):
        value = read_html(value).text
    return storable(value).strip()  # JSON can spell half a surrogate pair, which no call can carry.
