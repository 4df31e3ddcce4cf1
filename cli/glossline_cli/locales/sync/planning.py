"""Planning a run: which texts to ask for, copy or move, and which to leave to a person."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from glossline.text.formats import Format as Markup
from glossline_cli.locales.discovery.jobs import CatalogJob, OnError, fail, files_under
from glossline_cli.locales.discovery.keys import dotted, is_for_a_program, matcher
from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.formats.file_text import read_bytes
from glossline_cli.locales.formats.pages.catalog import PageCatalog
from glossline_cli.locales.formats.pages.layouts import is_page, site_folder
from glossline_cli.locales.formats.pages.links import Links, broken
from glossline_cli.locales.sync.assumed_language import wrong_assumption
from glossline_cli.locales.sync.lists import reorder_lists
from glossline_cli.locales.sync.lock import MessageState, Stamp
from glossline_cli.locales.sync.moves import Move, find_moves
from glossline_cli.locales.sync.targets import OpenTarget, open_targets
from glossline_cli.locales.sync.writing import CatalogWork, Results, Written, write_all

CHANGED = "its source has changed since a person translated it"
LEFT_OVER = "its source has left the list; a person wrote it, so it is last until you delete it"
FUZZY = "it is marked fuzzy, and waits for a person's review"


@dataclass(frozen=True, slots=True)
class Redo:
    """Which texts are asked for again although their source is the same."""

    mock: bool = False  # the mock's texts
    keys: tuple[str, ...] = ()  # generated texts whose keys match these patterns
    copies: bool = False  # people's texts that equal their source; among `keys`, if there are any

    def applies_to(self, message: CatalogMessage, stamp: Stamp | None) -> bool:
        """Whether `keys` or `copies` asks for this translation again. A gap has no stamp."""
        if stamp is None or message.obstacle:
            return False
        if self.keys and not matcher(self.keys)(message):
            return False
        if stamp.is_generated:
            return bool(self.keys)  # It is redone only when a pattern names it.
        return self.copies and message.value == message.source


@dataclass(slots=True)
class TextRequest:
    """A text to ask for. Languages share it when its key, text and context are the same."""

    id: str
    text: str
    context: str | None
    markup: Markup
    source_language: str
    do_not_translate: tuple[str, ...]
    languages: tuple[str, ...] = ()
    is_redo: bool = False  # an earlier answer was unwanted, so it must not come back from memory


@dataclass(frozen=True, slots=True)
class Stale:
    """A person's translation that is outdated or fuzzy. It is reported, and left as it is."""

    location: str
    language: str
    reason: str


@dataclass(slots=True)
class FillPlan:
    requests: list[TextRequest] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)
    dead: dict[Path, list[str]] = field(default_factory=dict)
    """Each file's keys that its source does not have. They are left as they are."""
    works: list[CatalogWork] = field(default_factory=list)

    def apply(self, results: Results) -> list[Written]:
        """Write what was answered. With no results, it still notes what people have written."""
        return write_all(self.works, results)


class _Requests:
    """Collects the requests of all catalogs, so that each text is asked for once."""

    def __init__(self) -> None:
        self.by_id: dict[str, TextRequest] = {}
        self._id_of = cache(_request_id)

    def add(self, message: CatalogMessage, target: OpenTarget, redo: Redo) -> str:
        """Ask for the message in the target's language. Returns the request's id."""
        source, text, context = target.source, message.source, message.context
        request_id = self._id_of(source.path, source.language, message.key, text, context)
        if request_id not in self.by_id:
            self.by_id[request_id] = TextRequest(
                request_id, text, context, message.markup, source.language, message.kept
            )
        request = self.by_id[request_id]
        if target.language not in request.languages:
            request.languages += (target.language,)
        if target.data:  # In a file that is missing or empty, no single answer was rejected.
            stamp = target.stamps.current(message)
            if target.stamps.was_removed(message) or redo.applies_to(message, stamp):
                request.is_redo = True
        return request_id


def plan_jobs(jobs: Iterable[CatalogJob], redo: Redo, on_error: OnError = fail) -> FillPlan:
    """Find what is missing or outdated in each language's catalog. Nothing is written."""
    plan, requests = FillPlan(), _Requests()
    for on_disk in open_targets(jobs, on_error):
        if on_disk.is_override:
            continue
        reordered = reorder_lists(on_disk.without_outgrown())
        target = reordered.target
        dead = target.dead_keys()
        moves = find_moves(target.messages(), target.stamps.confirmed, dead)
        to_fill, stale = _open_and_stale(target, moves, redo)
        if to_fill and (error := wrong_assumption(target)):
            on_error(error)
            continue

        unused = [key for key in dead if key not in reordered.leftovers]
        work = CatalogWork(on_disk, reordered, moves, [*unused, *on_disk.outgrown()])
        for message in to_fill:
            if target.is_copied(message):
                work.copies.append(message)
            else:
                work.asked.append((requests.add(message, target, redo), message))
        changed_groups = {message.group for message in to_fill} | reordered.lists
        work.copies.extend(_ignored_gaps(target, changed_groups))
        plan.works.append(work)

        plan.stale += _as_stale(stale, target)
        for key in reordered.leftovers:
            if key in dead:
                plan.stale.append(Stale(f"{target.path} ({key})", target.language, LEFT_OVER))
        if unused:
            plan.dead[target.path] = [dotted(key) for key in unused]
    plan.stale += _keep_links([work for work in plan.works if is_page(work.target.path)])
    plan.requests = list(requests.by_id.values())
    return plan


