import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline_cli.compare.credit import chrf

WORDS = st.text("abcä保", min_size=1, max_size=12)


@pytest.mark.parametrize(
    ("pairs", "points"),
    [
        ([("Korb", "Warenkorb")], 20.729905),
        ([("保存更改", "保存修改")], 27.083333),
        (
            [
                ("Änderungen sichern", "Änderungen speichern"),
                ("", "Abbrechen"),
                ("Jawohl doch", "Ja"),
            ],
            54.762311,
        ),
        ([("", "Korb")], 0),
    ],
)
def test_the_score_is_the_one_that_sacrebleu_gives(pairs, points):
    assert chrf(pairs) == pytest.approx(points)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1))
def test_nothing_scores_above_the_references_themselves(pairs):
    assert chrf([(theirs, theirs) for _, theirs in pairs]) == 100
    assert 0 <= chrf(pairs) <= 100
