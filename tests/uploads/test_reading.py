"""Each file is read once, by the function that can, and each scanned page is paid for once."""

import sys
from dataclasses import replace

import pytest

from glossline.errors import Retry, Wait
from glossline.pipeline.files import (
    IN_FLIGHT_SECONDS,
    UNSAVED_UPLOAD_SECONDS,
    StoredFile,
    check_due_files,
)
from glossline.ports.engine import StopReason
from glossline.ports.messaging import work_queue
from glossline.records.cells import Task
from tests.uploads.invoices import INVOICE, WITH_INVOICES, invoice, pdf, scan
from tests.uploads.test_keeping import kept

TRANSCRIBE = "extract.transcribe"


def transcribing(stack, before_page=lambda number: None):
    """Have the model transcribe every page. Returns the pictures that it has answered for."""
    paid_for = []

    def answer(request, answer):
        if request.purpose != TRANSCRIBE:
            return answer
        before_page(len(paid_for) + 1)
        paid_for.append(request.messages[0].pictures[0])
        return replace(answer, json={"text": "Supplier: Scan & Co"})

    stack.model.always = answer
    return paid_for


def one_at_a_time(stack):
    stack.clock.map = lambda function, items, **_: list(map(function, items))


def test_records_of_one_batch_and_later_ones_share_one_reading(stack, files_read):
    paid_for, content = transcribing(stack), scan(3)
    stack.fill(*(invoice(stack.api.upload(content), str(number)) for number in range(4)))
    stack.fill(invoice(stack.api.upload(content), "later"))
    list(stack.api.reprocess_records({"type": "invoice"}))
    stack.drain()
    assert {record.fields["supplier"] for record in stack.api.list("invoice")} == {"Scan & Co"}
    assert (len(files_read), len(paid_for)) == (1, 3)


def test_a_finished_scan_is_fetched_in_one_piece(stack, monkeypatch):
    transcribing(stack)
    file = stack.api.upload(scan(3))
    stack.fill(invoice(file))
    fetched, get = [], stack.services.files.get
    monkeypatch.setattr(stack.services.files, "get", lambda name: fetched.append(name) or get(name))
    reading = StoredFile.of(None, file).read_so_far(stack.services)
    assert (reading.text.count("Scan & Co"), len(fetched)) == (3, 1)


def test_an_upload_that_expires_during_its_preview_leaves_no_text(stack):
    def expire(_page):
        stack.clock.sleep(5)
        check_due_files(stack.services)

    body = invoice(stack.api.upload(scan(1)))
    stack.clock.sleep(UNSAVED_UPLOAD_SECONDS - 2)
    transcribing(stack, expire)
    stack.api.preview(body)
    stack.wait(IN_FLIGHT_SECONDS + 60, tick=IN_FLIGHT_SECONDS + 60)
    assert kept(stack) == set()


def test_another_service_pays_for_its_own_reading(stack):
    paid_for, content = transcribing(stack), scan(1)
    for service in ("shop", "blog"):
        stack.fill(invoice(stack.api.upload(content, service=service), service, service=service))
    assert len(paid_for) == 2


@pytest.mark.parametrize("fault", [Wait("throttled", "Slow down."), Retry("timeout", "Too slow.")])
def test_an_interrupted_scan_goes_on_where_it_stopped(stack, files_read, fault):
    faults_before = {3, 4, 18}

    def interrupt(number):
        if number in faults_before:
            faults_before.remove(number)
            raise fault

    one_at_a_time(stack)
    paid_for = transcribing(stack, interrupt)
    stack.fill(invoice(stack.api.upload(scan(20))))
    assert stack.record("invoice")["status"] == "done"
    assert (len(files_read), len(paid_for), len(set(paid_for))) == (1, 20, 20)


def test_a_scan_that_a_budget_stops_goes_on_the_next_day(stack):
    stack.deploy({**WITH_INVOICES, "budget": {"daily_usd": 0.001}})
    one_at_a_time(stack)
    paid_for = transcribing(stack)
    stack.save(invoice(stack.api.upload(scan(12))))
    stack.wait(600, tick=300)
    assert 0 < len(paid_for) < 12
    stack.wait(12 * 86_400, tick=43_200)
    assert (stack.record("invoice")["status"], len(paid_for)) == ("done", 12)


