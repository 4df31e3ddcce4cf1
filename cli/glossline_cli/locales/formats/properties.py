"""Java resource bundles: messages.properties, and messages_pt_BR.properties beside it."""

import glob
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Finding, Invalid
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import (
    TextEdit,
    malformed,
    newline_of,
    non_blank,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.layouts import POSIX, Naming
from glossline_cli.locales.formats.notes import comment_context, forbids_translation

_BREAK = r"(?:\r\n?|\n)"
_CONTINUATION = rf"\\{_BREAK}[ \t\f]*+"
_GAP = rf"(?:[ \t\f]|{_CONTINUATION})*+"
# One logical line: a comment, or `key = value`. A backslash continues it on the next line.
_LINE = re.compile(
    rf"\ufeff?{_GAP}(?:(?P<comment>[#!][^\r\n]*+)"
    rf"|(?P<key>(?:[^\\=: \t\f\r\n]|{_CONTINUATION}|\\.)*+)(?P<separator>{_GAP}[=:]?{_GAP})"
    rf"(?P<value>(?:[^\\\r\n]++|{_CONTINUATION}|\\.|\\\Z)*+))(?:{_BREAK}|\Z)"
)
_ESCAPE = re.compile(rf"{_CONTINUATION}|\\(u[0-9a-fA-F]{{4}}|.|\Z)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_ESCAPED = {"\\": "\\\\", " ": "\\ "} | {char: f"\\{name}" for name, char in _CONTROLS.items()}

ARGUMENT = re.compile(r"\{([0-9]++)[,}]")  # `{0}`, or the start of `{0,number}`
_STYLED_ARGUMENT = r"\{[0-9]++,(?:[^{}]|\{[^{}]*+\})*+\}"  # `{0,date,d MMMM}`
# Quoted braces, arguments and Bean Validation's `${n == 1 ? '' : 's'}` have quotes of their own.
_OWN_QUOTES = re.compile(
    rf"('')|'[{{}}]++'|\$\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}}|{_STYLED_ARGUMENT}"
)
_QUOTED_BRACE = re.compile(r"''|('[{}][^']*+')")
LONE_APOSTROPHE = Finding(
    "placeholder_syntax", "An apostrophe hides an argument from MessageFormat; write it twice ('')."
)

locate = Naming(POSIX, separator="_").locate


class Property(NamedTuple):
    key: str  # as it is written
    separator: str
    value: str
    start: int  # of the value
    end: int
    line: int
    comments: tuple[str, ...]


class PropertiesFile(NamedTuple):
    text: str
    is_utf8: bool
    entries: dict[str, Property]
    doubling: int  # of the texts without arguments: those that write `''`, less those with `'`


@lru_cache(maxsize=128)  # Each file of a bundle asks how the others are written.
def parse_properties(path: Path, data: bytes) -> PropertiesFile:
    if b"\0" in data:
        raise malformed(path, 1, "this is not UTF-8 or Latin-1 text; save it as UTF-8")
    try:
        text, is_utf8 = data.decode(), True
    except UnicodeError:  # Java reads any other bundle as Latin-1.
        text, is_utf8 = data.decode("latin-1"), False
    entries, line = {}, 1
    comments: list[str] = []
    for match in _LINE.finditer(text):
        if match["comment"]:
            comments.append(match["comment"])
        else:
            if key := match["key"]:
                try:
                    name, value = _unescape(key), _unescape(match["value"])
                except ValueError as error:
                    cause = r"a \u escape is not a whole character; write a backslash as \\"
                    raise malformed(path, line, cause) from error
                # As in Java, the last of two equal keys counts.
                entries[name] = Property(
                    key, match["separator"], value, *match.span("value"), line, tuple(comments)
                )
            comments = []
        line += match[0].count("\n") or match[0].count("\r")
    return PropertiesFile(text, is_utf8, entries, _doubling(entries.values(), with_arguments=False))


def _unescape(written: str) -> str:
    def character(match: re.Match[str]) -> str:
        name = match[1] or ""  # `u00e9` or `n`; nothing for a backslash that ends a line
        return chr(int(name[1:], 16)) if name.startswith("u") else _CONTROLS.get(name, name)

    # Java writes a character above U+FFFF as two escapes.
    return _ESCAPE.sub(character, written).encode("utf-16", "surrogatepass").decode("utf-16")


def escape(text: str, *, ascii_only: bool) -> str:
    """The text as a value. A space, `=` or `:` is escaped only at its start."""

    def written(char: re.Match[str]) -> str:
        if char[0] in "=:":
            return f"\\{char[0]}"
        units = char[0].encode("utf-16-be").hex(" ", 2).split()  # ["00e9"], or two for an emoji
        return _ESCAPED.get(char[0]) or "".join(f"\\u{unit}" for unit in units)

    special = r"[^ -~]" if ascii_only else r"[\x00-\x1f\x7f-\x9f]"
    return re.sub(rf"\A[ =:]|\\|{special}", written, text)


def apostrophe_style(value: str) -> int:
    """1 if the text doubles its apostrophes, -1 if it does not, and 0 if it has none."""
    prose = _OWN_QUOTES.sub(lambda match: match[1] or "", value)
    if "'" not in prose:
        return 0
    return -1 if "'" in prose.replace("''", "") else 1


def from_message_format(pattern: str) -> str:
    """The text as a reader sees it: `l''heure` is `l'heure`."""
    return _change_apostrophes(pattern, lambda text: text.replace("''", "'"), source_pattern="")


def to_message_format(text: str, source_pattern: str) -> str:
    """Double each apostrophe, except those that quote a brace as the source does: `'{'`."""
    return _change_apostrophes(text, lambda text: text.replace("'", "''"), source_pattern)


def _change_apostrophes(text: str, change: Callable[[str], str], source_pattern: str) -> str:
    """Apply `change` to the prose, but not to `{0,date,…}` or braces the source quotes: `'{'`."""

    def argument(written: str) -> str:
        # In `{0,date,d 'de' MMMM}`, they are the date pattern's own quotes.
        if not re.match(r"\{[0-9]++,\s*+choice", written):
            return written
        # Java formats a choice's branch twice if it holds an argument, so it is changed twice.
        branches = [change(part) if "{" in part else part for part in written[1:].split("|")]
        return "{" + "|".join(map(change, branches))

    kept = sorted(set(filter(None, _QUOTED_BRACE.findall(source_pattern))))
    syntax = "|".join([*map(re.escape, kept), _STYLED_ARGUMENT])
    parts = re.split(f"({syntax})", text)  # words, syntax, words, and so on
    parts[::2] = map(change, parts[::2])
    parts[1::2] = map(argument, parts[1::2])
    return "".join(parts)


def hidden_arguments(pattern: str) -> set[str]:
    """The arguments that MessageFormat prints as they stand, as it does `{0}` in `l'ami {0}`."""
    between_apostrophes = pattern.split("'")[1::2]
    return set(ARGUMENT.findall("".join(between_apostrophes)))


def is_catalog(path: Path) -> bool:
    """Whether it is named `messages` or has languages. application.properties is configuration."""
    located = locate(path, "en")
    return path.stem.lower().endswith("messages") or bool(located and located.layout.existing())


def read_properties(path: Path, data: bytes) -> ParsedFile:
    return ParsedFile(partial(PropertiesCatalog, parse_properties(path, data)))


class PropertiesCatalog(Catalog):
    def __init__(self, source: PropertiesFile, file: TargetFile) -> None:
        self.source, self.target = source, parse_properties(file.path, file.data)
        # This codec is Latin-1 with \uXXXX for other characters, so it refuses no translation.
        self.encoding = "utf-8" if self.target.is_utf8 else "raw_unicode_escape"
        # Spring runs only the texts that have arguments through MessageFormat. Other programs run
        # all texts, or none, and only doubled apostrophes show which. The -1 lets one text with
        # a lone apostrophe pass as a slip.
        self.formats_arguments = _doubling(source.entries.values(), with_arguments=True) >= -1
        self.bundle = []
        bundle_name = glob.escape(file.path.stem.partition("_")[0])
        for path in file.path.parent.glob(f"{bundle_name}*.properties"):
            with suppress(Invalid):  # A broken file is reported when its turn comes.
                self.bundle.append(parse_properties(path, read_bytes(path)))
        # If the source does not show it, the translations may.
        doubling = source.doubling or sum(other.doubling for other in self.bundle)
        self.formats_all = doubling > 0
        self.messages = [
            self._message(name, entry)
            for name, entry in source.entries.items()
            if entry.value.strip() and not forbids_translation(entry.comments)
        ]

    def _is_formatted(self, original: Property) -> bool:
        """Whether the program passes this text through MessageFormat."""
        by_default = self.formats_arguments if ARGUMENT.search(original.value) else self.formats_all
        doubles_apostrophes = apostrophe_style(original.value) > 0
        return by_default or doubles_apostrophes

    def _message(self, name: str, original: Property) -> CatalogMessage:
        existing = self.target.entries.get(name)
        source, flaw = original.value, None
        value = existing.value if existing else ""
        if self._is_formatted(original):
            if hidden_arguments(value) - hidden_arguments(source):
                flaw = LONE_APOSTROPHE
            source, value = from_message_format(source), from_message_format(value)
        return CatalogMessage(
            key=name,
            group=name,
            source=source,
            context=comment_context(name, original.comments),
            value=non_blank(value),
            line=existing.line if existing else 1,
            flaw=flaw,
        )

    def filled(self, texts: Mapping[str, str]) -> str:
        """The file with these texts. A new key follows its source's previous key, or is last."""
        text, ascii_only = self.target.text, self._is_ascii_only()
        example = self.target if self.target.entries else self.source
        newline = newline_of(example.text)
        usual = filter(_has_usual_separator, example.entries.values())
        separator = next((entry.separator for entry in usual), "=")
        edits: list[TextEdit] = []
        appended, previous = [], None
        for name, original in self.source.entries.items():
            existing = self.target.entries.get(name)
            previous = existing or previous
            if name not in texts:
                continue
            value = texts[name]
            if self._is_formatted(original):
                value = to_message_format(value, original.value)
            value = escape(value, ascii_only=ascii_only)
            if existing:
                written = value if existing.separator else f"={value}"
                edits.append(TextEdit(existing.start, existing.end, written))
                continue
            key = original.key
            if ascii_only:
                key = re.sub(r"[^\x00-\x7f]+", lambda run: escape(run[0], ascii_only=True), key)
            if previous and previous.end < len(text):
                edits.append(TextEdit.insert(previous.end, f"{newline}{key}{separator}{value}"))
            else:
                appended.append(f"{key}{separator}{value}{newline}")
        text = splice(text, edits)
        if not appended:
            return text
        return _with_last_line_ended(text, newline) + "".join(appended)

    def _is_ascii_only(self) -> bool:
        """Whether to write `é` as an escape. Yes, unless this file or a sibling has raw UTF-8."""
        if not self.target.text.isascii():
            return not self.target.is_utf8
        if "\\u" in self.target.text:
            return True
        return not any(other.is_utf8 and not other.text.isascii() for other in self.bundle)


def _with_last_line_ended(text: str, newline: str) -> str:
    if text.removeprefix(BOM) and not text.endswith(("\n", "\r")):
        text += newline
    # A backslash at the end of the file would continue into the next line.
    return text + newline if text.endswith(f"\\{newline}") else text


def _has_usual_separator(entry: Property) -> bool:
    """Whether its separator is one to imitate, such as `=` or ` = `, with no padding to align."""
    return bool(entry.value) and entry.separator.strip() in ("=", ":") and len(entry.separator) < 4


def _doubling(entries: Iterable[Property], *, with_arguments: bool) -> int:
    """Texts that write `''`, minus texts that write `'`, among those with (or without) a `{0}`."""
    texts = (entry.value for entry in entries)
    chosen = (text for text in texts if bool(ARGUMENT.search(text)) == with_arguments)
    return sum(map(apostrophe_style, chosen))
