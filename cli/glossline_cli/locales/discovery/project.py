"""Which catalogs a command works on: those that it names, or those of `glossline.yaml`."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glossline.config.catalogs import CatalogConfig
from glossline.config.root import Config
from glossline.errors import Invalid
from glossline.local.configuration import load_config
from glossline.local.folder import DEFAULT_CONFIG
from glossline.text.languages import parse_language
from glossline.text.lookups import grouped
from glossline_cli.locales.discovery.jobs import CatalogJob, configured_jobs, files_under, find_jobs
from glossline_cli.locales.discovery.sources import USUAL_SOURCE, Source, checked_tag
from glossline_cli.locales.formats.catalog import Holds
from glossline_cli.locales.formats.file_text import read_bytes, read_existing
from glossline_cli.locales.formats.libraries import LIBRARIES
from glossline_cli.locales.formats.pages.layouts import is_page, pages_folder
from glossline_cli.locales.formats.table import format_of

_MANIFESTS = ("package.json", "composer.json", "Gemfile")


@dataclass(slots=True)
class Project:
    config: Config | None
    folder: Path
    errors: list[Invalid] = field(default_factory=list)
    """Why some files could not be used. The others go on."""

    @classmethod
    def open(cls, path: Path | None, type_name: str | None) -> "Project":
        """The project of the named configuration, of this folder's, or of a parent folder's."""
        if path or DEFAULT_CONFIG.exists():
            path = path or DEFAULT_CONFIG
            return cls(load_config(path), path.parent)
        if above := _config_above():
            config = load_config(above)
            if config.catalogs:
                return cls(config, above.parent)
        # `--type` needs a configuration, so `load_config` then reports that there is none.
        return cls(load_config(DEFAULT_CONFIG) if type_name else None, DEFAULT_CONFIG.parent)

    def note(self, error: Invalid) -> None:
        """Keep an error for the report, once: several languages may share a damaged file."""
        if all(error.message != known.message for known in self.errors):
            self.errors.append(error)

    def jobs(
        self, path: Path | None, language: str | None, out: str | None = None, *, is_source: bool
    ) -> list[CatalogJob]:
        """The jobs at `path`, or all configured ones. `is_source` takes a file as the source."""
        if language:
            checked_tag(language, "--from")
        if path is None:
            if not (self.config and self.config.catalogs):
                fix = f"list `catalogs` in {DEFAULT_CONFIG}, as `glossline init` does"
                raise Invalid("usage", f"name a catalog or a folder, or {fix}.")
            if language or out:
                raise Invalid("usage", "--from and --out go with a catalog, which is missing.")
            return configured_jobs(self.config, self.folder, self.note)
        listed = configured_jobs(self.config, self.folder, lambda _: None) if self.config else []
        options = {"source_language": language, "out": out}
        overrides = {name: value for name, value in options.items() if value}
        within = [job for job in listed if job.path.resolve().is_relative_to(path.resolve())]
        unlisted_settings = CatalogConfig(path=str(path)).model_copy(update=overrides)
        if is_source and not path.is_dir():
            job = within[0] if within else CatalogJob(path, unlisted_settings)
            as_source = CatalogJob(path, job.settings, usual=job.usual, likely=job.likely)
            return [as_source.with_settings(**overrides)]
        if within:
            return [job.with_settings(**overrides) for job in within]
        if not path.is_dir():
            read_bytes(path)  # A file that cannot be read is refused here.
            # The file may be a translation of a listed source, or of one that lies beside it.
            narrowed_jobs = (job.for_file(path) for job in listed)
            if jobs := [job.with_settings(**overrides) for job in narrowed_jobs if job]:
                return jobs
        found = find_jobs([path], unlisted_settings, language or USUAL_SOURCE)
        return [job.for_file(path) or job for job in found]

    def by_type(
        self, jobs: Sequence[CatalogJob], asked: str | None
    ) -> dict[str | None, list[CatalogJob]]:
        return grouped((self._type_named(asked or job.settings.type), job) for job in jobs)

    def _type_named(self, name: str | None) -> str | None:
        """The type whose settings apply: the one that is named, or else the only translated one."""
        if not self.config:
            return None
        if name and not self.config.type(name).translate:
            raise Invalid("usage", f"the type {name} has no `translate` section")
        translated = [name for name, options in self.config.types.items() if options.translate]
        return name or (translated[0] if len(translated) == 1 else None)


def _config_above() -> Path | None:
    """The nearest configuration in a parent folder, within the repository."""
    folder = Path()
    for _ in Path.cwd().parents:  # It climbs by `..`, so that messages show a relative path.
        if (folder / ".git").exists():
            break
        folder /= ".."
        if (folder / DEFAULT_CONFIG).is_file():
            return folder / DEFAULT_CONFIG
    return None


def narrowed(jobs: Sequence[CatalogJob], languages: Sequence[str]) -> list[CatalogJob]:
    """The jobs, limited to the languages of `--to`. Those with `languages` set gain no new ones."""
    asked = {parse_language(tag) for tag in languages}
    kept = []
    for job in jobs:
        listed = job.settings.languages
        if not listed:
            kept.append(job.only(languages))
        elif wanted := [tag for tag in listed if parse_language(tag) in asked]:
            kept.append(job.only(wanted))
    if not kept:
        raise Invalid("usage", "--to names no language that `catalogs` lists; add it there.")
    return kept


def found_catalogs(folder: Path) -> dict[str, Invalid | None]:
    """For `init`: the relative path of each source catalog, or of the folder that groups several.

    Each maps to None, or to its error if it is unreadable. Such a source is listed on its own.
    """
    listed_as: dict[Path, Path] = {}
    errors: dict[Path, Invalid] = {}
    jobs = find_jobs([folder], CatalogConfig(path=str(folder)), USUAL_SOURCE)
    androids = [job for job in jobs if job.path.name == "strings.xml"]
    # List untranslated strings.xml files only if none is translated: else they are build variants.
    untranslated_app = [] if any(job.existing for job in androids) else androids
    for job in jobs:
        try:
            source = job.open()
            languages = job.languages(source)
        except Invalid as error:
            errors[job.path] = error
            # With no translation beside it, a JSON or YAML file may be no catalog at all.
            if job.existing or format_of(job.path).holds is not Holds.TEXTS:
                listed_as[job.path] = job.path
            continue
        # README.md could be a source, but only a translation of it says that it is one.
        if languages or _is_plainly_a_catalog(source) or job in untranslated_app:
            listed_as[job.path] = _path_to_list(job, source)
    folders_with_errors = {parent for path in errors for parent in path.resolve().parents}
    catalogs = {}
    for own_path, preferred in listed_as.items():
        path = own_path if preferred.resolve() in folders_with_errors else preferred
        catalogs[Path(os.path.relpath(path, folder)).as_posix()] = errors.get(path)
    return catalogs


def proposed_settings(path: Path, project: Path) -> dict[str, object]:
    """The `syntax` and `arguments` of the library that the catalog's nearest manifest names."""
    suffixes = {file.suffix.lower() for file in (path, *files_under(path))}
    folders = [folder for folder in (path, *path.parents) if folder.is_relative_to(project)]
    for manifest in (folder / name for folder in folders for name in _MANIFESTS):
        text = read_existing(manifest).decode(errors="replace")
        for name, library in LIBRARIES.items():
            is_used = re.search(f"[\"'](?:{library.packages})[\"']", text)
            if is_used and not suffixes.isdisjoint(library.suffixes):
                return {"syntax": name, "arguments": library.arguments}
    return {}


def _is_plainly_a_catalog(source: Source) -> bool:
    """Whether its name or its format shows that it is a catalog, as with en.json or shop.pot."""
    return bool(source.own_language) or source.layout is None or source.carries_sources


def _path_to_list(job: CatalogJob, source: Source) -> Path:
    """What `init` lists for a source: the folder that covers its siblings too, or else the file."""
    layout = source.layout
    if layout is None:
        return job.path
    is_plain = _is_plainly_a_catalog(source)
    if is_page(job.path) and not layout.prefix and not is_plain:
        return pages_folder(job.path, layout)
    is_in_folder = job.path.resolve().is_relative_to(layout.folder.resolve())  # a .pot need not be
    if job.is_own_target or (is_plain and layout.has_language_folders and is_in_folder):
        return layout.folder
    return job.path
