"""Requesting overdue work: lost events, expired leases, and everything saved in bulk.

Work that a budget or a pause holds stays where it is in the due index. The sweep passes over its
entries without touching the records, and remembers how far they reach, so that it need not read
them again each minute.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from glossline.contracts.events import WorkRequested
from glossline.errors import Unavailable
from glossline.pipeline.backfills import after_cancel, must_wait
from glossline.pipeline.changes import change, readable_records, send_requests
from glossline.pipeline.files import check_due_files
from glossline.pipeline.saves.erasure import clean_up_after_deletes
from glossline.pipeline.services import Deadline, DueTask, HeldWork, Services
from glossline.ports.messaging import work_queue, work_queues
from glossline.ports.storage import END_OF_TIME, Due
from glossline.records.announcing import request
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Record
from glossline.records.work import busy_until
from glossline.text.lookups import batches, grouped
from glossline.text.values import digest, to_json

_AT_A_TIME = 50
# If the translate queue is full, due extractions may lie behind many due translations in the index.
# The sweep reads this many times a queue's target to find them.
_LOOK_AHEAD = 10
# An entry may reach the index late, among those that the sweep skips as held. So the last minute's
# entries are never skipped, and the others are read again each hour.
_INDEX_LAG = 60
_REREAD_HELD_AFTER = 3600
_MINUTE_FOR_FILES = 37


class _Request(NamedTuple):
    work: DueTask
    event: WorkRequested


def sweep(services: Services, deadline: Deadline) -> int:
    """Top each queue up to its target, oldest work first. Returns the number of requests."""
    clean_up_after_deletes(services)
    now = services.runtime.now()
    for unanswered in [work for work, until in services.swept.items() if until <= now]:
        del services.swept[unanswered]
    requested = sum(_sweep_lane(services, lane, now, deadline) for lane in Lane)
    # A budget that stops only bulk work is reported only if some bulk work is waiting.
    bulk_waits = services.held_work[Lane.BULK].payers
    if reason := services.meter.paused(Lane.BULK if bulk_waits else Lane.LIVE):
        services.telemetry.log("work is paused", None, "warning", reason=reason)
        services.telemetry.count("BudgetPaused")
    opened_at = (due.since for due in _unheld(services, Lane.LIVE, END_OF_TIME, deadline))
    services.telemetry.count("OldestOpenSeconds", now - min(opened_at, default=now))
    services.telemetry.count("SweptRequests", requested)
    # Listing files costs money. A stack with no file fields does it hourly, in case it once had.
    reads_files = any(each.file_fields for each in services.config.types.values())
    if reads_files or time.gmtime(now).tm_min == _MINUTE_FOR_FILES:
        check_due_files(services)
    return requested


def _sweep_lane(services: Services, lane: Lane, now: float, deadline: Deadline) -> int:
    """Request a lane's overdue work. Returns the number of requests."""
    chosen = _choose(services, lane, now, deadline)
    requested = 0
    seen: set[str] = set()
    repeats: list[_Request] = []
    try:
        for keys in batches(chosen, _AT_A_TIME):
            if services.runtime.now() >= deadline.wrap_up:
                break
            records = list(readable_records(services, keys))
            firsts: list[_Request] = []
            by_record = services.runtime.map(partial(_requests_for, services, chosen), records)
            for record, requests in zip(records, by_record, strict=True):
                # Batches that run side by side would each pay for a text that is in both. Sent
                # last, a bulk record that repeats another finds its translations in memory.
                if lane is Lane.BULK and _repeats_texts(record, seen):
                    repeats += requests
                else:
                    firsts += requests
                requested += len(requests)
            _send(services, lane, firsts)
    finally:
        _send(services, lane, repeats)
    return requested


def _requests_for(
    services: Services, chosen: Mapping[Key, Sequence[Task]], known: Record
) -> list[_Request]:
    """The requests for a record's chosen tasks. A cancelled backfill's work is closed instead."""
    try:
        record = change(services, known, partial(after_cancel, services)).new
    except Unavailable:
        return []
    requests = []
    # The index may be out of date, so check the record itself.
    for task, at in record.due().items():
        work = DueTask(record.key, task, at)
        is_wanted = task in chosen[record.key] and _is_overdue(services, work)
        if is_wanted and not busy_until(record, task, services.runtime.now()):
            requests.append(_Request(work, request(record, task)))
    return requests


