"""Turn a record into a checked row: rules first, then the model, whose answer code checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from glossline.checks.proofreading import DOUBT_CODE
from glossline.checks.verdicts import Verdict, doubt_notes
from glossline.config.extraction import ExtractConfig
from glossline.errors import BadConfig, Finding, Park
from glossline.extraction import from_files, prompts, repairing
from glossline.extraction.calls import PartQuestion, usual_usage
from glossline.extraction.checks import Checks
from glossline.extraction.document import Document, asks_for_address
from glossline.extraction.excerpts import Excerpt
from glossline.extraction.grounding import Grounding
from glossline.extraction.grounding.places import cut_short
from glossline.extraction.grounding.roles import FieldCheck, explain
from glossline.extraction.judging import Candidate, Judge
from glossline.extraction.lessons import Teacher
from glossline.extraction.proofreader import Proofreader, SecondReading
from glossline.extraction.row import (
    Corrected,
    Extracted,
    ExtractedRow,
    Offer,
    Skipped,
    Subject,
    is_empty,
)
from glossline.extraction.rules import Rules
from glossline.extraction.schema import RowSchema, SchemaPart
from glossline.extraction.schema.outlines import large_enums, schema_summary
from glossline.extraction.schema.values import flaw
from glossline.ports.engine import Answer, Ask, Purpose, Request, Usage
from glossline.text.formats import Format

MAX_CALLS = 1_000
"""First calls for one row: excerpts times parts of the schema."""

_MAX_REASON_CHARACTERS = 300
_MAX_LESSON_CHARACTERS = 30_000
_NOT_SHOWN = "The details are not kept, because they hold forbidden content."


@dataclass(frozen=True, slots=True)
class _Plan:
    document: Document
    ruled: dict[str, Extracted]
    judge: Judge
    questions: list[PartQuestion]


class Extractor:
    """One type's extraction. It never changes once built, so threads may share it."""

    def __init__(self, config: ExtractConfig, formats: Mapping[str, Format]) -> None:
        """Raises `BadConfig`, with a key relative to the `extract` section."""
        self.schema = _compile(config)
        self.fields = self.schema.fields
        self.depends_on = self.schema.depends_on
        self.warnings = large_enums(self.schema)
        self._config = config
        self._formats = {name: formats.get(name, "text") for name in config.sources}
        self._checks = Checks(config, self.schema)
        self._grounding = Grounding(config, self.schema)
        self._rules = Rules(config, self.schema, self._checks)
        self._teacher = Teacher(self.schema, self._grounding, self.read_corrected)
        self._check_examples()
        self._systems = [self._system(part) for part in self.schema.parts]
        self._links = any(map(asks_for_address, self.schema.places(*self.fields)))

    def extract(
        self, subject: Subject, ask: Ask, reading: SecondReading | None = None
    ) -> ExtractedRow | Skipped:
        """Fill each field that is not known, by rules or the model. Raises `Park` if any fails.

        The answer is checked, proofread, and repaired once. `Skipped` means the prefilter said no.
        """
        plan = self._plan(subject)
        if not plan.questions:
            return ExtractedRow(plan.ruled, calls_saved=len(self.schema.parts))
        prefilter = self._prefilter(plan)
        skipped = skipped_by(ask(prefilter)) if prefilter else None
        if skipped:
            return skipped
        # Under `on_doubt: fail`, a doubt about the text itself would fail every value.
        if faults := Verdict.of(subject.doubts).under(self._config.on_doubt).findings:
            raise Park("invalid_answer", faults[0].message, findings=faults)

        calls = [call for question in plan.questions for call in question.calls(ask)]
        judge = plan.judge
        proofreader = Proofreader(self._config, self.schema, plan.document.texts, reading)
        answers = [judge.answer(call, last=False) for call in calls]
        candidate = judge.row(proofreader.read(answers, ask))
        needs_repair = any(verdict.needs_repair for verdict in candidate.verdicts)
        if needs_repair:
            answers = proofreader.read(repairing.ask_again(candidate, judge, ask), ask)
            candidate = repairing.best_row(candidate, answers, judge)
        candidate = proofreader.concluded(candidate, judge)
        if candidate.findings:
            raise self._still_wrong(candidate)
        repaired = needs_repair or any(call.request.repair for call in calls)
        return replace(self._row(subject, plan, candidate), repaired=repaired)

    def check(self, field: str, value: Any, row: Mapping[str, Any]) -> list[Finding]:
        """What is wrong with an editor's value. A person needs no grounding."""
        return self.schema.validate(field, value) or self._checks.findings(
            {**row, field: value}, blamed=[field]
        )

    def breaks_schema(self, field: str, value: Any, row: Mapping[str, Any]) -> bool:
        """Whether a stored value is invalid by itself. Only a type with `classify` needs `row`."""
        return bool(self.schema.validate(field, value))

    def holds_forbidden(self, answer: Any) -> bool:
        """Whether a model's answer holds content that must not be stored."""
        return self._checks.holds_forbidden(answer)

    def estimate(
        self, subject: Subject, reading: SecondReading | None = None
    ) -> list[tuple[Purpose, Usage]]:
        """The calls that `extract` would make if no repair is needed. It may `Park` likewise."""
        plan = self._plan(subject)
        proofreader = Proofreader(self._config, self.schema, plan.document.texts, reading)
        prefilter = self._prefilter(plan)
        calls: list[tuple[Purpose, Usage]] = []
        if prefilter:
            calls.append(("prefilter", usual_usage(prefilter)))
        for question in plan.questions:
            extracting = question.estimate()
            calls.append(("extract", extracting))
            usages = proofreader.estimate(question.index, question.excerpt, extracting.output)
            calls += [("extract.proofread", usage) for usage in usages]
        return calls

    def field_checks(self) -> list[FieldCheck]:
        """How each value of a row will be checked."""
        places = self.schema.places(*self.fields)
        return [explain(place, self._grounding.role(place)) for place in places]

    def probes(self) -> list[Request]:
        """A tiny request for each part, which has the provider compile its schema ahead of use."""
        return [prompts.probe(part.wire) for part in self.schema.parts]

    def summary(self) -> dict[str, Any]:
        """The keys of `replies.TypeSummary` that say what each field takes."""
        return schema_summary(self.schema.root)

    def document(self, subject: Subject) -> Document:
        """The record's text as the model reads it. It is empty if every field is known."""
        languages = tuple(filter(None, (subject.language, self._config.locale)))
        has_open_fields = any(name not in subject.known for name in self.fields)
        formats = self._formats if has_open_fields else {}  # With no formats, no text is read.
        fields = from_files.fields_as_text(subject, formats)
        document = Document.of(fields, formats, languages, subject.written_at, links=self._links)
        is_assumed = subject.is_language_assumed or bool(subject.doubts)
        return replace(document, is_language_assumed=is_assumed, translated=subject.translated)

    def read_corrected(self, record: Corrected) -> Document:
        """The start of a corrected record's text, for use as an example. Empty if it is too big."""
        languages = tuple(filter(None, (record.language, self._config.locale)))
        try:
            texts = Document.of(record.sources, self._formats, languages, links=self._links).texts
        except Park:
            texts = {}
        starts = {name: text[:_MAX_LESSON_CHARACTERS] for name, text in texts.items()}
        return Document(starts, things=(), languages=languages)

    def require_text(self, document: Document) -> None:
        """Raise `Park` unless the document has text that a model can be asked about."""
        if not document.texts:
            raise Park("empty_source", f"There is no text in {' or '.join(self._formats)}.")
        document.check(self._config.max_characters)

    def _check_examples(self) -> None:
        for index, example in enumerate(self._config.examples):
            key = f"examples.{index}"
            named_texts = example.text if isinstance(example.text, dict) else {}
            for name in named_texts:
                if name not in self._formats:
                    raise BadConfig(f"{key}.text", f"{name!r} is not one of the `from` fields")
            row = {**dict.fromkeys(self.fields), **example.values}
            findings = [f for name, value in row.items() for f in self.schema.validate(name, value)]
            findings = findings or self._checks.findings(row, blamed=row)
            if findings:
                raise BadConfig(f"{key}.values", findings[0].message)

    def _system(self, part: SchemaPart) -> str:
        places = self.schema.places(*part.fields)
        roles = [(place, self._grounding.role(place).without_guesses()) for place in places]
        return prompts.system(self._config, part.fields, roles)

    def _plan(self, subject: Subject) -> _Plan:
        """Read the text and apply the rules, then list the questions for the fields still open."""
        document = self.document(subject)
        ruled = self._rules.apply(subject, document.things)
        settled = {**subject.known, **{name: offer.value for name, offer in ruled.items()}}
        judge = Judge(self._config, self.schema, self._grounding, self._checks, settled)
        parts = {
            index: part
            for index, part in enumerate(self.schema.parts)
            if any(name not in settled for name in part.fields)
        }
        if not parts:
            return _Plan(document, ruled, judge, questions=[])
        self.require_text(document)
        open_fields = [name for name in self.fields if name not in settled]
        document = replace(document, lessons=self._teacher.lessons(subject.corrected, open_fields))
        whole = Excerpt.whole(document)
        given = self._conditions_given(settled)
        questions = [
            PartQuestion(index, part, self._systems[index], excerpt, given)
            for index, part in parts.items()
            for excerpt in whole.split(part.item_tokens)
        ]
        if len(questions) > MAX_CALLS:
            message = f"The text needs {len(questions):,} calls; the limit is {MAX_CALLS:,}."
            raise Park("too_large", message)
        return _Plan(document, ruled, judge, questions)

    def _conditions_given(self, settled: Mapping[str, Any]) -> dict[str, Any]:
        """The settled values to tell the model, because a condition links them to an open field.

        With "if `kind` is car, `doors` is required", it is told a known `kind` when asked for
        `doors`.
        """
        given: set[str] = set()
        for field, tested in self.schema.conditions.items():
            linked = {field, *tested}.intersection(self.fields)
            if not linked.issubset(settled):
                given |= linked.intersection(settled)
        return {name: settled[name] for name in self.fields if name in given}

    def _prefilter(self, plan: _Plan) -> Request | None:
        config = self._config.prefilter
        return prompts.prefilter(config, plan.document.texts) if config and plan.questions else None

    def _row(self, subject: Subject, plan: _Plan, candidate: Candidate) -> ExtractedRow:
        """The final row: the rules' values and the model's, with provenance, in schema order."""
        values = dict(plan.ruled)
        for name, offer in candidate.offers.items():
            doubted = offer if is_empty(offer.value) else offer.remarked(*subject.doubts)
            notes = from_files.with_locations(self._notes(name, doubted), subject)
            values[name] = Extracted(offer.value, offer.model, notes)
        answers = candidate.answers
        offers = (offer for answer in answers for offer in answer.offers.values())
        fixes = (fix for offer in offers for fix in offer.fixes)
        disagreements = (name for answer in answers for name in answer.disagreements)
        asked_parts = {question.index for question in plan.questions}
        return ExtractedRow(
            values={name: values[name] for name in self.fields if name in values},
            fixes=tuple(dict.fromkeys(fixes)),
            disagreements=tuple(dict.fromkeys(disagreements)),
            calls_saved=len(self.schema.parts) - len(asked_parts),
        )

    def _still_wrong(self, candidate: Candidate) -> Park:
        findings = list(map(self._without_forbidden, candidate.findings))
        message = f"The answer is still wrong after a repair: {findings[0].message}"
        if any(findings[0] in offer.unfound for offer in candidate.offers.values()):
            message += ". If it need not be in the text, give the field `grounding: judgement`."
        values = {name: offer.value for name, offer in candidate.offers.items()}
        return Park("invalid_answer", message, findings=findings, candidate=values)

    def _without_forbidden(self, finding: Finding) -> Finding:
        """The finding, without a proofreader's words if they quote forbidden content."""
        if finding.code == DOUBT_CODE and self.holds_forbidden(finding.message):
            return replace(finding, message=f"A proofreader objects. {_NOT_SHOWN}")
        return finding

    def _notes(self, name: str, offer: Offer) -> dict[str, Any]:
        """The value's provenance, without any reason or doubt that quotes `forbidden` content."""
        notes = dict(offer.notes)
        wants_evidence = any(f"{path}.".startswith(f"{name}.") for path in self.schema.quoted)
        if "evidence_at" in notes and not wants_evidence:
            notes["evidence_at"] = cut_short(notes["evidence_at"], offer.doubts)
        if self.holds_forbidden([notes.get("reason"), notes.get("candidate")]):
            notes.pop("candidate", None)
            notes["reason"] = f"A value was withdrawn. {_NOT_SHOWN}"
        return notes | doubt_notes(
            replace(doubt, message=_NOT_SHOWN) if self.holds_forbidden(doubt.message) else doubt
            for doubt in offer.doubts
        )


def _compile(config: ExtractConfig) -> RowSchema:
    if not isinstance(config.json_schema, dict):
        raise BadConfig("schema", f"{config.json_schema} has not been loaded")
    try:
        return RowSchema(config.json_schema, evidence=config.grounded_by("evidence"))
    except BadConfig as error:
        raise BadConfig("schema", error.message) from error


def skipped_by(answer: Answer) -> Skipped | None:
    """`Skipped` if the prefilter clearly said no. An unreadable answer keeps the record."""
    verdict = answer.json if isinstance(answer.json, dict) else {}
    if verdict.get("keep") is not False:
        return None
    reason = verdict.get("reason")
    if not isinstance(reason, str) or not reason.strip() or flaw(reason, max_depth=0):
        reason = "The prefilter gave no reason."
    return Skipped(reason.strip()[:_MAX_REASON_CHARACTERS], answer.model)
