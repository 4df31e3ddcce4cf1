import math
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Alert, Wait
from glossline.pipeline.pacing import Pace, Pacer
from tests.support.models.quota import KINDS, Bucket, Load, overload
from tests.support.stack import VirtualTime, label

THROTTLED = Wait("throttled", "too many tokens")


def call(pacer, clock, error=None, *, latest=math.inf, check=lambda: None):
    """How long the call waited for its turn."""
    asked = clock.moment
    with pacer.turn(clock, latest, check):
        if error:
            raise error
    return clock.moment - asked


def throttle(pacer, clock, times=1, error=THROTTLED):
    for _ in range(times):
        with suppress(Wait):
            call(pacer, clock, error)


@pytest.fixture
def clock():
    return VirtualTime()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("calls_a_minute", "latency"), [(100, 3), (100, 8), (400, 1)])
def test_workers_that_share_a_quota_use_it_with_few_throttles(kind, calls_a_minute, latency):
    load = Load(calls_a_minute, latency, output=75 * latency)
    outcome = overload(KINDS[kind](load.per_minute), load, minutes=20)
    assert 0.9 <= outcome.used <= 1.01
    assert 0 < outcome.throttled_share <= 0.15


def test_answers_that_take_more_than_they_reserved_are_paced_too():
    load = Load(40, 15, input=400, output=2000, max_tokens=3400)
    outcome = overload(Bucket(load.per_minute), load, minutes=60)
    assert outcome.used >= 0.9
    assert outcome.throttled_share <= 0.15


def test_nothing_waits_until_something_is_throttled(clock):
    pacer = Pacer(16)
    assert max(call(pacer, clock) for _ in range(500)) < 0.01


def test_calls_that_are_throttled_together_slow_the_pace_once():
    together, alone = Pace(), Pace()
    for _ in range(16):
        together.start(0, 0.5)
    for _ in range(16):
        together.throttled(0, 0.1)
    alone.start(0, 0.5)
    alone.throttled(0, 0.1)
    assert together.gap == alone.gap > 0


@pytest.mark.parametrize(("throttles", "minutes"), [(1, 3), (120, 15)])
def test_full_speed_returns_when_the_throttling_ends(clock, throttles, minutes):
    pacer = Pacer(16)
    throttle(pacer, clock, throttles)
    ended = clock.moment
    assert call(pacer, clock) > 1
    while call(pacer, clock) > 0.1:
        assert clock.moment - ended < minutes * 60


def test_a_quiet_spell_is_a_fresh_start(clock):
    pacer = Pacer(16)
    throttle(pacer, clock, 20)
    clock.sleep(180)
    assert max(call(pacer, clock) for _ in range(10)) < 0.01


def test_an_overloaded_provider_does_not_set_the_pace(clock):
    pacer = Pacer(16)
    throttle(pacer, clock, 5, Wait("overloaded", "HTTP 503"))
    assert call(pacer, clock) < 0.01


def test_on_a_laptop_no_turn_takes_a_second(clock):
    pacer = Pacer(16, time_scale=0.005)
    throttle(pacer, clock, 20)
    assert 0.1 < call(pacer, clock) < 1


def test_a_turn_that_would_come_too_late_is_not_waited_for(clock):
    pacer = Pacer(16)
    throttle(pacer, clock)
    asked = clock.moment
    with pytest.raises(Wait, match="quota"):
        call(pacer, clock, latest=asked + 1)
    assert clock.moment - asked < 0.01


def test_what_happens_during_the_wait_can_end_it(clock):
    pacer = Pacer(16)
    throttle(pacer, clock)
    asked = clock.moment

    def check():
        if clock.moment > asked + 2:
            raise Alert("access_denied", "Allow it.")

    with pytest.raises(Alert):
        call(pacer, clock, check=check)


def test_no_more_threads_call_at_once_than_are_allowed(clock):
    pacer, calling, seen = Pacer(3), set(), []
    full = threading.Barrier(3, timeout=30)

    def work(number):
        with pacer.turn(clock, math.inf, lambda: None):
            calling.add(number)
            full.wait()
            seen.append(len(calling))
            full.wait()
            calling.remove(number)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(work, range(12)))
    assert seen == [3] * 12


def test_a_single_thread_never_waits_for_itself(clock):
    pacer = Pacer(2)
    with ExitStack() as calls:
        for _ in range(5):
            calls.enter_context(pacer.turn(clock, math.inf, lambda: None))
        assert call(pacer, clock) < 0.01


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 200), st.floats(0, 1))))
def test_whatever_happens_the_next_turn_is_at_most_35_seconds_away(history):
    pace, now = Pace(), 0
    for refused, seconds, jitter in history:
        pace.start(began := now, jitter)
        now += seconds
        if refused:
            pace.throttled(began, now)
        else:
            pace.answered(now)
        assert pace.next_start <= began + 35


def test_a_worker_waits_after_a_throttle_before_it_calls_again(stack):
    moments = []
    stack.clock.map = lambda function, items, **_: list(map(function, items))
    stack.model.next(THROTTLED)
    stack.model.always = lambda *_: moments.append(stack.clock.moment)
    began = stack.clock.moment
    stack.fill(*(label(f"Basket {tag}", id=tag, languages=[tag]) for tag in ("de", "fr")))
    assert len(moments) == 2
    assert 5 < moments[0] - began < 10


def test_a_preview_is_not_held_back(stack):
    stack.model.next(THROTTLED)
    asked = stack.clock.moment
    reply = stack.api.call("POST", "/preview/{type}", body=label("Basket"), type="label")
    assert reply["status"] == "done"
    assert stack.clock.moment - asked < 1
