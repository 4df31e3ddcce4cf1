"""A thin loopback stand-in for DynamoDB, SQS, EventBridge and S3, built from the template.

moto spends more CPU on a call than Glossline does, and its queues slow down as they fill, so it
would be the thing measured. This one checks little and counts what AWS bills.
"""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice
from math import ceil
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from botocore import xform_name

from bench.harness.tables import Body, Refusal, Tables
from glossline_cli.deploying.template import Template

_BILLED_BYTES = 64 * 1024
_SQS_BATCH = 10


@dataclass(frozen=True)
class Clock:
    """Seconds since the epoch, passing `speed` times faster than they do."""

    speed: float
    epoch: float

    def now(self) -> float:
        return self.epoch + (time.time() - self.epoch) * self.speed


@dataclass
class Message:
    id: str
    body: str
    sent_at: float
    visible_at: float = 0
    receives: int = 0

    def attributes(self) -> dict[str, str]:
        sent = str(int(self.sent_at * 1000))
        return {"ApproximateReceiveCount": str(self.receives), "SentTimestamp": sent}


class Queues:
    """Methods that take a `body` are SQS operations."""

    def __init__(self, template: Template, clock: Clock, used: Counter[str]) -> None:
        self._settings = {q["QueueName"]: q for _, q in template.resources("AWS::SQS::Queue")}
        self._messages: dict[str, dict[str, Message]] = {name: {} for name in self._settings}
        self._clock = clock
        self._used = used
        self._ids = count()

    def of(self, address: str) -> dict[str, Message]:
        """A queue's messages, by its name, URL or ARN."""
        return self._messages[_name(address)]

    def put(self, address: str, *texts: str) -> None:
        """One request, however many messages it has."""
        for text in texts:
            message = Message(str(next(self._ids)), text, self._clock.now())
            self.of(address)[message.id] = message
        self._used["sqs requests"] += ceil(len("".join(texts).encode()) / _BILLED_BYTES)

    def take(self, address: str, most: int) -> list[Message]:
        now, settings = self._clock.now(), self._settings[_name(address)]
        redrive = settings.get("RedrivePolicy")
        taken = []
        for message in list(
            islice((m for m in self.of(address).values() if m.visible_at <= now), most)
        ):
            if redrive and message.receives >= int(redrive["maxReceiveCount"]):
                self.put(redrive["deadLetterTargetArn"], self.of(address).pop(message.id).body)
                continue
            message.receives += 1
            message.visible_at = now + settings.get("VisibilityTimeout", 30)
            taken.append(message)
        self._used["sqs requests"] += ceil(len(taken) / _SQS_BATCH)
        return taken

    def remove(self, address: str, ids: Sequence[str]) -> None:
        for message_id in ids:
            del self.of(address)[message_id]
        self._used["sqs requests"] += ceil(len(ids) / _SQS_BATCH)

    def get_queue_attributes(self, body: Body) -> Body:
        self._used["sqs requests"] += 1
        return {"Attributes": {"ApproximateNumberOfMessages": str(len(self.of(body["QueueUrl"])))}}

    def change_message_visibility_batch(self, body: Body) -> Body:
        self._used["sqs requests"] += 1
        for entry in body["Entries"]:
            message = self.of(body["QueueUrl"])[entry["ReceiptHandle"]]
            message.visible_at = self._clock.now() + entry["VisibilityTimeout"]
        return {}

    def send_message_batch(self, body: Body) -> Body:
        self.put(body["QueueUrl"], *(entry["MessageBody"] for entry in body["Entries"]))
        return {}

    def receive_message(self, body: Body) -> Body:
        taken = self.take(body["QueueUrl"], body["MaxNumberOfMessages"])
        return {
            "Messages": [
                {"MessageId": m.id, "ReceiptHandle": m.id, "Body": m.body}
                | {"Attributes": m.attributes()}
                for m in taken
            ]
        }

    def delete_message_batch(self, body: Body) -> Body:
        self.remove(body["QueueUrl"], [entry["ReceiptHandle"] for entry in body["Entries"]])
        return {}


def _name(address: str) -> str:
    return re.split("[:/]", address)[-1]


