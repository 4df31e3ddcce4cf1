"""Partial saves: what stays as it was, and their order.

A **part** is the least that a partial save can set: a field, one language of a translated field,
one field's `context`, or another key of the save. Each part has an order of its own. So a partial
save that is overtaken still sets the parts that no later save has set, and so does a full one.
"""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.contracts.events import RecordDeleted, RecordSubmitted
from glossline.errors import Conflict, Invalid, TooLarge
from glossline.records.cells import Slot
from glossline.records.leaves import is_leaf, top_field
from glossline.records.record import Position, Record
from glossline.records.saves import ordering
from glossline.text.languages import AUTO, parse_language
from glossline.text.leaves import as_map, is_language_map
from glossline.text.paths import put_at
from glossline.text.rich_text import CONTENTFUL_TEXT

# In `Record.partials`, the last full save or delete. It set every part that is not listed.
_WHOLE = ""
_KEYS = ("base_language", "languages", "written_at", "glossary", "do_not_translate")
_PARTS_REMEMBERED = 2_000


class Completed(NamedTuple):
    """A full save, made of what a save sets and what stays."""

    save: RecordSubmitted
    keeps: Callable[[Slot], bool]
    """Whether a translated or extracted cell that `save` leaves out stays, and is not blanked."""


def parts_of(record: Record, save: RecordSubmitted, type_config: TypeConfig) -> set[str]:
    """What a partial save sets: each field, language of a field, context note or other key."""
    parts = save.model_fields_set.intersection(_KEYS)
    if "context" in save.model_fields_set:
        parts.update(map(_context_part, record.context if save.context is None else save.context))
    base = _source_language(record, save.base_language)
    roots = {leaf.name: leaf.route[0] for leaf in record.leaves.values()}
    for name, data in save.fields.items():
        if (root := roots.get(name)) and root not in save.fields:
            raise Invalid("invalid", f"fields.{name}: is a part of {root}; save {root} whole")
        if isinstance(data, dict) and _is_translated(record, name, data, type_config):
            parts |= {_text_part(name, tag, base) for tag in data}
        else:
            parts.add(field_part(name))
    return parts


def in_order(
    record: Record,
    instruction: RecordSubmitted | RecordDeleted,
    arrived_at: float,
    parts: Collection[str] | None,
) -> tuple[Record, frozenset[str]]:
    """The record with this arrival noted, and the parts that later partial saves have set.

    `parts` is None for a full save or a delete. Raises Conflict if nothing of it is left to apply.
    """
    if parts is None and not record.partials:
        return ordering.in_order(record, instruction, arrived_at), frozenset()

    @cache
    def after(position: Position) -> Position | Conflict:
        """A part's version and arrival times once this arrival is applied, or why it is late."""
        try:
            at_position = replace(record, **position._asdict())
            return ordering.in_order(at_position, instruction, arrived_at).position
        except Conflict as conflict:
            return conflict

    positions = {_WHOLE: record.position, **record.partials}
    after_full = after(positions[_WHOLE])  # Against the last full save or delete.
    after_latest = after(record.position)  # Against the last arrival of any kind.
    if isinstance(after_full, Conflict):
        raise after_full
    outcomes = {part: after(position) for part, position in positions.items()}
    overtaken = {part: error for part, error in outcomes.items() if isinstance(error, Conflict)}
    if parts is None:
        if isinstance(after_latest, ordering.VersionsRestarted):
            raise after_latest
        # A full save replaces every part's position, apart from those of later partial saves.
        is_last = not overtaken and isinstance(after_latest, Position)
        later = {part: positions[part] for part in overtaken}
        partials = {} if is_last else {_WHOLE: after_full, **later}
    elif parts and all(part in overtaken for part in parts):
        raise overtaken[min(parts)]
    else:
        for part in sorted(parts):
            outcome = outcomes.get(part, after_full)
            if isinstance(outcome, Position):
                positions[part] = outcome
        partials = _bounded(positions)
    position = after_latest if isinstance(after_latest, Position) else record.position
    return replace(record, partials=partials, **position._asdict()), frozenset(overtaken)


def completed(
    record: Record,
    save: RecordSubmitted,
    config: Config,
    parts: Collection[str] | None,
    overtaken: Collection[str] = (),
) -> Completed:
    """The full save that has the record's own value for each part that stays.

    A part stays if later saves have `overtaken` it, or a partial save's `parts` leave it out.
    """

    def stays(part: str) -> bool:
        return part in overtaken or (parts is not None and part not in parts)

    type_config = config.type(save.type)
    keys = _completed_keys(record, save, stays)
    base = _source_language(record, keys["base_language"] or config.default_language)

    stored = _stored_fields(record, keys["base_language"])
    fields = {name: data for name, data in stored.items() if stays(field_part(name))}
    for name, data in save.fields.items():
        if isinstance(data, dict) and _is_translated(record, name, data, type_config):
            texts = _without_overtaken(name, data, base, overtaken)
            kept = fields.get(name)
            data = _joined({AUTO: kept} if isinstance(kept, str) else kept, texts)
        elif stays(field_part(name)):
            continue
        if data is not None or not save.partial:
            fields[name] = data
    # An overtaking save may have created the record from a map such as `{"de": text}`. That text
    # stays German, whatever base language this late save has.
    for field in record.source_fields():
        if overtaken and _text_part(field, record.base_language, AUTO) in overtaken:
            text = {record.base_language: record.source(field)}
            fields[field] = _joined(as_map(fields.get(field) or {}, base), text)
    if len(fields) > limits.FIELDS:
        raise TooLarge("too_large", f"fields: the record would have over {limits.FIELDS} fields")

    def keeps(slot: Slot) -> bool:
        if slot.language and not is_leaf(slot.field):
            return stays(_text_part(slot.field, slot.language, AUTO))
        return stays(field_part(top_field(slot.field)))

    in_stored_order = {name: fields[name] for name in (*stored, *fields) if name in fields}
    return Completed(save.model_copy(update={**keys, "fields": in_stored_order}), keeps)


