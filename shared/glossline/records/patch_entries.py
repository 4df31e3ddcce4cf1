"""The entries of a patch: each announced cell's value, and how a consumer finds its place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from glossline import limits
from glossline.contracts import events
from glossline.records.cells import EMPTY, Cell, Slot, Task
from glossline.records.leaves import Leaf, configured_as, is_leaf, public_id, top_field
from glossline.records.lists.twins import without_hints
from glossline.records.record import Record
from glossline.records.stored import GONE
from glossline.records.view import provenance
from glossline.text.json_values import has_long_integer
from glossline.text.leaves import address, is_known_by_text
from glossline.text.values import digest, json_size, text_digest

EntryJson = dict[str, Any]

_OF_PROVENANCE = ("owner", "model", "stale", "doubts", "overrides")
_COMPLETED = {Task.TRANSLATE: events.TranslationCompleted, Task.EXTRACT: events.ExtractionCompleted}


def patch_entries(
    old: Record, new: Record, extracted_from: Sequence[str]
) -> dict[type[events.Patched], list[EntryJson]]:
    """The entries for the cells that were announced since `old`, by the event that carries them."""
    announced = [slot for slot, cell in new.cells.items() if cell.announced_in > old.version]
    places = _places(old, new, announced, extracted_from)
    patterns = {field: new.patterns_in(field) for field in new.translated_values}
    removed = old.leaves.keys() - new.leaves.keys()
    patches: dict[type[events.Patched], list[EntryJson]] = defaultdict(list)
    # A removed leaf's name may be another's by now, so its entries come last.
    for slot in sorted(announced, key=lambda slot: slot.field in removed):
        cell = new.cells[slot]
        place = places.get((slot.field, slot.task))
        if place is None or (cell.held and cell.held.data is GONE):
            continue
        field = top_field(slot.field)
        if field in patterns:
            extracted_in = new.cells[Slot(field)].announced_in
            place = {**place, "extracted": {"translated": patterns[field], "version": extracted_in}}
        old_cell = old.cells.get(slot, EMPTY)
        is_released = old_cell.editor and cell.wanted
        event = events.RecordCorrected if cell.editor or is_released else _COMPLETED[slot.task]
        patches[event].append(_entry(place, slot, old_cell, cell))
    return patches


def found_differently(old: Record, new: Record) -> set[str]:
    """The leaves whose hints, or number among duplicates, have changed since `old`.

    A consumer finds a duplicate list item by those, so an earlier patch would now miss it.
    """
    if new.leaves is old.leaves:
        return set()
    if not any(leaf.occurrence for leaf in (*old.leaves.values(), *new.leaves.values())):
        return set()
    twins_before = _twin_numbers(old, _addresses(old))
    twins_after = _twin_numbers(new, _addresses(new))
    return {
        field
        for field in old.leaves.keys() & new.leaves.keys()
        if twins_before.get(field) != twins_after.get(field)
        or _hints(old.leaves[field]) != _hints(new.leaves[field])
    }


def announced_together(record: Record, announced: Sequence[Slot]) -> set[Slot]:
    """The cells that must be in the same patch as these."""
    return _twins_of(record, announced) | _translations_of(record, announced)


def _translations_of(record: Record, announced: Iterable[Slot]) -> set[Slot]:
    """The translations of the extracted values that are announced.

    A consumer that replaces such a value may lose the translations that it held inside it.
    """
    fields = {field for field, tag in announced if not tag and field in record.translated_values}
    if not fields:
        return set()
    return {
        slot
        for slot, cell in record.cells.items()
        if cell.task and cell.held and top_field(slot.field) in fields
    }


def _twins_of(record: Record, announced: Iterable[Slot]) -> set[Slot]:
    """The cells of list items that are identical to an announced one, in the same language.

    A consumer may have swapped two identical items, translations and all, and no save shows that. A
    patch for only one of them would then leave the same translation in both.
    """
    if not any(leaf.occurrence for leaf in record.leaves.values()):
        return set()
    groups = _lookalikes(record, _addresses(record))
    group_of = {field: number for number, fields in enumerate(groups) for field in fields}
    touched = {(group_of[field], tag) for field, tag in announced if field in group_of}
    return {Slot(field, tag) for number, tag in touched for field in groups[number]}


def _places(
    old: Record, new: Record, slots: Sequence[Slot], extracted_from: Sequence[str]
) -> dict[tuple[str, Task], EntryJson]:
    """For each field and task, the part of a patch entry that says where its value goes."""
    wanted = {(slot.field, slot.task) for slot in slots}
    leaves = _leaf_places(old, new, {field for field, _ in wanted if is_leaf(field)})
    places = {(field, Task.TRANSLATE): place for field, place in leaves.items()}
    is_extracted = any(task is Task.EXTRACT for _, task in wanted)
    extraction_sources = _source_digests(new, extracted_from) if is_extracted else {}
    for field, task in wanted:
        if not is_leaf(field):
            sources = extraction_sources if task is Task.EXTRACT else _source_digests(new, [field])
            places[field, task] = {"field": field, "sources": sources}
    return places


def _source_digests(record: Record, fields: Sequence[str]) -> dict[str, str]:
    texts = {field: record.text_at(field) for field in fields}
    return {name: text_digest(text) for name, text in texts.items() if isinstance(text, str | None)}


def _leaf_places(old: Record, new: Record, fields: set[str]) -> dict[str, EntryJson]:
    """For each leaf, the part of a patch entry by which a consumer finds its list item.

    A leaf is left out if it was removed before `old`, or its large text is gone from storage.
    """
    if not fields:
        return {}
    addresses = _addresses(new)
    how_many_have = Counter(addresses.values())
    twins = _twin_numbers(new, addresses)
    places = {}
    for field in fields:
        record = new if field in new.leaves else old
        if field not in record.leaves:
            continue
        leaf, source = record.leaves[field], record.source(field)
        if source is GONE:
            continue
        if record is new:
            more = {"twin": twins.get(field)}
        else:
            # It is numbered after the twins that are left, so that none of them is taken for it.
            twins_left = how_many_have[address(leaf.route, source)]
            leaf = leaf._replace(route=without_hints(leaf.route), occurrence=twins_left)
            more = {"removed": True}
        places[field] = {"field": leaf.name, "leaf": {**_leaf_place(field, leaf, source), **more}}
    return places


def _leaf_place(field: str, leaf: Leaf, source: Any) -> EntryJson:
    place: EntryJson = {
        "id": public_id(field),
        "pattern": configured_as(field),
        "path": leaf.route,
        "source_language": leaf.language,
        "occurrence": leaf.occurrence,
    }
    if is_known_by_text(leaf.route):
        place["source"] = source
    elif isinstance(source, str):
        place["source_digest"] = text_digest(source)
    return place


def _addresses(record: Record) -> dict[str, str]:
    sources = {field: record.source(field) for field in record.leaves}
    return {
        field: address(leaf.route, sources[field])
        for field, leaf in record.leaves.items()
        if sources[field] is not GONE
    }


def _twin_numbers(record: Record, addresses: dict[str, str]) -> dict[str, Any]:
    """For the twins that no hint tells apart, each one's number among them."""
    return {
        field: {"number": number, "of": len(fields)}
        for fields in _lookalikes(record, addresses)
        for number, field in enumerate(fields)
    }


