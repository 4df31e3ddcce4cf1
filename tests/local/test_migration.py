"""tests/fixtures/project-0.1 was written by Glossline 0.1, and must never be edited.

Its state holds the examples, filled through a loopback server. Some records are corrected, failed,
deleted or large. One is open under a dead lease, and the last failure and delete are unannounced.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from glossline.local import migration
from glossline.local.database import Database
from glossline.local.tables import SqliteLedger
from tests.support.cli import write_lines
from tests.support.releases import holds, unpack_project

STATE = Path(".glossline/state.sqlite")


@pytest.fixture(autouse=True)
def before(glossline):
    """What Glossline 0.1 read from this state."""
    unpack_project("project-0.1")
    return json.loads(Path("as-read-by-0.1.json").read_text("utf-8"))


def dump():
    with closing(sqlite3.connect(STATE)) as connection:
        return list(connection.iterdump())


def test_every_record_failure_and_count_opens_whole(glossline, before):
    records = glossline("export").lines
    for now, then in zip(records, before["records"], strict=True):
        assert holds(now, then), then["id"]
    [large] = [record for record in records if record["id"] == "large"]
    assert large["fields"]["description"].count("We ride in all weathers.") == 1100
    assert holds(glossline("failures", "--json").lines, before["failures"])
    with closing(Database(STATE.parent)) as database:
        counts = SqliteLedger(database).between("2000-01-01", "2100-01-01")
    for row in before["usage"]["rows"]:
        found = counts[row["day"], row["type"], row["task"], row["model"], None, None]
        assert (found["calls"], found["input"]) == (row["calls"], row["input_tokens"])


def test_only_the_open_record_is_paid_for(glossline, server):
    glossline("run", "records.jsonl")
    assert [call.purpose for call in server.calls] == ["translate", "translate.proofread"]
    assert all("Still open" in call.messages[0].text for call in server.calls)
    assert glossline("get", "label", "open", "--json").lines[0]["status"] == "done"


def test_memory_still_answers(glossline, server):
    glossline("retry", "--id", "nothing")
    paid = len(server.calls)
    again = {"type": "label", "id": "new", "fields": {"text": "Welcome back, <b>{{name}}</b>!"}}
    [record] = glossline("run", write_lines(Path("new.jsonl"), again)).lines
    assert (record["status"], len(server.calls)) == ("done", paid)
    assert record["fields"]["text"]["de"].startswith("Schön, dass du da bist")


def test_an_unannounced_delete_is_carried_out(glossline, stored_bytes):
    assert b"Erased at the last moment" in stored_bytes()
    assert glossline("get", "label", "deleted-late").code == 1
    assert b"Erased a" not in stored_bytes()


def test_a_migration_that_is_cut_short_changes_nothing(glossline, monkeypatch, before):
    def interrupt(database):
        raise KeyboardInterrupt

    untouched = dump()
    with monkeypatch.context() as patch:
        patch.setattr(migration, "_move_tables", interrupt)
        assert glossline("status").code == 130
    assert dump() == untouched
    assert len(glossline("export").lines) == len(before["records"])


def test_an_older_glossline_is_stopped_before_it_writes(glossline):
    glossline("status")
    its_first_statements = """
        BEGIN EXCLUSIVE;
        CREATE TABLE IF NOT EXISTS items (place TEXT, key TEXT, content BLOB, pending INTEGER);
        CREATE INDEX IF NOT EXISTS pending_items ON items (key) WHERE pending;"""
    with closing(sqlite3.connect(STATE)) as older, pytest.raises(sqlite3.Error, match="view"):
        older.executescript(its_first_statements)


def test_a_state_of_a_later_layout_is_refused(glossline):
    with closing(sqlite3.connect(STATE)) as later:
        later.execute("PRAGMA user_version = 99")
    refused = glossline("status")
    assert (refused.code, "a newer Glossline" in refused.err) == (2, True)


def test_the_lock_file_and_the_catalogs_state_still_count(glossline, server):
    files = {path: path.read_bytes() for path in Path("locales").iterdir()}
    command = ("translate", "locales/en.json", "--to", "de,ru")
    assert "nothing to fill" in glossline(*command).err
    assert Path("locales/glossline.lock").read_bytes() == files.pop(Path("locales/glossline.lock"))
    Path("locales/ru.json").unlink()
    assert glossline(*command).code == 0
    assert ({path: path.read_bytes() for path in files}, server.calls) == (files, [])

    source = Path("locales/en.json")
    source.write_text(source.read_text().replace("Basket", "Cart").replace("Welcome", "Hello"))
    assert "since a person translated it" in glossline(*command).err
    german = json.loads(Path("locales/de.json").read_text("utf-8"))
    assert german["basket.title"] == "Warenkorb"
    assert german["greeting"] != json.loads(files[Path("locales/de.json")])["greeting"]
