"""Commands for building, trying and checking a deployment."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from glossline.errors import Invalid
from glossline_cli.api.target import opened
from glossline_cli.options import DEFAULT_CONFIG, DEFAULT_STATE, AsJson, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_check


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
    from glossline.validation import read_json
    from glossline_cli.api.smoke import smoke

    try:
        body = read_json(sample.read_bytes()) if sample else None
    except Invalid as error:
        raise Invalid(error.code, f"{sample}: {error.message}") from None
    if body and not type_name and isinstance(body.get("type"), str):
        type_name = body["type"]
    with opened(where, keeps=False) as target:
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
    config: Annotated[
        Path, Option("--config", "-c", envvar="GLOSSLINE_CONFIG", help="The configuration.")
    ] = DEFAULT_CONFIG,
    template: Annotated[Path, Option(help="The template to rewrite.")] = Path("template.yaml"),
) -> None:
    """Make the template allow the configured models and keys, and no others."""
    from glossline_cli.project.configuration import load_config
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
    from glossline_cli.local.server import emulate
    from glossline_cli.local.template import REGION

    variables = emulate(endpoint, function_endpoint)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps({"Parameters": variables}, indent=2) + "\n", "utf-8")
    console.note("The resources are ready, and the engine is the mock. After `sam build`, try:")
    console.show(
        f"sam local invoke SaveFunction --region {REGION} --env-vars {output} "
        "--event events/save/put-record.json"
    )
