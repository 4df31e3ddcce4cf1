"""Keeping each uploaded file for as long as a record, a backup or a recent upload needs it.

| Name in the store | Is |
|---|---|
| `OWNER/ID/content/` | The file's bytes, and all that was read from them |
| `OWNER/ID/holds/` | A `_Hold` for each upload, and for each record that took the file on |
| `OWNER/ID/erasers/` | A notice from each process that is erasing the content now |
| `checks/TIME/OWNER/ID` | A reminder for the sweep to erase the file then, if it is unused |
| `replaced/RECORD/VERSION/OWNER/ID` | A note that lets a delete find a file that a backup holds |

A save writes its hold, and then looks for notices. An eraser writes its notice, and then looks for
holds. So if the two meet, at least one sees the other and gives way.

Every step that could leave a file unused writes its reminder first. So a crash only delays erasure.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple, Self

from glossline.config.access import DEFAULT_SERVICE
from glossline.config.root import Config
from glossline.contracts.files import Upload, UploadRequest, check_size, file_ids, id_of
from glossline.errors import Invalid, Park, Unavailable
from glossline.pipeline.services import Services
from glossline.ports.storage import Damaged
from glossline.records.record import Key, Record
from glossline.text.values import digest, to_json

if TYPE_CHECKING:
    from glossline.documents.reading import Reading

UNSAVED_UPLOAD_SECONDS = 86_400
# No function runs this long, so by then whatever it began has been written or never will be.
IN_FLIGHT_SECONDS = 360
_CHECKS_A_SWEEP = 500


class StoredFile(NamedTuple):
    owner: str
    """A digest of its service. Each service has its own folder, and looks in no other."""
    id: str

    @classmethod
    def of(cls, service: str | None, file_id: str) -> Self:
        return cls(digest(service or DEFAULT_SERVICE, size=16), file_id)

    def name(self, part: str) -> str:
        return f"{self.owner}/{self.id}/{part}"

    @property
    def original(self) -> str:
        """The name of the uploaded bytes."""
        return self.name("content/upload/bytes")

    @property
    def reading(self) -> str:
        """The stored name of the file's text. Scans join it once all are transcribed."""
        return self.name("content/reading/own")

    def pages(self, *, by_mock: bool = False) -> str:
        """The folder of its transcribed pages. The mock's are apart, so no real model sees them."""
        return self.name("content/mock-pages/" if by_mock else "content/pages/")

    def read_so_far(self, services: Services, *, by_mock: bool = False) -> "Reading | None":
        """The file's own text, with the pages that are transcribed so far. None if it is unread."""
        from glossline.documents.reading import Reading  # The save function starts without it.

        files = services.files
        stored = files.get(self.reading)
        if stored is None:
            return None
        reading = Reading.from_bytes(stored)
        names = list(files.names(self.pages(by_mock=by_mock))) if reading.to_transcribe else []
        stored_pages = filter(None, services.runtime.map(files.get, names))
        return reading.with_pages(Reading.from_bytes(page).pages[0] for page in stored_pages)

    def is_read(self, services: Services) -> bool:
        return any(services.files.names(self.name("content/reading/")))

    def is_uploaded(self, services: Services) -> bool:
        return any(services.files.names(self.name("content/upload/")))


class _Hold(NamedTuple):
    """A reason to keep a file. It is stored as JSON, under these names."""

    until: float
    """When the upload expires, or when the save has certainly ended."""
    record: str | None = None
    """The key of the record that is being saved. None for an upload."""
    version: int = 0
    """The version that the save will replace. Once the record is past it, the save is over."""
    for_backups: bool = False
    """The save drops the file, which backups of the record will name until the hold expires."""


class FileChange(NamedTuple):
    """The files that a record names after a write, and those that it named only before."""

    named: list[StoredFile]
    dropped: list[StoredFile]

    @classmethod
    def between(cls, old: Record, new: Record) -> Self:
        return cls(files_of(new), _only_in(old, new))


def files_of(record: Record) -> list[StoredFile]:
    return [StoredFile.of(record.service, file_id) for file_id in record.files]


