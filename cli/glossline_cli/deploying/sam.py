"""Running `sam deploy` on a built stack."""

import math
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
from glossline_cli.deploying.template import document

_SAM_CONFIG = Path("samconfig.toml")
# Queues are named after the stack, and SQS allows 80 characters.
_STACK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,59}")
_SIGNS_OF_CDK = re.compile("BootstrapVersion|CDKMetadata|aws:cdk:path")
_SIGN_OF_GLOSSLINE = "CallModelsPolicy"  # A resource of its template.
_NOT_CREATED = (None, "REVIEW_IN_PROGRESS")
_RELEASE = re.compile(r"Glossline (\d\S*) fills")  # In the template's description.


@dataclass(frozen=True)
class DeployOptions:
    """What the command line asks for. Its options outrank those of `samconfig.toml`."""

    stack: str | None
    profile: str | None
    region: str | None
    env: str | None
    parameters: Sequence[str]
    yes: bool


class SamDeployment:
    """One run of `sam deploy`. The constructor checks all that it can, before the slow build."""

    def __init__(self, options: DeployOptions) -> None:
        """Merge the options with samconfig.toml, and ask CloudFormation about the stack."""
        self._sam = _find_sam()
        self._options = options
        self._settings = _read_settings(options.env) if options.env else {}
        self._overrides = _overrides(options)
        from_file = _saved_overrides(self._settings.get("parameter_overrides", ""))
        self.stack: str = options.stack or self._settings.get("stack_name") or DEFAULT_STACK
        if not _STACK_NAME.fullmatch(self.stack):
            rule = "up to 60 letters, digits and hyphens, and starts with a letter"
            raise Invalid("usage", f"{self.stack}: a stack's name has {rule}")
        self.profile: str | None = options.profile or self._settings.get("profile")
        self.session = aws_session(self.profile, options.region or self._settings.get("region"))
        self._cloudformation = self.session.client("cloudformation")
        self.region = self.session.region_name
        self.version = self._check_existing_stack()
        """The release that the stack runs now, if it says."""
        deployed = self._describe_stack().get("Parameters", ())
        self.parameters = {each["ParameterKey"]: each["ParameterValue"] for each in deployed}
        """The values that the stack will have, where they are not the template's defaults."""
        self.parameters |= from_file | self._overrides

    def run(self, template: Path) -> bool:
        """Show the changes, ask, and apply them. Returns whether the stack is now deployed."""
        # Only --env lets SAM read this folder's settings, which may be another application's.
        if self._options.env:
            config_file = _SAM_CONFIG.resolve()
        else:
            config_file = template.with_name(_SAM_CONFIG.name)
            config_file.write_text("version = 0.1\n", "utf-8")
        command = self._command(template, config_file)
        # SAM also exits with 0 when the answer is no. A new stack then stays in review.
        failed = subprocess.run(command, check=False).returncode
        return not failed and self._describe_stack().get("StackStatus") not in _NOT_CREATED

    def _command(self, template: Path, config_file: Path) -> list[str]:
        asks = not self._options.yes and self._settings.get("confirm_changeset", True)
        command = [
            self._sam,
            "deploy",
            f"--template-file={template}",
            f"--config-file={config_file}",
            f"--config-env={self._options.env or 'default'}",
            f"--stack-name={self.stack}",
            f"--region={self.region}",
            "--no-fail-on-empty-changeset",
            "--confirm-changeset" if asks else "--no-confirm-changeset",
        ]
        if self.profile:
            command.append(f"--profile={self.profile}")
        if "s3_bucket" not in self._settings:
            command.append("--resolve-s3")
        command += ["--capabilities", "CAPABILITY_IAM"]
        if self._overrides:
            command.append("--parameter-overrides")
            command += [f'{name}="{value}"' for name, value in self._overrides.items()]
        return command

    def _check_existing_stack(self) -> str | None:
        """Refuse a stack of this name that must not be updated. Returns the release it runs."""
        description = self._describe_stack()
        if description.get("StackStatus") in _NOT_CREATED:
            return None
        template = str(self._ask("get_template"))
        # CDK's CfnInclude puts Glossline's resources in one stack with the application's own.
        is_included = "ParentId" in description or _SIGNS_OF_CDK.search(template)
        if is_included or _SIGN_OF_GLOSSLINE not in template:
            # CloudFormation would delete all that the stack holds now.
            raise Invalid("not_ours", f"{self.stack} is another application's stack: use --stack")
        if description["StackStatus"] == "ROLLBACK_COMPLETE":
            raise Alert(
                "rolled_back",
                f"the first deployment of {self.stack} failed, and CloudFormation cannot update "
                f"what is left. Run `sam delete --stack-name {self.stack}`, and deploy again",
            )
        release = _RELEASE.search(template)
        return release[1] if release else None

    def _describe_stack(self) -> dict[str, Any]:
        reply = self._ask("describe_stacks")
        return reply["Stacks"][0] if reply else {}

    def _ask(self, operation: str) -> Any:
        """CloudFormation's reply about the stack, or None if there is no such stack."""
        try:
            return getattr(self._cloudformation, operation)(StackName=self.stack)
        except (BotoCoreError, ClientError) as error:
            if "does not exist" in str(error):
                return None
            raise Alert("no_stack", f"the stack {self.stack} cannot be read: {error}") from None


