"""A function's process, as Lambda runs one: `python function.py HANDLER_FILE`.

It takes one event a line, and answers each with the handler's response and the time that it took.
It imports next to nothing, so a cold start measured here is the handler's own.
"""

import json
import os
import sys
import time
from importlib.machinery import SourceFileLoader
from types import ModuleType, SimpleNamespace


def speed_up(speed: float, epoch: float) -> None:
    """Make this process's clock and sleeps run `speed` times faster, SDKs' backoff included."""
    now, sleep = time.time, time.sleep
    time.time = lambda: epoch + (now() - epoch) * speed
    time.sleep = lambda seconds: sleep(seconds / speed)


def cpu_seconds() -> float:
    """Of this process, and of the children in which it has read files."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


def slow_down(share: float) -> None:
    """Add the time that this process would have stood still, if it had only a share of a core."""
    now, monotonic = time.time, time.monotonic
    time.time = lambda: now() + time.process_time() * (1 / share - 1)
    time.monotonic = lambda: monotonic() + time.process_time() * (1 / share - 1)


def context(request_id: str, timeout: float) -> SimpleNamespace:
    ends = time.time() + timeout
    return SimpleNamespace(
        function_name="bench",
        aws_request_id=request_id,
        get_remaining_time_in_millis=lambda: int((ends - time.time()) * 1000),
    )


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    log = os.open(os.environ["BENCH_LOG"], os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    if clock := os.environ.get("BENCH_CLOCK"):
        speed_up(*map(float, clock.split()))
    if share := os.environ.get("BENCH_SHARE"):
        slow_down(float(share))
    if config := os.environ.get("BENCH_CONFIG"):
        from glossline.entry import wiring

        wiring.COMPILED_CONFIG = config
    app = sys.modules["app"] = ModuleType("app")
    SourceFileLoader("app", sys.argv[1]).exec_module(app)
    init, skipped, now = time.process_time(), 0.0, time.time
    time.time = lambda: now() + skipped
    for line in sys.stdin:
        request = json.loads(line)
        skipped = request["skipped"]
        if request["trace"]:
            import tracemalloc

            tracemalloc.start()
        cpu_before, began = cpu_seconds(), time.time()
        response = app.handler(request["event"], context(request["id"], request["timeout"]))
        # The first invocation pays for the interpreter and the imports too.
        cpu, seconds = init + cpu_seconds() - cpu_before, time.time() - began
        reply = {"response": response, "cpu": cpu, "init": init, "seconds": seconds}
        if request["trace"]:
            reply["allocated"] = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        init = 0.0
        sys.stdout.flush()
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
