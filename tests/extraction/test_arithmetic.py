import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import BadConfig
from tests.support.extraction import DATE, NUMBER, STRING, Script, extractor, record_of, subject


def list_of(**properties):
    return {"type": "array", "items": record_of(**properties)}


FIELDS = {
    **dict.fromkeys(("net", "tax", "total", "count", "unit price", "from-price"), NUMBER),
    "yen": {"type": "integer"},
    "text_total": STRING,
    "start": DATE,
    "end": DATE,
    "items": list_of(quantity=NUMBER, price=NUMBER, amount=NUMBER),
    "orders": list_of(total=NUMBER, lines=list_of(amount=NUMBER)),
}
SUM, PRODUCT = "sum(items[].amount) == total", "items.quantity * items.price == items.amount"
ORDERS = "orders.total == sum(orders.lines.amount)"


def amounts(*numbers):
    return [{"amount": number} for number in numbers]


def holds(check, row):
    extraction = extractor(FIELDS, checks=[check])
    return not any(extraction.check(name, value, row) for name, value in row.items())


@pytest.mark.parametrize(
    ("check", "row", "expected"),
    [
        ("net + tax == total", {"net": 0.1, "tax": 0.2, "total": 0.3}, True),
        ("net + tax == total", {"net": 100, "tax": 19, "total": 119.01}, True),
        ("net + tax == total", {"net": 100, "tax": 19, "total": 119.02}, False),
        ("net + tax == total", {"net": 100, "tax": 19, "total": 120}, False),
        ("net + tax == total", {"net": 100, "tax": None, "total": 120}, True),
        ("net + tax == total", {"net": 0.011, "tax": 0.012, "total": 0.029}, False),
        ("net + tax == text_total", {"net": 1, "tax": 2, "text_total": "4.00"}, False),
        ("net == total", {"net": 1.01, "total": 1.02}, False),
        ("net * 0.19 == tax", {"net": 10.99, "tax": 2.09}, True),
        ("net * 0.1 == yen", {"net": 1234, "yen": 123}, True),
        ("net * 0.1 == yen", {"net": 1234, "yen": 124}, False),
        ("tax / net <= 0.25", {"net": 0, "tax": 5}, True),
        ("abs(total - (net + tax)) < 1", {"net": 10, "tax": 2, "total": 10}, False),
        ("-tax > 0", {"tax": 2}, False),
        ("unit price * count == total", {"unit price": 2, "count": 3, "total": 7}, False),
        ("from-price <= total", {"from-price": 8, "total": 7}, False),
        ("end - start <= 30", {"start": "2027-01-01", "end": "2027-02-01"}, False),
        (SUM, {"items": amounts(1.1, 2.2), "total": 3.3}, True),
        (SUM, {"items": amounts(1.1, 2.2), "total": 4.3}, False),
        (SUM, {"items": amounts(1.1, None), "total": 4.3}, True),
        (SUM, {"items": amounts(*[1] * 1_999), "total": 2_000}, False),
        ("count(items) == count", {"items": amounts(1, 2), "count": 3}, False),
        ("count(items) >= 1", {"items": []}, False),
        ("count(items) >= 1", {"items": None}, True),
        ("max(items.amount) <= total", {"items": amounts(1, 9), "total": 5}, False),
        ("items.amount < sum(items.amount)", {"items": amounts(1, 9)}, True),
        (PRODUCT, {"items": [{"quantity": q, "price": 2, "amount": 2 * q} for q in (1, 3)]}, True),
        (PRODUCT, {"items": [{"price": 2}, {"quantity": 3, "price": 2, "amount": 5}]}, False),
        (
            "sum(items[].quantity * items[].price) == total",
            {"items": [{"quantity": 2, "price": 3}, {"quantity": 1, "price": 4}], "total": 10},
            True,
        ),
        (ORDERS, {"orders": [{"total": n + 1, "lines": amounts(n, 1)} for n in (1, 5)]}, True),
        (ORDERS, {"orders": [{"total": 3, "lines": amounts(1, 1)}]}, False),
    ],
)
def test_a_check_calculates(check, row, expected):
    assert holds(check, row) == expected


def test_the_repair_is_told_both_sides():
    model = Script({"net": 100, "tax": 19, "total": 100}, {"net": 100, "tax": 19, "total": 119})
    extractor(FIELDS, checks=["net + tax == total"]).extract(subject("100, 19, 119"), model)
    assert "net + tax == total must hold, but the values are 119 and 100" in model.last_message


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("net + fee == total", "no field 'fee'"),
        ("sum(items.cost) == total", "no field 'items.cost'"),
        ("sum(net) == total", "through a list"),
        ("sum(sum(items.amount)) == total", "expected fields"),
        ("net ** 9 == total", "expected fields"),
        ("print(net) == total", "expected fields"),
        ("net + == total", "expected fields"),
        ("1 == 1", "names no field"),
    ],
)
def test_a_check_that_cannot_be_read_is_refused_with_its_cause(check, cause):
    with pytest.raises(BadConfig, match=cause):
        extractor(FIELDS, checks=[check])


SIDES = st.lists(
    st.sampled_from(
        ["net", "items.amount", "start", "sum(", "count(", "(", ")", "+", "/", "0", " "]
    ),
    max_size=6,
).map("".join)


@given(SIDES, st.sampled_from(["==", "<"]), SIDES)
def test_any_jumble_is_refused_or_gives_a_verdict(left, sign, right):
    row = {"net": 0, "start": "2027-01-01", "items": amounts(1, None)}
    try:
        assert holds(left + sign + right, row) in (True, False)
    except BadConfig as refusal:
        assert refusal.key == "checks.0"  # noqa: PT017
