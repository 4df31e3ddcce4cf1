"""Each model is asked in a way that it accepts, and refusals teach the rest."""

import json

import pytest

from glossline.config.engines import Provider
from glossline.engines.registry import Registry
from glossline.errors import Alert, Wait
from tests.engines.asking import ANSWER, REQUEST, SCHEMA, engine_at, request
from tests.support.models.model_server import API_KEY, Scripted

CLAUDE_ENGINES = ["bedrock", "converse", "anthropic"]
ARN = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/abc123"
OTHER_SCHEMA = request(schema=SCHEMA | {"description": "Another."})


def forms(server):
    return [call.asked.form for call in server.calls]


def objects(server, *messages):
    server.script(*(Scripted(status=400, message=message) for message in messages))


@pytest.mark.parametrize(
    ("supported", "expected"),
    [
        (["strict_tool", "plain_tool"], ["format", "strict_tool", "strict_tool"]),
        (["plain_tool"], ["format", "strict_tool", "plain_tool", "plain_tool"]),
    ],
)
def test_a_refused_format_steps_down_and_is_remembered(server, engine, supported, expected):
    server.forms = supported
    assert [engine.ask(REQUEST).json for _ in range(2)] == [ANSWER, ANSWER]
    assert forms(server) == expected
    assert not any(call.asked.forced for call in server.calls)


@pytest.mark.parametrize(
    "message",
    [
        "This model has no strict mode.",
        "This model doesn't support the outputConfig field. Remove outputConfig and try again.",
        "'response_format' of type 'json_schema' is not supported with this model.",
        "This model does not support structured outputs.",
    ],
)
def test_providers_refuse_the_format_in_many_words(server, engine, message):
    objects(server, message)
    assert engine.ask(REQUEST).json == ANSWER
    assert forms(server) == ["format", "strict_tool"]


def test_a_model_with_no_way_to_give_json_raises_an_alert(server, engine):
    server.forms = []
    with pytest.raises(Alert, match="another model"):
        engine.ask(REQUEST)
    assert forms(server) == ["format", "strict_tool", "plain_tool"]


@pytest.mark.parametrize(
    "message",
    [
        "Schema is too complex.",
        "The compiled grammar is too large. Use fewer strict tools.",
        "output_config.format.schema: 'minimum' is not supported",
        "Invalid schema for response_format 'answer'",
    ],
)
def test_a_refused_schema_goes_as_a_plain_tool_and_no_other_does(server, engine, message):
    objects(server, message)
    answers = [engine.ask(asked) for asked in (REQUEST, OTHER_SCHEMA, REQUEST)]
    assert [answer.json for answer in answers] == [ANSWER] * 3
    assert [answer.unenforced for answer in answers] == ["refused", None, "refused"]
    assert forms(server) == ["format", "plain_tool", "format", "plain_tool"]


def test_what_a_refused_schemas_call_learns_leaves_the_form_of_others_alone(server):
    engine = engine_at(server, "bedrock")
    objects(server, "Schema is too complex.", "thinking.type: disabled is not supported")
    engine.ask(REQUEST)
    engine.ask(OTHER_SCHEMA)
    assert (forms(server)[-1], server.calls[-1].asked.thinking) == ("format", None)


def test_a_schema_that_is_refused_in_every_form_raises_an_alert(server, engine):
    server.refusing = Scripted(400, "tools.0.input_schema: invalid JSON schema")
    with pytest.raises(Alert) as raised:
        engine.ask(REQUEST)
    assert (raised.value.code, forms(server)) == ("schema_refused", ["format", "plain_tool"])


def test_a_hurried_call_does_not_wait_for_its_schema_to_compile(server, engine, monkeypatch):
    monkeypatch.setattr("glossline.engines.remote._PATIENCE", 0.001)
    engine.ask(OTHER_SCHEMA)
    server.compiling = True
    answer = engine.ask(request(hurried=True))
    assert (answer.json, answer.unenforced, answer.estimated) == (ANSWER, "compiling", True)
    [billed] = [e.usage for e in server.exchanges if e.call.asked.form == "plain_tool"]
    assert answer.usage.output == 2 * billed.output
    server.compiling = False
    assert engine.ask(REQUEST).unenforced is None


def test_a_hurried_call_with_a_compiled_schema_is_sent_once(server, engine, monkeypatch):
    monkeypatch.setattr("glossline.engines.remote._PATIENCE", 0)
    engine.ask(REQUEST)
    assert not engine.ask(request(hurried=True)).estimated
    assert forms(server) == ["format", "format"]


def test_a_step_down_that_got_no_answer_is_not_remembered(server, engine):
    objects(server, "No strict mode.")
    server.script(Scripted(status=429))
    with pytest.raises(Wait):
        engine.ask(REQUEST)
    engine.ask(REQUEST)
    assert forms(server)[-1] == "format"


def test_a_model_may_write_its_answer_instead_of_calling_the_tool(server, engine):
    server.forms = ["plain_tool"]
    server.script(Scripted(text=f"Here you are:\n```json\n{json.dumps(ANSWER)}\n```"))
    assert engine.ask(REQUEST).json == ANSWER


