"""The review page for editors with no AWS account: who is let in, and Lambda's limits.

The page decides nothing about records. It names the editor and their groups in each request to the
API, which answers with only what those groups allow. So a new page needs no check of its own.
"""

import gzip
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from authlib.integrations.base_client import OAuthError
from flask import Flask, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from requests import RequestException
from werkzeug import Response

from glossline import limits
from glossline.client.api import Client
from glossline.config.access import EditorGroup
from glossline.contracts.access import EDITOR_HEADER, SignedInEditor
from glossline.contracts.requests import RestRequest, Send
from glossline.errors import Wait
from glossline.pipeline.rights import Rights
from glossline_cli.api.target import Target
from glossline_cli.review.app import pages_app
from glossline_cli.review.hosting.sign_in import CALLBACK, SIGNED_OUT, SignIn
from glossline_cli.review.server import HEADERS, is_from_another_site
from glossline_cli.review.site import BackgroundWork, Site, read_types
from glossline_cli.terminal import console

# API Gateway waits 30 seconds for the page, so after this long no request to the API is begun.
_REQUEST_SECONDS = 22
_STATIC_CACHING = "private, max-age=300"
_NEED_NO_SIGN_IN = ("static", "signed_in", "sign_out", "signed_out")
_OUT_OF_TIME = "Time ran out. What was done so far is kept, so do the same again to go on"


def create_hosted_app(
    sign_in: SignIn, send: Send, stack_name: str, editors: Mapping[str, EditorGroup]
) -> Flask:
    app = pages_app()
    sign_in.install(app)

    @lru_cache(maxsize=200)
    def site_for(name: str, groups: tuple[str, ...]) -> Site:
        """Each editor has a site of their own, which remembers their types and places in lists."""
        client = Client(send=_as_editor(send, SignedInEditor(name, list(groups))), any_service=True)
        target = Target(client)
        short_name = name[: limits.NAME_CHARACTERS]
        rights = Rights(tuple(editors[group] for group in groups if group in editors))
        work = BackgroundWork(target)
        return Site(target, work, stack_name, short_name, is_hosted=True, rights=rights)

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        """Refuse every request but those of an editor in a group, and those that sign one in."""
        g.deadline = time.monotonic() + _REQUEST_SECONDS
        # A browser names the origin of every post. One that does not could be from any site.
        hides_origin = request.method == "POST" and "Origin" not in request.headers
        if hides_origin or is_from_another_site(request, sign_in.page_url):
            return _notice("Other sites may not use this page.", 403)
        if request.endpoint in _NEED_NO_SIGN_IN:
            return None
        visit = sign_in.current_visit()
        if visit is None:
            if _opens_a_page():
                return sign_in.begin()
            return _notice("You are signed out. Sign in on another tab, then go on here.", 401)
        if not visit.groups:
            message = f"{visit.name} is in no group that may use this page."
            return _notice(message, 403, may_sign_out=True)
        g.site = site_for(visit.name, visit.groups)
        if not g.site.types:  # Another instance of the function may have served the page itself.
            read_types()
        return None

    _add_sign_in_pages(app, sign_in)
    app.after_request(_fitted_for_lambda)
    return app


def _add_sign_in_pages(app: Flask, sign_in: SignIn) -> None:
    @app.get(CALLBACK)
    def signed_in() -> ResponseReturnValue:
        return redirect(sign_in.finish())

    @app.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        # The page's own policy forbids a form to redirect to another site, so a page does that.
        page = render_template("hosting/notice.html", message="You are signed out.")
        return page, {"Refresh": f"0; url={sign_in.end()}"}

    @app.get(SIGNED_OUT)
    def signed_out() -> ResponseReturnValue:
        return _notice("You are signed out.", 200)

    @app.errorhandler(OAuthError)
    def refused(error: OAuthError) -> ResponseReturnValue:
        console.note(f"A sign-in failed: {type(error).__name__} {str(error.error)[:60]!r}")
        return _notice("The sign-in did not succeed.", 401)

    @app.errorhandler(RequestException)
    def unreachable(error: RequestException) -> ResponseReturnValue:
        console.note(f"The identity provider cannot be reached: {type(error).__name__}")
        return _notice("The sign-in service does not answer. Try again in a moment.", 502)


def _as_editor(send: Send, editor: SignedInEditor) -> Send:
    """Wrap `send` so that each request names the editor, and none starts after the deadline."""

    def send_as_editor(api_request: RestRequest) -> tuple[int, str]:
        if time.monotonic() > g.deadline:
            raise Wait("out_of_time", _OUT_OF_TIME)
        return send(replace(api_request, headers={EDITOR_HEADER: editor.as_header()}))

    return send_as_editor


def _opens_a_page() -> bool:
    """Whether the browser is going to this address, and not fetching it for the page's script."""
    destination = request.headers.get("Sec-Fetch-Dest", "document")
    return request.method == "GET" and destination == "document"


def _notice(message: str, status: int, *, may_sign_out: bool = False) -> ResponseReturnValue:
    """A sentence and nothing else: as a page, or as JSON for the page's script."""
    if not _opens_a_page():
        return {"problem": message}, status
    page = render_template("hosting/notice.html", message=message, may_sign_out=may_sign_out)
    return page, status


def _fitted_for_lambda(response: Response) -> Response:
    """The response with the page's headers, compressed, and small enough for Lambda to return."""
    response.direct_passthrough = False  # A file's content must be read, to be measured.
    if response.mimetype in ("text/html", "text/javascript") and request.accept_encodings["gzip"]:
        response.set_data(gzip.compress(response.get_data(), compresslevel=3))
        response.content_encoding = "gzip"
    if len(response.get_data()) > limits.HOSTED_BYTES:
        response.set_data("This is too large for the hosted page. `glossline ui` can show it.")
        response.status_code, response.mimetype = 413, "text/plain"
        response.headers.remove("Content-Encoding")
    response.headers.update(HEADERS)
    if request.endpoint == "static":
        response.headers["Cache-Control"] = _STATIC_CACHING
    return response
