"""The editors' and operators' routes, served by the operate function.

An operation over many records does one page a request, and answers with a cursor.
"""

from datetime import date, timedelta
from typing import Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from glossline import limits, replies
from glossline.config.base import LanguageTag
from glossline.entry.http import (
    Answer,
    Api,
    ApiRequest,
    Parameters,
    error_view,
    from_cursor,
    status_of,
    to_cursor,
)
from glossline.errors import GlosslineError, Invalid, TooLarge
from glossline.events import Name, RecordId
from glossline.pipeline.announce import reannounce
from glossline.pipeline.operations import corrections, failures, queries, replay, reports
from glossline.pipeline.operations.estimates import estimate_import
from glossline.pipeline.operations.reprocess import reprocess
from glossline.pipeline.saves import imports
from glossline.pipeline.spending import day_of
from glossline.records.cells import Task
from glossline.records.editing import Selection
from glossline.records.record import Key, Status

api = Api()


class Paged(Parameters):
    cursor: str | None = None


class ListQuery(Paged):
    status: Status | None = None
    limit: int = Field(default=100, ge=1, le=200)


class Release(Parameters):
    field: Name
    language: LanguageTag | None = None
    version: int = Field(ge=1)
    """The record version that the editor was shown."""


class Correction(Release):
    value: Any
    """Null is a valid correction."""
    editor: Name | None = None
    """Recorded beside the IAM principal, where one principal acts for many people."""
    dry_run: bool = False
    """Only check the value."""


class FailureQuery(Paged):
    type: Name | None = None
    id: RecordId | None = None
    task: Literal["translate", "extract", "save"] | None = None
    code: str | None = None
    retryable: bool | None = None

    def filter(self) -> failures.FailureFilter:
        return failures.FailureFilter(**self.model_dump(exclude={"cursor"}))


class Reprocess(Paged):
    type: Name
    task: Task | None = None
    field: Name | None = None
    language: LanguageTag | None = None
    model: str | None = None
    """Only what this model produced."""
    missing_only: bool = False
    """Only fill cells that have no current value, as after adding a language."""
    dry_run: bool = False


class Reannounce(Paged):
    type: Name | None = None
    id: RecordId | None = None


class Redrive(Paged):
    rate: float = Field(default=50, ge=1, le=500)
    """Messages a second."""


class ImportQuery(Parameters):
    import_id: Name | None = None
    """With the line numbers, this lets a request be repeated without repeating `force_update`."""
    first_line: int = Field(default=1, ge=1)
    start_now: bool = False
    """Request the work at once, where the sweep would within a minute."""
    dry_run: bool = False


class UsageQuery(Parameters):
    since: date | None = None
    """The default is 30 days ago."""
    until: date | None = None


class _StreamPosition(TypedDict):
    since: float
    until: float
    page: tuple[str, str | None] | None


@api.route("GET", "/records/{type}", query=ListQuery, reply="RecordPage")
def list_records(call: ApiRequest) -> Answer:
    """List a type's records in order of id."""
    query = call.query(ListQuery)
    after = from_cursor(query.cursor, RecordId)
    walk = queries.Walk(
        call.services, call.deadline, call.path("type"), after, query.status, query.limit
    )
    return {"records": queries.list_records(walk), "cursor": to_cursor(walk.after)}


@api.route("PUT", "/corrections/{type}/{id}", body=Correction, reply="RecordView")
def correct_cell(call: ApiRequest) -> Answer:
    """Correct a cell. No model or caller replaces it until it is released."""
    body = call.body(Correction)
    editor = f"{body.editor} ({call.principal})" if body.editor else call.principal
    edit = corrections.Edit(call.key, body.field, body.language, editor, body.version)
    record = corrections.correct(call.services, edit, body.value, dry_run=body.dry_run)
    return queries.fitted_view(record)


@api.route("DELETE", "/corrections/{type}/{id}", query=Release, reply="RecordView")
def release_cell(call: ApiRequest) -> Answer:
    """Take a correction away."""
    query = call.query(Release)
    edit = corrections.Edit(call.key, query.field, query.language, call.principal, query.version)
    return queries.fitted_view(corrections.release(call.services, edit))


@api.route("GET", "/failures", query=FailureQuery, reply="FailurePage")
def list_failures(call: ApiRequest) -> Answer:
    """List failures, with their findings and rejected candidates."""
    query = call.query(FailureQuery)
    cursor = from_cursor(query.cursor, tuple[str, str])
    rows, cursor = failures.list_failures(call.services, query.filter(), cursor)
    return replies.FailurePage(failures=rows, cursor=to_cursor(cursor))


