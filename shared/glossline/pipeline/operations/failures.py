"""Listing failures, and reopening them."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from glossline.contracts.remedies import remedy_for
from glossline.contracts.replies import FailureView, NotRetried
from glossline.pipeline.changes import change, requests_for, send_requests
from glossline.pipeline.services import Services
from glossline.ports.storage import FailureRow
from glossline.records import reopening
from glossline.records.cells import Blocker, Task
from glossline.records.record import Key, Lane, Record
from glossline.records.review.reviewing import group_of
from glossline.records.settling import in_lane
from glossline.records.view import iso_time

_PAGE = 100
_MOST_PAGES = 10
"""How far one request looks for a failure that matches."""


@dataclass(frozen=True, slots=True)
class FailureFilter:
    """What is left out matches everything."""

    type: str | None = None
    id: str | None = None
    task: str | None = None
    code: str | None = None
    retryable: bool | None = None
    language: str | None = None
    field: str | None = None
    can_retry: bool | None = None

    def matches(self, key: Key | None, failure: FailureRow | Blocker) -> bool:
        type_name, record_id = key or (None, None)
        return (
            self.type in (None, type_name)
            and self.id in (None, record_id)
            and self.task in (None, failure.task)
            and self.code in (None, failure.code)
            and self.retryable in (None, failure.retryable)
            and self._has_language(failure)
            and self.field in (None, failure.field)
            and self.can_retry in (None, not remedy_for(failure.task, failure.code))
        )

    def _has_language(self, failure: FailureRow | Blocker) -> bool:
        """A translation's failure that names no language, as of a blank source, matches any."""
        if self.language and failure.language:
            return group_of(self.language) == group_of(failure.language)
        return not self.language or failure.task == Task.TRANSLATE


def list_failures(
    services: Services, wanted: FailureFilter, cursor: Any
) -> tuple[list[FailureView], Any]:
    rows, cursor = _page(services, wanted, cursor)
    return [_view(row) for row in rows], cursor


def retry(
    services: Services, wanted: FailureFilter, cursor: Any
) -> tuple[int, list[NotRetried], Any]:
    """Reopen one page of failures.

    Returns how many records were reopened, the failures that need another remedy, and the cursor.
    """
    rows, cursor = _page(services, wanted, cursor)
    if wanted.type and wanted.id:
        # Somebody is watching this one, and its row may not have been written yet.
        keys, lane = [Key(wanted.type, wanted.id)], Lane.LIVE
    else:
        keys = list(dict.fromkeys(row.key for row in rows if row.key and not row.refused))
        lane = Lane.BULK

    def is_chosen(record: Record, blocker: Blocker) -> bool:
        may_edit = services.rights.may_edit(record, blocker.language)
        return may_edit and wanted.matches(record.key, blocker)

    def reopened(record: Record) -> Record:
        type_config = services.config.types.get(record.key.type)
        if not type_config or not record.exists:
            return record
        edited = reopening.retry(record, type_config, partial(is_chosen, record))
        return in_lane(record, edited, lane)

    changes = services.runtime.map(lambda key: change(services, key, reopened), keys)
    send_requests(services, [event for changed in changes for event in requests_for(changed)])
    left: list[FailureRow | Blocker] = [row for row in rows if row.refused]
    for _, record in changes:
        left += [blocker for blocker in record.blockers() if is_chosen(record, blocker)]
    causes = Counter((failure.code, remedy_for(failure.task, failure.code)) for failure in left)
    not_retried = [
        NotRetried(code=code, remedy=remedy, failures=count)
        for (code, remedy), count in causes.items()
        if remedy
    ]
    reopened_records = sum(new is not old for old, new in changes)
    return reopened_records, not_retried, cursor


def _page(services: Services, wanted: FailureFilter, cursor: Any) -> tuple[list[FailureRow], Any]:
    """The next matching rows, and the cursor. There may be no rows though the cursor goes on."""
    if wanted.type and wanted.id:
        rows = services.failures.of(Key(wanted.type, wanted.id))
        return [row for row in rows if wanted.matches(row.key, row)], None
    for _ in range(_MOST_PAGES):
        rows, cursor = services.failures.page(cursor, _PAGE)
        rows = [row for row in rows if wanted.matches(row.key, row)]
        if rows or cursor is None:
            break
    return rows, cursor


def _view(row: FailureRow) -> FailureView:
    facts = {name: value for name, value in asdict(row).items() if name not in ("key", "is_guest")}
    type_name, record_id = row.key or (None, None)
    facts |= {"type": type_name, "id": record_id, "at": iso_time(row.at)}
    return FailureView.model_validate({**facts, "remedy": remedy_for(row.task, row.code)})
