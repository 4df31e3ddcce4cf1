"""Opening the stack that a command works on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from glossline.errors import Alert, Invalid, NotFound
from glossline.version import VERSION
from glossline_cli.terminal import console

if TYPE_CHECKING:
    from glossline.client.api import Client
    from glossline.config.root import Config
    from glossline.contracts.replies import ConfigSummary
    from glossline.local.stack import LocalStack
    from glossline.records.record import Key
    from glossline_cli.files import ReadOptions
    from glossline_cli.options import Sheet, Where


@dataclass(frozen=True)
class Target:
    """The stack that a command works on. `local` is None for a deployed one."""

    client: "Client"
    local: "LocalStack | None" = None

    def finish_work(self, on_progress: Callable[[], None] = lambda: None) -> None:
        """Do the local stack's open work. A deployed stack does its own in the background."""
        if self.local:
            self.local.drain(on_progress)

    def finish_backfill(self, backfill: str, also: Iterable["Key"] = ()) -> None:
        """Do the local stack's open work for one backfill and these records, and no other."""
        if local := self.local:
            keys = dict.fromkeys([*also, *local.open_in(backfill)])
            with self.only_own_work(), console.progress("Filling", len(keys)) as advance:
                local.drain(lambda: advance(len(keys) - local.unfinished), keys)

    def is_cancelled(self, backfill: str) -> bool:
        try:
            return self.client.get_backfill(backfill).state in ("cancelling", "cancelled")
        except NotFound:
            return False

    def only_own_work(self) -> AbstractContextManager[None]:
        """A block in which the local stack does not pay for what earlier commands left open."""
        return self.local.working(takes_over=False) if self.local else nullcontext()

    def mention_mock(self) -> None:
        if self.local and self.local.uses_mock:
            console.note(
                "Using the mock engine: free, and its values are not real. "
                "Set GLOSSLINE_ENGINE for a real model."
            )

    def read_options(
        self, sheet: "Sheet | None", config: "ConfigSummary | None" = None
    ) -> "ReadOptions":
        """How to read a file: the command's options, and the fields of the stack's types."""
        from glossline_cli.files import ReadOptions, SheetType

        config = config or self.client.get_config()
        types = {
            name: SheetType(
                translated=summary.translated,
                plain=[*summary.sources, *summary.labels],
                schema=summary.extracted,
                languages=summary.languages,
                string_formats=summary.string_formats,
                files=[field for field, kind in summary.formats.items() if kind == "file"],
            )
            for name, summary in config.types.items()
        }
        given = vars(sheet) if sheet else {}
        return ReadOptions(**given, types=types, default_language=config.default_language)


@dataclass(frozen=True)
class LocalTarget(Target):
    local: "LocalStack" = field()


def opened(
    where: "Where", *, creates_state: bool = False, needs_state: bool = True
) -> AbstractContextManager[Target]:
    """The deployed stack that `--stack` names, or else the local one.

    A missing local state is an error, unless the command `creates_state`, as `run` does. With
    `needs_state=False`, as for `preview`, the stack then runs in memory.
    """
    if not where.stack:
        return opened_locally(where, creates_state=creates_state, needs_state=needs_state)
    from glossline.client.api import Client

    client = Client(where.stack, profile=where.profile, region=where.region)
    _adapt_to_stack(where.stack, client)
    return nullcontext(Target(client))


def _adapt_to_stack(stack: str, client: "Client") -> None:
    """Set `client.any_service` if the stack binds services to callers. Warn if versions differ."""
    # A role that may not read the configuration may still be allowed the command itself.
    with suppress(Alert):
        config = client.get_config()
        client.any_service = config.binds_services
        stack_version = config.version
        if stack_version != VERSION:
            console.note(
                f"Warning: {stack} runs Glossline {stack_version}, and this command is {VERSION}. "
                "Upgrade the older one."
            )


@contextmanager
def opened_locally(
    where: "Where", *, creates_state: bool = False, needs_state: bool = True
) -> Iterator[LocalTarget]:
    """Open the local stack. With `creates_state`, the configuration's path is remembered in it.

    Missing state is an error, unless `creates_state` (make it) or not `needs_state` (use memory).
    """
    from glossline.local.configuration import load_config
    from glossline.local.database import FILE_NAME
    from glossline.local.folder import config_path, remember_config

    if where.profile or where.region:
        raise Invalid("usage", "--profile and --region go with --stack, which is missing")
    exists = (where.state / FILE_NAME).exists()
    if needs_state and not creates_state and not exists:
        raise Invalid(
            "no_state",
            f"{where.state} holds no local state: use `glossline run`, --state or --stack",
        )
    path = config_path(where.state, where.config, prefer_default=creates_state or not needs_state)
    folder = where.state if needs_state or exists else None  # None keeps the stack in memory.
    with local_target(load_config(path), folder) as target:
        if creates_state:
            remember_config(where.state, path)
        yield target


@contextmanager
def local_target(config: "Config", state: Path | None) -> Iterator[LocalTarget]:
    from glossline.client.api import Client

    with opened_stack(config, state) as stack:
        yield LocalTarget(Client(send=stack.send), stack)


@contextmanager
def opened_stack(
    config: "Config", state: Path | None, environ: Mapping[str, str] = os.environ
) -> Iterator["LocalStack"]:
    """The local stack, with its notices going to the terminal."""
    from glossline.local.stack import open_stack

    with open_stack(config, state, environ, warn=console.note) as stack:
        stack.on_waiting = lambda notice: console.note(f"{notice} Ctrl-C keeps the work.")
        yield stack
