import json
import random
from dataclasses import replace

import pytest

from glossline.errors import Alert, Retry, Wait
from glossline.ports.engine import StopReason
from glossline.ports.messaging import work_queue
from glossline.records.cells import Task
from glossline.records.record import Lane
from tests.support.stack import SETTINGS, job, label, refusal, stopping, with_type
from tests.support.stand_ins.subscriber import Subscriber


def total(stack, resource, count="records", **body):
    return sum(page[count] for page in stack.api.pages("POST", resource, body))


def test_the_job_boards_story(stack):
    secret = "Zzqq " * 8000
    ads = [job(str(n), title=f"Baker {n}", save={"source_version": 1}) for n in range(3)]
    ads[2]["fields"].update(summary="Zzqq Zzqq", description=f"A senior role. {secret}")
    stack.bulk(ads)
    stack.drain()
    stack.correct("title", "de", "Bäckerin", type="job", id="0")

    stack.submit(job("0", title="Head baker", save={"source_version": 2}))
    stack.drain()
    stack.deploy({**SETTINGS, "model": "model-b"})
    stack.model.always = lambda request, answer: (
        "Zzqq" in request.messages[0].text
        and replace(answer, json={"rows": [], "skills": 7777, "note": "Zzqq"})
    )
    assert total(stack, "/reprocess", type="job", model="model-a") == 3
    stack.drain()
    assert stack.record("job", "1")["provenance"]["skills"]["model"] == "model-b"
    assert {row["id"] for row in stack.failures()} == {"2"}

    stack.model.always = None
    assert total(stack, "/failures/retry", task="translate") == 1
    stack.drain()
    assert {row["task"] for row in stack.failures()} == {"extract"}

    stack.submit({"type": "job", "id": "2", "fields": {"title": ["Zzqq"]}})
    stack.drain()
    assert "Zzqq" in stack.everything_stored()
    stack.submit({"type": "job", "id": "2", "source_version": 2}, "RecordDeleted")
    stack.drain()
    assert "Zzqq" not in stack.everything_stored()
    assert stack.failures() == []
    record = stack.record("job", "0")
    assert (record["fields"]["title"]["de"], record["provenance"]["title"]["de"]["owner"]) == (
        "Bäckerin",
        "editor",
    )


def test_a_bulk_save_emits_nothing_and_the_sweep_fills_the_queue_only_to_its_target(stack):
    stack.use(queue_target=10)
    stack.bulk([label(f"Text {n}", id=f"{n:02}") for n in range(15)])
    stack.bulk([label("Last", id="0")])
    assert stack.published == []
    for _ in range(2):
        stack.local.invoke("SweepFunction", {})
    assert stack.services.queues.depth(work_queue(Task.TRANSLATE, Lane.BULK)) == 10
    assert stack.stored(id="0").version == 1, "the newest record was requested"


def test_a_live_save_does_not_wait_behind_a_backfill(stack):
    stack.bulk([label(f"Text {n}", id=str(n)) for n in range(250)], start_now=True)
    stack.save(label("Urgent", id="live"))
    stack.save(label("Promoted", id="249"))
    stack.local.poll()
    assert [stack.record(id=id)["status"] for id in ("live", "249", "248")] == [
        "done",
        "done",
        "pending",
    ]


def test_records_are_listed_in_pages_by_type_and_status_with_no_scan(stack):
    stack.bulk([label("" if n % 4 == 0 else "Yes", id=f"{n:02}") for n in range(12)] + [job()])
    stack.drain()
    stack.delete(id="01")
    stack.aws_calls.clear()
    for status, expected in ((None, [0, *range(2, 12)]), ("failed", [0, 4, 8]), ("pending", [])):
        pages = stack.api.pages(
            "GET", "/records/{type}", {"limit": 2, "status": status}, type="label"
        )
        assert [int(record["id"]) for page in pages for record in page["records"]] == expected
    assert "Scan" not in stack.aws_calls


def test_a_page_ends_early_when_its_request_runs_short_of_time(stack, monkeypatch):
    hooks = stack.local.emulator.session.events
    hooks.register("before-call.eventbridge.PutEvents", lambda **_: stack.clock.sleep(8))
    monkeypatch.setattr("glossline.pipeline.operations.replay._RECORDS_AT_A_TIME", 2)
    stack.fill(*(label("Yes", id=str(n)) for n in range(5)))
    assert [
        page["records"] for page in stack.api.pages("POST", "/reannounce", {"type": "label"})
    ] == [4, 1]


