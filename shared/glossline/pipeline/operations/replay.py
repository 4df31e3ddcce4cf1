"""Sending things again: dead letters to their queues, and records' events to the bus."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from glossline.errors import Invalid
from glossline.pipeline.announce import reannounce
from glossline.pipeline.operations.queries import Walk
from glossline.pipeline.saves.ingest import with_first_time
from glossline.pipeline.services import Deadline, Services
from glossline.ports.messaging import DEAD_LETTER_QUEUES, Delivery, dead_letter_queue, work_queue
from glossline.records.cells import Task
from glossline.records.record import Lane, Record

# A page looks at the time only between groups, so a group must take a small part of a request.
_RECORDS_AT_A_TIME = 50
_CHARACTERS_AT_A_TIME = 1_000_000
_NOTICES_AT_A_TIME = 1000
# Letters, of up to a megabyte each.
_IN_HAND = 100
# A record is dated before it is written, and a function may stall in between for as long as it can
# run, which is five minutes. Also, the stream's clock and the function's may differ by two.
_CLOCK_MARGIN = 420


def reannounce_page(
    services: Services, deadline: Deadline, types: list[str], cursor: Any, since: float = 0
) -> tuple[int, int, Any]:
    """Announce a page of records again. Returns the numbers of records and events, and the cursor.

    A cursor is a type and the id to go on after. It is None at the start and at the end.
    """
    type_name, after = cursor or (types[0], None)
    walk = Walk(services, deadline, type_name, after)
    records = events = 0
    for group in _in_groups(record for record in walk if record.updated_at >= since):
        records += len(group)
        events += reannounce(services, *group)
    if walk.after is not None:
        return records, events, [type_name, walk.after]
    later_types = types[types.index(type_name) + 1 :] if type_name in types else []
    next_cursor = [later_types[0], None] if later_types else None
    return records, events, next_cursor


def _in_groups(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Split the records into groups, each ended by its count or by its characters."""
    group: list[Record] = []
    for record in records:
        group.append(record)
        if len(group) == _RECORDS_AT_A_TIME or sum(r.weight for r in group) > _CHARACTERS_AT_A_TIME:
            yield group
            group = []
    if group:
        yield group


def redrive(
    services: Services, consumer: str, rate: float, cursor: Any, deadline: Deadline
) -> tuple[int, Any]:
    """Replay dead letters for as long as time allows. Returns how many, and the cursor.

    Every consumer takes duplicates, and a letter is deleted only after it is sent again.
    """
    if consumer not in DEAD_LETTER_QUEUES:
        raise Invalid("invalid", f"queue: must be one of {', '.join(DEAD_LETTER_QUEUES)}")
    if consumer == "announce":
        return _redrive_stream(services, deadline, cursor)
    source = dead_letter_queue(consumer)
    target = work_queue(Task(consumer), Lane.BULK) if consumer in list(Task) else consumer
    # Counting down from the depth at the start ends the replay, even if letters keep coming back.
    left = services.queues.depth(source) if cursor is None else cursor
    moved = 0

    def move(most: int) -> int:
        """Move up to `most` letters back to their work queue, and return how many moved."""
        if letters := services.queues.receive(source, most):
            bodies = [with_first_time(m) if consumer == "ingest" else m.body for m in letters]
            services.queues.send(target, bodies)
            services.queues.delete(source, letters)
        return len(letters)

    while moved < left:
        began = services.runtime.now()
        # Each pass takes about a second. The cursor is the number of letters still to move.
        if began + 1 > deadline.wrap_up:
            return moved, left - moved
        this_second = min(int(rate), left - moved, _IN_HAND)
        count = sum(services.runtime.map(move, _in_tens(this_second)))
        if not count:
            break
        moved += count
        services.runtime.sleep(max(0, began + count / rate - services.runtime.now()))
    return moved, None


def _in_tens(letters: int) -> list[int]:
    """The sizes of the calls that receive so many letters: 25 gives 10, 10 and 5."""
    return [min(10, letters - start) for start in range(0, letters, 10)]


def _redrive_stream(services: Services, deadline: Deadline, cursor: Any) -> tuple[int, Any]:
    """Announce again, a page a call, each record changed since the stream's oldest dead letter.

    Such a letter holds only stream positions, which expire, so the records are read from the table.
    Returns the number of letters deleted (0 until the last page), and the cursor.
    """
    queue = dead_letter_queue("announce")
    if cursor is None:
        notices = list(_notices(services, queue))
        if not notices:
            return 0, None
        # Put them back with no delay: they are deleted only once every page is announced.
        services.queues.delay(queue, {notice: 0 for notice, _ in notices})
        since = min(began for _, began in notices)
        cursor = {"since": since, "until": services.runtime.now(), "page": None}
    types = list(services.config.types)
    since = cursor["since"] - _CLOCK_MARGIN
    _, _, page = reannounce_page(services, deadline, types, cursor["page"], since)
    if page:
        return 0, {**cursor, "page": page}
    covered = [
        notice
        for notice, began in _notices(services, queue)
        if began >= cursor["since"] and notice.sent_at <= cursor["until"]
    ]
    services.queues.delete(queue, covered)
    return len(covered), None


def _notices(services: Services, queue: str) -> Iterator[tuple[Delivery, float]]:
    """Receive the stream's dead letters, each with the time of its failed batch's first change."""
    receive, count = partial(services.queues.receive, queue), 0
    while count < _NOTICES_AT_A_TIME:
        # Most often there are few, so the calls made side by side grow with what has been found.
        calls = _in_tens(min(max(10, count), _IN_HAND))
        notices = list(chain.from_iterable(services.runtime.map(receive, calls)))
        if not notices:
            return
        count += len(notices)
        for notice in notices:
            try:
                batch = json.loads(notice.body)["DDBStreamBatchInfo"]
                began = datetime.fromisoformat(batch["approximateArrivalOfFirstRecord"]).timestamp()
            except (ValueError, KeyError, TypeError):
                began = 0  # With no time to go by, every record is announced again.
            yield notice, began
