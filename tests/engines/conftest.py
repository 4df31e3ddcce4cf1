import pytest

from tests.engines.asking import ANSWER, REMOTE, engine_at
from tests.support.models.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer(lambda call: ANSWER) as running:
        yield running


@pytest.fixture(params=REMOTE)
def name(request):
    return request.param


@pytest.fixture
def engine(server, name):
    return engine_at(server, name)
