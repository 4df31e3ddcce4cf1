import json

from glossline import limits
from tests.support.stack import SETTINGS, job, label, refusal, with_type

TWENTY = [
    "de",
    "fr",
    "pl",
    "it",
    "es",
    "nl",
    "sv",
    "da",
    "ru",
    "uk",
    "bg",
    "el",
    "ar",
    "he",
    "hi",
    "th",
    "ko",
    "ja",
    "ta",
    "ka",
]


def prose(characters, word="bread"):
    sentence = (
        f"The night shift bakes the {word} for the morning, and the ovens must be warm. " * 12
    )
    return "\n\n".join([sentence.strip()] * (characters // len(sentence)))


def objects(stack):
    listing = stack.local.emulator.client("s3").list_objects_v2(
        Bucket=stack.local.template.name("ValuesBucket")
    )
    return [entry["Key"] for entry in listing.get("Contents", ())]


def test_a_2_mb_page_is_uploaded_once_and_cleaned_up_when_replaced(stack):
    stack.deploy(with_type("job", formats={"description": "html"}))
    page = f"<script>{'x' * 2_000_000}</script><p>A senior role.</p>"
    stack.fill(job(description=page))
    record = stack.record("job")
    assert (record["fields"]["description"], record["fields"]["seniority"]) == (page, "senior")
    assert stack.aws_calls.count("PutObject") == 1
    first = objects(stack)
    stack.fill(job(description=page + "<p>More.</p>"))
    assert len(objects(stack)) == 1
    assert objects(stack) != first
    stack.fill(job())
    assert objects(stack) == []


def test_a_value_that_comes_back_before_the_clean_up_is_not_lost(stack):
    first, second = "a" * 50_000, "b" * 50_000
    stack.fill(*(job(notes=text) for text in (first, second, first)))
    assert stack.record("job")["fields"]["notes"] == first
    assert len(objects(stack)) == 1


def test_a_100_kb_article_is_translated_into_20_languages(stack):
    stack.fill(label(prose(100_000), languages=TWENTY))
    record = stack.record()
    assert (record["status"], set(record["fields"]["text"])) == ("done", {"en", *TWENTY})
    assert {e["language"]: e["value"] for e in stack.patch()} == {
        t: stack.texts()[t] for t in TWENTY
    }
    assert (
        max(len(json.dumps(d, ensure_ascii=False).encode()) for _, d in stack.published) < 1_000_000
    )
    stack.delete()
    assert objects(stack) == []


def test_a_record_too_large_for_one_reply_is_read_language_by_language(stack, monkeypatch):
    stack.fill(job())
    whole = stack.record("job")
    monkeypatch.setattr(limits, "REPLY_BYTES", 100)
    _, reply = stack.raw("GET", "/records/{type}/{id}", type="job", id="1")
    assert reply["omitted_languages"] == ["de", "pl"]
    assert stack.record("job") == next(stack.api.list("job")).as_json() == whole


def test_350_kb_of_cyrillic_is_delivered_in_one_patch(stack):
    stack.fill(label(prose(198_000), languages=["ru"]))
    [entry] = stack.patch()
    assert len(entry["value"].encode()) > 350_000
    assert entry["value"] == stack.texts()["ru"]


def test_a_value_too_large_for_any_event_is_announced_as_one_to_fetch(stack, monkeypatch):
    monkeypatch.setattr(limits, "PATCH_BYTES", 500)
    stack.fill(label(prose(1000)))
    assert [(entry["value"], entry["fetch"]) for entry in stack.patch()] == [(None, True)] * 2


def test_many_small_cells_overflow_together_and_a_lease_does_not_rewrite_them(stack):
    fields = [f"f{n}" for n in range(100)]
    page = {"translate": {"fields": fields, "languages": TWENTY}}
    # With calls side by side, one could be committed before the first has answered.
    stack.deploy({**SETTINGS, "concurrency": 1, "types": {"page": page}})
    given = {name: dict.fromkeys(("en", *TWENTY[1:]), f"{name} {'text ' * 30}") for name in fields}
    stack.save({"type": "page", "id": "1", "fields": given})
    uploads = []
    stack.model.before_answering(lambda: uploads.append(stack.aws_calls.count("PutObject")))
    stack.drain()
    assert uploads == [1]
    assert stack.record("page")["status"] == "done"
    assert (len(stack.patch()), len(objects(stack))) == (100, 1)


def test_a_record_whose_large_value_is_lost_stops_no_other_and_can_be_deleted(stack):
    stack.bulk([job("1", notes="a" * 50_000), job("2")])
    bucket = stack.local.template.name("ValuesBucket")
    stack.local.emulator.client("s3").delete_object(Bucket=bucket, Key=objects(stack)[0])
    stack.wait(120)
    assert [(record.id, record.status) for record in stack.api.list("job")] == [("2", "done")]
    assert any("Alerts" in line for line in stack.logs())
    assert refusal(stack.record, "job") == refusal(stack.save, job()) == (503, "damaged")
    stack.delete("job")
    stack.fill(job())
    assert stack.record("job")["status"] == "done"


def test_an_integer_that_the_bus_would_refuse_is_announced_as_one_to_fetch(stack):
    stack.fill(job())
    for value in (10**20, 5):
        stack.correct("salary_min", None, value, type="job")
    stack.step()
    huge, small = (event["patch"][0] for event in stack.events("RecordCorrected"))
    assert (huge["value"], huge["fetch"], small["value"], small["replaces"]) == (
        None,
        True,
        5,
        None,
    )


def test_deleting_a_record_whose_cells_overflowed_removes_its_failure_rows(stack, monkeypatch):
    monkeypatch.setattr("glossline.aws.record_item._CELLS_BYTES", 100)
    stack.fill(label(""))
    assert len(stack.failures()) == 1
    stack.delete()
    stack.step()
    assert stack.failures() == []
