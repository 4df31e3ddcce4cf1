"""Apple's `.strings` files: `"key" = "text";` in a folder such as `de.lproj`."""

import codecs
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import (
    TextEdit,
    decode,
    join_surrogates,
    malformed,
    newline_of,
    non_blank,
    splice,
)
from glossline_cli.locales.formats.layouts import Layout, Located, Spelling, above, tag_of
from glossline_cli.locales.formats.notes import context

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_COMMENT = r"/\*(?s:.*?)\*/|//[^\r\n]*+"
_GAP = rf"(?>[\s\ufeff]++|{_COMMENT})*+"
_STRING = r""""(?:[^"\\]++|\\(?s:.))*+"|'(?:[^'\\]++|\\(?s:.))*+'|[\w$/:.-]++"""
# `"key" = "text"; // remark`. The text may be left out, and is then the key.
_ENTRY = re.compile(
    rf"(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;"
    r"(?P<remark>[ \t]*+(?://[^\r\n]*+|/\*(?:(?!\*/).)*+\*/(?=[ \t]*+\r?$)))?",
    re.MULTILINE,
)
_BETWEEN_ENTRIES = re.compile(_GAP)
_AT_MOST_ONE_LINE_BREAK = re.compile(r"[ \t\r]*+\n?[ \t]*+")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n[ \t]*\r?\n")
_COMMENTS = re.compile(_COMMENT)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPED = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_NO_NOTE = "No comment provided by engineer."


class _StringsEntry(NamedTuple):
    match: re.Match[str]
    line: int
    text: str
    comment: str  # the one just above, as it is written
    is_spaced: bool  # a blank line comes before it

    @property
    def note(self) -> str:
        comments = (self.comment, self.match["remark"] or "")
        text = " ".join(comment.strip("/* \t") for comment in comments)
        return " ".join(text.replace(_NO_NOTE, "").split())


class _StringsFile(NamedTuple):
    text: str
    encoding: str
    entries: dict[str, _StringsEntry]


def apple_tag(tag: str) -> str:
    """A new language as Xcode names it: with hyphens, and Chinese by its script."""
    tag = usual_case(tag.replace("_", "-"))
    return {"zh": "zh-Hans", "zh-CN": "zh-Hans", "zh-TW": "zh-Hant"}.get(tag, tag)


def locate(path: Path, likely: str) -> Located | None:
    """The layout of a file in `de.lproj` or `Base.lproj`. Base names no language."""
    folder, resources = path.parent.resolve(), above(path, 2)
    base = resources / "Base.lproj" / path.name
    layout = Layout(resources, "", f".lproj/{path.name}", Spelling(apple_tag), base)
    if folder.suffix != ".lproj" or not (folder.stem == "Base" or tag_of(folder.stem)):
        return None
    return Located(layout, tag_of(folder.stem) or "")


def read_strings(path: Path, data: bytes) -> ParsedFile:
    return ParsedFile(partial(StringsCatalog, _parse(path, data)), falls_back=False)


def _parse(path: Path, data: bytes) -> _StringsFile:
    """The file's entries. Where a key appears twice, the last one counts, as it does in the app."""
    encoding = _UTF_16.get(data[:2], "utf-8")
    text = decode(path, data, encoding)
    entries: dict[str, _StringsEntry] = {}
    position, line = 0, 1
    while True:
        between = _BETWEEN_ENTRIES.match(text, position)
        assert between is not None
        line += between[0].count("\n")
        if between.end() == len(text):
            return _StringsFile(text, encoding, entries)
        if not (match := _ENTRY.match(text, between.end())):
            raise malformed(path, line, 'this is not "key" = "text"; check its quotes and its ;')
        gap = between[0]
        notes = _COMMENTS.finditer(gap)
        above = [note[0] for note in notes if _AT_MOST_ONE_LINE_BREAK.fullmatch(gap, note.end())]
        is_spaced = position == 0 or bool(_BLANK_LINE.match(gap))
        value = _unquote(match["value"] or match["key"])
        key = _unquote(match["key"])
        entries[key] = _StringsEntry(match, line, value, "".join(above), is_spaced)
        position, line = match.end(), line + match[0].count("\n")


def _unquote(string: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        hexadecimal, octal, letter = escape.groups()
        if letter:
            return _CONTROLS.get(letter, letter)
        return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))

    is_quoted = string[0] in "\"'"  # A single word needs no quotes.
    return join_surrogates(_ESCAPE.sub(meaning, string[1:-1])) if is_quoted else string


class StringsCatalog(Catalog):
    def __init__(self, source: _StringsFile, target: TargetFile) -> None:
        self.source, self.target = source, _parse(target.path, target.data)
        self.encoding = self.target.encoding
        self.messages = []
        for key, original in source.entries.items():
            existing = self.target.entries.get(key)
            key_note = f"Key: {key}" if key != original.text else None
            if original.text.strip():
                self.messages.append(
                    CatalogMessage(
                        key=key,
                        group=key,
                        source=original.text,
                        context=context(original.note, key_note),
                        value=non_blank(existing.text) if existing else None,
                        line=existing.line if existing else 1,
                    )
                )

    def filled(self, texts: Mapping[str, str]) -> str:
        """Each new entry goes after the one that precedes it in the source, with its comment."""
        text = self.target.text
        newline = newline_of(text or self.source.text)
        edits: list[TextEdit] = []
        appended: list[str] = []
        previous: _StringsEntry | None = None
        for key, original in self.source.entries.items():
            existing = self.target.entries.get(key)
            previous = existing or previous
            if key not in texts:
                continue
            quoted = f'"{texts[key].translate(_ESCAPED)}"'
            if existing and existing.match["value"]:
                edits.append(TextEdit(*existing.match.span("value"), quoted))
            elif existing:  # It is only `"key";`.
                edits.append(TextEdit.insert(existing.match.end("key"), f" = {quoted}"))
            elif previous:
                entry = _new_entry(original, quoted, newline)
                edits.append(TextEdit.insert(previous.match.end(), entry))
            else:
                appended.append(_new_entry(original, quoted, newline))
        end, added = len(text.rstrip()), "".join(appended)
        if added and not end:  # A blank file needs no gap at its top.
            added = added.lstrip() + ("" if text else newline)
        return splice(text, [*edits, TextEdit.insert(end, added)])


def _new_entry(original: _StringsEntry, quoted: str, newline: str) -> str:
    gap = newline * 2 if original.is_spaced else newline
    lines = [*original.comment.splitlines(), f"{original.match['key']} = {quoted};"]
    return gap + newline.join(lines)
