"""Every message names a group, so that SQS lets no service's burst delay another's saves."""

import json
import re
from collections import Counter

import pytest

from glossline_cli.deploying.template import queue_url
from tests.support.stack import job
from tests.template.reading import QUEUES, of_kind

RULES = of_kind("Events::Rule")
GROUP_ID = re.compile(r"[!-~]{1,100}")


def group_of(rule, event):
    [target] = RULES[rule]["Targets"]
    for step in target["SqsParameters"]["MessageGroupId"].removeprefix("$.").split("."):
        event = event[step]
    return event


@pytest.mark.parametrize("rule", sorted(set(RULES) - {"IngestRule"}))
def test_each_service_has_one_group_that_sqs_accepts_whatever_its_name(stack, rule):
    for id, service in enumerate([None, "shop", "shop", "Büro für Arbeit", "x" * 128]):
        stack.save(job(str(id), save={"service": service}))
    [kind] = RULES[rule]["EventPattern"]["detail-type"]
    groups = [group_of(rule, {"detail": detail}) for detail in stack.events(kind)]
    assert all(map(GROUP_ID.fullmatch, groups))
    assert [groups.index(group) for group in groups] == [0, 1, 1, 3, 4]


def test_an_upstream_event_that_names_no_service_has_a_group(stack):
    stack.submit(job())
    [delivery] = stack.services.queues.receive("ingest", 1)
    assert group_of("IngestRule", json.loads(delivery.body)) == "upstream"


@pytest.mark.parametrize("source", ["job board", "büro", "x" * 256])
@pytest.mark.parametrize("is_dead_letter", [False, True])
def test_a_save_is_applied_though_sqs_refuses_its_source_as_a_group(stack, source, is_dead_letter):
    """No emulator refuses a group, so the event is put where the template would have it go."""
    [target] = RULES["IngestRule"]["Targets"]
    arn = target["DeadLetterConfig"]["Arn"]
    if is_dead_letter:
        arn = QUEUES[arn]["RedrivePolicy"]["deadLetterTargetArn"]
    event = {"source": source, "detail-type": "RecordSubmitted", "detail": job()}
    sqs = stack.local.emulator.client("sqs")
    sqs.send_message(QueueUrl=queue_url(arn), MessageBody=json.dumps(event))
    list(stack.api.pages("POST", "/dead-letters/{queue}/redrive", {}, queue="ingest"))
    assert stack.api.call("GET", "/status")["queues"]["ingest"] == 1
    stack.drain()
    assert stack.api.get("job", "1").status == "done"


def test_messages_that_are_sent_again_share_a_group(stack):
    stack.services.queues.send("ingest", ["{}", "[]"])
    assert groups_in(stack, "IngestQueue") == ["redrive"] * 2


def test_the_sweep_puts_bulk_work_straight_on_its_queue_with_its_services_group(stack):
    names = ("shop", "blog", "shop")
    stack.bulk(
        job(str(id), title=f"Job {id}", save={"service": name}) for id, name in enumerate(names)
    )
    stack.local.invoke("SweepFunction", {})
    assert (stack.published, stack.aws_calls.count("SendMessageBatch")) == ([], 2)
    for queue in ("TranslateBulkQueue", "ExtractBulkQueue"):
        assert sorted(Counter(groups_in(stack, queue)).values()) == [1, 2]


def groups_in(stack, queue):
    sqs = stack.local.emulator.client("sqs")
    url = sqs.get_queue_url(QueueName=stack.local.template.name(queue))["QueueUrl"]
    reply = sqs.receive_message(
        QueueUrl=url, MaxNumberOfMessages=10, MessageSystemAttributeNames=["All"]
    )
    return [message["Attributes"]["MessageGroupId"] for message in reply["Messages"]]
