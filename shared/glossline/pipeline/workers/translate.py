"""Filling open translations: from memory where it can be done, else in as few calls as possible."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from glossline.errors import Alert, Unavailable, Wait
from glossline.pipeline.examples import find_examples
from glossline.pipeline.services import Services
from glossline.pipeline.workers import memory
from glossline.pipeline.workers.claims import Claim, Job, guarded, parked
from glossline.ports.engine import MOCK_MODEL, Ask, Purpose, Usage
from glossline.ports.storage import Remembered
from glossline.records.cells import Owner, Slot, Task, Value
from glossline.records.leaves import configured_as
from glossline.records.record import Record
from glossline.records.terms import with_own_terms
from glossline.records.timing import MAX_ATTEMPTS
from glossline.text.rich_text import like_source
from glossline.text.values import digest
from glossline.translation.batches import (
    ANSWER_TOKENS,
    Batch,
    estimate,
    estimate_proofreading,
    pack,
)
from glossline.translation.drafts import Draft
from glossline.translation.examples import Examples
from glossline.translation.segments import Segmented, split
from glossline.translation.translator import Settled, Translator
from glossline.translation.units import Rejected, Translated, Unit, check_unit, fingerprint
from glossline.verdicts import doubt_notes


@dataclass(eq=False)
class _Goal:
    """One open cell, and the segments that it still needs."""

    claim: Claim
    slot: Slot
    whole: Unit
    text: Segmented
    units: list[Unit]
    keys: dict[Unit, list[str]]
    """Where each segment is remembered."""
    editor_key: str | None = None
    done: dict[Unit, Translated] = field(default_factory=dict)
    settled: bool = False

    def fill(self, value: Value) -> None:
        """Settle the cell with a checked text, which for rich text becomes the editor's nodes."""
        data = like_source(value.data, self.claim.record.source(self.slot.field))
        self.settled = True
        self.claim.settle(self.slot, value if data is value.data else replace(value, data=data))

    def draft_key(self, unit: Unit) -> str:
        """A cell that is reopened wants a new answer, so it does not find its earlier drafts."""
        reopened_at = self.claim.record.cells[self.slot].reopened_at
        return self.keys[unit][0] + (f"@{reopened_at}" if reopened_at else "")


_Needs = Mapping[Unit, Sequence[_Goal]]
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
        alike: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            record = claim.record
            alike[digest([record.key.type, record.glossary, record.do_not_translate])].append(claim)
        return [
            job
            for some in alike.values()
            for job in _Run(self._services, some[0].record, self._can_wait).jobs(
                some, self._answer_tokens
            )
        ]


