"""Whose a file is, how a save names it, and when it is erased."""

import json

import pytest

from glossline import limits
from glossline.contracts.files import id_of
from glossline.contracts.requests import RestRequest
from glossline.contracts.validation import read_save
from glossline.errors import BadConfig, Invalid
from glossline.local.configuration import checked
from glossline.pipeline.files import IN_FLIGHT_SECONDS, UNSAVED_UPLOAD_SECONDS
from tests.support.stack import SETTINGS, refusal
from tests.uploads.invoices import INVOICE, invoice, pdf

ACME, BOLT = pdf("Acme Tools"), pdf("Bolt Works")


def kept(stack):
    """The ids of the files of which anything is stored, apart from reminders."""
    names = stack.services.files.names("")
    return {name.split("/")[1] for name in names if not name.startswith("checks/")}


def begin_upload(stack, content, **more):
    body = {"sha256": id_of(content), "bytes": len(content), **more}
    return stack.api.call("POST", "/files", body=body)


def send_bytes(stack, address, content):
    stack.local.send(RestRequest("PUT", address["url"], body=content, headers=address["headers"]))


def test_a_save_returns_before_its_file_is_read(stack, files_read):
    assert stack.save(invoice(stack.api.upload(ACME)))["status"] == "pending"
    assert (files_read, stack.model.calls()) == ([], 0)
    stack.drain()
    record = stack.record("invoice")
    assert record["fields"] == {"document": {"file": id_of(ACME)}, "supplier": "Acme Tools"}
    assert record["provenance"]["supplier"]["evidence"]["page"] == 1


def test_an_event_a_patch_and_an_import_name_files_too(stack):
    acme, bolt = stack.api.upload(ACME), stack.api.upload(BOLT)
    stack.submit(invoice(acme, "event"))
    stack.bulk([invoice([bolt, acme], "import")])
    stack.drain()
    assert stack.texts("supplier", "invoice", "event") == "Acme Tools"
    assert stack.texts("supplier", "invoice", "import") == "Bolt Works"

    def patch(**fields):
        body = {"fields": fields}
        stack.api.call("PATCH", "/records/{type}/{id}", body=body, type="invoice", id="event")
        stack.drain()
        return stack.stored("invoice", "event").files

    assert patch(note="Paid") == (acme,)
    assert patch(document={"file": bolt}) == (bolt,)
    assert stack.texts("supplier", "invoice", "event") == "Bolt Works"
    assert patch(document=None) == ()


@pytest.mark.parametrize(
    "value",
    [
        "https://example.com/a.pdf",
        {"url": "https://example.com/a.pdf"},
        {"file": "s3://bucket/a.pdf"},
        {"path": "a.pdf"},
        {"file": "../" + "0" * 61},
        {"file": "0" * 64 + "\n"},
        {"file": "0" * 64, "name": "a.pdf"},
        [[{"file": "0" * 64}]],
        [None],
    ],
)
def test_a_file_field_takes_only_ids(value):
    config = checked({"types": {"invoice": INVOICE}})
    with pytest.raises(Invalid, match=r"fields\.document: must be"):
        read_save({"type": "invoice", "id": "1", "fields": {"document": value}}, config)


def test_a_file_cannot_be_translated():
    translated = {**INVOICE, "translate": {"fields": ["document"]}}
    with pytest.raises(BadConfig, match=r"formats\.document: is a file"):
        checked({"types": {"invoice": translated}})


def test_sizes_and_numbers_past_a_limit_are_refused(stack):
    assert refusal(begin_upload, stack, ACME, bytes=limits.FILE_BYTES + 1) == (413, "too_large")
    assert refusal(begin_upload, stack, b"") == (400, "empty_file")
    assert refusal(stack.save, invoice(["0" * 64] * (limits.FILES + 1))) == (413, "too_large")


def test_another_service_learns_nothing_from_an_id(stack):
    def attempts():
        with pytest.raises(Invalid) as saved:
            stack.save(invoice(id_of(ACME), "theirs", service="shop"))
        with pytest.raises(Invalid) as previewed:
            stack.api.preview(invoice(id_of(ACME), service="shop"))
        needs_bytes = begin_upload(stack, ACME, service="shop")["upload"] is not None
        return saved.value.message, previewed.value.message, needs_bytes

    before_it_exists = attempts()
    stack.fill(invoice(stack.api.upload(ACME, service="billing"), service="billing"))
    assert attempts() == before_it_exists
    assert begin_upload(stack, ACME, service="billing")["upload"] is None


def test_a_save_that_comes_before_its_bytes_is_refused_and_can_be_sent_again(stack):
    stack.fill(invoice(stack.api.upload(ACME)))
    before = stack.record("invoice")
    upload = begin_upload(stack, BOLT)
    assert refusal(stack.save, invoice(upload["file"])) == (400, "file_missing")
    stack.submit(invoice(upload["file"]))
    stack.drain()
    [failure] = stack.failures()
    assert (failure["code"], upload["file"] in failure["candidate"]) == ("file_missing", True)
    assert stack.record("invoice") == before
    assert id_of(ACME) in kept(stack)

    send_bytes(stack, upload["upload"], BOLT)
    stack.fill(invoice(upload["file"]))
    assert (stack.texts("supplier", "invoice"), stack.failures()) == ("Bolt Works", [])


