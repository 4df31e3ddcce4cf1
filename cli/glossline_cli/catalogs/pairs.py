"""The translations that catalogs hold, each beside its source."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from glossline.errors import Invalid
from glossline.text.formats import Format as Markup
from glossline.text.languages import parse_language
from glossline.text.values import storable
from glossline.translation import gate
from glossline_cli.catalogs.formats import format_of, is_catalog
from glossline_cli.catalogs.layouts import Layout
from glossline_cli.catalogs.lock import LOCK_NAME, Mark, Marks, State, read_lock
from glossline_cli.catalogs.slots import Holds, TextSlot, read_bytes
from glossline_cli.catalogs.sources import (
    USUAL_SOURCE,
    Source,
    checked_tag,
    open_source,
    same_code,
)

_SKIPPED_FOLDERS = {"node_modules", "site-packages"}

PairState = Literal["person", "model", "mock", "stale", "missing"]


@dataclass(frozen=True, slots=True)
class Pair:
    location: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    state: PairState = "person"
    """Who wrote it for the current source, as the lock file says, or that nobody has."""
    markup: Markup = "text"
    flaw: str | None = None


def catalog_pairs(
    path: Path, *, source_language: str | None, with_gaps: bool = False
) -> Iterator[Pair]:
    """Every translation in a folder or a catalog. A source catalog stands for all its languages.

    `with_gaps` adds the entries that are missing or fuzzy, which no reader is shown.
    """
    language = checked_tag(source_language or USUAL_SOURCE, "--from")
    open_once = lru_cache(maxsize=64)(partial(open_source, language=language))
    read_once = lru_cache(maxsize=8)(read_lock)
    found = False
    for file in _files(path, language):
        row = format_of(file)
        layout, name = (row.holds is not Holds.ALL and row.locate(file, language)) or (None, "")
        origin_path = _source_path(layout, language, row.holds) if layout else None
        if origin_path and origin_path.resolve() == file.resolve():
            continue
        if not origin_path and row.holds is Holds.TEXTS:
            continue
        origin = open_once(origin_path or file)
        own = (layout.tag(name) if layout else None) or origin.own_language
        if own is None and row.holds is not Holds.ALL:
            raise Invalid(
                "no_language", f"{file} names no language; add a Language line to its header."
            )
        for tag in [own] if own else origin.document.languages:
            marks = _marks(origin, file, tag, layout, read_once)
            for pair in _pairs(origin, file, tag, marks, with_gaps):
                found = True
                yield pair
    if not found:
        raise Invalid(
            "nothing_to_check",
            f"{path} holds no translation of a catalog in {language}; "
            "check the path, or name the source language with --from.",
        )


def peoples_translations(
    catalog: Path, languages: Sequence[str], *, source_language: str | None, out: str | None
) -> list[dict[str, str]]:
    """What people have translated of a source catalog, each text as a map from language to text."""
    origin = open_source(catalog, source_language and checked_tag(source_language, "--from"))
    layout = origin.layout_for(out)
    read_once = lru_cache(maxsize=1)(read_lock)
    texts: dict[str, dict[str, str]] = {}
    for language in languages:
        file = layout.path(layout.spell(checked_tag(language, "--to"))) if layout else None
        file = catalog if origin.format.holds is Holds.ALL else file
        if not file or not file.is_file():
            continue
        for pair in _pairs(
            origin, file, language, _marks(origin, file, language, layout, read_once), False
        ):
            if _is_worth_showing(pair):
                texts.setdefault(pair.source, {origin.language: pair.source})[language] = (
                    pair.target
                )
    return list(texts.values())


def _is_worth_showing(pair: Pair) -> bool:
    """A person's, not broken, and not one of the copies that some tools pad a catalog with."""
    source, target = pair.source.strip(), pair.target.strip()
    if pair.state != "person" or not source or target == source or storable(source) != source:
        return False
    return not gate.check(source, target, pair.source_lang, pair.target_lang)


def _marks(
    origin: Source,
    file: Path,
    language: str,
    layout: Layout | None,
    read: Callable[[Path], Mapping[str, Mapping[str, Mark]]],
) -> Marks:
    folder = layout.folder if layout else file.parent
    return Marks.of(read(folder / LOCK_NAME), origin.lock_name(file, language, folder))


def _files(path: Path, language: str) -> Iterator[Path]:
    if path.is_dir():
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(
                n for n in folders if not n.startswith(".") and n not in _SKIPPED_FOLDERS
            )
            yield from filter(is_catalog, (Path(folder, name) for name in sorted(names)))
        return
    read_bytes(path)
    layout = open_source(path, language).layout
    origin = _source_path(layout, language, format_of(path).holds) if layout else None
    is_source = origin is not None and origin.resolve() == path.resolve()
    if layout and (is_source):
        yield from map(layout.path, layout.existing())
    else:
        yield path


def _source_path(layout: Layout, language: str, holds: Holds) -> Path | None:
    """The source's file: the untagged one, or `en`, or the only English one, or `en-US`."""
    names = [name for name in layout.existing() if same_code(layout.tag(name) or name, language)]
    exact = layout.find(language)
    if layout.untagged and layout.untagged.is_file():
        return layout.untagged
    if exact in names:
        return layout.path(exact)
    if names and holds is Holds.TEXTS:
        return layout.path(min(names, key=lambda name: not name.endswith("US")))
    return None


def _pairs(
    origin: Source, file: Path, language: str, marks: Marks, with_gaps: bool
) -> Iterator[Pair]:
    if parse_language(language) == parse_language(origin.language):
        return
    for slot in origin.catalog(file, read_bytes(file), language).slots:
        # gettext leaves fuzzy entries out, so they count as missing.
        if with_gaps or (slot.value and not slot.fuzzy):
            text = slot.value or ""
            source = slot.plural.source_for(text) if slot.plural else slot.source
            state = _state(slot, marks)
            yield Pair(
                slot.location(file),
                source,
                text,
                origin.language,
                language,
                state,
                slot.markup,
                slot.flaw,
            )


def _state(slot: TextSlot, marks: Marks) -> PairState:
    mark = marks.current(slot)
    if mark is None:
        return "missing"
    if mark.owner == "mock":
        return "mock"
    if marks.state(slot, redo_mock=False) is not State.CURRENT:
        return "stale"
    return "model" if mark.owner == "model" else "person"
