"""The recipes, between moto or a stand-in and a stack's real handlers."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import boto3
import pytest
from cfnlint.api import lint
from cfnlint.decode import cfn_yaml
from moto.core.botocore_stubber import BotocoreStubber

from examples.recipes.src.recipes import bus, from_dynamodb, from_postgres, from_sns, receiver
from glossline import apply_patch
from tests.support.stack import job
from tests.test_docs import ROOT, blocks

RECIPES = ROOT / "examples/recipes"
REFUSAL = {"FailedEntryCount": 1, "Entries": [{"ErrorCode": "ThrottlingException"}]}


@pytest.fixture
def refused(stack, monkeypatch):
    """Connects the recipes to the stack's bus, which refuses the record ids in this set."""
    ids = set()

    def put_events(Entries):  # noqa: N803
        if json.loads(Entries[0]["Detail"])["id"] in ids:
            return REFUSAL
        return stack.local.emulator.client("events").put_events(Entries=Entries)

    monkeypatch.setenv("GLOSSLINE_BUS", stack.local.template.environment()["GLOSSLINE_BUS"])
    monkeypatch.setattr(bus, "_events", lambda: SimpleNamespace(put_events=put_events))
    return ids


def upstream(service):
    """A client of moto, for a service that the stack itself does not call."""
    moto = BotocoreStubber()
    moto.enabled = True
    client = boto3.client(service)
    client.meta.events.register("before-send", moto)
    return client


def titles(stack):
    stack.drain()
    return {record.id: record.fields["title"]["en"] for record in stack.api.list("job", "done")}


def failed(reply):
    return [failure["itemIdentifier"] for failure in reply["batchItemFailures"]]


@pytest.mark.parametrize("name", ["dynamodb.yaml", "sns.yaml", "webhook.yaml"])
def test_the_templates_pass_cfn_lint(name):
    assert lint((RECIPES / name).read_text()) == []


def test_the_page_shows_the_code_that_is_tested():
    code = "".join(path.read_text() for path in Path(bus.__file__).parent.glob("*.py"))
    shown = [text for label, text in blocks(ROOT / "docs/recipes.md", "python") if label]
    assert len(shown) == 5
    assert [text for text in shown if text not in code] == []


def stream_of(*writes):
    """The stream's records after each write: an item to put, or the id of one to delete."""
    dynamodb, streams = upstream("dynamodb"), upstream("dynamodbstreams")
    table = dynamodb.create_table(
        TableName="jobs",
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_AND_OLD_IMAGES"},
    )
    for write in writes:
        if isinstance(write, str):
            dynamodb.delete_item(TableName="jobs", Key={"id": {"S": write}})
        else:
            item = {name: {"S": text} for name, text in write.items()}
            dynamodb.put_item(TableName="jobs", Item=item)
    arn = table["TableDescription"]["LatestStreamArn"]
    [shard] = streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"]
    start = streams.get_shard_iterator(
        StreamArn=arn, ShardId=shard["ShardId"], ShardIteratorType="TRIM_HORIZON"
    )
    return streams.get_records(ShardIterator=start["ShardIterator"])["Records"]


def test_a_streams_last_change_wins_and_stored_results_send_nothing(stack, refused):
    records = stream_of(
        {"id": "1", "title": "Baker"},
        {"id": "1", "title": "Head baker"},
        {"id": "1", "title": "Head baker", "translations": "Chefbäcker"},
        {"id": "2", "title": "Cook"},
        "2",
    )
    assert failed(from_dynamodb.handler({"Records": records[::-1]}, None)) == []
    assert len(stack.events("RecordSubmitted", "RecordDeleted")) == 4
    assert titles(stack) == {"1": "Head baker"}


def test_a_stream_resumes_at_the_change_that_the_bus_refused(stack, refused):
    records = stream_of(*({"id": name, "title": "Baker"} for name in "123"))
    refused.add("2")
    reply = from_dynamodb.handler({"Records": records}, None)
    assert failed(reply) == [records[1]["dynamodb"]["SequenceNumber"]]
    refused.clear()
    assert failed(from_dynamodb.handler({"Records": records[1:]}, None)) == []
    assert list(titles(stack)) == ["1", "2", "3"]


def test_dynamodbs_numbers_are_sent_as_numbers(stack, refused):
    image = {"summary": {"L": [{"N": "9007199254740993"}, {"N": "1.5"}]}}
    bus.send("1", 1, from_dynamodb.fields_of(image))
    [sent] = stack.events("RecordSubmitted")
    assert sent["fields"] == {"summary": [9007199254740993, 1.5]}


class Outbox:
    """SQLite behind the two methods that the relay needs of a psycopg connection."""

    def __init__(self, *changes):
        sqlite3.register_converter("jsonb", json.loads)
        self.database = sqlite3.connect(":memory:", detect_types=sqlite3.PARSE_DECLTYPES)
        self.execute(
            "CREATE TABLE glossline_outbox"
            "(id INTEGER PRIMARY KEY, record_id text, fields jsonb, tries integer DEFAULT 0)"
        )
        for record_id, title in changes:
            fields = title and json.dumps({"title": title})
            insert = "INSERT INTO glossline_outbox (record_id, fields) VALUES (?, ?)"
            self.execute(insert, [record_id, fields])

    def transaction(self):
        return self.database

    def execute(self, query, values=()):
        query = query.replace("FOR UPDATE SKIP LOCKED", "").replace("%s", "?")
        return self.database.execute(query, values)

    def close(self):
        self.database.close()


