import os
from unittest import mock

import pytest

from glossline_cli.deploying.template import Template
from tests.conftest import DUMMY_AWS
from tests.template.tour import Tour


@pytest.fixture(scope="session")
def tour(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, mock.patch.dict(os.environ, DUMMY_AWS, clear=True):
        return Tour(patch, tmp_path_factory.mktemp("tour"))


@pytest.fixture
def template():
    return Template()
