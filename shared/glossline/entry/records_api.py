"""The callers' routes, served by the save function."""

from typing import Annotated, Any

from pydantic import Field

from glossline.config.base import LanguageTag
from glossline.entry.http import Answer, Api, ApiRequest, Parameters
from glossline.errors import Invalid
from glossline.events import Name, RecordDeleted, RecordSubmitted
from glossline.pipeline.operations import queries
from glossline.pipeline.saves.save import save
from glossline.validation import read_json, read_model, read_save

api = Api()


class ReadQuery(Parameters):
    language: LanguageTag | None = None
    """Leave out the other target languages."""


class DeleteQuery(Parameters):
    service: Name | None = None
    source_version: Annotated[int, Field(ge=0, lt=2**63)] | None = None


@api.route("PUT", "/records/{type}/{id}", body=RecordSubmitted, reply="Receipt")
def save_record(call: ApiRequest) -> Answer:
    """Save a record. Its gaps are filled afterwards. The body may leave out `type` and `id`."""
    body = with_path(read_json(call.raw), **call.key._asdict())
    # A client that retries a forced save sends the same key, and so pays once.
    event_id = (call.header("idempotency-key") or call.request_id)[:100]
    return save(call.services, read_save(body, call.services.config), event_id)


@api.route("GET", "/records/{type}/{id}", query=ReadQuery, reply="RecordView")
def get_record(call: ApiRequest) -> Answer:
    """Read a record."""
    return queries.get(call.services, call.key, call.query(ReadQuery).language)


@api.route("DELETE", "/records/{type}/{id}", query=DeleteQuery, reply="Receipt")
def delete_record(call: ApiRequest) -> Answer:
    """Erase a record's content, failure rows, large values and memory."""
    key, query = call.key, call.query(DeleteQuery)
    return save(
        call.services, read_model(RecordDeleted, {**key._asdict(), **dict(query)}), call.request_id
    )


def with_path(body: dict[str, Any], **path: str) -> dict[str, Any]:
    for name, value in path.items():
        if str(body.get(name, value)) != value:
            raise Invalid("invalid", f"{name}: the body and the path do not agree")
    return {**body, **path}
