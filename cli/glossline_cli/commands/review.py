"""Reviewing: the page, the queue, and files for reviewers."""

import secrets
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from glossline.errors import Invalid
from glossline_cli.api.target import opened
from glossline_cli.commands.records import Editor
from glossline_cli.options import AsJson, Sheet, TypeName, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import show_cell, show_progress

if TYPE_CHECKING:
    from glossline.contracts.replies import TypeSummary
    from glossline.contracts.review_replies import ReviewCell


def ui(
    where: Where,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, show_default=False, help="The port. Default: a free one."),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    editor: Editor = None,
    as_json: AsJson = False,
) -> None:
    """Review and correct records in a browser, on this machine only."""
    import threading
    import webbrowser

    from glossline_cli.review.app import create_app
    from glossline_cli.review.server import HOST, listening
    from glossline_cli.review.site import BackgroundWork, Site

    secret = secrets.token_urlsafe(16)
    with opened(where) as target, closing(BackgroundWork(target)) as work:
        app = create_app(Site(target, work, where.stack or "local state", editor), secret)
        server = listening(app, port)
        url = f"http://{HOST}:{server.port}/{secret}/"
        console.result({"url": url}, url, as_json=as_json)
        sys.stdout.flush()
        target.mention_mock()
        console.note("Whoever has this address on this machine acts as you. Ctrl-C stops the page.")
        if not no_browser:
            # A browser in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve_forever()
        if work.running:
            console.note("Waiting for the model's answers to the calls already made.")


def queue(
    type_name: TypeName,
    where: Where,
    language: Annotated[
        str | None, typer.Option("--language", "-l", help="Default: the extracted fields.")
    ] = None,
    only: Annotated[
        Literal["unreviewed", "approved", "corrected", "supplied", "failed", "pending"] | None,
        typer.Option(help="Only cells in this state."),
    ] = None,
    doubted: Annotated[bool, typer.Option("--doubted", help="Only values with a doubt.")] = False,
    stale: Annotated[bool, typer.Option("--stale", help="Only values of an older source.")] = False,
    audit: Annotated[
        bool, typer.Option("--audit", help="The drawn values, in all languages, without doubts.")
    ] = False,
    search: Annotated[
        str | None, typer.Option(help="Words of a source or a value, or part of an id.")
    ] = None,
    service: Annotated[str | None, typer.Option(help="Only this service's records.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many cells.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write a reviewer's file instead: .xlsx or .xlf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show values beside their sources, doubted and stale ones first."""
    with opened(where) as target:
        summary = None if language else target.client.get_config().types.get(type_name)
        if summary and not summary.extracted and not audit:
            known = ", ".join(summary.languages)
            raise Invalid("usage", f"{type_name} extracts no fields; give a --language: {known}")
        cells = target.client.review_cells(
            type_name,
            language or ("*" if audit else None),
            state=only,
            search=search,
            service=service,
            doubted=doubted,
            stale=stale,
            audit=audit,
        )
        if out:
            _export(type_name, islice(cells, limit), out, summary)
            return
        count = 0
        for cell in islice(cells, limit):
            count += 1
            show_cell(cell, as_json=as_json)
    console.note(f"{console.counted(count, 'value')}.")


def _export(
    type_name: str, cells: Iterable["ReviewCell"], out: Path, summary: "TypeSummary | None"
) -> None:
    """Write the cells to a reviewer's file, and exit: with 1 if some had to be left out."""
    from glossline_cli.files import atomic_write
    from glossline_cli.review.files.exporting import export_queue

    with atomic_write(out) as stream:
        written, left_out = export_queue(type_name, cells, out.suffix, stream.buffer, summary)
    for cell in left_out:
        console.note(f"{cell.id} {cell.field} is left out: this format cannot hold its value.")
    console.note(f"Wrote {console.counted(written, 'value')}. `apply-review` reads the file back.")
    raise typer.Exit(bool(left_out))


def apply_review(
    file: Annotated[Path, typer.Argument(help="What `queue --out` wrote, or a CSV of it.")],
    where: Where,
    editor: Annotated[str | None, typer.Option(help="The reviewer's name.")] = None,
    approve_unchanged: Annotated[
        bool, typer.Option("--approve-unchanged", help="Approve values that were left alone.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and store nothing.")] = False,
    encoding: Annotated[str, typer.Option(help="A CSV file's encoding.")] = Sheet.encoding,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of a workbook.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How the reviewer means 03/04/2027.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store a reviewer's file as approvals and corrections."""
    from glossline_cli.review.files.applying import apply_file

    reading = Sheet(encoding=encoding, sheet_name=sheet, date_order=date_order)
    with opened(where) as target:
        results = apply_file(
            target,
            file,
            reading,
            editor=editor,
            approve_unchanged=approve_unchanged,
            dry_run=dry_run,
        )
    for result in results:
        place = ", ".join(filter(None, [f"line {result.line}", result.cell]))
        if as_json:
            console.emit(asdict(result))
        elif result.message:
            console.show(f"{place}: not applied: {result.message}")
        elif result.warnings:
            console.show(f"{place}: warning: {' '.join(result.warnings)}")
    counts = Counter(result.outcome for result in results)
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
    console.note(f"{summary}. Nothing was stored." if dry_run else f"{summary}.")
    raise typer.Exit(bool(counts["refused"]))


def progress(
    type_name: TypeName,
    where: Where,
    whole: Annotated[bool, typer.Option("--all", help="Read all of a deployed type.")] = False,
    as_json: AsJson = False,
) -> None:
    """Count each language's unreviewed, approved and corrected values."""
    with opened(where) as target:
        show_progress(target.client.review_progress(type_name, whole=whole), as_json=as_json)
