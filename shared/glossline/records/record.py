"""A record: its cells, and the state of the work on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from glossline.records.cells import Blocker, Cell, InputVersion, Slot, Task
from glossline.records.leaves import (
    Leaf,
    RemovedLeaf,
    configured_as,
    list_and_language,
    public_id,
    top_field,
)
from glossline.text.languages import AUTO, parse_language
from glossline.text.leaves import is_known_by_text, text_at
from glossline.text.paths import first_step
from glossline.text.versions import Version


class Key(NamedTuple):
    type: str
    id: str

    def __str__(self) -> str:
        return f"{self.type}/{self.id}"

    @classmethod
    def parse(cls, text: str) -> "Key":
        return cls(*text.split("/", 1))


class Status(StrEnum):
    PENDING = "pending"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Lane(StrEnum):
    """Bulk work has queues of its own, so a live save never waits behind a backfill."""

    LIVE = "live"
    BULK = "bulk"


class Payer(NamedTuple):
    """Whose work a record's is. Budgets and pauses hold work by this."""

    type: str
    service: str | None = None
    lane: Lane = Lane.LIVE
    backfill: str | None = None


class Lease(NamedTuple):
    token: str
    until: float


class Position(NamedTuple):
    """What decides whether a save is late. The names are `Record`'s."""

    source_version: Version | None
    arrived_at: float
    unversioned_at: float


class Detection(NamedTuple):
    """How a record that was saved with `auto` got its base language."""

    input: str
    """The digest of its source texts."""
    language: str | None
    """While `by` is None, the language of the texts before these."""
    by: str | None = None
    """`map`, `detector`, or a model. None until the language is found."""


class Setback(NamedTuple):
    """Why the last run left work open."""

    kind: str
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Work:
    """One task's progress on one record."""

    since: float
    due_at: float
    """When the sweep should request it, unless it is finished first."""
    not_before: float = 0
    attempts: int = 0
    timeouts: int = 0
    lease: Lease | None = None
    alone: bool = False
    """A worker died with this record in hand."""
    setback: Setback | None = None
    drafts: Mapping[str, Any] = field(default_factory=dict)
    """Answers already paid for by a run that was interrupted between two calls."""


