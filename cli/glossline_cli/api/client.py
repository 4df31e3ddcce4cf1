"""The REST API from the caller's side. Commands and the review page use nothing else."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from glossline.errors import Finding, GlosslineError

RECORD = "/records/{type}/{id}"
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

    def __init__(self, status: int, error: Mapping[str, Any]) -> None:
        findings = [Finding(**finding) for finding in error.get("findings", ())]
        super().__init__(error["code"], error["message"], findings=findings)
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
        said = {name: str(value) for name, value in (query or {}).items() if value is not None}
        content = body if isinstance(body, bytes | None) else encode(body)
        status, text = self._send(Request(method, resource, path, said, content))
        reply = json.loads(text)
        if status >= 400:
            raise Refused(status, reply["error"])
        return reply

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

    def items(
        self, method: str, resource: str, name: str, parameters: Mapping[str, Any], **path: str
    ) -> Iterator[dict[str, Any]]:
        """The list that each page has under `name`, as one."""
        for page in self.pages(method, resource, parameters, **path):
            yield from page[name]

    def config(self) -> Any:
        return self.call("GET", "/config")

    def record(self, type_name: str, record_id: str) -> dict[str, Any]:
        return self._whole(self.call("GET", RECORD, type=type_name, id=record_id))

    def records(self, type_name: str, status: str | None = None) -> Iterator[dict[str, Any]]:
        listed = self.items("GET", "/records/{type}", "records", {"status": status}, type=type_name)
        return map(self._whole, listed)

    def delete(self, type_name: str, record_id: str, service: str | None = None) -> Any:
        return self.call("DELETE", RECORD, query={"service": service}, type=type_name, id=record_id)

    def correct(self, type_name: str, record_id: str, correction: Mapping[str, Any]) -> Any:
        return self.call("PUT", _CORRECTION, body=correction, type=type_name, id=record_id)

    def release(self, type_name: str, record_id: str, cell: Mapping[str, Any]) -> Any:
        return self.call("DELETE", _CORRECTION, query=cell, type=type_name, id=record_id)

    def retry(self, selection: Mapping[str, Any]) -> int:
        """Reopen the failures that match. Returns the number of records."""
        return sum(page["records"] for page in self.pages("POST", "/failures/retry", selection))

    def _whole(self, record: dict[str, Any]) -> dict[str, Any]:
        """Fetch the languages that did not fit in one reply."""
        path = {"type": record["type"], "id": record["id"]}
        for language in record.pop("omitted_languages", ()):
            part = self.call("GET", RECORD, query={"language": language}, **path)
            for name, cells in part["provenance"].items():
                if isinstance(part["fields"][name], dict) and "owner" not in cells:
                    record["fields"].setdefault(name, {}).update(part["fields"][name])
                    record["provenance"].setdefault(name, {}).update(cells)
        return record