def test_the_estimate_says_what_it_cannot_know_and_counts_the_pages_that_are_left(stack):
    body = invoice(stack.api.upload(scan(4)))
    unread = stack.bulk([body], dry_run=True)["estimate"]
    assert (unread["unread_files"], unread["calls"]) == (1, 1)

    one_at_a_time(stack)
    stack.model.next(None, lambda _, answer: replace(answer, json=None, stop=StopReason.REFUSED))
    stack.fill(body)
    partly_read = stack.bulk([{**body, "id": "2"}], dry_run=True)["estimate"]
    assert (partly_read["unread_files"], partly_read["calls"]) == (0, 3 + 1)


def test_a_delete_stops_a_scan_and_leaves_none_of_its_pages(stack):
    one_at_a_time(stack)
    paid_for = transcribing(stack, lambda number: number == 2 and stack.delete("invoice"))
    stack.fill(invoice(stack.api.upload(scan(20))))
    assert (kept(stack), len(paid_for) < 20) == (set(), True)


def test_a_real_model_does_not_rely_on_the_mocks_pages(stack):
    stack.deploy({**WITH_INVOICES, "engine": "mock", "model": None})
    file = stack.api.upload(scan(1))
    stack.fill(invoice(file))
    stack.deploy(WITH_INVOICES)
    transcribing(stack)
    stack.fill(invoice(file))
    assert stack.texts("supplier", "invoice") == "Scan & Co"


def test_a_bad_file_fails_only_its_record_with_no_call(stack):
    good, bad = stack.api.upload(pdf()), stack.api.upload(b"%PDF-1.4 and nothing else")
    stack.fill(invoice([good, bad], "bad"), invoice(stack.api.upload(pdf("Bolt")), "good"))
    [failure] = stack.failures()
    assert (failure["id"], failure["code"], failure["field"]) == ("bad", "bad_file", "document")
    assert failure["message"].startswith("document[1]: ")
    [cell] = stack.api.review_cells("invoice", state="failed")
    assert [reason.message for reason in cell.reasons] == [failure["message"]]
    assert (stack.record("invoice", "good")["status"], stack.model.calls()) == ("done", 1)


def test_a_crash_of_the_reader_fails_only_its_record(stack, monkeypatch, tmp_path):
    crashing = tmp_path / "python"
    crashing.write_text(
        f'#!/bin/sh\n/bin/cat > "$0.$$"\n'
        f'if /bin/grep -q Crash "$0.$$"; then echo started; kill -KILL $$; fi\n'
        f'exec "{sys.executable}" "$@" < "$0.$$"\n'
    )
    crashing.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(crashing))
    stack.fill(*(invoice(stack.api.upload(pdf(name)), name) for name in ("Crash", "Acme")))
    assert [(row["id"], row["code"]) for row in stack.failures()] == [("Crash", "bad_file")]
    assert stack.texts("supplier", "invoice", "Acme") == "Acme"


def test_a_request_that_reaches_an_ordinary_worker_is_passed_on(stack, files_read):
    stack.save(invoice(stack.api.upload(pdf())))
    stack.local.emulator.lose_messages()
    body = '{"detail": {"service": null, "type": "invoice", "id": "1", "lane": "bulk"}}'
    stack.services.queues.send(work_queue(Task.EXTRACT, "bulk"), [body])
    stack.step()
    assert stack.record("invoice")["status"] == "done"
    messages = [line.get("message") for line in stack.logs()]
    assert (messages.count("passed to the files queue"), len(files_read)) == (1, 1)


def test_the_sweep_fills_the_queue_of_files_no_deeper_than_any_other(stack):
    stack.use(queue_target=2)
    file = stack.api.upload(pdf())
    stack.bulk([invoice(file, str(number)) for number in range(6)])
    stack.local.emulator.lose_messages()
    stack.clock.sleep(3600)
    for _ in range(2):
        stack.local.invoke("SweepFunction", {})
    assert stack.api.get_status().queues["extract-files"] == 2


def test_a_text_from_before_the_field_held_files_fails_with_the_cause(stack):
    stack.deploy({**WITH_INVOICES, "types": {"invoice": {**INVOICE, "formats": {}}}})
    stack.save({"type": "invoice", "id": "1", "fields": {"document": "Supplier: Acme"}})
    stack.deploy(WITH_INVOICES)
    stack.drain()
    assert [failure["code"] for failure in stack.failures()] == ["not_a_file"]


def test_a_previews_pages_are_not_paid_for_again_by_the_save(stack):
    paid_for, body = transcribing(stack), invoice(stack.api.upload(scan(2)))
    assert stack.api.preview(body).fields["supplier"] == "Scan & Co"
    stack.fill(body)
    assert (stack.texts("supplier", "invoice"), len(paid_for)) == ("Scan & Co", 2)
