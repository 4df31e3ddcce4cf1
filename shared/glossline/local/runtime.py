"""Ids, threads and the log of a local command."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from glossline.aws.runtime import SystemRuntime
from glossline.local.database import Database
from glossline.ports.runtime import Level, Log

T = TypeVar("T")
R = TypeVar("R")

LOG_NAME = "log.jsonl"
_LOG_BYTES = 10_000_000
_to_line = json.JSONEncoder(default=str).encode


@dataclass(frozen=True)
class LocalRuntime(SystemRuntime):
    """Every id starts with the command's name, and so a lease shows who holds it."""

    name: str
    database: Database
    numbers: Iterator[int] = field(default_factory=count)
    threads: bool = True

    def new_id(self) -> str:
        return f"{self.name}-{next(self.numbers):x}"

    def map(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        on_interrupt: Callable[[], None] | None = None,
    ) -> list[R]:
        """Run model calls on threads, and other work in turn, in one commit."""
        # Only the code that runs model calls passes `on_interrupt`.
        are_model_calls = on_interrupt is not None
        if self.threads and are_model_calls:
            return super().map(function, items, on_interrupt)
        one_commit = self.database.transaction() if len(items) > 1 else nullcontext()
        with one_commit:
            return list(map(function, items))

    def on_one_thread(self) -> Self:
        """For work that never waits for a network, where threads would only cost time."""
        return replace(self, threads=False)


class FileLog(Log):
    """JSON lines, which commands append to side by side. A long log is started afresh."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / LOG_NAME if folder else Path(os.devnull)
        self._lines: list[str] = []

    def write(self, level: Level, event: str, facts: dict[str, Any]) -> None:
        line = {"level": level.upper(), "message": event, "time": round(time.time(), 3), **facts}
        self._lines.append(_to_line(line) + "\n")

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None:
        """No metrics are kept: `glossline status` and `usage` read the tables."""

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines:
            # A log that cannot be written must not hide the error that it would have told of.
            with suppress(OSError), self._path.open("ab", buffering=0) as file:
                if file.tell() > _LOG_BYTES:
                    file.truncate(0)
                file.write("".join(lines).encode())
