"""Doubts, proofreading, cut-off answers and examples, from a save to the stored value."""

import json
from dataclasses import replace

import pytest

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Retry, Unavailable, Wait
from glossline.pipeline.workers import claims
from glossline.ports.engine import StopReason
from glossline.translation import meaning
from tests.support.stack import job, label, stopping, with_type

ODD = {"code": "odd", "message": "It is odd."}
THROTTLED = Wait("throttled", "Later.", retry_after=60)


@pytest.fixture(autouse=True)
def checked(stack, monkeypatch):
    """Doubts every translation of a text with "odd" in it. Lists the sources that it has seen."""
    sources = []

    def check(source, *_, **__):
        sources.append(source)
        return Verdict.of([Doubt(**ODD)] * ("odd" in source))

    monkeypatch.setattr(meaning, "check", check)
    monkeypatch.setattr(meaning, "misplaced", lambda *_: {})
    return sources


def doubts(stack, id="1"):
    return stack.record(id=id)["provenance"]["text"]["de"].get("doubts")


def first_calls(stack):
    return [r for r in stack.model.requests if r.purpose == "translate" and not r.repair]


def examples(stack):
    return json.loads(stack.model.requests[-1].messages[0].text).get("examples", {})


def failing(error, *, when):
    def step(request, answer):
        if when(request):
            raise error

    return step


def test_a_doubt_reaches_provenance_and_a_hit_keeps_it_with_no_call_or_check(stack, checked):
    stack.fill(label("An odd label"), label("A plain label", id="3"))
    calls, checks = stack.model.calls(), len(checked)
    stack.fill(label("An odd label", id="2"))
    assert [doubts(stack, id) for id in "123"] == [[ODD], [ODD], None]
    assert (stack.model.calls(), len(checked)) == (calls, checks)


def test_a_long_text_carries_the_doubts_of_its_segments(stack):
    stack.fill(label("\n\n".join(["First part.", "An odd part.", "Third.", "Fourth.", "Fifth."])))
    assert doubts(stack) == [ODD]


def test_on_doubt_fail_does_not_reuse_a_doubted_answer(stack):
    stack.fill(label("An odd label"))
    stack.deploy(with_type("label", translate={"on_doubt": "fail"}))
    stack.fill(label("An odd label", id="2"))
    assert stack.record(id="2")["status"] == "failed"


def test_a_repair_that_keeps_timing_out_does_not_fail_a_doubted_answer(stack):
    stack.model.always = failing(Retry("timeout", "Slow."), when=lambda request: request.repair)
    stack.fill(label("An odd label"))
    assert (stack.record()["status"], doubts(stack), stack.model.calls()) == ("done", [ODD], 2)


def test_proofreading_that_must_wait_resumes_without_paying_for_the_translation_again(stack):
    stack.deploy(with_type("label", translate={"proofread": 1}))
    named = {"wrong": [{"id": "v1", "reason": "Means something else"}]}
    stack.model.next(None, THROTTLED, lambda _, answer: replace(answer, json=named))
    stack.fill(label("Basket"))
    assert [doubt["code"] for doubt in doubts(stack)] == ["proofread"]
    assert len(first_calls(stack)) == 1


def test_under_on_doubt_fail_a_proofreaders_outage_fails_the_cell_and_pays_once(stack):
    stack.deploy(with_type("label", translate={"proofread": 1, "on_doubt": "fail"}))
    outage = Retry("timeout", "Slow.")
    stack.model.always = failing(outage, when=lambda request: "proofread" in request.purpose)
    stack.fill(label("Basket"))
    record = stack.record()
    assert (record["status"], record["fields"]["text"]) == ("failed", {"en": "Basket"})
    assert all(failure["retryable"] for failure in record["failures"])
    assert len(first_calls(stack)) == 1


