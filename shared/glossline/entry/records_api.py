"""The callers' routes, served by the save function."""

from typing import Any

from glossline.config.base import LanguageTag
from glossline.contracts.access import ANY_SERVICE
from glossline.contracts.events import Name, RecordDeleted, RecordSubmitted
from glossline.contracts.files import Upload, UploadRequest
from glossline.contracts.record_replies import Receipt, RecordView
from glossline.contracts.validation import read_json, read_model, read_save
from glossline.entry.http import Api, ApiRequest, Parameters
from glossline.errors import Denied, Invalid
from glossline.pipeline.files import begin_upload
from glossline.pipeline.operations import queries
from glossline.pipeline.saves.save import erase_any, save
from glossline.text.versions import from_text

api = Api()


class ReadQuery(Parameters):
    language: LanguageTag | None = None
    """Leave out the other target languages."""
    plain: bool = False
    """Give the shape that was saved, with the texts of `language` in place of maps."""


class DeleteQuery(Parameters):
    service: Name | None = None
    source_version: str | None = None
    any_service: bool = False
    """An operator's delete: erase the record, whichever service owns it."""


@api.route("PUT", "/records/{type}/{id}", body=RecordSubmitted)
def save_record(request: ApiRequest) -> Receipt:
    """Save a record. Its gaps are filled afterwards. The body may leave out `type` and `id`."""
    return _saved(request, read_json(request.raw))


@api.route("PATCH", "/records/{type}/{id}", body=RecordSubmitted)
def patch_record(request: ApiRequest) -> Receipt:
    """Save some fields of a record that exists: a save with `partial: true`."""
    body = read_json(request.raw)
    if body.get("partial", True) is not True:
        raise Invalid("invalid", "partial: a PATCH is always partial; use PUT for a full save")
    return _saved(request, {"fields": {}, **body, "partial": True})


def _saved(request: ApiRequest, body: dict[str, Any]) -> Receipt:
    """Check the body, and save it under the path's type and id, as the caller's service."""
    body = as_callers(request, with_path(body, **request.key._asdict()))
    # A client that retries a forced save sends the same key, and so pays once.
    saved = save(request.services, read_save(body, request.services.config), request.event_id)
    return Receipt.model_validate(saved)


@api.route("GET", "/records/{type}/{id}", query=ReadQuery)
def get_record(request: ApiRequest) -> RecordView:
    """Read a record."""
    query = request.query(ReadQuery)
    if query.plain and not query.language:
        raise Invalid("invalid", "language: is required with plain")
    view = queries.get(request.services, request.key, query.language, plain=query.plain)
    return RecordView.model_validate(view)


@api.route("DELETE", "/records/{type}/{id}", query=DeleteQuery)
def delete_record(request: ApiRequest) -> Receipt:
    """Erase a record's content, failure rows, large values and memory."""
    key, query = request.key, request.query(DeleteQuery)
    delete_options = query.model_dump(exclude={"any_service"}, exclude_none=True)
    if query.source_version:
        delete_options["source_version"] = from_text(query.source_version)
    if query.any_service:
        if not request.caller.is_operator:
            cause = f"is for operators, on the path {ANY_SERVICE}/records/{{type}}/{{id}}"
            raise Denied("not_allowed", f"any_service: {cause}")
        if delete_options:
            raise Invalid("invalid", f"any_service: cannot be given with {min(delete_options)}")
        return Receipt.model_validate(erase_any(request.services, key, request.event_id))
    delete = read_model(RecordDeleted, as_callers(request, {**key._asdict(), **delete_options}))
    return Receipt.model_validate(save(request.services, delete, request.event_id))


@api.route("POST", "/files", body=UploadRequest)
def upload_file(request: ApiRequest) -> Upload:
    """Get a file's id, and an address to send its bytes to. Name it in a save within a day."""
    body = as_callers(request, read_json(request.raw))
    return begin_upload(request.services, read_model(UploadRequest, body))


def as_callers(request: ApiRequest, body: dict[str, Any]) -> dict[str, Any]:
    """The body with the service that its caller acts as. Raises Denied if it names another."""
    return {**body, "service": request.caller.acting_as(body.get("service"))}


def with_path(body: dict[str, Any], **path: str) -> dict[str, Any]:
    """The body with the path's `type` and `id` in it. It may repeat them, but not differ."""
    for name, value in path.items():
        if str(body.get(name, value)) != value:
            raise Invalid("invalid", f"{name}: the body and the path do not agree")
    return {**body, **path}
