"""A cell as a reviewer's file shows it, and a row as it comes back."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

from glossline.replies import TypeSummary
from glossline.review_replies import ReviewCell
from glossline.text.values import digest, loose_digest
from glossline_cli.files.cells import to_cell, unguard
from glossline_cli.review.controls import Control, lines_for


class Ref(NamedTuple):
    """Which cell a row is, and what the file showed of it. Files of 0.2.0 end after `value`."""

    type: str
    id: str
    field: str
    language: str
    """Empty for an extracted field."""
    source: str
    value: str
    """A digest of the text that was exported, which tells whether the reviewer edited it."""
    item: str = ""
    """Names a list's item, wherever that has moved."""
    export: str = ""
    """The same in all rows of one export."""
    mark: str = ""
    """`x` if the value was exported as approved."""

    @classmethod
    def of(
        cls, type_name: str, cell: ReviewCell, export: str, lines: Control | None = None
    ) -> Self:
        return cls(
            type=type_name,
            id=cell.id,
            field=cell.field,
            language=cell.language or "",
            source=cell.shown.source,
            value=loose_digest(shown(cell.value, lines)),
            item=cell.shown.item or "",
            export=export,
            mark="x" if cell.state == "approved" else "",
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = [unquote(part) for part in text.strip().split(":")]
        if len(parts) not in (cls._fields.index("item"), len(cls._fields)):
            raise ValueError("its reference is missing or was changed; copy it from the export")
        return cls(*parts)

    def __str__(self) -> str:
        return ":".join(quote(part, safe="[]") for part in self)

    @property
    def place(self) -> tuple[str, str, str]:
        return self.id, self.item or self.field, self.language

    def has_source_of(self, cell: ReviewCell) -> bool:
        if self.export:
            return self.source == cell.shown.source
        return self.source == digest([cell.base_language, cell.sources, cell.context], size=6)


class Row(NamedTuple):
    line: int
    ref: Ref
    text: str
    cell: str
    """The same as a sheet has it, which a number or a date is read from."""
    approved: bool
    unread: Sequence[str] = ()
    """The columns that the reviewer added, and filled in this row."""

    @property
    def is_edited(self) -> bool:
        return loose_digest(self.text) != self.ref.value


def new_export_id() -> str:
    return secrets.token_hex(4)


def lines_of(cell: ReviewCell, summary: TypeSummary | None) -> Control | None:
    return lines_for(summary, cell.field, cell.value) if summary and not cell.language else None


def is_json_list(text: str) -> bool:
    return text.lstrip().startswith("[")


def shown(value: Any, lines: Control | None = None) -> str:
    """A list stays JSON where its lines would be read as no value, or as JSON."""
    if lines and isinstance(value, list) and (text := lines.text(value)) and not is_json_list(text):
        return text
    return "" if value is None else unguard(to_cell(value))


def notes(cell: ReviewCell) -> list[str]:
    """What a reviewer should know about a value."""
    evidence = cell.provenance and cell.provenance.evidence
    found = [
        *(reason.message for reason in cell.reasons),
        cell.candidate is not None and f"The model wrote: {shown(cell.candidate)}",
        cell.context,
        cell.max_length and f"At most {cell.max_length} characters.",
        evidence and f"Taken from: {evidence.quote}",
    ]
    return [note for note in found if isinstance(note, str) and note]
