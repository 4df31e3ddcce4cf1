"""Extracted fields that depend on another, and the paths of `extract.from`."""

import json
from unittest.mock import patch

import pytest

from glossline.config.compiled import from_compiled, to_compiled
from glossline.config.root import TypeConfig
from glossline.errors import BadConfig
from glossline.extraction.schema import RowSchema
from glossline.local.configuration import checked
from glossline.records.record import Record
from tests.support.products import ROW, SCHEMA, TEXT, open_product, settings

CHAIR = {**ROW, "kind": "chair", "size": "low"}


def last_question(product):
    return [each for each in product.requests if each.purpose == "extract"][-1].messages[0].text


def is_stale(record, field):
    return record["provenance"][field].get("stale", False)


def test_a_field_and_its_condition_are_extracted_in_one_call(product):
    record = product.fill()
    assert (record["status"], record["fields"]["size"]) == ("done", "E27")
    assert not is_stale(record, "size")
    assert product.calls("extract") == 1
    assert "settled" not in last_question(product)


@pytest.mark.parametrize("field", ["kind", "size"])
def test_the_model_is_told_a_supplied_value_on_either_side_of_a_condition(product, field):
    product.row = CHAIR
    fields = product.fill(**{field: CHAIR[field]})["fields"]
    assert (fields["kind"], fields["size"]) == ("chair", "low")
    assert f'{{"{field}":"{CHAIR[field]}"}}' in last_question(product)


@pytest.mark.parametrize("by", ["editor", "caller"])
def test_a_new_condition_withdraws_the_models_value_and_has_it_redone(product, by):
    echoed = product.fill()["fields"]
    product.client.approve("product", "1", "size")
    product.row = {**CHAIR, "summary": "Not asked for"}
    if by == "editor":
        product.correct("kind", "chair")
    else:
        product.save(**{**echoed, "kind": "chair"})
    record = product.read()
    assert (record["status"], record["fields"].get("size")) == ("pending", None)
    fields = product.drained()["fields"]
    assert (fields["size"], fields["summary"]) == ("low", echoed["summary"])


def test_a_persons_value_goes_stale_with_its_condition_and_is_current_again_with_it(product):
    product.fill()
    product.correct("size", "E14")
    product.correct("kind", "chair")
    record = product.drained()
    assert (record["fields"]["size"], is_stale(record, "size")) == ("E14", True)
    product.client.release("product", "1", "kind")
    assert not is_stale(product.drained(), "size")
    assert product.calls("extract") == 1


def test_a_stale_value_has_no_say_in_its_condition(product):
    product.row = CHAIR
    product.fill()
    product.correct("size", "high")
    product.row = ROW
    record = product.fill(text="Now it is a lamp.")
    assert (record["status"], record["fields"]["kind"]) == ("done", "lamp")
    assert (record["fields"]["size"], is_stale(record, "size")) == ("high", True)
    assert "high" not in last_question(product)


def test_a_condition_that_is_redone_alone_need_not_fit_the_models_earlier_value(product):
    product.row = CHAIR
    product.fill()
    product.row = ROW
    product.reprocess(field="kind")
    fields = product.drained()["fields"]
    assert (fields["kind"], fields["size"]) == ("lamp", "E27")


def test_a_row_that_failed_over_a_supplied_value_is_redone_once_that_changes(product):
    assert product.fill(size="low")["status"] == "failed"
    calls = product.calls()
    assert (product.fill(size="low", price=5)["status"], product.calls()) == ("failed", calls)
    record = product.fill(size="E14")
    assert (record["status"], record["fields"]["kind"]) == ("done", "lamp")


def test_a_value_supplied_before_its_condition_is_known_is_not_stale(product):
    assert not is_stale(product.fill(size="E14"), "size")


def test_both_corrected_in_one_request_are_current_and_can_be_undone(product):
    product.fill()
    cells = {cell.field: cell for cell in product.client.review_cells("product")}
    decisions = [cells[name].decision("correct", value=CHAIR[name]) for name in ("size", "kind")]
    outcomes = product.client.review("product", decisions)
    assert not is_stale(product.read(), "size")
    undoing = [each.cell.decision("undo", change=each.change) for each in outcomes]
    assert [each.status for each in product.client.review("product", undoing)] == [200, 200]
    assert (product.drained()["fields"]["size"], product.calls("extract")) == ("E27", 1)


def test_an_answer_for_a_condition_that_was_corrected_meanwhile_is_not_stored(product):
    product.fill()
    product.row = CHAIR

    def keep_the_lamp():
        product.client.approve("product", "1", "kind")

    product.while_extracting = keep_the_lamp
    product.reprocess(task="extract")
    fields = product.drained()["fields"]
    assert (fields["kind"], fields["size"]) == ("lamp", "E27")


def test_correcting_the_condition_lifts_the_failure_of_what_depends_on_it(product):
    assert product.fill(kind="chair")["status"] == "failed"
    product.correct("kind", "lamp")
    record = product.drained()
    assert (record["status"], record["fields"]["size"]) == ("done", "E27")


def test_a_field_is_not_extracted_alone_while_its_condition_has_failed(product):
    product.row = "no row"
    product.fill()
    product.row, calls = ROW, product.calls()
    product.reprocess(field="size")
    assert (product.drained()["status"], product.calls()) == ("failed", calls)