@api.route("POST", "/failures/retry", body=FailureQuery, reply="Reopened")
def retry_failures(call: ApiRequest) -> Answer:
    """Reopen the failures that match."""
    body = call.body(FailureQuery)
    cursor = from_cursor(body.cursor, tuple[str, str])
    records, cursor = failures.retry(call.services, body.filter(), cursor)
    return replies.Reopened(records=records, cursor=to_cursor(cursor))


@api.route("POST", "/reprocess", body=Reprocess, reply="Reopened")
def reprocess_records(call: ApiRequest) -> Answer:
    """Ask the model again for the cells that match. People's values stay."""
    body = call.body(Reprocess)
    selection = Selection(body.task, body.field, body.language, body.model, body.missing_only)
    walk = queries.Walk(call.services, call.deadline, body.type, from_cursor(body.cursor, RecordId))
    records, estimate = reprocess(walk, selection, dry_run=body.dry_run)
    return replies.Reopened(records=records, estimate=estimate, cursor=to_cursor(walk.after))


@api.route("POST", "/reannounce", body=Reannounce, reply="Reannounced")
def reannounce_records(call: ApiRequest) -> Answer:
    """Rebuild outbound events and failure rows from the table."""
    body, services = call.body(Reannounce), call.services
    if body.id and not body.type:
        raise Invalid("invalid", "type: is required with an id")
    if body.id and body.type:
        key = Key(body.type, body.id)
        record = services.records.get(key)
        events = reannounce(services, record if record.deleted else queries.existing(services, key))
        return replies.Reannounced(records=1, events=events, cursor=None)
    if body.type:
        services.config.type(body.type)
    types = [body.type] if body.type else list(services.config.types)
    cursor = from_cursor(body.cursor, tuple[Name, RecordId | None])
    records, events, cursor = replay.reannounce_page(services, call.deadline, types, cursor)
    return replies.Reannounced(records=records, events=events, cursor=to_cursor(cursor))


@api.route("POST", "/dead-letters/{queue}/redrive", body=Redrive, reply="Redriven")
def redrive_queue(call: ApiRequest) -> Answer:
    """Replay the dead letters of `ingest`, `translate`, `extract`, `import` or `announce`."""
    body, queue = call.body(Redrive), call.path("queue")
    cursor = from_cursor(body.cursor, _StreamPosition if queue == "announce" else int)
    messages, cursor = replay.redrive(call.services, queue, body.rate, cursor, call.deadline)
    return replies.Redriven(messages=messages, cursor=to_cursor(cursor))


@api.route("POST", "/imports", query=ImportQuery, body=str, reply="Imported")
def import_lines(call: ApiRequest) -> Answer:
    """Save lines of JSONL on the bulk lane. A bad line never stops its neighbours."""
    query, raw = call.query(ImportQuery), call.raw
    content = raw if isinstance(raw, bytes) else raw.encode(errors="surrogatepass")
    lines = content.removesuffix(b"\n").split(b"\n", limits.IMPORT_LINES)
    if len(lines) > limits.IMPORT_LINES:
        raise TooLarge("too_large", f"a request takes at most {limits.IMPORT_LINES} lines")
    numbered: dict[int, str | bytes] = dict(enumerate(lines, query.first_line))
    import_id = query.import_id or call.request_id
    if query.dry_run:
        estimate, bad = estimate_import(call.services, numbered, import_id)
        return {
            "lines": [_line(*entry) for entry in bad.items()],
            "estimate": estimate.model_dump(),
        }
    outcomes = imports.import_lines(call.services, numbered, import_id, start_now=query.start_now)
    return {"lines": [_line(*entry) for entry in outcomes.items()]}


@api.route("GET", "/status", reply="StackStatus")
def get_status(call: ApiRequest) -> Answer:
    """The backlog, its oldest work, failures and queue depths."""
    return reports.status(call.services)


@api.route("GET", "/usage", query=UsageQuery, reply="UsageReport")
def get_usage(call: ApiRequest) -> Answer:
    """Tokens and cost by day, type, task and model, and the calls that were saved."""
    query, today = call.query(UsageQuery), date.fromisoformat(day_of(call.services.runtime.now()))
    until = min(query.until or today, today)
    since = query.since or max(until, date.min + timedelta(30)) - timedelta(30)
    if not timedelta() <= until - since <= timedelta(732):
        raise Invalid("invalid", "since: must be before `until` and today, by two years at most")
    return reports.usage(call.services, since.isoformat(), until.isoformat())


@api.route("GET", "/config", reply="ConfigSummary")
def get_config(call: ApiRequest) -> Answer:
    """The deployed types, with their fields, languages and models."""
    return reports.configuration(call.services)


def _line(number: int, outcome: dict[str, Any] | GlosslineError) -> dict[str, Any]:
    if isinstance(outcome, GlosslineError):
        return {"line": number, "status": status_of(outcome), "error": error_view(outcome)}
    return {"line": number, "status": 200, "record": outcome}
