"""A category, its attributes, and their translations."""

import pytest

from glossline.errors import BadConfig
from glossline.local.configuration import checked
from tests.support.products import TEXT
from tests.support.taxonomies import SCHEMAS, TREE, product, question_of, shop

WITH_FINISH = {**SCHEMAS, "3": {"properties": {"finish": TEXT}}}
DESCRIPTION = "Watts: 40\nLitres: 2\nFinish: matte"


def translating(*fields, tree=TREE, schemas=WITH_FINISH):
    settings = shop(tree, schemas)
    translate = {"fields": list(fields), "languages": ["de"], "proofread": 0}
    settings["types"]["product"]["translate"] = translate
    return settings


def test_a_corrected_category_takes_its_attributes_and_their_translations_with_it(stack):
    stack.deploy(translating("specs.finish"))
    stack.fill(product(description=DESCRIPTION))
    assert stack.record("product")["fields"]["specs"]["finish"].keys() == {"en", "de"}

    stack.correct("category", None, "6", type="product")
    record = stack.record("product")
    assert (record["status"], record["fields"].get("specs")) == ("pending", None)
    stack.drain()
    assert stack.record("product")["fields"]["specs"] == {"material": "brass", "litres": 2}
    assert sum(bool(question_of(request)) for request in stack.model.requests) == 1


@pytest.mark.parametrize("name", ["specs", "specs.finnish", "specs.watts", "specs.finish[]"])
def test_an_entry_that_reaches_no_text_in_any_category_is_refused(name):
    with pytest.raises(BadConfig, match="not a text in the attributes") as caught:
        checked(translating(name))
    assert caught.value.key == f"types.product.translate.fields.{name}"


def test_a_text_in_a_shared_definition_may_be_translated():
    care = {"properties": {"note": TEXT}}
    schemas = {"$defs": {"care": care}, "3": {"properties": {"care": {"$ref": "#/$defs/care"}}}}
    assert checked(translating("specs.care.note", schemas=schemas))
    assert checked(translating("specs.material"))


def test_a_category_may_be_translated_only_if_it_is_stored_as_a_path():
    assert checked(translating("category", tree=["Home > Lamps"], schemas=None))
    with pytest.raises(BadConfig, match="is a category's id"):
        checked(translating("category"))


def test_invalid_checks_attributes_by_the_category_and_not_by_its_translation(stack):
    tree = ["Home > Desk Lamps"]
    stack.deploy(translating("category", tree=tree, schemas={"Home": SCHEMAS["Home > Lighting"]}))
    stack.fill(product())
    dim = {"Home": {"properties": {"watts": {"maximum": 10}}}}
    stack.deploy(translating("category", tree=tree, schemas=dim))
    assert [record.id for record in stack.api.list("product", invalid=True)] == ["1"]


def test_a_schemas_condition_on_the_category_points_to_attributes():
    is_lamp = {"properties": {"category": {"const": "3"}}}
    schema = {"properties": {"socket": TEXT}, "if": is_lamp, "then": {"required": ["socket"]}}
    with pytest.raises(BadConfig, match=r"socket has a condition on category.*`attributes`"):
        checked(shop(schema=schema))
