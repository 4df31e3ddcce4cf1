"""The whole pipeline on this machine, from lines to finished records."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from glossline.pipeline.operations.reports import usage
from glossline.pipeline.spending import day_of
from glossline.records.record import Key
from glossline.records.view import receipt, view
from glossline_cli.api.target import LocalTarget
from glossline_cli.files import Line
from glossline_cli.imports import batches
from glossline_cli.terminal import console

_COUNTS = (
    "calls",
    "repairs",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
)


class Run:
    """Records go through in waves, so that results appear early and memory stays small."""

    def __init__(self, target: LocalTarget) -> None:
        self.statuses: Counter[str] = Counter()
        self.bad_lines = 0
        self.retryable = False
        self._client, self._stack = target.client, target.local
        self._first_day = day_of(self._stack.services.runtime.now())
        self._spent_before = self._spent()

    @property
    def failed(self) -> bool:
        return bool(self.bad_lines or self.statuses["failed"])

    def records(
        self, lines: Iterable[Line], advance: Callable[[int], None]
    ) -> Iterator[dict[str, Any]]:
        """Each record as it stands once its wave is finished, in the order of the lines."""
        import_id = secrets.token_hex(8)

        def show_progress(sent: int) -> None:
            advance(max(0, sent - self._stack.unfinished))

        with self._stack.working():
            for wave in batches.waves(lines):
                sent, _ = batches.send(self._client, wave, import_id=import_id)
                self._report(sent)
                keys = _accepted(wave, sent)
                self._stack.drain(partial(show_progress, wave.last), keys)
                for record in self._stack.services.records.get_many(keys):
                    shown = receipt(record) if record.deleted else view(record)
                    self.statuses[shown["status"]] += 1
                    self.retryable |= any(stop.retryable for stop in record.blockers())
                    yield shown
                advance(wave.last)

    def summary(self) -> str:
        spent = self._spent()
        spent.subtract(self._spent_before)
        by_status = ", ".join(f"{n:,} {status}" for status, n in sorted(self.statuses.items()))
        read = spent["input_tokens"] + spent["cache_read_tokens"] + spent["cache_write_tokens"]
        records = console.counted(self.statuses.total(), "record")
        calls = console.counted(spent["calls"], "call")
        parts = [
            f"{records} ({by_status})" if by_status else records,
            f"{calls} ({spent['repairs']:,} to repair)" if spent["repairs"] else calls,
            f"{read:,} tokens in and {spent['output_tokens']:,} out",
            console.counted(self.statuses["failed"] + self.bad_lines, "failure"),
        ]
        return ", ".join(parts) + "."

    def _report(self, sent: Iterable[batches.Sent]) -> None:
        for line in sent:
            if line.bad:
                self.bad_lines += 1
                console.note(f"line {line.number}: {line.message}")
            elif line.code:
                console.note(f"line {line.number}: ignored: {line.message}")

    def _spent(self) -> Counter[str]:
        services = self._stack.services
        rows = usage(services, self._first_day, day_of(services.runtime.now())).rows
        return Counter({name: sum(getattr(row, name) for row in rows) for name in _COUNTS})


def _accepted(wave: batches.Wave, sent: Iterable[batches.Sent]) -> list[Key]:
    """The records that the wave's good lines name, each once."""
    keys = [
        Key(line.body["type"], str(line.body["id"]))
        for line, result in zip(wave.lines, sent, strict=True)
        if line.body and not result.bad
    ]
    return list(dict.fromkeys(keys))
