"""The reviewers' routes, served by the operate function: the queue, decisions and progress."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import Field, WrapValidator, model_validator

from glossline import limits
from glossline.config.base import LanguageTag
from glossline.contracts.events import CellName, Name, RecordId
from glossline.contracts.record_replies import DoubtView, Error, RecordView
from glossline.contracts.replies import Corrected
from glossline.contracts.review_replies import (
    IN_AUDIT,
    CategoryList,
    History,
    Progress,
    Purged,
    Reviewed,
    ReviewOutcome,
    ReviewPage,
)
from glossline.entry.http import Api, ApiRequest, Parameters, from_cursor, status_of, to_cursor
from glossline.entry.parameters import CellFilters, Paged
from glossline.errors import Invalid
from glossline.pipeline.operations import categories, corrections, queries, review
from glossline.pipeline.operations.audit_queue import AuditPage, for_auditor
from glossline.pipeline.operations.corrections import Edit
from glossline.pipeline.operations.filters import Filter
from glossline.records.cells import EMPTY, Action
from glossline.records.record import Key
from glossline.records.review.deciding import Seen, Shown, cell_meant
from glossline.records.review.reviewing import EXTRACTED, CellState, group_of, state_of
from glossline.text.values import json_size

api = Api()

# A `QueuePosition` as a cursor holds it: urgent, after, within, first_cell.
_QUEUE_CURSOR = tuple[bool, RecordId | None, RecordId | None, Annotated[int, Field(ge=0, le=10**6)]]


def _or_all(language: Any, check: Callable[[Any], str]) -> str:
    """Check a language tag, but let `*` through, which stands for every language."""
    return "*" if language == "*" else check(language)


class QueueQuery(CellFilters):
    language: Annotated[LanguageTag, WrapValidator(_or_all)] | None = None
    """Left out, the queue is of the extracted fields. `*` is those and every language."""
    field: CellName | None = None
    state: CellState | None = None
    audit: bool = False
    """The values that were drawn for an audit, in a random order and without their doubts."""
    limit: int = Field(default=50, ge=1, le=200)
    """The most cells in this page."""


Digest = Annotated[str, Field(max_length=64)]


class ShownCell(Parameters):
    item: Digest | None = None
    source: Digest
    value: Digest


class NamedCell(Parameters):
    field: CellName
    language: LanguageTag | None = None


class SeenCell(NamedCell):
    shown: ShownCell | None = None
    """As the queue gave it. The decision is refused if the source or the value is another now."""
    version: int | None = Field(default=None, ge=1)
    """Without `shown`: the record's version that was read. Refused if the cell changed since."""

    @model_validator(mode="after")
    def _says_what_was_seen(self) -> Self:
        if self.shown is None and self.version is None:
            raise ValueError("`shown` or `version` is required")
        return self

    @property
    def seen(self) -> Seen:
        """What the editor was looking at: the cell's digests, or else the record's version."""
        if shown := self.shown:
            return Shown(shown.item, shown.source.removeprefix(IN_AUDIT), shown.value)
        return self.version or 0

    @property
    def in_audit_queue(self) -> bool:
        """Whether the cell came from the audit queue, which puts `IN_AUDIT` before `source`."""
        return self.shown is not None and self.shown.source.startswith(IN_AUDIT)


class ReleaseQuery(Parameters):
    field: CellName | None = None
    language: LanguageTag | None = None
    version: int | None = Field(default=None, ge=1)
    """The record's version that was read."""
    set_aside: Digest | None = None
    """In place of the others, the id of a correction in the record's `set_aside`."""


class PurgeQuery(Parameters):
    field: CellName | None = None
    """Left out, the history of every cell is purged."""
    language: LanguageTag | None = None


class CategoryQuery(Parameters):
    field: CellName
    """A field under `classify`."""
    search: str | None = Field(default=None, max_length=500)
    """Words of the path, or an id. Left out, the top level is listed."""


class ByEditor(Parameters):
    editor: Name | None = None
    """Recorded beside the IAM principal, where one principal acts for many people."""
    dry_run: bool = False
    """Only check, and answer with what would be stored."""


class Correction(ByEditor, SeenCell):
    value: Any
    """Null is a valid correction."""


class Decision(SeenCell):
    id: RecordId
    action: Action
    value: Any = None
    """With `correct`, and only then. Null is a valid correction."""
    change: int | None = Field(default=None, ge=0)
    """With `undo`, and only then: the `change` in the outcome of the decision to reverse."""

    @model_validator(mode="after")
    def _value_goes_with_correct(self) -> Self:
        if ("value" in self.model_fields_set) != (self.action is Action.CORRECT):
            raise ValueError("`correct` needs a value, and no other action takes one")
        if (self.change is not None) != (self.action is Action.UNDO):
            raise ValueError("`undo` needs a change, and no other action takes one")
        return self


class Decisions(ByEditor):
    decisions: list[Decision] = Field(max_length=limits.DECISIONS)
    via: Name | None = None
    """A label that the history keeps with each change, such as the file that it came from."""


@api.route("GET", "/review/{type}", query=QueueQuery)
def get_queue(request: ApiRequest) -> ReviewPage:
    """Cells beside their sources, the doubted and stale ones first."""
    query = request.query(QueueQuery)
    conditions = query.model_dump(exclude={"cursor", "language", "limit", "audit"})
    chosen = Filter(group=None if query.language == "*" else group_of(query.language), **conditions)
    if query.audit:
        return _audit_page(request, query, chosen)
    place = from_cursor(query.cursor, _QUEUE_CURSOR)
    position = review.QueuePosition(*place) if place else review.QueuePosition()
    queue = review.QueuePage(request.services, request.path("type"), chosen, position)
    return ReviewPage(
        cells=queue.page(query.limit),
        cursor=to_cursor(queue.place),
        looked_at=queue.looked_at,
        looked_through=queue.looked_through,
    )


