"""The review queue, and how far a review has come."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from glossline import limits
from glossline.config.root import TypeConfig
from glossline.contracts.remedies import remedy_for
from glossline.contracts.review_replies import Counts, PastValue, ReviewCell, Unfinished
from glossline.pipeline.operations import categories
from glossline.pipeline.operations.filters import Filter, sources_of
from glossline.pipeline.operations.queries import Walk
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers.memory import MemoryPlaces, whole_unit
from glossline.pipeline.workers.recollection import Recollection
from glossline.ports.lookup import lookup_of
from glossline.records.cells import Blocker, Cell, HistoryEntry, Slot
from glossline.records.leaves import configured_as
from glossline.records.lists.set_aside import offered_to
from glossline.records.record import Record
from glossline.records.review import history
from glossline.records.review.deciding import shown
from glossline.records.review.reviewing import CellState, Tally, group_of, state_of, tally
from glossline.records.view import iso_time, provenance, set_aside_view
from glossline.text.rich_text import are_nodes, as_text
from glossline.text.syntax.tag_meanings import tag_meanings
from glossline.text.values import json_size
from glossline.translation.segments import split

# A `Walk` stops reading after half of this, since somebody is waiting.
_SECONDS = 6
_RECORDS_AT_A_TIME = 100
PAGE_BYTES = 1_000_000
_STALE = {"code": "stale", "message": "The source has changed since this value was written."}


class QueuePosition(NamedTuple):
    """A position in the queue, which passes over a type's records twice."""

    urgent: bool = True
    """In the first pass, which shows the cells that are doubted or stale."""
    after: str | None = None
    """The id of the last record that is finished."""
    within: str | None = None
    """The id of the record that the last page ended in."""
    first_cell: int = 0
    """The number of that record's next cell."""


@dataclass
class QueuePage:
    """One page of a type's cells: the doubted and stale ones, then the rest, each by id."""

    services: Services
    type_name: str
    filter: Filter
    place: QueuePosition | None
    """Where the page starts. Afterwards, where the next one does, or None at the end."""
    looked_at: int = 0
    looked_through: str | None = None

    def page(self, limit: int) -> list[ReviewCell]:
        """The next cells, up to `limit` or `PAGE_BYTES`. Moves `place` to the next page's start."""
        type_config = self.services.config.type(self.type_name)
        cells: list[ReviewCell] = []
        size = 0
        for record, slot in self._cells(type_config):
            if len(cells) == limit:
                break
            cell = cell_view(record, slot, type_config)
            if draft := unfinished(self.services, record, slot, type_config):
                cell = cell.model_copy(update={"draft": draft})
            size += json_size(cell.as_json())
            if cells and size > PAGE_BYTES:
                break
            cells.append(cell)
        return cells

    def _cells(self, type_config: TypeConfig) -> Iterator[tuple[Record, Slot]]:
        """Yield the cells to review from `self.place` on: first the urgent ones, then the rest.

        `self.place` points at the cell last yielded, so after a `break` the next page has it.
        """
        deadline = Deadline.after(_SECONDS, self.services.runtime)
        while start := self.place:
            chosen = replace(self.filter, urgent=start.urgent)
            most = max(1, min(_RECORDS_AT_A_TIME, limits.REVIEW_RECORDS - self.looked_at))
            walk = Walk(self.services, deadline, self.type_name, start.after, chosen, most)
            # The first pass reads an index, which may lag or lack old records. So the second pass
            # skips urgent cells only in the records that this index lists (None: in all records).
            shown_ids = set() if start.urgent else walk.urgent_ids()
            for record in walk:
                self.looked_at += 1
                chooses = chosen.cells_of(record, type_config)
                was_shown = shown_ids is None or record.key.id in shown_ids
                first = start.first_cell if record.key.id == start.within else 0
                for number, (slot, cell) in islice(enumerate(record.cells.items()), first, None):
                    is_repeat = was_shown and cell.needs_review
                    if not is_repeat and chooses(slot, cell) and state_of(cell):
                        self.place = QueuePosition(start.urgent, walk.after, record.key.id, number)
                        yield record, slot
            if walk.after is None:
                self.place = QueuePosition(urgent=False) if start.urgent else None
                continue
            self.place = QueuePosition(start.urgent, walk.after)
            if self.looked_at >= limits.REVIEW_RECORDS or walk.is_late:
                self.looked_through = walk.after
                return


def cell_view(record: Record, slot: Slot, type_config: TypeConfig) -> ReviewCell:
    cell = record.cells[slot]
    value = as_editors_see(record, slot, cell.held.data) if cell.held else None
    source_fields = sources_of(slot, cell, type_config)
    sources = {record.name(field): record.text_at(field) for field in source_fields}
    unit = whole_unit(record, slot, type_config) if slot.language else None
    if unit:
        sources = {record.name(slot.field): unit.text}
    failure = record.blocker_at(slot)
    reasons = [*cell.doubts, _STALE] if cell.stale else list(cell.doubts)
    if failure:
        reasons.append({"code": failure.code, "message": _fault(failure, slot)})
    return ReviewCell.model_validate(
        {
            "id": record.key.id,
            "field": record.name(slot.field),
            "language": slot.language,
            "service": record.service,
            "version": record.version,
            "shown": shown(record, slot)._asdict(),
            "base_language": record.base_language,
            "sources": {name: text for name, text in sources.items() if text is not None},
            "context": unit.context if unit else None,
            "max_length": unit.max_length if unit else None,
            "value": value,
            "state": str(state_of(cell) or CellState.PENDING),
            "provenance": provenance(cell, cell.held) if cell.held else None,
            "reasons": reasons,
            "candidate": _candidate(failure, slot) if failure else None,
            "tags": tag_meanings(record.source(slot.field)) if unit else None,
            "remedy": remedy_for(failure.task, failure.code) if failure else None,
            "history": past_values(record, slot),
            "last_change": _last_change(cell),
            "set_aside": _offered(record, slot),
            **categories.cell_details(record, slot, type_config),
        }
    )


