"""A record's files as text. Each file is read once, and each scanned page is paid for once."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from glossline.contracts.files import file_ids, items_of
from glossline.documents import sandbox, transcribing
from glossline.documents.reading import Page, Reading
from glossline.errors import Finding, Park, Unavailable, Wait
from glossline.pipeline.files import StoredFile, erase_if_unused, original_of
from glossline.pipeline.services import Services
from glossline.pipeline.workers.claims import Claim
from glossline.ports.engine import MOCK_MODEL, Ask, Purpose, Usage
from glossline.records.record import Key
from glossline.text.lookups import batches
from glossline.text.values import digest, to_json

Readings = dict[str, list[Reading]]
"""For each file field, a reading of each of its files."""

_PURPOSE: Purpose = "extract.transcribe"
_PAGES_AT_A_TIME = 16
_TRIES_FOR_A_TURN = 4
_SECONDS_IN_A_PREVIEW = 15
_LIKELY_PAGE = "Some words, 1234.\n" * 150


class RecordFiles:
    """The files that one claimed record names."""

    def __init__(self, services: Services, claim: Claim) -> None:
        self._services, self._claim, self._record = services, claim, claim.record
        self._fields = services.config.type(claim.record.key.type).file_fields

    def read(self, ask: Ask) -> Readings:
        """The readings of each file field. Raises Park, naming the field, for a bad file."""
        readings: Readings = {}
        for field in self._fields:
            value = self._record.source(field)
            readings[field] = []
            for index, item in enumerate(items_of(value)):
                try:
                    readings[field].append(self._read(self._file_named_by(item), ask))
                except Park as park:
                    place = f"{field}[{index}]" if isinstance(value, list) else field
                    findings = [Finding(park.code, park.message, field)]
                    raise Park(park.code, f"{place}: {park.message}", findings=findings) from None
        return readings

    def as_far_as_known(self) -> Readings:
        """For an estimate: what is stored of each file, or else a likely reading."""
        readings = {}
        for field in self._fields:
            ids = file_ids(self._record.source(field))
            files = [StoredFile.of(self._record.service, file_id) for file_id in ids]
            readings[field] = [_as_if_transcribed(self._stored(file)) for file in files]
        return readings

    def _file_named_by(self, item: object) -> StoredFile:
        """The stored file that a field's item names. Raises Wait if this worker reads no files."""
        ids = file_ids(item)
        if not ids or ids[0] not in self._record.files:
            cause = "It was saved before this field had the format `file`. Save the record again."
            raise Park("not_a_file", cause)
        if not self._services.reads_files:
            raise Wait("regrouped", "it has gained a file, which another worker must read")
        return StoredFile.of(self._record.service, ids[0])

    def _read(self, file: StoredFile, ask: Ask) -> Reading:
        """The file's text: as stored if that is complete, or else read and transcribed now."""
        reading = self._stored(file)
        if reading and not reading.to_transcribe:
            return reading
        if self._services.is_preview:  # It waits for no other reader.
            return self._finish_reading(file, ask, _SECONDS_IN_A_PREVIEW)
        try:
            with self._turn_at(file):
                return self._finish_reading(file, ask, sandbox.SECONDS)
        finally:
            # If the file was erased meanwhile, what has just been stored must go too.
            with suppress(Unavailable):
                if not file.is_uploaded(self._services):
                    erase_if_unused(self._services, file)

    def _finish_reading(self, file: StoredFile, ask: Ask, seconds: float) -> Reading:
        """Read the file, transcribe its scanned pages, and store both. Skips what is done."""
        services = self._services
        content = original_of(services, file)
        reading = self._stored(file)
        if reading is None:
            reading = sandbox.read(content, seconds)
            services.files.put(file.reading, reading.to_bytes())
            self._claim.progressed = True
        untranscribed = reading.to_transcribe
        for pages in batches(untranscribed, _PAGES_AT_A_TIME):
            if not file.is_uploaded(services):
                raise Wait("not_needed", "the file was erased while it was read")
            pictures = sandbox.render_pages(content, [page.number for page in pages], seconds)
            scans = list(zip(pages, pictures, strict=True))
            transcribe = partial(self._transcribe, file, ask)
            # `on_interrupt` marks these as calls to a model, which run side by side locally too.
            transcribed = services.runtime.map(transcribe, scans, on_interrupt=lambda: None)
            reading = reading.with_pages(transcribed)
        if untranscribed and not self._is_mock:
            # Later readers then fetch one object, and not one for each page.
            services.files.put(file.reading, reading.to_bytes())
        return reading

    def _transcribe(self, file: StoredFile, ask: Ask, scan: tuple[Page, bytes]) -> Page:
        """Transcribe one page and store it at once, so that no later fault loses it."""
        page = transcribing.transcribe(*scan, ask)
        name = f"{file.pages(by_mock=self._is_mock)}{page.number:05}"
        self._services.files.put(name, Reading((page,)).to_bytes())
        self._claim.progressed = True
        return page

    def _stored(self, file: StoredFile) -> Reading | None:
        return file.read_so_far(self._services, by_mock=self._is_mock)

    @property
    def _is_mock(self) -> bool:
        return self._services.engine(self._record.key.type, _PURPOSE).model == MOCK_MODEL

    @contextmanager
    def _turn_at(self, file: StoredFile) -> Iterator[None]:
        """Be the only worker that reads this file, or raise Wait.

        Each worker writes a notice and then looks for others. Two that see each other both give
        way, and try again after pauses of different lengths.
        """
        files, runtime = self._services.files, self._services.runtime
        lease = self._record.work[self._claim.task].lease
        notice = file.name(f"content/readers/{digest(self._record.key, size=16)}")
        for _ in range(_TRIES_FOR_A_TURN):
            files.put(notice, to_json([str(self._record.key), lease]).encode())
            try:
                others = set(files.names(file.name("content/readers/"))) - {notice}
                if not any(map(self._is_at_work, sorted(others))):
                    yield
                    return
            finally:
                files.erase(notice)
            runtime.sleep(runtime.random() * self._services.timing.scale)
        raise Wait("file_busy", "its file is being read for another record")

    def _is_at_work(self, notice: str) -> bool:
        """Whether the notice's worker still has the lease under which it wrote the notice."""
        stored = self._services.files.get(notice)
        if stored is None:
            return False
        key, (token, until) = json.loads(stored)
        work = self._services.records.get(Key.parse(key)).work.get(self._claim.task)
        has_lease = work is not None and work.lease is not None and work.lease.token == token
        return has_lease and bool(self._services.runtime.now() < until)


def _as_if_transcribed(reading: Reading | None) -> Reading:
    """The reading with likely text on its scanned pages. An unread file counts as two pages."""
    if reading is None:
        return Reading((Page(1, _LIKELY_PAGE), Page(2, _LIKELY_PAGE)))
    return reading.with_pages(replace(page, text=_LIKELY_PAGE) for page in reading.to_transcribe)


def expected_transcriptions(readings: Readings) -> list[tuple[Purpose, Usage]]:
    """The calls for the pages that are known to be scans, and are not transcribed yet."""
    calls: list[tuple[Purpose, Usage]] = []
    for reading in chain(*readings.values()):
        calls += [(_PURPOSE, transcribing.estimate(page)) for page in reading.to_transcribe]
    return calls
