"""Judges every call to the model: was it needed, paid for before, within bounds, and counted?"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from glossline.records.cells import Task
from tests.simulation.actors.model import POISON
from tests.simulation.cloud import WORKERS, Broken
from tests.simulation.deployments import TRANSLATED
from tests.simulation.judges.truth import PARAGRAPH
from tests.support.memory import answers

# The output tokens billed while a record does not change, in `max_tokens` of the first such call.
# Cut-off answers may take ten times that, and a worker that dies may leave them to be paid again.
MOST_BILLED = 30
_ESTIMATES = {
    "estimated": lambda request: 1,
    "input": lambda request: request.estimate_input(),
    "output": lambda request: request.max_tokens,
}


@dataclass
class _Bill:
    """What one kind of call has cost one record since it was last saved, filled or reopened."""

    state: object
    first_max_tokens: int
    tokens: float = 0


class Spending:
    def __init__(self, checker):
        self._checker = checker
        self._paid = defaultdict(list)
        self._erased = set()
        self._texts_under = defaultdict(set)
        self._bills = {}
        self._read_by = defaultdict(list)

    def askers(self, call, question):
        """The records and cells in the worker's hands that need this answer."""
        return [
            (key, cell)
            for key, (truth, _) in call.invocation.claims.items()
            for cell in truth.cells
            if _asks(truth, cell, question) and truth.needs(cell)
        ]

    def asked_for(self, invocation, key):
        """Whether the text that killed a worker was this record's."""
        truth, _ = invocation.claims.get(key, (None, None))
        texts = str(truth and truth.texts)
        parts = [p for about in invocation.poisoned_by for p in _parts(about)]
        return any(part in texts for part in parts if POISON in part)

    def reading(self, invocation, values):
        for value in values:
            self._read_by[value].append(invocation)

    def asking(self, call):
        if call.invocation.function_name not in WORKERS:
            raise Broken("1 saving never waits", f"{call.invocation} called the model")
        for question in call.questions:
            askers = self.askers(call, question)
            if not askers:
                raise Broken("6 paid once", f"no record needs {question}")
            earlier = [self._already_paid(call, question, *asker) for asker in askers]
            if all(earlier):
                why = f"call {earlier[0].number} has answered {question}"
                raise Broken("6 paid once", why, askers[0][0])

    def _bill(self, call):
        """Share out a call's output. Spending that changes nothing must come to an end."""
        request, task = call.request, call.invocation.function_name
        shares = Counter()
        for question in call.questions:
            for key in {key for key, _ in self.askers(call, question)}:
                shares[key] += call.output / len(call.questions)
        for key, share in sorted(shares.items()):
            record = self._checker.cloud.records.get(key)
            state = record.saved_at, record.open_cells(Task(task))
            bill = self._bills.get((key, request.purpose))
            if not bill or bill.state != state:
                bill = self._bills[key, request.purpose] = _Bill(state, request.max_tokens)
            bill.tokens += share
            if bill.tokens > MOST_BILLED * bill.first_max_tokens:
                why = f"{bill.tokens:.0f} tokens, after a first call of {bill.first_max_tokens}"
                raise Broken("spending is bounded", why, key)

    def answered(self, call):
        self._bill(call)
        for question in call.good:
            for key, cell in self.askers(call, question):
                self._paid[question, key, _occasion(call, key, cell)].append(call)

    def remembered(self, entries):
        for key, entry in entries.items():
            self._texts_under[key].update(answer.text for answer in answers({key: entry}))

    def discarded(self, keys):
        """Erasing a record takes its answers out of memory, and whoever shared them pays again."""
        checker = self._checker
        kept = {entry.text for entry in answers(checker.cloud.memory.entries)}
        if checker.deleted_at:
            self._erased.update(text for text in checker.remembered if text not in kept)
            # A recipe's answer is kept twice, and the copy that is left may be for other texts.
            self._erased.update(text for key in keys for text in self._texts_under[key])

    def check_ledger(self):
        cloud, counted = self._checker.cloud, defaultdict(int)
        for account, counts in cloud.ledger.totals.items():
            counted[account.model] += counts["cache_read"]
        model, found = self._checker.model, []
        for call in model.calls:
            times = counted[call.model] // 16**call.number % 16
            if times != 1 and not (times == 0 and self._died_counting(call)):
                raise Broken("8 models and tokens", f"call {call.number} is counted {times} times")
            found += [call] * times
        cloud.tally["calls"] += len(model.calls)
        cloud.tally["exempt: count lost with its process"] += len(model.calls) - len(found)
        totals = sum(cloud.ledger.totals.values(), Counter())
        for name, estimate in _ESTIMATES.items():
            # What the answered calls leave unexplained must be the estimates of those timed out.
            rest = totals[name] - sum(getattr(call.usage, name, 0) for call in found)
            most = sum(estimate(call.request) for call in model.timed_out)
            lost = sum(estimate(c.request) for c in model.timed_out if self._died_counting(c))
            if not most - lost <= rest <= most:
                raise Broken("8 models and tokens", f"{name}: {rest} is estimated, not {most}")

    def _died_counting(self, call):
        """Whether the call's process ended with a count on its way. One thread may send for all."""
        process, model = call.invocation.process, self._checker.model
        return not process.alive and any(
            not other.moved_on or other.invocation.faults["ledger"]
            for other in (*model.calls, *model.timed_out)
            if other.invocation is call.invocation
        )

    def _already_paid(self, call, question, key, cell):
        truth, _ = call.invocation.claims[key]
        excuse = None
        for earlier in self._paid[question, key, _occasion(call, key, cell)]:
            if earlier.answered_at <= truth.cells[cell].reopened_at:
                continue
            was_objected_to = self._checker.model.objected_to.intersection(earlier.good[question])
            if call.request.repair and was_objected_to:
                continue
            if not (excuse := self._excuse(earlier, call, question, key, cell)):
                return earlier
        if excuse:
            self._checker.cloud.tally[f"exempt: paid again, {excuse}"] += 1
        return None

    def _excuse(self, earlier, call, question, key, cell):
        worker = earlier.invocation
        if call.invocation.frozen or worker.frozen:
            return "a worker outlived its lease"
        if cell[1] is None:
            if worker.killed:
                return "a worker died"
            remembered = ([earlier.json, "complete"], [earlier.json, "complete", "drawn"])
            if self._erased.intersection(map(json.dumps, remembered)):
                return "a delete erased the answer"
            both_down = worker.lost_the_table and worker.faults["memory"]
            return "memory and the table were down" if both_down else None
        [value] = earlier.good[question]
        if value in self._erased:
            return "a delete erased the answer"
        if worker is call.invocation and len(self.askers(call, question)) > 1:
            return "records that share a text made their last attempts apart"
        # A recipe's answer is kept twice. Only one of the copies outlasts a change of texts.
        then, now = (each.invocation.claims[key][0].texts for each in (earlier, call))
        # If it waited for its second reading, the worker that read it was the one to keep it.
        readers = self._read_by[value]
        memory_was_down = any(each.faults["memory"] for each in (worker, *readers))
        if key.type == "recipe" and memory_was_down and then != now:
            return "memory was down, and the record's texts then changed"
        if value in self._checker.remembered:
            return None
        if worker.killed:
            return "a worker died"
        if worker.faults["memory"]:
            return "memory was down"
        return self._draft_excuse(earlier, call, key, cell)

    def _draft_excuse(self, earlier, call, key, cell):
        """An answer that awaits its reading is only a draft, kept with the record's open work."""
        worker = earlier.invocation
        if not worker.process.deployment.proofread:
            return None
        if worker.lost_the_table:
            return "the table did not take a draft"
        # The earlier call may have been made for another item with the same text.
        then, now = (each.invocation.claims[key][0] for each in (earlier, call))
        asked_for = [other for other in then.cells if then.source(other) == now.source(cell)]
        forced_at = {then.cells[other].reopened_at for other in asked_for if other[1] == cell[1]}
        if now.cells[cell].reopened_at not in forced_at:
            return "a draft was made under another forced save, or none"
        work = self._checker.cloud.records.get(key).work.get(Task.TRANSLATE)
        if work is None or work.since > earlier.answered_at:
            return "a draft's work ended, and its text came back"
        return None


def _parts(about):
    return [about] if isinstance(about, str) else [part for part in about if part]


def _asks(truth, cell, question):
    if cell[1] is None:
        return question.asks in ("extract", "prefilter") and truth.source(cell) == question.about
    source = truth.source(cell) or ""
    return cell[1] == question.asks and question.about in source.split(PARAGRAPH)


def _occasion(call, key, cell):
    """Equal for the calls of one record that could have shared an answer."""
    truth, _ = call.invocation.claims[key]
    if cell[1] is None:
        return truth.deleted_in, truth.row
    if key.type != "job" or PARAGRAPH in truth.source(cell):
        return truth.deleted_in
    # A job's short text is reused only beside the same other texts.
    return truth.deleted_in, *map(truth.texts.get, TRANSLATED[key.type])
