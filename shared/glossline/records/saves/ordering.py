"""The order of a record's saves and deletes, and which service may send them.

Two that have different `source_version`s are ordered by those. Any other two are ordered by when
they arrived, which for an event is when it reached the bus, and not when we came to apply it.
"""

from dataclasses import replace

from glossline.config.access import DEFAULT_SERVICE
from glossline.contracts.events import RecordDeleted, RecordSubmitted
from glossline.errors import Conflict
from glossline.records.record import Record
from glossline.text.versions import rank

# Events overtake each other by seconds. One that is this late was not overtaken.
_OVERTAKING_SECONDS = 900


class Outdated(Conflict):
    """A save or a delete that lost to a later one, in the ordinary way. Nobody needs telling."""

    def __init__(self, message: str) -> None:
        super().__init__("outdated", message)


class VersionsRestarted(Conflict):
    """A lower version that came too late to have been overtaken, so its sender must be told.

    The id may have been used again after a delete, or a mistaken huge version came before.
    """

    def __init__(self, message: str) -> None:
        hint = "if its versions have started again, an operator can reset its order"
        super().__init__("outdated", f"{message}; {hint}")


def for_service(record: Record, service: str | None) -> Record:
    """The record, checked to be this service's. Raises Conflict if it is another's.

    Deleting an id that was never saved does not claim it: another service may still take it.
    """
    service = service or DEFAULT_SERVICE
    if record.was_never_saved and record.service is None and service != DEFAULT_SERVICE:
        # The delete may have been an operator's, so a save that was sent before it stays late.
        return replace(record, service=service, source_version=None)
    if record.service in (None, service):
        return record
    if record.was_never_saved:
        return replace(record, service=service, source_version=None, arrived_at=0, unversioned_at=0)
    message = "service: the record belongs to another service"
    hint = "; it was deleted, so an operator can free its id by resetting its order"
    raise Conflict("other_service", message + hint if record.deleted else message)


def in_order(
    record: Record, instruction: RecordSubmitted | RecordDeleted, arrived_at: float
) -> Record:
    """The record with this save or delete noted as its latest. Raises Conflict if it is not."""
    incoming, stored = instruction.source_version, record.source_version
    is_save = isinstance(instruction, RecordSubmitted)
    versions_ahead = None if incoming is None or stored is None else rank(incoming) - rank(stored)
    versions_differ = versions_ahead not in (None, 0)
    # Different versions settle the order themselves. Then arrival time matters only against the
    # last save or delete that had no version.
    if arrived_at < (record.unversioned_at if versions_differ else record.arrived_at):
        raise Outdated("a save or a delete that arrived later has been applied")
    if incoming is None:
        return record.updated(arrived_at=arrived_at, unversioned_at=arrived_at)
    # A save that is delivered twice must not undo the delete that followed it.
    undoes_delete = record.deleted and versions_ahead == 0 and is_save
    is_lower = versions_ahead is not None and versions_ahead < 0
    if undoes_delete or is_lower:
        state = "was deleted" if record.deleted else "is already"
        message = f"source_version: {incoming} is late; the record {state} at {stored}"
        # A lower version soon after the higher one was merely overtaken, and is dropped quietly.
        patience = 0 if record.deleted else _OVERTAKING_SECONDS
        is_overtaken = arrived_at < record.arrived_at + patience
        deletes_again = record.deleted and not is_save
        raise Outdated(message) if is_overtaken or deletes_again else VersionsRestarted(message)
    return record.updated(source_version=incoming, arrived_at=arrived_at)


def reset_order(record: Record) -> Record:
    """Let the next save have any `source_version` and, after a delete, come from any service."""
    service = None if record.deleted else record.service
    return replace(record, service=service, source_version=None, forces=(), partials={})
