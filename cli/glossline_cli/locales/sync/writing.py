"""Writing answers into catalogs, and their marks into lock files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from glossline.ports.engine import MOCK_MODEL
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.formats.catalog import TextSlot, read_existing
from glossline_cli.locales.sync.lists import Reordered, list_of, reorder_lists
from glossline_cli.locales.sync.lock import ABOUT_TO_WRITE, UNUSED, Mark, update_lock
from glossline_cli.locales.sync.moves import Move
from glossline_cli.locales.sync.targets import Opened


@dataclass(frozen=True, slots=True)
class FilledText:
    text: str
    model: str


Results = Mapping[tuple[str, str], FilledText]
"""By entry id and language."""


@dataclass(frozen=True, slots=True)
class Written:
    """`problems` has a sentence for each answer, or whole file, that could not be written."""

    path: Path
    filled: int
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Work:
    """What is to be written into one language's catalog."""

    on_disk: Opened
    reordered: Reordered
    moves: dict[str, Move]
    unused: Sequence[str]  # the keys that the source has lost or outgrown
    asked: list[tuple[str, TextSlot]] = field(default_factory=list)  # each with its entry's id
    copies: list[TextSlot] = field(default_factory=list)

    @property
    def target(self) -> Opened:
        return self.reordered.target

    @property
    def size(self) -> int:
        return len(self.asked) + len(self.copies) + len(self.moves)

    def marks_after(self, written: Mapping[str, Mark], waiting: Set[str]) -> dict[str, Mark]:
        """`waiting`: the lists that are not reordered yet."""
        marks = self.target.marks.updated(self.target.catalog.slots, written)
        marks |= self.reordered.leftovers
        marks |= {UNUSED + k: mark for k in self.unused if (mark := self.target.marks.last(k))}
        # What still has to move is found again by the marks that it was found by.
        marks |= {move.origin: move.mark for key, move in self.moves.items() if key not in written}
        if waiting:
            marks = {key: mark for key, mark in marks.items() if not list_of(key, waiting)}
            marks |= {k: m for k, m in self.on_disk.marks.marks.items() if list_of(k, waiting)}
        return marks


class _Answers(NamedTuple):
    texts: dict[str, str]
    marks: dict[str, Mark]
    problems: list[str]
    waiting: Set[str]  # the lists that cannot be reordered, since they would have a blank item


def write_all(works: Sequence[Work], results: Results) -> list[Written]:
    answered = [(work, _answers(work, results)) for work in works]
    # A text with no mark passes for a person's, so the marks go first, as unconfirmed.
    _update_locks(
        (work, work.marks_after({}, work.reordered.lists), new.marks)
        for work, new in answered
        if new.marks
    )
    reports, confirmed = [], []
    on_disk: dict[Path, bytes] = {}  # one file may hold several languages
    for work, (texts, marks, problems, waiting) in answered:
        target, path = work.target, work.target.path
        data = on_disk.get(path, work.on_disk.data)
        has_changes = bool(texts or work.reordered.lists - waiting)
        if read_existing(path) != data:
            if has_changes:
                problem = f"{path} changed during the run, so it was left alone."
                reports.append(Written(path, 0, (problem,)))
            continue
        if has_changes:
            if path in on_disk:
                target = target.holding(data)
            elif waiting:
                target = reorder_lists(work.on_disk.without_outgrown(), skipped=waiting).target
            on_disk[path] = _write(target, texts)
        confirmed.append((work, work.marks_after(marks, waiting), dict[str, Mark]()))
        if has_changes or problems:
            reports.append(Written(path, len(texts), tuple(problems)))
    _update_locks(confirmed)
    return reports


def _update_locks(marks: Iterable[tuple[Work, dict[str, Mark], dict[str, Mark]]]) -> None:
    changes: dict[Path, dict[str, dict[str, Mark]]] = defaultdict(dict)
    for work, confirmed, unconfirmed in marks:
        name = work.target.name
        changes[work.target.lock] |= {name: confirmed, name + ABOUT_TO_WRITE: unconfirmed}
    for lock, changed in changes.items():
        update_lock(lock, changed)


def _answers(work: Work, results: Results) -> _Answers:
    """The texts whose whole group can be written, and a sentence for each that cannot."""
    target, problems, incomplete = work.target, [], set()
    ready = [(slot, slot.source, Mark.of_slot("copy", slot, slot.source)) for slot in work.copies]
    moved = ((slot, work.moves.get(slot.key)) for slot in target.catalog.slots)
    ready += [(slot, move.text, move.mark) for slot, move in moved if move]
    author = "draft" if target.source.hides_new_texts else "model"
    for entry_id, slot in work.asked:
        result = results.get((entry_id, target.language))
        if result and (fault := _fault(target, slot, result.text)):
            problems.append(f"{slot.location(target.path)} was not filled: {fault}.")
            result = None
        if result:
            owner = "mock" if result.model == MOCK_MODEL else author
            ready.append((slot, result.text, Mark.of_slot(owner, slot, result.text)))
        else:
            incomplete.add(slot.group)
    lists, answered = work.reordered.lists, {slot.key for slot, _, _ in ready}
    blanks = (slot for slot in target.catalog.slots if slot.group in lists and slot.value is None)
    incomplete |= {slot.group for slot in blanks if slot.key not in answered}
    whole = [answer for answer in ready if answer[0].group not in incomplete]
    texts = {slot.key: text for slot, text, _ in whole}
    marks = {slot.key: mark for slot, _, mark in whole}
    return _Answers(texts, marks, problems, lists & incomplete)


def _fault(target: Opened, slot: TextSlot, text: str) -> str | None:
    return target.catalog.fault(slot, text) if text.strip() else "the translation is blank"


def _write(target: Opened, texts: Mapping[str, str]) -> bytes:
    catalog = target.catalog
    text = catalog.filled(texts)
    with atomic_write(target.path, catalog.encoding) as file:
        file.write(text)
    return text.encode(catalog.encoding)
