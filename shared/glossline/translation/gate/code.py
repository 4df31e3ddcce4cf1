"""Code in prose that nothing marks as code: flags, paths, JSON, identifiers and access keys."""

import re
from collections.abc import Iterable, Iterator

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.syntax import json_text
from glossline.translation.gate.findings import listed
from glossline.translation.gate.scan import Span

# Each search reads the whole translation. Past this many, a piece counts as lost.
_MOST_SEARCHES = 50
_LONGEST_LABEL = 80
_UNITS = (
    "sec second min minute hr hour day night wk week mo mon month quarter yr year annum user seat "
    "member person guest unit item piece each page or"
)
_ROUTE = rf"/(?!(?:{'|'.join(_UNITS.split())})s?\b)[a-z][a-z0-9_-]{{2,40}}+"
# Prose has look-alikes of these: "-s" as an ending, "/visit" as a unit, FILE_NAME to be replaced.
# A NUL stands for a piece of syntax.
_LIKELY_CODE = re.compile(
    r"(?:(?<![^\s\[(|'\"“‘])(?<!\d )"
    rf"(?:-(?![aeiouyAEIOUY] \w)[A-Za-z]|-[b-df-hj-np-tv-xz]{{2,4}}|(?<!\0 ){_ROUTE}"
    r"|(?:[a-z][\w.-]{0,40}+/){2,8}+|[a-z]{2,40}+(?:\.[a-z]{2,40}+){2,8}+"  # `a/b/`, `a.b.c`
    r"|\[(?:gallery|embed|playlist|[a-z]++(?:-[a-z0-9]++)++)\])"
    # What continues a flag or a path: `--color=always`, `/users/{id}/orders`, `%APPDATA%\Acme`
    rf"|(?<=\0)(?:=[a-z]{{2,40}}+|(?<=[/\0]\0){_ROUTE}|/\.[\w/.-]*\w|\\[A-Z][\w\\]++)"
    r"|(?<![\w\0/.)<-])(?:[a-z][a-z0-9]*+(?:_[a-z0-9]++)++|[A-Z][A-Z0-9]++(?:_[A-Z0-9]++)++"
    r"|[a-z]{2,}+(?:[A-Z][a-z]++)++|[A-Za-z]\w*+(?=\(\))))"
    r"(?![\w\0/'’-])",
    re.ASCII,
)
MAY_BE_CODE = re.compile(r"[_&/\\\[=]|\(\)|-(?<!\w-)\w|\.[a-z]{2}|[A-Z](?<=[a-z]{2}.)")
# `&Open` and `E&xit`, but not `R&D`, `AT&T` or `rock&roll`. GTK writes `_Open`.
_ACCESS_KEY = re.compile(r"(?<![^\s(])(?:[A-Z][a-z]{0,20}+(?=[&_][a-z]))?([&_])[A-Za-z]")


def check_literals(source: list[Span], target: list[Span]) -> Iterator[Finding]:
    """Check that the translation keeps each flag, path and the like. It may add some."""
    found = {span.text for span in target}
    wanted = (span.text for span in source if span.kind == "literal" and span.text not in found)
    if lost := _absent(wanted, "".join(span.text for span in target)):
        yield Finding("code", f"A program reads {listed(lost)}; keep it exactly as it is.")


def _absent(pieces: Iterable[str], text: str) -> list[str]:
    """The pieces that the text lacks as whole words, though an ending after `-` or `'` is fine."""
    distinct = list(dict.fromkeys(pieces))
    searched, unsearched = distinct[:_MOST_SEARCHES], distinct[_MOST_SEARCHES:]
    lost = [piece for piece in searched if piece not in text or not _as_word(piece).search(text)]
    return lost + unsearched


def _as_word(piece: str) -> re.Pattern[str]:
    """A pattern for the piece, where no ASCII letter or digit continues it."""
    before, after = (r"\b" if edge.isalnum() else "" for edge in (piece[0], piece[-1]))
    return re.compile(before + re.escape(piece) + after, re.ASCII)


def check_quoted_json(source: str, target: str) -> Iterator[Finding]:
    """The values of a JSON object inside a sentence may be translated; nothing else of it may."""
    if objects := json_text.objects_in(source):
        found = set(map(json_text.structure, json_text.objects_in(target)))
        if lost := [text for text in objects if json_text.structure(text) not in found]:
            yield broken_json(lost)


def broken_json(sources: list[str]) -> Finding:
    message = "stay valid JSON with the same keys; translate only the text in its values."
    return Finding("json", f"{listed(sources)} must {message}")


def doubts(source: str, target: str, whole_target: str) -> Iterator[Doubt]:
    """Doubt a lost access key (`&Open`) or a changed identifier (`user_id`).

    `source` and `target` are prose. An identifier may also move into the syntax of `whole_target`.
    """
    key = _ACCESS_KEY.search(source) if len(source) <= _LONGEST_LABEL else None
    if key:
        mark = key[1]
        if source.count(mark) == 1 and not re.search(rf"{mark}\w", target):
            message = f"The '{mark}' in {listed([source])} marks an access key, which is gone."
            yield Doubt("access_key", message.replace("\\x00", "…"))
    # A lone `in_progress` is a label to translate.
    if " " in source.strip() or source.startswith(("/", "[")):
        found = set(_LIKELY_CODE.findall(target))
        wanted = (piece for piece in _LIKELY_CODE.findall(source) if piece not in found)
        if lost := _absent(wanted, whole_target):
            yield Doubt("identifier", f"{listed(lost)} looks like code, but changed or is gone.")
