"""Filling open translations: from memory where it can be done, else in as few calls as possible."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain

from glossline.checks.proofreading import Tally
from glossline.errors import Alert, Unavailable, Wait
from glossline.pipeline.examples import find_examples
from glossline.pipeline.quality.metrics import count_values
from glossline.pipeline.services import Services
from glossline.pipeline.workers.claims import Claim, Job, guarded
from glossline.pipeline.workers.configurations import Configuration
from glossline.pipeline.workers.goals import Goal, goals_of
from glossline.pipeline.workers.memory import sharing_group
from glossline.pipeline.workers.recollection import MemoryPlace, Recollection
from glossline.pipeline.workers.samples import Sample
from glossline.ports.engine import MOCK_MODEL, Ask, Purpose, Usage
from glossline.ports.storage import Remembered
from glossline.records.cells import Task
from glossline.records.record import Key, Record
from glossline.records.terms import with_own_terms
from glossline.records.timing import MAX_ATTEMPTS
from glossline.text.lookups import grouped
from glossline.text.values import digest
from glossline.translation.batches import (
    ANSWER_TOKENS,
    Batch,
    estimate,
    estimate_proofreading,
    pack,
    pack_repairs,
)
from glossline.translation.drafts import Draft
from glossline.translation.examples import Examples
from glossline.translation.translator import Settled, Translator
from glossline.translation.units import Rejected, Translated, Unit

_Needs = Mapping[Unit, Sequence[Goal]]
"""The goals that wait for each unit."""


class Translation:
    """Plans the translation jobs of a batch.

    `answer_tokens` sizes each call. Without `can_wait`, an answer whose repair or proofreading
    would have to wait is stored at once, with its doubts.
    """

    task = Task.TRANSLATE

    def __init__(
        self, services: Services, answer_tokens: int = ANSWER_TOKENS, *, can_wait: bool = True
    ) -> None:
        self._services = services
        self._answer_tokens = answer_tokens
        self._can_wait = can_wait

    def jobs(self, claims: Sequence[Claim]) -> list[Job]:
        alike = grouped((self._scope_and_terms(claim.record), claim) for claim in claims)
        sample_of = cache(partial(Sample, self._services, task=self.task))
        jobs = []
        for group in alike.values():
            record = group[0].record
            run = _TranslationRun(
                self._services, record, sample_of(record.key.type), self._can_wait
            )
            jobs += run.jobs(group, self._answer_tokens)
        return jobs

    def _scope_and_terms(self, record: Record) -> str:
        """Equal for the records that may be shown the same examples and terms."""
        type_config = self._services.config.type(record.key.type)
        scope = type_config.sharing_scope(record.key.type, record.service)
        return digest([scope, record.glossary, record.do_not_translate])


class _TranslationRun:
    """The goals of those records in a batch that have the same scope and terms as `record`."""

    def __init__(self, services: Services, record: Record, sample: Sample, can_wait: bool) -> None:
        self.services = services
        self.can_wait = can_wait
        self.type_name = record.key.type
        self.type_config = with_own_terms(services.config.type(self.type_name), record)
        assert self.type_config.translate
        self.config = self.type_config.translate
        self.model = services.engine(self.type_name, "translate").model
        self.lock = threading.Lock()
        self.sample = sample
        self.drawn: set[tuple[Claim, str]] = set()
        """The records that `proofread: auto` wants read, in each language."""

    def jobs(self, claims: Sequence[Claim], answer_tokens: int) -> list[Job]:
        """Settle the goals that memory can fill, and return jobs for the units still missing."""
        goals: dict[Claim, list[Goal]] = {}
        configuration = Configuration(self.services, self.type_name)
        clock = self.services.runtime.now
        for claim in claims:
            with guarded(self.services, [claim]):
                type_config = self.services.config.type(self.type_name)
                goals[claim] = list(goals_of(claim, type_config, self.model, configuration, clock))
        places = [place for goal in chain(*goals.values()) for place in goal.all_places()]
        self.remembered = Recollection(self.services.memory, places)

        groups: dict[str, dict[Unit, list[Goal]]] = defaultdict(lambda: defaultdict(list))
        for claim, its_goals in goals.items():
            with guarded(self.services, [claim]):
                for goal in its_goals:
                    goal.recall(self.remembered)
                needs = groups[self._call_group(claim)]
                for goal in its_goals:
                    for unit in goal.missing():
                        needs[unit].append(goal)
                self._draw(claim, its_goals)
                has_text = any(goal.units for goal in its_goals)
                if has_text and all(goal.settled for goal in its_goals):
                    self.services.meter.note_saved(self.type_name, Task.TRANSLATE, "memory")
        units = [unit for needs in groups.values() for unit in needs]
        if not units:
            return []
        records = [claim.record for claim in goals]
        examples = find_examples(self.services, self.type_config, records, units)
        return [
            job for needs in groups.values() for job in self._jobs(needs, examples, answer_tokens)
        ]

    def _draw(self, claim: Claim, goals: Sequence[Goal]) -> None:
        """Note the languages in which `proofread: auto` wants this record read."""
        for language in dict.fromkeys(goal.whole.target_lang for goal in goals if not goal.settled):
            if self.sample.draws(claim.record, language):
                self.drawn.add((claim, language))

    def _drawn_units(self, batch: Batch, needs: _Needs) -> dict[Unit, Record]:
        """The batch's units that are to be read, each with a record that was drawn for it."""
        return {
            unit: goal.claim.record
            for unit in batch.units
            for goal in needs[unit]
            if (goal.claim, unit.target_lang) in self.drawn
        }

    def _call_group(self, claim: Claim) -> str:
        """A name that is equal for the records that may share a call."""
        # One text may be what makes a shared call fail, so the last attempts are made apart.
        if claim.record.work[Task.TRANSLATE].attempts >= MAX_ATTEMPTS - 2:
            return str(claim.record.key)
        return sharing_group(claim.record, self.type_config)

    def _jobs(self, needs: _Needs, examples: Examples, answer_tokens: int) -> list[Job]:
        """A job for each batch. With several, their repairs are pooled into follow-up calls."""
        batches = pack(needs, self.config, answer_tokens)
        to_repair: set[Unit] = set()

        def repairs() -> list[Job]:
            pooled = pack_repairs(batches, to_repair, answer_tokens)
            return [self._job(batch, needs, examples, pool=None) for batch in pooled]

        pool = to_repair if len(batches) > 1 and self.can_wait else None
        return [replace(self._job(b, needs, examples, pool), follow_up=repairs) for b in batches]

    def _job(self, batch: Batch, needs: _Needs, examples: Examples, pool: set[Unit] | None) -> Job:
        def expected() -> list[tuple[Purpose, Usage]]:
            translating = estimate(batch, self.config, examples)
            reading = estimate_proofreading(batch, self.config, self._drawn_units(batch, needs))
            return [("translate", translating), *reading]

        claims = list(dict.fromkeys(goal.claim for unit in batch.units for goal in needs[unit]))
        return Job(claims, partial(self._run, batch, needs, examples, pool), expected)

    def _run(
        self, batch: Batch, needs: _Needs, examples: Examples, pool: set[Unit] | None, ask: Ask
    ) -> None:
        """Translate a batch, and store each call's results as they come.

        Given a `pool`, the units that need a repair are added to it, for a later job to repair.
        """
        asking = [(unit, goal) for unit in batch.units for goal in needs[unit]]
        drafts = {}
        for unit, goal in asking:
            for stored in filter(None, map(goal.claim.drafts.get, goal.draft_keys(unit))):
                drafts[unit] = Draft.from_json(stored)
        drawn = self._drawn_units(batch, needs)

        def note_reading(unit: Unit, tally: Tally) -> None:
            record = drawn.get(unit) or needs[unit][0].claim.record
            self.sample.note(record, unit.target_lang, tally)

        translator = Translator(
            batch,
            self.config,
            ask,
            drafts,
            examples=examples,
            drawn=drawn,
            on_proofread=note_reading,
        )

        def leave_to_pool(drafts: Mapping[Unit, Draft]) -> bool:
            """Hand these drafts to the later repair job. False: they must be repaired here."""
            if pool is None:
                return False
            if not all(self._keep_draft(unit, draft, needs) for unit, draft in drafts.items()):
                return False
            pool.update(unit for unit in drafts if not all(goal.settled for goal in needs[unit]))
            return True

        calls = translator.run(leave_to_pool)
        try:
            # One failed segment fails its whole cell, so the others are not worth a call.
            while not all(goal.settled for _, goal in asking):
                if not (results := next(calls, None)):
                    break
                self._store(results, needs)
        except Exception as error:
            self._suspend(translator, needs, error)
            raise

    def _suspend(self, translator: Translator, needs: _Needs, error: Exception) -> None:
        """After an error, save the answers that still await their repair or proofreading.

        If the run only has to wait, they are kept as drafts for the next run. Otherwise they are
        stored now, with their doubts: other errors use up attempts, and a mere doubt must never end
        in a failure.
        """
        drafts = translator.drafts()
        kept = {unit for unit, draft in drafts.items() if self._keep_draft(unit, draft, needs)}
        will_resume = self.can_wait and isinstance(error, Wait | Alert)
        waiting = kept if will_resume else set()
        if results := translator.settle_early([unit for unit in drafts if unit not in waiting]):
            self._store(results, needs)

    def _keep_draft(self, unit: Unit, draft: Draft, needs: _Needs) -> bool:
        """Keep the draft on each record that waits for the unit. False if one had no space."""
        waiting = [goal for goal in needs[unit] if not goal.settled]
        stored = draft.to_json()
        kept = [goal.claim.keep_draft(goal.draft_keys(unit)[-1], stored) for goal in waiting]
        return all(kept)

    def _store(self, results: Settled, needs: _Needs) -> None:
        """Put the results into memory and into the cells that need them, and commit the records."""
        if self.model != MOCK_MODEL:  # The mock is spared the checks of meaning, which load slowly.
            from glossline.translation.detection import with_source_checked

            results = {u: with_source_checked(u, r, self.config) for u, r in results.items()}
        good = {unit: result for unit, result in results.items() if isinstance(result, Translated)}
        is_remembered = self._remember(good, needs)
        with self.lock:
            self._count(results)
            for unit, result in results.items():
                for goal in needs[unit]:
                    was_settled = goal.settled
                    goal.take(unit, result)
                    if goal.is_repaired and not was_settled:
                        count_values(self.services, self.type_name, "Repaired")
                    for key in goal.draft_keys(unit):
                        goal.claim.drop_draft(key)
        # If memory failed, keep drafts: an unfinished text's segments would otherwise be lost.
        if not is_remembered:
            for unit, result in good.items():
                self._keep_draft(unit, Draft.of(result), needs)
        for claim in dict.fromkeys(goal.claim for unit in results for goal in needs[unit]):
            with guarded(self.services, [claim]):
                if is_remembered:
                    claim.commit_if_worthwhile()
                else:
                    claim.commit()

    def _remember(self, results: Mapping[Unit, Translated], needs: _Needs) -> bool:
        """Put answers into memory, and say whether it took them."""
        now = self.services.runtime.now()
        claims: dict[Key, Claim] = {}
        answers: dict[Key, dict[MemoryPlace, Remembered]] = defaultdict(dict)
        for unit, result in results.items():
            for goal in needs[unit]:
                origin = goal.claim.record.key
                claims[origin] = goal.claim
                answer = Remembered(
                    result.text, result.model, now, origin, result.doubts, goal.setup
                )
                answers[origin] |= dict.fromkeys(goal.places[unit], answer)
        sent: dict[str, Key] = {}
        try:
            self.remembered.add(answers, sent)
        except Unavailable:
            self.services.telemetry.count("MemoryWritesLost")
            return False
        finally:
            # A write that failed may still have landed.
            for key, origin in sent.items():
                claims[origin].remembered.append(key)
        for origin in sent.values():
            claims[origin].progressed = True
        return True

    def _count(self, results: Settled) -> None:
        outcomes = Counter(map(_outcome, results.values()))
        for outcome, count in outcomes.items():
            self.services.telemetry.count(f"Answers{outcome}", count, task=Task.TRANSLATE)


def _outcome(result: Translated | Rejected) -> str:
    if isinstance(result, Rejected):
        return "Parked"
    return "Repaired" if result.repaired else "Passed"
