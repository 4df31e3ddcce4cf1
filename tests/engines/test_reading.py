"""HTTP 200: stop reasons, usage, and replies that are not what they should be."""

import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.engines.adapter import Dialect, ProviderReply, ProviderRequest
from glossline.engines.models import Traits
from glossline.engines.reading import MAX_DEPTH, answer_from
from glossline.errors import Retry
from glossline.ports.engine import Message, StopReason, Unanswered, Usage
from tests.engines.asking import ANSWER, REQUEST, engine_at, request
from tests.support.models.model_server import Scripted

CLAUDE = {
    "end_turn": "complete",
    "tool_use": "complete",
    "stop_sequence": "complete",
    "max_tokens": "cut_off",
    "refusal": "refused",
    "model_context_window_exceeded": "too_large",
    "schema_enforcement_failed": "resend",
    "pause_turn": "resend",
}
STOPS = {
    "bedrock": CLAUDE,
    "anthropic": CLAUDE,
    "converse": {
        "end_turn": "complete",
        "tool_use": "complete",
        "stop_sequence": "complete",
        "max_tokens": "cut_off",
        "guardrail_intervened": "refused",
        "content_filtered": "refused",
        "model_context_window_exceeded": "too_large",
        "malformed_model_output": "resend",
        "malformed_tool_use": "resend",
    },
    "openai": {
        "stop": "complete",
        "tool_calls": "complete",
        "length": "cut_off",
        "content_filter": "refused",
    },
}
TEXT = json.dumps(ANSWER)
SCALARS = st.none() | st.booleans() | st.integers() | st.text()
JSON = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def read(text="", tool_inputs=()):
    reply = ProviderReply(StopReason.COMPLETE, "end_turn", Usage(1, 1), text, tool_inputs)
    return answer_from(reply, ProviderRequest("m", REQUEST, Dialect(Traits()), 1))


def raw(data):
    return Scripted(body=json.dumps(data).encode())


def test_the_stop_reason_decides_even_when_the_text_is_valid_json(server, engine, name):
    for reason, expected in (STOPS[name] | {"invented_next_year": "resend"}).items():
        server.script(Scripted(stop=reason))
        answer = engine.ask(REQUEST)
        assert (answer.stop, answer.detail) == (expected, reason)
        assert answer.json == (ANSWER if expected == "complete" else None)
        assert answer.usage == server.exchanges[-1].usage != Usage()


def test_the_provider_sees_the_request_unchanged(server, engine):
    turns = (Message("user", '<A> "ł"\n'), Message("assistant", "{}"), Message("user", "Again"))
    engine.ask(request(messages=turns))
    [call] = server.calls
    assert (call.system, call.messages, call.schema) == (REQUEST.system, turns, REQUEST.schema)
    assert call.model == engine.model


def test_unreadable_text_is_returned_with_its_usage(server, engine):
    for text in ("I cannot.", '{"city": NaN}', r'{"city": "\ud83d"}'):
        server.script(Scripted(text=text))
        answer = engine.ask(REQUEST)
        assert (answer.stop, answer.json) == (StopReason.UNREADABLE, None)
        assert answer.usage == server.exchanges[-1].usage


def test_a_200_that_is_no_reply_is_retried(server, engine):
    wrong_shapes = dict.fromkeys(("content", "usage", "choices", "output", "stop_reason"), 7)
    bodies = [b"<html>Sign in</html>", b'{"content": [', b"{}", b"", b"null", b"[1]", b"\xff\xfe"]
    for body in [*bodies, b"[" * 40_000, json.dumps(wrong_shapes).encode()]:
        server.script(Scripted(body=body))
        with pytest.raises(Retry) as raised:
            engine.ask(REQUEST)
        assert raised.value.code == "malformed_reply"


def test_a_billed_reply_without_a_stop_reason_keeps_its_usage(server, engine):
    server.script(raw({"usage": {"input_tokens": 9, "inputTokens": 9, "prompt_tokens": 9}}))
    answer = engine.ask(REQUEST)
    assert (answer.stop, answer.usage) == (StopReason.RESEND, Usage(9))


