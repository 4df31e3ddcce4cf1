"""What a save or a delete does to a record's cells: whose each value is, and what is announced."""

from collections.abc import Callable, Collection
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from glossline.config.access import DEFAULT_SERVICE
from glossline.config.root import TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.records.cells import EMPTY, Cell, Owner, Slot, Task, Value
from glossline.records.echoes import echo_digest, echo_digests, is_empty
from glossline.records.lists.nesting import flatten
from glossline.records.lists.rearranging import rearranged, with_left_over_translations_stale
from glossline.records.lists.twins import LeafTree
from glossline.records.planning import (
    UNKNOWN_LANGUAGE,
    plan,
    unfollowed_extractions,
    with_changed_paths,
)
from glossline.records.record import Record
from glossline.records.saves.recognising import recognised
from glossline.records.snapshot import Snapshot, read_snapshot
from glossline.records.terms import with_changed_terms
from glossline.text.languages import AUTO
from glossline.text.values import digest, loose_digest

_FORCES_REMEMBERED = 16
# The input hash of a caller's new value, until `plan` has worked out the real one.
_JUST_SAVED = "?"


class Saved(Enum):
    """What a save's value for a translated or extracted cell turns out to be."""

    BLANK = auto()
    UNCHANGED = auto()
    ECHO = auto()
    REVERT = auto()
    NEW = auto()


def classify(cell: Cell, data: Any) -> tuple[Saved, str | None]:
    """What kind of value a save gives for a cell, and the digest to remember that value by.

    | The saved value is | Row | The caller's value |
    |---|---|---|
    | missing, null, blank text, `[]` or `{}` | BLANK | is withdrawn |
    | the same as in the previous save | UNCHANGED | stays |
    | the one that readers see, or one announced since the last ECHO or NEW | ECHO | stays |
    | one that was announced before that | REVERT | is withdrawn |
    | anything else | NEW | becomes this one |
    """
    if is_empty(data):
        return Saved.BLANK, None
    # First compare the value as it is written. `cell.saved` is the digest from the previous save.
    incoming = loose_digest(data)
    if incoming == cell.saved:
        return Saved.UNCHANGED, incoming
    if cell.held and incoming == loose_digest(cell.held.data):
        shown_digest = incoming if cell.shows_caller else echo_digest(cell.held.data)
        return Saved.ECHO, shown_digest
    # Then look for an announced value that a database has respelt, such as 40 as "40.00".
    respellings = echo_digests(data) if cell.sent else set()
    sent_digest = next((sent for sent in reversed(cell.sent) if sent in respellings), None)
    if sent_digest is None:
        return Saved.NEW, incoming
    if sent_digest == cell.saved:
        return Saved.UNCHANGED, sent_digest
    on_show = cell.held and not cell.shows_caller and sent_digest == echo_digest(cell.held.data)
    if on_show or cell.awaits(sent_digest):
        return Saved.ECHO, sent_digest
    return Saved.REVERT, sent_digest


