"""One validator guards HTTP, events, imports and dropped files."""

import json
from urllib.parse import quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline import limits
from glossline.contracts.validation import read_json, read_save
from glossline.errors import Invalid
from glossline.local.configuration import checked
from tests.support.stack import SETTINGS, job, label, refusal

CONFIG = checked(SETTINGS)


def with_fields(fields, **more):
    extra = "".join(f', "{name}": {value}' for name, value in more.items())
    return f'{{"type": "job", "id": "bad", "fields": {fields}{extra}}}'


BAD = {
    "not JSON": ("{nope", "not JSON"),
    "no fields": ('{"type": "job", "id": "bad"}', "fields"),
    "misspelt key": (with_fields("{}", force_updte="true"), "force_updte"),
    "number as text": (with_fields('{"title": 7}'), "fields.title"),
    "bad tag": (with_fields('{"title": {"english": "Hi"}}'), "english"),
    "tag twice": (with_fields('{"title": {"uz": "a", "uz-Latn": "b"}}'), "same language"),
    "key twice": (with_fields('{"title": "a", "title": "b"}'), "'title' appears twice"),
    "bad base": (with_fields("{}", base_language='"??"'), "base_language"),
    "text version": (with_fields("{}", source_version='"v7"'), "source_version"),
    "huge version": (with_fields("{}", source_version=str(10**128)), "source_version"),
    "surrogate": (with_fields('{"title": "a\\ud800"}'), "fields.title"),
    "surrogate key": (with_fields('{"\\udc00": 1}'), "surrogate"),
    "NaN": (with_fields('{"pay": [NaN]}'), "fields.pay.0"),
    "overflow": (with_fields('{"pay": 1e999}'), "fields.pay"),
    "long integer": (with_fields('{"pay": ' + "9" * 5000 + "}"), "digits"),
    "control in name": (with_fields('{"a\\u0000": 1}'), "character"),
    "deep": (with_fields('{"a": ' + "[" * 50 + "]" * 50 + "}"), "nested"),
    "very deep": (with_fields('{"a": ' + "[" * 20_000 + "]" * 20_000 + "}"), "nested"),
    "many fields": (with_fields(json.dumps({f"f{n}": n for n in range(201)})), "200"),
}


def drop(stack, name, content):
    bucket = stack.local.template.name("ImportBucket")
    version = stack.local.emulator.client("s3").put_object(Bucket=bucket, Key=name, Body=content)[
        "VersionId"
    ]
    record = {"s3": {"object": {"key": quote_plus(name), "versionId": version}}}
    stack.services.queues.send("import", [json.dumps({"Records": [record]})])


@pytest.mark.parametrize(("body", "named"), BAD.values(), ids=BAD)
def test_a_bad_save_is_refused_by_name_at_every_entrance(stack, body, named):
    status, reply = stack.raw("PUT", "/records/{type}/{id}", body.encode(), type="job", id="bad")
    assert status in (400, 413)
    assert named in reply["error"]["message"]

    good = json.dumps(label("Basket"))
    _, reply = stack.raw("POST", "/imports", f"{body}\n\n{good}".encode())
    assert [(line["line"], line["status"]) for line in reply["lines"]] == [(1, status), (3, 200)]

    stack.services.queues.send(
        "ingest", [f'{{"detail-type": "RecordSubmitted", "detail": {body}}}']
    )
    stack.step()
    [row] = stack.failures(task="save")
    assert named in row["message"]
    assert named in stack.events("RecordRejected")[0]["message"]
    assert (stack.stored("job", "bad").version, stack.model.calls()) == (0, 0)


def test_a_message_that_is_not_json_does_not_stop_nine_good_ones(stack):
    for n in range(9):
        stack.submit(label(f"Text {n}", id=str(n)))
    stack.services.queues.send("ingest", ["<html>"])
    stack.drain()
    assert [(row["code"], row["candidate"]) for row in stack.failures()] == [("not_json", "<html>")]
    assert stack.api.call("GET", "/status")["types"]["label"]["done"] == 9


def test_a_stray_message_in_a_work_queue_gets_a_row_and_spares_its_batch(stack):
    stack.services.queues.send("translate", ["[]"])
    stack.fill(label("Basket"))
    assert [row["code"] for row in stack.failures()] == ["bad_request_event"]


def test_a_refusals_row_goes_when_the_record_is_saved_properly(stack):
    stack.submit(label(7))
    stack.step()
    assert len(stack.failures(type="label", id="1")) == 1
    stack.fill(label("Basket"))
    assert stack.failures() == []


def test_a_forced_event_delivered_twice_is_obeyed_once(stack):
    event = {
        "id": "e1",
        "detail-type": "RecordSubmitted",
        "detail": label("Basket", force_update=True),
    }
    for _ in range(2):
        stack.services.queues.send("ingest", [json.dumps(event)])
        stack.drain()
    assert stack.model.calls() == 1