def test_tokens_that_a_server_does_not_report_are_estimated(server, engine):
    assert not engine.ask(REQUEST).estimated
    server.reports_usage = False
    answer = engine.ask(REQUEST)
    assert (answer.json, answer.estimated) == (ANSWER, True)
    assert answer.usage == server.exchanges[-1].usage


def test_a_cut_off_answer_keeps_what_was_written(server, engine, name):
    server.script(
        Scripted(text='{"city": "Łó', stop="length" if name == "openai" else "max_tokens")
    )
    assert engine.ask(REQUEST).partial == '{"city": "Łó'


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("zipped", [False, True])
def test_reading_stops_at_the_largest_reply(server, engine, status, zipped):
    engine.ask(REQUEST)
    body = b" " * 40_000_000
    headers = {"Content-Encoding": "gzip"} if zipped else {}
    server.script(
        Scripted(status, headers=headers, body=gzip.compress(body, 1) if zipped else body)
    )
    tracemalloc.start()
    with pytest.raises(Unanswered) as raised:
        engine.ask(REQUEST)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert raised.value.code == "reply_too_large"
    assert peak < len(body) / 10
    assert engine.ask(REQUEST).json == ANSWER


def test_a_zipped_reply_is_read(server, engine):
    server.zips = True
    assert engine.ask(REQUEST).json == ANSWER


def test_thinking_before_the_answer_is_skipped(server, engine, name):
    blocks = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": TEXT}]
    content = [{"reasoningContent": {"reasoningText": {"text": "{}"}}}, {"text": TEXT}]
    choice = {"finish_reason": "stop", "message": {"content": f"<think>```{{}}```</think>{TEXT}"}}
    replies = {
        "converse": {"stopReason": "end_turn", "output": {"message": {"content": content}}},
        "openai": {"choices": [choice]},
    }
    server.script(raw(replies.get(name, {"stop_reason": "end_turn", "content": blocks})))
    assert engine.ask(REQUEST).json == ANSWER


def test_a_refusal_names_its_category(server):
    server.script(raw({"stop_reason": "refusal", "stop_details": {"category": "cyber"}}))
    answer = engine_at(server, "bedrock").ask(REQUEST)
    assert (answer.stop, answer.detail) == (StopReason.REFUSED, "cyber")


def test_openai_refuses_in_a_field_and_counts_cached_tokens_among_the_input(server):
    details = {"cached_tokens": 64, "cache_write_tokens": 20}
    usage = {"prompt_tokens": 90, "prompt_tokens_details": details}
    choice = {"finish_reason": "stop", "message": {"content": None, "refusal": "No."}}
    server.script(raw({"choices": [choice], "usage": usage}))
    answer = engine_at(server, "openai").ask(REQUEST)
    assert (answer.stop, answer.usage) == (StopReason.REFUSED, Usage(6, 0, 64, 20))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "null",
        '{"a": Infinity}',
        '{"a": -1e999}',
        '{"\\udc00": 1}',
        '{"a": ' + "9" * 5000 + "}",
        '{"a": 1} {"a": 2}',
        '```json\n{"a": 1}\n```\nor\n```json\n{"a": 2}\n```',
        "[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1),
        "[" * 100_000 + "]" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_json_that_cannot_be_stored_or_leaves_doubt_is_unreadable(text):
    assert read(text).stop is StopReason.UNREADABLE


def test_tool_input_is_checked_like_text():
    assert read(tool_inputs=[{"a": float("nan")}]).stop is StopReason.UNREADABLE
    assert read(tool_inputs=[{"a": 1}, {"a": 2}]).stop is StopReason.UNREADABLE
    assert read("Here it is.", [{"a": 1}, {"a": 1}]).json == {"a": 1}


@given(JSON, st.sampled_from(["%s", "```json\n%s\n```", "Here:\n```\n%s\n```\nDone."]))
def test_any_json_survives_bare_or_fenced(value, frame):
    value = {"value": value, "code": "```sh\nls\n```"}
    assert read(frame % json.dumps(value)).json == value


@given(st.lists(st.sampled_from([*'{}[]",:`1e9 \\', "NaN", "ud800"])).map("".join) | st.text())
def test_any_text_gives_storable_json_or_none(text):
    answer = read(text)
    assert (answer.json is None) == (answer.stop is StopReason.UNREADABLE)
    json.dumps(answer.json, allow_nan=False, ensure_ascii=False).encode()
