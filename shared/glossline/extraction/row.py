"""What goes into an extraction, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glossline.extraction.schema import Fix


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


@dataclass(frozen=True, slots=True)
class Extracted:
    value: Any
    model: str | None
    """None for a rule's value."""
    notes: dict[str, Any]
    """For provenance: `evidence`, `reason` or `rule`."""


@dataclass(frozen=True, slots=True)
class Row:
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
