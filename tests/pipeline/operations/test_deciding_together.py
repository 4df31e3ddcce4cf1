"""Many decisions about one record cost as few calls as one does."""

import pytest

from tests.support.stack import SETTINGS

STEPS = ("Open the lid", "Fill the tank", "Close the valve", "Press the button")
GERMAN = ("Deckel öffnen", "Tank füllen", "Ventil schließen", "Knopf drücken")


def guide(id):
    return {"type": "guide", "id": id, "fields": {"steps": list(STEPS)}}


@pytest.fixture
def guides(stack):
    settings = {"trusted": True, "translate": {"fields": ["steps[]"], "languages": ["de"]}}
    stack.deploy({**SETTINGS, "types": {"guide": settings}})
    stack.fill(guide("1"))
    return stack


def decide(stack, action, count):
    """The AWS calls of one request about the first steps."""
    cells = sorted(stack.api.review_cells("guide", "de", ids=["1"]), key=lambda cell: cell.field)
    decisions = [
        cell.decision(action) | ({"value": text} if action == "correct" else {})
        for cell, text in zip(cells[:count], GERMAN, strict=False)
    ]
    stack.aws_calls.clear()
    assert [outcome.status for outcome in stack.api.review("guide", decisions)] == [200] * count
    return len(stack.aws_calls)


def german(stack, id):
    return tuple(step["de"] for step in stack.texts("steps", "guide", id))


def test_more_corrections_and_releases_make_no_more_calls(guides):
    few, many = ([decide(guides, action, n) for action in ("correct", "release")] for n in (1, 4))
    assert many == few


def test_each_correction_is_shared_until_it_is_released(guides):
    first = german(guides, "1")
    decide(guides, "correct", 4)
    guides.fill(guide("2"))
    assert german(guides, "2") == GERMAN
    decide(guides, "release", 2)
    guides.drain()
    assert german(guides, "2") == first[:2] + GERMAN[2:]


def test_a_name_means_the_leaf_that_is_there_now(guides):
    record = guides.stored("guide")
    first, second = record.named("steps[0]"), record.named("steps[1]")
    moved = record.updated(leaves={first: record.leaves[second], second: record.leaves[first]})
    assert moved.named("steps[0]") == second
