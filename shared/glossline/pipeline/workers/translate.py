"""Filling open translations: from memory where it can be done, else in as few calls as possible."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from glossline.config.root import TypeConfig
from glossline.errors import Finding, Unavailable
from glossline.pipeline.services import Services
from glossline.pipeline.workers import memory
from glossline.pipeline.workers.claims import Claim, Job, guarded, parked
from glossline.ports.engine import MOCK_MODEL, Ask, Purpose, Usage
from glossline.ports.storage import Remembered
from glossline.records.cells import Owner, Slot, Task, Value
from glossline.records.timing import MAX_ATTEMPTS
from glossline.translation.batches import ANSWER_TOKENS, Batch, estimate, pack
from glossline.translation.segments import Segmented, split
from glossline.translation.translator import Settled, translate
from glossline.translation.units import Rejected, Translated, Unit, check_unit


@dataclass(eq=False)
class _Goal:
    """One open cell, and the segments that it still needs."""

    claim: Claim
    slot: Slot
    whole: Unit
    text: Segmented
    units: list[Unit]
    keys: dict[Unit, str]
    """Where each segment is remembered."""
    editor_key: str | None
    done: dict[Unit, Translated] = field(default_factory=dict)
    settled: bool = False


class Translation:
    task = Task.TRANSLATE

    def __init__(self, services: Services, answer_tokens: int = ANSWER_TOKENS) -> None:
        self._services = services
        self._answer_tokens = answer_tokens

    def jobs(self, claims: Sequence[Claim]) -> list[Job]:
        by_type: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            by_type[claim.record.key.type].append(claim)
        return [
            job
            for name, some in by_type.items()
            for job in _Run(self._services, name).jobs(some, self._answer_tokens)
        ]


class _Run:
    """The goals of one type in one batch."""

    def __init__(self, services: Services, type_name: str) -> None:
        self.services = services
        self.type_name = type_name
        self.type_config: TypeConfig = services.config.type(type_name)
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
            k for some in goals.values() for g in some for k in (*g.keys.values(), g.editor_key)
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
        return [
            self._job(batch, needs)
            for needs in groups.values()
            for batch in pack(needs, self.config, answer_tokens)
        ]

    def _call_group(self, claim: Claim) -> str:
        # One text may be what makes a shared call fail, so the last attempts are made apart.
        if claim.record.work[Task.TRANSLATE].attempts >= MAX_ATTEMPTS - 2:
            return str(claim.record.key)
        return memory.sharing_group(claim.record, self.type_config)

    def _goals(self, claim: Claim) -> Iterator[_Goal]:
        record, type_config, mock = claim.record, self.type_config, self.model == MOCK_MODEL
        sharing_group = memory.sharing_group(record, type_config)
        texts: dict[str, Segmented] = {}
        for slot in record.open_cells(Task.TRANSLATE):
            whole = memory.whole_unit(record, slot, type_config)
            if slot.field not in texts:
                texts[slot.field] = split(whole.text, type_config.formats.get(slot.field, "text"))
            text = texts[slot.field]
            limit = whole.max_length if len(text.segments) == 1 else None
            units = [replace(whole, text=segment, max_length=limit) for segment in text.segments]
            scope = sharing_group if type_config.trusted or len(units) == 1 else str(record.key)
            keys = {unit: memory.model_key(scope, unit, type_config, mock=mock) for unit in units}
            yield _Goal(
                claim, slot, whole, text, units, keys, memory.editor_key(record, whole, type_config)
            )

    def _recall(self, goal: _Goal, remembered: Mapping[str, Remembered]) -> None:
        cell = goal.claim.record.cells[goal.slot]
        forced = cell.forced and cell.reopened_at is not None
        edited = None if forced else remembered.get(goal.editor_key or "")
        if edited and not check_unit(goal.whole, edited.text, self.config):
            goal.settled = True
            goal.claim.settle(goal.slot, Value(edited.text, Owner.RULE, notes={"rule": "editor"}))
            return
        for unit, key in goal.keys.items():
            # A reopened cell wants a new answer, but not to pay twice for the same new answer.
            hit = remembered.get(key)
            fresh = hit and hit.at > (cell.reopened_at or 0)
            if hit and hit.model and fresh and not check_unit(unit, hit.text, self.config):
                goal.done[unit] = Translated(hit.text, hit.model, repaired=False)
        self._complete(goal)

    def _job(self, batch: Batch, needs: Mapping[Unit, list[_Goal]]) -> Job:
        def expected() -> list[tuple[Purpose, Usage]]:
            return [("translate", estimate(batch, self.config))]

        claims = list(dict.fromkeys(goal.claim for unit in batch.units for goal in needs[unit]))
        return Job(claims, partial(self._run, batch, needs), expected)

    def _run(self, batch: Batch, needs: Mapping[Unit, list[_Goal]], ask: Ask) -> None:
        asking = [(unit, goal) for unit in batch.units for goal in needs[unit]]
        drafts = {unit: d for unit, goal in asking if (d := goal.claim.drafts.get(goal.keys[unit]))}
        faults = {unit: _from_draft(*draft) for unit, draft in drafts.items()}
        try:
            calls = translate(batch, self.config, ask, faults)
            # One failed segment fails its whole cell, and then the others are not worth a call.
            while not all(goal.settled for _, goal in asking) and (results := next(calls, None)):
                self._store(results, needs)
        finally:
            # Without these, a repair that gets no turn would pay for the first call for ever.
            for unit, goal in asking:
                if unit in faults:
                    goal.claim.keep_draft(goal.keys[unit], _to_draft(faults[unit]))

    def _store(self, results: Settled, needs: Mapping[Unit, list[_Goal]]) -> None:
        self._remember(results, needs)
        with self.lock:
            for unit, result in results.items():
                self._count(result)
                for goal in needs[unit]:
                    self._take(goal, unit, result)
        for claim in dict.fromkeys(goal.claim for unit in results for goal in needs[unit]):
            with guarded(self.services, [claim]):
                claim.commit()

    def _remember(self, results: Settled, needs: Mapping[Unit, list[_Goal]]) -> None:
        now = self.services.runtime.now()
        entries: dict[str, Remembered] = {}
        origins: dict[str, Claim] = {}
        good = {unit: result for unit, result in results.items() if isinstance(result, Translated)}
        for unit, result in good.items():
            for goal in needs[unit]:
                key, origin = goal.keys[unit], goal.claim.record.key
                entries[key] = Remembered(result.text, result.model, now, origin)
                origins[key] = goal.claim
        try:
            self.services.memory.remember(entries)
        except Unavailable:
            self.services.telemetry.count("MemoryWritesLost")
        for key, claim in origins.items():
            claim.remembered.append(key)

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
        # Each segment has been seen to be translated, and the code between them is meant not to be.
        checked = check_unit(goal.whole, text, self.config) if assembled else []
        if findings := [finding for finding in checked if finding.code != "untranslated"]:
            message = " ".join(finding.message for finding in findings)
            self._park(goal, Rejected("invalid_answer", message, tuple(findings), text))
            return
        models = list(dict.fromkeys(done.model for done in goal.done.values()))
        if models:
            value = Value(text, Owner.MODEL, author=", ".join(sorted(models)))
        else:
            value = Value(text, Owner.RULE, notes={"rule": "nothing_to_translate"})
        goal.settled = True
        goal.claim.settle(goal.slot, value)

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

    def _count(self, result: Translated | Rejected) -> None:
        passed = isinstance(result, Translated) and ("Repaired" if result.repaired else "Passed")
        self.services.telemetry.count(f"Answers{passed or 'Parked'}", task=Task.TRANSLATE)


def _to_draft(fault: Rejected) -> list[Any]:
    return [
        fault.code,
        fault.message,
        [[f.code, f.message] for f in fault.findings],
        fault.candidate,
    ]


def _from_draft(
    code: str, message: str, findings: list[list[str]], candidate: str | None
) -> Rejected:
    return Rejected(code, message, tuple(Finding(*finding) for finding in findings), candidate)
