"""The half of `Client` that operators use: any route, paging, and work on many records."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from glossline.client.requests import Parameters, SomeReply, encode, error_for, parsed
from glossline.contracts import replies
from glossline.contracts.access import ANY_SERVICE, SERVICE_ROUTES
from glossline.contracts.record_replies import ErrorReply, Receipt
from glossline.contracts.requests import RestRequest, Send
from glossline.contracts.spending_replies import BackfillList, BackfillView
from glossline.errors import Invalid

SomePage = TypeVar("SomePage", bound=replies.Page)

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Operations:
    def __init__(self, send: Send, *, any_service: bool = False) -> None:
        self._send = send
        self.any_service = any_service

    def call(
        self,
        method: str,
        resource: str,
        *,
        query: Parameters | None = None,
        body: Mapping[str, Any] | bytes | None = None,
        idempotency_key: str | None = None,
        **path: Any,
    ) -> Any:
        """Any route, with its reply as plain JSON: `call("GET", "/records/{type}", type="job")`."""
        content = body if isinstance(body, bytes | None) else encode(dict(body))
        for name, value in path.items():
            if value in (None, ""):  # An empty step would name another route.
                raise Invalid("invalid", f"{name}: is required")
        if self.any_service and (method, resource) in SERVICE_ROUTES:
            resource = ANY_SERVICE + resource
        request = RestRequest(
            method, resource, _texts(path), _texts(query), content, idempotency_key
        )
        status, text = self._send(request)
        reply = json.loads(text)
        if status >= 400:
            raise error_for(status, parsed(ErrorReply, reply).error)
        return reply

    def read(
        self, reply: type[SomeReply], resource: str, query: Parameters | None = None, **path: Any
    ) -> SomeReply:
        """Any GET route, with its reply as the given model."""
        return parsed(reply, self.call("GET", resource, query=query, **path))

    def pages(
        self, method: str, resource: str, parameters: Parameters, **path: Any
    ) -> Iterator[dict[str, Any]]:
        """Follow a route's cursor to the end."""
        parameters = {name: value for name, value in parameters.items() if value is not None}
        while True:
            if method == "GET":
                page = self.call(method, resource, query=parameters, **path)
            else:
                page = self.call(method, resource, body=parameters, **path)
            yield page
            if page["cursor"] is None:
                return
            parameters = {**parameters, "cursor": page["cursor"]}

    def get_config(self) -> replies.ConfigSummary:
        return self.read(replies.ConfigSummary, "/config")

    def get_status(self) -> replies.StackStatus:
        return self.read(replies.StackStatus, "/status")

    def get_usage(self, since: str | None = None, until: str | None = None) -> replies.UsageReport:
        return self.read(replies.UsageReport, "/usage", {"since": since, "until": until})

    def list_backfills(self) -> list[BackfillView]:
        return self.read(BackfillList, "/backfills").backfills

    def get_backfill(self, backfill: str) -> BackfillView:
        return self.read(BackfillView, "/backfills/{backfill}", backfill=backfill)

    def pause_backfill(self, backfill: str) -> BackfillView:
        return self._steer(backfill, "pause")

    def resume_backfill(self, backfill: str) -> BackfillView:
        return self._steer(backfill, "resume")

    def cancel_backfill(self, backfill: str) -> BackfillView:
        """A large backfill is `cancelling` for a while, and spends nothing meanwhile."""
        return self._steer(backfill, "cancel")

    def reset_record_order(self, type_name: str, record_id: str) -> Receipt:
        reply = self.call("DELETE", "/order/{type}/{id}", type=type_name, id=record_id)
        return parsed(Receipt, reply)

    def import_lines(self, lines: bytes, **query: Any) -> replies.Imported:
        return parsed(replies.Imported, self.call("POST", "/imports", query=query, body=lines))

    def restore_lines(self, lines: bytes, **query: Any) -> replies.Imported:
        """Load lines of a JSONL export, with their owners and approvals. For operators only."""
        return parsed(replies.Imported, self.call("POST", "/restores", query=query, body=lines))

    def list_failures(self, selection: Parameters) -> Iterator[replies.FailureView]:
        for page in self._pages(replies.FailurePage, "GET", "/failures", selection):
            yield from page.failures

    def retry(self, selection: Parameters) -> int:
        """Reopen the failures that match. Returns the number of records."""
        return sum(page.records for page in self.retry_failures(selection))

    def retry_failures(self, selection: Parameters) -> Iterator[replies.Retried]:
        return self._pages(replies.Retried, "POST", "/failures/retry", selection)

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

    def _steer(self, backfill: str, action: str) -> BackfillView:
        reply = self.call("POST", "/backfills/{backfill}/" + action, backfill=backfill)
        return parsed(BackfillView, reply)

    def _pages(
        self, reply: type[SomePage], method: str, resource: str, parameters: Parameters, **path: str
    ) -> Iterator[SomePage]:
        return (parsed(reply, page) for page in self.pages(method, resource, parameters, **path))


def _texts(values: Parameters | None) -> dict[str, str]:
    """The values as text for a URL, without those that are None."""
    texts = {name: str(value) for name, value in (values or {}).items() if value is not None}
    for name, text in texts.items():
        if _SURROGATE.search(text):
            raise Invalid("invalid", f"{name}: holds half of a surrogate pair")
    return texts
