"""A source catalog of any format, and its translations in other languages' catalogs."""

import os
from dataclasses import dataclass
from pathlib import Path

from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline_cli.catalogs.formats import format_of
from glossline_cli.catalogs.layouts import PLAIN, Layout
from glossline_cli.catalogs.slots import Catalog, Document, Format, Holds, Target, read_bytes
from glossline_cli.files.columns import usual_case

# gettext's convention for a msgid, and the usual source of the other formats.
USUAL_SOURCE = "en"


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    format: Format
    document: Document
    language: str  # of the texts to translate
    own_language: str | None  # of the file: de.po has English texts to translate
    layout: Layout | None

    def catalog(self, path: Path, data: bytes, language: str) -> Catalog:
        return self.document.catalog(Target(path, data, language, self.language))

    def layout_for(self, pattern: str | None) -> Layout | None:
        if pattern is None:
            return self.layout
        return Layout.of_pattern(pattern, self.layout.spelling if self.layout else PLAIN)

    def lock_name(self, path: Path, language: str, folder: Path) -> str:
        """What the lock file in `folder` calls this language's catalog."""
        name = Path(os.path.relpath(path, folder)).as_posix()
        return (
            f"{name} ({usual_case(language.replace('_', '-'))})"
            if self.format.holds is Holds.ALL
            else name
        )


def checked_tag(tag: str, option: str) -> str:
    try:
        parse_language(tag)
    except ValueError as error:
        raise Invalid(
            "bad_language", f"{option}: {tag!r} is not a language tag; write one such as pt-BR."
        ) from error
    return tag


def same_code(one: str, other: str) -> bool:
    return parse_language(one).code == parse_language(other).code


def open_source(path: Path, language: str | None) -> Source:
    row = format_of(path)
    document = row.read(path, read_bytes(path))
    language = language or document.source_language
    if row.holds is Holds.ALL:
        return Source(path, row, document, language or USUAL_SOURCE, None, None)
    declared = next(iter(document.languages), None)
    layout, name = row.locate(path, declared or language or USUAL_SOURCE) or (None, "")
    own = (layout.tag(name) if layout and name else None) or declared
    if row.holds is Holds.PAIRS or (layout and not name):
        language = language or USUAL_SOURCE
    if not (language := language or own):
        raise Invalid("no_language", f"{path}: its path names no language; give one with --from.")
    return Source(path, row, document, language, own, layout)
