"""The pages. A record's type and id travel in the query, where `/` and `..` mean nothing."""

from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, TypeVar

from flask import Blueprint, render_template, request

from glossline.client.requests import RECORDS, Parameters
from glossline.record_replies import RecordView
from glossline.replies import FailurePage, RecordPage, StackStatus, UsageReport
from glossline_cli.review import chart
from glossline_cli.review.layout import arrange, list_line
from glossline_cli.review.site import OptionalReply, configured_types, part, site

PAGE_SIZE = 50
_identity = attrgetter("task", "code", "field", "language")
Listing = TypeVar("Listing", RecordPage, FailurePage)

pages = Blueprint("pages", __name__)


@dataclass(frozen=True)
class UnsavedEdit:
    """An edit that was not stored, to be shown again as it was typed."""

    anchor: str
    text: str
    is_json: bool
    version: str | None
    """The version to send next time. None takes the current one."""
    problems: list[str]


@pages.get("/")
def overview() -> str:
    usage = part(UsageReport, "/usage")
    rows = usage.reply.rows if usage.reply else []
    return render_template(
        "overview.html",
        types=configured_types(),
        status=part(StackStatus, "/status"),
        usage=usage,
        chart=rows and chart.chart(rows, datetime.now(UTC).date()),
        totals=chart.totals(rows),
    )


@pages.get("/records")
def records() -> str:
    types = configured_types()
    name = request.args.get("type") or next(iter(types), None)
    status = request.args.get("status") or None
    doubted = "true" if request.args.get("doubted") == "true" else None
    query = {"status": status, "doubted": doubted, "limit": PAGE_SIZE}
    listed = _filled_page(RecordPage, RECORDS, query, type=name) if name else OptionalReply()
    found = listed.reply.records if listed.reply else []
    return render_template(
        "records.html",
        types=types,
        type=name,
        status=status,
        doubted=doubted,
        listed=listed,
        lines=[list_line(record, types.get(record.type)) for record in found],
    )


@pages.get("/record")
def record(draft: UnsavedEdit | None = None) -> str:
    name, record_id = request.args["type"], request.args["id"]
    shown = site().target.client.get(name, record_id)
    layout = arrange(shown, configured_types().get(name))
    return render_template(
        "record.html",
        record=shown,
        layout=layout,
        failures=_failures_of(shown),
        draft=draft,
        draft_has_cell=draft and any(cell.anchor == draft.anchor for cell in layout.cells),
    )


@pages.get("/failures")
def failures() -> str:
    listed = _filled_page(FailurePage, "/failures", {})
    return render_template("failures.html", types=configured_types(), listed=listed)


def _filled_page(
    reply: type[Listing], resource: str, query: Parameters, **path: str
) -> OptionalReply[Listing]:
    """The next page that holds anything. Pages may be empty before the end, as under a filter."""
    cursor = request.args.get("cursor")
    while True:
        found = part(reply, resource, {**query, "cursor": cursor}, **path)
        if not (page := found.reply) or not (cursor := page.cursor):
            return found
        if page.records if isinstance(page, RecordPage) else page.failures:
            return found


def _failures_of(shown: RecordView) -> list[dict[str, Any]]:
    """The record says what has failed. The failure rows, which lag, add findings and candidates."""
    if not shown.failures:
        return []
    key = {"type": shown.type, "id": shown.id}
    page = part(FailurePage, "/failures", key).reply
    details = {_identity(row): dict(row) for row in (page.failures if page else ())}
    return [
        {**details.get(_identity(failure), {}), **dict(failure), **key}
        for failure in shown.failures
    ]
