import io
import json
import logging
import socket
from collections import Counter
from contextlib import redirect_stdout, suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.aws.telemetry import PowertoolsTelemetry
from glossline.errors import Retry
from glossline.records.record import Key
from tests.support.stack import label

VALUES = st.sampled_from("ab")
COUNTS = st.tuples(
    st.sampled_from(["Calls", "Saves", "Retries"]),
    st.integers(0, 3),
    st.dictionaries(st.sampled_from(["type", "task", "model"]), VALUES),
)


def flushed(telemetry):
    with redirect_stdout(io.StringIO()) as out:
        telemetry.flush()
    return [json.loads(line) for line in out.getvalue().splitlines()]


@settings(derandomize=True, deadline=None)
@given(st.lists(COUNTS))
def test_cloudwatch_reads_the_sums_that_were_counted(counts):
    telemetry, counted, read = PowertoolsTelemetry("shop"), Counter(), Counter()
    for metric, amount, dimensions in counts:
        telemetry.count(metric, amount, **dimensions)
        counted[metric, frozenset({"service": "shop", **dimensions}.items())] += amount
    for line in flushed(telemetry):
        for group in line["_aws"]["CloudWatchMetrics"]:
            dimensions = frozenset((name, line[name]) for name in group["Dimensions"][0])
            read.update({(m["Name"], dimensions): line[m["Name"]] for m in group["Metrics"]})
    assert read == counted
    assert flushed(telemetry) == []


def test_counts_share_a_line_and_a_zero_is_not_sent():
    telemetry = PowertoolsTelemetry("shop")
    telemetry.count("Calls", task="translate", type="label")
    telemetry.count("RecordsFailed", 0)
    telemetry.count("OldestOpenSeconds", 0)
    [line] = flushed(telemetry)
    assert (line["Calls"], "OldestOpenSeconds" in line, "RecordsFailed" in line) == (
        1,
        False,
        False,
    )


def test_routine_steps_are_left_out_and_only_trouble_names_the_invocation():
    telemetry = PowertoolsTelemetry("shop")
    telemetry.logger.registered_handler.stream = out = io.StringIO()
    telemetry.invocation = {"request_id": "r"}
    for level in ("debug", "info", "warning"):
        telemetry.log("step", Key("label", "1"), level)
    line = {"message": "step", "record_type": "label", "record_id": "1"}
    assert [json.loads(each) for each in out.getvalue().splitlines()] == [
        {"level": "INFO", **line},
        {"level": "WARNING", **line, "request_id": "r"},
    ]


def logging_to_text():
    telemetry = PowertoolsTelemetry("shop")
    telemetry.logger.registered_handler.stream = out = io.StringIO()
    return telemetry, lambda: [json.loads(line) for line in out.getvalue().splitlines()]


def test_libraries_log_no_routine_lines_although_lambda_asks_for_them():
    logging.getLogger().setLevel(logging.INFO)
    telemetry, lines = logging_to_text()
    telemetry.log("saved")
    assert not logging.getLogger("httpx2").isEnabledFor(logging.INFO)
    assert len(lines()) == 1


def test_peak_memory_is_logged_at_first_and_then_only_when_it_has_grown(monkeypatch):
    telemetry, lines = logging_to_text()
    for megabytes in (100, 101, 109, 110, 111):
        usage = SimpleNamespace(ru_maxrss=megabytes * 1024)
        monkeypatch.setattr("resource.getrusage", lambda _, usage=usage: usage)
        telemetry.log_peak_memory()
    assert [line["peak_mb"] for line in lines()] == [100, 110]


@pytest.fixture
def daemon(monkeypatch):
    """A stand-in for X-Ray's daemon. Returns a function that gives what it has been sent."""
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        monkeypatch.setenv("AWS_XRAY_DAEMON_ADDRESS", f"127.0.0.1:{listener.getsockname()[1]}")

        def received():
            segments = []
            with suppress(BlockingIOError):
                while True:
                    segments.append(json.loads(listener.recv(65_000).splitlines()[1]))
            return segments

        yield received


def test_a_trace_shows_each_model_call_and_the_log_names_the_trace(stack, daemon, monkeypatch):
    monkeypatch.setenv("_X_AMZN_TRACE_ID", "Root=1-5e-ab;Parent=53995c3f42cd8ad8;Sampled=1")
    stack.model.next(Retry("scripted", "The test says so."))
    stack.fill(label("Basket"))
    calls = daemon()
    assert [(call["name"], call["fault"]) for call in calls] == [
        ("model-a", True),
        ("model-a", False),
    ]
    assert {(call["trace_id"], call["parent_id"]) for call in calls} == {
        ("1-5e-ab", "53995c3f42cd8ad8")
    }
    assert "Basket" not in json.dumps(calls)
    assert {line["trace_id"] for line in stack.logs() if "message" in line} == {"1-5e-ab"}


def test_an_invocation_that_is_not_sampled_leaves_no_trace(stack, daemon, monkeypatch):
    monkeypatch.setenv("_X_AMZN_TRACE_ID", "Root=1-5e-ab;Parent=53995c3f42cd8ad8;Sampled=0")
    stack.fill(label("Basket"))
    assert (daemon(), "trace_id" in json.dumps(stack.logs())) == ([], False)
