"""Which cells a record wants, and the hash of the input that each must answer.

The hash covers base language and source text, and never the model, prompt or schema, so a
deployment does not start spending by itself.
"""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from glossline import limits
from glossline.config.root import TypeConfig
from glossline.errors import TooLarge
from glossline.records.cells import EMPTY, Blocker, Cell, Owner, Slot, Task, Value
from glossline.records.echoes import is_empty
from glossline.records.leaves import configured_as, is_leaf
from glossline.records.record import Record
from glossline.records.snapshot import identity
from glossline.records.terms import hashing_terms
from glossline.text.languages import AUTO, parse_language
from glossline.text.paths import first_step
from glossline.text.rich_text import as_text
from glossline.text.values import digest, is_blank, loose_digest

UNKNOWN_LANGUAGE = "unknown_language"
"""The failure of a record whose language could not be detected."""
EMPTY_SOURCE = "empty_source"
CANCELLED = "cancelled"
"""The skip that a cancelled backfill leaves. Any save or `reprocess` of the cell lifts it."""


def plan(record: Record, type_config: TypeConfig, *, asked: Container[str] = ()) -> Record:
    """The record with each cell's input hash, and whether it is wanted, brought up to date.

    A property that is new in the schema waits for the next extraction, unless it is `asked`.
    """
    cells = {**record.cells, **_translations(record, type_config)}
    cells |= _extraction(record, type_config, asked)
    kept = {slot: cell for slot, cell in cells.items() if not _is_needless(cell)}
    planned = record.updated(cells=kept)
    check_size(planned)
    return planned


def unfollowed_extractions(old: Record, new: Record, type_config: TypeConfig) -> Record:
    """Mark extracted values that have left the schema stale, if a save changed their source.

    If the type has no `extract` section any more, a change to any saved text counts.
    """
    out_of_schema = {
        slot: cell
        for slot, cell in new.cells.items()
        if cell.task is Task.EXTRACT and slot.field not in type_config.extracted
    }
    if not out_of_schema or not old.exists:
        return new
    sources = type_config.extracted_from or sorted(_saved_fields(old) | _saved_fields(new))
    texts = _texts_in(new, sources)
    if texts == _texts_in(old, sources):
        return new
    return new.with_cells(
        {slot: cell._replace(input=digest(texts)) for slot, cell in out_of_schema.items()}
    )


def with_changed_paths(old: Record, new: Record, type_config: TypeConfig) -> Record:
    """Clear the extracted cells' hashes if a save changed the text at a path of `extract.from`.

    Glossline 0.2 left such a text out of the hash, and `plan` accepts a hash without it.
    """
    paths = [name for name in type_config.extracted_from if first_step(name) != name]
    if not old.exists or all(old.text_at(path) == new.text_at(path) for path in paths):
        return new
    extracted = [slot for slot in map(Slot, type_config.extracted) if slot in new.cells]
    return new.with_cells({slot: new.cells[slot]._replace(input="") for slot in extracted})


def is_configured(record: Record, slot: Slot, type_config: TypeConfig | None) -> bool:
    """Whether today's configuration still asks for a cell."""
    if type_config is None:
        return False
    if slot.language is None:
        return slot.field in type_config.extracted
    if configured_as(slot.field) not in type_config.translated:
        return False
    targets = {parse_language(tag) for tag in _targets(record, type_config)}
    return record.cells[slot].named or parse_language(slot.language) in targets


def note_for(record: Record, field: str) -> str | None:
    """The save's note to the translator. For a leaf it is under its pattern, or its whole field."""
    if not record.context:
        return None
    names = record.names(field)[-2:]  # `steps[]` and `steps`, but not `steps[0]`, which may move.
    return next((record.context[name] for name in names if name in record.context), None)


def _is_needless(cell: Cell) -> bool:
    return bool(cell.task) and not (cell.held or cell.wanted or cell.must_be_kept)


def _saved_fields(record: Record) -> set[str]:
    return {slot.field for slot, cell in record.cells.items() if not cell.task}


def _texts_in(record: Record, fields: Iterable[str]) -> dict[str, str]:
    values = {field: record.text_at(field) for field in fields}
    return {f: text for f, text in values.items() if isinstance(text, str) and not is_blank(text)}


