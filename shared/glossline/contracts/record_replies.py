"""What the API answers about one record, and its error shape.

These stand apart from `replies.py` so that the save function loads only the models that it uses.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from glossline.contracts.events import Contract, Failure, RecordStatus
from glossline.errors import GlosslineError
from glossline.text.paths import path_of, put_at, value_at


class Reply(Contract):
    """A reply keeps keys that it does not know, so that a client can read a newer stack."""

    model_config = ConfigDict(extra="allow")

    def as_json(self) -> dict[str, Any]:
        """The reply as it travels. An optional key that was never set is left out."""
        return self.model_dump(exclude_unset=True)


class FindingView(Reply):
    code: str
    message: str
    field: str | None = None


class Error(Reply):
    code: str
    message: str
    findings: list[FindingView] = Field(default_factory=list)

    @classmethod
    def of(cls, error: GlosslineError) -> "Error":
        findings = [FindingView(**asdict(finding)) for finding in error.findings]
        return cls(code=error.code, message=error.message, findings=findings)


class ErrorReply(Reply):
    error: Error


class Receipt(Reply):
    type: str
    id: str
    version: int
    status: RecordStatus


class DoubtView(Reply):
    code: str
    message: str


class Evidence(Reply):
    """A quote, with its offsets in the text of `field` as the model read it."""

    field: str
    start: int
    end: int
    quote: str
    file: int | None = None
    """If the field holds a list of files: which of them, from 0."""
    page: int | None = None
    """In a file, from 1."""
    box: list[float] | None = None
    """Left, top, right and bottom, as shares of the displayed page from its top left."""


class Approved(Reply):
    by: str
    at: str
    doubts: list[DoubtView] = Field(default_factory=list)
    """Those that the approval cleared."""


class Provenance(Reply):
    """Where a cell's value came from. Keys that do not apply are left out."""

    owner: Literal["editor", "caller", "rule", "model"]
    model: str | None = None
    at: str | None = None
    """When a machine made the value."""
    config: str | None = None
    """A digest of what shaped a machine's value: the model, prompt, schema, terms and limits."""
    by: str | None = None
    """The editor."""
    stale: bool = False
    """The source has changed since the value was written."""
    overrides: Any = None
    """The caller's own value, where a correction or `force_update` outranks it."""
    overrides_stale: bool = False
    """That value was saved for an earlier source."""
    rule: str | None = None
    evidence: Evidence | None = None
    evidence_at: dict[str, Evidence] = Field(default_factory=dict)
    """For the parts of a nested value, by path: `items[3].price`."""
    transcribed_by: str | None = None
    """The value comes, or may come, from a page whose text is this model's reading of a picture."""
    unread: list[str] = Field(default_factory=list)
    """The attachments of an e-mail that the model did not see, because of their kind."""
    reason: str | None = None
    """Why a value was withdrawn or changed."""
    candidate: Any = None
    """The model's other value: one that it withdrew, or that the second reading objected to."""
    doubts: list[DoubtView] = Field(default_factory=list)
    """Why the value may be wrong."""
    approved: Approved | None = None
    """A person accepted the value for this source. It is then neither doubted nor stale."""
    digest: str | None = None
    """In a record, of a value that is not the caller's. A save tells by it what was edited."""
    source_hash: str | None = None
    """With `digest`: a hash of the source that the value was written or approved for."""

    def quotes(self, field: str) -> dict[str, Evidence]:
        """All the evidence, by the path that it supports."""
        of_whole_value = {field: self.evidence} if self.evidence else {}
        return of_whole_value | self.evidence_at


class Skip(Reply):
    task: str
    code: str
    reason: str


class Waiting(Reply):
    task: str
    kind: Literal["wait", "retry", "alert"]
    code: str
    message: str


class SetAside(Reply):
    """A correction whose item or source has gone. `field` is where that last was."""

    id: str
    """Releases it: `DELETE /corrections/{type}/{id}?set_aside=ID`."""
    field: str
    language: str | None
    source: Any
    """The text that its item last had. Null for a top-level field."""
    value: Any
    by: str | None
    path: list[str | dict[str, Any]] | None = None
    """For a leaf, as in a patch."""
    source_hash: str | None = None
    twin: str | None = None
    """If other items had the same text, a digest of the members that told this one apart."""


