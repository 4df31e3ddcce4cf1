"""Judges every write as it lands, by what readers then see and what people and the model said."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import NamedTuple
from unittest.mock import patch

from greenlet import getcurrent

from glossline.errors import Conflict, NotFound
from glossline.pipeline.saves import save as save_module
from glossline.pipeline.workers import worker
from glossline.records.announcing import announcements
from glossline.records.view import view
from tests.simulation.actors.model import Model, Question
from tests.simulation.cloud import WORKERS, Broken, here
from tests.simulation.judges import list_checks
from tests.simulation.judges.items import as_tagged
from tests.simulation.judges.spending import Spending
from tests.simulation.judges.truth import (
    PARAGRAPH,
    Approval,
    Correction,
    Discard,
    Reprocess,
    Truth,
    Undo,
)
from tests.support.memory import answers

ATTEMPTS = 6
MACHINES = ("model", "rule")
Decision = Approval | Correction | Undo


class Written(NamedTuple):
    """Where and when an editor's words, or an entry of memory, were written."""

    key: tuple
    version: int
    invocation: object
    at: float


class Checker:
    def __init__(self):
        self.saves = {}
        self.numbers = count(1)
        """For the services' saves and texts."""
        self.ever_shown = set()
        """What each item is known by, with each language and value that it has rightly shown."""
        self.decided_over = {}
        """By the record and revision that a decision wrote, the truth just before it."""
        self.subscribers = []
        self.edits = {}
        self.remembered = {}
        self.deleted_at = defaultdict(list)
        self.refused_at = {}
        self.retired = defaultdict(list)
        """By record, the skips of cells that left the configuration. A reprocess drops them."""
        self._truths = {}
        self._failures = defaultdict(list)
        self._leases = defaultdict(dict)
        self._errors = defaultdict(set)
        self._slow_readings = defaultdict(set)

    def watch(self, cloud):
        self.cloud, self.model = cloud, Model(cloud, self)
        self.spending = Spending(self)
        self.asking, self.answered = self.spending.asking, self.spending.answered
        cloud.engines = self.model.engine

    @contextmanager
    def listening(self):
        """Two facts that no port shows: which save a write is for, and what a worker has read."""
        record_after, claim = save_module.record_after, worker.Claim

        def saving(services, record, instruction, event_id, lane, queued_at=None, backfill=None):
            save, before = (
                self.saves[instruction.correlation_id],
                self.truth(record.key, record.revision),
            )
            deployment, now = here().process.deployment, self.cloud.clock.moment
            if save.emitted_at and queued_at > save.emitted_at + 1:
                raise Broken("5 late work", f"{save.id} lost its place", record.key)
            arrived_at = now if queued_at is None else queued_at
            getcurrent().saving = save, now, arrived_at
            try:
                edited = record_after(
                    services, record, instruction, event_id, lane, queued_at, backfill
                )
            except Conflict as error:
                if not before.may_be_refused(save, arrived_at):
                    raise Broken("2 nothing is lost", f"{save.id}: {error}", record.key) from None
                save.settled = True
                raise
            except NotFound as error:
                if not (save.parts and before.texts is None and queued_at is None):
                    raise Broken("2 nothing is lost", f"{save.id}: {error}", record.key) from None
                save.settled = True
                raise
            if edited == record:
                if not before.has_noted(save, arrived_at):
                    raise Broken("5 late work", f"{save.id} left no mark on the order", record.key)
                after = before.after_save(save, deployment, record.version, now, arrived_at)
                self._judge(before, after, record)
                save.settled = True
            return edited

        def claiming(record, *more):
            here().claims[record.key] = self.truth(record.key, record.revision), record.version
            return claim(record, *more)

        with (
            patch.object(save_module, "record_after", saving),
            patch.object(worker, "Claim", claiming),
            self.model.judging(),
        ):
            yield

    def truth(self, key, revision=None):
        """What the record ought to hold at a revision, or now."""
        truths = self._truths.setdefault(key, {(0, 0): Truth(key.type)})
        return truths[revision or next(reversed(truths))]

    def truths_since(self, key, version):
        return [truth for revision, truth in self._truths[key].items() if revision[0] >= version]

    def published(self, envelope):
        for subscriber in self.subscribers:
            subscriber(envelope)

    def reaching(self, port):
        if (call := getcurrent().answered) and port != "ledger":
            call.moved_on = True

    def reached(self, port, method, arguments, named):
        if method in ("remember", "remember_unless_taken"):
            written = self.cloud.memory.recall(arguments[0])
            for answer in answers(written):
                self.remembered[answer.text] = here(), self.cloud.clock.moment
            self.spending.remembered(written)
        elif method == "discard":
            self.spending.discarded(arguments[0])
        elif port == "failures" and method == "write":
            refused = [row.key for row in named.get("put", ()) if row.refused]
            self.refused_at.update(dict.fromkeys(refused, self.cloud.clock.moment))

    def model_failed(self, call):
        for question in call.questions:
            for key, _ in self.spending.askers(call, question):
                self._errors[key].add(call.invocation)

    def reading(self, invocation, values):
        self.spending.reading(invocation, values)

    def reading_timed_out(self, call):
        """It is paid for, so it uses an attempt if it leaves its run no time to store anything."""
        for key in call.invocation.claims:
            self._slow_readings[key].add(call.invocation)

    def written(self, old, new):
        invocation, key, before = here(), new.key, self.truth(new.key)
        if new.revision <= next(reversed(self._truths[key])):
            raise Broken("5 late work", f"revision {new.revision} is written twice", key)
        task = invocation.function_name
        if task in WORKERS and task in new.work and new.work[task].lease:
            self._leases[key, task][invocation] = None
        after = self._expected(before, invocation, new)
        if after is not before or new.cells != old.cells:
            after = self._judge(before, after, new, old)
        else:
            self.cloud.note(f"v{new.version} {_progress(new)}", key)
        if after.deleted_in != before.deleted_in:
            self.deleted_at[key].append(self.cloud.clock.moment)
        self._truths[key][new.revision] = after

    def _expected(self, before, invocation, record):
        intent, now = invocation.intent, self.cloud.clock.moment
        if getcurrent().saving:
            save, now, arrived_at = getcurrent().saving
            save.settled = True
            if before.is_late(save, arrived_at):
                raise Broken("5 late work", f"the late save {save.id} was applied", record.key)
            deployment = invocation.process.deployment
            return before.after_save(save, deployment, record.version, now, arrived_at)
        if isinstance(intent, Decision):
            if not _is_as_seen(before, intent):
                why = "an editor decided on what they had not seen"
                raise Broken("5 late work", why, record.key)
            self.decided_over[record.key, record.revision] = before
        if isinstance(intent, Undo):
            return before.after_undo(intent)
        if isinstance(intent, Discard):
            return before.after_discard(intent.cell)
        if isinstance(intent, Approval):
            return before.after_approval(intent)
        if isinstance(intent, Correction):
            question = Question(before.source(intent.cell), intent.cell[1])
            self.edits[intent.value] = (
                question,
                Written(record.key, record.version, invocation, now),
            )
            return before.after_correction(intent)
        return before.after_reprocess(intent, now) if isinstance(intent, Reprocess) else before

    def _judge(self, before, after, record, old=None):
        """Compare a record with what it ought to be. Returns the truth, with what is on show."""
        key, shown, written = record.key, view(record), old is not None
        if written:
            what = getcurrent().saving[0].id if getcurrent().saving else here().intent or ""
            facts = f"{shown['status']} {shown['fields']} {[f['code'] for f in shown['failures']]}"
            self.cloud.note(f"v{record.version} {what} {facts} {_progress(record)}", key)
        shown = list_checks.by_item(shown, after, key)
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
        names = {item.position: name for name, item in after.items.items()}
        for event in announcements(old, record) if written else ():
            for entry in getattr(event, "patch", ()):
                cell = names.get(entry.field, entry.field), entry.language
                value = as_tagged(entry.value)
                if value and entry.owner != "caller":
                    ours = [earlier for earlier in cells[cell].ours if earlier != value]
                    cells[cell] = cells[cell]._replace(ours=(*ours, value))
        after = self._judge_items(before, after.with_cells(cells), shown, record)
        cells = after.cells
        list_checks.check_set_aside(shown, after, key)
        _check_nothing_is_outdated(before, after, shown, key)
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
            self._judge_skips(key, shown)
        return after

    def _judge_items(self, before, truth, shown, record):
        """Returns the truth, with the words that each cell now has."""
        if record.key.type != "recipe":
            return truth
        cells = {}
        for cell, facts in truth.cells.items():
            if item := truth.items.get(cell[0]):
                in_question = list_checks.is_in_question(before, truth, cell)
                list_checks.check_doubt(cell, in_question, on_show(shown, cell)[1], record.key)
                self.ever_shown.add((item.known_by, cell[1], facts.shown[0]))
                words = list_checks.phrases(item.text, facts.shown[0], facts.caller)
                cells[cell] = facts._replace(words=facts.words | words, in_question=in_question)
        truth = truth.with_cells(cells)
        # An answer that is on its way may be kept until its task ends.
        list_checks.check_nothing_is_left(truth, record.updated(work={}), record.key)
        return truth

    def _judge_cell(self, before, after, cell, value, about, record):
        facts, key = after.cells[cell], record.key
        owner = about.get("owner")
        if facts.editor:
            fine = (value, owner) == (facts.editor[0], "editor")
        elif owner == "caller":
            fine = value == facts.caller
        else:
            fine = owner != "editor" and (not facts.caller or (owner and facts.may_outrank))
        if not fine:
            raise Broken("4 people win", f"{cell} shows the {owner}'s {value!r}; {facts}", key)
        _check_staleness(after, cell, about, key)
        # Nothing follows the sources of an extraction that is no longer configured.
        source_changed = before.source(cell) != after.source(cell) and (cell[1] or facts.required)
        is_unchanged = (value, owner) == facts.shown and not source_changed
        facts = _judge_approval(before, after, cell, value, about, key, is_unchanged)
        if is_unchanged:
            return facts
        facts = facts._replace(changed_in=record.version)
        if (value, owner) == facts.shown:
            return facts
        answers = self._origin(key, cell, value, about) if owner in MACHINES else None
        withdrawn = facts.shown[1] in MACHINES and owner not in MACHINES
        if here().function_name in WORKERS and withdrawn:
            if facts.answers == after.source(cell):
                raise Broken("2 nothing is lost", f"{cell} lost a value that was current", key)
        elif here().function_name in WORKERS:
            if answers != after.source(cell) or not before.needs(cell):
                raise Broken("5 late work", f"{cell} took {value!r}, made of {answers!r}", key)
            facts = facts._replace(forced=False, reopened=False, made=value)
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
            earned = self._attempts(key, task, failure["code"]) >= ATTEMPTS
        elif failure["code"] == "empty_source":
            earned = not (truth.texts.get(cell[0]) if task == "translate" else source)
        elif task == "translate":
            earned = any((part, cell[1]) in self.model.spoiled for part in source.split(PARAGRAPH))
        else:
            earned = any((source, asks) in self.model.spoiled for asks in ("extract", "prefilter"))
        self.cloud.tally[f"failed: {failure['code']}"] += 1
        if not earned:
            raise Broken("7 waiting is not failure", f"nothing explains {failure}", key)

    def _judge_skips(self, key, shown):
        """Only a cancel gives work up. A pause or a budget does not."""
        cancelled = [each.id for each in self.cloud.ledger.backfills() if each.cancelled_at]
        for skip in shown.get("skipped", ()):
            if skip["code"] == "not_configured":
                self.retired[key].append(skip)
            if skip["code"] == "cancelled" and skip["reason"].split()[1] not in cancelled:
                raise Broken("7 waiting is not failure", f"nothing explains {skip}", key)

    def _attempts(self, key, task, code):
        """The runs that went wrong. Another record that kills its process costs this one none."""
        strikes = set()
        for invocation in self._leases[key, task]:
            was_too_slow = code == "no_progress" and invocation in self._slow_readings[key]
            if invocation in self._errors[key] or was_too_slow:
                strikes.add(invocation)
            elif invocation.poisoned_by and not self.spending.asked_for(invocation, key):
                continue
            elif _left_its_lease(invocation):
                strikes.add(invocation)
        return len(strikes)


