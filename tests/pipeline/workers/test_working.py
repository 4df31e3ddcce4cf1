import json
from dataclasses import replace

import pytest

from glossline.errors import Alert, Retry, Unavailable, Wait
from glossline.ports.engine import StopReason
from glossline.records.timing import MAX_ATTEMPTS
from tests.support.stack import SETTINGS, Crash, job, label, stopping, with_type

THROTTLED = Wait("throttled", "too many tokens")


def rewriting(old, new):
    def step(request, answer):
        text = json.dumps(answer.json, ensure_ascii=False).replace(old, new)
        return replace(answer, json=json.loads(text))

    return step


def deliver(stack, *ids, type="label", function="TranslateFunction"):
    """Invoke a worker with requests for these records, past the queue."""
    records = [
        {
            "messageId": f"m{n}",
            "receiptHandle": "r",
            "body": json.dumps({"detail": {"service": None, "type": type, "id": id}}),
            "attributes": {"ApproximateReceiveCount": "1", "SentTimestamp": "0"},
            "eventSourceARN": "arn:aws:sqs:us-east-1:1:elsewhere",
        }
        for n, id in enumerate(ids)
    ]
    return stack.local.invoke(function, {"Records": records})["batchItemFailures"]


def die(stack, *ids):
    with pytest.raises(Crash):
        deliver(stack, *ids)


def test_two_deliveries_at_once_make_one_call_and_one_write(stack):
    stack.save(label("Basket"))
    second = []
    stack.model.before_answering(lambda: second.append(deliver(stack, "1")))
    assert deliver(stack, "1", "1") == []
    stack.drain()
    assert second == [[{"itemIdentifier": "m0"}]]
    assert stack.model.calls() == 1
    assert len(stack.events("TranslationCompleted")) == 1


def test_a_correction_made_during_the_call_survives(stack):
    stack.save(label("Basket"))
    stack.model.before_answering(lambda: stack.correct("text", "de", "Korb"))
    stack.drain()
    assert stack.texts()["de"] == "Korb"
    assert stack.record()["provenance"]["text"]["fr"]["owner"] == "model"


def test_an_answer_to_an_old_source_is_not_stored(stack):
    stack.fill(label("Trolley", id="reference"))
    stack.save(label("Basket"))
    stack.model.before_answering(lambda: stack.save(label("Trolley")))
    stack.drain()
    assert stack.texts() == stack.texts(id="reference")
    assert {entry["value"] for entry in stack.patch()} < set(stack.texts().values())


def test_a_delete_during_the_call_leaves_nothing_behind(stack):
    stack.save(label("Zzqq"))
    stack.model.before_answering(lambda: (stack.delete(), stack.local.announce()))
    stack.drain()
    assert stack.stored().deleted
    assert "Zzqq" not in stack.everything_stored()


def test_a_request_for_a_record_that_does_not_exist_creates_nothing(stack):
    assert deliver(stack, "nobody") == []
    assert stack.stored(id="nobody").version == 0


def test_a_dropped_request_is_found_by_the_sweep(stack):
    class Dropping:
        def publish(self, events):
            return []

    bus = stack.services.bus
    stack.use(bus=Dropping())
    stack.save(label("Basket"))
    stack.use(bus=bus)
    stack.wait(240)
    assert stack.record()["status"] == "pending"
    stack.wait(120)
    assert stack.record()["status"] == "done"


@pytest.mark.parametrize(("code", "times"), [("InternalFailure", 2), ("AccessDeniedException", 1)])
def test_an_entry_that_fails_inside_a_200_still_completes_and_is_announced(stack, code, times):
    left = {"TranslationRequested": times, "TranslationCompleted": times}
    sent = []

    def note(params, **_):
        sent[:] = params["Entries"]

    def fail(**_):
        if kind := next((e["DetailType"] for e in sent if left.get(e["DetailType"])), None):
            left[kind] -= 1
            del stack.published[-len(sent) :]
            reply = {"FailedEntryCount": len(sent), "Entries": [{"ErrorCode": code}] * len(sent)}
            return type("Http", (), {"status_code": 200})(), reply
        return None

    hooks = stack.local.emulator.session.events
    hooks.register("before-parameter-build.eventbridge.PutEvents", note)
    hooks.register("before-call.eventbridge.PutEvents", fail)
    stack.fill(label("Basket"))
    stack.step()
    assert set(left.values()) == {0}
    assert len(stack.patch()) == 2


def test_an_hour_of_throttling_fails_no_record(stack):
    stack.model.always = THROTTLED
    stack.save(label("Basket"))
    stack.save(job())
    stack.wait(3600)
    assert stack.record()["waiting"][0]["code"] == "throttled"
    assert stack.failures() == []
    assert 10 < stack.model.calls() < 80
    stack.model.always = None
    stack.drain()
    assert [stack.record(kind)["status"] for kind in ("label", "job")] == ["done", "done"]


