"""Loading the certificate authorities once for a boto3 client."""

from functools import cache
from threading import Lock
from typing import Any


def load_authorities_once(client: Any) -> None:
    """Make a boto3 client load its CA certificates only once.

    botocore loads them again for each connection, at 30 ms of CPU and most of a megabyte.
    A client's connections share one TLS context, which keeps what it has loaded.
    """
    context = client._endpoint.http_session._manager.connection_pool_kw["ssl_context"]
    load, lock = cache(context.load_verify_locations), Lock()

    def load_once(*locations: str | None) -> None:
        with lock:
            load(*locations)

    context.load_verify_locations = load_once
