"""Where things are kept. Any method may raise Unavailable."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol

from glossline.config.access import DEFAULT_SERVICE
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding, Unavailable
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Payer, Record, Status
from glossline.text.values import to_json

END_OF_TIME = 2.0**40
"""By when all open work is due."""


class Due(NamedTuple):
    """An entry of the due index. It may lag behind the record."""

    key: Key
    tasks: Mapping[Task, float]
    since: float
    """When its oldest work was opened."""
    payer: Payer
    """Its service is None if an earlier release wrote the entry."""


class Backlog(NamedTuple):
    records: int
    oldest: float | None
    """When the oldest of them was opened."""


class OpenWork(NamedTuple):
    """What a backfill has yet to finish."""

    records: int
    cells: Counter[str]
    """By task. A record that an earlier release wrote last adds none."""

    @classmethod
    def of(cls, cells_by_record: Iterable[Mapping[str, int]]) -> "OpenWork":
        records, cells = 0, Counter[str]()
        for open_by_task in cells_by_record:
            records += 1
            cells.update(open_by_task)
        return cls(records, cells)


class Damaged(Unavailable):
    """A large value of the record is missing, as after a restore. It can only be deleted."""

    def __init__(self, remains: Record) -> None:
        cause = f"a large value of {remains.key} is missing from the bucket"
        super().__init__("damaged", f"{cause}: delete the record, and save it again")
        self.remains = remains


class RecordStore(Protocol):
    def get(self, key: Key) -> Record:
        """A consistent read. A record that was never written has version 0."""

    def get_many(self, keys: Collection[Key]) -> Iterator[Record]:
        """Like `get` for each key, in order. Large values load as the iterator advances.

        A record whose large value is missing raises an alarm and is skipped.
        """

    def put(self, old: Record, new: Record) -> Record | None:
        """Store `new` if the stored revision is still that of `old`. None if it is not."""

    def keys(
        self, type_name: str, status: Status | None, after: str | None, limit: int
    ) -> list[Key]:
        """Records in order of id. Tombstones are listed when `status` is None.

        While thousands of records are pending, asking for those may list every record.
        """

    def random_keys(self, type_name: str, random: Random) -> Iterator[list[Key]]:
        """Each of a type's keys once, in groups, in a random order. A group may be empty.

        A group takes as long in a large table as in a small one. Tombstones are listed too.
        """

    def keys_to_review(self, type_name: str, after: str | None, limit: int) -> list[Key]:
        """The records that `needs_review`, in order of id.

        A record that an earlier release wrote last may be missing.
        """

    def count(self, type_name: str, status: Status) -> int: ...

    def due(self, lane: Lane, now: float, start: float = 0) -> Iterator[Due]:
        """Records whose first work fell due between `start` and `now`, oldest first."""

    def count_open(self, backfill: str) -> OpenWork:
        """What a backfill has yet to finish. This reads the bulk lane's whole index."""

    def awaiting_cleanup(self, now: float, limit: int) -> list[Key]:
        """Records whose `cleanup_at` has come. One with open work may be left for later."""

    def backlog(self, lane: Lane) -> Backlog:
        """The open work of a lane. The count stops growing at some tens of thousands."""

    def orphans_large_values(self, old: Record, new: Record) -> bool:
        """Whether a change left large values unused, so that `clean` must run."""

    def clean(self, record: Record) -> None:
        """Delete the large values that only versions before this one used."""


@dataclass(frozen=True, slots=True)
class FailureRow:
    """A failed task of a record, or a refused save (task `save`), which may name no record."""

    key: Key | None
    task: str
    code: str
    message: str
    retryable: bool
    at: float
    field: str | None = None
    language: str | None = None
    findings: tuple[Finding, ...] = ()
    candidate: str | None = None
    model: str | None = None
    service: str | None = None
    correlation_id: str | None = None
    is_guest: bool = False
    """A refused save of an id that another service has. It gets a row of its own."""

    def is_of(self, service: str | None) -> bool:
        return (self.service or DEFAULT_SERVICE) == (service or DEFAULT_SERVICE)

    @property
    def refused(self) -> bool:
        return self.task == "save"

    @property
    def id(self) -> tuple[str, str]:
        """The row's key. A record has one row for each cause, and one for its last refused save.

        Another service's refused save of the same id (`is_guest`) gets a row for that service.
        """
        if self.key is None:
            return f"/{self.correlation_id}", self.task
        if self.is_guest:
            return str(self.key), f"{self.task}#{self.service or DEFAULT_SERVICE}"
        if self.refused:
            return str(self.key), self.task
        return str(self.key), f"{self.task}#{self.code}#{self.language or ''}#{self.field or ''}"


