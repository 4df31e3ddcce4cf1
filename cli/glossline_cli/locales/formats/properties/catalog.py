"""Java resource bundles: messages.properties, and messages_pt_BR.properties beside it."""

import glob
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Finding, Invalid
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import (
    TextEdit,
    newline_of,
    non_blank,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.layouts import POSIX, Naming
from glossline_cli.locales.formats.notes import comment_context, forbids_translation
from glossline_cli.locales.formats.properties.syntax import (
    ARGUMENT,
    PropertiesFile,
    Property,
    apostrophe_style,
    escape,
    from_message_format,
    hidden_arguments,
    parse_properties,
    to_message_format,
)

LONE_APOSTROPHE = Finding(
    "placeholder_syntax", "An apostrophe hides an argument from MessageFormat; write it twice ('')."
)

locate = Naming(POSIX, separator="_").locate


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
        # all texts, or none, and only their apostrophes show which. One text with a lone
        # apostrophe, a count of -1, is taken for a slip.
        self.formats_arguments = _doubling(source.entries.values(), with_arguments=True) >= -1
        bundle = f"{glob.escape(file.path.stem.partition('_')[0])}*.properties"
        self.styles = [_file_style(read_bytes(path)) for path in file.path.parent.glob(bundle)]
        doubling = _doubling(source.entries.values(), with_arguments=False)
        if doubling == 0:  # The source does not show it, so ask the translations.
            doubling = sum(style.doubling for style in self.styles)
        self.formats_all = doubling > 0
        self.messages = [
            self._message(name, entry)
            for name, entry in source.entries.items()
            if entry.value.strip() and not forbids_translation(entry.comments)
        ]

    def _is_formatted(self, original: Property) -> bool:
        """Whether the program passes this text through MessageFormat."""
        usual = self.formats_arguments if ARGUMENT.search(original.value) else self.formats_all
        doubles_apostrophes = apostrophe_style(original.value) > 0
        return usual or doubles_apostrophes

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
        """Each missing key goes after the one that precedes it in the source, or else last."""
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
        """Whether to write escapes. They work in every Java, so UTF-8 needs a file that has it."""
        if not self.target.text.isascii():
            return not self.target.is_utf8
        if "\\u" in self.target.text:
            return True
        return not any(style.writes_utf8 for style in self.styles)


def _with_last_line_ended(text: str, newline: str) -> str:
    if text.removeprefix(BOM) and not text.endswith(("\n", "\r")):
        text += newline
    # A backslash at the end of the file would continue into the next line.
    return text + newline if text.endswith(f"\\{newline}") else text


class _FileStyle(NamedTuple):
    doubling: int = 0  # as `_doubling` counts it, for texts without arguments
    writes_utf8: bool = False


@lru_cache(maxsize=128)
def _file_style(data: bytes) -> _FileStyle:
    """How one file of the bundle is written. A broken file is reported when its turn comes."""
    try:
        file = parse_properties(Path(), data)
    except Invalid:
        return _FileStyle()
    doubling = _doubling(file.entries.values(), with_arguments=False)
    return _FileStyle(doubling, file.is_utf8 and not file.text.isascii())


def _has_usual_separator(entry: Property) -> bool:
    """Whether its separator is one to imitate, such as `=` or ` = `, with no padding to align."""
    return bool(entry.value) and entry.separator.strip() in ("=", ":") and len(entry.separator) < 4


def _doubling(entries: Iterable[Property], *, with_arguments: bool) -> int:
    """How many more of these texts have doubled apostrophes than have only lone ones."""
    texts = (entry.value for entry in entries)
    chosen = (text for text in texts if bool(ARGUMENT.search(text)) == with_arguments)
    return sum(map(apostrophe_style, chosen))
