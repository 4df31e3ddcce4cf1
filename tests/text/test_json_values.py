import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.text.json_values import JsonFlaw, find_flaw, parse_json

SCALARS = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=12,
)


def members(value):
    return list(value.values()) if isinstance(value, dict) else value


def depth(value):
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(depth, members(value)), default=0)


def size(value):
    return sum(1 + size(each) for each in members(value)) if depth(value) else 0


@settings(max_examples=100, derandomize=True, deadline=None)
@given(VALUES)
def test_a_value_passes_at_its_own_depth_and_size_and_fails_one_below(value):
    assert parse_json(json.dumps(value), depth(value), max_values=size(value)) == value
    if depth(value):
        assert find_flaw(value, depth(value) - 1).code == "too_deep"
    if size(value):
        assert find_flaw(value, depth(value), max_values=size(value) - 1).code == "too_large"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (float("nan"), "not finite"),
        (float("-inf"), "not finite"),
        ("\ud83d", "surrogate"),
        ({"\ud83d": 1}, "surrogate"),
        ({1: "one"}, "key that is not a string"),
        (datetime.date(2027, 1, 2), "holds a date"),
    ],
)
def test_a_bad_value_is_found_with_its_place(bad, cause):
    flaw = find_flaw({"a": [0, bad]}, 5)
    assert flaw.code == "invalid"
    assert flaw.where.startswith("a.1")
    assert cause in flaw.cause
    assert str(flaw).encode()


def test_a_huge_integer_passes_unless_a_largest_number_is_given():
    assert find_flaw(10**400, 0) is None
    assert find_flaw(10**400, 0, max_number=1e308)


def test_a_value_that_holds_itself_is_too_deep():
    loop = []
    loop += [loop, loop]
    assert find_flaw(loop, 50).code == "too_deep"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"a": {"b": 1, "\\u0062": 2}}', "invalid"),
        ("1e999", "invalid"),
        ("[" * 100_000, "too_deep"),
        ("[" + "[]," * 20, "too_large"),
    ],
    ids=["key twice", "overflow", "deep", "many"],
)
def test_the_parser_refuses(text, code):
    with pytest.raises(JsonFlaw) as caught:
        parse_json(text, 10, max_values=10)
    assert caught.value.code == code


def test_commas_inside_text_are_not_values():
    assert parse_json(json.dumps(['a,"b,' * 50]), 1, max_values=1) == ['a,"b,' * 50]