def _is_as_seen(truth, decision):
    if decision.cell[1] and decision.cell[0] not in (truth.texts or {}):
        return False
    if decision.cell not in truth.cells:
        return False
    if isinstance(decision, Undo):
        return truth.source(decision.cell) == decision.source
    if decision.seen.content:
        return truth.content(decision.cell) == decision.seen.content
    return truth.cells[decision.cell].changed_in <= decision.seen.version


def _check_staleness(truth, cell, about, key):
    """A person's translation is not passed off as that of a text which they never saw."""
    facts = truth.cells[cell]
    if not cell[1] or "approved" in about:
        return
    if facts.editor:
        is_stale = facts.written_for != truth.source(cell)
    elif facts.typed_for and about.get("owner") == "caller":
        is_stale = facts.typed_for != truth.source(cell)
    else:
        return
    if is_stale != ("stale" in about):
        raise Broken("readers", f"{cell} is wrong about being stale: {about}", key)


def _judge_approval(before, after, cell, value, about, key, is_unchanged):
    """An approval lasts as long as its value and its source, and only a person ends it sooner."""
    facts, shown = after.cells[cell], "approved" in about
    same_source = before.source(cell) == after.source(cell)
    by_a_person = getcurrent().saving or isinstance(here().intent, Decision)
    if facts.approved and not shown and same_source and (is_unchanged or not by_a_person):
        raise Broken("4 people win", f"{cell} lost its approval", key)
    is_restored = isinstance(here().intent, Undo) and here().intent.cell == cell
    if is_restored and shown != (facts.approved and value == here().intent.earlier.shown[0]):
        raise Broken("4 people win", f"an undo left {cell} with the wrong approval", key)
    if shown and not (facts.approved and (is_unchanged or is_restored)):
        raise Broken("readers", f"nobody approved what {cell} now shows", key)
    if shown and ("doubts" in about or "stale" in about):
        raise Broken("readers", f"{cell} is approved, and still doubted or stale", key)
    return facts._replace(approved=shown)


