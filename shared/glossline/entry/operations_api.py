"""The operators' routes. The operate function serves these and the reviewers'.

An operation over many records does one page a request, and answers with a cursor.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal, NamedTuple

from pydantic import Field
from typing_extensions import TypedDict

from glossline import limits
from glossline.config.base import LanguageTag
from glossline.contracts import replies
from glossline.contracts.events import CellName, Name, RecordId
from glossline.contracts.record_replies import Error, Receipt, RecordView
from glossline.contracts.spending_replies import BackfillList, BackfillView
from glossline.contracts.validation import read_model
from glossline.entry import quality_api, review_api
from glossline.entry.http import (
    Api,
    ApiRequest,
    Parameters,
    from_cursor,
    status_of,
    to_cursor,
)
from glossline.entry.parameters import CellFilters, Paged
from glossline.errors import GlosslineError, Invalid, TooLarge
from glossline.pipeline.announce import reannounce
from glossline.pipeline.backfills import BackfillFeed
from glossline.pipeline.operations import backfills, failures, queries, replay, reports
from glossline.pipeline.operations.estimates import estimate_import
from glossline.pipeline.operations.filters import Filter
from glossline.pipeline.operations.reprocess import reprocess
from glossline.pipeline.saves import imports
from glossline.pipeline.saves.save import Outcome, reset_order
from glossline.pipeline.services import Services
from glossline.pipeline.spending import day_of
from glossline.pipeline.workers.configurations import Configuration
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Status
from glossline.records.reopening import Selection
from glossline.records.review.reviewing import CellState, group_of
from glossline.text.values import digest

api = Api(review_api.api.routes | quality_api.api.routes)

_USUAL_PERIOD = timedelta(days=30)
_LONGEST_PERIOD = timedelta(days=732)


class Filtered(CellFilters):
    """A record matches if one of its cells meets every condition."""

    status: Status | None = None
    language: LanguageTag | None = None
    unreviewed: bool = False
    """The value is a machine's, or a person's stale one, and nobody has approved it."""
    invalid: bool = False
    """The value does not fit today's schema."""
    outdated: bool = False
    """A machine made the value under another configuration than today's, and nobody approved it."""

    def filter(self, services: Services, type_name: str) -> Filter:
        """These parameters as a `Filter`. Three are converted; the other conditions are copied."""
        conditions = set(Filtered.model_fields) - {"cursor", "language", "unreviewed", "outdated"}
        return Filter(
            group=group_of(self.language) if self.language else None,
            state=CellState.UNREVIEWED if self.unreviewed else None,
            outdated=Configuration(services, type_name).is_outdated if self.outdated else None,
            **self.model_dump(include=conditions),
        )


class ListQuery(Filtered):
    limit: int = Field(default=100, ge=1, le=200)
    """How many records this page looks at."""


class FailureQuery(Paged):
    type: Name | None = None
    id: RecordId | None = None
    task: Literal["translate", "extract", "save"] | None = None
    code: str | None = None
    retryable: bool | None = None
    """Whether time alone may have fixed it."""
    can_retry: bool | None = None
    """False for the failures that have a `remedy`."""
    field: CellName | None = None
    language: LanguageTag | None = None

    def filter(self) -> failures.FailureFilter:
        return failures.FailureFilter(**self.model_dump(exclude={"cursor"}))


class Reprocess(Filtered):
    type: Name
    limit: int | None = Field(default=None, ge=1)
    """The most records to reopen, over all pages."""
    task: Task | None = None
    field: CellName | None = None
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
    """Repeating a request with this and `first_line` does not repeat a `force_update`."""
    name: str = Field(default="", max_length=limits.CONTEXT_CHARACTERS)
    """What to call it in the list of backfills."""
    first_line: int = Field(default=1, ge=1, le=10**12)
    started_at: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """From this import's first reply. No line then undoes a save that was made after it."""
    start_now: bool = False
    """Request the work at once, where the sweep would within a minute."""
    live: bool = False
    """Treat the lines as live saves, and not as a backfill."""
    dry_run: bool = False


class UsageQuery(Parameters):
    since: date | None = None
    """The default is 30 days ago."""
    until: date | None = None


class _StreamPosition(TypedDict):
    since: float
    until: float
    page: tuple[str, str | None] | None


class _BackfillPath(Parameters):
    backfill: Name


@api.route("GET", "/backfills")
def list_backfills(request: ApiRequest) -> BackfillList:
    """The newest 20 imports, dropped files and reprocesses, and any other that is paused."""
    return BackfillList(backfills=backfills.recent(request.services))


