"""What one row of a reviewer's file asks for, given its cell as that is now.

A row that cannot be applied raises a ValueError, whose message is for the reviewer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from glossline.contracts.replies import TypeSummary
from glossline.contracts.review_replies import ReviewCell
from glossline.local.sheets.cells import NumberCell, from_cell
from glossline.text.values import digest, loose_digest
from glossline_cli.files.columns import Columns, FieldColumn
from glossline_cli.review.controls import Control
from glossline_cli.review.files.rows import ReturnedRow, cell_text, is_json_list, list_control

_SETTLED = ("approved", "corrected", "supplied")


class Decided(NamedTuple):
    row: ReturnedRow
    decision: dict[str, Any]
    via: str | None
    """The file's tag, which the cell's history keeps."""


@dataclass(frozen=True)
class Decider:
    """Turns the rows of one type into decisions."""

    summary: TypeSummary
    columns: Columns
    editor: str | None
    approve_unchanged: bool

    def decide(self, row: ReturnedRow, cell: ReviewCell | None) -> Decided | None:
        """The row's decision. None if it asks for nothing, or for what is already so."""
        if row.unread and not row.is_edited:
            column = f"the column {row.unread[0][:40]!r}"
            raise ValueError(f"{column} is not read; move its text to value, or delete the column")
        is_filled_in = row.is_edited or row.approved
        if not is_filled_in:
            if cell and self._withdraws_approval(row, cell):
                return Decided(row, cell.decision("unapprove"), self._file_tag(row))
            if cell and self._was_corrected_by_file(row, cell):
                remedy = "put x to go back to the first text"
                raise ValueError(f"this file corrected it before; {remedy}")
            # `approve_unchanged` is only for rows that were exported with no x.
            if row.ref.approval or not self.approve_unchanged:
                return None
        if cell is None:
            raise ValueError(
                "its record or field is gone, or its list item was removed or rewritten"
            )
        if not row.ref.has_source_of(cell):
            raise ValueError("its source changed after the export")
        decision = self._approval_or_correction(row, cell)
        if not decision:
            return None
        # An approval by `approve_unchanged` is not tagged. It has no x in the file, so applying the
        # file again would take it for one that was withdrawn.
        return Decided(row, decision, self._file_tag(row) if is_filled_in else None)

    def _approval_or_correction(self, row: ReturnedRow, cell: ReviewCell) -> dict[str, Any] | None:
        """An approval if the row has the cell's value, else a correction. None if not needed."""
        lines = list_control(cell, self.summary)
        is_as_exported = self._is_as_exported(row, cell)
        value, is_same = cell.value, True
        if row.is_edited or not is_as_exported:
            value = self._value(row, lines)
            is_same = loose_digest(cell_text(value)) == loose_digest(cell_text(cell.value))
        if is_same and cell.state in _SETTLED:
            return None
        # A file may replace its own earlier correction, but nobody else's change.
        if not is_as_exported and not self._last_change_was(row, cell, "correct"):
            raise ValueError("its value changed after the export")
        was_exported_approved = bool(row.ref.approval)
        is_newly_approved = row.approved and not was_exported_approved
        if is_same:
            # A spreadsheet that only respelt a number or a date has made no correction.
            is_left_alone = not row.is_edited and cell.state == "unreviewed"
            approves = is_newly_approved or (is_left_alone and not was_exported_approved)
            return cell.decision("approve") if approves else None
        if value is None and not is_newly_approved:
            remedy = "if no value is right, add an x under approve, or say so on the review page"
            raise ValueError(f"the value was emptied; {remedy}")
        return cell.decision("correct", value=value)

    def _withdraws_approval(self, row: ReturnedRow, cell: ReviewCell) -> bool:
        """Whether the cell was approved by an x that the reviewer has since removed."""
        if cell.state != "approved" or not row.ref.has_source_of(cell):
            return False
        was_exported_approved = bool(row.ref.approval) and self._is_as_exported(row, cell)
        was_approved_by_file = self._last_change_was(row, cell, "approve")
        # With `approve_unchanged`, a row with no x still asks for the approval that it gave.
        return was_exported_approved or (was_approved_by_file and not self.approve_unchanged)

    def _was_corrected_by_file(self, row: ReturnedRow, cell: ReviewCell) -> bool:
        return self._last_change_was(row, cell, "correct") and not self._is_as_exported(row, cell)

    def _is_as_exported(self, row: ReturnedRow, cell: ReviewCell) -> bool:
        """Whether the cell still has the value that the export showed in this row."""
        # A list has two spellings: a user who may not read the configuration exports it as JSON.
        spellings = cell_text(cell.value), cell_text(cell.value, list_control(cell, self.summary))
        return row.ref.value in map(loose_digest, spellings)

    def _last_change_was(self, row: ReturnedRow, cell: ReviewCell, action: str) -> bool:
        """Whether the cell's last change was of this kind, and came from this file."""
        change, file_tag = cell.last_change, self._file_tag(row)
        if not change or not file_tag:
            return False
        return change.action == action and change.via == file_tag

    def _file_tag(self, row: ReturnedRow) -> str | None:
        """The `via` tag for changes from this editor's copy of the export. None for 0.2.0 files.

        It differs by editor, so that one editor's copy cannot overwrite another's corrections.
        """
        if not row.ref.export:
            return None
        return f"file {digest([row.ref.export, self.editor], size=4)}"

    def _value(self, row: ReturnedRow, lines: Control | None) -> Any:
        """What a row holds. An extracted value is read as in a sheet of records.

        `lines` is given for a list that the file shows with one item on each line.
        """
        if not row.text.strip():
            return None
        if row.ref.language:
            return row.text
        choices = self.summary.choices.get(row.ref.field, ())
        if not lines or is_json_list(row.text):
            value = self.columns.value(row.ref.type, FieldColumn(row.ref.field), row.sheet_cell)
            return _as_choice(value, choices)
        if isinstance(row.sheet_cell, NumberCell):  # Its text may be rounded.
            return [from_cell(row.sheet_cell, lines.types)]
        return [_as_choice(item, choices) for item in lines.read([row.text])]


def _as_choice(value: Any, choices: Sequence[Any]) -> Any:
    """The one choice that `value` matches when case is ignored, or else `value` unchanged."""
    typed = str(value).strip().casefold()
    meant = [choice for choice in choices if str(choice).casefold() == typed]
    return meant[0] if len(meant) == 1 and isinstance(value, str) else value
