"""Editors and operators."""

from functools import partial
from itertools import count
from typing import NamedTuple

from glossline.pipeline.backfills import BackfillFeed
from glossline.pipeline.budgets import Limit, Scope
from glossline.pipeline.operations import (
    backfills,
    corrections,
    failures,
    replay,
    reprocess,
    review,
)
from glossline.pipeline.operations.corrections import Action
from glossline.pipeline.operations.queries import Walk
from glossline.ports.messaging import DEAD_LETTER_QUEUES
from glossline.records.reopening import Selection
from glossline.records.review.deciding import Shown
from glossline.records.view import view
from tests.simulation.actors.clients import some_cell
from tests.simulation.actors.model import PLACEHOLDER, word
from tests.simulation.cloud import Broken
from tests.simulation.deployments import DEPLOYMENTS, TRANSLATED
from tests.simulation.judges.items import BOLD, END_BOLD
from tests.simulation.judges.list_checks import as_listed, listed
from tests.simulation.judges.truth import (
    PARAGRAPH,
    Approval,
    Correction,
    Discard,
    Reprocess,
    Seen,
    Undo,
)


class _Made(NamedTuple):
    """A decision that was stored: its number in the cell's history, and how to undo it."""

    cell: tuple
    change: int
    undo: object


class Staff:
    def __init__(self, cloud, checker, clients):
        self.cloud, self.checker, self._clients = cloud, checker, clients
        self.random = cloud.random
        self._numbers = count()

    def correct(self, key, cell=None):
        truth = self.checker.truth(key)
        if cell := cell or some_cell(self.random, key, truth.texts or {}, truth.items):
            parts = (truth.source(cell) or "").split(PARAGRAPH) if cell[1] else [""]
            value = PARAGRAPH.join(self._better(part) for part in parts)
            value = None if self.random.random() < 0.1 else value
            return self._decide(key, cell, Action.CORRECT, partial(Correction, cell, value), value)
        return None

    def _better(self, source):
        value = f"Besser {word(next(self._numbers))} für {PLACEHOLDER}."
        return f"{value} {BOLD}Nun{END_BOLD}" if BOLD in source else value

    def release(self, key):
        if cells := [cell for cell, facts in self.checker.truth(key).cells.items() if facts.editor]:
            cell = self.random.choice(cells)
            intent = partial(Correction, cell, None, release=True)
            return self._decide(key, cell, Action.RELEASE, intent)
        return None

    def approve(self, key, action=Action.APPROVE):
        if cell := self._to_review(key, action):
            intent = partial(Approval, cell, given=action is Action.APPROVE)
            return self._decide(key, cell, action, intent)
        return None

    def _to_review(self, key, action):
        """Some cell that shows a value, or is approved. The reviewer waits a little for one."""
        for pause in (2, 10, 60, 300):
            cells = self.checker.truth(key).cells.items()
            if found := [
                c for c, f in cells if (f.shown[1] if action is Action.APPROVE else f.approved)
            ]:
                return self.random.choice(found)
            self.cloud.clock.sleep(pause)
        return None

    def unapprove(self, key):
        return self.approve(key, Action.UNAPPROVE)

    def decide_and_undo(self, key):
        """Make a decision, perhaps correct the same cell after it, and take them back in turn."""
        first = self.random.choice((self.correct, self.correct, self.approve, self.release))(key)
        made = [first]
        if first and self.random.random() < 0.5:
            made.insert(0, self.correct(key, first.cell))
        self.cloud.clock.sleep(self.random.choice((0, 0, 5)))
        for cell, change, undo in filter(None, made):
            self._decide(key, cell, Action.UNDO, undo, change=change)

    def _decide(self, key, cell, action, intent, value=None, **more):
        """Look at a cell, think, and send a decision. Returns what is needed to undo it."""
        record, truth = self.cloud.records.get(key), self.checker.truth(key)
        if not (looked_at := self._look(record, truth, cell)):
            return None
        if action is Action.UNDO or self.random.random() < 0.8:
            seen = Shown(**looked_at.shown.model_dump())
            intent = intent(Seen(record.version, truth.content(cell)))
        else:
            seen = record.version
            intent = intent(Seen(record.version, None))
        self.cloud.clock.sleep(self.random.choice((0, 0, 3)))
        edit = corrections.Edit(key, looked_at.field, cell[1], "ed", seen, action, value, **more)
        done = self._clients.insist("operate", lambda s, _: corrections.apply_one(s, edit), intent)
        if isinstance(done, Exception):
            self.cloud.tally[f"{action}: {done.code}"] += 1
            self._check_refusal(key, intent, done)
            return None
        self.cloud.tally[f"{action}: stored"] += 1
        if not _is_stored(intent, self.checker.truth(key, done.stored.revision).cells.get(cell)):
            raise Broken("2 nothing is lost", f"{intent} was not stored", key)
        if not done.change:
            return None
        before = self.checker.decided_over[key, done.stored.revision]
        undo = partial(Undo, cell, source=before.source(cell), earlier=before.cells[cell])
        return _Made(cell, done.change, undo)

    def _look(self, record, truth, cell):
        """The cell as the review page shows it, if it is there."""
        position = truth.items[cell[0]].position if cell[0] in truth.items else cell[0]
        slot = record.find(record.named(position), cell[1])
        if slot is None or cell not in truth.cells or cell[0] in truth.gone:
            return None
        return review.cell_view(record, slot, self.cloud.deployment.config.type(record.key.type))

    def _check_refusal(self, key, decision, error):
        """A decision that says what was shown is not refused because its item has only moved."""
        seen, cell = decision.seen, decision.cell
        if seen.content and error.code == "changed":
            since = self.checker.truths_since(key, seen.version)
            is_there = (cell[0] not in t.gone and cell in t.cells for t in since)
            if all(is_there) and all(t.content(cell) == seen.content for t in since):
                raise Broken("4 people win", f"{decision} was refused: {error}", key)

    def discard(self, key):
        if entries := self._set_aside(key):
            truth = self.checker.truth(key)
            entry = self.random.choice(entries)
            aside = (cell for cell, facts in truth.cells.items() if facts.aside)
            cell = next(cell for cell in aside if as_listed(truth, cell) == listed(entry))
            self.cloud.clock.sleep(self.random.choice((0, 0, 3)))
            done = self._clients.insist(
                "operate",
                lambda services, _: corrections.release_set_aside(services, key, entry["id"]),
                Discard(cell),
            )
            self.cloud.tally["discard: stored"] += not isinstance(done, Exception)

    def _set_aside(self, key):
        """The corrections that are set aside. The editor waits a little for one."""
        for pause in (1, 5, 20, 300):
            entries = view(self.cloud.records.get(key)).get("set_aside", ())
            # Null corrections of twins look alike, so nobody could say which of them they meant.
            if entries := [entry for entry in entries if entry["value"]]:
                return entries
            self.cloud.clock.sleep(pause)
        return []

    def retry(self, key):
        wanted = failures.FailureFilter(*self.random.choice(((), key)))
        self._page_through(lambda services, cursor, _: failures.retry(services, wanted, cursor))

    def reprocess(self, key):
        field = self.random.choice((None, *TRANSLATED[key.type]))
        choice = Reprocess(field, self.random.choice((None, "de")), self.random.random() < 0.3)
        selection = Selection(**choice._asdict())

        backfill = BackfillFeed(self.cloud.new_id(), "reprocess", key.type, self.cloud.clock.moment)

        def page(services, after, deadline):
            walk = Walk(services, deadline, key.type, after)
            reprocess.reprocess(walk, selection, backfill, dry_run=False)
            return [walk.after]

        self._page_through(page, choice)

    def steer(self, key):
        """Pause, resume or cancel a backfill, which is often one that has only just begun."""
        if self.random.random() < 0.5:
            self.reprocess(key)
        if known := self.cloud.ledger.backfills():
            self.cloud.clock.sleep(self.random.choice((0, 30, 61, 70)))
            action = self.random.choice(("pause", "pause", "resume", "cancel", "cancel"))
            self._steer(action, self.random.choice(known[-2:]).id)

    def resume_all(self):
        for each in self.cloud.ledger.backfills():
            if each.paused_at and not each.cancelled_at:
                self._steer("resume", each.id)

    def _steer(self, action, backfill):
        def call(services, deadline):
            more = [deadline] if action == "cancel" else []
            return getattr(backfills, action)(services, backfill, *more)

        self.cloud.tally[action] += 1
        self.cloud.note(f"{action} {backfill}")
        self._clients.insist("operate", call)

    def set_budget(self, key):
        """It is spent after a few calls, if it is not already."""
        scope = Scope(*self.random.choice(((), (key.type,), (None, "default"))))
        limit = Limit(
            scope, self.random.choice(("daily", "monthly")), self.random.choice((0.01, 1, 5))
        )
        self.cloud.limits = [limit]
        self.cloud.note(f"deployed {limit}")

    def reannounce(self, _):
        types = list(TRANSLATED)
        self._page_through(
            lambda services, at, deadline: replay.reannounce_page(services, deadline, types, at)
        )

    def redrive(self, _):
        for consumer in DEAD_LETTER_QUEUES:
            if self.cloud.queues.depth(f"{consumer}-dlq"):
                self.cloud.tally[f"redrive {consumer}"] += 1
                self._page_through(
                    lambda services, cursor, deadline, consumer=consumer: replay.redrive(
                        services, consumer, 10, cursor, deadline
                    )
                )

    def deploy(self, _):
        self.cloud.deployment = self.random.choice(DEPLOYMENTS)
        self.cloud.note(f"deployed {self.cloud.deployment}")

    def _page_through(self, page, intent=None):
        cursor = None
        while True:
            result = self._clients.insist("operate", lambda s, d, at=cursor: page(s, at, d), intent)
            if isinstance(result, Exception) or (cursor := result[-1]) is None:
                return


def _is_stored(decision, facts):
    if facts is None:
        return False
    if isinstance(decision, Approval):
        return facts.approved == decision.given
    if isinstance(decision, Undo):
        return facts.editor == decision.earlier.editor
    return facts.editor == (() if decision.release else (decision.value,))
