"""Copies of an editor's translation, and redoing them when the correction goes.

In a trusted type, a correction goes into memory, and another record with the same source takes it
from there as a copy. The stream notes each copy in memory under the corrected record. When that
record's correction is released, replaced or deleted, the stream redoes the copies.
"""

from collections.abc import Collection, Mapping
from typing import Any

from glossline.config.root import TypeConfig
from glossline.pipeline.changes import change, requests_for, send_requests
from glossline.pipeline.markers import marker_key, markers
from glossline.pipeline.services import Services
from glossline.pipeline.workers import memory
from glossline.ports.storage import Damaged, Remembered
from glossline.records.cells import Slot, Value
from glossline.records.record import Key, Lane, Record
from glossline.records.review.reviewing import group_of
from glossline.records.settling import in_lane
from glossline.text.lookups import batches
from glossline.text.rich_text import as_text
from glossline.text.values import digest

# More copies than this at once are redone on the bulk lane, so that live saves do not wait.
_AT_A_TIME = 100
# A write to memory lands within this long of the change or the clock reading that it follows.
_WRITING_SECONDS = 60
# Starts the key of a receipt: an entry whose text is the key that a correction was shared under.
_RECEIPT = "receipt:"


def copies_in(record: Record) -> dict[Slot, Value]:
    """The values copied from other records' corrections, unless an editor approved them here."""
    copies = {}
    for slot, cell in record.cells.items():
        if cell.machine and cell.machine.notes.get("rule") == "editor":
            is_approved_here = cell.approved and cell.shows_machine
            if not is_approved_here:
                copies[slot] = cell.machine
    return copies


def corrections_in(record: Record) -> dict[Slot, str]:
    """The translations that editors wrote in this record."""
    corrections = {}
    for slot, cell in record.cells.items():
        value = cell.editor or cell.set_aside
        if slot.language and value and isinstance(value.data, str | list):
            corrections[slot] = _text(record, slot, value)
    return corrections


def _text(record: Record, slot: Slot, value: Value) -> str:
    """A translation as memory holds it."""
    source = record.source(slot.field)
    return as_text(value.data, source) if type(value.data) is list else value.data


def share_corrections(
    services: Services,
    record: Record,
    texts: Mapping[Slot, Any],
    type_config: TypeConfig,
    *,
    replacing: bool = True,
) -> None:
    """Put corrections in memory, for other records with the same source.

    A text of None takes the slot's correction out of memory, if this record put it there.
    Unless `replacing`, a correction that another record has shared for that source stays.
    """
    now = services.runtime.now()
    # Every key starts in `to_take_back`, and leaves it once its correction is safely shared.
    to_take_back, marker_keys = set(), [_shared_marker(record.key)]
    given: dict[str, Remembered] = {}
    # A receipt holds the key of a shared correction, to find it after the source changes.
    receipts: dict[str, Remembered] = {}
    for slot, text in texts.items():
        if not slot.language:
            continue
        unit = memory.whole_unit(record, slot, type_config)
        key = memory.editor_key(record, unit, type_config)
        if not key:
            continue
        to_take_back.add(key)
        if text is not None:
            given[key] = Remembered(text, None, now, record.key)
            receipts[_receipt_key(record, slot)] = Remembered(key, None, now, record.key)
            marker_keys.append(memory.text_marker(record, unit.text))
    if given:
        services.memory.remember(markers(marker_keys))
        remember = services.memory.remember if replacing else services.memory.remember_unless_taken
        remember(receipts | given)
        was_erased_meanwhile = services.records.get(record.key).erased_in >= record.version
        if was_erased_meanwhile:
            to_take_back |= receipts.keys()
        else:
            to_take_back -= given.keys()
    # Another record's editor may have had the last word; that is not this record's to take back.
    entries = services.memory.recall(sorted(to_take_back)) if to_take_back else {}
    if ours := [key for key, entry in entries.items() if entry.origin == record.key]:
        services.memory.discard(ours)


def share_restored(services: Services, record: Record) -> None:
    """Share the corrections of a restored record, unless another record has shared its own."""
    current = {
        slot: text
        for slot, text in corrections_in(record).items()
        if record.cells[slot].editor and not record.cells[slot].stale
    }
    type_config = services.config.type(record.key.type)
    share_corrections(services, record, current, type_config, replacing=False)


def sharers(services: Services, keys: Collection[Key]) -> set[Key]:
    """Those of the records that may ever have shared a correction."""
    trusted = {name for name, type_config in services.config.types.items() if type_config.trusted}
    # An earlier release shared with no marker, so then any record of a trusted type may have.
    unmarked_types = trusted if services.memory.predates_markers() else ()
    marked = services.memory.recall({_shared_marker(key) for key in keys})
    return {key for key in keys if key.type in unmarked_types or _shared_marker(key) in marked}


def last_written(services: Services, record: Record) -> float:
    """The time by which every memory write about this record's corrections will have landed."""
    shared, copied = _shared_marker(record.key), _copied_marker(record.key)
    entries = services.memory.recall([shared, copied])
    shared_at = record.updated_at if shared in entries else 0
    copied_at = entries[copied].at if copied in entries else 0
    return max(shared_at, copied_at) + _WRITING_SECONDS


