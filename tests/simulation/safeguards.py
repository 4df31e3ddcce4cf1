"""Each of the product's safeguards, and how a test switches it off."""

from dataclasses import replace
from typing import NamedTuple

from glossline.client.patches.places import LeafFinder
from glossline.entry import invocation
from glossline.errors import Retry
from glossline.extraction.checks import Checks
from glossline.pipeline import announce, copies, sweep
from glossline.pipeline.saves import ingest, save
from glossline.pipeline.spending import Meter
from glossline.pipeline.workers import calls, extract, translate, worker
from glossline.ports.engine import Message, Request
from glossline.records import announcing, echoes, reopening, settling, work
from glossline.records.cells import Cell
from glossline.records.lists import rearranging, twins
from glossline.records.review import deciding, history
from glossline.records.saves import erasing, ordering, partial, saving
from glossline.records.saves.dependents import fields, texts
from glossline.translation import gate, prompts
from tests.simulation.run import simulate_dependents, simulate_records


class Safeguard(NamedTuple):
    promise: str
    """What the checker must find broken without it."""
    seed: int
    """A seed that has shown it, and so the first one to try."""
    holder: object
    name: str
    without: object
    """Makes the stand-in out of the real thing."""
    story: object = simulate_records
    """The story of a seed that shows it."""

    def switch_off(self, monkeypatch):
        monkeypatch.setattr(self.holder, self.name, self.without(getattr(self.holder, self.name)))


def _becomes(value):
    return lambda _: value


def _returns(value):
    return _becomes(lambda *arguments, **named: value)


def _asking_the_model(send):
    def ask_first(services, requests):
        system, user = prompts.write_request(
            prompts.Question("en", (prompts.AskedText("A", "Hi", ("de",)),)), {}
        )
        request = Request("translate", system, (Message("user", user),), prompts.SCHEMA, 100)
        services.engine("label", "translate").ask(request)
        send(services, requests)

    return ask_first


def _ignoring_approvals(reprocess):
    def without_approvals(record, *more):
        cells = {slot: cell._replace(approval=None) for slot, cell in record.cells.items()}
        return reprocess(record.with_cells(cells), *more)

    return without_approvals


def _any_ticket(accept):
    return lambda record, results, type_config: accept(
        record,
        {
            s: r._replace(input_version=record.cells[s].input_version)
            for s, r in results.items()
            if s in record.cells
        },
        type_config,
    )


def _no_author(accept):
    def anonymous(result):
        named = hasattr(result.outcome, "author")
        return result._replace(outcome=replace(result.outcome, author=None)) if named else result

    return lambda record, results, type_config: accept(
        record, {s: anonymous(r) for s, r in results.items()}, type_config
    )


def _every_setback_counts(set_back):
    return lambda record, task, error, *more: set_back(record, task, Retry(error.code, ""), *more)


def _dropping_unsent(flush):
    def once(meter):
        flush(meter)
        meter._unsent.clear()

    return once


def _no_nulls(patches):
    return lambda *arguments: {
        event: [entry for entry in entries if entry["value"] is not None]
        for event, entries in patches(*arguments).items()
    }


def _all_finished(announce_group):
    def unchecked(services, group):
        announce_group(services, group)
        return len(group)

    return unchecked


def _keeping_nothing(claim):
    return type("Forgetful", (claim,), {"wasted": False, "keep_draft": lambda *_: True})


def _erasing(**lost):
    return lambda erase: lambda *arguments: replace(erase(*arguments), **lost)


def _ignoring_versions(in_order):
    return lambda record, *more: in_order(replace(record, source_version=None), *more)


def _keeping_outdated(settled):
    return lambda cell, before: settled(cell, before)._replace(machine=cell.machine)


def _keeping_translations(lasting_cells):
    def keeping(record):
        return {slot: record.cells[slot] for slot in lasting_cells(record)}

    return keeping


def _dropping_corrections(emptied):
    return lambda cell: emptied(cell)._replace(set_aside=None)


