"""Engines and models: which are set up, whether they answer, and how well they do."""

import os
from dataclasses import asdict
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
    models: Annotated[
        list[str], typer.Option("--model", help="A model id, or engine:model. Give one or two.")
    ],
    where: Where,
    sheet: Sheet,
    file: Annotated[
        Path | None, typer.Argument(help="Records. Default: the stored ones, of --type or of all.")
    ] = None,
    sample: Annotated[int, typer.Option(min=1, help="The most records to run.")] = 50,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Score one or two models on a sample of records, against people's values. Changes none."""
    from glossline_cli.compare.inputs import open_testbed
    from glossline_cli.compare.report import show_comparison
    from glossline_cli.compare.scoring import score
    from glossline_cli.compare.trials import run_trials

    if len(models) > 2:
        raise Invalid("usage", "give --model once or twice")
    if file and where.stack:
        raise Invalid("usage", "give a file or --stack, not both")
    with open_testbed(where, stored=file is None) as testbed:
        trials = [testbed.trial(model) for model in models]
        cases = testbed.cases(file, sheet, sample, seed)
        with console.progress("Comparing", len(cases)) as advance:
            stopped = run_trials(cases, trials, advance)
        comparison = score(cases, trials)
    if as_json:
        console.emit({**asdict(comparison), "stopped": stopped})
    else:
        show_comparison(comparison)
    if stopped:
        console.note(f"Stopped after {comparison.records:,} of {len(cases):,} records. {stopped}")
    unanswered = any(model.unanswered_cells for model in comparison.models)
    raise typer.Exit(bool(stopped or unanswered or testbed.unusable))
