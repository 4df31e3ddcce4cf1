from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from glossline.translation.batches import ANSWER_TOKENS, estimate, pack
from glossline.translation.units import Unit
from tests.support.models.translating import Model, options, settle

TAGS = ["de", "fr", "ru", "ko", "th"]
TEXTS = st.builds(
    lambda n, words: f"{n} " + "word " * words, st.integers(0, 9), st.integers(1, 400)
)
UNITS = st.tuples(TEXTS, st.sampled_from(["en", "es"]), st.sampled_from(TAGS)).map(
    lambda a: Unit(*a)
)


def labels(count, tags):
    return [Unit(f"Open order number {n}", "en", tag) for n in range(count) for tag in tags]


@given(st.lists(UNITS, max_size=40), st.integers(1, 5))
def test_each_unit_lands_in_one_batch_that_keeps_the_limits(units, most):
    config = options(languages_per_call=most)
    batches = pack(units, config)
    assert Counter(unit for batch in batches for unit in batch.units) == Counter(set(units))
    for batch in batches:
        tags = {unit.target_lang for unit in batch.units}
        assert len(tags) <= most
        assert len({unit.source_lang for unit in batch.units}) == 1
        assert len(batch.units) == len(tags) * len({unit.text for unit in batch.units})
        assert estimate(batch, config).output <= ANSWER_TOKENS


def test_batches_are_few_and_evenly_filled():
    sizes = [estimate(batch, options()).output for batch in pack(labels(150, TAGS), options())]
    assert len(sizes) <= sum(sizes) // ANSWER_TOKENS + 2
    assert min(sizes) > 0.85 * max(sizes)


def test_a_costly_script_gets_smaller_batches():
    assert len(pack(labels(300, ["km"]), options())) > 4 * len(pack(labels(300, ["de"]), options()))


def test_a_long_text_is_asked_for_in_fewer_languages_at_a_time():
    assert len(pack([Unit("word " * 300, "en", tag) for tag in TAGS], options())) == 2


def test_a_plural_is_expected_to_grow_with_the_categories():
    text = "{n, plural, one {# open order} other {# open orders}}"
    german, arabic = (pack([Unit(text, "en", tag)], options())[0] for tag in ("de", "ar"))
    assert estimate(arabic, options()).output > 2 * estimate(german, options()).output


def test_a_request_reserves_room_for_a_costlier_tokenizer_and_little_more():
    units, model = labels(30, TAGS), Model()
    settle(units, model)
    (batch,) = pack(units, options())
    assert 1.5 < model.requests[0].max_tokens / estimate(batch, options()).output < 1.8
