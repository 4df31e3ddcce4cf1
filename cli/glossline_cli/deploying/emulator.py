"""The template's resources on a moto server, for `sam local invoke`."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError

from glossline.errors import Alert, Invalid
from glossline_cli.deploying.provision import CREATORS
from glossline_cli.deploying.template import REGION, Template

_DIRECT = Config(proxies={}, connect_timeout=2, retries={"total_max_attempts": 1})
_EXISTS = ("ResourceInUseException", "ResourceAlreadyExistsException")
# None of the user's own AWS settings may send these calls anywhere else.
_SETTINGS = {
    "profile": None,
    "config_file": "",
    "credentials_file": "",
    "ignore_configured_endpoint_urls": True,
    "use_fips_endpoint": False,
    "use_dualstack_endpoint": False,
    "defaults_mode": "legacy",
    "account_id_endpoint_mode": "disabled",
    "request_checksum_calculation": "when_required",
}


def dummy_session() -> boto3.Session:
    """A session with dummy keys, which ignores the user's AWS settings."""
    # Each is botocore's (key in the config file, environment variable, default, converter).
    settings = {name: (None, None, value, None) for name, value in _SETTINGS.items()}
    core = botocore.session.Session(session_vars=settings)
    return boto3.Session("local", "local", region_name=REGION, botocore_session=core)


def emulate(endpoint: str, function_endpoint: str | None) -> dict[str, str]:
    """Create what is not there yet. Returns the variables that point a function at it."""
    port = loopback_port(endpoint)
    template, session = Template(), dummy_session()
    for service, create in CREATORS.items():
        try:
            create(template, session.client(service, endpoint_url=endpoint, config=_DIRECT))  # type: ignore[call-overload]
        except (BotoCoreError, ClientError, ResponseParserError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in _EXISTS:
                continue
            raise Alert(
                "no_emulator",
                f"{endpoint} does not answer as a moto server ({type(error).__name__}). "
                "Install it with `pip install 'moto[server]'`, "
                f"and start it with `moto_server -H 127.0.0.1 -p {port}`.",
            ) from None
    return {
        **template.environment(),
        "GLOSSLINE_ENGINE": "mock",
        "AWS_ENDPOINT_URL": function_endpoint or f"http://host.docker.internal:{port}",
    }


def loopback_port(endpoint: str) -> int:
    """The endpoint's port. Raises Invalid unless it is plain HTTP on this machine."""
    try:
        parts = urlsplit(endpoint)
        local = parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
        if local and parts.scheme == "http" and "@" not in parts.netloc:
            return parts.port or 80
    except ValueError:
        pass
    raise Invalid("usage", "--endpoint must be on this machine, such as http://127.0.0.1:5000")
