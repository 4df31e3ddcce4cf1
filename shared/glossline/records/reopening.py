"""What an operator does to a record: retry its failures, or reprocess it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from glossline.config.root import TypeConfig
from glossline.records.cells import Blocker, Cell, Slot, Task
from glossline.records.planning import is_configured, plan
from glossline.records.record import Record
from glossline.records.saves.saving import with_new_leaves
from glossline.text.languages import parse_language


def retry(record: Record, type_config: TypeConfig, chosen: Callable[[Blocker], bool]) -> Record:
    """Reopen the chosen failures. One whose cause is in the record itself comes straight back."""
    cells = {
        slot: cell._replace(blocker=None)
        for slot, cell in record.cells.items()
        if (blocker := record.blocker_at(slot)) and not blocker.skipped and chosen(blocker)
    }
    return _replanned(record.with_cells(cells), type_config, cells) if cells else record


@dataclass(frozen=True, slots=True)
class Selection:
    """Which cells to reprocess. What is left out matches everything."""

    task: Task | None = None
    field: str | None = None
    language: str | None = None
    model: str | None = None
    missing_only: bool = False

    def matches(self, record: Record, slot: Slot, cell: Cell) -> bool:
        # A long text may have segments from several models.
        authors = (cell.machine.author or "").split(", ") if cell.machine else []
        spoken = slot.language and parse_language(slot.language)
        return (
            self.task in (None, cell.task)
            and (self.field is None or self.field in record.names(slot.field))
            and self.model in (None, *authors, cell.blocker and cell.blocker.model)
            and (self.language is None or parse_language(self.language) == spoken)
        )


def reprocess(record: Record, type_config: TypeConfig, selection: Selection, now: float) -> Record:
    """Apply today's configuration to the chosen cells, and ask for them again."""
    record = with_new_leaves(_with_new_sources(record, type_config), type_config)
    planned = plan(record, type_config, asked=type_config.extracted)
    chosen = {s: c for s, c in planned.cells.items() if c.task and selection.matches(record, s, c)}
    if not selection.missing_only:
        chosen = {s: c if c.approved else _reopened(c, now) for s, c in chosen.items()}
    return _replanned(record.with_cells(chosen), type_config, chosen)


def redo_model(
    record: Record, type_config: TypeConfig, task: Task, model: str, now: float
) -> Record:
    """Reopen whatever one model answered, refused or skipped, even if it was approved."""
    cells = {
        slot: _reopened(cell, now)
        for slot, cell in record.cells.items()
        if cell.task is task
        and model in (cell.machine and cell.machine.author, cell.blocker and cell.blocker.model)
        and (cell.blocker is None or cell.blocker.model == model)
        and is_configured(record, slot, type_config)
    }
    return record.with_cells(cells)


def _reopened(cell: Cell, now: float) -> Cell:
    if cell.is_open or cell.editor or not cell.wanted or (cell.caller and not cell.forced):
        return cell
    return cell._replace(blocker=None, reopened_at=now if cell.machine else cell.reopened_at)


def _replanned(record: Record, type_config: TypeConfig, slots: Collection[Slot]) -> Record:
    """Plan these cells alone, so that nothing is spent that was not asked for."""
    planned = plan(record, type_config).cells
    return record.with_cells({slot: planned[slot] for slot in slots if slot in planned})


def _with_new_sources(record: Record, type_config: TypeConfig) -> Record:
    """Turn plain text into source text, for fields that are translated since it was saved."""
    cells = {}
    for slot, cell in record.cells.items():
        plain = slot.language is None and not cell.task and cell.caller
        if (
            plain
            and slot.field in type_config.translated
            and isinstance(record.source(slot.field), str)
        ):
            slot = Slot(slot.field, record.base_language)
        cells[slot] = cell
    return replace(record, cells=cells)
