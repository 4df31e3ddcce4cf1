"""Encoding a request to the REST API, and how its reply becomes a typed model or an error."""

import json
from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import UUID

from pydantic import ValidationError

from glossline import errors, limits
from glossline.contracts.record_replies import Error, Reply
from glossline.text.lookups import batches

SomeReply = TypeVar("SomeReply", bound=Reply)
Id = str | int | UUID
Parameters = Mapping[str, Any]
"""A query or a body. None stands for a key that is left out."""

BAD_REPLY = "bad_reply"
GATEWAY = "gateway"
"""The code of an error that API Gateway gave, with no answer from Glossline."""
# API Gateway takes a URL of 10,240 characters, and a cursor or a search may need half of that.
_ID_CHARACTERS_IN_A_URL = 4_000
RECORDS = "/records/{type}"
RECORD = "/records/{type}/{id}"

_ERRORS: dict[int, type[errors.GlosslineError]] = {
    400: errors.Invalid,
    403: errors.Alert,
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.TooLarge,
    422: errors.Invalid,
    429: errors.Wait,
    500: errors.Alert,
    502: errors.Alert,
}


def encode(body: Any) -> bytes:
    try:
        text = json.dumps(body, ensure_ascii=False, default=_as_json)
    except (TypeError, ValueError, RecursionError) as error:
        raise errors.Invalid("not_json", f"the body is not JSON: {error}") from None
    # Half a surrogate pair becomes its JSON escape, which the API then refuses by name.
    return text.encode(errors="backslashreplace")


def _as_json(value: object) -> str | int | float:
    """JSON for the types that database drivers return. boto3 gives any number as a Decimal."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def parsed(reply: type[SomeReply], content: Any) -> SomeReply:
    """The content as the given model, or Unavailable with the first thing that does not fit."""
    try:
        return reply.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        message = f"the stack's reply does not fit this version of the client ({cause})"
        raise errors.Unavailable(BAD_REPLY, message) from None


def error_for(status: int, reply: Error) -> errors.GlosslineError:
    """The error that is named for what the caller should do about this reply."""
    kind = _ERRORS.get(status, errors.Unavailable)
    if reply.code == GATEWAY and status not in (413, 429):
        # No route ran: either the URL or the role is wrong, or AWS is failing.
        kind = errors.Alert if status < 500 else errors.Unavailable
    error = kind(reply.code, reply.message)
    error.status = status
    error.findings = tuple(
        errors.Finding(view.code, view.message, view.field) for view in reply.findings
    )
    return error


def id_groups(ids: Collection[Id] | None) -> list[str | None]:
    """The `ids` parameters that cover these ids, each short enough for a URL. None asks for all."""
    if ids is None:
        return [None]

    def length_of(record_id: str) -> int:
        return len(quote(f"{json.dumps(record_id)}, ", safe=""))

    # A lone id would otherwise be read as its characters.
    ordered = [ids] if isinstance(ids, str) else sorted(set(map(str, ids)))
    groups = batches(ordered, limits.FILTER_IDS, length_of, _ID_CHARACTERS_IN_A_URL)
    return [json.dumps(group) for group in groups]
