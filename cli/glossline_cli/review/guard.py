"""Who may use the page. It acts with the operator's credentials, so loopback alone is not enough.

Every address begins with a secret. A cookie would not do: browsers send it to every port.
"""

from collections.abc import Iterable
from secrets import compare_digest
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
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


def guarded(app: WSGIApplication, secret: str) -> WSGIApplication:
    """Serve `app` under `/secret/`. A refused request never reaches it, so learns no link."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, _, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        refusal = _refusal(Request(environ, shallow=True), given, secret)
        if refusal:
            response = Response(refusal, 403, mimetype="text/plain")
        else:
            inner = {**environ, "SCRIPT_NAME": f"/{secret}", "PATH_INFO": f"/{rest}"}
            response = Response.from_app(app, inner)
        response.headers.update(_HEADERS)
        return response(environ, start_response)

    return serve


def _refusal(request: Request, given: str, secret: str) -> str | None:
    host = request.headers.get("Host", "")
    # Another site's name can be made to resolve to 127.0.0.1. Any port will do, for tunnels.
    if host.partition(":")[0] not in _HOSTS:
        return "This page answers only as 127.0.0.1 or localhost."
    if not compare_digest(given.encode(), secret.encode()):
        return "Open the whole address that `glossline ui` printed. It is new at every start."
    ours = f"http://{host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    foreign = request.headers.get("Origin", ours) != ours or site not in ("none", "same-origin")
    # A terminal in a browser is another site, and its link to the page must work.
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return "Other sites may not use this page." if foreign and not is_link else None
