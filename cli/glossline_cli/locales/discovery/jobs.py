"""Finding the source catalogs in a folder or a glob, and the settings that apply to each."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glossline.config.catalogs import CatalogConfig
from glossline.config.root import Config
from glossline.errors import Invalid
from glossline.text.languages import AUTO
from glossline.text.lookups import grouped
from glossline_cli.locales.discovery.sources import USUAL_SOURCE, Source, open_source
from glossline_cli.locales.formats.catalog import CatalogFormat, Holds
from glossline_cli.locales.formats.file_text import read_bytes
from glossline_cli.locales.formats.layouts import Layout, is_language
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.formats.table import format_of, is_catalog

_SKIPPED_FOLDERS = {"node_modules", "site-packages", "vendor", "Pods", "build", "dist", "target"}

OnError = Callable[[Invalid], None]
"""Told of each file that cannot be used. Unless it raises, the other files go on."""


def fail(error: Invalid) -> None:
    raise error


@dataclass(frozen=True, slots=True)
class CatalogJob:
    """A source catalog, with the settings that apply to it."""

    path: Path
    settings: CatalogConfig
    existing: tuple[str, ...] = ()
    """The languages that it has files for."""
    usual: tuple[str, ...] = ()
    """The languages of the project's other catalogs, which it gets if it has none."""
    is_own_target: bool = False
    """It is a translation that carries its sources, such as a de.po with no template."""
    likely: str | None = None
    """The source language that it was found by. `from` overrides it."""

    def only(self, languages: Sequence[str]) -> "CatalogJob":
        return self.with_settings(languages=tuple(languages))

    def with_settings(self, **settings: Any) -> "CatalogJob":
        return replace(self, settings=self.settings.model_copy(update=settings))

    def for_file(self, path: Path) -> "CatalogJob | None":
        """If `path` is one of this job's translations, the job narrowed to that language."""
        if path.suffix.lower() not in format_of(self.path).suffixes or self.is_own_target:
            return None
        layout = _layout_of(self.path, self.settings.source_language or self.likely or USUAL_SOURCE)
        if self.settings.out:
            layout = Layout.of_pattern(self.settings.out.replace("{name}", self.path.name))
        if not layout or path.resolve() == self.path.resolve():
            return None
        layout = layout.named(self.settings.names)
        for name in layout.existing():
            if layout.path(name).resolve() == path.resolve():
                return self.only([layout.tag(name) or name])
        return None

    def open(self) -> Source:
        return open_source(self.path, self.settings, self.likely)

    def languages(self, source: Source) -> Sequence[str]:
        """The target languages: the configured ones, else those with files, else nearby ones."""
        if self.is_own_target:
            return self._languages_without_template(source)
        own = [source.translated_into()] if source.is_translation else []
        existing = (*own, *self.existing, *source.existing_languages())
        if languages := self.settings.languages or existing:
            return languages
        if is_page(self.path):
            return self.usual  # A translated README says nothing about the CHANGELOG beside it.
        return _languages_beside(source) or self.usual

    def _languages_without_template(self, source: Source) -> list[str]:
        """For a de.po with no .pot: `de`. The first of its sibling files adds the new languages."""
        wanted = self.settings.languages
        language = source.translated_into()
        new = [tag for tag in wanted if source.is_first_without(tag)]
        is_wanted = not wanted or any(is_language(language, tag) for tag in wanted)
        if is_wanted and language != source.language:
            return [language, *new]
        return new


def configured_jobs(config: Config, folder: Path, on_error: OnError) -> list[CatalogJob]:
    """The jobs that `catalogs` lists. The first entry that covers a file applies to it."""
    jobs: dict[Path, CatalogJob] = {}
    likely = USUAL_SOURCE if config.default_language == AUTO else config.default_language
    for entry in config.catalogs:
        language = entry.source_language or likely
        pattern = entry.path.replace("{lang}", entry.names.get(language, language))
        matches = [folder / pattern] if (folder / pattern).exists() else _matches(pattern, folder)
        out = str(folder / entry.out) if entry.out else entry.out
        settings = entry.model_copy(update={"out": out})
        its_jobs = find_jobs(matches, settings, language)
        if not its_jobs:
            problem = f"catalogs: {entry.path} holds no source catalog in {language}"
            on_error(Invalid("no_catalog", f"{problem}; check the path, or set `from`."))
        for job in its_jobs:
            jobs.setdefault(job.path.resolve(), job)
    tags = (tag for job in jobs.values() for tag in job.settings.languages or job.existing)
    usual = tuple(dict.fromkeys(tags))
    return [replace(job, usual=usual) for job in jobs.values()]


