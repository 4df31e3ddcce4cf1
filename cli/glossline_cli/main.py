"""The `glossline` command.

Exit 0: nothing failed. 1: some record, line or pair failed. 2: bad usage or configuration, an
unreadable file, or denied access.
"""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from glossline.errors import GlosslineError, Unavailable, Wait
from glossline.version import VERSION
from glossline_cli.commands import (
    bulk,
    deployment,
    editors,
    locales,
    models,
    operations,
    quality,
    records,
    review,
    start,
)
from glossline_cli.options import with_option_groups
from glossline_cli.terminal import console

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Start": {
        "init": start.init,
        "run": start.run,
        "preview": start.preview,
        "schema": start.schema,
    },
    "Models": {"engines": models.engines, "doctor": models.doctor, "compare": models.compare},
    "Locale files": {
        "translate": locales.translate,
        "check": locales.check,
        "accept": locales.accept,
    },
    "Review": {
        "ui": review.ui,
        "queue": review.queue,
        "progress": review.progress,
        "approve": records.approve,
        "correct": records.correct,
        "release": records.release,
        "history": records.history,
        "apply-review": review.apply_review,
        "invite": editors.invite,
        "uninvite": editors.uninvite,
        "audit": quality.audit,
        "quality": quality.quality,
    },
    "Records": {
        "get": records.get,
        "list": records.list_records,
        "delete": records.delete,
        "export": records.export,
    },
    "Backfills": {
        "import": bulk.import_records,
        "reprocess": bulk.reprocess,
        "backfills": bulk.backfills,
        "pause": bulk.pause,
        "resume": bulk.resume,
        "cancel": bulk.cancel,
    },
    "Operations": {
        "status": operations.status,
        "failures": operations.failures,
        "retry": operations.retry,
        "reset-order": operations.reset_order,
        "redrive": operations.redrive,
        "reannounce": operations.reannounce,
        "usage": operations.usage,
    },
    "Deployment": {
        "build": deployment.build,
        "deploy": deployment.deploy,
        "permissions": deployment.permissions,
        "smoke": deployment.smoke,
        "restore-table": deployment.restore_table,
        "emulate": deployment.emulate,
    },
}

app = typer.Typer(
    help="Save a record; a language model fills in its translations and typed fields.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _panel, _commands in _COMMANDS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(with_option_groups(_command))


def _show_version(asked: bool) -> None:
    if asked:
        console.show(f"glossline {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Typer takes the options that go before a command from this signature."""


def main(arguments: list[str] | None = None) -> None:
    # Nearly all objects are freed by their reference counts, so collect seldom, and not at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="glossline")
    except GlosslineError as error:
        console.note(f"glossline: {error.message}")
        sys.exit(_exit_code(error))
    except OSError as error:
        console.note(f"glossline: {error.filename or 'a file'} cannot be used: {error.strerror}")
        sys.exit(2)


def _exit_code(error: GlosslineError) -> int:
    """2 if the command or the set-up must be fixed, else 1. Only API errors have a `status`."""
    if error.status:
        # A bad request, denied access, or an Alert, which needs a person.
        return 2 if error.status in (400, 403, 502) else 1
    return 1 if isinstance(error, Wait | Unavailable) else 2
