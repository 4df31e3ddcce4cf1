import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.cli import write_lines
from tests.support.stack import label

UNDO_LAYOUT_4 = "ALTER TABLE memory DROP COLUMN setup; DROP TABLE audits"


@pytest.fixture(autouse=True)
def filled(glossline, project):
    saves = label("Basket"), label("Zeppelin hangar", "2"), label(" ", "3")
    glossline("run", write_lines(Path("labels.jsonl"), *saves))


def unreviewed(glossline, *command):
    found = glossline(*command, "--unreviewed", "--language", "de", "--json").lines
    return [record["id"] for record in found]


def test_a_value_is_approved_and_the_filters_know_it(glossline):
    approved = glossline("approve", "label", "1", "text", "--language", "de")
    assert (approved.code, "approved by local" in " ".join(approved.out.split())) == (0, True)
    assert unreviewed(glossline, "list", "label") == unreviewed(glossline, "export") == ["2"]
    queue = glossline("queue", "label", "-l", "de", "--only", "unreviewed")
    assert (queue.out.splitlines()[1], queue.err) == ("    text: Zeppelin hangar", "1 value.\n")
    assert glossline("progress", "label", "--json").lines[0]["languages"]["de"]["approved"] == 1
    redone = glossline("reprocess", "label", "--unreviewed", "-l", "de", "--yes", "--json")
    assert redone.lines[-1] == {"records": 1}

    glossline("approve", "label", "1", "text", "--language", "de", "--undo")
    assert unreviewed(glossline, "list", "label") == ["1", "2"]


def test_retry_and_failures_say_who_must_change_what(glossline):
    assert "must send some text" in glossline("failures").out
    assert "cannot fix 1 failure (empty_source)" in glossline("retry").err


def test_a_state_with_no_lookup_table_is_searched_whole(glossline):
    with closing(sqlite3.connect(".glossline/state.sqlite")) as state:
        state.executescript(UNDO_LAYOUT_4)
        state.executescript("DROP TABLE lookup; DROP TABLE backfills; PRAGMA user_version = 1")
    assert [r["id"] for r in glossline("list", "label", "--search", "HANGAR", "--json").lines] == [
        "2"
    ]


def test_a_state_whose_words_were_folded_in_the_older_way_is_searched_in_the_new(glossline):
    glossline("run", write_lines(Path("more.jsonl"), label("Ещё don’t", "4")))
    with closing(sqlite3.connect(".glossline/state.sqlite")) as state:
        state.executescript(UNDO_LAYOUT_4)
        state.executescript("UPDATE lookup SET words = 'ещё don’t'; PRAGMA user_version = 2")
    found = glossline("list", "label", "--search", "еще Don't", "--json").lines
    assert [record["id"] for record in found] == ["4"]


def test_a_delete_leaves_no_searchable_copy(glossline, stored_bytes):
    assert b"zeppelin" in stored_bytes()
    glossline("delete", "label", "2", "--yes")
    assert b"zeppelin" not in stored_bytes().lower()
