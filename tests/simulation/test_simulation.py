import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.simulation.actors.cookbook import CHANGES
from tests.simulation.actors.people import ACTIONS
from tests.simulation.backlog import drain_backlog, live_save_during_backlog
from tests.simulation.judges.items import LISTS
from tests.simulation.run import simulate
from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.weather import CHANCES

QUICK_SEEDS = range(60)
CHANGERS = ("extract", "operate", "save")


def test_the_quick_seeds_meet_every_fault_and_break_no_promise():
    tally = Counter()
    for seed in QUICK_SEEDS:
        outcome = simulate(seed)
        assert not outcome.broken, outcome.story()
        tally += outcome.tally
    in_lists = [*CHANGES, "partial", *(f"changes to {name}" for name in LISTS)]
    decisions = [f"{action}: stored" for action in ("correct", "approve", "release", "undo")]
    assert [name for name in (*CHANCES, *ACTIONS, *in_lists, *decisions) if not tally[name]] == []
    assert tally["second readings"]
    upstream = [f"{field} changed by {who}" for field in ("kind", "summary") for who in CHANGERS]
    lost = [f"{field} lost to a failure" for field in ("specs", "summary")]
    in_shop = [*upstream, *lost, "walks", "undo stored", "release stored"]
    assert [name for name in in_shop if not tally[f"shop: {name}"]] == []


@pytest.mark.parametrize("name", SAFEGUARDS)
def test_the_checker_notices_when_a_safeguard_is_switched_off(name, monkeypatch):
    safeguard = SAFEGUARDS[name]
    with monkeypatch.context() as patches:
        safeguard.switch_off(patches)
        # A change to the product shifts every history, and then the search takes a little longer.
        outcomes = map(safeguard.story, (safeguard.seed, *range(1000)))
        caught = next(
            (o for o in outcomes if o.broken and o.broken.promise.startswith(safeguard.promise)),
            None,
        )
    assert caught, f"nothing noticed that this no longer holds: {name}"
    assert f"Seed {caught.seed}: {caught.broken}" in caught.story()
    assert not safeguard.story(caught.seed).broken


def test_a_seed_replays_exactly_whatever_order_sets_have():
    program = (
        "from tests.simulation.run import simulate\n"
        "for seed in range(6): print(simulate(seed).story(10_000))"
    )
    stories = {
        subprocess.run(
            [sys.executable, "-c", program],
            cwd=Path(__file__).parents[2],
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
            capture_output=True,
            check=True,
        ).stdout
        for hash_seed in "12"
    }
    assert len(stories) == 1


def test_a_backlog_drains_under_a_tight_quota_with_few_extra_requests():
    report = drain_backlog(600, calls_a_minute=10, SweepTarget=50)
    assert report.throttled
    assert report.passed, str(report)


@pytest.mark.parametrize("calls_a_minute", [400, 100_000])
def test_with_5000_bulk_records_waiting_a_live_save_takes_two_batches_at_most(calls_a_minute):
    waiting, batches, _ = live_save_during_backlog(5500, calls_a_minute)
    assert waiting >= 5000
    assert 1 <= batches <= 2
