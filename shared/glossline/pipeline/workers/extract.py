"""Filling a record's typed fields. The row is stored whole or not at all."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from glossline.config.root import TypeConfig
from glossline.errors import Park, Unavailable
from glossline.extraction.classifying.extractor import ClassifyingExtractor
from glossline.extraction.extractor import Extractor
from glossline.extraction.proofreader import SecondReading
from glossline.extraction.row import Corrected, ExtractedRow, Skipped, Subject
from glossline.pipeline.quality.learning import corrected_values, similar_corrected
from glossline.pipeline.quality.metrics import count_values
from glossline.pipeline.services import Services
from glossline.pipeline.workers.claims import Claim, Job, guarded, parked
from glossline.pipeline.workers.configurations import Configuration, made_notes, setup_of_whole
from glossline.pipeline.workers.language import extraction_doubts
from glossline.pipeline.workers.readings import RecordFiles, expected_transcriptions
from glossline.pipeline.workers.samples import Sample
from glossline.ports.engine import MOCK_MODEL, Answer, Ask, Purpose, Request, StopReason, Usage
from glossline.ports.storage import NO_ORIGIN, Remembered
from glossline.records.cells import Blocker, Owner, Slot, Task, Value
from glossline.records.record import Record
from glossline.records.saves.dependents.fields import settled_values
from glossline.text.values import digest

# Memory leaves out a larger entry without an error.
_MAX_REMEMBERED_BYTES = 300_000
_DRAWN = "drawn"

TypeExtractor = Extractor | ClassifyingExtractor


def extractor_for(type_config: TypeConfig) -> TypeExtractor:
    """The type's extractor. It is cached by its settings as JSON, since those can be hashed."""
    assert type_config.extract
    used = {"extract", "formats", "trusted"}
    settings = type_config.model_dump_json(by_alias=True, exclude_unset=True, include=used)
    return _compile(settings, tuple(type_config.extract.packed.items()))


@lru_cache(maxsize=256)
def _compile(settings: str, packed: tuple[tuple[str, str], ...]) -> TypeExtractor:
    """Build an extractor from its settings as JSON, and its taxonomies' contents (`packed`)."""
    type_config = TypeConfig.model_validate_json(settings)
    assert type_config.extract
    extract = type_config.extract.with_packed(dict(packed))
    kind = ClassifyingExtractor if extract.classify else Extractor
    return kind(extract, type_config.formats)


