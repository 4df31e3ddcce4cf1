"""A run's plan, which writes answers into catalogs and their stamps into lock files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from glossline.ports.engine import MOCK_MODEL
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.formats import libraries
from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.formats.file_text import read_existing
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.sync.lists import list_of, reorder_lists
from glossline_cli.locales.sync.lock import (
    ABOUT_TO_WRITE,
    UNUSED,
    Stamp,
    Stamps,
    failure_key,
    update_lock,
)
from glossline_cli.locales.sync.targets import OpenTarget, StampedFile


@dataclass(slots=True)
class TextRequest:
    """A text to ask for. Languages share it when its key, text and context are the same."""

    id: str
    text: str
    context: str | None
    markup: str  # `text` or `markdown`
    source_language: str
    do_not_translate: tuple[str, ...]
    languages: tuple[str, ...] = ()
    is_redo: bool = False  # an earlier answer was unwanted, so it must not come back from memory


class FilledText(NamedTuple):
    text: str  # empty if the model failed, and asking it again would not help
    model: str


Results = Mapping[tuple[str, str], FilledText]
"""By request id and language."""


class Written(NamedTuple):
    """`problems` has a sentence for each answer, or whole file, that could not be written."""

    path: Path
    filled: int
    problems: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()  # people's texts that have moved from a list to the lock file


class Stale(NamedTuple):
    """A translation that a person has to look at. It is reported, and left as it is."""

    location: str
    language: str
    reason: str


class Answer(NamedTuple):
    message: CatalogMessage
    text: str
    stamp: Stamp
    origin: str = ""  # the key that it comes from, if it follows a renamed source


@dataclass(slots=True)
class CatalogWork:
    """What is to be written into one language's catalog."""

    on_disk: OpenTarget
    target: OpenTarget  # as if its texts had followed their sources already
    model: str  # as in `Redo`
    moves: dict[str, Answer] = field(default_factory=dict)
    dead: Sequence[str] = ()  # the keys that the source has lost
    asked: list[tuple[str, CatalogMessage]] = field(default_factory=list)  # with request ids
    copies: list[CatalogMessage] = field(default_factory=list)
    blocked: Set[str] = frozenset()  # the groups into which nothing may be written

    @property
    def size(self) -> int:
        return len(self.asked) + len(self.copies) + len(self.moves)

    def stamps_after(self, written: Mapping[str, Stamp], waiting: Set[str]) -> dict[str, Stamp]:
        """All stamps to store after saving `written`. Lists in `waiting` keep their old ones."""
        before, messages = self.target.stamps, self.target.catalog.messages
        stamps = before.set_aside() | before.updated(messages, written)
        if is_page(self.target.path):  # A person's own paragraphs have stamps, but no messages.
            stamps = {k: v for k, v in before.confirmed.items() if v.owner != "failed"} | stamps
        for key in (*self.dead, *self.on_disk.outgrown()):
            if stamp := before.last(key):
                stamps[UNUSED + key] = stamp
        # What still has to move keeps its old stamps, so that the next run finds it again.
        for key, move in self.moves.items():
            if key in written:
                stamps.pop(move.origin, None)
            else:
                stamps.setdefault(move.origin, move.stamp)
        if waiting:
            on_disk = {**self.on_disk.stamps.confirmed, **self.on_disk.stamps.set_aside()}
            stamps = {key: stamp for key, stamp in stamps.items() if not list_of(key, waiting)}
            stamps |= {key: stamp for key, stamp in on_disk.items() if list_of(key, waiting)}
        return stamps | self._failures(written)

    def before_writing(self, unconfirmed: Mapping[str, Stamp]) -> tuple[OpenTarget, Stamps]:
        return self.target, Stamps(self.stamps_after({}, self.unmoved), unconfirmed)

    def _failures(self, written: Mapping[str, Stamp]) -> dict[str, Stamp]:
        """The stamps of new and earlier failures, for the texts that still have no answer."""
        known = {**self.target.stamps.confirmed, **written}
        failures = {key: stamp for key, stamp in known.items() if stamp.owner == "failed"}
        answered = {key for key, stamp in written.items() if stamp.owner != "copy"}
        messages = self.target.catalog.messages if failures else ()
        unanswered = {failure_key(message) for message in messages if message.key not in answered}
        return {key: stamp for key, stamp in failures.items() if key in unanswered}

    @property
    def unmoved(self) -> frozenset[str]:
        """The lists that keep their old stamps as long as the file is not written."""
        return self.target.reordered | self.target.unsettled


