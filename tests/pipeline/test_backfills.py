"""Pausing, resuming and cancelling an import, a dropped file or a reprocess."""

import json

import pytest

from glossline.errors import Unavailable, Wait
from glossline.pipeline.saves import imports
from tests.support.stack import SETTINGS, job, label, refusal

WORDS = ("Door", "Gate", "Roof", "Wall")
LABELS = [label(word, word) for word in WORDS]


def statuses(stack, type="label"):
    return [record.status for record in stack.api.list(type)]


def sweep(stack):
    stack.clock.sleep(60)
    return stack.local.invoke("SweepFunction", {})["requested"]


def reprocess(stack, **body):
    [page] = stack.api.reprocess_records({"type": "label", **body})
    return page.backfill


def test_the_sweep_writes_nothing_and_repeats_a_request_only_once_it_must_be_lost(stack):
    stack.bulk(LABELS)
    stack.aws_calls.clear()
    assert [sweep(stack), sweep(stack)] == [4, 0]
    assert "PutItem" not in stack.aws_calls
    stack.local.emulator.lose_messages()
    stack.clock.sleep(1800)
    assert sweep(stack) == 4
    stack.step()
    assert statuses(stack) == ["done"] * 4


def test_a_backfill_goes_on_as_soon_as_its_queue_takes_messages_again(stack, monkeypatch):
    def refuse(*_):
        raise Unavailable("sqs", "the queue is down")

    stack.bulk(LABELS)
    with monkeypatch.context() as outage:
        outage.setattr(stack.services.queues, "send", refuse)
        sweep(stack)
    assert sweep(stack) == 4
    stack.step()
    assert statuses(stack) == ["done"] * 4


def test_requests_that_wait_in_the_queue_leave_its_room_to_later_records(stack):
    stack.bulk(LABELS)
    stack.use(queue_target=2)
    assert sweep(stack) == 2
    stack.use(queue_target=4)
    assert sweep(stack) == 2
    stack.step()
    assert statuses(stack) == ["done"] * 4


def test_a_cold_sweep_repeats_requests_and_nothing_is_paid_twice(stack):
    stack.bulk(LABELS)
    assert sweep(stack) == 4
    stack.use(swept={})
    assert sweep(stack) == 4
    stack.step()
    assert (statuses(stack), stack.model.calls("translate")) == (["done"] * 4, 1)


def test_a_paused_import_waits_untouched_while_other_work_goes_on(stack):
    backfill = stack.bulk(LABELS, name="words.jsonl")["backfill"]
    paused = stack.api.pause_backfill(backfill)
    assert (paused.state, paused.name, paused.open, paused.records) == (
        "paused",
        "words.jsonl",
        4,
        4,
    )
    stack.bulk([label("Yard", "Yard")])
    stack.wait(3600, tick=1200)
    assert statuses(stack) == ["pending"] * 4 + ["done"]
    assert {stack.stored(id=word).version for word in WORDS} == {1}
    assert [each["code"] for each in stack.record(id="Door")["waiting"]] == ["paused"]
    assert stack.api.resume_backfill(backfill).state == "running"
    stack.wait(60)
    other, done = stack.api.list_backfills()
    assert (done.id, done.state, done.open, done.seconds_left) == (backfill, "done", 0, None)
    assert done.cost_usd + other.cost_usd == pytest.approx(stack.api.get_usage().cost_usd)
    assert done.cost_usd > other.cost_usd > 0


def test_a_finished_backfill_stays_done_if_it_is_paused_or_cancelled(stack):
    backfill = stack.bulk(LABELS)["backfill"]
    stack.wait(120)
    assert stack.api.pause_backfill(backfill).state == "done"
    assert stack.api.cancel_backfill(backfill).state == "done"


def test_a_backfill_with_open_work_is_listed_however_many_came_after_it(stack, monkeypatch):
    monkeypatch.setattr("glossline.pipeline.operations.backfills._LISTED", 2)
    stack.bulk([label("Yard", "Yard")], import_id="finished")
    stack.wait(120)
    for word in WORDS[:3]:
        stack.bulk([label(word, word)], import_id=word)
        stack.clock.sleep(1)
    assert [each.id for each in stack.api.list_backfills()] == ["Roof", "Gate", "Door"]


