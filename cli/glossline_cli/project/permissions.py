"""The IAM statements that a configuration needs, and the blocks of `template.yaml` for them.

SAM reads the template before it builds anything, so a build cannot write them: it checks them.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from glossline.config.access import ServiceConfig
from glossline.config.engines import EngineName, Provider
from glossline.config.root import Config
from glossline.engines.models import bedrock_resources
from glossline.engines.registry import default_model
from glossline.errors import BadConfig

# The resource CallerPolicy, with the indented lines that belong to it.
_CALLER_POLICY = re.compile(r"^  CallerPolicy:\n    Type: .*\n(?: {4}.*\n)+", re.M)
# Two of its statements, each with the more deeply indented lines that belong to it.
_ROUTES_STATEMENT = re.compile(r"^ {10}- Sid: Routes\n(?: {12}.*\n)+", re.M)
_EVENTS_STATEMENT = re.compile(r"^ {10}- Sid: Events\n(?: {12}.*\n)+", re.M)
# No wildcard, space or `${`: a name must neither widen a permission nor break the YAML.
_NAME = re.compile(r"[\w/+=.@:-]*[\w/+=.@-]", re.ASCII)
_REGION_AND_ACCOUNT = "${AWS::Region}:${AWS::AccountId}"
# A policy cannot be empty, so this stands in it when no model needs a permission.
_NOTHING = '- {Effect: Deny, Action: [bedrock:InvokeModel], Resource: "*"}\n'
_REMEDY = "Run `make build`, or `glossline permissions` and then `sam build`"


class Grant(NamedTuple):
    action: str
    resource: str
    """Written for `Fn::Sub`."""
    through: str | None = None
    """The inference profile that is the only way to this model."""

    def statement(self) -> str:
        text = f"- Effect: Allow\n  Action: [{self.action}]\n  Resource: {_scalar(self.resource)}\n"
        if self.through:
            text += (
                "  Condition:\n    StringEquals:\n"
                f"      bedrock:InferenceProfileArn: {_scalar(self.through)}\n"
            )
        return text


def grants(config: Config) -> list[Grant]:
    """The IAM permissions that the configured models and their API keys need, without repeats."""
    needed: list[Grant] = []
    for name, purpose in config.purposes():
        choice = config.choice(name, purpose)
        engine = choice.engine or "bedrock"
        provider = config.providers.get(engine) or Provider()
        if engine in ("bedrock", "converse"):
            model = _arn_part(f"types.{name}.model", choice.model or default_model(engine) or "")
            if provider.region:
                _arn_part(f"providers.{engine}.region", provider.region)
            profile, foundation = bedrock_resources(model, provider.region)
            if profile:
                needed.append(Grant("bedrock:InvokeModel", profile))
            needed.append(Grant("bedrock:InvokeModel", foundation, profile))
        elif engine != "mock":
            needed += _key_grants(engine, provider)
    return list(dict.fromkeys(needed))


def rewrite(template: Path, config: Config) -> bool:
    """Rewrite the template's `# BEGIN` blocks to fit `config`. Returns whether the file changed."""
    text = template.read_text("utf-8")
    statements = "".join(grant.statement() for grant in grants(config)) or _NOTHING
    rewritten = _with_services(_with_block(text, "permissions", statements), config)
    if rewritten != text:
        template.write_text(rewritten, "utf-8")
    return rewritten != text


def _with_services(text: str, config: Config) -> str:
    """The template with a policy for each service that is bound to roles or event sources.

    The general CallerPolicy may then no longer send events from those sources.
    """
    bound = {name: each for name, each in config.services.items() if each.is_bound}
    taken = [source for service in bound.values() for source in service.sources]
    text = _with_block(text, "sources", _sources_condition("StringNotEquals", taken))
    [caller_policy] = _CALLER_POLICY.findall(text)
    policies: dict[str, str] = {}
    for name, service in bound.items():
        logical_id = _policy_id(name)
        if logical_id in policies:
            raise BadConfig(f"services.{name}", f"another service's policy is also {logical_id}")
        policies[logical_id] = _narrowed(caller_policy, service).replace("CallerPolicy", logical_id)
    outputs = [f"{logical_id}:\n  Value: !Ref {logical_id}\n" for logical_id in policies]
    text = _with_block(text, "service policies", "".join(policies.values()))
    return _with_block(text, "service outputs", "".join(outputs))


