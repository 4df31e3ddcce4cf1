"""The parts of the Python library that run the local stack in the caller's process."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from glossline.client import Client, Save, body_of, overdue
from glossline.client.requests import Send
from glossline.pipeline.sampling import Streams
from glossline.record_replies import RecordView
from glossline.records.record import Key, Status
from glossline_cli.api.target import opened_locally
from glossline_cli.local.stack import LocalStack, open_stack
from glossline_cli.options import DEFAULT_CONFIG, DEFAULT_STATE, Where
from glossline_cli.project.configuration import checked, load_config

DoWork = Callable[[str, str, float], None]

_log = logging.getLogger(__name__)
# Each `fill` has a stack of its own, to which `proofread: auto` would find every stream new.
_STREAMS = Streams()


class _Enough(Exception):
    """Stops the workers between two batches."""


def fill(
    save: Save,
    config: str | PathLike[str] | Mapping[str, Any] = DEFAULT_CONFIG,
    *,
    state: str | PathLike[str] = DEFAULT_STATE,
    timeout: float = 900,
) -> RecordView:
    """Translate and extract one record in this process, with the workers' checks and retries.

    Nothing of the record is stored. A cell that fails its checks is in the result's `failures`.
    `config` is a file, or its contents.
    The engine is chosen as for `glossline run`: the mock, unless one is named.

    A budget must outlive the process. So where the configuration has one, a real model's token
    counts are added to those of the local commands, in the folder `state`.

    Raises Invalid for a bad save, Alert for a broken model set-up, and Wait if the budget is spent
    or `timeout` seconds have passed. A batch of calls that has begun is never cut short.
    """
    settings = checked(dict(config)) if isinstance(config, Mapping) else load_config(Path(config))
    with ExitStack() as held:
        stack = held.enter_context(open_stack(settings, None))
        stack.services = replace(stack.services, streams=_STREAMS)
        client = Client(send=stack.send)
        receipt = client.save({"id": "fill", **body_of(save), "partial": False})
        if stack.services.meter.limits and not stack.uses_only_mock:
            lasting = held.enter_context(open_stack(settings, Path(state)))
            stack.services.meter.ledger = lasting.ledger
        _do_work(stack, receipt.type, receipt.id, time.monotonic() + timeout)
        if (record := client.get(receipt.type, receipt.id)).status == "pending":
            raise overdue(record, timeout)
        return record


@contextmanager
def open_state(
    folder: str | PathLike[str], config: str | PathLike[str] | None
) -> Iterator[tuple[Send, DoWork]]:
    """What `Client` needs of a local state: a way to send requests, and a way to do their work."""
    where = Where(state=Path(folder), config=Path(config) if config else None)
    with opened_locally(where, starts=True) as target:
        yield target.local.send, partial(_do_work_in_turn, threading.Lock(), target.local)


def _do_work_in_turn(
    turn: threading.Lock, stack: LocalStack, type_name: str, record_id: str, until: float
) -> None:
    """One thread at a time may run a local stack's workers."""
    if turn.acquire(timeout=min(max(0, until - time.monotonic()), threading.TIMEOUT_MAX)):
        try:
            _do_work(stack, type_name, record_id, until)
        finally:
            turn.release()


def _do_work(stack: LocalStack, type_name: str, record_id: str, until: float) -> None:
    """Run the workers until this record is finished, or `time.monotonic()` passes `until`."""
    key = Key(type_name, record_id)

    def stop_if_enough() -> None:
        if time.monotonic() >= until or stack.services.records.get(key).status != Status.PENDING:
            raise _Enough

    if stack.uses_mock:
        _mention_mock()
    stack.on_waiting = _log.warning
    with suppress(_Enough), stack.working(takes_over=False):
        stack.drain(stop_if_enough, [key])


@cache
def _mention_mock() -> None:
    _log.warning(
        "Glossline is using the mock engine: free, and its values are not real. "
        "Set GLOSSLINE_ENGINE for a real model."
    )
