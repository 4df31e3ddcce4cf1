"""Choosing an engine, and the keys and credentials that it needs."""

import logging
import subprocess
import sys
import traceback
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import boto3
import botocore.session
import pytest
from botocore.credentials import CredentialResolver, RefreshableCredentials

from glossline.config.engines import Provider
from glossline.engines.registry import Registry
from glossline.errors import Alert, GlosslineError, Unavailable, Wait
from tests.engines.asking import ANSWER, REQUEST, engine_at
from tests.support.models.model_server import API_KEY, Scripted

with_keys = pytest.mark.parametrize("name", ["anthropic", "openai"])
on_aws = pytest.mark.parametrize("name", ["bedrock", "converse"])


def stored_key_engine(server, name, read_key):
    providers = {name: Provider(api_key_secret="models/key")}
    return Registry(providers, environ=server.environ(name), read_key=read_key).engine(name, "m")


def sent(server):
    return [call.headers.get("authorization") for call in server.calls]


def session_with(credentials):
    core = botocore.session.Session()
    core.register_component("credential_provider", CredentialResolver([]))
    core._credentials = credentials
    return boto3.Session(botocore_session=core, region_name="eu-west-1")


def test_naming_an_engine_loads_no_sdk():
    program = (
        "import sys; from glossline.engines.registry import Registry\n"
        "for name in 'bedrock', 'converse', 'anthropic', 'openai', 'mock':\n"
        "    Registry({}, environ={}).engine(name, None).model\n"
        "print({'anthropic', 'boto3', 'botocore', 'urllib3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_an_engine_is_made_once_and_the_mock_takes_no_other_name():
    registry = Registry({}, environ={})
    default = registry.engine("bedrock", None)
    assert default is registry.engine("bedrock", "global.anthropic.claude-haiku-5-5")
    assert default is not registry.engine("converse", None)
    assert registry.engine("mock", "claude-haiku-5-5").model == "mock"


def test_an_engine_that_is_not_set_up_says_how_and_never_answers(server, name):
    remedy = {"anthropic": "ANTHROPIC_API_KEY", "openai": "GLOSSLINE_MODEL"}.get(
        name, "AWS_PROFILE"
    )
    providers = {name: Provider(base_url=server.url)}
    engine = Registry(providers, environ={}, session=session_with(None)).engine(name, None)
    assert remedy in engine.configured()
    with pytest.raises(Alert, match=remedy):
        engine.ask(REQUEST)
    assert server.calls == []


def test_the_report_says_what_is_missing_without_reading_a_secret():
    providers = {"anthropic": Provider(api_key_parameter="/key")}
    report = Registry(providers, environ={}, read_key=pytest.fail).report()
    missing = {status.name: status.missing for status in report}
    assert "OPENAI_API_KEY" in missing.pop("openai")
    assert missing == dict.fromkeys(["bedrock", "converse", "anthropic", "mock"])


@on_aws
def test_bedrock_needs_a_region(monkeypatch, name):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert "AWS_REGION" in Registry({}, environ={}).engine(name, None).configured()


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://host", "http://", "http://host:port"])
def test_an_endpoint_must_be_an_address(server, name, url):
    registry = Registry({name: Provider(base_url=url)}, environ=server.environ(name))
    assert f"providers.{name}.base_url" in registry.engine(name, "m").configured()


def test_a_server_of_your_own_needs_no_key(server):
    Registry({}, environ={"OPENAI_BASE_URL": server.url}).engine("openai", "m").ask(REQUEST)
    assert sent(server) == [None]


@with_keys
def test_a_stored_key_is_read_once_and_again_after_rotation(server, name):
    keys = ["old\n", "new"]
    engine = stored_key_engine(server, name, lambda provider: keys.pop(0))
    assert (engine.configured(), len(keys)) == (None, 2)
    server.script(Scripted(), Scripted(status=401))
    assert [engine.ask(REQUEST).json for _ in range(3)] == [ANSWER] * 3
    assert sent(server) == ["Bearer old", "Bearer old", "Bearer new", "Bearer new"]


@with_keys
def test_the_store_is_left_alone_unless_the_provider_names_a_secret(server, name):
    Registry({}, environ=server.environ(name), read_key=pytest.fail).engine(name, "m").ask(REQUEST)
    assert sent(server) == [f"Bearer {API_KEY}"]


@with_keys
@pytest.mark.parametrize(("raised", "expected"), [(Unavailable, Wait), (Alert, Alert)])
def test_a_store_that_fails_costs_the_record_no_attempt(server, name, raised, expected):
    def read_key(provider):
        raise raised("store", "The store did not answer.")

    with pytest.raises(expected, match="did not answer"):
        stored_key_engine(server, name, read_key).ask(REQUEST)


@with_keys
@pytest.mark.parametrize("key", [API_KEY, f"{API_KEY}\nsecond line", f"{API_KEY}é"])
@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_key_is_in_no_error_repr_or_log(server, name, key, status, caplog):
    caplog.set_level(logging.DEBUG)
    engine = stored_key_engine(server, name, lambda provider: key)
    server.script(Scripted(status=status, message=f"Bad header: {API_KEY}"))
    with pytest.raises(GlosslineError) as raised:
        engine.ask(REQUEST)
    shown = [*traceback.format_exception(raised.value), repr(vars(engine)), caplog.text]
    assert API_KEY not in "".join(shown)


@on_aws
def test_calls_are_signed_by_the_given_session_as_its_credentials_refresh(server, name):
    current = {"access_key": "FIRST", "secret_key": "secret", "token": "token"}
    soon = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()

    def fetch():
        return current | {"expiry_time": soon}

    session = session_with(RefreshableCredentials.create_from_metadata(fetch(), fetch, "test"))
    engine = Registry({}, environ=server.environ(name), session=session).engine(name, None)
    engine.ask(REQUEST)
    current["access_key"] = "SECOND"
    engine.ask(REQUEST)
    first, second = sent(server)
    assert "Credential=FIRST/" in first
    assert "Credential=SECOND/" in second
    assert "/eu-west-1/bedrock/" in second


@on_aws
def test_the_configured_region_wins(server, name):
    registry = Registry({name: Provider(region="ap-south-1")}, environ=server.environ(name))
    registry.engine(name, None).ask(REQUEST)
    assert "/ap-south-1/bedrock/" in sent(server)[0]


def test_a_bedrock_api_key_replaces_the_signature(server):
    environ = server.environ("bedrock") | {"AWS_BEARER_TOKEN_BEDROCK": API_KEY}
    Registry({}, environ=environ, session=session_with(None)).engine("bedrock", None).ask(REQUEST)
    assert sent(server) == [f"Bearer {API_KEY}"]


def test_what_boto3_will_not_send_raises_an_alert(server, monkeypatch):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", API_KEY)  # It sends this only over HTTPS.
    with pytest.raises(Alert, match="base_url"):
        engine_at(server, "converse").ask(REQUEST)
    assert server.calls == []


def test_a_bare_bedrock_id_is_told_to_take_a_profile(server):
    with pytest.raises(Alert, match="profile prefix"):
        engine_at(server, "bedrock", "anthropic.claude-haiku-5-5").ask(REQUEST)


def test_an_emulator_for_tables_does_not_capture_converse(server, monkeypatch):
    def stop_before_sending(request, **_):
        raise Alert("stopped", request.url)

    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    session = boto3.Session()
    session.events.register("before-sign", stop_before_sending)
    with pytest.raises(Alert, match="https://bedrock-runtime"):
        Registry({}, environ={}, session=session).engine("converse", None).ask(REQUEST)


def test_openai_goes_through_the_environments_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//user:p%40ss@"))
    monkeypatch.setenv("no_proxy", "")
    engine_at(server, "openai").ask(REQUEST)
    [call] = server.calls
    assert call.path == f"{server.url}/v1/chat/completions"
    assert call.headers["proxy-authorization"] == f"Basic {b64encode(b'user:p@ss').decode()}"
