"""Nothing that followed from a person's value, or from a deleted record, outlasts it."""

from dataclasses import replace

import pytest

from tests.support.stack import job, label, refusal, with_type

SALARIES = {
    "type": "object",
    "properties": {"salary_min": {"type": "number"}, "salary_max": {"type": "number"}},
}
TEXT = "From 6000 to 8000."


def test_a_copy_is_redone_although_another_language_has_the_same_correction(stack):
    stack.fill(label("Basket"))
    for language in ("de", "fr"):
        stack.correct("text", language, "Caddy")
    stack.fill(label("Basket", id="2"))
    stack.release("text", "de")
    stack.drain()
    assert stack.texts(id="2") == stack.texts()
    assert stack.texts(id="2")["de"] != stack.texts(id="2")["fr"] == "Caddy"


@pytest.mark.parametrize("summary", ["Cart", "Trolley"], ids=["current", "stale"])
def test_a_stale_correction_is_released_although_another_cell_has_its_words(stack, summary):
    stack.deploy(with_type("job", trusted=True))
    stack.fill(job(title="Basket", summary="Cart"))
    for field in ("title", "summary"):
        stack.correct(field, "de", "Korb", type="job")
    stack.fill(job("2", title="Basket", summary="Cart"))
    assert stack.texts("title", "job", "2")["de"] == "Korb"

    stack.fill(job(title="Hamper", summary=summary))
    stack.release("title", "de", type="job")
    stack.drain()
    stack.fill(job("3", title="Basket", summary="Cart"))
    for id in "23":
        assert stack.texts("title", "job", id)["de"] != "Korb"
        assert stack.texts("summary", "job", id)["de"] == "Korb"


def test_a_delete_reaches_copies_that_were_made_while_the_type_was_trusted(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Henkelkorb")
    stack.fill(label("Basket", id="2"))
    assert stack.texts(id="2")["de"] == "Henkelkorb"
    stack.deploy(with_type("label", trusted=False))
    stack.delete()
    stack.drain()
    assert "Henkelkorb" not in stack.everything_stored()


@pytest.mark.parametrize("without", [label(None), label("Wagen", base_language="de")], ids=str)
def test_a_correction_can_be_released_while_it_has_no_source(stack, without):
    stack.fill(label("Basket"))
    first = stack.texts()
    stack.correct("text", "de", "Henkelkorb")
    stack.fill(without)
    stack.release("text", "de")
    stack.fill(label("Basket"))
    assert stack.texts() == first
    stack.api.purge_history("label", "1")
    assert "Henkelkorb" not in stack.everything_stored()


def contradict(stack, *, gives_way):
    """A caller's minimum is above the text's maximum, which the model withdraws or repeats."""
    extract = {"schema": SALARIES, "checks": ["salary_min <= salary_max"]}
    stack.deploy(with_type("job", extract=extract))

    def answer(request, answer):
        values = {"salary_min": 6000, "salary_max": None if gives_way and request.repair else 8000}
        return replace(answer, json=values) if request.purpose == "extract" else answer

    stack.model.always = answer
    stack.fill(job(description=TEXT, salary_min=10000))
    record = stack.record("job")
    assert record["status"] == ("done" if gives_way else "failed")
    assert record["fields"].get("salary_max") is None


@pytest.mark.parametrize("gives_way", [True, False], ids=["withdrawn", "failed"])
@pytest.mark.parametrize(
    "take_back",
    [
        lambda stack: stack.save(job(description=TEXT)),
        lambda stack: stack.save(job(description=TEXT, salary_min=1000)),
        lambda stack: stack.correct("salary_min", None, 1000, type="job"),
    ],
    ids=["blanked", "saved anew", "corrected"],
)
def test_a_value_that_a_persons_contradicted_returns_when_that_goes(stack, gives_way, take_back):
    contradict(stack, gives_way=gives_way)
    take_back(stack)
    stack.step()
    record = stack.record("job")
    assert (record["status"], record["fields"]["salary_max"]) == ("done", 8000)


@pytest.mark.parametrize(("gives_way", "minimum"), [(True, 11000), (False, 10000)])
def test_a_contradiction_that_stands_is_not_paid_for_again(stack, gives_way, minimum):
    contradict(stack, gives_way=gives_way)
    paid = stack.model.calls("extract")
    stack.fill(job(description=TEXT, salary_min=minimum, note="Edited"))
    assert stack.model.calls("extract") == paid


def test_an_operator_can_give_a_deleted_records_id_to_another_service(stack):
    def reset():
        assert stack.raw("DELETE", "/order/{type}/{id}", type="label", id="1")[0] == 200

    theirs = label("Basket", service="shop")
    stack.fill(label("Basket", service="hr"))
    reset()
    assert refusal(stack.save, theirs) == (409, "other_service")
    stack.delete(service="hr")
    assert refusal(stack.save, theirs) == (409, "other_service")
    reset()
    stack.fill(theirs)
    assert stack.record()["service"] == "shop"
