"""A live worker has little memory, so it passes large records to the bulk queue's worker."""

import json
from dataclasses import replace

import pytest

from glossline.pipeline.services import Deadline
from glossline.pipeline.workers.translate import Translation
from glossline.pipeline.workers.worker import work_on
from glossline.ports.messaging import Delivery
from glossline.records import capacity
from tests.support.stack import Crash, label

LONG = "The basket is full. " * 60


@pytest.fixture(autouse=True)
def _lower_the_limit(monkeypatch):
    monkeypatch.setitem(capacity.SMALL_LOAD, "translate", 2_000)


def work_small(stack, *ids, lane="live", **changes):
    """Returns the ids that the worker hands back to its queue."""
    services = replace(stack.services, is_small=True, **changes)
    details = ({"service": None, "type": "label", "id": id, "lane": lane} for id in ids)
    deliveries = [Delivery(d["id"], json.dumps({"detail": d})) for d in details]
    deadline = Deadline.after(300, services.runtime)
    return [each.id for each in work_on(services, Translation(services), deadline, deliveries)]


def statuses(stack, ids):
    return [stack.record(id=id)["status"] for id in ids]


def passed_on(stack):
    return [detail["id"] for _, detail in stack.published if detail.get("lane") == "bulk"]


def test_a_large_record_is_finished_from_the_bulk_queue_and_its_neighbour_at_once(stack):
    stack.save(label(LONG, id="0"))
    stack.save(label("Basket", id="1"))
    stack.published.clear()
    assert work_small(stack, "0", "1") == []
    assert (statuses(stack, "01"), passed_on(stack)) == (["pending", "done"], ["0"])
    assert work_small(stack, "0", lane="bulk") == []
    assert (statuses(stack, "01"), passed_on(stack)) == (["done", "done"], ["0"])


def test_a_record_that_is_large_or_in_many_languages_never_reaches_it(stack, monkeypatch):
    monkeypatch.setitem(capacity.SMALL_LANGUAGES, "translate", 3)
    stack.save(label(LONG, id="long", languages=["de"]))
    stack.save(label("Basket", id="many", languages=["de", "fr", "pl"]))
    stack.save(label("Basket", id="few", languages=["de", "fr"]))
    assert passed_on(stack) == ["long", "many"]
    stack.step()
    assert statuses(stack, ["long", "many", "few"]) == ["done"] * 3


def test_a_warm_worker_takes_on_only_so_many_languages(stack, monkeypatch):
    monkeypatch.setitem(capacity.SMALL_LANGUAGES, "translate", 3)
    for id, languages in enumerate((["de"], ["fr"], ["pl"], ["fr", "de"])):
        stack.save(label(f"Basket {id}", id=str(id), languages=languages))
        work_small(stack, str(id))
    assert (statuses(stack, "0123"), passed_on(stack)) == (
        ["done", "done", "pending", "done"],
        ["2"],
    )
    assert stack.services.languages_met == {"en", "de", "fr"}


def test_a_detected_language_counts_too(stack, monkeypatch):
    monkeypatch.setitem(capacity.SMALL_LANGUAGES, "translate", 2)
    text = "Der Warenkorb ist voll, und die Bestellung wird morgen früh an Sie verschickt."
    for id in "01":
        stack.save(label(f"{text} {id}", id=id, base_language="auto", languages=["fr"]))
        work_small(stack, id)
    assert (stack.services.languages_met, passed_on(stack)) == ({"de", "fr"}, ["1"])


def test_a_record_whose_worker_died_is_passed_on(stack):
    stack.save(label("Basket"))
    stack.model.next(Crash())
    with pytest.raises(Crash):
        work_small(stack, "1")
    stack.clock.sleep(400)
    assert work_small(stack, "1") == []
    assert passed_on(stack) == ["1"]


def test_the_message_is_kept_if_the_bus_does_not_take_the_new_request(stack):
    class DeafBus:
        def publish(self, events):
            return events

    stack.save(label(LONG))
    assert work_small(stack, "1", bus=DeafBus()) == ["1"]


def test_records_that_do_not_fit_together_take_turns(stack):
    for id in "012":
        stack.save(label(f"Shelf {id}. " + "The basket is full. " * 20, id=id))
    leased = []

    def count_leases(request, answer):
        works = (stack.stored(id=id).work.get("translate") for id in "012")
        leased.append(sum(bool(work and work.lease) for work in works))

    stack.model.always = count_leases
    work_small(stack, "0", "1", "2")
    assert statuses(stack, "012") == ["done"] * 3
    assert max(leased) == 1