def check_copies(services: Services, key: Key, lane: Lane = Lane.LIVE) -> None:
    """Check the translations that a record copied from other records' corrections.

    If the correction is gone, the copy is redone. Otherwise memory notes that it was copied.
    """
    type_config = services.config.types.get(key.type)
    try:
        record = services.records.get(key)
    except Damaged:
        return
    if not type_config or not (copies := copies_in(record)):
        return
    now = services.runtime.now()
    origins = set(_origins(services, record, type_config).values())
    notes = {
        _note_key(origin, key): Remembered(key.id, model=None, at=now, origin=_notes_of(origin))
        for origin in origins
    }
    services.memory.remember(markers(map(_copied_marker, sorted(origins)), now))
    services.memory.remember(notes)
    # Read again: a correction released before the notes were written could not find this copy.
    origins_now = _origins(services, record, type_config)
    still_backed = {slot for slot, origin in origins_now.items() if origin in origins}

    def without_orphans(latest: Record) -> Record:
        """Clear each copy whose correction is gone, unless the copy has changed meanwhile."""
        cells = {
            slot: latest.cells[slot]._replace(machine=None)
            for slot, copy in copies_in(latest).items()
            if slot not in still_backed and copy == copies.get(slot)
        }
        return in_lane(latest, latest.with_cells(cells), lane)

    send_requests(services, requests_for(change(services, record, without_orphans)))


def withdraw_corrections(services: Services, key: Key) -> None:
    """Take out of memory the corrections that a record no longer has, and redo their copies.

    Memory's index must have caught up with the change that removed them.
    """
    entries = services.memory.recall(services.memory.left_by(key))
    # Corrections and their receipts are the entries that have a text and name no model.
    texts = {k: entry.text for k, entry in entries.items() if entry.model is None and entry.text}
    standing = _keys_still_valid(services, services.records.get(key), texts) if texts else set()
    services.memory.discard(sorted(texts.keys() - standing))
    _check_copiers(services, key)


def _keys_still_valid(services: Services, record: Record, texts: Mapping[str, str]) -> set[str]:
    """The keys of the shared corrections that the record still has, and of their receipts.

    `texts` is what the record left in memory, by key. Two cells may hold the same words for
    different sources, so the words alone do not tell.
    """
    type_config = services.config.types.get(record.key.type)
    valid: set[str] = set()
    for slot, text in corrections_in(record).items():
        cell, receipt = record.cells[slot], _receipt_key(record, slot)
        shared_as = texts.get(receipt)
        if not shared_as and type_config and cell.editor and cell.editor.input == cell.input:
            unit = memory.whole_unit(record, slot, type_config)
            shared_as = memory.editor_key(record, unit, type_config)
        # A stale correction that was shared with no receipt can be known only by its words.
        candidates = [shared_as] if shared_as else list(texts)
        valid.update(key for key in candidates if texts.get(key) == text)
        valid.add(receipt)
    return valid


def _receipt_key(record: Record, slot: Slot) -> str:
    """The key of a correction's receipt: the entry that says which key it was shared under.

    It hashes the source that the correction was written for, so editing the source keeps it.
    """
    cell = record.cells[slot]
    correction = cell.editor or cell.set_aside
    language, source_hash = group_of(slot.language), correction.input if correction else None
    return _RECEIPT + digest([str(record.key), slot.field, language, source_hash], size=16)


def _check_copiers(services: Services, origin: Key) -> None:
    """Run `check_copies` on each record that copied from `origin`, and drop outdated notes."""
    notes = services.memory.left_by(_notes_of(origin))
    lane = Lane.LIVE if len(notes) <= _AT_A_TIME else Lane.BULK
    for batch in batches(notes, _AT_A_TIME):
        before = services.memory.recall(batch)
        copiers = [Key(origin.type, id=note.text) for note in before.values()]
        services.runtime.map(lambda key: check_copies(services, key, lane), copiers)
        # A note that `check_copies` has not just written again is of a copy that is gone.
        after = services.memory.recall(list(before))
        services.memory.discard([key for key, note in after.items() if note.at == before[key].at])


def _origins(services: Services, record: Record, type_config: TypeConfig) -> dict[Slot, Key]:
    """For each copy, the record that it came from. Left out if memory no longer has that text."""
    copies = copies_in(record)
    keys = {
        slot: memory.editor_key(record, memory.whole_unit(record, slot, type_config), type_config)
        for slot in copies
    }
    entries = services.memory.recall(sorted(set(filter(None, keys.values()))))
    origins = {}
    for slot, key in keys.items():
        entry = entries.get(key or "")
        if entry and entry.text == _text(record, slot, copies[slot]):
            origins[slot] = entry.origin
    return origins


def _shared_marker(origin: Key) -> str:
    return marker_key(*origin, "shared")


def _copied_marker(origin: Key) -> str:
    return marker_key(*origin, "copied")


def _notes_of(origin: Key) -> Key:
    """A made-up record key, under which memory lists the notes of who copied from `origin`.

    It cannot clash with a record's, because no real type has a `#` in its name.
    """
    return Key(f"{origin.type}#copies", origin.id)


def _note_key(origin: Key, copier: Key) -> str:
    return digest(["copy", str(origin), copier.id], size=16)
