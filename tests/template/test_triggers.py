"""House rules for routes, queues and rules, which emulators let pass and AWS does not."""

import importlib
import tomllib

import pytest

from glossline.contracts.events import RecordDeleted, RecordSubmitted
from glossline.records.capacity import LARGE_MEGABYTES
from glossline_cli.deploying.template import Template, document, queue_url
from tests.functions.samples import ROOT
from tests.template.reading import (
    FUNCTIONS,
    MAPPINGS,
    QUEUES,
    function_of,
    listed,
    of_kind,
    routes_of,
)

QUEUE_MAPPINGS = {n: m for n, m in MAPPINGS.items() if m["EventSourceArn"] in QUEUES}
API_GATEWAY_SECONDS = 29


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_is_given_exactly_the_routes_that_it_serves(function):
    package = FUNCTIONS[function]["CodeUri"].replace("/", ".")
    api = getattr(importlib.import_module(f"glossline_cli.{package}.app"), "api", None)
    assert routes_of(function) == set(api.routes if api else ())
    assert not api or FUNCTIONS[function]["Timeout"] <= API_GATEWAY_SECONDS


@pytest.mark.parametrize("task", ["Translate", "Extract"])
def test_a_live_worker_is_small_and_the_one_that_it_passes_records_to_is_large(task):
    live, bulk = (FUNCTIONS[function_of(MAPPINGS[f"{task}{n}Mapping"])] for n in ("", "Bulk"))
    assert live["MemorySize"] < LARGE_MEGABYTES <= bulk["MemorySize"]


def test_every_route_needs_a_signature(template):
    assert of_kind("Serverless::Api")["Api"]["Auth"]["DefaultAuthorizer"] == "AWS_IAM"
    for function in FUNCTIONS.values():
        assert "FunctionUrlConfig" not in function
        for event in function.get("Events", {}).values():
            if event["Type"] != "Schedule":
                assert event["Type"] == "Api"
                assert event["Properties"]["RestApiId"] == template.name("Api")
                assert "Auth" not in event["Properties"]


@pytest.mark.parametrize("name", MAPPINGS)
def test_a_batch_can_fail_in_part(name):
    assert MAPPINGS[name]["FunctionResponseTypes"] == ["ReportBatchItemFailures"]


@pytest.mark.parametrize("name", QUEUE_MAPPINGS)
def test_a_queue_outwaits_its_function_and_has_a_dead_letter_queue(name):
    mapping = MAPPINGS[name]
    queue, window = QUEUES[mapping["EventSourceArn"]], mapping.get("MaximumBatchingWindowInSeconds")
    assert queue["VisibilityTimeout"] >= 6 * FUNCTIONS[function_of(mapping)]["Timeout"]
    assert mapping["BatchSize"] <= 10 or window
    assert mapping["ScalingConfig"]["MaximumConcurrency"] >= 2
    # A message keeps its age when it moves, so the dead-letter queue must keep it longer.
    dead_letters = QUEUES[queue["RedrivePolicy"]["deadLetterTargetArn"]]
    assert dead_letters["MessageRetentionPeriod"] > queue.get("MessageRetentionPeriod", 345_600)


@pytest.mark.parametrize("name", QUEUE_MAPPINGS)
def test_a_message_reaches_its_dead_letter_queue_before_it_expires(name):
    queue = QUEUES[MAPPINGS[name]["EventSourceArn"]]
    receives = document()["Parameters"]["MaxReceives"]["MaxValue"]
    assert receives * queue["VisibilityTimeout"] < queue.get("MessageRetentionPeriod", 345_600)


def test_the_default_deployment_asks_for_the_least_concurrency_that_lambda_allows():
    settings = tomllib.loads((ROOT / "samconfig.toml").read_text())["default"]["deploy"]
    overrides = dict(p.split("=") for p in settings["parameters"]["parameter_overrides"].split())
    mappings = of_kind("Lambda::EventSourceMapping", Template(overrides))
    assert {int(mappings[n]["ScalingConfig"]["MaximumConcurrency"]) for n in QUEUE_MAPPINGS} == {2}


