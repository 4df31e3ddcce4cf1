"""Filling a record's typed fields. The row is stored whole or not at all."""

from collections.abc import Sequence
from functools import lru_cache, partial

from glossline.config.root import TypeConfig
from glossline.errors import Park
from glossline.extraction.extractor import Extractor, Row, Skipped, Subject
from glossline.pipeline.services import Services
from glossline.pipeline.workers.claims import Claim, Job, guarded, parked
from glossline.ports.engine import Answer, Ask, Purpose, Request, StopReason, Usage
from glossline.records.cells import Blocker, Owner, Slot, Task, Value
from glossline.records.record import Record
from glossline.text.values import digest


def extractor_for(type_config: TypeConfig) -> Extractor:
    return _compile(
        type_config.model_dump_json(
            by_alias=True, exclude_unset=True, include={"extract", "formats"}
        )
    )


@lru_cache(maxsize=256)
def _compile(settings: str) -> Extractor:
    type_config = TypeConfig.model_validate_json(settings)
    assert type_config.extract
    return Extractor(type_config.extract, type_config.formats)


def known_fields(record: Record) -> dict[str, object]:
    """The schema fields that hold a value which no model is about to replace."""
    return {
        slot.field: cell.held.data
        for slot, cell in record.cells.items()
        if cell.task is Task.EXTRACT and cell.held and not cell.unanswered
    }


class Extraction:
    task = Task.EXTRACT

    def __init__(self, services: Services) -> None:
        self._services = services

    def jobs(self, claims: Sequence[Claim]) -> list[Job]:
        jobs = []
        for claim in claims:
            with guarded(self._services, [claim]):
                jobs.append(self._job(claim))
        return jobs

    def _job(self, claim: Claim) -> Job:
        record = claim.record
        extractor = extractor_for(self._services.config.type(record.key.type))
        fields = {s.field: record.source(s.field) for s, c in record.cells.items() if c.caller}
        subject = Subject(fields, record.base_language, known_fields(record), record.written_at)

        def expected() -> list[tuple[Purpose, Usage]]:
            return [("extract", usage) for usage in extractor.estimate(subject)]

        return Job([claim], partial(self._run, claim, extractor, subject), expected)

    def _run(self, claim: Claim, extractor: Extractor, subject: Subject, ask: Ask) -> None:
        record, services = claim.record, self._services
        outcomes: dict[Slot, Value | Blocker]
        try:
            result = extractor.extract(subject, partial(self._ask_once, claim, ask))
        except Park as park:
            services.telemetry.count("AnswersParked", task=self.task)
            outcomes = dict.fromkeys(record.open_cells(self.task), self._failure(record, park))
        else:
            outcomes = (
                self._skip(record, result)
                if isinstance(result, Skipped)
                else self._row(record, result)
            )
        for slot, outcome in outcomes.items():
            claim.settle(slot, outcome)
        claim.commit()

    def _ask_once(self, claim: Claim, ask: Ask, request: Request) -> Answer:
        """A row may take several calls. If one must wait, those before it are not paid again."""
        model = self._services.engine(claim.record.key.type, request.purpose).model
        said = [request.system, *(message.text for message in request.messages)]
        key = digest([model, said, request.schema, request.max_tokens], size=16)
        if key in claim.drafts:
            json, stop = claim.drafts[key]
            return Answer(json, StopReason(stop), model, Usage())
        answer = ask(request)
        claim.keep_draft(key, [answer.json, answer.stop.value])
        return answer

    def _failure(self, record: Record, park: Park) -> Blocker:
        fields = {finding.field for finding in park.findings}
        field = fields.pop() if len(fields) == 1 else None
        return parked(
            self.task,
            park.code,
            park.message,
            model=self._services.engine(record.key.type, "extract").model,
            findings=park.findings,
            candidate=park.candidate,
            slot=Slot(field) if field else None,
        )

    def _skip(self, record: Record, skipped: Skipped) -> dict[Slot, Value | Blocker]:
        self._services.meter.note_saved(record.key.type, self.task, "prefilter")
        stop = Blocker(
            self.task, "prefilter", skipped.reason[:1000], skipped=True, model=skipped.model
        )
        return dict.fromkeys(record.open_cells(self.task), stop)

    def _row(self, record: Record, row: Row) -> dict[Slot, Value | Blocker]:
        telemetry = self._services.telemetry
        self._services.meter.note_saved(record.key.type, self.task, "rules", row.calls_saved)
        telemetry.count("AnswersRepaired" if row.repaired else "AnswersPassed", task=self.task)
        for fix in row.fixes:
            telemetry.log("mended", record, field=fix.field, mend=fix.kind)
        for field in row.disagreements:
            cell = record.cells.get(Slot(field))
            owner = cell.held.owner if cell and cell.held and not cell.unanswered else Owner.RULE
            if owner is not Owner.MODEL:
                telemetry.log("disagreement", record, field=field, winner=owner)
                telemetry.count("Disagreements", type=record.key.type)
        outcomes: dict[Slot, Value | Blocker] = {}
        for slot in record.open_cells(self.task):
            found = row.values[slot.field]
            owner = Owner.MODEL if found.model else Owner.RULE
            outcomes[slot] = Value(found.value, owner, author=found.model, notes=found.notes)
        return outcomes