def merge(
    record: Record,
    save: RecordSubmitted,
    type_config: TypeConfig,
    base_language: str,
    keeps: Callable[[Slot], bool] = lambda slot: False,
) -> Record:
    """The record after a save, apart from dependent cells: see `dependents/following.py`.

    A cell that the save leaves out is blanked, unless it `keeps` the cell.
    """
    with_leaves, flat = rearranged(record, flatten(record, save.fields, type_config, base_language))
    snapshot = read_snapshot(with_leaves, flat.fields, type_config, base_language)
    snapshot, written_for = recognised(snapshot, with_leaves, save.provenance or {}, type_config)
    left_out = snapshot.held.keys() - snapshot.own.keys() - snapshot.offered.keys()
    kept = {
        slot: cell
        for slot, cell in snapshot.held.items()
        if cell.task and slot in left_out and keeps(slot)
    }
    unplanned = _merged_cells(snapshot, type_config) | kept
    merged = with_leaves.updated(
        service=save.service or DEFAULT_SERVICE,
        base_language=base_language,
        languages=None if save.languages is None else tuple(save.languages),
        context=save.context or {},
        written_at=save.written_at,
        glossary=save.glossary or {},
        do_not_translate=tuple(save.do_not_translate or ()),
        cells=unplanned if base_language == AUTO else _with_language_known(unplanned),
        deleted=False,
    )
    merged = with_changed_terms(merged, record.glossary)
    merged = with_changed_paths(record, merged, type_config)
    merged = unfollowed_extractions(record, merged, type_config)
    merged = plan(merged, type_config)

    cells = {
        slot: _with_caller_input(cell, written_for.get(slot)) for slot, cell in merged.cells.items()
    }
    has_news = base_language != record.base_language or _has_news(snapshot.held, cells)
    for slot, cell in cells.items():
        old_cell = None if slot in kept else snapshot.held.get(slot)
        # Consumers know a patched cell by its spelling, so `pt_BR` is sent again as `pt-BR`.
        respelt = cell.announced_in and slot not in with_leaves.cells
        if respelt or (old_cell and _must_be_sent_again(old_cell, cell, has_news)):
            cells[slot] = cell.announced(record.next_version)
    return with_left_over_translations_stale(record, merged.updated(cells=cells))


def with_new_leaves(record: Record, type_config: TypeConfig) -> Record:
    """The record with cells for nested texts that joined `translate.fields` after its save."""
    plain = {slot.field: data for slot, data in record.own_values().items()}
    flat = flatten(record, plain, type_config, record.base_language)
    # A rich-text sentence that is translated piece by piece stays so until it is saved again.
    paths = [leaf.path for leaf in record.leaves.values()]
    known = {path[:depth] for path in paths for depth in range(2, len(path) + 1)}
    hinted = LeafTree(flat.fields, flat.leaves).with_hints()
    leaves = {field: leaf for field, leaf in hinted.items() if leaf.path not in known}
    if not leaves:
        return record
    record = replace(record, leaves={**record.leaves, **leaves})
    nested = [leaf.route[0] for leaf in leaves.values()]
    fields = {field: flat.fields[field] for field in (*leaves, *nested)}
    snapshot = read_snapshot(record, fields, type_config, record.base_language)
    merged = _merged_cells(snapshot, type_config)
    cells = {slot: cell for slot, cell in merged.items() if slot.field in fields}
    planned = plan(record.with_cells(cells), type_config).cells
    for slot, cell in cells.items():
        cells[slot] = _with_caller_input(cell._replace(input=planned.get(slot, cell).input))
    return record.with_cells(cells)


def force(
    record: Record, type_config: TypeConfig, token: str, now: float, names: Collection[str] = ()
) -> Record:
    """Obey `force_update`, once for each token however often the save is delivered.

    Without `names`, it is for every translation.
    """
    if token in record.forces:
        return record
    record = plan(record, type_config, asked=names)
    reopened = {}
    for slot, cell in record.cells.items():
        is_named = any(name in names for name in record.names(slot.field))
        is_chosen = is_named if names else cell.task is Task.TRANSLATE
        if is_chosen and cell.wanted and not (cell.editor or cell.approved):
            # A value that lay under the caller's must not surface while the new one is awaited.
            machine = None if cell.shows_caller else cell.machine
            reopened[slot] = cell._replace(
                machine=machine, forced=True, reopened_at=now, blocker=None
            )
    # Planning again blocks the cells whose source is unusable, forced or not.
    return plan(remembering(record.with_cells(reopened), token), type_config)


def remembering(record: Record, token: str) -> Record:
    """Note that a forced save, or a line of a restore, has been obeyed."""
    return record.updated(forces=(*record.forces, token)[-_FORCES_REMEMBERED:])