def test_an_outbox_keeps_only_the_rows_that_the_bus_refused(stack, refused):
    changes = [("1", "Baker"), ("2", "Cook"), ("3", "Driver"), ("1", "Head baker"), ("3", None)]
    with closing(Outbox(*changes)) as outbox:
        refused.add("2")
        assert from_postgres.relay(outbox) == 4
        left = outbox.execute("SELECT record_id, tries FROM glossline_outbox").fetchall()
        assert left == [("2", 1)]
        refused.clear()
        assert [from_postgres.relay(outbox), from_postgres.relay(outbox)] == [1, 0]
    assert titles(stack) == {"1": "Head baker", "2": "Cook"}


def through_a_topic(*bodies):
    """Lambda's event for these messages, once SNS has put them in a queue."""
    sns, sqs = upstream("sns"), upstream("sqs")
    resources = cfn_yaml.load(str(RECIPES / "sns.yaml"))["Resources"]
    is_raw = resources["Subscription"]["Properties"]["RawMessageDelivery"]
    topic = sns.create_topic(Name="jobs")["TopicArn"]
    url = sqs.create_queue(QueueName="jobs")["QueueUrl"]
    queue = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]
    attributes = {"RawMessageDelivery": json.dumps(is_raw)}
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=queue["QueueArn"], Attributes=attributes)
    for body in bodies:
        sns.publish(TopicArn=topic, Message=json.dumps(body))
    messages = sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10)["Messages"]
    return {"Records": [{"messageId": n, "body": m["Body"]} for n, m in enumerate(messages)]}


def test_only_a_topics_bad_and_refused_messages_come_again(stack, refused, caplog):
    refused.add("2")
    event = through_a_topic(
        {"id": "1", "version": 8, "job": {"title": "Head baker"}},
        {"id": "1", "version": 7, "job": {"title": "Baker"}},
        {"id": "2", "version": 1, "job": {"title": "Secret cook"}},
        {"id": "3", "job": {"title": "Secret driver"}},
    )
    assert failed(from_sns.handler(event, None)) == [2, 3]
    assert titles(stack) == {"1": "Head baker"}
    assert "Secret" not in caplog.text


def test_a_service_that_sends_every_result_back_does_not_loop(stack, refused):
    row = {"base_language": "en", "fields": job()["fields"]}
    bus.send("1", 1, row["fields"])
    stack.drain()
    for kind, detail in stack.published:
        row = apply_patch(row, {"detail-type": kind, "detail": detail})
    assert row["fields"]["title"]["de"]
    calls = stack.model.calls()
    stack.published.clear()

    bus.send("1", 2, row["fields"])
    stack.drain()
    assert stack.model.calls() == calls
    assert [kind for kind, _ in stack.published] == ["RecordSubmitted"]


@pytest.fixture
def post(monkeypatch, tmp_path):
    monkeypatch.setenv("WEBHOOK_KEY", "right")
    monkeypatch.setenv("DATABASE", str(tmp_path / "copies.db"))

    def post(event, key="right"):
        client = receiver.app.test_client()
        return client.post("/glossline", json=event, headers={"X-Api-Key": key}).status_code

    return post


def test_the_endpoint_holds_its_services_results_whatever_the_order(stack, post, tmp_path):
    rule = cfn_yaml.load(str(RECIPES / "webhook.yaml"))["Resources"]["Rule"]["Properties"]
    pattern = json.dumps(rule["EventPattern"]).replace('{"Ref": "Service"}', '"job-board"')
    url = stack.subscribe("endpoint", json.loads(pattern))
    stack.fill(job("1", save={"service": "job-board"}), job("2", save={"service": "other"}))
    stack.fill(job("1", title="Head baker", save={"service": "job-board"}))
    reply = stack.local.emulator.client("sqs").receive_message(QueueUrl=url, MaxNumberOfMessages=10)
    events = [json.loads(message["Body"]) for message in reply["Messages"]]

    assert {post(event) for event in events[::-1] * 2} == {204}
    with closing(sqlite3.connect(tmp_path / "copies.db")) as database:
        [(record_id, row)] = database.execute("SELECT id, row FROM copies").fetchall()
    assert (record_id, json.loads(row)["status"]) == ("1", "done")
    assert json.loads(row)["fields"]["title"]["de"] == stack.texts("title", "job")["de"]


def test_the_endpoint_refuses_a_wrong_key_and_a_value_that_it_cannot_fetch(post):
    entry = {"field": "title", "language": "de", "value": None, "fetch": True}
    detail = {"type": "job", "id": "1", "version": 2, "patch": [entry]}
    event = {"detail-type": "TranslationCompleted", "detail": detail}
    assert [post(event, "wröng"), post(event)] == [401, 422]
