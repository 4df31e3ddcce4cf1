"""Requesting overdue work: lost events, expired leases, and everything saved in bulk."""

from itertools import islice

from glossline.errors import Unavailable
from glossline.events import Event
from glossline.pipeline.changes import change, readable_records, send_requests
from glossline.pipeline.saves.erasure import clean_up_after_deletes
from glossline.pipeline.services import Deadline, Services
from glossline.ports.messaging import work_queue
from glossline.records.announcing import request
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Record
from glossline.records.work import postpone

_AT_A_TIME = 50
# If the translate queue is full, due extractions may lie behind many due translations in the index.
# The sweep reads this many times a queue's target to find them.
_LOOK_AHEAD = 10


def sweep(services: Services, deadline: Deadline) -> int:
    """Top each queue up to its target, oldest work first. Returns the number of requests."""
    clean_up_after_deletes(services)
    if reason := services.meter.paused():
        services.telemetry.log("work is paused", None, "warning", reason=reason)
        services.telemetry.count("BudgetPaused")
        return 0
    now = services.runtime.now()
    requested = sum(_sweep_lane(services, lane, now, deadline) for lane in Lane)
    oldest = services.records.backlog(Lane.LIVE).oldest
    services.telemetry.count("OldestOpenSeconds", now - oldest if oldest else 0)
    services.telemetry.count("SweptRequests", requested)
    return requested


def _sweep_lane(services: Services, lane: Lane, now: float, deadline: Deadline) -> int:
    chosen = _choose(services, lane, now)

    def advance(known: Record) -> list[Event]:
        def overdue(record: Record) -> list[Task]:
            # The index may be out of date, so check the record itself.
            return [
                task for task, at in record.due().items() if at <= now and task in chosen[known.key]
            ]

        due_at = now + services.timing.grace(lane)
        try:
            old, new = change(services, known, lambda r: postpone(r, overdue(r), due_at))
        except Unavailable:
            return []
        return [request(new, task) for task in overdue(old)]

    keys, requested = iter(chosen), 0
    while services.runtime.now() < deadline.wrap_up and (some := list(islice(keys, _AT_A_TIME))):
        records = list(readable_records(services, some))
        requests = [event for events in services.runtime.map(advance, records) for event in events]
        send_requests(services, requests)
        requested += len(requests)
    return requested


def _choose(services: Services, lane: Lane, now: float) -> dict[Key, list[Task]]:
    free_slots = {
        t: services.queue_target - services.queues.depth(work_queue(t, lane)) for t in Task
    }
    chosen: dict[Key, list[Task]] = {}
    for due in islice(services.records.due(lane, now), _LOOK_AHEAD * services.queue_target):
        if max(free_slots.values()) <= 0:
            break
        for task, at in due.tasks.items():
            if at <= now and free_slots[task] > 0:
                chosen.setdefault(due.key, []).append(task)
                free_slots[task] -= 1
    return chosen
