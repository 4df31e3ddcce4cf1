"""A decision is about what was shown, and the history can take it back."""

from dataclasses import replace

import pytest

from glossline import limits
from tests.support.nested import dish, settings
from tests.support.stack import job, label, refusal


def cell(stack, field="text", language="de", type="label"):
    [found] = stack.api.review_queue(type, language, field=field).cells
    return found


def decide(stack, shown, action, editor="Ana", type="label", **more):
    [outcome] = stack.api.review(type, [shown.decision(action, **more)], editor=editor)
    return outcome


def correct(stack, value, editor="Ana"):
    return decide(stack, cell(stack), "correct", editor, value=value)


def undo(stack, outcome, editor="Ana", type="label"):
    return decide(stack, outcome.cell, "undo", editor, type, change=outcome.change)


def values(stack, field="text"):
    return [past.value for past in stack.api.history("label", "1", field, language="de")]


def state(stack, type="label"):
    return {key: value for key, value in stack.record(type).items() if key != "version"}


def test_an_approval_meets_the_checks_of_a_correction(stack):
    stack.fill(label("Hello {name}"))
    correct(stack, "Hallo {name}")
    stack.fill(label("Hello {user}"))
    outcome = decide(stack, cell(stack), "approve")
    assert (outcome.status, outcome.error.code) == (422, "invalid_value")
    assert refusal(stack.api.approve, "label", "1", "text", language="de")[0] == 422
    assert stack.record()["provenance"]["text"]["de"]["stale"]


def test_a_decision_follows_its_item_and_is_refused_once_that_is_rewritten(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Slice", "Boil"]))
    shown = cell(stack, "steps[0]")
    stack.fill(dish(steps=["Boil", "Slice"]))
    outcome = decide(stack, shown, "correct", value="Schneiden")
    assert (outcome.cell.field, stack.texts("steps")[1]["de"]) == ("steps[1]", "Schneiden")
    stack.fill(dish(steps=["Boil", "Slice thinly"]))
    assert decide(stack, outcome.cell, "correct", value="Hacken").error.code == "no_such_cell"


def test_a_refusal_says_what_changed_and_gives_the_cell_as_it_is(stack):
    stack.fill(label("Basket"))
    shown = cell(stack)
    correct(stack, "Korb", "Ben")
    late = decide(stack, shown, "correct", value="Tasche")
    assert (late.status, late.cell.value) == (409, "Korb")
    assert "value" in late.error.message
    stack.fill(label("Cart"))
    assert "source" in decide(stack, late.cell, "correct", value="Korb").error.message


def test_the_history_has_the_last_ten_values_with_who_and_when(stack):
    stack.fill(label("Basket"))
    for letter in "abcdefghijkl":
        correct(stack, f"Korb {letter}")
    stack.release("text", "de")
    history = stack.api.history("label", "1", "text", language="de")
    assert [past.value for past in history] == [f"Korb {letter}" for letter in "lkjihgfedc"]
    assert all(past.by.startswith("Ana") and past.at and not past.current for past in history)


def test_the_history_is_bounded_in_bytes_but_keeps_what_was_just_replaced(stack, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_BYTES", 5)
    stack.fill(label("Basket"))
    for text in ("Korb", "Tasche", "Beutel"):
        correct(stack, text)
    assert values(stack) == ["Beutel", "Tasche"]


def test_a_purge_and_a_delete_leave_no_earlier_value(stack):
    stack.fill(label("Basket"))
    correct(stack, "Geheimer Korb")
    last = correct(stack, "Korb")
    assert stack.api.purge_history("label", "1") == 1
    assert values(stack) == ["Korb"]
    assert "Geheim" not in repr(stack.stored())
    assert undo(stack, last).error.code == "cannot_undo"
    assert undo(stack, correct(stack, "Tasche")).cell.value == "Korb"
    stack.delete()
    stack.drain()
    assert "Tasche" not in stack.everything_stored()


@pytest.mark.parametrize("action", ["correct", "release", "approve"])
def test_undo_restores_a_colleagues_stale_correction_exactly(stack, action):
    stack.fill(label("Basket"))
    correct(stack, "Korb", "Ben")
    stack.fill(label("Cart"))
    before = state(stack)
    outcome = decide(
        stack, cell(stack), action, **{"value": "Wagen"} if action == "correct" else {}
    )
    stack.drain()
    assert state(stack) != before
    assert undo(stack, outcome).status == 200
    stack.drain()
    assert state(stack) == before
    assert (stack.patch()[-1]["value"], stack.patch()[-1]["stale"]) == ("Korb", True)


def test_several_changes_are_undone_newest_first_and_lose_no_text(stack):
    stack.fill(label("Basket"))
    decide(stack, cell(stack), "approve", "Ben")
    before = state(stack)
    first, second = correct(stack, "Korb"), correct(stack, "Tasche")
    assert undo(stack, first).error.code == "cannot_undo"
    assert [undo(stack, outcome).status for outcome in (second, first, first)] == [200, 200, 409]
    assert state(stack) == before
    assert values(stack) == ["Tasche", "Korb"]


def test_undo_reverses_only_ones_own_change(stack):
    stack.fill(label("Basket"))
    shown = cell(stack)
    mine = correct(stack, "Korb")
    same = decide(stack, shown, "correct", "Ben", value="Korb")
    assert (same.status, same.change) == (200, None)
    assert "Ana" in undo(stack, mine, "Ben").error.message
    correct(stack, "Tasche", "Ben")
    assert "Ben" in undo(stack, mine).error.message
    assert stack.texts()["de"] == "Tasche"


def test_undo_is_refused_under_another_source(stack):
    stack.fill(label("Basket"))
    outcome = correct(stack, "Korb")
    stack.fill(label("Cart"))
    assert "source" in undo(stack, outcome).error.message


def test_correcting_the_wrong_field_finishes_a_failed_row_and_undo_fails_it_again(stack):
    stack.model.always = lambda _, answer: replace(answer, json={**answer.json, "seniority": "top"})
    stack.fill(job(title=None))
    before = state(stack, "job")
    assert before["status"] == "failed"

    def fix():
        return decide(
            stack, cell(stack, "seniority", None, "job"), "correct", type="job", value="mid"
        )

    undo(stack, fix(), type="job")
    assert state(stack, "job") == before
    fix()
    stack.drain()
    record = stack.record("job")
    assert (record["status"], record["fields"]["skills"]) == ("done", ["sourdough"])
    assert stack.failures() == []


def set_aside_title(stack):
    stack.deploy(settings())
    stack.fill(dish(title="Soup"))
    stack.correct("title", "de", "Suppe")
    stack.fill(dish(steps=[]))


def test_a_set_aside_correction_that_is_released_by_its_field_can_be_brought_back(stack):
    set_aside_title(stack)
    stack.api.purge_history("label", "1")
    before = state(stack)
    title = {"id": "1", "field": "title", "language": "de", "version": stack.record()["version"]}
    [released] = stack.api.review("label", [{**title, "action": "release"}])
    assert ("set_aside" in stack.record(), values(stack, "title")) == (False, ["Suppe"])
    stack.api.review("label", [{**title, "action": "undo", "change": released.change}])
    assert state(stack) == before


def test_a_correction_that_is_discarded_for_good_leaves_the_history_too(stack):
    set_aside_title(stack)
    stack.api.release_set_aside("label", "1", stack.record()["set_aside"][0]["id"])
    assert "Suppe" not in repr(stack.stored())