def with_files_listed(record: Record, config: Config) -> Record:
    """The record, with `files` set to the ids of the files that its fields name."""
    type_config = config.types.get(record.key.type)
    if record.deleted or type_config is None:
        return record
    ids: set[str] = set()
    for field in type_config.file_fields:
        ids.update(file_ids(record.source(field)))
    return record.updated(files=tuple(sorted(ids)))


def begin_upload(services: Services, request: UploadRequest) -> Upload:
    """Keep a place for the file for a day, and say where to send it unless it is here already."""
    check_size(request.bytes)
    file = StoredFile.of(request.service, request.sha256)
    _hold(services, file, _Hold(until=services.runtime.now() + UNSAVED_UPLOAD_SECONDS))
    if file.is_uploaded(services):
        return Upload(file=file.id, upload=None)
    address = services.files.upload_address(file.original, file.id, request.bytes)
    return Upload(file=file.id, upload=address)


def require_uploaded(services: Services, file: StoredFile) -> None:
    """Raise Invalid if the bytes are not there. Another service's file gets the same error."""
    if not file.is_uploaded(services):
        raise Invalid(
            "file_missing",
            f"file {file.id}: this service has not uploaded it, or the upload has not finished, "
            "or it has expired or been erased. Upload it, and then send the record again",
        )


def check_after_this_call(services: Services, file: StoredFile) -> None:
    """Have the sweep erase the file soon, if by then nothing holds it."""
    _check_at(services, file, services.runtime.now() + IN_FLIGHT_SECONDS)


def original_of(services: Services, file: StoredFile) -> bytes:
    """The uploaded bytes. Raises Park if they are missing, or are not those that the id names."""
    content = services.files.get(file.original)
    if content is None or id_of(content) != file.id:
        raise Park("file_missing", "The file is not there. Upload it again, and then retry.")
    return content


def prepare_write(services: Services, old: Record, new: Record, *, needs_bytes: bool) -> None:
    """Before `new` is written: hold the files that it adds, and schedule checks of those it drops.

    With `needs_bytes`, an added file that is not uploaded raises Invalid.
    """
    ended_by = services.runtime.now() + IN_FLIGHT_SECONDS

    def add(file: StoredFile) -> None:
        _hold(services, file, _Hold(ended_by, str(old.key), old.version))
        if needs_bytes:
            require_uploaded(services, file)

    def drop(file: StoredFile) -> None:
        check_after_this_call(services, file)
        if services.backup_seconds and not new.deleted:
            _hold_for_backups(services, file, old)

    services.runtime.map(add, _only_in(new, old))
    services.runtime.map(drop, _only_in(old, new))


def finish_writes(services: Services, changes: Iterable[FileChange]) -> None:
    """After saving: end the one-day holds on the files now in use, and erase unused old ones."""
    named: dict[StoredFile, None] = {}
    dropped: dict[StoredFile, None] = {}
    for change in changes:
        named.update(dict.fromkeys(change.named))
        dropped.update(dict.fromkeys(change.dropped))
    # The records are saved. If this fails, the sweep finishes it.
    with suppress(Unavailable):
        services.runtime.map(services.files.erase, [file.name("holds/uploads/") for file in named])
        services.runtime.map(lambda file: erase_if_unused(services, file), list(dropped))


def hold_again(services: Services, record: Record) -> None:
    """Hold each file that a record names, as after its table was restored from a backup."""
    for file in files_of(record):
        _hold(services, file, _Hold(services.runtime.now(), str(record.key), record.version))


def erase_replaced_files(services: Services, record: Record) -> None:
    """After a delete, erase the files that were kept only for the record's earlier backups."""
    for note in services.files.names(_replaced_by(record.key)):
        *_, version, owner, file_id = note.split("/")
        if int(version) < record.erased_in:
            erase_if_unused(services, StoredFile(owner, file_id))
            services.files.erase(note)


