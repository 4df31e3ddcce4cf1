"""Projecting each committed change onto outbound events and failure rows."""

import json
from collections.abc import Iterable, Sequence

from glossline.contracts.events import Event
from glossline.errors import Unavailable
from glossline.pipeline import copies
from glossline.pipeline.changes import Change
from glossline.pipeline.examples import index_examples
from glossline.pipeline.files import hold_again
from glossline.pipeline.quality.learning import index_corrections
from glossline.pipeline.quality.metrics import count_changed_values
from glossline.pipeline.quality.new_values import draw_from_changes
from glossline.pipeline.saves.erasure import erase_traces
from glossline.pipeline.services import Services
from glossline.ports.storage import FailureRow
from glossline.records.announcing import announcements, new_blockers
from glossline.records.cells import Blocker
from glossline.records.record import Key, Record, Status
from glossline.records.saves.partial import sets_since
from glossline.text.lookups import batches

_CHARACTERS_IN_HAND = 8_000_000
_EVENTS_A_CALL = 10
_SMALL_TABLE_ROWS_A_RECORD = 4


def announce(services: Services, changes: Iterable[Change]) -> int:
    """Publish the changes' events in order, and update failure rows, indexes and memory.

    Returns how many changes, counted from the first, are complete.
    """
    done = 0
    try:
        for group in _in_groups(services, changes):
            finished = _announce_group(services, group)
            done += finished
            if finished < len(group):
                break
    except Unavailable as error:
        services.telemetry.log("announcing interrupted", None, "warning", code=error.code)
    return done


def reannounce(services: Services, *records: Record) -> int:
    """Rebuild records' events and failure rows from the table. Returns the number of events."""
    keys = [record.key for record in records]
    rows, sharers = _stored_rows(services, keys), copies.sharers(services, keys)

    def put_right(record: Record) -> Record:
        """Redo for one record what the stream does after a change. Returns it as it is now."""
        _rebuild_rows(services, record, [row for row in rows if row.key == record.key])
        if record.erased_in:
            erase_traces(services, record, record.erased_at)
        hold_again(services, record)
        if record.key in sharers:
            copies.withdraw_corrections(services, record.key)
        if not copies.copies_in(record):
            return record
        copies.check_copies(services, record.key)
        return services.records.get(record.key)

    events = []
    for record in services.runtime.map(put_right, records):
        events += _events(services, Record(record.key), record)
    index_corrections(services, [(Record(record.key), record) for record in records])
    calls = list(batches(events, _EVENTS_A_CALL))
    lost_by_call = services.runtime.map(services.bus.publish, calls)
    if any(lost_by_call):
        raise Unavailable("bus", "the bus did not take every event")
    return len(events)


def _events(services: Services, old: Record, new: Record) -> list[Event]:
    type_config = services.config.types.get(new.key.type)
    return list(announcements(old, new, type_config.extracted_from if type_config else ()))


def _stored_rows(services: Services, keys: Sequence[Key]) -> list[FailureRow]:
    """These records' failure rows, and maybe others': a small table is read whole, in one call."""
    if len(keys) > 1:
        rows, cursor = services.failures.page(None, _SMALL_TABLE_ROWS_A_RECORD * len(keys))
        if not cursor:
            return rows
    return [row for rows in services.runtime.map(services.failures.of, keys) for row in rows]


def _rebuild_rows(services: Services, record: Record, stored: Iterable[FailureRow]) -> None:
    """Make the `stored` rows agree with the record's failures. A refused save's row stays."""
    wanted = _rows(record, record.blockers())
    ids = {row.id for row in wanted}
    stale = [row for row in stored if not row.refused and row.id not in ids]
    if wanted or stale:
        services.failures.write(wanted, stale)
        # That write may have undone the stream's, if the record has changed since it was read.
        latest = services.records.get(record.key)
        if latest.blockers() != record.blockers():
            _rebuild_rows(services, latest, services.failures.of(record.key))


def _in_groups(
    services: Services, changes: Iterable[Change]
) -> Iterable[list[tuple[Change, list[Event]]]]:
    """The changes with their events, in groups that fit in memory."""
    group: list[tuple[Change, list[Event]]] = []
    size = 0
    for changed in changes:
        events = _events(services, *changed) if services.has_subscribers else []
        group.append((changed, events))
        size += changed.new.weight
        if size > _CHARACTERS_IN_HAND:
            yield group
            group, size = [], 0
    yield group


def _announce_group(services: Services, group: Sequence[tuple[Change, list[Event]]]) -> int:
    """Publish a group's events. Returns how many changes come before the first lost event."""
    changes = [changed for changed, _ in group]
    _project_failures(services, changes)
    index_examples(services, changes)
    index_corrections(services, changes)
    draw_from_changes(services, changes)
    change_of_event = [index for index, (_, events) in enumerate(group) for _ in events]
    lost = services.bus.publish([event for _, events in group for event in events])
    finished = min((change_of_event[index] for index in lost), default=len(group))
    for (old, new), events in group[:finished]:
        # Only now: a change that is tried again needs the large values that it replaced.
        _follow_up(services, old, new)
        _report(services, old, new, events)
    return finished


