"""Playwright is imported inside fixtures, so that the default suite collects without it."""

import os
import shutil
import threading
from contextlib import closing

import pytest

from glossline_cli.api.target import Target
from glossline_cli.review.app import create_app
from glossline_cli.review.server import HOST, listening
from glossline_cli.review.site import Site
from glossline_cli.review.work import BackgroundWork

NAMES = ("chromium", "chromium-browser", "google-chrome")
SECRET = "s3cret"


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    path = os.getenv("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.fail("Chromium is not on PATH: install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def server(stack):
    target = Target(stack.api, stack.local)
    with closing(BackgroundWork(target)) as work:
        server = listening(create_app(Site(target, work, "local state"), SECRET), 0)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def visit(chromium, server):
    """Open a page. A script's error, or anything that the CSP blocks, fails the test."""
    contexts, errors = [], []

    def opened(path, **options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.goto(f"http://{HOST}:{server.port}/{SECRET}/{path}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []
