"""The one repair: each answer with a finding or a doubt goes back to the model once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from glossline.checks.verdicts import Verdict
from glossline.errors import Finding, Park, Retry
from glossline.extraction import prompts
from glossline.extraction.calls import Exchange, cut_off
from glossline.extraction.judging import Candidate, Judge, Judged
from glossline.extraction.row import Offer, is_empty
from glossline.extraction.schema import RowSchema
from glossline.extraction.schema.parts import MAX_TOKENS
from glossline.extraction.schema.values import MAX_JSON_DEPTH, flaw
from glossline.ports.engine import Ask, StopReason
from glossline.text.json_values import Path
from glossline.text.values import digest, to_json

_MAX_CANDIDATE_CHARACTERS = 2_000
_MAX_REASON_CHARACTERS = 300


def ask_again(first: Candidate, judge: Judge, ask: Ask) -> list[Judged]:
    """Make a repair call for each answer that needs one. Returns all the answers, in order."""
    answers = list(first.answers)
    # Answers with findings go first, so that mere doubts cannot use up the calls that they need.
    for index in sorted(range(len(answers)), key=lambda i: not first.verdicts[i].findings):
        verdict = first.verdicts[index]
        if not verdict.needs_repair:
            continue
        unfound = _unfound(answers[index], verdict)
        quoting = judge.asking_for_quotes(unfound.values())
        try:
            call = _repair_call(answers[index].call, verdict, unfound, quoting.schema, ask)
        except (Park, Retry):
            if verdict.findings:
                raise
            break  # Only doubts are left, which never fail a row, so stop asking.
        repaired = quoting.answer(call, last=True)
        answers[index] = _with_withdrawals(answers[index], repaired, verdict)
    return answers


def best_row(first: Candidate, repaired: Sequence[Judged], judge: Judge) -> Candidate:
    """The repaired row, unless it has findings and a more cautious row has none.

    The cautious row takes from the repair only the fields that had a finding at first.
    """
    candidate = judge.row(repaired)
    if not candidate.findings:
        return candidate
    answers = list(map(_only_corrections, first.answers, repaired, first.verdicts))
    cautious = judge.row(answers)
    return candidate if cautious.findings else cautious


def _unfound(answer: Judged, verdict: Verdict) -> dict[Finding, Path]:
    """Those of the verdict's findings that a quote could lift, each with its value's path."""
    paths = {one: path for offer in answer.offers.values() for one, path in offer.unfound.items()}
    return {finding: paths[finding] for finding in verdict.findings if finding in paths}


def _repair_call(
    call: Exchange, verdict: Verdict, unfound: Collection[Finding], schema: RowSchema, ask: Ask
) -> Exchange:
    """Send the call again with its faults. Raises `Park` if the answer stays cut off."""
    previous = None if flaw(call.answer.json, MAX_JSON_DEPTH) else call.answer.json
    request = prompts.repair(call.request, previous, verdict.findings, verdict.doubts, unfound)
    part = schema.parts[call.part]
    max_tokens = max(request.max_tokens, part.max_tokens)
    request = replace(request, schema=part.wire, max_tokens=max_tokens)
    answer = ask(request)
    # The first answer fitted, but the right one may be longer. A request is enlarged only once.
    if answer.stop is StopReason.CUT_OFF and verdict.findings and not call.request.repair:
        request = replace(request, max_tokens=min(2 * request.max_tokens, MAX_TOKENS))
        answer = ask(request)
    if answer.stop is StopReason.CUT_OFF:
        raise cut_off(request)
    return replace(call, request=request, answer=answer)


def _only_corrections(first: Judged, repaired: Judged, verdict: Verdict) -> Judged:
    """The first answer, with the repaired values for those of its fields that had a finding."""
    faulty = {finding.field for finding in verdict.findings}
    if repaired.unreadable or not faulty <= first.offers.keys():
        # The two cannot be mixed field by field, so one answer is taken whole.
        return repaired if faulty else first
    corrections = {name: offer for name, offer in repaired.offers.items() if name in faulty}
    return replace(repaired, offers={**first.offers, **corrections})


def _with_withdrawals(first: Judged, repaired: Judged, verdict: Verdict) -> Judged:
    """The repaired answer, with any value that it dropped kept in provenance: it may be right."""
    offers = dict(repaired.offers)
    for name in offers.keys() & first.offers.keys():
        gone = _withdrawn(first.offers[name].value, offers[name].value)
        if not is_empty(gone):
            told = [one.message for one in verdict.under("fail").findings if one.field == name]
            why = f"when told: {told[0]}" if told else "while it corrected another field."
            offers[name] = _noted(offers[name], gone, f"The model withdrew it {why}")
    return replace(repaired, offers=offers)


def _noted(offer: Offer, candidate: Any, reason: str) -> Offer:
    """The offer, whose provenance now holds the withdrawn `candidate` and the reason."""
    if flaw(candidate, MAX_JSON_DEPTH) or len(to_json(candidate)) > _MAX_CANDIDATE_CHARACTERS:
        candidate = to_json(candidate)[:_MAX_CANDIDATE_CHARACTERS]
    notes = {"reason": reason[:_MAX_REASON_CHARACTERS], **offer.notes, "candidate": candidate}
    return replace(offer, notes=notes)


def _withdrawn(before: Any, after: Any) -> Any:
    """What `before` has and `after` lacks. A value that was changed is not withdrawn."""
    if is_empty(after):
        return before
    if isinstance(before, dict) and isinstance(after, dict):
        gone = {key: _withdrawn(value, after.get(key)) for key, value in before.items()}
        return {key: value for key, value in gone.items() if not is_empty(value)}
    if isinstance(before, list) and isinstance(after, list):
        if len(before) == len(after):
            return [gone for gone in map(_withdrawn, before, after) if not is_empty(gone)]
        if len(before) < len(after):
            return []
        kept = set(map(digest, after))
        return [item for item in before if digest(item) not in kept]
    return None
