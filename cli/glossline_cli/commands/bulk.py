"""Backfills: the two commands that can spend a lot, and so ask first, and those that steer them."""

import math
from typing import Annotated, Any, Literal

import typer

from glossline.errors import Conflict, GlosslineError
from glossline_cli.api.target import Target, opened
from glossline_cli.options import (
    AsJson,
    DryRun,
    FilterOptions,
    RecordsFile,
    Sheet,
    TypeName,
    Where,
    Yes,
)
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import agree_to, confirmed, total_estimate
from glossline_cli.terminal.spending import show_backfills
from glossline_cli.terminal.tables import show_reopened

_DEPLOYED_RATE = 200

BackfillId = Annotated[str, typer.Argument(metavar="ID", help="From `glossline backfills`.")]


def import_records(
    file: RecordsFile,
    sheet: Sheet,
    where: Where,
    rate: Annotated[
        float | None,
        typer.Option(min=1, help="The most records a second. Default: 200 for --stack."),
    ] = None,
    restore: Annotated[
        bool,
        typer.Option(
            "--restore", help="Load an export with its owners and approvals. For operators."
        ),
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Import a file on the bulk lane. Run it again to resume after an interruption."""
    from glossline_cli.imports.resumable import Import

    with (
        opened(where, creates_state=True) as target,
        Import.of(target, where, file, sheet, restore=restore) as job,
    ):
        target.mention_mock()
        estimate = total_estimate(job.estimates(report=dry_run))
        if agree_to(estimate, dry_run=dry_run, yes=yes, as_json=as_json):
            _mention_backfill(job.backfill)
            default_rate = math.inf if target.local else _DEPLOYED_RATE
            with target.only_own_work():
                outcome = job.run(rate or default_rate)
            _require_uncancelled(target, job.backfill)
            text = ", ".join(f"{count:,} {name}" for name, count in outcome.items())
            console.result({**outcome, "bad_lines": job.bad_lines}, f"{text}.", as_json=as_json)
    raise typer.Exit(bool(job.bad_lines))


def reprocess(
    type_name: TypeName,
    where: Where,
    filters: FilterOptions,
    task: Annotated[
        Literal["translate", "extract"] | None, typer.Option(help="Only this task.")
    ] = None,
    field: Annotated[str | None, typer.Option(help="Only this field.")] = None,
    model: Annotated[str | None, typer.Option(help="Only what this model produced.")] = None,
    missing_only: Annotated[
        bool,
        typer.Option("--missing-only", help="Only cells with no value, as for a new language."),
    ] = False,
    cursor: Annotated[str | None, typer.Option(help="Resume an interrupted run.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Ask the model again for the cells that match. People's and approved values stay."""
    body = {
        "task": task,
        "field": field,
        "model": model,
        **filters.conditions(),
        "limit": filters.limit,
        "missing_only": missing_only,
        "type": type_name,
        "cursor": cursor,
    }
    with opened(where) as target:
        target.mention_mock()
        pages = target.client.reprocess_records({**body, "dry_run": True})
        estimate = total_estimate(page.estimate for page in pages)
        if not agree_to(estimate, dry_run=dry_run, yes=yes, as_json=as_json):
            return
        records = _reopen_and_fill(target, body, estimate.records)
    show_reopened(records, as_json=as_json)


def _reopen_and_fill(target: Target, body: dict[str, Any], expected_records: int) -> int:
    """Run a reprocess, and return how many records it reopened. If stopped, print how to resume."""
    records, backfill, cursor = 0, "", body["cursor"]
    try:
        with target.only_own_work():
            with console.progress("Reopening", expected_records) as advance:
                for page in target.client.reprocess_records(body):
                    if page.backfill and not backfill:
                        backfill = page.backfill
                        _mention_backfill(backfill)
                    records += page.records
                    cursor = page.cursor
                    advance(records)
            target.finish_backfill(backfill)
    except (KeyboardInterrupt, GlosslineError) as error:
        has_begun = cursor or backfill
        was_cancelled = isinstance(error, Conflict)
        if has_begun and not was_cancelled:
            how = f"add --cursor {cursor}" if cursor else f"run `glossline resume {backfill}`"
            console.note(f"To go on without paying twice, {how}")
        raise
    _require_uncancelled(target, backfill)
    return records


def backfills(
    where: Where,
    backfill: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the progress, cost and time left of imports and reprocesses."""
    with opened(where) as target:
        client = target.client
        views = [client.get_backfill(backfill)] if backfill else client.list_backfills()
    show_backfills(views, as_json=as_json)


def pause(backfill: BackfillId, where: Where, as_json: AsJson = False) -> None:
    """Make no more calls for a backfill until it is resumed."""
    with opened(where) as target:
        show_backfills([target.client.pause_backfill(backfill)], as_json=as_json)


def resume(backfill: BackfillId, where: Where, as_json: AsJson = False) -> None:
    """Go on with a paused backfill. Locally, also with one that was stopped."""
    with opened(where) as target:
        view = target.client.resume_backfill(backfill)
        if target.local:
            target.mention_mock()
            target.finish_backfill(backfill)
            view = target.client.get_backfill(backfill)
    show_backfills([view], as_json=as_json)


def cancel(backfill: BackfillId, where: Where, yes: Yes = False, as_json: AsJson = False) -> None:
    """Give up a backfill. Its unfilled cells are skipped, and current values stay."""
    with opened(where) as target:
        view = target.client.get_backfill(backfill)
        question = f"Give up the work on {console.counted(view.open, 'record')}?"
        if view.open and not confirmed(question, yes=yes):
            return
        view = target.client.cancel_backfill(backfill)
        if target.local and view.open:
            target.finish_backfill(backfill)
            view = target.client.get_backfill(backfill)
    show_backfills([view], as_json=as_json)


def _require_uncancelled(target: Target, backfill: str) -> None:
    """Raise if another command cancelled the local work, which would otherwise look finished."""
    if target.local and backfill and target.is_cancelled(backfill):
        raise Conflict("cancelled", f"backfill {backfill} is cancelled")


def _mention_backfill(backfill: str) -> None:
    console.note(f"This is backfill {backfill}. `glossline backfills` shows its progress.")
