"""Taking a stack back to a point in time, and what is kept so that this can work."""

from collections import Counter
from functools import partial

import pytest

from glossline.aws.record_store import BACKUP_SECONDS
from glossline.contracts.files import id_of
from glossline.errors import Invalid, NotFound
from glossline.pipeline.files import StoredFile, check_due_files
from glossline_cli.deploying import restoring
from tests.support.stack import job, label
from tests.uploads.invoices import WITH_INVOICES, invoice, pdf

FIRST, SECOND = pdf("First Tools"), pdf("Second Tools")
OLD_NOTES, NEW_NOTES = "old notes " * 5_000, "new notes " * 5_000


@pytest.fixture
def back_up(stack, monkeypatch):
    """Copies the table as it is now. Returns a function that restores it, and counts outcomes."""
    stack.deploy(WITH_INVOICES)
    emulator, template = stack.local.emulator, stack.local.template
    monkeypatch.setattr(restoring, "SystemRuntime", lambda: stack.clock)
    monkeypatch.setattr(restoring.TableRestore, "_variables_of", lambda *_: template.environment())

    def restore(type_name=None, *, dry_run=False, table="backup"):
        job = restoring.TableRestore(emulator.session, "glossline", table, stack.services.config)
        outcomes = Counter(outcome for _, outcome in job.run(type_name, dry_run=dry_run))
        stack.drain()
        return outcomes

    def back_up():
        emulator.client("dynamodb").restore_table_to_point_in_time(
            SourceTableName=template.name("RecordsTable"), TargetTableName="backup"
        )
        return restore

    return back_up


def is_kept(stack, content):
    return StoredFile.of(None, id_of(content)).is_uploaded(stack.services)


def fill_invoice(stack, content, id="1"):
    stack.fill(invoice(stack.api.upload(content), id))


def test_values_large_values_and_files_come_back_and_nothing_is_paid_for(stack, back_up):
    keys = (("label", "1"), ("job", "1"), ("invoice", "1"))
    stack.fill(label("Basket"), job("1", notes=OLD_NOTES))
    stack.correct("text", "de", "Korb")
    fill_invoice(stack, FIRST)
    before = [stack.record(*key) for key in keys]
    restore = back_up()
    stack.release("text", "de")
    stack.fill(label("Cart"), job("1", title="Cook", notes=NEW_NOTES), label("Later", "2"))
    fill_invoice(stack, SECOND)
    stack.wait(3600, tick=1800)
    spoilt, calls = [stack.record(*key) for key in keys], len(stack.model.requests)

    assert restore(dry_run=True) == {"restored": 3}
    assert [stack.record(*key) for key in keys] == spoilt
    assert restore() == {"restored": 3}

    for key, old, newer in zip(keys, before, spoilt, strict=True):
        record = stack.record(*key)
        assert (record["fields"], record["status"]) == (old["fields"], "done")
        assert record["version"] > newer["version"]
    assert stack.record()["provenance"]["text"]["de"]["owner"] == "editor"
    assert [entry["value"] for entry in stack.patch() if entry["value"] == "Korb"] == ["Korb"] * 2
    assert stack.texts(id="2")["en"] == "Later"
    assert len(stack.model.requests) == calls
    assert restore() == {"unchanged": 3}

    # The restored file is the record's again, so it outlives the backups. The other does not.
    stack.clock.sleep(BACKUP_SECONDS + 60)
    check_due_files(stack.services)
    assert (is_kept(stack, FIRST), is_kept(stack, SECOND)) == (True, False)
    assert stack.api.page_picture("invoice", "1", "document")


@pytest.mark.parametrize("notes", ["short notes", OLD_NOTES])
def test_a_record_that_was_erased_since_stays_erased(stack, back_up, notes):
    stack.fill(job("gone", notes=notes), job("again", notes=notes))
    restore = back_up()
    stack.delete("job", "gone")
    stack.delete("job", "again")
    stack.fill(job("again", title="Cook"))

    assert restore() == {"erased": 2}
    with pytest.raises(NotFound):
        stack.record("job", "gone")
    assert notes not in stack.everything_stored()


def test_only_the_named_type_is_restored(stack, back_up):
    stack.fill(label("Basket"), job("1"))
    restore = back_up()
    stack.fill(label("Cart"), job("1", title="Cook"))
    assert restore("label") == {"restored": 1}
    assert (stack.texts()["en"], stack.texts("title", "job")["en"]) == ("Basket", "Cook")


