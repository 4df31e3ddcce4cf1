import pytest
import yaml

from glossline.local.configuration import checked
from glossline.local.stack import open_stack
from tests.support import nested
from tests.support.models.model_server import ModelServer
from tests.support.models.translating import spare_mock_words
from tests.support.patches import Dish
from tests.support.stack import SETTINGS, read_once


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes glossline.yaml, for the mock engine, in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def configure(**more):
        settings = {"types": SETTINGS["types"], **more}
        (tmp_path / "glossline.yaml").write_text(yaml.safe_dump(read_once(settings)))

    configure()
    return configure


@pytest.fixture
def server(monkeypatch):
    """A loopback Bedrock, which the environment names."""
    spare_mock_words(monkeypatch)
    with ModelServer() as server:
        for name, value in server.environ("bedrock").items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def dish():
    settings = nested.settings({**nested.FIELDS, "page..value": None})
    with open_stack(checked({**settings, "engine": "mock"}), None) as stack:
        yield Dish(stack)
