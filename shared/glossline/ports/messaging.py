"""The bus and the queues. Any method may raise Unavailable."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from glossline.contracts.events import Event
from glossline.records.cells import Task
from glossline.records.record import Lane

DEAD_LETTER_QUEUES = ("ingest", "translate", "extract", "import", "announce")


def work_queue(task: Task, lane: str) -> str:
    """The queue for a request with this `lane`, such as `extract` or `extract-bulk`."""
    return task.value if lane == Lane.LIVE else f"{task.value}-{lane}"


def work_queues(task: Task, lane: Lane) -> list[str]:
    """Every queue that may hold a lane's requests. The queue of files serves both lanes."""
    queues = [work_queue(task, lane)]
    return [*queues, work_queue(task, "files")] if task is Task.EXTRACT else queues


def all_work_queues() -> dict[str, Task]:
    return {queue: task for lane in Lane for task in Task for queue in work_queues(task, lane)}


def dead_letter_queue(consumer: str) -> str:
    return f"{consumer}-dlq"


class Bus(Protocol):
    def publish(self, events: Sequence[Event]) -> list[int]:
        """Publish with bounded retries, and return the indexes of the events that failed."""


class Delivery(NamedTuple):
    """One delivery of a queue message."""

    id: str
    body: str
    receipt: str = ""
    receives: int = 1
    sent_at: float = 0


class Queues(Protocol):
    """Queues go by short names: `ingest`, `translate-bulk`, `extract-dlq`."""

    def depth(self, queue: str) -> int:
        """Messages waiting, in flight and delayed."""

    def receive(self, queue: str, limit: int) -> list[Delivery]: ...

    def send(self, queue: str, bodies: Sequence[str], groups: Sequence[str] = ()) -> None:
        """A queue is fair among groups. Without any, as in a redrive, the messages share one."""

    def delete(self, queue: str, deliveries: Sequence[Delivery]) -> None: ...

    def delay(self, queue: str, delays: Mapping[Delivery, float]) -> None:
        """Deliver these again after so many seconds."""
