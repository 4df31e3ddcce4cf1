"""Ask for a batch, check every value, and repair once what is wrong or doubted.

    ask ─► check ─► proofread ─► repair ─► check ─► proofread what changed ─► store or reject

A unit skips the steps that it does not need, and is yielded as soon as it is settled.

An objection alone must not talk the model out of a right answer. So the first answer comes back if
the reader objects to the changed one too, and provenance keeps the one that is not stored.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from glossline.checks import proofreading
from glossline.checks.verdicts import Verdict
from glossline.config.translation import TranslateConfig
from glossline.errors import Finding, Park, Retry
from glossline.ports.engine import Ask
from glossline.translation.batches import Batch, is_to_be_read, to_proofread
from glossline.translation.checking import check_reply, with_doubt
from glossline.translation.drafts import Draft, NextStep
from glossline.translation.examples import NO_EXAMPLES, Examples
from glossline.translation.requests import BatchRequest, UnitRow, units_of
from glossline.translation.splitting import FailedRows, Splitter
from glossline.translation.units import Rejected, Translated, Unit

Settled = dict[Unit, Translated | Rejected]
OnProofread = Callable[[Unit, proofreading.Tally], None]
"""Called for each unit that was sent to the reader, when it is settled."""
HandOver = Callable[[Mapping[Unit, Draft]], bool]
"""Called with the drafts that need a repair. True if the caller will have them repaired."""

_MISSING = Finding(
    "missing",
    "The answer needs one row for this text: its id, then one bare translation a language.",
)


class Translator:
    """The work on one batch. To resume after Wait, Retry or Alert, pass on its `drafts()`.

    `drawn` holds the units that `proofread: auto` wants read.
    """

    def __init__(
        self,
        batch: Batch,
        config: TranslateConfig,
        ask: Ask,
        drafts: Mapping[Unit, Draft] | None = None,
        *,
        examples: Examples = NO_EXAMPLES,
        drawn: Container[Unit] = (),
        on_proofread: OnProofread | None = None,
    ) -> None:
        drafts = drafts or {}
        self._config = config
        self._ask = ask
        self._examples = examples
        self._on_proofread = on_proofread
        self._drawn = drawn
        self._open = dict.fromkeys(batch.units, Draft()) | dict(drafts)  # Those not yet settled.
        self._splitter = Splitter(ask, {unit: d.split for unit, d in drafts.items() if d.split})

    def run(self, hand_over: HandOver | None = None) -> Iterator[Settled]:
        """Yield what each call settles: every unit once, unless a call raises an error.

        Units that `hand_over` takes are not repaired or yielded.
        """
        if stored := self._settle(self._waiting_for(NextStep.STORE)):
            yield stored
        for step in (NextStep.ASK, NextStep.REPAIR):
            if step is NextStep.REPAIR and hand_over and hand_over(self.drafts()):
                return
            yield from filter(None, self._translate(step))
            yield from filter(None, self._proofread())

    def drafts(self) -> dict[Unit, Draft]:
        """The answers and verdicts so far of the units that are not settled."""
        split_of = self._splitter.split_of
        drafts = {unit: replace(draft, split=split_of(unit)) for unit, draft in self._open.items()}
        return {unit: draft for unit, draft in drafts.items() if draft != Draft()}

    def settle_early(self, units: Iterable[Unit]) -> Settled:
        """Give up the repair or proofreading of those units whose answer can be stored as it is."""
        return {unit: self._finish(unit) for unit in units if self._can_store(self._open[unit])}

    def _waiting_for(self, step: NextStep) -> list[Unit]:
        return [unit for unit, draft in self._open.items() if draft.step is step]

    def _translate(self, step: NextStep) -> Iterator[Settled]:
        """Make the calls for the units at this step, ASK or REPAIR, and yield what each settles."""

        def prepare(rows: Sequence[UnitRow], is_retry: bool) -> BatchRequest:
            repairs = {unit: self._open[unit] for unit in units_of(rows) if step is NextStep.REPAIR}
            return BatchRequest(rows, self._config, repairs, self._examples, is_retry)

        for reply in self._splitter.replies(self._waiting_for(step), prepare):
            units = units_of(reply.rows)
            if isinstance(reply, FailedRows):
                settled = self.settle_early(units)
                failed = [unit for unit in units if unit not in settled]
                for unit in failed:
                    self._close(unit)
                yield settled | dict.fromkeys(failed, reply.why)
                continue
            checked = check_reply(reply, self._config)
            take = self._take_repair if step is NextStep.REPAIR else self._take_first
            for unit in units:
                self._open[unit] = take(unit, checked.get(unit), reply.model)
            yield self._settle(units)

    def _take_first(self, unit: Unit, answer: tuple[str, Verdict] | None, model: str) -> Draft:
        """The draft after a unit's first answer, with its next step: proofread, repair or store."""
        if answer is None:
            return Draft(NextStep.REPAIR, verdict=Verdict((_MISSING,)))
        text, verdict = answer
        if self._needs_proofreading(unit, verdict):
            return Draft(NextStep.PROOFREAD, text, model, verdict)
        return Draft(self._step_after(verdict), text, model, verdict)

    def _take_repair(self, unit: Unit, answer: tuple[str, Verdict] | None, model: str) -> Draft:
        """The draft after a repair. The first answer stays if the new is absent, equal or worse."""
        first = replace(self._open[unit], step=NextStep.STORE)
        # A model that repeats itself stands by its answer, and the first verdict stands too.
        if answer is None or answer[0] == first.candidate:
            return first
        text, verdict = answer
        is_worse = verdict.findings or len(verdict.doubts) > len(first.verdict.doubts)
        if is_worse and self._can_store(first):
            return first
        step = NextStep.PROOFREAD if self._needs_proofreading(unit, verdict) else NextStep.STORE
        set_aside = first if first.objection else None
        return Draft(
            step, text, model, verdict, repaired=True, was_read=first.was_read, other=set_aside
        )

    def _needs_proofreading(self, unit: Unit, verdict: Verdict) -> bool:
        """If its first answer was read or the sample includes it, unless the checks reject it."""
        is_wanted = self._open[unit].was_read or is_to_be_read(unit, self._config, self._drawn)
        return is_wanted and not verdict.under(self._config.on_doubt).findings

    def _must_be_read(self, draft: Draft) -> bool:
        return proofreading.is_required(self._config, is_rereading=draft.other is not None)

    def _step_after(self, verdict: Verdict, repaired: bool = False) -> NextStep:
        """Repair or store: the step after any proofreading. A text is repaired only once."""
        needs_repair = verdict.under(self._config.on_doubt).needs_repair
        return NextStep.REPAIR if needs_repair and not repaired else NextStep.STORE

    def _reports(self) -> Iterator[proofreading.Report[Unit]]:
        """Send the answers that await proofreading to the reader, and yield its reports."""
        drafts = {unit: self._open[unit] for unit in self._waiting_for(NextStep.PROOFREAD)}
        items = [to_proofread(unit, d.candidate, self._config) for unit, d in drafts.items()]
        required = any(map(self._must_be_read, drafts.values()))
        is_auto = self._config.proofreads_as_needed
        try:
            yield from proofreading.proofread(
                "translate.proofread", items, self._ask, required=required, is_auto=is_auto
            )
        except Park as park:
            # Another record's text may have spoiled this call, so retry instead of giving up.
            # A record's last attempts share no calls.
            raise Retry(proofreading.NOT_PROOFREAD.code, park.message) from park

    def _proofread(self) -> Iterator[Settled]:
        """Proofread the waiting answers, update their drafts, and yield what each call settles."""
        for report in self._reports():
            units = [item.id for item in report.items]
            for unit in units:
                draft = self._open[unit]
                verdict = with_doubt(draft.verdict, report.doubts.get(unit))
                draft = replace(
                    draft,
                    step=self._step_after(verdict, draft.repaired),
                    verdict=verdict,
                    unread=report.failed,
                    was_read=draft.was_read or not report.failed,
                )
                if draft.other and draft.objection:  # Doubted again: keep the first answer.
                    first, changed = draft.other, replace(draft, other=None)
                    draft = replace(first, other=changed)
                self._open[unit] = draft
            yield self._settle(units)

    def _can_store(self, draft: Draft) -> bool:
        has_findings = draft.verdict.under(self._config.on_doubt).findings
        awaits_reading = draft.step is NextStep.PROOFREAD and self._must_be_read(draft)
        return draft.candidate is not None and not has_findings and not awaits_reading

    def _settle(self, units: Iterable[Unit]) -> Settled:
        """Finish those of the units that need no further call."""
        return {
            unit: self._finish(unit) for unit in units if self._open[unit].step is NextStep.STORE
        }

    def _finish(self, unit: Unit) -> Translated | Rejected:
        """Close the unit, and turn its draft into its result."""
        draft = self._close(unit)
        verdict = draft.verdict.under(self._config.on_doubt)
        if verdict.findings or draft.candidate is None:
            return Rejected.invalid(verdict.findings, draft.candidate)
        doubts, other = verdict.doubts, draft.other
        if draft.unread or draft.step is NextStep.PROOFREAD:
            doubts += proofreading.doubts_if_unread(self._config, is_rereading=other is not None)
        done = Translated(draft.candidate, draft.model, draft.repaired, doubts)
        if other and other.candidate is not None and other.objection:
            return replace(done, other=(other.candidate, other.objection))
        return done

    def _close(self, unit: Unit) -> Draft:
        """Drop the unit from the open ones, report any proofreading of it, and return its draft."""
        self._splitter.release(unit)
        draft = self._open.pop(unit)
        if (draft.was_read or draft.unread) and self._on_proofread:
            self._on_proofread(unit, draft.tally())
        return draft