def aws_session(profile: str | None, region: str | None) -> boto3.Session:
    """The user's own AWS session. Raises Alert for an unknown profile or a missing region."""
    try:
        session = boto3.Session(profile_name=profile, region_name=region or os.getenv("AWS_REGION"))
        session.client("cloudformation")  # Only a client finds out that there is no region.
    except BotoCoreError as error:
        raise Alert("no_account", f"{error} Use --profile and --region.") from None
    return session


def _find_sam() -> str:
    if path := shutil.which("sam"):
        return path
    raise Alert(
        "no_sam",
        "deploying needs the AWS SAM CLI, and `sam` is not on the PATH. Install it with "
        "`pipx install aws-sam-cli`, `uv tool install aws-sam-cli` or `brew install aws-sam-cli`",
    )


def _read_settings(env: str) -> dict[str, Any]:
    """What `samconfig.toml` gives `sam deploy` in this environment."""
    try:
        tables = tomllib.loads(_SAM_CONFIG.read_text("utf-8"))
    except ValueError as error:
        raise BadConfig(str(_SAM_CONFIG), str(error)) from None
    if not isinstance(tables.get(env), dict):
        raise BadConfig(str(_SAM_CONFIG), f"has no [{env}.deploy.parameters]")
    for_all_commands = tables[env].get("global", {}).get("parameters", {})
    for_deploy = tables[env].get("deploy", {}).get("parameters", {})
    return {**for_all_commands, **for_deploy}


def _overrides(options: DeployOptions) -> dict[str, str]:
    """The value of each `--parameter`, checked."""
    if options.env and options.parameters:
        raise Invalid("usage", f"with --env, set parameter_overrides in {_SAM_CONFIG}")
    return dict(_checked("--parameter", assignment) for assignment in options.parameters)


def _saved_overrides(saved: str | list[str]) -> dict[str, str]:
    """The parameters in `samconfig.toml`. Refuses one that the template would not accept."""
    where = f"{_SAM_CONFIG}: parameter_overrides:"
    try:
        assignments = shlex.split(saved if isinstance(saved, str) else " ".join(map(str, saved)))
    except ValueError as error:
        raise Invalid("usage", f"{where} {error}") from None
    values = {}
    for assignment in assignments:
        # SAM has other forms too: `file://…`, and `ParameterKey=NAME,ParameterValue=VALUE`.
        if re.match(r"\w+=", assignment):
            short_form = re.sub(r"^ParameterKey=(\w+),ParameterValue=", r"\1=", assignment)
            name, value = _checked(where, short_form)
            values[name] = value
    return values


def _checked(where: str, assignment: str) -> tuple[str, str]:
    """The name and value in `NAME=VALUE`, if the template accepts them.

    SAM ignores a name that it does not know: a misspelt encryption key would go unnoticed.
    """
    name, equals, value = assignment.partition("=")
    known = document()["Parameters"]
    if name not in known or not equals:
        raise Invalid("usage", f"{where} {name}: write NAME=VALUE, with one of {', '.join(known)}")
    if rule := _broken_rule(known[name], value):
        raise Invalid("usage", f"{where} {name}: must {rule}")
    return name, value


def _broken_rule(parameter: dict[str, Any], value: str) -> str | None:
    """The rule that the value breaks, which CloudFormation would tell only after the upload."""
    allowed = [str(choice) for choice in parameter.get("AllowedValues", ())]
    if allowed and value not in allowed:
        return f"be one of {', '.join(allowed)}"
    pattern = parameter.get("AllowedPattern", ".*")
    if not re.fullmatch(pattern, value):
        return f"match {pattern}"
    if "MinValue" in parameter:
        least, most = parameter["MinValue"], parameter.get("MaxValue")
        is_count = isinstance(parameter["Default"], int)
        kind, digits = ("a whole number", r"\d+") if is_count else ("a number", r"\d*\.?\d+")
        if not re.fullmatch(digits, value) or not least <= float(value) <= (most or math.inf):
            return f"be {kind} from {least}" + (f" to {most}" if most else "")
    return None