class PaidAnswers:
    """Asks the model for one record, unless it has answered the same request for it before.

    Each answer goes into memory at once. So the calls of a long text survive a wait and a crash,
    and a text that changes back costs nothing. An answer that memory does not take, or that holds
    forbidden content, becomes a draft, which lasts only until the row is finished.

    Only a sample of records is proofread, and `is_drawn` says whether this one is. That is stored
    with the first answer, and holds when the answer is reused. The sample may have shrunk by then,
    which would otherwise waste a proofreading and a repair that are already paid for.
    """

    def __init__(
        self, services: Services, claim: Claim, extractor: TypeExtractor, ask: Ask, is_drawn: bool
    ) -> None:
        self._services, self._claim, self._extractor, self._ask = services, claim, extractor, ask
        self._is_drawn = is_drawn
        self.reading = SecondReading(is_preview=services.is_preview)
        versions = claim.record.open_cells(Task.EXTRACT).values()
        # `reprocess` and `force_update` want a new answer, not one from before they asked.
        self._since = max((version.reopened_at or 0 for version in versions), default=0)
        self._keys: list[str] = []
        self._configuration = Configuration(services, claim.record.key.type)
        self._recalled: list[Remembered] = []

    def ask(self, request: Request) -> Answer:
        """The stored answer to this request, or else a new one from the model, which is stored."""
        key = self._key(request)
        self._keys.append(key)
        if answer := self._recall(key):
            return answer
        answer = self._ask(request)
        # Only the first extraction answer carries the mark that the record is to be proofread.
        is_drawn = self._is_drawn and request.purpose == "extract" and not request.repair
        self.reading.is_drawn |= is_drawn
        self._keep(key, answer, is_drawn)
        return answer

    def made_notes(self) -> dict[str, Any]:
        """Provenance notes with the row's time and configuration. Reused answers keep theirs."""
        entries, configuration = self._recalled, self._configuration
        is_all_recalled = bool(entries) and len(entries) == len(self._keys)
        at = max(entry.at for entry in entries) if is_all_recalled else self._services.runtime.now()
        setup = setup_of_whole([entry.setup for entry in entries], configuration.extraction_setup)
        return made_notes(at, configuration.of_extraction(setup) if setup else None)

    def forget(self) -> None:
        """After a failure or a skip, so that `retry` and `reprocess` ask the model again."""
        with suppress(Unavailable):
            self._services.memory.discard(self._keys)

    def _key(self, request: Request) -> str:
        """The request's key. It leaves out the model, which a deployment may change mid-row."""
        record = self._claim.record
        is_mock = self._services.engine(record.key.type, request.purpose).model == MOCK_MODEL
        messages = [request.system, *(message.text for message in request.messages)]
        question = [is_mock, messages, request.schema, request.max_tokens, request.repair]
        return digest([record.key, record.erased_in, question], size=16)

    def _recall(self, key: str) -> Answer | None:
        """The answer from a draft or from memory, unless a cell was reopened after it."""
        if draft := self._claim.drafts.get(key):
            text, model, at, *rest = draft
            setup = rest[0] if rest else None  # An earlier release's draft ends after `at`.
            entry: Remembered | None = Remembered(text, model, at, NO_ORIGIN, setup=setup)
        else:
            entry = self._services.memory.recall([key]).get(key)
        if entry is None or entry.model is None or entry.at <= self._since:
            return None
        self._recalled.append(entry)
        value, stop, *flags = json.loads(entry.text)
        self.reading.is_drawn |= _DRAWN in flags
        return Answer(value, StopReason(stop), entry.model, Usage())

    def _keep(self, key: str, answer: Answer, is_drawn: bool) -> None:
        """Put the answer into memory, or else keep it as a draft on the record."""
        services, claim = self._services, self._claim
        setup = self._configuration.extraction_setup
        flags = [_DRAWN] if is_drawn else []
        # As ASCII, because a model's string may hold half a surrogate pair.
        text, now = json.dumps([answer.json, answer.stop, *flags]), services.runtime.now()
        if len(text) <= _MAX_REMEMBERED_BYTES and not self._extractor.holds_forbidden(answer.json):
            claim.remembered.append(key)
            try:
                entry = Remembered(text, answer.model, now, claim.record.key, setup=setup)
                services.memory.remember({key: entry})
                claim.progressed = True
                claim.drop_draft(key)
                return
            except Unavailable:
                services.telemetry.count("MemoryWritesLost")
        claim.keep_draft(key, [text, answer.model, now, setup])