class FailureTable(Protocol):
    def write(self, put: Iterable[FailureRow] = (), delete: Iterable[FailureRow] = ()) -> None: ...

    def of(self, key: Key) -> list[FailureRow]: ...

    def refusals(self, keys: Collection[Key]) -> list[FailureRow]:
        """The refused saves of these records."""

    def count(self) -> int: ...

    def page(self, cursor: Any, limit: int) -> tuple[list[FailureRow], Any]:
        """Some rows, and the cursor for the next, which is None at the end."""


@dataclass(frozen=True, slots=True)
class Remembered:
    """A translation in memory."""

    text: str
    model: str | None
    """None for an editor's."""
    at: float
    origin: Key
    doubts: tuple[Doubt, ...] = ()
    setup: str | None = None
    """A digest of the model and prompt that gave the answer. Earlier releases noted none."""


NO_ORIGIN = Key("", "")
"""Of an entry that no record's erasure needs to find."""


class Memory(Protocol):
    def recall(self, keys: Collection[str]) -> dict[str, Remembered]: ...

    def glance(self, keys: Collection[str]) -> dict[str, Remembered]:
        """Like `recall`, at half the price, but it may miss the last second's changes."""

    def remember(self, entries: Mapping[str, Remembered]) -> None: ...

    def remember_unless_taken(self, entries: Mapping[str, Remembered]) -> list[str]:
        """Leaves out, and returns, the keys that hold an entry of another origin."""

    def predates_markers(self) -> bool:
        """Whether a release that wrote no markers may have left entries here."""

    def discard(self, keys: Collection[str]) -> None: ...

    def left_by(self, origin: Key) -> list[str]:
        """The keys of what one record put here. The newest may be missing for a moment."""


class Account(NamedTuple):
    """What tokens are counted by. `day` is an ISO date in UTC."""

    day: str
    type: str
    task: str
    model: str
    service: str | None = None
    """None for what no record's call spent, and in the accounts of earlier releases."""
    backfill: str | None = None

    @property
    def name(self) -> str:
        """The account's key in the ledger: a JSON list that starts with the day."""
        if self.service or self.backfill:
            return to_json(self)
        return to_json((self.day, self.type, self.task, self.model))


class Backfill(NamedTuple):
    """One import, dropped file or reprocess. It is stored under these names; 0 is no time."""

    id: str
    started_at: float
    kind: str
    name: str = ""
    records: int = 0
    """How many it has opened work on."""
    type: str | None = None
    service: str | None = None
    """With `type`, that of the last record that it opened work on."""
    fed_at: float = 0
    """When it last opened work."""
    idle_at: float = 0
    """When it was last seen to have no open work."""
    paused_at: float = 0
    paused_seconds: float = 0
    """Of the pauses that have ended."""
    cancelled_at: float = 0
    translate_cells: int = 0
    extract_cells: int = 0
    """How many cells it has opened, for each task."""


BACKFILL_COUNTS = ("records", "translate_cells", "extract_cells")


HIGHEST = "highest_"
"""A counter whose name starts so is not added up: the highest number counts."""


def add_counts(totals: MutableMapping[str, int], counts: Mapping[str, int]) -> None:
    for name, number in counts.items():
        before = totals.get(name, 0)
        totals[name] = max(before, number) if name.startswith(HIGHEST) else before + number


class Ledger(Protocol):
    """What has been spent, and the backfills that spend."""

    def add(self, account: Account, counts: Mapping[str, int], token: str) -> None:
        """Add to an account's counters. Sent again with the same token, it adds nothing.

        A token is `sender/number`. A sender's numbers rise, and it sends an account's next addition
        only once the last was taken, so a ledger need keep only each sender's last number.

        Of a `HIGHEST` counter, a ledger may keep the last number that it got, not the highest.
        """

    def between(self, first_day: str, last_day: str) -> dict[Account, dict[str, int]]: ...

    def note_backfill(self, backfill_id: str, **facts: Any) -> None:
        """Add to its `BACKFILL_COUNTS`, and set the rest. Its first `started_at` stays."""

    def backfills(self, only_id: str | None = None) -> list[Backfill]: ...


class DroppedFile(NamedTuple):
    name: str
    version: str | None


class Inbox(Protocol):
    """The bucket that import files are dropped in."""

    def lines(self, file: DroppedFile, offset: int) -> Iterator[tuple[bytes, int]]:
        """Each line from a byte offset, with the offset after it. Raises NotFound once removed."""

    def remove(self, file: DroppedFile) -> None: ...

    def progress(self, file: DroppedFile) -> dict[str, Any] | None: ...

    def note_progress(self, file: DroppedFile, progress: Mapping[str, Any]) -> None: ...
