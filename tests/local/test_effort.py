"""What a local command must not spend time on."""

import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

from glossline import Client
from glossline.local import records
from glossline.local.configuration import checked
from glossline.local.database import Database
from glossline.local.runtime import LocalRuntime
from glossline.local.stack import open_stack


def test_the_mock_fills_a_catalog_without_loading_the_checks_of_meaning(glossline):
    Path("en.json").write_text('{"basket": "Your basket is empty at the moment."}')
    code = """
import atexit, sys
from glossline_cli.main import main
atexit.register(lambda: print(*sys.modules))
main(["translate", "en.json", "--to", "de", "--write-mock"])"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "glossline.translation.gate" in loaded
    assert "glossline.translation.meaning" not in loaded


def test_writes_side_by_side_share_a_commit_but_model_calls_leave_the_state_free(tmp_path):
    ours, theirs = Database(tmp_path), Database(tmp_path)
    ours.run("CREATE TABLE notes (number)")

    def is_seen_at_once(number):
        ours.run("INSERT INTO notes VALUES (?)", number)
        return bool(theirs.value("SELECT 1 FROM notes WHERE number = ?", number))

    runtime = LocalRuntime("test", ours)
    assert runtime.map(is_seen_at_once, [1, 2]) == [False, False]
    assert theirs.value("SELECT count(*) FROM notes") == 2
    assert runtime.map(is_seen_at_once, [3, 4], on_interrupt=lambda: None) == [True, True]
    assert runtime.map(is_seen_at_once, [5], on_interrupt=lambda: None) == [True]
    ours.close()
    theirs.close()


def test_a_record_larger_than_the_cache_is_not_decoded_again_at_each_decision(
    tmp_path, monkeypatch
):
    types = {"label": {"translate": {"fields": ["text"], "languages": ["de", "pl", "ru"]}}}
    monkeypatch.setattr(records, "_CACHED_CHARACTERS", 1)
    with open_stack(checked({"engine": "mock", "types": types}), tmp_path, {}) as stack:
        client = Client(send=stack.send)
        client.save({"type": "label", "id": "1", "fields": {"text": "Your basket is empty."}})
        stack.drain()
        client.get("label", "1")
        decoding = Mock(wraps=records.from_stored)
        monkeypatch.setattr(records, "from_stored", decoding)
        for language in ("de", "pl", "ru"):
            assert client.approve("label", "1", "text", language=language).state == "approved"
        assert decoding.call_count == 0
        assert len(stack.services.records._cache.records) == 2