def test_work_that_was_open_in_the_backup_is_finished(stack, back_up):
    stack.save(label("Basket"))
    restore = back_up()
    stack.fill(label("Cart"))
    assert restore() == {"restored": 1}
    assert (stack.record()["status"], stack.texts()["en"]) == ("done", "Basket")
    assert restore() == {"unchanged": 1}


def test_work_that_was_finished_after_the_backup_is_not_paid_for_again(stack, back_up):
    stack.save(job("1"))
    stack.save(label("Basket"))
    restore = back_up()
    stack.drain()
    filled, calls = stack.record("job"), len(stack.model.requests)
    stack.correct("text", "de", "Unfug")

    assert restore() == {"unchanged": 1, "restored": 1}
    assert (stack.record("job"), len(stack.model.requests)) == (filled, calls)
    assert stack.texts()["de"] != "Unfug"


def test_an_item_that_was_removed_by_hand_comes_back(stack, back_up):
    stack.fill(job("1", notes=OLD_NOTES))
    before, restore = stack.record("job"), back_up()
    table = stack.local.template.name("RecordsTable")
    dynamodb = stack.local.emulator.client("dynamodb")
    dynamodb.delete_item(TableName=table, Key={"record": {"S": "job/1"}})
    assert restore() == {"restored": 1}
    assert stack.record("job")["fields"] == before["fields"]


def test_a_backup_whose_large_value_has_expired_is_reported_and_changes_nothing(stack, back_up):
    stack.fill(job("1", notes=OLD_NOTES))
    restore = back_up()
    bucket = stack.local.template.name("ValuesBucket")
    stack.services.files._aws.erase_objects(bucket, "values/")
    assert restore() == {"damaged": 1}


def test_a_record_whose_large_value_was_removed_by_hand_is_mended(stack, back_up):
    stack.fill(job("1", notes=OLD_NOTES))
    restore = back_up()
    s3, bucket = stack.local.emulator.client("s3"), stack.local.template.name("ValuesBucket")
    [entry] = s3.list_objects_v2(Bucket=bucket, Prefix="values/")["Contents"]
    s3.delete_object(Bucket=bucket, Key=entry["Key"])
    assert restore() == {"restored": 1}
    assert stack.record("job")["fields"]["notes"] == OLD_NOTES


def test_a_table_that_is_no_backup_of_records_is_refused(stack, back_up):
    restore = back_up()
    with pytest.raises(Invalid, match="no table misspelt"):
        restore(table="misspelt")
    with pytest.raises(Invalid, match="not a backup"):
        restore(table=stack.local.template.name("FailuresTable"))


def test_a_misspelt_type_is_refused(glossline):
    glossline("init")
    refused = glossline("restore-table", "backup", "--stack", "shop", "--type", "jobs")
    assert (refused.code, "'jobs' is not configured" in refused.err) == (2, True)


def test_the_stacks_own_table_is_refused(stack, back_up):
    with pytest.raises(Invalid, match="name the restored one"):
        back_up()(table=stack.local.template.name("RecordsTable"))


def test_a_delete_erases_every_version_of_replaced_values_and_files(stack):
    stack.deploy(WITH_INVOICES)
    stack.fill(job("1", notes=OLD_NOTES))
    stack.fill(job("1", notes=NEW_NOTES))
    fill_invoice(stack, FIRST)
    fill_invoice(stack, SECOND)
    assert (OLD_NOTES in stack.everything_stored(), is_kept(stack, FIRST)) == (True, True)

    stack.delete("job", "1")
    stack.delete("invoice", "1")
    stored = stack.everything_stored()
    assert [text for text in ("old notes", "new notes", "Tools") if text in stored] == []


def test_a_delete_leaves_a_replaced_file_that_another_record_or_its_backup_needs(stack):
    stack.deploy(WITH_INVOICES)
    for save in (partial(fill_invoice, stack, FIRST), partial(fill_invoice, stack, SECOND)):
        save("1")
        save("2")
    stack.delete("invoice", "1")
    stack.wait(7200, tick=3600)
    assert is_kept(stack, FIRST)
    stack.delete("invoice", "2")
    assert not is_kept(stack, FIRST)


def test_the_bucket_keeps_replaced_objects_for_longer_than_the_backups(stack):
    bucket = dict(stack.local.template.resources("AWS::S3::Bucket"))["ValuesBucket"]
    rules = {rule["Id"]: rule for rule in bucket["LifecycleConfiguration"]["Rules"]}
    values_days = rules["replaced-values"]["NoncurrentVersionExpiration"]["NoncurrentDays"]
    notes_days = rules["replaced-files"]["ExpirationInDays"]
    assert min(values_days, notes_days) * 86_400 > BACKUP_SECONDS