def _languages_beside(source: Source) -> list[str]:
    """The languages of the catalogs beside a source: those of en.yml for devise.en.yml."""
    nearby = source.layout.names_nearby() if source.layout else []
    if all(is_language(name, source.language) for name in nearby):
        return []
    catalogs = filter(is_catalog, sorted(source.path.parent.glob(f"*{source.path.suffix}")))
    layouts = filter(None, (_layout_of(file, source.language) for file in catalogs))
    tags = (tag for layout in layouts for tag in layout.named(source.settings.names).tags())
    return [tag for tag in dict.fromkeys(tags) if not is_language(tag, source.language)]


def _matches(pattern: str, folder: Path) -> list[Path]:
    """The folders and catalogs that match a glob. `_SKIPPED_FOLDERS` count only if named in it."""
    anchor = Path(pattern).anchor  # `/` in an absolute pattern, which `glob` would refuse
    skipped = _SKIPPED_FOLDERS - set((folder / pattern).parts)
    asks_for_pages = ".m" in Path(pattern).name  # as `*.md` and `*.mdx` do
    matches = sorted((folder / anchor).glob(pattern.removeprefix(anchor)))
    matches = [path for path in matches if skipped.isdisjoint(path.parts)]
    return [
        path
        for path in matches
        if path.is_dir() or is_catalog(path) or (asks_for_pages and is_page(path))
    ]


def find_jobs(paths: Sequence[Path], settings: CatalogConfig, language: str) -> list[CatalogJob]:
    """One job for each source among these files and folders. de.json leads to its en.json."""
    files = dict.fromkeys(file for path in paths for file in _files(path))
    jobs: list[CatalogJob] = []
    covered: set[Path] = set()
    # A template goes first, since its translations do not lead back to it.
    for file in sorted(files, key=lambda file: file.suffix.lower() != ".pot"):
        if file.resolve() in covered:
            continue
        job, its_files = _job(file, settings, language)
        if job and job.path.resolve() not in covered:
            jobs.append(job)
        covered.update(path.resolve() for path in its_files)
    # A namespace that no language has yet is wanted in the languages of its neighbours.
    with_languages = []
    for family in grouped((_family(job, language), job) for job in jobs).values():
        tags = tuple(dict.fromkeys(tag for job in family for tag in job.existing))
        with_languages += [replace(job, existing=tags) for job in family]
    return sorted(with_languages, key=lambda job: job.path)


def _family(job: CatalogJob, language: str) -> tuple[CatalogFormat, Path]:
    """A key that groups sibling catalogs, such as en/common.json and en/shop.json."""
    layout = _layout_of(job.path, language)
    folder = layout.folder if layout and layout.has_language_folders else job.path
    return format_of(job.path), folder


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in set(folders) - _SKIPPED_FOLDERS if name[0] != ".")
        yield from (Path(parent, name) for name in sorted(names))


def _files(path: Path) -> list[Path]:
    """The file itself, or a folder's catalogs, or all its Markdown pages if it has only those."""
    if not path.is_dir():
        format_of(path)  # It refuses a file that is no catalog.
        return [path]
    files = list(files_under(path))
    catalogs = list(filter(is_catalog, files))
    if all(map(is_page, catalogs)):
        return list(filter(is_page, files))
    # Beside an application's catalogs, a page with no translation is a README or the like.
    return catalogs


def _layout_of(file: Path, language: str) -> Layout | None:
    located = format_of(file).locate(file, language)
    return located.layout if located else None


def _job(
    file: Path, settings: CatalogConfig, language: str
) -> tuple[CatalogJob | None, list[Path]]:
    """The job that a file belongs to, if any, and all of that job's files."""
    holds = format_of(file).holds
    if holds is Holds.ALL:
        return CatalogJob(file, settings), [file]
    if settings.out:
        return CatalogJob(file, settings, likely=language), [file]
    if layout := _layout_of(file, language):
        layout = layout.named(settings.names)
        if source := _source_path(layout, language, holds):
            likely = None if language == USUAL_SOURCE else language
            job = CatalogJob(source, settings, tuple(layout.tags(but=source)), likely=likely)
            return job, [source, *map(layout.path, layout.existing())]
    # With no source beside it, a file that carries its source texts is its own source.
    if holds is Holds.PAIRS or (layout and _has_source_keys(file)):
        return CatalogJob(file, settings, is_own_target=True, likely=language), [file]
    return None, []


def _has_source_keys(file: Path) -> bool:
    try:
        return format_of(file).read(file, read_bytes(file)).has_source_keys
    except Invalid:
        return False


def _source_path(layout: Layout, language: str, holds: Holds) -> Path | None:
    """The source file: the one with no tag, else `en`, else a regional one, preferring `en-US`."""
    if layout.untagged and layout.untagged.is_file():
        return layout.untagged
    names = [name for name in layout.existing() if is_language(layout.tag(name) or name, language)]
    exact = layout.find(language)
    if exact in names:
        return layout.path(exact)
    if names and holds is Holds.TEXTS:
        return layout.path(max(names, key=lambda name: name.upper().endswith("US")))
    return None
