"""The one way to write a record: read, compute, compare-and-swap, and recompute on conflict."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from glossline.config.root import TypeConfig
from glossline.contracts.events import Event
from glossline.errors import NewerFormat, Unavailable
from glossline.pipeline.services import Services
from glossline.ports.storage import Damaged
from glossline.records.announcing import request
from glossline.records.record import Key, Lane, Record
from glossline.records.saves.dependents.following import follow
from glossline.records.settling import fresh_tasks, settle


class Change(NamedTuple):
    old: Record
    new: Record


def change(
    services: Services, known: Key | Record, edit: Callable[[Record], Record], *, tries: int = 8
) -> Change:
    """Apply `edit` to the newest version and store it. Returns the record before and after.

    After a conflict it reads again, so `edit` may rerun. Given a record, it skips the first read.
    """
    key = known.key if isinstance(known, Record) else known
    record = known if isinstance(known, Record) else None
    last_write = None
    fault = Unavailable("busy", "the record is changing too fast; try again")
    for try_number in range(tries):
        try:
            record = record or services.records.get(key)
            if last_write and record == last_write.new:
                # The write that seemed to fail had landed.
                return Change(last_write.old, record)
            edited = edit(record)
            if edited == record:
                return Change(record, record)
            last_write = Change(record, as_written(services, record, edited))
            if stored := services.records.put(*last_write):
                return Change(record, stored)
        except (Damaged, NewerFormat):
            raise
        except Unavailable as error:
            fault = error
        # Read it again: at once after the first try, and then after ever longer pauses.
        record = None
        if try_number > 0:
            longest_pause = min(0.02 * 2**try_number, 2)
            services.runtime.sleep(services.runtime.random() * longest_pause)
    raise fault


def read_even_if_damaged(services: Services, key: Key) -> Record:
    try:
        return services.records.get(key)
    except Damaged as damage:
        return damage.remains


def as_written(services: Services, old: Record, edited: Record) -> Record:
    """The record that is stored after `old`: the edit, and all that follows from it."""
    followed = follow(old, edited, configuration_of(services, old))
    return settle(old, followed, services.runtime.now(), services.timing)


def configuration_of(services: Services, record: Record) -> TypeConfig:
    """The configuration of the record's type, or an empty one if the type has been removed."""
    return services.config.types.get(record.key.type) or TypeConfig()


def readable_records(services: Services, keys: Collection[Key]) -> Iterator[Record]:
    """The records, without those of a newer format, so work goes on after a rollback."""
    unread = dict.fromkeys(keys)
    try:
        for record in services.records.get_many(keys):
            del unread[record.key]
            yield record
    except NewerFormat as error:
        services.telemetry.log("records passed over", None, "error", code=error.code)
        services.telemetry.count("Alerts")
        for key in unread:
            with suppress(Damaged, NewerFormat):
                yield services.records.get(key)


def requests_for(changed: Change, *, bulk_too: bool = False) -> list[Event]:
    """The events that ask workers to do what a change opened. The sweep asks for bulk work."""
    if changed.new.lane is Lane.BULK and not bulk_too:
        return []
    return [request(changed.new, task) for task in fresh_tasks(*changed)]


def send_requests(services: Services, requests: Sequence[Event]) -> None:
    """Requests are hints. One that is lost costs a delay, until the sweep finds the work."""
    if requests and (lost := services.bus.publish(requests)):
        services.telemetry.count("RequestsLost", len(lost))
