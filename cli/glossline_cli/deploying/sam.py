"""Running `sam deploy` on a built stack."""

import os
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
        self.stack: str = plan.stack or self._settings.get("stack_name") or DEFAULT_STACK
        self.profile: str | None = plan.profile or self._settings.get("profile")
        region = plan.region or self._settings.get("region") or os.getenv("AWS_REGION")
        try:
            session = boto3.Session(profile_name=self.profile, region_name=region)
            self._cloudformation = session.client("cloudformation")
        except BotoCoreError as error:
            raise Alert("no_account", f"{error} Use --profile and --region.") from None
        self.region = session.region_name
        if self._status() not in (None, "REVIEW_IN_PROGRESS") and not self._is_glossline():
            # CloudFormation would delete all that the stack holds now.
            raise Invalid("not_ours", f"{self.stack} is another application's stack: use --stack")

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
        return not failed and self._status() not in (None, "REVIEW_IN_PROGRESS")

    def _status(self) -> str | None:
        found = self._ask("describe_stacks")
        return found["Stacks"][0]["StackStatus"] if found else None

    def _is_glossline(self) -> bool:
        return "CallModelsPolicy" in str(self._ask("get_template"))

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
    """SAM ignores a name that it does not know, so a misspelt key would encrypt nothing."""
    if plan.env and plan.parameters:
        raise Invalid("usage", f"with --env, set parameter_overrides in {_SAM_CONFIG}")
    known = document()["Parameters"]
    overrides = []
    for name, equals, value in (each.partition("=") for each in plan.parameters):
        if name not in known or not equals:
            raise Invalid(
                "usage", f"--parameter {name}: write NAME=VALUE, with one of {', '.join(known)}"
            )
        overrides.append(f'{name}="{value}"')
    return overrides
