"""Extracted values: their controls, and their places in the text."""

from dataclasses import replace

import pytest

from tests.support.browser import PHONE, cell, edit, is_on_top, keys, press, sees
from tests.support.stack import job, with_type

pytestmark = pytest.mark.browser

JOB = "record?type=job&id=1"
NUMBER, TEXT = {"type": "number"}, {"type": "string"}
FLAT = {
    "costs": {"type": "object", "properties": {"rent": NUMBER, "deposit": NUMBER}},
    "rooms": {
        "type": "array",
        "items": {"type": "object", "properties": {"name": TEXT, "size": NUMBER}},
    },
}
ROOMS = [{"name": "Kitchen", "size": 12}, {"name": "Hall", "size": 17}]
FILLER = "We bake bread every morning.\n" * 80


@pytest.fixture
def flat(stack):
    stack.deploy(with_type("job", extract={"schema": {"type": "object", "properties": FLAT}}))
    row = {"costs": {"rent": 950, "deposit": 1900}, "rooms": ROOMS}
    stack.model.always = lambda request, answer: (
        replace(answer, json=row) if request.purpose == "extract" else answer
    )
    stack.fill(job(description=f"Rent 950, deposit 1900.\n{FILLER}Kitchen 12. Hall 17."))


def test_a_number_inside_an_object_has_a_control_of_its_own(stack, flat, visit):
    page = visit(JOB)
    assert "{" not in cell(page, "costs").inner_text()

    edit(page, "costs")
    page.get_by_label("Your value for costs.rent").fill("9.000")
    sees(page, "rent: 9.000 is ambiguous")
    page.get_by_label("Your value for costs.rent").fill("900")
    keys(page, "Enter")

    sees(page, "Saved costs.")
    assert stack.record("job")["fields"]["costs"] == {"rent": 900, "deposit": 1900}


def test_a_list_has_a_row_for_each_item_and_rows_come_and_go(stack, flat, visit):
    page = visit(JOB)

    edit(page, "rooms")
    assert is_on_top(page.locator("mark.current"))
    press(page, "Remove rooms[0]")
    press(page, "Add an item to rooms")
    keys(page, *"Bath", "Tab", "6")
    press(page, "Add an item to rooms")
    press(page, "Save")

    sees(page, "Saved rooms.")
    assert stack.record("job")["fields"]["rooms"] == [ROOMS[1], {"name": "Bath", "size": 6}]


def test_a_click_on_a_part_of_a_value_marks_that_parts_place(flat, visit):
    page = visit(JOB)

    cell(page, "rooms").get_by_text("17", exact=True).click()

    assert page.locator("mark.current").all_inner_texts() == ["17"]
    assert is_on_top(page.locator("mark.current"))


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("path", [JOB, "queue?type=job&language=fields"])
def test_a_click_on_a_salary_brings_its_place_into_view(stack, visit, screen, path):
    stack.fill(job(description=f"A senior role.\n{FILLER}Salary min: 52000\n{FILLER}"))
    page = visit(path, **screen)
    salary = page.locator(".value").get_by_text("52000")

    salary.click()

    assert page.locator("mark.current").inner_text() == "52000"
    assert is_on_top(page.locator("mark.current"))
    assert is_on_top(salary)
