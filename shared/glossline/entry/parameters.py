"""The parameters that the operators' and the reviewers' routes share."""

from typing import Any

from pydantic import Field, field_validator
from pydantic_core import from_json

from glossline import limits
from glossline.contracts.events import Name, RecordId
from glossline.entry.http import Parameters


class Paged(Parameters):
    cursor: str | None = None


class CellFilters(Paged):
    ids: tuple[RecordId, ...] | None = Field(default=None, max_length=limits.FILTER_IDS)
    """In a query: with commas between them, or as a JSON list."""
    service: Name | None = None
    """The record is this service's."""
    stale: bool = False
    """The source has changed since the value was written."""
    doubted: bool = False
    """The value was stored with a doubt."""
    search: str | None = Field(default=None, min_length=1, max_length=limits.CONTEXT_CHARACTERS)
    """Each word or "quoted phrase" is in the cell's source, its value or the id, in any case."""

    @field_validator("search")
    @classmethod
    def _has_a_word(cls, search: str | None) -> str | None:
        """Refuse a blank search, which would widen a `reprocess` to everything."""
        if search and not search.strip():
            raise ValueError("has no word")
        return search

    @field_validator("ids", mode="before")
    @classmethod
    def _from_query(cls, ids: Any) -> Any:
        if not isinstance(ids, str):
            return ids
        return from_json(ids) if ids.startswith('["') else ids.split(",")
