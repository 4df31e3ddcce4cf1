"""Every call is counted and priced, and nothing can be paid for without end."""

from collections import Counter
from dataclasses import replace

import pytest

from glossline.config.engines import Price
from glossline.engines.models import price_of
from glossline.errors import Alert, Unavailable, Wait
from glossline.pipeline.budgets import Limit, Scope
from glossline.pipeline.spending import Meter, cost, token_counts
from glossline.ports.engine import StopReason, Unanswered, Usage
from glossline.records.timing import MAX_ATTEMPTS
from glossline_cli.compare.trials import CallTally
from tests.support.stack import SETTINGS, VirtualTime, job, label, with_type
from tests.support.stand_ins.fakes import FakeLedger

HAIKU = price_of("claude-haiku-5-5")
DOLLAR = Usage(input=10**6)


def usage(stack):
    return stack.api.call("GET", "/usage")


def meter_on(ledger, *limits):
    prices = {"model-a": Price(input=1, output=5)}
    return Meter(ledger, prices.get, limits, VirtualTime(), CallTally())


def spend_a_dollar(meter):
    meter.note_call("label", "translate", "model-a", DOLLAR, repair=False)


def writing_at(stack, tokens_a_second):
    def write(request, answer):
        if 1 + answer.usage.output / tokens_a_second > request.timeout:
            stack.clock.sleep(request.timeout)
            raise Unanswered("timeout", "The model did not answer in time.")

    return write


def test_a_long_prompt_costs_five_times_as_much_and_its_neighbours_do_not():
    short, long = Usage(60_000, 1000, cache_read=40_000), Usage(60_001, 1000, cache_read=40_000)
    assert cost(token_counts(short), HAIKU) == pytest.approx(0.0069)
    both = Counter(token_counts(short)) + Counter(token_counts(long))
    assert cost(both, HAIKU) == pytest.approx(6 * 0.0069, rel=1e-4)
    assert cost(token_counts(long), Price(input=1, output=0, cache_read=0)) == 0.060001


def test_a_count_that_landed_unseen_is_counted_once_after_others_reach_its_item(stack, monkeypatch):
    monkeypatch.setattr("glossline.aws.usage_table._SHARDS", 1)
    ledger = stack.services.meter.ledger

    class LosingReplies:
        def add(self, *addition):
            ledger.add(*addition)
            raise Unavailable("dynamodb", "timed out")

    unlucky, other = (Meter(ledger, price_of, (), stack.clock, CallTally()) for _ in range(2))
    unlucky.ledger = LosingReplies()
    for meter in (unlucky, other, unlucky, other):
        spend_a_dollar(meter)
    unlucky.ledger = ledger
    unlucky.flush()
    assert [row["calls"] for row in usage(stack)["rows"]] == [4]


def test_counts_noted_during_a_write_follow_it_in_order():
    class Busy(FakeLedger):
        numbers = ()

        def add(self, account, counts, token):
            if not self.numbers:
                spend_a_dollar(meter)
            self.numbers += (token.partition("/")[2],)
            super().add(account, counts, token)

    meter = meter_on(Busy())
    spend_a_dollar(meter)
    assert meter.ledger.numbers == ("1", "2")
    assert [counts["calls"] for counts in meter.ledger.totals.values()] == [2]


def test_a_process_stops_at_the_budget_without_waiting_for_the_next_look_at_the_ledger():
    meter = meter_on(FakeLedger(), Limit(Scope(), "daily", 2))
    verdicts = []
    for _ in range(3):
        verdicts.append(meter.paused())
        spend_a_dollar(meter)
    assert verdicts == [None, None, "the daily budget of $2 is spent"]


def test_a_ledger_that_takes_no_writes_does_not_turn_the_budget_off():
    class Full(FakeLedger):
        def add(self, *_):
            raise Unavailable("dynamodb", "denied")

    meter = meter_on(Full(), Limit(Scope(), "monthly", 2))
    spend_a_dollar(meter)
    spend_a_dollar(meter)
    assert meter.paused() == "the monthly budget of $2 is spent"


