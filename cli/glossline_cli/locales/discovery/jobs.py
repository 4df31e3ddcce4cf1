"""Finding the source catalogs in a folder or a glob, and the settings that apply to each."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from glossline.config.catalogs import CatalogConfig
from glossline.config.root import Config
from glossline.errors import Invalid
from glossline.text.languages import AUTO
from glossline_cli.locales.discovery.sources import USUAL_SOURCE, Source, open_source
from glossline_cli.locales.formats.catalog import Format, Holds, read_bytes
from glossline_cli.locales.formats.layouts import Layout, is_language, split_tag
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.formats.table import format_of, is_catalog

_SKIPPED_FOLDERS = {"node_modules", "site-packages", "vendor", "Pods", "build", "dist", "target"}

OnError = Callable[[Invalid], None]
"""Told of each file that cannot be used. Unless it raises, the other files go on."""


def fail(error: Invalid) -> None:
    raise error


@dataclass(frozen=True, slots=True)
class Job:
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

    def only(self, languages: Sequence[str]) -> "Job":
        return self.but(languages=tuple(languages))

    def but(self, **settings: Any) -> "Job":
        return replace(self, settings=self.settings.model_copy(update=settings))

    def for_file(self, path: Path) -> "Job | None":
        """This job in one language alone, if the file holds its translation into that language."""
        if path.suffix.lower() not in format_of(self.path).suffixes or self.is_own_target:
            return None
        layout, _ = _locate(self.path, self.settings.source_language or self.likely or USUAL_SOURCE)
        if self.settings.out:
            layout = Layout.of_pattern(self.settings.out.replace("{name}", self.path.name))
        if not layout or path.resolve() == self.path.resolve():
            return None
        layout = layout.named(self.settings.names)
        names = (n for n in layout.existing() if layout.path(n).resolve() == path.resolve())
        return next((self.only([layout.tag(name) or name]) for name in names), None)

    def open(self) -> Source:
        return open_source(self.path, self.settings, self.likely)

    def languages(self, source: Source) -> Sequence[str]:
        if not self.is_own_target:
            own = source.languages_within() if source.is_translation else ()
            existing = (*own, *self.existing, *source.existing_languages())
            if found := self.settings.languages or existing:
                return found
            # A translated README says nothing about the CHANGELOG beside it.
            return (not is_page(self.path) and _languages_beside(source)) or self.usual
        wanted = self.settings.languages
        [language] = source.languages_within()
        # With no template, the first of the translations serves as one for new languages.
        new = [tag for tag in wanted if source.is_first_without(tag)]
        is_wanted = not wanted or any(is_language(language, tag) for tag in wanted)
        return [language, *new] if is_wanted and language != source.language else new


def configured_jobs(config: Config, folder: Path, on_error: OnError) -> list[Job]:
    """The jobs that `catalogs` lists. The first entry that covers a file applies to it."""
    jobs: dict[Path, Job] = {}
    likely = USUAL_SOURCE if config.default_language == AUTO else config.default_language
    for entry in config.catalogs:
        language = entry.source_language or likely
        pattern = entry.path.replace("{lang}", entry.names.get(language, language))
        matches = [folder / pattern] if (folder / pattern).exists() else _matches(pattern, folder)
        settings = entry.model_copy(update={"out": entry.out and str(folder / entry.out)})
        found = find_jobs(matches, settings, language)
        if not found:
            problem = f"catalogs: {entry.path} holds no source catalog in {language}"
            on_error(Invalid("no_catalog", f"{problem}; check the path, or set `from`."))
        for job in found:
            jobs.setdefault(job.path.resolve(), job)
    usual = {tag: None for job in jobs.values() for tag in job.settings.languages or job.existing}
    return [replace(job, usual=tuple(usual)) for job in jobs.values()]


def _languages_beside(source: Source) -> Sequence[str]:
    """Those of en.yml for devise.en.yml, and those of values/strings.xml for values/arrays.xml."""
    if not (layout := source.layout):
        return ()
    if "/" in layout.rest:
        folders = {name: layout.path(name).parent for name in layout.names() if layout.tag(name)}
        # The source's side shows what a file is, since a translation may still be empty.
        is_text = cache(
            lambda name: (file := source.path.with_name(name)).is_file() and is_catalog(file)
        )
        names = [
            n for n, folder in folders.items() if any(is_text(f.name) for f in folder.glob("*"))
        ]
    else:
        stems = {path.stem for path in layout.folder.glob(f"*{layout.rest}")}
        own = source.own_language or ""
        # Only its source shows that how_to.json is no translation.
        names = [n for p, n in map(split_tag, sorted(stems)) if n and {p + own, p[:-1]} & stems]
    tags = (layout.tag(name) or name for name in names)
    return [tag for tag in tags if not is_language(tag, source.language)]


def _matches(pattern: str, folder: Path) -> list[Path]:
    anchor = Path(pattern).anchor
    found = sorted((folder / anchor).glob(pattern.removeprefix(anchor)))
    return [
        match
        for match in found
        if _SKIPPED_FOLDERS.isdisjoint(set(match.parts) - set((folder / pattern).parts))
        if match.is_dir() or is_catalog(match) or (is_page(match) and ".m" in Path(pattern).name)
    ]


def jobs_at(path: Path, settings: CatalogConfig, language: str) -> list[Job]:
    """The jobs of a folder or a source. For a translation, its source's, in its language alone."""
    if path.is_dir():
        return find_jobs([path], settings, language)
    read_bytes(path)
    jobs = find_jobs([path], settings, language)
    return [job.for_file(path) or job for job in jobs]


