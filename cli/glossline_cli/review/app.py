"""The Flask application: its pages, what its templates may call, and its one error page."""

import json
import traceback
from datetime import timedelta
from typing import Any

from babel.dates import format_timedelta
from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import BadRequestKeyError, HTTPException
from werkzeug.local import LocalProxy

from glossline import limits
from glossline.errors import GlosslineError
from glossline.ports.engine import MOCK_MODEL
from glossline.text.languages import describe, is_rtl, parse_language
from glossline.text.paths import name_of
from glossline_cli.review import assets
from glossline_cli.review.actions import actions
from glossline_cli.review.exchange import exchange
from glossline_cli.review.layout import anchor
from glossline_cli.review.pages import pages
from glossline_cli.review.paragraphs import with_tokens
from glossline_cli.review.quality.page import quality
from glossline_cli.review.server import guarded
from glossline_cli.review.site import Site, sentence, site, status_of
from glossline_cli.review.wording import as_text, in_words
from glossline_cli.terminal import console


def create_app(shared: Site, secret: str) -> Flask:
    """The page on this machine, for whoever knows the secret in its address."""
    app = pages_app()

    @app.before_request
    def use_shared_site() -> None:
        g.site = shared

    app.wsgi_app = guarded(app.wsgi_app, secret)  # type: ignore[method-assign,assignment]
    return app


def pages_app() -> Flask:
    """The pages, with no guard. Whoever serves them must set `g.site` before each request."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=2 * limits.SAVE_BYTES)
    app.register_blueprint(pages)
    app.register_blueprint(actions)
    app.register_blueprint(exchange)
    app.register_blueprint(quality)
    app.add_url_rule("/review.js", "static", _script)
    app.register_error_handler(Exception, _problem)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        anchor=anchor, assets=assets, site=LocalProxy(site), uses_mock=_uses_mock
    )
    app.jinja_env.filters.update(
        as_text=as_text,
        counted=console.counted,
        dollars=console.dollars,
        duration=_duration,
        in_words=in_words,
        json=json.dumps,
        language_name=describe,
        moment=_moment,
        name_of=name_of,
        number="{:,}".format,
        sentence=sentence,
        with_tokens=with_tokens,
        written_in=_written_in,
    )
    return app


def _script() -> ResponseReturnValue:
    return assets.SCRIPT, {"Content-Type": "text/javascript; charset=utf-8"}


def _problem(error: Exception) -> ResponseReturnValue:
    """Answer any error with a sentence: as JSON to the script's posts, and else as a page."""
    if isinstance(error, BadRequestKeyError):
        message, status = f"The request names no {error.args[0]}.", 400
    elif isinstance(error, ValidationError) and request.method == "POST":
        message, status = "The request is not one that this page sends.", 400
    elif isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 400
    elif isinstance(error, GlosslineError):
        message, status = sentence(error), status_of(error)
    else:
        message, status = sentence(error), 500
        # Flask would log the error's message too, which may quote a record.
        for line in (message, *"".join(traceback.format_tb(error.__traceback__)).splitlines()):
            console.note(line)
    # Before an editor has signed in there is no site, which the error page would need.
    if request.method == "POST" or "site" not in g:
        return {"problem": message}, status
    return render_template("problem.html", problem=message), status


def _uses_mock() -> bool:
    if local := site().target.local:
        return local.uses_mock
    return any(MOCK_MODEL in config.models.values() for config in site().types.values())


def _written_in(tag: str | None) -> dict[str, Any]:
    """The attributes of an element that holds text in this language."""
    if tag is None:
        return {"dir": "auto"}
    return {"lang": parse_language(tag).tag, "dir": "rtl" if is_rtl(tag) else "ltr"}


def _moment(timestamp: str) -> str:
    """`2027-01-02T17:54:08Z` as `2027-01-02 17:54 UTC`."""
    return f"{timestamp[:16].replace('T', ' ')} UTC"


def _duration(seconds: float) -> str:
    return format_timedelta(timedelta(seconds=seconds), threshold=2, locale="en")
