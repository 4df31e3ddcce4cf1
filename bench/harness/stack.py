"""The template's functions, each instance a process of its own, driven as Lambda drives them.

Handlers, adapters, boto3 and the model SDKs are real, and every request is signed and sent over
HTTP. The triggers poll with the template's batch sizes and concurrency.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from bench.harness.cloud import Clock, Cloud
from glossline import limits
from glossline.client.api import Client
from glossline.client.requests import encode
from glossline.config.compiled import to_compiled
from glossline.config.root import Config
from glossline.contracts.requests import RestRequest
from glossline_cli.deploying.template import REGION, Template

ROOT = Path(__file__).parents[2]
DUMMY_AWS = {
    "AWS_ACCESS_KEY_ID": "bench",
    "AWS_SECRET_ACCESS_KEY": "bench",
    "AWS_REGION": REGION,
    "AWS_DEFAULT_REGION": REGION,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
THIS_TREE = {"PYTHONPATH": os.pathsep.join([str(ROOT / "shared"), str(ROOT / "cli")])}
"""Without it, a process imports whichever checkout is installed."""
MEGABYTES_FOR_A_CORE = 1769
_POLL_SECONDS = 0.02
# Lambda reads a stream's shard four times a second.
_STREAM_SECONDS = 0.25
_PATIENCE = 900


@dataclass(frozen=True)
class Invocation:
    function: str
    response: Any
    cpu: float
    init: float
    """The part of `cpu` that came before the first event."""
    seconds: float
    allocated: int = 0


class Instance:
    """One execution environment."""

    def __init__(self, python: Path, handler: Path, environ: Mapping[str, str]) -> None:
        self._log = Path(environ["BENCH_LOG"])
        self._process = subprocess.Popen(
            [python, "-P", ROOT / "bench" / "harness" / "function.py", handler],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environ,
        )

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"a function crashed: {self._log.read_text()[-3000:]}")
        return dict(json.loads(line))

    def memory(self, figure: str) -> int:
        """In bytes; `VmHWM` is the peak. Linux only: `getrusage` would report the parent's."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(rf"{figure}:\s*(\d+)", status)[0]) * 1024

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


