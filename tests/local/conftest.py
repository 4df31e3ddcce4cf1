import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.models.model_server import ModelServer
from tests.support.stack import SETTINGS, read_once

# As the `glossline` fixture does, this lets the server's mock words pass for a real model's.
_MAIN = """
import pytest
from tests.support.models.translating import spare_mock_words
from glossline_cli.main import main
spare_mock_words(pytest.MonkeyPatch())
{setup}
main()
"""


@pytest.fixture
def project(glossline):
    Path("glossline.yaml").write_text(yaml.safe_dump(read_once({"types": SETTINGS["types"]})))


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environ("openai").items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def start(request):
    """Start the command in a process of its own."""
    with ExitStack() as running:

        def start(*arguments, setup=""):
            path = f"import sys; sys.path.append({str(request.config.rootpath)!r})"
            command = [sys.executable, "-c", path + _MAIN.format(setup=setup), *arguments]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = running.enter_context(subprocess.Popen(command, **pipes))
            running.callback(process.kill)
            return process

        yield start


@pytest.fixture
def stored_bytes():
    """Everything in the files of the default state."""
    return lambda: b"".join(p.read_bytes() for p in Path(".glossline").rglob("*") if p.is_file())
