"""Which language a save's text is in, as far as that is known without reading the text.

Under `auto`, text with no label is stored in the language `auto` until a worker has detected it.
For a save that declares no language, the first row that fits decides:

| The save has | The base language is |
|---|---|
| a map with text in the language that was found before | unchanged |
| text with no label, or in the default language, which is not `auto` | the default |
| maps with one language, all the same | that one |
| only maps with several languages | the default, or under `auto` the first that most have |
| the text that was detected before | unchanged |
| other text with no label | `auto`, until a worker has read it |
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glossline.config.root import Config, TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.records.cells import EMPTY, Blocker, Cell, Task
from glossline.records.leaves import top_field
from glossline.records.lists.nesting import flatten
from glossline.records.planning import UNKNOWN_LANGUAGE
from glossline.records.record import Detection, Record
from glossline.records.saves.dependents.following import merge
from glossline.records.saves.partial import completed, empty_save
from glossline.text.languages import AUTO, Language, parse_language
from glossline.text.leaves import text_at, text_in
from glossline.text.lookups import grouped
from glossline.text.rich_text import as_text
from glossline.text.values import digest, is_blank


def base_language_of(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, default: str
) -> tuple[str, Detection | None]:
    """The base language after a save, and unless it was declared, how it was found."""
    declared, earlier = save.base_language, record.detection
    if not declared or declared == AUTO:
        return _undeclared_language(record, save, type_config, default)
    # A service may just be saving back the language that we detected. It still counts as detected.
    if earlier and not save.partial and declared == record.base_language:
        texts = _texts(record, save.fields, type_config)
        if _digest(texts, declared, save, type_config) == earlier.input:
            return declared, earlier
    return declared, None


def _undeclared_language(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, default: str
) -> tuple[str, Detection | None]:
    """The base language by the table at the top of this file, and how it was found."""
    last_detection, last_language = record.detection, record.last_language
    texts = _texts(record, save.fields, type_config)
    maps = [_labels(text) for text in texts if AUTO not in text]
    sole = _sole_language(maps)
    # Once a service has applied our patches, its maps have many languages. The source stays.
    has_last_language = last_language and any(
        parse_language(last_language) in labels for labels in maps
    )
    is_auto = (save.base_language or default) == AUTO
    keeps_detected = last_detection and has_last_language
    if not is_auto and not keeps_detected:
        languages = {parse_language(tag) for text in texts for tag in text}
        has_default_text = parse_language(default) in languages or parse_language(AUTO) in languages
        if has_default_text or not sole:
            return default, None

    language = last_language if has_last_language else sole
    if not language:
        unlabelled = "".join(as_text(text.get(AUTO)) for text in texts)
        if not any(char.isalpha() for char in unlabelled):
            language = _commonest(maps)
    texts_digest = _digest(texts, language or AUTO, save, type_config)
    is_same_text = last_detection and last_detection.by and last_detection.input == texts_digest
    if last_language and is_same_text and language in (None, last_language):
        return last_language, last_detection
    if language:
        return language, Detection(texts_digest, language, "map")
    return AUTO, Detection(texts_digest, last_language)


def detected(record: Record, config: Config, found: Detection) -> Record:
    """Move the unlabelled text to the language that was found, unless it has changed since."""
    if not _awaits(record, found.input) or not found.language:
        return record
    save = empty_save(record, base_language=found.language)
    whole, keeps = completed(record, save, config, {"base_language"})
    type_config = config.type(record.key.type)
    moved = merge(replace(record, detection=found), whole, type_config, found.language, keeps)
    source_versions = {
        s.field: cell.version for s, cell in record.cells.items() if s.language == AUTO
    }
    cells = {}
    for slot, cell in moved.cells.items():
        old_cell = record.cells.get(slot, EMPTY)
        if cell.task and old_cell.task:
            # The text is the same, so people's values that answered its old hash answer the new.
            cell = cell.rehashed(old_cell.input, cell.input, apart_from=Cell(machine=cell.machine))
        # A consumer patched since the save has the source under `auto`. A new patch corrects that.
        was_patched = (
            slot.field in source_versions and cell.announced_in >= source_versions[slot.field]
        )
        if cell.task and was_patched:
            cell = cell.announced(record.next_version)
        cells[slot] = cell
    return moved.with_cells(cells)


def as_detected(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, by: str | None
) -> Record:
    """For a restore: the record with its declared language marked as detected by `by`, if any."""
    if by is None or record.base_language == AUTO:
        return record
    language = record.base_language
    texts_digest = _digest(_texts(record, save.fields, type_config), language, save, type_config)
    return record.updated(detection=Detection(texts_digest, language, by))


def undetected(record: Record, texts_digest: str, cause: str, model: str | None) -> Record:
    """Fail the open cells, which cannot be filled without the language."""
    if not _awaits(record, texts_digest):
        return record
    message = f"{cause}; save the record with a base_language"
    for task in Task:
        blocker = Blocker(task, UNKNOWN_LANGUAGE, message, model=model)
        record = record.with_blocker(record.open_cells(task), blocker)
    return record


def unlabelled_texts(record: Record, type_config: TypeConfig) -> dict[str, str]:
    """What a worker detects the language from, by field."""
    saved = [f for f in record.source_fields() if top_field(f) not in record.translated_values]
    texts = [(field, record.source(field)) for field in saved]
    texts += [(name, record.text_at(name)) for name in type_config.extracted_from]
    return {
        field: as_text(text)
        for field, text in texts
        if (isinstance(text, str) or field in record.leaves) and not is_blank(as_text(text))
    }


def _texts(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig
) -> list[dict[str, Any]]:
    """Each translated text of the save as a map, in which text with no label is under `auto`."""
    # An extracted text is in the language of the record, and is no sign of which that is.
    extracted = {*type_config.extracted, *record.translated_values}
    fields = {name: value for name, value in fields.items() if name not in extracted}
    flat = flatten(record, fields, type_config, AUTO)
    values = (flat.fields.get(field) for field in (*type_config.translated, *flat.leaves))
    return [v if isinstance(v, dict) else {AUTO: v} for v in values if v is not None]


def _digest(
    texts: list[dict[str, Any]], language: str, save: RecordSubmitted, type_config: TypeConfig
) -> str:
    """A digest of the source texts alone, which neither an echo nor a reordered list changes."""
    sources = sorted(as_text(text.get(AUTO) or text_in(text, language)) for text in texts)
    others = [field for field in type_config.extracted_from if field not in type_config.translated]
    return digest([sources, [text_at(save.fields, name) for name in others]])


def _labels(text: Mapping[str, Any]) -> dict[Language, str]:
    """The languages in which a map has text, each with its tag as the map spells it."""
    return {parse_language(tag): tag for tag, value in text.items() if not is_blank(value)}


def _awaits(record: Record, texts_digest: str) -> bool:
    """Whether the record still waits to have the language of these texts detected."""
    detection = record.detection
    return (
        record.base_language == AUTO and detection is not None and detection.input == texts_digest
    )


def _sole_language(maps: list[dict[Language, str]]) -> str | None:
    """The tag that all the maps with a single language have, if they agree."""
    tags = {language: tag for each in maps if len(each) == 1 for language, tag in each.items()}
    return next(iter(tags.values())) if len(tags) == 1 else None


def _commonest(maps: list[dict[Language, str]]) -> str | None:
    """The language that most maps have, as the first of them spells it."""
    tags = grouped(label for labels in maps for label in labels.items())
    return max(tags.values(), key=len)[0] if tags else None
