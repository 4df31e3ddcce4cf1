"""Checking an AWS account before deploying, with the deployer's own credentials.

The functions' roles may not subscribe to a model. Their calls can work for 15 minutes and then be
denied, so `doctor` and `smoke` cannot show that the account is ready.
"""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from glossline.config.engines import EngineName, Provider
from glossline.config.root import Config
from glossline.engines.access import AwsAccess
from glossline.engines.models import bedrock_resources
from glossline.entry.wiring import registry
from glossline.errors import Alert, GlosslineError
from glossline.pipeline.workers.calls import PROBE
from glossline.ports.engine import Engine
from glossline_cli.deploying.template import Template

# Beside the queues' workers: one for the stream, one for the sweep, and one for the API.
_OTHER_INVOCATIONS = 3
_DEPLOYER_IS_DENIED = "not authorized to perform: bedrock:InvokeModel"
_ORGANIZATION_DENIES = "service control policy"
_ORGANIZATION = (
    "Your organization's policy also binds the stack's functions. If it allows only some regions, "
    "choose a `model` with a profile of those regions, such as `eu.` or `us.`, and not `global.`."
)
_SUBSCRIBE = (
    "A new subscription takes a few minutes. If this lasts, send Anthropic's use-case form in "
    "Bedrock's console, and have an administrator with aws-marketplace:Subscribe call the model."
)


class AccountProblem(NamedTuple):
    message: str
    stops_the_stack: bool = False
    """False where the stack would only be slowed, or where the check could not be made."""


def account_problems(
    config: Config, session: boto3.Session, parameters: Mapping[str, str]
) -> Iterator[AccountProblem]:
    """Check Lambda's quota, and each Bedrock model's subscription and reply to one test call."""
    yield from _check_concurrency(session, Template(parameters))
    engines = registry(config, os.environ, session)
    choices = [config.choice(*use) for use in config.purposes()]
    on_bedrock: dict[Engine, EngineName] = {}
    for choice in choices:
        name = choice.engine or "bedrock"
        if name in ("bedrock", "converse"):  # `doctor` checks the keys of the other engines.
            on_bedrock[engines.engine(name, choice.model)] = name
    for engine, name in on_bedrock.items():
        access = AwsAccess(name, config.providers.get(name) or Provider(), os.environ, session)
        # An emulator has no models, and its dummy keys must not be sent to the real Bedrock.
        if access.base_url or not os.getenv("AWS_ENDPOINT_URL"):
            yield from _check_call(engine)
            yield from _check_subscription(session.client("bedrock", access.region), engine.model)


def _check_concurrency(session: boto3.Session, template: Template) -> Iterator[AccountProblem]:
    """A warning if the account's Lambda quota cannot be read, or is too low for a busy stack."""
    mappings = [each for _, each in template.resources("AWS::Lambda::EventSourceMapping")]
    queues = [mapping["ScalingConfig"] for mapping in mappings if "ScalingConfig" in mapping]
    needed = _OTHER_INVOCATIONS + sum(int(queue["MaximumConcurrency"]) for queue in queues)
    try:
        limits = session.client("lambda").get_account_settings()["AccountLimit"]
    except (BotoCoreError, ClientError) as error:
        yield AccountProblem(f"Lambda's concurrency quota could not be read: {error}")
        return
    allowed = limits["UnreservedConcurrentExecutions"]
    if allowed < needed:
        yield AccountProblem(
            f"This account may run {allowed} Lambda invocations at once, and a busy stack runs "
            f"{needed}. Beyond the quota, work waits and HTTP requests fail. Ask for more "
            "concurrent executions (L-B99A9384) in Service Quotas."
        )


def _check_call(engine: Engine) -> Iterator[AccountProblem]:
    """Make one tiny call. In an account that is new to the model, it starts the subscription."""
    try:
        engine.ask(PROBE)
    except GlosslineError as error:
        message = f"A test call failed. {error.message}"
        if _ORGANIZATION_DENIES in error.message:
            yield AccountProblem(f"{message} {_ORGANIZATION}", stops_the_stack=True)
            return
        # A denial of the deployer is only a warning: the functions get permissions of their own.
        is_refused = isinstance(error, Alert) and _DEPLOYER_IS_DENIED not in error.message
        yield AccountProblem(message, stops_the_stack=is_refused)


def _check_subscription(bedrock: Any, model: str) -> Iterator[AccountProblem]:
    """Ask Bedrock whether the account may use the model. A failure to ask is only a warning."""
    foundation_model = bedrock_resources(model).model.rpartition("/")[2]
    try:
        availability = bedrock.get_foundation_model_availability(modelId=foundation_model)
    except (BotoCoreError, ClientError) as error:
        yield AccountProblem(f"The subscription to {model} could not be checked: {error}")
        return
    states = (
        availability["agreementAvailability"]["status"],
        availability["authorizationStatus"],
        availability["entitlementAvailability"],
    )
    if states != ("AVAILABLE", "AUTHORIZED", "AVAILABLE"):
        message = f"This account is not subscribed to {model} ({', '.join(states)}). {_SUBSCRIBE}"
        yield AccountProblem(message, stops_the_stack=True)
