"""The unchanged template, deployed by SAM on ministack, with Bedrock on a loopback server."""

import json

import pytest

from glossline.client.api import Client
from glossline.local.configuration import load_config
from glossline_cli.project import permissions
from tests.deploy import phrasebook
from tests.deploy.tools import STACK, eventually
from tests.functions.samples import ROOT, sample
from tests.support.models.model_server import Scripted
from tests.support.stack import label

pytestmark = pytest.mark.deploy

JOB = json.loads(sample("save/put-record")["body"])


@pytest.fixture
def api(deployment, models, monkeypatch):
    for name, value in deployment.variables.items():
        monkeypatch.setenv(name, value)
    yield Client(STACK)
    models.responder = phrasebook.answer


def save(api, body):
    return api.call("PUT", "/records/{type}/{id}", body=body, type=body["type"], id=body["id"])


def calls_about(models, text):
    return [call for call in models.calls if text in call.messages[0].text]


def answer_with(models, text, reply, times=None):
    """Other tests' work may still be under way, so a script goes by the text."""

    def respond(call):
        scripted = text in call.messages[0].text and len(calls_about(models, text)) <= (times or 99)
        return reply if scripted else phrasebook.answer(call)

    models.responder = respond


def test_a_save_over_http_ends_in_completion_events(api, deployment, models):
    # No slash: ministack decodes a path before it routes it.
    key = {"type": "job", "id": "http #1"}
    assert save(api, {**JOB, **key})["status"] == "pending"
    translated = deployment.hear("TranslationCompleted", key["id"])["patch"]
    extracted = deployment.hear("ExtractionCompleted", key["id"])["patch"]
    [record] = deployment.cli("get", *key.values())
    assert record["status"] == "done"
    assert all(record["fields"][e["field"]][e["language"]] == e["value"] for e in translated)
    assert {e["field"]: e["value"] for e in extracted}["work_mode"] == "hybrid"
    allowed = permissions.grants(load_config(ROOT / "glossline.yaml"))
    assert {call.model for call in models.calls} <= {g.resource.rpartition("/")[2] for g in allowed}


def test_a_save_and_a_delete_by_event_are_announced(api, deployment):
    deployment.submit("RecordSubmitted", label("Basket", "event", correlation_id="order-7"))
    assert deployment.hear("TranslationCompleted", "event")["correlation_id"] == "order-7"
    deployment.submit("RecordDeleted", {"type": "label", "id": "event"})
    assert deployment.hear("RecordErased", "event")["type"] == "label"


def test_a_failed_call_is_tried_again(api, deployment, models):
    answer_with(models, "Flaky", Scripted(status=500), times=1)
    save(api, label("Flaky", "flaky"))
    deployment.hear("TranslationCompleted", "flaky")
    about = calls_about(models, "Flaky")
    assert [each.status for each in models.exchanges if each.call in about][:2] == [500, 200]


def test_a_refused_record_is_parked_until_a_retry(api, deployment, models):
    answer_with(models, "Refused", Scripted(stop="refusal", text=""))
    save(api, label("Refused", "parked"))
    assert deployment.hear("TranslationFailed", "parked")["failures"][0]["code"] == "refused"
    assert {row["id"] for row in deployment.cli("failures", "--code", "refused")} == {"parked"}
    models.responder = phrasebook.answer
    assert deployment.cli("retry", "--type", "label", "--id", "parked") == [{"records": 1}]
    deployment.hear("TranslationCompleted", "parked")
    eventually(lambda: not deployment.cli("failures", "--code", "refused"))


def test_a_dead_letter_is_redriven(api, deployment, models):
    def dead_letters():
        return api.call("GET", "/status")["dead_letters"]["translate"]

    answer_with(models, "Throttled", Scripted(status=429))
    save(api, label("Throttled", "dead"))
    eventually(dead_letters)
    assert api.get("label", "dead").status == "pending"
    models.responder = phrasebook.answer
    assert deployment.cli("redrive", "translate")[0]["messages"] >= 1
    deployment.hear("TranslationCompleted", "dead")
    assert dead_letters() == 0


def test_a_dropped_file_is_imported_by_the_sweep_and_removed(api, deployment):
    s3, bucket = deployment.client("s3"), deployment.outputs["ImportBucket"]
    lines = [json.dumps(label("Checkout", "dropped")), "not json"]
    s3.put_object(Bucket=bucket, Key="old labels+1.jsonl", Body="\n".join(lines).encode())
    assert "line 2" in deployment.hear("RecordRejected", None)["message"]
    deployment.hear("TranslationCompleted", "dropped")
    eventually(lambda: not s3.list_object_versions(Bucket=bucket).get("Versions"))


def test_a_large_value_goes_through_the_bucket(api, deployment):
    body = label("Large", "large")
    body["fields"]["notes"] = "Ünïcode " * 100_000
    save(api, body)
    deployment.hear("TranslationCompleted", "large")
    assert api.get("label", "large").fields["notes"] == body["fields"]["notes"]


def test_an_editor_corrects_from_the_command_line(api, deployment):
    save(api, label("Cart", "corrected"))
    deployment.hear("TranslationCompleted", "corrected")
    deployment.cli("correct", "label", "corrected", "text", "Korb", "--language", "de")
    assert deployment.hear("RecordCorrected", "corrected")["patch"][0]["value"] == "Korb"


def test_smoke_doctor_status_and_usage_pass(api, deployment):
    [report] = deployment.cli("smoke")
    assert {"translations", "extraction", "model"} < {
        c["name"] for c in report["checks"] if c["ok"]
    }
    assert {check["ok"] for check in deployment.cli("doctor")} == {True}
    assert deployment.cli("status")[0]["paused"] is None
    assert deployment.cli("usage")[0]["cost_usd"] > 0