def test_other_bytes_under_an_id_are_never_read(stack, files_read):
    upload = begin_upload(stack, ACME)
    send_bytes(stack, upload["upload"], BOLT)  # S3 would refuse this, but moto does not.
    stack.fill(invoice(upload["file"]))
    assert [failure["code"] for failure in stack.failures()] == ["file_missing"]
    assert (files_read, stack.model.calls()) == ([], 0)


def test_the_same_document_uploaded_and_saved_again_changes_nothing(stack):
    stack.fill(invoice(stack.api.upload(ACME)))
    stack.correct("supplier", None, "Acme Tools Ltd", "invoice")
    before, calls = stack.record("invoice"), stack.model.calls()
    stack.fill(invoice(stack.api.upload(ACME)))
    assert (stack.record("invoice"), stack.model.calls()) == (before, calls)
    stack.delete("invoice")
    assert kept(stack) == set()


def test_a_file_goes_with_the_last_record_that_names_it(stack):
    acme, bolt = stack.api.upload(ACME), stack.api.upload(BOLT)
    stack.fill(invoice(acme, "1"), invoice([acme, bolt], "2"))
    stack.delete("invoice", "1")
    assert kept(stack) == {acme, bolt}
    stack.fill(invoice(bolt, "2"))
    assert kept(stack) == {bolt}
    stack.delete("invoice", "2")
    assert kept(stack) == set()
    stack.wait(UNSAVED_UPLOAD_SECONDS, tick=UNSAVED_UPLOAD_SECONDS + 1)
    assert list(stack.services.files.names("")) == []


def test_two_records_can_swap_their_files(stack):
    stack.fill(invoice(stack.api.upload(ACME), "1"), invoice(stack.api.upload(BOLT), "2"))
    acme, bolt = stack.api.upload(ACME), stack.api.upload(BOLT)
    stack.fill(invoice(bolt, "1"), invoice(acme, "2"))
    assert stack.texts("supplier", "invoice", "2") == "Acme Tools"


def test_a_file_is_erased_even_after_its_type_has_left_the_configuration(stack):
    stack.fill(invoice(stack.api.upload(ACME)))
    stack.deploy(SETTINGS)
    stack.delete("invoice")
    assert kept(stack) == set()


def test_an_upload_that_no_save_names_expires_even_if_it_was_replayed(stack):
    unsaved = stack.api.upload(BOLT)
    upload = begin_upload(stack, ACME)
    send_bytes(stack, upload["upload"], ACME)
    stack.fill(invoice(upload["file"]))
    stack.delete("invoice")
    stack.wait(IN_FLIGHT_SECONDS, tick=IN_FLIGHT_SECONDS + 1)
    send_bytes(stack, upload["upload"], ACME)
    assert kept(stack) == {unsaved, upload["file"]}
    stack.wait(UNSAVED_UPLOAD_SECONDS, tick=UNSAVED_UPLOAD_SECONDS)
    assert kept(stack) == set()
    assert refusal(stack.save, invoice(unsaved)) == (400, "file_missing")


def test_a_saved_file_does_not_expire(stack):
    stack.fill(invoice(stack.api.upload(ACME)))
    stack.wait(UNSAVED_UPLOAD_SECONDS, tick=2 * UNSAVED_UPLOAD_SECONDS)
    assert stack.api.page_picture("invoice", "1", "document").startswith(b"\xff\xd8")


def test_an_export_is_restored_without_its_files_which_can_follow(stack):
    stack.fill(invoice(stack.api.upload(ACME)))
    stack.correct("supplier", None, "Acme Tools Ltd", "invoice")
    export = {**stack.record("invoice"), "id": "restored"}
    stack.delete("invoice")
    stack.api.restore_lines(json.dumps(export).encode())
    assert stack.texts("supplier", "invoice", "restored") == "Acme Tools Ltd"
    assert refusal(stack.api.page_picture, "invoice", "restored", "document")[1] == "file_missing"
    stack.api.upload(ACME)
    stack.wait(UNSAVED_UPLOAD_SECONDS, tick=2 * UNSAVED_UPLOAD_SECONDS)
    assert stack.api.page_picture("invoice", "restored", "document")


def test_reannouncing_a_record_protects_its_file_again(stack):
    acme = stack.api.upload(ACME)
    stack.fill(invoice(acme, "1"), invoice(acme, "2"))
    # As after a restore of the table, which the bucket knows nothing of.
    for name in list(stack.services.files.names("")):
        if "/holds/" in name:
            stack.services.files.erase(name)
    list(stack.api.reannounce_records({}))
    stack.delete("invoice", "1")
    assert stack.api.page_picture("invoice", "2", "document")


@pytest.mark.parametrize(
    "asked", [("2", "document"), ("1", "supplier"), ("1", "document", 2), ("1", "document", 1, 1)]
)
def test_a_page_that_is_not_there_is_not_found(stack, asked):
    stack.save(invoice(stack.api.upload(ACME)))
    assert refusal(stack.api.page_picture, "invoice", *asked)[0] == 404