class _Answers(NamedTuple):
    texts: dict[str, str]
    stamps: dict[str, Stamp]  # of the texts, and of failures
    problems: list[str]
    waiting: Set[str]  # the lists that cannot be reordered, since they would have a blank item


@dataclass(slots=True)
class FillPlan:
    requests: list[TextRequest] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why some texts are not even asked for. Each makes the run fail."""
    works: list[CatalogWork] = field(default_factory=list)
    watched: list[CatalogWork] = field(default_factory=list)
    """The languages that the run leaves out. Only their stamps are written, for later runs."""

    def apply(self, results: Results) -> list[Written]:
        """Write each catalog and its stamps. A file that has changed since the plan is left alone.

        With no results, it still notes what people have written.
        """
        files = (work.on_disk for work in (*self.works, *self.watched))
        reports = [_rename(file, file.former) for file in files if file.former]
        answered = [(work, _answers(work, results)) for work in self.works]
        # A text with no stamp passes for a person's, so the stamps go first, as unconfirmed.
        _update_locks(
            work.before_writing(answers.stamps | work.target.stamps.set_aside())
            for work, answers in answered
            if answers.texts or work.target.reordered - answers.waiting
        )
        to_lock = [work.before_writing(work.on_disk.stamps.unconfirmed) for work in self.watched]
        written_data: dict[Path, bytes] = {}  # one file may hold several languages
        for work, (texts, stamps, problems, waiting) in answered:
            target, path = work.target, work.target.path
            expected = written_data.get(path, work.on_disk.data)
            has_changes = bool(texts or target.reordered - waiting)
            if read_existing(path) != expected:
                if has_changes:
                    problem = f"{path} changed during the run, so it was left alone."
                    reports.append(Written(path, filled=0, problems=(problem,)))
                continue
            if has_changes:
                if path in written_data:
                    target = target.with_data(expected)
                elif waiting:
                    target = reorder_lists(work.on_disk.without_outgrown(), skipped=waiting)
                text, encoding = target.catalog.filled(texts), target.catalog.encoding
                with atomic_write(path, encoding) as file:
                    file.write(text)
                written_data[path] = text.encode(encoding)
            final = work.stamps_after(stamps, waiting)
            to_lock.append((work.target, Stamps(final)))
            if has_changes or problems:
                new = (stamp for key, stamp in final.items() if not work.on_disk.stamps.last(key))
                set_aside = tuple(stamp.text for stamp in new if stamp.text)
                reports.append(Written(path, len(texts), tuple(problems), set_aside))
        _update_locks(to_lock)
        return reports


def accept(work: CatalogWork, is_named: Callable[[CatalogMessage], bool]) -> list[str]:
    """Stamp the named stale texts and unsettled lists as right. Returns the texts' locations."""
    target = work.target
    lists = target.unsettled & {one.group for one in filter(is_named, target.messages())}
    too_long = (pair for pair in target.catalog.lists() if len(pair.target) > len(pair.source))
    lists -= {list_of(pair.key, lists) for pair in too_long}  # An item there would have no source.
    waiting, accepted = work.unmoved - lists, {}
    for message in target.catalog.messages:
        stamp = target.stamps.current(message)
        if stamp is None or message.fuzzy or list_of(message.key, waiting):
            continue
        if message.group in lists or (stamp.owner == "stale" and is_named(message)):
            accepted[message] = Stamp("person", digest(message.source), stamp.value)
    if accepted:
        by_key = {message.key: stamp for message, stamp in accepted.items()}
        update_lock(target.lock, {target.name: work.stamps_after(by_key, waiting)})
    return [message.location(target.path) for message in accepted]