def check_due_files(services: Services) -> None:
    """Erase each file whose reminder is due, if it is unused, and remove the reminder."""
    first_not_due = f"checks/{_sortable(services.runtime.now())}"

    def check(reminder: str) -> None:
        _checks, _time, owner, file_id = reminder.split("/")
        with suppress(Unavailable):  # The reminder then stays, for the next sweep.
            erase_if_unused(services, StoredFile(owner, file_id))
            services.files.erase(reminder)

    due = takewhile(lambda name: name < first_not_due, services.files.names("checks/"))
    services.runtime.map(check, list(islice(due, _CHECKS_A_SWEEP)))


def erase_if_unused(services: Services, file: StoredFile) -> None:
    """Erase the file's bytes and all that was read from them, unless something holds it."""
    if _is_held(services, file):
        return
    _is_being_erased(services, file)  # Only to clear the notices of erasers that died.
    until = _sortable(services.runtime.now() + IN_FLIGHT_SECONDS)
    # Post a notice, then look for holds again, so that a save racing with this sees one of them.
    notice = file.name(f"erasers/{until}-{services.runtime.new_id()}")
    try:
        services.files.put(notice, b"")
        if not _is_held(services, file):
            services.files.erase(file.name("content/"))
    finally:
        services.files.erase(notice)


def _hold(services: Services, file: StoredFile, hold: _Hold) -> None:
    """Keep the file from being erased. Raises Unavailable if an erasure has already begun."""
    _check_at(services, file, hold.until)
    kind = "records" if hold.record else "uploads"
    name = file.name(f"holds/{kind}/{services.runtime.new_id()}")
    services.files.put(name, to_json(hold._asdict()).encode())
    if _is_being_erased(services, file):
        raise Unavailable("busy", f"file {file.id} is being erased; try again")


def _hold_for_backups(services: Services, file: StoredFile, record: Record) -> None:
    services.files.put(f"{_replaced_by(record.key)}{record.version}/{file.owner}/{file.id}", b"")
    until = services.runtime.now() + services.backup_seconds
    _hold(services, file, _Hold(until, str(record.key), record.version, for_backups=True))


def _replaced_by(key: Key) -> str:
    """The folder of the notes about the files that a record used to name."""
    return f"replaced/{digest(str(key), size=16)}/"


def _is_held(services: Services, file: StoredFile) -> bool:
    """Whether any hold still keeps the file. Dead holds that are met on the way are removed."""
    for name in services.files.names(file.name("holds/")):
        stored = services.files.get(name)
        if stored and _still_holds(services, file, _Hold(**json.loads(stored))):
            return True
        services.files.erase(name)
    return False


def _still_holds(services: Services, file: StoredFile, hold: _Hold) -> bool:
    """Whether a hold still keeps its file from being erased.

    An upload's hold lasts until it expires. So does a backup's, unless the record is deleted first.
    A save's lasts while the save may be running, and then for as long as the record names the file.
    """
    is_recent = services.runtime.now() < hold.until
    if hold.record is None:
        return is_recent
    try:
        record = services.records.get(Key.parse(hold.record))
    except Damaged as damage:
        record = damage.remains
    if hold.for_backups:
        return is_recent and record.erased_in <= hold.version
    is_being_saved = is_recent and record.version == hold.version
    return is_being_saved or file in files_of(record)


def _is_being_erased(services: Services, file: StoredFile) -> bool:
    """Whether an eraser is at work. The notices of those that died are removed."""
    first_alive = file.name(f"erasers/{_sortable(services.runtime.now())}")
    for notice in services.files.names(file.name("erasers/")):
        if notice >= first_alive:
            return True
        services.files.erase(notice)
    return False


def _check_at(services: Services, file: StoredFile, moment: float) -> None:
    services.files.put(f"checks/{_sortable(moment)}/{file.owner}/{file.id}", b"")


def _only_in(record: Record, other: Record) -> list[StoredFile]:
    """The files that the first record names, and the other does not."""
    others = files_of(other)
    return [file for file in files_of(record) if file not in others]


def _sortable(moment: float) -> str:
    """Whole seconds with leading zeros, so that names sort by their time."""
    return f"{int(moment):012}"
