"""Importing JSONL on the bulk lane, from a request or from a dropped file."""

from collections.abc import Mapping, Sequence
from typing import Any

from glossline.errors import GlosslineError, Invalid, NotFound, Unavailable
from glossline.pipeline.saves.ingest import reject
from glossline.pipeline.saves.save import Arrival, Outcome, save_all
from glossline.pipeline.services import Deadline, Services
from glossline.ports.messaging import Delivery
from glossline.ports.storage import DroppedFile
from glossline.records.record import Lane
from glossline.text.values import digest
from glossline.validation import read_instruction, read_json

LINES_A_SECOND = 200
_CHUNK_LINES = 200
_CHUNK_BYTES = 8_000_000
_SUFFIXES = (".jsonl", ".ndjson")


def read_lines(
    services: Services, lines: Mapping[int, str | bytes], import_id: str
) -> tuple[dict[int, Arrival], dict[int, GlosslineError]]:
    """The good lines and the bad, by number. A line sent again is the same event again."""
    good: dict[int, Arrival] = {}
    bad: dict[int, GlosslineError] = {}
    for number, line in lines.items():
        try:
            if line.strip():
                instruction = read_instruction(read_json(line), services.config)
                good[number] = Arrival(instruction, f"{import_id}:{number}")
        except Invalid as error:
            bad[number] = error
    return good, bad


def import_lines(
    services: Services, lines: Mapping[int, str | bytes], import_id: str, *, start_now: bool = False
) -> dict[int, Outcome]:
    good, bad = read_lines(services, lines, import_id)
    outcomes = save_all(services, list(good.values()), Lane.BULK, start_now=start_now)
    return dict(sorted({**bad, **dict(zip(good, outcomes, strict=True))}.items()))


def import_file(services: Services, file: DroppedFile, deadline: Deadline) -> bool:
    """Import as much of a file as time allows. Returns whether it is finished."""
    import_id = f"file-{digest(list(file))}"
    if not file.name.lower().endswith(_SUFFIXES):
        cause = f"{file.name}: only {' and '.join(_SUFFIXES)} files are imported from the bucket"
        reject(services, "", Invalid("not_jsonl", cause), import_id)
        return True
    progress = services.inbox.progress(file) or {"offset": 0, "lines": 0, "refused": 0}
    chunk: list[bytes] = []
    try:
        for line, offset in services.inbox.lines(file, progress["offset"]):
            chunk.append(line)
            if len(chunk) == _CHUNK_LINES or offset - progress["offset"] > _CHUNK_BYTES:
                progress, chunk = (
                    _import_chunk(services, file, import_id, chunk, progress, offset),
                    [],
                )
                if services.runtime.now() > deadline.wrap_up:
                    return False
    except NotFound:
        return True
    if chunk:
        progress = _import_chunk(services, file, import_id, chunk, progress, offset)
    # The records are safe in the table, and a copy here would outlive their erasure.
    services.inbox.remove(file)
    services.telemetry.log("file imported", None, file=file.name, **progress)
    return True


def _import_chunk(
    services: Services,
    file: DroppedFile,
    import_id: str,
    chunk: Sequence[bytes],
    progress: Mapping[str, Any],
    offset: int,
) -> dict[str, Any]:
    began = services.runtime.now()
    lines = dict(enumerate(chunk, progress["lines"] + 1))
    refused = 0
    for number, outcome in import_lines(services, lines, import_id).items():
        if isinstance(outcome, Unavailable):
            raise outcome
        if isinstance(outcome, GlosslineError) and outcome.code != "outdated":
            error = Invalid(outcome.code, f"{file.name}, line {number}: {outcome.message}")
            raw = lines[number].decode("utf-8-sig", errors="replace")
            reject(services, raw, error, f"{import_id}:{number}")
            refused += 1
    done = {
        "offset": offset,
        "lines": progress["lines"] + len(chunk),
        "refused": progress["refused"] + refused,
    }
    services.inbox.note_progress(file, done)
    services.runtime.sleep(max(0, began + len(chunk) / LINES_A_SECOND - services.runtime.now()))
    return done


def import_files(
    services: Services, files: Mapping[Delivery, Sequence[DroppedFile]], deadline: Deadline
) -> dict[Delivery, float]:
    """An unfinished file's notification goes back to its queue, and the import resumes from it."""
    again = {}
    for delivery, named in files.items():
        try:
            if not all(import_file(services, file, deadline) for file in named):
                again[delivery] = 0.0
        except Unavailable as error:
            services.telemetry.log("import interrupted", None, "warning", code=error.code)
            again[delivery] = services.timing.after_wait(
                delivery.receives, services.runtime.random()
            )
    return again
