"""Which of two saves or deletes wins."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.stack import label, refusal

DELETE = {"type": "label", "id": "1"}


def reset_order(stack):
    return stack.raw("DELETE", "/order/{type}/{id}", type="label", id="1")


def test_a_waiting_event_does_not_undo_a_later_delete_that_has_no_version(stack):
    stack.fill(label("Basket", source_version=7))
    stack.submit(label("Private", source_version=8))
    stack.clock.sleep(60)
    stack.delete()
    stack.drain()
    assert refusal(stack.record) == (404, "not_found")
    assert "Private" not in stack.everything_stored()


@pytest.mark.parametrize("versions", [(None, None), (3, 3), (4, None), (None, 3)], ids=str)
def test_a_save_that_changes_nothing_still_beats_an_event_that_came_before_it(stack, versions):
    stack.fill(label("A", source_version=3))
    version = stack.record()["version"]
    stack.submit(label("B", source_version=versions[0]))
    stack.clock.sleep(60)
    stack.save(label("A", source_version=versions[1]))
    stack.drain()
    assert (stack.texts()["en"], stack.record()["version"], stack.failures()) == ("A", version, [])


def test_a_higher_version_wins_although_it_arrived_first(stack):
    stack.submit(label("Newer", source_version=8))
    stack.clock.sleep(60)
    stack.fill(label("Older", source_version=7))
    assert stack.texts()["en"] == "Newer"


def test_a_repeated_delete_beats_an_event_that_came_before_it(stack):
    stack.delete()
    stack.submit(label("Private"))
    stack.clock.sleep(60)
    stack.delete()
    stack.drain()
    assert stack.stored().deleted


@pytest.mark.parametrize(("age", "deleted"), [(600, True), (3 * 86_400, False)])
def test_an_event_that_the_bus_delivers_late_keeps_the_place_it_had_on_the_bus(stack, age, deleted):
    """A time from days ago cannot be the bus's own, so it says nothing about arrival."""
    stack.delete()
    time = datetime.fromtimestamp(int(stack.clock.now() - age), UTC).isoformat()
    event = {"id": "e", "time": time, "detail-type": "RecordSubmitted", "detail": label("Basket")}
    stack.clock.sleep(1)
    stack.services.queues.send("ingest", [json.dumps(event)])
    stack.drain()
    assert stack.stored().deleted is deleted


def test_versions_that_start_again_after_a_delete_are_reported_and_can_be_reset(stack):
    stack.fill(label("Old", source_version=7))
    stack.delete()
    for version in (1, 2):
        stack.submit(label("Reborn", source_version=version))
    stack.drain()
    [row] = stack.failures()
    assert (row["task"], row["code"], row["candidate"]) == ("save", "outdated", None)
    assert [event["code"] for event in stack.events("RecordRejected")] == ["outdated"] * 2
    assert reset_order(stack)[0] == 200
    stack.submit(label("Reborn", source_version=2))
    stack.drain()
    assert (stack.texts()["en"], stack.failures()) == ("Reborn", [])


def test_a_mistaken_huge_version_is_reported_and_can_be_reset(stack):
    stack.fill(label("Basket", source_version=10**15))
    stack.clock.sleep(3600)
    stack.submit(label("Trolley", source_version=8))
    stack.drain()
    assert "reset" in stack.failures()[0]["message"]
    reset_order(stack)
    stack.fill(label("Trolley", source_version=8))
    assert (stack.texts()["en"], stack.record()["source_version"]) == ("Trolley", 8)


def test_the_order_of_a_record_that_never_was_cannot_be_reset(stack):
    assert reset_order(stack)[0] == 404


def test_a_delete_that_names_no_service_is_refused_like_such_a_save(stack):
    stack.fill(label("Basket", service="hr"))
    assert refusal(stack.delete) == (409, "other_service")
    stack.submit(DELETE, "RecordDeleted")
    stack.drain()
    assert [row["code"] for row in stack.failures()] == ["other_service"]
    assert stack.delete(any_service="true")["status"] == "deleted"


def test_a_delete_that_names_no_service_claims_no_record(stack):
    stack.delete()
    assert stack.save(label("Basket", service="hr"))["status"] == "pending"