def _is_overdue(services: Services, work: DueTask) -> bool:
    """Whether the task has fallen due, and has no request that can still be relied on."""
    return work.due_at <= services.runtime.now() and work not in services.swept


def _repeats_texts(record: Record, seen: set[str]) -> bool:
    """Whether an earlier record had the same texts to translate. Adds their digest to `seen`."""
    if not record.open_cells(Task.TRANSLATE):
        return False
    texts = digest([record.key.type, *map(record.source, record.source_fields())])
    is_repeat = texts in seen
    seen.add(texts)
    return is_repeat


def _send(services: Services, lane: Lane, requests: Sequence[_Request]) -> None:
    """Send the requests, and note them so that the next sweeps do not repeat them."""
    if lane is Lane.LIVE:
        send_requests(services, [each.event for each in requests])
    else:
        requests = _queue_in_bulk(services, requests)
    until = services.runtime.now() + services.timing.grace(lane)
    services.swept.update((each.work, until) for each in requests)


def _queue_in_bulk(services: Services, requests: Sequence[_Request]) -> list[_Request]:
    """Send requests straight to their queues, and return those that surely arrived.

    This bypasses the event bus, where a request would cost ten times as much.
    """
    arrived = []
    by_queue = grouped((work_queue(each.work.task, each.event.lane), each) for each in requests)
    for queue, batch in by_queue.items():
        bodies = [to_json({"detail": each.event.detail()}) for each in batch]
        try:
            services.queues.send(queue, bodies, [each.event.group for each in batch])
            arrived += batch
        except Unavailable:
            services.telemetry.count("RequestsLost", len(batch))
    return arrived


def _choose(
    services: Services, lane: Lane, now: float, deadline: Deadline
) -> dict[Key, list[Task]]:
    """The due tasks of each record, oldest first, for as long as their queues have room."""
    room = {}
    for task in Task:
        queued = sum(map(services.queues.depth, work_queues(task, lane)))
        room[task] = services.queue_target - queued
    chosen: dict[Key, list[Task]] = {}
    for due in _unheld(services, lane, now, deadline):
        if max(room.values()) <= 0:
            break
        for task, at in due.tasks.items():
            if room[task] > 0 and _is_overdue(services, DueTask(due.key, task, at)):
                chosen.setdefault(due.key, []).append(task)
                room[task] -= 1
    return chosen


def _unheld(services: Services, lane: Lane, due_by: float, deadline: Deadline) -> Iterator[Due]:
    """Yield a lane's due work, oldest first, apart from what a pause or a budget holds back.

    If the index starts with held entries, `services.held_work` notes where they end, so that the
    next sweep starts there. Reading takes at most half of the time that is left.
    """
    now = services.runtime.now()
    stop_at = (now + deadline.wrap_up) / 2
    waits = cache(partial(must_wait, services))
    # Skip the entries that the last sweep found held, if all their payers still wait.
    held = services.held_work.get(lane)
    is_recent = held and now <= held.first_read_at + _REREAD_HELD_AFTER
    if not (held and is_recent and all(map(waits, held.payers))):
        held = services.held_work[lane] = HeldWork(until=0, payers=frozenset(), first_read_at=now)
    found = 0
    for due in services.records.due(lane, due_by, held.until):
        if not waits(due.payer):
            found += 1
            yield due
        elif not found:
            # Every entry up to this one is held, so the next sweep may start here.
            payers = held.payers if due.payer in held.payers else held.payers | {due.payer}
            until = min(*due.tasks.values(), now - _INDEX_LAG)
            held = services.held_work[lane] = HeldWork(until, payers, held.first_read_at)
        if services.runtime.now() > stop_at or found >= _LOOK_AHEAD * services.queue_target:
            return