class Stack:
    """`handlers` take the place of some of Glossline's functions, by logical id.

    With `slow`, a function's clock runs as if it had only the share of a core that its memory buys.
    """

    def __init__(
        self,
        config: Config | None,
        environ: Mapping[str, str],
        *,
        handlers: Mapping[str, Path] | None = None,
        python: Path = Path(sys.executable),
        speed: float = 1,
        slow: bool = False,
    ) -> None:
        self.template = Template()
        self.clock = Clock(speed, time.time())
        self.cloud = Cloud(self.template, self.clock)
        self.api = Client(send=self.send)
        self.records = self.cloud.tables.named[self.template.name("RecordsTable")]
        self.functions = dict(self.template.resources("AWS::Serverless::Function"))
        self.handlers = {n: ROOT / f["CodeUri"] / "app.py" for n, f in self.functions.items()}
        self.handlers |= handlers or {}
        self.mappings = dict(self.template.resources("AWS::Lambda::EventSourceMapping"))
        self.invocations: list[Invocation] = []
        self.idle: dict[str, list[Instance]] = defaultdict(list)
        self.started: list[tuple[str, Instance]] = []
        self.trace = False
        """Whether invocations report their peak allocation, which slows them."""
        self.skipped = 0.0
        """Seconds by which the functions' clocks are ahead, as if the stack had stood idle."""
        self._python = python
        self._slow = slow
        self._ids = count()
        self._folder = tempfile.TemporaryDirectory()
        self.log = Path(self._folder.name, "log")
        self.log.touch()
        # Nothing is inherited, so no real credentials or endpoint can reach a function.
        self.environ = {**DUMMY_AWS, **THIS_TREE, **self.template.environment(), **environ}
        self.environ |= {"AWS_ENDPOINT_URL": self.cloud.url, "BENCH_LOG": str(self.log)}
        if speed != 1:
            self.environ["BENCH_CLOCK"] = f"{speed} {self.clock.epoch}"
        self._configured = {}
        if config:
            (compiled := self.log.with_name("config")).write_text(to_compiled(config), "utf-8")
            # Taking a configuration imports Glossline, which a handler to compare with must not.
            ours = self.functions.keys() - (handlers or {})
            self._configured = {name: {"BENCH_CONFIG": str(compiled)} for name in ours}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.go_cold()
        self.cloud.close()
        self._folder.cleanup()

    def go_cold(self) -> None:
        self.started.clear()
        while self.idle:
            for instance in self.idle.popitem()[1]:
                instance.close()

    def invoke(self, function: str, event: Mapping[str, Any]) -> Invocation:
        with self.cloud.lock:
            idle = self.idle[function]
            instance = idle.pop() if idle else None
        instance = instance or self._start(function)
        request = {"event": event, "id": f"request-{next(self._ids)}", "trace": self.trace}
        request |= {"timeout": self.functions[function]["Timeout"], "skipped": self.skipped}
        reply = instance.ask(request)
        idle.append(instance)
        self.invocations.append(invocation := Invocation(function, **reply))
        return invocation

    def send(self, request: RestRequest) -> tuple[int, str]:
        if request.is_upload:
            return self.cloud.store("PUT", request.resource, request.body or b"", None)[0], ""
        route = {"Method": request.method.lower(), "Path": request.resource}
        [function] = [
            name
            for name, properties in self.functions.items()
            for event in properties.get("Events", {}).values()
            if route.items() <= event["Properties"].items()
        ]
        event = {
            "httpMethod": request.method,
            "resource": request.resource,
            "pathParameters": {name: quote(value, safe="") for name, value in request.path.items()},
            "queryStringParameters": dict(request.query),
            "headers": dict(request.headers),
            "body": request.body and request.body.decode(),
            "requestContext": {"requestId": f"http-{next(self._ids)}"},
        }
        response = self.invoke(function, event).response
        return response["statusCode"], response["body"]

    def save(self, body: Mapping[str, Any]) -> None:
        self.api.call("PUT", "/records/{type}/{id}", body=body, type=body["type"], id=body["id"])

    def submit(self, bodies: Iterable[Mapping[str, Any]]) -> None:
        for body in bodies:
            self.cloud.publish("upstream", "RecordSubmitted", json.dumps(body))

    def import_records(self, bodies: Iterable[Mapping[str, Any]]) -> None:
        lines = [encode(body) for body in bodies]
        for start in range(0, len(lines), limits.IMPORT_LINES):
            content = b"\n".join(lines[start : start + limits.IMPORT_LINES])
            for line in self.api.call("POST", "/imports", body=content)["lines"]:
                if "error" in line:
                    raise ValueError(f"record {start + line['line']}: {line['error']['message']}")

    def statuses(self) -> Counter[str]:
        with self.cloud.lock:
            return Counter(item["status"]["S"] for item in self.records.items.values())

    def gb_seconds(self, invocations: Iterable[Invocation]) -> float:
        return sum(i.seconds * self.functions[i.function]["MemorySize"] / 1024 for i in invocations)

    def deliver(self, mapping_name: str) -> Invocation | None:
        """One batch from a trigger, if it has any."""
        mapping = self.mappings[mapping_name]
        function = next(
            n for n in self.functions if self.template.name(n) == mapping["FunctionName"]
        )
        source, size = mapping["EventSourceArn"], mapping["BatchSize"]
        if "StartingPosition" in mapping:
            return self._deliver_changes(function, size)
        with self.cloud.lock:
            messages = self.cloud.queues.take(source, size)
        if not messages:
            return None
        records = [
            {"messageId": m.id, "receiptHandle": m.id, "body": m.body, "attributes": m.attributes()}
            | {"eventSource": "aws:sqs", "eventSourceARN": source}
            for m in messages
        ]
        invocation = self.invoke(function, {"Records": records})
        failed = {failure["itemIdentifier"] for failure in invocation.response["batchItemFailures"]}
        with self.cloud.lock:
            self.cloud.queues.remove(source, [m.id for m in messages if m.id not in failed])
        return invocation

    def work(self, concurrency: Mapping[str, int] | None = None, *, ended: Any = None) -> None:
        """Run the triggers side by side, until they are empty or `ended()`."""
        concurrency = concurrency or {
            name: mapping.get("ScalingConfig", {}).get("MaximumConcurrency", 1)
            for name, mapping in self.mappings.items()
        }
        failed, give_up = threading.Event(), time.time() + _PATIENCE

        def poll(name: str) -> None:
            pause = _STREAM_SECONDS if "StartingPosition" in self.mappings[name] else _POLL_SECONDS
            try:
                while not (failed.is_set() or self._empty(concurrency) or (ended and ended())):
                    if time.time() > give_up:
                        raise TimeoutError(f"the work is unfinished: {dict(self.statuses())}")
                    if not self.deliver(name):
                        time.sleep(pause)
            except BaseException:
                failed.set()
                raise

        pollers = [name for name, most in concurrency.items() for _ in range(most)]
        with ThreadPoolExecutor(len(pollers)) as pool:
            try:
                list(pool.map(poll, pollers))
            finally:
                failed.set()

    def drain(self) -> None:
        """Sweep and work until no record is pending. The sweep does not wait for its minute."""
        self.work()
        while self.statuses()["pending"]:
            if not self.invoke("SweepFunction", {}).response["requested"]:
                time.sleep(1)
            self.work()

    def _start(self, function: str) -> Instance:
        megabytes = self.functions[function]["MemorySize"]
        environ = self.environ | self._configured.get(function, {})
        environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"] = str(megabytes)
        environ["AWS_LAMBDA_INITIALIZATION_TYPE"] = "on-demand"
        if self._slow:
            environ["BENCH_SHARE"] = str(min(1, megabytes / MEGABYTES_FOR_A_CORE))
        instance = Instance(self._python, self.handlers[function], environ)
        self.started.append((function, instance))
        return instance

    def _deliver_changes(self, function: str, size: int) -> Invocation | None:
        with self.cloud.lock:
            stream = self.records.stream
            changes = [{"dynamodb": stream[index]} for index in range(min(size, len(stream)))]
        if not changes:
            return None
        invocation = self.invoke(function, {"Records": changes})
        if invocation.response["batchItemFailures"]:
            raise RuntimeError("announce did not finish a batch")
        with self.cloud.lock:
            for _ in changes:
                stream.popleft()
        return invocation

    def _empty(self, mapping_names: Iterable[str]) -> bool:
        with self.cloud.lock:
            return not any(
                self.records.stream
                if "StartingPosition" in (mapping := self.mappings[name])
                else self.cloud.queues.of(mapping["EventSourceArn"])
                for name in mapping_names
            )
