"""A type with `classify` on a stack: corrections, a new tree, and the commands."""

import json
import shutil
from pathlib import Path

import pytest

from glossline.client.filling import fill
from glossline.errors import Invalid, NotFound
from glossline.pipeline.workers.extract import extractor_for
from tests.support.taxonomies import NUMBER, SCHEMAS, TREE, product, question_of, shop

EXAMPLE = Path(__file__).parents[3] / "examples/shop"
LAMP = {"category": "3", "specs": {"material": "brass", "watts": 40}}
KETTLE = {"category": "6", "specs": {"material": "brass", "litres": 2}}


@pytest.fixture
def store(stack):
    stack.deploy(shop())
    stack.fill(product())
    return stack


def row(stack, id="1"):
    fields = stack.record("product", id)["fields"]
    return {name: fields.get(name) for name in ("category", "specs")}


def walks(stack):
    return len(list(filter(None, map(question_of, stack.model.requests))))


def invalid(stack):
    return [record.id for record in stack.api.list("product", invalid=True)]


def test_one_claim_fills_the_category_and_then_its_attributes(store):
    assert (row(store), store.model.calls()) == (LAMP, 2)
    assert len(store.events("ExtractionCompleted")) == 1


def test_a_callers_category_saves_the_walk(store):
    store.fill(product("2", category="6"))
    assert (row(store, "2"), walks(store)) == (KETTLE, 1)


def test_a_correction_must_be_in_the_tree(store):
    with pytest.raises(Invalid, match="not in the taxonomy"):
        store.correct("category", None, "77", type="product")


def test_a_new_tree_spends_nothing_and_invalid_finds_the_categories_that_are_gone(store):
    store.fill(product("2", title="Brass kettle"))
    assert invalid(store) == []
    calls = store.model.calls()

    store.deploy(shop([line.replace("3 - ", "33 - ") for line in TREE]))
    store.fill(product(price=5))
    store.wait(600)
    assert (store.model.calls(), invalid(store)) == (calls, ["1"])

    store.api.call("POST", "/reprocess", body={"type": "product", "invalid": True})
    store.drain()
    assert (row(store), invalid(store)) == ({**LAMP, "category": "33"}, [])
    assert walks(store) == 3


def test_invalid_finds_attributes_that_no_longer_fit_and_a_callers_unknown_category(store):
    store.fill(product("2", category="77"), product("3", category="6"))
    store.deploy(shop(schemas={**SCHEMAS, "3": {"properties": {"watts": {"maximum": 10}}}}))
    assert invalid(store) == ["1", "2"]


def test_a_callers_path_or_number_is_not_invalid(store):
    store.fill(product("2", category="Home > Kitchen > Kettles"), product("3", category=6))
    assert invalid(store) == []


def test_a_new_tree_outdates_the_values(store):
    assert list(store.api.list("product", outdated=True)) == []
    store.deploy(shop([*TREE, "10 - Toys"]))
    assert [record.id for record in store.api.list("product", outdated=True)] == ["1"]


def test_a_save_that_checks_its_row_again_unpacks_no_taxonomy(stack):
    prices = {"properties": {"low": NUMBER, "high": NUMBER}}
    stack.deploy(shop(schema=prices, checks=["low <= high"]))
    stack.fill(product(description="High: 8"))
    extractor = extractor_for(stack.services.config.type("product"))
    del extractor.classified  # As in a function that has just started.
    stack.save(product(description="High: 8", low=9))
    assert stack.record("product")["status"] == "pending"
    assert "classified" not in vars(extractor)


def test_a_search_lists_the_best_matches_first(store):
    def found(search):
        return [
            each.value for each in store.api.categories("product", "category", search).categories
        ]

    assert found(None) == ["1", "7", "9"]
    assert found("LIGHT") == ["2", "4", "3"]
    assert found("lamp home") == ["3"]
    assert found("8") == ["8"]
    assert found("sofa") == []
    with pytest.raises(NotFound):
        store.api.categories("product", "specs")


def test_fill_needs_no_schema():
    filled = fill(product(), {**shop(), "engine": "mock", "model": None})
    assert {name: filled.fields[name] for name in LAMP} == LAMP


def test_the_commands_work_on_the_example(glossline):
    shutil.copytree(EXAMPLE, Path(), dirs_exist_ok=True)
    records = map(json.loads, glossline("run", "records.jsonl", "--json").out.splitlines())
    assert [record["fields"]["category"] for record in records] == [
        "desk-lamps",
        "tents",
        "kettles",
    ]
    checks = map(json.loads, glossline("schema", "--json").out.splitlines())
    assert {"category", "specs.weight_g"} < {check["field"] for check in checks}
    header = glossline("export", "--format", "csv").out.splitlines()[0].split(",")
    assert [name for name in header if "slogan" in name] == ["slogan.en", "slogan.de"]
    assert glossline("doctor").code == 0
    assert glossline("smoke").code == 0
