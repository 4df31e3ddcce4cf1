"""Finishing by hand what the model got wrong, and leaving alone what was only looked at."""

import re
from dataclasses import replace

import pytest

from tests.support.browser import PHONE, cell, edit, is_on_top, keys, press, sees
from tests.support.stack import job, label

pytestmark = pytest.mark.browser

GERMAN = "queue?type=label&language=de&show="


def answering(stack, json):
    stack.model.always = lambda _, answer: replace(answer, json=json)


def test_a_refused_translation_is_mended_and_not_typed_again(stack, visit):
    answering(stack, {"rows": [["A", "Guten Tag"]]})
    stack.fill(label("Hello {name}", languages=["de"]))
    page = visit(GERMAN + "failed")
    sees(page, "On this page: 1 failed")
    sees(page, "the model's answer, not stored")

    keys(page, "Enter")
    page.keyboard.type(" {name}\n")

    sees(page, "This page is done")
    assert stack.texts()["de"] == "Guten Tag {name}"


def test_the_good_fields_of_a_refused_answer_are_accepted_one_by_one(stack, visit):
    answering(stack, {"seniority": "senior", "salary_min": 12345, "skills": ["sourdough"]})
    stack.fill(job())
    page = visit("queue?type=job&language=fields&show=failed")
    sees(cell(page, "seniority of 1"), "The same answer was wrong about salary_min.")
    sees(cell(page, "salary_min of 1"), "does not state 12345")

    keys(page, "Enter", "Enter")

    sees(page, "On this page: 2 failed")
    assert stack.record("job")["fields"]["seniority"] == "senior"


def test_correcting_the_one_wrong_field_finishes_the_row(stack, visit):
    answering(stack, {"seniority": "senior", "salary_min": 12345, "skills": ["sourdough"]})
    stack.fill(job())
    page = visit("queue?type=job&language=fields&show=failed")
    sees(cell(page, "salary_min of 1"), "Correct the fields at fault")

    edit(page, "salary_min of 1").fill("40000")
    keys(page, "Enter")

    sees(page, "On this page: 2 to review")
    fields = stack.record("job")["fields"]
    assert (fields["seniority"], fields["salary_min"]) == ("senior", 40_000)


def test_undo_brings_back_a_cells_failure_and_the_records(stack, visit):
    answering(stack, {"rows": [["A", "Guten Tag"]]})
    stack.fill(label("Hello {name}", languages=["de"]))
    page = visit("record?type=label&id=1")
    edit(page).fill("Hallo {name}")
    keys(page, "Enter")
    sees(page.locator("#status"), "done")

    keys(page, "u")

    sees(page.locator("#status"), "failed")
    sees(cell(page), "Failed:")
    sees(page, "Retry")
    assert stack.record()["status"] == "failed"


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_one_refused_paragraph_is_mended_among_the_good_ones(stack, visit, screen):
    def without_names(_, answer):
        rows = [[re.sub(r"\{name\} ?", "", text) for text in row] for row in answer.json["rows"]]
        return replace(answer, json={"rows": rows})

    stack.model.always = without_names
    lines = [f"Parcel {number} is on its way." for number in range(1, 121)]
    lines[89] = "The parcel for {name} is on its way."
    stack.fill(label("\n\n".join(lines), languages=["de"]))
    page = visit(GERMAN + "failed", **screen)
    sees(page, "See paragraph 90.")

    keys(page, "Enter")
    texts = page.get_by_role("textbox").all_inner_texts()
    assert len(texts) == 120
    assert all(text and text != line for text, line in zip(texts, lines, strict=True))
    box = page.get_by_label("paragraph 90")
    assert is_on_top(box)
    press(page, "Save")
    sees(page, "Not changed")
    sees(page.locator(".editor"), "See paragraph 90.")
    assert page.locator(".editor .suspect").get_attribute("data-number") == "90"
    assert is_on_top(page.get_by_role("button", name="Save", exact=True))

    texts[89] = "Das Paket für {name} ist unterwegs."
    box.fill(texts[89])
    press(page, "Save")
    sees(page, "This page is done")
    assert stack.texts()["de"] == "\n\n".join(texts)


def test_enter_twice_stores_nothing_in_a_cell_that_needs_no_approval(stack, visit):
    stack.fill(label("Apple", "a"), label({"en": "Bread", "de": "Brot"}, "b"), label(" ", "c"))
    stack.fill(label("Door", "d"))
    stack.api.approve("label", "a", "text", language="de")
    page = visit(GERMAN + "all")

    keys(page, *["Enter"] * 8)

    sees(page, "Approved text in German of d.")
    states = [each.state for each in stack.api.review_cells("label", "de")]
    assert states == ["approved", "supplied", "failed", "approved"]
