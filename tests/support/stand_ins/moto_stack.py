"""The real handlers on moto, driven as Lambda would drive them from the template's triggers."""

import importlib
import os
import threading
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from urllib.parse import quote

from glossline.aws.queues import delivery_of
from glossline.entry.wiring import aws as wiring
from glossline.errors import Alert, Wait
from glossline.records.record import Key
from glossline_cli.deploying.template import ACCOUNT, Template, queue_url
from tests.support.stand_ins.emulator import Emulator


@dataclass
class _Context:
    function_name: str
    aws_request_id: str
    timeout: float
    began: float = field(default_factory=time.monotonic)

    def get_remaining_time_in_millis(self):
        return int((self.began + self.timeout - time.monotonic()) * 1000)


class MotoStack:
    def __init__(self, folder, runtime, parameters):
        self.template = Template(parameters)
        self.emulator = Emulator(self.template)
        self._runtime = runtime
        folder.mkdir(parents=True, exist_ok=True)
        self.log = (folder / "log.jsonl").open("w", encoding="utf-8")
        self._functions = {
            self.template.name(name): properties
            for name, properties in self.template.resources("AWS::Serverless::Function")
        }
        self._mappings = [m for _, m in self.template.resources("AWS::Lambda::EventSourceMapping")]
        self._routes = {
            (event["Properties"]["Method"].upper(), event["Properties"]["Path"]): name
            for name, function in self._functions.items()
            for event in function.get("Events", {}).values()
            if event["Type"] == "Api"
        }
        self._announcing = threading.RLock()
        self._counting = threading.Lock()
        self._running = 0
        self._redirection = ExitStack()

    def deploy(self, config):
        """New functions on the same tables. Messages in flight are lost."""
        self.emulator.lose_messages()
        environ = {**os.environ, **self.template.environment()}
        self.wired = wiring.wire(
            config.on_a_laptop(), environ, self._runtime, self.emulator.session
        )
        self.services = self.wired.services
        self.wired.telemetry.logger.registered_handler.stream = self.log

    @property
    def uses_mock(self):
        return any(
            self.services.engine_name(*use) == "mock" for use in self.services.config.purposes()
        )

    def close(self):
        self.log.close()

    def invoke(self, function, event):
        """Run a function's handler. `function` is its logical id, or its name."""
        properties = self._functions.get(function) or self._functions[self.template.name(function)]
        module = importlib.import_module(
            f"glossline_cli.{properties['CodeUri'].replace('/', '.')}.app"
        )
        context = _Context(function, self.services.runtime.new_id(), properties["Timeout"])
        with self._stdout_to_log():
            wiring.use(self.wired)
            return module.handler(event, context)

    def send(self, request, principal="local", path=None):
        """Answer a request as API Gateway would, once IAM has let it through."""
        if request.is_upload:
            return self.emulator.put(request.resource, request.headers, request.body)
        steps = {name: quote(value, safe="") for name, value in request.path.items()}
        event = {
            "httpMethod": request.method,
            "resource": request.resource,
            "path": path or request.resource.format_map(steps),
            "pathParameters": steps,
            "queryStringParameters": dict(request.query) or None,
            "headers": dict(request.headers),
            "body": request.body and request.body.decode(),
            "requestContext": {
                "requestId": self.services.runtime.new_id(),
                "identity": {"userArn": principal},
                "accountId": ACCOUNT,
            },
        }
        response = self.invoke(self._routes[request.method, request.resource], event)
        return response["statusCode"], response["body"]

    def pending(self):
        items = self.emulator.items.copy()
        return [Key.parse(key) for key, item in items.items() if item["status"]["S"] == "pending"]

    def poll(self):
        """Deliver one batch from each trigger that has any. Returns whether one had."""
        queues = [m for m in self._mappings if "StartingPosition" not in m]
        delivered = [self._poll_queue(mapping) for mapping in queues]
        return self.announce() or any(delivered)

    def announce(self):
        """Deliver the table's stream to its end. Returns whether it held anything."""
        [mapping] = [m for m in self._mappings if "StartingPosition" in m]
        moved = False
        with self._announcing:
            while self._poll_stream(mapping):
                moved = True
        return moved

    def drain(self, on_progress=lambda: None):
        """Work until no record is pending. Raises Alert or Wait if only a person can help."""
        while True:
            while self.poll():
                on_progress()
            if not self.pending():
                return
            self._raise_if_stuck()
            if not self.invoke("SweepFunction", {})["requested"]:
                self.services.runtime.sleep(0.25)

    def _raise_if_stuck(self):
        if reason := self.services.meter.paused():
            raise Wait("budget", f"{reason}; the open work waits for a later run")
        for record in self.services.records.get_many(self.pending()):
            for work in record.work.values():
                if work.setback and work.setback.kind == "alert":
                    raise Alert(work.setback.code, work.setback.message)

    @contextmanager
    def _stdout_to_log(self):
        """Handlers print their metrics. Several may run at once, and they share one stdout."""
        with self._counting:
            if not self._running:
                self._redirection.enter_context(redirect_stdout(self.log))
            self._running += 1
        try:
            yield
        finally:
            with self._counting:
                self._running -= 1
                if not self._running:
                    self._redirection.close()

    def _poll_stream(self, mapping):
        changes = self.emulator.stream[: mapping["BatchSize"]]
        if not changes:
            return False
        event = {"Records": [{"dynamodb": entry} for entry in changes]}
        failed = self.invoke(mapping["FunctionName"], event)["batchItemFailures"]
        positions = [change["SequenceNumber"] for change in changes]
        done = positions.index(failed[0]["itemIdentifier"]) if failed else len(changes)
        del self.emulator.stream[:done]
        return not failed

    def _poll_queue(self, mapping):
        sqs, arn = self.emulator.client("sqs"), mapping["EventSourceArn"]
        messages = []
        while (room := min(10, mapping["BatchSize"] - len(messages))) > 0:
            reply = sqs.receive_message(
                QueueUrl=queue_url(arn),
                MaxNumberOfMessages=room,
                MessageSystemAttributeNames=["All"],
            )
            messages += reply.get("Messages", ())
            if len(reply.get("Messages", ())) < room:
                break
        if not messages:
            return False
        records = [
            {
                "messageId": message["MessageId"],
                "receiptHandle": message["ReceiptHandle"],
                "body": message["Body"],
                "attributes": message["Attributes"],
                "eventSourceARN": arn,
            }
            for message in messages
        ]
        response = self.invoke(mapping["FunctionName"], {"Records": records})
        failed = {failure["itemIdentifier"] for failure in response["batchItemFailures"]}
        done = [delivery_of(record) for record in records if record["messageId"] not in failed]
        self.wired.queues.delete(self.wired.queues.named_by(arn) or "", done)
        return True
