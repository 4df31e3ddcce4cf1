"""Java's .properties files with the place of each value, and MessageFormat's apostrophes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from glossline_cli.locales.formats.file_text import malformed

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


@dataclass(frozen=True, slots=True)
class Property:
    key: str  # as it is written
    separator: str
    value: str
    start: int  # of the value
    end: int
    line: int
    comments: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PropertiesFile:
    text: str
    is_utf8: bool
    entries: dict[str, Property]


def _decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether it is UTF-8. Java reads any other bundle as Latin-1."""
    try:
        return data.decode(), True
    except UnicodeError:
        return data.decode("latin-1"), False


def parse_properties(path: Path, data: bytes) -> PropertiesFile:
    if b"\0" in data:
        raise malformed(path, 1, "this is not UTF-8 or Latin-1 text; save it as UTF-8")
    text, is_utf8 = _decode(data)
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
    return PropertiesFile(text, is_utf8, entries)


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
    """Apply `change` to the words, but not to arguments, or braces that the source quotes."""

    def argument(written: str) -> str:
        # In `{0,date,d 'de' MMMM}`, they are the date pattern's own quotes.
        if not re.match(r"\{[0-9]++,\s*+choice", written):
            return written
        # A branch that holds an argument is formatted twice.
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
