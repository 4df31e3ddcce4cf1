"""Full disks, damaged files, a provider that keeps refusing, and interruptions."""

import errno
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from glossline.engines import mock
from glossline.local import database, workers
from glossline_cli.imports import batches
from tests.support.cli import write_lines
from tests.support.models.model_server import Scripted
from tests.support.stack import label

pytestmark = pytest.mark.usefixtures("project")
STATE = Path(".glossline/state.sqlite")


@pytest.fixture
def in_twos(monkeypatch):
    waves = batches.waves
    monkeypatch.setattr(batches, "waves", lambda lines: waves(lines, 2))


def interrupt_at_batch(monkeypatch, number):
    work_on, batches_so_far = workers.work_on, []

    def interrupt(*arguments):
        batches_so_far.append(arguments)
        if len(batches_so_far) == number:
            raise KeyboardInterrupt
        return work_on(*arguments)

    monkeypatch.setattr(workers, "work_on", interrupt)


@pytest.mark.parametrize("spare_pages", [0, 6, 14, 22])
def test_a_full_disk_gets_one_line_and_a_later_run_finishes(
    glossline, server, monkeypatch, spare_pages
):
    glossline("run", write_lines(Path("one.jsonl"), label("Yes", id="first")))
    many = write_lines(Path("many.jsonl"), *(label(f"Door {n}", id=n) for n in range(30)))
    limit = f"max_page_count = {STATE.stat().st_size // 4096 + spare_pages}"
    with monkeypatch.context() as patch:
        patch.setattr(database, "_SETTINGS", (*database._SETTINGS, limit))
        full = glossline("run", many)
    assert full.code == 2
    assert full.err.splitlines()[-1] == (
        "glossline: the state in .glossline cannot be used: database or disk is full"
    )
    assert [record["status"] for record in glossline("run", many).lines] == ["done"] * 30
    assert len(server.calls) <= 3


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_delete_with_little_room_leaves_reads_working(glossline, start, stored_bytes):
    """No file may grow past a third of the state's size, so the state cannot be rewritten."""
    texts = (label(f"Door {n} " + "of oak " * 300, id=n) for n in range(40))
    glossline("run", write_lines(Path("all.jsonl"), label("Zeppelin", id="gone"), *texts))
    room = STATE.stat().st_size // 3
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"

    for command in (("delete", "label", "gone"), ("get", "label", "3")):
        process = start(*command, setup=limit)
        out, err = process.communicate()
        assert (process.returncode, err.count("no room")) == (0, 1), err
    assert "Door 3" in out

    assert "no room" not in glossline("get", "label", "3").err
    assert b"Zeppelin" not in stored_bytes()


@pytest.mark.parametrize("command", ["run one.jsonl", "export", "status", "get label 1"])
@pytest.mark.parametrize("left", [b"", b"S"])
def test_an_empty_state_file_is_damaged_and_is_left_alone(glossline, command, left):
    glossline("run", write_lines(Path("one.jsonl"), label("Basket")))
    STATE.write_bytes(left)
    damaged = glossline(*command.split())
    assert (damaged.code, STATE.read_bytes()) == (2, left)
    assert "state.sqlite is damaged" in damaged.err


def test_commands_that_start_a_state_together_never_see_it_empty(tmp_path):
    for number in range(10):
        (folder := tmp_path / str(number)).mkdir()
        with ThreadPoolExecutor(4) as threads:
            for each in list(threads.map(database.Database, [folder] * 4)):
                each.close()
        assert [file.name for file in folder.iterdir()] == ["state.sqlite"]


@pytest.mark.parametrize("command", ["run all.jsonl", "export", "status", "get label 3"])
@pytest.mark.parametrize("intact", [0, 4096])
def test_damaged_pages_get_one_line(glossline, command, intact):
    glossline("run", write_lines(Path("all.jsonl"), *(label("Yes", id=n) for n in range(9))))
    STATE.write_bytes(STATE.read_bytes()[:intact].ljust(STATE.stat().st_size, b"\xa5"))
    damaged = glossline(*command.split())
    [line] = damaged.err.splitlines()
    assert damaged.code == 2
    assert line.startswith("glossline: the state in .glossline cannot be used: ")


