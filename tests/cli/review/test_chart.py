from datetime import date

import pytest

from glossline.contracts.replies import UsageRow
from glossline_cli.review.chart import chart, totals

TODAY = date(2027, 3, 31)


def row(day, task, cost, calls=1, model="a"):
    facts = {"type": "job", "task": task, "model": model, "calls": calls, "cost_usd": cost}
    return UsageRow.model_construct(day=f"2027-03-{day:02}", **facts)


def test_a_days_tasks_are_stacked_to_scale():
    rows = [row(1, "translate", 1.0), row(31, "translate", 1.0), row(31, "extract", 2.0)]

    drawn = chart(rows, TODAY)

    assert drawn.levels == {0: "$4", 50: "$2", 100: "$0"}
    assert [(bar.y, bar.height) for bar in drawn.bars] == [(75, 25), (75, 25), (25, 50)]
    assert (drawn.bars[0].x, drawn.bars[-1].x + drawn.step) == (0, pytest.approx(100))


@pytest.mark.parametrize("cost", [0.000001, 0.001, 0.07, 0.1, 0.3, 1, 9.99, 10, 12345.6])
def test_the_tallest_bar_fits(cost):
    [bar] = chart([row(5, "extract", cost)], TODAY).bars

    assert 49 < bar.height <= 100


def test_calls_are_drawn_where_nothing_has_a_cost():
    drawn = chart([row(5, "extract", None, calls=7), row(6, "extract", 0.0)], TODAY)

    assert drawn.bars[0].title == "2027-03-05, extract: 7 calls"
    assert drawn.levels[0] == "8"


def test_an_unknown_price_is_not_totalled_as_free():
    rows = [row(1, "extract", 1.5), row(2, "extract", 1.0), row(1, "extract", None, model="b")]

    assert [(sums["calls"], sums["cost_usd"]) for sums in totals(rows).values()] == [
        (2, 2.5),
        (1, None),
    ]
