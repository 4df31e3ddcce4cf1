"""Addresses, Markdown links and code are copied, never translated."""

import re
from collections.abc import Iterator

from glossline.errors import Finding
from glossline.text.languages import Language
from glossline.translation.gate.findings import differences
from glossline.translation.gate.scan import Span, prose

_NOUNS = {"url": "URL", "email": "e-mail address", "link": "link target", "code": "code"}
# These languages join case endings to an address with a hyphen.
_HYPHENATING = frozenset({"az", "bn", "et", "eu", "fi", "hu", "hy", "ka", "kk", "ky", "mn", "ro"})
_ENDING = re.compile(r"(?::[^\W\d]{1,6}|-?[^\x00-\x7f]{1,20})$")
_HYPHEN_ENDING = re.compile(r"-[^\W\d]{1,20}$")
_HOST_ONLY = re.compile(r"(?:\w+://)?[^/]+")
_QUOTES = "\"'«»‘’‚“”„‹›「」『』"
_QUOTED = re.compile(f"[{_QUOTES}]([^{_QUOTES}<*]++)(?=[{_QUOTES}])")


def check(
    source: list[Span], target: list[Span], kinds: set[str], language: Language
) -> Iterator[Finding]:
    """Compare addresses, link targets and code. `kinds` are those of both sides' spans."""
    for kind, noun in _NOUNS.items():
        if kind not in kinds:
            continue
        wanted = [span.text for span in source if span.kind == kind]
        found = [span.text for span in target if span.kind == kind]
        if kind == "url":
            known = {_normalized(url): url for url in wanted}
            wanted = [known[_normalized(url)] for url in wanted]
            found = [_source_url(url, known, language) for url in found]
        elif kind == "code":
            found += _requoted(wanted, "".join(span.text for span in target))
        if kind != "link":  # Only a link must stand as often as in the source.
            wanted, found = list(dict.fromkeys(wanted)), list(dict.fromkeys(found))
        elif sorted(wanted) == sorted(found):
            yield from _link_brackets(prose(source), prose(target))
        yield from differences(wanted, found, noun, kind, kind)


def _requoted(wanted: list[str], target: str) -> list[str]:
    """Code that stands unchanged between the language's own quotation marks."""
    quoted = {f"`{text.strip()}`" for text in _QUOTED.findall(target)}
    return [code for code in wanted if code in quoted]


def _normalized(url: str) -> str:
    """A host is the same in any case, and with or without a final slash."""
    host = url.removesuffix("/")
    return host.lower() if _HOST_ONLY.fullmatch(host) else url


def _source_url(url: str, known: dict[str, str], language: Language) -> str:
    """The source's address that this one is, once a particle joined to it is taken off."""
    candidates = [url, _ENDING.sub("", url)]
    if language.code in _HYPHENATING or _HOST_ONLY.fullmatch(url):
        candidates.append(_HYPHEN_ENDING.sub("", url))
    return next((known[key] for key in map(_normalized, candidates) if key in known), url)


def _link_brackets(source: str, target: str) -> Iterator[Finding]:
    if source.count("[") - source.count("]") != target.count("[") - target.count("]"):
        yield Finding("link", "The square brackets around a link's text do not pair up.")
    elif source.count("![") > target.count("!["):
        yield Finding("link", "An image has lost the '!' before its '['.")
