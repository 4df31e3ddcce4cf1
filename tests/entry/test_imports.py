"""The order of an import's lines, and the ways in which S3 may hide or cut off a file."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from glossline.aws.clients import Aws, AwsError
from glossline.client.api import Client
from glossline.entry.http import ApiRequest
from glossline.entry.operations_api import api
from glossline.pipeline.services import Deadline
from tests.support.stack import label, refusal

DELETE = {"type": "label", "id": "1", "deleted": True}


def upload(stack, *bodies):
    """Returns a function that delivers the file's notification."""
    bucket, content = stack.local.template.name("ImportBucket"), "\n".join(map(json.dumps, bodies))
    stored = stack.local.emulator.client("s3").put_object(
        Bucket=bucket, Key="a.jsonl", Body=content
    )
    record = {
        "eventTime": datetime.fromtimestamp(stack.clock.now(), UTC).isoformat(),
        "s3": {"object": {"key": "a.jsonl", "versionId": stored["VersionId"]}},
    }
    return lambda: stack.services.queues.send("import", [json.dumps({"Records": [record]})])


@pytest.fixture
def downloads(monkeypatch):
    """The ranges of the file that were asked for. S3 answers with `error` while that is set."""

    class Downloads(list):
        error = None

    seen, real = Downloads(), Aws.call

    def call(self, service, operation, **asked):
        if operation == "get_object" and asked["Key"] == "a.jsonl":
            if seen.error:
                raise AwsError(seen.error, "scripted")
            seen.append(asked["Range"])
        return real(self, service, operation, **asked)

    monkeypatch.setattr(Aws, "call", call)
    return seen


@pytest.mark.parametrize("later", ["save", "delete"])
def test_a_request_that_is_sent_again_undoes_nothing(stack, later):
    lines = [label("First"), label("Second")]
    started_at = stack.bulk(lines, dry_run=True)["started_at"]
    stack.bulk(lines, import_id="a", started_at=started_at)
    assert stack.texts()["en"] == "Second"
    version = (stack.save(label("Newer")) if later == "save" else stack.delete())["version"]
    reply = stack.bulk(lines, import_id="a", started_at=started_at)
    assert [line["error"]["code"] for line in reply["lines"]] == ["outdated"] * 2
    assert stack.stored().version == version


def test_an_earlier_line_that_is_sent_again_does_not_undo_a_later_line(stack):
    started_at = stack.bulk([], dry_run=True)["started_at"]
    for number, body in ((1, DELETE), (2, label("Second")), (1, DELETE)):
        stack.bulk([body], import_id="a", first_line=number, started_at=started_at)
    assert stack.texts()["en"] == "Second"


def test_a_new_import_replaces_an_earlier_save(stack):
    stack.save(label("Saved"))
    stack.bulk([DELETE, label("First"), label("Second")])
    assert stack.texts()["en"] == "Second"


def test_a_start_in_the_future_does_not_block_later_saves(stack):
    stack.bulk([label("Imported")], started_at=stack.clock.now() + 10**6)
    stack.save(label("Newer"))
    assert stack.texts()["en"] == "Newer"


def test_a_forced_import_that_is_retried_with_its_idempotency_key_is_paid_once(stack):
    stack.fill(label("Basket"))
    calls = []
    for request_id in ("first", "second"):
        event = {
            "httpMethod": "POST",
            "resource": "/imports",
            "headers": {"Idempotency-Key": "same"},
            "requestContext": {"requestId": request_id},
            "body": json.dumps(label("Basket", force_update=True)),
        }
        api.resolve(ApiRequest(stack.services, Deadline.after(29, stack.clock), event))
        stack.drain()
        calls.append(stack.model.calls())
    assert calls[0] == calls[1] > 1


def test_a_file_counts_from_its_upload_however_late_it_is_delivered(stack):
    stack.save(label("Before", "1"))
    notify = upload(stack, label("First", "1"), label("Imported", "1"), label("Imported", "2"))
    stack.clock.sleep(60)
    stack.save(label("After", "2"))
    notify()
    stack.step()
    assert [stack.texts(id=id)["en"] for id in "12"] == ["Imported", "After"]


@pytest.mark.parametrize("code", ["NoSuchKey", "NoSuchVersion"])
def test_a_file_that_s3_hides_for_a_quarter_of_an_hour_is_imported(stack, downloads, code):
    downloads.error = code
    upload(stack, label("Basket"))()
    stack.wait(900, tick=300)
    downloads.error = None
    stack.wait(600, tick=600)
    assert (stack.texts()["en"], stack.failures(task="save")) == ("Basket", [])


def test_a_file_that_never_shows_leaves_a_failure_row(stack, downloads):
    downloads.error = "NoSuchKey"
    upload(stack, label("Basket"))()
    stack.wait(4000, tick=2000)
    [row] = stack.failures()
    assert (row["code"], row["message"].split(":")[0]) == ("file_gone", "a.jsonl")
    assert stack.services.queues.depth("import") == 0


def test_a_second_notification_of_an_imported_file_is_dropped_quietly(stack):
    notify = upload(stack, label("Basket"))
    for _ in range(2):
        notify()
        stack.step()
    assert (stack.failures(task="save"), stack.services.queues.depth("import")) == ([], 0)


def test_a_file_is_read_in_short_ranges_that_may_end_inside_a_line(stack, downloads, monkeypatch):
    monkeypatch.setattr("glossline.aws.inbox._RANGE_BYTES", 50)
    upload(stack, *(label(f"Text {n}", str(n)) for n in range(3)))()
    stack.step()
    assert [stack.texts(id=str(n))["en"] for n in range(3)] == ["Text 0", "Text 1", "Text 2"]
    assert downloads[:2] == ["bytes=0-49", "bytes=50-99"]


def test_an_operator_can_delete_any_record_and_reset_its_order(stack):
    stack.save(label("Basket", service="hr", source_version=9))
    assert refusal(stack.delete, any_service=True, service="hr") == (400, "invalid")
    assert stack.delete(any_service=True)["status"] == "deleted"
    stack.api.reset_record_order("label", "1")
    assert stack.save(label("Again", service="hr", source_version=1))["status"] == "pending"


def test_a_resumed_import_command_keeps_a_save_made_while_it_was_stopped(glossline, monkeypatch):
    Path("glossline.yaml").write_text("types: {label: {translate: {fields: [text]}}}")
    Path("old.jsonl").write_text(json.dumps(label("Old")))
    Path("new.jsonl").write_text(json.dumps(label("Newer")))
    real = Client.import_lines

    def interrupted(self, lines, **query):
        if not query.get("dry_run"):
            raise KeyboardInterrupt
        return real(self, lines, **query)

    with monkeypatch.context() as patch:
        patch.setattr(Client, "import_lines", interrupted)
        assert glossline("import", "old.jsonl", "--yes").code != 0
    glossline("run", "new.jsonl")
    assert glossline("import", "old.jsonl", "--yes", "--json").lines[0]["ignored"] == 1
    assert glossline("get", "label", "1", "--json").lines[0]["fields"]["text"]["en"] == "Newer"