def _open_and_stale(
    target: OpenTarget, moves: Mapping[str, Move], redo: Redo
) -> tuple[list[CatalogMessage], list[CatalogMessage]]:
    """The messages to fill, and those that wait for a person."""
    to_fill, stale = [], []
    for message in target.messages():
        if message.key in moves or target.is_elsewhere(message):
            continue
        state = target.stamps.state(message, redo_mock=redo.mock)
        if state is MessageState.OPEN or _is_reopened(message, target, redo):
            to_fill.append(message)
        elif state is MessageState.STALE:
            stale.append(message)
    # Filling part of a fuzzy entry would pass the rest off as reviewed.
    blocked = {message.group for message in stale if message.fuzzy or message.obstacle}
    return [message for message in to_fill if message.group not in blocked], stale


def _is_reopened(message: CatalogMessage, target: OpenTarget, redo: Redo) -> bool:
    """Whether a translation is replaced because of `redo`, or because `locked` has changed."""
    if message.value is None:
        return False
    is_redoing = redo.keys or redo.copies
    if not is_redoing and not target.is_locked(message):
        # A copy that was made while the key was locked is translated once it is unlocked.
        is_copy = bool(message.value) and target.stamps.is_copy(message)
        return is_copy and not is_for_a_program(message.source)
    stamp = target.stamps.current(message)
    if target.is_copied(message):
        # A generated translation gives way to a copy of the source. A person's stays.
        return stamp is not None and stamp.is_generated and message.value != message.source
    return redo.applies_to(message, stamp)


def _ignored_gaps(target: OpenTarget, groups: set[str]) -> list[CatalogMessage]:
    """The ignored messages that these groups lack. They are copied: a list cannot have holes."""
    is_ignored = matcher(target.source.settings.ignored)
    in_groups = (message for message in target.catalog.messages if message.group in groups)
    return [message for message in in_groups if message.value is None and is_ignored(message)]


def _keep_links(works: Sequence[CatalogWork]) -> Iterator[Stale]:
    """Give generated pages the anchors that links need, and yield people's pages that lack one."""
    links_under = cache(_links_under)
    pages = []
    generated: dict[str, list[str]] = defaultdict(list)  # the pages' sources, by target language
    for work in works:
        for message in work.target.messages():
            stamp = work.target.stamps.current(message)
            pages.append((work, message, stamp))
            if work.asked or (stamp and stamp.is_generated):
                generated[work.target.language].append(message.source)
    generated_links = {language: Links(texts) for language, texts in generated.items()}
    for work, message, stamp in pages:
        page, source, language = work.target.catalog, work.target.source, work.target.language
        assert isinstance(page, PageCatalog)
        assert source.layout
        if stamp is None or stamp.is_generated:
            links = links_under(site_folder(source.path, source.layout))
            page.linked |= links.to(source.path, message.source)
            is_left_as_it_is = not work.size
            if stamp and is_left_as_it_is and broken(page.linked, message.source, page.text):
                # A move onto itself writes the page again, now with its anchors.
                work.moves[message.key] = Move(message.key, message.value or "", stamp)
        elif language in generated_links:
            linked = generated_links[language].to(source.path, message.source)
            for name in broken(linked, message.source, page.text):
                reason = f'the model\'s pages link to #{name}; put <a id="{name}"></a> above it'
                yield Stale(str(work.target.path), language, reason)


def _links_under(folder: Path) -> Links:
    pages = filter(os.path.isfile, filter(is_page, files_under(folder)))
    return Links(read_bytes(page).decode(errors="replace") for page in pages)


def _as_stale(messages: Sequence[CatalogMessage], target: OpenTarget) -> Iterator[Stale]:
    """A report for each message, but only one for a fuzzy entry with several plural forms."""
    last_of_group = {message.group: message for message in messages}
    for message in messages:
        if not message.fuzzy or last_of_group[message.group] is message:
            reason = message.obstacle or (FUZZY if message.fuzzy else CHANGED)
            yield Stale(message.location(target.path), target.language, reason)


def _request_id(source: Path, language: str, key: str, text: str, context: str | None) -> str:
    """An id that is the same from run to run, such as `en.nav-home-1f0c2a9be377`."""
    readable = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{source.stem}.{key}")[:100].strip("-.")
    name = source.name if language == "en" else f"{source.name} {language}"
    return f"{readable or 'entry'}-{digest(name, key, text, context)}"
