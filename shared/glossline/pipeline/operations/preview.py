"""Filling records at once, with the workers' checks, and storing nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from glossline.contracts.events import RecordSubmitted
from glossline.errors import Alert, GlosslineError, Wait
from glossline.pipeline.changes import as_written, configuration_of
from glossline.pipeline.files import check_after_this_call, files_of, require_uploaded
from glossline.pipeline.saves.save import record_after
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers.calls import SHORTEST_HURRIED_CALL, Calls
from glossline.pipeline.workers.claims import Claim, Job, JobPlanner, run_jobs
from glossline.pipeline.workers.language import language_edits
from glossline.pipeline.workers.translate import Translation
from glossline.ports.storage import Remembered
from glossline.records import work
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Record
from glossline.records.settling import fresh_tasks

# A model that writes 60 tokens a second needs 12 s for this, of the 25 that a preview has.
_ANSWER_TOKENS = 700
_USUAL_WAIT, _LONGEST_WAIT = 0.5, 2  # Seconds before the retry.


def preview(services: Services, save: RecordSubmitted, deadline: Deadline) -> Record:
    """Fill a record without storing it. Someone is waiting, so it is retried once at most."""
    services = replace(services, memory=NoMemory(), reads_files=True)
    record = unsaved(services, save)
    for file in files_of(record):
        require_uploaded(services, file)
        check_after_this_call(services, file)  # If it expires meanwhile, its text must go too.
    calls = Calls(services, deadline)
    for last_try in (False, True):
        [(record, setback)] = fill_in_place(services, [record], calls, hurried=True)
        if setback is None:
            break
        pause = (setback.retry_after or _USUAL_WAIT) if isinstance(setback, Wait) else 0
        too_late = services.runtime.now() + pause + SHORTEST_HURRIED_CALL > deadline.wrap_up
        if last_try or too_late or isinstance(setback, Alert) or pause > _LONGEST_WAIT:
            raise setback
        services.runtime.sleep(pause)
    return record


def unsaved(services: Services, save: RecordSubmitted) -> Record:
    """The record that a first save would write."""
    blank = Record(Key(save.type, save.id))
    edited = record_after(services, blank, save, "preview", Lane.LIVE, services.runtime.now())
    return as_written(services, blank, edited)


def fill_in_place(
    services: Services, records: Sequence[Record], calls: Calls, *, hurried: bool = False
) -> list[tuple[Record, GlosslineError | None]]:
    """Do the records' open work in memory, until none is left. Returns each with its error, if any.

    `proofread: auto` is off here, since these records are no sample of what is stored.
    """
    services = replace(services, streams=None)
    filled = _with_languages(services, records, calls)
    ready = [record for record, setback in filled.values() if setback is None]
    while ready:
        claims, jobs = plan_jobs(services, ready, hurried=hurried)
        run_jobs(services, jobs, calls)
        services.meter.flush()
        for claim in claims:
            claim.commit()
            record, setback = filled[claim.record.key]
            filled[record.key] = _with_work_of(claim, record), setback or claim.setback
        just_run, ready = ready, []
        for before in just_run:
            record, setback = filled[before.key]
            record = as_written(services, before, record)
            filled[record.key] = record, setback
            if setback is None and fresh_tasks(before, record):
                ready.append(record)
    return list(filled.values())


def _with_work_of(claim: Claim, record: Record) -> Record:
    """The record with the cells and drafts of the claim's task, which worked on its own copy."""
    cells = {slot: cell for slot, cell in claim.latest.cells.items() if cell.task is claim.task}
    return record.with_cells(cells).with_work(claim.task, drafts=claim.drafts)


def _unstored_claim(services: Services, record: Record, task: Task) -> Claim:
    return Claim(record, task, partial(work.accept, type_config=configuration_of(services, record)))


def _with_languages(
    services: Services, records: Sequence[Record], calls: Calls
) -> dict[Key, tuple[Record, GlosslineError | None]]:
    """Each record with its language detected, or with the setback that prevented it."""
    found: dict[Key, tuple[Record, GlosslineError | None]] = {r.key: (r, None) for r in records}
    # A language is detected once for a record, so a claim on any one of its due tasks will do.
    claims = [
        _unstored_claim(services, record, next(iter(record.due())))
        for record in records
        if record.due()
    ]
    edits = language_edits(services, claims, calls)
    for claim in claims:
        record = claim.record
        if claim in edits:
            record = as_written(services, record, edits[claim](record))
        found[record.key] = record, claim.setback
    return found


def plan_jobs(
    services: Services, records: Sequence[Record], *, hurried: bool = False
) -> tuple[list[Claim], list[Job]]:
    """The jobs that workers would run for these records, with claims that store nothing."""
    claims, jobs = [], []
    for task in Task:
        task_claims = []
        for record in records:
            current = work.retire(record, task, services.config.types.get(record.key.type))
            if current.open_cells(task):
                task_claims.append(_unstored_claim(services, current, task))
        if task_claims:
            claims += task_claims
            jobs += _planner(services, task, hurried).jobs(task_claims)
    return claims, jobs


def _planner(services: Services, task: Task, hurried: bool) -> JobPlanner:
    match task:
        case Task.TRANSLATE if hurried:
            return Translation(services, _ANSWER_TOKENS, can_wait=False)
        case Task.TRANSLATE:
            return Translation(services)
        case Task.EXTRACT:
            from glossline.pipeline.workers.extract import Extraction  # Slow to import.

            return Extraction(services)


class NoMemory:
    """A translation memory that finds nothing and keeps nothing."""

    def recall(self, keys: Collection[str]) -> dict[str, Remembered]:
        return {}

    glance = recall

    def remember_unless_taken(self, entries: Mapping[str, Remembered]) -> list[str]:
        return []

    def predates_markers(self) -> bool:
        return False

    def remember(self, entries: Mapping[str, Remembered]) -> None:
        """A preview stores nothing."""

    def discard(self, keys: Collection[str]) -> None:
        """There is nothing to discard."""

    def left_by(self, origin: Key) -> list[str]:
        return []
