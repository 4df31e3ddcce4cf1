"""Java resource bundles: messages.properties, and messages_pt_BR.properties beside it."""

import glob
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Invalid
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Edit,
    Target,
    TextSlot,
    comment_context,
    forbids_translation,
    newline_of,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.layouts import POSIX, Naming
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

LONE_APOSTROPHE = "An apostrophe hides an argument from MessageFormat; write it twice ('')."

WORDS_IN_CODE = "it has words inside ${…}, which a model may not change; translate it by hand"
_WORDS_IN_CODE = re.compile(r"\$\{[^{}?]*+\?[^{}']*+(?:''[^{}']*+)*+'[^{}']")

locate = Naming(POSIX, separator="_").locate


def is_catalog(path: Path) -> bool:
    """application.properties and its like are configuration."""
    located = locate(path, "en")
    return path.stem.lower().endswith("messages") or bool(located and located[0].existing())


def read_properties(path: Path, data: bytes) -> Document:
    return Document(partial(PropertiesCatalog, parse_properties(path, data)))


class PropertiesCatalog(Catalog):
    def __init__(self, source: PropertiesFile, file: Target) -> None:
        self.source, self.target = source, parse_properties(file.path, file.data)
        # This codec is Latin-1 with \uXXXX for other characters, so it refuses no translation.
        self.encoding = "utf-8" if self.target.is_utf8 else "raw_unicode_escape"
        # Spring runs only the texts that have arguments through MessageFormat. Other programs run
        # all texts, or none, and only their apostrophes show which. One lone apostrophe is a slip.
        self.formats_arguments = _doubling(source.entries.values(), with_arguments=True) >= -1
        bundle = f"{glob.escape(file.path.stem.partition('_')[0])}*.properties"
        self.habits = [_habits(read_bytes(path)) for path in file.path.parent.glob(bundle)]
        in_source = _doubling(source.entries.values(), with_arguments=False)
        self.formats_all = (in_source or sum(habits.doubling for habits in self.habits)) > 0
        self.slots = [
            self._slot(name, entry)
            for name, entry in source.entries.items()
            if entry.value.strip() and not forbids_translation(entry.comments)
        ]

    def _is_formatted(self, original: Property) -> bool:
        usual = self.formats_arguments if ARGUMENT.search(original.value) else self.formats_all
        return usual or apostrophe_style(original.value) > 0

    def _slot(self, name: str, original: Property) -> TextSlot:
        there = self.target.entries.get(name)
        source, value, flaw = original.value, there.value if there else "", None
        if self._is_formatted(original):
            if hidden_arguments(value) - hidden_arguments(source):
                flaw = LONE_APOSTROPHE
            source, value = from_message_format(source), from_message_format(value)
        has_words_in_code = bool(_WORDS_IN_CODE.search(source))
        return TextSlot(
            key=name,
            group=name,
            source=source,
            context=comment_context(name, original.comments),
            value=value if value.strip() else None,
            line=there.line if there else 1,
            obstacle=WORDS_IN_CODE if has_words_in_code and not value.strip() else None,
            is_adaptable=has_words_in_code,
            flaw=flaw,
        )

    def filled(self, texts: Mapping[str, str]) -> str:
        """Each missing key goes after the one that precedes it in the source, or else last."""
        text, ascii_only = self.target.text, self._is_ascii_only()
        model = self.target if self.target.entries else self.source
        newline = newline_of(model.text)
        separator = next((e.separator for e in model.entries.values() if _is_usual(e)), "=")
        edits: list[Edit] = []
        last, previous = [], None
        for name, original in self.source.entries.items():
            there = self.target.entries.get(name)
            previous = there or previous
            if name not in texts:
                continue
            value = texts[name]
            if self._is_formatted(original):
                value = to_message_format(value, original.value)
            value = escape(value, ascii_only=ascii_only)
            if there:
                edits.append((there.start, there.end, value if there.separator else f"={value}"))
                continue
            key = original.key
            if not key.isascii() and ascii_only:
                key = "".join(c if c.isascii() else escape(c, ascii_only=True) for c in key)
            if previous and previous.end < len(text):
                edits.append((previous.end, previous.end, f"{newline}{key}{separator}{value}"))
            else:
                last.append(f"{key}{separator}{value}{newline}")
        text = splice(text, edits)
        if last and text.removeprefix(BOM):
            text += newline * (not text.endswith(("\n", "\r")))
            # A backslash at the end of the file would continue into the first new line.
            text += newline * text.endswith(f"\\{newline}")
        return text + "".join(last)

    def _is_ascii_only(self) -> bool:
        """Escapes work in every Java, so UTF-8 is written only where the project already has it."""
        if not self.target.text.isascii():
            return not self.target.is_utf8
        if "\\u" in self.target.text:
            return True
        return not any(habits.writes_utf8 for habits in self.habits)


class _Habits(NamedTuple):
    doubling: int = 0
    writes_utf8: bool = False


@lru_cache(maxsize=128)
def _habits(data: bytes) -> _Habits:
    """How one file of the bundle is written. A broken file is reported when its turn comes."""
    try:
        file = parse_properties(Path(), data)
    except Invalid:
        return _Habits()
    doubling = _doubling(file.entries.values(), with_arguments=False)
    return _Habits(doubling, file.is_utf8 and not file.text.isascii())


def _is_usual(entry: Property) -> bool:
    return bool(entry.value) and entry.separator.strip() in ("=", ":") and len(entry.separator) < 4


def _doubling(entries: Iterable[Property], *, with_arguments: bool) -> int:
    """How many more of these texts have doubled apostrophes than have only lone ones."""
    values = (e.value for e in entries if bool(ARGUMENT.search(e.value)) == with_arguments)
    return sum(map(apostrophe_style, values))
