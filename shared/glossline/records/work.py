"""What a worker does to a record: claim it, store results, and let it go."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from glossline.config.root import TypeConfig
from glossline.errors import Alert, GlosslineError, Retry
from glossline.records.cells import Blocker, InputVersion, Slot, Task, Value
from glossline.records.planning import CANCELLED, is_configured
from glossline.records.record import Lease, Record, Setback
from glossline.records.timing import MAX_ATTEMPTS

_LONGEST_MESSAGE = 1000


class Result(NamedTuple):
    """A checked value, or the reason that there is none, and the question that it answers."""

    input_version: InputVersion
    outcome: Value | Blocker


def busy_until(record: Record, task: Task, now: float) -> float | None:
    """When another worker's lease, or a backoff, ends."""
    work = record.work[task]
    until = max(work.not_before, work.lease.until if work.lease else 0)
    return until if until > now else None


def is_suspect(record: Record, task: Task) -> bool:
    """Whether a worker may have died of this record. Ask only when it is not busy."""
    return record.work[task].alone or record.work[task].lease is not None


def claim(record: Record, task: Task, lease: Lease, now: float) -> Record:
    """Take the lease, if there is open work and nobody is at it.

    A lease that ran out means that its worker died, so from then on the record runs alone.
    """
    if not record.open_cells(task) or busy_until(record, task, now):
        return record
    work = record.work[task]
    if work.lease:
        # A worker that died with several records in hand does not tell which one killed it.
        attempts = work.attempts + 1 if work.alone else work.attempts
        if attempts >= MAX_ATTEMPTS:
            return _give_up(record, task, "crashed", "the worker died or ran out of memory")
        record = record.with_work(task, attempts=attempts, alone=True)
    # `due_at` stays, because moving the record in the due index would cost two more writes.
    return record.with_work(task, lease=lease, setback=None)


def holds(record: Record, task: Task, lease: Lease) -> bool:
    return task in record.work and record.work[task].lease == lease


def accept(record: Record, results: Mapping[Slot, Result], type_config: TypeConfig) -> Record:
    """Store the results that still answer an open cell.

    Attributes that were made for a category are stored only together with that category.
    """
    cells = {}
    for asked, (input_version, outcome) in results.items():
        # A save or a correction may have landed while the model was answering.
        slot = record.find(*asked)
        if slot is None:
            continue
        cell = record.cells[slot]
        if not cell.is_open or cell.input_version != input_version:
            continue
        if isinstance(outcome, Blocker):
            cells[slot] = cell._replace(blocker=outcome)
        else:
            value = outcome.answering(input_version.input)
            cells[slot] = cell._replace(machine=value, reopened_at=None)
    for field, upstream in type_config.depends_on.items():
        if any(slot in results and slot not in cells for slot in map(Slot, upstream)):
            cells.pop(Slot(field), None)
    return record.with_cells(cells)


def retire(record: Record, task: Task, type_config: TypeConfig | None) -> Record:
    """Skip the open cells whose configuration is gone."""
    cause = "the configuration no longer asks for this"
    slots = record.open_cells(task)
    gone = [slot for slot in slots if not is_configured(record, slot, type_config)]
    return record.with_blocker(gone, Blocker(task, "not_configured", cause, skipped=True))


def cancel(record: Record, now: float) -> Record:
    """Give up a cancelled backfill's open work, apart from tasks that a worker has leased.

    A cell that is open only because of `reprocess` closes with its old value. Others are skipped.
    """
    cells = {}
    for task in record.due():
        lease = record.work[task].lease
        if lease and lease.until > now:
            continue
        cause = f"backfill {record.backfill} was cancelled"
        blocker = Blocker(task, CANCELLED, cause, skipped=True)
        for slot in record.open_cells(task):
            cell = record.cells[slot]
            not_reopened = cell._replace(reopened_at=None)
            is_skipped = not_reopened.is_open or cell.forced
            cells[slot] = cell._replace(blocker=blocker) if is_skipped else not_reopened
    return record.with_cells(cells)


def let_go(record: Record, task: Task, lease: Lease, due_at: float) -> Record:
    """Release the lease, if it is still held, and set when the task is next due.

    A record that runs alone, because a worker died with it, stays so until a run has no setback.
    """
    if not holds(record, task, lease):
        return record
    alone = record.work[task].alone and record.work[task].setback is not None
    return record.with_work(task, lease=None, alone=alone, due_at=due_at)


def set_back(
    record: Record, task: Task, error: GlosslineError, not_before: float, drafts: Mapping[str, Any]
) -> Record:
    """Note the error, keep the drafts, and hold the task back until `not_before`.

    Only a Retry uses up an attempt. When none is left, the open cells fail.
    """
    work = record.work[task]
    attempts = work.attempts + 1 if isinstance(error, Retry) else work.attempts
    if attempts >= MAX_ATTEMPTS:
        return _give_up(record, task, error.code, error.message)
    severity = "retry" if isinstance(error, Retry) else "wait"
    if isinstance(error, Alert):
        severity = "alert"
    return record.with_work(
        task,
        attempts=attempts,
        timeouts=work.timeouts + 1 if error.code == "timeout" else work.timeouts,
        not_before=not_before,
        setback=Setback(severity, error.code, error.message[:_LONGEST_MESSAGE]),
        drafts=drafts,
    )


def due_now(task: Task, now: float, record: Record) -> Record:
    """Have the sweep request a task again, now or when its lease or backoff ends.

    This is for a task whose request was dropped.
    """
    if not record.open_cells(task):
        return record
    return record.with_work(task, due_at=busy_until(record, task, now) or now)


def _give_up(record: Record, task: Task, code: str, cause: str) -> Record:
    message = f"{cause[:_LONGEST_MESSAGE]} ({MAX_ATTEMPTS} attempts)"
    blocker = Blocker(task, code, message, retryable=True)
    return record.with_blocker(record.open_cells(task), blocker)
