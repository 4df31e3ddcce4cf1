"""Which records and cells a caller may see and change, and stores that show only those."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from glossline.config.access import DEFAULT_SERVICE, EditorGroup
from glossline.config.root import TypeConfig
from glossline.errors import Denied
from glossline.ports.storage import Damaged, FailureRow, FailureTable, RecordStore
from glossline.records.cells import Cell, Owner, Slot, Value
from glossline.records.record import Key, Record
from glossline.records.review.reviewing import group_of
from glossline.text.json_values import Path
from glossline.text.lookups import grouped


@dataclass(frozen=True)
class Rights:
    """The sum of some groups' rights. A cell is allowed if any one group allows it."""

    groups: tuple[EditorGroup, ...] = (EditorGroup.model_construct(),)  # It builds no validator.
    hidden_services: frozenset[str] = frozenset()

    @property
    def sees_everything(self) -> bool:
        limits = [(group.types, group.languages, group.services) for group in self.groups]
        return (None, None, None) in limits and not self.hidden_services

    def for_editing(self) -> "Rights":
        """These rights, without the groups that may only read."""
        return replace(self, groups=tuple(group for group in self.groups if not group.read_only))

    def allows(self, type_name: str | None, service: str | None, language: str | None) -> bool:
        """Whether a cell may be seen. An extracted field has None for its language."""
        groups = self._groups_for(type_name, service)
        return any(_allows_language(group, language) for group in groups)

    def may_edit(self, record: Record, language: str | None) -> bool:
        return self.for_editing().allows(record.key.type, record.service, language)

    def require_edit(self, record: Record, language: str | None) -> None:
        if not self.may_edit(record, language):
            raise Denied("not_allowed", "your groups do not allow you to change this value")

    def allows_in_type(self, type_name: str, language: str | None) -> bool:
        """Whether a type's cells in a language may be seen in the records of some service."""
        groups = [group for group in self.groups if _is_within(type_name, group.types)]
        return any(_allows_language(group, language) for group in groups)

    def allows_type(self, type_name: str, type_config: TypeConfig) -> bool:
        """Whether the extracted fields or one of the configured languages may be seen."""
        languages = (None, *type_config.target_languages)
        return any(self.allows_in_type(type_name, language) for language in languages)

    def allows_record(self, record: Record) -> bool:
        return bool(self._groups_for(record.key.type, record.service))

    def visible_part(self, record: Record) -> Record:
        """The record with only the cells that may be seen. It must never be stored."""
        type_name, service = record.key.type, record.service
        has_no_language_limit = self.allows(type_name, service, language=None)
        if has_no_language_limit:
            return record

        def is_visible(slot: Slot, cell: Cell) -> bool:
            if slot.language is None:
                return False
            return _is_source(record, slot, cell) or self.allows(type_name, service, slot.language)

        cells = {slot: cell for slot, cell in record.cells.items() if is_visible(slot, cell)}
        # A nested field is cut down to its translated texts: `{name, price}` becomes `{name}`.
        paths = grouped((leaf.route[0], leaf.path[1:]) for leaf in record.leaves.values())
        for field in paths:
            outline = _only_along(paths[field], record.cells[Slot(field)].shown)
            cells[Slot(field)] = Cell(caller=Value(outline, Owner.CALLER))
        texts = {name: text for name, text in record.translated_values.items() if name not in paths}
        return record.updated(cells=cells, translated_values=texts, glossary={}, languages=None)

    def _groups_for(self, type_name: str | None, service: str | None) -> list[EditorGroup]:
        service = service or DEFAULT_SERVICE
        if service in self.hidden_services:
            return []
        return [
            group
            for group in self.groups
            if _is_within(type_name, group.types) and _is_within(service, group.services)
        ]


def _is_within(name: str | None, limit: Collection[str] | None) -> bool:
    return limit is None or name in limit


def _allows_language(group: EditorGroup, language: str | None) -> bool:
    return group.languages is None or group_of(language) in map(group_of, group.languages)


def _is_source(record: Record, slot: Slot, cell: Cell) -> bool:
    """Whether a cell holds the text that its field is translated from."""
    is_filled_by_a_task = bool(cell.task)
    if is_filled_by_a_task or cell.caller is None:
        return False
    return bool(cell.caller.data == record.source(slot.field))


def _only_along(paths: list[Path], value: Any) -> Any:
    """The value with nothing but what these paths lead to. A list's other items become None.

    The path `(1, "a")` turns `[5, {"a": 6, "b": 7}]` into `[None, {"a": 6}]`.
    """
    if () in paths:
        return value
    onward = grouped((path[0], path[1:]) for path in paths)
    kept = {step: _only_along(onward[step], value[step]) for step in onward}
    if isinstance(value, list):
        return [kept.get(index) for index in range(len(value))]
    return kept


class VisibleRecords:
    """A record store in which the records outside some rights were never saved.

    A store for reading gives only the visible part of each record, and takes no writes. A store
    for editing gives whole records, because a change is written as a whole record.
    """

    def __init__(self, store: RecordStore, rights: Rights, *, for_editing: bool) -> None:
        self._store = store
        self._rights = rights
        self._for_editing = for_editing
        # These give only ids and change no record. Ids are shared within a type.
        self.keys = store.keys
        self.keys_to_review = store.keys_to_review

    def get(self, key: Key) -> Record:
        """The part of the record that may be seen. A forbidden record reads as one never saved."""
        try:
            record = self._store.get(key)
        except Damaged as damage:
            if self._rights.allows_record(damage.remains):
                raise
            return Record(key)
        return self._as_seen(record) if self._rights.allows_record(record) else Record(key)

    def get_many(self, keys: Collection[Key]) -> Iterator[Record]:
        """Leaves out the hidden records, so that they count nowhere."""
        allowed = filter(self._rights.allows_record, self._store.get_many(keys))
        return map(self._as_seen, allowed)

    def put(self, old: Record, new: Record) -> Record | None:
        """Store a change, unless it alters a decision in a cell that may not be edited."""
        if not self._for_editing:
            raise Denied("not_allowed", "this route changes no record")
        for slot in old.cells.keys() | new.cells.keys():
            if _decisions(old, slot) != _decisions(new, slot):
                self._rights.require_edit(old, slot.language)
        return self._store.put(old, new)

    def _as_seen(self, record: Record) -> Record:
        return record if self._for_editing else self._rights.visible_part(record)


def _decisions(record: Record, slot: Slot) -> tuple[object, ...]:
    """What editors have decided about a cell."""
    cell = record.cells.get(slot, Cell())
    return cell.editor, cell.set_aside, cell.approval


class VisibleFailures:
    """The failure rows within some rights, for reading."""

    def __init__(self, table: FailureTable, rights: Rights) -> None:
        self._table = table
        self._rights = rights

    def of(self, key: Key) -> list[FailureRow]:
        return list(filter(self._is_visible, self._table.of(key)))

    def page(self, cursor: Any, limit: int) -> tuple[list[FailureRow], Any]:
        rows, next_cursor = self._table.page(cursor, limit)
        return list(filter(self._is_visible, rows)), next_cursor

    def _is_visible(self, row: FailureRow) -> bool:
        type_name = row.key.type if row.key else None
        return self._rights.allows(type_name, row.service, row.language)
