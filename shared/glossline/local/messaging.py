"""The bus and the queues, inside one process.

Messages are only hints, so nothing is lost when they end with the process: the records say what
is still open.
"""

import heapq
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from glossline.contracts.events import Event, ExtractionRequested, TranslationRequested
from glossline.errors import NotFound
from glossline.ports.messaging import Delivery, Queues, work_queue
from glossline.ports.storage import DroppedFile
from glossline.records.cells import Task
from glossline.text.values import to_json

_TASKS: dict[type[Event], Task] = {
    TranslationRequested: Task.TRANSLATE,
    ExtractionRequested: Task.EXTRACT,
}


class LocalBus:
    """Puts each request on the queue of its task and lane. Nobody subscribes to other events."""

    def __init__(self, queues: Queues) -> None:
        self._queues = queues

    def publish(self, events: Sequence[Event]) -> list[int]:
        """Queue the requests among the events. Returns the indexes of failed ones: always none."""
        for event in events:
            if task := _TASKS.get(type(event)):
                detail = event.detail()
                body = to_json({"detail-type": type(event).__name__, "detail": detail})
                self._queues.send(work_queue(task, detail["lane"]), [body])
        return []


@dataclass(slots=True)
class _Message:
    body: str
    sent_at: float
    visible_at: float = 0
    receives: int = 0


class DeadLetterRule(NamedTuple):
    dead_letters: str
    max_receives: int


class LocalQueues:
    """Queues that behave as SQS does: a message that is received is hidden until it is deleted."""

    def __init__(
        self, now: Callable[[], float], redrive: Mapping[str, DeadLetterRule] | None = None
    ) -> None:
        self._now = now
        self._redrive = redrive or {}
        self._messages: dict[str, dict[int, _Message]] = defaultdict(dict)
        # For each queue, a heap of (visible at, message number). Outdated entries are skipped.
        self._schedules: dict[str, list[tuple[float, int]]] = defaultdict(list)
        self._numbers = count()
        self._lock = threading.RLock()

    def depth(self, queue: str) -> int:
        return len(self._messages[queue])

    def send(self, queue: str, bodies: Sequence[str], groups: Sequence[str] = ()) -> None:
        """Add the messages. `groups` make SQS fair among senders, and are ignored here."""
        for body in bodies:
            self._add(queue, next(self._numbers), _Message(body, self._now()))

    def receive(self, queue: str, limit: int, hidden: float = 30) -> list[Delivery]:
        """Take visible messages, and hide them for `hidden` seconds.

        A message that has been received too often goes to its dead-letter queue instead.
        """
        now, redrive = self._now(), self._redrive.get(queue)
        deliveries: list[Delivery] = []
        with self._lock:
            while len(deliveries) < limit and self.next_visible(queue) <= now:
                _, number = heapq.heappop(self._schedules[queue])
                message = self._messages[queue][number]
                if redrive and message.receives >= redrive.max_receives:
                    del self._messages[queue][number]
                    self._add(redrive.dead_letters, number, _Message(message.body, message.sent_at))
                    continue
                message.receives += 1
                self._hide(queue, number, hidden)
                delivery = Delivery(
                    str(number), message.body, receives=message.receives, sent_at=message.sent_at
                )
                deliveries.append(delivery)
        return deliveries

    def delete(self, queue: str, deliveries: Sequence[Delivery]) -> None:
        with self._lock:
            for delivery in deliveries:
                self._messages[queue].pop(int(delivery.id), None)

    def delay(self, queue: str, delays: Mapping[Delivery, float]) -> None:
        """Show these messages again after so many seconds, unless they were received since."""
        with self._lock:
            for delivery, seconds in delays.items():
                message = self._messages[queue].get(int(delivery.id))
                if message and message.receives == delivery.receives:
                    self._hide(queue, int(delivery.id), seconds)

    def next_visible(self, queue: str) -> float:
        """When a message can next be received. Infinite for an empty queue."""
        with self._lock:
            schedule, messages = self._schedules[queue], self._messages[queue]
            while schedule:
                visible_at, number = schedule[0]
                if number in messages and messages[number].visible_at == visible_at:
                    return visible_at
                heapq.heappop(schedule)
        return math.inf

    def _add(self, queue: str, number: int, message: _Message) -> None:
        with self._lock:
            self._messages[queue][number] = message
            self._hide(queue, number, 0)

    def _hide(self, queue: str, number: int, seconds: float) -> None:
        visible_at = self._now() + seconds
        self._messages[queue][number].visible_at = visible_at
        heapq.heappush(self._schedules[queue], (visible_at, number))


class NoInbox:
    """There is no bucket to drop files in: `glossline import` sends a file's lines itself."""

    def lines(self, file: DroppedFile, offset: int) -> Iterator[tuple[bytes, int]]:
        raise NotFound("not_found", f"{file.name} is gone")

    def remove(self, file: DroppedFile) -> None: ...

    def progress(self, file: DroppedFile) -> dict[str, Any] | None:
        return None

    def note_progress(self, file: DroppedFile, progress: Mapping[str, Any]) -> None: ...
