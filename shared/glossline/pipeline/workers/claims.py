"""A record that a worker has claimed, and the jobs that fill it."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from glossline.errors import Alert, Finding, GlosslineError, Retry, Unavailable, Wait
from glossline.pipeline.services import Services
from glossline.pipeline.workers.calls import Calls
from glossline.ports.engine import Answer, Ask, Purpose, Request, Usage
from glossline.records.cells import Blocker, Slot, Task, Value
from glossline.records.record import Record
from glossline.records.work import Result
from glossline.text.values import digest, json_size, storable, to_json

_DRAFT_BYTES = 2_000_000
_SMALL_RECORD_CELLS = 200
_COMMITS_OF_LARGE_RECORD = 3


@dataclass(eq=False)
class Claim:
    record: Record
    """As it was when claimed. Jobs read their source texts from this."""
    task: Task
    write: Callable[[Record, Mapping[Slot, Result]], Record]
    results: dict[Slot, Result] = field(default_factory=dict)
    """Not yet committed."""
    setback: GlosslineError | None = None
    remembered: list[str] = field(default_factory=list)
    """Keys written to memory since the last commit. They are discarded if the record is deleted."""
    paid: bool = False
    """A call was billed for this record."""
    progressed: bool = False
    """A cell was settled, or a part of one was stored where the next run will find it."""

    def __post_init__(self) -> None:
        self.latest = self.record
        self.drafts: dict[str, Any] = dict(self.record.work[self.task].drafts)
        self._draft_bytes = sum(map(json_size, self.drafts.items()))
        self._lock = threading.Lock()
        self._committing = threading.Lock()

    def settle(self, slot: Slot, outcome: Value | Blocker) -> None:
        with self._lock:
            self.results[slot] = Result(self.record.cells[slot].input_version, outcome)
            self.progressed = True

    def commit_if_worthwhile(self) -> None:
        """Each commit rewrites the whole record, so a large one is committed in a few steps.

        What waits is safe in memory, and the worker commits it when it lets the record go.
        """
        cells = len(self.record.cells)
        if cells <= _SMALL_RECORD_CELLS or len(self.results) * _COMMITS_OF_LARGE_RECORD >= cells:
            self.commit()

    def commit(self) -> None:
        """Write the settled cells to the record."""
        # Commits take turns, but other threads settle cells meanwhile.
        with self._committing:
            with self._lock:
                results = dict(self.results)
                keys_before_write = len(self.remembered)
            if not results:
                return
            before = self.latest
            self.latest = self.write(before, results)
            with self._lock:
                for slot in results:
                    del self.results[slot]
                was_erased = self.latest.erased_in > self.record.version
                # `remembered` lists the memory keys to discard if the record was deleted meanwhile.
                # This write shows that it was not, and a later delete finds these keys by itself.
                if self.latest is not before and not was_erased:
                    del self.remembered[:keys_before_write]

    def keep_draft(self, key: str, draft: Any) -> bool:
        """Keep what a call has shown, in case the next call must wait for another invocation.

        Returns False if the record has no space for it.
        """
        with self._lock:
            size = self._draft_bytes - self._size_of(key) + json_size([key, draft])
            if size < _DRAFT_BYTES:
                self.drafts[key], self._draft_bytes = draft, size
            return size < _DRAFT_BYTES

    def drop_draft(self, key: str) -> None:
        with self._lock:
            self._draft_bytes -= self._size_of(key)
            self.drafts.pop(key, None)

    def set_back(self, error: GlosslineError) -> None:
        """Note why the work must stop. Of several errors, the first of the most severe is kept."""
        with self._lock:
            if self.setback is None or _severity(error) > _severity(self.setback):
                self.setback = error

    @property
    def wasted(self) -> bool:
        """Whether calls were paid for, but no cell, stored answer or new draft came of them."""
        before = self.record.work[self.task].drafts
        unchanged = (digest(before.get(key)) == digest(draft) for key, draft in self.drafts.items())
        return self.paid and not self.progressed and all(unchanged)

    def _size_of(self, key: str) -> int:
        return json_size([key, self.drafts[key]]) if key in self.drafts else 0


def _severity(error: GlosslineError) -> int:
    if isinstance(error, Alert):
        return 2
    return 1 if isinstance(error, Retry) else 0


@dataclass(frozen=True)
class Job:
    """Calls that follow one another, for records of one type."""

    claims: Sequence[Claim]
    run: Callable[[Ask], None]
    estimate: Callable[[], list[tuple[Purpose, Usage]]]
    follow_up: "Callable[[], list[Job]] | None" = None
    """Gives the jobs to run once all others have ended. Jobs that have the same one share it."""


class JobPlanner(Protocol):
    """The part of a worker that differs between translation and extraction."""

    task: Task

    def jobs(self, claims: Sequence[Claim]) -> list[Job]:
        """Settle what needs no call, and return jobs for the rest."""


def run_jobs(services: Services, jobs: Sequence[Job], calls: Calls) -> None:
    """Run the jobs side by side, and then the jobs that follow up on them."""

    def run(job: Job) -> None:
        def on_paid() -> None:
            for claim in job.claims:
                claim.paid = True

        records = [claim.record for claim in job.claims]
        timeouts = max(claim.record.work[claim.task].timeouts for claim in job.claims)

        def ask(request: Request) -> Answer:
            # A save may have removed the texts that are left. The lease has then been given up.
            if not any(claim.latest.open_cells(claim.task) for claim in job.claims):
                raise Wait("not_needed", "the record no longer has the text that was to be sent")
            return calls.ask(records, timeouts, on_paid, request)

        with guarded(services, job.claims):
            job.run(ask)

    def follow_up() -> None:
        plans = dict.fromkeys(job.follow_up for job in jobs if job.follow_up)
        if more := [job for plan in plans for job in plan()]:
            run_jobs(services, more, calls)

    try:
        services.runtime.map(run, jobs, on_interrupt=calls.stop)
    except KeyboardInterrupt:
        calls.stop()
        follow_up()  # Its jobs make no call now, but they keep what has been paid for.
        raise
    follow_up()


@contextmanager
def guarded(services: Services, claims: Sequence[Claim]) -> Iterator[None]:
    """Turn any error into a setback for these records, so that the rest of the batch goes on."""
    try:
        yield
    except (Wait, Retry, Alert) as error:
        setback: GlosslineError = error
    except Unavailable as error:
        setback = Wait("aws_unavailable", error.message)
    except Exception as error:
        setback = Retry("internal_error", services.telemetry.bug(error, claims[0].record))
    else:
        return
    for claim in claims:
        claim.set_back(setback)


def parked(
    task: Task,
    code: str,
    message: str,
    *,
    model: str,
    findings: Sequence[Finding] = (),
    candidate: Any = None,
    slot: Slot | None = None,
) -> Blocker:
    """A failure, shortened so that a record can hold one for each of its cells."""
    text = candidate if isinstance(candidate, str | None) else to_json(candidate)
    return Blocker(
        task,
        code,
        message[:1000],
        field=slot.field if slot else None,
        language=slot.language if slot else None,
        findings=tuple(Finding(f.code, f.message[:500], f.field) for f in findings[:10]),
        candidate=None if text is None else storable(text, 4000),
        model=model,
    )