def test_a_bad_stream_record_is_set_aside_before_the_stream_forgets_it():
    mapping = MAPPINGS["AnnounceMapping"]
    assert mapping["MaximumRetryAttempts"] > 0
    assert 0 < mapping["MaximumRecordAgeInSeconds"] < 24 * 3600
    assert mapping["DestinationConfig"]["OnFailure"]["Destination"] in QUEUES


def senders_to(queue):
    return [
        statement
        for policy in of_kind("SQS::QueuePolicy").values()
        if queue_url(queue) in policy["Queues"]
        for statement in policy["PolicyDocument"]["Statement"]
        if statement["Action"] == "sqs:SendMessage" and statement["Resource"] in ("*", queue)
    ]


@pytest.mark.parametrize("name", of_kind("Events::Rule"))
def test_a_rule_may_send_to_its_queue_and_to_its_dead_letter_queue(name, template):
    for target in of_kind("Events::Rule")[name]["Targets"]:
        assert target["Arn"] in {mapping["EventSourceArn"] for mapping in MAPPINGS.values()}
        for queue in (target["Arn"], target["DeadLetterConfig"]["Arn"]):
            [statement] = senders_to(queue)
            assert statement["Principal"] == {"Service": "events.amazonaws.com"}
            rules = listed(statement["Condition"]["ArnEquals"]["aws:SourceArn"])
            assert template.resolve({"Fn::GetAtt": f"{name}.Arn"}) in rules


def test_the_import_bucket_may_notify_its_queue_from_the_moment_it_exists():
    bucket = of_kind("S3::Bucket")["ImportBucket"]
    [notification] = bucket["NotificationConfiguration"]["QueueConfigurations"]
    [statement] = senders_to(notification["Queue"])
    assert statement["Principal"] == {"Service": "s3.amazonaws.com"}
    assert statement["Condition"] == {"StringEquals": {"aws:SourceAccount": "123456789012"}}
    assert document()["Resources"]["ImportBucket"]["DependsOn"] == "ImportQueuePolicy"


def test_no_queue_has_two_policies_of_which_one_would_replace_the_other():
    queues = [url for policy in of_kind("SQS::QueuePolicy").values() for url in policy["Queues"]]
    assert len(queues) == len(set(queues))


@pytest.mark.parametrize("arn", QUEUES)
def test_a_queue_is_encrypted_in_a_way_that_eventbridge_and_s3_can_deliver_to(arn):
    assert QUEUES[arn]["SqsManagedSseEnabled"] is True
    assert "KmsMasterKeyId" not in QUEUES[arn]


def test_the_ingest_rule_takes_saves_and_deletes_from_any_source():
    kinds = [RecordSubmitted.__name__, RecordDeleted.__name__]
    assert of_kind("Events::Rule")["IngestRule"]["EventPattern"] == {"detail-type": kinds}


def test_an_existing_bus_is_used_everywhere():
    template = Template({"EventBusName": "company"})
    assert not of_kind("Events::EventBus", template)
    assert template.environment()["GLOSSLINE_BUS"] == "company"
    assert {r["EventBusName"] for r in of_kind("Events::Rule", template).values()} == {"company"}
    policies = str(of_kind("IAM::ManagedPolicy", template))
    assert policies.count("event-bus/") == policies.count("event-bus/company") > 0


def test_records_outlive_the_stack():
    resources = document()["Resources"]
    for name in (*of_kind("DynamoDB::Table"), "ValuesBucket"):
        assert resources[name]["DeletionPolicy"].startswith("Retain")
        assert resources[name]["UpdateReplacePolicy"] == "Retain"


def test_a_deployed_function_is_never_given_the_mock_or_another_endpoint(template):
    assert not {"GLOSSLINE_ENGINE", "AWS_ENDPOINT_URL"} & set(template.environment())


def test_the_manual_has_every_parameter_with_its_default_and_every_output():
    manual = (ROOT / "docs/operating/deploying.md").read_text("utf-8").replace("`", "")
    for name, parameter in document()["Parameters"].items():
        assert f"| {name} | {parameter['Default'] or 'empty'} |" in manual
    assert [name for name in document()["Outputs"] if name not in manual] == []