def test_work_that_was_queued_before_a_pause_waits_and_starts_within_a_minute_of_its_end(stack):
    backfill = stack.bulk(LABELS)["backfill"]
    assert sweep(stack) == 4
    stack.api.pause_backfill(backfill)
    stack.wait(120)
    assert stack.model.calls() == 0
    stack.api.resume_backfill(backfill)
    stack.wait(60)
    assert statuses(stack) == ["done"] * 4


def test_a_live_save_takes_its_record_out_of_a_paused_backfill(stack):
    backfill = stack.bulk([job()])["backfill"]
    stack.api.pause_backfill(backfill)
    stack.save(job(summary="Bread"))
    stack.step()
    assert (statuses(stack, "job"), stack.api.get_backfill(backfill).open) == (["done"], 0)


def test_time_left_follows_the_pace_so_far_and_leaves_out_pauses(stack):
    stack.use(queue_target=1)
    backfill = stack.bulk(LABELS)["backfill"]
    assert stack.api.get_backfill(backfill).seconds_left is None
    stack.api.pause_backfill(backfill)
    stack.clock.sleep(5000)
    stack.api.resume_backfill(backfill)
    stack.wait(60)
    shown = stack.api.get_backfill(backfill)
    assert (shown.open, shown.seconds_left) == (3, pytest.approx(180, abs=10))


def test_a_backfill_at_its_budget_says_so_and_counts_the_days_that_it_needs(stack):
    stack.deploy({**SETTINGS, "budget": {"services": {"default": {"daily_usd": 1e-6}}}})
    stack.use(queue_target=1)
    backfill = stack.bulk(LABELS, import_id="mixed")["backfill"]
    stack.bulk([label("Yard", service="blog")], import_id="mixed")
    stack.wait(180)
    shown = stack.api.get_backfill(backfill)
    assert (shown.state, shown.open) == ("running", 3)
    assert shown.waiting.startswith("the daily budget of $0.000001 for service default is spent")
    assert shown.seconds_left > 86_400


@pytest.mark.parametrize("again", ["import", "reprocess", "save"])
def test_a_cancelled_import_is_visibly_skipped_and_can_be_started_again(stack, again):
    backfill = stack.bulk(LABELS, import_id="first")["backfill"]
    assert stack.api.cancel_backfill(backfill).state == "cancelled"
    stack.wait(60)
    assert (statuses(stack), stack.model.calls()) == (["skipped"] * 4, 0)
    assert {(e["code"], e["reason"]) for e in stack.events("RecordSkipped")} == {
        ("cancelled", "backfill first was cancelled")
    }
    assert refusal(stack.bulk, LABELS, import_id="first") == (409, "cancelled")
    assert refusal(stack.api.resume_backfill, backfill) == (409, "cancelled")
    if again == "import":
        stack.bulk(LABELS)
    elif again == "reprocess":
        reprocess(stack, missing_only=True)
    else:
        stack.fill(*LABELS)
    stack.drain()
    assert statuses(stack) == ["done"] * 4


def test_a_cancelled_reprocess_leaves_the_old_values_and_the_records_done(stack):
    stack.fill(*LABELS)
    before, calls, patch = stack.texts(id="Door"), stack.model.calls(), stack.patch()
    stack.api.cancel_backfill(reprocess(stack))
    stack.wait(60)
    assert (statuses(stack), stack.texts(id="Door")) == (["done"] * 4, before)
    assert stack.model.calls() == calls
    assert all(entry in patch for entry in stack.patch())


def test_a_cancel_withdraws_a_translation_of_text_that_the_import_replaced(stack):
    stack.fill(label("Door"))
    stack.api.cancel_backfill(stack.bulk([label("Gate")])["backfill"])
    assert (statuses(stack), stack.texts()) == (["skipped"], {"en": "Gate"})


def test_a_call_in_flight_at_a_cancel_is_kept(stack):
    backfill = stack.bulk(LABELS)["backfill"]
    stack.model.before_answering(lambda: stack.api.cancel_backfill(backfill))
    stack.wait(60)
    assert (statuses(stack), stack.model.calls()) == (["done"] * 4, 1)