def test_a_record_from_before_conditions_were_hashed_spends_nothing(tmp_path):
    with patch.object(TypeConfig, "depends_on", {}), open_product(None, tmp_path) as product:
        exported = product.fill()
    with open_product(None, tmp_path) as product:
        product.fill(price=5)
        product.reprocess(missing_only=True)
        product.correct("title", "Leuchte", "de")
        assert (product.drained()["status"], product.calls()) == ("done", 0)
        product.row = CHAIR
        product.correct("kind", "chair")
        assert product.drained()["fields"]["size"] == "low"
    with open_product() as product:
        product.client.restore_lines(json.dumps(exported).encode())
        assert (product.drained()["fields"], product.calls()) == (exported["fields"], 0)


def when(tested, required):
    return {"if": {"required": [tested]}, "then": {"required": [required]}}


def tagged(tag, required):
    return {"properties": {"a": {"const": tag}}, "required": [required]}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (when("a", "b"), {"b": ("a",)}),
        ({"allOf": [when("a", "b"), when("b", "c")]}, {"b": ("a",), "c": ("b",)}),
        ({"if": {"required": ["a"]}, "else": when("b", "c")}, {"c": ("a", "b")}),
        ({"$ref": "#/$defs/rule", "$defs": {"rule": when("a", "b")}}, {"b": ("a",)}),
        ({"allOf": [when("a", "b"), when("b", "a"), when("a", "a")]}, {}),
        ({"oneOf": [tagged("x", "b"), tagged("y", "c")]}, {"b": ("a",), "c": ("a",)}),
        ({"anyOf": [tagged("x", "b"), {"required": ["c"]}]}, {}),
        (
            {"oneOf": [tagged("x", "b"), {"properties": {"a": {"enum": ["y"]}}}]},
            {"b": ("a",)},
        ),
        ({"dependentSchemas": {"a": {"required": ["b"]}}}, {"b": ("a",)}),
        ({"dependencies": {"a": when("b", "c")}}, {"c": ("a", "b")}),
    ],
)
def test_what_a_schemas_conditions_make_depend_on_what(conditions, expected):
    schema = {"type": "object", "properties": dict.fromkeys("abc", TEXT), **conditions}
    assert RowSchema(schema).depends_on == expected


def test_the_model_is_told_a_supplied_condition_that_has_a_condition_on_its_field():
    mutual = {**SCHEMA, "dependentSchemas": {"size": {"required": ["kind"]}}}
    with open_product(settings(schema=mutual)) as product:
        product.row = CHAIR
        product.fill(kind="chair")
        assert '{"kind":"chair"}' in last_question(product)


def test_the_compiled_configuration_keeps_what_depends_on_what():
    config = from_compiled(to_compiled(checked(settings())))
    assert config.type("product").depends_on == {"size": ("kind",)}


@pytest.mark.parametrize(("source", "field"), [("summary", "summary"), ("seo.title", "seo")])
def test_a_circle_is_refused_by_name(source, field):
    with pytest.raises(BadConfig, match=f"circle .*{field} -> {field}") as caught:
        checked(settings(**{"from": ["text", source]}))
    assert caught.value.key == "types.product.extract.from"


def test_a_circle_through_several_fields_is_refused_by_name():
    type_config = checked(settings()).type("product")
    with pytest.raises(BadConfig, match="kind -> size -> kind"):
        type_config.extracting(tuple(SCHEMA["properties"]), {"size": ["kind"], "kind": ["size"]})


PATHS = settings(**{"from": ["text", "sheet.text", "pages[].text"]})


def test_the_model_reads_the_texts_at_paths_and_again_when_one_changes():
    with open_product(PATHS) as product:
        pages = [{"text": "One"}, {"text": "Two"}]
        product.fill(sheet={"text": "Of brass", "price": 5}, pages=pages)
        assert 'field="sheet.text">\nOf brass\n' in last_question(product)
        assert "One\n\nTwo" in last_question(product)
        product.fill(sheet={"text": "Of brass", "price": 6}, pages=pages)
        assert product.calls("extract") == 1
        product.fill(sheet={"text": "Of steel", "price": 6}, pages=pages)
        assert product.calls("extract") == 2
        [cell] = product.client.review_cells("product", field="kind")
        assert cell.sources["sheet.text"] == "Of steel"


def test_a_path_through_a_list_reads_what_is_no_text_as_json_and_nothing_beside_the_path():
    with open_product(PATHS) as product:
        product.fill(pages=[{"text": 40, "cost": 7}, "Loose", {"text": {"watts": [5]}}])
        assert '"pages[].text">\n40\n\n{"watts":[5]}\n<' in last_question(product)


def test_a_file_at_a_path_is_refused():
    with_file = {**PATHS["types"]["product"], "formats": {"sheet.text": "file"}}
    with pytest.raises(BadConfig, match="only a top-level field can hold files"):
        checked({"types": {"product": with_file}})


def test_a_record_from_before_paths_were_read_is_redone_only_when_such_a_text_changes(tmp_path):
    with patch.object(Record, "text_at", Record.source), open_product(PATHS, tmp_path) as product:
        product.fill(sheet={"text": "Of brass"})
    with open_product(PATHS, tmp_path) as product:
        product.fill(sheet={"text": "Of brass"}, price=5)
        assert product.calls() == 0
        product.fill(sheet={"text": "Of steel"})
        assert "Of steel" in last_question(product)
