"""Where a site keeps each language's copy of a page."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from glossline_cli.locales.formats.file_text import LOCK_NAME, read_existing
from glossline_cli.locales.formats.layouts import (
    Layout,
    Located,
    above,
    folders_above,
    is_language,
    listing,
    tag_of,
)

SUFFIXES = (".md", ".mdx", ".markdown")
MAX_FOLDERS = 10  # how far above a page its site may begin
SAMPLE_PAGES, SAME_NAMES_BY_CHANCE = 20, 5
_DOCUSAURUS = {
    "docs": "docusaurus-plugin-content-docs/current",
    "blog": "docusaurus-plugin-content-blog",
    "src/pages": "docusaurus-plugin-content-pages",
}


def locate(path: Path, likely: str) -> Located:
    """The page's layout, by the first convention that fits, or else as in intro.de.md."""
    beside = Layout(path.parent, f"{path.stem}.", path.suffix, untagged=path)
    return (
        _in_docusaurus(path)
        or _by_name(path, likely)
        or _by_folder(path, likely)
        or _with_neighbours(path)
        or _above_language_folders(path)
        or Located(beside, "")
    )


def is_catalog(path: Path) -> bool:
    """Whether the page has a translation, or is in a site that has folders for languages."""
    layout, _ = locate(path, "en")
    return any(map(layout.tag, layout.names()))


def is_page(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def pages_folder(path: Path, layout: Layout) -> Path:
    """The folder that each language's folder mirrors: docs/ for docs/guide/intro.md."""
    shared = 0  # how many of the path's last parts are the same in every language
    for own, mirrored in zip(reversed(path.parts), reversed(layout.rest.split("/")), strict=False):
        if own != mirrored:
            break
        shared += 1
    return path.parents[shared - 1]


def site_folder(path: Path, layout: Layout) -> Path:
    """The folder of the pages that may link to this one: the outermost that has pages."""
    if layout.has_language_folders:
        return pages_folder(path, layout)
    outermost = path.parent
    for folder, _, _ in islice(_folders(path), 1, None):  # those above its own
        if folder.resolve().is_relative_to(Path.cwd()) and any(folder.glob("*.md*")):
            outermost = folder
    return outermost


def _folders(path: Path) -> Iterator[tuple[Path, str, str]]:
    """Each folder above the page in its repository, with its name and the page's path in it."""
    for folder, name, inside in folders_above(path, MAX_FOLDERS):
        yield folder, name, inside
        if (folder / ".git").exists():
            return


def _in_docusaurus(path: Path) -> Located | None:
    """The layout of a Docusaurus page: docs/intro.md, or its translation under i18n/de/."""
    for site, _, inside in _folders(path):
        if not any((site / f"docusaurus.config.{end}").exists() for end in ("js", "ts", "mjs")):
            continue
        for folder, plugin in _DOCUSAURUS.items():
            if match := re.fullmatch(f"(?:{folder}|i18n/([^/]+)/{plugin})/(.+)", inside):
                language, page = match.groups(default="")  # The source names no language.
                rest, source = f"/{plugin}/{page}", site / folder / page
                return Located(Layout(site / "i18n", "", rest, untagged=source), language)
    return None


def _by_name(path: Path, likely: str) -> Located | None:
    """The layout of intro.de.md or README_de.md, if it has a source or is in the lock file."""
    for separator in re.finditer("[-_.]", path.stem):
        base, name = path.stem[: separator.start()], path.stem[separator.end() :]
        is_usual_place = separator[0] == "." or base.isupper()
        if tag_of(name) and (is_usual_place or is_language(name, likely)):
            untagged = path.with_name(base + path.suffix)
            layout = Layout(path.parent, base + separator[0], path.suffix, untagged=untagged)
            tags = [name, *layout.existing()]
            has_source = untagged.is_file() or any(is_language(tag, likely) for tag in tags)
            if has_source or _is_in_lock(path.parent, f'{path.name}"'):
                return Located(layout, name)
    return None


def _with_neighbours(path: Path) -> Located | None:
    """The layout of a source such as README.md, if README.de.md or README_de.md is beside it."""
    separators = "._-" if path.stem.isupper() else "."
    for separator in separators:
        layout = Layout(path.parent, path.stem + separator, path.suffix, untagged=path)
        if layout.existing():
            return Located(layout, "")
    return None


def _by_folder(path: Path, likely: str) -> Located | None:
    """The layout of a page under a language's folder, such as de/guide/intro.md."""
    for folder, name, inside in _folders(path):
        if tag_of(name):
            site = above(folder)
            sources = (one for one in _language_folders(site) if is_language(one.name, likely))
            source = next(sources, site)
            if is_language(name, likely) or _mirrors(folder, source):
                untagged = site / inside if source == site else None
                return Located(Layout(site, "", f"/{inside}", untagged=untagged), name)
    return None


def _above_language_folders(path: Path) -> Located | None:
    """The layout of a source guide/intro.md with de/ beside guide/, as in VitePress."""
    for folder, _, inside in _folders(path):
        if any(_mirrors(other, folder) for other in _language_folders(folder)):
            return Located(Layout(folder, "", f"/{inside}", untagged=path), "")
    return None


def _language_folders(folder: Path) -> list[Path]:
    tags = (name for name in listing(folder) if "." not in name and tag_of(name))
    return [folder / tag for tag in tags if (folder / tag).is_dir()]


def _mirrors(folder: Path, source: Path) -> bool:
    """Whether `folder` translates `source`: enough page names match, or the lock file lists it."""
    pages = (path for path in folder.rglob("*.m*") if is_page(path))
    sample = list(islice(pages, SAMPLE_PAGES))
    with_source = [page for page in sample if (source / page.relative_to(folder)).is_file()]
    enough = min(len(sample) / 2, SAME_NAMES_BY_CHANCE)
    return len(with_source) > enough or _is_in_lock(folder.parent, f"{folder.name}/")


def _is_in_lock(folder: Path, start: str) -> bool:
    """Whether the folder's lock file names a translation that starts so. Its source may be gone."""
    return f'\n "{start}'.encode() in read_existing(folder / LOCK_NAME)