def test_failures_are_filtered_and_retried_by_filter(stack):
    stack.model.always = Retry("server_error", "HTTP 500")
    stack.fill(job(), label("Basket"), label("", id="2"))
    assert len(stack.failures()) == 4
    assert len(stack.failures(type="job", retryable=True)) == 2
    assert [row["id"] for row in stack.failures(retryable=False)] == ["2"]
    stack.model.always = None
    assert total(stack, "/failures/retry", task="translate", code="server_error") == 2
    stack.drain()
    assert {(row["task"], row["code"]) for row in stack.failures()} == {
        ("extract", "server_error"),
        ("translate", "empty_source"),
    }
    assert total(stack, "/failures/retry", type="label") == 0


def test_a_correction_resolves_its_cells_failure(stack):
    stack.model.next(stopping(StopReason.REFUSED))
    stack.fill(label({"en": "Basket", "fr": "Panier"}))
    assert stack.correct("text", "de", "Korb")["status"] == "done"
    stack.step()
    assert stack.failures() == []


def test_reprocess_keeps_peoples_values_and_touches_only_what_is_chosen(stack):
    stack.fill(job(title={"en": "Baker", "pl": "Piekarz"}, summary="Bake"))
    stack.correct("summary", "pl", "Piecz", type="job")
    stack.deploy({**SETTINGS, "model": "model-b"})
    assert total(stack, "/reprocess", type="job", language="PL") == 0
    assert total(stack, "/reprocess", type="job", field="summary") == 1
    stack.drain()
    made = {
        (f, tag): a and (a.model or a.owner) for f, tag, _, a in stack.api.get("job", "1").cells()
    }
    assert [made["title", "de"], made["title", "pl"]] == ["model-a", "caller"]
    assert [made["summary", "de"], made["summary", "pl"]] == ["model-b", "editor"]
    assert made["skills", None] == "model-a"


def test_reprocess_fills_a_new_language_and_a_newly_translated_field(stack):
    stack.fill(job(perks="Free bread"))
    changed = {"fields": ["title", "perks"], "languages": ["de", "pl", "it"]}
    stack.deploy(with_type("job", translate=changed))
    stack.published.clear()
    total(stack, "/reprocess", type="job", missing_only=True)
    stack.drain()
    filled = {(entry["field"], entry["language"]) for entry in stack.patch()}
    assert filled == {("title", "it"), ("perks", "de"), ("perks", "pl"), ("perks", "it")}


def test_a_dry_run_changes_nothing_and_is_near_what_is_then_spent(stack):
    bodies = [job(str(n), title=f"Baker {n}") for n in range(5)] + [label("Yes"), {"type": "job"}]
    before = stack.everything_stored()
    reply = stack.bulk(bodies, dry_run=True)
    assert stack.everything_stored() == before
    assert [line["line"] for line in reply["lines"]] == [7]
    stack.bulk(bodies)
    stack.drain()
    spent = stack.api.call("GET", "/usage")
    assert reply["estimate"]["calls"] == stack.model.calls() == 11
    read = sum(row["input_tokens"] for row in spent["rows"])
    assert reply["estimate"]["input_tokens"] == pytest.approx(read, rel=0.1)
    assert reply["estimate"]["cost_usd"] >= spent["cost_usd"]
    assert stack.bulk(bodies, dry_run=True)["estimate"]["calls"] == 0
    [page] = stack.api.pages(
        "POST", "/reprocess", {"type": "job", "task": "extract", "dry_run": True}
    )
    assert (page["estimate"]["calls"], stack.local.pending()) == (5, [])


def test_redrive_replays_dead_letters_at_its_rate_and_is_safe_to_repeat(stack):
    letters = [
        json.dumps(
            {"id": f"e{n}", "detail-type": "RecordSubmitted", "detail": label("Yes", id=str(n))}
        )
        for n in range(60)
    ]
    stack.services.queues.send("ingest-dlq", letters)
    assert stack.api.call("GET", "/status")["dead_letters"]["ingest"] == 60
    began = stack.clock.moment
    for expected in (60, 0):
        pages = stack.api.pages(
            "POST", "/dead-letters/{queue}/redrive", {"rate": 2}, queue="ingest"
        )
        assert sum(page["messages"] for page in pages) == expected
    assert stack.clock.moment - began >= 30
    stack.drain()
    assert stack.api.call("GET", "/status")["types"]["label"]["done"] == 60


