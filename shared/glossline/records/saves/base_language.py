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

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glossline.config.root import Config, TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.records.cells import Blocker, Cell, Task, Value
from glossline.records.lists.nesting import flatten
from glossline.records.planning import UNKNOWN_LANGUAGE
from glossline.records.record import Detection, Record
from glossline.records.saves.partial import completed
from glossline.records.saves.saving import merge
from glossline.text.languages import AUTO, Language, parse_language
from glossline.text.leaves import text_in
from glossline.text.rich_text import as_text
from glossline.text.values import digest, is_blank


def base_language_of(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, default: str
) -> tuple[str, Detection | None]:
    """The base language after a save, and unless it was declared, how it was found."""
    declared, earlier = save.base_language, record.detection
    if declared and declared != AUTO:
        # A record that was read and is saved again names the language that was found.
        if earlier and not save.partial and declared == record.base_language:
            mark = _digest(_texts(record, save.fields, type_config), declared, save, type_config)
            return declared, earlier if mark == earlier.input else None
        return declared, None

    texts, known = _texts(record, save.fields, type_config), record.last_language
    maps = [labels for text in texts if AUTO not in text and (labels := _labels(text))]
    sole = {language: tag for m in maps if len(m) == 1 for language, tag in m.items()}
    named = next(iter(sole.values())) if len(sole) == 1 else None
    # Once a service has applied our patches, its maps have many languages. The source stays.
    still_there = known if known and any(parse_language(known) in m for m in maps) else None
    if (declared or default) != AUTO and not (earlier and still_there):
        usual = (parse_language(default), parse_language(AUTO))
        if not named or any(parse_language(tag) in usual for text in texts for tag in text):
            return default, None

    named = still_there or named
    if not named and not any(any(map(str.isalpha, as_text(text.get(AUTO)))) for text in texts):
        named = _commonest(maps)
    mark = _digest(texts, named or AUTO, save, type_config)
    if known and earlier and earlier.by and earlier.input == mark and named in (None, known):
        return known, earlier
    return (named, Detection(mark, named, "map")) if named else (AUTO, Detection(mark, known))


def detected(record: Record, config: Config, found: Detection) -> Record:
    """Move the unlabelled text to the language that was found, unless it has changed since."""
    if not _awaits(record, found.input) or not found.language:
        return record
    save = RecordSubmitted.model_construct(
        **record.key._asdict(), service=record.service, base_language=found.language, fields={}
    )
    whole, keeps = completed(record, save, config, {"base_language"})
    type_config = config.type(record.key.type)
    moved = merge(replace(record, detection=found), whole, type_config, found.language, keeps)
    # The text is the same, so people's values that answered it still do.
    moved = moved.with_cells(
        {
            slot: cell._replace(
                editor=_redated(cell.editor, before, cell),
                caller=_redated(cell.caller, before, cell),
                history=tuple(
                    entry._replace(input=cell.input) if entry.input == before.input else entry
                    for entry in cell.history
                ),
            )
            for slot, cell in moved.cells.items()
            if cell.task and (before := record.cells.get(slot)) and before.task
        }
    )
    # A consumer that was patched meanwhile holds the source under `auto`, until the next patch.
    since = {s.field: cell.version for s, cell in record.cells.items() if s.language == AUTO}
    return moved.with_cells(
        {
            slot: cell.announced(record.next_version)
            for slot, cell in moved.cells.items()
            if cell.task and slot.field in since and cell.announced_in >= since[slot.field]
        }
    )


def as_detected(
    record: Record, save: RecordSubmitted, type_config: TypeConfig, by: str | None
) -> Record:
    """The record of a save that names its language, as if `by` had found that."""
    if by is None or record.base_language == AUTO:
        return record
    language = record.base_language
    mark = _digest(_texts(record, save.fields, type_config), language, save, type_config)
    return record.updated(detection=Detection(mark, language, by))


def undetected(record: Record, mark: str, cause: str, model: str | None) -> Record:
    """Fail the open cells, which cannot be filled without the language."""
    if not _awaits(record, mark):
        return record
    message = f"{cause}; save the record with a base_language"
    return record.with_cells(
        {
            slot: record.cells[slot]._replace(
                blocker=Blocker(task, UNKNOWN_LANGUAGE, message, model=model)
            )
            for task in Task
            for slot in record.open_cells(task)
        }
    )


def unlabelled_texts(record: Record, type_config: TypeConfig) -> dict[str, str]:
    """What a worker detects the language from, by field."""
    sources = type_config.extract.sources if type_config.extract else ()
    texts = ((field, record.source(field)) for field in (*record.source_fields(), *sources))
    return {
        field: as_text(text)
        for field, text in texts
        if (isinstance(text, str) or field in record.leaves) and not is_blank(as_text(text))
    }


def _texts(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig
) -> list[dict[str, Any]]:
    """Each translated text of the save as a map, in which text with no label is under `auto`."""
    flat = flatten(record, fields, type_config, AUTO)
    values = (flat.fields.get(field) for field in (*type_config.translated, *flat.leaves))
    return [v if isinstance(v, dict) else {AUTO: v} for v in values if v is not None]


def _digest(
    texts: list[dict[str, Any]], language: str, save: RecordSubmitted, type_config: TypeConfig
) -> str:
    """Of the source texts alone, so that neither an echo nor a reordered list changes it."""
    sources = sorted(as_text(text.get(AUTO) or text_in(text, language)) for text in texts)
    others = type_config.extract.sources if type_config.extract else ()
    return digest(
        [sources, [save.fields.get(f) for f in others if f not in type_config.translated]]
    )


def _labels(text: Mapping[str, Any]) -> dict[Language, str]:
    return {parse_language(tag): tag for tag, value in text.items() if not is_blank(value)}


def _awaits(record: Record, mark: str) -> bool:
    return record.base_language == AUTO and bool(
        record.detection and record.detection.input == mark
    )


def _redated(value: Value | None, before: Cell, cell: Cell) -> Value | None:
    return replace(value, input=cell.input) if value and value.input == before.input else value


def _commonest(maps: list[dict[Language, str]]) -> str | None:
    tags: dict[Language, list[str]] = defaultdict(list)
    for labels in maps:
        for language, tag in labels.items():
            tags[language].append(tag)
    return max(tags.values(), key=len)[0] if tags else None
