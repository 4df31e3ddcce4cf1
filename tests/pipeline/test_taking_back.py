"""Nothing that followed from a person's value, or from a deleted record, outlasts it."""

from dataclasses import replace

import pytest

from tests.support.stack import job, label, with_type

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


def test_a_delete_reaches_copies_that_were_made_while_the_type_was_trusted(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Henkelkorb")
    stack.fill(label("Basket", id="2"))
    assert stack.texts(id="2")["de"] == "Henkelkorb"
    stack.deploy(with_type("label", trusted=False))
    stack.delete()
    stack.drain()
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
    ],
    ids=["blanked", "saved anew"],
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