def _completed_keys(
    record: Record, save: RecordSubmitted, stays: Callable[[str], bool]
) -> dict[str, Any]:
    """A save's keys other than `fields`: the record's where they stay, and else the save's."""
    stored = {key: getattr(record, key) for key in _KEYS}
    stored["base_language"] = AUTO if record.detection else record.base_language or None
    keys = {key: stored[key] if stays(key) else getattr(save, key) for key in _KEYS}
    notes = {name: note for name, note in record.context.items() if stays(_context_part(name))}
    new_notes = save.context or {}
    notes |= {name: note for name, note in new_notes.items() if not stays(_context_part(name))}
    return {**keys, "context": notes}


def empty_save(record: Record, **keys: Any) -> RecordSubmitted:
    """A save of this record with no fields, for `completed` to fill."""
    return RecordSubmitted.model_construct(
        type=record.key.type, id=record.key.id, service=record.service, fields={}, **keys
    )


def sets_since(record: Record, names: Collection[str], since: float) -> bool:
    """Whether saves that arrived after `since` have set each of these fields, or a part of it."""
    recent = [part.split("\t") for part, at in record.partials.items() if at.arrived_at >= since]
    fields = {steps[1] for steps in recent if steps[0] == "fields"}
    return [_WHOLE] in recent or fields.issuperset(names)


def field_part(name: str) -> str:
    """The name of the part for a field's value, or if it is translated, for its source text."""
    return f"fields\t{name}"


def _text_part(name: str, tag: str, base: str) -> str:
    """The part's name for one language of a field. In `base` or `auto`, it is the field's own."""
    language = parse_language(tag)
    is_source = language in (parse_language(base), parse_language(AUTO))
    return field_part(name) if is_source else f"{field_part(name)}\t{language.tag}"


def _context_part(name: str) -> str:
    return f"context\t{name}"


def _source_language(record: Record, named: str | None) -> str:
    """The language whose key in a map holds the source text."""
    return named if named and named != AUTO else record.last_language or AUTO


def _is_translated(record: Record, name: str, data: Any, type_config: TypeConfig) -> bool:
    was_translated = name in record.source_fields() and is_language_map(data)
    return name in type_config.translated or was_translated


def _without_overtaken(
    name: str, texts: Mapping[str, Any], base: str, overtaken: Collection[str]
) -> dict[str, Any]:
    """A map's texts, without those that a later save has set as a source or as a translation."""
    return {
        tag: text
        for tag, text in texts.items()
        if {_text_part(name, tag, base), _text_part(name, tag, AUTO)}.isdisjoint(overtaken)
    }


def _joined(stored: Any, texts: Mapping[str, Any]) -> dict[str, Any] | None:
    """The stored map of languages, with these texts in place of its own. None if it is empty."""
    named = set(map(parse_language, texts))
    earlier = stored.items() if is_language_map(stored) else ()
    kept = {tag: text for tag, text in earlier if parse_language(tag) not in named}
    return {**kept, **texts} or None


def _stored_fields(record: Record, base: str | None) -> dict[str, Any]:
    """The source texts and plain fields, as a save in the base language `base` would have them."""
    nested = record.nested_fields
    fields: dict[str, Any] = {}
    for slot, data in record.own_values().items():
        if slot.language is None:
            fields[slot.field] = deepcopy(data) if slot.field in nested else data
        elif not is_leaf(slot.field):
            fields[slot.field] = _stored_text(record, slot, base)
    for field, leaf in record.leaves.items():
        if top_field(field) in record.translated_values:
            continue
        if record.source(field) is None:
            put_at(fields, leaf.path, _callers_texts(record, field))
        elif leaf.path[-1] == CONTENTFUL_TEXT:
            # As maps, the runs of a sentence that are leaves stay so, and keep their translations.
            put_at(fields, leaf.path, {AUTO: record.source(field)})
    return fields


def _stored_text(record: Record, source: Slot, base: str | None) -> dict[str, Any]:
    """A source text as a map for a save in the language `base`.

    Usually `{"auto": text}`, which takes on the new base language. The text keeps its own label if
    that is `base`, or if the caller has a text in `base` too. With no source text, the map has only
    the caller's translations.
    """
    text = record.source(source.field)
    if text is None:
        return _callers_texts(record, source.field)
    in_base = record.find(source.field, base) if base and base != AUTO else None
    if in_base == source:
        return {source.language or AUTO: text}
    if in_base and record.base_language != AUTO and (caller := record.cells[in_base].caller):
        return {source.language or AUTO: text, in_base.language or AUTO: caller.data}
    return {AUTO: text}


def _callers_texts(record: Record, field: str) -> dict[str, Any]:
    return {
        slot.language: cell.caller.data
        for slot, cell in record.cells.items()
        if slot.field == field and slot.language and cell.task and cell.caller
    }


def _bounded(partials: dict[str, Position]) -> dict[str, Position]:
    """Forget the parts that were set longest ago. A save from before then counts as outdated."""
    by_age = sorted(partials.keys() - {_WHOLE}, key=lambda part: (partials[part].arrived_at, part))
    for part in by_age[:-_PARTS_REMEMBERED]:
        partials[_WHOLE] = partials.pop(part)
    return partials
