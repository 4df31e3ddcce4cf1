"""Refused saves and messages, which have no reply to carry their error."""

import json
import re
from dataclasses import replace

from glossline import limits
from glossline.contracts.events import RecordRejected
from glossline.errors import GlosslineError, Unavailable
from glossline.pipeline.changes import read_even_if_damaged
from glossline.pipeline.services import Services
from glossline.ports.storage import FailureRow
from glossline.records.record import Key
from glossline.text.values import storable

_KEPT_CHARACTERS = 20_000
# A name that a table can hold: not too long, with no control character or lone surrogate.
_NAME = re.compile(rf"[^\x00-\x1f\ud800-\udfff]{{1,{limits.ID_CHARACTERS}}}")


def reject(
    services: Services, raw: str, error: GlosslineError, reference: str, sender: str | None = None
) -> None:
    """Keep a refused save where an operator will see it, and tell its sender.

    `sender`, if given, is used in place of the service that the save itself names.
    """
    type_name, record_id, named_service, correlation_id = _names(raw)
    service = sender or named_service
    key = Key(type_name, record_id) if type_name and record_id else None
    row = FailureRow(
        key=key,
        task="save",
        code=error.code,
        message=error.message,
        retryable=False,
        at=services.runtime.now(),
        # Keep no text of a late save: it may be the text that a delete has just erased.
        candidate=None if error.code == "outdated" else storable(raw, _KEPT_CHARACTERS),
        service=service,
        correlation_id=correlation_id if key and correlation_id else reference,
    )
    services.failures.write(put=[replace(row, is_guest=_is_guest(services, row))])
    event = RecordRejected(
        service=service,
        type=type_name,
        id=record_id,
        correlation_id=correlation_id or reference,
        code=error.code,
        message=error.message,
    )
    lost = services.bus.publish([event])
    if lost:
        raise Unavailable("bus", "the bus did not take RecordRejected")
    services.telemetry.log("save rejected", key, "warning", code=error.code, reference=reference)
    services.telemetry.count("Rejections")


def _is_guest(services: Services, refusal: FailureRow) -> bool:
    """Whether the refused save names a record id that belongs to another service.

    An id belongs to the service that has the record or, with no record, was first refused for it.
    Such a refusal gets a row of its own, so that it does not replace the owner's.
    """
    if refusal.key is None:
        return False
    record = read_even_if_damaged(services, refusal.key)
    if record.exists:
        return not refusal.is_of(record.service)
    rows = services.failures.of(refusal.key)
    return any(row.id == refusal.id and not row.is_of(refusal.service) for row in rows)


def _names(raw: str) -> list[str | None]:
    """A refused body's type, id, service and correlation id, as far as they can be read."""
    try:
        body = json.loads(raw)
        if "detail-type" in body:  # An event, whose id serves if its save has no correlation id.
            body = {"correlation_id": body.get("id"), **body["detail"]}
        values = [body.get(name) for name in ("type", "id", "service", "correlation_id")]
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return [None] * 4
    texts = (str(value) if type(value) in (str, int) else "" for value in values)
    return [text if _NAME.fullmatch(text) else None for text in texts]
