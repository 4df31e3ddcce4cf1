"""The calls of one worker's batch share their repair."""

import pytest

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Retry, Wait
from glossline.pipeline.workers import claims
from glossline.translation import meaning, prompts
from tests.support.stack import job, label

FILLER = " and the gate stays open for all who come" * 8
LABELS = [label(f"{'Odd' if n % 10 == 0 else 'Gate'} {n}{FILLER}", id=str(n)) for n in range(30)]
ODD = {"0", "10", "20"}


@pytest.fixture(autouse=True)
def _odd_texts_are_doubted(stack, monkeypatch):
    def check(source, *_, **__):
        return Verdict.of([Doubt("odd", "It is odd.")] * source.startswith("Odd"))

    monkeypatch.setattr(meaning, "check", check)
    monkeypatch.setattr(meaning, "misplaced", lambda *_: {})


def asked(stack, *, repair):
    requests = (r for r in stack.model.requests if r.purpose == "translate" and r.repair is repair)
    return [
        [item.text for item in prompts.read_request(r.messages[0].text).items] for r in requests
    ]


def fill(stack):
    stack.bulk(LABELS, start_now=True)
    stack.drain()
    records = {save["id"]: stack.record(id=save["id"]) for save in LABELS}
    assert {record["status"] for record in records.values()} == {"done"}
    assert {id for id, r in records.items() if "doubts" in r["provenance"]["text"]["de"]} == ODD
    assert sum(map(len, asked(stack, repair=False))) == len(LABELS)


def test_several_calls_have_one_repair(stack):
    fill(stack)
    assert len(asked(stack, repair=False)) >= 3
    assert [len(texts) for texts in asked(stack, repair=True)] == [len(ODD)]


@pytest.mark.parametrize("error", [Wait("throttled", "Later."), Retry("timeout", "Too slow.")])
def test_a_shared_repair_that_fails_loses_no_first_answer(stack, error):
    errors = [error]

    def step(request, answer):
        if request.repair and errors:
            raise errors.pop()

    stack.model.always = step
    fill(stack)
    assert not errors


def test_with_no_space_for_drafts_each_call_has_its_own_repair(stack, monkeypatch):
    monkeypatch.setattr(claims, "_DRAFT_BYTES", 0)
    fill(stack)
    assert len(asked(stack, repair=True)) > 1


def test_untrusted_records_never_share_a_repair(stack):
    stack.bulk([job(title=f"Odd {n}", id=str(n)) for n in range(3)], start_now=True)
    stack.drain()
    assert sorted(asked(stack, repair=True)) == [["Odd 0"], ["Odd 1"], ["Odd 2"]]