@pytest.mark.parametrize("name", CLAUDE_ENGINES)
def test_thinking_is_off_where_possible_and_has_room_where_not(server, name):
    for model, expected in {
        "claude-haiku-5-5": ("disabled", None, 100),
        "claude-sonnet-5-5": ("between_tools", None, 100),
        "claude-sonnet-5-6": (None, "low", 4196),
        "claude-haiku-4-5-20251001-v1:0": (None, None, 100),
        "claude-opus-4-1-20250805-v1:0": (None, None, 100),
        "claude-haiku-9": (None, None, 4196),
    }.items():
        server.exchanges.clear()
        model = model if name == "anthropic" else f"eu.anthropic.{model}"
        assert engine_at(server, name, model).ask(REQUEST).model == model
        [call] = server.calls
        assert (call.asked.thinking, call.asked.effort, call.max_tokens) == expected


@pytest.mark.parametrize("name", CLAUDE_ENGINES)
def test_a_refused_thinking_setting_is_dropped(server, engine):
    objects(server, "thinking.type: disabled is not supported for this model")
    engine.ask(REQUEST)
    assert [call.asked.thinking for call in server.calls] == ["disabled", None]
    assert server.calls[1].max_tokens > REQUEST.max_tokens


def test_an_old_model_behind_an_arn_teaches_its_api_version(server):
    objects(server, "Invalid API version: 2026-10-21")
    assert engine_at(server, "bedrock", ARN).ask(REQUEST).model == ARN
    assert server.calls[1].body["anthropic_version"] == "bedrock-2023-05-31"
    assert server.calls[1].model == ARN


def test_no_dialect_is_tried_twice(server):
    objects(server, *["Invalid API version"] * 5)
    with pytest.raises(Alert):
        engine_at(server, "bedrock").ask(REQUEST)
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens: 9000 > 4096, which is the maximum for claude-3-haiku-20240307",
        "The maximum tokens you requested exceeds the model limit of 4096.",
        "max_tokens is too large. This model supports at most 4096 completion tokens.",
    ],
)
def test_a_models_own_output_limit_is_learnt(server, engine, message):
    objects(server, message)
    for wanted in (9000, 8000):
        engine.ask(request(max_tokens=wanted))
    assert [call.max_tokens for call in server.calls[1:]] == [4096, 4096]


@pytest.mark.parametrize("name", CLAUDE_ENGINES)
def test_only_a_prefix_that_reaches_the_minimum_is_cached(server, engine):
    long = request(system="Keep to the glossary. " * 100)
    usages = [engine.ask(asked).usage for asked in (REQUEST, long, long)]
    assert [call.asked.cached for call in server.calls] == [False, True, True]
    assert usages == [exchange.usage for exchange in server.exchanges]
    assert usages[1].cache_write == usages[2].cache_read > 0


def test_an_unknown_model_is_never_asked_to_cache(server):
    engine_at(server, "converse", "acme.new-v1:0").ask(request(system="Be exact. " * 5000))
    assert not server.calls[0].asked.cached


def test_openai_learns_the_name_of_the_output_limit(server):
    objects(server, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    engine = engine_at(server, "openai", "gpt-5-mini")
    engine.ask(REQUEST)
    engine.ask(REQUEST)
    assert ["max_tokens" in call.body for call in server.calls] == [True, False, False]
    assert server.calls[-1].asked.effort == "low"


def test_azure_gets_its_own_key_header_and_keeps_its_query(server):
    provider = Provider(base_url=f"{server.url}/openai/deployments/d/?api-version=2026-10-01")
    registry = Registry({"openai": provider}, environ={"OPENAI_API_KEY": API_KEY})
    registry.engine("openai", "d").ask(REQUEST)
    [call] = server.calls
    assert call.path == "/openai/deployments/d/chat/completions?api-version=2026-10-01"
    assert (call.headers["api-key"], call.headers.get("authorization")) == (API_KEY, None)
    assert "max_completion_tokens" in call.body


def test_a_self_hosted_model_is_shown_the_schema(server):
    engine_at(server, "openai").ask(REQUEST)
    assert (
        json.dumps(SCHEMA, separators=(",", ":")) in server.calls[0].body["messages"][0]["content"]
    )


def test_openai_gets_no_optional_properties_and_the_caller_no_stand_ins(server):
    def closed(required, **properties):
        return SCHEMA | {"properties": properties, "required": required}

    text, null = {"type": "string"}, {"type": "null"}
    offices = {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/office"}}, null]}
    schema = closed(["offices"], offices=offices, note=text, pay={"anyOf": [text, null]})
    schema["$defs"] = {"office": closed(["city"], city=text, street=text)}
    written = {"offices": [{"city": "Łódź", "street": None}], "note": None, "pay": None}
    server.script(Scripted(json=written))
    answer = engine_at(server, "openai").ask(request(schema=schema))
    assert answer.json == {"offices": [{"city": "Łódź"}], "pay": None}
    assert server.calls[0].schema["properties"]["note"] == {"anyOf": [text, null]}
    assert schema["required"] == ["offices"]