@api.route("GET", "/backfills/{backfill}")
def get_backfill(request: ApiRequest) -> BackfillView:
    """A backfill's progress, cost and time left."""
    return backfills.get(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/pause")
def pause_backfill(request: ApiRequest) -> BackfillView:
    """Make no more calls for a backfill until it is resumed."""
    return backfills.pause(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/resume")
def resume_backfill(request: ApiRequest) -> BackfillView:
    """End a backfill's pause."""
    return backfills.resume(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/cancel")
def cancel_backfill(request: ApiRequest) -> BackfillView:
    """Give up a backfill. Its unfilled cells are skipped, and current values stay."""
    return backfills.cancel(request.services, _backfill(request), request.deadline)


def _backfill(request: ApiRequest) -> str:
    return read_model(_BackfillPath, {"backfill": request.path("backfill")}).backfill


@api.route("GET", "/records/{type}", query=ListQuery)
def list_records(request: ApiRequest) -> replies.RecordPage:
    """List a type's records in order of id."""
    # API Gateway sends `/records/job/` here too. IAM lets ordinary callers use that path, as it
    # fits their `records/*/*`, but they must not list records.
    if "//" in request.event.get("path", "") + "/":
        raise Invalid("invalid", "the path has an empty step: give an id, or leave the slash out")
    query = request.query(ListQuery)
    after = from_cursor(query.cursor, RecordId)
    services, type_name = request.services, request.path("type")
    chosen = query.filter(services, type_name)
    walk = queries.Walk(services, request.deadline, type_name, after, chosen, query.limit)
    views = queries.list_records(walk)
    records = [RecordView.model_validate(view) for view in views]
    return replies.RecordPage(
        records=records, looked_at=walk.looked_at, cursor=to_cursor(walk.after)
    )


@api.route("DELETE", "/order/{type}/{id}")
def reset_record_order(request: ApiRequest) -> Receipt:
    """Forget the record's `source_version`, so that the next save may have any."""
    return Receipt.model_validate(reset_order(request.services, request.key))


@api.route("GET", "/failures", query=FailureQuery)
def list_failures(request: ApiRequest) -> replies.FailurePage:
    """List failures, with their findings and rejected candidates."""
    query = request.query(FailureQuery)
    cursor = from_cursor(query.cursor, tuple[str, str])
    rows, cursor = failures.list_failures(request.services, query.filter(), cursor)
    return replies.FailurePage(failures=rows, cursor=to_cursor(cursor))


@api.route("POST", "/failures/retry", body=FailureQuery)
def retry_failures(request: ApiRequest) -> replies.Retried:
    """Reopen the failures that match."""
    body = request.body(FailureQuery)
    cursor = from_cursor(body.cursor, tuple[str, str])
    records, not_retried, cursor = failures.retry(request.services, body.filter(), cursor)
    return replies.Retried(
        records=records, estimate=None, not_retried=not_retried, cursor=to_cursor(cursor)
    )


class _ReprocessPosition(NamedTuple):
    """What the cursor of `/reprocess` carries from one page to the next."""

    last_id: str | None
    reopened: int  # how many records the earlier pages reopened
    backfill_id: str


@api.route("POST", "/reprocess", body=Reprocess)
def reprocess_records(request: ApiRequest) -> replies.Reopened:
    """Ask the model again for the cells that match. People's values stay."""
    body = request.body(Reprocess)
    selection = Selection(body.task, body.field, body.language, body.model, body.missing_only)
    runtime = request.services.runtime
    first_page = _ReprocessPosition(None, reopened=0, backfill_id=digest(runtime.new_id(), size=6))
    later_page = from_cursor(body.cursor, tuple[RecordId, int, Name])
    start = _ReprocessPosition(*later_page) if later_page else first_page
    backfill = BackfillFeed(start.backfill_id, "reprocess", body.type, runtime.now())
    remaining = max(body.limit - start.reopened, 0) if body.limit else None

    # A filter's `group` keeps only the records that have a cell in the language. That would skip
    # those that are still missing it, so `selection` alone matches the language.
    any_language = replace(body.filter(request.services, body.type), group=None)
    walk = queries.Walk(request.services, request.deadline, body.type, start.last_id, any_language)
    records, estimate = reprocess(walk, selection, backfill, dry_run=body.dry_run, most=remaining)

    reached_limit = records == remaining
    has_more = walk.after and not reached_limit
    next_position = (walk.after, start.reopened + records, start.backfill_id)
    return replies.Reopened(
        records=records,
        estimate=estimate,
        cursor=to_cursor(next_position) if has_more else None,
        backfill=None if body.dry_run else start.backfill_id,
    )


@api.route("POST", "/reannounce", body=Reannounce)
def reannounce_records(request: ApiRequest) -> replies.Reannounced:
    """Rebuild outbound events and failure rows from the table."""
    body, services = request.body(Reannounce), request.services
    if body.id and not body.type:
        raise Invalid("invalid", "type: is required with an id")
    if body.id and body.type:
        key = Key(body.type, body.id)
        record = services.records.get(key)
        if not record.deleted:
            record = queries.existing(services, key)  # Raises if it was never saved.
        events = reannounce(services, record)
        return replies.Reannounced(records=1, events=events, cursor=None)
    if body.type:
        services.config.type(body.type)  # Raises for an unknown type.
    types = [body.type] if body.type else list(services.config.types)
    cursor = from_cursor(body.cursor, tuple[Name, RecordId | None])
    records, events, cursor = replay.reannounce_page(services, request.deadline, types, cursor)
    return replies.Reannounced(records=records, events=events, cursor=to_cursor(cursor))


@api.route("POST", "/dead-letters/{queue}/redrive", body=Redrive)
def redrive_queue(request: ApiRequest) -> replies.Redriven:
    """Replay the dead letters of `ingest`, `translate`, `extract`, `import` or `announce`."""
    body, queue = request.body(Redrive), request.path("queue")
    cursor = from_cursor(body.cursor, _StreamPosition if queue == "announce" else int)
    messages, cursor = replay.redrive(request.services, queue, body.rate, cursor, request.deadline)
    return replies.Redriven(messages=messages, cursor=to_cursor(cursor))


@api.route("POST", "/imports", query=ImportQuery, body=str)
def import_lines(request: ApiRequest) -> replies.Imported:
    """Save lines of JSONL on the bulk lane. A bad line never stops its neighbours."""
    return _imported(request, restore=False)


@api.route("POST", "/restores", query=ImportQuery, body=str)
def restore_lines(request: ApiRequest) -> replies.Imported:
    """Load the lines of an export, with each value's owner, approval and staleness."""
    return _imported(request, restore=True)


def _imported(request: ApiRequest, *, restore: bool) -> replies.Imported:
    """Import or restore the body's lines. Unless they are `live`, they form a backfill."""
    query, raw = request.query(ImportQuery), request.raw
    content = raw if isinstance(raw, bytes) else raw.encode(errors="surrogatepass")
    lines = content.removesuffix(b"\n").split(b"\n", limits.IMPORT_LINES)
    if len(lines) > limits.IMPORT_LINES:
        raise TooLarge("too_large", f"a request takes at most {limits.IMPORT_LINES} lines")
    numbered: dict[int, str | bytes] = dict(enumerate(lines, query.first_line))
    services, import_id = request.services, query.import_id or request.event_id
    started_at = services.runtime.now() if query.started_at is None else query.started_at
    if query.dry_run:
        lane = Lane.LIVE if query.live else Lane.BULK
        estimate, refused = estimate_import(services, numbered, import_id, lane, restore=restore)
        return replies.Imported(lines=_results(refused), started_at=started_at, estimate=estimate)
    backfill_id = backfill = None
    if not query.live:
        backfill_id = query.import_id or digest(started_at, size=6)
        backfill = BackfillFeed(backfill_id, "import", query.name, services.runtime.now())
    outcomes = imports.import_lines(
        services,
        numbered,
        import_id,
        started_at,
        backfill,
        start_now=query.start_now,
        restore=restore,
    )
    return replies.Imported(lines=_results(outcomes), started_at=started_at, backfill=backfill_id)


@api.route("GET", "/status")
def get_status(request: ApiRequest) -> replies.StackStatus:
    """The backlog, its oldest work, failures and queue depths."""
    return reports.status(request.services)


@api.route("GET", "/usage", query=UsageQuery)
def get_usage(request: ApiRequest) -> replies.UsageReport:
    """Tokens and cost by day, type, service, task and model, and the calls that were saved."""
    query = request.query(UsageQuery)
    today = date.fromisoformat(day_of(request.services.runtime.now()))
    until = min(query.until or today, today)
    # The `max` keeps the default from falling before the first day that a date can hold.
    since = query.since or max(until, date.min + _USUAL_PERIOD) - _USUAL_PERIOD
    if since > until or until - since > _LONGEST_PERIOD:
        raise Invalid("invalid", "since: must be before `until` and today, by two years at most")
    return reports.usage(request.services, since.isoformat(), until.isoformat())


@api.route("GET", "/config")
def get_config(request: ApiRequest) -> replies.ConfigSummary:
    """The deployed types, with their fields, languages and models."""
    return reports.configuration(request.services)


def _results(outcomes: Mapping[int, Outcome]) -> list[replies.LineResult]:
    return [
        replies.LineResult(line=number, status=status_of(outcome), error=Error.of(outcome))
        if isinstance(outcome, GlosslineError)
        else replies.LineResult(line=number, status=200, record=Receipt.model_validate(outcome))
        for number, outcome in outcomes.items()
    ]
