"""The review page in Chromium. Playwright is imported late, as the default suite lacks it."""

import os
import re
import shutil
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import cache

import pytest

from glossline_cli.review.app import create_app
from glossline_cli.review.server import HOST, listening
from glossline_cli.review.site import BackgroundWork, Site

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.getenv("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
NO_CHROMIUM = "Chromium is not on PATH: install it, or set CHROMIUM to its path."
SECRET = "s3cret"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
_MS_BETWEEN_KEYS = 40


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    if not CHROMIUM:
        pytest.fail(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def served(chromium, target, name="local state"):
    """Yields a function that opens a page. A script's error, or a CSP's refusal, fails the test."""
    errors = []

    @cache
    def port_of(editor):
        """Each editor runs a page of their own."""
        server = listening(create_app(Site(target, work, name, editor), SECRET), 0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        on_exit.callback(server.shutdown)
        return server.port

    def opened(path, editor=None, **options):
        address = f"http://{HOST}:{port_of(editor)}/{SECRET}/{path}"
        page = on_exit.enter_context(chromium.new_context(**options)).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.goto(address)
        return page

    with closing(BackgroundWork(target)) as work, ExitStack() as on_exit:
        yield opened
    assert errors == []


def cell(page, name="text in German"):
    return page.get_by_role("article", name=name, exact=True)


def edit(page, name="text in German"):
    """Opens a cell's editor, and returns its first box."""
    page.get_by_label(f"Edit {name}", exact=True).click()
    return cell(page, name).get_by_label("Your value for").first


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def retype(page, text):
    """Replaces the focused box's text, at a person's speed."""
    keys(page, "ControlOrMeta+a")
    page.keyboard.type(text, delay=_MS_BETWEEN_KEYS)


def is_on_top(locator):
    """Whether the element's middle is in the window, with nothing covering or clipping it."""
    return locator.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def sees(within, text):
    """Waits for a text. Letter case counts, or "Saved" would be found in "Unsaved"."""
    as_written = re.compile(r"\s+".join(map(re.escape, text.split())))
    within.get_by_text(as_written).locator("visible=true").first.wait_for()


def focused(page):
    return page.evaluate("document.activeElement.closest('article, li')?.innerText.split(/\\s/)[0]")
