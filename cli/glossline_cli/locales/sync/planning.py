"""Planning a run: which texts to ask for, copy or move, and which to leave to a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glossline.text.lookups import grouped
from glossline_cli.locales.discovery.jobs import CatalogJob, OnError, fail
from glossline_cli.locales.discovery.keys import matcher
from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.sync.assumed_language import wrong_assumption
from glossline_cli.locales.sync.lists import reorder_lists
from glossline_cli.locales.sync.lock import REMOVED, Stamp, failure_key, text_digest
from glossline_cli.locales.sync.paragraphs import align_paragraphs
from glossline_cli.locales.sync.sites import Orphans, keep_links
from glossline_cli.locales.sync.targets import OpenTarget, open_targets, other_languages
from glossline_cli.locales.sync.writing import Answer, CatalogWork, FillPlan, Stale, TextRequest

CHANGED = "its source has changed since a person translated it; edit it, or use `glossline accept`"
LEFT_OVER = "its source has left the page; a person wrote it, so it stays until you delete it"
FUZZY = "it is marked fuzzy, and waits for a person's review"
FAILED_BEFORE = "it failed in an earlier run; it is asked again with --redo, or of another model"
UNSETTLED = (
    "the list is left alone, as it is unclear which source each item translates; give it the "
    "source's length and order, with blanks for gaps; if it is still listed, use `glossline accept`"
)


@dataclass(frozen=True, slots=True)
class Redo:
    """Which texts are asked for again although their source is the same."""

    mock: bool = False  # the mock's texts
    keys: tuple[str, ...] = ()  # generated texts whose keys match these patterns
    copies: bool = False  # people's texts that equal their source; among `keys`, if there are any
    model: str = "-"  # a digest of the model and its settings; another's failures are asked again

    def applies_to(self, message: CatalogMessage, stamp: Stamp | None) -> bool:
        """Whether `keys` or `copies` asks to redo this text. Never for a missing one (no stamp)."""
        if stamp is None or message.obstacle:
            return False
        if self.keys and not matcher(self.keys)(message):
            return False
        if stamp.is_generated:
            return bool(self.keys)  # It is redone only when a pattern names it.
        return self.copies and message.value == message.source and not message.is_signed_off


def plan_jobs(jobs: Iterable[CatalogJob], redo: Redo, on_error: OnError = fail) -> FillPlan:
    """Find what is missing or outdated in each language's catalog. Nothing is written."""
    plan, requests, orphans = FillPlan(), dict[str, TextRequest](), Orphans()
    for on_disk in open_targets(jobs, on_error):
        if on_disk.is_override:
            continue
        work = _work_on(orphans.adopted_by(on_disk), redo)
        target = work.target
        to_fill, stale = _to_fill_and_stale(work, redo)
        if to_fill and (error := wrong_assumption(target)):
            on_error(error)
            continue
        # Filling part of a fuzzy entry would pass the rest off as reviewed.
        blocked = {message.group for message in stale if message.fuzzy or message.obstacle}
        for message in to_fill:
            if _has_failed(message, target, redo):
                blocked.add(message.group)
                plan.problems.append(f"{message.location(target.path)}: {FAILED_BEFORE}")
        work.blocked = blocked
        to_fill = [message for message in to_fill if message.group not in blocked]
        for message in to_fill:
            if target.is_copied(message):
                work.copies.append(message)
            else:
                work.asked.append((_ask(requests, message, target, redo), message))
        changed_groups = {message.group for message in to_fill} | target.reordered
        work.copies.extend(_ignored_gaps(target, changed_groups))
        plan.works.append(work)
        _add_reports(plan, work, stale)
    plan.stale += [*keep_links(plan.works), *orphans.left()]
    plan.requests = list(requests.values())
    others = other_languages([work.on_disk for work in plan.works])
    others = (other if other.data else orphans.adopted_by(other) for other in others)
    plan.watched = [_work_on(other, redo) for other in others if not other.is_override]
    return plan


def _ask(
    by_id: dict[str, TextRequest], message: CatalogMessage, target: OpenTarget, redo: Redo
) -> str:
    """Add the target's language to the message's request, and return that request's id."""
    source, context = target.source, message.context
    text = target.catalog.question(message.source)
    # New settings give a new id, so a new record. Translation memory answers unaffected texts.
    usage = digest(source.path.name, source.language, message.key, context, redo.model)
    name = f"{digest(text)}-{usage}"
    if name not in by_id:
        markup = "markdown" if is_page(source.path) else "text"
        by_id[name] = TextRequest(name, text, context, markup, source.language, message.kept)
    request = by_id[name]
    if target.language not in request.languages:
        request.languages += (target.language,)
    # Blanking a text rejects it, and asks for another. Emptying the whole file does not.
    last = target.stamps.confirmed.get(message.key) if target.data else None
    was_blanked = last and message.value is None and last.source == digest(message.source)
    has_failed = failure_key(message) in target.stamps.confirmed
    if was_blanked or has_failed or redo.applies_to(message, target.stamps.current(message)):
        request.is_redo = True
    return name


def _work_on(on_disk: OpenTarget, redo: Redo) -> CatalogWork:
    """Start a catalog's work: move its translations to their sources' new positions and keys."""
    if is_page(on_disk.path):
        return CatalogWork(on_disk, align_paragraphs(on_disk), redo.model)
    target = reorder_lists(on_disk.without_outgrown())
    dead = target.dead_keys()
    return CatalogWork(on_disk, target, redo.model, _moves(target, dead), list(dead))


def _moves(target: OpenTarget, dead: dict[str, str]) -> dict[str, Answer]:
    """By new key, the translations whose key was renamed while its source text stayed the same."""
    set_aside = target.stamps.set_aside()
    texts = dead | {key: stamp.text for key, stamp in set_aside.items()}
    stamps = {**target.stamps.confirmed, **set_aside}
    by_source = grouped((stamps[key].source, key) for key in texts if key in stamps)
    moves = {}
    for message in target.messages():
        old_keys = by_source.get(digest(message.source))
        is_new = message.value is None and message.key not in stamps
        takes_no_text = message.obstacle or message.key_holds_source or message.is_verbatim
        if not old_keys or not is_new or takes_no_text or message.group in target.unsettled:
            continue
        # The same plural form is preferred: `items_few` for `files_few`.
        form = message.plural.form.category if message.plural else ""
        origin = max(old_keys, key=lambda key: key.endswith(form))
        old_keys.remove(origin)
        stamp, value = stamps[origin].in_use(), text_digest(texts[origin])
        if value != stamp.value:
            stamp = Stamp("person", stamp.source, value)  # It has been edited.
        moves[message.key] = Answer(message, texts[origin], stamp, origin)
    return moves


def _to_fill_and_stale(
    work: CatalogWork, redo: Redo
) -> tuple[list[CatalogMessage], list[CatalogMessage]]:
    """The messages to fill, and those that wait for a person."""
    target, unsettled = work.target, work.target.unsettled
    to_fill, stale = [], []
    for message in target.messages():
        if message.key in work.moves or message.group in unsettled or target.is_elsewhere(message):
            continue
        stamp = target.stamps.current(message)
        if _is_due(message, stamp, target, redo):
            to_fill.append(message)
        elif stamp is None or message.fuzzy or stamp.owner == "stale":
            stale.append(message)
    return to_fill, stale


def _is_due(message: CatalogMessage, stamp: Stamp | None, target: OpenTarget, redo: Redo) -> bool:
    """Whether to fill it: it is missing or outdated, or `redo` or the `locked` setting says so."""
    if stamp is None:
        return not message.obstacle
    if not (stamp.is_generated or redo.copies):
        return False
    if stamp.is_outdated_for(message) or (redo.mock and stamp.owner == "mock"):
        return True
    if target.is_copied(message):
        return stamp.is_generated and message.value != message.source
    return stamp.owner == "copy" or redo.applies_to(message, stamp)


def _has_failed(message: CatalogMessage, target: OpenTarget, redo: Redo) -> bool:
    """Whether this model has failed at this text before, and `redo` does not name the text."""
    failure = target.stamps.confirmed.get(failure_key(message))
    if failure is None or target.is_copied(message):
        return False
    return failure.value == redo.model and not matcher(redo.keys)(message)


def _add_reports(plan: FillPlan, work: CatalogWork, stale: Sequence[CatalogMessage]) -> None:
    """Add what a person has to look at in one catalog."""
    target = work.target
    last_of_group = {message.group: message for message in stale}
    for message in stale:
        if not message.fuzzy or last_of_group[message.group] is message:  # once for all its forms
            reason = message.obstacle or (FUZZY if message.fuzzy else CHANGED)
            plan.stale.append(Stale(message.location(target.path), target.language, reason))
    for key, stamp in target.stamps.confirmed.items():
        if stamp.owner == REMOVED and is_page(target.path):
            plan.stale.append(Stale(f"{target.path} ({key})", target.language, LEFT_OVER))
    for key in sorted(target.unsettled & {message.group for message in target.messages()}):
        plan.problems.append(f"{target.path} ({key}): {UNSETTLED}")


def _ignored_gaps(target: OpenTarget, groups: set[str]) -> list[CatalogMessage]:
    """The ignored texts missing from these groups. They get copied, as a list cannot have holes."""
    is_ignored = matcher(target.source.settings.ignored)
    in_groups = (message for message in target.catalog.messages if message.group in groups)
    return [message for message in in_groups if message.value is None and is_ignored(message)]
