"""Ctrl-C and a spent budget each stop a command from paying."""

import signal
import threading
from pathlib import Path

import pytest
import yaml

from glossline.engines import mock
from glossline.pipeline.workers.calls import Calls
from tests.support.cli import write_lines
from tests.support.model_server import OPENAI_MODEL
from tests.support.stack import label

TYPES = {"label": {"translate": {"fields": ["text"], "languages": ["de"]}}}
WORDS = ("Door", "Gate", "Roof", "Wall", "Yard")


def configure(**settings):
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": TYPES, **settings}))


def ctrl_c_during_first_call(server, monkeypatch, answer):
    stop, stopped = Calls.stop, threading.Event()
    monkeypatch.setattr(Calls, "stop", lambda calls: (stop(calls), stopped.set()))

    def respond(call):
        if stopped.is_set():
            return mock.answer(call)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        assert stopped.wait(30)
        return answer(call)

    server.responder = respond


def test_ctrl_c_keeps_the_call_in_flight_and_starts_no_other(glossline, server, monkeypatch):
    configure(concurrency=1)
    lines = write_lines(Path("all.jsonl"), *(label(word, id=word) for word in WORDS))
    ctrl_c_during_first_call(server, monkeypatch, mock.answer)
    assert (glossline("run", lines).code, len(server.calls)) == (130, 1)
    assert (glossline("run", lines).code, len(server.calls)) == (0, len(WORDS))


@pytest.mark.parametrize("order", [1, -1], ids=["records first", "catalog first"])
def test_records_and_catalogs_have_one_budget(glossline, server, order):
    # Any call costs more than this budget.
    configure(budget={"daily_usd": 0.01}, prices={OPENAI_MODEL: {"input": 1000, "output": 1000}})
    Path("en.json").write_text('{"door": "Door"}')
    run = ("run", write_lines(Path("one.jsonl"), label("Gate")))
    first, second = [run, ("translate", "en.json", "--to", "de")][::order]
    assert glossline(*first).code == 0
    refused = glossline(*second)
    assert (refused.code, len(server.calls)) == (1, 1)
    assert "budget of $0.01 is spent" in refused.err
    [usage] = glossline("usage", "--json").lines
    assert [row["calls"] for row in usage["rows"]] == [1]
