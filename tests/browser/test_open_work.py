"""The page says what became of the work that it starts, and how far a backfill is."""

import json
from dataclasses import replace

import pytest

from glossline.local.configuration import checked
from glossline.ports.engine import StopReason
from glossline_cli.api.target import local_target
from tests.support.browser import press, sees, served
from tests.support.stack import SETTINGS, label, stopping, with_type

pytestmark = pytest.mark.browser


@pytest.fixture
def failed(stack):
    stack.model.always = lambda _, answer: replace(answer, json={"rows": [["A", "Hallo"]]})
    stack.fill(label("Hello {name}", languages=["de"]))


def import_labels(client, *texts):
    lines = [json.dumps(label(text, text)) for text in texts]
    client.import_lines("\n".join(lines).encode(), name="labels.csv")


def test_a_retry_that_works_takes_the_row_off_the_list(stack, failed, visit):
    page = visit("")
    sees(page, "1 failed task")
    page.get_by_role("link", name="Failures").click()
    stack.model.always = None

    press(page, "Retry")

    page.get_by_role("article").wait_for(state="detached")
    page.get_by_text("Trying label").wait_for(state="detached")
    assert stack.record()["status"] == "done"


def test_a_retry_that_fails_again_shows_its_new_error(stack, failed, visit):
    page = visit("failures")
    stack.model.always = stopping(StopReason.REFUSED)

    press(page, "Retry")

    sees(page, "Still failing after the retry")
    [failure] = stack.record()["failures"]
    sees(page, failure["message"])
    assert "placeholder" not in page.locator("main").inner_text()


def test_finishing_the_work_names_the_pause_that_holds_it(chromium, tmp_path):
    config = checked({"engine": "mock", "types": SETTINGS["types"]})
    with local_target(config, tmp_path) as target, served(chromium, target) as visit:
        import_labels(target.client, "Basket")
        [backfill] = target.client.call("GET", "/backfills")["backfills"]
        target.client.call("POST", "/backfills/{backfill}/pause", backfill=backfill["id"])
        page = visit("")

        press(page, "Finish the open work")

        sees(page, f"Work is held: backfill {backfill['id']} is paused.")
        assert target.client.get("label", "Basket").status == "pending"


def test_finishing_the_work_names_the_budget_that_holds_it(stack, visit):
    stack.deploy(with_type("label", budget={"daily_usd": 0.00001}))
    stack.save(label("Basket"))
    stack.step()
    stack.save(label("Trolley", "2"))
    page = visit("record?type=label&id=2")

    press(page, "Finish the open work")

    sees(page.get_by_role("status").filter(has_text="Work is held"), "budget")
    assert stack.record(id="2")["status"] == "pending"


def test_a_backfill_counts_values_and_gives_no_estimate_before_it_has_one(stack, visit):
    import_labels(stack.api, "Basket", "Trolley")
    stack.correct("text", "de", "Korb", id="Basket")

    page = visit("")

    sees(page, "is running: 1 of 4 values filled, in 2 records.")
    assert "It needs about" not in page.locator("main").inner_text()
