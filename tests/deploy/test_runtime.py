"""Each built handler under Lambda's own runtime client, with nothing but the layer to import."""

import json
import subprocess
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.deploy.tools import TOOLS, environment, eventually
from tests.functions.samples import function_for, sample
from tests.template.reading import FUNCTIONS, layers_of

pytestmark = pytest.mark.deploy

SAMPLES = {
    "save/put-record": '"statusCode": 200',
    "translate/live": '"batchItemFailures": []',
    "extract/live": '"batchItemFailures": []',
    "translate/bulk": '"batchItemFailures": []',
    "extract/bulk": '"batchItemFailures": []',
    "extract_files/requested": '"batchItemFailures": []',
    "announce/translated": '"batchItemFailures": []',
    "sweep/every-minute": '"requested": ',
    "operate/config": '"statusCode": 200',
    "preview/doctor": '\\"ok\\":true',
    # Its file is missing, which the importer waits for or reports, by the sample's age.
    "importer/file-dropped": '"batchItemFailures": ',
}


class RuntimeApi(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps(self.server.event).encode()
        self.send_response(200)
        for name, value in {
            "Lambda-Runtime-Aws-Request-Id": "request-1",
            "Lambda-Runtime-Deadline-Ms": int(time.time() + 300) * 1000,
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:0:function:f",
            "Content-Type": "application/json",
            "Content-Length": len(body),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.server.outcome = self.path, self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(202)
        self.end_headers()

    def log_message(self, *_):
        """Keep the tests' output clean."""


@pytest.fixture
def invoke(built, deployment, models):
    def invoke(name, event):
        function = function_for(name)
        deployed = deployment.client("lambda").get_function_configuration(
            FunctionName=deployment.physical(function)
        )
        with HTTPServer(("127.0.0.1", 0), RuntimeApi) as api:
            api.event, api.outcome, api.timeout = event, None, 60
            variables = environment(
                **deployed["Environment"]["Variables"],
                AWS_ENDPOINT_URL=deployment.url,
                ANTHROPIC_BEDROCK_BASE_URL=models.url,
                AWS_LAMBDA_FUNCTION_NAME=function,
                AWS_LAMBDA_RUNTIME_API=f"127.0.0.1:{api.server_port}",
                PYTHONPATH=":".join(f"{built}/{layer}/python" for layer in layers_of(function)),
            )
            command = [
                TOOLS / "runtime/bin/python",
                "-B",
                "-m",
                "awslambdaric",
                deployed["Handler"],
            ]
            with subprocess.Popen(command, cwd=built / function, env=variables) as runtime:
                api.handle_request()
                api.outcome or api.handle_request()
                runtime.kill()
        path, body = api.outcome
        assert path.endswith("/response"), body
        return body.decode()

    return invoke


def test_every_function_is_run():
    assert set(map(function_for, SAMPLES)) == set(FUNCTIONS)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_handler_answers_its_sample(invoke, deployment, name):
    # The stack's own workers fill the saved sample, and a worker hands back a record that is busy.
    pending = ("list", "job", "--status", "pending", "--id", "4711")
    eventually(lambda: not deployment.cli(*pending))
    assert SAMPLES[name] in invoke(name, sample(name))


def test_the_layer_holds_all_that_translation_and_extraction_import(invoke):
    event = {
        **sample("preview/preview"),
        "pathParameters": {"type": "job"},
        "body": sample("save/put-record")["body"],
    }
    record = json.loads(json.loads(invoke("preview/preview", event))["body"])
    assert (record["status"], record["fields"]["work_mode"]) == ("done", "hybrid")
