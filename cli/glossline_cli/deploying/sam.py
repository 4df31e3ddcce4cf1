"""Running `sam deploy` on a built stack."""

import os
import re
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from glossline.errors import Alert, BadConfig, Invalid
from glossline_cli.deploying import DEFAULT_STACK
from glossline_cli.local.template import document

_SAM_CONFIG = Path("samconfig.toml")
# Queues are named after the stack, and SQS allows 80 characters.
_STACK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,59}")
_CDK_MARKS = re.compile("BootstrapVersion|CDKMetadata|aws:cdk:path")
_NOT_CREATED = (None, "REVIEW_IN_PROGRESS")


@dataclass(frozen=True)
class Plan:
    """What the command line asks for. Its options outrank those of `samconfig.toml`."""

    stack: str | None
    profile: str | None
    region: str | None
    env: str | None
    parameters: Sequence[str]
    yes: bool


class SamDeployment:
    """Making one checks all that can be checked before the build, which takes a while."""

    def __init__(self, plan: Plan) -> None:
        self._sam = _find_sam()
        self._plan = plan
        self._settings = _read_settings(plan.env) if plan.env else {}
        self._overrides = _overrides(plan)
        _check_saved_overrides(self._settings.get("parameter_overrides", ""))
        self.stack: str = plan.stack or self._settings.get("stack_name") or DEFAULT_STACK
        if not _STACK_NAME.fullmatch(self.stack):
            rule = "up to 60 letters, digits and hyphens, and starts with a letter"
            raise Invalid("usage", f"{self.stack}: a stack's name has {rule}")
        self.profile: str | None = plan.profile or self._settings.get("profile")
        region = plan.region or self._settings.get("region") or os.getenv("AWS_REGION")
        try:
            session = boto3.Session(profile_name=self.profile, region_name=region)
            self._cloudformation = session.client("cloudformation")
        except BotoCoreError as error:
            raise Alert("no_account", f"{error} Use --profile and --region.") from None
        self.region = session.region_name
        described = self._described()
        template = ""
        if described.get("StackStatus") not in _NOT_CREATED:
            template = str(self._ask("get_template"))
            self._check_updatable(described, template)
        release = re.search(r"Glossline (\d\S*) fills", template)
        self.version = release[1] if release else None
        """The release that the stack runs now, if it says."""

    def run(self, template: Path) -> bool:
        """Show the changes, ask, and apply them. Returns whether the stack is now deployed."""
        # Only --env lets SAM read this folder's settings, which may be another application's.
        settings = _SAM_CONFIG.resolve() if self._plan.env else template.with_name(_SAM_CONFIG.name)
        if not self._plan.env:
            settings.write_text("version = 0.1\n", "utf-8")
        asks = not self._plan.yes and self._settings.get("confirm_changeset", True)
        command = [
            *(self._sam, "deploy", f"--template-file={template}", f"--config-file={settings}"),
            *(f"--config-env={self._plan.env or 'default'}", f"--stack-name={self.stack}"),
            *(f"--region={self.region}", "--no-fail-on-empty-changeset"),
            "--confirm-changeset" if asks else "--no-confirm-changeset",
            *([f"--profile={self.profile}"] if self.profile else []),
            *([] if "s3_bucket" in self._settings else ["--resolve-s3"]),
            *("--capabilities", "CAPABILITY_IAM"),
            *(["--parameter-overrides", *self._overrides] if self._overrides else []),
        ]
        # SAM also exits with 0 when the answer is no. A new stack then stays in review.
        failed = subprocess.run(command, check=False).returncode
        return not failed and self._described().get("StackStatus") not in _NOT_CREATED

    def _check_updatable(self, described: dict[str, Any], template: str) -> None:
        # CDK's CfnInclude puts Glossline's resources in one stack with the application's own.
        is_included = "ParentId" in described or _CDK_MARKS.search(template)
        if is_included or "CallModelsPolicy" not in template:
            # CloudFormation would delete all that the stack holds now.
            raise Invalid("not_ours", f"{self.stack} is another application's stack: use --stack")
        if described["StackStatus"] == "ROLLBACK_COMPLETE":
            raise Alert(
                "rolled_back",
                f"the first deployment of {self.stack} failed, and CloudFormation cannot update "
                f"what is left. Run `sam delete --stack-name {self.stack}`, and deploy again",
            )

    def _described(self) -> dict[str, Any]:
        found = self._ask("describe_stacks")
        return found["Stacks"][0] if found else {}

    def _ask(self, operation: str) -> Any:
        """CloudFormation's reply about the stack, or None if there is no such stack."""
        try:
            return getattr(self._cloudformation, operation)(StackName=self.stack)
        except (BotoCoreError, ClientError) as error:
            if "does not exist" in str(error):
                return None
            raise Alert("no_stack", f"the stack {self.stack} cannot be read: {error}") from None


