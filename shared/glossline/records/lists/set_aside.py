"""Corrections whose source has gone. Each returns with its source, or is released by its id."""

from bisect import bisect_left
from typing import NamedTuple

from glossline.errors import NotFound
from glossline.records.cells import Cell, Slot, Value
from glossline.records.leaves import list_and_language
from glossline.records.record import Record
from glossline.text.values import digest

_MOST_OFFERED = 10


class SetAsideCorrection(NamedTuple):
    slot: Slot
    value: Value

    @property
    def id(self) -> str:
        """It covers the text too, so that releasing an old id never removes a newer correction."""
        return digest([self.slot.field, self.value.data, self.slot.language], size=6)


def set_aside_in(record: Record) -> list[SetAsideCorrection]:
    return [
        SetAsideCorrection(slot, cell.set_aside)
        for slot, cell in record.cells.items()
        if cell.set_aside
    ]


def offered_to(record: Record, slot: Slot) -> list[SetAsideCorrection]:
    """Removed items' corrections that may fit this new list item, newest first.

    If there are many, only those of the items that stood nearest to its position.
    """
    if not record.cells[slot].may_be_rewritten:
        return []

    def last_place(other: Slot) -> list[int]:
        return record.removed_leaves[other.field].leaf.indexes

    slots = record.set_aside_by_list.get(list_and_language(slot), [])
    here = bisect_left(slots, record.leaves[slot.field].indexes, key=last_place)
    start = max(0, min(here - _MOST_OFFERED // 2, len(slots) - _MOST_OFFERED))
    nearest = slots[start : start + _MOST_OFFERED]
    nearest.sort(key=lambda other: -record.cells[other].version)
    return [SetAsideCorrection(s, value) for s in nearest if (value := record.cells[s].set_aside)]


def with_new_items_doubted(old: Record, new: Record) -> dict[Slot, Cell]:
    """The cells whose `may_be_rewritten` changes with this write.

    Code cannot know whether a new item is a rewording of one that went, so an editor is asked. The
    question stands for as long as the list has a correction set aside in that language.
    """
    if not (old.removed_leaves or new.removed_leaves):
        return {}
    lists = new.set_aside_by_list
    cells = {}
    for slot, cell in new.cells.items():
        if cell.task and slot.field in new.leaves:
            is_new = old.exists and slot.field not in old.leaves
            is_doubted = (is_new or cell.may_be_rewritten) and list_and_language(slot) in lists
            if is_doubted != cell.may_be_rewritten:
                cells[slot] = cell._replace(may_be_rewritten=is_doubted)
    return cells


def release(record: Record, correction_id: str) -> Record:
    """Delete a set-aside correction, and the removed item's text if no other one needs it."""
    correction = next((each for each in set_aside_in(record) if each.id == correction_id), None)
    if correction is None:
        raise NotFound("no_such_cell", f"{record.key} has no correction set aside with that id")
    cell = record.cells[correction.slot]
    history = tuple(entry for entry in cell.history if entry.data != correction.value.data)
    record = record.with_cells({correction.slot: cell._replace(set_aside=None, history=history)})
    needed = {correction.slot.field for correction in set_aside_in(record)}
    removed = {field: leaf for field, leaf in record.removed_leaves.items() if field in needed}
    return record.updated(removed_leaves=removed)
