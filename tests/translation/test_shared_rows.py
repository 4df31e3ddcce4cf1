"""Several short texts in one row of an answer, and the other ways in which a call saves tokens."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.translation import prompts
from glossline.translation.batches import pack, pack_repairs
from glossline.translation.units import Translated, Unit
from tests.support.models.translating import Model, fake, options, settle

LABELS = [Unit(f"Gate {n} is open", "en", "de") for n in range(20)]
SEATS = "{n, plural, one {# seat} other {# seats}}"


def asking(count, per_row, tags=("de",)):
    items = tuple(prompts.AskedText(prompts.row_id(n), f"text {n}", tags) for n in range(count))
    return prompts.Question("en", items, per_row=per_row)


def named(item, tag):
    return f"{item.id} in {tag}"


def ids_read(question, rows):
    """Fails if any cell is given to another text or language than it was written for."""
    cells = prompts.read_answer(question, {"rows": rows})
    assert all(cell == f"{id} in {tag}" for (id, tag), cell in cells.items())
    return {id for id, _ in cells}


QUESTIONS = st.builds(
    asking, st.integers(12, 40), st.integers(2, 8), st.sampled_from([("de",), ("de", "fr", "ko")])
)


@given(QUESTIONS, st.booleans(), st.randoms())
def test_shared_rows_and_single_rows_are_read_in_any_order(question, is_shared, random):
    assert prompts.read_request(prompts.write_request(question, {})[1]) == question
    followed = question if is_shared else prompts.Question("en", question.items)
    rows = prompts.write_answer(followed, named)["rows"]
    random.shuffle(rows)
    assert ids_read(question, rows) == {item.id for item in question.items}


@given(QUESTIONS, st.data())
def test_a_text_dropped_from_a_row_or_added_to_it_spoils_only_that_row(question, data):
    rows = prompts.write_answer(question, named)["rows"]
    index, width = data.draw(st.integers(0, len(rows) - 1)), len(question.languages)
    id, *cells = rows[index]
    rows[index] = [id, *data.draw(st.sampled_from([cells[width:], cells[:width] + cells]))]
    spoiled = question.items[index * question.per_row :][: question.per_row]
    assert ids_read(question, rows) == {item.id for item in question.items if item not in spoiled}


def test_a_row_far_longer_than_was_asked_for_is_not_read():
    rows = prompts.write_answer(asking(20, 20), named)["rows"]
    assert ids_read(asking(20, 8), rows) == set()


def test_among_single_rows_a_second_choice_does_not_pass_for_the_missing_next_text():
    rows = prompts.write_answer(asking(12, 1), named)["rows"]
    rows[:2] = [["A", "A in de", "A in other words"]]
    assert ids_read(asking(12, 8), rows) == set("CDEFGHIJKL")


def test_a_row_that_ignores_only_gives_just_the_languages_that_were_wanted():
    items = (prompts.AskedText("A", "Yes", ("de", "fr")), prompts.AskedText("B", "No", ("fr",)))
    answer = {"rows": [["B", "Nein", "Non"]]}
    assert prompts.read_answer(prompts.Question("en", items), answer) == {("B", "fr"): "Non"}


@pytest.mark.parametrize(("count", "words", "per_row"), [(20, 1, 8), (11, 1, 1), (12, 60, 4)])
def test_rows_are_shared_by_many_texts_and_more_by_short_ones(count, words, per_row):
    model = Model()
    settle([Unit(f"{'Open ' * words}gate {n}", "en", "de") for n in range(count)], model)
    assert [question.per_row for question in model.questions] == [per_row]
    assert ("`per_row`" in model.requests[0].system) is (per_row > 1)


def test_the_texts_of_a_spoiled_row_are_asked_for_one_by_one():
    model = Model(first=lambda rows: [rows[0][:-1], rows[1][:-1], rows[2]])
    assert all(isinstance(result, Translated) for result in settle(LABELS, model).values())
    assert [(len(q.items), q.per_row) for q in model.questions] == [(20, 8), (16, 1)]


@pytest.mark.parametrize(("answer", "is_shown"), [("Hallo", False), ("Hallo {name} {x}", True)])
def test_a_rejected_text_is_shown_only_if_its_faults_need_it(answer, is_shown):
    model = Model(lambda item, tag: fake(item, tag) if item.fix else answer)
    settle([Unit("Hello {name}", "en", "de")], model)
    fix = model.questions[1].items[0].fix["de"]
    assert fix["faults"]
    assert fix.get("rejected") == (answer if is_shown else None)


def test_plurals_are_gathered_so_that_few_calls_need_their_rules():
    plurals = [Unit(f"Row {n}: {SEATS}", "en", "de") for n in range(2)]
    *others, last = pack([plurals[0], *LABELS, plurals[1]], options(), answer_tokens=150)
    assert others
    assert last.units[-2:] == tuple(plurals)


def test_repairs_share_a_call_only_if_their_batches_had_the_same_languages():
    french = Unit("Gate", "en", "fr")
    batches = pack([*LABELS, french], options(), answer_tokens=60)
    pooled = pack_repairs(batches, {LABELS[0], LABELS[-1], french}, 60)
    assert [batch.units for batch in pooled] == [(LABELS[0], LABELS[-1]), (french,)]


def test_languages_whose_plurals_lack_categories_share_one_short_fix():
    short = {"pl": "{n, plural, other {# miejsca}}", "ru": "{n, plural, other {# места}}"}
    model = Model(lambda item, tag: fake(item, tag) if item.fix else short[tag])
    results = settle([Unit(SEATS, "en", tag) for tag in short], model)
    assert all(result.repaired for result in results.values())
    sent = json.loads(model.requests[1].messages[0].text)
    assert sent["plural"] == dict.fromkeys(short, "one few many other")
    assert list(sent["texts"]["A"]["fix"]) == ["pl ru"]
    assert model.questions[1].items[0].fix.keys() == short.keys()
