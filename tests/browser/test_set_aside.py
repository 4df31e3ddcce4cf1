"""A correction whose list item was edited is offered again, and goes only when discarded."""

import pytest

from tests.support.browser import cell, keys, press, sees
from tests.support.nested import dish, prosemirror, settings

pytestmark = pytest.mark.browser

RECORD = "record?type=label&id=1"


@pytest.fixture
def edited(stack):
    stack.deploy(settings())
    stack.fill(dish(steps=["Bake the bread"]))
    stack.correct("steps[0]", "de", "Das Brot backen", editor="ana")
    stack.fill(dish(steps=["Bake the bread slowly"]))


def test_a_new_item_offers_the_set_aside_text_beside_its_old_source(stack, edited, visit):
    page = visit("queue?type=label&language=de")
    offer = page.get_by_role("list", name="Set-aside corrections")
    assert offer.locator(".text").all_inner_texts() == ["Bake the bread", "Das Brot backen"]

    press(offer, "Start from this text")
    page.keyboard.type(", langsam")
    keys(page, "Enter")

    sees(page, "Saved")
    assert stack.texts("steps")[0]["de"] == "Das Brot backen, langsam"


def test_a_set_aside_correction_is_discarded_only_after_a_second_step(stack, edited, visit):
    page = visit(RECORD)
    sees(page.locator("#set-aside"), "by ana (local)")

    page.get_by_text("Discard…").dblclick()
    assert len(stack.record()["set_aside"]) == 1
    page.get_by_text("Discard…").click()
    press(page, "Discard for good")

    page.get_by_role("heading", name="Set-aside corrections").wait_for(state="detached")
    assert "set_aside" not in stack.record()
    assert "Das Brot backen" not in page.locator("main").inner_text()


def test_rich_text_is_read_and_typed_with_no_escapes_or_nodes(stack, visit):
    stack.deploy(settings())
    stack.fill(dish(body=prosemirror()))
    page = visit(RECORD)
    row = cell(page, "body.content[0].content in German")
    sees(page, "if 1 < 2 & more.")
    sees(row, "<g1> is bold; <x2/> is hardBreak; <g3> is link.")

    row.locator(".translation").click()
    row.get_by_role("textbox").fill("<g1>Waschen</g1><x2/>und <g3>lesen</g3>, wenn 1 < 2 & mehr.")
    keys(page, "Enter")

    sees(page, "Saved")
    nodes = stack.texts("body")["content"][0]["content"]["de"]
    assert nodes[-1]["text"] == ", wenn 1 < 2 & mehr."
    stack.fill(dish(body=[]))
    page.reload()
    sees(page.locator("#set-aside"), "lesen, wenn 1 < 2 & mehr.")
    assert not any(raw in page.locator("main").inner_text() for raw in ("&amp;", "[]", '"type"'))