class Cloud:
    """`used` counts billed units, `calls` operations, and `events` what crossed the bus.

    `rounds` counts how often `latency` was waited for: calls made side by side share a round.
    """

    def __init__(self, template: Template, clock: Clock) -> None:
        self.lock = threading.RLock()
        self.used: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        self.events: Counter[str] = Counter()
        self.last_body: dict[str, Body] = {}
        tables = {template.name(n): t for n, t in template.resources("AWS::DynamoDB::Table")}
        self.tables = Tables(tables, self.used)
        self.queues = Queues(template, clock, self.used)
        self.latency = 0.0
        self.rounds = 0
        self._round_ends = 0.0
        self.objects: dict[str, bytes] = {}
        self._rules = [rule for _, rule in template.resources("AWS::Events::Rule")]
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.cloud = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._http.shutdown()
        self._http.server_close()

    def delay(self) -> None:
        with self.lock:
            if (now := time.monotonic()) >= self._round_ends:
                self.rounds, self._round_ends = self.rounds + 1, now + self.latency
        time.sleep(self.latency)

    def publish(self, source: str, kind: str, detail: str) -> None:
        with self.lock:
            self.events[kind] += 1
            self.used["events"] += ceil(len(detail.encode()) / _BILLED_BYTES)
            event = {"source": source, "detail-type": kind, "detail": json.loads(detail)}
            for rule in self._rules:
                if _matches(rule["EventPattern"], event):
                    text = json.dumps({"id": f"event-{self.events.total()}", **event})
                    self.queues.put(rule["Targets"][0]["Arn"], text)

    def operate(self, target: str, body: Body) -> Body:
        service, operation = target.split(".")
        self.calls[operation] += 1
        self.last_body[operation] = body
        if operation == "PutEvents":
            for entry in body["Entries"]:
                self.publish(entry["Source"], entry["DetailType"], entry["Detail"])
            return {"FailedEntryCount": 0, "Entries": [{"EventId": "1"}] * len(body["Entries"])}
        owner = self.queues if service == "AmazonSQS" else self.tables
        reply: Body = getattr(owner, xform_name(operation))(body)
        return reply

    def store(self, method: str, url: str, content: bytes, span: str | None) -> tuple[int, bytes]:
        """An S3 request. `span` is its Range header."""
        path, query = unquote(urlsplit(url).path), parse_qs(urlsplit(url).query, True)
        self.calls[f"S3 {method}"] += 1
        self.used["s3 reads" if method == "GET" and "prefix" not in query else "s3 writes"] += 1
        if method == "PUT":
            self.objects[path] = content
        elif method == "DELETE":
            del self.objects[path]
        elif method == "POST":
            for name in re.findall("<Key>(.*?)</Key>", content.decode()):
                del self.objects[f"{path}/{name}"]
            return 200, b"<DeleteResult/>"
        elif "prefix" in query:
            names = [p for p in self.objects if p.startswith(f"{path}/{query['prefix'][0]}")]
            return 200, _listing([name[len(path) + 1 :] for name in names], "versions" in query)
        elif path not in self.objects:
            return 404, b"<Error><Code>NoSuchKey</Code></Error>"
        elif span:
            first, last = map(int, re.findall(r"\d+", span))
            part = self.objects[path][first : last + 1]
            return (206, part) if part else (416, b"<Error><Code>InvalidRange</Code></Error>")
        return 200, self.objects[path] if method == "GET" else b""


def _listing(keys: Sequence[str], with_versions: bool) -> bytes:
    """Only each object's newest version is kept here."""
    tag = "Version" if with_versions else "Contents"
    facts = "<VersionId>1</VersionId><IsLatest>true</IsLatest><Size>1</Size>"
    entries = "".join(f"<{tag}><Key>{key}</Key>{facts}</{tag}>" for key in sorted(keys))
    return f"<Listing>{entries}</Listing>".encode()


def _matches(pattern: Any, value: Any) -> bool:
    if isinstance(pattern, list):
        return value in pattern
    return all(name in value and _matches(inner, value[name]) for name, inner in pattern.items())


class _Http(ThreadingHTTPServer):
    request_queue_size = 512
    cloud: Cloud


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Http

    def do_POST(self) -> None:
        cloud, content = (
            self.server.cloud,
            self.rfile.read(int(self.headers["Content-Length"] or 0)),
        )
        cloud.delay()
        with cloud.lock:
            if target := self.headers["X-Amz-Target"]:
                try:
                    status, reply = 200, cloud.operate(target, json.loads(content))
                except Refusal as refusal:
                    status, reply = 400, {"__type": str(refusal)}
                data = json.dumps(reply).encode()
            else:
                status, data = cloud.store(self.command, self.path, content, self.headers["Range"])
        self.wfile.write(
            b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n" % (status, len(data)) + data
        )

    do_GET = do_PUT = do_DELETE = do_POST  # noqa: N815
