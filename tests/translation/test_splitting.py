"""Calls that are cut off or refused. Each case also runs with a wait after every call."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Park
from glossline.ports.engine import StopReason
from glossline.text.values import to_json
from glossline.translation import prompts
from glossline.translation.requests import rows_of
from glossline.translation.units import Rejected, Translated, Unit
from tests.support.models.translating import Model, fake, reply, settle, settle_with_waits

either_way = pytest.mark.parametrize("run", [settle, settle_with_waits])


def labels(count, languages=("de",)):
    return [Unit(f"Gate {n} is open", "en", tag) for n in range(count) for tag in languages]


def failed(results):
    return {unit.text for unit, result in results.items() if isinstance(result, Rejected)}


class Looping(Model):
    """Never finishes the rows of these texts. With `shows`, the cut-off text is passed on."""

    def __init__(self, texts, shows=False, cell=fake):
        super().__init__(cell)
        self.texts, self.shows = texts, shows

    def __call__(self, request):
        answer = super().__call__(request)
        question = self.questions[-1]
        for index, item in enumerate(question.items):
            if item.text in self.texts:
                begun = replace(question, items=question.items[: index + 1])
                written = to_json(prompts.write_answer(begun, self.cell))
                partial = written[:-4] if self.shows else ""
                return reply(None, StopReason.CUT_OFF, partial=partial)
        return answer

    @property
    def multiple(self):
        return sum(request.max_tokens for request in self.requests) / self.requests[0].max_tokens


@either_way
@pytest.mark.parametrize("count", [1, 2, 7, 50])
@pytest.mark.parametrize("languages", [("de",), ("de", "fr", "ko")])
def test_when_every_answer_is_cut_off_max_tokens_add_up_to_ten_first_calls(run, count, languages):
    units = labels(count, languages)
    model = Looping({unit.text for unit in units})
    results = run(units, model)
    assert {result.findings[0].code for result in results.values()} == {"cut_off"}
    assert 1 < model.multiple <= 10


@either_way
@pytest.mark.parametrize("shows", [False, True])
@pytest.mark.parametrize("loops", [{0}, {23}, {49}, {3, 30}, {5, 6, 20, 44}])
def test_texts_that_loop_fail_and_their_neighbours_finish(run, shows, loops):
    units = labels(50)
    model = Looping({units[index].text for index in loops}, shows)
    assert failed(run(units, model)) == model.texts
    assert model.multiple <= 10


@given(st.integers(1, 30), st.sets(st.integers(0, 29)), st.booleans(), st.booleans())
def test_the_bound_holds_whichever_texts_loop_and_with_repairs(count, loops, shows, is_broken):
    units = labels(count)
    cell = (lambda item, tag: "{x}") if is_broken else fake
    model = Looping({f"Gate {n} is open" for n in loops}, shows, cell)
    results = settle_with_waits(units, model)
    assert failed(results) >= model.texts & {unit.text for unit in units}
    assert model.multiple <= 10


@either_way
def test_the_finished_rows_of_a_cut_off_answer_are_not_asked_for_again(run):
    units = labels(20)
    model = Looping({units[12].text}, shows=True)
    assert failed(run(units, model)) == model.texts
    asked_again = {item.text for question in model.questions[1:] for item in question.items}
    # The first row held eight texts, and the answer was cut off in the second.
    assert asked_again == {unit.text for unit in units[8:]}
    assert {question.per_row for question in model.questions[1:]} == {1}


@pytest.mark.parametrize(
    ("partial", "rows"),
    [
        ('{"rows":[["A","Ja"],["B","Ne', [["A", "Ja"], ["B"]]),
        ('```json\n{"rows": [["A", "Ja"], [', [["A", "Ja"], []]),
        ('{"rows":[["A","Ja"],["B","Closed by the provi"]]}', [["A", "Ja"], ["B"]]),
        ('{"rows":"', []),
        ('{"rows":[["A","\ud83d"],[', []),
        ("{" + "[" * 100_000, []),
        ("", []),
    ],
    ids=range(7),
)
def test_a_row_is_finished_only_if_another_follows(partial, rows):
    assert prompts.finished_rows(partial) == {"rows": rows}


@either_way
@pytest.mark.parametrize("count", [1, 50])
def test_a_model_that_needs_three_times_the_estimate_still_finishes(run, count):
    model = Model()

    def wordy(request):
        answer = model(request)
        asked = rows_of(Unit(item.text, "en", "de") for item in model.questions[-1].items)
        fits = 3 * sum(row.answer_tokens() for row in asked) <= request.max_tokens
        return answer if fits else reply(None, StopReason.CUT_OFF)

    text = "The night shift bakes bread for the morning, long before the first customer comes. "
    units = labels(count) if count > 1 else [Unit((text * 5).strip(), "en", "de")]
    assert not failed(run(units, wordy))
    assert len(model.requests) > 1


@either_way
def test_a_refusal_fails_only_the_guilty_text(run):
    model, calls, units = Model(), [], labels(20)

    def ask(request):
        calls.append(request)
        if "Gate 7 " in request.messages[0].text:
            raise Park("refused", "The model declined.")
        return model(request)

    results = run(units, ask)
    assert results.pop(units[7]) == Rejected("refused", "The model declined.", (), None)
    assert all(isinstance(result, Translated) for result in results.values())
    assert len(calls) <= 11


def test_a_text_that_no_answer_could_hold_fails_without_a_call():
    model = Model()
    (result,) = settle([Unit("word " * 20_000, "en", "de")], model).values()
    assert (result.code, model.requests) == ("too_large", [])
