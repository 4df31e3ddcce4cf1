"""Bringing each dependent cell in line with the cell that it is made from, in the same write."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from glossline.config.root import TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.errors import TooLarge
from glossline.records.cells import EMPTY, Blocker, Slot, Task
from glossline.records.record import Record
from glossline.records.saves import saving
from glossline.records.saves.dependents import texts
from glossline.records.saves.dependents.fields import with_fields_following
from glossline.text.languages import AUTO


def follow(old: Record, new: Record, type_config: TypeConfig) -> Record:
    """`new`, in which nothing rests on an extracted value that has changed since `old`.

    What a machine made from the earlier value is withdrawn, and its cell is open. What a person
    wrote for it is stale, or is set aside if there is no text left to show it beside.
    """
    if new.deleted or new.cells is old.cells:
        return new
    new = with_fields_following(old, new, type_config)
    for field, parts in texts.translated_parts(new, type_config, new.base_language).items():
        if not _has_changed(old, new, field):
            continue
        try:
            new = texts.with_texts(new, new, {field: parts}, type_config)
        except TooLarge as error:
            if not new.cells[Slot(field)].shows_machine:
                raise
            new = texts.with_texts(_failed(new, field, error), new, {field: parts}, type_config)
    return texts.with_translations_waiting(new)


def merge(
    record: Record,
    save: RecordSubmitted,
    type_config: TypeConfig,
    base_language: str,
    keeps: Callable[[Slot], bool] = lambda slot: False,
) -> Record:
    """The record after a save. A cell that it leaves out is blanked, unless it `keeps` the cell.

    An extracted value is merged without its translations. Those are merged afterwards, once it is
    known whether readers see the saved value, or an editor's, or the model's.
    """
    source_tag = texts.source_language(record, base_language)
    parts = texts.translated_parts(record, type_config, base_language)
    if not parts:
        merged = saving.merge(record, save, type_config, base_language, keeps)
        return with_fields_following(record, merged, type_config)

    record = texts.knowing_both_languages(record, base_language)
    fields = dict(save.fields)
    for field in parts.keys() & fields.keys():
        fields[field] = (
            parts[field]._replace(language=source_tag).without_translations(fields[field])
        )
        if fields[field] is None and keeps(Slot(field)):
            del fields[field]  # A partial save that brings only a translation.
    provenance = _of_sources(save.provenance or {}, parts, source_tag)
    untranslated = save.model_copy(update={"fields": fields, "provenance": provenance})
    rest, rest_config = texts.without_texts(record, parts), type_config.not_translating(parts)
    merged = saving.merge(rest, untranslated, rest_config, base_language, keeps)
    merged = with_fields_following(record, merged, type_config)
    merged = texts.with_texts(merged, record, parts, type_config, save, keeps)
    if base_language not in (record.base_language, AUTO):
        merged = _announced_again(merged, parts)
    return texts.with_translations_waiting(merged)


def _has_changed(old: Record, new: Record, field: str) -> bool:
    """Whether an extracted field's translations must be planned again.

    They must if its value has changed or gone, or if its extraction has just ended.
    """
    if Slot(field) not in new.cells:
        return field in new.translated_values
    before, cell = old.cells.get(Slot(field), EMPTY), new.cells[Slot(field)]
    if before.is_open and not cell.is_open:
        return True
    if field in new.translated_values:
        return bool(new.translated_values[field] != cell.shown)
    # The field joined `translate.fields` after it was stored. Only a new value starts the work.
    return bool(before.shown != cell.shown)


def _failed(record: Record, field: str, error: TooLarge) -> Record:
    """The record without a machine's value that has more text than can be translated."""
    blocker = Blocker(Task.EXTRACT, error.code, f"{field}: {error.message}", field=field)
    cell = record.cells[Slot(field)]._replace(machine=None, forced=False, blocker=blocker)
    return record.with_cells({Slot(field): cell})


def _announced_again(record: Record, fields: Iterable[str]) -> Record:
    """Consumers hold an extracted text under its language, so they must hear of a new one."""
    cells = {}
    for slot in map(Slot, fields):
        cell = record.cells.get(slot, EMPTY)
        if cell.announced_in and not cell.is_open:
            cells[slot] = cell.announced(record.next_version)
    return record.with_cells(cells)


def _of_sources(
    provenance: Mapping[str, Any], parts: texts.PartsByField, language: str
) -> dict[str, Any]:
    """The provenance, with `{"summary": {"en": facts}}` as `{"summary": facts}`.

    A read puts an extracted text's provenance under its language, but its cell has no language.
    """
    of_sources = dict(provenance)
    for field in parts:
        facts = provenance.get(field)
        if isinstance(facts, dict) and language in facts:
            of_sources[field] = facts[language]
    return of_sources
