"""The collaborators that every use case receives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from glossline.config.engines import EngineChoice, EngineName
from glossline.config.root import Config
from glossline.pipeline.pacing import Pacers
from glossline.pipeline.rights import Rights
from glossline.pipeline.sampling import Streams
from glossline.pipeline.spending import Meter
from glossline.ports.audits import AuditTable
from glossline.ports.engine import Engine
from glossline.ports.files import FileStore
from glossline.ports.messaging import Bus, Queues
from glossline.ports.runtime import Runtime, Telemetry
from glossline.ports.storage import FailureTable, Inbox, Memory, RecordStore
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Payer, Record
from glossline.records.timing import Timing


class HeldWork(NamedTuple):
    """A sweep's finding that all of a lane's work due before `until` is of payers who must wait."""

    until: float
    payers: frozenset[Payer]
    first_read_at: float


class DueTask(NamedTuple):
    """A record's task, as it fell due once. If it falls due again, it needs another request."""

    key: Key
    task: Task
    due_at: float


@dataclass(frozen=True)
class Services:
    config: Config
    records: RecordStore
    failures: FailureTable
    memory: Memory
    audits: AuditTable
    inbox: Inbox
    files: FileStore
    bus: Bus
    queues: Queues
    engines: Callable[[EngineName, str | None], Engine]
    meter: Meter
    runtime: Runtime
    telemetry: Telemetry
    timing: Timing = field(default_factory=Timing)
    pacers: Pacers = field(default_factory=Pacers)
    streams: Streams | None = field(default_factory=Streams)
    """What `proofread: auto` goes by. None in a preview, where `auto` proofreads nothing."""
    cache_minimum: Callable[[str], int | None] = lambda model: None
    """The shortest prefix of a prompt that a model caches, in tokens."""
    held_work: dict[Lane, HeldWork] = field(default_factory=dict)
    """What this process's last sweep found. Losing it costs only a second reading."""
    swept: dict[DueTask, float] = field(default_factory=dict)
    """Until when the sweep relies on each request that it has sent.

    Noting this in the record would cost three writes. Losing it costs only repeated messages.
    """
    queue_target: int = 2000
    """How deep the sweep may fill a queue."""
    rights: Rights = field(default_factory=Rights)
    """What the caller of a route may see and change. Anywhere else, it is everything."""
    corrected_records: Mapping[str, Record] | None = None
    """In a comparison, which stores nothing: what `learn` finds under each key of its index."""
    has_subscribers: bool = True
    """False on a laptop, where nobody could receive an outbound event, so none is built."""
    backup_seconds: float = 0
    """For how long backups of the records may name a file that has been replaced."""
    is_small: bool = False
    """The function has too little memory for the largest records."""
    languages_met: set[str] = field(default_factory=set)
    """Those whose data this process holds. A small worker takes on only so many."""
    reads_files: bool = False
    """The function has the packages and the memory to read files."""

    @property
    def is_preview(self) -> bool:
        """Whether records are filled only to be shown or scored, and are stored nowhere."""
        return self.streams is None

    def engine_name(self, type_name: str, purpose: str) -> EngineName:
        return self._choice(type_name, purpose).engine or "bedrock"

    def engine(self, type_name: str, purpose: str) -> Engine:
        model = self._choice(type_name, purpose).model
        return self.engines(self.engine_name(type_name, purpose), model)

    @cached_property
    def _choice(self) -> Callable[[str, str], EngineChoice]:
        return cache(self.config.choice)


@dataclass(frozen=True, slots=True)
class Deadline:
    """When an invocation began, and when it will be cut off."""

    began: float
    at: float

    @classmethod
    def after(cls, seconds: float, runtime: Runtime) -> "Deadline":
        now = runtime.now()
        return cls(now, now + seconds)

    @property
    def halfway(self) -> float:
        """When to stop reading, so that the other half is left for acting on what was read."""
        return (self.began + self.at) / 2

    @property
    def wrap_up(self) -> float:
        """When to stop starting things, so that results are committed in time."""
        return self.at - min(10, (self.at - self.began) / 10)
