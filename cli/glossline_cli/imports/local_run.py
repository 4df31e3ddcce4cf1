"""The whole pipeline on this machine, from lines to finished records."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from glossline.contracts.record_replies import Receipt, RecordView
from glossline.records.record import Key, Record
from glossline.records.view import receipt, view
from glossline_cli.api.target import LocalTarget
from glossline_cli.files import Line
from glossline_cli.imports import batches
from glossline_cli.terminal import console


class Run:
    """Records go through in waves, so that results appear early and memory stays small."""

    def __init__(self, target: LocalTarget) -> None:
        self.statuses: Counter[str] = Counter()
        self.bad_lines = 0
        self.retryable = False
        self._client, self._stack = target.client, target.local

    @property
    def failed(self) -> bool:
        return bool(self.bad_lines or self.statuses["failed"])

    def records(self, lines: Iterable[Line], advance: Callable[[int], None]) -> Iterator[Record]:
        """Save and fill the lines, yielding each finished record. Raises Wait if any stay open."""
        new_id = secrets.token_hex(8)
        forced_digests: list[str] = []  # Of the waves that have `force_update`.

        def show_progress(sent: int) -> None:
            advance(max(0, sent - self._stack.unfinished))

        with self._stack.working():
            for wave in batches.waves(lines):
                import_id = new_id
                if any(line.body and line.body.get("force_update") for line in wave.lines):
                    # An interrupted run resumes under its old id, so nothing is forced twice.
                    wave_digest = hashlib.sha256(b"\n".join(wave.bodies)).hexdigest()
                    forced_digests.append(wave_digest)
                    import_id = self._stack.runs.import_id(wave_digest, new_id)
                sent, _ = batches.send(self._client, wave, import_id=import_id, live=True)
                self._report(sent)
                keys = _accepted(wave, sent)
                self._stack.drain(partial(show_progress, wave.last), keys)
                for record in self._stack.services.records.get_many(keys):
                    self.statuses["deleted" if record.deleted else record.status] += 1
                    self.retryable |= any(blocker.retryable for blocker in record.blockers())
                    if not record.due():  # No task is left to do.
                        yield record
                advance(wave.last)
        self._stack.runs.finish(forced_digests)

    def summary(self) -> str:
        spent = self._stack.ledger.added
        by_status = ", ".join(
            f"{count:,} {status}" for status, count in sorted(self.statuses.items())
        )
        tokens_in = spent["input"] + spent["cache_read"] + spent["cache_write"]
        records = console.counted(self.statuses.total(), "record")
        calls = console.counted(spent["calls"], "call")
        parts = [
            f"{records} ({by_status})" if by_status else records,
            f"{calls} ({spent['repairs']:,} to repair)" if spent["repairs"] else calls,
            f"{tokens_in:,} tokens in and {spent['output']:,} out",
            console.counted(self.statuses["failed"] + self.bad_lines, "failure"),
        ]
        return ", ".join(parts) + "."

    def _report(self, sent: Iterable[batches.Sent]) -> None:
        """Print each line's error or note, and count the bad lines."""
        for line in sent:
            if line.bad:
                self.bad_lines += 1
                console.note(f"line {line.number}: {line.message}")
            elif line.outcome == "ignored":
                console.note(f"line {line.number}: ignored: {line.message}")
            elif line.message:
                console.note(f"line {line.number}: {line.message}")


def _accepted(wave: batches.Wave, sent: Iterable[batches.Sent]) -> list[Key]:
    """The records that the wave's good lines name, each once."""
    good = (line for line, result in zip(wave.lines, sent, strict=True) if not result.bad)
    return list(dict.fromkeys(filter(None, map(batches.key_of, good))))


def reply_for(record: Record) -> Receipt:
    """The record as the API shows it."""
    return Receipt(**receipt(record)) if record.deleted else RecordView(**view(record))
