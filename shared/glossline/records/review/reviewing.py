"""Where each cell stands in a review."""

from collections import Counter
from enum import StrEnum

from glossline.records.cells import Cell
from glossline.records.record import Record
from glossline.text.languages import parse_language

DOUBTED, STALE, URGENT = "doubted", "stale", "urgent"
EXTRACTED = ""
"""Stands for the extracted fields, where cells are grouped by language."""

Tally = Counter[tuple[str, str]]
"""How many cells have each language and review state: a CellState, or one of the three above."""


class CellState(StrEnum):
    UNREVIEWED = "unreviewed"
    APPROVED = "approved"
    CORRECTED = "corrected"
    SUPPLIED = "supplied"
    FAILED = "failed"
    PENDING = "pending"


def state_of(cell: Cell) -> CellState | None:
    """None where there is nothing to review: a source, a plain field, a skipped cell."""
    if not cell.task:
        return None
    if cell.is_open:
        return CellState.PENDING
    if cell.blocked_by and not cell.blocked_by.skipped:
        return CellState.FAILED
    if not cell.held:
        return None
    if cell.approved:
        return CellState.APPROVED
    if cell.shows_machine or cell.stale:
        return CellState.UNREVIEWED
    return CellState.CORRECTED if cell.editor else CellState.SUPPLIED


def group_of(language: str | None) -> str:
    return parse_language(language).tag if language else EXTRACTED


def tally(record: Record) -> Tally:
    counts: Tally = Counter()
    for slot, cell in record.cells.items():
        if state := state_of(cell):
            group = group_of(slot.language)
            flags = {DOUBTED: cell.doubts, STALE: cell.stale, URGENT: cell.needs_review}
            counts[group, state.value] += 1
            counts.update((group, flag) for flag, applies in flags.items() if applies)
    return counts
