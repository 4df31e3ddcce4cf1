"""What a set of catalogs lacks."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from glossline.text.formats import Format as Markup
from glossline_cli.locales.discovery.jobs import Job, OnError, fail, files_under
from glossline_cli.locales.discovery.keys import dotted, is_for_a_program, matcher
from glossline_cli.locales.formats.catalog import TextSlot, digest, read_bytes
from glossline_cli.locales.formats.pages.catalog import PageCatalog
from glossline_cli.locales.formats.pages.layouts import is_page, site_folder
from glossline_cli.locales.formats.pages.links import Links, broken
from glossline_cli.locales.sync.assumed_language import wrong_assumption
from glossline_cli.locales.sync.lists import reorder_lists
from glossline_cli.locales.sync.lock import OURS, Mark, State
from glossline_cli.locales.sync.moves import Move, find_moves
from glossline_cli.locales.sync.targets import Opened, open_targets
from glossline_cli.locales.sync.writing import Results, Work, Written, write_all

CHANGED = "its source has changed since a person translated it"
LEFT_OVER = "its source has left the list; a person wrote it, so it is last until you delete it"
FUZZY = "it is marked fuzzy, and waits for a person's review"


@dataclass(frozen=True, slots=True)
class Redo:
    """Which texts are asked for again although their source is the same."""

    mock: bool = False
    keys: tuple[str, ...] = ()
    """Patterns for the model's texts."""
    copies: bool = False
    """People's texts that equal their source: all of them, or those among `keys`."""

    def takes(self, slot: TextSlot, mark: Mark | None) -> bool:
        if mark is None or slot.obstacle or (self.keys and not matcher(self.keys)(slot)):
            return False
        if mark.owner in OURS:
            return bool(self.keys)
        return self.copies and slot.value == slot.source


@dataclass(frozen=True, slots=True)
class Entry:
    """A text to ask for. Languages share it when its key, text and context are the same."""

    id: str
    text: str
    context: str | None
    languages: tuple[str, ...]
    markup: Markup
    source_language: str
    is_redo: bool
    """An earlier answer was unwanted, so it must not come back from memory."""
    do_not_translate: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Stale:
    """A person's translation that is outdated or fuzzy. It is reported, and left as it is."""

    location: str
    language: str
    reason: str


@dataclass(slots=True)
class FillPlan:
    entries: list[Entry] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)
    dead: dict[Path, list[str]] = field(default_factory=dict)
    """Each file's keys that its source does not have. They are left as they are."""
    works: list[Work] = field(default_factory=list)

    def apply(self, results: Results) -> list[Written]:
        """Write what was answered. With no results, it still notes what people have written."""
        return write_all(self.works, results)


def plan_jobs(jobs: Iterable[Job], redo: Redo, on_error: OnError = fail) -> FillPlan:
    """Find what is missing or outdated in each language's catalog. Nothing is written."""
    planned, entry_id = FillPlan(), cache(_entry_id)
    wanted: dict[str, tuple[TextSlot, str, dict[str, None]]] = {}
    redone: set[str] = set()
    for on_disk in open_targets(jobs, on_error):
        if on_disk.is_override:
            continue
        reordered = reorder_lists(on_disk.without_outgrown())
        target = reordered.target
        dead, source = target.dead_keys(), target.source
        moves = find_moves(target.slots(), target.marks.marks, dead)
        opened, outdated = _open_and_stale(target, moves, redo)
        if opened and (error := wrong_assumption(target)):
            on_error(error)
            continue
        unused = [key for key in dead if key not in reordered.leftovers]
        work = Work(on_disk, reordered, moves, [*unused, *on_disk.outgrown()])
        is_locked = matcher(source.settings.locked)
        for slot in opened:
            if is_locked(slot) or is_for_a_program(slot.source):
                work.copies.append(slot)
                continue
            key = entry_id(source.path, source.language, slot.key, slot.source, slot.context)
            work.asked.append((key, slot))
            wanted.setdefault(key, (slot, source.language, {}))[2][target.language] = None
            marks = target.marks
            if target.data and (marks.was_removed(slot) or redo.takes(slot, marks.current(slot))):
                redone.add(key)
        work.copies.extend(_ignored_parts(target, {s.group for s in opened} | reordered.lists))
        planned.works.append(work)
        planned.stale += _as_stale(outdated, target)
        for key in filter(dead.__contains__, reordered.leftovers):
            planned.stale.append(Stale(f"{target.path} ({key})", target.language, LEFT_OVER))
        if unused:
            planned.dead[target.path] = list(map(dotted, unused))
    if pages := [work for work in planned.works if is_page(work.target.path)]:
        planned.stale += _keep_links(pages)
    planned.entries = [
        Entry(
            key,
            slot.source,
            slot.context,
            tuple(tags),
            slot.markup,
            language,
            key in redone,
            slot.kept,
        )
        for key, (slot, language, tags) in wanted.items()
    ]
    return planned