def _find_sam() -> str:
    if found := shutil.which("sam"):
        return found
    raise Alert(
        "no_sam",
        "deploying needs the AWS SAM CLI, and `sam` is not on the PATH. Install it with "
        "`pipx install aws-sam-cli`, `uv tool install aws-sam-cli` or `brew install aws-sam-cli`",
    )


def _read_settings(env: str) -> dict[str, Any]:
    try:
        tables = tomllib.loads(_SAM_CONFIG.read_text("utf-8"))
    except ValueError as error:
        raise BadConfig(str(_SAM_CONFIG), str(error)) from None
    if not isinstance(tables.get(env), dict):
        raise BadConfig(str(_SAM_CONFIG), f"has no [{env}.deploy.parameters]")
    shared, own = (tables[env].get(name, {}).get("parameters", {}) for name in ("global", "deploy"))
    return {**shared, **own}


def _overrides(plan: Plan) -> list[str]:
    if plan.env and plan.parameters:
        raise Invalid("usage", f"with --env, set parameter_overrides in {_SAM_CONFIG}")
    return ['{}="{}"'.format(*_checked("--parameter", each)) for each in plan.parameters]


def _check_saved_overrides(saved: str | list[str]) -> None:
    where = f"{_SAM_CONFIG}: parameter_overrides:"
    try:
        given = shlex.split(saved if isinstance(saved, str) else " ".join(map(str, saved)))
    except ValueError as error:
        raise Invalid("usage", f"{where} {error}") from None
    for each in given:
        # SAM has other forms too: `file://…`, and `ParameterKey=NAME,ParameterValue=VALUE`.
        if re.match(r"\w+=", each):
            _checked(where, re.sub(r"^ParameterKey=(\w+),ParameterValue=", r"\1=", each))


def _checked(where: str, assignment: str) -> tuple[str, str]:
    """SAM ignores a name that it does not know, so a misspelt key would encrypt nothing."""
    name, equals, value = assignment.partition("=")
    known = document()["Parameters"]
    if name not in known or not equals:
        raise Invalid("usage", f"{where} {name}: write NAME=VALUE, with one of {', '.join(known)}")
    if rule := _broken_rule(known[name], value):
        raise Invalid("usage", f"{where} {name}: must {rule}")
    return name, value


def _broken_rule(parameter: dict[str, Any], value: str) -> str | None:
    """CloudFormation checks the same, but only after the build and the upload."""
    allowed = [str(each) for each in parameter.get("AllowedValues", ())]
    if allowed and value not in allowed:
        return f"be one of {', '.join(allowed)}"
    if not re.fullmatch(pattern := parameter.get("AllowedPattern", ".*"), value):
        return f"match {pattern}"
    if "MinValue" in parameter:
        least, most = parameter["MinValue"], parameter.get("MaxValue")
        if not (value.isdecimal() and least <= int(value) <= (most or int(value))):
            return f"be a whole number from {least}" + (f" to {most}" if most else "")
    return None