def _lookalikes(record: Record, addresses: dict[str, str]) -> list[list[str]]:
    """Groups of leaves with the same keys, text and `like` hints. Only their order differs."""
    how_many_have = Counter(addresses.values())
    alike = defaultdict(list)
    for field, known_by in addresses.items():
        if how_many_have[known_by] > 1:
            alike[known_by, digest(_hints(record.leaves[field]))].append(field)
    return [fields for fields in alike.values() if len(fields) > 1]


def _hints(leaf: Leaf) -> list[Any]:
    """What tells a leaf from its twins, for each list on its route: `[{"of": "pizza"}]`."""
    return [step.get("like") for step in leaf.route if isinstance(step, dict)]


def _entry(place: EntryJson, slot: Slot, before: Cell, cell: Cell) -> EntryJson:
    shown, shown_before = cell.held, before.held
    replaced = shown_before.data if shown_before and shown_before != shown else None
    entry = {
        **place,
        "language": slot.language,
        "value": shown.data if shown else None,
        "replaces": None if replaced is GONE else replaced,
        "source_hash": shown.input if shown and cell.stale else cell.input,
    }
    if shown:
        facts = provenance(cell, shown).items()
        entry |= {key: fact for key, fact in facts if key in _OF_PROVENANCE and fact is not GONE}
    return _cut_to_fit(entry)


def _cut_to_fit(entry: EntryJson) -> EntryJson:
    """Leave out what a consumer can best do without, until an event can carry the entry."""
    if _fits(entry):
        return entry
    entry["replaces"] = None
    if not _fits(entry):
        entry.pop("overrides", None)
        entry.update(value=None, fetch=True)
    if "leaf" in entry and not _fits(entry):
        entry["leaf"] = {**entry["leaf"], "source": None}
    return entry


def _fits(entry: EntryJson) -> bool:
    return json_size(entry) <= limits.PATCH_BYTES and not has_long_integer(entry)
