"""Saves and deletes that arrive as events, where no caller is waiting for an error."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from glossline.config.access import DEFAULT_SERVICE
from glossline.config.root import Config
from glossline.contracts.events import RecordDeleted
from glossline.contracts.validation import read_json, read_model, read_save
from glossline.errors import Denied, GlosslineError, Invalid, Unavailable
from glossline.pipeline.rejections import reject
from glossline.pipeline.saves.save import Arrival, save_all
from glossline.pipeline.saves.senders import service_for
from glossline.pipeline.services import Services
from glossline.ports.messaging import Delivery
from glossline.records.saves.ordering import Outdated

_FIRST_QUEUED = "glossline-first-queued"
# The bus gives up after a day, so an older `time` is the sender's own and says nothing of arrival.
_BUS_RETRY_SECONDS = 86_400


def ingest(services: Services, deliveries: Sequence[Delivery]) -> dict[Delivery, float]:
    """Apply a batch of upstream events. Returns the deliveries to try again, with their delays."""
    accepted: dict[Delivery, Arrival] = {}
    faults: dict[Delivery, GlosslineError] = {}
    senders: dict[Delivery, str | None] = {}
    for delivery in sorted(deliveries, key=lambda delivery: delivery.sent_at):
        try:
            event = read_json(delivery.body)
            senders[delivery] = _bound_to(services.config, event.get("source"))
            accepted[delivery] = _read(services, delivery, event, senders[delivery])
        except Invalid as error:
            faults[delivery] = error
        except Denied as error:
            faults[delivery] = error
            # The service whose name was misused must not be told that its own save failed.
            senders[delivery] = senders[delivery] or DEFAULT_SERVICE
    outcomes = zip(accepted, save_all(services, list(accepted.values())), strict=True)
    faults |= {sent: outcome for sent, outcome in outcomes if isinstance(outcome, GlosslineError)}

    again = [delivery for delivery, fault in faults.items() if isinstance(fault, Unavailable)]
    for delivery, fault in faults.items():
        if delivery not in again and not isinstance(fault, Outdated):
            try:
                reject(services, delivery.body, fault, delivery.id, senders.get(delivery))
            except Unavailable:
                again.append(delivery)
    return {d: services.timing.after_wait(d.receives, services.runtime.random()) for d in again}


def with_first_time(letter: Delivery) -> str:
    """A dead letter's body, with the time when it was first queued as its first key.

    Without that, it would pass for the newest save when it is sent again.
    """
    if letter.body.startswith(f'{{"{_FIRST_QUEUED}":'):
        return letter.body
    return letter.body.replace("{", f'{{"{_FIRST_QUEUED}":{float(letter.sent_at)},', 1)


def _bound_to(config: Config, source: Any) -> str | None:
    """The service that an event's source is bound to. An event names no role."""
    return next((name for name, each in config.services.items() if source in each.sources), None)


def _read(
    services: Services, delivery: Delivery, event: Mapping[str, Any], bound_to: str | None
) -> Arrival:
    """Parse an event into a save or a delete. Raises Denied if it misuses a service's name."""
    detail, event_id = event.get("detail"), str(event.get("id") or delivery.id)[:100]
    if not isinstance(detail, dict):
        raise Invalid("invalid", "detail: is required, and must be an object")
    detail = {**detail, "service": service_for(services.config, bound_to, detail.get("service"))}
    queued_at = _arrival(event, delivery.sent_at)
    match event.get("detail-type"):
        case "RecordSubmitted":
            return Arrival(read_save(detail, services.config), event_id, queued_at)
        case "RecordDeleted":
            return Arrival(read_model(RecordDeleted, detail), event_id, queued_at)
    raise Invalid("invalid", "detail-type: must be RecordSubmitted or RecordDeleted")


def _arrival(event: Mapping[str, Any], queued_at: float) -> float:
    """When an event first arrived: the earliest of its times on the bus and in the queue.

    The queue's time alone would be too late for an event that is delayed, or delivered twice.
    """
    if isinstance(first_queued := event.get(_FIRST_QUEUED), float):
        queued_at = min(queued_at, first_queued)
    try:
        # The bus rounds its time down to the second.
        on_bus_by = datetime.fromisoformat(event["time"]).timestamp() + 1
    except (KeyError, TypeError, ValueError):
        return queued_at
    is_time_of_bus = queued_at - on_bus_by < _BUS_RETRY_SECONDS
    return min(queued_at, on_bus_by) if is_time_of_bus else queued_at
