"""Building the hosted page from its function's environment and the stack's secrets."""

from collections.abc import Mapping

import boto3
from flask import Flask
from pydantic import ValidationError

from glossline.client.deployed import DeployedStack, as_reachable
from glossline.config.settings import PageSettings
from glossline.entry.wiring import deployed_config
from glossline.errors import BadConfig
from glossline_cli.review.hosting.app import create_hosted_app
from glossline_cli.review.hosting.sign_in import IdentityProvider, SignIn


def app_from(environ: Mapping[str, str]) -> Flask:
    """The hosted review page, built from Lambda's environment. Reads its secrets from AWS."""
    settings = PageSettings.read(environ)
    session = boto3.Session()
    secrets = session.client("secretsmanager")

    def read_secret(secret_id: str) -> str:
        return str(secrets.get_secret_value(SecretId=secret_id)["SecretString"])

    if settings.oidc_secret:
        provider = _own_provider(read_secret(settings.oidc_secret))
    else:
        provider = _cognito(settings, environ.get("AWS_ENDPOINT_URL"))
    cookie_secret = read_secret(settings.cookie_secret)
    editors = deployed_config().editors
    sign_in = SignIn(provider, settings.page_url, cookie_secret, editors)
    api = DeployedStack(None, as_reachable(settings.page_api_url), None, None, session)
    return create_hosted_app(sign_in, api.send, settings.stack, editors)


def _own_provider(secret: str) -> IdentityProvider:
    try:
        return IdentityProvider.model_validate_json(secret)
    except ValidationError:
        # The error's own message would quote the secret.
        cause = "must hold a JSON object with `issuer`, `client_id` and `client_secret`"
        raise BadConfig("OidcSecretArn", cause) from None


def _cognito(settings: PageSettings, emulator: str | None) -> IdentityProvider:
    """The stack's own user pool. An emulator serves it under its id, at the emulator's address."""
    pool_id = settings.pool_url.rpartition("/")[2]
    return IdentityProvider(
        issuer=settings.pool_url,
        served_at=f"{emulator.rstrip('/')}/{pool_id}" if emulator else None,
        client_id=settings.pool_client,
        scope="openid email",
        groups_claim="cognito:groups",
    )
