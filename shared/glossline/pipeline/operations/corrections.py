"""An editor's corrections."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from glossline.config.root import TypeConfig
from glossline.errors import Finding, Invalid, NotFound
from glossline.pipeline.changes import change, requests_for, send_requests
from glossline.pipeline.operations.queries import existing
from glossline.pipeline.saves.rechecking import rechecked_row
from glossline.pipeline.services import Services
from glossline.pipeline.workers import memory
from glossline.ports.storage import Remembered
from glossline.records import editing
from glossline.records.cells import Slot
from glossline.records.record import Key, Lane, Record
from glossline.records.settling import in_lane
from glossline.records.terms import with_own_terms
from glossline.text import rich_text
from glossline.translation.units import check_correction
from glossline.verdicts import Doubt, Verdict


@dataclass(frozen=True, slots=True)
class Edit:
    """Which cell, who is editing it, and the version of the record that they were shown."""

    key: Key
    field: str
    language: str | None
    editor: str
    seen: int


def correct(
    services: Services, edit: Edit, value: Any, *, dry_run: bool = False
) -> tuple[Record, Sequence[Doubt]]:
    """Returns the record, and warnings. A check of meaning never refuses a person's value."""
    type_config = services.config.type(edit.key.type)
    verdict = Verdict()

    def corrected(record: Record) -> Record:
        nonlocal verdict
        slot = _slot(record, edit)
        text = data = _as_text(record, slot, value)
        if slot.language and isinstance(text, str):
            data = rich_text.like_source(text, record.source(slot.field))
        edited = editing.correct(record, slot, data, editor=edit.editor, seen=edit.seen)
        verdict = _verdict(record, slot, text, type_config)
        if verdict.findings:
            message = " ".join(finding.message for finding in verdict.findings)
            raise Invalid("invalid_value", message, findings=verdict.findings)
        return record if dry_run else _rechecked(type_config, record, edited)

    changed = change(services, existing(services, edit.key), corrected)
    record = changed.new
    if not dry_run:
        send_requests(services, requests_for(changed))
        slot = _slot(record, edit)
        _share(services, record, slot, _as_text(record, slot, value), type_config)
        services.telemetry.log("corrected", record, field=edit.field, language=edit.language)
    return record, verdict.doubts


def release(services: Services, edit: Edit) -> Record:
    type_config = services.config.type(edit.key.type)

    def released(record: Record) -> Record:
        edited = editing.release(record, _slot(record, edit, editing.releasable), seen=edit.seen)
        return _rechecked(type_config, record, edited)

    record = existing(services, edit.key)
    slot = _slot(record, edit, editing.releasable)
    if record.cells[slot].editor and released(record) != record:
        # First, or the worker would find the released value in memory and put it back.
        _share(services, record, slot, None, type_config)
    changed = change(services, record, released)
    send_requests(services, requests_for(changed))
    services.telemetry.log("released", changed.new, field=edit.field, language=edit.language)
    return changed.new


def _rechecked(type_config: TypeConfig, record: Record, edited: Record) -> Record:
    return in_lane(record, rechecked_row(type_config, record, edited), Lane.LIVE)


def _slot(
    record: Record, edit: Edit, find: Callable[[Record, str, str | None], Slot] = editing.editable
) -> Slot:
    if not record.exists:
        raise NotFound("not_found", f"{record.key} was deleted")
    if edit.seen > record.version:
        raise Invalid("invalid", f"version: the record is only at version {record.version}")
    return find(record, edit.field, edit.language)


def _as_text(record: Record, slot: Slot, value: Any) -> Any:
    """A rich-text sentence may be corrected as nodes. It is checked, and shared, as tagged text."""
    source = record.source(slot.field) if slot.language else None
    is_nodes = isinstance(source, list) and rich_text.is_sentence(value)
    return rich_text.as_text(value, source) if is_nodes else value


def _verdict(record: Record, slot: Slot, value: Any, type_config: TypeConfig) -> Verdict:
    if slot.language is None and slot.field in type_config.extracted:
        # Loading the schema compiler takes as long as a whole local command otherwise does.
        from glossline.pipeline.workers.extract import extractor_for, known_fields

        return Verdict.of(extractor_for(type_config).check(slot.field, value, known_fields(record)))
    if value is None:
        return Verdict()
    if slot.language is None:
        return Verdict.of([Finding("not_configured", f"{slot.field} is no longer in the schema.")])
    if not isinstance(value, str):
        return Verdict.of([Finding("not_text", "A translation must be a string, or null.")])
    unit = memory.whole_unit(record, slot, type_config)
    return check_correction(unit, value, with_own_terms(type_config, record).translate)


def _share(
    services: Services, record: Record, slot: Slot, text: Any, type_config: TypeConfig
) -> None:
    """Within a trusted type, the next record with this source gets the editor's words."""
    key = slot.language and memory.editor_key(
        record, memory.whole_unit(record, slot, type_config), type_config
    )
    if not key:
        return
    if text is not None:
        services.memory.remember({key: Remembered(text, None, services.runtime.now(), record.key)})
        if services.records.get(record.key).erased_in < record.version:
            return
    # Another record's editor may have had the last word; that is not this record's to take back.
    if (entry := services.memory.recall([key]).get(key)) and entry.origin == record.key:
        services.memory.discard([key])
