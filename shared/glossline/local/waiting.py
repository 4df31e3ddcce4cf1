"""Running the local stack's workers while a program waits for one record."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from os import PathLike
from pathlib import Path

from glossline.contracts.requests import Send
from glossline.local.configuration import load_config
from glossline.local.folder import config_path, remember_config
from glossline.local.stack import LocalStack, open_stack
from glossline.records.record import Key, Status

DoWork = Callable[[str, str, float], None]

_log = logging.getLogger(__name__)


class _Enough(Exception):
    """Stops the workers between two batches."""


@contextmanager
def open_state(
    folder: str | PathLike[str], config: str | PathLike[str] | None
) -> Iterator[tuple[Send, DoWork]]:
    """What `Client` needs of a local state: a way to send requests, and a way to do their work."""
    state = Path(folder)
    path = config_path(state, Path(config) if config else None)
    with open_stack(load_config(path), state) as stack:
        remember_config(state, path)
        yield stack.send, partial(_do_work_in_turn, threading.Lock(), stack)


def _do_work_in_turn(
    lock: threading.Lock, stack: LocalStack, type_name: str, record_id: str, until: float
) -> None:
    """Run `do_work` once no other thread is running it. Does nothing if `until` passes first."""
    seconds_left = max(0, until - time.monotonic())
    if lock.acquire(timeout=min(seconds_left, threading.TIMEOUT_MAX)):
        try:
            do_work(stack, type_name, record_id, until)
        finally:
            lock.release()


def do_work(stack: LocalStack, type_name: str, record_id: str, until: float) -> None:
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
    _log.warning(
        "Glossline is using the mock engine: free, and its values are not real. "
        "Set GLOSSLINE_ENGINE for a real model."
    )
