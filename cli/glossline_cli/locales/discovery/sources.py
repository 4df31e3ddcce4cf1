"""A source catalog of any format, and its translations in other languages' catalogs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glossline.config.catalogs import CatalogConfig
from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Format,
    Holds,
    Target,
    read_bytes,
)
from glossline_cli.locales.formats.layouts import PLAIN, Layout, is_language
from glossline_cli.locales.formats.table import format_of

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
    settings: CatalogConfig
    is_assumed: bool = False  # neither the user, the file nor its path has named `language`

    @property
    def carries_sources(self) -> bool:
        return self.format.holds is Holds.PAIRS or self.document.has_source_keys

    @property
    def hides_new_texts(self) -> bool:
        return self.settings.fuzzy and self.document.has_fuzzy_flag

    @property
    def is_translation(self) -> bool:
        """As de.po is, whose own gaps are filled too."""
        own = self.own_language
        return bool(own and self.carries_sources and not is_language(own, self.language))

    def catalog(self, path: Path, data: bytes, language: str) -> Catalog:
        return self.document.catalog(
            Target(path, data, language, self.language, self.settings.fuzzy)
        )

    def languages_within(self) -> Sequence[str]:
        """The languages of the translations in this very file."""
        if self.format.holds is Holds.ALL:
            return self.document.languages
        if not self.own_language:
            fix = "add a Language line to its header"
            raise Invalid("no_language", f"{self.path} names no language; {fix}.")
        return [self.own_language]

    def is_first_without(self, language: str) -> bool:
        """Whether no file has the language yet, and this file is the first of its neighbours."""
        if not self.layout:
            return False
        names = self.layout.existing()
        has_it = any(is_language(tag, language) for tag in self.layout.tags())
        return not has_it and [self.layout.path(name) for name in names[:1]] == [self.path]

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
        raise Invalid(
            "bad_language", f"{option}: {tag!r} is not a language tag; write one such as pt-BR."
        ) from error
    return tag


def open_source(path: Path, settings: CatalogConfig, likely: str | None) -> Source:
    row = format_of(path)
    document = row.read(path, read_bytes(path))
    language = settings.source_language or likely or document.source_language
    if row.holds is Holds.ALL:
        return Source(path, row, document, language or USUAL_SOURCE, None, None, settings)
    declared = next(iter(document.languages), None)
    layout, name = row.locate(path, declared or language or USUAL_SOURCE) or (None, "")
    own = (layout.tag(name) if layout and name else None) or declared
    if row.holds is Holds.PAIRS or (layout and not name):
        language = language or USUAL_SOURCE
    if not (language := language or own):
        raise Invalid("no_language", f"{path}: its path names no language; give one with --from.")
    if pattern := settings.out:
        if "{lang}" not in pattern:
            raise Invalid("bad_pattern", f"--out {pattern} names no language; put {{lang}} in it.")
        spelling = layout.spelling if layout else PLAIN
        layout = Layout.of_pattern(pattern.replace("{name}", path.name), spelling)
    layout = layout and layout.named(settings.names)
    is_named = settings.source_language or document.source_language or is_language(own, language)
    return Source(path, row, document, language, own, layout, settings, not is_named)
