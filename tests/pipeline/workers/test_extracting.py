"""Extraction through the worker: what is stored, and what is paid for only once."""

from dataclasses import replace

import pytest

from glossline.errors import Unavailable, Wait
from glossline.extraction.prompts import untagged
from tests.support.models.long_texts import INVOICE, invoice, read_like_a_model
from tests.support.stack import SETTINGS, Crash, stopping

TEXT, ROW = invoice(400)
CALLS = 4
THROTTLED = Wait("throttled", "Slow down.", retry_after=400)


def settings(model="model-a", **options):
    return SETTINGS | {"model": model, "types": {"invoice": {"extract": INVOICE | options}}}


def bill(text=TEXT, **fields):
    return {"type": "invoice", "id": "1", "fields": {"text": text, **fields}}


def reading(request, answer):
    if request.purpose != "extract":
        return answer
    text = untagged(request.messages[0].text)["text"]
    return replace(answer, json=read_like_a_model(text, request.schema))


def row(stack):
    return {name: stack.record("invoice")["fields"].get(name) for name in ROW}


@pytest.fixture
def stack(stack):
    stack.deploy(settings())
    stack.model.always = reading
    return stack


def test_a_long_table_commits_whole_and_a_wait_repeats_no_call(stack):
    stack.model.next(reading, THROTTLED)
    stack.save(bill())
    stack.step()
    assert not any(row(stack).values())
    stack.drain()
    assert (row(stack), stack.model.calls()) == (ROW, CALLS + 1)


def test_the_excerpts_that_were_paid_for_survive_a_crash_and_a_new_model(stack):
    stack.model.next(reading, reading, Crash())
    stack.save(bill())
    with pytest.raises(Crash):
        stack.step()
    stack.deploy(settings("model-b"))
    stack.drain()
    assert (row(stack), stack.model.calls()) == (ROW, CALLS + 1)
    assert stack.record("invoice")["provenance"]["items"]["model"] == "model-a, model-b"


def test_a_slow_model_finishes_over_several_invocations(stack):
    def slowly(request, answer):
        stack.clock.sleep(request.timeout - 1)
        return reading(request, answer)

    stack.model.always = slowly
    stack.fill(bill())
    assert (row(stack), stack.model.calls()) == (ROW, CALLS)


def test_drafts_keep_the_answers_while_memory_takes_none(stack, monkeypatch):
    def refuse(entries):
        raise Unavailable("dynamodb", "Down.")

    monkeypatch.setattr(stack.services.memory, "remember", refuse)
    stack.model.next(reading, THROTTLED)
    stack.fill(bill())
    assert (row(stack), stack.model.calls()) == (ROW, CALLS + 1)


def test_a_text_that_changes_back_and_a_field_that_opens_cost_nothing(stack):
    (first, expected), (second, _) = invoice(2), invoice(3)
    for body in (bill(first, supplier="Tarn"), bill(second), bill(first)):
        stack.fill(body)
    assert (row(stack), stack.model.calls()) == (expected, 2)


def test_reprocess_asks_again(stack):
    body = bill(invoice(2)[0])
    stack.fill(body)
    stack.api.call("POST", "/reprocess", body={"type": "invoice"})
    stack.drain()
    assert stack.model.calls() == 2


def test_a_retry_of_a_failed_row_asks_again(stack):
    text, expected = invoice(2)
    stack.model.next(stopping("unreadable"), stopping("unreadable"))
    stack.fill(bill(text))
    assert stack.record("invoice")["status"] == "failed"
    stack.api.call("POST", "/failures/retry", body={"type": "invoice", "id": "1"})
    stack.drain()
    assert row(stack) == expected


def test_a_delete_leaves_no_answer_behind(stack):
    stack.fill(bill(invoice(2)[0]))
    stack.delete("invoice")
    stack.drain()
    assert "Brass hinge" not in stack.everything_stored()


def test_an_answer_with_forbidden_content_is_not_remembered(stack):
    def leaking(request, answer):
        answer = reading(request, answer)
        return replace(answer, json=answer.json | {"supplier": "ilse@tarn.test"})

    stack.deploy(settings(forbidden={"mail": {"pattern": r"\w@\w"}}))
    stack.model.next(leaking)
    stack.fill(bill(invoice(2)[0]))
    assert stack.record("invoice")["status"] == "done"
    assert "ilse@" not in stack.everything_stored()


def test_a_doubt_reaches_provenance_and_proofreading_is_counted(stack):
    def objecting(request, answer):
        return replace(answer, json={"wrong": [{"id": "v1", "reason": "That is the buyer"}]})

    stack.deploy(settings(proofread=1))
    stack.model.next(reading, objecting)
    stack.fill(bill(invoice(2)[0]) | {"written_at": "2027-05-14"})
    (doubt,) = stack.record("invoice")["provenance"]["supplier"]["doubts"]
    assert "That is the buyer" in doubt["message"]
    assert "Friday 2027-05-14" in stack.model.requests[0].messages[0].text
    (quality,) = stack.api.call("GET", "/usage")["quality"]
    assert (quality["read"], quality["doubted"]) == (3, 1)


@pytest.mark.parametrize(("default", "status"), [("en", "failed"), ("de", "done")])
def test_only_a_language_that_is_not_the_default_proves_a_decimal_comma(stack, default, status):
    schema = {"type": "object", "properties": {"gewicht": {"type": "number"}}}
    types = {"invoice": {"extract": {"from": ["text"], "schema": schema, "proofread": 0}}}
    stack.deploy(SETTINGS | {"default_language": default, "types": types})
    stack.model.always = lambda _, answer: replace(answer, json={"gewicht": 1250})
    stack.save(bill("Gewicht: 1,250 kg") | {"base_language": "de"})
    stack.drain()
    assert stack.record("invoice")["status"] == status