@dataclass(frozen=True)
class Record:
    """Version 0 is a record that has never been written."""

    key: Key
    version: int = 0
    repeats: int = 0
    """Writes since `version` last moved. A save that changes nothing still notes its arrival."""
    service: str | None = None
    source_version: Version | None = None
    base_language: str = ""
    """`auto` while it waits to be detected."""
    detection: Detection | None = None
    languages: tuple[str, ...] | None = None
    """The last save's own target languages."""
    context: Mapping[str, str] = field(default_factory=dict)
    glossary: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    do_not_translate: tuple[str, ...] = ()
    written_at: str | None = None
    """The ISO date or time that "tomorrow" in the record's text counts from."""
    files: tuple[str, ...] = ()
    """The ids of the files that its fields name. Each is kept for as long as it is listed here."""
    cells: Mapping[Slot, Cell] = field(default_factory=dict)
    leaves: Mapping[str, Leaf] = field(default_factory=dict)
    """By id, the texts inside nested fields."""
    removed_leaves: Mapping[str, RemovedLeaf] = field(default_factory=dict)
    translated_values: Mapping[str, Any] = field(default_factory=dict)
    """For each extracted field with translated texts, the value that those texts were taken from.

    In a stored record, it is always the value that readers see.
    """
    work: Mapping[Task, Work] = field(default_factory=dict)
    lane: Lane = Lane.LIVE
    backfill: str | None = None
    """The import or reprocess that the work belongs to, until it is finished."""
    forces: tuple[str, ...] = ()
    """The forced saves, and the lines of restores, that are already obeyed."""
    deleted: bool = False
    erased_in: int = 0
    """The version of the last delete."""
    erased_at: float = 0
    cleanup_at: float = 0
    """When the sweep next cleans up after that delete, or 0 if nothing is left to do."""
    correlation_id: str | None = None
    arrived_at: float = 0
    """When the last save or delete reached us. It was applied at `saved_at`."""
    unversioned_at: float = 0
    """When the last one with no `source_version` reached us."""
    partials: Mapping[str, Position] = field(default_factory=dict)
    """The order of each part that a partial save has set since the last full one."""
    saved_at: float = 0
    updated_at: float = 0
    storage: Any = field(default=None, compare=False, repr=False)
    """The store's own notes, handed back to it with the next write."""

    @property
    def exists(self) -> bool:
        return self.version > 0 and not self.deleted

    @property
    def was_never_saved(self) -> bool:
        """Whether this is the tombstone of a delete that found no record."""
        return self.deleted and self.erased_in == 1

    @property
    def revision(self) -> tuple[int, int]:
        """Changes with every write, so a write compares this to know that it read the latest."""
        return self.version, self.repeats

    @property
    def payer(self) -> Payer:
        return Payer(self.key.type, self.service, self.lane, self.backfill)

    @property
    def position(self) -> Position:
        return Position(self.source_version, self.arrived_at, self.unversioned_at)

    @property
    def last_language(self) -> str | None:
        """The base language, or while that is being detected again, what it was."""
        if self.base_language == AUTO:
            return self.detection.language if self.detection else None
        return self.base_language or None

    @property
    def next_version(self) -> int:
        return self.version + 1

    @property
    def status(self) -> Status:
        if self._open_by_task:
            return Status.PENDING
        blockers = self.blockers()
        if any(not blocker.skipped for blocker in blockers):
            return Status.FAILED
        return Status.SKIPPED if blockers else Status.DONE

    @property
    def doubted(self) -> bool:
        """Whether readers see a value that was stored with a doubt."""
        return any(cell.doubts for cell in self.cells.values())

    @property
    def needs_review(self) -> bool:
        return any(cell.needs_review for cell in self.cells.values())

    @property
    def weight(self) -> int:
        """Roughly how many characters the record holds once it is filled."""
        # Every language of a field is taken to be as long as one that is there.
        cells = self.cells.items()
        sizes = {slot.field: len(str(cell.held.data)) for slot, cell in cells if cell.held}
        return sum(sizes.get(slot.field, 0) for slot in self.cells)

    def open_cells(self, task: Task) -> Mapping[Slot, InputVersion]:
        """The open work of one task."""
        return self._open_by_task.get(task, {})

    @cached_property
    def _open_by_task(self) -> dict[Task | None, dict[Slot, InputVersion]]:
        by_task: dict[Task | None, dict[Slot, InputVersion]] = {}
        for slot, cell in self.cells.items():
            if cell.is_open:
                by_task.setdefault(cell.task, {})[slot] = cell.input_version
        return by_task

    def needs_reader(self, task: Task) -> bool:
        """Whether the task must run in a function that can read files."""
        return task is Task.EXTRACT and bool(self.files)

    def open_counts(self) -> dict[str, int]:
        """How many cells are open, for each task that has some."""
        return {task.value: len(cells) for task in Task if (cells := self.open_cells(task))}

    def due(self) -> dict[Task, float]:
        return {task: work.due_at for task, work in self.work.items() if self.open_cells(task)}

    def blockers(self) -> list[Blocker]:
        """The distinct blockers that still hold, in the order of their cells."""
        blocked = [slot for slot, cell in self.cells.items() if cell.blocker]
        return list(dict.fromkeys(filter(None, map(self.blocker_at, blocked))))

    def blocker_at(self, slot: Slot) -> Blocker | None:
        """The cell's failure or skip, if any. A list item gets its current name, as `steps[2]`."""
        blocker = self.cells[slot].blocked_by
        if blocker and blocker.field and slot.field in self.leaves:
            return replace(blocker, field=self.name(slot.field))
        return blocker

    def source_fields(self) -> list[str]:
        """The translated fields and the leaves that the last save had."""
        return [slot.field for slot, cell in self.cells.items() if slot.language and not cell.task]

    @property
    def nested_fields(self) -> set[str]:
        """The top-level fields that hold leaves."""
        return {leaf.route[0] for leaf in self.leaves.values()}

    def name(self, field: str) -> str:
        """What users call a cell's field: `title`, or `steps[0]` for a leaf."""
        return leaf.name if (leaf := self.leaves.get(field)) else field

    def names(self, field: str) -> tuple[str, ...]:
        """Each name that selects a cell, the widest last: `steps[0]`, `steps[]`, `steps`."""
        leaf = self.leaves.get(field)
        return (leaf.name, configured_as(field), leaf.route[0]) if leaf else (field,)

    def named(self, name: str) -> str:
        """The reverse of `name`."""
        return self._leaves_by_name.get(name, name)

    @cached_property
    def _leaves_by_name(self) -> dict[str, str]:
        return {leaf.name: field for field, leaf in self.leaves.items()}

    def leaf_with_id(self, item: str) -> str | None:
        """The field of the leaf that patches and editors know by this id."""
        return self._leaves_by_id.get(item)

    @cached_property
    def _leaves_by_id(self) -> dict[str, str]:
        return {public_id(field): field for field in self.leaves}

    @cached_property
    def set_aside_by_list(self) -> dict[tuple[str, object], list[Slot]]:
        """By list and language, the slots of corrections whose keyless items were removed.

        Each group is in the order in which those items last stood in their list.
        """
        by_list: dict[tuple[str, object], list[Slot]] = {}
        for slot, cell in self.cells.items():
            removed = self.removed_leaves.get(slot.field)
            if cell.set_aside and removed and is_known_by_text(removed.leaf.route):
                by_list.setdefault(list_and_language(slot), []).append(slot)
        for slots in by_list.values():
            slots.sort(key=lambda slot: self.removed_leaves[slot.field].leaf.indexes)
        return by_list

    def find(self, field: str, language: str | None) -> Slot | None:
        """The slot of a cell, however its language is spelt."""
        if (slot := Slot(field, language)) in self.cells:
            return slot
        if language is None:
            return None
        meant = parse_language(language)
        for slot in self.cells:
            if slot.field == field and slot.language and parse_language(slot.language) == meant:
                return slot
        return None

    def source(self, field: str) -> Any:
        """The source text of a translated field or leaf, or what the caller saved in another field.

        For an extracted field whose texts are translated, it is the extracted value.
        """
        if field in self.translated_values:
            return self.translated_values[field]
        leaf = self.leaves.get(field)
        language = leaf.language if leaf else None
        slot = self.find(field, language) or self.find(field, self.base_language)
        value = self.cells[slot].caller if slot else None
        return value.data if value else None

    def text_at(self, name: str) -> Any:
        """What an entry of `extract.from` reads: a field, or else a path such as `sheet.text`."""
        whole_field = self.source(name)
        if whole_field is not None:
            return whole_field
        return text_at({first_step(name): self.source(first_step(name))}, name)

    def patterns_in(self, field: str) -> dict[str, str | None]:
        """The entries of `translate.fields` that gave this field its texts, each with its `key`.

        For example `{"title": None}`, or `{"sizes[].label": "sku"}`.
        """
        if self.find(field, self.base_language or AUTO):
            return {field: None}
        leaves = self.leaves.items()
        return {configured_as(id): leaf.key for id, leaf in leaves if leaf.route[0] == field}

    def extracted_slot(self, slot: Slot) -> Slot:
        """Map an extracted text's source slot (`summary.en`) to its own cell (`summary`).

        Any other slot is returned as it is.
        """
        if slot.field in self.translated_values and slot == self.find(
            slot.field, self.base_language
        ):
            return Slot(slot.field)
        return slot

    def own_values(self) -> dict[Slot, Any]:
        """The source texts and plain fields, which only the caller writes."""
        values = {}
        for slot, cell in self.cells.items():
            is_extracted_text = slot.language and top_field(slot.field) in self.translated_values
            if cell.caller and not cell.task and not is_extracted_text:
                values[slot] = cell.caller.data
        return values

    def known_fields(self) -> dict[str, Any]:
        """The extracted fields that hold a value which no model is about to replace."""
        return {
            slot.field: cell.held.data
            for slot, cell in self.cells.items()
            if cell.task is Task.EXTRACT and cell.held and not cell.unanswered
        }

    def updated(self, **changes: Any) -> Self:
        """`dataclasses.replace` at a tenth of the cost, for the copies that every write makes.

        The copy keeps the cached properties, apart from those that the changes outdate.
        """
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **changes)
        if "cells" in changes:
            vars(copy).pop("_open_by_task", None)
        if "leaves" in changes:
            vars(copy).pop("_leaves_by_name", None)
            vars(copy).pop("_leaves_by_id", None)
        if "cells" in changes or "removed_leaves" in changes:
            vars(copy).pop("set_aside_by_list", None)
        return copy

    def with_cells(self, cells: Mapping[Slot, Cell]) -> Self:
        return self.updated(cells={**self.cells, **cells}) if cells else self

    def with_blocker(self, slots: Iterable[Slot], blocker: Blocker | None) -> Self:
        return self.with_cells({slot: self.cells[slot]._replace(blocker=blocker) for slot in slots})

    def with_work(self, task: Task, **changes: Any) -> Self:
        return self.updated(work={**self.work, task: replace(self.work[task], **changes)})
