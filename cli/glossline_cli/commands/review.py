"""The review page's command."""

import secrets
import sys
from contextlib import closing
from typing import Annotated

import typer

from glossline_cli.api.target import opened
from glossline_cli.options import AsJson, Where
from glossline_cli.terminal import console


def ui(
    where: Where,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, show_default=False, help="The port. Default: a free one."),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Review and correct records in a browser, on this machine only."""
    import threading
    import webbrowser

    from glossline_cli.review.app import create_app
    from glossline_cli.review.server import HOST, listening
    from glossline_cli.review.site import Site
    from glossline_cli.review.work import BackgroundWork

    secret = secrets.token_urlsafe(16)
    with opened(where) as target, closing(BackgroundWork(target)) as work:
        app = create_app(Site(target, work, where.stack or "local state"), secret)
        server = listening(app, port)
        url = f"http://{HOST}:{server.port}/{secret}/"
        console.result({"url": url}, url, as_json=as_json)
        sys.stdout.flush()
        target.mention_mock()
        console.note("Whoever has this address on this machine acts as you. Ctrl-C stops the page.")
        if not no_browser:
            # A browser in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve_forever()
        if work.running:
            console.note("Waiting for the model's answers to the calls already made.")