def _hashed_language(record: Record) -> str:
    """The last known language, so that an edit under `auto` leaves the other texts current."""
    return parse_language(record.last_language or AUTO).tag


def _targets(record: Record, type_config: TypeConfig) -> Iterable[str]:
    return type_config.target_languages if record.languages is None else record.languages


def _translations(record: Record, type_config: TypeConfig) -> dict[Slot, Cell]:
    """Each translated cell: those that the record has, and those that it should have."""
    # A cell that has a language, but no task to fill it, holds a source text.
    sources = {s.field: cell for s, cell in record.cells.items() if s.language and not cell.task}
    order = {name: number for number, name in enumerate(type_config.translated)}
    translated = {field for field in sources if configured_as(field) in order}

    # A cell that exists keeps its spelling of its language. New ones go in the configured order.
    slots = {identity(slot): slot for slot in record.cells if slot.language}
    targets = set()
    for field in sorted(sources, key=lambda field: order.get(configured_as(field), 0)):
        if field not in translated:
            continue
        for tag in _targets(record, type_config):
            slot = Slot(field, tag)
            slots.setdefault(identity(slot), slot)
            targets.add(slots[identity(slot)])

    base, with_terms = _hashed_language(record), hashing_terms(record)
    hashes, blockers = {}, {}
    for field, source in sources.items():
        hashes[field] = digest([base, source.saved, note_for(record, field)])
        blockers[field] = _unusable(record.name(field), source, record.base_language)
    cells = {}
    for slot in slots.values():
        cell = record.cells.get(slot, Cell(Task.TRANSLATE))
        if not cell.task:
            continue
        if slot.field not in sources:
            cells[slot] = cell.emptied()
            continue
        if cell.set_aside:
            cell = cell._replace(editor=cell.set_aside, set_aside=None)
        wanted = slot.field in translated and (cell.named or slot in targets)
        cell = _asking(cell, with_terms(slot, hashes[slot.field]), wanted)
        if blocker := blockers[slot.field]:
            cell = cell._replace(blocker=blocker)
        cells[slot] = cell
    return cells


def _unusable(field: str, source: Cell, base_language: str) -> Blocker | None:
    """Why a source text cannot be translated, if it cannot."""
    text = source.caller.data if source.caller else None
    if text is None and base_language == AUTO:
        return None
    if text is None:
        code, cause = "no_base_language", f"has no text in its base language, {base_language}"
    elif is_blank(text):
        code, cause = EMPTY_SOURCE, "is blank"
    elif len(as_text(text)) > limits.SOURCE_CHARACTERS:
        code, cause = "too_large", f"is over the limit of {limits.SOURCE_CHARACTERS:,} characters"
    else:
        return None
    return Blocker(Task.TRANSLATE, code, f"{field} {cause}", field=field)


def _extraction(record: Record, type_config: TypeConfig, asked: Container[str]) -> dict[Slot, Cell]:
    """The record's extracted cells, each with the hash of what it is now to be made from.

    A cell whose field has left the schema is no longer wanted. One whose field is new in the schema
    is not wanted until a call is due anyway.
    """
    cells = {
        slot: cell._replace(wanted=False)
        for slot, cell in record.cells.items()
        if cell.task is Task.EXTRACT and slot.field not in type_config.extracted
    }
    if not type_config.extract:
        return cells
    texts = [record.text_at(name) for name in type_config.extract.sources]
    text_hash = _text_hash(record, texts)
    # Release 0.2 ignored a source that is a path, such as `sheet.text`, so it hashed other texts.
    legacy_texts = [record.source(name) for name in type_config.extract.sources]
    legacy_text_hash = text_hash if legacy_texts == texts else _text_hash(record, legacy_texts)
    no_text = None
    if all(map(is_blank, texts)):
        cause = f"there is no text in {', '.join(type_config.extract.sources)}"
        no_text = Blocker(Task.EXTRACT, EMPTY_SOURCE, cause)
    for field in type_config.extracted:
        # A label that only a rule reads must not send the other fields back to the model.
        labels = [record.source(label) for label in type_config.extract.rule_sources(field)]
        input_hash = digest([text_hash, labels]) if labels else text_hash
        legacy_hash = digest([legacy_text_hash, labels]) if labels else legacy_text_hash
        # A field that was only translated until now has the caller's text in its base language.
        saved_slot = record.find(field, None) or record.find(field, record.base_language)
        cell = _extracted(record.cells[saved_slot] if saved_slot else EMPTY, input_hash)
        # The text is unchanged if the stored hash starts with either. A cell that depends on
        # other cells has a suffix for their values, which it must keep.
        if cell.input.startswith((input_hash, legacy_hash)):
            input_hash = cell.input
        cell = _asking(cell, input_hash, wanted=True)
        cells[Slot(field)] = cell._replace(blocker=no_text) if no_text else cell
    for slot in _waiting_properties(record, cells, text_hash, asked):
        cells[slot] = cells[slot]._replace(wanted=False)
    if any(cell.is_open for cell in cells.values()):
        # A row is stored whole or not at all, so it is also asked for whole.
        return {slot: cell._replace(blocker=None) for slot, cell in cells.items()}
    return cells