def as_editors_see(record: Record, slot: Slot, value: Any) -> Any:
    """The value as editors read and write it: rich-text nodes become text with tags."""
    source = record.source(slot.field) if slot.language else None
    is_nodes = isinstance(source, list) and isinstance(value, list) and are_nodes(value)
    return as_text(value, source) if is_nodes else value


def past_values(record: Record, slot: Slot) -> list[PastValue]:
    cell = record.cells[slot]
    current = history.current_entry(cell)
    return [
        PastValue(
            **_signed(entry),
            value=as_editors_see(record, slot, entry.data),
            stale=entry.input != cell.input,
            current=entry == current,
        )
        for entry in history.corrections(cell)
    ]


def _last_change(cell: Cell) -> dict[str, Any] | None:
    entry = history.last_change(cell)
    return {**_signed(entry), "action": entry.action.value} if entry else None


def _signed(entry: HistoryEntry) -> dict[str, Any]:
    at = None if entry.at is None else iso_time(entry.at)
    return {"change": entry.number, "by": entry.by, "at": at, "via": entry.via}


def _offered(record: Record, slot: Slot) -> list[dict[str, Any]]:
    """Corrections of removed list items that may fit this new item, with rich text as tags."""
    views = [set_aside_view(record, each) for each in offered_to(record, slot)]
    for offer in views:
        if isinstance(offer["source"], list):
            if isinstance(offer["value"], list):
                offer["value"] = as_text(offer["value"], offer["source"])
            offer["source"] = as_text(offer["source"])
    return views


def _fault(failure: Blocker, slot: Slot) -> str:
    """A failure's message for one cell. Extracted fields fail together, and each gets its part."""
    fields = {finding.field or "" for finding in failure.findings}
    is_fault_of_source = failure.code != "invalid_answer"  # A damaged file, for example.
    is_of_whole_row = not fields or "" in fields or is_fault_of_source
    if slot.language or is_of_whole_row:
        return failure.message
    own_faults = " ".join(each.message for each in failure.findings if each.field == slot.field)
    return own_faults or f"The same answer was wrong about {', '.join(sorted(fields))}."


def _candidate(failure: Blocker, slot: Slot) -> Any:
    """The refused answer for one cell: a translation, or this field's part of an extracted row."""
    if slot.language:
        return failure.candidate
    # A long row is kept cut off, and is then no JSON.
    with suppress(ValueError):
        row = json.loads(failure.candidate or "")
        return row.get(slot.field) if isinstance(row, dict) else None
    return None


def progress(
    services: Services, type_name: str, after: str | None
) -> tuple[int, dict[str, Counts], str | None]:
    """Count a type's cells by language and review state, for a page of records or for all.

    Returns the number of records, the counts, and the id to go on after (None at the end).
    """
    languages = services.config.type(type_name).target_languages
    total: Tally = Counter()
    if lookup := lookup_of(services.records):
        records, total = lookup.tally(type_name)
        after = None
    else:
        deadline = Deadline.after(_SECONDS, services.runtime)
        walk = Walk(services, deadline, type_name, after, limit=limits.REVIEW_RECORDS)
        records = 0
        for record in walk:
            records += record.exists
            total.update(tally(record))
        after = walk.after
    # A configured language is named as the configuration spells it, and comes first.
    names = {group_of(tag): tag for tag in languages}
    names |= {group: _short(group) for group, _ in sorted(total) if group not in names}
    counted = {group for group, _ in total}
    counts = {
        name: Counts(**{state: total[group, state] for state in Counts.model_fields})
        for group, name in names.items()
        if group in counted
    }
    return records, counts, after


def _short(group: str) -> str:
    """A language as people write it, without a script that is implied: `pt-Latn-BR` is `pt-BR`."""
    short = re.sub(r"-[A-Z][a-z]{3}", "", group)
    return short if group_of(short) == group else group


def unfinished(
    services: Services, record: Record, slot: Slot, type_config: TypeConfig
) -> Unfinished | None:
    """A long text that a model failed at, put together again for a person to finish.

    A failure keeps only the segment at fault. The segments that passed are in memory.
    """
    failure = record.blocker_at(slot)
    if not (slot.language and type_config.translate and failure and failure.model):
        return None
    whole = whole_unit(record, slot, type_config)
    text = split(whole.text, type_config.formats.get(configured_as(slot.field), "text"))
    if len(text.segments) < 2:
        return None

    places = MemoryPlaces(record, type_config, failure.model)
    place_of = {}
    for segment in text.segments:
        unit = whole._replace(text=segment, max_length=None)
        [place_of[segment]] = places.of_model(unit, is_long=True)
    remembered = Recollection(services.memory, place_of.values())
    translations = {
        segment: hit.text for segment, place in place_of.items() if (hit := remembered.at(place))
    }
    if not translations:
        return None

    open_segments = [segment for segment in place_of if segment not in translations]
    # The failure does not say which segment it is for. If only one is missing, it is that one.
    if len(open_segments) == 1 and (answer := failure.candidate):
        [segment] = open_segments
        # With other line breaks, it would move every later paragraph away from its source.
        if answer.count("\n") == segment.count("\n"):
            translations[segment] = answer
    joined = text.join([translations.get(segment, segment) for segment in text.segments])
    return Unfinished(text=joined, open_segments=open_segments)
