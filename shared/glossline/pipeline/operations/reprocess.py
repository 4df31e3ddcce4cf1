"""Asking again for values that exist, after a new model, schema or language."""

from dataclasses import asdict, dataclass

from glossline.contracts.replies import Estimate
from glossline.errors import TooLarge
from glossline.pipeline.backfills import BackfillFeed, OpenedWork, after_cancel
from glossline.pipeline.changes import Change, change
from glossline.pipeline.operations.estimates import estimate
from glossline.pipeline.operations.filters import ChoosesCell, require_filled_field
from glossline.pipeline.operations.queries import Walk
from glossline.pipeline.saves.mock_values import protect_real_values, without_mock_approvals
from glossline.records import reopening
from glossline.records.cells import Cell, Slot
from glossline.records.record import Lane, Record
from glossline.records.settling import fresh_tasks, in_lane

# An estimate cuts every text into segments, which must fit in one request's time.
_CHARACTERS_IN_HAND = 4_000_000


@dataclass(frozen=True, kw_only=True)
class _Filtered(reopening.Selection):
    """A selection, narrowed to the cells of one record that a filter chooses."""

    chooses: ChoosesCell

    def matches(self, record: Record, slot: Slot, cell: Cell) -> bool:
        return super().matches(record, slot, cell) and self.chooses(slot, cell)


def reprocess(
    walk: Walk,
    selection: reopening.Selection,
    backfill: BackfillFeed,
    *,
    dry_run: bool,
    most: int | None = None,
) -> tuple[int, Estimate | None]:
    """Do one page. Returns how many records were reopened, up to `most`, and any estimate."""
    services, type_name = walk.services, walk.type_name
    type_config = services.config.type(type_name)
    require_filled_field(selection.field, type_name, type_config)

    def reopened(record: Record) -> Record:
        if not walk.filter.admits(record):
            return record
        # First close what a cancelled backfill left open, so that this one can reopen it.
        record = after_cancel(services, record)
        chosen = _Filtered(**asdict(selection), chooses=walk.filter.cells_of(record, type_config))
        try:
            edited = without_mock_approvals(services, record)
            edited = reopening.reprocess(edited, type_config, chosen, services.runtime.now())
        except TooLarge as error:
            raise TooLarge(error.code, f"{record.key}: {error.message}") from None
        protect_real_values(services, record, edited)
        return in_lane(record, edited, Lane.BULK, backfill.id)

    edits: list[Change] = []
    characters = reopened_count = 0
    for record in walk:
        characters += record.weight
        # A `break` leaves this record for the next page. The first is taken however large it is.
        if reopened_count == most or (edits and characters > _CHARACTERS_IN_HAND):
            break
        edits.append(Change(record, reopened(record)))
        if fresh_tasks(*edits[-1]):
            reopened_count += 1
    if dry_run:
        expected = estimate(services, edits)
        return expected.records, expected
    backfill.require_uncancelled(services)
    records = [old for old, new in edits if new != old]
    changes = services.runtime.map(lambda record: change(services, record, reopened), records)
    backfill.note(services, [OpenedWork.by(*changed) for changed in changes])
    return sum(bool(fresh_tasks(*changed)) for changed in changes), None
