"""What `deploy` checks first. Loopback servers stand in for the model and for AWS's own APIs."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest

from glossline.errors import Alert
from glossline_cli.deploying.template import document
from tests.support.models.model_server import NO_USE_CASE_FORM, ModelServer, Scripted

DEPLOYER_DENIED = "User: arn:aws:iam::1:user/ci is not authorized to perform: bedrock:InvokeModel"
POLICY = "a service control policy"
BUILT = "The build has begun."


class ControlPlane(BaseHTTPRequestHandler):
    def do_GET(self):
        account = self.server.account
        account.paths.append(self.path)
        reply = {
            "AccountLimit": {"UnreservedConcurrentExecutions": account.concurrency},
            "agreementAvailability": {"status": account.agreement},
            "authorizationStatus": "AUTHORIZED",
            "entitlementAvailability": account.entitlement,
        }
        body = json.dumps(reply).encode()
        self.send_response(account.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Keep the tests' output clean."""


@pytest.fixture
def account(glossline, monkeypatch):
    """An account that is ready, and has no stack yet. `deploy` stops where it would build."""

    def build_stack(*_):
        raise Alert("stopped", BUILT)

    monkeypatch.setattr("glossline_cli.deploying.build.build_stack", build_stack)
    monkeypatch.setattr("glossline_cli.deploying.sam._find_sam", lambda: "sam")
    monkeypatch.setattr("glossline_cli.deploying.sam.SamDeployment._ask", lambda *_: None)
    glossline("init")
    with ModelServer() as models, ThreadingHTTPServer(("127.0.0.1", 0), ControlPlane) as aws:
        aws.account = SimpleNamespace(
            concurrency=1000,
            agreement="AVAILABLE",
            entitlement="AVAILABLE",
            status=200,
            paths=[],
            models=models,
        )
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{aws.server_port}")
        monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", models.url)
        Thread(target=aws.serve_forever, args=(0.01,), daemon=True).start()
        yield aws.account
        aws.shutdown()


def test_a_ready_account_costs_one_tiny_call_and_gets_no_warning(glossline, account):
    said = glossline("deploy").err
    assert (BUILT in said, "Warning" in said) == (True, False)
    assert [call.model for call in account.models.calls] == ["global.anthropic.claude-haiku-5-5"]
    assert "/foundation-model-availability/anthropic.claude-haiku-5-5" in account.paths


@pytest.mark.parametrize(
    ("part", "state"),
    [
        ("agreement", "NOT_AVAILABLE"),
        ("agreement", "PENDING"),
        ("agreement", "ERROR"),
        ("entitlement", "NOT_AVAILABLE"),
    ],
)
def test_a_model_that_answers_with_no_subscription_stops_the_deployment(
    glossline, account, part, state
):
    setattr(account, part, state)
    refused = glossline("deploy")
    assert (refused.code, BUILT in refused.err) == (2, False)
    assert "aws-marketplace:Subscribe" in refused.err
    assert BUILT in glossline("deploy", "--no-check-account").err


@pytest.mark.parametrize(
    ("refusal", "goes_on"),
    [
        (NO_USE_CASE_FORM, False),
        (Scripted(403, "The model is not available for this account."), False),
        (Scripted(403, DEPLOYER_DENIED), True),
        (Scripted(403, f"{DEPLOYER_DENIED} with an explicit deny in {POLICY}"), False),
        (Scripted(403, f"{DEPLOYER_DENIED} because no service control policy allows it"), False),
        (Scripted(429), True),
    ],
)
def test_a_refused_call_stops_it_unless_the_functions_might_fare_better(
    glossline, account, refusal, goes_on
):
    account.models.refusing = refusal
    said = glossline("deploy").err
    assert ("A test call failed" in said, BUILT in said) == (True, goes_on)


@pytest.mark.parametrize(
    ("quota", "live", "warns"), [(10, 2, True), (60, 5, False), (60, 30, True)]
)
def test_the_quota_is_held_against_the_stacks_own_parameters(
    glossline, account, quota, live, warns
):
    account.concurrency = quota
    said = glossline("deploy", "--parameter", f"LiveConcurrency={live}").err
    assert (f"may run {quota} Lambda" in said, BUILT in said) == (warns, True)


def test_every_default_may_be_given_as_a_parameter(glossline, account):
    parameters = document()["Parameters"].items()
    options = [f"--parameter={name}={parameter['Default']}" for name, parameter in parameters]
    assert BUILT in glossline("deploy", *options).err


def test_a_deployer_who_may_not_look_is_warned_and_not_stopped(glossline, account):
    account.status = 403
    said = glossline("deploy").err
    assert (said.count("could not be"), BUILT in said) == (2, True)


def test_only_bedrocks_models_are_called(glossline, account):
    with Path("glossline.yaml").open("a") as config:
        config.write("engine: mock\n")
    assert BUILT in glossline("deploy").err
    assert account.models.calls == []


def test_no_model_is_called_when_deploying_to_an_emulator(glossline, account, monkeypatch):
    called = []
    monkeypatch.setattr("glossline.engines.remote.RemoteEngine.ask", lambda *call: called.append(1))
    monkeypatch.delenv("ANTHROPIC_BEDROCK_BASE_URL")
    assert (BUILT in glossline("deploy").err, called) == (True, [])
