"""Schemas that the provider must compile first, and may then refuse."""

import pytest

from glossline.engines import mock
from glossline.ports.engine import Unanswered
from tests.engines.asking import ANSWER, engine_at, request
from tests.support.models.model_server import ModelServer, Scripted
from tests.support.stack import SETTINGS, job, label


@pytest.mark.parametrize("body", [label("Basket"), job()])
def test_a_workers_first_attempt_outlasts_the_longest_compilation(stack, body):
    stack.fill(body)
    waits = [each.timeout + each.compile_seconds for each in stack.model.requests]
    assert 180 <= min(waits) <= max(waits) <= 290


def test_a_configured_timeout_is_not_extended(stack):
    stack.deploy({**SETTINGS, "timeout": 7})
    stack.fill(label("Basket"))
    assert [(each.timeout, each.compile_seconds) for each in stack.model.requests] == [(7, 0)]


def test_only_the_first_call_with_a_schema_gets_the_time_to_compile():
    with ModelServer(lambda _: ANSWER) as server:
        engine = engine_at(server, "bedrock")
        engine.connect()
        server.script(Scripted(delay=0.3), Scripted(delay=60))
        assert engine.ask(request(timeout=0.1, compile_seconds=120)).json == ANSWER
        with pytest.raises(Unanswered):
            engine.ask(request(timeout=0.1, compile_seconds=120))


def test_one_workers_refusal_spares_the_others_for_a_week(stack):
    def forms_of_a_new_worker(text):
        engine = engine_at(server, "bedrock")
        stack.use(engines=lambda *_: engine)
        server.exchanges.clear()
        stack.fill(label(text, text))
        return [call.asked.form for call in server.calls][:2]

    def respond(call):
        if call.asked.form == "format":
            return Scripted(400, "Schema is too complex.")
        return mock.answer(call)

    with ModelServer(respond) as server:
        assert forms_of_a_new_worker("Basket") == ["format", "plain_tool"]
        assert set(forms_of_a_new_worker("Trolley")) == {"plain_tool"}
        stack.clock.sleep(8 * 86_400)
        assert forms_of_a_new_worker("Bag") == ["format", "plain_tool"]
