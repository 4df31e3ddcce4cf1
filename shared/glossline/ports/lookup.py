"""Queries that only some stores can answer without reading every record."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from glossline.ports.storage import RecordStore
from glossline.records.record import Key, Status
from glossline.records.review.reviewing import Tally


class Clues(NamedTuple):
    """What a record must have to match a filter. Having it all does not make it a match."""

    status: Status | None = None
    group: str | None = None
    states: Sequence[str] = ()
    """Review states, as `tally` counts them: in that group, or in any."""
    words: Sequence[str] = ()
    """Each is a part of the `searchable` text of the record's id or values."""


class Lookup(Protocol):
    def keys(self, type_name: str, clues: Clues, after: str | None, limit: int) -> list[Key]:
        """Every record that has the clues, and perhaps others, in order of id."""

    def tally(self, type_name: str) -> tuple[int, Tally]:
        """The number of a type's records, and the sum of their tallies."""


def lookup_of(store: RecordStore) -> Lookup | None:
    """The store's lookup, if it has one. In DynamoDB it would cost a write for every record."""
    return getattr(store, "lookup", None)
