"""What editors decide about cells: approvals and corrections, one or many at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from glossline.checks.verdicts import Verdict
from glossline.config.root import TypeConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import (
    Conflict,
    Denied,
    Finding,
    GlosslineError,
    Invalid,
    NotFound,
    Unavailable,
)
from glossline.pipeline.changes import as_written, change, requests_for, send_requests
from glossline.pipeline.copies import share_corrections
from glossline.pipeline.operations.queries import existing
from glossline.pipeline.operations.review import as_editors_see
from glossline.pipeline.quality.judging import DecidedCell, count_decisions
from glossline.pipeline.rights import Rights
from glossline.pipeline.saves.rechecking import rechecked_row
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers import memory
from glossline.records.cells import Action, Slot
from glossline.records.lists import set_aside
from glossline.records.record import Key, Lane, Record
from glossline.records.review import deciding
from glossline.records.review.deciding import Seen, Shown
from glossline.records.review.history import Signature
from glossline.records.saves.dependents.following import follow
from glossline.records.settling import in_lane
from glossline.records.terms import with_own_terms
from glossline.text import rich_text
from glossline.text.lookups import grouped
from glossline.translation.gate import tidy
from glossline.translation.units import NO_TERMS, check_correction, check_unit

_LOGGED = {
    Action.APPROVE: "approved",
    Action.UNAPPROVE: "unapproved",
    Action.CORRECT: "corrected",
    Action.RELEASE: "released",
    Action.UNDO: "undone",
}


@dataclass(frozen=True, slots=True)
class Edit:
    """Which cell, who is editing it, and what they had seen of it."""

    key: Key
    field: str
    language: str | None
    editor: str
    seen: Seen
    action: Action
    value: Any = None
    change: int = 0
    """The change to undo."""
    via: str | None = None
    in_audit_queue: bool = False


class Edited(NamedTuple):
    """What became of one edit."""

    stored: Record
    outcome: Record
    """The same, but after a dry run the record as it would be, still with the stored version."""
    slot: Slot | None = None
    error: GlosslineError | None = None
    warnings: Sequence[Doubt] = ()
    """A check of meaning never refuses a person's value."""
    change: int | None = None
    """Its number in the cell's history, if it changed anything."""


class _Step(NamedTuple):
    """What became of one edit, without its record: the last four fields of `Edited`."""

    slot: Slot | None
    error: GlosslineError | None = None
    warnings: Sequence[Doubt] = ()
    change: int | None = None


def apply_one(services: Services, edit: Edit, *, dry_run: bool = False) -> Edited:
    """Apply one edit, or raise the error that it is refused with."""
    [edited] = _apply(services, [edit], dry_run)
    if edited.error:
        raise edited.error
    if not dry_run:
        _count_for_audits(services, [edit], [edited])
    return edited


def apply_all(
    services: Services, edits: Sequence[Edit], deadline: Deadline, *, dry_run: bool = False
) -> list[Edited]:
    """Apply each edit that can be, with one write for each record. The results are in order."""
    by_record = grouped((edit.key, edit) for edit in edits)

    def apply(key: Key) -> list[Edited]:
        try:
            if services.runtime.now() > deadline.halfway:
                raise Unavailable("busy", "the request ran out of time; send this again")
            return _apply(services, by_record[key], dry_run)
        except GlosslineError as error:
            return [Edited(Record(key), Record(key), error=error)] * len(by_record[key])

    results = services.runtime.map(apply, list(by_record))
    remaining = {key: iter(of_record) for key, of_record in zip(by_record, results, strict=True)}
    outcomes = [next(remaining[edit.key]) for edit in edits]
    if not dry_run:
        _count_for_audits(services, edits, outcomes)
    return outcomes


def _count_for_audits(
    services: Services, edits: Sequence[Edit], outcomes: Sequence[Edited]
) -> None:
    """Record the accepted edits as verdicts on any values under audit. All are of one type."""
    decided = [
        DecidedCell(edited.stored, edited.slot, edit.action, edit.in_audit_queue)
        for edit, edited in zip(edits, outcomes, strict=True)
        if edited.slot and not edited.error
    ]
    # The edits are stored, so an outage here must not fail them. A later count catches up.
    if decided:
        with suppress(Unavailable):
            count_decisions(services, edits[0].key.type, decided)


