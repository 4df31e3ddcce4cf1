"""Importing JSONL on the bulk lane, from a request or from a dropped file.

An import's lines count as arriving when the import started, a microsecond apart. So they keep their
order, and a line that is sent again, or reached an hour later, undoes no save that was made since.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from glossline.contracts.validation import read_instruction, read_json
from glossline.errors import Conflict, GlosslineError, Invalid, NotFound, Unavailable
from glossline.pipeline.backfills import BackfillFeed
from glossline.pipeline.copies import share_restored
from glossline.pipeline.rejections import reject
from glossline.pipeline.saves.save import Arrival, Outcome, save_all
from glossline.pipeline.services import Deadline, Services
from glossline.ports.messaging import Delivery
from glossline.ports.storage import DroppedFile
from glossline.records.saves.exports import read_restore
from glossline.text.values import digest

LINES_A_SECOND = 200
_SECONDS_BETWEEN_LINES = 1e-6
_CHUNK_LINES = 200
_CHUNK_BYTES = 8_000_000
_SUFFIXES = (".jsonl", ".ndjson")
# For 15 minutes after a bucket's versioning is turned on, S3 may say that a new file is not there.
_WAIT_FOR_FILE_SECONDS = 3600


@dataclass(frozen=True)
class _Progress:
    """How far a file is imported. It is stored under these names."""

    offset: int = 0
    lines: int = 0
    refused: int = 0
    outdated: int = 0
    finished: bool = False


def read_lines(
    services: Services,
    lines: Mapping[int, str | bytes],
    import_id: str,
    started_at: float | None = None,
    *,
    restore: bool = False,
) -> tuple[dict[int, Arrival], dict[int, GlosslineError]]:
    """Parse an import's lines. Returns the valid ones and the errors, each by line number.

    A line's event id and arrival time come from its number, so sending it again is a repeat.
    """
    good: dict[int, Arrival] = {}
    bad: dict[int, GlosslineError] = {}
    read = read_restore if restore else read_instruction
    now = services.runtime.now()
    start = now if started_at is None else started_at
    for number, line in lines.items():
        try:
            if line.strip():
                instruction = read(read_json(line), services.config)
                # A time in the future would make the record refuse the saves that come before it.
                arrived_at = min(now, start + number * _SECONDS_BETWEEN_LINES)
                good[number] = Arrival(instruction, f"{import_id}:{number}", arrived_at)
        except Invalid as error:
            bad[number] = error
    return good, bad


def import_lines(
    services: Services,
    lines: Mapping[int, str | bytes],
    import_id: str,
    started_at: float,
    backfill: BackfillFeed | None,
    *,
    start_now: bool = False,
    restore: bool = False,
) -> dict[int, Outcome]:
    """Save the lines, and return each one's outcome by its number.

    With no backfill, they are live saves. Raises Conflict if the backfill is cancelled.
    """
    if backfill:
        backfill.require_uncancelled(services)
    good, bad = read_lines(services, lines, import_id, started_at, restore=restore)
    outcomes = save_all(services, list(good.values()), backfill, start_now=start_now)
    if restore:
        keys = {arrival.key for arrival in good.values()}
        trusted = sorted(key for key in keys if services.config.type(key.type).trusted)
        records = list(services.records.get_many(trusted))
        services.runtime.map(lambda record: share_restored(services, record), records)
    by_number: dict[int, Outcome] = dict(zip(good, outcomes, strict=True))
    return dict(sorted((by_number | bad).items()))


def import_files(
    services: Services, files: Mapping[Delivery, Mapping[DroppedFile, float]], deadline: Deadline
) -> dict[Delivery, float]:
    """Import each delivery's files, which come with their upload times.

    Returns the deliveries that are unfinished, each with the seconds until its next try.
    """
    again = {}
    for delivery, uploads in files.items():
        try:
            imports = (_FileImport(services, file, at) for file, at in uploads.items())
            if not all(each.run(deadline) for each in imports):
                again[delivery] = 0.0
        except Unavailable as error:
            services.telemetry.log("import interrupted", None, "warning", code=error.code)
            jitter = services.runtime.random()
            again[delivery] = services.timing.after_wait(delivery.receives, jitter)
    return again


class _FileImport:
    """One file, resumed from its stored progress."""

    def __init__(self, services: Services, file: DroppedFile, uploaded_at: float) -> None:
        self._services = services
        self._file = file
        self._uploaded_at = uploaded_at
        self._id = f"file-{digest(list(file))}"
        self._progress = _Progress(**services.inbox.progress(file) or {})

    def run(self, deadline: Deadline) -> bool:
        """Import as much as time allows. Returns whether nothing is left to do."""
        services, file = self._services, self._file
        if not file.name.lower().endswith(_SUFFIXES):
            cause = f"only {' and '.join(_SUFFIXES)} files are imported from the bucket"
            reject(services, "", Invalid("not_jsonl", f"{file.name}: {cause}"), self._id)
            return True
        if not self._progress.finished:
            try:
                for lines, offset in self._chunks():
                    self._save(lines, offset)
                    if services.runtime.now() > deadline.wrap_up:
                        return False
            except NotFound:
                self._wait_or_report_missing()
                return True
            except Conflict as error:
                done = f"after {self._progress.lines:,} lines. Upload it again to import the rest"
                message = f"{file.name}: {error.message}, {done}"
                reject(services, "", Invalid(error.code, message), self._id)
                return True
            self._note(replace(self._progress, finished=True))
            services.telemetry.log("file imported", None, file=file.name, **asdict(self._progress))
        # The records are safe in the table, and a copy here would outlive their erasure.
        services.inbox.remove(file)
        return True

    def _chunks(self) -> Iterator[tuple[list[bytes], int]]:
        """The remaining lines in groups, each with the offset after it."""
        chunk: list[bytes] = []
        start = offset = self._progress.offset
        for line, offset in self._services.inbox.lines(self._file, start):
            chunk.append(line)
            if len(chunk) == _CHUNK_LINES or offset - start > _CHUNK_BYTES:
                yield chunk, offset
                chunk, start = [], offset
        if chunk:
            yield chunk, offset

    def _save(self, chunk: Sequence[bytes], offset: int) -> None:
        """Import a chunk, store the progress, and then wait, to keep to `LINES_A_SECOND`."""
        services, before = self._services, self._progress
        next_chunk_at = services.runtime.now() + len(chunk) / LINES_A_SECOND
        lines = dict(enumerate(chunk, before.lines + 1))
        refused, outdated = before.refused, before.outdated
        backfill = BackfillFeed(self._id, "file", self._file.name, self._uploaded_at)
        outcomes = import_lines(services, lines, self._id, self._uploaded_at, backfill)
        for number, outcome in outcomes.items():
            match outcome:
                case Unavailable():
                    raise outcome
                case GlosslineError(code="outdated"):
                    outdated += 1
                case GlosslineError(code=code, message=message):
                    error = Invalid(code, f"{self._file.name}, line {number}: {message}")
                    raw = lines[number].decode("utf-8-sig", errors="replace")
                    reject(services, raw, error, f"{self._id}:{number}")
                    refused += 1
        self._note(_Progress(offset, before.lines + len(chunk), refused, outdated))
        services.runtime.sleep(max(0, next_chunk_at - services.runtime.now()))

    def _note(self, progress: _Progress) -> None:
        self._services.inbox.note_progress(self._file, asdict(progress))
        self._progress = progress

    def _wait_or_report_missing(self) -> None:
        """Raise Unavailable to try again if the upload is recent, or else report the file gone."""
        if self._services.runtime.now() < self._uploaded_at + _WAIT_FOR_FILE_SECONDS:
            raise Unavailable("file_not_visible", "S3 does not show the file yet")
        message = (
            f"{self._file.name}: the file was removed before its import finished, "
            f"after {self._progress.lines:,} lines. Upload it again"
        )
        reject(self._services, "", Invalid("file_gone", message), self._id)
