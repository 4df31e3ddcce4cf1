"""Asking again for values that exist, after a new model, schema or language."""

from glossline.errors import Invalid, TooLarge
from glossline.pipeline.changes import Change, change
from glossline.pipeline.operations.estimates import estimate
from glossline.pipeline.operations.queries import Walk
from glossline.pipeline.saves.mock_values import protect_real_values
from glossline.records import editing
from glossline.records.record import Lane, Record
from glossline.records.settling import fresh_tasks, in_lane
from glossline.replies import Estimate

# An estimate cuts every text into segments, which must fit in one request's time.
_CHARACTERS_IN_HAND = 4_000_000


def reprocess(
    walk: Walk, selection: editing.Selection, *, dry_run: bool
) -> tuple[int, Estimate | None]:
    """Do one page. Returns how many records were reopened, and a dry run's estimate."""
    services, type_name = walk.services, walk.type_name
    type_config = services.config.type(type_name)
    if selection.field not in (None, *type_config.translated, *type_config.extracted):
        raise Invalid("invalid", f"field: {type_name} fills no field named {selection.field!r}")

    def reopened(record: Record) -> Record:
        if not record.exists:
            return record
        try:
            edited = editing.reprocess(record, type_config, selection, services.runtime.now())
        except TooLarge as error:
            raise TooLarge(error.code, f"{record.key}: {error.message}") from None
        protect_real_values(services, record, edited)
        return in_lane(record, edited, Lane.BULK)

    records: list[Record] = []
    in_hand = 0
    for record in walk:
        in_hand += record.weight
        if records and in_hand > _CHARACTERS_IN_HAND:
            break
        records.append(record)
    if dry_run:
        expected = estimate(services, [Change(record, reopened(record)) for record in records])
        return expected.records, expected
    changes = services.runtime.map(lambda record: change(services, record, reopened), records)
    return sum(bool(fresh_tasks(*changed)) for changed in changes), None
