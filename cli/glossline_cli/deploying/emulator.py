"""Creating the template's resources on a moto server, for `sam local invoke` and the tests.

moto's own CloudFormation is not used, because it takes seconds to import.
"""

import json
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError

from glossline.errors import Alert, Invalid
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
_TABLE_PROPERTIES = ("AttributeDefinitions", "BillingMode", "GlobalSecondaryIndexes", "KeySchema")


def dummy_session() -> boto3.Session:
    """A session with dummy keys, which ignores the user's AWS settings."""
    # Each is botocore's (key in the config file, environment variable, default, converter).
    settings = {name: (None, None, value, None) for name, value in _SETTINGS.items()}
    core = botocore.session.Session(session_vars=settings)
    return boto3.Session("local", "local", region_name=REGION, botocore_session=core)


def emulate(endpoint: str, function_endpoint: str | None) -> dict[str, str]:
    """Create the stack's resources on a moto server. Returns the functions' environment for it."""
    port = loopback_port(endpoint)
    template, session = Template(), dummy_session()
    for service, create in CREATORS.items():
        try:
            create(template, session.client(service, endpoint_url=endpoint, config=_DIRECT))  # type: ignore[call-overload]
        except (BotoCoreError, ClientError, ResponseParserError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in _EXISTS:
                continue  # An earlier run made this service's resources.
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


def create_tables(template: Template, client: Any) -> None:
    for logical_id, properties in template.resources("AWS::DynamoDB::Table"):
        settings = {name: properties[name] for name in _TABLE_PROPERTIES if name in properties}
        client.create_table(TableName=template.name(logical_id), **settings)


def create_buckets(template: Template, client: Any) -> None:
    for logical_id, properties in template.resources("AWS::S3::Bucket"):
        name = template.name(logical_id)
        client.create_bucket(Bucket=name)
        if versioning := properties.get("VersioningConfiguration"):
            client.put_bucket_versioning(Bucket=name, VersioningConfiguration=versioning)


def create_queues(template: Template, client: Any) -> None:
    queues = [properties for _, properties in template.resources("AWS::SQS::Queue")]
    # A dead-letter queue must exist before the queue that names it.
    for queue in sorted(queues, key=lambda queue: "RedrivePolicy" in queue):
        name = queue.pop("QueueName")
        attributes = {key: json.dumps(value) for key, value in queue.items()}
        client.create_queue(QueueName=name, Attributes=attributes)


def create_rules(template: Template, client: Any) -> None:
    for _, bus in template.resources("AWS::Events::EventBus"):
        client.create_event_bus(Name=bus["Name"])
    for logical_id, rule in template.resources("AWS::Events::Rule"):
        bus_name = {"EventBusName": rule["EventBusName"]}
        client.put_rule(Name=logical_id, EventPattern=json.dumps(rule["EventPattern"]), **bus_name)
        for target in rule["Targets"]:
            del target["SqsParameters"]  # moto has no fair queues, and fails to deliver with these.
        client.put_targets(Rule=logical_id, Targets=rule["Targets"], **bus_name)


CREATORS = {
    "dynamodb": create_tables,
    "s3": create_buckets,
    "sqs": create_queues,
    "events": create_rules,
}