@pytest.mark.parametrize("damage", [b'"cells":{[', b'"cells":\xff\xfe'])
def test_a_damaged_record_gets_one_line_that_quotes_nothing(glossline, damage):
    glossline("run", write_lines(Path("one.jsonl"), label("Basket")))
    STATE.write_bytes(STATE.read_bytes().replace(b'"cells":[[', damage))
    assert glossline("get", "label", "1").err == (
        "glossline: the state in .glossline cannot be used: a record in it is damaged\n"
    )


@pytest.mark.parametrize("writes_that_fit", range(4))
def test_the_models_texts_stay_the_models_wherever_the_disk_fills(
    glossline, monkeypatch, writes_that_fit
):
    command = ("translate", "en.json", "--to", "de,fr", "--write-mock")
    fsync, writes = os.fsync, []

    def fill_up(descriptor):
        writes.append(descriptor)
        if len(writes) > writes_that_fit:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    def say(text):
        Path("en.json").write_text(json.dumps({"old": text, text: "Door"}))

    say("Basket")
    glossline(*command)
    for text in ("Cart", "Trolley"):
        say(text)
        writes.clear()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fill_up)
            assert "No space left" in glossline(*command).err
    say("Bag")
    last = glossline(*command)
    assert (last.code, "person" in last.err) == (0, False)
    lock = json.loads(Path("glossline.lock").read_text())
    assert list(lock) == ["de.json", "fr.json"]
    assert {mark.split()[0] for marks in lock.values() for mark in marks.values()} == {"mock"}


def test_a_run_says_once_what_it_waits_for(glossline, server):
    server.script(*[Scripted(status=429)] * 2)
    ran = glossline("run", write_lines(Path("one.jsonl"), label("Basket")))
    [notice] = [line for line in ran.err.splitlines() if line.startswith("Waiting")]
    assert "1 record" in notice
    assert "429" in notice
    assert ran.lines[0]["status"] == "done"


def test_a_rerun_forces_only_the_unfinished_lines_and_a_new_run_forces_all(
    glossline, server, monkeypatch, in_twos
):
    asked = []
    server.responder = lambda call: asked.append(call.messages[0].text) or mock.answer(call)
    words = ("Door", "Gate", "Roof", "Wall")
    forced = write_lines(Path("forced.jsonl"), *(label(w, id=w, force_update=True) for w in words))

    def times_asked():
        return [sum(word in text for text in asked) for word in words]

    interrupt_at_batch(monkeypatch, 2)
    assert glossline("run", forced).code == 130
    assert glossline("run", forced).code == 0
    assert times_asked() == [1, 1, 1, 1]
    glossline("run", forced)
    assert times_asked() == [2, 2, 2, 2]


def test_a_resumed_import_estimates_the_calls_that_it_makes(
    glossline, server, monkeypatch, in_twos
):
    lines = write_lines(Path("all.jsonl"), *(label(f"Door {n}", id=n) for n in range(4)))
    with monkeypatch.context() as patch:
        interrupt_at_batch(patch, 1)
        assert glossline("run", write_lines(Path("other.jsonl"), label("Roof", "x"))).code == 130
    monkeypatch.setitem(workers.BATCH_SIZES, "translate", 2)
    interrupt_at_batch(monkeypatch, 2)
    assert glossline("import", lines, "--yes").code == 130
    paid = len(server.calls)
    [estimate] = glossline("import", lines, "--dry-run", "--json").lines
    assert (estimate["records"], estimate["calls"]) == (2, 1)
    assert glossline("import", lines, "--yes").code == 0
    assert len(server.calls) - paid == 1
    statuses = [record["status"] for record in glossline("list", "label", "--json").lines]
    assert statuses == ["done"] * 4 + ["pending"]
