"""A cell as a reviewer's file shows it, and a row as it comes back."""

import secrets
from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

from glossline.contracts.replies import TypeSummary
from glossline.contracts.review_replies import IN_AUDIT, ReviewCell
from glossline.local.sheets.cells import to_cell, unguard
from glossline.text.values import digest, loose_digest
from glossline_cli.review.controls import Control, lines_for

_PARTS_IN_0_2_0 = 6


class Ref(NamedTuple):
    """The `ref` column: which cell a row is, and what the export showed of it.

    In a file of 0.2.0 it ends after `value`.
    """

    type: str
    id: str
    field: str
    language: str
    """Empty for an extracted field."""
    source: str
    """A digest of the source that was exported."""
    value: str
    """A digest of the text that was exported, which tells whether the reviewer edited it."""
    item: str = ""
    """Names a list's item, wherever that has moved."""
    export: str = ""
    """The same in all rows of one export."""
    approval: str = ""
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
            value=loose_digest(cell_text(cell.value, lines)),
            item=cell.shown.item or "",
            export=export,
            approval="x" if cell.state == "approved" else "",
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = [unquote(part) for part in text.strip().split(":")]
        if len(parts) not in (_PARTS_IN_0_2_0, len(cls._fields)):
            raise ValueError("its reference is missing or was changed; copy it from the export")
        return cls(*parts)

    def __str__(self) -> str:
        return ":".join(quote(part, safe="[]") for part in self)

    @property
    def cell_key(self) -> tuple[str, str, str]:
        return self.id, self.item or self.field, self.language

    @property
    def is_audit(self) -> bool:
        """Whether the row was exported from the audit queue."""
        return self.source.startswith(IN_AUDIT)

    def has_source_of(self, cell: ReviewCell) -> bool:
        """Whether the cell's source is unchanged since the export.

        A file of version 0.2.0 has no `export`, and another kind of digest.
        """
        if self.export:
            return self.source == cell.shown.source
        return self.source == digest([cell.base_language, cell.sources, cell.context], size=6)


class Labels(NamedTuple):
    """The columns that tell the reviewer which cell a row is. A missing one is empty."""

    id: str = ""
    field: str = ""
    language: str = ""

    def contradict(self, ref: Ref, ids_in_file: Container[str]) -> bool:
        """Whether the row's visible id, field or language disagrees with its `ref`.

        A spreadsheet may turn the id `007` into `7`, so only an id of another row disagrees.
        """
        is_other_record = self.id in ids_in_file and self.id.lstrip("0") != ref.id.lstrip("0")
        is_other_field = self.field not in ("", ref.field.strip())
        is_other_language = self.language not in ("", ref.language)
        return is_other_record or is_other_field or is_other_language


class ReturnedRow(NamedTuple):
    """A row of the file that the reviewer sent back."""

    line: int
    ref: Ref
    text: str
    sheet_cell: str
    """The text as the sheet has it. A number or a date is read from this."""
    approved: bool
    unread: Sequence[str] = ()
    """The columns that the reviewer added, and filled in this row."""
    labels: Labels = Labels()

    @property
    def is_edited(self) -> bool:
        return loose_digest(self.text) != self.ref.value


def new_export_id() -> str:
    return secrets.token_hex(4)


def list_control(cell: ReviewCell, summary: TypeSummary | None) -> Control | None:
    """What writes and reads an extracted list as one item a line. None for any other cell."""
    return lines_for(summary, cell.field, cell.value) if summary and not cell.language else None


def is_json_list(text: str) -> bool:
    return text.lstrip().startswith("[")


def cell_text(value: Any, lines: Control | None = None) -> str:
    """A value as the file shows it. With `lines`, a list has one item on each line.

    It stays JSON if those lines would be read back as no value, or as JSON.
    """
    if lines and isinstance(value, list):
        text = lines.text(value)
        if text and not is_json_list(text):
            return text
    return "" if value is None else unguard(to_cell(value))


def notes(cell: ReviewCell) -> list[str]:
    """What a reviewer should know about a value."""
    remarks = [reason.message for reason in cell.reasons]
    if cell.path:
        remarks.append(f"The category: {cell.path}")
    if cell.candidate is not None:
        remarks.append(f"The model wrote: {cell_text(cell.candidate)}")
    for correction in cell.set_aside:
        text = cell_text(correction.value)
        remarks.append(f"Set aside, for “{correction.source}”: {text}")
    for tag, meaning in (cell.tags or {}).items():
        remarks.append(f"Keep the tag {tag}: it is {meaning}.")
    if cell.context:
        remarks.append(cell.context)
    if cell.max_length:
        remarks.append(f"At most {cell.max_length} characters.")
    if cell.provenance and cell.provenance.evidence:
        remarks.append(f"Taken from: {cell.provenance.evidence.quote}")
    return [remark for remark in remarks if remark]
