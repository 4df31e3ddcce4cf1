"""The picker of a category, and the form of its attributes."""

import pytest

from tests.support.browser import cell, edit, keys, sees
from tests.support.taxonomies import product, shop

pytestmark = pytest.mark.browser


@pytest.fixture
def page(stack, visit):
    stack.deploy(shop())
    stack.fill(product())
    return visit("record?type=product&id=1")


def test_a_category_is_searched_and_chosen_with_the_keyboard(stack, page):
    assert "Home > Lighting > Desk Lamps" in cell(page, "category").inner_text()
    edit(page, "category")
    sees(page, "Gift Cards")
    page.keyboard.type("kett home")
    sees(page, "Kettles · Home > Kitchen")
    keys(page, "Enter", "Enter")

    sees(page, "Saved category.")
    assert stack.record("product")["fields"]["category"] == "6"
    cell(page, "specs").locator(".value").get_by_text("litres").wait_for()
    assert "watts" not in cell(page, "specs").inner_text()


def test_attributes_have_a_control_each(stack, page):
    edit(page, "specs")
    page.get_by_label("Your value for specs.material").select_option(label="steel")
    page.get_by_label("Your value for specs.watts").fill("60")
    keys(page, "Enter")

    sees(page, "Saved specs.")
    assert stack.record("product")["fields"]["specs"] == {"material": "steel", "watts": 60}
