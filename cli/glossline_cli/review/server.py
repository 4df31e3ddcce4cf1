"""Listening on loopback, and who may use the page.

It acts with the operator's credentials, so loopback alone is not enough: every address begins with
a secret. A cookie would not do, because browsers send it to every port.
"""

import errno
import os
import socket
from collections.abc import Iterable
from secrets import compare_digest
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from glossline.errors import Invalid
from glossline_cli.review.assets import STYLES_HASH

HOST = "127.0.0.1"
_HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src '{STYLES_HASH}'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # With `no-referrer`, browsers would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Unlogged(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """A request line holds the secret and a record's id."""


def listening(app: WSGIApplication, port: int) -> BaseWSGIServer:
    """A server for `app` on loopback. Port 0 takes any free one."""
    try:
        # Bound here, because Werkzeug would answer a taken port by ending the process.
        bound = socket.create_server((HOST, port))
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        cause = "another program has it" if taken else os.strerror(error.errno or 0)
        raise Invalid(
            "bad_port", f"port {port} cannot be used: {cause}. Leave --port out to take a free one."
        ) from None
    with bound:
        return make_server(
            HOST, port, app, threaded=True, request_handler=_Unlogged, fd=bound.fileno()
        )


def guarded(app: WSGIApplication, secret: str) -> WSGIApplication:
    """Serve `app` only under `/<secret>/`.

    A refused request never reaches `app`, whose error pages would have the secret in their links.
    """

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, _, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        refusal = _refusal(Request(environ, shallow=True), given, secret)
        if refusal:
            response = Response(refusal, 403, mimetype="text/plain")
        else:
            inner = {**environ, "SCRIPT_NAME": f"/{secret}", "PATH_INFO": f"/{rest}"}
            response = Response.from_app(app, inner)
        response.headers.update(HEADERS)
        return response(environ, start_response)

    return serve


def _refusal(request: Request, given: str, secret: str) -> str | None:
    """Why a request is refused, if it is. `given` is the first step of its path."""
    host = request.headers.get("Host", "")
    # Another site's name can be made to resolve to 127.0.0.1. Any port will do, for tunnels.
    if host.partition(":")[0] not in _HOSTS:
        return "This page answers only as 127.0.0.1 or localhost."
    if not compare_digest(given.encode(), secret.encode()):
        return "Open the whole address that `glossline ui` printed. It is new at every start."
    if is_from_another_site(request, f"http://{host}"):
        return "Other sites may not use this page."
    return None


def is_from_another_site(request: Request, own_origin: str) -> bool:
    """Whether another site made the browser send this. Following a link to the page is allowed."""
    has_other_origin = request.headers.get("Origin", own_origin) != own_origin
    is_cross_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return (has_other_origin or is_cross_site) and not is_link