class Extraction:
    task = Task.EXTRACT

    def __init__(self, services: Services) -> None:
        self._services = services

    def jobs(self, claims: Sequence[Claim]) -> list[Job]:
        jobs = []
        sample_of = cache(partial(Sample, self._services, task=self.task))
        for claim in claims:
            with guarded(self._services, [claim]):
                jobs.append(self._job(claim, sample_of(claim.record.key.type)))
        return jobs

    def _job(self, claim: Claim, sample: Sample) -> Job:
        """The job that extracts one record's fields, with an estimate of its calls."""
        record = claim.record
        type_config = self._services.config.type(record.key.type)
        extractor = extractor_for(type_config)
        saved = (slot.field for slot, cell in record.cells.items() if cell.caller)
        fields = {name: record.text_at(name) for name in (*saved, *type_config.extracted_from)}
        known = settled_values(record, type_config)
        subject = Subject(fields, record.base_language, known, record.written_at)
        is_default = record.base_language == self._services.config.default_language
        subject = replace(subject, is_language_assumed=is_default and not record.detection)
        translated = (path for name in extractor.fields for path in type_config.patterns_in(name))
        subject = replace(subject, translated=tuple(translated))
        is_drawn = sample.draws(record, record.base_language)
        run = partial(self._run, claim, extractor, subject, sample, is_drawn)
        return Job([claim], run, partial(self._estimate, claim, extractor, subject, is_drawn))

    def _estimate(
        self, claim: Claim, extractor: TypeExtractor, subject: Subject, is_drawn: bool
    ) -> list[tuple[Purpose, Usage]]:
        readings = RecordFiles(self._services, claim).as_far_as_known()
        subject = replace(subject, readings=readings, corrected=self._to_learn_from(claim.record))
        calls = extractor.estimate(subject, SecondReading(is_drawn))
        return [*expected_transcriptions(readings), *calls]

    def _run(
        self,
        claim: Claim,
        extractor: TypeExtractor,
        subject: Subject,
        sample: Sample,
        is_drawn: bool,
        ask: Ask,
    ) -> None:
        """Read the record's files, extract its fields, and commit the values, skip or failure."""
        record, services = claim.record, self._services
        answers = PaidAnswers(services, claim, extractor, ask, is_drawn)
        reading = answers.reading
        subject = replace(subject, doubts=extraction_doubts(services, record))
        result: ExtractedRow | Skipped | Park
        try:
            subject = replace(subject, readings=RecordFiles(services, claim).read(ask))
            subject = replace(subject, corrected=self._to_learn_from(record))
            result = extractor.extract(subject, answers.ask, reading)
        except Park as park:
            result = park
        if reading.tally:
            sample.note(record, record.base_language, reading.tally, was_drawn=reading.is_drawn)
        match result:
            case ExtractedRow():
                outcomes = self._row(record, result, answers.made_notes())
            case Skipped():
                outcomes = self._skip(record, result)
            case Park():
                outcomes = self._failure(record, result)
        for slot, outcome in outcomes.items():
            claim.settle(slot, outcome)
        claim.commit()
        if not isinstance(result, ExtractedRow):
            answers.forget()

    def _to_learn_from(self, record: Record) -> list[Corrected]:
        """Examples for the prompt: similar records, with corrections and the values they fixed."""
        extract = self._services.config.type(record.key.type).extract
        if not (extract and extract.learn):
            return []
        corrected = []
        for other, sources in similar_corrected(self._services, record):
            right, wrong = corrected_values(other), {}
            for field, value in right.items():
                cell = other.cells[Slot(field)]
                if cell.machine and cell.machine.input == cell.input and cell.machine.data != value:
                    wrong[field] = cell.machine.data
            corrected.append(Corrected(sources, other.base_language, right, wrong))
        return corrected

    def _failure(self, record: Record, park: Park) -> dict[Slot, Value | Blocker]:
        """The same blocker for every open cell. It names a field if all findings are about one."""
        self._services.telemetry.count("AnswersParked", task=self.task)
        fields = {finding.field for finding in park.findings}
        field = fields.pop() if len(fields) == 1 else None
        blocker = parked(
            self.task,
            park.code,
            park.message,
            model=self._services.engine(record.key.type, "extract").model,
            findings=park.findings,
            candidate=park.candidate,
            slot=Slot(field) if field else None,
        )
        return dict.fromkeys(record.open_cells(self.task), blocker)

    def _skip(self, record: Record, skipped: Skipped) -> dict[Slot, Value | Blocker]:
        self._services.meter.note_saved(record.key.type, self.task, "prefilter")
        reason = skipped.reason[:1000]
        blocker = Blocker(self.task, "prefilter", reason, skipped=True, model=skipped.model)
        return dict.fromkeys(record.open_cells(self.task), blocker)

    def _row(
        self, record: Record, row: ExtractedRow, made: dict[str, Any]
    ) -> dict[Slot, Value | Blocker]:
        """A value for each open cell. The row's fixes and disagreements are logged on the way."""
        telemetry = self._services.telemetry
        self._services.meter.note_saved(record.key.type, self.task, "rules", row.calls_saved)
        telemetry.count("AnswersRepaired" if row.repaired else "AnswersPassed", task=self.task)
        for fix in row.fixes:
            telemetry.log("value fixed", record, field=fix.field, fix=fix.kind)
        for field in row.disagreements:
            cell = record.cells.get(Slot(field))
            # The model lost to the value that the cell keeps, or else to a rule's.
            winner = cell.held.owner if cell and cell.held and not cell.unanswered else Owner.RULE
            if winner is not Owner.MODEL:
                telemetry.log("disagreement", record, field=field, winner=winner)
                telemetry.count("Disagreements", type=record.key.type)
        outcomes: dict[Slot, Value | Blocker] = {}
        for slot in record.open_cells(self.task):
            extracted = row.values[slot.field]
            owner = Owner.MODEL if extracted.model else Owner.RULE
            outcomes[slot] = Value(
                extracted.value, owner, author=extracted.model, notes=extracted.notes | made
            )
        if row.repaired:
            count_values(self._services, record.key.type, "Repaired", len(outcomes))
        return outcomes
