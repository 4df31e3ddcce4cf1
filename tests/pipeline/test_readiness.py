import random

from glossline import apply_patch
from tests.support.stack import job, label, with_type


def outbound(stack):
    return [(kind, detail) for kind, detail in stack.published if "version" in detail]


def is_ready(events):
    record = {}
    for kind, detail in events:
        record = apply_patch(record, {"detail-type": kind, "detail": detail})
    return record.get("status") == "done"


def statuses(stack):
    return list({detail["version"]: detail["status"] for _, detail in outbound(stack)}.values())


def test_a_record_is_ready_only_when_every_part_of_every_patch_is_in(stack, monkeypatch):
    monkeypatch.setattr("glossline.limits.PATCH_BYTES", 500)
    stack.deploy(with_type("job", translate={"fields": ["title", "steps[]"]}))
    stack.fill(job(steps=["Knead", "Bake"]))
    events = outbound(stack)

    assert statuses(stack)[-1] == "done"
    assert len(stack.events("TranslationCompleted")) > 2
    assert all(detail["status"] in ("pending", "done") for _, detail in events)
    for seed in range(20):
        assert is_ready(random.Random(seed).sample(events * 2, 2 * len(events)))
    for missing in events:
        assert not is_ready(event for event in events if event is not missing)


def test_a_new_record_takes_one_event_which_says_that_it_is_ready(stack):
    stack.fill(label("Hi"))
    [(kind, detail)] = outbound(stack)
    assert (kind, detail["cells"]) == ("TranslationCompleted", {"text": {"de": 3, "fr": 3}})
    assert is_ready(outbound(stack))


def test_a_long_list_of_cells_has_an_event_of_its_own(stack, monkeypatch):
    monkeypatch.setattr("glossline.records.announcing._LISTING_BYTES_BESIDE_A_PATCH", 10)
    stack.fill(label("Hi"))
    assert [kind for kind, detail in outbound(stack) if "cells" in detail] == [
        "RecordStatusChanged"
    ]
    assert is_ready(outbound(stack))


def test_a_save_that_needs_no_work_says_so_once(stack):
    body = label({"en": "Hi", "de": "Hallo", "fr": "Salut"}, source_version=1)
    stack.fill(body, body)
    assert [kind for kind, _ in outbound(stack)] == ["RecordStatusChanged"]
    assert is_ready(outbound(stack))

    stack.fill({**body, "source_version": 2})
    stack.fill(label({"en": "Hi", "de": "Servus", "fr": "Salut"}, source_version=3))
    stack.fill({**body, "fields": {}, "source_version": 4})
    assert [event["source_version"] for _, event in outbound(stack)] == [1, 3, 4]
    assert is_ready(outbound(stack))


def test_a_service_that_saves_again_on_every_event_comes_to_rest(stack):
    stack.deploy(with_type("job", translate={"fields": ["title", "steps[]", "seo.title"]}))
    stack.fill(job(steps=["Knead", "Bake"]))
    fields, heard = stack.record("job")["fields"], outbound(stack)

    for version, more in enumerate(({}, {}, {"force_update": ["seo"]}), 1):
        stack.fill(job(**fields, updated_at=version, save={"source_version": version, **more}))

    assert outbound(stack) == heard
    assert is_ready(heard)
    assert stack.record("job")["fields"]["updated_at"] == 3


def test_a_respelt_language_is_sent_under_its_new_spelling_once(stack):
    stack.fill(label("Hi", languages=["pt_BR"]))
    texts = {"en": "Hi", "pt-BR": stack.texts()["pt_BR"]}
    stack.fill(*(label(texts, languages=["pt_BR"], source_version=n) for n in (1, 2)))
    stack.fill(label({**texts, "de": "Hallo"}, languages=["pt_BR"], source_version=3))

    assert [entry["language"] for entry in stack.patch()] == ["pt_BR", "pt-BR"]
    assert stack.record()["provenance"]["text"]["pt-BR"]["owner"] == "model"
    assert is_ready(outbound(stack))


def test_a_record_goes_back_to_pending_and_an_erased_one_is_not_ready(stack):
    stack.fill(label("Hi"))
    list(stack.api.reprocess_records({"type": "label"}))
    stack.step()
    assert not is_ready(reversed(outbound(stack)))

    stack.drain()
    stack.correct("text", "de", "Servus")
    stack.drain()
    assert statuses(stack) == ["done", "pending", "done", "done"]
    assert is_ready(reversed(outbound(stack)))

    stack.delete()
    stack.drain()
    assert stack.events("RecordErased")[0]["status"] == "deleted"
    assert not is_ready(reversed(outbound(stack)))


def test_a_reannouncement_is_enough_for_a_new_consumer(stack):
    stack.fill(job())
    stack.published.clear()
    list(stack.api.reannounce_records({"type": "job"}))

    assert is_ready(outbound(stack))