# The records are dated 09:00. A write that stalled reaches the stream minutes after its date.
@pytest.mark.parametrize("arrival", ["2027-01-15T08:59:00Z", "2027-01-15T09:06:00Z"])
def test_redriving_the_streams_dead_letters_rebuilds_what_it_lost(stack, arrival):
    stack.fill(label("Old", id="old"))
    stack.clock.sleep(3600)
    stack.local.announce = lambda: False
    stack.fill(label("Basket"), label("", id="2"))
    stack.published.clear()
    notice = {"DDBStreamBatchInfo": {"approximateArrivalOfFirstRecord": arrival}}
    stack.services.queues.send("announce-dlq", [json.dumps(notice)])
    pages = stack.api.pages("POST", "/dead-letters/{queue}/redrive", {}, queue="announce")
    assert sum(page["messages"] for page in pages) == 1
    assert [event["id"] for event in stack.events("TranslationCompleted")] == ["1"]
    assert [row["id"] for row in stack.failures()] == ["2"]
    assert stack.services.queues.depth("announce-dlq") == 0


@pytest.mark.parametrize("source", ["stream", "reannounce"])
def test_a_consumer_ends_equal_to_the_table(stack, source):
    own = {"title": {"en": "Baker", "de": "Bäcker"}}
    stack.fill(job("1", **own, summary="Bake"), job("2"), job("3"))
    stack.correct("seniority", None, "mid", type="job", id="2")
    stack.correct("title", "pl", "Kucharz", type="job", id="2")
    stack.fill(job("1", **own, save={"force_update": True}), job("2", title="Cook"))
    stack.release("title", "pl", type="job", id="2")
    stack.delete("job", "3")
    stack.fill(job("3", title="Miller", description="A mid role. Salary min: 900"))
    stack.fill(job("1", title={"en": "Head baker", "de": "Bäcker"}))
    if source == "reannounce":
        stack.published.clear()
        assert total(stack, "/reannounce") == 3
    table = {
        (record.id, field, language or ""): value
        for record in stack.api.list("job")
        for field, language, value, about in record.cells()
        if about and value is not None
    }
    for seed in range(50):
        chance = random.Random(seed)
        events = [event for event in stack.published for _ in range(chance.randint(1, 3))]
        chance.shuffle(events)
        consumer = Subscriber()
        consumer.set_locally("job", "1", "title", "de", "Bäcker")
        for event in events:
            consumer.handle(*event)
        held = {
            (id, field, language or ""): value
            for id in "123"
            for (field, language), (value, _) in consumer.cells(("job", id)).items()
        }
        assert held == table


def test_status_shows_the_backlog_and_its_age(stack):
    stack.save(label("Basket"))
    stack.bulk([job()])
    stack.clock.sleep(90)
    status = stack.api.call("GET", "/status")
    assert status["types"]["label"]["pending"] == status["queues"]["translate"] == 1
    assert status["backlog"]["bulk"]["records"] == 1
    assert status["backlog"]["live"]["oldest_seconds"] == pytest.approx(90, abs=1)


def preview(stack, body):
    return stack.api.call(
        "POST", "/preview/{type}", body={"fields": body["fields"]}, type=body["type"]
    )


def test_a_preview_fills_the_record_and_stores_only_its_token_count(stack):
    record = preview(stack, job(title="Zzqq"))
    assert (record["status"], record["fields"]["seniority"]) == ("done", "senior")
    assert list(record["fields"]["title"]) == ["en", "de", "pl"]
    assert set(stack.aws_calls) - {"CreateTable"} == {"UpdateItem"}
    assert max(request.timeout for request in stack.model.requests) < 28


def test_a_preview_retries_once_and_then_gives_a_clean_error(stack):
    stack.model.next(Retry("server_error", "HTTP 500"))
    assert preview(stack, label("Basket"))["status"] == "done"
    for error, status, calls in (
        (Retry("server_error", "HTTP 500"), 503, 2),
        (Wait("throttled", "later", retry_after=60), 429, 1),
        (Alert("access_denied", "Allow it."), 502, 1),
    ):
        stack.model.requests.clear()
        stack.model.always = error
        assert refusal(preview, stack, label("Basket")) == (status, error.code)
        assert stack.model.calls() == calls


def test_doctor_checks_each_model_once_and_warms_each_schema(stack):
    checks = [check for page in stack.api.pages("POST", "/doctor", {}) for check in page["checks"]]
    assert [check["ok"] for check in checks] == [True] * 5
    stack.fill(job())
    warmed, used = stack.model.requests[1:3], stack.model.requests[3:]
    assert all(request.schema in [probe.schema for probe in warmed] for request in used)


def test_doctor_gives_the_remedy_for_a_miss(stack):
    stack.model.always = Alert("access_denied", "Allow bedrock:InvokeModel.")
    checks = [check for page in stack.api.pages("POST", "/doctor", {}) for check in page["checks"]]
    assert (checks[-1]["ok"], checks[-1]["detail"]) == (False, "Allow bedrock:InvokeModel.")
    assert stack.model.calls() == 1
