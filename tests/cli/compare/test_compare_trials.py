"""What a comparison does about time and trouble. Its figures are tested through the command."""

import pytest

from glossline.errors import Alert, Retry, Wait
from glossline.records.cells import Slot
from glossline_cli.compare.scoring import score
from glossline_cli.compare.trials import Trial, case_of, run_trials
from tests.support.stack import job, label
from tests.support.taxonomies import product, shop


def compared(stack, bodies):
    services = stack.services
    trials = [
        Trial(model, services, services.config.overridden(None, model))
        for model in ("model-a", "model-b")
    ]
    cases = [case_of(services, body) for body in bodies]
    stopped = run_trials(cases, trials, lambda done: None)
    return score(cases, trials), stopped


def taking(stack, seconds):
    return lambda request, answer: stack.clock.sleep(seconds)


def test_throttling_is_waited_out_and_is_no_part_of_the_latency(stack):
    began = stack.clock.moment
    stack.model.next(*[Wait("throttled", "Slow down.", retry_after=30)] * 5, taking(stack, 2))
    comparison, stopped = compared(stack, [label("Basket")])
    first = comparison.models[0]
    assert (stopped, first.calls, first.first_pass_rate) == (None, 1, 1)
    assert first.median_seconds == pytest.approx(2, abs=0.1)
    assert stack.clock.moment - began > 150


def test_a_throttled_repair_still_counts_as_a_repair(stack):
    stack.model.next(lambda _, answer: answer.json.update(rows=[]), Wait("throttled", "Slow down."))
    comparison, _ = compared(stack, [label("Basket")])
    assert [(m.answers, m.repair_rate) for m in comparison.models] == [(2, 1), (2, 0)]


def test_latency_is_the_median_and_the_95th_percentile_of_the_calls(stack):
    stack.clock.map = lambda function, items, **_: list(map(function, items))  # One clock.
    stack.model.next(*(taking(stack, seconds) for seconds in (9, 1, 2)))
    bodies = [label(f"Basket {tag}", id=tag, languages=[tag]) for tag in ("de", "fr", "it")]
    first = compared(stack, bodies)[0].models[0]
    assert (first.median_seconds, first.p95_seconds) == pytest.approx((2, 9), abs=0.1)


def test_a_passing_fault_is_retried(stack):
    stack.model.next(Retry("timeout", "No answer."))
    comparison, _ = compared(stack, [label("Basket")])
    assert [field.agreement for field in comparison.fields] == [1, 1]


def test_cells_that_no_attempt_answered_are_told_apart_from_parked_ones(stack):
    stack.model.next(*[Retry("timeout", "No answer.")] * 3)
    comparison, _ = compared(stack, [label("Basket")])
    assert [(m.unanswered_cells, m.park_rate) for m in comparison.models] == [(2, None), (0, 0)]
    assert [cell.failures for cell in comparison.differences] == [["timeout", None]] * 2


def test_throttling_without_end_is_an_error(stack):
    stack.model.always = Wait("throttled", "Slow down.")
    with pytest.raises(Wait, match="model-a: Slow down"):
        compared(stack, [label("Basket")])


def test_a_wrong_second_model_is_found_before_the_first_has_run_the_whole_sample(stack):
    stack.model.next(taking(stack, 0), Alert("unknown_model", "No such model."))
    with pytest.raises(Alert, match="model-b: No such model"):
        compared(stack, [label(f"Basket {n}", id=str(n)) for n in range(30)])
    assert stack.model.calls() == 2


def test_what_both_finished_is_reported_when_the_run_cannot_go_on(stack):
    stack.model.next(*[taking(stack, 0)] * 3, Alert("billing", "No credit."))
    comparison, stopped = compared(stack, [label(f"Basket {n}", id=str(n)) for n in range(30)])
    assert (comparison.records, stopped) == (10, "model-b: No credit.")
    assert [field.cells for field in comparison.fields] == [10, 10]


def test_only_current_values_of_people_are_references(stack):
    stack.fill(job(title={"en": "Baker", "pl": "Piekarz"}, summary="Early shifts", salary_min=10))
    stack.correct("title", "de", "Bäcker", type="job")
    stack.correct("summary", "de", "Frühschichten", type="job")
    stack.correct("seniority", None, None, type="job")
    stack.fill(job(title={"en": "Baker", "pl": "Piekarz"}, summary="Late shifts", salary_min=10))
    case = case_of(stack.services, stack.record("job"))
    assert case.references == {
        Slot("title", "de"): "Bäcker",
        Slot("title", "pl"): "Piekarz",
        Slot("seniority"): None,
        Slot("salary_min"): 10,
    }
    assert all(cell.is_open and not cell.held for cell in case.record.cells.values() if cell.task)


def test_nothing_is_read_from_memory_or_stored_but_the_tokens(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    record, before = stack.record(), stack.model.calls()
    stack.aws_calls.clear()
    compared(stack, [record])
    assert stack.model.calls() == before + 2
    assert stack.aws_calls == ["UpdateItem"] * 2
    assert stack.record() == record


@pytest.mark.parametrize(
    ("category", "accuracy"), [("3", 1), (3, 1), ("Home > Lighting > Desk Lamps", 1), ("Home", 0)]
)
def test_a_reference_names_its_category_by_id_or_by_path(stack, category, accuracy):
    stack.deploy(shop(schemas=None))
    comparison, _ = compared(stack, [product(category=category)])
    assert [field.accuracy for field in comparison.fields] == [[accuracy, accuracy]]
