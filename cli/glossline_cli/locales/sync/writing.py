"""Writing answers into catalogs, and their stamps into lock files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from glossline.ports.engine import MOCK_MODEL
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.formats.catalog import CatalogMessage
from glossline_cli.locales.formats.file_text import read_existing
from glossline_cli.locales.sync.lists import Reordered, list_of, reorder_lists
from glossline_cli.locales.sync.lock import ABOUT_TO_WRITE, UNUSED, Stamp, update_lock
from glossline_cli.locales.sync.moves import Move
from glossline_cli.locales.sync.targets import OpenTarget


@dataclass(frozen=True, slots=True)
class FilledText:
    text: str
    model: str


Results = Mapping[tuple[str, str], FilledText]
"""By request id and language."""


@dataclass(frozen=True, slots=True)
class Written:
    """`problems` has a sentence for each answer, or whole file, that could not be written."""

    path: Path
    filled: int
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class CatalogWork:
    """What is to be written into one language's catalog."""

    on_disk: OpenTarget
    reordered: Reordered
    moves: dict[str, Move]
    unused: Sequence[str]  # the keys that the source has lost or outgrown
    asked: list[tuple[str, CatalogMessage]] = field(default_factory=list)  # with request ids
    copies: list[CatalogMessage] = field(default_factory=list)

    @property
    def target(self) -> OpenTarget:
        return self.reordered.target

    @property
    def size(self) -> int:
        return len(self.asked) + len(self.copies) + len(self.moves)

    def stamps_after(self, written: Mapping[str, Stamp], waiting: Set[str]) -> dict[str, Stamp]:
        """The catalog's stamps once these texts are written, and all lists but `waiting` moved."""
        stamps = self.target.stamps.updated(self.target.catalog.messages, written)
        stamps |= self.reordered.leftovers
        for key in self.unused:
            if stamp := self.target.stamps.last(key):
                stamps[UNUSED + key] = stamp
        # What still has to move keeps its old stamps, so that the next run finds it again.
        for key, move in self.moves.items():
            if key not in written:
                stamps[move.origin] = move.stamp
        if waiting:
            old = self.on_disk.stamps.confirmed
            stamps = {key: stamp for key, stamp in stamps.items() if not list_of(key, waiting)}
            stamps |= {key: stamp for key, stamp in old.items() if list_of(key, waiting)}
        return stamps


class _Answer(NamedTuple):
    message: CatalogMessage
    text: str
    stamp: Stamp


class _Answers(NamedTuple):
    texts: dict[str, str]
    stamps: dict[str, Stamp]
    problems: list[str]
    waiting: Set[str]  # the lists that cannot be reordered, since they would have a blank item


class _LockChange(NamedTuple):
    target: OpenTarget
    confirmed: dict[str, Stamp]
    unconfirmed: dict[str, Stamp]


def write_all(works: Sequence[CatalogWork], results: Results) -> list[Written]:
    """Write each catalog and its stamps. A file that has changed since the plan is left alone."""
    answered = [(work, _answers(work, results)) for work in works]
    # A text with no stamp passes for a person's, so the stamps go first, as unconfirmed.
    _update_locks(
        _LockChange(
            work.target,
            confirmed=work.stamps_after(written={}, waiting=work.reordered.lists),
            unconfirmed=answers.stamps,
        )
        for work, answers in answered
        if answers.stamps
    )
    reports, confirmed = [], []
    written_data: dict[Path, bytes] = {}  # one file may hold several languages
    for work, (texts, stamps, problems, waiting) in answered:
        target, path = work.target, work.target.path
        data = written_data.get(path, work.on_disk.data)
        has_changes = bool(texts or work.reordered.lists - waiting)
        if read_existing(path) != data:
            if has_changes:
                problem = f"{path} changed during the run, so it was left alone."
                reports.append(Written(path, filled=0, problems=(problem,)))
            continue
        if has_changes:
            if path in written_data:
                target = target.with_data(data)
            elif waiting:
                target = reorder_lists(work.on_disk.without_outgrown(), skipped=waiting).target
            written_data[path] = _write(target, texts)
        final_stamps = work.stamps_after(stamps, waiting)
        confirmed.append(_LockChange(work.target, final_stamps, unconfirmed={}))
        if has_changes or problems:
            reports.append(Written(path, len(texts), tuple(problems)))
    _update_locks(confirmed)
    return reports


def _update_locks(changes: Iterable[_LockChange]) -> None:
    by_lock: dict[Path, dict[str, dict[str, Stamp]]] = defaultdict(dict)
    for target, confirmed, unconfirmed in changes:
        by_lock[target.lock][target.name] = confirmed
        by_lock[target.lock][target.name + ABOUT_TO_WRITE] = unconfirmed
    for lock, catalogs in by_lock.items():
        update_lock(lock, catalogs)


def _answers(work: CatalogWork, results: Results) -> _Answers:
    """The texts whose whole group can be written, and a sentence for each that cannot."""
    target = work.target
    ready, problems = [], []
    incomplete = set()  # groups
    for message in work.copies:
        stamp = Stamp.of_message("copy", message, message.source)
        ready.append(_Answer(message, message.source, stamp))
    for message in target.catalog.messages:
        if message.key in work.moves:
            move = work.moves[message.key]
            ready.append(_Answer(message, move.text, move.stamp))
    model_owner = "draft" if target.source.hides_new_texts else "model"
    for request_id, message in work.asked:
        result = results.get((request_id, target.language))
        if result is None:
            incomplete.add(message.group)
        elif fault := _fault(target, message, result.text):
            incomplete.add(message.group)
            problems.append(f"{message.location(target.path)} was not filled: {fault}.")
        else:
            owner = "mock" if result.model == MOCK_MODEL else model_owner
            stamp = Stamp.of_message(owner, message, result.text)
            ready.append(_Answer(message, result.text, stamp))
    lists = work.reordered.lists
    # A reordered list has blanks for its new items, so it waits until each of them has a text.
    answered = {answer.message.key for answer in ready}
    for message in target.catalog.messages:
        if message.group in lists and message.value is None and message.key not in answered:
            incomplete.add(message.group)
    complete = [answer for answer in ready if answer.message.group not in incomplete]
    texts = {answer.message.key: answer.text for answer in complete}
    stamps = {answer.message.key: answer.stamp for answer in complete}
    return _Answers(texts, stamps, problems, lists & incomplete)


def _fault(target: OpenTarget, message: CatalogMessage, text: str) -> str | None:
    return target.catalog.fault(message, text) if text.strip() else "the translation is blank"


def _write(target: OpenTarget, texts: Mapping[str, str]) -> bytes:
    """Write the catalog with these texts in it. Returns the file's new content."""
    catalog = target.catalog
    text = catalog.filled(texts)
    with atomic_write(target.path, catalog.encoding) as file:
        file.write(text)
    return text.encode(catalog.encoding)
