"""Several commands on one state."""

import json
import threading
from pathlib import Path

import pytest

from glossline.engines import mock
from glossline.local.configuration import load_config
from glossline.local.runtime import LocalRuntime
from glossline_cli.api.target import local_target
from tests.support.cli import write_lines
from tests.support.stack import label

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def held(server, start):
    """A run that is in the middle of its call, and the event that lets the call end."""
    reached, go_on = threading.Event(), threading.Event()

    def hold_the_first(call):
        if not reached.is_set():
            reached.set()
            go_on.wait(60)
        return mock.answer(call)

    server.responder = hold_the_first
    process = start("run", write_lines(Path("held.jsonl"), label("Basket")))
    assert reached.wait(60)
    yield process, go_on
    go_on.set()


def test_a_second_run_waits_for_a_live_lease_and_pays_nothing(glossline, server, held, monkeypatch):
    (process, go_on), waits = held, []

    def let_the_other_finish_after_some_tries(runtime, seconds):
        waits.append(seconds)
        if len(waits) == 3:
            go_on.set()
            process.wait(60)

    monkeypatch.setattr(LocalRuntime, "sleep", let_the_other_finish_after_some_tries)
    second = glossline("run", "held.jsonl")
    assert second.lines[0]["status"] == "done"
    assert "another command is at work on it" in second.err
    assert ", 0 calls" in second.err
    assert (len(server.calls), process.wait(60)) == (1, 0)


def test_a_lease_is_taken_over_as_soon_as_its_holder_dies(glossline, server, held, monkeypatch):
    process, _ = held
    monkeypatch.setattr(LocalRuntime, "sleep", lambda *_: (process.kill(), process.wait(60)))
    assert glossline("run", "held.jsonl").lines[0]["status"] == "done"
    assert len(server.calls) == 2
    assert not list(Path(".glossline").glob("*.working"))


def test_a_command_with_another_engine_leaves_a_live_runs_work_alone(glossline, held, monkeypatch):
    process, go_on = held
    monkeypatch.setenv("GLOSSLINE_ENGINE", "mock")
    monkeypatch.delenv("GLOSSLINE_MODEL")
    assert glossline("run", write_lines(Path("other.jsonl"), label("Door", id="2"))).code == 0
    assert glossline("correct", "label", "1", "text", "Korb", "-l", "de").code == 0
    go_on.set()
    record = json.loads(process.communicate(timeout=60)[0])
    assert record["fields"]["text"]["de"] == "Korb"
    assert record["provenance"]["text"]["fr"]["model"] != "mock"


def test_a_delete_leaves_no_text_while_another_command_has_the_state_open(glossline, stored_bytes):
    # Enough records, of uneven sizes, for pages to split and to be rebalanced.
    secret = [label(f"Secret {n} " + "word " * (n * 7 % 90), id=n) for n in range(0, 240, 3)]
    kept = [label(f"Kept {n} " + "word " * (n * 11 % 70), id=n) for n in range(240) if n % 3]
    mixed = sorted([*secret, *kept], key=lambda save: save["id"])
    glossline("run", write_lines(Path("all.jsonl"), *mixed))
    translations = glossline("get", "label", "0", "--json").lines[0]["fields"]["text"].values()
    with local_target(load_config(Path("glossline.yaml")), Path(".glossline")) as page:
        assert page.client.get("label", "0").status == "done"
        deletes = ({"type": "label", "id": save["id"], "deleted": True} for save in secret[1:])
        assert glossline("run", write_lines(Path("deletes.jsonl"), *deletes)).code == 0
        page.client.delete("label", "0")
        files = stored_bytes()
    assert b"Kept 1 " in files
    assert b"Secret" not in files
    assert not [text for text in translations if text.encode() in files]


def test_a_purge_leaves_no_earlier_value_in_the_files(glossline, stored_bytes):
    glossline("run", write_lines(Path("one.jsonl"), label("A basket")))
    with local_target(load_config(Path("glossline.yaml")), Path(".glossline")) as page:
        page.client.correct("label", "1", "text", "Geheimer Korb", language="de")
        page.client.correct("label", "1", "text", "Ein Korb", language="de")
        assert b"Geheimer" in stored_bytes()
        page.client.purge_history("label", "1")
        assert b"Geheimer" not in stored_bytes()


def test_a_delete_that_is_killed_halfway_is_finished_by_the_next_command(
    glossline, start, stored_bytes
):
    glossline("run", write_lines(Path("one.jsonl"), label("Secret")))
    die = "import os, glossline.pipeline.saves.save as s; s.erase_traces = lambda *_: os._exit(9)"
    assert start("delete", "label", "1", "--yes", setup=die).wait(60) == 9
    assert b"Secret" in stored_bytes()
    glossline("status")
    assert b"Secret" not in stored_bytes()


def test_get_reads_one_record_and_loads_no_sdk(glossline, start):
    glossline("run", write_lines(Path("all.jsonl"), *(label("Yes", id=n) for n in range(20))))
    report = """
import atexit, glossline.local.records as r
read, real = [], r.from_stored
r.from_stored = lambda stored: read.append(1) or real(stored)
heavy = {"anthropic", "aws_lambda_powertools", "boto3", "moto", "numpy"}
atexit.register(lambda: print(len(read), heavy & set(sys.modules), file=sys.stderr))"""
    assert start("get", "label", "7", setup=report).communicate(timeout=60)[1] == "1 set()\n"


def test_the_state_ignores_itself_in_git_but_not_a_folder_of_the_users(glossline):
    Path("en.json").write_text('{"basket": "Basket"}')
    glossline("translate", "en.json", "--to", "de")
    assert Path(".glossline/.gitignore").read_text() == "*\n"
    assert glossline("run", write_lines(Path("one.jsonl"), label("Yes")), "--state", ".").code == 0
    assert not Path(".gitignore").exists()
