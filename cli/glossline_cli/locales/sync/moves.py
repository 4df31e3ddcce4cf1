"""Translations that follow their source text to a renamed key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glossline_cli.locales.formats.catalog import TextSlot, digest
from glossline_cli.locales.sync.lock import Mark, text_digest


class Move(NamedTuple):
    origin: str  # the key that it comes from
    text: str
    mark: Mark


def find_moves(
    slots: Sequence[TextSlot], marks: Mapping[str, Mark], dead: Mapping[str, str]
) -> dict[str, Move]:
    """By the key that each goes to. `dead` has the texts under keys that the source has lost."""
    by_source: dict[str, list[Move]] = {}
    for key, text in reversed(list(dead.items())):
        if mark := marks.get(key):
            value = text_digest(text)
            mark = mark.in_use() if value == mark.value else Mark("person", mark.source, value)
            by_source.setdefault(mark.source, []).append(Move(key, text, mark))
    moves = {}
    for slot in slots if by_source else ():
        is_new = slot.value is None and slot.key not in marks
        candidates = by_source.get(digest(slot.source))
        if candidates and is_new and not (slot.obstacle or slot.key_holds_source):
            moves[slot.key] = candidates.pop(_best(candidates, slot))
    return moves


def _best(candidates: Sequence[Move], slot: TextSlot) -> int:
    """Plural forms share their source, so `files_few` must come from `items_few`."""
    if slot.plural:
        for index, move in enumerate(reversed(candidates), 1):
            if move.origin.endswith(slot.plural.form.category):
                return -index
    return -1
