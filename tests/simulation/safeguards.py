"""Each of the product's safeguards, and how a test switches it off."""

from dataclasses import replace
from typing import NamedTuple

from glossline.entry import invocation
from glossline.errors import Retry
from glossline.extraction.checks import Checks
from glossline.pipeline import announce, sweep
from glossline.pipeline.saves import save
from glossline.pipeline.spending import Meter
from glossline.pipeline.workers import claims, translate, worker
from glossline.ports.engine import Message, Request
from glossline.records import announcing, editing, saving, work
from glossline.records.cells import Cell
from glossline.translation import gate, prompts
from tests.support.fakes import FakeLedger, FakeRecords


class Safeguard(NamedTuple):
    promise: str
    """What the checker must find broken without it."""
    seed: int
    """A seed that has shown it, and so the first one to try."""
    holder: object
    name: str
    without: object
    """Makes the stand-in out of the real thing."""

    def switch_off(self, monkeypatch):
        monkeypatch.setattr(self.holder, self.name, self.without(getattr(self.holder, self.name)))


def _becomes(value):
    return lambda _: value


def _returns(value):
    return _becomes(lambda *arguments, **named: value)


def _asking_the_model(send):
    def ask_first(services, requests):
        system, user = prompts.write_request(
            prompts.Question("en", (prompts.Item("A", "Hi", ("de",)),)), {}
        )
        request = Request("translate", system, (Message("user", user),), prompts.SCHEMA, 100)
        services.engine("label", "translate").ask(request)
        send(services, requests)

    return ask_first


def _any_ticket(accept):
    return lambda record, results: accept(
        record,
        {
            s: r._replace(input_version=record.cells[s].input_version)
            for s, r in results.items()
            if s in record.cells
        },
    )


def _no_author(accept):
    def anonymous(result):
        named = hasattr(result.outcome, "author")
        return result._replace(outcome=replace(result.outcome, author=None)) if named else result

    return lambda record, results: accept(record, {s: anonymous(r) for s, r in results.items()})


def _every_setback_counts(set_back):
    return lambda record, task, error, *more: set_back(record, task, Retry(error.code, ""), *more)


def _dropping_unsent(flush):
    def once(meter):
        flush(meter)
        meter._unsent = []

    return once


def _no_nulls(patches):
    return lambda old, new: {
        event: [entry for entry in entries if entry["value"] is not None]
        for event, entries in patches(old, new).items()
    }


def _all_finished(announce_group):
    def unchecked(services, group):
        announce_group(services, group)
        return len(group)

    return unchecked


def _forgetting(finish):
    def forgetful(batch, claim):
        claim.remembered.clear()
        finish(batch, claim)

    return forgetful


SAFEGUARDS = {
    "a save calls no model": Safeguard("1", 0, save, "send_requests", _asking_the_model),
    "the sweep requests overdue work": Safeguard("2", 9, sweep, "_choose", _returns({})),
    "a batch names its failed messages": Safeguard(
        "2", 35, invocation, "_failed", _returns({"batchItemFailures": []})
    ),
    "attempts are bounded": Safeguard("2", 26, work, "MAX_ATTEMPTS", _becomes(10**6)),
    "translations pass the gate": Safeguard("3", 8, gate, "check", _returns([])),
    "extracted rows are checked": Safeguard("3", 27, Checks, "findings", _returns([])),
    "an editor outranks the model": Safeguard(
        "4",
        6,
        Cell,
        "held",
        lambda held: property(lambda c: c.machine if c.editor and c.machine else held.fget(c)),
    ),
    "a caller outranks the model": Safeguard(
        "4", 25, Cell, "held", _becomes(property(lambda c: c.editor or c.machine or c.caller))
    ),
    "an echo is recognised": Safeguard(
        "4",
        18,
        Cell,
        "announced",
        _becomes(lambda cell, version: replace(cell, announced_in=version)),
    ),
    "a write needs the version that was read": Safeguard(
        "5",
        1,
        FakeRecords,
        "put",
        lambda put: lambda self, _, new: put(self, self.get(new.key), new),
    ),
    "a late save is refused": Safeguard("5", 1, saving, "_check_order", _returns(None)),
    "a redelivered event keeps its place": Safeguard(
        "5", 0, saving, "arrive", _becomes(lambda record, queued_at: record)
    ),
    "a tombstone keeps its source version": Safeguard(
        "5", 11, saving, "erase", lambda erase: lambda *a: replace(erase(*a), source_version=None)
    ),
    "an answer needs its question to be open still": Safeguard("5", 2, work, "accept", _any_ticket),
    "an editor must have seen the cell": Safeguard("5", 16, editing, "_check_seen", _returns(None)),
    "a lease keeps a second worker away": Safeguard("6", 16, work, "busy_until", _returns(None)),
    "a forced save is obeyed once": Safeguard(
        "6",
        24,
        saving,
        "force",
        lambda force: lambda record, *a: force(replace(record, forces=()), *a),
    ),
    "translations are remembered": Safeguard("6", 25, translate._Run, "_remember", _returns(None)),
    "an interrupted extraction keeps its answers": Safeguard(
        "6", 3, claims, "_DRAFT_BYTES", _becomes(0)
    ),
    "the commit is retried, not the call": Safeguard("6", 3, worker, "_COMMIT_TRIES", _becomes(1)),
    "waiting uses no attempt": Safeguard("7", 1, work, "set_back", _every_setback_counts),
    "a suspect record runs alone": Safeguard("7", 178, work, "is_suspect", _returns(False)),
    "a value names its model": Safeguard("8", 0, work, "accept", _no_author),
    "a count that the ledger refused is sent again": Safeguard(
        "8", 19, Meter, "flush", _dropping_unsent
    ),
    "a count that is sent again adds nothing": Safeguard(
        "8", 6, FakeLedger, "add", lambda add: lambda self, *a: add(self, *a[:2], object())
    ),
    "every entry of PutEvents is checked": Safeguard(
        "consumer", 65, announce, "_announce_group", _all_finished
    ),
    "a value that vanishes is announced": Safeguard(
        "consumer", 8, announcing, "_patches", _no_nulls
    ),
    "the stream keeps the failure table": Safeguard(
        "failure table", 1, announce, "_project_failures", _returns(None)
    ),
    "the stream erases what a delete missed": Safeguard(
        "erasure", 147, announce, "erase_traces", _returns(None)
    ),
    "a worker takes back what it remembered of a deleted record": Safeguard(
        "erasure", 50, worker._Batch, "_finish", _forgetting
    ),
}