def _text_hash(record: Record, values: Iterable[Any]) -> str:
    # The model is shown neither a blank source nor a missing one, so they are the same input.
    texts = [None if is_blank(value) else value for value in values]
    # A service may send a new `written_at` with every save, so only its day counts.
    day = [record.written_at[: len("YYYY-MM-DD")]] if record.written_at else []
    return digest([_hashed_language(record), texts, *day])


def _waiting_properties(
    record: Record, planned: Mapping[Slot, Cell], text_hash: str, asked: Container[str]
) -> list[Slot]:
    """The fields new to the schema that are to wait, as they are not worth a call of their own.

    None waits if the text has changed, another field needs a call anyway, or one is `asked`.
    """
    before = {slot: record.cells.get(slot, EMPTY) for slot in planned}
    was_read = any(before[slot].input in (text_hash, cell.input) for slot, cell in planned.items())
    opened = [slot for slot, cell in planned.items() if cell.is_open]
    is_call_due = any(before[slot].wanted or slot.field in asked for slot in opened)
    return opened if was_read and not is_call_due else []


def _extracted(cell: Cell, input_hash: str) -> Cell:
    """The cell of a schema field, which may have been a plain field when it was saved."""
    if cell.task is Task.EXTRACT:
        return cell
    data = cell.caller.data if cell.caller else None
    cell = cell.emptied()._replace(task=Task.EXTRACT)
    if is_empty(data):
        return cell
    return cell._replace(caller=Value(data, Owner.CALLER, input_hash), saved=loose_digest(data))


def _asking(cell: Cell, input_hash: str, wanted: bool) -> Cell:
    """The cell with this input hash and `wanted`, and without a blocker that no longer applies.

    A new input lifts any blocker. Being wanted lifts `not_configured` and `cancelled`.
    """
    is_skip_over = cell.blocker and wanted and cell.blocker.code in ("not_configured", CANCELLED)
    if is_skip_over or (cell.blocker and cell.input != input_hash):
        # If the forced call made no value, `forced` ends, so that the caller's value stays.
        forced = cell.forced and cell.machine is not None
        cell = cell._replace(blocker=None, forced=forced, reopened_at=None)
    if cell.input == input_hash and cell.wanted == wanted:
        return cell
    return cell._replace(input=input_hash, wanted=wanted)


def check_size(record: Record) -> None:
    """Raise TooLarge for a record with more cells, or more text to translate, than is allowed."""
    live = [slot for slot in record.cells if not is_leaf(slot.field) or slot.field in record.leaves]
    if len(live) > limits.CELLS:
        raise TooLarge("too_large", f"fields times languages is over {limits.CELLS:,} cells")
    wanted = [s.field for s, c in record.cells.items() if s.language and c.wanted and not c.blocker]
    lengths = {field: len(as_text(record.source(field))) for field in set(wanted)}
    if sum(lengths[field] for field in wanted) > limits.TRANSLATED_CHARACTERS:
        raise TooLarge(
            "too_large",
            f"text times languages is over {limits.TRANSLATED_CHARACTERS:,} characters",
        )
