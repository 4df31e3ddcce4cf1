"""The filters that `list`, `export`, `reprocess` and the review queue share.

A filter chooses cells. A record matches if one of its cells meets every condition, and `reprocess`
redoes only those cells.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from glossline.config.access import DEFAULT_SERVICE
from glossline.config.root import TypeConfig
from glossline.errors import Invalid
from glossline.ports.lookup import Clues
from glossline.records.cells import EMPTY, Cell, Slot, Task
from glossline.records.record import Record, Status
from glossline.records.review.reviewing import DOUBTED, STALE, URGENT, CellState, group_of, state_of
from glossline.text.paths import selects
from glossline.text.search import search_terms, searchable

ChoosesCell = Callable[[Slot, Cell], bool]


@dataclass(frozen=True, slots=True)
class Filter:
    """A condition that is left out matches everything."""

    ids: tuple[str, ...] | None = None
    service: str | None = None
    status: Status | None = None
    group: str | None = None
    """A language's tag, or `EXTRACTED`."""
    field: str | None = None
    state: CellState | None = None
    stale: bool = False
    doubted: bool = False
    urgent: bool = False
    """The cell `needs_review`."""
    invalid: bool = False
    search: str | None = None
    outdated: Callable[[Record, Slot, Cell], bool] | None = None
    """`Configuration.is_outdated`, if only such cells are wanted."""

    def admits(self, record: Record) -> bool:
        """The conditions on the record as a whole. The index by status lags, so this asks again."""
        return record.exists and self.status in (None, record.status) and self._has_service(record)

    def _has_service(self, record: Record) -> bool:
        return self.service in (None, record.service or DEFAULT_SERVICE)

    def matches(self, record: Record, type_config: TypeConfig) -> bool:
        if not self.admits(record):
            return False
        asks_nothing_of_cells = self == Filter(self.ids, self.service, self.status)
        if asks_nothing_of_cells:
            return True
        chooses = self.cells_of(record, type_config)
        return any(chooses(slot, cell) for slot, cell in record.cells.items())

    def cells_of(self, record: Record, type_config: TypeConfig) -> ChoosesCell:
        """A test of whether a cell of this record, even a future one, fits the filter."""
        if not self._has_service(record):
            return lambda slot, cell: False
        has_words = _searching(record, type_config, self.search)

        def chooses(slot: Slot, cell: Cell) -> bool:
            return (
                (self.group is None or (bool(cell.task) and self.group == group_of(slot.language)))
                and (self.field is None or self.field in record.names(slot.field))
                and (self.state is None or self.state is state_of(cell))
                and (not self.stale or bool(cell.task and cell.stale))
                and (not self.doubted or bool(cell.doubts))
                and (not self.urgent or cell.needs_review)
                and has_words(slot, cell)
                and (self.outdated is None or self.outdated(record, slot, cell))
                and (not self.invalid or _breaks_schema(record, slot, cell, type_config))
            )

        return chooses

    def clues(self) -> Clues:
        """The parts of this filter that a store's index can apply, to skip records early."""
        flags = {STALE: self.stale, DOUBTED: self.doubted, URGENT: self.urgent}
        states = [state for state, wanted in flags.items() if wanted]
        states += [self.state] if self.state else []
        return Clues(self.status, self.group, states, search_terms(self.search))


EVERYTHING = Filter()


def require_filled_field(field: str | None, type_name: str, type_config: TypeConfig) -> None:
    """Raise Invalid if a `field` is given that the type neither translates nor extracts."""
    filled = (*type_config.translated, *type_config.extracted)
    if field and not any(selects(field, name) for name in filled):
        raise Invalid("invalid", f"field: {type_name} fills no field named {field!r}")


def sources_of(slot: Slot, cell: Cell, type_config: TypeConfig) -> tuple[str, ...]:
    """The fields whose text decides this cell's value."""
    if slot.language:
        return (slot.field,)
    if cell.task is Task.EXTRACT and (extract := type_config.extract):
        return (*extract.sources, *extract.rule_sources(slot.field))
    return ()


def _searching(record: Record, type_config: TypeConfig, query: str | None) -> ChoosesCell:
    """A function that tells whether a cell matches a search, going by its source and its value.

    For `red shoe`, a cell with both words matches. If `red` is only in the title and `shoe` only in
    the body, both match, unless another cell in their language has both words. A word that is in
    the record's id need not be in any cell.
    """
    in_id = searchable(record.key.id)
    words = {word for word in search_terms(query) if word not in in_id}
    if not words:
        return lambda slot, cell: True
    source = cache(lambda field: searchable(record.text_at(field)))

    def words_in(slot: Slot, cell: Cell) -> set[str]:
        texts = [source(field) for field in sources_of(slot, cell, type_config)]
        if cell.task and cell.held:
            texts.append(searchable(cell.held.data))
        return {word for word in words if any(word in text for text in texts)}

    words_by_slot = {slot: words_in(slot, cell) for slot, cell in record.cells.items()}
    in_record = set().union(*words_by_slot.values())
    # The languages in which one cell has all the words.
    together_in = {slot.language for slot, its_words in words_by_slot.items() if its_words == words}

    def is_hit(slot: Slot, cell: Cell) -> bool:
        its_words = words_by_slot[slot] if slot in words_by_slot else words_in(slot, cell)
        are_spread = in_record == words and slot.language not in together_in
        return its_words == words or (bool(its_words) and are_spread)

    return is_hit


def _breaks_schema(record: Record, slot: Slot, cell: Cell, type_config: TypeConfig) -> bool:
    if slot.language or slot.field not in type_config.extracted or not cell.held:
        return False
    # Only this filter needs the schema compiler, which is slow to import.
    from glossline.pipeline.workers.extract import extractor_for

    row = {field: record.cells.get(Slot(field), EMPTY).shown for field in type_config.extracted}
    return extractor_for(type_config).breaks_schema(slot.field, cell.held.data, row)