def _merged_cells(snapshot: Snapshot, type_config: TypeConfig) -> dict[Slot, Cell]:
    """The cells after a save. Drops empty cells, and plain fields that the save leaves out."""
    cells = {
        slot: _merged_own(snapshot.held.get(slot, EMPTY), data)
        for slot, data in snapshot.own.items()
    }
    for slot in {**snapshot.held, **snapshot.offered}:
        before = snapshot.held.get(slot, EMPTY)
        is_plain = slot.language is None and not before.task
        if slot in cells or (is_plain and slot.field not in type_config.extracted):
            continue
        cell = _merged_offer(before, slot, snapshot)
        if cell.held or cell.named or cell.wanted or cell.must_be_kept:
            cells[slot] = cell
    return cells


def _with_language_known(cells: dict[Slot, Cell]) -> dict[Slot, Cell]:
    """The cells, without the failures that came of not knowing their language."""
    failed = (s for s, c in cells.items() if c.blocker and c.blocker.code == UNKNOWN_LANGUAGE)
    return cells | {slot: cells[slot]._replace(blocker=None) for slot in failed}


def _merged_own(before: Cell, data: Any) -> Cell:
    """Source text and plain fields are the caller's alone, and are kept exactly."""
    saved_digest = digest(data)
    if not before.task and before.saved == saved_digest:
        return before
    caller = Value(data, Owner.CALLER)
    return before.emptied()._replace(task=None, caller=caller, saved=saved_digest)


def _merged_offer(cell: Cell, slot: Slot, snapshot: Snapshot) -> Cell:
    """Take in what the save says about a cell that a model or an editor may fill too."""
    data = snapshot.offered.get(slot)
    if not cell.task:
        cell = cell.emptied()._replace(task=slot.task)
    kind, saved_digest = classify(cell, data)
    match kind:
        case Saved.BLANK:
            named = slot.language is not None and slot in snapshot.offered
            return cell._replace(caller=None, saved=None, named=named)
        case Saved.UNCHANGED:
            return cell
        case Saved.ECHO:
            return cell.echoed(saved_digest)
        case Saved.REVERT:
            return cell._replace(caller=None, saved=saved_digest)
        case Saved.NEW:
            # The caller's own value, respelt by its database, still answers the source that it did.
            old_value = cell.caller
            is_respelt = (
                old_value
                and cell.shows_caller
                and echo_digest(old_value.data) in echo_digests(data)
            )
            caller = Value(
                data, Owner.CALLER, old_value.input if old_value and is_respelt else _JUST_SAVED
            )
            return cell._replace(
                caller=caller, saved=saved_digest, awaited=0, forced=False, reopened_at=None
            )


def _with_caller_input(cell: Cell, written_for: str | None = None) -> Cell:
    """Replace `_JUST_SAVED` by the cell's input hash, or by the one that the provenance gave."""
    if cell.caller and cell.caller.input == _JUST_SAVED:
        return cell._replace(caller=replace(cell.caller, input=written_for or cell.input))
    return cell


def _has_news(old: dict[Slot, Cell], new: dict[Slot, Cell]) -> bool:
    """Whether the save changed a caller's value, or blanked a cell. An echo does neither."""
    pairs = ((old.get(slot, EMPTY), new.get(slot, EMPTY)) for slot in {**old, **new})
    return any(was.caller != now.caller or (was.saved and not now.saved) for was, now in pairs)


def _must_be_sent_again(before: Cell, cell: Cell, save_has_news: bool) -> bool:
    """Whether the save shows that the service lacks what readers see in this cell.

    If a save changes the record but leaves `title.de` blank, or has an older German title of ours,
    the stored one is announced again. A save that is merely repeated announces nothing, so that a
    service which saves on every patch cannot start a loop.
    """
    is_repeat = not save_has_news and cell.saved == before.saved
    if not cell.task or cell.is_open or is_repeat:
        return False
    return cell.differs_upstream
