"""A consumer's row, where extracted texts are translated."""

from hypothesis import given, settings
from hypothesis import strategies as st

from glossline import own_fields, row_from_record, set_by_person
from glossline.errors import NotFound
from tests.support.patches import applied, erased, jumbled
from tests.support.products import ROW, open_product

texts = st.sampled_from(["One", "Two", "Three"])
values = st.fixed_dictionaries(
    {
        "summary": st.none() | texts,
        "seo": st.none() | st.fixed_dictionaries({"title": texts, "score": st.integers(1, 2)}),
        "points": st.lists(texts, max_size=3),
    }
)
ACTIONS = ("extract", "fail", "correct", "translate", "release", "echo", "reprocess")
steps = st.tuples(
    st.sampled_from(ACTIONS), values, st.sampled_from(["summary", "seo", "points"]), st.booleans()
)


def extracted(fields):
    return {name: fields[name] for name in ROW if name in fields}


def take_step(product, number, action, row, field):
    product.row = "no row" if action == "fail" else {**ROW, **row}
    leaf = {"summary": "summary", "seo": "seo.title", "points": "points[0]"}[field]
    match action:
        case "extract" | "fail":
            product.save(text=f"Text {number}")
        case "correct":
            product.correct(field, row[field])
        case "translate":
            product.correct(leaf, f"Wort {'abcdefgh'[number]}", "de")
        case "release":
            product.client.release("product", "1", field)
        case "echo":
            product.save(**product.read()["fields"])
        case "reprocess":
            product.reprocess()


@settings(max_examples=60)
@given(st.lists(steps, max_size=6), st.randoms(use_true_random=False))
def test_a_row_ends_as_the_record_in_any_order_of_events(steps, chance):
    with open_product() as product:
        product.fill()
        for number, (action, row, field, is_drained) in enumerate(steps):
            try:
                take_step(product, number, action, row, field)
            except NotFound:
                continue
            if is_drained:
                product.drained()
        record = product.drained()
        for events in (product.events, jumbled(product.events, chance)):
            row = applied(events)
            assert (extracted(row["fields"]), row["status"]) == (
                extracted(record["fields"]),
                record["status"],
            )
        product.save(**{**record["fields"], **extracted(row["fields"])})
        assert product.read()["provenance"] == record["provenance"]


def test_a_translation_typed_into_a_row_follows_its_item(product):
    row = row_from_record(product.fill())
    row = set_by_person(row, "points[0]", "de", "Aus Messing")
    row = set_by_person(row, "summary", "de", "Eine Lampe")
    product.events.clear()
    product.correct("points", ["Tall", "Made of brass"])
    product.correct("summary", "A dim lamp")
    record = product.drained()["fields"]
    fields = applied(product.events, row)["fields"]
    assert fields["points"] == [record["points"][0], {**record["points"][1], "de": "Aus Messing"}]
    assert fields["summary"] == {**record["summary"], "de": "Eine Lampe"}


def test_a_text_that_a_person_rewrote_in_a_row_is_not_replaced(product):
    row = set_by_person(row_from_record(product.fill()), "summary", "en", "Our words")
    product.row["summary"] = "A tall lamp"
    product.events.clear()
    product.reprocess(task="extract")
    product.drained()
    row = applied(product.events, row)
    assert own_fields(row)["summary"] == {"en": "Our words"}


def test_the_machines_texts_go_with_an_erasure_and_are_not_a_rows_own(product):
    record = product.fill()
    for row in (applied(product.events), row_from_record(record)):
        assert extracted(own_fields(row)) == {}
        assert extracted(applied([erased(99)], row)["fields"]) == {}
