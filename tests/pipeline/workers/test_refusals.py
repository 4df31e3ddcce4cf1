"""A provider refuses a schema, an account or a record. The real engine asks the loopback server."""

import pytest

from glossline.engines import mock
from glossline.engines.registry import Registry
from tests.support.models.model_server import ModelServer, Scripted
from tests.support.stack import SETTINGS, job, label, with_type

UNKNOWN_WORDS = Scripted(400, "This cannot be done at present.")
LARGE_ENUM = {"trade": {"enum": [f"trade_{number}" for number in range(600)]}}


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def deploy(stack, server, **schemas):
    """The usual types, or else one extracted type for each of `schemas`."""
    types = {
        name: {"extract": {"from": ["description"], "schema": {"type": "object", "properties": p}}}
        for name, p in schemas.items()
    }
    stack.deploy({**SETTINGS, "types": types or SETTINGS["types"]})
    stack.use(engines=Registry({}, environ=server.environ("bedrock")).engine)


def doctor(stack):
    return [check for page in stack.api.pages("POST", "/doctor", {}) for check in page["checks"]]


def test_a_schema_of_29_optional_fields_fills_under_strict_output(stack, server):
    deploy(stack, server, job={f"size_{number}": {"type": "number"} for number in range(29)})
    stack.fill(job())
    assert stack.record("job")["status"] == "done"
    assert {(e.status, e.call.asked.form) for e in server.exchanges} == {(200, "format")}


def test_a_grammar_that_is_too_large_fills_by_the_plain_tool_and_doctor_says_so(stack, server):
    deploy(stack, server, job=LARGE_ENUM, small={"size": {"type": "number"}})
    stack.fill(job(), {**job(), "type": "small"})
    assert [stack.record(name)["status"] for name in ("job", "small")] == ["done", "done"]
    answered = [e.call for e in server.exchanges if e.status == 200]
    assert {(*call.schema["properties"], call.asked.form) for call in answered} == {
        ("trade", "plain_tool"),
        ("size", "format"),
    }
    checks = doctor(stack)
    assert all(check["ok"] for check in checks)
    assert ["will not enforce" in check["detail"] for check in checks[-2:]] == [True, False]


def test_a_type_whose_schema_is_refused_in_every_form_stops_no_other(stack, server):
    def respond(call):
        refused = "trade" in call.schema["properties"]
        return Scripted(400, "input_schema: not valid") if refused else mock.answer(call)

    server.responder = respond
    deploy(stack, server, job=LARGE_ENUM, small={"size": {"type": "number"}})
    stack.clock.map = lambda function, items, **_: [function(item) for item in items]
    stack.save(job())
    stack.save({**job(), "type": "small"})
    stack.step()
    assert stack.record("job")["waiting"][0]["code"] == "schema_refused"
    assert stack.record("small")["status"] == "done"


def test_previews_and_doctor_pass_while_schemas_compile(stack, server, monkeypatch):
    deploy(stack, server)
    stack.fill(label("Warm the connection"))
    monkeypatch.setattr("glossline.engines.remote._PATIENCE", 0.002)
    server.compiling = True
    untranslated = job(title=None)
    assert stack.api.call("POST", "/preview/{type}", body=untranslated, type="job")["fields"][
        "skills"
    ]
    deploy(stack, server)
    checks = doctor(stack)
    assert all(check["ok"] for check in checks)
    assert "not compiled yet" in checks[-1]["detail"]


def test_doctor_and_previews_use_the_proofreader(stack, server):
    proofread = {"proofread": {"model": "model-b"}}
    stack.deploy(with_type("job", translate=proofread, extract=proofread))
    stack.use(engines=Registry({}, environ=server.environ("bedrock")).engine)
    checks = doctor(stack)
    assert all(check["ok"] for check in checks)
    assert [check["name"] for check in checks[-2:]] == [
        "bedrock model-b: strict output",
        "schema: proofreading",
    ]
    assert stack.api.call("POST", "/preview/{type}", body=job(), type="job")["status"] == "done"
    rows = stack.api.call("GET", "/usage")["rows"]
    assert {row["model"] for row in rows if row["task"] == "proofread"} == {"model-b"}


def test_doctor_says_that_a_new_accounts_access_may_not_last(stack, server):
    deploy(stack, server)
    assert "aws-marketplace:Subscribe" in doctor(stack)[1]["detail"]


def test_a_400_in_unknown_words_that_meets_a_probe_too_is_an_alert_and_nothing_fails(stack, server):
    deploy(stack, server)
    server.refusing = UNKNOWN_WORDS
    for id in range(8):
        stack.save(label(f"Shelf {id}", str(id)))
    stack.step()
    assert len(server.calls) == 2
    [waiting] = stack.record(id="7")["waiting"]
    assert (waiting["kind"], waiting["code"]) == ("alert", "request_refused")
    assert UNKNOWN_WORDS.message in waiting["message"]
    stack.wait(3600, tick=600)
    server.refusing = None
    stack.drain()
    assert {stack.record(id=str(id))["status"] for id in range(8)} == {"done"}


def test_a_400_in_unknown_words_for_one_text_fails_it_alone_after_one_probe(stack, server):
    deploy(stack, server)
    server.responder = lambda c: UNKNOWN_WORDS if "Odd" in c.messages[0].text else mock.answer(c)
    stack.fill(label("Odd one", "0"), *(label(f"Shelf {id}", str(id)) for id in range(1, 4)))
    assert [(row["id"], row["code"]) for row in stack.failures()] == [("0", "bad_request")] * 2
    assert {stack.record(id=str(id))["status"] for id in range(1, 4)} == {"done"}
    probes = [row for row in stack.api.call("GET", "/usage")["rows"] if row["task"] == "probe"]
    assert [row["calls"] for row in probes] == [1]
