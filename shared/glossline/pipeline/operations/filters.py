"""The filters that `list`, `export` and `reprocess` share.

A filter chooses cells. A record matches if one of its cells meets every condition, and `reprocess`
redoes only those cells.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from glossline.config.root import TypeConfig
from glossline.records.cells import Cell, Slot, Task
from glossline.records.record import Record, Status
from glossline.text.rich_text import as_text, words

ChoosesCell = Callable[[Slot, Cell], bool]


@dataclass(frozen=True, slots=True)
class Filter:
    """A condition that is left out matches everything."""

    ids: tuple[str, ...] | None = None
    status: Status | None = None
    stale: bool = False
    doubted: bool = False
    invalid: bool = False
    search: str | None = None

    def admits(self, record: Record) -> bool:
        """The conditions on the record as a whole. The index by status lags, so this asks again."""
        return record.exists and self.status in (None, record.status)

    def matches(self, record: Record, type_config: TypeConfig) -> bool:
        if not self.admits(record):
            return False
        if not (self.stale or self.doubted or self.invalid or self.search):
            return True
        chooses = self.cells_of(record, type_config)
        return any(chooses(slot, cell) for slot, cell in record.cells.items())

    def cells_of(self, record: Record, type_config: TypeConfig) -> ChoosesCell:
        """The test for this record's cells, which also serves for cells that it has yet to get."""
        sought = _folded(self.search or "")

        @cache
        def contains(field: str) -> bool:
            text = record.source(field)
            if isinstance(text, list) and field in record.leaves:
                text = words(text)
            is_text = isinstance(text, str) or field in record.leaves
            return is_text and sought in _folded(as_text(text))

        def chooses(slot: Slot, cell: Cell) -> bool:
            return (
                (not self.stale or bool(cell.task and cell.stale))
                and (not self.doubted or bool(cell.held and cell.held.notes.get("doubts")))
                and (not sought or any(map(contains, _sources(slot, cell, type_config))))
                and (not self.invalid or _breaks_schema(slot, cell, type_config))
            )

        return chooses


EVERYTHING = Filter()


def _sources(slot: Slot, cell: Cell, type_config: TypeConfig) -> tuple[str, ...]:
    """The fields whose text decides this cell's value."""
    if slot.language:
        return (slot.field,)
    if cell.task is Task.EXTRACT and (extract := type_config.extract):
        return (*extract.sources, *extract.rule_sources(slot.field))
    return ()


def _breaks_schema(slot: Slot, cell: Cell, type_config: TypeConfig) -> bool:
    if slot.language or slot.field not in type_config.extracted or not cell.held:
        return False
    # Only this filter needs the schema compiler, which is slow to import.
    from glossline.pipeline.workers.extract import extractor_for

    return bool(extractor_for(type_config).schema.validate(slot.field, cell.held.data))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
