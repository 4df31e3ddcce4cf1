"""X-Ray traces. Lambda opens each trace, and runs a daemon that takes more of it over UDP."""

import json
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DAEMON_HEADER = '{"format": "json", "version": 1}\n'


def current_trace() -> dict[str, str]:
    """The ids of this invocation's trace and segment, or an empty dict if it is not traced.

    Lambda sets the variable for each invocation, as `Root=1-5e…;Parent=3a…;Sampled=1`.
    """
    parts = (part.partition("=") for part in os.getenv("_X_AMZN_TRACE_ID", "").split(";"))
    header = {name: value for name, _, value in parts}
    if header.get("Sampled") != "1" or "Parent" not in header:
        return {}
    return {"trace_id": header["Root"], "parent_id": header["Parent"]}


@contextmanager
def remote_call(name: str, **annotations: str) -> Iterator[None]:
    """Add the block to the current trace, as a call to the service `name`."""
    trace, began, failed = current_trace(), time.time(), True
    try:
        yield
        failed = False
    finally:
        if trace:
            call = {"name": name, "namespace": "remote", "annotations": annotations}
            outcome = {"start_time": began, "end_time": time.time(), "fault": failed}
            _send({"type": "subsegment", "id": secrets.token_hex(8), **trace, **call, **outcome})


def _send(subsegment: dict[str, object]) -> None:
    """Send a subsegment to the X-Ray daemon. Errors are ignored, lest a paid answer be lost."""
    with suppress(KeyError, ValueError, OSError), socket.socket(type=socket.SOCK_DGRAM) as daemon:
        host, port = os.environ["AWS_XRAY_DAEMON_ADDRESS"].split(":")
        daemon.sendto((_DAEMON_HEADER + json.dumps(subsegment)).encode(), (host, int(port)))
