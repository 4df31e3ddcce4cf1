"""The IAM statements that a configuration needs, and the block of `template.yaml` that holds them.

SAM reads the template before it builds anything, so a build cannot write the block: it checks it.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glossline.config.engines import EngineName, Provider
from glossline.config.root import Config
from glossline.engines.models import bedrock_resources
from glossline.engines.registry import default_model
from glossline.errors import BadConfig

_BLOCK = re.compile(
    r"^(?P<indent> *)# BEGIN permissions\b.*\n(?P<body>(?:.*\n)*?)(?= *# END permissions)", re.M
)
# No wildcard, space or `${`: a name must neither widen a permission nor break the YAML.
_NAME = re.compile(r"[\w/+=.@:-]*[\w/+=.@-]", re.ASCII)
_REGION_AND_ACCOUNT = "${AWS::Region}:${AWS::AccountId}"
# A policy cannot be empty, so this stands in it when no model needs a permission.
_NOTHING = '- {Effect: Deny, Action: [bedrock:InvokeModel], Resource: "*"}\n'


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
    """What the functions that call models must be allowed, each once."""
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
    """Make the block say what `config` needs and no more. Returns whether the file changed."""
    text = template.read_text("utf-8")
    block = _block(template, text)
    statements = "".join(grant.statement() for grant in grants(config)) or _NOTHING
    body = _indented(statements, block["indent"])
    if body == block["body"]:
        return False
    template.write_text(text[: block.start("body")] + body + text[block.end() :], "utf-8")
    return True


def check(template: Path, config: Config) -> None:
    """Refuse a template whose functions would be denied a configured model or key."""
    block = _block(template, template.read_text("utf-8"))
    statements = set(re.split(r"(?m)^(?= *- )", block["body"]))  # Each starts with a dash.
    for grant in grants(config):
        if _indented(grant.statement(), block["indent"]) not in statements:
            raise BadConfig(
                template.name,
                f"does not allow {grant.action} on {grant.resource.rpartition('/')[2]}. "
                "Run `make build`, or `glossline permissions` and then `sam build`",
            )


def _key_grants(engine: EngineName, provider: Provider) -> Iterator[Grant]:
    """What reading the engine's API key takes. Only an endpoint of one's own may need none."""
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


def _block(template: Path, text: str) -> re.Match[str]:
    if block := _BLOCK.search(text):
        return block
    raise BadConfig(str(template), "has no `# BEGIN permissions` and `# END permissions` lines")


def _scalar(arn: str) -> str:
    """An ARN as YAML, with `!Sub` if it holds a variable."""
    return f"!Sub {arn}" if "${" in arn else arn


def _indented(text: str, indent: str) -> str:
    return "".join(indent + line for line in text.splitlines(keepends=True))