def _follow_up(services: Services, old: Record, new: Record) -> None:
    """Clean up after a change: erase what a delete leaves, and redo copies of lost corrections."""
    erased = _was_erased(old, new)
    # Even in a type that is not trusted now: its corrections may have been copied while it was.
    withdrawn = copies.corrections_in(old).items() - copies.corrections_in(new).items()
    if erased or withdrawn:
        # The record's entries in memory are found through an index. Wait until it has caught up.
        written_at = new.updated_at if erased else copies.last_written(services, old)
        indexed_at = min(written_at, new.updated_at) + services.timing.index_lag
        services.runtime.sleep(max(0, indexed_at - services.runtime.now()))
    is_cleanup = new.cleanup_at != old.cleanup_at  # A delete, or the sweep's later pass after one.
    if erased or is_cleanup:
        erase_traces(services, new, new.erased_at)
    elif services.records.orphans_large_values(old, new):
        services.records.clean(new)
    if withdrawn or (is_cleanup and copies.sharers(services, [new.key])):
        copies.withdraw_corrections(services, new.key)
    old_copies = copies.copies_in(old)
    has_new_copy = any(old_copies.get(slot) != copy for slot, copy in copies.copies_in(new).items())
    if has_new_copy:
        copies.check_copies(services, new.key)


def _was_erased(old: Record, new: Record) -> bool:
    """Whether the record was deleted after `old`. `erased_in` is the version of its last delete."""
    return new.erased_in > old.version


def _project_failures(services: Services, changes: Sequence[Change]) -> None:
    """Bring the failure table into line with these changes, in one write."""
    # By id, each row that changes, with True to put it or False to delete it. The last change wins.
    rows: dict[tuple[str, str], tuple[FailureRow, bool]] = {}
    saved: dict[Key, Record] = {}
    for old, new in changes:
        current = set(new.blockers())
        resolved = _rows(old, [blocker for blocker in old.blockers() if blocker not in current])
        if _was_erased(old, new):
            # A large record's failures went with its cells, so `old` may no longer name them.
            known = (*services.failures.of(new.key), *(row for row, _ in rows.values()))
            resolved += [row for row in known if row.key == new.key and not row.refused]
        rows.update({row.id: (row, False) for row in resolved})
        rows.update({row.id: (row, True) for row in _rows(new, new_blockers(old, new))})
        if new.saved_at != old.saved_at:
            saved[new.key] = new
    # An accepted save removes the failure row of the record's earlier, refused save.
    for row in services.failures.refusals(saved):
        if row.key and _is_made_good(row, saved[row.key]):
            rows[row.id] = row, False
    services.failures.write(
        put=[row for row, present in rows.values() if present],
        delete=[row for row, present in rows.values() if not present],
    )


def _is_made_good(refusal: FailureRow, record: Record) -> bool:
    """Whether the service whose save was refused has saved the record since.

    If its last saves were partial, they must have set every field of the refused one.
    """
    if record.saved_at < refusal.at or not refusal.is_of(record.service):
        return False
    if not record.partials:
        return True
    try:
        body = json.loads(refusal.candidate or "")
        save = body.get("detail", body)  # An event holds its save under `detail`.
        return sets_since(record, list(save["fields"]), refusal.at)
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return False


def _rows(record: Record, blockers: Iterable[Blocker]) -> list[FailureRow]:
    return [_row(record, blocker) for blocker in blockers if not blocker.skipped]


def _row(record: Record, blocker: Blocker) -> FailureRow:
    return FailureRow(
        key=record.key,
        task=blocker.task.value,
        code=blocker.code,
        message=blocker.message,
        retryable=blocker.retryable,
        at=record.updated_at,
        field=blocker.field,
        language=blocker.language,
        findings=blocker.findings,
        candidate=blocker.candidate,
        model=blocker.model,
        service=record.service,
        correlation_id=record.correlation_id,
    )


def _report(services: Services, old: Record, new: Record, events: Sequence[Event]) -> None:
    """Log a change's events, and count its new values and whether its record finished."""
    if events:
        services.telemetry.log("announced", new, "debug", events=[type(e).__name__ for e in events])
    count_changed_values(services, old, new)
    is_finished = new.exists and new.status is not Status.PENDING
    if is_finished and (old.status is Status.PENDING or new_blockers(old, new)):
        services.telemetry.count("RecordsFinished")
        services.telemetry.count("RecordsFailed", int(new.status is Status.FAILED))