def _narrowed(caller_policy: str, service: ServiceConfig) -> str:
    """A copy of CallerPolicy for one service.

    It allows events only from the service's sources, and the API only if the service has roles.
    """
    # The key `StringEquals` is taken. Sources have no wildcards, so `StringLike` is as strict.
    policy = _with_block(
        caller_policy, "sources", _sources_condition("StringLike", service.sources)
    )
    if not service.sources:
        policy = _EVENTS_STATEMENT.sub("", policy)
    if not service.roles:
        policy = _ROUTES_STATEMENT.sub("", policy)
    return dedent(re.sub(r"(?m)^ *#.*\n", "", policy))


def _policy_id(service: str) -> str:
    """The name of a service's policy and of its output: `ServicePolicyJobBoard` for `job-board`."""
    words = re.findall(r"[A-Za-z0-9]+", service)
    return "ServicePolicy" + "".join(word.capitalize() for word in words)


def _sources_condition(operator: str, sources: Sequence[str]) -> str:
    """An IAM condition on the source of every event in a request. Empty if there are no sources."""
    if not sources:
        return ""
    return f"ForAllValues:{operator}:\n  events:source: {json.dumps(sources)}\n"


def check(template: Path, config: Config) -> None:
    """Refuse a template that would deny a configured model or key, or lacks a service's policy."""
    text = template.read_text("utf-8")
    if _with_services(text, config) != text:
        raise BadConfig(template.name, f"its policies do not fit `services`. {_REMEDY}")
    block = _block(text, "permissions")
    statements = set(re.split(r"(?m)^(?= *- )", block["body"]))  # Each starts with a dash.
    for grant in grants(config):
        if _indented(grant.statement(), block["indent"]) not in statements:
            raise BadConfig(
                template.name,
                f"does not allow {grant.action} on {grant.resource.rpartition('/')[2]}. {_REMEDY}",
            )


def _key_grants(engine: EngineName, provider: Provider) -> Iterator[Grant]:
    """The permissions to read the engine's API key. Only a custom `base_url` may have no key."""
    if provider.api_key_secret:
        secret = _arn_part(f"providers.{engine}.api_key_secret", provider.api_key_secret)
        if secret.startswith("arn:"):
            yield Grant("secretsmanager:GetSecretValue", secret)
        else:
            secret = f"arn:${{AWS::Partition}}:secretsmanager:{_REGION_AND_ACCOUNT}:secret:{secret}"
        # Secrets Manager ends an ARN with six random characters, which a partial ARN leaves out.
        yield Grant("secretsmanager:GetSecretValue", f"{secret}-??????")
    elif provider.api_key_parameter:
        name = _arn_part(f"providers.{engine}.api_key_parameter", provider.api_key_parameter)
        arn_start, _, path = name.partition(":parameter/")
        if not path:  # It is a name, not an ARN.
            arn_start, path = f"arn:${{AWS::Partition}}:ssm:{_REGION_AND_ACCOUNT}", name.lstrip("/")
        # What follows a colon picks a version, and is no part of the ARN.
        yield Grant("ssm:GetParameter", f"{arn_start}:parameter/{path.partition(':')[0]}")
    elif engine == "anthropic" or not provider.base_url:
        raise BadConfig(
            f"providers.{engine}",
            "a deployed stack reads its key from `api_key_secret` or `api_key_parameter`: set one",
        )


def _arn_part(key: str, name: str) -> str:
    """The value of the setting `key`, refused unless it is safe to put into an ARN."""
    if not _NAME.fullmatch(name):
        raise BadConfig(key, f"{name!r} cannot be part of an ARN")
    return name


def _block(text: str, name: str) -> re.Match[str]:
    """The lines between `# BEGIN name` and `# END name` as `body`, and their `indent`."""
    pattern = rf"^(?P<indent> *)# BEGIN {name}\b.*\n(?P<body>(?:.*\n)*?)(?= *# END {name})"
    if block := re.search(pattern, text, re.M):
        return block
    raise BadConfig("template.yaml", f"has no `# BEGIN {name}` and `# END {name}` lines")


def _with_block(text: str, name: str, body: str) -> str:
    block = _block(text, name)
    return text[: block.start("body")] + _indented(body, block["indent"]) + text[block.end() :]


def _scalar(arn: str) -> str:
    """An ARN as YAML, with `!Sub` if it holds a variable."""
    return f"!Sub {arn}" if "${" in arn else arn


def _indented(text: str, indent: str) -> str:
    return "".join(indent + line for line in text.splitlines(keepends=True))
