"""What one row of a reviewer's file asks for, given its cell as that is now.

A row that cannot be applied raises a ValueError, whose message is for the reviewer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from glossline.replies import TypeSummary
from glossline.review_replies import ReviewCell
from glossline.text.values import digest, loose_digest
from glossline_cli.files.cells import NumberCell, from_cell
from glossline_cli.files.columns import Column, Columns
from glossline_cli.review.controls import Control
from glossline_cli.review_files.rows import Row, is_json_list, lines_of, shown

_SETTLED = ("approved", "corrected", "supplied")


class Decided(NamedTuple):
    row: Row
    decision: dict[str, Any]
    via: str | None


@dataclass(frozen=True)
class Reader:
    """Reads the rows of one type."""

    summary: TypeSummary
    columns: Columns
    editor: str | None
    approve_unchanged: bool

    def decide(self, row: Row, cell: ReviewCell | None) -> Decided | None:
        """None if the row asks for nothing, or for what is already so."""
        if row.unread and not row.is_edited:
            column = f"the column {row.unread[0][:40]!r}"
            raise ValueError(f"{column} is not read; move its text to value, or delete the column")
        is_marked = row.is_edited or row.approved
        if not is_marked and cell and self._withdraws_approval(row, cell):
            return Decided(row, cell.decision("unapprove"), self._via(row))
        if not is_marked and cell and self._was_corrected_by_file(row, cell):
            raise ValueError("this file corrected it before; put x to go back to the first text")
        if not is_marked and (row.ref.mark or not self.approve_unchanged):
            return None
        if cell is None:
            raise ValueError("the record or this field of it is gone")
        if not row.ref.has_source_of(cell):
            raise ValueError("its source changed after the export")
        decision = self._approval_or_correction(row, cell)
        # What `approve_unchanged` approves has no mark that a later copy of the file could lack.
        return Decided(row, decision, self._via(row) if is_marked else None) if decision else None

    def _approval_or_correction(self, row: Row, cell: ReviewCell) -> dict[str, Any] | None:
        lines = lines_of(cell, self.summary)
        is_as_exported = self._is_as_exported(row, cell)
        value, is_same = cell.value, True
        if row.is_edited or not is_as_exported:
            value = self._value(row, lines)
            is_same = loose_digest(shown(value)) == loose_digest(shown(cell.value))
        if is_same and cell.state in _SETTLED:
            return None
        if not is_as_exported and not self._last_change_was(row, cell, "correct"):
            raise ValueError("its value changed after the export")
        is_newly_approved = row.approved and not row.ref.mark
        if is_same:
            # A spreadsheet that only respelt a number or a date has made no correction.
            is_left_alone = not row.is_edited and cell.state == "unreviewed"
            is_meant = is_newly_approved or (is_left_alone and not row.ref.mark)
            return cell.decision("approve") if is_meant else None
        if value is None and not is_newly_approved:
            remedy = "if no value is right, add an x under approve, or say so on the review page"
            raise ValueError(f"the value was emptied; {remedy}")
        return cell.decision("correct", value=value)

    def _withdraws_approval(self, row: Row, cell: ReviewCell) -> bool:
        """Whether the row, which has no mark now, had one for the approval that stands."""
        if cell.state != "approved" or not row.ref.has_source_of(cell):
            return False
        had_mark = bool(row.ref.mark) and self._is_as_exported(row, cell)
        gave_it = self._last_change_was(row, cell, "approve") and not self.approve_unchanged
        return had_mark or gave_it

    def _was_corrected_by_file(self, row: Row, cell: ReviewCell) -> bool:
        return self._last_change_was(row, cell, "correct") and not self._is_as_exported(row, cell)

    def _is_as_exported(self, row: Row, cell: ReviewCell) -> bool:
        # Who may not read the configuration exports every list as JSON.
        spellings = shown(cell.value), shown(cell.value, lines_of(cell, self.summary))
        return row.ref.value in map(loose_digest, spellings)

    def _last_change_was(self, row: Row, cell: ReviewCell, action: str) -> bool:
        """Whether the cell's last change was of this kind, and came from this file."""
        change, via = cell.last_change, self._via(row)
        return bool(change and via and (change.action, change.via) == (action, via))

    def _via(self, row: Row) -> str | None:
        """Two reviewers may each have a copy of one export, and must not overwrite each other."""
        if not row.ref.export:
            return None
        return f"file {digest([row.ref.export, self.editor], size=4)}"

    def _value(self, row: Row, lines: Control | None) -> Any:
        """What a row holds. An extracted value is read as in a sheet of records."""
        if not row.text.strip():
            return None
        if row.ref.language:
            return row.text
        choices = self.summary.choices.get(row.ref.field, ())
        if not lines or is_json_list(row.text):
            value = self.columns.value(row.ref.type, Column(row.ref.field), row.cell)
            return _chosen(value, choices)
        if isinstance(row.cell, NumberCell):  # Its text may be rounded.
            return [from_cell(row.cell, lines.types)]
        return [_chosen(item, choices) for item in lines.read([row.text])]


def _chosen(value: Any, choices: Sequence[Any]) -> Any:
    typed = str(value).strip().casefold()
    meant = [choice for choice in choices if str(choice).casefold() == typed]
    return meant[0] if len(meant) == 1 and isinstance(value, str) else value