def _matching_by_position(match):
    """A new leaf takes the place, and the values, of one that has gone from its position."""

    def guess(old, removed, new):
        ids = match(old, removed, new)
        left = {leaf.path: field for field, leaf in old.leaves.items() if field not in ids.values()}
        return {
            field: id if id in old.leaves else left.get(new.leaves[field].path, id)
            for field, id in ids.items()
        }

    return guess


def _none_returning(match):
    return lambda old, removed, new: match(old, {}, new)


def _keeping_history(remaining_cells):
    def with_history(record, flat):
        cells = remaining_cells(record, flat)
        return {s: cell._replace(history=record.cells[s].history) for s, cell in cells.items()}

    return with_history


def _by_position(cell_meant):
    return lambda record, name, language, item=None: cell_meant(record, name, language)


def _never_overtaken(in_order):
    return lambda *arguments: (in_order(*arguments)[0], frozenset())


def _first_namesake(places, leaf):
    return next(iter(places.namesakes(leaf)), None)


SAFEGUARDS = {
    "a save calls no model": Safeguard("1", 0, save, "send_requests", _asking_the_model),
    "the sweep requests overdue work": Safeguard("2", 6, sweep, "_send", _returns(None)),
    "a batch names its failed messages": Safeguard(
        "2", 17, invocation, "_failed", _returns({"batchItemFailures": []})
    ),
    "attempts are bounded": Safeguard("2", 38, work, "MAX_ATTEMPTS", _becomes(10**6)),
    "translations pass the gate": Safeguard("3", 7, gate, "check", _returns([])),
    "extracted rows are checked": Safeguard("3", 53, Checks, "findings", _returns([])),
    "an editor outranks the model": Safeguard(
        "4",
        2,
        Cell,
        "held",
        lambda held: property(lambda c: c.machine if c.editor and c.machine else held.fget(c)),
    ),
    "a caller outranks the model": Safeguard(
        "4", 71, Cell, "held", _becomes(property(lambda c: c.editor or c.machine or c.caller))
    ),
    "an echo is recognised": Safeguard(
        "4",
        2,
        Cell,
        "announced",
        _becomes(lambda cell, version: cell._replace(announced_in=version)),
    ),
    "an answer needs its question to be open still": Safeguard("5", 2, work, "accept", _any_ticket),
    "an editor must have seen the cell": Safeguard("5", 3, deciding, "_check_seen", _returns(None)),
    "an approved value is not redone": Safeguard(
        "4", 44, reopening, "reprocess", _ignoring_approvals
    ),
    "an approval ends with its value or source": Safeguard(
        "readers", 28, Cell, "approved", _becomes(property(lambda cell: cell.approval))
    ),
    "a lease keeps a second worker away": Safeguard("6", 1, work, "busy_until", _returns(None)),
    "a forced save is obeyed once": Safeguard(
        "6",
        36,
        saving,
        "force",
        lambda force: lambda record, *a: force(replace(record, forces=()), *a),
    ),
    "translations are remembered": Safeguard(
        "6", 2, translate._TranslationRun, "_remember", _returns(None)
    ),
    "an interrupted extraction keeps its answers": Safeguard(
        "6", 19, extract.PaidAnswers, "_keep", _returns(None)
    ),
    "waiting uses no attempt": Safeguard("7", 3, work, "set_back", _every_setback_counts),
    "a suspect record runs alone": Safeguard("7", 38, work, "is_suspect", _returns(False)),
    "a value names its model": Safeguard("8", 1, work, "accept", _no_author),
    "a count that the ledger refused is sent again": Safeguard(
        "8", 9, Meter, "flush", _dropping_unsent
    ),
    "every entry of PutEvents is checked": Safeguard(
        "consumer", 44, announce, "_announce_group", _all_finished
    ),
    "a value that vanishes is announced": Safeguard(
        "consumer", 0, announcing, "patch_entries", _no_nulls
    ),
    "the stream keeps the failure table": Safeguard(
        "failure table", 0, announce, "_project_failures", _returns(None)
    ),
    "a run that pays and keeps nothing uses an attempt": Safeguard(
        "spending", 205, worker, "Claim", _keeping_nothing
    ),
    "a call's timeout grows with its answer": Safeguard(
        "7", 90, calls, "_TOKENS_A_SECOND", _becomes(10**9)
    ),
    "a call that times out is counted": Safeguard("8", 12, calls, "Unanswered", _becomes(KeyError)),
    "a lower version is refused": Safeguard("5", 1, ordering, "in_order", _ignoring_versions),
    "an event keeps its place": Safeguard("5", 2, ingest, "_arrival", _becomes(lambda _, at: at)),
    "a tombstone keeps its source version": Safeguard(
        "5", 35, erasing, "erase", _erasing(source_version=None)
    ),
    "a tombstone keeps its time of arrival": Safeguard(
        "5", 0, erasing, "erase", _erasing(arrived_at=0, unversioned_at=0)
    ),
    "a tombstone keeps the digests of echoes": Safeguard(
        "4", 4, erasing, "erase", _erasing(cells={})
    ),
    "a respelt echo is recognised": Safeguard("4", 16, echoes, "_markup", _becomes(str)),
    "a correction outlives its source": Safeguard("4", 0, Cell, "emptied", _dropping_corrections),
    "an outdated value is withdrawn": Safeguard(
        "readers", 22, Cell, "without_what_has_ended", _keeping_outdated
    ),
    "a copy goes with its correction": Safeguard(
        "readers", 26, copies, "_check_copiers", _returns(None)
    ),
    "what upstream lacks is sent again": Safeguard(
        "consumer", 188, saving, "_must_be_sent_again", _returns(False)
    ),
    "the stream erases what a delete missed": Safeguard(
        "erasure", 12, announce, "erase_traces", _returns(None)
    ),
    "a reworded item is a new item": Safeguard(
        "4", 15, rearranging, "match", _matching_by_position
    ),
    "twins are told apart by their other members": Safeguard(
        "4", 59, twins.LeafTree, "members", _returns("")
    ),
    "a correction returns with its item": Safeguard(
        "4", 165, rearranging, "match", _none_returning
    ),
    "a set-aside correction says which item it is for": Safeguard(
        "4", 14, rearranging, "_removed_leaves", _returns({})
    ),
    "a removed item's history goes": Safeguard(
        "erasure", 2, rearranging, "_remaining_cells", _keeping_history
    ),
    "an echo is recognised in another item": Safeguard(
        "4", 2, rearranging, "_shared_echoes", _returns({})
    ),
    "a translation left on a reworded item is stale": Safeguard(
        "readers", 33, saving, "with_left_over_translations_stale", _becomes(lambda old, new: new)
    ),
    "a new item is doubted while a correction is set aside": Safeguard(
        "readers", 0, settling, "with_new_items_doubted", _returns({})
    ),
    "a new item's old translations are withdrawn": Safeguard(
        "consumer", 416, rearranging, "_cells_to_clear", _returns({})
    ),
    "a leaf whose twins change is announced again": Safeguard(
        "consumer", 49, settling, "found_differently", _returns(set())
    ),
    "a patch finds the right twin": Safeguard(
        "consumer", 4, LeafFinder, "find", _becomes(_first_namesake)
    ),
    "a decision follows its item": Safeguard("4", 38, deciding, "cell_meant", _by_position),
    "a late save leaves a newer list alone": Safeguard(
        "5", 59, partial, "in_order", _never_overtaken
    ),
    "an undo brings back the earlier correction": Safeguard(
        "4", 35, history, "_correction", _returns(None)
    ),
    "a translation goes with the extracted text that it was made from": Safeguard(
        "9", 0, texts, "_lasting_cells", _keeping_translations, simulate_dependents
    ),
    "a field is redone when the one that it depends on changes": Safeguard(
        "9",
        0,
        fields,
        "_with_upstream_hashed",
        _becomes(lambda old, new, *more: new),
        simulate_dependents,
    ),
}
