"""Error statuses and broken connections become the action that they need."""

import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from glossline.config.engines import Provider
from glossline.engines.registry import Registry
from glossline.errors import Alert, GlosslineError, Park, Retry, Wait
from glossline.ports.engine import Message, Unanswered
from tests.engines.asking import ANSWER, REQUEST, request
from tests.support.models.model_server import NO_USE_CASE_FORM, Scripted

STATUSES = {
    (Wait, "throttled"): [429],
    (Wait, "overloaded"): [503, 529],
    (Unanswered, "timeout"): [408, 504],
    (Retry, "provider_error"): [409, 424, 499, 500, 502],
    (Park, "too_large"): [413],
    (Park, "bad_request"): [400, 422],
    (Alert, "bad_credentials"): [401],
    (Alert, "billing"): [402],
    (Alert, "access_denied"): [403],
    (Alert, "unknown_model"): [404],
    (Alert, "request_refused"): [307, 405, 412, 431, 501],
}
OBJECTIONS = {
    "prompt is too long: 210000 tokens > 200000 maximum": (Park, "too_large"),
    "Input is too long for requested model.": (Park, "too_large"),
    "This model's maximum context length is 4096 tokens. Lower max_tokens.": (Park, "too_large"),
    "the request exceeds the available context size, try increasing it": (Park, "too_large"),
    "The prompt triggered Azure OpenAI's content management policy.": (Park, "refused"),
    "Output blocked by content filtering policy": (Park, "refused"),
    "messages.0: text content blocks must be non-empty": (Park, "bad_input"),
    "The provided model identifier is invalid.": (Alert, "unknown_model"),
    "Invocation of model ID x with on-demand throughput isn't supported.": (Alert, "unknown_model"),
    "Operation not allowed": (Alert, "account_refused"),
    "Your account is not authorized to invoke this API operation.": (Alert, "account_refused"),
    "data retention mode 'none' is not available for this model": (Alert, "account_refused"),
    "'messages[0].role' does not support 'system' with this model.": (Alert, "request_refused"),
    "temperature: Extra inputs are not permitted": (Alert, "request_refused"),
    "Your credit balance is too low to access the API.": (Alert, "billing"),
}


def failure(server, engine, scripted, asked=REQUEST):
    before = len(server.calls)
    server.script(scripted)
    with pytest.raises(GlosslineError) as raised:
        engine.ask(asked)
    assert len(server.calls) == before + 1, "the SDK must not retry or follow a redirect"
    return raised.value


@pytest.mark.parametrize("body", [None, b"<html>Gateway</html>", b"[]"])
def test_every_status_has_its_action(server, engine, body):
    headers = {"x-should-retry": "true", "location": server.url + "/elsewhere"}
    for expected, statuses in STATUSES.items():
        for status in statuses:
            error = failure(server, engine, Scripted(status=status, headers=headers, body=body))
            assert (status, type(error), error.code) == (status, *expected)


def test_a_400_parks_the_record_unless_it_names_the_set_up(server, engine):
    for message, expected in OBJECTIONS.items():
        error = failure(server, engine, Scripted(status=400, message=message))
        assert (message, type(error), error.code) == (message, *expected)
        assert message.rstrip(".") in error.message


@pytest.mark.parametrize(
    ("status", "kind", "action", "code"),
    [
        (400, "ServiceQuotaExceededException", Wait, "throttled"),
        (429, "ModelNotReadyException", Wait, "throttled"),
        (429, "schema_compilation_rate_limit_exceeded", Wait, "throttled"),
        (429, "insufficient_quota", Alert, "billing"),
        (403, "ExpiredTokenException", Alert, "bad_credentials"),
    ],
)
def test_the_name_of_an_error_refines_its_status(server, engine, status, kind, action, code):
    error = failure(server, engine, Scripted(status=status, kind=kind))
    assert (type(error), error.code) == (action, code)


def test_a_wait_carries_the_providers_advice_within_reason(server, engine):
    for headers, seconds in [
        ({}, None),
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, 3600),
        ({"retry-after": "inf"}, 3600),
        *(({"retry-after": bad}, None) for bad in ("soon", "nan", "-1", "GMT")),
    ]:
        assert failure(server, engine, Scripted(status=429, headers=headers)).retry_after == seconds


def test_denied_access_says_what_to_allow(server, engine):
    message = failure(server, engine, Scripted(status=403)).message
    assert "bedrock:InvokeModel" in message
    assert "aws-marketplace:Subscribe" in message


def test_a_missing_use_case_form_is_not_taken_for_an_unknown_model(server, engine):
    error = failure(server, engine, NO_USE_CASE_FORM)
    assert (type(error), error.code) == (Alert, "access_denied")
    assert "use-case form" in error.message


@pytest.mark.parametrize("broken", [Scripted(drop=True), Scripted(cut=True)], ids=["drop", "cut"])
def test_a_broken_connection_is_retried_and_the_next_call_works(server, engine, broken):
    error = failure(server, engine, broken)
    assert (type(error), error.code) == (Retry, "connection")
    assert engine.ask(REQUEST).json == ANSWER


@pytest.mark.parametrize("slow", [Scripted(delay=60), Scripted(trickle=0.05)], ids=["late", "drip"])
def test_the_deadline_covers_the_whole_call_in_a_worker_thread(server, engine, slow):
    engine.ask(REQUEST)
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(failure, server, engine, slow, request(timeout=0.5)).result()
    assert (type(error), error.code) == (Unanswered, "timeout")
    assert engine.ask(REQUEST).json == ANSWER


def test_32_calls_run_side_by_side_and_keep_their_connections(server, engine):
    together = Barrier(32, timeout=20)

    def answer_when_all_have_come(call):
        together.wait()
        return ANSWER

    server.responder = answer_when_all_have_come
    with ThreadPoolExecutor(32) as pool:
        for _ in range(2):
            assert [a.json for a in pool.map(engine.ask, [REQUEST] * 32)] == [ANSWER] * 32
    assert len({call.port for call in server.calls}) == 32


def test_an_endpoint_where_nothing_listens_is_a_fault_of_the_set_up(server, name):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        provider = Provider(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
        engine = Registry({name: provider}, environ=server.environ(name)).engine(name, "m")
        with pytest.raises(Alert, match="base_url") as raised:
            engine.ask(REQUEST)
    assert raised.value.code == "unreachable"


def test_half_a_surrogate_pair_is_parked_before_any_call(server, engine):
    with pytest.raises(Park, match="surrogate"):
        engine.ask(request(messages=(Message("user", "\ud83d"),)))
    assert server.calls == []