def test_an_answer_too_large_to_keep_as_a_draft_is_stored_unread(stack, monkeypatch):
    monkeypatch.setattr(claims, "_DRAFT_BYTES", 0)
    stack.deploy(with_type("label", translate={"proofread": 1}))
    stack.model.always = failing(THROTTLED, when=lambda request: "proofread" in request.purpose)
    stack.fill(label("Basket"))
    assert [doubt["code"] for doubt in doubts(stack)] == ["not_proofread"]
    assert len(first_calls(stack)) == 1


def test_fifty_labels_that_are_always_cut_off_cost_at_most_ten_first_calls(stack):
    stack.model.always = stopping(StopReason.CUT_OFF)
    stack.bulk([label(f"Gate {n} is open", id=str(n)) for n in range(50)], start_now=True)
    stack.drain()
    first, *_ = max_tokens = [request.max_tokens for request in stack.model.requests]
    assert sum(max_tokens) <= 10 * first
    assert len({row["id"] for row in stack.failures()}) == 50


def test_a_text_that_loops_fails_alone_under_a_quota_of_one_call_a_minute(stack):
    billed = []

    def step(request, answer):
        if billed and stack.clock.moment < billed[-1] + 60:
            raise THROTTLED
        billed.append(stack.clock.moment)
        if "Gate 7 " in request.messages[0].text:
            return replace(answer, json=None, stop=StopReason.CUT_OFF)
        return answer

    stack.model.always = step
    stack.bulk([label(f"Gate {n} is open", id=str(n)) for n in range(12)], start_now=True)
    stack.drain()
    assert {(row["id"], row["code"]) for row in stack.failures()} == {("7", "invalid_answer")}
    assert len(billed) <= 14


def test_segments_that_memory_did_not_take_are_not_paid_for_again(stack, monkeypatch):
    def unavailable(entries):
        raise Unavailable("dynamodb", "Down.")

    def spoil_first(request, answer):
        answer.json["rows"][0][1] = ""

    monkeypatch.setattr(stack.services.memory, "remember", unavailable)
    stack.model.next(spoil_first, THROTTLED)
    stack.fill(label("\n\n".join(f"Part {n} is here." for n in range(6))))
    assert (stack.record()["status"], len(first_calls(stack))) == ("done", 1)


def test_an_untrusted_record_reuses_its_own_short_text_beside_other_texts(stack):
    for title, summary in [("Baker", "Bake"), ("Cook", "Bake"), ("Baker", "Sell")]:
        stack.fill(job(title=title, summary=summary))
    assert sum("Baker" in request.messages[0].text for request in first_calls(stack)) == 1


def test_a_correction_is_an_example_until_it_is_released(stack):
    stack.fill(label("Your basket is empty"))
    stack.correct("text", "de", "Dein Korb ist leer")
    stack.step()
    stack.fill(label("Share the basket", id="2"))
    assert examples(stack) == {"Your basket is empty": {"de": "Dein Korb ist leer"}}
    stack.fill(label("Print", id="3"))
    assert "de du" in stack.model.requests[-1].system
    stack.release("text", "de")
    stack.fill(label("Print the basket", id="4"))
    assert not examples(stack)


def test_a_callers_translation_is_an_example_and_leaves_nothing_once_deleted(stack):
    stack.fill(label({"en": "Empty the basket", "de": "Korb leeren", "fr": "Vider le panier"}))
    stack.fill(label("Share the basket", id="2"))
    assert examples(stack) == {"Empty the basket": {"de": "Korb leeren", "fr": "Vider le panier"}}
    key = stack.stored().key
    stack.delete()
    stack.fill(label("Print the basket", id="3"))
    assert not examples(stack)
    assert not stack.services.memory.left_by(key)


def test_an_untrusted_record_is_never_an_example(stack):
    stack.fill(job("1", title={"en": "Night baker", "de": "Nachtbäcker"}))
    stack.fill(job("2", title="Head baker"))
    assert not any("Nachtbäcker" in request.messages[0].text for request in first_calls(stack))
