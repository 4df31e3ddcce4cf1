"""A budget stops its own records and no others, and they go on when it renews."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.aws.attributes import to_item
from glossline.errors import BadConfig
from glossline.local.configuration import checked
from glossline.pipeline.budgets import Limit, Scope, Spent, limits_of
from glossline.pipeline.spending import day_of, split
from glossline.ports.engine import Usage
from glossline.records.record import Payer
from tests.support.stack import SETTINGS, job, label, refusal, with_type

DAY = 86_400
ONE = {"daily_usd": 1}


def spend(stack, usd, type="label", service="shop"):
    usage, payers = Usage(input=round(usd * 10**6)), {Payer(type, service): 1}
    stack.services.meter.note_call(type, "translate", "model-a", usage, False, payers=payers)


def save_one_of_each(stack):
    for service in ("shop", "blog"):
        stack.save(label(f"Open the {service}", service, service=service))
        stack.save(job(service, title=f"Baker at a {service}", save={"service": service}))


def pending(stack):
    return sorted(map(str, stack.local.pending()))


@pytest.mark.parametrize(
    ("settings", "held", "whose"),
    [
        (with_type("label", budget=ONE), ["label/blog", "label/shop"], "type label"),
        (
            {**SETTINGS, "budget": {"services": {"shop": ONE, "blog": ONE}}},
            ["job/shop", "label/shop"],
            "service shop",
        ),
        (
            with_type("label", budget={"services": {"shop": ONE}}),
            ["label/shop"],
            "type label and service shop",
        ),
    ],
)
def test_a_spent_budget_holds_only_its_own_records_until_the_next_day(stack, settings, held, whose):
    stack.deploy(settings)
    spend(stack, 1)
    save_one_of_each(stack)
    stack.wait(1200, tick=400)
    reason = f"the daily budget of $1 for {whose} is spent"
    assert pending(stack) == held
    assert [each["message"] for each in stack.record(id="shop")["waiting"]] == [reason]
    assert stack.api.get_status().paused == stack.api.get_usage().paused == reason
    assert stack.stored(id="shop").version == 1
    stack.wait(DAY, tick=DAY)
    assert (pending(stack), stack.api.get_status().paused) == ([], None)


def test_a_monthly_budget_counts_earlier_days_and_renews_with_the_month(stack):
    stack.deploy({**SETTINGS, "budget": {"services": {"default": {"monthly_usd": 1}}}})
    for _ in range(2):
        spend(stack, 0.5, service="default")
        stack.clock.sleep(DAY)
    stack.save(label("Save"))
    stack.wait(600, tick=600)
    assert pending(stack) == ["label/1"]
    stack.wait(31 * DAY, tick=31 * DAY)
    assert pending(stack) == []


@pytest.mark.parametrize(("share", "held"), [({}, ["label/bulk"]), ({"live_share": 0.1}, [])])
def test_bulk_work_leaves_a_share_for_live_saves(stack, share, held):
    stack.deploy({**SETTINGS, "budget": {**share, "services": {"shop": ONE}}})
    spend(stack, 0.8)
    stack.bulk([label("Open", "bulk", service="shop"), label("Close", "other", service="blog")])
    stack.save(label("Save", service="shop"))
    stack.wait(120)
    assert pending(stack) == held
    [budget] = stack.api.get_status().budgets
    assert (budget.service, budget.bulk_limit_usd) == ("shop", 0.9 if share else 0.8)


@pytest.mark.parametrize("bulk", [[], [label("Open", service="shop")]])
def test_reaching_the_share_for_live_saves_is_news_only_if_bulk_work_waits(stack, bulk):
    stack.deploy({**SETTINGS, "budget": ONE})
    spend(stack, 0.9)
    stack.bulk(bulk)
    stack.wait(60)
    alarms = [line for line in stack.logs() if "BudgetPaused" in line]
    assert len(alarms) == bool(stack.api.get_status().paused) == len(bulk)


def test_held_live_work_does_not_count_as_stuck(stack):
    stack.deploy(with_type("label", budget=ONE))
    spend(stack, 1)
    stack.save(label("Save"))
    stack.wait(3600, tick=3600)
    assert [line for line in stack.logs() if "OldestOpenSeconds" in line] == []


def test_a_preview_obeys_its_own_services_budget(stack):
    stack.deploy({**SETTINGS, "budget": {"services": {"shop": ONE}}})
    spend(stack, 1)

    def preview(service):
        body = label("Save", service=service)
        return stack.api.call("POST", "/preview/{type}", body=body, type="label")

    assert refusal(preview, "shop") == (429, "budget")
    assert preview("blog")["status"] == "done"


def test_a_shared_call_is_divided_by_the_length_of_each_services_text(stack):
    stack.bulk(
        [label("Open door. " * 9, "1", service="shop"), label("Shut gate. ", "2", service="blog")]
    )
    stack.drain()
    blog, shop = stack.api.get_usage().rows
    assert (blog.service, shop.service) == ("blog", "shop")
    assert blog.calls + shop.calls == stack.model.calls() == 1
    assert blog.input_tokens + shop.input_tokens == stack.model.requests[0].estimate_input()
    assert shop.input_tokens / blog.input_tokens == pytest.approx(9, rel=0.1)


def test_a_record_whose_call_was_shared_with_a_spent_budget_goes_on_alone(stack):
    stack.deploy({**SETTINGS, "budget": {"services": {"shop": ONE}}})
    stack.bulk(label(f"Open the {name}", name, service=name) for name in ("shop", "blog"))
    recall = stack.services.memory.recall
    stack.services.memory.recall = lambda keys: spend(stack, 1) or recall(keys)
    stack.wait(60)
    assert pending(stack) == ["label/shop"]
    assert [work.attempts for work in stack.stored(id="shop").work.values()] == [0]
    assert ["shop" in request.messages[0].text for request in stack.model.requests] == [False]


@given(st.integers(0, 10**20), st.lists(st.integers(1, 10**6), min_size=1, max_size=20))
def test_the_parts_of_a_count_add_up_and_each_is_within_one_of_its_share(count, weights):
    parts = [part["input"] for part in split({"input": count}, weights)]
    assert sum(parts) == count
    total = sum(weights)
    assert all(abs(n * total - count * w) <= total for n, w in zip(parts, weights, strict=True))


def test_usage_that_names_no_service_is_still_shown_and_counted(stack):
    stack.deploy(with_type("label", budget=ONE))
    day = day_of(stack.clock.moment)
    account = json.dumps([day, "label", "translate", "model-a"], separators=",:")
    stack.local.emulator.client("dynamodb").put_item(
        TableName=stack.local.template.name("UsageTable"),
        Item=to_item(shard=f"{day[:4]}#3", account=account, calls=1, input=600_000, last_x=1),
    )
    spend(stack, 0.4)
    report = stack.api.get_usage()
    assert [(row.service, row.cost_usd) for row in report.rows] == [(None, 0.6), ("shop", 0.4)]
    assert report.paused == "the daily budget of $1 for type label is spent"


def test_a_live_record_costs_one_ledger_write_and_budgets_are_read_once(stack):
    stack.deploy({**with_type("label", budget=ONE), "budget": {"services": {"shop": ONE}}})
    stack.fill(label("Save", service="shop"))
    stack.aws_calls.clear()
    stack.save(label("Open", "2", service="shop"))
    between, stack.services.meter.ledger.between = stack.services.meter.ledger.between, None
    stack.step()
    stack.services.meter.ledger.between = between
    assert (pending(stack), stack.aws_calls.count("UpdateItem")) == ([], 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"budget": {"monthly_usd": 9, "services": {"shop": ONE}}},
        {"budget": {"monthly_usd": 9}, "services": {"shop": ONE}},
        {"budget": {"monthly_usd": 9}, "services": {"shop": {"budget": ONE}}},
    ],
)
def test_services_may_stand_in_the_budget_or_beside_it(settings):
    assert limits_of(checked({**SETTINGS, **settings})) == [
        Limit(Scope(), "monthly", 9),
        Limit(Scope(service="shop"), "daily", 1),
    ]


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"budget": {"services": {"shop": ONE}}, "services": {"shop": ONE}}, "services"),
        ({"budget": {"services": {"shop": {"daily": 1}}}}, "budget.services.shop.daily"),
        ({"budget": {**ONE, "live_share": 1}}, "budget.live_share"),
        (with_type("label", budget=ONE, model="unknown"), "budget"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(settings, key):
    with pytest.raises(BadConfig) as caught:
        checked({**SETTINGS, **settings})
    assert caught.value.key == key


def test_a_type_outside_every_budget_needs_no_price():
    settings = with_type("label", budget=ONE)
    settings["types"]["job"] = {**settings["types"]["job"], "model": "unknown"}
    assert len(limits_of(checked(settings))) == 1


@pytest.mark.parametrize(
    ("period", "usd", "spent", "days"),
    [("daily", 3, 5, 0), ("daily", 4, 5, 0.75), ("daily", 17, 9, 2.75), ("monthly", 9, 0, 21.75)],
)
def test_work_that_passes_a_budget_waits_for_as_many_renewals_as_it_needs(period, usd, spent, days):
    six_in_the_morning_on_10_january = (9 + 0.25) * DAY
    limit = Limit(Scope(), period, 10)
    assert (
        limit.seconds_to_afford(usd, Spent(spent), six_in_the_morning_on_10_january) == days * DAY
    )


def test_an_estimate_names_each_budget_that_applies_and_what_is_left_of_it(stack):
    stack.deploy({**SETTINGS, "budget": {"daily_usd": 10, "services": {"shop": ONE, "app": ONE}}})
    spend(stack, 0.5)
    lines = [job(name, title=f"Baker {name}", save={"service": name}) for name in ("shop", "blog")]
    estimate = stack.bulk(lines, dry_run="true")["estimate"]
    assert [tuple(each.values()) for each in estimate["budgets"]] == [
        ("the daily budget of $10", pytest.approx(estimate["cost_usd"]), 7.5),
        (
            "the daily budget of $1 for service shop",
            pytest.approx(estimate["cost_usd"] / 2, rel=0.05),
            pytest.approx(0.3),
        ),
    ]


@pytest.mark.parametrize(("model", "caches"), [("haiku-5-5", True), ("haiku-4-5", False)])
def test_an_estimate_allows_for_the_prompt_cache_where_the_model_has_one(stack, model, caches):
    model, instructions = f"claude-{model}", "Read the whole text before you answer. " * 150
    settings = with_type("job", translate=None, extract={"instructions": instructions[:3900]})
    stack.deploy({**settings, "model": model, "prices": {model: {"input": 1, "output": 0}}})
    lines = [job(str(id), title=f"Baker {id}") for id in range(20)]
    estimate = stack.bulk(lines, dry_run="true")["estimate"]
    share = estimate["cost_usd"] * 10**6 / estimate["input_tokens"]
    assert 0.15 < share < 0.25 if caches else share == pytest.approx(1)
