"""Translations that follow their source text to another key, or to another place in a list."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glossline_cli.catalogs.lock import Mark
from glossline_cli.catalogs.slots import TextSlot, digest


class Move(NamedTuple):
    origin: str  # the key that it comes from
    text: str
    mark: Mark


def find_moves(
    slots: Sequence[TextSlot], marks: Mapping[str, Mark], dead: Mapping[str, str]
) -> dict[str, Move]:
    """By the key that each goes to. `dead` has the texts under keys that the source has lost."""
    if not marks:
        return {}
    left = dict(dead)
    wanting = []
    for slot in slots:
        if slot.obstacle or slot.key_holds_source:
            continue
        mark = marks.get(slot.key)
        has_shifted = _is_in_list(slot) and mark and mark.source != digest(slot.source)
        if has_shifted and slot.value:
            left[slot.key] = slot.value
        if has_shifted or (slot.value is None and mark is None):
            wanting.append(slot)
    by_source: dict[str, list[Move]] = {}
    for key, text in reversed(left.items()):
        if mark := marks.get(key):
            value = Mark.of("person", "", text).value
            mark = mark if value == mark.value else Mark("person", mark.source, value)
            by_source.setdefault(mark.source, []).append(Move(key, text, mark))
    if not by_source:
        return {}
    moves = {}
    for slot in wanting:
        if candidates := by_source.get(digest(slot.source)):
            moves[slot.key] = candidates.pop(_best(candidates, slot))
    return moves


def _best(candidates: Sequence[Move], slot: TextSlot) -> int:
    """Plural forms share their source, so `files_few` must come from `items_few`."""
    if slot.plural:
        for index, move in enumerate(reversed(candidates), 1):
            if move.origin.endswith(slot.plural.form.category):
                return -index
    return -1


def _is_in_list(slot: TextSlot) -> bool:
    return slot.group != slot.key and not slot.plural