class _Run:
    """The goals of those records in a batch that have the same type and terms as `record`."""

    def __init__(self, services: Services, record: Record, can_wait: bool) -> None:
        type_name = record.key.type
        self.services = services
        self.can_wait = can_wait
        self.type_name = type_name
        self.type_config = with_own_terms(services.config.type(type_name), record)
        assert self.type_config.translate
        self.config = self.type_config.translate
        self.model = services.engine(type_name, "translate").model
        self.lock = threading.Lock()

    def jobs(self, claims: Sequence[Claim], answer_tokens: int) -> list[Job]:
        goals: dict[Claim, list[_Goal]] = {}
        for claim in claims:
            with guarded(self.services, [claim]):
                goals[claim] = list(self._goals(claim))
        keys = {
            key
            for goal in chain.from_iterable(goals.values())
            for key in chain([goal.editor_key], *goal.keys.values())
        }
        remembered = self.services.memory.recall(sorted(filter(None, keys)))

        groups: dict[str, dict[Unit, list[_Goal]]] = defaultdict(lambda: defaultdict(list))
        for claim, some in goals.items():
            with guarded(self.services, [claim]):
                for goal in some:
                    self._recall(goal, remembered)
                needs = groups[self._call_group(claim)]
                for goal in some:
                    for unit in () if goal.settled else goal.keys:
                        if unit not in goal.done:
                            needs[unit].append(goal)
                if all(goal.settled for goal in some) and any(goal.units for goal in some):
                    self.services.meter.note_saved(self.type_name, Task.TRANSLATE, "memory")
        units = [unit for needs in groups.values() for unit in needs]
        if not units:
            return []
        records = [claim.record for claim in goals]
        examples = find_examples(self.services, self.type_config, records, units)
        return [
            self._job(batch, needs, examples)
            for needs in groups.values()
            for batch in pack(needs, self.config, answer_tokens)
        ]

    def _call_group(self, claim: Claim) -> str:
        # One text may be what makes a shared call fail, so the last attempts are made apart.
        if claim.record.work[Task.TRANSLATE].attempts >= MAX_ATTEMPTS - 2:
            return str(claim.record.key)
        return memory.sharing_group(claim.record, self.type_config)

    def _goals(self, claim: Claim) -> Iterator[_Goal]:
        record, type_config = claim.record, self.type_config
        author: memory.Author = "mock" if self.model == MOCK_MODEL else "model"
        sources: dict[str, tuple[Unit, Segmented]] = {}
        scopes = {long: memory.scopes(record, type_config, is_long=long) for long in (False, True)}
        for slot in record.open_cells(Task.TRANSLATE):
            if slot.field not in sources:
                first = memory.whole_unit(record, slot, type_config)
                format = type_config.formats.get(configured_as(slot.field), "text")
                sources[slot.field] = first, split(first.text, format)
            first, text = sources[slot.field]
            whole = first._replace(target_lang=slot.language or "")
            units = _segment_units(whole, text)
            prints = {unit: fingerprint(unit, self.config) for unit in {whole, *units}}
            keys = {
                unit: [
                    memory.entry_key(scope, author, prints[unit])
                    for scope in scopes[len(text.segments) > 1]
                ]
                for unit in units
            }
            goal = _Goal(claim, slot, whole, text, units, keys)
            if type_config.trusted:
                goal.editor_key = memory.entry_key(self.type_name, "editor", prints[whole])
            yield goal

    def _recall(self, goal: _Goal, remembered: Mapping[str, Remembered]) -> None:
        cell = goal.claim.record.cells[goal.slot]
        forced = cell.forced and cell.reopened_at is not None
        edited = None if forced else remembered.get(goal.editor_key or "")
        if edited and not check_unit(goal.whole, edited.text, self.config):
            goal.fill(Value(edited.text, Owner.RULE, notes={"rule": "editor"}))
            return
        for unit, keys in goal.keys.items():
            for hit in filter(None, map(remembered.get, keys)):
                # A reopened cell wants a new answer, but not to pay twice for the same new answer.
                if hit.model and hit.at > (cell.reopened_at or 0):
                    found = Translated(hit.text, hit.model, repaired=False, doubts=hit.doubts)
                    if self._still_passes(unit, found):
                        goal.done[unit] = found
                        break
        self._complete(goal)

    def _still_passes(self, unit: Unit, found: Translated) -> bool:
        """Its meaning was checked when it was new, so a hit never loads the language detector."""
        if found.doubts and Draft.of(found).verdict.under(self.config.on_doubt).findings:
            return False
        return not check_unit(unit, found.text, self.config)

    def _job(self, batch: Batch, needs: _Needs, examples: Examples) -> Job:
        def expected() -> list[tuple[Purpose, Usage]]:
            translating = estimate(batch, self.config, examples)
            return [("translate", translating), *estimate_proofreading(batch, self.config)]

        claims = list(dict.fromkeys(goal.claim for unit in batch.units for goal in needs[unit]))
        return Job(claims, partial(self._run, batch, needs, examples), expected)

    def _run(self, batch: Batch, needs: _Needs, examples: Examples, ask: Ask) -> None:
        asking = [(unit, goal) for unit in batch.units for goal in needs[unit]]
        drafts = {
            unit: Draft.from_json(stored)
            for unit, goal in asking
            if (stored := goal.claim.drafts.get(goal.draft_key(unit)))
        }
        translator = Translator(
            batch, self.config, ask, drafts, examples=examples, on_proofread=self._note_proofread
        )
        calls = translator.run()
        try:
            # One failed segment fails its whole cell, so the others are not worth a call.
            while not all(goal.settled for _, goal in asking) and (results := next(calls, None)):
                self._store(results, needs)
        except Exception as error:
            self._suspend(translator, needs, error)
            raise

    def _suspend(self, translator: Translator, needs: _Needs, error: Exception) -> None:
        """Keep what has been paid for: as drafts, or else by storing it with its doubts.

        An error that uses an attempt could end in a failure, which a doubt must never cause.
        """
        drafts = translator.drafts()
        kept = {unit for unit, draft in drafts.items() if self._keep(unit, draft, needs)}
        if not (self.can_wait and isinstance(error, Wait | Alert)):
            kept.clear()
        if results := translator.settle_early([unit for unit in drafts if unit not in kept]):
            self._store(results, needs)

    def _keep(self, unit: Unit, draft: Draft, needs: _Needs) -> bool:
        """Whether each record that waits for the unit had space for its draft."""
        waiting = [goal for goal in needs[unit] if not goal.settled]
        kept = [goal.claim.keep_draft(goal.draft_key(unit), draft.to_json()) for goal in waiting]
        return all(kept)

    def _store(self, results: Settled, needs: _Needs) -> None:
        if self.model != MOCK_MODEL:  # The mock is spared the checks of meaning, which load slowly.
            from glossline.translation.detection import with_source_checked

            results = {u: with_source_checked(u, r, self.config) for u, r in results.items()}
        good = {unit: result for unit, result in results.items() if isinstance(result, Translated)}
        is_remembered = self._remember(good, needs)
        with self.lock:
            self._count(results)
            for unit, result in results.items():
                for goal in needs[unit]:
                    self._take(goal, unit, result)
                    if goal.claim.drafts:
                        goal.claim.drop_draft(goal.draft_key(unit))
        # Segments of an unfinished text are held nowhere else.
        for unit, result in () if is_remembered else good.items():
            self._keep(unit, Draft.of(result), needs)
        for claim in dict.fromkeys(goal.claim for unit in results for goal in needs[unit]):
            with guarded(self.services, [claim]):
                if is_remembered:
                    claim.commit_if_worthwhile()
                else:
                    claim.commit()

    def _remember(self, results: Mapping[Unit, Translated], needs: _Needs) -> bool:
        """Put answers into memory, and say whether it took them."""
        now = self.services.runtime.now()
        entries: dict[str, Remembered] = {}
        origins: dict[str, Claim] = {}
        for unit, result in results.items():
            for goal in needs[unit]:
                origin = goal.claim.record.key
                for key in goal.keys[unit]:
                    entries[key] = Remembered(result.text, result.model, now, origin, result.doubts)
                    origins[key] = goal.claim
        try:
            self.services.memory.remember(entries)
        except Unavailable:
            self.services.telemetry.count("MemoryWritesLost")
            return False
        finally:
            # A write that failed may still have landed.
            for key, claim in origins.items():
                claim.remembered.append(key)
        for claim in origins.values():
            claim.progressed = True
        return True

    def _take(self, goal: _Goal, unit: Unit, result: Translated | Rejected) -> None:
        if goal.settled:
            return
        if isinstance(result, Translated):
            goal.done[unit] = result
            self._complete(goal)
        else:
            self._park(goal, result)

    def _complete(self, goal: _Goal) -> None:
        if len(goal.done) < len(goal.keys):
            return
        text = goal.text.join([goal.done[unit].text for unit in goal.units])
        assembled = goal.units and goal.units != [goal.whole]
        if assembled and (findings := check_unit(goal.whole, text, self.config)):
            self._park(goal, Rejected.invalid(findings, text))
            return
        models = list(dict.fromkeys(done.model for done in goal.done.values()))
        if models:
            notes = doubt_notes(doubt for unit in goal.keys for doubt in goal.done[unit].doubts)
            value = Value(text, Owner.MODEL, author=", ".join(sorted(models)), notes=notes)
        else:
            value = Value(text, Owner.RULE, notes={"rule": "nothing_to_translate"})
        goal.fill(value)

    def _park(self, goal: _Goal, why: Rejected) -> None:
        goal.settled = True
        blocker = parked(
            Task.TRANSLATE,
            why.code,
            why.message,
            model=self.model,
            findings=why.findings,
            candidate=why.candidate,
            slot=goal.slot,
        )
        goal.claim.settle(goal.slot, blocker)

    def _count(self, results: Settled) -> None:
        outcomes = Counter(
            "Parked" if isinstance(r, Rejected) else "Repaired" if r.repaired else "Passed"
            for r in results.values()
        )
        for outcome, count in outcomes.items():
            self.services.telemetry.count(f"Answers{outcome}", count, task=Task.TRANSLATE)

    def _note_proofread(self, unit: Unit, model: str, doubted: bool) -> None:
        self.services.meter.note_proofread(self.type_name, unit.target_lang, model, 1, int(doubted))


def _segment_units(whole: Unit, text: Segmented) -> list[Unit]:
    """A unit for each segment. A `max_length` binds a segment only if it is the only one."""
    if text.segments == (whole.text,):
        return [whole]
    limit = whole.max_length if len(text.segments) == 1 else None
    return [whole._replace(text=segment, max_length=limit) for segment in text.segments]