class Plain(Reply):
    language: str
    untranslated: list[str]
    """These have no text in the language, so they show their source."""


class CellView(NamedTuple):
    field: str
    language: str | None
    value: Any
    provenance: Provenance | None
    """None for what only the caller writes: a source text or a plain field."""


class RecordView(Receipt):
    service: str | None
    source_version: int | str | None
    base_language: str
    """`auto` until it has been detected."""
    detected_by: str | None = None
    """Under `auto`, what gave the base language: `map`, `detector`, or a model's id."""
    fields: dict[str, Any]
    """A translated field or leaf is a map from language to text, unless the read was `plain`."""
    provenance: dict[str, Provenance | dict[str, Provenance]]
    """For each extracted field, and by language for each translated field."""
    failures: list[Failure]
    languages: list[str] | None = None
    context: dict[str, str] | None = None
    glossary: dict[str, dict[str, str]] | None = None
    do_not_translate: list[str] | None = None
    written_at: str | None = None
    leaves: list[str] = Field(default_factory=list)
    """The names of the translated texts inside nested fields, such as `steps[0]`."""
    set_aside: list[SetAside] = Field(default_factory=list)
    plain: Plain | None = None
    skipped: list[Skip] = Field(default_factory=list)
    waiting: list[Waiting] = Field(default_factory=list)
    """Why a pending record is still pending."""
    omitted_languages: list[str] = Field(default_factory=list)
    """These did not fit in the reply. Read the record again with `?language=`."""

    @cached_property
    def by_name(self) -> dict[str, Any]:
        """Values by name. A nested field gives way to its translated texts, such as `steps[0]`."""
        paths = {name: path_of(name) for name in self.leaves}
        nested = {path[0] for path in paths.values()}
        return {
            **{name: value for name, value in self.fields.items() if name not in nested},
            **{name: value_at(self.fields, path) for name, path in paths.items()},
        }

    def translations(self, field: str) -> dict[str, Provenance]:
        """The provenance of each filled language. Empty for a field that is not translated."""
        provenance = self.provenance.get(field)
        return provenance if isinstance(provenance, dict) else {}

    def extraction(self, field: str) -> Provenance | None:
        """The provenance of an extracted field that is filled."""
        provenance = self.provenance.get(field)
        if isinstance(provenance, dict):  # Only an extracted text has an owner in this language.
            return provenance.get(self.base_language)
        return provenance

    def cells(self) -> Iterator[CellView]:
        """Each value with its provenance. An extracted object or list is one cell.

        Each translation of a text inside it is a cell too.
        """
        holders = dict.fromkeys(str(path_of(name)[0]) for name in self.leaves)
        extracted = [field for field in holders if self.extraction(field)]
        for field in extracted:
            yield CellView(field, None, self._without_translations(field), self.extraction(field))
        leaves = set(self.leaves)
        for field, value in self.by_name.items():
            filled = self.translations(field)
            # A text inside an extracted field: its source is in that field's cell, given above.
            if field in leaves and path_of(field)[0] in extracted:
                if not self.plain:
                    yield from (CellView(field, tag, value[tag], filled[tag]) for tag in filled)
            elif filled and not self.plain:
                yield from (CellView(field, tag, value[tag], filled.get(tag)) for tag in value)
            else:
                yield CellView(field, None, value, self.extraction(field))

    def _without_translations(self, field: str) -> Any:
        """A copy of a nested field, with each map of languages replaced by its base text."""
        fields = {field: deepcopy(self.fields[field])}
        for path in map(path_of, self.leaves):
            if path[0] == field and not self.plain:
                put_at(fields, path, value_at(fields, path).get(self.base_language))
        return fields[field]

    def doubted_cells(self) -> list[CellView]:
        return [cell for cell in self.cells() if cell.provenance and cell.provenance.doubts]
