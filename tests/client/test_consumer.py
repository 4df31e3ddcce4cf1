"""The example consumer, on moto, with the events of a real stack."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from cfnlint.api import lint
from cfnlint.decode import cfn_yaml

from examples.consumer.src import app
from glossline import set_by_person
from glossline.contracts import events
from tests.support.stack import job, label

TEMPLATE = Path(app.__file__).parents[1] / "template.yaml"
RESOURCES = cfn_yaml.load(str(TEMPLATE))["Resources"]
WANTED = RESOURCES["Rule"]["Properties"]["EventPattern"]["detail-type"]


@pytest.fixture
def table(stack, monkeypatch):
    dynamodb = stack.local.emulator.session.client("dynamodb")
    dynamodb.create_table(TableName="copies", **RESOURCES["Table"]["Properties"])
    monkeypatch.setenv("TABLE", "copies")
    monkeypatch.setattr(app, "_dynamodb", lambda: dynamodb)
    reads = lambda *key: SimpleNamespace(fields=stack.record(*key)["fields"])  # noqa: E731
    monkeypatch.setattr(app, "_client", lambda: SimpleNamespace(get=reads))
    yield dynamodb
    dynamodb.delete_table(TableName="copies")


def item(table, type="label", id="1"):
    return table.get_item(TableName="copies", Key={"type": {"S": type}, "id": {"S": id}})["Item"]


def fields(table, *key):
    return json.loads(item(table, *key)["record"]["S"])["fields"]


def deliver(published):
    """Returns the positions of the messages that failed."""
    messages = [
        {"messageId": str(n), "body": json.dumps({"detail-type": kind, "detail": detail})}
        for n, (kind, detail) in enumerate(each for each in published if each[0] in WANTED)
    ]
    reply = app.handler({"Records": messages}, None)
    return [int(failure["itemIdentifier"]) for failure in reply["batchItemFailures"]]


def translations(stack):
    return {tag: text for tag, text in stack.record()["fields"]["text"].items() if tag != "en"}


def test_the_template_passes_cfn_lint():
    assert lint(TEMPLATE.read_text()) == []


def test_the_consumer_may_only_read_records_from_the_stack():
    from_stack, own = RESOURCES["Handler"]["Properties"]["Policies"]
    assert from_stack == {"Ref": "ReaderPolicy"}
    assert "execute-api" not in str(own)


def test_the_rule_takes_every_event_about_a_records_version():
    def leaves(kind):
        return [leaf for sub in kind.__subclasses__() for leaf in leaves(sub)] or [kind.__name__]

    assert set(WANTED) == set(leaves(events.RecordEvent))


def test_the_table_holds_what_was_filled_whatever_the_order(stack, table):
    stack.fill(label("Basket"), job("7", description="A mid role. Salary min: 900"))
    stack.fill(label("Trolley"))
    stack.correct("text", "de", "Wagen")
    stack.drain()
    published = list(stack.published) * 2
    random.Random(1).shuffle(published)
    assert deliver(published) == []
    assert fields(table) == {"text": translations(stack)}
    assert fields(table, "job", "7")["salary_min"] == 900
    assert json.loads(item(table)["record"]["S"])["status"] == "done"


def test_a_repeated_event_writes_nothing(stack, table):
    stack.fill(label("Basket"))
    deliver(stack.published)
    before = item(table)
    deliver(stack.published)
    assert item(table) == before


def test_a_bad_message_fails_alone_and_its_text_is_not_logged(stack, table, caplog):
    stack.fill(label("Basket"))
    bad = ("RecordCorrected", {"type": "label", "id": "2", "version": "secret", "patch": [{}]})
    assert deliver([bad, *stack.published]) == [0]
    assert fields(table) == {"text": translations(stack)}
    assert "message 0 failed" in caplog.text
    assert "secret" not in caplog.text


def test_a_write_between_its_read_and_its_write_is_kept(stack, table):
    stack.fill(label("Basket"))
    theirs = {"type": {"S": "label"}, "id": {"S": "1"}, "revision": {"N": "1"}, "own": {"S": "x"}}
    theirs["record"] = {"S": json.dumps(set_by_person(None, "text", "de", "Korb"))}

    def write_first(**_):
        table.meta.events.unregister("before-call.dynamodb.PutItem", write_first)
        table.put_item(TableName="copies", Item=theirs)

    table.meta.events.register("before-call.dynamodb.PutItem", write_first)
    assert deliver(stack.published) == []
    assert fields(table) == {"text": {**translations(stack), "de": "Korb"}}
    assert item(table)["own"] == {"S": "x"}


def test_a_value_that_no_event_can_carry_is_read_from_the_api(stack, table):
    stack.fill(job("7"))
    stack.correct("salary_min", None, 10**30 + 1, type="job", id="7")
    stack.drain()
    assert deliver(stack.published) == []
    assert fields(table, "job", "7")["salary_min"] == 10**30 + 1
