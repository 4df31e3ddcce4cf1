import json

import pytest

from glossline.checks import proofreading
from glossline.checks.proofreading import Item, is_sampled, proofread
from glossline.config.tasks import Proofread, TaskConfig
from glossline.engines.mock import MockEngine
from glossline.errors import Alert, Park, Retry, Wait
from tests.support.models.translating import reply

ITEMS = [
    Item(1, "Basket", "de", "Korb", "button"),
    Item(2, "Save", "de", "Löschen"),
    Item(3, "Basket", "fr", "Panier", "button"),
]


def reader(is_wrong, requests):
    def ask(request):
        requests.append(request)
        entries = json.loads(request.messages[0].text)["check"]
        named = [id for entry in entries for id, _, value in entry["values"] if is_wrong(value)]
        return reply({"wrong": [{"id": id, "reason": "Means\n'delete'."} for id in named]})

    return ask


def test_one_call_sends_each_source_once_and_doubts_only_what_is_named():
    requests = []
    [report] = proofread("translate.proofread", ITEMS, reader("Löschen".__eq__, requests))
    assert {id: doubt.message for id, doubt in report.doubts.items()} == {
        2: "A proofreader objects: Means 'delete'."
    }
    [request] = requests
    assert request.messages[0].text.count("Basket") == 1
    assert "Basket" not in request.system


def test_a_doubt_about_an_extracted_value_names_its_field():
    items = [Item("rent", "Rent is 900 a month.", "rent", 90)]
    [report] = proofread("extract.proofread", items, reader(bool, []))
    assert report.doubts["rent"].field == "rent"


def test_many_values_are_split_among_calls_and_each_is_read_once():
    items = [Item(n, f"Text {n // 3}", "de", f"Wert {n}") for n in range(300)]
    requests = []
    reports = list(proofread("translate.proofread", items, reader(bool, requests)))
    assert sorted(id for report in reports for id in report.doubts) == list(range(300))
    assert len(requests) == len(proofreading.estimate("translate.proofread", items)) == 3


@pytest.mark.parametrize("answer", [None, [], {"rows": []}, {"wrong": "v1"}, {"wrong": ["v1"]}])
def test_an_answer_of_another_shape_reads_nothing(answer):
    [report] = proofread("translate.proofread", ITEMS, lambda _: reply(answer))
    assert report.failed


def failing(error):
    def ask(_):
        raise error("code", "message")

    return ask


@pytest.mark.parametrize("error", [Park, Retry])
def test_an_error_that_could_fail_a_cell_is_only_reported(error):
    [report] = proofread("translate.proofread", ITEMS, failing(error))
    assert report.failed
    assert not report.doubts


@pytest.mark.parametrize("error", [Wait, Alert])
def test_an_error_that_uses_no_attempt_reaches_the_caller(error):
    with pytest.raises(error):
        list(proofread("translate.proofread", ITEMS, failing(error)))


def test_a_sample_is_chosen_by_content_and_has_its_share():
    def chosen(share):
        return {n for n in range(4000) if is_sampled(Proofread(share=share), ["text", n])}

    assert 150 < len(chosen(0.05)) < 250
    assert chosen(0.05) < chosen(0.5) < chosen(1)
    assert not chosen(0)


@pytest.mark.parametrize("purpose", ["translate.proofread", "extract.proofread"])
def test_the_mock_objects_to_nothing(purpose):
    [report] = proofread(purpose, ITEMS, MockEngine().ask)
    assert not report.failed
    assert not report.doubts


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({}, "auto"),
        ({"proofread": "auto"}, "auto"),
        ({"proofread": {"share": "auto", "model": "model-b"}}, "auto"),
        ({"proofread": {"model": "model-b"}}, 1),
        ({"proofread": 0.05}, 0.05),
        ({"proofread": 0}, None),
        ({"proofread": False}, None),
        ({"proofread": {"share": 0}}, None),
    ],
)
def test_the_setting_is_auto_a_share_or_off_and_survives_the_build(settings, share):
    config = TaskConfig.model_validate(settings)
    built = TaskConfig.model_validate(config.model_dump(mode="json", exclude_unset=True))
    assert (built.proofread and built.proofread.share) == share


@pytest.mark.parametrize("share", ["always", 2, -0.1, {"share": None}])
def test_another_share_is_refused_with_the_choices(share):
    with pytest.raises(ValueError, match="expected auto, or a number"):
        TaskConfig.model_validate({"proofread": share})
