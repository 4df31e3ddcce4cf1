"""Turn a record into a checked row: rules first, then the model, then code has the last word."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from glossline.config.extraction import ExtractConfig
from glossline.errors import BadConfig, Finding, Park
from glossline.extraction import prompts
from glossline.extraction.checks import Checks
from glossline.extraction.document import Document, too_large
from glossline.extraction.grounding import Grounded, Grounding
from glossline.extraction.row import Extracted, Row, Skipped, Subject
from glossline.extraction.rules import Rules
from glossline.extraction.schema import Reading, RowSchema, compile_schema
from glossline.extraction.schema.values import MAX_JSON_DEPTH, flaw
from glossline.ports.engine import Answer, Ask, Request, StopReason, Usage
from glossline.text.formats import Format
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_sorted_json

__all__ = ["Extracted", "Extractor", "Row", "Skipped", "Subject"]

_MORE_ROOM = 4
_MOST_TOKENS = 32_000
_MAX_REASON = 300
# Limits on output are generous; a usual answer takes about this share of one.
_USUAL_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class _Plan:
    document: Document
    ruled: dict[str, Extracted]
    settled: dict[str, Any]
    """Known and ruled values, which the model cannot change."""
    requests: dict[int, Request]
    """By the index of the part."""


@dataclass(frozen=True, slots=True)
class _Exchange:
    request: Request
    answer: Answer


@dataclass(frozen=True, slots=True)
class _Candidate:
    reading: Reading
    fields: dict[str, Grounded]
    findings: list[Finding]


class Extractor:
    """One type's extraction. It never changes once built, so threads may share it."""

    def __init__(self, config: ExtractConfig, formats: Mapping[str, Format]) -> None:
        """Raises `BadConfig`, with a key relative to the `extract` section."""
        self.schema = _compile(config)
        self.fields = self.schema.fields
        self._config = config
        self._formats = {name: formats.get(name, "text") for name in config.sources}
        self._checks = Checks(config, self.schema)
        self._grounding = Grounding(config, self.schema)
        self._rules = Rules(config, self.schema, self._checks)
        verbatim = config.grounded_by("verbatim")
        self._systems = [prompts.system_for(part, verbatim) for part in self.schema.parts]

    def extract(self, subject: Subject, ask: Ask) -> Row | Skipped:
        """A value for every field that is not known, or `Park`: never half a row."""
        plan = self._plan(subject)
        saved = len(self.schema.parts) - len(plan.requests)
        if not plan.requests:
            return Row(plan.ruled, calls_saved=saved)
        if (request := self._prefilter(plan)) and (skipped := _verdict(ask(request))):
            return skipped

        calls = {index: self._call(index, request, ask) for index, request in plan.requests.items()}
        candidate = self._judge(plan, calls, last=False)
        if candidate.findings:
            calls |= self._repair(calls, candidate, ask)
            candidate = self._judge(plan, calls, last=True)
        if candidate.findings:
            raise Park(
                "invalid_answer",
                f"The answer is still wrong after a repair: {candidate.findings[0].message}",
                findings=candidate.findings,
                candidate={name: candidate.reading.values[name] for name in candidate.fields},
            )
        return self._row(plan, calls, candidate, saved)

    def check(self, field: str, value: Any, row: Mapping[str, Any]) -> list[Finding]:
        """What is wrong with an editor's value. A person needs no grounding."""
        return self.schema.validate(field, value) or self._checks.findings(
            {**row, field: value}, [field]
        )

    def estimate(self, subject: Subject) -> list[Usage]:
        """The calls that `extract` would make if no repair is needed. It may `Park` likewise."""
        plan = self._plan(subject)
        requests = filter(None, (self._prefilter(plan), *plan.requests.values()))
        return [_expected_usage(request) for request in requests]

    def probes(self) -> list[Request]:
        """A tiny request for each part, which has the provider compile its schema ahead of use."""
        return [prompts.probe(part.wire) for part in self.schema.parts]

    def _plan(self, subject: Subject) -> _Plan:
        languages = tuple(filter(None, (subject.language, self._config.locale)))
        is_open = any(name not in subject.known for name in self.fields)
        formats = self._formats if is_open else {}
        document = Document.of(subject.fields, formats, languages, subject.written_at)
        ruled = self._rules.apply(subject, document.things)
        settled = {**subject.known, **{name: offer.value for name, offer in ruled.items()}}
        parts = {i: p for i, p in enumerate(self.schema.parts) if set(p.fields) - settled.keys()}
        if parts and not document.texts:
            raise Park("empty_source", f"There is no text in {' or '.join(self._formats)}.")
        size = sum(map(len, document.texts.values()))
        if parts and size > self._config.max_characters:
            raise too_large("The text", size, self._config.max_characters)
        record = prompts.tagged(document.texts)
        requests = {
            index: prompts.extraction(part, self._systems[index], record)
            for index, part in parts.items()
        }
        return _Plan(document, ruled, settled, requests)

    def _prefilter(self, plan: _Plan) -> Request | None:
        config = self._config.prefilter
        return prompts.prefilter(config, plan.document.texts) if config and plan.requests else None

    def _call(self, index: int, request: Request, ask: Ask) -> _Exchange:
        """Ask for one part. It is given more room once, and a cut-off answer is never used."""
        answer = ask(request)
        if answer.stop is not StopReason.CUT_OFF:
            return _Exchange(request, answer)
        room = min(self.schema.parts[index].max_tokens * _MORE_ROOM, _MOST_TOKENS)
        if request.max_tokens < room:
            return self._call(index, replace(request, max_tokens=room, repair=True), ask)
        message = f"The model's answer does not fit in {room:,} tokens."
        raise Park("invalid_answer", message, findings=[Finding("cut_off", message)])

    def _judge(self, plan: _Plan, calls: Mapping[int, _Exchange], *, last: bool) -> _Candidate:
        answers = {index: call.answer.json for index, call in calls.items()}
        reading = self.schema.read(answers, plan.document.text, aliases=self._config.aliases)
        fields = {
            name: self._grounding.ground(name, reading, plan.document, last=last)
            for name in reading.values
            if name not in plan.settled
        }
        findings = []
        for name, grounded in fields.items():
            findings += self.schema.validate(name, grounded.value) + grounded.findings
            if evidence := grounded.notes.get("evidence"):
                findings += self._checks.quote_findings(name, evidence["quote"])
        findings += [f for f in reading.findings if f.field not in plan.settled]
        row = {name: grounded.value for name, grounded in fields.items()} | plan.settled
        return _Candidate(reading, fields, findings + self._checks.findings(row, fields))

    def _repair(
        self, calls: Mapping[int, _Exchange], candidate: _Candidate, ask: Ask
    ) -> dict[int, _Exchange]:
        repaired = {}
        for index, call in calls.items():
            if findings := _concerning(self.schema.parts[index].fields, candidate):
                said = None if flaw(call.answer.json, MAX_JSON_DEPTH) else call.answer.json
                repaired[index] = self._call(
                    index, prompts.repair(call.request, said, findings), ask
                )
        return repaired

    def _row(
        self, plan: _Plan, calls: Mapping[int, _Exchange], candidate: _Candidate, saved: int
    ) -> Row:
        values = plan.ruled | {
            name: Extracted(grounded.value, call.answer.model, grounded.notes)
            for index, call in calls.items()
            for name in self.schema.parts[index].fields
            if (grounded := candidate.fields.get(name))
        }
        fixes = [fix for fix in candidate.reading.fixes if fix.field not in plan.settled]
        fixes += [fix for grounded in candidate.fields.values() for fix in grounded.mends]
        disagreements = [
            name
            for name, said in candidate.reading.values.items()
            if name in plan.settled
            and said not in (None, [], {})
            and not _agree(said, self.schema.fix(name, plan.settled[name]))
        ]
        return Row(
            {name: values[name] for name in self.fields if name in values},
            tuple(dict.fromkeys(fixes)),
            tuple(disagreements),
            repaired=any(call.request.repair for call in calls.values()),
            calls_saved=saved,
        )


