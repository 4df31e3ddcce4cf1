"""How texts and failures are laid out: right to left, very long, on a phone."""

from dataclasses import replace

import pytest

from tests.support.browser import cell, edit, keys, press, sees
from tests.support.notes import add_notes
from tests.support.stack import job, label

pytestmark = pytest.mark.browser

RECORD = "record?type=label&id=1"
ARABIC = "text in Arabic"
# The characters of an element, as they stand on the screen from left to right.
LEFT_TO_RIGHT = """(element) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), placed = [];
    for (let node; (node = texts.nextNode()); ) for (let at = 0; at < node.length; at++) {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        placed.push([range.getBoundingClientRect().x, node.data[at]]);
    }
    return placed.sort(([a], [b]) => a - b).map(([, character]) => character).join("");
}"""


def is_in_view(locator):
    box, height = locator.bounding_box(), locator.page.viewport_size["height"]
    return 0 <= box["y"] <= height - box["height"]


def test_tags_and_placeholders_read_forwards_in_arabic_and_in_its_editor(stack, visit):
    texts = {"en": "You have %d <b>files</b>", "ar": "لديك %d <b>ملفات</b>"}
    stack.fill(label(texts, languages=["ar"]))
    page = visit(RECORD)
    shown = f"</b>{'ملفات'[::-1]}<b> %d {'لديك'[::-1]}"

    assert page.locator(".translation").evaluate(LEFT_TO_RIGHT) == shown
    box = edit(page, ARABIC)
    assert box.evaluate(LEFT_TO_RIGHT) == shown
    box.fill("")
    page.keyboard.type("عندك %d <b>ملفات")
    box.locator(".token").nth(1).wait_for()
    assert "<b> %d " in box.evaluate(LEFT_TO_RIGHT)
    page.keyboard.type("</b>")
    keys(page, "Enter")

    sees(cell(page, ARABIC), "Corrected")
    assert stack.texts()["ar"] == "عندك %d <b>ملفات</b>"


def test_a_long_text_is_folded_beside_its_source_with_the_finding_in_view(stack, visit):
    rules = [f"Rule {number} lets every guest use the garden." for number in range(1001, 1121)]
    rules[99] = "Rule 1100 lets {name} use the garden."
    stack.fill(label("\n\n".join(rules), languages=["de"]))
    before = stack.texts()["de"].split("\n\n")
    add_notes(
        stack, "text", "de", doubts=[{"code": "omission", "message": "It lacks 'Rule 1100'."}]
    )
    page = visit(RECORD)

    [source, value] = page.locator(".pair:visible .text").all()
    assert (source.inner_text(), value.inner_text()) == (rules[99], before[99])
    assert source.bounding_box()["y"] == value.bounding_box()["y"]
    assert is_in_view(page.get_by_text("Doubted:"))
    press(page, "The whole text (120 paragraphs)")
    assert page.locator(".pair:visible").count() == 120
    assert page.evaluate("document.documentElement.scrollHeight") < 1_000

    edit(page)
    box = page.get_by_label("paragraph 100", exact=False)
    box.fill("Regel 1100 erlaubt den Garten.")
    sees(page, "See paragraph 100.")
    assert is_in_view(box)
    assert is_in_view(page.get_by_text("must have the placeholder"))
    before[99] = "Regel 1100 erlaubt {name} den Garten."
    box.fill(before[99])
    keys(page, "Control+Enter")
    sees(cell(page), "Corrected")
    assert stack.texts()["de"] == "\n\n".join(before)


def test_a_record_holding_a_script_appears_as_text(stack, visit):
    text = "</template></textarea><img src=x onerror=\"document.title = 'ran'\"> &amp;"
    stack.fill(label({"en": text, "de": text}))

    # With the CSP off, escaping alone must hold.
    page = visit(RECORD, bypass_csp=True)
    assert edit(page).inner_text() == text
    page.keyboard.type(" ja")
    press(page, "Save")
    sees(cell(page), "Corrected")

    assert cell(page).locator(".translation").inner_text() == f"{text} ja"
    assert page.title() == "1 · Glossline"


def test_failures_are_filtered_and_only_those_that_it_can_help_have_a_retry(stack, visit):
    stack.model.always = lambda _, answer: replace(answer, json={"rows": [["A", "Hallo"]]})
    stack.fill(label("Hello {name}", languages=["de"]), label(" ", "blank"))
    stack.fill(label("word " * 50_000, "huge"))
    stack.model.always = None
    page = visit("failures")

    page.get_by_label("Needs").select_option("A change by its sender")
    page.get_by_text("What the model wrote").wait_for(state="detached")
    assert page.get_by_text("The service that saves this record must").count() == 2
    assert page.get_by_role("button", name="Retry").count() == 0
    page.get_by_role("link", name="label / blank").click()
    sees(cell(page), "Failed")
    assert page.get_by_role("button", name="Retry").count() == 0


def test_a_narrow_window_needs_no_sideways_scrolling(stack, visit):
    stack.fill(job(description="senior" * 80), job("long" * 60), label(" ", "long" * 60))
    page = visit("", viewport={"width": 340, "height": 700}, color_scheme="dark")
    sees(page, "reviewed")
    home, width = page.url, "document.documentElement.scrollWidth"

    assert page.evaluate(width) <= 340
    for path in ("records", "queue", "queue?language=fields", "record?id=1", "failures?code="):
        page.goto(f"{home}{path}{'&' if '?' in path else '?'}type=job")
        for opener in (
            page.locator("[data-do=edit]").all()[-1:] + page.locator(".popup summary").all()
        ):
            opener.click()
            assert page.evaluate(width) <= 340, path
        assert page.evaluate(width) <= 340, path