def _open_and_stale(
    target: Opened, moves: Mapping[str, Move], redo: Redo
) -> tuple[list[TextSlot], list[TextSlot]]:
    """The slots to fill, and those that wait for a person."""
    opened, outdated = [], []
    is_locked = matcher(target.source.settings.locked)
    for slot in target.slots():
        if slot.key in moves or target.is_elsewhere(slot):
            continue
        state = target.marks.state(slot, redo_mock=redo.mock)
        if slot.value is not None and (redo.keys or redo.copies or is_locked(slot)):
            mark = target.marks.current(slot)
            if not (is_locked(slot) or is_for_a_program(slot.source)):
                state = State.OPEN if redo.takes(slot, mark) else state
            elif mark and mark.owner in OURS and slot.value != slot.source:
                state = State.OPEN
        elif slot.value and target.marks.is_copy(slot) and not is_for_a_program(slot.source):
            state = State.OPEN  # It was locked, and no longer is.
        if state is State.OPEN:
            opened.append(slot)
        elif state is State.STALE:
            outdated.append(slot)
    # Filling part of a fuzzy entry would pass the rest off as reviewed.
    held = {slot.group for slot in outdated if slot.fuzzy or slot.obstacle}
    return [slot for slot in opened if slot.group not in held], outdated


def _ignored_parts(target: Opened, groups: set[str]) -> list[TextSlot]:
    """A list cannot have holes, so an ignored item is copied when the others are filled."""
    is_ignored = matcher(target.source.settings.ignored)
    gaps = (slot for slot in target.catalog.slots if slot.value is None and slot.group in groups)
    return list(filter(is_ignored, gaps))


def _keep_links(pages: Sequence[Work]) -> Iterator[Stale]:
    """Give the model's pages the anchors that links need. A person's page is only listed."""
    links_under = cache(_links_under)
    marks = [(w, slot, w.target.marks.current(slot)) for w in pages for slot in w.target.slots()]
    by_the_model: dict[str, list[str]] = defaultdict(list)
    for work, slot, mark in marks:
        if work.asked or (mark and mark.owner in OURS):
            by_the_model[work.target.language].append(slot.source)
    models_links = {language: Links(texts) for language, texts in by_the_model.items()}
    for work, slot, mark in marks:
        page, source, language = work.target.catalog, work.target.source, work.target.language
        assert isinstance(page, PageCatalog)
        assert source.layout
        if mark is None or mark.owner in OURS:
            links = links_under(site_folder(source.path, source.layout))
            page.linked |= links.to(source.path, slot.source)
            if mark and not work.size and broken(page.linked, slot.source, page.text):
                work.moves[slot.key] = Move(slot.key, slot.value or "", mark)
        elif language in models_links:
            linked = models_links[language].to(source.path, slot.source)
            for name in broken(linked, slot.source, page.text):
                reason = f'the model\'s pages link to #{name}; put <a id="{name}"></a> above it'
                yield Stale(str(work.target.path), language, reason)


def _links_under(folder: Path) -> Links:
    pages = filter(os.path.isfile, filter(is_page, files_under(folder)))
    return Links(read_bytes(page).decode(errors="replace") for page in pages)


def _as_stale(slots: Sequence[TextSlot], target: Opened) -> Iterator[Stale]:
    """A fuzzy entry is listed once, however many plural forms it has."""
    last = {slot.group: slot for slot in slots}
    for slot in slots:
        if not slot.fuzzy or last[slot.group] is slot:
            reason = slot.obstacle or (FUZZY if slot.fuzzy else CHANGED)
            yield Stale(slot.location(target.path), target.language, reason)


def _entry_id(source: Path, language: str, key: str, text: str, context: str | None) -> str:
    readable = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{source.stem}.{key}")[:100].strip("-.")
    name = source.name if language == "en" else f"{source.name} {language}"
    return f"{readable or 'entry'}-{digest(name, key, text, context)}"
