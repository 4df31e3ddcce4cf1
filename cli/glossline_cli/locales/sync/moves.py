"""Translations that follow their source text to a renamed key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.sync.lock import Stamp, text_digest


class Move(NamedTuple):
    origin: str  # the key that it comes from
    text: str
    stamp: Stamp


def find_moves(
    messages: Sequence[CatalogMessage], stamps: Mapping[str, Stamp], dead: Mapping[str, str]
) -> dict[str, Move]:
    """The moves, by their new keys. `dead` has the texts under keys that the source has lost."""
    by_source: dict[str, list[Move]] = {}
    for key, text in dead.items():
        if stamp := stamps.get(key):
            value = text_digest(text)
            if value != stamp.value:
                stamp = Stamp("person", stamp.source, value)  # It has been edited.
            by_source.setdefault(stamp.source, []).append(Move(key, text, stamp.in_use()))
    if not by_source:
        return {}
    moves = {}
    for message in messages:
        is_new = message.value is None and message.key not in stamps
        candidates = by_source.get(digest(message.source))
        can_take_text = is_new and not message.obstacle and not message.key_holds_source
        if candidates and can_take_text:
            moves[message.key] = candidates.pop(_best_index(candidates, message))
    return moves


def _best_index(candidates: Sequence[Move], message: CatalogMessage) -> int:
    """The first candidate, or that of the same plural form: `items_few` for `files_few`."""
    if message.plural:
        for index, move in enumerate(candidates):
            if move.origin.endswith(message.plural.form.category):
                return index
    return 0
