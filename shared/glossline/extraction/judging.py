"""Check what the model answered: first each answer against its text, then all of them as a row."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from glossline.checks.verdicts import Verdict
from glossline.config.extraction import ExtractConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.extraction.calls import Exchange
from glossline.extraction.checks import Checks
from glossline.extraction.grounding import Grounded, Grounding
from glossline.extraction.merging import merge
from glossline.extraction.row import Offer, is_empty
from glossline.extraction.schema import ReadAnswer, RowSchema
from glossline.text.json_values import Path
from glossline.text.values import digest


@dataclass(frozen=True, slots=True)
class Judged:
    """One call's answer, checked."""

    call: Exchange
    offers: Mapping[str, Offer]
    """For the fields that were asked and not settled. Empty if the answer could not be read."""
    unreadable: tuple[Finding, ...] = ()
    disagreements: tuple[str, ...] = ()
    """Settled fields for which it gave another value."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A row made of some answers."""

    answers: Sequence[Judged]
    verdicts: Sequence[Verdict]
    """For each answer: the findings and doubts that its repair could remove."""
    offers: Mapping[str, Offer]
    """One for each field, merged from all excerpts."""

    @property
    def findings(self) -> list[Finding]:
        findings = (finding for verdict in self.verdicts for finding in verdict.findings)
        return list(dict.fromkeys(findings))


@dataclass(frozen=True, slots=True)
class Judge:
    """Checks the answers for one row."""

    config: ExtractConfig
    schema: RowSchema
    grounding: Grounding
    checks: Checks
    settled: Mapping[str, Any]
    """Known and ruled values, which the model cannot change."""

    def answer(self, call: Exchange, *, last: bool) -> Judged:
        """Check one of the model's answers, field by field.

        In the `last` one, a value that the text lacks becomes null, if `if_ungrounded` allows that.
        """
        text = call.excerpt.document.index.text
        reading = self.schema.read(call.part, call.answer.json, text, self.config.aliases)
        names = [name for name in reading.values if name not in self.settled]
        offers = {name: self._offer(name, reading, call, last=last) for name in names}
        if not call.excerpt.is_whole:
            # Checked here too, so that a fault in one row of a table costs only that one repair.
            row = {**{name: offer.value for name, offer in offers.items()}, **self.settled}
            for finding in self.checks.findings(row, offers, partial=True):
                offers[str(finding.field)] = offers[str(finding.field)].remarked(finding)
        disagreements = (
            name
            for name, given in reading.values.items()
            if name in self.settled
            and not is_empty(given)
            and not _agree(given, self.schema.fix(name, self.settled[name]))
        )
        unreadable = (finding for finding in reading.findings if finding.field is None)
        return Judged(call, offers, tuple(unreadable), tuple(disagreements))

    def row(self, answers: Sequence[Judged]) -> Candidate:
        """Merge the answers, and check the result together with the settled values."""
        offers: dict[str, Offer] = {}
        # Findings and doubts: `remarks` has a list for each answer, `overall` those of the row.
        remarks: list[list[Finding | Doubt]] = [list(answer.unreadable) for answer in answers]
        overall: list[Finding | Doubt] = []
        already_faulted: set[str | None] = set()
        for name in self.schema.fields:
            by_answer = _offers_for(name, answers)
            if not by_answer:
                continue
            for index, offer in by_answer.items():
                remarks[index] += offer.remarks
            merged, doubts = merge(name, self.schema.root.child(name), list(by_answer.values()))
            offers[name] = merged.remarked(*doubts)
            if len(by_answer) > 1:
                overall += [*doubts, *self.schema.validate(name, merged.value)]
                for offer in by_answer.values():
                    already_faulted.update(finding.field for finding in offer.findings)
        row = {**{name: offer.value for name, offer in offers.items()}, **self.settled}
        overall += self.checks.findings(row, offers)

        # A remark on a field that already has a finding is probably its result, as when one wrong
        # line of a table breaks the total. It is no reason to ask about the other excerpts again.
        consequences = {remark.message for remark in overall if remark.field in already_faulted}
        for remark in overall:
            if remark.message not in consequences:
                for index in _to_ask_again(remark.field, answers):
                    remarks[index].append(remark)
        verdicts = [Verdict.of(of_answer).under(self.config.on_doubt) for of_answer in remarks]
        return Candidate(answers, verdicts, offers)

    def asking_for_quotes(self, paths: Collection[Path]) -> "Judge":
        """The judge of a repair, whose schema asks for the quotes of the values at these paths."""
        if not paths:
            return self
        # A provider compiles each new schema. So that one serves most repairs, it asks for the
        # quote of every plain top-level field.
        return replace(self, schema=self.schema.with_quotes([*paths, *self.grounding.quotable]))

    def _offer(self, name: str, reading: ReadAnswer, call: Exchange, *, last: bool) -> Offer:
        """One field's checked value.

        If only the model's quote supports it, `if_refuted` is the result without that quote.
        """
        excerpt = call.excerpt
        index, is_partial = excerpt.document.index, not excerpt.is_whole
        ground = partial(self.grounding.ground, name, reading, index, last=last, partial=is_partial)
        ground = partial(ground, lessons=excerpt.document.lessons.shown)
        grounded = ground(trusts_quotes=True)
        offer = self._checked(name, grounded, reading, call)
        if not grounded.is_derived:
            return offer
        unquoted = self._checked(name, ground(trusts_quotes=False), reading, call)
        return replace(offer, if_refuted=unquoted)

    def _checked(self, name: str, grounded: Grounded, reading: ReadAnswer, call: Exchange) -> Offer:
        """The value as an offer, checked against the schema. It changes `grounded.evidence`."""
        excerpt = call.excerpt
        findings = self.schema.validate(name, grounded.value, partial=not excerpt.is_whole)
        findings += [finding for finding in reading.findings if finding.field == name]
        findings += grounded.findings
        for path, found in grounded.found.items():
            # The model did not choose this quote, so forbidden content costs only the evidence.
            if not self.checks.quote_findings(name, found["quote"]):
                grounded.evidence.setdefault(path, found)
        for path, evidence in grounded.evidence.items():
            grounded.evidence[path] = excerpt.located(evidence)
            findings += self.checks.quote_findings(name, grounded.evidence[path]["quote"])
        fixes = [fix for fix in reading.fixes if fix.field == name] + grounded.fixes
        offer = Offer(grounded.value, call.answer.model, grounded.notes, fixes=tuple(fixes))
        offer = replace(offer, from_listing=excerpt.is_listing, unfound=grounded.unfound)
        return offer.remarked(*findings, *grounded.doubts)


