import pytest

from tests.deploy import phrasebook
from tests.deploy.tools import Deployment, ministack, sam_build, sam_deploy
from tests.support.models.model_server import ModelServer


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sam") / "build"
    sam_build(folder)
    return folder


@pytest.fixture(scope="module")
def models():
    with ModelServer(phrasebook.answer) as server:
        yield server


@pytest.fixture(scope="module")
def emulator(models, tmp_path_factory):
    """The address of a ministack that holds nothing yet."""
    with ministack(tmp_path_factory.mktemp("ministack"), models) as url:
        yield url


@pytest.fixture(scope="module")
def deployment(built, emulator):
    sam_deploy(emulator, built)
    return Deployment(emulator)
