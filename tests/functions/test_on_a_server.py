"""`glossline emulate`, and handlers in processes of their own, as `sam local invoke` runs them."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from moto.core.base_backend import BackendDict
from moto.server import ThreadedMotoServer

from glossline.config.compiled import to_compiled
from glossline.entry.wiring import COMPILED_CONFIG
from glossline.errors import Alert, Invalid
from glossline.local.configuration import load_config
from glossline_cli.commands.deployment import emulate
from glossline_cli.deploying.emulator import loopback_port
from glossline_cli.deploying.template import document
from tests.functions.samples import ROOT, sample

HEAVY = {"anthropic", "httpx2", "jsonschema", "yaml", "glossline_cli", "moto"}
RUNNER = """
import json, sys, types
from glossline.entry import startup
startup._SLOW_START_SECONDS = float("inf")  # A busy machine must load the same.
import app
context = types.SimpleNamespace(
    function_name="f", aws_request_id="r", get_remaining_time_in_millis=lambda: 300_000
)
replies = [app.handler(event, context) for event in json.load(sys.stdin)]
print(json.dumps([replies, list(sys.modules)]))
"""


@pytest.fixture
def endpoint():
    BackendDict.reset()
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def invoke(endpoint, tmp_path):
    """Runs samples in one new process. Returns the replies, and the packages that it loaded."""
    layer = tmp_path / "python"
    shutil.copytree(ROOT / "shared" / "glossline", layer / "glossline")
    (layer / COMPILED_CONFIG).write_text(to_compiled(load_config(ROOT / "glossline.yaml")))
    emulate(endpoint, endpoint, tmp_path / "env.json")
    variables = json.loads((tmp_path / "env.json").read_text())["Parameters"]

    def invoke(function, *names, **environ):
        done = subprocess.run(
            [sys.executable, "-c", RUNNER],
            cwd=ROOT / "functions" / function,
            env={**os.environ, **variables, **environ, "PYTHONPATH": str(layer)},
            input=json.dumps([sample(f"{function}/{name}") for name in names]),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        replies, modules = json.loads(done.stdout.splitlines()[-1])
        return replies, {module.partition(".")[0] for module in modules}

    return invoke


def test_the_samples_run_against_the_server_with_the_mock(invoke):
    invoke("save", "put-record")
    invoke("translate", "live")
    [reply], _ = invoke("save", "get-record")
    assert json.loads(reply["body"])["provenance"]["title"]["de"]["model"] == "mock"


def test_the_save_function_loads_no_model_sdk_schema_library_or_yaml(invoke):
    names = ("put-record", "put-record", "get-record", "record-submitted", "record-deleted")
    replies, packages = invoke("save", *names)
    assert [reply.get("statusCode") for reply in replies[:3]] == [200] * 3
    assert replies[3:] == [{"batchItemFailures": []}] * 2
    assert "boto3" in packages
    assert not packages & HEAVY


@pytest.mark.parametrize(
    ("function", "loaded"),
    [("translate", {"anthropic", "py3langid"}), ("extract", {"anthropic"}), ("save", set())],
)
def test_a_worker_loads_what_it_needs_in_lambdas_init_and_nowhere_else(invoke, function, loaded):
    slow, real = {"anthropic", "py3langid"}, {"GLOSSLINE_ENGINE": "bedrock"}
    assert invoke(function, **real)[1] & slow == set()
    assert invoke(function, **real, AWS_LAMBDA_INITIALIZATION_TYPE="on-demand")[1] & slow == loaded


@pytest.mark.parametrize(
    ("function", "unused"),
    [
        ("save", {"glossline.translation.gate", "glossline.documents"}),
        ("announce", {"glossline.translation.gate"}),
        ("extract", {"glossline.translation.gate"}),
    ],
)
def test_a_function_starts_without_the_code_of_other_functions(function, unused):
    command = [sys.executable, "-c", "import app, sys; print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=ROOT / "functions" / function, text=True).split()
    assert "glossline.pipeline.services" in loaded
    assert not unused.intersection(loaded)


def test_it_can_run_again_and_writes_only_what_sam_local_will_set(endpoint, tmp_path):
    output = tmp_path / "new" / "env.json"
    for _ in range(2):
        emulate(endpoint, None, output)
    variables = json.loads(output.read_text())["Parameters"]
    assert set(variables) == set(document()["Globals"]["Function"]["Environment"]["Variables"])
    assert variables["AWS_ENDPOINT_URL"] == endpoint.replace("127.0.0.1", "host.docker.internal")


def test_a_server_that_is_not_running_is_named_with_the_remedy(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Alert, match=r"pip install 'moto.*`moto_server"):
            emulate(f"http://127.0.0.1:{closed.getsockname()[1]}", None, tmp_path / "env.json")
    assert not (tmp_path / "env.json").exists()


@pytest.mark.parametrize(
    "url",
    [
        "http://example.invalid",
        "http://192.0.2.1:5000",
        "http://127.0.0.1.example.invalid",
        "http://127.0.0.1@example.invalid",
        "http://127.0.0.1:port",
        "127.0.0.1:5000",
        "",
    ],
)
def test_only_a_loopback_address_is_taken(url):
    with pytest.raises(Invalid, match="must be on this machine"):
        loopback_port(url)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_loopback_has_several_names(host):
    assert loopback_port(f"http://{host}:5000") == 5000
