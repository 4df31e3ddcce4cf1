"""What goes into an extraction, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.documents.reading import Reading
from glossline.errors import Finding
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.schema import Fix
from glossline.text.json_values import Path


def is_empty(value: Any) -> bool:
    """Whether a value says nothing. Zero and false say something."""
    return value in (None, [], {})


@dataclass(frozen=True, slots=True)
class Corrected:
    """Another record, which people corrected."""

    sources: Mapping[str, Any]
    """The fields that it is extracted from. A field of files is given as their text."""
    language: str
    right: Mapping[str, Any]
    """By field, the editors' values."""
    wrong: Mapping[str, Any]
    """By field, the machine's values that those replaced, where there were any."""


@dataclass(frozen=True, slots=True)
class Lessons:
    """What the model is told about corrected records."""

    prompt: str = ""
    shown: Sequence[TextIndex] = ()
    """For each of those records, the text and the values that the prompt holds."""


@dataclass(frozen=True, slots=True)
class Subject:
    """A record, as extraction sees it."""

    fields: Mapping[str, Any]
    """The caller's values."""
    language: str
    known: Mapping[str, Any]
    """Schema fields that are settled already. Null is a value."""
    written_at: str | None = None
    """The ISO date or time that "tomorrow" and "last Friday" count from."""
    doubts: tuple[Doubt, ...] = ()
    """About the text itself, and so about every value that a model reads from it."""
    is_language_assumed: bool = False
    """Whether `language` may be no more than the configuration's default."""
    readings: Mapping[str, Sequence[Reading]] = field(default_factory=dict)
    """For each field of the format `file`, what was read from each of its files."""
    corrected: Sequence[Corrected] = ()
    """Under `learn`, the records to learn from, the most similar first."""
    translated: tuple[str, ...] = ()
    """The paths of the extracted texts that are then translated from `language`."""


@dataclass(frozen=True, slots=True)
class Offer:
    """A model's value for one top-level field, with what the checks said about it."""

    value: Any
    model: str
    notes: Mapping[str, Any]
    findings: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    fixes: tuple[Fix, ...] = ()
    from_listing: bool = False
    """It was read from an excerpt that lists many items, such as the rows of a table."""
    unfound: Mapping[Finding, Path] = field(default_factory=dict)
    """The findings that a quote could lift, each with the path of its value."""
    if_refuted: "Offer | None" = None
    """For a value that rests on a quote alone: what takes its place if the reader objects."""

    @property
    def remarks(self) -> tuple[Finding | Doubt, ...]:
        return (*self.findings, *self.doubts)

    def remarked(self, *remarks: Finding | Doubt) -> Self:
        """The offer with these findings and doubts added."""
        verdict = Verdict.of((*self.remarks, *remarks))
        return replace(self, findings=verdict.findings, doubts=verdict.doubts)


@dataclass(frozen=True, slots=True)
class Extracted:
    value: Any
    model: str | None
    """None for a rule's value."""
    notes: dict[str, Any]
    """For provenance: `evidence`, `evidence_at`, `doubts`, `reason`, `candidate` or `rule`."""


@dataclass(frozen=True, slots=True)
class ExtractedRow:
    """A checked value for every schema field that was not known."""

    values: dict[str, Extracted]
    fixes: tuple[Fix, ...] = ()
    disagreements: tuple[str, ...] = ()
    """Known or ruled fields for which the model gave another value."""
    repaired: bool = False
    calls_saved: int = 0
    """Parts of the schema that needed no call."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """The prefilter's verdict that a record does not deserve extraction."""

    reason: str
    model: str