def _audit_page(request: ApiRequest, query: QueueQuery, chosen: Filter) -> ReviewPage:
    if query.doubted:
        raise Invalid("invalid", "doubted: an auditor is not told which values are doubted")
    after = from_cursor(query.cursor, Name)
    queue = AuditPage(request.services, request.deadline, request.path("type"), chosen, after)
    cells = queue.page(query.limit)
    return ReviewPage(
        cells=cells, cursor=to_cursor(queue.after), looked_at=queue.looked_at, looked_through=None
    )


@api.route("PUT", "/review/{type}", body=Decisions)
def review_cells(request: ApiRequest) -> Reviewed:
    """Approve or correct many cells, or take that back. Each decision has its own outcome."""
    body, type_name = request.body(Decisions), request.path("type")
    type_config = request.services.config.type(type_name)
    editor = request.caller.signature(body.editor)
    edits = [
        Edit(
            Key(type_name, decision.id),
            decision.field,
            decision.language,
            editor,
            decision.seen,
            decision.action,
            decision.value,
            change=decision.change or 0,
            via=body.via,
            in_audit_queue=decision.in_audit_queue,
        )
        for decision in body.decisions
    ]
    outcomes, reply_bytes = [], 0
    results = corrections.apply_all(request.services, edits, request.deadline, dry_run=body.dry_run)
    for edit, edited in zip(edits, results, strict=True):
        record, slot, error = edited.outcome, edited.slot, edited.error
        cell = None  # Stays None for a cell that has no review state.
        if slot and state_of(record.cells.get(slot, EMPTY)):
            cell = review.cell_view(record, slot, type_config)
            cell = for_auditor(cell) if edit.in_audit_queue else cell
            reply_bytes += json_size(cell.as_json())
        outcomes.append(
            ReviewOutcome(
                status=status_of(error) if error else 200,
                error=Error.of(error) if error else None,
                warnings=_warnings(edited),
                change=edited.change,
                # Once the reply is full, outcomes go without their cells.
                cell=cell if reply_bytes <= limits.REPLY_BYTES else None,
            )
        )
    return Reviewed(outcomes=outcomes)


@api.route("GET", "/progress/{type}", query=Paged)
def get_progress(request: ApiRequest) -> Progress:
    """For each language and for the extracted fields, how many cells are in each state."""
    after = from_cursor(request.query(Paged).cursor, RecordId)
    records, counts, after = review.progress(request.services, request.path("type"), after)
    extracted = counts.pop(EXTRACTED, None)
    return Progress(records=records, languages=counts, extracted=extracted, cursor=to_cursor(after))


@api.route("GET", "/categories/{type}", query=CategoryQuery)
def search_categories(request: ApiRequest) -> CategoryList:
    """The categories of a field's taxonomy that match a search."""
    query = request.query(CategoryQuery)
    return categories.search(request.services, request.path("type"), query.field, query.search)


@api.route("PUT", "/corrections/{type}/{id}", body=Correction)
def correct_cell(request: ApiRequest) -> Corrected:
    """Correct a cell. No model or caller replaces it until it is released."""
    body = request.body(Correction)
    editor = request.caller.signature(body.editor)
    edit = Edit(
        request.key,
        body.field,
        body.language,
        editor,
        body.seen,
        Action.CORRECT,
        body.value,
        in_audit_queue=body.in_audit_queue,
    )
    edited = corrections.apply_one(request.services, edit, dry_run=body.dry_run)
    view = queries.fitted_view(request.services.rights.visible_part(edited.stored))
    warnings = _warnings(edited)
    return Corrected.model_validate({**view, "warnings": warnings} if warnings else view)


@api.route("DELETE", "/corrections/{type}/{id}", query=ReleaseQuery)
def release_cell(request: ApiRequest) -> RecordView:
    """Take a correction away, or discard one that is set aside."""
    query = request.query(ReleaseQuery)
    if query.set_aside and not (query.field or query.language):
        record = corrections.release_set_aside(request.services, request.key, query.set_aside)
    elif query.field and query.version and not query.set_aside:
        editor = request.caller.signature()
        edit = Edit(request.key, query.field, query.language, editor, query.version, Action.RELEASE)
        record = corrections.apply_one(request.services, edit).stored
    else:
        raise Invalid("invalid", "give either `field` and `version`, or `set_aside`")
    return RecordView.model_validate(
        queries.fitted_view(request.services.rights.visible_part(record))
    )


@api.route("GET", "/history/{type}/{id}", query=NamedCell)
def get_history(request: ApiRequest) -> History:
    """The last values that editors gave a cell, with who and when."""
    query = request.query(NamedCell)
    record = queries.existing(request.services, request.key)
    slot = cell_meant(record, query.field, query.language)
    values = review.past_values(record, slot)
    return History(field=record.name(slot.field), language=slot.language, values=values)


@api.route("DELETE", "/history/{type}/{id}", query=PurgeQuery)
def purge_history(request: ApiRequest) -> Purged:
    """Forget the earlier values of a cell, or of all of a record's. Current corrections stay."""
    query = request.query(PurgeQuery)
    if query.language and not query.field:
        raise Invalid("invalid", "field: is required with a language")
    cells = corrections.purge_history(request.services, request.key, query.field, query.language)
    return Purged(cells=cells)


def _warnings(edited: corrections.Edited) -> list[DoubtView]:
    return [DoubtView(code=doubt.code, message=doubt.message) for doubt in edited.warnings]
