"""A file's page beside the values that were read from it."""

import pytest

from tests.support.browser import PHONE, cell, is_on_top, sees
from tests.support.documents import docx_of, paragraph, pdf_of, text_at
from tests.uploads.invoices import INVOICE, WITH_INVOICES, invoice, scan
from tests.uploads.test_reading import transcribing

pytestmark = pytest.mark.browser

RECORD = "record?type=invoice&id=1"
SCHEMA = {
    "type": "object",
    "properties": {"supplier": {"type": "string"}, "total": {"type": "number"}},
}
THREE_PAGES = pdf_of(
    text_at(50, 100, "Supplier: Acme"), text_at(50, 100, "Terms"), text_at(400, 700, "Total: 420")
)


@pytest.fixture(autouse=True)
def with_totals(stack):
    with_total = {**INVOICE, "extract": {"from": ["document"], "schema": SCHEMA}}
    stack.deploy({**WITH_INVOICES, "types": {"invoice": with_total}})


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("path", [RECORD, "queue?type=invoice&language=fields"])
def test_a_click_on_a_value_shows_its_page_and_marks_its_box(stack, visit, screen, path):
    stack.fill(invoice(stack.api.upload(THREE_PAGES)))
    page = visit(path, **screen)

    page.locator(".value").get_by_text("420").click()

    sheet = page.locator(".sheet:has(.current)")
    assert "page=3" in sheet.get_attribute("href")
    sheet.locator("img").evaluate("(picture) => picture.decode()")
    assert page.locator(".sheet").count() == 2
    assert is_on_top(sheet.locator(".current"))
    marked, paper = sheet.locator(".current").bounding_box(), sheet.bounding_box()
    stored = stack.record("invoice")["provenance"]["total"]["evidence"]["box"]
    left = (marked["x"] - paper["x"]) / paper["width"]
    top = (marked["y"] - paper["y"]) / paper["height"]
    assert [left, top] == pytest.approx(stored[:2], abs=0.01)


def test_a_value_from_a_scan_frames_its_whole_page_and_says_who_read_it(stack, visit):
    transcribing(stack)
    stack.fill(invoice(stack.api.upload(scan(1))))
    page = visit(RECORD)

    cell(page, "supplier").locator(".value").get_by_text("Scan & Co").click()

    sees(cell(page, "supplier"), "From a scan, as model-a read it.")
    assert page.locator(".sheet .whole.current").count() == 1


def test_a_word_file_has_no_picture_so_its_quotes_are_shown(stack, visit):
    content = docx_of(paragraph("Supplier: Acme") + paragraph("Total: 420"))
    stack.fill(invoice(stack.api.upload(content)))
    page = visit(RECORD)

    cell(page, "total").locator(".value").get_by_text("420").click()

    sees(cell(page, "total"), "Evidence, page 1")
    assert page.locator("mark.current").inner_text() == "420"
    assert page.locator(".source img, .source form").count() == 0
