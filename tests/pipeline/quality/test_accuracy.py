import json

import pytest

from glossline.checks.proofreading import DOUBT_CODE
from glossline.pipeline.operations.accuracy import interval, more_audits
from tests.support.auditing import RIGHT, WRONG, Forms, form, simulated_audit, with_accuracy
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import job, label, refusal

OBJECTION = {"code": DOUBT_CODE, "message": "A proofreader objects: it is the gross."}


@pytest.mark.parametrize(
    ("right", "audited", "expected"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1)), (0, 0, (0, 1))],
)
def test_the_interval_is_wilsons(right, audited, expected):
    assert interval(right, audited) == pytest.approx(expected, abs=1e-4)


def test_the_further_audits_are_about_enough_for_the_margin():
    assert more_audits(0, 0, 0.05) == 381
    assert more_audits(900, 1000, 0.05) == 0
    total = 100 + more_audits(90, 100, 0.02)
    low, high = interval(0.9 * total, total)
    assert 0.018 < (high - low) / 2 <= 0.02


def test_audits_are_counted_by_field_week_configuration_and_doubt():
    later = {"at": "2027-01-18T00:00:00+00:00", "config": "c2-7b04"}
    forms = Forms(
        [
            form(0, [RIGHT], at=None, config=None),
            form(1, [RIGHT, RIGHT]),
            form(2, [RIGHT], doubts=[DOUBT]),
            form(3, [WRONG], doubts=[DOUBT, OBJECTION], **later),
            form(4, [WRONG], **later | {"config": "c2"}),
        ]
    )
    forms.api.audit("form", 10)
    forms.judge(forms.queue())
    report = forms.api.quality("form")
    first, second, third, *_ = report.lines
    assert [(line.audited, line.right) for line in (first, second, third)] == [
        (5, 3),
        (1, 1),
        (0, 0),
    ]
    assert [(week.week, week.audited, week.right) for week in first.weeks] == [
        (None, 1, 1),
        ("2027-01-11", 2, 2),
        ("2027-01-18", 2, 0),
    ]
    assert [(each.config, each.right) for each in first.configs] == [
        (None, 1),
        ("c1", 2),
        ("c2", 0),
    ]
    assert {name: (each.audited, each.wrong) for name, each in report.total.doubts} == {
        "doubted": (2, 1),
        "by_checks": (2, 1),
        "by_second_reading": (1, 1),
        "undoubted": (4, 1),
    }


def test_an_auditor_is_told_of_no_doubt_before_or_after_deciding():
    forms = Forms([form(1, [RIGHT], doubts=[OBJECTION], reason="It is the gross.", candidate=555)])
    forms.api.audit("form", 1)
    [cell] = forms.queue()
    [outcome] = forms.judge([cell])
    shown = json.dumps([cell.as_json(), outcome.as_json()])
    assert [word for word in ("gross", "doubt", '"candidate": 555') if word in shown] == []
    assert "gross" in json.dumps(forms.api.review_queue("form").as_json())
    assert refusal(forms.api.review_queue, "form", audit=True, doubted=True) == (400, "invalid")


def test_a_value_that_the_caller_replaced_counts_as_wrong(stack):
    stack.fill(label("Basket"))
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    assert stack.api.audit("label", 5, language="de") == 1
    assert stack.api.quality("label").total.wrong == 1


def test_the_counts_outlive_a_delete_and_hold_nothing_of_the_record(stack):
    stack.fill(job("secret-id", title="Secret title"))
    assert stack.api.audit("job", 100) == 5
    queue = stack.api.review_cells("job", "*", audit=True)
    stack.api.review("job", [cell.decision("approve") for cell in queue])
    stack.delete("job", "secret-id")
    stack.drain()
    assert stack.api.quality("job").total.right == 5
    assert "secret" not in str(stack.services.audits.judged("job")).lower()


def test_doubted_repaired_and_failed_values_are_counted_for_their_type(stack, monkeypatch):
    counts = []

    def count(metric, amount=1, **dimensions):
        counts.extend([(metric, dimensions.get("type"))] * int(amount))

    def without_placeholder(request, answer):
        answer.json["rows"][0][1] = "Hallo"

    monkeypatch.setattr(stack.services.telemetry, "count", count)
    stack.model.next(without_placeholder)
    stack.api.preview(label("A preview counts nowhere, {name}"))
    stack.model.next(without_placeholder)
    stack.fill(label("Hello {name}", "repaired"))
    stack.model.next(without_placeholder, without_placeholder)
    stack.fill(label("Goodbye {name}", "failed"))
    add_notes(stack, "text", "fr", id="failed", doubts=[DOUBT])
    stack.step()
    names = ("ValuesFinished", "ValuesDoubted", "ValuesRepaired", "ValuesFailed")
    assert [counts.count((name, "label")) for name in names] == [5, 1, 1, 1]
    assert [counts.count((name, None)) for name in ("AllValues", "SuspectValues")] == [5, 3]


def test_editors_who_fix_wrong_values_do_not_sway_an_unfinished_audit():
    forms = with_accuracy(0.7)
    totals = [simulated_audit(forms, seed) for seed in range(20)]
    share = sum(total.right for total in totals) / sum(total.audited for total in totals)
    assert share == pytest.approx(0.7, abs=0.03)