def _left_its_lease(invocation):
    return invocation.killed or invocation.frozen or invocation.lost_the_table


def on_show(shown, cell):
    """A cell's value in a view, and its provenance."""
    field, language = cell
    value, about = shown["fields"].get(field), shown["provenance"].get(field, {})
    if language:
        return (value or {}).get(language), about.get(language, {})
    return value, about or ({} if value is None else {"owner": "caller"})


def covers(stop, cell):
    """Whether a failure or a skip is about this cell."""
    if cell[1] is None:
        return stop["task"] == "extract"
    here = stop.get("field", cell[0]), stop.get("language", cell[1])
    return stop["task"] == "translate" and here == cell


def _check_nothing_is_outdated(before, after, shown, key):
    """A machine's value for another source may only stay on show while its successor is awaited."""
    for cell, facts in after.cells.items():
        if facts.shown[1] not in MACHINES or facts.answers == after.source(cell):
            continue
        # A translation's failure that names no field may be about any of the record's other cells.
        certain = [failure for failure in shown["failures"] if "field" in failure or not cell[1]]
        failed = any(covers(failure, cell) for failure in certain)
        surfaced = before.cells.get(cell, facts).shown != facts.shown
        if shown["status"] != "pending" or failed or surfaced:
            raise Broken("readers", f"{cell} shows {facts.shown}, made of {facts.answers!r}", key)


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