def test_retries_are_bounded_and_end_in_a_retryable_failure(stack):
    stack.model.always = Retry("server_error", "HTTP 500")
    stack.fill(label("Basket"))
    assert stack.model.calls() == MAX_ATTEMPTS
    [failure] = stack.record()["failures"]
    assert (failure["code"], failure["retryable"]) == ("server_error", True)


def test_duplicates_do_not_use_up_attempts_during_a_backoff(stack):
    stack.save(label("Basket"))
    stack.model.always = Retry("server_error", "HTTP 500")
    for _ in range(MAX_ATTEMPTS + 1):
        deliver(stack, "1")
    assert stack.model.calls() == 1


def test_the_attempt_after_a_timeout_gets_longer_and_still_fits_the_invocation(stack):
    stack.model.next(*[Retry("timeout", "too slow")] * 3)
    stack.fill(label("Basket"))
    first, second, third, fourth = (request.timeout for request in stack.model.requests)
    assert (first, second) == (30, 120)
    assert second < third < 290
    assert fourth < 290
    assert stack.record()["status"] == "done"


def test_a_broken_set_up_raises_the_alarm_and_fails_nothing(stack):
    stack.model.always = Alert("access_denied", "Allow bedrock:InvokeModel.")
    stack.save(label("Basket"))
    stack.wait(7200, tick=300)
    assert stack.record()["waiting"][0]["kind"] == "alert"
    assert any("Alerts" in line for line in stack.logs())
    stack.model.always = None
    stack.drain()
    assert stack.record()["status"] == "done"


def test_a_refused_record_saved_again_unchanged_makes_no_call(stack):
    stack.model.next(stopping(StopReason.REFUSED))
    stack.fill(label("Basket"))
    stack.fill(label("Basket"))
    assert stack.model.calls() == 1
    assert {row["code"] for row in stack.failures()} == {"refused"}
    stack.fill(label("Trolley"))
    assert (stack.record()["status"], stack.failures()) == ("done", [])


def test_a_broken_answer_is_repaired_once_and_then_parked_with_its_findings(stack):
    stack.model.always = rewriting("{door}", "{puerta}")
    stack.fill(label("Gate {door}"))
    assert [request.repair for request in stack.model.requests] == [False, True]
    assert stack.texts() == {"en": "Gate {door}"}
    row = stack.failures(code="invalid_answer")[0]
    assert "{puerta}" in row["candidate"]
    assert "{door}" in row["findings"][0]["message"]


def test_an_ungrounded_row_is_not_stored_even_in_part(stack):
    def invent(request, answer):
        if request.purpose == "extract":
            return replace(answer, json={**answer.json, "salary_min": 60000})
        return None

    stack.model.always = invent
    stack.fill(job())
    record = stack.record("job")
    assert (record["status"], record["failures"][0]["field"]) == ("failed", "salary_min")
    assert not {"seniority", "skills", "salary_min"} & set(record["fields"])
    assert len(stack.events("ExtractionFailed")) == 1


def test_a_clamp_is_logged(stack):
    schema = {"properties": {"score": {"type": "integer", "minimum": 0, "maximum": 100}}}
    stack.deploy(with_type("job", extract={"schema": schema}))
    stack.model.always = lambda r, a: r.purpose == "extract" and replace(a, json={"score": 140})
    stack.fill(job())
    assert stack.record("job")["fields"]["score"] == 100
    assert [line["field"] for line in stack.logs() if line.get("message") == "value fixed"] == [
        "score"
    ]


def test_a_paid_call_is_not_paid_again_when_the_next_one_must_wait(stack):
    stack.deploy(with_type("job", extract={"prefilter": {"question": "it is a job"}}))
    waits = [THROTTLED, THROTTLED]

    def throttle_extraction(request, answer):
        if request.purpose == "extract" and waits:
            raise waits.pop()

    stack.model.always = throttle_extraction
    stack.fill(job())
    assert (stack.model.calls("prefilter"), stack.model.calls("extract")) == (1, 3)
    assert stack.stored("job").work == {}


def test_a_changed_label_is_ruled_on_with_no_call(stack):
    rules = {"seniority": [{"field": "grade", "map": {"J": "junior", "M": "mid"}}]}
    stack.deploy(with_type("job", extract={"rules": rules}))
    stack.fill(job(grade="J"))
    stack.fill(job(grade="M"))
    record = stack.record("job")
    assert (record["fields"]["seniority"], record["provenance"]["seniority"]["owner"]) == (
        "mid",
        "rule",
    )
    assert stack.model.calls("extract") == 1


def test_a_record_that_kills_its_worker_fails_alone(stack):
    def poison(request, answer):
        if "Poison" in request.messages[0].text:
            raise Crash

    stack.model.always = poison
    for id, text in enumerate(["Poison", "Basket", "Trolley"]):
        stack.save(label(text, id=str(id)))
    die(stack, "0", "1", "2")
    for _ in range(MAX_ATTEMPTS):
        stack.clock.sleep(400)
        die(stack, "1", "0", "2")
    stack.clock.sleep(400)
    assert deliver(stack, "0", "1", "2") == []
    assert [stack.record(id=id)["status"] for id in "012"] == ["failed", "done", "done"]
    assert stack.record(id="0")["failures"][0]["code"] == "crashed"