@pytest.mark.parametrize("queued", [False, True], ids=["by the sweep", "by a worker"])
def test_what_a_cancel_had_no_time_for_is_closed_later_unless_it_is_imported_again(stack, queued):
    backfill = stack.bulk(LABELS)["backfill"]
    if queued:
        sweep(stack)
    stack.services.meter.ledger.note_backfill(backfill, cancelled_at=stack.clock.moment)
    assert stack.api.get_backfill(backfill).state == "cancelling"
    stack.bulk(LABELS[:1])
    stack.wait(60)
    assert statuses(stack) == ["done", "skipped", "skipped", "skipped"]
    assert stack.api.get_backfill(backfill).state == "cancelled"


def test_a_cancelled_file_is_read_no_further_and_leaves_a_failure_row(stack, monkeypatch):
    monkeypatch.setattr(imports, "_CHUNK_LINES", 2)
    note_progress = stack.services.inbox.note_progress

    def cancel(*arguments):
        note_progress(*arguments)
        stack.api.cancel_backfill(stack.api.list_backfills()[0].id)

    monkeypatch.setattr(stack.services.inbox, "note_progress", cancel)
    content, bucket = "\n".join(map(json.dumps, LABELS)), stack.local.template.name("ImportBucket")
    stack.local.emulator.client("s3").put_object(Bucket=bucket, Key="a.jsonl", Body=content)
    stack.services.queues.send("import", ['{"Records": [{"s3": {"object": {"key": "a.jsonl"}}}]}'])
    stack.wait(60)
    [shown], [failure] = stack.api.list_backfills(), stack.failures()
    assert (shown.kind, shown.name, statuses(stack)) == ("file", "a.jsonl", ["skipped"] * 2)
    assert (failure["code"], "after 2 lines" in failure["message"]) == ("cancelled", True)


def test_the_requests_of_one_import_are_one_backfill_and_a_repeat_counts_once(stack):
    first = stack.bulk(LABELS[:3])
    stack.bulk(LABELS[2:], started_at=first["started_at"], first_line=3)
    assert [(each.id, each.records) for each in stack.api.list_backfills()] == [
        (first["backfill"], 4)
    ]


def test_a_finished_backfill_is_not_counted_again(stack):
    backfill = stack.bulk(LABELS)["backfill"]
    stack.wait(120)
    stack.api.get_backfill(backfill)
    stack.services.records.count_open = None
    assert stack.api.get_backfill(backfill).state == "done"


def test_a_dry_run_or_live_lines_make_no_backfill(stack):
    stack.bulk(LABELS, dry_run="true")
    stack.bulk(LABELS, live="true")
    stack.step()
    reprocess(stack, dry_run=True)
    assert (stack.api.list_backfills(), statuses(stack)) == ([], ["done"] * 4)
    assert refusal(stack.api.pause_backfill, "unknown") == (404, "not_found")
    assert refusal(stack.api.pause_backfill, "x" * 2000) == (400, "invalid")


def test_progress_counts_cells_while_no_record_is_finished_and_waits_to_estimate(stack):
    def only_extract(request, answer):
        if request.purpose != "extract":
            raise Wait("throttled", "slow down")

    stack.model.always = only_extract
    backfill = stack.bulk([job(str(number), title=f"Baker {number}") for number in range(3)])
    stack.wait(120)
    shown = stack.api.get_backfill(backfill["backfill"])
    assert (shown.open, shown.records, shown.open_cells, shown.cells) == (3, 3, 6, 15)
    assert shown.seconds_left is None


def test_the_first_few_cells_of_many_give_no_estimate(stack):
    stack.use(queue_target=1)
    backfill = stack.bulk([label(f"Door {number}", str(number)) for number in range(30)])
    stack.wait(60)
    shown = stack.api.get_backfill(backfill["backfill"])
    assert (shown.open_cells, shown.cells, shown.seconds_left) == (58, 60, None)


def test_a_record_that_is_imported_twice_counts_each_cell_once(stack):
    stack.bulk(
        [label("Door"), label("Gate"), label("Gate", languages=["de", "fr", "pl"])], import_id="a"
    )
    shown = stack.api.get_backfill("a")
    assert (shown.records, shown.cells, shown.open_cells) == (1, 3, 3)
