"""Judges every write as it lands, by what readers then see and what people and the model said."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

from greenlet import getcurrent

from glossline.errors import Conflict
from glossline.pipeline.saves import save as save_module
from glossline.pipeline.workers import worker
from glossline.records.view import view
from tests.simulation.cloud import WORKERS, Broken, here
from tests.simulation.model import Model, Question
from tests.simulation.spending import Spending
from tests.simulation.truth import PARAGRAPH, Correction, Reprocess, Truth

ATTEMPTS = 6
MACHINES = ("model", "rule")


class Written(NamedTuple):
    """Where and when an editor's words, or an entry of memory, were written."""

    key: tuple
    version: int
    invocation: object
    at: float


class Checker:
    def __init__(self):
        self.saves = {}
        self.subscribers = []
        self.edits = {}
        self.remembered = {}
        self.deleted_at = defaultdict(list)
        self.refused_at = {}
        self._truths = {}
        self._failures = defaultdict(list)
        self._leases = defaultdict(dict)
        self._errors = defaultdict(set)

    def watch(self, cloud):
        self.cloud, self.model = cloud, Model(cloud, self)
        self.spending = Spending(self)
        self.asking, self.answered = self.spending.asking, self.spending.answered
        cloud.engines = self.model.engine

    @contextmanager
    def listening(self):
        """Two facts that no port shows: which save a write is for, and what a worker has read."""
        record_after, claim = save_module.record_after, worker.Claim

        def saving(services, record, instruction, event_id, lane, queued_at=None):
            save, before = self.saves[instruction.correlation_id], self.truth(*_version(record))
            deployment, now = here().process.deployment, self.cloud.clock.moment
            getcurrent().saving = save, now, queued_at
            try:
                edited = record_after(services, record, instruction, event_id, lane, queued_at)
            except Conflict as error:
                if not before.is_late(save, queued_at):
                    raise Broken("2 nothing is lost", f"{save.id}: {error}", record.key) from None
                save.settled = True
                raise
            if edited == record:
                self._judge(
                    before, before.after_save(save, deployment, record.version, now), record
                )
                save.settled = True
            return edited

        def claiming(record, *more):
            here().claims[record.key] = self.truth(*_version(record)), record.version
            return claim(record, *more)

        with (
            patch.object(save_module, "record_after", saving),
            patch.object(worker, "Claim", claiming),
        ):
            yield

    def truth(self, key, version=-1):
        return self._truths.setdefault(key, [Truth(key.type)])[version]

    def published(self, envelope):
        for subscriber in self.subscribers:
            subscriber(envelope)

    def reaching(self, port):
        if (call := getcurrent().answered) and port != "ledger":
            call.moved_on = True

    def reached(self, port, method, arguments, named):
        if method == "remember":
            for entry in arguments[0].values():
                self.remembered[entry.text] = here(), self.cloud.clock.moment
        elif method == "discard":
            self.spending.discarded()
        elif port == "failures" and method == "write":
            refused = [row.key for row in named.get("put", ()) if row.refused]
            self.refused_at.update(dict.fromkeys(refused, self.cloud.clock.moment))

    def model_failed(self, call):
        for question in call.questions:
            for key, _ in self.spending.askers(call, question):
                self._errors[key].add(call.invocation)

    def written(self, old, new):
        invocation, key, before = here(), new.key, self.truth(new.key)
        if new.version != len(self._truths[key]):
            raise Broken("5 late work", f"version {new.version} is written twice", key)
        task = invocation.function_name
        if task in WORKERS and task in new.work and new.work[task].lease:
            self._leases[key, task][invocation] = None
        after = self._expected(before, invocation, new)
        if after is not before or new.cells != old.cells:
            after = self._judge(before, after, new, written=True)
        else:
            self.cloud.note(f"v{new.version} {_progress(new)}", key)
        if after.deleted_in != before.deleted_in:
            self.deleted_at[key].append(self.cloud.clock.moment)
        self._truths[key].append(after)

    def _expected(self, before, invocation, record):
        intent, now = invocation.intent, self.cloud.clock.moment
        if getcurrent().saving:
            save, now, queued_at = getcurrent().saving
            save.settled = True
            if before.is_late(save, queued_at):
                raise Broken("5 late work", f"the late save {save.id} was applied", record.key)
            after = before.after_save(save, invocation.process.deployment, record.version, now)
            arrived_at = now if queued_at is None else queued_at
            return replace(after, arrived_at=max(before.arrived_at, arrived_at))
        if isinstance(intent, Correction):
            if before.cells[intent.cell].changed_in > intent.seen:
                raise Broken("5 late work", "an editor replaced what they had not seen", record.key)
            question = Question(before.source(intent.cell), intent.cell[1])
            self.edits[intent.value] = question, Written(*_version(record), invocation, now)
            return before.after_correction(intent)
        return before.after_reprocess(intent, now) if isinstance(intent, Reprocess) else before

    def _judge(self, before, after, record, written=False):
        """Compare a record with what it ought to be. Returns the truth, with what is on show."""
        key, shown = record.key, view(record)
        if written:
            what = getcurrent().saving[0].id if getcurrent().saving else here().intent or ""
            facts = f"{shown['status']} {shown['fields']} {[f['code'] for f in shown['failures']]}"
            self.cloud.note(f"v{record.version} {what} {facts} {_progress(record)}", key)
        texts = {
            name: value["en"] if isinstance(value, dict) else value
            for name, value in shown["fields"].items()
            if (name, None) not in after.cells
        }
        if texts != (after.texts or {}) or record.deleted != (after.texts is None):
            raise Broken("5 late work", f"it holds {texts}, and not {after.texts}", key)
        cells = {
            cell: self._judge_cell(before, after, cell, *on_show(shown, cell), record)
            for cell in after.cells
        }
        after = after.with_cells(cells)
        stopped = {stop["task"] for stop in (*shown["failures"], *shown.get("skipped", ()))}
        if "translate" in stopped:
            after = after.with_cells({c: f._replace(forced=False) for c, f in cells.items()})
        if "extract" in stopped or _row(before) != _row(after):
            after = replace(after, row=after.row + 1)
        if written:
            for failure in shown["failures"]:
                if failure not in self._failures[key]:
                    self._judge_failure(key, after, failure)
            self._failures[key] = shown["failures"]
        return after

    def _judge_cell(self, before, after, cell, value, about, record):
        facts, key = after.cells[cell], record.key
        owner = about.get("owner")
        if facts.in_doubt:
            if facts.said in (value if owner == "caller" else None, about.get("overrides")):
                facts = facts.in_doubt
            facts = facts._replace(in_doubt=None)
        if facts.editor:
            fine = (value, owner) == (facts.editor[0], "editor")
        elif owner == "caller":
            fine = value == facts.caller
        else:
            fine = owner != "editor" and (not facts.caller or (owner and facts.may_outrank))
        if not fine:
            raise Broken("4 people win", f"{cell} shows the {owner}'s {value!r}; {facts}", key)
        # Nothing follows the sources of an extraction that is no longer configured.
        source_changed = before.source(cell) != after.source(cell) and (cell[1] or facts.required)
        if (value, owner) == facts.shown and not source_changed:
            return facts
        facts = facts._replace(changed_in=record.version)
        if (value, owner) == facts.shown:
            return facts
        answers = self._origin(key, cell, value, about) if owner in MACHINES else None
        if here().function_name in WORKERS:
            if answers != after.source(cell) or not before.needs(cell):
                raise Broken("5 late work", f"{cell} took {value!r}, made of {answers!r}", key)
            facts = facts._replace(forced=False, reopened=False)
        if owner not in (None, "caller") and value and facts.ours[-1:] != (value,):
            facts = facts._replace(ours=(*facts.ours, value))
        return facts._replace(shown=(value, owner), answers=answers)

    def _origin(self, key, cell, value, about):
        """The source that a machine's value was made from."""
        if about["owner"] == "rule" and key.type == "label" and value in self.edits:
            questions = [self.edits[value][0]]
        else:
            given = [self.model.gave.get(part) for part in str(value).split(PARAGRAPH)]
            if not all(given):
                raise Broken("3 nothing unchecked", f"{cell} holds {value!r}", key)
            questions = [question for _, question in given]
            if about.get("model") != ", ".join(sorted({call.model for call, _ in given})):
                raise Broken("8 models and tokens", f"{cell} names {about.get('model')}", key)
        if {question.asks for question in questions} != {cell[1] or "extract"}:
            raise Broken("3 nothing unchecked", f"{cell} holds the answer to {questions}", key)
        return PARAGRAPH.join(q.about for q in questions) if cell[1] else questions[0].about

    def _judge_failure(self, key, truth, failure):
        """A failure needs a cause, and waiting is none."""
        task = failure["task"]
        cell = (failure.get("field"), failure.get("language"))
        source = truth.source(cell if task == "translate" else (None, None))
        if failure["retryable"]:
            earned = self._attempts(key, truth, task) >= ATTEMPTS
        elif failure["code"] == "empty_source":
            earned = not (truth.texts.get(cell[0]) if task == "translate" else source)
        elif task == "translate":
            earned = any((part, cell[1]) in self.model.spoiled for part in source.split(PARAGRAPH))
        else:
            earned = any((source, asks) in self.model.spoiled for asks in ("extract", "prefilter"))
        self.cloud.tally[f"failed: {failure['code']}"] += 1
        if not earned:
            raise Broken("7 waiting is not failure", f"nothing explains {failure}", key)

    def _attempts(self, key, truth, task):
        """The runs that went wrong. Another record that kills its process costs this one one."""
        strikes = set()
        for invocation in self._leases[key, task]:
            if invocation in self._errors[key]:
                strikes.add(invocation)
            elif invocation.poisoned_by and not self.spending.asked_for(invocation, key):
                strikes.add(str(invocation.poisoned_by[0]))
            elif _left_its_lease(invocation):
                strikes.add(invocation)
        return len(strikes)


def _left_its_lease(invocation):
    return invocation.killed or invocation.frozen or invocation.lost_the_table


def on_show(shown, cell):
    """A cell's value in a view, and its provenance."""
    field, language = cell
    value, about = shown["fields"].get(field), shown["provenance"].get(field, {})
    if language:
        return (value or {}).get(language), about.get(language, {})
    return value, about or ({} if value is None else {"owner": "caller"})


def _version(record):
    return record.key, record.version


def _row(truth):
    return [
        (truth.source(c), truth.needs(c), f.reopened_at) for c, f in truth.cells.items() if not c[1]
    ]


def _progress(record):
    return " ".join(
        f"[{task}{' leased' * bool(work.lease)}{' alone' * work.alone} attempts={work.attempts}"
        f"{f' {work.setback.code}' if work.setback else ''}]"
        for task, work in record.work.items()
    )
