"""Markdown's headings, bullets, emphasis and table bars survive."""

import re
from collections.abc import Iterator

from glossline.errors import Finding
from glossline.text.syntax import markdown
from glossline.translation.gate.findings import differences

# A source's typographic bullet may become Markdown's.
_ANY_BULLETS = re.compile(r"^[ \t\0]*+((?:[-*+>•·–—][ \t]++)++)", re.MULTILINE)
# "> 5" is an amount.
_BULLET = re.compile(r"[-*+][ \t]|> (?!\d)")
# Neither a bullet nor the star in "Bäcker*innen" or "jede*r" opens anything.
_RUN = re.compile(r"^[ \t]*+\* |(?<=\w)[*_](?:in|innen|[enr])\b|(\*++|_++|~++)", re.MULTILINE)


def check(source: str, target: str) -> Iterator[Finding]:
    """Check that headings, table bars and emphasis are kept, and that no bullet is added."""
    ours, theirs = (list(markdown.LINE_MARKS.finditer(text)) for text in (source, target))
    # A heading does not begin with a small letter: "# of seats" is none.
    initials = [source[line.end() : line.end() + 1] for line in ours if line["heading"]]
    has_real_heading = not all(map(str.islower, initials))
    if has_real_heading:
        wanted, found = _headings(ours), _headings(theirs)
        yield from differences(wanted, found, "heading mark", "markdown", "markdown")
    items = [line for line in theirs if line["bullets"]]
    bullets = sum(len(_BULLET.findall(target, item.start(), item.end() + 1)) for item in items)
    if bullets and bullets > sum(len(marks.split()) for marks in _ANY_BULLETS.findall(source)):
        yield Finding("markdown", "A line starts with a bullet or '>' that the source lacks.")
    if "|" in source and markdown.TABLE.search(source) and _bars(source) != _bars(target):
        yield Finding("markdown", "Keep the table's '|' marks, and write any other as '\\|'.")
    if "*" in source or "_" in source or "~" in source:
        yield from _emphasis(source, target)


def _headings(lines: list[re.Match[str]]) -> list[str]:
    return [f"{line['heading']} " for line in lines if line["heading"]]


def _bars(text: str) -> int:
    return text.count("|") - text.count("\\|")


def _emphasis(source: str, target: str) -> Iterator[Finding]:
    """Check that bold marks keep their number, and that other emphasis is closed."""
    marks = source.count("**")
    if marks and marks % 2 == 0 and "****" not in source and target.count("**") != marks:
        message = f"The source has {marks} '**' marks and the translation {target.count('**')}."
        yield Finding("markdown", message)
    for mark in sorted(_emphasis_marks(source) - {"**", "***"}):
        ours, theirs = (_RUN.findall(text).count(mark) for text in (source, target))
        # In "*Haus*e" the star closes after all.
        is_left_open = ours % 2 == 0 and theirs % 2 == 1
        if is_left_open and target.count(mark) != source.count(mark):
            yield Finding("markdown", f"A {mark!r} opens emphasis that is never closed.")


def _emphasis_marks(text: str) -> set[str]:
    """The marks that open and close emphasis, nested ones included: `**`, `_`."""
    found = markdown.EMPHASIS.findall(text)
    return {mark for outer, content in found for mark in (outer, *_emphasis_marks(content))}