def _compile(config: ExtractConfig) -> RowSchema:
    if isinstance(config.json_schema, str):
        raise BadConfig("schema", f"{config.json_schema} has not been loaded")
    try:
        schema = compile_schema(config.json_schema)
        if evidence := [name for name in config.grounded_by("evidence") if schema.has_path(name)]:
            schema = compile_schema(config.json_schema, evidence=evidence)
    except BadConfig as error:
        raise BadConfig("schema", error.message) from error
    for name in config.sources:
        if name in schema.fields:
            raise BadConfig("from", f"{name!r} is in the schema too; a source is never extracted")
    return schema


def _verdict(answer: Answer) -> Skipped | None:
    """Only a clear no skips a record: a muddled prefilter must not lose one."""
    verdict = answer.json if isinstance(answer.json, dict) else {}
    if verdict.get("keep") is not False:
        return None
    reason = verdict.get("reason")
    if not isinstance(reason, str) or not reason.strip() or flaw(reason, 0):
        reason = "The prefilter gave no reason."
    return Skipped(reason.strip()[:_MAX_REASON], answer.model)


def _concerning(part: tuple[str, ...], candidate: _Candidate) -> list[Finding]:
    """The findings that a new answer for this part could fix."""
    unread = [finding for finding in candidate.findings if finding.code == "not_a_record"]
    if part[0] not in candidate.reading.values:
        return unread
    return [
        finding
        for finding in candidate.findings
        if finding not in unread
        and (finding.field in part or finding.field not in candidate.fields)
    ]


def _agree(said: Any, settled: Any) -> bool:
    if isinstance(said, list) and isinstance(settled, list):
        return all(item in settled for item in said) and all(item in said for item in settled)
    return bool(said == settled)


def _expected_usage(request: Request) -> Usage:
    texts = (request.system, to_sorted_json(request.schema), *(m.text for m in request.messages))
    return Usage(sum(map(estimate_tokens, texts)), round(request.max_tokens * _USUAL_SHARE))
