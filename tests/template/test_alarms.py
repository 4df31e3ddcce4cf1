import json
import re
from pathlib import Path

import pytest

from glossline_cli.deploying.template import Template, document
from tests.template.reading import FUNCTIONS, QUEUES, of_kind

PRODUCTION = Template({"Alarms": "true"})
ALARMS = of_kind("CloudWatch::Alarm", PRODUCTION)
RUNBOOK = Path(__file__).parents[2] / "docs/operating/runbook.md"


def metric(namespace, name, **dimensions):
    return namespace, name, frozenset(dimensions.items())


def watched_by(alarm):
    queries = [query["MetricStat"] for query in alarm.get("Metrics", ()) if "MetricStat" in query]
    return {
        metric(m["Namespace"], m["MetricName"], **{d["Name"]: d["Value"] for d in m["Dimensions"]})
        for m in [query["Metric"] for query in queries] or [alarm]
    }


@pytest.fixture(scope="module")
def emitted(tour):
    """What CloudWatch would read from the functions' logs, and what AWS reports by itself."""
    name = Template().name
    ours = {
        metric(group["Namespace"], each["Name"], **{key: line[key] for key in dimensions})
        for line in tour.logs
        for group in line.get("_aws", {}).get("CloudWatchMetrics", ())
        for dimensions in group["Dimensions"]
        for each in group["Metrics"]
    }
    api = of_kind("Serverless::Api")["Api"]["Name"]
    return {
        *ours,
        *(
            metric("AWS/SQS", each, QueueName=queue["QueueName"])
            for queue in QUEUES.values()
            for each in ("ApproximateNumberOfMessagesVisible", "ApproximateAgeOfOldestMessage")
        ),
        *(
            metric("AWS/Lambda", each, FunctionName=name(function))
            for function in FUNCTIONS
            for each in ("Errors", "Invocations", "Throttles")
        ),
        *(
            metric("AWS/Events", each, RuleName=name(n), EventBusName="glossline")
            for n in of_kind("Events::Rule")
            for each in ("FailedInvocations", "InvocationsFailedToBeSentToDlq")
        ),
        metric("AWS/Lambda", "IteratorAge", FunctionName=name("AnnounceFunction")),
        metric("AWS/ApiGateway", "5XXError", ApiName=api),
    }


@pytest.mark.parametrize("name", ALARMS)
def test_an_alarm_watches_what_is_really_emitted_and_tells_the_topic(name, emitted, template):
    assert watched_by(ALARMS[name]) <= emitted
    assert len(watched_by(ALARMS[name])) <= 10, "CloudWatch allows no more in one alarm"
    assert ALARMS[name]["AlarmActions"] == [template.name("AlarmTopic")]


def test_every_dead_letter_queue_function_and_rule_is_watched(template):
    watched = {
        (name, value)
        for alarm in ALARMS.values()
        for _, name, dimensions in watched_by(alarm)
        for _, value in dimensions
    }
    ends = [queue["QueueName"] for queue in QUEUES.values() if "RedrivePolicy" not in queue]
    assert {("ApproximateNumberOfMessagesVisible", queue) for queue in ends} <= watched
    for name in ("Errors", "Throttles"):
        assert {(name, template.name(function)) for function in FUNCTIONS} <= watched
    for queue in ("IngestQueue", "IngestUngroupedQueue"):
        assert ("ApproximateAgeOfOldestMessage", template.name(queue)) in watched
    for rule in of_kind("Events::Rule"):
        lost = "InvocationsFailedToBeSentToDlq" if rule == "IngestRule" else "FailedInvocations"
        assert (lost, template.name(rule)) in watched


def test_rules_on_the_default_bus_are_watched_without_its_name():
    alarms = of_kind("CloudWatch::Alarm", Template({"EventBusName": "default", "Alarms": "true"}))
    for *_, dimensions in watched_by(alarms["FailedDeliveriesAlarm"]):
        assert list(dict(dimensions)) == ["RuleName"]


def test_silence_is_an_alarm_only_for_the_sweep():
    loud = [name for name, alarm in ALARMS.items() if alarm["TreatMissingData"] != "notBreaching"]
    assert loud == ["SweepStoppedAlarm"]


def test_an_address_is_subscribed_only_when_one_is_given():
    assert not of_kind("SNS::Subscription")
    [mail] = of_kind("SNS::Subscription", Template({"AlarmEmail": "ops@example.com"})).values()
    assert (mail["Protocol"], mail["Endpoint"]) == ("email", "ops@example.com")


def test_the_dashboard_shows_only_what_is_emitted(emitted):
    body = json.loads(of_kind("CloudWatch::Dashboard", PRODUCTION)["Dashboard"]["DashboardBody"])
    for row in (row for widget in body["widgets"] for row in widget["properties"]["metrics"]):
        if isinstance(row[0], str):
            assert metric(*row[:2], **dict(zip(row[2::2], row[3::2], strict=True))) in emitted
            continue
        schema, names = re.search(r"\{(.+)\} .* \((.+?)\)", row[0]["expression"]).groups()
        namespace, *keys = schema.split(",")
        found = {name for ns, name, has in emitted if (ns, set(dict(has))) == (namespace, {*keys})}
        assert set(names.split(" OR ")) <= found


def test_the_runbook_has_a_command_for_each_alarm_and_for_no_other():
    lines = re.findall(r"(?m)^\| `(\w+Alarm)` \|.*`(?:glossline|aws) ", RUNBOOK.read_text("utf-8"))
    assert sorted(lines) == sorted(ALARMS)


def test_the_alarms_can_be_left_out():
    assert not of_kind("CloudWatch::Alarm", Template({"Alarms": "false"}))


def test_a_default_stack_has_no_dashboard_and_alarms_only_for_lost_saves_and_stopped_work():
    assert not of_kind("CloudWatch::Dashboard")
    essential = ("IngestDlq", "OldestOpenWork", "Alerts", "BudgetPaused", "SweepStopped")
    assert set(of_kind("CloudWatch::Alarm")) == {f"{name}Alarm" for name in essential}


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [({}, ("PassThrough", False, "WARN")), ({"Tracing": "true"}, ("Active", True, "INFO"))],
)
def test_tracing_is_off_unless_asked_for(parameters, expected):
    template = Template(parameters)
    shared = template.resolve(document()["Globals"]["Function"])
    api = of_kind("Serverless::Api", template)["Api"]
    log_level = shared["LoggingConfig"]["SystemLogLevel"]
    assert (shared["Tracing"], api["TracingEnabled"], log_level) == expected
