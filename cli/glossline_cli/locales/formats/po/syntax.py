"""gettext entries with their place in the file. polib gives none, and re-wraps what it saves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polib

from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.file_text import decode, malformed

WIDTH = 79
LINE = re.compile(r"[^\n]*\n|[^\n]+")
# As many words as fit between two quotes, or else one long word.
_WRAPPED_LINE = re.compile(rf".{{1,{WIDTH - 2}}}(?:$|(?<= ))|[^ \n]+ ?", re.MULTILINE)
QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
# `msgid "text"`, or a line of only strings, which continues the statement above it.
STATEMENT = re.compile(
    rf"(msgctxt|msgid_plural|msgid|msgstr(?:\[[0-9]\])?)?\s*((?:{QUOTED}\s*)++)(?:#.*)?"
)
CHARSET = re.compile(rb'^"Content-Type:[^\n]*charset=(?!CHARSET)([\w-]+)', re.MULTILINE)
_HEADER = (None, "")  # The header is the entry with no context and an empty msgid.

Span = tuple[int, int]


@dataclass(slots=True)
class PoEntry:
    line: int
    end: int = 0
    obsolete: bool = False
    comments: list[tuple[Span, str]] = field(default_factory=list)
    strings: dict[str, str] = field(default_factory=dict)  # by keyword: msgid, msgstr[0], …
    spans: dict[str, Span] = field(default_factory=dict)

    @property
    def identity(self) -> tuple[str | None, str]:
        return self.strings.get("msgctxt"), self.strings["msgid"]

    @property
    def keywords(self) -> list[str]:
        """The keywords that hold its translations: `msgstr`, or `msgstr[0]` and so on."""
        return [keyword for keyword in self.strings if keyword.startswith("msgstr")]

    @property
    def flags(self) -> list[str]:
        return [flag.strip() for line in self.notes("#,") for flag in line.split(",")]

    def notes(self, prefix: str) -> list[str]:
        """The comments of one kind, such as `#.` for a developer's."""
        return [text[len(prefix) :].strip() for _, text in self.comments if text.startswith(prefix)]


@dataclass(frozen=True, slots=True)
class PoFile:
    path: Path
    text: str
    encoding: str
    header: PoEntry | None
    entries: list[PoEntry]

    def setting(self, name: str) -> str:
        text = self.header.strings.get("msgstr", "") if self.header else ""
        match = re.search(rf"^{name}:(.*)", text, re.MULTILINE | re.IGNORECASE)
        return match[1].strip() if match else ""


def parse_po(path: Path, data: bytes) -> PoFile:
    charset = CHARSET.search(data)
    encoding = charset[1].decode() if charset else "utf-8"
    text = decode(path, data, encoding)
    entries, seen = [], set()
    for entry in _entries(path, text):
        if "msgid" not in entry.strings or not entry.keywords:
            raise malformed(path, entry.line, "an entry needs a msgid and a msgstr; add them")
        if not entry.obsolete:
            is_plural = "msgid_plural" in entry.strings
            are_indexed = (keyword.startswith("msgstr[") for keyword in entry.keywords)
            if any(is_indexed != is_plural for is_indexed in are_indexed):
                raise malformed(path, entry.line, "use msgstr[0] with msgid_plural, and only there")
            if entry.identity in seen:
                raise malformed(path, entry.line, "this message is defined twice; run msguniq")
            seen.add(entry.identity)
        entries.append(entry)
    header = next((one for one in entries if one.identity == _HEADER and not one.obsolete), None)
    return PoFile(path, text, encoding, header, [entry for entry in entries if entry is not header])


def _entries(path: Path, text: str) -> Iterator[PoEntry]:
    """Each entry, obsolete ones too. After a msgstr, a comment or an id starts the next entry."""
    entry, keyword = PoEntry(line=1), ""  # the keyword of the statement that is being read
    parts: dict[str, list[str]] = {}  # the entry's quoted strings so far, by keyword

    def finished() -> PoEntry:
        entry.strings = {name: polib.unescape("".join(part)) for name, part in parts.items()}
        return entry

    start = len(BOM) if text.startswith(BOM) else 0
    for number, match in enumerate(LINE.finditer(text, start), 1):
        line = match[0].strip()
        obsolete = line.startswith("#~")
        if obsolete:  # `#~ msgid` is read as `msgid`, and `#~| msgid` as the comment `#| msgid`.
            line = line.replace("#~|", "#|", 1).removeprefix("#~").strip()
        if not line:
            continue
        if keyword.startswith("msgstr") and line.startswith(("#", "msgctxt", "msgid")):
            yield finished()
            entry, keyword, parts = PoEntry(number), "", {}
        if line.startswith("#"):
            entry.comments.append((match.span(), line))
            continue
        statement = STATEMENT.fullmatch(line)
        if statement:
            keyword = statement[1] or keyword
        repeats_keyword = statement and statement[1] in parts
        if not statement or not keyword or repeats_keyword:
            raise malformed(path, number, "not valid PO syntax; check its keyword and quotes")
        if not parts:
            entry.line = number
        entry.obsolete, entry.end = obsolete, match.end()
        statement_start, _ = entry.spans.get(keyword, match.span())
        entry.spans[keyword] = (statement_start, match.end())
        parts.setdefault(keyword, []).extend(re.findall(QUOTED, statement[2]))
    if parts:
        yield finished()


def write_statement(keyword: str, text: str, *, wrap: bool) -> str:
    """A keyword and its string, broken into lines much as gettext breaks them."""
    paragraphs = [polib.escape(paragraph) for paragraph in LINE.findall(text)]
    whole = f'{keyword} "{"".join(paragraphs)}"'
    if len(paragraphs) <= 1 and (not wrap or len(whole) <= WIDTH):
        return whole + "\n"
    lines = _WRAPPED_LINE.findall("\n".join(paragraphs)) if wrap else paragraphs
    return f'{keyword} ""\n' + "".join(f'"{line}"\n' for line in lines)
