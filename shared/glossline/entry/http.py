"""The REST API's routes, its one error shape, and the one place where errors get a status.

API Gateway has matched the route before a function runs, so dispatch is a look-up.

Powertools' resolver is not used, because of its measured cost (`python -m bench.resolver`). Loading
it adds 55 to 95 ms of CPU, about a quarter, to a cold start and every local command, and it takes
six times the CPU for a request. It also parses a body without the checks in `validation.py`, and
its errors have another shape and status. Its OpenAPI generator needs the resolver.
"""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, TypeAdapter

from glossline import errors
from glossline.contracts.access import ANY_SERVICE, EDITOR_HEADER, ROUTE_ACCESS
from glossline.contracts.events import Contract, Instruction
from glossline.contracts.record_replies import Error, ErrorReply, Reply
from glossline.contracts.validation import read_json, read_model
from glossline.entry.callers import Caller, admit, identify
from glossline.pipeline.services import Deadline, Services
from glossline.records.record import Key
from glossline.text.values import to_json

Model = TypeVar("Model", bound=BaseModel)

_STATUSES: list[tuple[type[errors.GlosslineError], int]] = [
    (errors.TooLarge, 413),
    (errors.Invalid, 400),
    (errors.Denied, 403),
    (errors.NotFound, 404),
    (errors.Conflict, 409),
    (errors.Wait, 429),
    (errors.Alert, 502),
    (errors.GlosslineError, 503),
]


class Parameters(Contract):
    """A query or a body. A misspelt filter must not widen a `retry` to everything."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class ApiRequest:
    services: Services
    deadline: Deadline
    event: Mapping[str, Any]

    def path(self, name: str) -> str:
        try:
            return unquote(self.event["pathParameters"][name], errors="strict")
        except UnicodeDecodeError:
            raise errors.Invalid("invalid", f"{name}: is not percent-encoded UTF-8") from None

    @property
    def key(self) -> Key:
        named = read_model(Instruction, {"type": self.path("type"), "id": self.path("id")})
        return Key(named.type, named.id)

    @property
    def raw(self) -> str | bytes:
        body: str | bytes = self.event.get("body") or ""
        return base64.b64decode(body) if self.event.get("isBase64Encoded") else body

    @property
    def event_id(self) -> str:
        """The same for each try of one request, if the client sends an `Idempotency-Key`."""
        request_id = self.header("idempotency-key") or self.event["requestContext"]["requestId"]
        return str(request_id)[:100]

    @cached_property
    def caller(self) -> Caller:
        return identify(self.event, self.header(EDITOR_HEADER), self.services.config)

    def header(self, name: str) -> str | None:
        headers = self.event.get("headers") or {}
        return next((value for key, value in headers.items() if key.lower() == name), None)

    def query(self, model: type[Model]) -> Model:
        return read_model(model, self.event.get("queryStringParameters") or {})

    def body(self, model: type[Model]) -> Model:
        return read_model(model, read_json(self.raw or "{}"))


Function = TypeVar("Function", bound=Callable[[ApiRequest], Reply])


@dataclass(frozen=True)
class Route:
    """`query`, `body` and the function's return type go into the OpenAPI document."""

    function: Callable[[ApiRequest], Reply]
    query: type[BaseModel] | None
    body: type[BaseModel] | type[str] | None


@dataclass(frozen=True)
class Api:
    routes: dict[tuple[str, str], Route] = field(default_factory=dict)

    def route(
        self,
        method: str,
        resource: str,
        *,
        query: type[BaseModel] | None = None,
        body: type[BaseModel] | type[str] | None = None,
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.routes[method, resource] = Route(function, query, body)
            return function

        return register

    def resolve(self, request: ApiRequest) -> dict[str, Any]:
        """Run the request's route, and give its reply or its error as API Gateway expects it."""
        method = request.event["httpMethod"]
        resource = request.event["resource"].removeprefix(ANY_SERVICE)
        try:
            if (method, resource) not in self.routes:
                raise errors.NotFound("no_such_route", f"there is no route {method} {resource}")
            services = admit(request.caller, ROUTE_ACCESS.get((method, resource)), request.services)
            admitted = replace(request, services=services)
            return _response(200, self.routes[method, resource].function(admitted))
        except errors.GlosslineError as error:
            return _response(status_of(error), ErrorReply(error=Error.of(error)))
        except Exception as error:
            bug = errors.GlosslineError("internal_error", request.services.telemetry.bug(error))
            return _response(500, ErrorReply(error=Error.of(bug)))


def status_of(error: errors.GlosslineError) -> int:
    if error.findings:
        return 422
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def to_cursor(position: Any) -> str | None:
    if position is None:
        return None
    return base64.urlsafe_b64encode(to_json(position).encode()).decode()


def from_cursor(cursor: str | None, shape: Any) -> Any:
    """The position that `to_cursor` encoded, checked against the type `shape`."""
    if cursor is None:
        return None
    try:
        return TypeAdapter(shape).validate_python(json.loads(base64.urlsafe_b64decode(cursor)))
    except (ValueError, RecursionError):
        raise errors.Invalid("invalid", "cursor: is not one that this route gave out") from None


def _response(status: int, reply: Reply) -> dict[str, Any]:
    headers = {"Content-Type": "application/json; charset=utf-8"}
    return {"statusCode": status, "headers": headers, "body": to_json(reply.as_json())}
