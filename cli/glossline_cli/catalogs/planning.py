"""What a set of catalogs lacks, and writing the answers back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from glossline.errors import Invalid
from glossline.ports.engine import MOCK_MODEL
from glossline.text.formats import Format as Markup
from glossline.text.languages import parse_language
from glossline_cli.catalogs.layouts import Layout
from glossline_cli.catalogs.lock import (
    ABOUT_TO_WRITE,
    LOCK_NAME,
    Mark,
    Marks,
    State,
    read_lock,
    update_lock,
)
from glossline_cli.catalogs.slots import Catalog, Holds, TextSlot, digest, read_existing
from glossline_cli.catalogs.sources import Source, checked_tag, open_source
from glossline_cli.files.disk import atomic_write

CHANGED = "its source has changed since a person translated it"
FUZZY = "it is marked fuzzy, and waits for a person's review"


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    text: str
    context: str | None
    languages: tuple[str, ...]
    markup: Markup = "text"


@dataclass(frozen=True, slots=True)
class FilledText:
    text: str
    model: str


@dataclass(frozen=True, slots=True)
class Stale:
    """A person's translation that is outdated or fuzzy. It is reported, and left as it is."""

    location: str
    language: str
    reason: str


@dataclass(frozen=True, slots=True)
class Written:
    """`problems` has a sentence for each answer, or whole file, that could not be written."""

    path: Path
    filled: int
    problems: tuple[str, ...] = ()


Results = Mapping[tuple[str, str], FilledText]


@dataclass(frozen=True, slots=True)
class _Target:
    path: Path
    name: str  # in the lock file
    language: str
    data: bytes
    reopen: Callable[[bytes], Catalog]
    catalog: Catalog
    marks: Marks
    open: list[tuple[str, TextSlot]]  # with the id of the entry that answers it

    def marks_after(self, written: Mapping[str, Mark]) -> dict[str, Mark]:
        return self.marks.updated(self.catalog.slots, written)


@dataclass(frozen=True, slots=True)
class FillPlan:
    source_language: str
    entries: list[Entry]
    stale: list[Stale]
    _targets: list[_Target]
    _lock: Path

    def apply(self, results: Results) -> list[Written]:
        """Write what was answered. With no results, it still notes what people have written."""
        answered = [(target, *_answers(target, results)) for target in self._targets]
        marks = {target.name: _marks(answers) for target, answers, _ in answered}
        # A text with no mark passes for a person's, so the marks go first, as unconfirmed.
        writing = [target for target in self._targets if marks[target.name]]
        self._update_lock({t.name: (t.marks_after({}), marks[t.name]) for t in writing})
        reports, confirmed = [], {}
        on_disk: dict[Path, bytes] = {}  # one file may hold several languages
        for target, answers, problems in answered:
            data = on_disk.get(target.path, target.data)
            if read_existing(target.path) != data:
                if answers:
                    problem = f"{target.path} changed during the run, so it was left alone."
                    reports.append(Written(target.path, 0, (problem,)))
                continue
            if answers:
                on_disk[target.path] = _write(target, data, answers)
            confirmed[target.name] = target.marks_after(marks[target.name]), dict[str, Mark]()
            if answers or problems:
                reports.append(Written(target.path, len(answers), tuple(problems)))
        self._update_lock(confirmed)
        return reports

    def _update_lock(self, marks: Mapping[str, tuple[dict[str, Mark], dict[str, Mark]]]) -> None:
        changes: dict[str, dict[str, Mark]] = {}
        for name, (confirmed, unconfirmed) in marks.items():
            changes |= {name: confirmed, name + ABOUT_TO_WRITE: unconfirmed}
        if changes:
            update_lock(self._lock, changes)


def plan(
    source: Path,
    languages: Sequence[str],
    *,
    source_language: str | None,
    out: str | None = None,
    redo_mock: bool = False,
) -> FillPlan:
    """Find what is missing or outdated in each language's catalog. Nothing is written."""
    origin = open_source(source, source_language and checked_tag(source_language, "--from"))
    if out is not None and "{lang}" not in out:
        raise Invalid("bad_pattern", f"--out {out} names no language; put {{lang}} in it.")
    layout = origin.layout_for(out)
    lock = (layout.folder if layout else source.parent) / LOCK_NAME
    locked = read_lock(lock)
    unique = {parse_language(checked_tag(tag, "--to")): tag for tag in languages}
    entry_id = cache(partial(_entry_id, source))
    targets: list[_Target] = []
    stale: list[Stale] = []
    for language in unique.values():
        path, spelling = _target_path(origin, layout, language)
        data = read_existing(path)
        reopen = partial(origin.catalog, path, language=spelling)
        catalog = reopen(data)
        name = origin.lock_name(path, language, lock.parent)
        marks = Marks.of(locked, name)
        states = [(slot, marks.state(slot, redo_mock=redo_mock)) for slot in catalog.slots]
        outdated = [slot for slot, state in states if state is State.STALE]
        # Filling part of a fuzzy entry would pass the rest off as reviewed.
        held = {slot.group for slot in outdated if slot.fuzzy or slot.obstacle}
        slots = [slot for slot, state in states if state is State.OPEN and slot.group not in held]
        opened = [(entry_id(slot.key, slot.source, slot.context), slot) for slot in slots]
        targets.append(_Target(path, name, language, data, reopen, catalog, marks, opened))
        stale += _listed(outdated, path, language)
    return FillPlan(origin.language, _entries(targets), stale, targets, lock)


