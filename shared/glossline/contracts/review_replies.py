"""What the reviewers' routes answer."""

from typing import Any, Literal

from pydantic import Field

from glossline.contracts.record_replies import DoubtView, Error, Provenance, Reply, SetAside
from glossline.contracts.replies import Outline, Page

State = Literal["unreviewed", "approved", "corrected", "supplied", "failed", "pending"]
IN_AUDIT = "audit-"
"""How `shown.source` starts in the audit queue, by which a decision is known to be an auditor's."""


class Unfinished(Reply):
    """A long text whose translation failed, as far as it got."""

    text: str
    """An open segment stands in it as the model's refused answer, or else as its source."""
    open_segments: list[str]
    """The sources of the segments that have no accepted translation."""


class ShownView(Reply):
    """Names what an editor is shown. Send it back unchanged with a decision."""

    item: str | None
    """A leaf's id, by which it is found if its list has moved. Null for a top-level field."""
    source: str
    value: str


class PastValue(Reply):
    """A value that an editor gave. To put it back, correct the cell with it."""

    change: int
    value: Any
    by: str | None
    at: str | None
    """Null for a correction that is older than the history."""
    via: str | None
    stale: bool
    """It was written for another source than today's."""
    current: bool
    """It is the cell's correction now."""


class LastChange(Reply):
    change: int
    action: str
    by: str | None
    at: str | None
    via: str | None


class History(Reply):
    field: str
    language: str | None
    values: list[PastValue]
    """Newest first."""


class Purged(Reply):
    cells: int
    """How many cells had a history."""


class ReviewCell(Reply):
    id: str
    field: str
    language: str | None
    """Null for an extracted field."""
    service: str | None = None
    version: int
    """The record's."""
    shown: ShownView
    base_language: str
    sources: dict[str, Any]
    """By field, what the value was made from. Rich text comes as tagged text, as `value` does."""
    context: str | None
    """The note to the translator."""
    max_length: int | None
    value: Any
    state: State
    """`unreviewed` is a machine's value, or a person's stale one. `supplied` is the caller's."""
    provenance: Provenance | None
    """Null while there is no value."""
    reasons: list[DoubtView]
    """Why to look at it: its doubts, `stale`, or its failure."""
    candidate: Any = None
    """For a failure, what the model wrote. Of a long text it may be only the segment at fault."""
    draft: Unfinished | None = None
    """In the queue, for a failed text of several segments."""
    tags: dict[str, str] | None = None
    """For rich text, what each tag stands for: `{"g1": "bold"}`."""
    remedy: str | None
    """For a failure that a retry cannot fix, who must change what."""
    history: list[PastValue] = Field(default_factory=list)
    """The last values that editors gave, newest first."""
    last_change: LastChange | None = None
    """The latest decision that has not been undone."""
    set_aside: list[SetAside] = Field(default_factory=list)
    """With the doubt `set_aside`: corrections that may be for this item's earlier text."""
    path: str | None = None
    """For a category, its path in the taxonomy."""
    outline: Outline | None = None
    """For attributes, what they take under the record's category."""

    @property
    def is_audit(self) -> bool:
        """Whether the cell comes from the audit queue, and so without its doubts."""
        return self.shown.source.startswith(IN_AUDIT)

    def decision(self, action: str, **value: Any) -> dict[str, Any]:
        """For `Client.review`: `cell.decision("approve")`, `cell.decision("correct", value=5)`."""
        seen = self.model_dump(include={"id", "field", "language", "version", "shown"})
        return {**seen, "action": action, **value}


class ReviewPage(Page):
    cells: list[ReviewCell]
    looked_at: int
    """How many records this request read."""
    looked_through: str | None
    """The last id that it read, if it stopped before the page was full. The cursor goes on."""


class CategoryView(Reply):
    value: str
    """What a record stores: the category's id, or its path if it has none."""
    path: str


class CategoryList(Reply):
    categories: list[CategoryView]
    """The best matches."""
    total: int
    """How many categories match."""


class ReviewOutcome(Reply):
    status: int
    """What a request of its own would have answered. Send the decision again after a 503."""
    error: Error | None = None
    warnings: list[DoubtView] = Field(default_factory=list)
    change: int | None = None
    """The number by which `undo` reverses it. Null if the decision changed nothing."""
    cell: ReviewCell | None = None
    """As it is now, or would be after a dry run. Null if it is gone, or the reply is full."""


class Reviewed(Reply):
    outcomes: list[ReviewOutcome]
    """In the order of the decisions."""


class Counts(Reply):
    """Cells in each state. `doubted` and `stale` count some of them again."""

    unreviewed: int
    approved: int
    corrected: int
    supplied: int
    failed: int
    pending: int
    doubted: int
    stale: int


class Progress(Page):
    """With a cursor, the counts cover only these `records`, which are the next in order of id."""

    records: int
    languages: dict[str, Counts]
    extracted: Counts | None
