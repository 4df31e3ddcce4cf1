"""Listing failures, and reopening them."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from glossline.pipeline.changes import change, requests_for, send_requests
from glossline.pipeline.services import Services
from glossline.ports.storage import FailureRow
from glossline.records import editing
from glossline.records.cells import Blocker
from glossline.records.record import Key, Lane, Record
from glossline.records.settling import in_lane
from glossline.replies import FailureView

_PAGE = 100


@dataclass(frozen=True, slots=True)
class FailureFilter:
    """What is left out matches everything."""

    type: str | None = None
    id: str | None = None
    task: str | None = None
    code: str | None = None
    retryable: bool | None = None

    def matches(self, key: Key | None, failure: FailureRow | Blocker) -> bool:
        return (
            self.type in (None, key and key.type)
            and self.id in (None, key and key.id)
            and self.task in (None, failure.task)
            and self.code in (None, failure.code)
            and self.retryable in (None, failure.retryable)
        )


def list_failures(
    services: Services, wanted: FailureFilter, cursor: Any
) -> tuple[list[FailureView], Any]:
    rows, cursor = _page(services, wanted, cursor)
    return [_view(row) for row in rows], cursor


def retry(services: Services, wanted: FailureFilter, cursor: Any) -> tuple[int, Any]:
    """Reopen one page of failures. Returns how many records were reopened, and the cursor."""
    if wanted.type and wanted.id:
        # Somebody is watching this one, and its row may not have been written yet.
        keys, cursor, lane = [Key(wanted.type, wanted.id)], None, Lane.LIVE
    else:
        rows, cursor = _page(services, wanted, cursor)
        keys, lane = list(dict.fromkeys(r.key for r in rows if r.key and not r.refused)), Lane.BULK

    def reopened(record: Record) -> Record:
        type_config = services.config.types.get(record.key.type)
        if not type_config or not record.exists:
            return record
        edited = editing.retry(
            record, type_config, lambda blocker: wanted.matches(record.key, blocker)
        )
        return in_lane(record, edited, lane)

    changes = services.runtime.map(lambda key: change(services, key, reopened), keys)
    send_requests(services, [event for changed in changes for event in requests_for(changed)])
    return sum(new is not old for old, new in changes), cursor


def _page(services: Services, wanted: FailureFilter, cursor: Any) -> tuple[list[FailureRow], Any]:
    if wanted.type and wanted.id:
        rows, cursor = services.failures.of(Key(wanted.type, wanted.id)), None
    else:
        rows, cursor = services.failures.page(cursor, _PAGE)
    return [row for row in rows if wanted.matches(row.key, row)], cursor


def _view(row: FailureRow) -> FailureView:
    facts = {name: value for name, value in asdict(row).items() if name != "key"}
    type_name, record_id = row.key or (None, None)
    at = datetime.fromtimestamp(row.at, UTC).isoformat(timespec="seconds")
    return FailureView.model_validate({**facts, "type": type_name, "id": record_id, "at": at})