def _rename(target: OpenTarget, former: StampedFile) -> Written:
    """Move a translated page, and its stamps, to where its renamed source wants it."""
    update_lock(target.lock, {target.name: target.stamps.confirmed})
    target.path.parent.mkdir(parents=True, exist_ok=True)
    former.path.rename(target.path)
    update_lock(former.lock, {former.name: {}})
    return Written(target.path, filled=0)


def _update_locks(changes: Iterable[tuple[OpenTarget, Stamps]]) -> None:
    by_lock: dict[Path, dict[str, Mapping[str, Stamp]]] = defaultdict(dict)
    for target, stamps in changes:
        by_lock[target.lock][target.name] = stamps.confirmed
        by_lock[target.lock][target.name + ABOUT_TO_WRITE] = stamps.unconfirmed
    for lock, catalogs in by_lock.items():
        update_lock(lock, catalogs)


def _answers(work: CatalogWork, results: Results) -> _Answers:
    """What to write: texts of complete groups, their stamps, problems, and lists that must wait."""
    target, messages = work.target, work.target.catalog.messages
    ready, problems, failures = [], [], {}
    incomplete = set(work.blocked)  # groups
    model_owner = "draft" if target.catalog.fuzzy else "model"
    for request_id, message in work.asked:
        result = results.get((request_id, target.language))
        if result is None:
            incomplete.add(message.group)
            continue
        text = target.catalog.answer(message, result.text)
        text = libraries.escaped(text, message.source, target.source.settings.syntax)
        if fault := _fault(target, message, text):
            incomplete.add(message.group)
            problems.append(f"{message.location(target.path)} was not filled: {fault}.")
            failures[failure_key(message)] = Stamp("failed", digest(message.source), work.model)
        else:
            owner = "mock" if result.model == MOCK_MODEL else model_owner
            ready.append(Answer(message, text, Stamp.of_message(owner, message, text)))
    copies = work.copies
    if is_page(target.path) and (ready or (target.data and (results or not work.asked))):
        # A paragraph with no translation stands in the source's words, so that the page is whole.
        answered = {answer.message.key for answer in ready}
        gaps = [message for message in messages if not (message.value or message.key in answered)]
        copies, incomplete = [*copies, *gaps], set()
    for message in copies:
        stamp = Stamp.of_message("copy", message, message.source)
        ready.append(Answer(message, message.source, stamp))
    ready += work.moves.values()
    complete = {one.message.key: one for one in ready if one.message.group not in incomplete}
    # A reordered list has blanks for its new items, so it waits until each of them has a text.
    blank_keys = (
        message.key for message in messages if not (message.value or message.key in complete)
    )
    waiting = {outer for key in blank_keys if (outer := list_of(key, target.reordered))}
    waiting |= target.unsettled
    complete = {key: answer for key, answer in complete.items() if not list_of(key, waiting)}
    texts = {key: answer.text for key, answer in complete.items()}
    stamps = {key: answer.stamp for key, answer in complete.items()}
    return _Answers(texts, stamps | failures, problems, waiting)


def _fault(target: OpenTarget, message: CatalogMessage, text: str) -> str | None:
    """Why the answer cannot be written, if it cannot."""
    if not text.strip():
        return "the model failed, or its translation is blank"
    may_be_vue = target.path.suffix.lower() in libraries.LIBRARIES["vue-i18n"].suffixes
    if may_be_vue and not target.source.settings.syntax:
        return libraries.undeclared_fault(text, message.source)
    return target.catalog.fault(message, text)
