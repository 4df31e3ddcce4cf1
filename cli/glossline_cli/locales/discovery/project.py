"""Which catalogs a command works on: those that it names, or those of `glossline.yaml`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glossline.config.catalogs import CatalogConfig
from glossline.config.root import Config
from glossline.config.translation import TranslateConfig
from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline.translation.units import NO_TERMS
from glossline_cli.locales.discovery.jobs import Job, configured_jobs, find_jobs, jobs_at
from glossline_cli.locales.discovery.sources import USUAL_SOURCE, checked_tag
from glossline_cli.locales.formats.catalog import Holds
from glossline_cli.locales.formats.pages.layouts import is_page, pages_folder
from glossline_cli.locales.formats.table import format_of
from glossline_cli.options import DEFAULT_CONFIG
from glossline_cli.project.configuration import load_config


@dataclass(slots=True)
class Project:
    config: Config | None
    folder: Path
    errors: list[Invalid] = field(default_factory=list)
    """Why some files could not be used. The others go on."""

    @classmethod
    def open(cls, path: Path | None, type_name: str | None) -> "Project":
        if not (path or DEFAULT_CONFIG.exists()) and (above := _config_above()):
            config = load_config(above)
            if config.catalogs:
                return cls(config, above.parent)
        is_wanted = path or type_name or DEFAULT_CONFIG.exists()
        path = path or DEFAULT_CONFIG
        return cls(load_config(path) if is_wanted else None, path.parent)

    def note(self, error: Invalid) -> None:
        """A file that several languages share, such as the lock file, is named once."""
        if all(error.message != known.message for known in self.errors):
            self.errors.append(error)

    def jobs(
        self, path: Path | None, language: str | None, out: str | None = None, *, is_source: bool
    ) -> list[Job]:
        """`is_source`: a file at `path` is the source, whatever its name suggests."""
        language = language and checked_tag(language, "--from")
        if path is None:
            if not (self.config and self.config.catalogs):
                fix = f"list `catalogs` in {DEFAULT_CONFIG}, as `glossline init` does"
                raise Invalid("usage", f"name a catalog or a folder, or {fix}.")
            if language or out:
                raise Invalid("usage", "--from and --out go with a catalog, which is missing.")
            return configured_jobs(self.config, self.folder, self.note)
        listed = configured_jobs(self.config, self.folder, lambda _: None) if self.config else []
        given = {"source_language": language, "out": out}
        given = {name: value for name, value in given.items() if value}
        within = [job for job in listed if job.path.resolve().is_relative_to(path.resolve())]
        plain = CatalogConfig(path=str(path)).model_copy(update=given)
        if is_source and not path.is_dir():
            job = within[0] if within else Job(path, plain)
            return [Job(path, job.settings, usual=job.usual, likely=job.likely).but(**given)]
        if within:
            return [job.but(**given) for job in within]
        own = () if path.is_dir() else filter(None, (job.for_file(path) for job in listed))
        return [job.but(**given) for job in own] or jobs_at(path, plain, language or USUAL_SOURCE)

    def type_of(self, job: Job, asked: str | None) -> str | None:
        """The type whose settings apply: the one that is named, or else the only translated one."""
        if not self.config:
            return None
        if name := asked or job.settings.type:
            if not self.config.type(name).translate:
                raise Invalid("usage", f"the type {name} has no `translate` section")
            return name
        translated = [name for name, options in self.config.types.items() if options.translate]
        return translated[0] if len(translated) == 1 else None

    def by_type(self, jobs: Sequence[Job], asked: str | None) -> dict[str | None, list[Job]]:
        groups: dict[str | None, list[Job]] = {}
        for job in jobs:
            groups.setdefault(self.type_of(job, asked), []).append(job)
        return groups

    def terms(self, type_name: str | None) -> TranslateConfig:
        return (self.config and type_name and self.config.type(type_name).translate) or NO_TERMS


def _config_above() -> Path | None:
    """The nearest configuration in a parent folder, within the repository."""
    folder = Path()
    for _ in Path.cwd().parents:
        if (folder / ".git").exists():
            break
        folder /= ".."
        if (folder / DEFAULT_CONFIG).is_file():
            return folder / DEFAULT_CONFIG
    return None


def narrowed(jobs: Sequence[Job], languages: Sequence[str]) -> list[Job]:
    """Of the listed catalogs, one with `languages` of its own gains no other by `--to`."""
    kept = []
    for job in jobs:
        own = job.settings.languages
        wanted = [tag for tag in own if any(_means(asked, tag) for asked in languages)]
        if wanted or not own:
            kept.append(job.only(wanted or languages))
    if not kept:
        raise Invalid("usage", "--to names no language that `catalogs` lists; add it there.")
    return kept


def _means(asked: str, tag: str) -> bool:
    return parse_language(asked) == parse_language(tag)


def found_catalogs(folder: Path) -> dict[str, Invalid | None]:
    """The source catalogs under a folder, or the folders that hold many, as relative paths.

    An unreadable one has its error, and no folder stands for it.
    """
    places: dict[Path, Path] = {}
    errors: dict[Path, Invalid] = {}
    jobs = find_jobs([folder], CatalogConfig(path=str(folder)), USUAL_SOURCE)
    androids = [job for job in jobs if job.path.name == "strings.xml"]
    # Beside translated ones, an untranslated strings.xml is a build variant's, or the like.
    untranslated_app = [] if any(job.existing for job in androids) else androids
    for job in jobs:
        try:
            source = job.open()
            languages = job.languages(source)
        except Invalid as error:
            errors[job.path] = error
            # With no translation beside it, a JSON or YAML file may be no catalog at all.
            if job.existing or format_of(job.path).holds is not Holds.TEXTS:
                places[job.path] = job.path
            continue
        layout = source.layout
        is_tagged = bool(source.own_language or not layout or source.carries_sources)
        # README.md could be a source, but only a translation of it says that it is one.
        if languages and layout and is_page(job.path) and not layout.prefix and not is_tagged:
            places[job.path] = pages_folder(job.path, layout)
        elif languages or is_tagged or job in untranslated_app:
            is_one_of_many = layout and (job.is_own_target or (is_tagged and "/" in layout.rest))
            places[job.path] = layout.folder if layout and is_one_of_many else job.path
    spoiled = {parent for path in errors for parent in path.resolve().parents}
    listed = (path if place.resolve() in spoiled else place for path, place in places.items())
    return {Path(os.path.relpath(path, folder)).as_posix(): errors.get(path) for path in listed}
