"""Commands for building, trying and checking a deployment."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Exit, Option

from glossline.errors import Alert, Invalid
from glossline.local.folder import DEFAULT_CONFIG, DEFAULT_STATE
from glossline.version import VERSION
from glossline_cli.api.target import opened
from glossline_cli.commands.models import doctor
from glossline_cli.deploying import DEFAULT_STACK, Architecture
from glossline_cli.options import AsJson, OfType, Where, Yes
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import confirmed
from glossline_cli.terminal.tables import describe_check

_ConfigFile = Annotated[
    Path, Option("--config", "-c", envvar="GLOSSLINE_CONFIG", help="The configuration.")
]
_Processor = Annotated[Architecture, Option(help="The functions' processor.")]


def build(
    out: Annotated[Path, Option(help="The folder for template.yaml, functions and layers.")],
    config: _ConfigFile = DEFAULT_CONFIG,
    architecture: _Processor = Architecture.ARM64,
) -> None:
    """Write the whole stack, ready for `sam deploy` or for nesting in another application."""
    from glossline.local.configuration import load_config
    from glossline_cli.deploying.build import build_stack

    template = build_stack(out, load_config(config), architecture)
    console.show(f"Wrote {template}, with its functions and layers.")


def deploy(
    stack: Annotated[
        str | None, Option(help=f"The stack's name. Default: {DEFAULT_STACK}.")
    ] = None,
    profile: Annotated[str | None, Option(help="The AWS profile.")] = None,
    region: Annotated[str | None, Option(help="The AWS region.")] = None,
    parameter: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A stack parameter. Later deployments keep it."),
    ] = None,
    env: Annotated[
        str | None, Option(help="Take SAM's settings from this environment of samconfig.toml.")
    ] = None,
    config: _ConfigFile = DEFAULT_CONFIG,
    architecture: _Processor = Architecture.ARM64,
    check_account: Annotated[
        bool, Option(help="First check model access, the subscription and Lambda's quota.")
    ] = True,
    yes: Yes = False,
) -> None:
    """Check the account, build the stack, show what will change, deploy it, and run `doctor`."""
    from glossline.local.configuration import load_config
    from glossline_cli.deploying.account import account_problems
    from glossline_cli.deploying.build import build_stack
    from glossline_cli.deploying.sam import DeployOptions, SamDeployment

    settings = load_config(config)
    sam = SamDeployment(DeployOptions(stack, profile, region, env, parameter or (), yes))
    problems = account_problems(settings, sam.session, sam.parameters) if check_account else ()
    for problem in problems:
        if problem.stops_the_stack:
            raise Alert("account", f"{problem.message} To deploy anyway, add --no-check-account.")
        console.note(f"Warning: {problem.message}")
    console.note(f"Building Glossline {VERSION} for the stack {sam.stack} in {sam.region}.")
    if sam.version not in (None, VERSION):
        console.note(f"Warning: this replaces Glossline {sam.version}, which the stack runs now.")
    with TemporaryDirectory(prefix="glossline-") as folder:
        if not sam.run(build_stack(Path(folder), settings, architecture)):
            console.note(f"{sam.stack} was not deployed.")
            raise Exit(1)
    if sam.parameters.get("Alarms", "essential") == "essential":
        console.note("For production, add every alarm and the dashboard: --parameter Alarms=true")
    doctor(Where(sam.stack, sam.profile, sam.region))


def restore_table(
    table: Annotated[str, Argument(help="A table that DynamoDB has restored from a backup.")],
    where: Where,
    type_name: OfType = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and change nothing.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Take a stack's records back to a point in time. Records erased since stay erased."""
    from glossline.local.configuration import load_config
    from glossline_cli.deploying.restoring import TableRestore
    from glossline_cli.deploying.sam import aws_session

    if not where.stack:
        raise Invalid("usage", "give --stack: only a deployed stack has backups")
    settings = load_config(where.config or DEFAULT_CONFIG)
    if type_name:
        settings.type(type_name)  # Refuses a misspelt type, which would match no record.
    restore = TableRestore(aws_session(where.profile, where.region), where.stack, table, settings)
    question = f"This undoes the later saves and corrections in {where.stack}. Go on?"
    if not dry_run and not confirmed(question, yes=yes):
        raise Exit(1)
    counts = {"restored": 0, "unchanged": 0, "erased": 0, "damaged": 0}
    for key, outcome in restore.run(type_name, dry_run=dry_run):
        counts[outcome] += 1
        if outcome == "damaged":
            console.note(f"{key} is left as it is: a large value of its backup no longer exists.")
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    console.result(counts, f"{'Dry run' if dry_run else 'Records'}: {summary}.", as_json=as_json)
    raise Exit(counts["damaged"] > 0)


def smoke(
    where: Where,
    type_name: Annotated[
        str | None, Option("--type", help="The type to try. Default: the first.")
    ] = None,
    sample: Annotated[
        Path | None, Option(help="A save, as a JSON file, in place of the built-in canary.")
    ] = None,
    timeout: Annotated[float, Option(min=0, help="Seconds to wait for the canary.")] = 180,
    as_json: AsJson = False,
) -> None:
    """Send a canary record through the stack, check it, and remove it."""
    from glossline.contracts.validation import read_json
    from glossline_cli.api.smoke import smoke

    try:
        body = read_json(sample.read_bytes()) if sample else None
    except Invalid as error:
        raise Invalid(error.code, f"{sample}: {error.message}") from None
    if body and not type_name and isinstance(body.get("type"), str):
        type_name = body["type"]
    with opened(where, needs_state=False) as target:
        target.mention_mock()
        checks = smoke(target, type_name, body, timeout)
    healthy = all(check.ok for check in checks)
    if as_json:
        console.emit({"ok": healthy, "checks": [check.as_json() for check in checks]})
    else:
        for check in checks:
            console.show(describe_check(check))
    raise Exit(not healthy)


def permissions(
    config: _ConfigFile = DEFAULT_CONFIG,
    template: Annotated[Path, Option(help="The template to rewrite.")] = Path("template.yaml"),
) -> None:
    """For plain `sam build`: make the template allow the configured models, and no others."""
    from glossline.local.configuration import load_config
    from glossline_cli.project.permissions import rewrite

    changed = rewrite(template, load_config(config))
    console.note(f"{template} {'now' if changed else 'already'} allows what {config} needs.")


def emulate(
    endpoint: Annotated[
        str, Option(help="A moto server on this machine.")
    ] = "http://127.0.0.1:5000",
    function_endpoint: Annotated[
        str | None,
        Option(help="That server as a container reaches it. Default: host.docker.internal."),
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="The file for `sam local invoke --env-vars`.")
    ] = DEFAULT_STATE / "sam-env.json",
) -> None:
    """Create the stack's resources on a moto server, for `sam local invoke`."""
    from glossline_cli.deploying.emulator import emulate
    from glossline_cli.deploying.template import REGION

    variables = emulate(endpoint, function_endpoint)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps({"Parameters": variables}, indent=2) + "\n", "utf-8")
    console.note("The resources are ready, and the engine is the mock. After `sam build`, try:")
    console.show(
        f"sam local invoke SaveFunction --region {REGION} --env-vars {output} "
        "--event events/save/put-record.json"
    )