def test_under_a_budget_an_unpriced_model_is_refused_before_any_call(stack):
    stack.deploy({**SETTINGS, "budget": {"daily_usd": 5}})
    stack.use(config=stack.services.config.overridden(None, "acme.new-v1:0"))
    stack.save(label("Save"))
    stack.step()
    [waiting] = stack.record()["waiting"]
    assert (waiting["kind"], waiting["code"]) == ("alert", "unpriced_model")
    assert 'prices: {"acme.new-v1:0": {input: ' in waiting["message"]
    checks = [check for page in stack.api.pages("POST", "/doctor", {}) for check in page["checks"]]
    assert [check["detail"] for check in checks if not check["ok"]] == [waiting["message"]]
    assert stack.model.calls() == 0


def test_pending_records_say_that_the_budget_is_spent_until_it_no_longer_is(stack):
    stack.deploy({**SETTINGS, "budget": {"daily_usd": 1}})
    spend_a_dollar(stack.services.meter)
    stack.save(job())
    stack.step()
    [listed] = stack.api.call("GET", "/records/{type}", type="job")["records"]
    assert listed["waiting"] == stack.record("job")["waiting"]
    assert {(w["task"], w["code"], w["message"]) for w in listed["waiting"]} == {
        (task, "budget", "the daily budget of $1 is spent") for task in ("translate", "extract")
    }
    stack.clock.sleep(86_400)
    assert "waiting" not in stack.record("job")


def test_the_mock_is_free_under_a_budget(stack):
    stack.deploy({"engine": "mock", "budget": {"daily_usd": 1e-9}, "types": SETTINGS["types"]})
    stack.fill(label("Save"), label("Open", "2"))
    assert stack.record(id="2")["status"] == "done"


def test_a_call_that_times_out_is_counted_at_an_estimate_and_charged_to_the_budget(stack):
    stack.deploy({**SETTINGS, "budget": {"daily_usd": 0.0001}})
    stack.model.always = Unanswered("timeout", "The model did not answer in time.")
    stack.save(label("Save"))
    stack.wait(600)
    [request], report = stack.model.requests, usage(stack)
    [row] = report["rows"]
    assert (row["calls"], row["estimated_calls"]) == (1, 1)
    assert (row["input_tokens"], row["output_tokens"]) == (
        request.estimate_input(),
        request.max_tokens,
    )
    assert report["paused"]


def test_a_looping_text_fails_under_a_quota_of_a_call_a_minute_and_its_neighbours_finish(stack):
    paid = []

    def one_a_minute(request, answer):
        if paid and stack.clock.moment < paid[-1] + 60:
            raise Wait("throttled", "too many requests")
        paid.append(stack.clock.moment)
        if "Round" in request.messages[0].text:
            return replace(answer, json=None, stop=StopReason.CUT_OFF)
        return answer

    stack.model.always = one_a_minute
    texts = ["Round and round", "Open the door", "Close the window", "Save changes"]
    stack.fill(*(label(text, str(id)) for id, text in enumerate(texts)))
    assert [stack.record(id=str(id))["status"] for id in range(4)] == ["failed", *["done"] * 3]
    assert len(paid) <= 2 * MAX_ATTEMPTS


