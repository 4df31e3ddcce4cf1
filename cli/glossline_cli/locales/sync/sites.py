"""What a page's translation needs from the rest of its site: links to it, and its former name."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from glossline_cli.locales.discovery.jobs import files_under
from glossline_cli.locales.formats.catalog import digest
from glossline_cli.locales.formats.file_text import LOCK_NAME, read_bytes
from glossline_cli.locales.formats.pages.catalog import KEY, PageCatalog
from glossline_cli.locales.formats.pages.layouts import is_page, site_folder
from glossline_cli.locales.formats.pages.links import Links, broken
from glossline_cli.locales.formats.pages.text import paragraphs
from glossline_cli.locales.sync.lock import Stamps, read_lock
from glossline_cli.locales.sync.targets import OpenTarget, StampedFile
from glossline_cli.locales.sync.writing import CatalogWork, Stale


class Orphans:
    """The translated pages whose source is gone. A renamed source takes its translation along."""

    def __init__(self) -> None:
        self._by_site: dict[tuple[Path, str], list[StampedFile]] = {}  # and by language

    def adopted_by(self, target: OpenTarget) -> OpenTarget:
        """The target. With no file, it takes an orphan's text and stamps, if just one fits."""
        page, layout = target.catalog, target.source.layout
        if not isinstance(page, PageCatalog) or not page.messages or not layout:
            return target
        site = site_folder(target.source.path, layout)
        if (site, target.language) not in self._by_site:
            self._by_site[site, target.language] = list(_orphans(site, target))
        orphans = self._by_site[site, target.language]
        matching = [orphan for orphan in orphans if _was_written_for(orphan, page)]
        if target.path.exists() or len(matching) != 1:
            return target
        [former] = matching
        for known in self._by_site.values():
            known[:] = [orphan for orphan in known if orphan != former]
        # The notes named the old page, and a new name is no reason to translate again.
        stamps = Stamps({key: stamp._replace(note="") for key, stamp in former.stamps.items()})
        return replace(target.with_data(read_bytes(former.path)), stamps=stamps, former=former)

    def left(self) -> Iterator[Stale]:
        for (_, language), orphans in self._by_site.items():
            for orphan in orphans:
                yield Stale(str(orphan.path), language, "its source is gone; rename or delete it")


def _orphans(site: Path, example: OpenTarget) -> Iterator[StampedFile]:
    """Translated pages whose source is gone. `example` gives the language and the path pattern."""
    paths = (example.source.path, example.path)
    source, target = (re.findall(r"[/.][^/.]*", path.resolve().as_posix()) for path in paths)
    for end in (0, -1):  # What is left is where they differ: `/en` and `/de`, or nothing and `.de`.
        while source and target and source[end] == target[end]:
            del source[end], target[end]
    tag = re.compile(re.escape("".join(target)) + "(?=[/.])")
    locks = [path for path in files_under(site) if path.name == LOCK_NAME]
    for lock in {path.resolve(): path for path in (*locks, example.lock)}.values():
        for name, stamps in read_lock(lock).items():
            path = lock.parent / name
            full = path.resolve().as_posix()
            tags = tag.finditer(full)
            sources = [full[: at.start()] + "".join(source) + full[at.end() :] for at in tags]
            has_lost_source = sources and not any(map(os.path.exists, sources))
            if has_lost_source and is_page(path) and path.is_file():
                yield StampedFile(path, lock, name, stamps)


def _was_written_for(orphan: StampedFile, page: PageCatalog) -> bool:
    """Whether the orphan was translated from this page: the same text, or most paragraphs."""
    old = {stamp.source for stamp in orphan.stamps.values()}
    new = {digest(paragraph.text) for paragraph in paragraphs(page.source)}
    return digest(page.messages[0].source) in old or 2 * len(old & new) > max(len(old), len(new))


def keep_links(works: Sequence[CatalogWork]) -> Iterator[Stale]:
    """Give generated pages the anchors that links need, and report people's pages that lack one."""
    links_under = cache(_links_under)
    generated: dict[str, list[str]] = {}  # the pages' sources, by target language
    by_people = []
    for work in works:
        target, page = work.target, work.target.catalog
        if not isinstance(page, PageCatalog) or not target.source.layout:
            continue
        stamps = (target.stamps.current(one) for one in page.messages if not one.is_verbatim)
        if all(stamp and not stamp.is_generated for stamp in stamps):
            by_people.append((target, page))
            continue
        generated.setdefault(target.language, []).append(page.source)
        site = site_folder(target.source.path, target.source.layout)
        page.linked |= links_under(site).to(target.source.path, page.source)
        if not work.size and page.text and page.filled({}).splitlines() != page.text.splitlines():
            work.target = replace(target, reordered=frozenset([KEY]))  # It is written again.
    links_from = {language: Links(sources) for language, sources in generated.items()}
    for target, page in by_people:
        if page.messages and target.language in links_from:
            linked = links_from[target.language].to(target.source.path, page.source)
            for name in broken(linked, page.source, page.text):
                reason = f'the model\'s pages link to #{name}; put <a id="{name}"></a> above it'
                yield Stale(str(target.path), target.language, reason)


def _links_under(folder: Path) -> Links:
    pages = filter(os.path.isfile, filter(is_page, files_under(folder)))
    return Links(read_bytes(page).decode(errors="replace") for page in pages)
