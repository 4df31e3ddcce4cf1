"""Drawing values, judging them and reading the result."""

import pytest

from tests.support.browser import PHONE, keys, press, sees
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import label

pytestmark = pytest.mark.browser


def test_an_audit_goes_from_the_quality_page_to_the_queue_and_back(stack, visit):
    stack.fill(label("Basket"))
    add_notes(stack, "text", "de", doubts=[DOUBT])
    page = visit("quality?type=label")
    press(page, "Draw 100 values at random")
    sees(page, "Drew 2 values")
    page.get_by_role("link", name="German").click()
    page.wait_for_url("**/queue?*")
    sees(page, "Basket")
    assert DOUBT["message"] not in page.content()
    keys(page, "a")
    sees(page, "Approved")
    page.get_by_role("link", name="See the result").click()
    sees(page, "1 of 1 audited value.")
    sees(page, "0 of 1")


def test_the_tabs_fit_on_one_line_of_a_phone(visit):
    tabs = visit("quality", **PHONE).locator(".top nav a")
    lines = tabs.evaluate_all(
        "tabs => tabs.map(tab => tab.offsetTop + tab.offsetHeight / 2 - tab.parentNode.offsetTop)"
    )
    assert max(lines) < 25
