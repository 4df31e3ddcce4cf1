"""A deployed stack for tests: the real handlers on moto, a scripted model, a virtual clock."""

import json
import random
import threading
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest

from glossline.aws.runtime import SystemRuntime
from glossline.client.api import Client
from glossline.contracts.requests import RestRequest
from glossline.engines.mock import MockEngine
from glossline.errors import GlosslineError
from glossline.local.configuration import checked
from glossline.records.record import Key
from tests.support.models.translating import spare_mock_words
from tests.support.stand_ins.moto_stack import MotoStack

JOB_SCHEMA = {
    "type": "object",
    "properties": {
        "seniority": {"enum": ["junior", "mid", "senior"]},
        "salary_min": {"type": "number"},
        "skills": {"type": "array", "items": {"type": "string"}},
    },
}
SETTINGS = {
    "engine": "bedrock",
    "model": "model-a",
    "prices": {name: {"input": 1, "output": 5} for name in ("model-a", "model-b")},
    "types": {
        "label": {"trusted": True, "translate": {"fields": ["text"], "languages": ["de", "fr"]}},
        "job": {
            "translate": {"fields": ["title", "summary"], "languages": ["de", "pl"]},
            "extract": {"from": ["title", "description"], "schema": JOB_SCHEMA},
        },
    },
}


def label(text, id="1", **more):
    return {"type": "label", "id": id, "fields": {"text": text}, **more}


def job(id="1", *, save=(), **fields):
    given = {"title": "Baker", "description": "A senior role.\nSkills: sourdough", **fields}
    return {"type": "job", "id": id, "fields": given, **dict(save)}


def with_type(name, **changes):
    """The usual settings, with some sections of one type changed."""
    kind = dict(SETTINGS["types"][name])
    for key, value in changes.items():
        kind[key] = {**kind.get(key, {}), **value} if isinstance(value, dict) else value
    return {**SETTINGS, "types": {**SETTINGS["types"], name: kind}}


def read_once(settings):
    """The settings with no second reading, except in a task that names `proofread`.

    Most tests count the calls of something else.
    """
    types = {name: dict(kind) for name, kind in settings["types"].items()}
    for kind in types.values():
        for task in ("translate", "extract"):
            if kind.get(task):
                kind[task] = {"proofread": 0, **kind[task]}
    return {**settings, "types": types}


class Crash(BaseException):
    """The process dies."""


class VirtualTime(SystemRuntime):
    def __init__(self):
        self.moment = 1_800_000_000.0
        self._random = random.Random(0)
        self._ids = count()

    def now(self):
        self.moment += 0.001
        return self.moment

    def utcnow(self):
        return datetime.fromtimestamp(self.moment, UTC).replace(tzinfo=None)

    def sleep(self, seconds):
        self.moment += seconds

    def random(self):
        return self._random.random()

    def new_id(self):
        return f"id-{next(self._ids)}"


class Model:
    """Answers as the mock does, unless a test says otherwise."""

    def __init__(self):
        self.requests = []
        self.always = None
        self._steps = []
        self._lock = threading.Lock()

    def next(self, *steps):
        """Each is an error to raise, or `step(request, answer)`, which may return an answer."""
        self._steps += steps

    def before_answering(self, action):
        self.next(lambda request, answer: action() and False)

    def calls(self, purpose=None):
        return sum(purpose in (None, request.purpose) for request in self.requests)

    def named(self, model):
        return _Named(self, model)

    def ask(self, model, request):
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if self._steps else self.always
        if isinstance(step, BaseException):
            raise step
        answer = replace(MockEngine().ask(request), model=model)
        return (step and step(request, answer)) or answer


class _Named:
    def __init__(self, script, model):
        self._script, self.model = script, model

    def configured(self):
        return None

    def ask(self, request):
        return self._script.ask(self.model, request)


