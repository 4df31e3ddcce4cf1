"""What a worker loads before its first event."""

import gc
import time

import pytest

from glossline.engines.remote import RemoteEngine
from glossline.entry import startup
from glossline.entry.wiring import aws


@pytest.mark.parametrize(("seconds_so_far", "loaded"), [(-60, ["translate"]), (5, [])])
def test_a_slow_start_leaves_the_preloading_to_the_first_invocation(
    stack, monkeypatch, seconds_so_far, loaded
):
    class Engine(RemoteEngine):
        def __init__(self):
            self.connect = lambda: None

    tasks = []
    stack.use(engines=lambda *_: Engine())
    aws.use(stack.local.wired)
    monkeypatch.setenv("AWS_LAMBDA_INITIALIZATION_TYPE", "on-demand")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(startup, "_BEGAN", time.monotonic() - seconds_so_far)
    monkeypatch.setattr(
        "glossline.pipeline.workers.preloading.preload", lambda _, task: tasks.append(task)
    )
    startup.start("translate")
    assert tasks == loaded
