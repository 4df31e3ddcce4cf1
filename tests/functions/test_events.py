"""Every sample in events/, through the handler that it is for."""

import json

import pytest

from glossline.local.configuration import load_config
from tests.functions.samples import NAMES, ROOT, function_for, sample
from tests.support.taxonomies import shop
from tests.template.reading import FUNCTIONS, MAPPINGS, function_of, routes_of
from tests.uploads.invoices import WITH_INVOICES, invoice, pdf

JOB = {"type": "job", "id": "4711"}
NOTHING_FAILED = {"batchItemFailures": []}


@pytest.fixture
def run(stack):
    """Runs a sample on the project's own configuration, after the sample save."""
    config = load_config(ROOT / "glossline.yaml")
    stack.deploy(config.model_dump(mode="json", by_alias=True, exclude_unset=True))

    def run(name, event=None):
        reply = stack.local.invoke(function_for(name), event or sample(name))
        if "statusCode" in reply:
            assert reply["statusCode"] == 200, reply["body"]
            return json.loads(reply["body"])
        return reply

    run("save/put-record")
    return run


def trigger_of(event):
    if "resource" in event:
        return event["httpMethod"], event["resource"]
    if "Records" in event:
        return event["Records"][0]["eventSourceARN"].partition("/2027")[0]
    return event["detail-type"]


def test_every_trigger_has_a_sample():
    assert {(function_for(name), trigger_of(sample(name))) for name in NAMES} == {
        *((function, route) for function in FUNCTIONS for route in routes_of(function)),
        *((function_of(m), m["EventSourceArn"]) for m in MAPPINGS.values()),
        ("SweepFunction", "Scheduled Event"),
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("save/put-record", '"version": 1'),
        ("save/get-record", "Senior Backend Engineer"),
        ("save/delete-record", '"status": "deleted"'),
        ("operate/list-records", '"id": "4711"'),
        ("operate/review-queue", '"state": "pending"'),
        ("operate/review", '"state": "corrected"'),
        ("operate/progress", '"pending": 1'),
        ("operate/audit", '"drawn": 0'),
        ("operate/quality", '"audited": 0'),
        ("operate/list-failures", '"failures": []'),
        ("operate/retry", '"records": 0'),
        ("operate/reprocess", '"estimate": {'),
        ("operate/reannounce", '"records": 1'),
        ("operate/redrive", '"messages": 0'),
        ("operate/import", '"id": "cart.empty"'),
        ("operate/restore", '"id": "cart.title"'),
        ("operate/status", '"pending": 1'),
        ("operate/usage", '"saved_calls"'),
        ("operate/config", '"uz-Cyrl"'),
        ("preview/preview", '"status": "done"'),
        ("preview/doctor", '"ok": true'),
    ],
)
def test_a_request_is_answered(run, name, expected):
    assert expected in json.dumps(run(name))


def test_a_taxonomy_is_searched(run, stack):
    stack.deploy(shop())
    assert run("operate/categories")["categories"][0]["path"] == "Home > Lighting > Desk Lamps"


def test_a_backfill_is_watched_and_steered(run, stack):
    stack.bulk([{"type": "label", "id": "1", "fields": {"text": "Save"}}], import_id="labels-1")
    assert run("operate/list-backfills")["backfills"] == [run("operate/get-backfill")]
    states = [run(f"operate/{step}-backfill")["state"] for step in ("pause", "resume", "cancel")]
    assert states == ["paused", "running", "cancelled"]


def test_a_correction_is_made_and_released(run):
    assert run("operate/correct")["provenance"]["title"]["de"]["by"].endswith("/editor/session")
    assert "de" not in run("operate/release")["fields"]["title"]


def test_upstream_events_change_and_delete_the_record(run, stack):
    assert run("save/record-submitted") == NOTHING_FAILED
    assert run("save/record-submitted-ungrouped") == NOTHING_FAILED
    assert stack.texts("title", **JOB)["en"] == "Staff Backend Engineer"
    assert run("save/record-deleted") == NOTHING_FAILED
    assert stack.stored(**JOB).deleted


@pytest.mark.parametrize("lane", ["live", "bulk"])
def test_the_requests_fill_the_record(run, stack, lane):
    assert run(f"translate/{lane}") == run(f"extract/{lane}") == NOTHING_FAILED
    record = stack.record(**JOB)
    assert (record["status"], record["fields"]["work_mode"]) == ("done", "hybrid")


def test_a_file_is_uploaded_read_and_drawn(run, stack):
    stack.deploy(WITH_INVOICES)
    assert run("save/upload-file")["upload"]["url"].startswith("https://")
    stack.save(invoice(stack.api.upload(pdf())))
    assert run("extract_files/requested") == NOTHING_FAILED
    assert stack.record("invoice")["fields"]["supplier"] == "Acme Tools"
    assert run("preview/page-picture")["media_type"] == "image/jpeg"


def test_the_change_is_announced(run, stack):
    assert run("announce/translated") == NOTHING_FAILED
    [event] = stack.events("TranslationCompleted")
    assert {entry["language"] for entry in event["patch"]} == {"de", "pl", "uz-Latn", "uz-Cyrl"}


def test_the_schedule_requests_overdue_work(run, stack):
    stack.clock.sleep(3600)
    assert run("sweep/every-minute") == {"requested": 2}


def test_the_dropped_file_is_imported(run, stack):
    event = sample("importer/file-dropped")
    notification = json.loads(event["Records"][0]["body"])
    [record] = notification["Records"]
    record["s3"]["object"]["versionId"] = stack.local.emulator.client("s3").put_object(
        Bucket=record["s3"]["bucket"]["name"],
        Key="backfill/old labels.jsonl",
        Body=b'{"type": "label", "id": "1", "fields": {"text": "Basket"}}\n',
    )["VersionId"]
    event["Records"][0]["body"] = json.dumps(notification)
    assert run("importer/file-dropped", event) == NOTHING_FAILED
    assert stack.texts() == {"en": "Basket"}
