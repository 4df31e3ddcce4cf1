"""Answering a request in this process, with the routes that a deployed stack serves."""

from collections.abc import Iterator
from urllib.parse import quote

from glossline.contracts.requests import Request
from glossline.entry.http import Api, ApiRequest
from glossline.pipeline.services import Deadline, Services


def answer(services: Services, request: Request, deadline: Deadline) -> tuple[int, str]:
    """The status and the body that API Gateway would return."""
    event = {
        "httpMethod": request.method,
        "resource": request.resource,
        "pathParameters": {name: quote(value, safe="") for name, value in request.path.items()},
        "queryStringParameters": request.query,
        "body": request.body,
        "headers": {"Idempotency-Key": request.idempotency_key},
        "requestContext": {
            "requestId": services.runtime.new_id(),
            "identity": {"userArn": "local"},
        },
    }
    route = (request.method, request.resource)
    api = next((api for api in _apis() if route in api.routes), Api())
    response = api.resolve(ApiRequest(services, deadline, event))
    return response["statusCode"], response["body"]


def _apis() -> Iterator[Api]:
    """The three APIs. Each is imported only when reached, so that a short command starts fast."""
    from glossline.entry import records_api

    yield records_api.api
    from glossline.entry import operations_api

    yield operations_api.api
    from glossline.entry import preview_api

    yield preview_api.api
