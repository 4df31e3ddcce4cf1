"""A source catalog of any format, and its translations in other languages' catalogs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from glossline.config.catalogs import CatalogConfig
from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogFormat,
    Holds,
    ParsedFile,
    TargetFile,
)
from glossline_cli.locales.formats.file_text import read_bytes
from glossline_cli.locales.formats.layouts import PLAIN, Layout, is_language
from glossline_cli.locales.formats.table import format_of

# gettext's convention for a msgid, and the usual source of the other formats.
USUAL_SOURCE = "en"


class Source(NamedTuple):
    """A source catalog that has been read, with its language and the layout of its targets."""

    path: Path
    format: CatalogFormat
    document: ParsedFile
    language: str  # of the texts to translate
    own_language: str | None  # of the file: de.po has English texts to translate
    layout: Layout | None
    settings: CatalogConfig
    is_assumed: bool = False  # neither the user, the file nor its path has named `language`

    @property
    def carries_sources(self) -> bool:
        """Whether each translation of it holds the source texts too, as a PO file does."""
        return self.format.holds is Holds.PAIRS or self.document.has_source_keys

    @property
    def is_translation(self) -> bool:
        """Whether it is itself a translation, as de.po is. Its own gaps are then filled too."""
        own = self.own_language
        return bool(own and self.carries_sources and not is_language(own, self.language))

    def catalog(self, path: Path, data: bytes, language: str) -> Catalog:
        fuzzy, attributes = self.settings.fuzzy, self.settings.attributes
        target = TargetFile(path, data, language, self.language, fuzzy, attributes)
        return self.document.catalog(target)

    def translated_into(self) -> str:
        """The language of the translations in this very file."""
        if not self.own_language:
            fix = "add a Language line to its header"
            raise Invalid("no_language", f"{self.path} names no language; {fix}.")
        return self.own_language

    def is_first_without(self, language: str) -> bool:
        """Whether this file is to start a new language: none has it, and this one sorts first."""
        if not self.layout:
            return False
        names = self.layout.existing()
        has_it = any(is_language(tag, language) for tag in self.layout.tags())
        is_first = bool(names) and self.layout.path(names[0]) == self.path
        return is_first and not has_it

    def existing_languages(self) -> Sequence[str]:
        return self.layout.tags(but=self.path) if self.layout else self.document.languages

    def lock_name(self, path: Path, language: str, folder: Path) -> str:
        """What the lock file in `folder` calls this language's catalog."""
        name = Path(os.path.relpath(path, folder)).as_posix()
        tag = usual_case(language.replace("_", "-"))
        return f"{name} ({tag})" if self.format.holds is Holds.ALL else name


def checked_tag(tag: str, option: str) -> str:
    try:
        parse_language(tag)
    except ValueError as error:
        raise Invalid("bad_language", f"{option}: {error}.") from error
    return tag


def open_source(path: Path, settings: CatalogConfig, likely: str | None) -> Source:
    """Read a source. Its language comes from `from`, else `likely`, its content or its path."""
    file_format = format_of(path)
    document = file_format.read(path, read_bytes(path))
    language = settings.source_language or likely or document.source_language
    if file_format.holds is Holds.ALL:
        # The file holds every language, so it has no language of its own, and no layout.
        return Source(path, file_format, document, language or USUAL_SOURCE, None, None, settings)
    declared = next(iter(document.languages), None)
    located = file_format.locate(path, declared or language or USUAL_SOURCE)
    layout = located.layout if located else None
    in_path = located.layout.tag(located.name) if located and located.name else None
    own = in_path or declared  # the file's own language: `de` for de.po, whose sources are English
    if not language:
        is_untagged = located is not None and not located.name  # as values/strings.xml is
        language = USUAL_SOURCE if file_format.holds is Holds.PAIRS or is_untagged else own
    if not language:
        raise Invalid("no_language", f"{path}: its path names no language; give one with --from.")
    if pattern := settings.out:
        if "{lang}" not in pattern:
            raise Invalid("bad_pattern", f"--out {pattern} names no language; put {{lang}} in it.")
        spelling = layout.spelling if layout else PLAIN
        layout = Layout.of_pattern(pattern.replace("{name}", path.name), spelling)
    if layout:
        layout = layout.named(settings.names)
    is_named = settings.source_language or document.source_language or is_language(own, language)
    is_assumed = not is_named
    return Source(path, file_format, document, language, own, layout, settings, is_assumed)
