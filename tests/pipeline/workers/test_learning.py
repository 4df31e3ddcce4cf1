"""`learn: true`: what the model is shown of other records, and what it may not take from them."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.config.extraction import ExtractConfig
from glossline.errors import BadConfig
from glossline.extraction import lessons
from glossline.extraction.classifying.requests import CORRECTED
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import Corrected, Subject
from glossline.local.configuration import checked
from glossline.text.tokens import estimate_tokens
from glossline_cli.compare.trials import Trial, case_of, run_trials
from tests.support.stack import SETTINGS
from tests.support.taxonomies import product, question_of, shop
from tests.uploads.invoices import INVOICE, invoice, pdf

TEXT = {"type": "string"}
SCHEMA = {"properties": {"total": {"type": "number"}, "seller": TEXT, "summary": TEXT}}


def settings(trusted=True, services=None, **extract):
    section = {"from": ["text"], "schema": SCHEMA, "learn": True, **extract}
    types = {"bill": {"trusted": trusted, "extract": section}}
    return {**SETTINGS, "types": types, "services": services or {}}


def bill(id, net=1000, gross=1190, seller="Acme", **more):
    text = f"Seller: {seller}\nTotal: {gross}\nBefore tax: {net}"
    return {"type": "bill", "id": id, "fields": {"text": text}, **more}


def correct(stack, id, value, field="total"):
    stack.correct(field, None, value, type="bill", id=id)
    stack.drain()


def lessons_in(request):
    lines = request.messages[0].text.splitlines()
    return [json.loads(line) for line in lines if line.startswith('{"text"')]


def shown_for(stack, body):
    stack.model.requests.clear()
    stack.fill(body)
    return lessons_in(stack.model.requests[0])


def answering(**values):
    return lambda request, answer: replace(answer, json={**answer.json, **values})


@pytest.fixture
def taught(stack):
    stack.deploy(settings())
    stack.fill(bill("1"))
    correct(stack, "1", 1000)
    return stack


def test_a_correction_is_shown_with_its_text_and_the_value_that_it_replaced(taught):
    assert shown_for(taught, bill("2", 500, 595)) == [
        {"text": bill("1")["fields"]["text"], "wrong": {"total": 1190}, "right": {"total": 1000}}
    ]


def test_only_a_trusted_type_may_learn():
    with pytest.raises(BadConfig, match="needs `trusted: true`"):
        checked(settings(trusted=False))


def test_nothing_is_shown_until_it_is_asked_for_and_then_earlier_corrections_are(stack):
    stack.deploy(settings(learn=False))
    stack.fill(bill("1"))
    correct(stack, "1", 1000)
    assert shown_for(stack, bill("2", 500, 595)) == []
    stack.deploy(settings())
    assert len(shown_for(stack, bill("3", 600, 714))) == 1


def test_reannounce_finds_the_corrections_of_a_type_that_was_not_trusted(stack):
    stack.deploy(settings(trusted=False, learn=False))
    stack.fill(bill("1"))
    correct(stack, "1", 1000)
    stack.deploy(settings())
    assert shown_for(stack, bill("2", 500, 595)) == []
    stack.api.call("POST", "/reannounce", body={"type": "bill"})
    assert len(shown_for(stack, bill("3", 600, 714))) == 1


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda stack: stack.release("total", None, type="bill"),
        lambda stack: stack.delete("bill"),
        lambda stack: stack.fill(bill("1", 2000, 2380)),
    ],
    ids=["released", "deleted", "stale"],
)
def test_a_correction_that_no_longer_holds_is_not_shown(taught, withdraw):
    withdraw(taught)
    assert shown_for(taught, bill("2", 500, 595)) == []


def test_a_record_is_not_shown_to_itself(taught):
    taught.model.requests.clear()
    taught.api.call("POST", "/reprocess", body={"type": "bill"})
    taught.drain()
    assert list(map(lessons_in, taught.model.requests)) == [[]]


def test_prose_is_left_out(taught):
    correct(taught, "1", "A bill for some tools.", field="summary")
    [lesson] = shown_for(taught, bill("2", 500, 595))
    assert lesson["right"] == {"total": 1000}


def test_the_most_similar_records_come_first_among_many(stack):
    stack.deploy(settings())
    letters = "bcdfghjklmnpqrstvwxz"
    sellers = [f"{letter}aro {letter}ilu {letter}emo" for letter in letters]
    stack.fill(*(bill(str(number), seller=seller) for number, seller in enumerate(sellers)))
    for number in range(len(sellers)):
        stack.correct("total", None, 1000, type="bill", id=str(number))
    stack.drain()
    for number in (0, 7, 19):
        shown = shown_for(stack, bill(f"new-{number}", 500, 595, seller=sellers[number]))
        assert len(shown) == lessons.MOST_LESSONS
        assert sellers[number] in shown[0]["text"]


def test_a_value_copied_from_a_lesson_is_refused_even_with_a_quote(taught):
    def copying(request, answer):
        quotes = {"quotes": {"total": "Before tax: 500"}} if request.repair else {}
        return replace(answer, json={**answer.json, "total": 1000, **quotes})

    taught.model.always = copying
    taught.fill(bill("2", 500, 595))
    assert taught.record("bill", "2")["status"] == "failed"
    assert "quotes" not in taught.model.requests[-1].schema["properties"]


@pytest.mark.parametrize("copy", ["Northwind Traders", "NORTHWIND TRADERS", "Northwind"])
def test_a_name_copied_from_a_lessons_text_is_refused(stack, copy):
    stack.deploy(settings())
    stack.fill(bill("1", seller="Northwind Traders"))
    correct(stack, "1", 1000)
    stack.model.always = answering(seller=copy)
    stack.fill(bill("2", 500, 595))
    assert stack.record("bill", "2")["status"] == "failed"


def test_a_name_that_only_an_editor_typed_is_refused_in_another_record(taught):
    correct(taught, "1", "Northwind Traders", field="seller")
    taught.model.always = answering(seller="Northwind Traders")
    taught.fill(bill("2", 500, 595))
    assert taught.record("bill", "2")["status"] == "failed"


def test_a_name_that_no_lesson_has_is_only_doubted(taught):
    taught.model.always = answering(seller="Northwind Traders")
    taught.fill(bill("2", 500, 595))
    assert taught.record("bill", "2")["provenance"]["seller"]["doubts"]


def test_a_lessons_value_is_stored_if_the_text_has_it_too(taught):
    taught.model.always = answering(total=1000)
    taught.fill(bill("2", 1000, 1070))
    assert taught.record("bill", "2")["fields"]["total"] == 1000


def test_the_second_reading_sees_the_lessons(stack):
    stack.deploy(settings(proofread=1))
    stack.fill(bill("1"))
    correct(stack, "1", 1000)
    stack.fill(bill("2", 500, 595))
    reading = stack.model.requests[-1]
    assert reading.purpose == "extract.proofread"
    assert "Before tax: 1000" in reading.system + reading.messages[0].text


def test_a_bound_service_learns_only_from_its_own_records(stack):
    stack.deploy(settings())
    stack.fill(bill("1", service="shop"))
    correct(stack, "1", 1000)
    stack.deploy(settings(services={"shop": {"sources": ["shop"]}, "hr": {}}))
    stack.model.requests.clear()
    stack.submit(bill("2", 500, 595, service="hr"))
    stack.drain()
    assert list(map(lessons_in, stack.model.requests)) == [[]]


def test_a_file_is_shown_by_its_text(stack):
    learning = {**INVOICE, "trusted": True, "extract": {**INVOICE["extract"], "learn": True}}
    stack.deploy({**SETTINGS, "types": {"invoice": learning}})
    stack.fill(invoice(stack.api.upload(pdf("Acme Tools Ltd"))))
    stack.correct("supplier", None, "Acme Tools", type="invoice")
    stack.drain()
    [lesson] = shown_for(stack, invoice(stack.api.upload(pdf("Bolt Works Ltd")), id="2"))
    assert "Supplier: Acme Tools Ltd" in lesson["text"]


def test_a_walk_is_shown_corrected_categories_by_their_paths(stack):
    learning = shop(learn=True)
    learning["types"]["product"]["trusted"] = True
    stack.deploy(learning)
    stack.fill(product())
    stack.correct("category", None, "4", type="product")
    stack.drain()
    stack.model.requests.clear()
    stack.fill(product("2", title="Steel desk lamp"))
    [lesson] = question_of(stack.model.requests[0])[CORRECTED]
    assert lesson["category"] == "Home > Lighting > Light Bulbs"
    assert lesson["record"]["title"] == "Brass desk lamp"


def test_a_comparison_shows_each_record_the_corrections_of_the_others(taught):
    taught.fill(bill("2", 500, 595))
    correct(taught, "2", 500)
    taught.model.requests.clear()
    cases = [case_of(taught.services, taught.record("bill", id)) for id in "12"]
    run_trials(cases, [Trial("A", taught.services, taught.services.config)], lambda done: None)
    shown = {
        "Total: 595" in request.messages[0].text.rpartition("field=")[2]: lessons_in(request)
        for request in taught.model.requests
    }
    assert [lesson["right"] for lesson in shown[True]] == [{"total": 1000}]
    assert [lesson["right"] for lesson in shown[False]] == [{"total": 500}]


class Asked(Exception):
    pass


@given(st.lists(st.tuples(st.text(min_size=1), st.integers(1, 3000), st.integers()), max_size=8))
def test_lessons_stay_within_their_tokens_and_on_their_own_lines(records):
    def ask(request):
        raise Asked(request.messages[0].text)

    corrected = [
        Corrected({"text": f"{text * times} {total}"}, "en", {"total": total}, {})
        for text, times, total in records
    ]
    config = ExtractConfig.model_validate({"from": ["text"], "schema": SCHEMA})
    with pytest.raises(Asked) as asked:
        Extractor(config, {}).extract(Subject({"text": "Hi"}, "en", {}, corrected=corrected), ask)
    shown = asked.value.args[0].split("\n")[:-3]
    assert len(shown) <= 1 + lessons.MOST_LESSONS
    assert sum(map(estimate_tokens, shown)) <= lessons.MOST_TOKENS
    assert all(json.loads(line)["right"] for line in shown[1:])
