"""The page's function with `ReviewPage=oidc`, from its settings and secrets."""

import json

import boto3
import pytest
from moto import mock_aws

from glossline.errors import BadConfig
from glossline.local.configuration import checked
from glossline_cli.deploying.template import REGION, Template
from glossline_cli.review.hosting import wiring
from tests.access.callers import BOUND
from tests.access.hosted import CLIENT, PAGE, Visitor
from tests.template.reading import of_kind


@pytest.fixture
def started_with(monkeypatch):
    monkeypatch.setattr(wiring, "deployed_config", lambda: checked(BOUND))
    monkeypatch.setenv("AWS_DEFAULT_REGION", REGION)

    def start(secret):
        template = Template({"ReviewPage": "oidc", "OidcSecretArn": "provider"})
        function = of_kind("Serverless::Function", template)["PageFunction"]
        variables = template.environment() | function["Environment"]["Variables"]
        with mock_aws():
            secrets = boto3.client("secretsmanager")
            secrets.create_secret(Name="provider", SecretString=secret)
            secrets.create_secret(Name=template.name("PageCookieSecret"), SecretString="random")
            return wiring.app_from(variables | {"GLOSSLINE_PAGE_URL": PAGE})

    return start


def test_the_secret_names_the_provider_and_its_claim(started_with, provider):
    settings = {"issuer": provider.url, "client_id": CLIENT, "groups_claim": "roles"}
    visitor = Visitor(started_with(json.dumps(settings)), provider)
    visitor.sign_in()
    # Her `groups` claim would have let her in.
    assert "anna@example.com is in no group" in visitor.get("/").text


@pytest.mark.parametrize("secret", ["hunter2", '{"client_secret": "hunter2"}'])
def test_a_wrong_secret_is_named_and_not_quoted(started_with, secret):
    with pytest.raises(BadConfig, match="OidcSecretArn") as caught:
        started_with(secret)
    assert "hunter2" not in str(caught.value)