def find_jobs(paths: Sequence[Path], settings: CatalogConfig, language: str) -> list[Job]:
    """One job for each source among these files and folders, or behind a translation in them."""
    files = dict.fromkeys(file for path in paths for file in _files(path))
    jobs: list[Job] = []
    covered: set[Path] = set()
    # A template goes first, since its translations do not lead back to it.
    for file in sorted(files, key=lambda file: file.suffix.lower() != ".pot"):
        if file.resolve() not in covered and (found := _job(file, settings, language)):
            job, its_files = found
            if job.path.resolve() not in covered:
                jobs.append(job)
            covered.update(path.resolve() for path in its_files)
    # A namespace that no language has yet is wanted in the languages of its neighbours.
    by_folder: dict[tuple[Format, Path], dict[str, None]] = {}
    shared = [by_folder.setdefault(_family(job, language), {}) for job in jobs]
    for job, languages in zip(jobs, shared, strict=True):
        languages.update(dict.fromkeys(job.existing))
    pairs = zip(jobs, shared, strict=True)
    jobs = [replace(job, existing=tuple(languages)) for job, languages in pairs]
    return sorted(jobs, key=lambda job: job.path)


def _family(job: Job, language: str) -> tuple[Format, Path]:
    """Equal for the namespaces of one application: en/common.json and en/shop.json."""
    layout, _ = _locate(job.path, language)
    has_language_folder = layout is not None and "/" in layout.rest
    folder = layout.folder if layout and has_language_folder else job.path
    return format_of(job.path), folder


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in _SKIPPED_FOLDERS)
        yield from (Path(parent, name) for name in sorted(names))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        format_of(path)
        return [path]
    files = list(files_under(path))
    catalogs = list(filter(is_catalog, files))
    # Beside an application's catalogs, a page with no translation is a README or the like.
    return list(filter(is_page, files)) if all(map(is_page, catalogs)) else catalogs


def _locate(file: Path, language: str) -> tuple[Layout | None, str]:
    row = format_of(file)
    return (row.holds is not Holds.ALL and row.locate(file, language)) or (None, "")


def _job(file: Path, settings: CatalogConfig, language: str) -> tuple[Job, list[Path]] | None:
    """The job that a file belongs to, and all of that job's files."""
    holds = format_of(file).holds
    if holds is Holds.ALL:
        return Job(file, settings), [file]
    if settings.out:
        return Job(file, settings, likely=language), [file]
    layout, _ = _locate(file, language)
    layout = layout and layout.named(settings.names)
    if layout and (source := _source_path(layout, language, holds)):
        tags = tuple(layout.tags(but=source))
        job = Job(source, settings, tags, likely=None if language == USUAL_SOURCE else language)
        return job, [source, *map(layout.path, layout.existing())]
    if holds is Holds.PAIRS or (layout and _has_source_keys(file)):
        return Job(file, settings, is_own_target=True, likely=language), [file]
    return None


def _has_source_keys(file: Path) -> bool:
    try:
        return format_of(file).read(file, read_bytes(file)).has_source_keys
    except Invalid:
        return False


def _source_path(layout: Layout, language: str, holds: Holds) -> Path | None:
    """The source's file: the untagged one, or `en`, or the only English one, or `en-US`."""
    if layout.untagged and layout.untagged.is_file():
        return layout.untagged
    names = [name for name in layout.existing() if is_language(layout.tag(name) or name, language)]
    if (exact := layout.find(language)) in names:
        return layout.path(exact)
    if names and holds is Holds.TEXTS:
        return layout.path(min(names, key=lambda name: not name.upper().endswith("US")))
    return None
