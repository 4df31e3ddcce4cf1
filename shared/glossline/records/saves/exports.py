"""Reading an exported record back into the cells that it was made from: the reverse of `view`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any

from pydantic import Field

from glossline.config.root import Config, TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.contracts.record_replies import Provenance, RecordView, SetAside
from glossline.contracts.validation import is_language, read_model, read_save
from glossline.errors import Invalid
from glossline.records.cells import (
    EARLIER_SOURCE,
    SET_ASIDE_DOUBT,
    Approval,
    Blocker,
    Cell,
    Owner,
    Slot,
    Value,
)
from glossline.records.echoes import echo_digest, echo_digests, is_empty
from glossline.records.leaves import Leaf, RemovedLeaf, leaf_id
from glossline.records.record import Record
from glossline.records.saves.base_language import as_detected, base_language_of
from glossline.records.saves.dependents.fields import text_hash_of
from glossline.records.saves.dependents.following import merge
from glossline.text.leaves import address, path_along
from glossline.text.lookups import set_of
from glossline.text.paths import lookup, matches, name_of, path_of
from glossline.text.values import digest, loose_digest

# A restored record counts on from its export's version, which must leave room for that.
_HIGHEST_VERSION = 10**12
# A cell works these out. All else in a provenance is a note of its value.
_NOT_NOTES = set_of(
    "owner model by stale overrides overrides_stale approved doubts digest source_hash"
)


class _SetAside(SetAside):
    id: str = ""
    """Exports of 0.2.0 have none."""


class _Export(RecordView):
    version: int = Field(le=_HIGHEST_VERSION)
    set_aside: list[_SetAside] = Field(default_factory=list)  # type: ignore[assignment]


class Restore(RecordSubmitted):
    """A line of an export: a save, and what its record said about each value."""

    export: _Export


def read_restore(body: Mapping[str, Any], config: Config) -> Restore:
    """Parse one line of an export. Raises Invalid if it is not an exported record."""
    if not {"version", "status", "provenance"} <= body.keys():
        raise Invalid("not_an_export", "this is not a record as `glossline export` writes in JSONL")
    save = read_save(body, config)
    export = read_model(_Export, body)
    named = [tag for _, tag, _ in _entries(export)] + [each.language for each in export.set_aside]
    if not all(tag is None or is_language(tag) for tag in named):
        raise Invalid("invalid", "provenance: it, or set_aside, has a language that is none")
    return Restore.model_construct(**dict(save), export=export)


def rebuilt(record: Record, restore: Restore, type_config: TypeConfig) -> Record:
    """Rebuild an exported record on the empty `record`. Only work that was open is open again."""
    export = restore.export
    leaves = set(export.leaves)
    # With these, a field that has left the configuration is still read as translated or extracted.
    filled = {
        Slot(name, tag): Cell(Slot(name, tag).task, announced_in=record.next_version)
        for name, tag, _ in _entries(export)
        if name not in leaves and tag != export.base_language
    }
    save = restore.model_copy(update={"provenance": None})
    # A record whose language is still to be found needs its `detection` for that.
    base, detection = base_language_of(record, save, type_config, export.base_language)
    record = record.with_cells(filled).updated(detection=detection)
    record = merge(record, save, type_config, base)
    record = as_detected(record, save, type_config, export.detected_by)
    record = _with_owners(record, export)
    for correction in export.set_aside:
        record = _with_set_aside(record, correction, type_config)
    return record


def _with_owners(record: Record, export: RecordView) -> Record:
    """Give each exported value to its owner, and leave the other cells as the export had them."""
    owned = {}
    for name, tag, facts in _entries(export):
        slot = record.find(record.named(name), tag)
        if slot:
            slot = record.extracted_slot(slot)
        texts = lookup(export.fields, name)
        if not slot or not record.cells[slot].task or (tag and not isinstance(texts, dict)):
            cause = f"{name} is not filled here; restore with the configuration that exported it"
            raise Invalid("invalid", f"provenance: {cause}")
        data = texts.get(tag) if tag else texts
        if slot.field in record.translated_values and not slot.language:
            data = record.translated_values[slot.field]  # It has no translations in it.
        owned[slot] = _owned(record.cells[slot], data, facts, record.next_version)
    record = record.with_cells(owned)
    unfilled = [slot for slot, cell in record.cells.items() if cell.is_open and slot not in owned]
    return record.with_cells(
        {slot: _unfilled_as_exported(record, slot, export) for slot in unfilled}
    )


def _entries(export: RecordView) -> Iterator[tuple[str, str | None, Provenance]]:
    """Each provenance in the export, with its field and its language (None if it is extracted)."""
    for name, facts in export.provenance.items():
        if isinstance(facts, Provenance):
            yield name, None, facts
        else:
            yield from ((name, tag, each) for tag, each in facts.items())


def _owned(cell: Cell, data: Any, facts: Provenance, version: int) -> Cell:
    """Give a cell's value, which the save made the caller's, to the owner that `facts` name.

    Its approval, its doubts and the caller's value that it overrode come back with it. A value that
    was edited in the exported file stays the caller's.
    """
    if facts.digest and facts.digest not in echo_digests(data):
        return cell
    owner = Owner(facts.owner)
    # A cell that has left the configuration has no input of its own.
    cell = cell._replace(input=cell.input or facts.source_hash or digest(data))
    input_hash = facts.source_hash or (EARLIER_SOURCE if facts.stale else cell.input)
    if input_hash == text_hash_of(cell.input) and not facts.stale:
        input_hash = cell.input  # An earlier release left the upstream values out of it.
    is_for_this_source = input_hash == cell.input
    if facts.approved and owner in (Owner.EDITOR, Owner.CALLER):
        # A person's value is approved only once it is stale.
        input_hash = EARLIER_SOURCE

    doubts = [doubt.as_json() for doubt in (facts.approved or facts).doubts]
    own_doubts = [doubt for doubt in doubts if doubt["code"] != SET_ASIDE_DOUBT["code"]]
    notes = {key: note for key, note in facts.as_json().items() if key not in _NOT_NOTES}
    if own_doubts:
        notes["doubts"] = own_doubts
    value = Value(data, owner, input_hash, facts.by or facts.model, notes)
    if facts.approved and is_for_this_source:
        approval = Approval(facts.approved.by, _moment(facts.approved.at), value, cell.input)
        cell = cell._replace(approval=approval)
    if owner is Owner.CALLER:
        return cell._replace(caller=value) if cell.caller else cell

    cell = cell._replace(caller=None, saved=None, may_be_rewritten=doubts != own_doubts)
    if not is_empty(facts.overrides):
        written_for = EARLIER_SOURCE if facts.overrides_stale else cell.input
        caller = Value(facts.overrides, Owner.CALLER, written_for)
        cell = cell._replace(caller=caller, saved=loose_digest(caller.data))
    if owner is Owner.EDITOR:
        return cell._replace(editor=value).announced(version)
    return cell._replace(machine=value, forced=cell.caller is not None).announced(version)


def _moment(text: str) -> float:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise Invalid("invalid", "provenance: an approval's `at` is not an ISO time") from None


def _unfilled_as_exported(record: Record, slot: Slot, export: RecordView) -> Cell:
    """A cell with no value: failed or skipped as it was, or open if the export was pending."""
    cell = record.cells[slot]
    for failure in export.failures:
        # Extracted fields fail together.
        is_here = slot.language is None or (
            failure.field in (None, record.name(slot.field))
            and failure.language in (None, slot.language)
        )
        if failure.task == slot.task and is_here:
            blocker = Blocker(slot.task, **failure.model_dump(exclude={"task"}))
            return cell._replace(blocker=blocker)
    for skip in export.skipped:
        if skip.task == slot.task:
            return cell._replace(blocker=Blocker(slot.task, skip.code, skip.reason, skipped=True))
    # What the first stack had not been asked for, such as a new language, waits here too.
    return cell._replace(wanted=export.status == "pending")


def _with_set_aside(record: Record, correction: SetAside, type_config: TypeConfig) -> Record:
    """The record with an exported set-aside correction, and the removed list item it was for."""
    field = correction.field
    patterns = [pattern for pattern in type_config.translated if matches(pattern, field)]
    if correction.source is None and not correction.path and record.named(field) in record.leaves:
        # The item is still there, and the correction's language has become its source language.
        field = record.named(field)
    elif correction.path or patterns:
        removed = _removed_leaf(correction, record.base_language)
        field = _id_for(record, removed, patterns[0] if patterns else field, correction.language)
        record = record.updated(removed_leaves={**record.removed_leaves, field: removed})
    slot = record.find(field, correction.language) or Slot(field, correction.language)
    input_hash = correction.source_hash or EARLIER_SOURCE
    value = Value(correction.value, Owner.EDITOR, input_hash, correction.by)
    cell = record.cells.get(slot, Cell(slot.task)).knowing(echo_digest(value.data))
    return record.with_cells({slot: cell._replace(set_aside=value)})


def _removed_leaf(correction: SetAside, language: str) -> RemovedLeaf:
    """The removed list item that an exported correction was for. Raises Invalid on a bad path."""
    try:
        steps = path_of(correction.field)
        route = correction.path or [s if isinstance(s, str) else {"index": s} for s in steps]
        is_readable = name_of(path_along(route)) == correction.field
    except (ValueError, KeyError):
        is_readable = False
    if not is_readable:
        raise Invalid("invalid", f"set_aside: {correction.field[:80]!r} does not fit its path")
    leaf, twin = Leaf(route, language), correction.twin
    return RemovedLeaf(leaf, correction.source, members=twin or "", had_twins=twin is not None)


def _id_for(record: Record, removed: RemovedLeaf, pattern: str, language: str | None) -> str:
    """The id that a save would give the leaf. Its corrections in several languages share it."""
    known_by = address(removed.leaf.route, removed.source)
    id_seed = digest([known_by, removed.members]) if removed.had_twins else known_by
    for number in count():
        field = leaf_id(pattern, id_seed, number)
        is_free = field not in record.leaves and Slot(field, language) not in record.cells
        if is_free and record.removed_leaves.get(field, removed) == removed:
            break
    return field
