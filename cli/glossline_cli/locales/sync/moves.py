"""Translations that follow their source text to a renamed key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glossline.text.lookups import grouped
from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.sync.lock import Stamp, text_digest


class Move(NamedTuple):
    origin: str  # the key that it comes from
    text: str
    stamp: Stamp
    message: CatalogMessage  # which it moves to


def find_moves(
    messages: Sequence[CatalogMessage], stamps: Mapping[str, Stamp], dead: Mapping[str, str]
) -> dict[str, Move]:
    """The moves, by their new keys. `dead` has the texts under keys that the source has lost."""
    by_source = grouped((stamps[key].source, key) for key in dead if key in stamps)
    moves = {}
    for message in messages:
        origins = by_source.get(digest(message.source))
        is_new = message.value is None and message.key not in stamps
        takes_no_text = message.obstacle or message.key_holds_source or message.is_verbatim
        if not origins or not is_new or takes_no_text:
            continue
        # The same plural form is preferred: `items_few` for `files_few`.
        form = message.plural.form.category if message.plural else ""
        origin = max(origins, key=lambda key: key.endswith(form))
        origins.remove(origin)
        stamp, value = stamps[origin].in_use(), text_digest(dead[origin])
        if value != stamp.value:
            stamp = Stamp("person", stamp.source, value)  # It has been edited.
        moves[message.key] = Move(origin, dead[origin], stamp, message)
    return moves
