"""The REST API from the caller's side. Commands and the review page use nothing else."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from glossline import replies
from glossline.errors import Finding, GlosslineError, Unavailable
from glossline.record_replies import Error, ErrorReply, Receipt, RecordView, Reply
from glossline.text.paths import path_of, value_at
from glossline.validation import causes

SomeReply = TypeVar("SomeReply", bound=Reply)
SomePage = TypeVar("SomePage", bound=replies.Page)
Parameters = Mapping[str, Any]
"""A query or a body. None stands for a key that is left out."""

BAD_REPLY = "bad_reply"
RECORDS = "/records/{type}"
RECORD = "/records/{type}/{id}"
_IDS_IN_A_URL = 25
_CORRECTION = "/corrections/{type}/{id}"


@dataclass(frozen=True)
class Request:
    method: str
    resource: str
    """As the template spells it: `/records/{type}/{id}`."""
    path: Mapping[str, str] = field(default_factory=dict)
    query: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None


class Refused(GlosslineError):
    """The API answered with an error."""

    def __init__(self, status: int, error: Error) -> None:
        findings = [Finding(each.code, each.message, each.field) for each in error.findings]
        super().__init__(error.code, error.message, findings=findings)
        self.status = status


def encode(body: Any) -> bytes:
    # Half a surrogate pair becomes its JSON escape, which the API then refuses by name.
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")


class Client:
    """A deployed stack or the local one: they differ only in `send`."""

    def __init__(self, send: Callable[[Request], tuple[int, str]]) -> None:
        self._send = send

    def call(
        self,
        method: str,
        resource: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | bytes | None = None,
        **path: str,
    ) -> Any:
        """Any route, with its reply as plain JSON. An error reply raises `Refused`."""
        given = {name: str(value) for name, value in (query or {}).items() if value is not None}
        content = body if isinstance(body, bytes | None) else encode(body)
        status, text = self._send(Request(method, resource, path, given, content))
        reply = json.loads(text)
        if status >= 400:
            raise Refused(status, _parsed(ErrorReply, reply).error)
        return reply

    def read(
        self, reply: type[SomeReply], resource: str, query: Parameters | None = None, **path: str
    ) -> SomeReply:
        return _parsed(reply, self.call("GET", resource, query=query, body=None, **path))

    def get_config(self) -> replies.ConfigSummary:
        return self.read(replies.ConfigSummary, "/config")

    def get_status(self) -> replies.StackStatus:
        return self.read(replies.StackStatus, "/status")

    def get_usage(self, since: str | None = None, until: str | None = None) -> replies.UsageReport:
        return self.read(replies.UsageReport, "/usage", {"since": since, "until": until})

    def save_record(self, type_name: str, record_id: str, save: Mapping[str, Any]) -> Receipt:
        return _parsed(Receipt, self.call("PUT", RECORD, body=save, type=type_name, id=record_id))

    def get_record(self, type_name: str, record_id: str) -> RecordView:
        reply = self.call("GET", RECORD, type=type_name, id=record_id)
        return self._with_all_languages(_parsed(RecordView, reply))

    def list_records(
        self,
        type_name: str,
        status: str | None = None,
        *,
        ids: Collection[str] | None = None,
        **filters: Any,
    ) -> Iterator[RecordView]:
        """`filters` are the route's: `stale`, `doubted`, `invalid` and `search`."""
        ordered = sorted(set(ids or ()))
        starts = range(0, len(ordered), _IDS_IN_A_URL)
        groups = [json.dumps(ordered[start : start + _IDS_IN_A_URL]) for start in starts]
        for group in [None] if ids is None else groups:
            query = {**filters, "status": status, "ids": group}
            for page in self._pages(replies.RecordPage, "GET", RECORDS, query, type=type_name):
                yield from map(self._with_all_languages, page.records)

    def delete_record(self, type_name: str, record_id: str, **query: Any) -> Receipt:
        reply = self.call("DELETE", RECORD, query=query, type=type_name, id=record_id)
        return _parsed(Receipt, reply)

    def reset_record_order(self, type_name: str, record_id: str) -> Receipt:
        reply = self.call("DELETE", "/order/{type}/{id}", type=type_name, id=record_id)
        return _parsed(Receipt, reply)

    def correct_cell(self, type_name: str, record_id: str, body: Parameters) -> replies.Corrected:
        reply = self.call("PUT", _CORRECTION, body=body, type=type_name, id=record_id)
        return _parsed(replies.Corrected, reply)

    def release_cell(self, type_name: str, record_id: str, cell: Parameters) -> RecordView:
        reply = self.call("DELETE", _CORRECTION, query=cell, type=type_name, id=record_id)
        return _parsed(RecordView, reply)

    def preview_record(self, type_name: str, save: Mapping[str, Any]) -> RecordView:
        return _parsed(RecordView, self.call("POST", "/preview/{type}", body=save, type=type_name))

    def import_lines(self, lines: bytes, **query: Any) -> replies.Imported:
        return _parsed(replies.Imported, self.call("POST", "/imports", query=query, body=lines))

    def list_failures(self, selection: Parameters) -> Iterator[replies.FailureView]:
        for page in self._pages(replies.FailurePage, "GET", "/failures", selection):
            yield from page.failures

    def retry(self, selection: Parameters) -> int:
        """Reopen the failures that match. Returns the number of records."""
        pages = self._pages(replies.Reopened, "POST", "/failures/retry", selection)
        return sum(page.records for page in pages)

    def reprocess_records(self, selection: Parameters) -> Iterator[replies.Reopened]:
        return self._pages(replies.Reopened, "POST", "/reprocess", selection)

    def reannounce_records(self, selection: Parameters) -> Iterator[replies.Reannounced]:
        return self._pages(replies.Reannounced, "POST", "/reannounce", selection)

    def redrive_queue(self, queue: str, rate: float) -> Iterator[replies.Redriven]:
        resource = "/dead-letters/{queue}/redrive"
        return self._pages(replies.Redriven, "POST", resource, {"rate": rate}, queue=queue)

    def run_doctor(self) -> Iterator[replies.Check]:
        for page in self._pages(replies.Diagnosis, "POST", "/doctor", {}):
            yield from page.checks

    def _pages(
        self, reply: type[SomePage], method: str, resource: str, parameters: Parameters, **path: str
    ) -> Iterator[SomePage]:
        return (_parsed(reply, page) for page in self.pages(method, resource, parameters, **path))

    def _with_all_languages(self, record: RecordView) -> RecordView:
        """Fetch the languages that did not fit in one reply."""
        if not record.omitted_languages:
            return record
        whole = record.as_json()
        for language in whole.pop("omitted_languages"):
            query = {"language": language}
            part = self.read(RecordView, RECORD, query, type=record.type, id=record.id)
            if (part.leaves, part.fields.keys()) != (record.leaves, record.fields.keys()):
                raise Unavailable("busy", "the record changed while it was read; try again")
            for name in filter(part.translations, part.provenance):
                path = path_of(name) if name in part.leaves else (name,)
                value_at(whole["fields"], path).update(part.by_name[name])
                whole["provenance"].setdefault(name, {}).update(part.translations(name))
        return _parsed(RecordView, whole)

    def pages(
        self, method: str, resource: str, parameters: Mapping[str, Any], **path: str
    ) -> Iterator[dict[str, Any]]:
        """Follow a route's cursor to the end."""
        parameters = {name: value for name, value in parameters.items() if value is not None}
        while True:
            if method == "GET":
                page = self.call(method, resource, query=parameters, body=None, **path)
            else:
                page = self.call(method, resource, query=None, body=parameters, **path)
            yield page
            if page["cursor"] is None:
                return
            parameters = {**parameters, "cursor": page["cursor"]}


def _parsed(reply: type[SomeReply], content: Any) -> SomeReply:
    try:
        return reply.model_validate(content)
    except ValidationError as error:
        cause = ": ".join(causes(error)[0])
        message = f"the stack's reply does not fit this version of the command line ({cause})"
        raise Unavailable(BAD_REPLY, message) from None
