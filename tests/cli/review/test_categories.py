"""A category shows its path and has a picker. Its attributes have the controls of its schema."""

from pathlib import Path

import pytest
import yaml
from openpyxl import load_workbook

from tests.cli.review.browsing import words
from tests.support.cli import write_lines
from tests.support.taxonomies import TREE, product, shop


@pytest.fixture
def browser(stack, local):
    stack.deploy(
        shop([*TREE, *(f"b{number} - Outdoors > <b>Bag {number}" for number in range(60))])
    )
    stack.fill(product())
    return local()


def test_a_category_shows_its_path_and_is_corrected_by_its_id(stack, browser):
    page = browser.open("record", type="product", id="1")
    assert "Home > Lighting > Desk Lamps" in words(page.cell("category"))
    page.change("category", "correct", form={"stored": '"3"', "typed": ['"6"']})
    assert stack.record("product")["fields"]["category"] == "6"


def test_the_picker_lists_the_best_matches_as_text(browser):
    options = browser.open("categories", type="product", field="category", search="bag").all(
        "option"
    )
    assert (options[0].get("value"), words(options[0])) == ('"b0"', "Bag 0 · Outdoors > <b")
    assert words(options[-1]).startswith("10 more")


def test_attributes_are_typed_by_the_schema_of_their_category(stack, browser):
    page = browser.open("record", type="product", id="1")
    page.change("specs", "correct", form={"properties": {"watts": {"typed": ["60"]}}})
    assert stack.record("product")["fields"]["specs"] == {"watts": 60}


def test_extracted_texts_are_corrected_on_the_page_and_translated_again(stack, local):
    settings = shop(schema={"properties": {"slogan": {"type": "string"}}})
    translate = {"fields": ["slogan", "specs.material"], "languages": ["de"], "proofread": 0}
    settings["types"]["product"]["translate"] = translate
    stack.deploy(settings)
    stack.fill(product(description="Slogan: Shine on"))
    before = stack.record("product")["fields"]["slogan"]
    browser = local()
    page = browser.open("record", type="product", id="1")
    page.change("slogan", "correct", form={"stored": '"Shine on"', "typed": ["Glow"]})
    stack.drain()
    slogan = stack.record("product")["fields"]["slogan"]
    assert (slogan["en"], slogan["de"] != before["de"]) == ("Glow", True)
    page = browser.open("record", type="product", id="1")
    assert slogan["de"] in words(page.cell("slogan in German"))
    material = stack.record("product")["fields"]["specs"]["material"]["de"]
    assert material in words(page.cell("specs.material in German"))


def test_the_queue_and_a_reviewers_workbook_say_which_category_an_id_is(glossline):
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": shop()["types"]}))
    glossline("run", write_lines(Path("lamp.jsonl"), product()))
    assert "Home > Lighting > Desk Lamps" in glossline("queue", "product").out
    glossline("queue", "product", "--out", "queue.xlsx")
    _, _, category, *_ = load_workbook("queue.xlsx").active.values
    assert "The category: Home > Lighting > Desk Lamps" in category
