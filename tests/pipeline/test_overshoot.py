"""Bulk work stops close to its allowance, and live saves get their share even if it does not."""

import math
import threading
from collections import deque

import pytest

from glossline.config.engines import Price
from glossline.pipeline.budgets import Limit, Scope
from glossline.pipeline.pacing import Pacer
from glossline.pipeline.spending import Meter, most_usage
from glossline.pipeline.workers.calls import PROBE
from glossline.records.record import Lane, Payer
from glossline_cli.compare.trials import CallTally
from tests.support.stack import VirtualTime
from tests.support.stand_ins.fakes import FakeLedger

BULK, LIVE = Payer("label", "shop", Lane.BULK, "import-1"), Payer("label", "shop")
USAGE = most_usage(PROBE)
A_DOLLAR_A_CALL = Price(input=0, output=10**6 / USAGE.output)


def workers(count, usd, period="daily"):
    """Their clock stands still, as if the model took no time."""
    ledger, limits = FakeLedger(), [Limit(Scope(service="shop"), period, usd)]
    clock = VirtualTime()
    return [
        Meter(ledger, lambda _: A_DOLLAR_A_CALL, limits, clock, CallTally()) for _ in range(count)
    ]


def calls_made(meters, payer):
    """Each worker keeps as many calls in flight as it may, up to 16, until it is held."""
    in_flight, made = deque(), 0
    while True:
        for meter in meters:
            most = min(16, meter.calls_at_once([payer], "model", PROBE))
            while in_flight.count(meter) < most and not meter.hold(payer):
                in_flight.append(meter)
        if not in_flight:
            return made
        in_flight.popleft().note_call(
            "label", "translate", "model", USAGE, False, payers={payer: 1}
        )
        made += 1


@pytest.mark.parametrize("period", ["daily", "monthly"])
@pytest.mark.parametrize("usd", [10, 50, 200, 1000])
def test_four_workers_pass_the_bulk_allowance_by_three_calls_each_at_most(usd, period):
    assert 0 <= calls_made(workers(4, usd, period), BULK) - 0.8 * usd <= 12


def test_live_saves_get_their_share_and_no_more_after_a_backfill_overshot():
    [meter] = workers(1, 10)
    for _ in range(30):
        meter.note_call("label", "translate", "model", USAGE, False, payers={BULK: 1})
    for _ in range(2):
        assert "kept for live saves" in meter.hold(BULK).message
        assert not meter.hold(LIVE)
        meter.note_call("label", "translate", "model", USAGE, False, payers={LIVE: 1})
    assert meter.hold(LIVE).message.endswith("is spent")


def test_live_calls_and_those_of_other_services_are_not_slowed():
    [meter] = workers(1, 10)
    assert meter.calls_at_once([BULK], "model", PROBE) == pytest.approx(1)
    for payer in (LIVE, BULK._replace(service="blog")):
        assert meter.calls_at_once([payer], "model", PROBE) == math.inf


def test_a_call_that_is_not_affordable_beside_another_starts_after_it():
    pacer, clock, order, asked = Pacer(16), VirtualTime(), [], threading.Event()

    def second():
        with pacer.turn(clock, math.inf, lambda: None, lambda: asked.set() or 0.5):
            order.append("second")

    thread = threading.Thread(target=second)
    with pacer.turn(clock, math.inf, lambda: None):
        thread.start()
        asked.wait()
        thread.join(0.05)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_a_call_that_ends_while_the_ledger_is_read_still_counts(monkeypatch):
    [meter] = workers(1, usd=1)
    assert not meter.hold(BULK)
    read = meter.ledger.between

    def read_and_be_overtaken(*days):
        rows = read(*days)
        monkeypatch.undo()
        meter.note_call("label", "translate", "model", USAGE, False, payers={BULK: 1})
        return rows

    monkeypatch.setattr(meter.ledger, "between", read_and_be_overtaken)
    meter._runtime.sleep(10)
    assert meter.hold(BULK)
