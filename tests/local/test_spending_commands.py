"""Budgets and backfills on a laptop, from the command line."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support.cli import write_lines
from tests.support.models.model_server import OPENAI_MODEL
from tests.support.stack import label, read_once

TYPES = {"label": {"translate": {"fields": ["text"], "languages": ["de"]}}}
WORDS = ("Door", "Gate", "Roof")


def configure(shop_usd=None, budget=None):
    settings = {
        "types": TYPES,
        "concurrency": 1,
        "prices": {OPENAI_MODEL: {"input": 1000, "output": 1000}},
        "budget": budget or {"services": {"shop": {"daily_usd": shop_usd}}},
    }
    Path("glossline.yaml").write_text(yaml.safe_dump(read_once(settings)))


@pytest.fixture
def held(glossline, server):
    """An import that its service's budget stopped after one call."""
    configure(0.01)
    write_lines(Path("shop.jsonl"), *(label(word, word, service="shop") for word in WORDS))
    outcome = glossline("import", "shop.jsonl", "--yes")
    assert "Warning: this passes the daily budget of $0.01 for service shop" in outcome.err
    assert (outcome.code, len(server.calls)) == (1, 1)
    [backfill] = glossline("backfills", "--json").lines
    assert (backfill["name"], backfill["open"]) == ("shop.jsonl", 2)
    assert backfill["id"] in outcome.err
    return backfill["id"]


def test_a_run_finishes_the_records_that_no_budget_holds(glossline, held):
    blog = label("Wall", "Wall", service="blog")
    assert glossline("run", write_lines(Path("blog.jsonl"), blog)).code == 0
    share = label("Step", "Step", service="shop")
    assert glossline("run", write_lines(Path("live.jsonl"), share)).code == 0
    both = write_lines(Path("both.jsonl"), label("Yard", "Yard", service="shop"), blog)
    outcome = glossline("run", both)
    assert (outcome.code, [line["id"] for line in outcome.lines]) == (1, ["Wall"])
    assert "for service shop is spent" in outcome.err
    for command in ("status", "usage", "backfills"):
        assert "for service shop is spent" in glossline(command).out
    assert re.search(r"by service: blog \$[\d.]+, shop \$", glossline("usage").out)


def test_no_other_command_works_on_a_paused_backfill_and_resume_finishes_it(
    glossline, server, held
):
    assert "paused" in glossline("pause", held).out
    configure(1000)
    assert glossline("run", write_lines(Path("one.jsonl"), label("Wall"))).code == 0
    assert len(server.calls) == 2
    [shown] = glossline("resume", held, "--json").lines
    assert (shown["state"], len(server.calls)) == ("done", 4)


def test_an_import_that_the_whole_budget_stops_shows_the_progress_of_the_whole_file(
    glossline, server
):
    configure(budget={"daily_usd": 0.01})
    lines = write_lines(Path("many.jsonl"), *(label(f"Door {n}", str(n)) for n in range(201)))
    assert glossline("import", lines, "--yes").code == 1
    [backfill] = glossline("backfills", "--json").lines
    assert backfill["records"] == 201


def test_reprocess_pays_for_no_work_that_its_estimate_left_out(glossline, server, held):
    configure(1000)
    [estimate] = glossline("reprocess", "label", "--dry-run", "--json").lines
    [outcome] = glossline("reprocess", "label", "--yes", "--json").lines
    assert estimate["calls"] == outcome["records"] == len(server.calls) - 1 == 1


def test_a_reprocess_that_a_budget_stops_says_how_to_go_on(glossline, server, held):
    stopped = glossline("reprocess", "label", "--yes")
    [id] = [b["id"] for b in glossline("backfills", "--json").lines if b["kind"] == "reprocess"]
    assert (stopped.code, f"run `glossline resume {id}`" in stopped.err) == (1, True)
    configure(1000)
    assert (glossline("resume", id).code, len(server.calls)) == (0, 2)


def test_cancelling_again_asks_nothing(glossline, held):
    glossline("cancel", held, "--yes")
    assert glossline("cancel", held).code == 0


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        (20, "budget: must be a map"),
        ({"services": {"shop": 5}}, "budget.services.shop: must be a map"),
        ({"services": {"*": {"daily_usd": 5}}}, "name each one"),
        ({"types": {"label": {"daily_usd": 5}}}, "types.NAME.budget"),
    ],
)
def test_a_misspelled_budget_is_refused_in_plain_words(glossline, budget, cause):
    configure(budget=budget)
    outcome = glossline("run", write_lines(Path("one.jsonl"), label("Wall")))
    assert (outcome.code, cause in outcome.err) == (2, True)


def test_a_cancelled_import_starts_afresh_and_pays_only_for_the_rest(glossline, server, held):
    [shown] = glossline("cancel", held, "--yes", "--json").lines
    assert (shown["state"], shown["open"]) == ("cancelled", 0)
    configure(1000)
    outcome = glossline("import", "shop.jsonl", "--yes")
    assert (outcome.code, len(server.calls), "Warning" in outcome.err) == (0, 3, False)
    assert [each["state"] for each in glossline("backfills", "--json").lines] == [
        "done",
        "cancelled",
    ]
