"""What a record's text states. Each kind of fact is read once, on first use."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class TextIndex:
    texts: Mapping[str, str]
    """The readable text of each source field."""
    languages: tuple[str, ...]
    """The record's language, then the configured locale if there is one."""
    written_at: date | None = None
    """The day, or as a `datetime` the moment, that "tomorrow" counts from."""