def _listed(slots: Sequence[TextSlot], path: Path, language: str) -> Iterator[Stale]:
    """A fuzzy entry is listed once, however many plural forms it has."""
    last = {slot.group: slot for slot in slots}
    for slot in slots:
        if not slot.fuzzy or last[slot.group] is slot:
            reason = slot.obstacle or (FUZZY if slot.fuzzy else CHANGED)
            yield Stale(slot.location(path), language, reason)


def _target_path(origin: Source, layout: Layout | None, language: str) -> tuple[Path, str]:
    wanted = parse_language(language)
    if wanted == parse_language(origin.language):
        raise Invalid("bad_language", f"--to: {language} is the source language; leave it out.")
    if origin.format.holds is Holds.ALL:
        return origin.path, language
    is_own = origin.own_language is not None and parse_language(origin.own_language) == wanted
    fills_itself = is_own and origin.format.holds is Holds.PAIRS
    if fills_itself and layout is origin.layout:
        return origin.path, language
    if layout is None:
        example = f"{origin.path.parent / '{lang}'}{origin.path.suffix}"
        raise Invalid(
            "no_layout",
            f"{origin.path}: its path does not show where other languages go; "
            f"say so with --out, such as --out '{example}'.",
        )
    spelling = layout.spell(language)
    path = layout.path(spelling)
    if path.resolve() == origin.path.resolve() and not fills_itself:
        raise Invalid("bad_pattern", f"{path} is the source; choose another --to or --out.")
    return path, layout.tag(spelling) or language


def _entry_id(source: Path, key: str, text: str, context: str | None) -> str:
    """Languages share an entry when its key, source text and context are the same for them."""
    readable = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{source.stem}.{key}")[:100].strip("-.")
    return f"{readable or 'entry'}-{digest(source.name, key, text, context)}"


def _entries(targets: Sequence[_Target]) -> list[Entry]:
    wanted: dict[str, tuple[TextSlot, list[str]]] = {}
    for target in targets:
        for entry_id, slot in target.open:
            wanted.setdefault(entry_id, (slot, []))[1].append(target.language)
    return [
        Entry(key, s.source, s.context, tuple(tags), s.markup) for key, (s, tags) in wanted.items()
    ]


def _answers(
    target: _Target, results: Results
) -> tuple[list[tuple[TextSlot, FilledText]], list[str]]:
    """The answers whose whole group can be written, and a sentence for each that cannot."""
    answers, problems, incomplete = [], [], set()
    for entry_id, slot in target.open:
        result = results.get((entry_id, target.language))
        if result and (fault := _fault(target.catalog, slot, result.text)):
            problems.append(f"{slot.location(target.path)} was not filled: {fault}.")
            result = None
        if result:
            answers.append((slot, result))
        else:
            incomplete.add(slot.group)
    return [(slot, result) for slot, result in answers if slot.group not in incomplete], problems


def _fault(catalog: Catalog, slot: TextSlot, text: str) -> str | None:
    if not text.strip():
        return "the translation is blank"
    try:
        text.encode(catalog.encoding)
    except UnicodeError:
        return f"the file's charset, {catalog.encoding}, cannot hold it; convert the file to UTF-8"
    return catalog.fault(slot, text)


def _write(target: _Target, data: bytes, answers: Sequence[tuple[TextSlot, FilledText]]) -> bytes:
    catalog = target.catalog if data == target.data else target.reopen(data)
    text = catalog.filled({slot.key: result.text for slot, result in answers})
    with atomic_write(target.path, catalog.encoding) as file:
        file.write(text)
    return text.encode(catalog.encoding)


def _marks(answers: Sequence[tuple[TextSlot, FilledText]]) -> dict[str, Mark]:
    return {
        slot.key: Mark.of("mock" if r.model == MOCK_MODEL else "model", slot.source, r.text)
        for slot, r in answers
    }
