"""Where audits are kept. They hold no record text. Any method may raise Unavailable."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol


class Audit(NamedTuple):
    """One machine's value that was drawn at random. It is stored under these names."""

    place: str
    """Names the value, and gives its place in the queue: its language, `#`, and a digest."""
    field: str
    """As the configuration names it: `steps[]` for each item of that list."""
    language: str | None = None
    week: str | None = None
    """The Monday of the week in which the value was made."""
    config: str | None = None
    model: str | None = None
    doubted: bool = False
    """A check raised a doubt about the value."""
    objected: bool = False
    """The second reading raised a doubt about the value."""
    id: str | None = None
    """The record's id. It is kept only while the audit waits."""
    cell: str | None = None
    """The field of the value's `Slot`. It is kept only while the audit waits."""
    is_right: bool | None = None
    """None while the audit waits."""

    @property
    def has_doubt(self) -> bool:
        return self.doubted or self.objected


class AuditTable(Protocol):
    def find(self, type_name: str, places: Collection[str]) -> dict[str, Audit]:
        """The audits in these places, whether they wait or are judged."""

    def put(self, type_name: str, audits: Collection[Audit]) -> None:
        """Store each audit instead of the one in its place."""

    def discard(self, type_name: str, places: Collection[str]) -> None:
        """Remove the waiting audits in these places."""

    def waiting(self, type_name: str, prefix: str = "", after: str = "") -> Iterator[Audit]:
        """In order, the waiting audits whose place starts with `prefix` and follows `after`."""

    def judged(self, type_name: str) -> list[Audit]: ...
