"""The review page in Chromium, against a stack on ministack.

ministack enforces no IAM policy, and its indexes never lag, so a proxy in front of it does both.
"""

from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

from glossline.client.api import Client
from glossline_cli.api.target import Target
from glossline_cli.deploying.emulator import dummy_session
from tests.deploy import phrasebook
from tests.deploy.tools import PARAMETERS, Deployment, eventually, sam_deploy
from tests.support.browser import (
    CHROMIUM,
    NO_CHROMIUM,
    cell,
    edit,
    keys,
    launched,
    press,
    sees,
    served,
)
from tests.support.models.model_server import Scripted
from tests.support.stack import label

pytestmark = [pytest.mark.deploy, pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)]

DENIAL = b'{"Message": "User: editor is not authorized to perform: execute-api:Invoke"}'


class Gateway(BaseHTTPRequestHandler):
    """Denies `server.denied`, and gives a list's first answer again until that is forgotten."""

    def answer(self):
        server, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_list = self.command == "GET" and path.endswith(("/label", "/failures"))
        if path.endswith(server.denied):
            status, content = 403, DENIAL
        elif not is_list or "ids=" in self.path:
            status, content = self.passed_on(body)
        else:
            status, content = server.lists.setdefault(self.path, self.passed_on(body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = answer  # noqa: N815

    def passed_on(self, body):
        stack = HTTPConnection(self.server.api.netloc, timeout=60)
        headers = {name: text for name, text in self.headers.items() if name != "Host"}
        stack.request(self.command, self.server.api.path + self.path, body, headers)
        with stack.getresponse() as reply:
            answer = reply.status, reply.read()
        stack.close()
        return answer

    def log_message(self, *_):
        """Keep the tests' output clean."""


@pytest.fixture(scope="module")
def deployment(built, emulator):
    # Enough deliveries for every attempt, so that none waits for the sweep.
    sam_deploy(emulator, built, parameters={**PARAMETERS, "MaxReceives": "20"})
    return Deployment(emulator)


@pytest.fixture
def api(deployment):
    with Client(url=deployment.variables["GLOSSLINE_API_URL"], session=dummy_session()) as client:
        yield client


@pytest.fixture
def gateway(deployment):
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.api = urlsplit(deployment.variables["GLOSSLINE_API_URL"])
        server.denied, server.lists = (), {}
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def visit(gateway):
    client = Client(url=f"http://127.0.0.1:{gateway.server_port}", session=dummy_session())
    with client, launched() as chromium, served(chromium, Target(client), "glossline") as opened:
        yield opened


def test_an_editor_reviews_although_routes_are_denied_and_the_queue_lags(api, gateway, visit):
    for name in ("Basket", "Checkout", "Search"):
        api.save(label(name, name.lower()))
        api.wait("label", name.lower())
    gateway.denied = ("/usage", "/config")
    page = visit("")
    sees(page, "Spending cannot be shown. Your AWS role does not allow this")
    page.get_by_role("region", name="label").get_by_role("link", name="German").click()
    page.wait_for_load_state()

    keys(page, "Enter", "ControlOrMeta+a")
    page.keyboard.type("Korb")
    keys(page, "Enter", "a", "a")
    sees(page, "This page is done")
    states = [each.state for each in api.review_cells("label", "de")]
    assert states == ["corrected", "approved", "approved"]

    # The lagging queue offers the model's text again. Approving that must not pass for "Korb".
    page.reload()
    sees(page, "On this page: 3 to review")
    keys(page, "a")
    sees(page, "Not changed")
    sees(cell(page, "text in German of basket"), "Korb")

    gateway.denied = ("/review/label",)
    box = edit(page, "text in German of search")
    box.fill("Suche")
    press(page, "Save")
    sees(page, "Your AWS role does not allow this")
    assert box.inner_text() == "Suche"


def test_an_editor_retries_after_the_model_timed_out(api, models, visit):
    models.responder = lambda _: Scripted(status=408, kind="ModelTimeoutException")
    api.save(label("Delivery", "slow", languages=["de"]))
    assert [failure.code for failure in api.wait("label", "slow").failures] == ["timeout"]
    eventually(lambda: list(api.list_failures({})))
    models.responder = phrasebook.answer
    page = visit("failures")

    press(page, "Retry")
    page.get_by_role("article").wait_for(state="detached")
    page.goto(page.url.replace("failures", "record?type=label&id=slow"))

    cell(page).get_by_text("Unreviewed").wait_for(timeout=120_000)
    sees(cell(page), api.get("label", "slow").fields["text"]["de"])
    # The lagging list still has the failure, and a second retry spends nothing.
    calls = len(models.calls)
    page.go_back()
    press(page, "Retry")
    sees(page, "That failure is already gone.")
    assert (api.get("label", "slow").status, len(models.calls)) == ("done", calls)
