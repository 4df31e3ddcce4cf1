"""Everything that crosses the bus. The published JSON Schemas are generated from these models."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
)

from glossline import limits
from glossline.config.base import BaseLanguage, LanguageTag
from glossline.text.versions import Version, read_version

SOURCE = "glossline"

# Names travel in keys, paths, logs and SQS messages, none of which take control characters.
_PRINTABLE = r"^[^\x00-\x1f\x7f\uFFFE\uFFFF]+$"
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARACTERS, pattern=_PRINTABLE)]
CellName = Annotated[
    str, Field(min_length=1, max_length=limits.LEAF_NAME_CHARACTERS, pattern=_PRINTABLE)
]
"""A field, or a leaf such as `steps[0]`."""
# An integer id is taken as its digits.
RecordId = Annotated[
    str,
    Field(min_length=1, max_length=limits.ID_CHARACTERS, pattern=_PRINTABLE),
    BeforeValidator(
        lambda value: str(value) if type(value) is int else value, json_schema_input_type=str | int
    ),
]
SourceVersion = Annotated[Version, PlainValidator(read_version, json_schema_input_type=float | str)]
Term = Annotated[str, Field(max_length=limits.TERM_CHARACTERS, pattern=r"\S")]
RecordStatus = Literal["pending", "done", "skipped", "failed", "deleted"]


def _iso_moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("must be an ISO date or time, such as 2027-03-14T09:00:00Z") from None
    has_time = len(text) > len("2027-03-14")
    return moment.isoformat() if has_time else moment.date().isoformat()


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
    """The upstream version: a whole number, its digits, or an ISO time. A lower one is ignored."""
    correlation_id: Name | None = None
    """Follows this change through logs and events. The default is the event or request id."""


class RecordSubmitted(Instruction):
    """A save: all of the caller's fields, unless it is `partial`."""

    fields: dict[Name, Any] = Field(max_length=limits.FIELDS)
    """A translated field is a string, or a map from language to string; blank means "fill"."""
    partial: StrictBool = False
    """Fields, languages and keys that are left out stay as they are. Null withdraws one."""
    base_language: BaseLanguage | None = None
    """`auto` detects it."""
    force_update: StrictBool | Annotated[list[CellName], Field(max_length=limits.FIELDS)] = False
    """Redo every translation, or these fields. It replaces a caller's values, never an editor's."""
    languages: list[LanguageTag] | None = Field(default=None, max_length=limits.LANGUAGES)
    """Target languages, in place of the configured ones."""
    context: dict[Name, Annotated[str, Field(max_length=limits.CONTEXT_CHARACTERS)]] | None = None
    """For each translated field, a note to the translator, in place of the configured one."""
    glossary: dict[Term, dict[LanguageTag, Term]] | None = Field(
        default=None, max_length=limits.TERMS
    )
    """For each source term, its translation in each language. Added to the type's."""
    do_not_translate: list[Term] | None = Field(default=None, max_length=limits.TERMS)
    """Added to the type's."""
    written_at: IsoMoment | None = None
    """The date or time that "tomorrow" and "last Friday" in the text count from."""
    provenance: dict[str, Any] | None = None
    """Of a record that was read or exported. By it, a machine's value stays a machine's."""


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

    lane: Literal["live", "bulk", "files"] = "live"
    """`files` is for any extraction from a record that names files."""
    group: str = "-"
    """A digest of the service, whose name SQS might refuse. The queues are fair among groups."""
    fields: list[str]
    languages: list[str]


class TranslationRequested(WorkRequested):
    """Internal: a record has cells to translate."""


class ExtractionRequested(WorkRequested):
    """Internal: a record has fields to extract."""


class RecordEvent(About):
    version: int
    """Of the record. Compare it for each cell, because events arrive twice and out of order."""
    source_version: Version | None
    status: RecordStatus
    """The record's, at this version."""
    base_language: str | None
    """Null until it has been detected, and after a delete."""
    cells: dict[str, dict[str, int]] | None = None
    """The version of each cell's last patch, by field (or leaf id), then language (or "").

    One event of each finished version has it. The record is ready when that is its newest version,
    `status` is `done`, and these patches have arrived.
    """


class StoredDoubt(Contract):
    code: str
    message: str


class TwinPlace(Contract):
    """Which of several leaves that nothing but their order tells apart."""

    number: int
    of: int


class LeafPlace(Contract):
    """Where a text is inside a nested field, in terms that survive a reordering of its lists."""

    id: str
    """It stays the same wherever the item moves. Keep each cell's version under this."""
    pattern: str
    """Its entry in `translate.fields`."""
    path: list[str | dict[str, Any]]
    """Keys, and for a list `{"index": 1}`, with the item's `key`, or members `like` the item's."""
    source_language: str
    source: Any = None
    """Its source text, where a list on the path has no key."""
    source_digest: str | None = None
    """Otherwise the digest of its source text, as in an entry's `sources`."""
    occurrence: int
    """How many leaves with the same keys and source come before it."""
    twin: TwinPlace | None = None
    """Null unless several leaves have these keys, this source and these members."""
    removed: bool = False
    """The item has gone. `path` is where it last was."""


class ExtractedTexts(Contract):
    """An extracted field that holds translated texts. Its own entry's `value` has only sources."""

    translated: dict[str, str | None]
    """Its entries in `translate.fields`, each with the `key` of its lists' items."""
    version: int
    """Of the field's own last patch, or 0. Apply a translation only after that patch."""


class PatchEntry(Contract):
    field: str
    """For a leaf, its place at this version, such as `steps[0]`."""
    leaf: LeafPlace | None = None
    extracted: ExtractedTexts | None = None
    language: str | None
    value: Any
    """Null when the value is gone, or the text does not give it."""
    replaces: Any
    """What the cell held before, where that is known and fits in the event."""
    source_hash: str
    sources: dict[str, str] = Field(default_factory=dict)
    """For a top-level field, the texts that the cell is made from at this version, by field.

    Each is the first 16 hex digits of the SHA-256 of the text, trimmed and in NFC, or "" if blank.
    """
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


class RecordStatusChanged(RecordEvent):
    """The status changed, or a save brought new content, and no other event says so.

    Content is source text, and translated or extracted values. Any other save sends nothing, and
    leaves the record as ready as it was. Nothing is sent for a new record that is pending.
    """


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
