"""The hosted page offers an editor only what their groups allow."""

import pytest

from tests.access.test_every_page import filled  # noqa: F401
from tests.cli.review.browsing import Page, words

CHANGING = {"Approve", "Edit", "Retry", "Approve the page", "Apply", "Discard for good"}
ADDRESSES = (
    "/queue?type=job&language=de&show=all",
    "/queue?type=job&language=fields",
    "/record?type=job&id=shop",
    "/record?type=job&id=shop-failed",
    "/failures",
    "/quality?type=job",
)

pytestmark = pytest.mark.usefixtures("filled")


@pytest.fixture
def open_as(visitor, provider):
    def opened(groups, *addresses):
        provider.claims["groups"] = groups
        visitor.sign_in()
        return [Page(visitor, visitor.get(address)) for address in addresses]

    return opened


def buttons(*pages):
    return {words(button) for page in pages for button in page.all("button")}


def test_an_unlimited_editor_is_offered_every_change(open_as):
    offered = buttons(*open_as(["staff"], *ADDRESSES))
    assert offered >= CHANGING
    assert any(name.startswith("Draw") for name in offered)


def test_a_reader_is_offered_no_change(open_as):
    offered = buttons(*open_as(["auditors"], *ADDRESSES))
    assert offered == {"Sign out", "Find", "Workbook", "XLIFF", "Open", "Undo U"}


def test_groups_that_add_up_are_offered_each_value_that_one_may_change(open_as):
    records = ("/record?type=job&id=shop", "/record?type=job&id=blog")
    shop, blog = open_as(["german-shop", "auditors"], *records)
    editable = [cell.get("aria-label") for cell in shop.all("article") if "Edit" in words(cell)]
    assert editable == ["title in German"]
    assert not buttons(blog) & CHANGING


@pytest.mark.parametrize(("group", "is_linked"), [("auditors", True), ("german", False)])
def test_only_a_group_that_sees_everything_is_led_to_the_quality_tab(open_as, group, is_linked):
    [page] = open_as([group], "/queue?type=job&language=de&show=audit")
    assert any("/quality" in link.get("href") for link in page.all("a")) == is_linked
