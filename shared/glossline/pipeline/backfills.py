"""How work joins a backfill, and obeys its pause or cancel.

A record names the backfill that opened its work, and the ledger holds each backfill's state. So a
pause is one write, however many records it holds.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from glossline.errors import Conflict, Unavailable, Wait
from glossline.pipeline.services import Services
from glossline.records import work
from glossline.records.cells import Task
from glossline.records.planning import CANCELLED
from glossline.records.record import Payer, Record


class OpenedWork(NamedTuple):
    """The work that one change opened, and whose it is."""

    payer: Payer
    counts: dict[str, int]
    """Under the names of `BACKFILL_COUNTS`."""

    @classmethod
    def by(cls, old: Record, new: Record) -> "OpenedWork":
        """Count the cells that a change opened, or all open ones if it joins a backfill."""
        joins = new.backfill != old.backfill
        counts = {"records": int(joins)}
        for task in Task:
            counted_before = () if joins else old.open_cells(task)
            counts[f"{task}_cells"] = len(new.open_cells(task).keys() - counted_before)
        return cls(new.payer, counts)


class BackfillFeed(NamedTuple):
    """A backfill, as the code that opens its work knows it."""

    id: str
    kind: Literal["import", "file", "reprocess"]
    name: str
    started_at: float

    def require_uncancelled(self, services: Services) -> None:
        if is_cancelled(services, self.id):
            raise Conflict(CANCELLED, f"backfill {self.id} is cancelled")

    def note(self, services: Services, opened: Iterable[OpenedWork]) -> None:
        """Put the backfill in the ledger, and add its new records and cells to its counts."""
        counts: Counter[str] = Counter()
        last_payer = {}
        for payer, added in opened:
            if payer.backfill == self.id:
                counts.update(added)
                last_payer = {"type": payer.type, "service": payer.service}
        # The records are written, and are worked on even if their backfill is never listed.
        with suppress(Unavailable):
            services.meter.ledger.note_backfill(
                self.id,
                kind=self.kind,
                name=self.name,
                started_at=self.started_at,
                fed_at=services.runtime.now(),
                **last_payer,
                **counts,
            )


def is_cancelled(services: Services, backfill_id: str | None) -> bool:
    backfill = services.meter.backfill(backfill_id) if backfill_id else None
    return bool(backfill and backfill.cancelled_at)


def must_wait(services: Services, payer: Payer) -> Wait | None:
    """The pause or spent budget that stops a payer's work, if any.

    A cancelled backfill gives None: its work must be picked up, so that it can be closed.
    """
    hold = services.meter.hold(payer)
    return hold if hold and hold.code != CANCELLED else None


def after_cancel(services: Services, record: Record) -> Record:
    """The record without its open work, if that belongs to a cancelled backfill."""
    if is_cancelled(services, record.backfill):
        return work.cancel(record, services.runtime.now())
    return record
