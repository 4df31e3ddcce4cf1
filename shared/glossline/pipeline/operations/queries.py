"""Reading records, one at a time or in pages."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from glossline import limits
from glossline.errors import NotFound, Unavailable
from glossline.pipeline.operations.filters import EVERYTHING, Filter
from glossline.pipeline.services import Deadline, Services
from glossline.ports.lookup import lookup_of
from glossline.records.record import Key, Record, Setback
from glossline.records.view import view
from glossline.text.languages import parse_language
from glossline.text.values import json_size


def existing(services: Services, key: Key) -> Record:
    record = services.records.get(key)
    if not record.exists:
        state = "was deleted" if record.deleted else "does not exist"
        raise NotFound("not_found", f"{key} {state}")
    return record


def get(
    services: Services, key: Key, language: str | None = None, *, plain: bool = False
) -> dict[str, Any]:
    return fitted_view(_with_pause(services, existing(services, key)), language, plain=plain)


def _with_pause(services: Services, record: Record) -> Record:
    """The record as readers see it: if a budget or a pause holds its work, it says so."""
    # A read must not fail because the usage table does.
    with suppress(Unavailable):
        if (tasks := record.due()) and (hold := services.meter.hold(record.payer)):
            for task in tasks:
                record = record.with_work(task, setback=Setback("wait", hold.code, hold.message))
    return record


def fitted_view(
    record: Record, language: str | None = None, *, plain: bool = False
) -> dict[str, Any]:
    """The record as a reply shows it, with only the translations into `language` if that is given.

    Otherwise it has all of them, or none if they would make it too large for a reply.
    """
    if language is None:
        whole = view(record)
        if json_size(whole) <= limits.REPLY_BYTES:
            return whole
    meant = parse_language(language) if language else None
    omitted = {
        slot
        for slot, cell in record.cells.items()
        if cell.task and slot.language and parse_language(slot.language) != meant
    }
    languages = sorted({slot.language or "" for slot in omitted})
    if plain:
        return view(record, omitted, plain_in=language)
    return {**view(record, omitted), "omitted_languages": languages}


@dataclass
class Walk:
    """One page of a type's records, in order of id. It ends early when time is running out."""

    services: Services
    deadline: Deadline
    type_name: str
    after: str | None
    """Where the page starts. Afterwards, where the next one does, or None at the end."""
    filter: Filter = EVERYTHING
    """It narrows the page where the store can. Other records, and tombstones, may still come."""
    limit: int = 100
    looked_at: int = 0

    def __iter__(self) -> Iterator[Record]:
        """Yield the records. After a `break`, the next page starts with the last one yielded."""
        keys = self._keys()
        for record in self.services.records.get_many(keys):
            self.looked_at += 1
            yield record
            self.after = record.key.id
            if self.is_late:
                return
        self.after = keys[-1].id if len(keys) == self.limit else None

    @property
    def is_late(self) -> bool:
        return self.services.runtime.now() > self.deadline.halfway

    def urgent_ids(self) -> set[str] | None:
        """The next ids in the index of records to review. None if this walk does not use it."""
        if self.filter.ids is not None or lookup_of(self.services.records):
            return None
        keys = self.services.records.keys_to_review(self.type_name, self.after, self.limit)
        return {key.id for key in keys}

    def _keys(self) -> Sequence[Key]:
        """This page's keys, from the narrowest index that the store has for the filter."""
        wanted, records = self.filter, self.services.records
        if wanted.ids is not None:
            later = sorted({id_ for id_ in wanted.ids if id_ > (self.after or "")})
            return [Key(self.type_name, id_) for id_ in later[: self.limit]]
        if (lookup := lookup_of(records)) and wanted != EVERYTHING:
            return lookup.keys(self.type_name, wanted.clues(), self.after, self.limit)
        if wanted.urgent:
            return records.keys_to_review(self.type_name, self.after, self.limit)
        return records.keys(self.type_name, wanted.status, self.after, self.limit)


def list_records(walk: Walk) -> list[dict[str, Any]]:
    """One page of matching records, cut to fit a reply. Moves `walk.after` on."""
    type_config = walk.services.config.type(walk.type_name)
    views: list[dict[str, Any]] = []
    size = 0
    for record in walk:
        if walk.filter.matches(record, type_config):
            shown = fitted_view(_with_pause(walk.services, record))
            size += json_size(shown)
            if views and size > limits.REPLY_BYTES:
                break
            views.append(shown)
    return views
