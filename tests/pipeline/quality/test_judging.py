import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.records.record import Key
from glossline.records.saves.erasing import erase
from tests.support.auditing import RIGHT, WRONG, Forms, form


def drawn(values, fixed=()):
    forms = Forms(form(n, [value], ["n0"] if n in fixed else []) for n, value in enumerate(values))
    assert forms.api.audit("form", 100) == len(values)
    return forms


def test_a_decision_on_a_value_that_was_not_drawn_never_counts():
    forms = Forms([form(1, [WRONG]), form(2, [RIGHT])])
    forms.fix([("1", "n0")])
    forms.api.approve("form", "2", "n0")
    assert forms.counts() == (0, 0)


def test_a_mistake_that_was_fixed_before_the_draw_counts_as_one_and_needs_no_auditor():
    forms = drawn([WRONG] * 4 + [RIGHT] * 16, fixed=range(3))
    queue = forms.queue()
    assert (len(queue), forms.counts()) == (17, (0, 0))
    forms.judge(queue)
    assert (forms.counts(), forms.queue(), forms.api.quality("form").waiting) == ((20, 16), [], 0)


def test_values_that_were_all_decided_before_the_draw_count_at_once():
    assert drawn([WRONG, WRONG, RIGHT], fixed=range(3)).counts() == (3, 1)


@pytest.mark.parametrize("by_version", [False, True])
def test_an_editors_fix_counts_only_when_the_auditors_come_to_it(by_version):
    forms = drawn([WRONG] * 10)
    queue = forms.queue()
    forms.fix([(queue[2].id, "n0"), (queue[7].id, "n0")])
    assert (forms.counts(), len(forms.queue())) == ((0, 0), 8)
    forms.judge(queue[:2], by_version=by_version)
    assert forms.counts() == (3, 0)


def test_an_auditor_may_skip_a_value():
    forms = drawn([WRONG] * 10)
    queue = forms.queue()
    forms.fix([(queue[2].id, "n0"), (queue[7].id, "n0")])
    forms.judge([queue[3]])
    assert forms.counts() == (2, 0)


def test_a_fixed_value_that_goes_before_its_turn_is_dropped_like_an_unfixed_one():
    forms = drawn([WRONG] * 4)
    queue = forms.queue()
    forms.fix([(queue[1].id, "n0")])
    for cell in queue[1:3]:
        key = Key("form", cell.id)
        forms.records.items[key] = erase(forms.records.items[key], None, 0)
    assert [cell.id for cell in forms.queue()] == [queue[0].id, queue[3].id]
    forms.judge(forms.queue())
    assert (forms.counts(), forms.api.quality("form").waiting) == ((2, 0), 0)


def test_nothing_waits_once_the_last_undecided_value_has_gone():
    forms = drawn([WRONG] * 3)
    first, *others = forms.queue()
    forms.fix([(cell.id, "n0") for cell in others])
    assert forms.counts() == (0, 0)
    key = Key("form", first.id)
    forms.records.items[key] = erase(forms.records.items[key], None, 0)
    assert (forms.counts(), forms.api.quality("form").waiting) == ((2, 0), 0)


def test_a_dry_run_does_not_count():
    forms = drawn([RIGHT])
    forms.api.review("form", [forms.queue()[0].decision("approve")], dry_run=True)
    assert forms.counts() == (0, 0)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["approve", "unapprove", "correct", "release", "undo"]), max_size=6)
)
def test_a_value_counts_once_by_its_last_decision(actions):
    forms = drawn([RIGHT])
    expected = (0, 0)
    for action in actions:
        [cell] = forms.api.review_cells("form", audit=True, ids=["0"])
        more = {"correct": {"value": 7}, "undo": {"change": getattr(cell.last_change, "change", 0)}}
        [outcome] = forms.api.review("form", [cell.decision(action, **more.get(action, {}))])
        if not outcome.error:
            if_undecided = expected if action == "release" else (0, 0)
            decided = {"approved": (1, 1), "corrected": (1, 0)}
            expected = decided.get(outcome.cell.state, if_undecided)
        assert forms.counts() == expected
        assert len(forms.queue()) == 1 - expected[0]