class Stack:
    def __init__(self, monkeypatch, folder, settings=SETTINGS, **parameters):
        spare_mock_words(monkeypatch)
        self.clock = VirtualTime()
        monkeypatch.setattr("moto.sqs.models.unix_time", lambda *_: self.clock.moment)
        monkeypatch.setattr("moto.sqs.models.unix_time_millis", lambda *_: self.clock.moment * 1000)
        monkeypatch.setattr("moto.events.models.utcnow", self.clock.utcnow)
        monkeypatch.setattr(
            "moto.sqs.models.Queue.wait_for_messages", lambda *_: self.clock.sleep(1)
        )
        self.folder = folder
        self.model = Model()
        self.published = []
        self.aws_calls = []
        self.local = MotoStack(folder, self.clock, parameters)
        self.local.emulator.session.events.register("before-parameter-build", self._note_call)
        self.deploy(settings)

    def deploy(self, settings):
        """A new configuration, on the same tables. Messages in flight are lost."""
        self.local.deploy(checked(read_once(settings)))
        real, named = self.local.services.engines, {}

        def engines(name, model):
            mock = name == "mock"
            return real(name, model) if mock else named.setdefault(model, self.model.named(model))

        self.use(engines=engines)
        self.api = Client(send=self.local.send)

    def use(self, **collaborators):
        self.services = self.local.services = replace(self.local.services, **collaborators)
        self.local.wired = self.local.wired._replace(services=self.services)

    def _note_call(self, event_name, params, **_):
        self.aws_calls.append(event_name.rpartition(".")[2])
        if event_name.endswith("PutEvents"):
            self.published += [
                (e["DetailType"], json.loads(e["Detail"])) for e in params["Entries"]
            ]

    def save(self, body):
        return self.api.call(
            "PUT", "/records/{type}/{id}", body=body, type=body["type"], id=body["id"]
        )

    def delete(self, type="label", id="1", **query):
        return self.api.call("DELETE", "/records/{type}/{id}", query=query, type=type, id=id)

    def submit(self, detail, kind="RecordSubmitted", source="upstream"):
        """Send an upstream event."""
        bus = self.local.template.environment()["GLOSSLINE_BUS"]
        entry = {"Source": source, "DetailType": kind, "Detail": json.dumps(detail)}
        self.local.emulator.client("events").put_events(Entries=[{**entry, "EventBusName": bus}])

    def subscribe(self, queue, pattern):
        """Create a queue for the bus's events that match a rule's pattern. Returns its URL."""
        events, sqs = (self.local.emulator.client(name) for name in ("events", "sqs"))
        bus = self.local.template.environment()["GLOSSLINE_BUS"]
        url = sqs.create_queue(QueueName=queue)["QueueUrl"]
        attributes = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])
        target = {"Id": "queue", "Arn": attributes["Attributes"]["QueueArn"]}
        events.put_rule(Name=queue, EventBusName=bus, EventPattern=json.dumps(pattern))
        events.put_targets(Rule=queue, EventBusName=bus, Targets=[target])
        return url

    def bulk(self, bodies, **query):
        lines = "\n".join(map(json.dumps, bodies)).encode()
        return self.api.call("POST", "/imports", query=query, body=lines)

    def raw(self, method, resource, body=None, query=(), **path):
        status, text = self.local.send(RestRequest(method, resource, path, dict(query), body))
        return status, json.loads(text)

    def correct(self, field, language, value, type="label", id="1", **more):
        body = {"field": field, "language": language, "value": value, **more}
        body.setdefault("version", self.record(type, id)["version"])
        return self.api.call("PUT", "/corrections/{type}/{id}", body=body, type=type, id=id)

    def release(self, field, language, type="label", id="1"):
        query = {"field": field, "language": language, "version": self.record(type, id)["version"]}
        return self.api.call("DELETE", "/corrections/{type}/{id}", query=query, type=type, id=id)

    def record(self, type="label", id="1"):
        return self.api.get(type, id).as_json()

    def texts(self, field="text", type="label", id="1"):
        return self.record(type, id)["fields"][field]

    def stored(self, type="label", id="1"):
        return self.services.records.get(Key(type, id))

    def failures(self, **query):
        return [
            row for page in self.api.pages("GET", "/failures", query) for row in page["failures"]
        ]

    def events(self, *kinds):
        return [detail for kind, detail in self.published if kind in kinds]

    def patch(self):
        """The entries of every patch so far."""
        events = self.events("TranslationCompleted", "ExtractionCompleted", "RecordCorrected")
        return [entry for event in events for entry in event["patch"]]

    def logs(self):
        self.local.log.flush()
        return [json.loads(line) for line in (self.folder / "log.jsonl").read_text().splitlines()]

    def step(self):
        """Deliver what is ready now."""
        while self.local.poll():
            pass

    def wait(self, seconds, tick=60):
        """Let time pass, with the sweep running."""
        until = self.clock.moment + seconds
        while self.clock.moment < until:
            self.clock.sleep(tick)
            self.local.invoke("SweepFunction", {})
            self.step()

    def drain(self):
        self.step()
        for _ in range(200):
            if not self.local.pending():
                return
            self.wait(60)
        raise AssertionError(f"still pending: {self.local.pending()}")

    def fill(self, *bodies):
        for body in bodies:
            self.save(body)
        self.drain()

    def everything_stored(self):
        """The text of every table and bucket."""
        dynamodb, s3 = (self.local.emulator.client(name) for name in ("dynamodb", "s3"))
        template, texts = self.local.template, []
        for name, _ in template.resources("AWS::DynamoDB::Table"):
            pages = dynamodb.get_paginator("scan").paginate(TableName=template.name(name))
            texts += [
                json.dumps(page["Items"], ensure_ascii=False, default=inflated) for page in pages
            ]
        for name, _ in template.resources("AWS::S3::Bucket"):
            bucket = template.name(name)
            for entry in s3.list_object_versions(Bucket=bucket).get("Versions", ()):
                version = (
                    {}
                    if entry["VersionId"] in (None, "null")
                    else {"VersionId": entry["VersionId"]}
                )
                texts.append(
                    s3.get_object(Bucket=bucket, Key=entry["Key"], **version)["Body"]
                    .read()
                    .decode(errors="replace")
                )
        return "\n".join(texts)


def inflated(attribute):
    """A binary attribute's text, so that a search for erased text can find it."""
    return zlib.decompress(attribute).decode()


def refusal(action, *arguments, **options):
    """The status and code that the API refuses an action with."""
    with pytest.raises(GlosslineError) as caught:
        action(*arguments, **options)
    return caught.value.status, caught.value.code


def stopping(reason):
    return lambda request, answer: replace(answer, json=None, stop=reason)
