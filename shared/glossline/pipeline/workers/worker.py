"""The worker that translate and extract share: claim, call, check, commit, let go."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from glossline.contracts.events import About
from glossline.contracts.validation import read_model
from glossline.errors import Alert, GlosslineError, Invalid, Retry, Unavailable
from glossline.pipeline.backfills import after_cancel, must_wait
from glossline.pipeline.changes import change, configuration_of, readable_records, send_requests
from glossline.pipeline.rejections import reject
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers.calls import Calls
from glossline.pipeline.workers.claims import Claim, Job, JobPlanner, guarded, run_jobs
from glossline.pipeline.workers.language import Edit, language_edits
from glossline.pipeline.workers.samples import waves
from glossline.ports.messaging import Delivery
from glossline.records import capacity, work
from glossline.records.announcing import request
from glossline.records.cells import Slot, Task
from glossline.records.record import Key, Lane, Lease, Record
from glossline.records.saves.dependents.following import follow
from glossline.records.settling import fresh_tasks
from glossline.text.languages import AUTO

# A lease must outlast the invocation, whose clock may differ a little from its successor's.
_LEASE_MARGIN = 5
# A failed commit loses a paid answer, so it gets more tries than a save, which can be sent again.
_COMMIT_TRIES = 14
# The tasks whose drafts survive a newer save. A translation's draft is keyed by its source text and
# by when its cell was last reopened, so it cannot be mistaken for newer work.
_LASTING_DRAFTS = {Task.TRANSLATE}


def work_on(
    services: Services, planner: JobPlanner, deadline: Deadline, deliveries: Sequence[Delivery]
) -> dict[Delivery, float]:
    """Fill the records that a batch names. Returns the deliveries to try again, with delays."""
    named: dict[Key, Delivery] = {}
    lanes: dict[Key, str | None] = {}
    again: dict[Delivery, float] = {}
    for delivery in deliveries:
        try:
            if hint := _read_hint(services, delivery):
                key, lane = hint
                named.setdefault(key, delivery)
                lanes.setdefault(key, lane)
        except Unavailable:
            again[delivery] = _backoff(services, delivery)
    batch = _WorkerBatch(services, planner, named, lanes, deadline)
    try:
        batch.run()
    except Unavailable as error:
        services.telemetry.log("batch interrupted", None, "warning", code=error.code)
    services.meter.flush()
    for key, delay in batch.unfinished.items():
        again[named[key]] = _backoff(services, named[key]) if delay is None else delay
    return again


def _read_hint(services: Services, delivery: Delivery) -> tuple[Key, str | None] | None:
    """The record that a message names, and its lane. A message that names none is rejected."""
    try:
        detail = json.loads(delivery.body)["detail"]
        about = read_model(About, detail)
    except (ValueError, RecursionError, TypeError, KeyError, Invalid):
        error = Invalid("bad_request_event", "a work queue held a message that names no record")
        reject(services, delivery.body, error, delivery.id)
        return None
    return Key(about.type, about.id), detail.get("lane")


def _backoff(services: Services, delivery: Delivery, asked: float | None = None) -> float:
    return services.timing.after_wait(delivery.receives, services.runtime.random(), asked)


def _erased_since(claim: Claim, record: Record) -> bool:
    return record.erased_in > claim.record.version


class _WorkerBatch:
    def __init__(
        self,
        services: Services,
        planner: JobPlanner,
        named: Mapping[Key, Delivery],
        lanes: Mapping[Key, str | None],
        deadline: Deadline,
    ) -> None:
        self.services = services
        self.planner = planner
        self.task = planner.task
        self.named = named
        self.lanes = lanes
        self.deadline = deadline
        self.calls = Calls(services, deadline)
        self.lease = Lease(services.runtime.new_id(), deadline.at + _LEASE_MARGIN)
        self.unfinished: dict[Key, float | None] = dict.fromkeys(named)
        """The records that may still have open work, each with its delay. None: the usual one."""

    def run(self) -> None:
        """Fill the records that are ready, in groups that fit this worker's memory."""
        together: list[Record] = []
        suspects: list[Key] = []
        full_load = (
            capacity.SMALL_LOAD[self.task] if self.services.is_small else capacity.LARGE_LOAD
        )
        space = full_load
        for record in readable_records(self.services, self.named):
            if self._is_on_hold(record) or not self._is_ready(record) or self._passed_on(record):
                continue
            if work.is_suspect(record, self.task):
                suspects.append(record.key)
                continue
            if (load := capacity.load_of(record)) > space:
                self._fill_sample_first(together)
                together, space = [], full_load
            together.append(record)
            space -= load
        self._fill_sample_first(together)
        # A record that may have killed a worker runs last and alone, so no other is charged for it.
        for key in suspects:
            self._fill([key])

    def _is_on_hold(self, record: Record) -> bool:
        """Whether a budget or a pause holds the record's work. If so, its message is dropped.

        The message could expire before the hold ends. The sweep sends a new one.
        """
        services = self.services
        if not (record.open_cells(self.task) and must_wait(services, record.payer)):
            return False
        if record.lane is Lane.BULK:
            # The sweep would otherwise count on this message for half an hour, even after a resume.
            change(services, record, partial(work.due_now, self.task, services.runtime.now()))
        del self.unfinished[record.key]
        return True

    def _is_ready(self, record: Record) -> bool:
        """Whether the record can be claimed now. If not, its message is dropped or delayed."""
        if not record.open_cells(self.task):
            del self.unfinished[record.key]
            return False
        now = self.services.runtime.now()
        if work.busy_until(record, self.task, now):
            asked = record.work[self.task].not_before - now
            self.unfinished[record.key] = _backoff(self.services, self.named[record.key], asked)
            return False
        return True

    def _passed_on(self, record: Record) -> bool:
        """Send the record to another queue if it needs a file reader or a larger worker.

        Returns True if it is not for this worker, even when the sending failed: its message then
        comes again.
        """
        services = self.services
        may_pass_to_bulk = services.is_small and self.lanes[record.key] not in ("bulk", "files")
        if record.needs_reader(self.task) and not services.reads_files:
            lane = "files"
        elif may_pass_to_bulk and not self._make_room(record):
            lane = "bulk"
        else:
            return False
        passed = request(record, self.task).model_copy(update={"lane": lane})
        failed = services.bus.publish([passed])
        if not failed:
            del self.unfinished[record.key]
            services.telemetry.log(f"passed to the {lane} queue", record, task=self.task)
        return True

    def _make_room(self, record: Record) -> bool:
        """Whether this small worker can take the record. If so, note its languages as loaded."""
        met = self.services.languages_met
        may_kill = work.is_suspect(record, self.task)
        if may_kill or not capacity.fits_small_worker(record, self.task, met):
            return False
        met |= capacity.languages_of(record, self.task) - {AUTO}
        return True

    def _fill_sample_first(self, records: Sequence[Record]) -> None:
        for wave in waves(self.services, self.task, records):
            self._fill(wave)

    def _fill(self, records: Sequence[Record | Key]) -> None:
        """Claim the records, detect their languages, run their jobs, and let them go."""
        if not records or self.services.runtime.now() > self.deadline.wrap_up:
            return
        claims = [claim for claim in self.services.runtime.map(self._claim, records) if claim]
        if not claims:
            return
        edits = language_edits(self.services, claims, self.calls)
        self.services.runtime.map(lambda claim: self._store_language(claim, edits[claim]), [*edits])
        ready = [claim for claim in claims if self._can_start(claim, claim in edits)]
        jobs: list[Job] = []
        with guarded(self.services, ready):
            jobs = self.planner.jobs(ready)
        with_jobs = dict.fromkeys(claim for job in jobs for claim in job.claims)
        # Records that were filled from memory are released before the others' calls begin.
        without_jobs = [claim for claim in claims if claim not in with_jobs]
        self.services.runtime.map(self._finish, without_jobs)
        try:
            run_jobs(self.services, jobs, self.calls)
        except KeyboardInterrupt:
            # An answer that awaits its repair is paid for, and is stored only when its claim ends.
            self.services.runtime.map(self._finish, list(with_jobs))
            raise
        self.services.runtime.map(self._finish, list(with_jobs))

    def _store_language(self, claim: Claim, edit: Edit) -> None:
        """Write the detected language, or the failure to detect it, and update the claim."""
        with guarded(self.services, [claim]):
            new = self._write(claim.latest, edit)
            claim.latest, claim.progressed = new, True
            self.services.languages_met.add(new.base_language)
            if work.holds(new, self.task, self.lease):
                claim.record = new

    def _write(self, known: Record | Key, edit: Edit) -> Record:
        """Store an edit, and request the work that it opens for the other task.

        An extracted summary opens its translations, and a detected language may open either task.
        As after a save, bulk work is left to the sweep.
        """
        old, new = change(self.services, known, edit, tries=_COMMIT_TRIES)
        opened = [task for task in fresh_tasks(old, new) if task is not self.task]
        if new.lane is Lane.LIVE:
            send_requests(self.services, [request(new, task) for task in opened])
        return new

    def _accept(self, record: Record, results: Mapping[Slot, work.Result]) -> Record:
        """The record with these results, and with the cells that are made from them in line."""
        type_config = configuration_of(self.services, record)
        return follow(record, work.accept(record, results, type_config), type_config)

    def _can_start(self, claim: Claim, was_detected: bool) -> bool:
        """Whether the claim's jobs may run: it has open work, no setback, and a usable language."""
        record = claim.latest
        if claim.setback or not record.open_cells(self.task):
            return False
        # A save may have brought other text while the language was being detected.
        # `_store_language` updates `claim.record` only if the lease is still this worker's.
        return not was_detected or (claim.record is record and record.base_language != AUTO)

    def _claim(self, known: Record | Key) -> Claim | None:
        """Take the record's lease. None if it is busy, has no open work, or cannot be reached."""

        def take(record: Record) -> Record:
            record = after_cancel(self.services, record)
            record = work.retire(record, self.task, self.services.config.types.get(record.key.type))
            return work.claim(record, self.task, self.lease, self.services.runtime.now())

        try:
            record = change(self.services, known, take).new
        except Unavailable:
            return None
        if work.holds(record, self.task, self.lease):
            return Claim(record, self.task, self._commit)
        self._is_ready(record)  # Only to drop or delay its message.
        return None

    def _commit(self, latest: Record, results: Mapping[Slot, work.Result]) -> Record:
        """Write results to the record, and give up its lease if no cell is left open."""

        def store(record: Record) -> Record:
            record = self._accept(record, results)
            return record if record.open_cells(self.task) else self._let_go(record, delay=0)

        return self._write(latest, store)

    def _finish(self, claim: Claim) -> None:
        """End a claim: store what it has, and note whether its message must come again."""
        key, services = claim.record.key, self.services
        delay = self._delay(claim, claim.setback) if claim.setback else 0.0
        original_setback = claim.setback
        if claim.wasted and not isinstance(original_setback, Retry):
            # Without using an attempt, this run could be repeated, and paid for, without end.
            cause = f", and then: {original_setback.message}" if original_setback else ""
            claim.setback = Retry("no_progress", f"the model's answers settled nothing{cause}")
            delay = max(delay, self._delay(claim, claim.setback))
        try:
            # Memory may have been written after a delete cleared it; only a fresh read can tell.
            known = key if claim.remembered else claim.latest
            record = self._write(known, partial(self._conclude, claim, delay))
            if _erased_since(claim, record):
                services.memory.discard(claim.remembered)
        except Unavailable as error:
            services.telemetry.log("commit failed", claim.record, "error", code=error.code)
            return
        if record.open_cells(self.task):
            self.unfinished[key] = delay
        else:
            del self.unfinished[key]
        self._report(
            record, original_setback if isinstance(original_setback, Alert) else claim.setback
        )

    def _conclude(self, claim: Claim, delay: float, record: Record) -> Record:
        """The record with the claim's last results and its setback, and without its lease."""
        record = self._accept(record, claim.results)
        if claim.setback and work.holds(record, self.task, self.lease):
            still_open = record.open_cells(self.task).items()
            # If a newer save has opened other work meanwhile, that work starts with no setback.
            is_same_work = still_open <= claim.record.open_cells(self.task).items()
            if still_open and is_same_work:
                not_before = self.services.runtime.now() + delay
                record = work.set_back(record, self.task, claim.setback, not_before, claim.drafts)
            elif still_open and self.task in _LASTING_DRAFTS and not _erased_since(claim, record):
                # Translation drafts are keyed by their source text, so they may still be of use.
                record = record.with_work(self.task, drafts=claim.drafts)
        return self._let_go(record, delay)

    def _let_go(self, record: Record, delay: float) -> Record:
        due_at = self.services.runtime.now() + delay + self.services.timing.grace(record.lane)
        return work.let_go(record, self.task, self.lease, due_at)

    def _delay(self, claim: Claim, error: GlosslineError) -> float:
        """The seconds until the record is tried again after this error."""
        timing = self.services.timing
        if isinstance(error, Retry):
            attempts = claim.record.work[self.task].attempts + 1
            return timing.after_attempt(attempts, self.services.runtime.random())
        if isinstance(error, Alert):
            return timing.after_alert(self.services.runtime.random())
        # Nothing was overloaded or at fault in these cases, so there is no need to back off.
        if error.code in ("out_of_time", "regrouped", "cancelled", "not_needed"):
            return 0
        asked = getattr(error, "retry_after", None)
        return _backoff(self.services, self.named[claim.record.key], asked)

    def _report(self, record: Record, setback: GlosslineError | None) -> None:
        telemetry = self.services.telemetry
        if setback is None:
            telemetry.log("worked", record, task=self.task, status=record.status)
            return
        kind = "Retry" if isinstance(setback, Retry) else type(setback).__name__
        level: Literal["error", "warning"] = "error" if isinstance(setback, Alert) else "warning"
        telemetry.log("set back", record, level, task=self.task, kind=kind, code=setback.code)
        telemetry.count({"Alert": "Alerts", "Retry": "Retries"}.get(kind, "Waits"))
