"""Sending a file's lines to the import route, a request's worth at a time."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from glossline import limits
from glossline.client.api import Client
from glossline.client.requests import encode
from glossline.contracts.replies import Imported
from glossline.errors import Invalid, Unavailable
from glossline.records.record import Key
from glossline.text.lookups import batches
from glossline.text.values import storable
from glossline_cli.files.lines import TOO_LARGE, Line

_REQUEST_BYTES = 2_000_000
_TRIES = 4
_UPLOADS_AT_A_TIME = 8


class Wave(NamedTuple):
    """Lines that go in one request. `first` and `last` count the file's records from 1."""

    first: int
    lines: Sequence[Line]
    bodies: Sequence[bytes]

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    @property
    def keys(self) -> list[Key]:
        return [key for line in self.lines if (key := key_of(line))]


def key_of(line: Line) -> Key | None:
    """The record that a line names, if it names one."""
    match line.body:
        case {"type": str(type_name), "id": str(record_id) | int(record_id)}:
            return Key(storable(type_name), storable(str(record_id)))
    return None


class Sent(NamedTuple):
    """What became of the line with this number."""

    number: int
    code: str | None = None
    message: str | None = None
    """Why the line was not saved, or a note on one that was."""

    @property
    def bad(self) -> bool:
        """Whether the line was refused. An `outdated` save is only ignored."""
        return self.code not in (None, "outdated")

    @property
    def outcome(self) -> str:
        if self.bad:
            return "refused"
        return "ignored" if self.code else "saved"


def waves(lines: Iterable[Line], size: int = 200) -> Iterator[Wave]:
    """The lines, grouped to fit a request. A bad line keeps its place, with an empty body."""
    first = 1
    for batch in batches(map(_with_body, lines), size, _body_bytes, _REQUEST_BYTES):
        yield Wave(first, [line for line, _ in batch], [body for _, body in batch])
        first += len(batch)


def _with_body(line: Line) -> tuple[Line, bytes]:
    """The line and its encoded body. One that is too large becomes a bad line."""
    body = b"" if line.body is None else encode(line.body)
    if len(body) > limits.SAVE_BYTES:
        return Line(line.number, None, TOO_LARGE), b""
    return line, body


def _body_bytes(line_and_body: tuple[Line, bytes]) -> int:
    _, body = line_and_body
    return len(body)


def _with_documents(wave: Wave) -> list[Line]:
    return [line for line in wave.lines if line.documents]


def upload_documents(client: Client, line: Line) -> None:
    """Upload the files that a line names by their paths, as the line's service."""
    service = line.body.get("service") if line.body else None
    for path in line.documents:
        # A bad `service`, or a file that has changed, is reported when the save is refused.
        with suppress(Invalid):
            client.upload(path, service=service)


def send(client: Client, wave: Wave, **query: Any) -> tuple[list[Sent], Imported]:
    """Upload a wave's files and post its lines. Returns each line's outcome, and the last reply.

    Lines that get a 5xx are sent again, and Unavailable is raised if they keep failing.
    With `restore=True`, the lines go to the route that restores an export.
    """
    sent = {
        index: Sent(line.number, "unreadable", line.error)
        for index, line in enumerate(wave.lines)
        if line.error
    }
    if not query.get("dry_run"):
        with ThreadPoolExecutor(_UPLOADS_AT_A_TIME) as pool:
            list(pool.map(partial(upload_documents, client), _with_documents(wave)))
    bodies = list(wave.bodies)
    post = client.restore_lines if query.pop("restore", False) else client.import_lines
    for attempt in range(_TRIES):
        time.sleep(attempt)  # No pause at first, and then a second longer each time.
        reply = post(b"\n".join(bodies), **query, first_line=wave.first)
        query["started_at"] = reply.started_at
        unavailable = [result for result in reply.lines if result.status >= 500]
        for result in reply.lines:
            index = result.line - wave.first
            line = wave.lines[index]
            if result.error:
                sent[index] = Sent(line.number, result.error.code, result.error.message)
            else:
                sent[index] = Sent(line.number, None, line.note)
        if not unavailable:
            return [sent[index] for index in sorted(sent)], reply
        # Later lines go again too, because the saves of one record must keep their order.
        # Earlier ones are blanked, not dropped, so that each line keeps its number.
        first_unsaved = unavailable[0].line - wave.first
        bodies[:first_unsaved] = [b""] * first_unsaved
    raise Unavailable(
        "unavailable", f"line {wave.lines[first_unsaved].number}: {sent[first_unsaved].message}"
    )
