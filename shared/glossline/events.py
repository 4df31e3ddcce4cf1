"""Everything that crosses the bus. The published JSON Schemas are generated from these models."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from glossline import limits
from glossline.config.base import LanguageTag

SOURCE = "glossline"

# Names travel in keys, paths, logs and SQS messages, none of which take control characters.
_PRINTABLE = r"^[^\x00-\x1f\x7f\uFFFE\uFFFF]+$"
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARACTERS, pattern=_PRINTABLE)]
CellName = Annotated[
    str, Field(min_length=1, max_length=limits.LEAF_NAME_CHARACTERS, pattern=_PRINTABLE)
]
"""A field, or a leaf such as `steps[0]`."""
RecordId = Annotated[
    str,
    Field(min_length=1, max_length=limits.ID_CHARACTERS, pattern=_PRINTABLE),
    BeforeValidator(
        lambda value: str(value) if type(value) is int else value, json_schema_input_type=str | int
    ),
]
SourceVersion = Annotated[int, Field(ge=0, lt=2**63, strict=True)]


def _iso_moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("must be an ISO date or time, such as 2027-03-14T09:00:00Z") from None
    return moment.isoformat() if len(text) > len("2027-03-14") else moment.date().isoformat()


IsoMoment = Annotated[str, Field(max_length=64), AfterValidator(_iso_moment)]


class Contract(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Instruction(Contract):
    """What an upstream service tells us about one record."""

    model_config = ConfigDict(extra="forbid")

    type: Name
    id: RecordId
    service: Name | None = None
    """The service that owns the record."""
    source_version: SourceVersion | None = None
    """The upstream version. A lower one than we hold is ignored."""
    correlation_id: Name | None = None
    """Follows this change through logs and events. The default is the event or request id."""


class RecordSubmitted(Instruction):
    """A save: a full snapshot of the caller's fields."""

    fields: dict[Name, Any] = Field(max_length=limits.FIELDS)
    """A translated field is a string, or a map from language to string; blank means "fill"."""
    base_language: LanguageTag | None = None
    force_update: bool = Field(default=False, strict=True)
    """Translate again, replacing the caller's own translations but never an editor's."""
    languages: list[LanguageTag] | None = Field(default=None, max_length=limits.LANGUAGES)
    """Target languages, in place of the configured ones."""
    context: dict[Name, Annotated[str, Field(max_length=limits.CONTEXT_CHARACTERS)]] | None = None
    """For each translated field, a note to the translator, in place of the configured one."""
    written_at: IsoMoment | None = None
    """The date or time that "tomorrow" and "last Friday" in the text count from."""
    provenance: dict[str, Any] | None = None
    """Of a record that was read or exported. A first save drops stale and mock values by it."""


class RecordDeleted(Instruction):
    """Erase a record. It is ordered among saves by `source_version`."""


class Event(Contract):
    """An event that Glossline publishes. Its class name is its detail type."""

    def detail(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class About(Event):
    service: str | None
    type: str
    id: str
    correlation_id: str | None = None


class WorkRequested(About):
    """A hint that a record has open work. The worker asks the record what that work is."""

    lane: Literal["live", "bulk"] = "live"
    fields: list[str]
    languages: list[str]


class TranslationRequested(WorkRequested):
    """Internal: a record has cells to translate."""


class ExtractionRequested(WorkRequested):
    """Internal: a record has fields to extract."""


class RecordEvent(About):
    version: int
    """Of the record. Compare it for each cell, because events arrive twice and out of order."""
    source_version: int | None


class StoredDoubt(Contract):
    code: str
    message: str


class LeafPlace(Contract):
    """Where a text is inside a nested field, in terms that survive a reordering of its lists."""

    id: str
    """From its item's key or its text, never its position. Keep each cell's version under this."""
    pattern: str
    """Its entry in `translate.fields`."""
    path: list[str | dict[str, Any]]
    """Keys, and for a list `{"index": 1}`, with the item's `key`, or members `like` the item's."""
    source_language: str
    source: Any = None
    """Its source text, where a list on the path has no key."""
    occurrence: int
    """How many leaves with the same keys and source come before it."""


class PatchEntry(Contract):
    field: str
    """For a leaf, its place at this version, such as `steps[0]`."""
    leaf: LeafPlace | None = None
    language: str | None
    value: Any
    """Null when the value is gone, or the text does not give it."""
    replaces: Any
    """What the cell held before, where that is known and fits in the event."""
    source_hash: str
    owner: Literal["editor", "caller", "rule", "model"] | None = None
    """Whose the value is. Absent when the value is gone."""
    model: str | None = None
    stale: bool = False
    """The source has changed since the value was written."""
    doubts: list[StoredDoubt] = Field(default_factory=list)
    """Why the checks think that the value may be wrong."""
    overrides: Any = None
    """The caller's own value, when a correction or `force_update` outranks it."""
    fetch: bool = False
    """No event can carry the value, for its size or a huge integer: read the record."""


class Patched(RecordEvent):
    patch: list[PatchEntry]


class TranslationCompleted(Patched):
    """Translations to apply."""


class ExtractionCompleted(Patched):
    """Extracted fields to apply."""


class RecordCorrected(Patched):
    """An editor corrected or released these cells."""


class Failure(Contract):
    task: str
    code: str
    retryable: bool
    message: str
    field: str | None = None
    language: str | None = None


class Failed(RecordEvent):
    failures: list[Failure]


class TranslationFailed(Failed):
    """These translations stay unfilled until the source changes, or a retry."""


class ExtractionFailed(Failed):
    """Nothing was extracted, and nothing will be until the source changes, or a retry."""


class RecordSkipped(RecordEvent):
    """A task was left undone on purpose."""

    task: str
    code: str
    reason: str


class RecordErased(RecordEvent):
    """The record is gone. Drop every cell with a lower version."""


class RecordRejected(Event):
    """A save or a delete that came by event or by file was refused."""

    service: str | None
    type: str | None
    id: str | None
    correlation_id: str
    code: str
    message: str