def release_set_aside(services: Services, key: Key, correction_id: str) -> Record:
    record = existing(services, key)
    record = change(services, record, lambda old: set_aside.release(old, correction_id)).new
    services.telemetry.log("released", record, set_aside=correction_id)
    return record


def purge_history(services: Services, key: Key, field: str | None, language: str | None) -> int:
    """Forget the earlier values of a cell, or of a record. Returns how many cells had any."""

    def purged(record: Record) -> Record:
        only = deciding.cell_meant(record, field, language) if field else None
        return deciding.purge_history(record, only)

    old, new = change(services, existing(services, key), purged)
    services.telemetry.log("history purged", new)
    return sum(cell.history != new.cells[slot].history for slot, cell in old.cells.items())


def _apply(services: Services, edits: Sequence[Edit], dry_run: bool) -> list[Edited]:
    """Apply edits that are all of one record, and share their corrections through memory."""
    type_config, now = services.config.type(edits[0].key.type), services.runtime.now()
    steps: dict[int, _Step] = {}

    def with_edits(old: Record) -> Record:
        """The record after all the edits. Leaves each edit's outcome in `steps`."""
        record = old
        for number, edit in enumerate(edits):
            record, steps[number] = _step(record, edit, type_config, now, services.rights)
        # An extracted value that failed a check gets a second try, after the edits that follow it.
        # A new minimum that contradicted the old maximum may fit the new one.
        for number, edit in enumerate(edits[:-1]):
            error = steps[number].error
            if not edit.language and error and error.findings:
                record, steps[number] = _step(record, edit, type_config, now, services.rights)
        record = follow(old, record, type_config)
        return in_lane(old, rechecked_row(type_config, old, record), Lane.LIVE)

    def accepted_slots(*actions: Action) -> list[Slot]:
        """The cells of the edits with these actions that were not refused."""
        accepted = (steps[n] for n, edit in enumerate(edits) if edit.action in actions)
        return [step.slot for step in accepted if step.slot and not step.error]

    record = existing(services, edits[0].key)
    if dry_run:
        outcome = as_written(services, record, with_edits(record))
        outcome = outcome.updated(version=record.version)
        return [Edited(record, outcome, *step) for step in steps.values()]
    if any(edit.action in (Action.RELEASE, Action.UNDO) for edit in edits):
        # Take released corrections out of memory before the write, or a worker would put them back.
        after = with_edits(record)
        released = {
            slot: None
            for slot in accepted_slots(Action.RELEASE, Action.UNDO)
            # The cell had a correction, and it is about to go or be replaced.
            if record.cells[slot].editor not in (None, after.cells[slot].editor)
        }
        share_corrections(services, record, released, type_config)
    changed = change(services, record, with_edits)
    stored = changed.new
    send_requests(services, requests_for(changed))
    texts = _current_corrections(stored, accepted_slots(Action.CORRECT, Action.UNDO))
    share_corrections(services, stored, texts, type_config)
    for action, event in _LOGGED.items():
        for field, language in accepted_slots(action):
            services.telemetry.log(event, stored, field=stored.name(field), language=language)
    return [Edited(stored, stored, *step) for step in steps.values()]


def _current_corrections(record: Record, slots: Sequence[Slot]) -> dict[Slot, Any]:
    """These cells' corrections, without a stale one, which an undo may have brought back."""
    texts = {}
    for slot in slots:
        value = record.cells[slot].editor
        if value and value.input == record.cells[slot].input:
            texts[slot] = as_editors_see(record, slot, value.data)
    return texts


