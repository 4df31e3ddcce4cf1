"""Running the workers in this process, until the records that it waits for are finished.

A command works on the records that it opened or was given. It takes on other open work only when
no other command is working, because that one may have another engine or configuration.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice
from typing import assert_never

from glossline.errors import Alert, Wait
from glossline.local.messaging import LocalQueues
from glossline.local.presence import Presence
from glossline.pipeline.backfills import must_wait
from glossline.pipeline.changes import change, send_requests
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers.claims import JobPlanner
from glossline.pipeline.workers.worker import work_on
from glossline.ports.messaging import all_work_queues, work_queue
from glossline.records.announcing import request
from glossline.records.cells import Task
from glossline.records.planning import CANCELLED
from glossline.records.record import Key, Record, Work

# As in template.yaml: the batch sizes of the bulk lane and of files, and the workers' timeout.
BATCH_SIZES = {Task.TRANSLATE: 200, Task.EXTRACT: 50}
_FILES_BATCH_SIZE = 5
WORKER_SECONDS = 300
_IDLE_SECONDS = 0.25
_SECONDS_BETWEEN_NOTICES = 60
_QUEUES = all_work_queues()

WorkByTask = Mapping[tuple[Key, Task], Work]


class Workers:
    def __init__(
        self,
        services: Services,
        queues: LocalQueues,
        presence: Presence,
        awaited: dict[Key, None],
        after_batch: Callable[[], None],
        on_waiting: Callable[[str], None],
        on_held: Callable[[Wait], None],
    ) -> None:
        self._services = services
        self._queues = queues
        self._presence = presence
        self._awaited = awaited
        self._after_batch = after_batch
        self._on_waiting = on_waiting
        self._on_held = on_held
        self._last_notice_at = -math.inf

    def finish(self, on_progress: Callable[[], None]) -> None:
        """Work until no awaited record can be worked on. Raises Alert if the set-up is broken."""
        while keys := list(islice(self._awaited, max(BATCH_SIZES.values()))):
            open_work = self._open_work(keys)
            # At the start, retry at once what an earlier command left waiting.
            if self._restart(open_work, forget_setbacks=True):
                open_work = self._open_work(keys)
            while open_work:
                on_progress()
                self._raise_if_stuck(open_work)
                self._restart(open_work, forget_setbacks=False)
                self._say_what_waits(open_work)
                self._work(open_work)
                open_work = self._open_work(keys)

    def _open_work(self, keys: Iterable[Key]) -> WorkByTask:
        """The work that can be done on these records. Removes those with none from `_awaited`."""
        open_work = {}
        awaited = [key for key in keys if key in self._awaited]
        for record in self._services.records.get_many(awaited):
            tasks = record.due()
            hold = must_wait(self._services, record.payer) if tasks else None
            if hold:
                self._on_held(hold)
                tasks = {}
            if not tasks:
                del self._awaited[record.key]
            open_work.update({(record.key, task): record.work[task] for task in tasks})
        return open_work

    def _restart(self, open_work: WorkByTask, *, forget_setbacks: bool) -> bool:
        """Free the leases of commands that have ended. `forget_setbacks` also ends backoffs.

        Returns whether any work had a lease or a backoff.
        """
        hindered = {}
        for (key, task), work in open_work.items():
            has_backoff = work.setback or work.not_before
            if work.lease or (forget_setbacks and has_backoff):
                hindered[key, task] = work
        running_commands = self._presence.others() if hindered else ()
        for (key, task), work in hindered.items():
            # A lease's token starts with the name of the command that took it.
            is_in_use = work.lease and work.lease.token.startswith(running_commands)
            if not is_in_use:
                change(self._services, key, partial(_restarted, task, work))
        return bool(hindered)

    def _work(self, open_work: WorkByTask) -> None:
        """Deliver one batch from each queue that has one, or else wait a moment."""
        services = self._services
        # A task whose queues are empty has its open work requested again.
        idle = {task for task in Task if not self._has_messages(task)}
        requests = [
            request(services.records.get(key), task) for key, task in open_work if task in idle
        ]
        send_requests(services, requests)
        delivered = [self._deliver(queue, task) for queue, task in _QUEUES.items()]
        if not any(delivered):
            soonest = min(map(self._queues.next_visible, _QUEUES)) - services.runtime.now()
            services.runtime.sleep(max(0, min(soonest, _IDLE_SECONDS)))

    def _has_messages(self, task: Task) -> bool:
        return any(self._queues.depth(queue) for queue in _QUEUES if _QUEUES[queue] is task)

    def _deliver(self, queue: str, task: Task) -> bool:
        """Give a worker one batch from the queue. Returns whether there was one."""
        size = _FILES_BATCH_SIZE if queue == work_queue(task, "files") else BATCH_SIZES[task]
        batch = self._queues.receive(queue, size)
        if not batch:
            return False
        deadline = Deadline.after(WORKER_SECONDS, self._services.runtime)
        delays = work_on(self._services, _planner(self._services, task), deadline, batch)
        self._queues.delay(queue, delays)
        self._queues.delete(queue, [delivery for delivery in batch if delivery not in delays])
        self._after_batch()
        return True

    def _raise_if_stuck(self, open_work: WorkByTask) -> None:
        """Raise an Alert once every piece of open work is stopped by one."""
        setbacks = [work.setback for work in open_work.values() if work.setback]
        alerts = [setback for setback in setbacks if setback.kind == "alert"]
        # What can still be done, such as another type with another model, is done first.
        if len(alerts) == len(open_work):
            raise Alert(alerts[0].code, alerts[0].message)

    def _say_what_waits(self, open_work: WorkByTask) -> None:
        """Tell the user, at most once a minute, how many records are held up, and one cause."""
        now = self._services.runtime.now()
        waits = {}
        for (key, _), work in open_work.items():
            if cause := _waits_for(work):
                waits[key] = cause
        if waits and now >= self._last_notice_at + _SECONDS_BETWEEN_NOTICES:
            self._last_notice_at = now
            cause = next(iter(waits.values())).removesuffix(".")
            records = "1 record" if len(waits) == 1 else f"{len(waits):,} records"
            self._on_waiting(f"Waiting to try {records} again: {cause}.")


def _waits_for(work: Work) -> str | None:
    """Why this work is held up, in words for the user. None if it is not."""
    if work.lease:
        return "another command is at work on it"
    setback = work.setback
    if setback and setback.kind == "wait" and setback.code != CANCELLED:
        return setback.message
    return None


def _restarted(task: Task, seen: Work, record: Record) -> Record:
    """The record with the task free to start, unless its work has changed since it was seen."""
    if record.work.get(task) != seen:
        return record
    return record.with_work(task, lease=None, not_before=0, setback=None)


def _planner(services: Services, task: Task) -> JobPlanner:
    """The task's planner. It is imported only now, since a command often needs only one."""
    match task:
        case Task.TRANSLATE:
            from glossline.pipeline.workers.translate import Translation

            return Translation(services)
        case Task.EXTRACT:
            from glossline.pipeline.workers.extract import Extraction

            return Extraction(services)
        case _:
            assert_never(task)
