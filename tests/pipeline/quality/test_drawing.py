from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline import limits
from glossline.text.lookups import shuffled
from tests.support.auditing import RIGHT, Forms, form
from tests.support.stack import label, refusal, with_type


@pytest.mark.parametrize("small_type", [2000, 0])
def test_each_value_has_the_same_chance(small_type, monkeypatch):
    monkeypatch.setattr("glossline.pipeline.operations.audit_draw._SMALL_TYPE_RECORDS", small_type)
    monkeypatch.setattr(limits, "AUDIT_RECORDS", 80)
    # The last 40 ids have eight values each, and so half of all. Editors have fixed a quarter.
    small = [form(f"a{n:03}", [RIGHT], ["n0"] if n % 2 else []) for n in range(320)]
    forms = Forms([*small, *(form(f"z{n}", [RIGHT] * 8) for n in range(40))])
    kinds = Counter()
    for seed in range(60):
        forms.restart(seed)
        assert forms.api.audit("form", 20) == 20
        for audit in forms.services.audits.by_type["form"].values():
            is_fixed = audit.id is None or (audit.id[0] == "a" and int(audit.id[1:]) % 2)
            kinds["fixed" if is_fixed else audit.id[0]] += 1
    shares = {kind: count / 1200 for kind, count in kinds.items()}
    assert shares == pytest.approx({"z": 0.5, "a": 0.25, "fixed": 0.25}, abs=0.045)


def test_a_draw_reads_a_bounded_part_of_a_large_type():
    forms = Forms(form(n, [RIGHT]) for n in range(3000))
    read, get = [], forms.records.get
    forms.records.get = lambda key: read.append(key) or get(key)
    assert forms.api.audit("form", 50) == 50
    assert len(read) == limits.AUDIT_RECORDS + 50
    read.clear()
    forms.api.quality("form")
    assert len(read) <= 10


def test_a_draw_from_slow_records_stops_in_time_with_what_it_has():
    forms = Forms(form(n, [RIGHT]) for n in range(100))
    get = forms.records.get
    forms.records.get_many = lambda keys: (forms.services.runtime.sleep(1) or get(k) for k in keys)
    assert 10 < forms.api.audit("form", 50) < 20


def test_no_value_is_drawn_twice_and_a_field_can_be_chosen():
    forms = Forms(form(n, [RIGHT] * 2) for n in range(5))
    assert forms.api.audit("form", 3, field="n1") == 3
    assert {cell.field for cell in forms.queue()} == {"n1"}
    forms.judge(forms.queue()[:1])
    assert [forms.api.audit("form", 100) for _ in range(2)] == [7, 0]
    assert refusal(forms.api.audit, "form", 3, field="text") == (400, "invalid")
    assert refusal(forms.api.audit, "form", 0) == (400, "invalid")


def test_the_queue_comes_in_pages_that_lose_and_repeat_nothing():
    forms = Forms(form(n, [RIGHT] * 3) for n in range(20))
    forms.api.audit("form", 60)
    for filters in ({}, {"ids": range(20)}):
        cells, cursor = [], None
        while cursor or not cells:
            page = forms.api.review_queue("form", audit=True, limit=7, cursor=cursor, **filters)
            cells, cursor = cells + page.cells, page.cursor
        assert cells == forms.queue()
    assert len(cells) == 60
    assert [cell.id for cell in cells] != sorted(cell.id for cell in cells)


def test_a_page_that_must_pass_many_hidden_records_ends_in_time_and_the_next_goes_on():
    forms = Forms(form(n, [RIGHT]) for n in range(200))
    forms.api.audit("form", 200)
    last, get = forms.queue()[-1], forms.records.get

    def slowly_hiding(keys):
        forms.services.runtime.sleep(5)
        return [get(key) for key in keys if key.id == last.id]

    forms.records.get_many = slowly_hiding
    page = forms.api.review_queue("form", audit=True)
    assert (page.cells, bool(page.cursor), forms.queue()) == ([], True, [last])


def test_a_share_of_new_values_is_drawn_and_the_others_cost_no_call(stack):
    def calls_to_fill(body):
        stack.aws_calls.clear()
        stack.fill(body)
        return Counter(stack.aws_calls)

    stack.fill(label("First", "first"))
    usual = calls_to_fill(label("Second", "second"))
    stack.deploy(with_type("label", audit=1e-9))
    stack.fill(label("Third", "third"))
    assert calls_to_fill(label("Fourth", "fourth")) == usual

    stack.deploy(with_type("label", audit=0.5))
    stack.bulk([label(f"Text {n}", str(n)) for n in range(30)], start_now=True)
    stack.drain()
    assert 18 <= len(list(stack.api.review_cells("label", "*", audit=True))) <= 42


@given(st.integers(0, 50), st.integers())
def test_shuffled_gives_each_number_once(count, seed):
    assert sorted(shuffled(count, Random(seed))) == list(range(count))


def test_what_editors_left_of_a_redone_configuration_is_not_drawn(stack):
    for name in "abcd":
        stack.fill(label(f"Basket {name}", name))
    stack.correct("text", "de", "Korb a", id="a")
    stack.deploy(with_type("label", translate={"tone": {"de": "Friendly."}}))
    for name in "bcd":
        stack.fill(label(f"Basket {name}", name, force_update=True))
    assert stack.api.audit("label", 100, language="de") == 3
    assert stack.api.quality("label").total.audited == 0


def test_corrected_values_of_an_older_configuration_are_drawn_until_it_is_redone(stack):
    for name in "abcd":
        stack.fill(label(f"Basket {name}", name))
    stack.correct("text", "de", "Korb a", id="a")
    stack.deploy(with_type("label", translate={"tone": {"de": "Friendly."}}))
    assert stack.api.audit("label", 100, language="de") == 4


def test_an_unfinished_audit_of_a_redone_configuration_counts_none_of_its_fixes(stack):
    for name in "abcdef":
        stack.fill(label(f"Basket {name}", name))
    stack.api.audit("label", 100, language="de")
    _first, *fixed, _last = stack.api.review_cells("label", "de", audit=True)
    for cell in fixed:
        stack.correct("text", "de", f"Korb {cell.id}", id=cell.id)
    stack.deploy(with_type("label", translate={"tone": {"de": "Friendly."}}))
    for name in "abcdef":
        stack.fill(label(f"Basket {name}", name, force_update=True))
    report = stack.api.quality("label")
    assert (report.total.audited, report.waiting) == (0, 0)
