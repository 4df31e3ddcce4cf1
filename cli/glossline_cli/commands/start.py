"""Starting out, on a laptop."""

import json
import shlex
import shutil
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from glossline.errors import Invalid
from glossline.local.folder import DEFAULT_CONFIG, DEFAULT_STATE
from glossline_cli.api.target import opened, opened_locally
from glossline_cli.options import AsJson, ConfigPath, RecordsFile, Sheet, StatePath, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_failure, show_record

_CATALOGS_CONFIG = """\
# Each is filled in the languages that it has. To add one, list them all: `languages: [de, fr]`.
catalogs:
{entries}
budget: {{daily_usd: 5, monthly_usd: 50}}

types:
  catalog:
    translate:
      fields: [text]
      # tone: Address the reader informally.
      # glossary: {{basket: {{de: Warenkorb}}}}
      # do_not_translate: [Acme]
"""


def init(
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path(),
    records: Annotated[
        bool, typer.Option("--records", help="Write the starter even where there are catalogs.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a configuration for the locale catalogs here, or else a starter with records."""
    from glossline_cli.locales.discovery.project import found_catalogs

    go_there = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    catalogs = found_catalogs(folder) if folder.is_dir() and not records else {}
    if catalogs:
        written = [_write_catalogs(folder / DEFAULT_CONFIG, catalogs)]
        command = "translate --dry-run"
    else:
        written = _write_starter(folder)
        command = "run records.jsonl --table"
    console.result({"written": written}, f"Wrote {', '.join(written)}", as_json=as_json)
    console.note(f"Next: {go_there}glossline {command}")


def _write_catalogs(path: Path, catalogs: dict[str, Invalid | None]) -> str:
    """Write a configuration that lists the catalogs, with the unreadable ones commented out.

    `catalogs` maps each path to its error, or None. Raises if all are unreadable or `path` exists.
    """
    from glossline_cli.locales.discovery.project import proposed_settings

    entries = ""
    for name, error in catalogs.items():
        comment_sign = "# " if error else ""
        entries += f"  {comment_sign}- path: {json.dumps(name, ensure_ascii=False)}\n"
        for key, value in proposed_settings(path.parent / name, path.parent).items():
            if value:
                entries += f"  {comment_sign}  {key}: {json.dumps(value)}\n"
        if error:
            console.note(f"glossline: {error.message}")
    errors = catalogs.values()
    if all(errors):
        raise Invalid("bad_catalog", "no catalog here can be read; nothing was written")
    if any(errors):
        console.note("What cannot be read is listed behind a #. Fix the file, then remove the #.")
    if path.exists():
        console.note("To have these catalogs looked after, add:")
        for line in f"catalogs:\n{entries}".splitlines():
            console.note(line)
        raise Invalid("exists", f"{path} exists already; nothing was written")
    path.write_text(_CATALOGS_CONFIG.format(entries=entries), "utf-8")
    return str(path)


def _write_starter(folder: Path) -> list[str]:
    """Copy the starter project into `folder`, overwriting nothing. Returns the new files' paths."""
    starter = Path(__file__).parent.parent / "starter"
    names = sorted(path.relative_to(starter) for path in starter.rglob("*") if path.is_file())
    if taken := [name for name in names if (folder / name).exists()]:
        raise Invalid("exists", f"{folder / taken[0]} exists already; nothing was written")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(starter / name, folder / name)
    return [str(folder / name) for name in names]


def run(
    file: RecordsFile,
    sheet: Sheet,
    config: ConfigPath = None,
    state: StatePath = DEFAULT_STATE,
    as_json: Annotated[
        bool, typer.Option("--json/--table", help="How to print each record.")
    ] = True,
) -> None:
    """Run the whole pipeline on this machine, and print each finished record."""
    from glossline.contracts.record_replies import RecordView
    from glossline_cli.files import read_saves
    from glossline_cli.imports.local_run import Run, reply_for

    with opened_locally(Where(config=config, state=state), creates_state=True) as target:
        options = target.read_options(sheet)
        lines = read_saves(file, options)
        # An unreadable file is refused at its first line, before there is anything to sum up.
        first = list(islice(lines, 1))
        is_on_disk = file.is_file() or file.is_dir()
        total = sum(1 for _ in read_saves(file, options)) if is_on_disk else None
        target.mention_mock()
        work = Run(target)
        try:
            with console.progress("Filling", total) as advance:
                for record in work.records(chain(first, lines), advance):
                    reply = reply_for(record)
                    show_record(reply, as_json=as_json)
                    if as_json and isinstance(reply, RecordView):
                        for failure in reply.failures:
                            console.note(f"{record.key}: {describe_failure(failure)}")
        except KeyboardInterrupt:
            console.note("Interrupted. What was finished is kept: run it again to go on.")
            raise
        finally:
            console.note(work.summary())
    if work.retryable:
        console.note("Some failures may pass by now: `glossline retry --retryable` reopens them.")
    raise typer.Exit(work.failed)


def preview(file: RecordsFile, sheet: Sheet, where: Where, as_json: AsJson = False) -> None:
    """Fill one record at once, with the same checks, and store nothing."""
    from glossline_cli.files import read_saves
    from glossline_cli.imports.batches import upload_documents

    with opened(where, needs_state=False) as target:
        lines = list(islice(read_saves(file, target.read_options(sheet)), 2))
        if len(lines) != 1:
            raise Invalid(
                "usage", f"{file} must hold exactly one record; `glossline run` takes many"
            )
        [line] = lines
        if line.body is None or not isinstance(line.body.get("type"), str):
            raise Invalid("invalid", f"{file}: {line.error or 'type: is required (or use --type)'}")
        target.mention_mock()
        if target.local and line.documents:
            target.local.keep_files_in_memory()
        upload_documents(target.client, line)
        record = target.client.preview(line.body)
    show_record(record, as_json=as_json)
    raise typer.Exit(record.status == "failed")


def schema(
    file: Annotated[
        Path | None, typer.Argument(help="A JSON Schema. Default: those of the configuration.")
    ] = None,
    config: ConfigPath = None,
    as_json: AsJson = False,
) -> None:
    """Show how each extracted field is checked, and the setting that changes it.

    For a FILE, also print the strict schemas that it is sent as, one for each call.
    """
    from glossline_cli.project import field_checks

    if file:
        field_checks.show_file(file)
    else:
        field_checks.show_types(config or DEFAULT_CONFIG, as_json=as_json)