def _step(
    record: Record, edit: Edit, type_config: TypeConfig, now: float, rights: Rights
) -> tuple[Record, _Step]:
    """The record after one edit, or as it was if the edit is refused."""
    slot = None
    try:
        slot = _editable_slot(record, edit, rights)
        edited, warnings = _decided(record, slot, edit, type_config, now)
    except (Invalid, NotFound, Conflict, Denied) as error:
        return record, _Step(slot, error)
    is_recorded = edited is not record and edit.action is not Action.UNDO
    number = edited.cells[slot].history[-1].number if is_recorded else None
    return edited, _Step(slot, warnings=warnings, change=number)


def _editable_slot(record: Record, edit: Edit, rights: Rights) -> Slot:
    """The cell that an edit means. Raises unless the caller may edit it, as replies show it."""
    rights.require_edit(record, edit.language)
    if not record.exists:
        raise NotFound("not_found", f"{record.key} was deleted")
    if isinstance(edit.seen, int) and edit.seen > record.version:
        raise Invalid("invalid", f"version: the record is only at version {record.version}")
    item = edit.seen.item if isinstance(edit.seen, Shown) else None
    slot = deciding.cell_meant(record, edit.field, edit.language, item)
    # Check again: naming the source language can lead to an extracted field, with its own rights.
    rights.require_edit(record, slot.language)
    return slot


def _decided(
    record: Record, slot: Slot, edit: Edit, type_config: TypeConfig, now: float
) -> tuple[Record, Sequence[Doubt]]:
    """The record after an edit's action, and the warnings. Raises if the edit is refused."""
    signature = Signature(edit.editor, now, edit.via)
    match edit.action:
        case Action.CORRECT:
            # `text` is checked and `data` is stored. They differ for rich text, stored as nodes.
            text = data = as_editors_see(record, slot, edit.value)
            if slot.language and isinstance(text, str):
                source = record.source(slot.field)
                text = tidy(rich_text.as_text(source), text)
                data = rich_text.like_source(text, source)
            corrected = deciding.correct(record, slot, data, edit.seen, signature)
            return corrected, _check(record, slot, text, type_config, with_warnings=True)
        case Action.APPROVE:
            approved = deciding.approve(record, slot, edit.seen, signature)
            if held := record.cells[slot].held:
                _check(record, slot, as_editors_see(record, slot, held.data), type_config)
            return approved, ()
        case Action.UNAPPROVE:
            return deciding.unapprove(record, slot, edit.seen, signature), ()
        case Action.RELEASE:
            return deciding.release(record, slot, edit.seen, signature), ()
        case Action.UNDO:
            return deciding.undo(record, slot, edit.change, edit.editor), ()


def _check(
    record: Record, slot: Slot, value: Any, type_config: TypeConfig, *, with_warnings: bool = False
) -> Sequence[Doubt]:
    """Refuse a value that an editor may neither type nor approve. Returns the warnings."""
    verdict = _verdict(record, slot, value, type_config, with_warnings)
    if verdict.findings:
        message = " ".join(finding.message for finding in verdict.findings)
        raise Invalid("invalid_value", message, findings=verdict.findings)
    return verdict.doubts


def _verdict(
    record: Record, slot: Slot, value: Any, type_config: TypeConfig, with_warnings: bool
) -> Verdict:
    """Check an extracted value by its schema and row, or a translation by its source."""
    if slot.language is None and slot.field in type_config.extracted:
        # Loading the schema compiler takes as long as a whole local command otherwise does.
        from glossline.pipeline.workers.extract import extractor_for

        check = extractor_for(type_config).check
        # What depends on this field is redone, or goes stale, so it need not fit the new value.
        dependents = [f for f, upstream in type_config.depends_on.items() if slot.field in upstream]
        row = {f: known for f, known in record.known_fields().items() if f not in dependents}
        return Verdict.of(check(slot.field, value, row))
    if value is None:
        return Verdict()
    if slot.language is None:
        return Verdict.of([Finding("not_configured", f"{slot.field} is no longer in the schema.")])
    if not isinstance(value, str):
        return Verdict.of([Finding("not_text", "A translation must be a string, or null.")])
    unit = memory.whole_unit(record, slot, type_config)
    config = with_own_terms(type_config, record).translate
    if with_warnings:
        return check_correction(unit, value, config)
    return Verdict.of(check_unit(unit, value, config or NO_TERMS))
