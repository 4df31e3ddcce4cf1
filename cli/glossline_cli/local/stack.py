"""The real handlers, driven as Lambda would drive them from the template's triggers."""

import importlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from glossline import wiring
from glossline.aws.queues import delivery_of
from glossline.config.root import Config
from glossline.errors import Alert, Wait
from glossline.pipeline.changes import change
from glossline.ports.runtime import Runtime
from glossline.records.record import Key, Record
from glossline_cli.api.client import Request
from glossline_cli.local.emulator import Emulator
from glossline_cli.local.state import State
from glossline_cli.local.template import Template, queue_url

# A person is watching, so the 20 minutes that all attempts take together become a few seconds.
LOCAL_PARAMETERS = {"TimeScale": "0.002"}
_IDLE_SECONDS = 0.25


@dataclass
class _Context:
    function_name: str
    aws_request_id: str
    timeout: float
    began: float = field(default_factory=time.monotonic)

    def get_remaining_time_in_millis(self) -> int:
        return int((self.began + self.timeout - time.monotonic()) * 1000)


class LocalStack:
    """With no folder, it remembers nothing. moto's state is global, so open one at a time."""

    def __init__(
        self,
        config: Config,
        folder: Path | None,
        *,
        environ: Mapping[str, str] = os.environ,
        runtime: Runtime | None = None,
        parameters: Mapping[str, Any] = LOCAL_PARAMETERS,
    ) -> None:
        self.template = Template(parameters)
        self.state = State(folder)
        self.emulator = Emulator(self.template, self.state)
        self.wired = wiring.wire(
            config.on_a_laptop(),
            {**environ, **self.template.environment()},
            stack_session=self.emulator.session,
            runtime=runtime,
        )
        self.services = self.wired.services
        log_path = folder / "log.jsonl" if folder else Path(os.devnull)
        self.log = log_path.open("w", encoding="utf-8")
        self.wired.telemetry.logger.registered_handler.stream = self.log  # type: ignore[attr-defined]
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
        self._resumed = False

    @property
    def uses_mock(self) -> bool:
        return any(
            self.services.engine_name(*use) == "mock" for use in self.services.config.purposes()
        )

    def close(self) -> None:
        with self.emulator.lock:
            self.state.close()
        self.log.close()

    def invoke(self, function: str, event: Mapping[str, Any]) -> Any:
        """Run a function's handler. `function` is its logical id, or its name."""
        properties = self._functions.get(function) or self._functions[self.template.name(function)]
        module = importlib.import_module(
            f"glossline_cli.{properties['CodeUri'].replace('/', '.')}.app"
        )
        context = _Context(function, self.services.runtime.new_id(), properties["Timeout"])
        with self._stdout_to_log():
            wiring.use(self.wired)
            return module.handler(event, context)

    def send(self, request: Request) -> tuple[int, str]:
        """Answer a request as API Gateway would."""
        event = {
            "httpMethod": request.method,
            "resource": request.resource,
            "pathParameters": {name: quote(value, safe="") for name, value in request.path.items()},
            "queryStringParameters": dict(request.query) or None,
            "body": request.body and request.body.decode(),
            "requestContext": {
                "requestId": self.services.runtime.new_id(),
                "identity": {"userArn": "local"},
            },
        }
        response = self.invoke(self._routes[request.method, request.resource], event)
        return response["statusCode"], response["body"]

    def pending(self) -> list[Key]:
        with self.emulator.lock:
            return [Key.parse(key) for key in self.state.pending()]

    def poll(self) -> bool:
        """Deliver one batch from each trigger that has any. Returns whether one had."""
        queues = [m for m in self._mappings if "StartingPosition" not in m]
        delivered = [self._poll_queue(mapping) for mapping in queues]
        return self.announce() or any(delivered)

    def announce(self) -> bool:
        """Deliver the table's stream to its end. Returns whether it held anything."""
        [mapping] = [m for m in self._mappings if "StartingPosition" in m]
        moved = False
        with self._announcing:
            while self._poll_stream(mapping):
                moved = True
        return moved

    def drain(self, on_progress: Callable[[], None] = lambda: None) -> None:
        """Work until no record is pending. Raises Alert or Wait if only a person can help."""
        self.resume()
        while True:
            while self.poll():
                on_progress()
            if not self.pending():
                return
            self._raise_if_stuck()
            if not self.invoke("SweepFunction", {})["requested"]:
                self.services.runtime.sleep(_IDLE_SECONDS)

    def resume(self) -> None:
        """Make an earlier run's open work due now. Its process is gone, and its leases with it."""

        def restarted(record: Record) -> Record:
            for task in record.work:
                record = record.with_work(task, lease=None, not_before=0, due_at=0, setback=None)
            return record

        if not self._resumed:
            self._resumed = True
            for record in self.services.records.get_many(self.pending()):
                change(self.services, record, restarted)

    def _raise_if_stuck(self) -> None:
        if reason := self.services.meter.paused():
            raise Wait("budget", f"{reason}; the open work waits for a later run")
        for record in self.services.records.get_many(self.pending()):
            for work in record.work.values():
                if work.setback and work.setback.kind == "alert":
                    raise Alert(work.setback.code, work.setback.message)

    @contextmanager
    def _stdout_to_log(self) -> Iterator[None]:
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

    def _poll_stream(self, mapping: Mapping[str, Any]) -> bool:
        with self.emulator.lock:
            changes = self.state.changes(mapping["BatchSize"])
        if not changes:
            return False
        event = {"Records": [{"dynamodb": entry} for entry in changes]}
        failed = self.invoke(mapping["FunctionName"], event)["batchItemFailures"]
        after_all = int(changes[-1]["SequenceNumber"]) + 1
        with self.emulator.lock:
            self.state.drop_changes(int(failed[0]["itemIdentifier"]) if failed else after_all)
        return not failed

    def _poll_queue(self, mapping: Mapping[str, Any]) -> bool:
        sqs, arn = self.emulator.client("sqs"), mapping["EventSourceArn"]
        messages: list[dict[str, Any]] = []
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
