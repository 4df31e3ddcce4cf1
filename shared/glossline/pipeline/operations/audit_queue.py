"""The audit queue: the drawn values that nobody has decided on, without their doubts."""

from collections.abc import Iterator
from dataclasses import dataclass

from glossline import limits
from glossline.contracts.record_replies import Provenance
from glossline.contracts.review_replies import IN_AUDIT, ReviewCell
from glossline.pipeline.operations.filters import Filter
from glossline.pipeline.operations.review import PAGE_BYTES, cell_view
from glossline.pipeline.quality.values import audited_cells, language_prefix, place_of, was_right
from glossline.pipeline.services import Deadline, Services
from glossline.ports.audits import Audit
from glossline.records.cells import Slot
from glossline.records.record import Key, Record
from glossline.text.values import json_size

_RECORDS_AT_A_TIME = 25
# `reason` and `candidate` tell of an objection or a withdrawn value, so they are doubts too.
_HINTS = {"doubts": True, "reason": True, "candidate": True, "approved": {"doubts"}}


def for_auditor(cell: ReviewCell) -> ReviewCell:
    """The cell without doubts or hints, tagged so that a decision on it counts as an audit."""
    provenance = None
    if cell.provenance:
        facts = cell.provenance.model_dump(exclude_unset=True, exclude=_HINTS)  # type: ignore[arg-type]
        provenance = Provenance.model_validate(facts)
    shown = cell.shown.model_copy(update={"source": IN_AUDIT + cell.shown.source})
    return cell.model_copy(
        update={"provenance": provenance, "shown": shown, "reasons": [], "set_aside": []}
    )


@dataclass
class AuditPage:
    """One page of the audit queue. With `ids`, it has those records' decided audits too."""

    services: Services
    deadline: Deadline
    type_name: str
    filter: Filter
    after: str | None
    """The place that the page follows. Afterwards, where the next starts, or None at the end."""
    looked_at: int = 0
    _cut_off_after: str | None = None

    def page(self, limit: int) -> list[ReviewCell]:
        """The next cells to audit. Moves `after` on, to None at the end of the queue."""
        type_config = self.services.config.type(self.type_name)
        drawn = self._waiting() if self.filter.ids is None else self._of_records(self.filter.ids)
        cells: list[ReviewCell] = []
        size = 0
        for place, record, slot in drawn:
            is_full = len(cells) == limit or size > PAGE_BYTES
            if is_full or self.looked_at == limits.REVIEW_RECORDS:
                return cells
            self.looked_at += 1
            self.after = place
            if slot and self.filter.cells_of(record, type_config)(slot, record.cells[slot]):
                cells.append(for_auditor(cell_view(record, slot, type_config)))
                size += json_size(cells[-1].as_json())
        self.after = self._cut_off_after
        return cells

    def _waiting(self) -> Iterator[tuple[str, Record, Slot | None]]:
        """Each waiting audit's position, record and slot (None if no decision is needed)."""
        prefix = "" if self.filter.group is None else language_prefix(self.filter.group)
        stored = self.services.audits.waiting(self.type_name, prefix, self.after or "")
        waiting = self._until_late(stored)
        cells = audited_cells(self.services, self.type_name, waiting, _RECORDS_AT_A_TIME)
        for audit, record, slot in cells:
            if self.services.rights.allows(self.type_name, record.service, audit.language):
                is_undecided = slot is not None and was_right(record.cells[slot]) is None
                yield audit.place, record, slot if is_undecided else None

    def _until_late(self, audits: Iterator[Audit]) -> Iterator[Audit]:
        """The audits until half the time has gone, as an editor's rights may hide them all."""
        for audit in audits:
            yield audit
            if self.services.runtime.now() > self.deadline.halfway:
                self._cut_off_after = audit.place
                return

    def _of_records(self, ids: tuple[str, ...]) -> Iterator[tuple[str, Record, Slot | None]]:
        """These records' values that were drawn for audit, decided or not, in the queue's order."""
        keys = [Key(self.type_name, record_id) for record_id in set(ids)]
        type_config = self.services.config.type(self.type_name)
        cells = {}
        for record in self.services.records.get_many(keys):
            chooses = self.filter.cells_of(record, type_config)
            for slot, cell in record.cells.items():
                place = place_of(record, slot)
                if place and place > (self.after or "") and chooses(slot, cell):
                    cells[place] = record, slot
        for place in sorted(self.services.audits.find(self.type_name, cells)):
            yield place, *cells[place]
