"""What the editors' and operators' routes answer. The OpenAPI document is generated from these."""

from typing import Any

from pydantic import Field

from glossline.contracts.events import Failure
from glossline.contracts.record_replies import (
    DoubtView,
    Error,
    FindingView,
    Receipt,
    RecordView,
    Reply,
)
from glossline.contracts.spending_replies import BudgetCost, BudgetView


class Corrected(RecordView):
    warnings: list[DoubtView] = Field(default_factory=list)
    """What the checks of meaning doubt in the editor's value. They do not stop it."""


class Page(Reply):
    cursor: str | None
    """Pass it back for the next page. Null at the end; a page may be empty before that."""


class RecordPage(Page):
    records: list[RecordView]
    looked_at: int | None = None
    """How many records this request read, matching or not."""


class FailureView(Failure, Reply):
    type: str | None
    id: str | None
    service: str | None
    at: str
    model: str | None
    findings: list[FindingView]
    candidate: str | None
    """The rejected answer, or the refused save, cut to a few thousand characters."""
    correlation_id: str | None
    remedy: str | None = None
    """If a retry cannot help, who must change what."""


class FailurePage(Page):
    failures: list[FailureView]


class Estimate(Reply):
    records: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """Null when a model has no known price."""
    budgets: list[BudgetCost] = Field(default_factory=list)
    unread_files: int = 0
    """Files whose length is not known yet. Each is counted as two pages of text."""


class Reopened(Page):
    records: int
    estimate: Estimate | None = None
    backfill: str | None = None
    """Of a reprocess, the id to pause or cancel it by."""


class NotRetried(Reply):
    code: str
    remedy: str
    failures: int


class Retried(Reopened):
    not_retried: list[NotRetried] = Field(default_factory=list)
    """The matching failures that a retry cannot fix."""


class Reannounced(Page):
    records: int
    events: int


class Redriven(Page):
    messages: int


class LineResult(Reply):
    line: int
    status: int
    """What a PUT of this line would have answered. Send the line again after a 503."""
    record: Receipt | None = None
    error: Error | None = None


class Imported(Reply):
    lines: list[LineResult]
    started_at: float | None = None
    """Pass it back with every later or repeated request of this import."""
    backfill: str | None = None
    """The id to pause or cancel it by."""
    estimate: Estimate | None = None


class LaneStatus(Reply):
    records: int
    oldest_seconds: float | None


class StackStatus(Reply):
    types: dict[str, dict[str, int]]
    """For each configured type, its records by status."""
    backlog: dict[str, LaneStatus]
    failures: int
    queues: dict[str, int]
    dead_letters: dict[str, int]
    paused: str | None
    """The budgets that stop somebody's work."""
    budgets: list[BudgetView] = Field(default_factory=list)


class UsageRow(Reply):
    day: str
    type: str
    service: str | None = None
    """Null for `doctor`'s calls, and for those counted before version 0.2."""
    task: str
    model: str
    calls: int
    repairs: int
    estimated_calls: int = 0
    """Calls whose tokens are an estimate: they timed out, or the provider reported none."""
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost_usd: float | None


class QualityRow(Reply):
    """What proofreading found."""

    type: str
    language: str | None
    """Null for extracted values."""
    model: str
    """The model that wrote the values."""
    read: int
    doubted: int
    changed: int = 0
    """The values that were replaced after an objection."""
    share: float
    """Of the values that were proofread, the share that was doubted."""


class UsageReport(Reply):
    rows: list[UsageRow]
    quality: list[QualityRow] = Field(default_factory=list)
    cost_usd: float
    """Of the models with a known price."""
    saved_calls: dict[str, int]
    paused: str | None
    budgets: list[BudgetView] = Field(default_factory=list)


class Outline(Reply):
    """What an extracted value, or a part of one, takes."""

    types: list[str] = Field(default_factory=list)
    """The JSON types, apart from null. Empty if any will do."""
    choices: list[Any] = Field(default_factory=list)
    format: str | None = None
    properties: dict[str, "Outline"] | None = None
    """Of an object that lists them all."""
    always: list[str] = Field(default_factory=list)
    """The properties that are null, and not left out, when they have no value."""
    items: "Outline | None" = None
    is_category: bool = False
    """It takes a category of a taxonomy, which `GET /categories/{type}` searches."""


class TypeSummary(Reply):
    translated: list[str]
    languages: list[str]
    sources: list[str]
    extracted: dict[str, list[str]]
    """Each schema field, with the JSON types that it takes."""
    string_formats: dict[str, str] = Field(default_factory=dict)
    """Each schema field that takes only text of one `format`, such as `date`."""
    item_types: dict[str, list[str]] = Field(default_factory=dict)
    """Each schema field that takes only lists, with the JSON types of their items."""
    choices: dict[str, list[Any]] = Field(default_factory=dict)
    """Each schema field that has an `enum`, or whose items have one, with its values."""
    outlines: dict[str, Outline] = Field(default_factory=dict)
    """Each schema field, with its parts."""
    labels: list[str]
    """The other fields that the configuration names."""
    formats: dict[str, str]
    models: dict[str, str]
    """The model for each kind of call."""


class ConfigSummary(Reply):
    version: str = "0.1.0"
    """The release of Glossline that the stack runs. The first one did not say."""
    default_language: str
    binds_services: bool = False
    """Whether any service is bound. False for a caller who may not see everything."""
    editor_groups: list[str] = Field(default_factory=list)
    """The groups that may use the hosted page. Empty for a caller who may not see everything."""
    types: dict[str, TypeSummary]


class Check(Reply):
    name: str
    ok: bool
    detail: str
    """What was found; for a failed check, the remedy."""


class Diagnosis(Page):
    checks: list[Check]
