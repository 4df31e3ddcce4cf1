"""Ctrl-C and a spent budget each stop a command from paying."""

import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
import yaml

from glossline.engines import mock
from glossline.pipeline.workers import worker
from glossline.pipeline.workers.calls import Calls
from tests.support.cli import write_lines
from tests.support.models.model_server import OPENAI_MODEL
from tests.support.stack import label, read_once

TYPES = {"label": {"translate": {"fields": ["text"], "languages": ["de"]}}}
WORDS = ("Door", "Gate", "Roof", "Wall", "Yard")


def configure(**settings):
    Path("glossline.yaml").write_text(yaml.safe_dump(read_once({"types": TYPES, **settings})))


def ctrl_c_during_first_call(server, monkeypatch, answer):
    """Raise KeyboardInterrupt where the command waits for its jobs, as a signal would."""
    called, stopped = threading.Event(), threading.Event()
    run_jobs, stop = worker.run_jobs, Calls.stop

    def interrupt(future):
        assert called.wait(20)
        raise KeyboardInterrupt

    def run_interrupted(*arguments):
        monkeypatch.setattr(worker, "run_jobs", run_jobs)
        with monkeypatch.context() as patch:
            patch.setattr(Future, "exception", interrupt)
            run_jobs(*arguments)

    def respond(call):
        if called.is_set():
            return mock.answer(call)
        called.set()
        assert stopped.wait(20)
        return answer(call)

    monkeypatch.setattr(worker, "run_jobs", run_interrupted)
    monkeypatch.setattr(Calls, "stop", lambda calls: (stop(calls), stopped.set()))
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


def test_ctrl_c_keeps_an_answer_that_awaits_its_repair(glossline, server, monkeypatch):
    configure(concurrency=1)
    lines = write_lines(Path("all.jsonl"), *(label(f"{w} {{name}}", id=w) for w in WORDS))
    ctrl_c_during_first_call(server, monkeypatch, lambda call: {"rows": [["A", "Kein Name"]]})
    assert (glossline("run", lines).code, len(server.calls)) == (130, 1)
    assert glossline("run", lines).code == 0
    [usage] = glossline("usage", "--json").lines
    assert [(row["calls"], row["repairs"]) for row in usage["rows"]] == [(len(WORDS) + 1, 1)]
