"""The translations that catalogs hold, each beside its source."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline.text.values import storable
from glossline.translation import gate
from glossline_cli.catalogs.layouts import Layout, locate, tag_of
from glossline_cli.catalogs.lock import LOCK_NAME, Mark, Marks, State, read_lock
from glossline_cli.catalogs.slots import TextSlot, read_bytes
from glossline_cli.catalogs.sources import (
    USUAL_SOURCE,
    Source,
    check_suffix,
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
        layout, spelling = locate(file, language) or (None, "")
        origin = _source_path(layout, language) if layout else None
        if origin and origin.resolve() == file.resolve():
            continue
        # A PO file carries its own sources; the other formats need their neighbour.
        if origin or file.suffix.lower() == ".po":
            marks = _marks(file, layout, read_once)
            for pair in _pairs(open_once(origin or file), file, tag_of(spelling), marks, with_gaps):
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
    layout = Layout.of_pattern(out) if out else origin.layout
    read_once = lru_cache(maxsize=1)(read_lock)
    texts: dict[str, dict[str, str]] = {}
    for language in languages:
        file = layout.path(layout.spell(checked_tag(language, "--to"))) if layout else None
        if not file or not file.is_file():
            continue
        for pair in _pairs(origin, file, language, _marks(file, layout, read_once), False):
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
    file: Path, layout: Layout | None, read: Callable[[Path], Mapping[str, Mapping[str, Mark]]]
) -> Marks:
    folder = layout.folder if layout else file.parent
    return Marks.of(read(folder / LOCK_NAME), Path(os.path.relpath(file, folder)).as_posix())


def _files(path: Path, language: str) -> Iterator[Path]:
    if path.is_dir():
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(
                n for n in folders if not n.startswith(".") and n not in _SKIPPED_FOLDERS
            )
            catalogs = (n for n in sorted(names) if n.lower().endswith((".json", ".arb", ".po")))
            yield from (Path(folder, name) for name in catalogs if not name.startswith("."))
        return
    read_bytes(path)
    check_suffix(path)
    layout = open_source(path, language).layout
    origin = _source_path(layout, language) if layout else None
    is_source = origin is not None and origin.resolve() == path.resolve()
    if layout and (is_source or path.suffix.lower() == ".pot"):
        yield from map(layout.path, layout.existing())
    else:
        yield path


def _source_path(layout: Layout, language: str) -> Path | None:
    """The source's file: `en`, or else the only English one, or `en-US` among several."""
    names = [name for name in layout.existing() if same_code(name, language)]
    exact = layout.find(language)
    if exact in names:
        return layout.path(exact)
    if layout.rest.lower().endswith(".po"):
        return None
    if names:
        return layout.path(min(names, key=lambda name: not name.endswith("US")))
    template = layout.folder / f"{layout.prefix[:-1]}{layout.rest}"
    return template if template.suffix.lower() == ".arb" and template.is_file() else None


def _pairs(
    origin: Source, file: Path, language: str | None, marks: Marks, with_gaps: bool
) -> Iterator[Pair]:
    language = language or origin.own_language
    if language is None:
        raise Invalid(
            "no_language", f"{file} names no language; add a Language line to its header."
        )
    if parse_language(language) == parse_language(origin.language):
        return
    for slot in origin.catalog(file, read_bytes(file), language).slots:
        # gettext leaves fuzzy entries out, so they count as missing.
        if with_gaps or (slot.value and not slot.fuzzy):
            text = slot.value or ""
            source = slot.plural.source_for(text) if slot.plural else slot.source
            state = _state(slot, marks)
            yield Pair(slot.location(file), source, text, origin.language, language, state)


def _state(slot: TextSlot, marks: Marks) -> PairState:
    mark = marks.current(slot)
    if mark is None:
        return "missing"
    if mark.owner == "mock":
        return "mock"
    if marks.state(slot, redo_mock=False) is not State.CURRENT:
        return "stale"
    return "model" if mark.owner == "model" else "person"
