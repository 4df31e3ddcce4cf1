"""What a save does to a record's leaves: some stay or move, some go, and some are new."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from glossline.records.cells import EMPTY, Cell, Slot, Task
from glossline.records.echoes import echo_digest, echo_digests, is_empty
from glossline.records.leaves import RemovedLeaf, configured_as, is_leaf, list_and_language
from glossline.records.lists.matching import match
from glossline.records.lists.nesting import FlatSave
from glossline.records.lists.twins import LeafTree, without_hints
from glossline.records.record import Record
from glossline.records.snapshot import identity
from glossline.text.languages import parse_language
from glossline.text.values import digest, loose_digest

# The digests of so many removed leaves' values are kept, so that a late echo is recognised.
_REMOVED_KEPT = 200


def rearranged(record: Record, flat: FlatSave) -> tuple[Record, FlatSave]:
    """Match the save's list items to the record's, which may have moved, come or gone.

    Returns the record with its leaves and cells updated, and the save with the record's leaf ids.
    """
    if not flat.leaves and not record.leaves:
        return record, flat
    stored = {field: record.source(field) for field in record.nested_fields}
    old = LeafTree(stored, record.leaves)
    new = LeafTree(flat.fields, flat.leaves)
    ids = match(old, record.removed_leaves, new)
    flat = FlatSave(
        fields={ids.get(field, field): value for field, value in flat.fields.items()},
        leaves={ids[field]: leaf for field, leaf in new.with_hints().items()},
    )
    moved = record.updated(
        leaves=flat.leaves,
        removed_leaves=_removed_leaves(record, old, flat),
        cells=_remaining_cells(record, flat),
    )
    moved = moved.with_cells(_cells_to_clear(record, flat))
    return moved.with_cells(_shared_echoes(record, moved, flat)), flat


def with_left_over_translations_stale(old: Record, new: Record) -> Record:
    """`new`, in which a caller's translation is stale if only its item's source was rewritten.

    A save that changes "Red" to "Blue" but still sends "Rot" removes one leaf and adds another.
    "Rot" gets back the input that it was written for. That is not the new leaf's, so it is stale.
    """
    removed = {
        field for field in old.leaves.keys() - new.leaves.keys() if old.source(field) is not None
    }
    if not removed:
        return new
    # A translation is recognised by its list, its language and its text.
    input_by_translation = {
        (list_and_language(slot), loose_digest(cell.caller.data)): cell.caller.input
        for slot, cell in old.cells.items()
        if slot.field in removed and cell.task and cell.caller
    }
    stale_cells = {}
    for slot, cell in new.cells.items():
        is_new_leaf = slot.field in new.leaves and slot.field not in old.leaves
        if is_new_leaf and cell.task and cell.caller:
            translation = list_and_language(slot), loose_digest(cell.caller.data)
            if old_input := input_by_translation.get(translation):
                stale_cells[slot] = cell._replace(caller=cell.caller.answering(old_input))
    return new.with_cells(stale_cells)


def _removed_leaves(record: Record, old: LeafTree, flat: FlatSave) -> dict[str, RemovedLeaf]:
    """The leaves whose corrections are set aside after this save, the latest last."""
    removed = {f: each for f, each in record.removed_leaves.items() if f not in flat.leaves}
    corrected = {slot.field for slot, cell in record.cells.items() if cell.editor or cell.set_aside}
    for twins in old.by_address.values():
        for field in twins:
            if field in corrected and field not in flat.leaves:
                leaf = old.leaves[field]
                removed[field] = RemovedLeaf(
                    leaf._replace(route=without_hints(leaf.route)),
                    old.source(field),
                    old.members(field),
                    had_twins=len(twins) > 1,
                )
    return removed


def _remaining_cells(record: Record, flat: FlatSave) -> dict[Slot, Cell]:
    """The record's cells, with those of the leaves that this save removes emptied.

    An emptied cell keeps its correction, set aside, and the digests that recognise echoes. The
    cells of leaves that were removed long ago are dropped.
    """
    forgotten = _forgotten(record, flat)
    cells = {}
    for slot, cell in record.cells.items():
        if slot.field in record.leaves and slot.field not in flat.leaves:
            cells[slot] = cell.emptied()._replace(history=())
        elif slot.field not in forgotten:
            cells[slot] = cell
    return cells


def _forgotten(record: Record, flat: FlatSave) -> set[str]:
    """The leaves that were removed longest ago. One with a correction is never forgotten."""
    kept = {*record.leaves, *record.removed_leaves, *flat.leaves}
    removed_in: dict[str, int] = {}
    for (field, _), cell in record.cells.items():
        if is_leaf(field) and field not in kept:
            removed_in[field] = max(cell.version, removed_in.get(field, 0))
    oldest_first = sorted(removed_in, key=removed_in.__getitem__)
    return set(oldest_first[:-_REMOVED_KEPT])


def _cells_to_clear(record: Record, flat: FlatSave) -> dict[Slot, Cell]:
    """Cells to announce at once for new list items, in each language the list was patched in.

    A consumer that rewrites or copies an item keeps the old translations in it, even in a language
    that is no longer wanted. The patch withdraws them.
    """
    added = {field: leaf for field, leaf in flat.leaves.items() if field not in record.leaves}
    if not added or not record.exists:
        return {}
    tags_by_pattern: dict[str, dict[object, str]] = defaultdict(dict)
    for (field, tag), cell in record.cells.items():
        if tag and cell.sent:
            tags_by_pattern[configured_as(field)][parse_language(tag)] = tag
    slot_by_identity = {identity(slot): slot for slot in record.cells if slot.field in added}
    cells = {}
    for field, leaf in added.items():
        source_language = parse_language(leaf.language)
        for language, tag in tags_by_pattern[configured_as(field)].items():
            if language != source_language:
                slot = slot_by_identity.get((field, language), Slot(field, tag))
                cell = record.cells.get(slot, Cell(Task.TRANSLATE))
                cells[slot] = cell._replace(announced_in=record.next_version)
    return cells


def _shared_echoes(old: Record, new: Record, flat: FlatSave) -> dict[Slot, Cell]:
    """Let a leaf recognise the values that were announced for others in its list.

    A service that copies an item, or keeps translations by position, saves our German for one item
    beside the English of another. It must not become the service's own.
    """
    announced = _announced_for_others(old, flat)
    if not announced:
        return {}
    slot_by_identity = {identity(slot): slot for slot in new.cells}
    cells = {}
    for saved_as, text in _translations(flat):
        slot = slot_by_identity.get(identity(saved_as), saved_as)
        cell = new.cells.get(slot, EMPTY)
        in_this_list = announced.get(list_and_language(slot))
        if not in_this_list or loose_digest(text) == cell.saved:
            continue
        digests = echo_digests(text)
        strayed = sorted(digests & in_this_list)
        if strayed and digests.isdisjoint(cell.sent):
            cells[slot] = cell._replace(task=Task.TRANSLATE, sent=(*strayed, *cell.sent))
    return cells


def _announced_for_others(old: Record, flat: FlatSave) -> dict[tuple[str, object], set[str]]:
    """By list and language, the digests of our values that may have strayed to another item.

    Those of removed items always may. Those of the others may only if the list has changed, has
    twins, or its items have traded values. In any other list, a value that equals another item's
    was typed by a person.
    """
    sources = {field: flat.fields[field].get(leaf.language) for field, leaf in flat.leaves.items()}
    counts = Counter((configured_as(field), digest(text)) for field, text in sources.items())
    unsure_lists = {pattern for (pattern, _), count in counts.items() if count > 1}
    for field, leaf in flat.leaves.items():
        is_in_place = field in old.leaves and old.leaves[field].path == leaf.path
        if not is_in_place or old.source(field) != sources[field]:
            unsure_lists.add(configured_as(field))
    unsure_lists |= {configured_as(field) for field in old.leaves if field not in flat.leaves}
    unsure_lists |= _lists_that_traded_values(old, flat)
    announced: dict[tuple[str, object], set[str]] = defaultdict(set)
    for slot, cell in old.cells.items():
        is_removed = is_leaf(slot.field) and slot.field not in old.leaves
        if cell.sent and (is_removed or configured_as(slot.field) in unsure_lists):
            announced[list_and_language(slot)].update(cell.sent)
    return announced


def _lists_that_traded_values(old: Record, flat: FlatSave) -> set[str]:
    """The lists whose translations have shifted: item A has ours for B, and B ours for another.

    One copy is not enough: a person who types "Rot" for a second item leaves the first as it was.
    """
    shown_by = {
        (list_and_language(slot), cell.sent[-1]): slot.field
        for slot, cell in old.cells.items()
        if cell.sent and slot.field in old.leaves
    }
    taken_from: dict[tuple[str, object], str] = {}
    for slot, text in _translations(flat):
        value_digest = echo_digest(text)
        giver = shown_by.get((list_and_language(slot), value_digest))
        if giver and value_digest not in old.cells.get(slot, EMPTY).sent:
            taken_from[identity(slot)] = giver
    return {
        configured_as(giver)
        for (_, language), giver in taken_from.items()
        if (giver, language) in taken_from
    }


def _translations(flat: FlatSave) -> Iterator[tuple[Slot, Any]]:
    for field, leaf in flat.leaves.items():
        for tag, text in flat.fields[field].items():
            if tag != leaf.language and not is_empty(text):
                yield Slot(field, tag), text
