"""Powertools' resolver beside ours, in CPU time: to load, and to answer one small save.

Run it as `python -m bench.resolver`, in a process of its own, because it times imports.
"""

import json
from collections.abc import Callable
from importlib import import_module
from time import process_time
from typing import Any

_REQUESTS = 2000
_EVENT = {
    "httpMethod": "PUT",
    "resource": "/records/{type}/{id}",
    "path": "/records/label/1",
    "pathParameters": {"type": "label", "id": "1"},
    "headers": {"Content-Type": "application/json"},
    "requestContext": {"requestId": "1", "stage": "v1"},
    "body": json.dumps({"type": "label", "id": "1", "fields": {"text": "Basket"}}),
}
Resolve = Callable[[], dict[str, Any]]


def ours() -> Resolve:
    import_module("glossline.entry.records_api")
    from glossline.contracts.events import RecordSubmitted
    from glossline.contracts.record_replies import Receipt
    from glossline.entry.http import Api, ApiRequest

    api = Api()
    unused: Any = None

    @api.route("PUT", "/records/{type}/{id}")
    def save(request: ApiRequest) -> Receipt:
        body = request.body(RecordSubmitted)
        return Receipt(type=body.type, id=body.id, version=1, status="done")

    return lambda: api.resolve(ApiRequest(unused, unused, _EVENT))


def powertools() -> Resolve:
    from aws_lambda_powertools.event_handler import APIGatewayRestResolver

    from glossline.contracts.events import RecordSubmitted
    from glossline.contracts.record_replies import Receipt

    app = APIGatewayRestResolver(enable_validation=True)
    unused: Any = None

    @app.put("/records/<type>/<id>")
    def save(type: str, id: str, body: RecordSubmitted) -> Receipt:
        return Receipt(type=body.type, id=body.id, version=1, status="done")

    return lambda: app.resolve(_EVENT, unused)


def measure(load: Callable[[], Resolve]) -> tuple[float, float]:
    """Seconds to the first answer, and for each later one."""
    began = process_time()
    resolve = load()
    assert resolve()["statusCode"] == 200
    loaded = process_time()
    for _ in range(_REQUESTS):
        resolve()
    return loaded - began, (process_time() - loaded) / _REQUESTS


if __name__ == "__main__":
    (_load, _each), (_added, _theirs) = measure(ours), measure(powertools)
    print(f"loading the routes: {_load * 1e3:.0f} ms; Powertools adds {_added * 1e3:.0f} ms")
    print(f"a request: {_each * 1e6:.0f} us; with Powertools {_theirs / _each:.1f} times that")
