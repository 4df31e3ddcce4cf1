"""Opening the stack that a command works on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from glossline.errors import Alert, Invalid, NotFound
from glossline.version import VERSION
from glossline_cli.options import DEFAULT_CONFIG, Sheet, Where
from glossline_cli.terminal import console

if TYPE_CHECKING:
    from glossline.client import Client
    from glossline.config.root import Config
    from glossline.records.record import Key
    from glossline.replies import ConfigSummary
    from glossline_cli.files import ReadOptions
    from glossline_cli.local.stack import LocalStack

_LAST_CONFIG = "last-config"


@dataclass(frozen=True)
class Target:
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
        """For a command that must not pay for what earlier commands left open."""
        return self.local.working(takes_over=False) if self.local else nullcontext()

    def mention_mock(self) -> None:
        if self.local and self.local.uses_mock:
            console.note(
                "Using the mock engine: free, and its values are not real. "
                "Set GLOSSLINE_ENGINE for a real model."
            )

    def read_options(self, sheet: Sheet, config: "ConfigSummary | None" = None) -> "ReadOptions":
        from glossline_cli.files import ReadOptions, SheetType

        config = config or self.client.get_config()
        types = {
            name: SheetType(
                summary.translated,
                [*summary.sources, *summary.labels],
                summary.extracted,
                summary.languages,
                summary.string_formats,
            )
            for name, summary in config.types.items()
        }
        return ReadOptions(**vars(sheet), types=types, default_language=config.default_language)


@dataclass(frozen=True)
class LocalTarget(Target):
    local: "LocalStack" = field()


def opened(
    where: Where, *, starts: bool = False, keeps: bool = True
) -> AbstractContextManager[Target]:
    """The deployed stack that `--stack` names, or else the local one.

    `starts` lets the command create a local state, as `run` does. With `keeps=False`, as for
    `preview`, it uses an existing state if there is one, and otherwise runs in memory.
    """
    if not where.stack:
        return opened_locally(where, starts=starts, keeps=keeps)
    from glossline.client import Client

    client = Client(where.stack, profile=where.profile, region=where.region)
    _warn_of_another_version(where.stack, client)
    return nullcontext(Target(client))


def _warn_of_another_version(stack: str, client: "Client") -> None:
    # A role that may not read the configuration may still be allowed the command itself.
    with suppress(Alert):
        if (theirs := client.get_config().version) != VERSION:
            console.note(
                f"Warning: {stack} runs Glossline {theirs}, and this command is {VERSION}. "
                "Upgrade the older one."
            )


@contextmanager
def opened_locally(
    where: Where, *, starts: bool = False, keeps: bool = True
) -> Iterator[LocalTarget]:
    from glossline_cli.files import atomic_write
    from glossline_cli.local.database import FILE_NAME
    from glossline_cli.project.configuration import load_config

    if where.profile or where.region:
        raise Invalid("usage", "--profile and --region go with --stack, which is missing")
    exists = (where.state / FILE_NAME).exists()
    if keeps and not starts and not exists:
        raise Invalid(
            "no_state",
            f"{where.state} holds no local state: use `glossline run`, --state or --stack",
        )
    path = config_path(where, prefer_default=starts or not keeps)
    with local_target(load_config(path), where.state if keeps or exists else None) as target:
        if starts:
            with atomic_write(where.state / _LAST_CONFIG) as last:
                last.write(str(path.resolve()))
        yield target


@contextmanager
def local_target(config: "Config", state: Path | None) -> Iterator[LocalTarget]:
    from glossline.client import Client
    from glossline_cli.local.stack import open_stack

    with open_stack(config, state) as stack:
        yield LocalTarget(Client(send=stack.send), stack)


def config_path(where: Where, *, prefer_default: bool = True) -> Path:
    last = where.state / _LAST_CONFIG
    if where.config:
        return where.config
    if last.exists() and not (prefer_default and DEFAULT_CONFIG.exists()):
        return Path(last.read_text("utf-8"))
    if not DEFAULT_CONFIG.exists():
        raise Invalid(
            "no_config", f"there is no {DEFAULT_CONFIG} here: use --config, or `glossline init`"
        )
    return DEFAULT_CONFIG
