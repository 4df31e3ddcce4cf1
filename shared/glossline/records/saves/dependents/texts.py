"""Translations of extracted texts.

They are kept as those of any other text. The cells and leaves of such a field are set apart as a
small record of their own, and the extracted value is saved into that, as if by a caller. So lists,
echoes, corrections and what is set aside all follow the rules in `saves/saving.py`.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from glossline.config.root import TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.records.cells import EARLIER_SOURCE, EMPTY, Cell, Owner, Slot, Task, Value
from glossline.records.echoes import echo_digest, is_empty
from glossline.records.leaves import top_field
from glossline.records.planning import check_size
from glossline.records.record import Record
from glossline.records.saves import partial, saving
from glossline.records.saves.dependents.maps import TranslatedParts
from glossline.records.view import view
from glossline.text.languages import AUTO
from glossline.text.leaves import as_map, is_known_by_text, text_in
from glossline.text.paths import lookup
from glossline.text.values import is_blank, loose_digest

PartsByField = Mapping[str, TranslatedParts]


def translated_parts(record: Record, type_config: TypeConfig, language: str) -> PartsByField:
    """The extracted fields that have translated texts, by the configuration or from before."""
    parts = {}
    for field in dict.fromkeys([*type_config.extracted, *record.translated_values]):
        patterns = record.patterns_in(field) | type_config.patterns_in(field)
        if patterns:
            parts[field] = TranslatedParts(field, patterns, language)
    return parts


def without_texts(record: Record, fields: Collection[str]) -> Record:
    """The record without the source texts, translations and leaves of these extracted fields."""
    values = record.translated_values
    return record.updated(
        cells={slot: cell for slot, cell in record.cells.items() if not _is_text(slot, fields)},
        leaves={id: leaf for id, leaf in record.leaves.items() if top_field(id) not in fields},
        removed_leaves={
            id: leaf for id, leaf in record.removed_leaves.items() if top_field(id) not in fields
        },
        translated_values={field: values[field] for field in values if field not in fields},
    )


def with_texts(
    record: Record,
    earlier: Record,
    parts: PartsByField,
    type_config: TypeConfig,
    save: RecordSubmitted | None = None,
    keeps: Callable[[Slot], bool] = lambda slot: True,
) -> Record:
    """The record with the cells that translate its extracted values brought up to date.

    They start from the cells of `earlier`, and the extracted values are merged in as if saved. A
    `save` may bring translations too. One that it leaves out is blanked, unless it `keeps` it.
    """
    saved_fields = save.fields if save else {}
    source_tag = source_language(earlier, record.base_language)
    values = {field: record.cells.get(Slot(field), EMPTY).shown for field in parts}
    sources = {
        field: parts[field].with_translations(values[field], saved_fields.get(field), source_tag)
        for field in parts
    }
    as_save = partial.empty_save(
        record,
        languages=record.languages,
        context=record.context,
        glossary=record.glossary,
        do_not_translate=record.do_not_translate,
        provenance=save.provenance if save else None,
    ).model_copy(update={"fields": sources})
    texts = _only_texts(earlier, parts)
    texts = saving.merge(
        texts, as_save, type_config.only_translating(), record.base_language, keeps
    )
    if save:
        texts = _with_misplaced_values_stale(texts, earlier, saved_fields, source_tag)

    rest = without_texts(record, parts)
    extracted = {field: value for field, value in values.items() if Slot(field) in rest.cells}
    joined = rest.updated(
        cells={**rest.cells, **_lasting_cells(texts)},
        leaves={**rest.leaves, **texts.leaves},
        removed_leaves={**rest.removed_leaves, **texts.removed_leaves},
        translated_values={**rest.translated_values, **extracted},
    )
    check_size(joined)
    return joined


def with_translations_waiting(record: Record) -> Record:
    """No translation is wanted of a field that has no text, or is about to be extracted again."""
    being_extracted = record.open_cells(Task.EXTRACT)
    fields = [
        field
        for field, value in record.translated_values.items()
        if Slot(field) in being_extracted or is_blank(value)
    ]
    if not fields:
        return record
    waiting = {
        slot: cell._replace(wanted=False)
        for slot, cell in record.cells.items()
        if cell.wanted and _is_text(slot, fields)
    }
    return record.with_cells(waiting)


def source_language(record: Record, base_language: str) -> str:
    """The key under which a save in `base_language` has the source of an extracted text.

    A save that waits for its language to be detected still has the maps that it was sent before.
    """
    if base_language == AUTO and record.last_language:
        return record.last_language
    return base_language


def knowing_both_languages(record: Record, new_language: str) -> Record:
    """Before the base language changes, note our own values so that a save's copies are echoes.

    From English to German, a save has our German translation where the extracted text is read, and
    the extracted text where an English translation is read. Neither must become the caller's.
    """
    if not record.translated_values or record.base_language == new_language:
        return record
    in_new_language = view(record, plain_in=new_language)["fields"]
    cells = {}
    for slot, cell in record.cells.items():
        field = top_field(slot.field)
        if field not in record.translated_values or record.cells[Slot(field)].shows_caller:
            continue
        if slot.language is None and not is_empty(in_new_language.get(field)):
            cells[slot] = cell.knowing(echo_digest(in_new_language[field]))
        elif not cell.task and cell.held and slot.language != AUTO:
            cells[slot] = cell.knowing(echo_digest(cell.held.data))
    return record.with_cells(cells)


def _with_misplaced_values_stale(
    texts: Record, earlier: Record, saved: Mapping[str, Any], language: str
) -> Record:
    """Mark a newly saved translation stale if the save's source text is not the one on show.

    A save has "Lamp" and "Lampe", but an editor has made it "Desk lamp": "Lampe" is stale.
    """
    cells = {}
    for slot, cell in texts.cells.items():
        leaf = texts.leaves.get(slot.field)
        is_new = cell.caller != earlier.cells.get(slot, EMPTY).caller
        if not (cell.task and cell.caller and is_new) or (leaf and is_known_by_text(leaf.route)):
            continue
        saved_text = text_in(as_map(lookup(saved, texts.name(slot.field)), language), language)
        if saved_text and loose_digest(saved_text) != loose_digest(texts.source(slot.field)):
            cells[slot] = cell._replace(caller=cell.caller.answering(EARLIER_SOURCE))
    return texts.with_cells(cells)


def _lasting_cells(texts: Record) -> dict[Slot, Cell]:
    """The source texts and translations that go back into the whole record."""
    # A caller may give a translation, or ask for a language, before there is a text.
    with_callers_part = {
        slot.field
        for slot, cell in texts.cells.items()
        if cell.task and (cell.caller or cell.named)
    }
    cells = {}
    for slot, cell in texts.cells.items():
        if slot.language is None:
            continue
        if texts.source(slot.field) is None and slot.field not in with_callers_part:
            emptied = cell.emptied()._replace(task=Task.TRANSLATE)
            if emptied.must_be_kept:
                cells[slot] = emptied
        elif cell.is_outdated:
            # Readers must never see a translation of the earlier text beside the new one.
            cells[slot] = cell._replace(machine=None)
        else:
            cells[slot] = cell
    return cells


def _is_text(slot: Slot, fields: Collection[str]) -> bool:
    """Whether a cell holds a source text or a translation in one of these fields."""
    return slot.language is not None and top_field(slot.field) in fields


def _only_texts(record: Record, fields: Collection[str]) -> Record:
    """The small record of only these fields: their source texts, translations and leaves.

    A value that holds leaves is in it as a plain field, as if a caller had saved it.
    """
    cells = {slot: cell for slot, cell in record.cells.items() if _is_text(slot, fields)}
    for field in record.nested_fields.intersection(fields):
        cells[Slot(field)] = Cell(caller=Value(record.source(field), Owner.CALLER))
    return record.updated(
        cells=cells,
        leaves={id: leaf for id, leaf in record.leaves.items() if top_field(id) in fields},
        removed_leaves={
            id: leaf for id, leaf in record.removed_leaves.items() if top_field(id) in fields
        },
        translated_values={},
    )
