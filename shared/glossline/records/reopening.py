"""What an operator does to a record: retry its failures, or reprocess it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from glossline.config.root import TypeConfig
from glossline.records.cells import Blocker, Cell, Slot, Task
from glossline.records.planning import is_configured, plan
from glossline.records.record import Record
from glossline.records.saves.dependents import texts
from glossline.records.saves.saving import with_new_leaves
from glossline.text.languages import parse_language


def retry(record: Record, type_config: TypeConfig, chosen: Callable[[Blocker], bool]) -> Record:
    """Reopen the chosen failures. One that the record itself causes fails again at once."""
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
        language = parse_language(slot.language) if slot.language else None
        failed_model = cell.blocker.model if cell.blocker else None
        return (
            self.task in (None, cell.task)
            and (self.field is None or self.field in record.names(slot.field))
            and self.model in (None, *authors, failed_model)
            and (self.language is None or parse_language(self.language) == language)
        )


def reprocess(record: Record, type_config: TypeConfig, selection: Selection, now: float) -> Record:
    """Apply today's configuration to the chosen cells, and ask for them again."""
    record = with_new_leaves(_with_new_sources(record, type_config), type_config)
    record = _with_new_texts(record, type_config)
    planned = plan(record, type_config, asked=type_config.extracted)
    chosen = {}
    for slot, cell in planned.cells.items():
        if cell.task and selection.matches(record, slot, cell):
            chosen[slot] = cell if selection.missing_only or cell.approved else _reopened(cell, now)
    return _replanned(record.with_cells(chosen), type_config, chosen)


def redo_model(
    record: Record, type_config: TypeConfig, task: Task, model: str, now: float
) -> Record:
    """Reopen whatever one model answered, refused or skipped, even if it was approved."""
    cells = {}
    for slot, cell in record.cells.items():
        author = cell.machine.author if cell.machine else None
        last_model = cell.blocker.model if cell.blocker else author
        if cell.task is task and last_model == model and is_configured(record, slot, type_config):
            cells[slot] = _reopened(cell, now)
    return record.with_cells(cells)


def _reopened(cell: Cell, now: float) -> Cell:
    """The cell, open again, unless it is open already, unwanted, or a person's."""
    if cell.is_open or cell.editor or not cell.wanted or (cell.caller and not cell.forced):
        return cell
    return cell._replace(blocker=None, reopened_at=now if cell.machine else cell.reopened_at)


def _replanned(record: Record, type_config: TypeConfig, slots: Collection[Slot]) -> Record:
    """Plan these cells alone, so that nothing is spent that was not asked for."""
    planned = plan(record, type_config).cells
    return record.with_cells({slot: planned[slot] for slot in slots if slot in planned})


def _with_new_texts(record: Record, type_config: TypeConfig) -> Record:
    """Add source cells for extracted fields that have joined `translate.fields` since.

    No translation is opened yet.
    """
    parts = texts.translated_parts(record, type_config, record.base_language)
    stored = {field: parts[field] for field in parts if Slot(field) in record.cells}
    if not stored:
        return record
    followed = texts.with_texts(record, record, stored, type_config)
    sources = {slot: cell for slot, cell in followed.cells.items() if not cell.task}
    return followed.updated(cells={**record.cells, **sources})


def _with_new_sources(record: Record, type_config: TypeConfig) -> Record:
    """Turn plain text into source text, for fields that have joined `translate.fields` since."""
    cells = {}
    for slot, cell in record.cells.items():
        is_plain = slot.language is None and not cell.task and cell.caller
        is_translated = slot.field in type_config.translated
        if is_plain and is_translated and isinstance(record.source(slot.field), str):
            slot = Slot(slot.field, record.base_language)
        cells[slot] = cell
    return replace(record, cells=cells)
