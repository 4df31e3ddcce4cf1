"""A record as its readers see it."""

from collections.abc import Container
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from glossline.records.cells import Blocker, Cell, Owner, Slot, Value
from glossline.records.echoes import echo_digest
from glossline.records.lists.set_aside import SetAsideCorrection, set_aside_in
from glossline.records.record import Record
from glossline.text.leaves import text_in
from glossline.text.paths import put_at


def view(
    record: Record, omitted: Container[Slot] = (), *, plain_in: str | None = None
) -> dict[str, Any]:
    """The record as the API gives it. `plain_in="de"` keeps only the German of each map."""
    fields: dict[str, Any] = {}
    provenances: dict[str, Any] = {}
    fields_with_text = {
        field for (field, tag), cell in record.cells.items() if tag and cell.shown is not None
    }
    for (field, language), cell in record.cells.items():
        held = cell.held
        if held is None or Slot(field, language) in omitted:
            continue
        if language is None and field in fields_with_text:
            # An extracted text that is translated is read in its map, under the base language.
            fields.setdefault(field, {})
            provenances.setdefault(field, {})[record.base_language] = _with_digests(cell, held)
            continue
        if language and field in record.translated_values and field not in fields_with_text:
            continue  # It has no text in any language, so it is read as its null or not at all.
        if language is None:
            fields[field] = held.data
            if cell.task:
                provenances[field] = _with_digests(cell, held)
            continue
        texts = fields.setdefault(field, {})
        if cell.task or held.data is not None:
            texts[language] = held.data
        if cell.task:
            provenances.setdefault(field, {})[language] = _with_digests(cell, held)
    untranslated = _keep_only(plain_in, record, fields) if plain_in else []
    leaves = record.leaves
    for field in record.nested_fields:
        fields[field] = deepcopy(fields[field])
    for field, leaf in leaves.items():
        put_at(fields, leaf.path, fields.pop(field))
    blockers = record.blockers()
    skips = [blocker for blocker in blockers if blocker.skipped]
    skipped = [{"task": skip.task, "code": skip.code, "reason": skip.message} for skip in skips]
    waiting = [{"task": t, **w.setback._asdict()} for t, w in record.work.items() if w.setback]
    optional = {
        "languages": record.languages,
        "context": record.context or None,
        "glossary": record.glossary or None,
        "do_not_translate": record.do_not_translate or None,
        "detected_by": record.detection.by if record.detection else None,
        "written_at": record.written_at,
        "leaves": [leaf.name for leaf in leaves.values()] or None,
        "set_aside": [set_aside_view(record, each) for each in set_aside_in(record)] or None,
        "plain": {"language": plain_in, "untranslated": untranslated} if plain_in else None,
        "skipped": skipped or None,
        "waiting": waiting or None,
    }
    return {
        **receipt(record),
        "service": record.service,
        "source_version": record.source_version,
        "base_language": record.base_language,
        "fields": fields,
        "provenance": {record.name(field): facts for field, facts in provenances.items()},
        "failures": [failure(blocker) for blocker in blockers if not blocker.skipped],
        **{name: value for name, value in optional.items() if value is not None},
    }


def _keep_only(language: str, record: Record, fields: dict[str, Any]) -> list[str]:
    """In `fields`, replace each language map by its text in `language`, or else by its source.

    Returns the names of the fields that fell back to their source.
    """
    untranslated = []
    for field in record.source_fields():
        if fields.get(field) is None:
            continue
        fields[field] = text_in(fields[field], language)
        if fields[field] is None:
            fields[field] = record.source(field)
            untranslated.append(record.name(field))
    return untranslated


def set_aside_view(record: Record, correction: SetAsideCorrection) -> dict[str, Any]:
    field, language = correction.slot
    removed = record.removed_leaves.get(field)
    return {
        "id": correction.id,
        "field": removed.leaf.name if removed else record.name(field),
        "language": language,
        "source": removed.source if removed else None,
        "value": correction.value.data,
        "by": correction.value.author,
        "source_hash": correction.value.input,
        **({"path": removed.leaf.route} if removed else {}),
        **({"twin": removed.members} if removed and removed.had_twins else {}),
    }


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def receipt(record: Record) -> dict[str, Any]:
    status = "deleted" if record.deleted else record.status.value
    return {
        "type": record.key.type,
        "id": record.key.id,
        "version": record.version,
        "status": status,
    }


def failure(blocker: Blocker) -> dict[str, Any]:
    where = {"field": blocker.field, "language": blocker.language}
    return {
        "task": blocker.task.value,
        "code": blocker.code,
        "retryable": blocker.retryable,
        "message": blocker.message,
        **{name: value for name, value in where.items() if value},
    }


def provenance(cell: Cell, held: Value) -> dict[str, Any]:
    entry: dict[str, Any] = {"owner": held.owner.value}
    if held.author:
        entry["by" if held.owner is Owner.EDITOR else "model"] = held.author
    if cell.stale:
        entry["stale"] = True
    if cell.caller and not cell.shows_caller:
        entry["overrides"] = cell.caller.data
    entry.update(held.notes)
    entry.pop("doubts", None)
    if cell.doubts:
        entry["doubts"] = list(cell.doubts)
    if approval := cell.approved:
        entry["approved"] = {"by": approval.by, "at": iso_time(approval.at)}
        if cleared := held.notes.get("doubts"):
            entry["approved"]["doubts"] = cleared
    return entry


def _with_digests(cell: Cell, held: Value) -> dict[str, Any]:
    """The provenance, plus digests that show whether a copy was edited when it is saved back."""
    entry = provenance(cell, held)
    if cell.caller and not cell.shows_caller and cell.caller.input != cell.input:
        entry["overrides_stale"] = True
    if held.owner is not Owner.CALLER:
        entry["digest"] = echo_digest(held.data)
        entry["source_hash"] = held.input if cell.stale else cell.input
    return entry
