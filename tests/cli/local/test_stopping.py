"""Ctrl-C and a spent budget each stop a command from paying."""

import signal
import threading
from pathlib import Path

import yaml

from glossline.engines import mock
from glossline.pipeline.workers.calls import Calls
from tests.support.cli import write_lines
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
