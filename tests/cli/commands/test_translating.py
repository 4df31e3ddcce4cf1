"""Translation from the command line, through the Bedrock engine and a loopback server."""

import json
from pathlib import Path

import pytest

from glossline.translation import prompts
from tests.support.cli import write_lines
from tests.support.models.model_server import ModelServer, Scripted

GERMAN = {
    "Share your basket": "Teile deinen Korb",
    "Wait 10 minutes or try again later.": "Warte 10 Minuten oder versuche es später erneut.",
    "Print": "Löschen",
}


def answer(call):
    if call.purpose == "translate":
        question = prompts.read_request(call.messages[0].text)
        return prompts.write_answer(question, lambda item, _: GERMAN[item.text])
    entries = json.loads(call.messages[0].text)["check"]
    named = [entry["values"][0][0] for entry in entries if entry["source"] == "Print"]
    return {"wrong": [{"id": id, "reason": "Means delete"} for id in named]}


@pytest.fixture
def server(glossline, monkeypatch):
    label = {"trusted": True, "translate": {"fields": ["text"], "languages": ["de"]}}
    read = {**label, "translate": {**label["translate"], "proofread": 1}}
    Path("glossline.yaml").write_text(json.dumps({"types": {"label": label, "read": read}}))
    with ModelServer(answer) as server:
        for name, value in server.environ("bedrock").items():
            monkeypatch.setenv(name, value)
        yield server


def labels(texts, type="label"):
    saves = ({"type": type, "id": str(n), "fields": {"text": t}} for n, t in enumerate(texts))
    return write_lines(Path("labels.jsonl"), *saves)


def test_a_catalog_shows_peoples_translations_and_reports_stored_doubts(glossline, server):
    Path("en.json").write_text(
        json.dumps({"a": "Your basket", "b": "Share your basket", "c": "Print"})
    )
    Path("de.json").write_text(json.dumps({"a": "Dein Korb"}))
    ran = glossline("translate", "en.json", "--to", "de", "--type", "read")
    first = server.calls[0]
    assert json.loads(first.messages[0].text)["examples"] == {"Your basket": {"de": "Dein Korb"}}
    assert "de du" in first.system
    assert (ran.code, "'Print': de: proofread (doubt)" in ran.err) == (0, True)


def test_proofreading_reads_many_records_in_one_call_and_is_counted_apart(glossline, server):
    ran = glossline("run", labels(GERMAN, "read"))
    doubted = ["doubts" in record["provenance"]["text"]["de"] for record in ran.lines]
    assert (ran.code, doubted) == (0, [False, False, True])
    [usage] = glossline("usage", "--json").lines
    assert {row["task"]: row["calls"] for row in usage["rows"]} == {"translate": 2, "proofread": 1}


def test_answers_that_are_always_cut_off_cost_at_most_ten_first_calls(glossline, server):
    server.responder = lambda _: Scripted(text='{"rows":[["A","Tor Tor', stop="max_tokens")
    assert glossline("run", labels(f"Gate {n} is open" for n in range(50))).code == 1
    max_tokens = [call.max_tokens for call in server.calls]
    assert sum(max_tokens) <= 10 * max_tokens[0]
