import json

import pytest

from glossline.client.api import Client
from glossline_cli.api.target import Target
from glossline_cli.review.app import create_app
from glossline_cli.review.site import BackgroundWork, Site
from tests.cli.review.browsing import SECRET, Browser


@pytest.fixture
def browse(monkeypatch):
    """Open the page on a target. Requests wait for the work that they start, however slow."""
    monkeypatch.setattr("glossline_cli.review.site.PATIENCE_SECONDS", None)
    works = []

    def opened(target, editor=None):
        works.append(BackgroundWork(target))
        return Browser(create_app(Site(target, works[-1], "test", editor), SECRET))

    yield opened
    for work in works:
        work.close()


@pytest.fixture
def local(stack, browse):
    """Opens the page on the local stack, as it is deployed by then."""
    return lambda: browse(Target(stack.api, stack.local))


@pytest.fixture
def browser(local):
    return local()


@pytest.fixture
def refusals():
    """What the gateway answers in place of a resource: a status, or an error to raise."""
    return {}


@pytest.fixture
def deployed(stack, browse, refusals):
    def send(request):
        refusal = refusals.get(request.resource)
        if isinstance(refusal, Exception):
            raise refusal
        if refusal:
            message = f"the gateway refuses {request.resource}"
            return refusal, json.dumps({"error": {"code": "gateway", "message": message}})
        return stack.local.send(request)

    return browse(Target(Client(send=send)))
