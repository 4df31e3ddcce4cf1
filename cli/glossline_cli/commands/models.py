"""Engines and models: which are set up, whether they answer, and how well they do."""

import os
import sys
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from glossline.errors import Invalid
from glossline.local.folder import DEFAULT_CONFIG
from glossline.version import VERSION
from glossline_cli.api.target import opened
from glossline_cli.options import AsJson, ConfigPath, Sheet, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_check

_USUAL_SAMPLE = 50


def engines(config: ConfigPath = None, as_json: AsJson = False) -> None:
    """Say which engines are configured on this machine, and why the others are not."""
    from glossline.config.root import Config
    from glossline.entry import wiring
    from glossline.local.configuration import load_config

    if config or DEFAULT_CONFIG.exists():
        settings = load_config(config or DEFAULT_CONFIG)
    else:
        settings = Config.model_construct(types={})
    report = wiring.registry(settings, os.environ).report()
    if as_json:
        console.emit([{**asdict(engine), "configured": not engine.missing} for engine in report])
    else:
        rows = (
            (engine.name, engine.default_model, engine.missing or "configured") for engine in report
        )
        console.table(("engine", "default model", "state"), rows)


def doctor(where: Where, as_json: AsJson = False) -> None:
    """Check credentials, region, model access and strict output, and warm each schema."""
    from glossline.contracts.replies import Check

    healthy = True
    with opened(where, needs_state=False) as target:
        target.mention_mock()
        versions = f"stack {target.client.get_config().version}, command line {VERSION}"
        version = Check(name="version", ok=True, detail=versions)
        for check in chain([version], target.client.run_doctor()):
            healthy &= check.ok
            console.result(check.as_json(), describe_check(check), as_json=as_json)
    raise typer.Exit(not healthy)


def compare(
    where: Where,
    sheet: Sheet,
    file: Annotated[
        Path | None, typer.Argument(help="Records. Default: the stored ones, of --type or of all.")
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="A model id, or engine:model. Up to two.")
    ] = None,
    config: Annotated[
        list[Path] | None, typer.Option("--config", "-c", help="A configuration. Up to two.")
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(
            min=1, help="The most records to run. Default: 50; with --fail-*, a whole file."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    fail_under: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit 1 if the last score is under this.")
    ] = None,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit 1 if B is worse than A, beyond chance.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score one or two models or configurations against people's values. Changes no record."""
    from glossline_cli.compare.inputs import open_testbed
    from glossline_cli.compare.report import failed_gate, show_comparison
    from glossline_cli.compare.scoring import score
    from glossline_cli.compare.trials import run_trials

    models, configs = models or [], config or []
    compared = max(len(models), len(configs))
    if compared > 2:
        raise Invalid("usage", "give --model once or twice, and --config once or twice")
    if fail_if_worse and compared < 2:
        raise Invalid("usage", "--fail-if-worse needs two of --model or two of --config")
    if file and where.stack:
        raise Invalid("usage", "give a file or --stack, not both")
    must_pass = fail_if_worse or fail_under is not None
    size = sample or (sys.maxsize if file and must_pass else _USUAL_SAMPLE)

    where = replace(where, config=configs[0] if configs else None)
    with open_testbed(where, stored=file is None) as testbed:
        trials = testbed.trials(models, configs)
        cases = testbed.sample(testbed.bodies(file, sheet), trials, size, seed)
        if must_pass:
            cases = [case for case in cases if case.references]
        with console.progress("Comparing", len(cases)) as advance:
            stopped = run_trials(cases, trials, advance)
        comparison = score(cases, trials)

    failed = failed_gate(comparison.verdict, fail_under, if_worse=fail_if_worse)
    if as_json:
        console.emit({**asdict(comparison), "stopped": stopped, "failed": failed})
    else:
        show_comparison(comparison)
    if stopped:
        console.note(f"Stopped after {comparison.records:,} of {len(cases):,} records. {stopped}")
    if failed:
        console.note(f"Failed: {failed}.")
    unanswered = any(model.unanswered_cells for model in comparison.models)
    raise typer.Exit(bool(stopped or failed or unanswered or testbed.unusable))
