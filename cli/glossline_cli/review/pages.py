"""The pages. A record's type and id travel in the query, where `/` and `..` mean nothing."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from flask import Blueprint, Response, render_template, request
from pydantic import TypeAdapter, ValidationError

from glossline.client.requests import RECORDS
from glossline.contracts.events import RecordId
from glossline.contracts.record_replies import RecordView
from glossline.contracts.remedies import remedy_for
from glossline.contracts.replies import (
    FailurePage,
    FailureView,
    RecordPage,
    StackStatus,
    UsageReport,
)
from glossline.contracts.review_replies import Progress, ReviewCell
from glossline.contracts.spending_replies import BackfillList
from glossline.text.languages import describe
from glossline.text.search import search_terms
from glossline_cli.review import chart, layout, previews
from glossline_cli.review.filters import EXTRACTED, VIEWS, chosen_queue, chosen_search, chosen_type
from glossline_cli.review.layout import CellRow
from glossline_cli.review.paging import listing
from glossline_cli.review.site import optional_reply, read_types, site

# What a record's failure and its row in the list of failures have in common.
_identity = attrgetter("task", "code", "field", "language", "message")

pages = Blueprint("pages", __name__)
pages.before_request(read_types)


@pages.get("/")
def overview() -> str:
    usage = optional_reply(UsageReport, "/usage")
    rows = usage.reply.rows if usage.reply else []
    backfills = optional_reply(BackfillList, "/backfills").reply
    return render_template(
        "overview.html",
        backfills=backfills.backfills if backfills else [],
        status=optional_reply(StackStatus, "/status"),
        usage=usage,
        chart=chart.chart(rows, datetime.now(UTC).date()) if rows else None,
        totals=chart.totals(rows),
    )


@pages.get("/progress")
def progress() -> str:
    """A part of the overview. Counting reads records, so the overview does not wait for it."""
    name = request.args["type"]
    counted = optional_reply(Progress, "/progress/{type}", type=name)
    return render_template("progress.html", type=name, counted=counted, extracted=EXTRACTED)


@pages.get("/queue")
def queue() -> str:
    chosen = chosen_queue()

    def fetch(cursor: str | None, limit: int) -> tuple[Sequence[ReviewCell], str | None, int]:
        client, filters = site().target.client, chosen.filters
        page = client.review_queue(chosen.type, chosen.tag, limit=limit, cursor=cursor, **filters)
        # The record whose id is the search comes first, on the first page only.
        exact: list[ReviewCell] = []
        if not cursor and (whole_id := _as_id(chosen.search)):
            filters["ids"] = [whole_id]
            exact += client.review_cells(chosen.type, chosen.tag, **filters)
        others = [cell for cell in page.cells if cell.id != chosen.search]
        return [*exact, *others], page.cursor, page.looked_at

    listed = listing(fetch) if chosen.type else None
    rows = [CellRow(chosen.type, cell, in_queue=True) for cell in listed.items] if listed else []
    return render_template(
        "queue.html",
        queue=chosen,
        views={view: label for view, (label, _) in VIEWS.items()},
        listed=listed,
        rows=rows,
        extractions=layout.extractions(rows),
    )


@pages.get("/queue/record")
def queue_rows() -> str:
    """One record's rows as the queue shows them, for the script to bring its own up to date."""
    name, language = request.args["type"], request.args.get("language")
    ids, audit = [request.args["id"]], "audit" in request.args
    cells = site().target.client.review_cells(name, language, ids=ids, audit=audit)
    rows = [CellRow(name, cell, in_queue=True) for cell in cells]
    return render_template("rows.html", rows=rows, extractions=layout.extractions(rows))


@pages.get("/categories")
def categories() -> str:
    """The options of a category's picker, for one search."""
    name, field, search = request.args["type"], request.args["field"], request.args.get("search")
    found = site().target.client.categories(name, field, search or None)
    return render_template("categories.html", found=found)


@pages.get("/records")
def records() -> str:
    name, show, search = chosen_type(), request.args.get("show") or None, chosen_search()
    filters = {show: True} if show in ("doubted", "stale") else {"status": show}

    def read(**query: Any) -> RecordPage:
        return site().target.client.read(RecordPage, RECORDS, {**filters, **query}, type=name)

    def fetch(cursor: str | None, limit: int) -> tuple[Sequence[RecordView], str | None, int]:
        page = read(search=search, limit=limit, cursor=cursor)
        # The record whose id is the search comes first, on the first page only.
        exact = read(ids=json.dumps([search])).records if _as_id(search) and not cursor else []
        others = [record for record in page.records if record.id != search]
        return [*exact, *others], page.cursor, page.looked_at or 0

    listed = listing(fetch) if name else None
    config = site().types.get(name)
    words = search_terms(search or "")
    lines = [previews.list_line(each, config, words) for each in listed.items] if listed else []
    return render_template("records.html", type=name, show=show, listed=listed, lines=lines)


@pages.get("/record")
def record() -> str:
    name, record_id, client = request.args["type"], request.args["id"], site().target.client
    shown = client.get(name, record_id)
    rows = layout.rows_of(shown, client.review_cells(name, "*", ids=[record_id]))
    return render_template(
        "record.html",
        record=shown,
        translations=layout.translations(rows),
        extractions=layout.extractions(rows),
        others=layout.other_fields(shown, rows),
        failures=_failures_of(shown),
    )


@pages.get("/record/page")
def page_picture() -> Response:
    """A page of a record's file."""
    place = (request.args["type"], request.args["id"], request.args["field"])
    page, file = request.args.get("page", 1, int), request.args.get("file", 0, int)
    return Response(site().target.client.page_picture(*place, page, file), mimetype="image/jpeg")


@pages.get("/failures")
def failures() -> str:
    names = ("type", "task", "language", "code", "can_retry")
    filters = {name: request.args.get(name, "").strip() or None for name in names}

    def fetch(cursor: str | None, _: int) -> tuple[Sequence[FailureView], str | None, int]:
        page = site().target.client.read(FailurePage, "/failures", {**filters, "cursor": cursor})
        return page.failures, page.cursor, 0

    languages = {tag: describe(tag) for each in site().types.values() for tag in each.languages}
    return render_template(
        "failures.html", listed=listing(fetch), filters=filters, languages=languages
    )


@pages.get("/failures/record")
def retried() -> str:
    """What became of a retry. The list of failures lags, so this asks the record."""
    shown = site().target.client.get(request.args["type"], request.args["id"])
    task = request.args["task"]
    left = [failure for failure in _failures_of(shown) if failure["task"] == task]
    return render_template("retried.html", record=shown, failures=left)


def _as_id(search: str | None) -> str | None:
    """The search text if it is a valid record id, and otherwise None."""
    try:
        return TypeAdapter(RecordId).validate_python(search)
    except ValidationError:
        return None


def _failures_of(shown: RecordView) -> list[dict[str, Any]]:
    """A record's failures, with findings and candidates fetched from `/failures`, which may lag."""
    if not shown.failures:
        return []
    key = {"type": shown.type, "id": shown.id}
    page = optional_reply(FailurePage, "/failures", key).reply
    details = {_identity(row): dict(row) for row in page.failures} if page else {}
    return [
        {
            **details.get(_identity(failure), {}),
            **dict(failure),
            **key,
            "service": shown.service,
            "remedy": remedy_for(failure.task, failure.code),
        }
        for failure in shown.failures
    ]