@pytest.mark.parametrize("error", [Wait("throttled", "slow down"), Alert("billing", "no credit")])
def test_a_run_that_pays_and_keeps_nothing_uses_an_attempt(stack, monkeypatch, error):
    monkeypatch.setattr("glossline.pipeline.workers.claims._DRAFT_BYTES", 0)
    stack.deploy({**SETTINGS, "types": {"job": {"extract": SETTINGS["types"]["job"]["extract"]}}})

    def refuse(_):
        raise Unavailable("dynamodb", "down")

    monkeypatch.setattr(stack.services.memory, "remember", refuse)

    def never_repairs(request, answer):
        if request.repair:
            raise error
        return replace(answer, json=None, stop=StopReason.CUT_OFF)

    stack.model.always = never_repairs
    stack.fill(job())
    [failure] = stack.record("job")["failures"]
    assert (failure["code"], failure["retryable"]) == ("no_progress", True)
    assert error.message in failure["message"]
    assert sum(not request.repair for request in stack.model.requests) == MAX_ATTEMPTS


def test_a_run_that_pays_and_keeps_its_answer_uses_no_attempt(stack):
    stack.deploy({**SETTINGS, "types": {"job": {"extract": SETTINGS["types"]["job"]["extract"]}}})
    stack.model.next(lambda _, answer: replace(answer, json=None, stop=StopReason.CUT_OFF))
    stack.model.always = Wait("throttled", "slow down")
    stack.save(job())
    stack.wait(600)
    assert [work.attempts for work in stack.stored("job").work.values()] == [0]


def test_full_bulk_calls_fit_their_deadline_at_60_tokens_a_second(stack):
    stack.model.always = writing_at(stack, 60)
    words = "Put the parcel on the shelf behind the counter and ring the bell once. " * 8
    stack.bulk(label(f"{words}Shelf {id}.", str(id)) for id in range(12))
    stack.drain()
    assert max(request.max_tokens for request in stack.model.requests) > 60 * 30
    assert [row["estimated_calls"] for row in usage(stack)["rows"]] == [0]


def test_a_configured_timeout_is_kept_as_it_is(stack):
    stack.deploy({**SETTINGS, "timeout": 7})
    stack.fill(label("Save"))
    assert [request.timeout for request in stack.model.requests] == [7]


def test_a_preview_of_1600_characters_in_four_languages_fits_at_60_tokens_a_second(stack):
    languages = ["de", "pl", "uz-Latn", "uz-Cyrl"]
    stack.deploy(with_type("label", translate={"languages": languages}))
    stack.model.always = writing_at(stack, 60)
    text = " ".join(f"Put parcel {n} on the shelf and ring the bell once." for n in range(32))
    shown = stack.api.call("POST", "/preview/{type}", body=label(text), type="label")
    assert (len(text) > 1600, shown["status"]) == (True, "done")
    assert all(request.hurried for request in stack.model.requests)
    assert [row["estimated_calls"] for row in usage(stack)["rows"]] == [0]


def test_the_estimate_of_a_resumed_import_holds_its_open_work(stack):
    lines = [job(str(id), title=f"Baker {id}") for id in range(3)]
    expected = stack.bulk(lines, dry_run="true")["estimate"]
    stack.bulk(lines)
    assert stack.bulk(lines, dry_run="true")["estimate"] == expected
    stack.drain()
    assert stack.model.calls() == expected["calls"] == 6
    assert stack.bulk(lines, dry_run="true")["estimate"]["calls"] == 0


def test_proofreading_has_its_own_task_and_gives_a_quality_for_each_language_and_model(stack):
    meter = stack.services.meter
    meter.note_proofread("job", "de", "model-a", read=6, doubted=1)
    meter.note_proofread("job", None, "model-b", read=5, doubted=0)
    stack.clock.sleep(86_400)
    meter.note_proofread("job", "de", "model-a", read=2, doubted=1, changed=1)
    for purpose in ("translate.proofread", "extract.proofread"):
        meter.note_call("job", purpose, "model-b", Usage(10, 2), repair=False)
    report = usage(stack)
    assert [(row["task"], row["calls"]) for row in report["rows"]] == [("proofread", 2)]
    assert [list(row.values()) for row in report["quality"]] == [
        ["job", None, "model-b", 5, 0, 0, 0],
        ["job", "de", "model-a", 8, 2, 1, 0.25],
    ]
