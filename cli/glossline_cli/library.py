"""The parts of the Python library that run the local stack in the caller's process."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from os import PathLike
from pathlib import Path

from glossline.client.requests import Send
from glossline.records.record import Key, Status
from glossline_cli.api.target import opened_locally
from glossline_cli.local.stack import LocalStack
from glossline_cli.options import Where

DoWork = Callable[[str, str, float], None]


class _Enough(Exception):
    """Stops the workers between two batches."""


@contextmanager
def open_state(
    folder: str | PathLike[str], config: str | PathLike[str] | None
) -> Iterator[tuple[Send, DoWork]]:
    """What `Client` needs of a local state: a way to send requests, and a way to do their work."""
    where = Where(state=Path(folder), config=Path(config) if config else None)
    with opened_locally(where, starts=True) as target:
        yield target.local.send, partial(_do_work, target.local)


def _do_work(stack: LocalStack, type_name: str, record_id: str, until: float) -> None:
    """Run the workers until this record is finished, or `time.monotonic()` passes `until`."""
    key = Key(type_name, record_id)

    def stop_if_enough() -> None:
        if time.monotonic() >= until or stack.services.records.get(key).status != Status.PENDING:
            raise _Enough

    if stack.uses_mock:
        _mention_mock()
    with suppress(_Enough), stack.working(takes_over=False):
        stack.drain(stop_if_enough, [key])


@cache
def _mention_mock() -> None:
    logging.getLogger("glossline").warning(
        "Glossline is using the mock engine: free, and its values are not real. "
        "Set GLOSSLINE_ENGINE for a real model."
    )
