"""Editors and operators."""

from itertools import count

from glossline.pipeline.backfills import Feed
from glossline.pipeline.budgets import Limit, Scope
from glossline.pipeline.operations import backfills, corrections, failures, replay, reprocess
from glossline.pipeline.operations.corrections import Action
from glossline.pipeline.operations.queries import Walk
from glossline.ports.messaging import DEAD_LETTER_QUEUES
from glossline.records.reopening import Selection
from tests.simulation.clients import some_cell
from tests.simulation.cloud import Broken
from tests.simulation.deployments import DEPLOYMENTS, TRANSLATED
from tests.simulation.model import PLACEHOLDER, word
from tests.simulation.truth import PARAGRAPH, Approval, Correction, Reprocess


class Staff:
    def __init__(self, cloud, checker, clients):
        self.cloud, self.checker, self._clients = cloud, checker, clients
        self.random = cloud.random
        self._numbers = count()

    def correct(self, key):
        truth = self.checker.truth(key)
        if cell := some_cell(self.random, key, truth.texts or {}):
            parts = (truth.source(cell) or "").split(PARAGRAPH) if cell[1] else [""]
            value = PARAGRAPH.join(
                f"Besser {word(next(self._numbers))} für {PLACEHOLDER}." for _ in parts
            )
            self._submit(key, cell, None if self.random.random() < 0.1 else value)

    def release(self, key):
        if cells := [cell for cell, facts in self.checker.truth(key).cells.items() if facts.editor]:
            self._submit(key, self.random.choice(cells), None, release=True)

    def _submit(self, key, cell, value, release=False):
        seen = self.cloud.records.get(key).version
        self.cloud.clock.sleep(self.random.choice((0, 0, 3)))
        edit = corrections.Edit(
            key, *cell, "editor", seen, Action.RELEASE if release else Action.CORRECT, value
        )

        def submit(services, _):
            return corrections.apply_one(services, edit).stored

        record = self._clients.insist("operate", submit, Correction(cell, value, seen, release))
        if not isinstance(record, Exception):
            facts = self.checker.truth(key, record.revision).cells[cell]
            if facts.editor != (() if release else (value,)):
                raise Broken("2 nothing is lost", f"the edit of {cell} was not stored", key)

    def approve(self, key, action=Action.APPROVE):
        if cell := self._to_review(key, action):
            seen = self.cloud.records.get(key).version
            self.cloud.clock.sleep(self.random.choice((0, 0, 3)))
            edit = corrections.Edit(key, *cell, "editor", seen, action)
            intent = Approval(cell, seen, given=action is Action.APPROVE)
            done = self._clients.insist(
                "operate", lambda s, _: corrections.apply_one(s, edit), intent
            )
            if not isinstance(done, Exception):
                self.cloud.tally[f"{action}: stored"] += 1
                facts = self.checker.truth(key, done.stored.revision).cells[cell]
                if facts.approved != intent.given:
                    raise Broken("2 nothing is lost", f"{intent} was not stored", key)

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
        self.approve(key, Action.UNAPPROVE)

    def retry(self, key):
        wanted = failures.FailureFilter(*self.random.choice(((), key)))
        self._page_through(lambda services, cursor, _: failures.retry(services, wanted, cursor))

    def reprocess(self, key):
        field = self.random.choice((None, *TRANSLATED[key.type]))
        choice = Reprocess(field, self.random.choice((None, "de")), self.random.random() < 0.3)
        selection = Selection(**choice._asdict())

        backfill = Feed(self.cloud.new_id(), "reprocess", key.type, self.cloud.clock.moment)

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
