"""SAM, ministack and the command line, as processes that can reach only this machine's emulator."""

import json
import os
import platform
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from glossline_cli.deploying.emulator import dummy_session
from tests.conftest import DUMMY_AWS, PROVIDER_SETTINGS
from tests.functions.samples import ROOT

TOOLS = ROOT / ".tools"
STACK = "glossline"
# Few deliveries and short waits, so that a dead letter takes seconds. ministack refuses alarms
# that use metric math.
PARAMETERS = {"MaxReceives": "3", "TimeScale": "0.01", "Alarms": "false"}
SAM = TOOLS / "sam/bin/sam"
GLOSSLINE = Path(sys.executable).with_name("glossline")
# An emulator imports the layer on this machine.
ARCHITECTURE = "x86_64" if platform.machine() == "x86_64" else "arm64"
ON_EMULATOR = [f"--architecture={ARCHITECTURE}"] + [
    f"--parameter={name}={value}" for name, value in PARAMETERS.items()
]
"""The options that `glossline deploy` needs here."""


def environment(**variables):
    dropped = (*PROVIDER_SETTINGS, "PYTHONPATH", "VIRTUAL_ENV")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
    # SAM's folder comes last, so that its Python and pip hide no others.
    sam = {"PATH": f"{kept['PATH']}:{SAM.parent}", "SAM_CLI_TELEMETRY": "0"}
    return {**kept, **DUMMY_AWS, **sam, "SAM_CLI_POLL_DELAY": "1", **variables}


def run(*command, check=True, cwd=ROOT, typed="", **variables):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment(**variables),
        input=typed,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def sam_build(folder, **options):
    return run(SAM, "build", "--build-dir", folder, LAYER_MACHINE=platform.machine(), **options)


def sam_deploy(url, folder, stack=STACK, parameters=PARAMETERS):
    """Deploy the folder's template.yaml with plain SAM."""
    run(
        *(SAM, "deploy", "--stack-name", stack, "--resolve-s3", "--no-progressbar"),
        *("--capabilities", "CAPABILITY_IAM"),
        *("--parameter-overrides", *map("=".join, parameters.items())),
        cwd=folder,
        AWS_ENDPOINT_URL=url,
    )


def client(url, service):
    return dummy_session().client(service, endpoint_url=url)


def outputs(url, stack):
    [found] = client(url, "cloudformation").describe_stacks(StackName=stack)["Stacks"]
    return {each["OutputKey"]: each["OutputValue"] for each in found["Outputs"]}


def eventually(probe, seconds=150):
    """The first true result. These are real processes, so there is no clock to wind on."""
    until = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > until:
            pytest.fail(f"nothing after {seconds} s")
        time.sleep(0.25)
    return result


@contextmanager
def ministack(folder, models, host="127.0.0.1"):
    """Its handlers take the model server for Bedrock. Yields its address.

    It always listens on 127.0.0.1. `host` is the name under which it makes addresses of its own.
    """
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    settings = environment(
        AWS_ENDPOINT_URL=url,
        BIND_HOST="127.0.0.1",
        MINISTACK_HOST=host,
        GATEWAY_PORT=str(port),
        IOT_MTLS_ENABLED="0",
        SFTP_ENABLED="0",
        # Given a Docker socket, ministack removes containers that it takes for its own.
        DOCKER_HOST=f"unix://{folder}/no-docker.sock",
        TMPDIR=str(folder),
        ANTHROPIC_BEDROCK_BASE_URL=models.url,
        AWS_ENDPOINT_URL_BEDROCK_RUNTIME=models.url,
    )

    def listening():
        assert process.poll() is None, (folder / "ministack.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [TOOLS / "ministack/bin/ministack"]
    with (
        (folder / "ministack.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=settings, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            eventually(listening)
            yield url
        finally:
            # The group holds ministack and its handlers' processes, and nothing else.
            os.killpg(process.pid, signal.SIGKILL)


class Deployment:
    """A stack that is deployed on ministack, with a queue that hears every outbound event."""

    def __init__(self, url, stack=STACK):
        self.url, self.stack = url, stack
        self.client = cache(partial(client, url))
        self.outputs = outputs(url, stack)
        api_id = urlsplit(self.outputs["ApiUrl"]).hostname.partition(".")[0]
        self.variables = {
            "AWS_ENDPOINT_URL": url,
            "GLOSSLINE_API_URL": f"{url}/_aws/execute-api/{api_id}/v1",
        }
        self._restate_concurrency()
        self._heard = []
        self._ear = self._listen()

    def physical(self, logical_id):
        found = self.client("cloudformation").describe_stack_resource(
            StackName=self.stack, LogicalResourceId=logical_id
        )
        return found["StackResourceDetail"]["PhysicalResourceId"]

    def cli(self, *arguments, check=True):
        """The real command, with `--stack` and `--json`. Returns the lines that it printed."""
        command = (GLOSSLINE, *arguments, "--stack", self.stack, "--json")
        done = run(*command, check=check, **self.variables)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def submit(self, kind, detail):
        entry = {"Source": "upstream", "DetailType": kind, "Detail": json.dumps(detail)}
        bus = self.outputs["EventBusName"]
        self.client("events").put_events(Entries=[{**entry, "EventBusName": bus}])

    def hear(self, kind, record_id):
        """Wait for an outbound event."""
        sqs = self.client("sqs")

        def heard():
            reply = sqs.receive_message(QueueUrl=self._ear, MaxNumberOfMessages=10)
            self._heard += [json.loads(message["Body"]) for message in reply.get("Messages", ())]
            details = (event["detail"] for event in self._heard if event["detail-type"] == kind)
            return next((detail for detail in details if detail["id"] == record_id), None)

        return eventually(heard)

    def _restate_concurrency(self):
        """CloudFormation makes a Number parameter a number. ministack leaves it text, and fails."""
        lambdas = self.client("lambda")
        for mapping in lambdas.list_event_source_mappings()["EventSourceMappings"]:
            if limit := mapping.get("ScalingConfig", {}).get("MaximumConcurrency"):
                scaling = {"MaximumConcurrency": int(limit)}
                lambdas.update_event_source_mapping(UUID=mapping["UUID"], ScalingConfig=scaling)

    def _listen(self):
        sqs, events = self.client("sqs"), self.client("events")
        url = sqs.create_queue(QueueName="ear", Attributes={"VisibilityTimeout": "3600"})[
            "QueueUrl"
        ]
        arn = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]
        bus = {"EventBusName": self.outputs["EventBusName"]}
        events.put_rule(Name="ear", EventPattern='{"source": ["glossline"]}', **bus)
        events.put_targets(Rule="ear", Targets=[{"Id": "ear", "Arn": arn["QueueArn"]}], **bus)
        return url
