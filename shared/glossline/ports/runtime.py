"""Time, randomness, threads and telemetry, as ports that tests can replace."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, Protocol, TypeVar

from glossline.records.record import Key, Record

T = TypeVar("T")
R = TypeVar("R")
Level = Literal["debug", "info", "warning", "error"]
"""`debug` is for routine steps, which are logged on a laptop and would only cost money on AWS."""


class Runtime(Protocol):
    def now(self) -> float:
        """Seconds since the epoch."""

    def sleep(self, seconds: float) -> None: ...

    def random(self) -> float:
        """From 0 up to 1."""

    def new_id(self) -> str: ...

    def map(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        on_interrupt: Callable[[], None] | None = None,
    ) -> list[R]:
        """Apply a function to every item, side by side. The first error is raised at the end.

        Items that call a model come with `on_interrupt`. It is called after Ctrl-C, and then the
        items that have begun are awaited.
        """


class Telemetry(Protocol):
    """Takes codes, names and numbers: never record text, nor a message that may quote it."""

    def log(
        self,
        event: str,
        about: Record | Key | None = None,
        level: Level = "info",
        **facts: Any,
    ) -> None: ...

    def bug(self, error: Exception, about: Record | Key | None = None) -> str:
        """Log an error that nobody expected, and return a sentence that is safe to show."""

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None: ...

    def traced(self, model: str, purpose: str) -> AbstractContextManager[None]:
        """Show the block as a call to this model, if the invocation is being traced."""


class Log(ABC):
    """The part of Telemetry that decides what a log line says, wherever it is written."""

    @abstractmethod
    def write(self, level: Level, event: str, facts: dict[str, Any]) -> None: ...

    @abstractmethod
    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None: ...

    def log(
        self, event: str, about: Record | Key | None = None, level: Level = "info", **facts: Any
    ) -> None:
        if isinstance(about, Record):
            facts.update(record_version=about.version, correlation_id=about.correlation_id)
            facts.update(record_service=about.service)
            about = about.key
        if about:
            facts.update(record_type=about.type, record_id=about.id)
        self.write(level, event, facts)

    def traced(self, model: str, purpose: str) -> AbstractContextManager[None]:
        return nullcontext()

    def bug(self, error: Exception, about: Record | Key | None = None) -> str:
        # The error's own message may quote the record.
        name, trace = type(error).__name__, traceback.format_tb(error.__traceback__)
        self.log("bug", about, "error", error=name, trace=trace)
        self.count("Bugs")
        return f"Glossline failed with {name}; its log has the trace"