def test_a_worker_that_dies_among_several_records_costs_none_of_them_an_attempt(stack):
    stack.model.next(Crash())
    stack.model.always = Wait("throttled", "slow down")
    for id in "01":
        stack.save(label(f"Shelf {id}", id=id))
    die(stack, "0", "1")
    stack.clock.sleep(400)
    deliver(stack, "0", "1")
    assert [stack.stored(id=id).work["translate"].attempts for id in "01"] == [0, 0]


def test_running_out_of_time_costs_no_attempt(stack):
    stack.deploy({**SETTINGS, "concurrency": 1})
    stack.model.always = lambda request, answer: stack.clock.sleep(100)
    stack.bulk([job(str(n), title=f"Baker {n}") for n in range(30)], start_now=True)
    stack.drain()
    assert stack.model.calls() == 60
    assert stack.failures() == []


def test_a_commit_is_retried_and_the_call_is_not(stack):
    records = stack.services.records
    faults = []

    class Flaky:
        def __getattr__(self, name):
            return getattr(records, name)

        def put(self, old, new):
            if not faults:
                return records.put(old, new)
            if faults.pop() == "landed":
                records.put(old, new)
            raise Unavailable("timeout", "no reply")

    stack.use(records=Flaky())
    stack.save(label("Basket"))
    stack.model.before_answering(lambda: faults.extend(["landed", "lost", "lost"]))
    stack.drain()
    assert (stack.model.calls(), len(stack.events("TranslationCompleted"))) == (1, 1)


def test_open_cells_whose_configuration_is_gone_become_skipped(stack):
    stack.save(label("Basket"))
    stack.save(job())
    label_only = {"label": {"translate": {"fields": ["text"], "languages": ["de"]}}}
    stack.deploy({**SETTINGS, "types": label_only})
    stack.drain()
    assert list(stack.texts()) == ["en", "de"]
    assert [stack.record(kind)["status"] for kind in ("label", "job")] == ["skipped", "skipped"]
    assert {event["code"] for event in stack.events("RecordSkipped")} == {"not_configured"}


def test_a_spent_budget_pauses_work_and_the_next_day_resumes_it(stack):
    stack.deploy({**SETTINGS, "budget": {"daily_usd": 0.00001}})
    stack.fill(label("Basket"))
    stack.clock.sleep(20)
    stack.save(label("Trolley", id="2"))
    stack.wait(3600, tick=600)
    assert (stack.record(id="2")["status"], stack.model.calls()) == ("pending", 1)
    assert "daily budget" in stack.api.call("GET", "/status")["paused"]
    assert any("BudgetPaused" in line for line in stack.logs())
    stack.wait(86_400, tick=7200)
    assert (stack.record(id="2")["status"], stack.failures()) == ("done", [])


def test_a_bug_spares_the_neighbours_and_keeps_record_text_out_of_the_log(stack):
    def bug(request, answer):
        if "Zzqq" in request.messages[0].text:
            raise KeyError(request.messages[0].text)

    stack.model.always = bug
    stack.fill(job("1", title="Zzqq"), job("2"), label("Zzqq {a", id="3"))
    assert stack.record("job", "1")["failures"][0]["code"] == "internal_error"
    assert stack.record("job", "2")["status"] == "done"
    assert "Zzqq" not in json.dumps(stack.logs())


def test_one_correlation_id_follows_a_save_and_every_line_names_the_record(stack):
    stack.fill(job(save={"correlation_id": "order-9"}))
    lines = [line for line in stack.logs() if "message" in line]
    assert {line["message"] for line in lines} >= {"saved", "worked"}
    assert {(line["record_type"], line["record_id"], line["correlation_id"]) for line in lines} == {
        ("job", "1", "order-9")
    }
    assert {detail["correlation_id"] for _, detail in stack.published} == {"order-9"}


def test_a_repair_that_finds_no_time_left_resumes_as_a_repair(stack):
    def slow_and_wrong(request, answer):
        stack.clock.sleep(100)
        return None if request.repair else rewriting("{door}", "{puerta}")(request, answer)

    stack.deploy({**SETTINGS, "timeout": 240})
    stack.model.always = slow_and_wrong
    stack.fill(label("Gate {door}"))
    assert [request.repair for request in stack.model.requests] == [False, True]
    assert "{puerta}" in stack.model.requests[1].messages[0].text
    assert stack.record()["status"] == "done"


def test_a_record_that_memory_answers_does_not_wait_for_its_neighbours_call(stack):
    stack.fill(label("Basket"))
    stack.save(label("Basket", id="2"))
    stack.save(label("Trolley", id="3"))
    seen = []
    stack.model.before_answering(lambda: seen.append(stack.stored(id="2").status))
    stack.drain()
    assert seen == ["done"]