@pytest.mark.parametrize("id", ["a/b", "a#b?c", "100%", "%2F", "a b+c", "..", "Łódź 🙂", "x" * 256])
def test_any_printable_id_works_everywhere(stack, id):
    stack.fill(label("", id=id))
    assert [row["id"] for row in stack.failures()] == [id]
    stack.fill(label("Basket", id=id))
    stack.correct("text", "de", "Korb", id=id)
    assert [record.id for record in stack.api.list("label")] == [id]
    assert stack.delete(id=id)["status"] == "deleted"


@pytest.mark.parametrize("id", ["a\nb", "x" * 257])
def test_other_ids_are_refused(stack, id):
    assert refusal(stack.record, id=id) == (400, "invalid")


def test_a_body_must_agree_with_its_path(stack):
    body = json.dumps(label("Basket", id="2")).encode()
    assert stack.raw("PUT", "/records/{type}/{id}", body, type="label", id="1")[0] == 400
    assert (
        stack.raw("PUT", "/records/{type}/{id}", b'{"id": 1, "fields": {}}', type="label", id="1")[
            0
        ]
        == 200
    )


@pytest.mark.parametrize(
    ("method", "resource", "body", "query", "named"),
    [
        ("POST", "/failures/retry", b'{"typo": "job"}', {}, "typo"),
        ("POST", "/reprocess", b'{"type": "job", "field": "colour"}', {}, "colour"),
        ("POST", "/reprocess", b'{"type": "house"}', {}, "house"),
        ("POST", "/reannounce", b'{"id": "1"}', {}, "type"),
        ("POST", "/dead-letters/{queue}/redrive", b"{}", {}, "translate"),
        ("GET", "/failures", None, {"cursor": "e30="}, "cursor"),
        ("GET", "/records/{type}", None, {"status": "lost"}, "status"),
        ("GET", "/usage", None, {"since": "yesterday"}, "since"),
        ("GET", "/usage", None, {"since": "1990-01-01"}, "since"),
    ],
)
def test_an_operators_mistake_is_named(stack, method, resource, body, query, named):
    status, reply = stack.raw(method, resource, body, query, type="job", queue="nope")
    assert status == 400
    assert named in reply["error"]["message"]


def test_a_save_past_a_limit_of_size_is_refused_before_any_spending(stack):
    many = ["de", "fr", "pl", "it", "es", "nl", "sv", "da", "fi", "cs", "sk"]
    assert refusal(stack.save, job(description="x" * limits.SAVE_BYTES)) == (413, "too_large")
    assert refusal(stack.save, job(codes=[0] * limits.JSON_VALUES)) == (413, "too_large")
    long = job(title="a " * 100_000, summary="b " * 100_000, save={"languages": many})
    assert refusal(stack.save, long) == (413, "too_large")
    assert stack.stored("job").version == 0


def test_a_dropped_file_is_imported_with_its_bad_lines_named_and_then_removed(stack):
    lines = [
        json.dumps(label("Yes", id="1")),
        "{nope",
        "",
        "x" * (limits.SAVE_BYTES + 9),
        json.dumps(label("No", id="2")),
    ]
    drop(stack, "new ads/März+1.JSONL", "\r\n".join(lines).encode("utf-8-sig"))
    stack.drain()
    assert [record.status for record in stack.api.list("label")] == ["done", "done"]
    assert sorted(row["message"].split(": ")[0][-6:] for row in stack.failures()) == [
        "line 2",
        "line 4",
    ]
    bucket = stack.local.template.name("ImportBucket")
    assert "Versions" not in stack.local.emulator.client("s3").list_object_versions(Bucket=bucket)


def test_a_long_import_resumes_where_its_invocation_ended(stack, monkeypatch):
    monkeypatch.setattr("glossline.pipeline.saves.imports._CHUNK_LINES", 5)
    monkeypatch.setattr("glossline.pipeline.saves.imports.LINES_A_SECOND", 0.03)
    drop(stack, "a.jsonl", "".join(json.dumps(label("Yes", id=str(n))) + "\n" for n in range(20)))
    stack.local.poll()
    assert len(stack.local.pending()) == 10
    stack.wait(120)
    stack.drain()
    assert [line.get("message") for line in stack.logs()].count("saved") == 20
    assert stack.services.queues.depth("import") == 0


def test_a_dropped_file_of_another_kind_gets_one_row(stack):
    drop(stack, "ads.csv", "type,id\njob,1\njob,2\n")
    stack.step()
    assert [row["code"] for row in stack.failures()] == ["not_jsonl"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["en", "de", "title", "", "x"]), inner, max_size=3)
    ),
    max_leaves=8,
)
KEYS = st.sampled_from(
    ["type", "id", "fields", "languages", "context", "base_language", "source_version"]
)


@given(st.dictionaries(KEYS, JSON, max_size=2))
def test_any_json_is_a_save_or_a_named_refusal(changes):
    body = {**job(), **changes}
    try:
        outcome = read_save(read_json(json.dumps(body)), CONFIG).fields
    except Invalid as error:
        outcome = any(name.encode() in error.message.encode() for name in changes)
    assert outcome is True or outcome == body["fields"]
