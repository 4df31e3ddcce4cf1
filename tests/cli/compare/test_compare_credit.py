import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline_cli.compare.credit import credit

BOLT, NUT = {"name": "bolt", "price": 2}, {"name": "nut", "price": 1}
VALUES = st.recursive(
    st.sampled_from([None, "", "a", "b", 0, 1, False]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("value", "reference", "expected"),
    [
        (["Go", "SQL"], ["SQL", "Go"], 1),
        (["Go"], ["Go", "SQL", "C"], 0.5),
        (["Go", "Go", "Go"], ["Go"], 0.5),
        (["Go"], None, 0),
        ([], None, 1),
        (0, None, 0),
        ({"name": "bolt", "note": None}, {"name": "bolt"}, 1),
        ([NUT, BOLT | {"price": 3}], [BOLT, NUT], 0.75),
        ([{"n": n, "x": 1} for n in range(500)], [{"n": n, "x": 2} for n in range(500)], 0.5),
    ],
)
def test_a_value_gets_credit_for_the_part_that_is_right(value, reference, expected):
    assert credit(value, reference) == expected


@given(VALUES, VALUES)
def test_credit_is_a_share_and_a_value_earns_all_of_its_own(value, reference):
    assert 0 <= credit(value, reference) <= 1
    assert credit(value, value) == 1
