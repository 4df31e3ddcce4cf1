"""The real clock, randomness and threads."""

import random
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = 32


class SystemRuntime:
    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def random(self) -> float:
        return random.random()

    def new_id(self) -> str:
        return secrets.token_hex(8)

    def map(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        on_interrupt: Callable[[], None] | None = None,
    ) -> list[R]:
        """Apply the function to every item, on threads. The first error is raised at the end.

        After Ctrl-C, `on_interrupt` is called, and only the items that have begun are awaited.
        """
        if len(items) < 2:
            return [function(item) for item in items]
        pool = ThreadPoolExecutor(min(len(items), _THREADS))
        try:
            futures = [pool.submit(function, item) for item in items]
            for future in futures:
                # A BaseException, such as a failed local state, ends the work as Ctrl-C does.
                error = future.exception()
                if error and not isinstance(error, Exception):
                    raise error
        except BaseException:
            if on_interrupt:
                on_interrupt()
            raise
        finally:
            # Calls in flight are paid for, so they finish and commit; the rest never start.
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]