def _offers_for(field: str, answers: Sequence[Judged]) -> dict[int, Offer]:
    """What each answer offers for a field, by the answer's index.

    If some excerpt's number or string passes every check, it is put first, and so is stored. The
    other offers then lose their findings and doubts, since they need no repair. Lists, objects and
    booleans are left as they are.
    """
    offers = {index: one.offers[field] for index, one in enumerate(answers) if field in one.offers}
    if any(isinstance(offer.value, dict | list | bool) for offer in offers.values()):
        return offers
    passing, others = {}, {}
    for index, offer in offers.items():
        if offer.value is not None and not offer.remarks:
            passing[index] = offer
        else:
            others[index] = replace(offer, findings=(), doubts=())
    return passing | others if passing else offers


def _to_ask_again(field: str | None, answers: Sequence[Judged]) -> list[int]:
    """The indexes of the answers to ask again when a check of the whole row faults `field`.

    They are those that gave the field a value, or else the first that was asked for it. If none was
    asked for it, they are the first answer for each part of the schema.
    """
    asked = [index for index, answer in enumerate(answers) if field in answer.offers]
    if field is None or not asked:
        parts = [answer.call.part for answer in answers]
        return [parts.index(part) for part in set(parts)]
    givers = [index for index in asked if not is_empty(answers[index].offers[field].value)]
    return givers or asked[:1]


def _agree(given: Any, settled: Any) -> bool:
    if isinstance(given, list) and isinstance(settled, list):
        return set(map(digest, given)) == set(map(digest, settled))
    return bool(given == settled)
