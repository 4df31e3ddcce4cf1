"""The part of `Client` that reviewers use: the queue, decisions and progress."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, TypedDict, Unpack

from glossline import limits
from glossline.client.operations import Operations
from glossline.client.requests import RECORD, Id, encode, error_for, id_groups, parsed
from glossline.contracts.quality_replies import Drawn, QualityReport
from glossline.contracts.record_replies import Receipt
from glossline.contracts.review_replies import (
    CategoryList,
    History,
    PastValue,
    Progress,
    Purged,
    ReviewCell,
    Reviewed,
    ReviewOutcome,
    ReviewPage,
    State,
)
from glossline.text.lookups import batches

_REVIEW = "/review/{type}"
_HISTORY = "/history/{type}/{id}"
_BYTES_IN_A_REQUEST = 1_000_000
_TRIES = 3


class QueueFilters(TypedDict, total=False):
    service: str | None
    state: State | None
    search: str | None
    field: str | None
    ids: Collection[Id] | None
    doubted: bool
    stale: bool
    audit: bool


class Reviewing(Operations):
    def review_queue(
        self,
        type_name: str,
        language: str | None = None,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        **filters: Unpack[QueueFilters],
    ) -> ReviewPage:
        """One page of a language's cells. With no language, the extracted cells; with `*`, all.

        Doubted and stale cells come first. A cursor stays valid, so keep it to come back.
        """
        query = {**_query(language, filters), "limit": limit, "cursor": cursor}
        return self.read(ReviewPage, _REVIEW, query, type=type_name)

    def review_cells(
        self, type_name: str, language: str | None = None, **filters: Unpack[QueueFilters]
    ) -> Iterator[ReviewCell]:
        """The whole queue, fetched a page at a time as you iterate."""
        for ids in id_groups(filters.get("ids")):
            query = {**filters, "language": language, "ids": ids, "limit": 200}
            for page in self._pages(ReviewPage, "GET", _REVIEW, query, type=type_name):
                yield from page.cells

    def review_progress(
        self, type_name: str, cursor: str | None = None, *, whole: bool = False
    ) -> Progress:
        """Cells by language and state. If the reply has a cursor, it counts only some records.

        `whole` follows the cursor, which on a deployed stack reads every record.
        """
        pages = self.pages("GET", "/progress/{type}", {"cursor": cursor}, type=type_name)
        if not whole:
            return parsed(Progress, next(pages))
        total = reduce(_added, pages)
        return parsed(Progress, total | {"cursor": None})

    def categories(self, type_name: str, field: str, search: str | None = None) -> CategoryList:
        """The categories whose path has every word of the search, or else the top level."""
        query = {"field": field, "search": search}
        return self.read(CategoryList, "/categories/{type}", query, type=type_name)

    def audit(
        self, type_name: str, sample: int, *, field: str | None = None, language: str | None = None
    ) -> int:
        """Draw machine values at random, for `review_cells(audit=True)`. Returns how many."""
        body = {"sample": sample, "field": field, "language": language}
        return parsed(Drawn, self.call("POST", "/audits/{type}", body=body, type=type_name)).drawn

    def quality(self, type_name: str, *, margin: float | None = None) -> QualityReport:
        """The share of audited values that were right, for each field and language."""
        return self.read(QualityReport, "/quality/{type}", {"margin": margin}, type=type_name)

    def review(
        self,
        type_name: str,
        decisions: Iterable[Mapping[str, Any]],
        *,
        editor: str | None = None,
        dry_run: bool = False,
        via: str | None = None,
    ) -> list[ReviewOutcome]:
        """Apply any number of decisions, and return each one's outcome, in order.

        Make each with `decision` on a cell from the queue. Its action is `approve`, `unapprove`,
        `release`, `correct` with a `value`, or `undo` with the `change` of an earlier outcome.
        `via` is a label that the history keeps with each change.
        """
        listed = [dict(decision) for decision in decisions]

        def size_of(number: int) -> int:
            return len(encode(listed[number]))

        outcomes: dict[int, ReviewOutcome] = {}
        # In order of id, a record's decisions share a request, and so one write.
        to_send = sorted(range(len(listed)), key=lambda number: str(listed[number].get("id")))
        for _ in range(_TRIES):
            for batch in batches(to_send, limits.DECISIONS, size_of, _BYTES_IN_A_REQUEST):
                chosen = [listed[number] for number in batch]
                body = {"decisions": chosen, "editor": editor, "dry_run": dry_run, "via": via}
                reply = parsed(Reviewed, self.call("PUT", _REVIEW, body=body, type=type_name))
                outcomes.update(zip(batch, reply.outcomes, strict=True))
            # Only what the stack was too busy for is sent again.
            to_send = [number for number in to_send if outcomes[number].status == 503]
        return [outcomes[number] for number in range(len(listed))]

    def approve(
        self,
        type_name: str,
        record_id: Id,
        field: str,
        *,
        language: str | None = None,
        version: int | None = None,
        editor: str | None = None,
    ) -> ReviewCell | None:
        """Accept a machine's value, or a person's stale one. Only a new source redoes it then.

        Pass the `version` that the editor read, to get Conflict if the cell has changed since.
        """
        cell = self._cell(type_name, record_id, field, language, version)
        return self._decide(type_name, {**cell, "id": record_id, "action": "approve"}, editor)

    def unapprove(
        self,
        type_name: str,
        record_id: Id,
        field: str,
        *,
        language: str | None = None,
        version: int | None = None,
    ) -> ReviewCell | None:
        """Withdraw an approval."""
        cell = self._cell(type_name, record_id, field, language, version)
        return self._decide(type_name, {**cell, "id": record_id, "action": "unapprove"}, None)

    def history(
        self, type_name: str, record_id: Id, field: str, *, language: str | None = None
    ) -> list[PastValue]:
        """The last ten values that editors gave a cell, newest first."""
        query = {"field": field, "language": language}
        return self.read(History, _HISTORY, query, type=type_name, id=record_id).values

    def purge_history(
        self,
        type_name: str,
        record_id: Id,
        field: str | None = None,
        *,
        language: str | None = None,
    ) -> int:
        """Forget the earlier values of a cell, or of a record. Returns how many cells had any."""
        query = {"field": field, "language": language}
        reply = self.call("DELETE", _HISTORY, query=query, type=type_name, id=record_id)
        return parsed(Purged, reply).cells

    def _decide(
        self, type_name: str, decision: Mapping[str, Any], editor: str | None
    ) -> ReviewCell | None:
        """Send one decision, and return the cell as it is then. Raises if the stack refuses it."""
        [outcome] = self.review(type_name, [decision], editor=editor)
        if outcome.error:
            raise error_for(outcome.status, outcome.error)
        return outcome.cell

    def _cell(
        self,
        type_name: str,
        record_id: Id,
        field: str,
        language: str | None,
        version: int | None,
    ) -> dict[str, Any]:
        """A decision's field, language and version. With no version, fetch the current one."""
        if version is None:
            version = self.read(Receipt, RECORD, type=type_name, id=record_id).version
        return {"field": field, "language": language, "version": version}


def _query(language: str | None, filters: QueueFilters) -> dict[str, Any]:
    ids = filters.get("ids")
    return {
        **filters,
        "language": language,
        "ids": None if ids is None else json.dumps(list(map(str, ids))),
    }


def _added(total: Any, page: Any) -> Any:
    """The sum of two replies, count by count. Either may lack a language."""
    if total is None:
        return page
    if page is None:
        return total
    if isinstance(page, dict):
        return total | {name: _added(total.get(name), value) for name, value in page.items()}
    return total + page if isinstance(page, int) else page
