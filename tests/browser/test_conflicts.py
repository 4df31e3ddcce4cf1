"""Two people, or a person and the record's sender, at one cell. Each person has a tab."""

import pytest

from tests.support.browser import cell, edit, focused, keys, press, retype, sees
from tests.support.nested import dish, settings
from tests.support.stack import job, label

pytestmark = pytest.mark.browser

QUEUE, RECORD = "queue?type=label&language=de", "record?type=label&id=1"
APPLES = "text in German of apples"
HABIT_MS = 300


def marked(row):
    return row.locator(".comparison mark").all_inner_texts()


def save(page, text, name="text in German"):
    edit(page, name)
    retype(page, text)
    keys(page, "Enter")


def test_the_keys_for_the_next_row_neither_replace_a_colleagues_text_nor_enter_ours(stack, visit):
    stack.fill(*(label(f"Fresh {name}", name) for name in ("apples", "beans", "cakes")))
    ana, ben = visit(QUEUE, editor="ana"), visit(QUEUE, editor="ben")
    keys(ben, "Enter")
    retype(ben, "Frische Birnen")
    save(ana, "Frische Äpfel", APPLES)
    sees(ana, "Saved")

    for key in ("Enter", "Enter", "Enter", "a"):
        keys(ben, key)
        ben.wait_for_timeout(HABIT_MS)

    sees(ben, "Approved text in German of cakes")
    assert stack.texts(id="apples")["de"] == "Frische Äpfel"
    assert cell(ben, APPLES).get_by_role("textbox").inner_text() == "Frische Birnen"
    assert marked(cell(ben, APPLES)) == ["Äpfel", "Birnen"]


def test_only_the_button_replaces_a_colleagues_text_and_the_history_keeps_it(stack, visit):
    stack.fill(label("Basket"))
    ana, ben = visit(QUEUE, editor="ana"), visit(QUEUE, editor="ben")
    row = cell(ben, "text in German of 1")
    save(ana, "Wagen", "text in German of 1")
    sees(ana, "Saved")
    save(ben, "Korb", "text in German of 1")
    sees(row, "Stored now")

    for key in ("Enter", "Enter", "a", "e", "Shift+A", "Space"):
        keys(ben, key)
        ben.wait_for_timeout(HABIT_MS / 3)
    for key in ("Enter", "Control+Enter"):
        row.get_by_role("textbox").press(key)
    ben.wait_for_timeout(HABIT_MS)
    assert (stack.texts()["de"], row.get_by_role("textbox").inner_text()) == ("Wagen", "Korb")
    assert row.get_by_role("button").all_inner_texts() == [
        "Keep the stored value",
        "Replace it with mine",
    ]

    press(row, "Replace it with mine")
    sees(ben, "Saved")
    assert stack.texts()["de"] == "Korb"
    row.get_by_text("History (2)").click()
    sees(row, "by ana (local), 2027-01-15")
    press(row, "Put back")
    sees(row, "History (3)")
    assert stack.texts()["de"] == "Wagen"


def test_keeping_the_stored_value_ends_the_conflict(stack, visit):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    stack.correct("text", "de", "Wagen")
    save(page, "Korb")

    press(cell(page), "Keep the stored value")

    assert cell(page).locator(".translation").inner_text() == "Wagen"
    save(page, "Warenkorb")
    sees(page, "Saved")
    assert stack.texts()["de"] == "Warenkorb"


def test_a_second_press_of_a_does_not_approve_the_value_that_refused_the_first(stack, visit):
    stack.fill(label("Basket"))
    page = visit(QUEUE)
    stack.fill(label("Trolley"))

    keys(page, "a")
    sees(page, "The source is now")
    keys(page, "a", "Shift+A")

    sees(page, "Nothing on this page is left to approve")
    assert "approved" not in stack.record()["provenance"]["text"]["de"]
    page.get_by_label("Approve text in German of 1").click()
    sees(page, "This page is done")


@pytest.mark.parametrize("path", [QUEUE, RECORD])
def test_a_text_stays_with_its_item_when_the_list_is_reordered(stack, visit, path):
    stack.deploy(settings())
    stack.fill(dish(steps=["Slice the onions", "Whip the cream"]))
    page, of = visit(path), " of 1" * (path == QUEUE)
    edit(page, f"steps[0] in German{of}")
    retype(page, "Zwiebeln schneiden")
    stack.fill(dish(steps=["Whip the cream", "Slice the onions"]))

    keys(page, "Enter")

    sees(page, f"Saved steps[1] in German{of}.")
    sees(cell(page, f"steps[0] in German{of}"), "Unreviewed")
    cream, onions = stack.texts("steps")
    assert (onions["en"], onions["de"]) == ("Slice the onions", "Zwiebeln schneiden")
    assert cream["de"] != onions["de"]


def test_a_text_for_an_item_that_has_gone_lands_on_no_other(stack, visit):
    stack.deploy(settings())
    stack.fill(dish(steps=["Contains peanuts"]))
    page = visit(QUEUE)
    stack.fill(dish(steps=["Contains walnuts"]))
    before = stack.texts("steps")

    save(page, "Enthält Erdnüsse", "steps[0] in German of 1")
    sees(page, "Not changed")
    page.get_by_role("textbox").press("Enter")
    page.wait_for_timeout(HABIT_MS)

    assert page.get_by_role("textbox").inner_text() == "Enthält Erdnüsse"
    assert stack.texts("steps") == before


@pytest.mark.parametrize("path", [QUEUE, RECORD])
def test_a_changed_source_is_redrawn_beside_the_typed_text(stack, visit, path):
    stack.fill(label("Red basket"))
    page, name = visit(path), "text in German" + " of 1" * (path == QUEUE)
    stack.fill(label("Green basket"))

    save(page, "Roter Korb", name)

    sees(page, "The source is now")
    assert marked(cell(page, name))[:2] == ["Red", "Green"]
    assert page.locator(":is(.original, .source .text):visible").all_inner_texts() == [
        "Green basket"
    ]
    assert page.get_by_role("textbox").inner_text() == "Roter Korb"


@pytest.mark.parametrize("path", ["queue?type=job&language=fields", "record?type=job&id=1"])
def test_an_ads_new_salary_is_redrawn_with_the_fields_that_share_the_text(stack, visit, path):
    stack.fill(job(description="A senior role.\nSalary min: 50000"))
    page, of = visit(path), " of 1" * path.startswith("queue")
    stack.fill(job(description="A junior role.\nSalary min: 30000"))

    save(page, "51000", f"salary_min{of}")

    sees(page, "The source is now")
    sees(page.locator(".extraction .source"), "30000")
    sees(cell(page, f"seniority{of}").locator(".value"), "junior")
    assert marked(cell(page, f"salary_min{of}"))[-2:] == ["30000", "51000"]
    assert stack.record("job")["fields"]["salary_min"] == 30_000


def test_edits_of_two_paragraphs_are_both_shown_and_both_kept(stack, visit):
    rules = [f"Rule {number} lets every guest use the garden." for number in range(1, 43)]
    stack.fill(label("\n\n".join(rules), languages=["de"]))
    wanted = stack.texts()["de"].split("\n\n")
    wanted[20], wanted[30] = "Regel 21 ist von Ana.", "Regel 31 ist von Ben."
    ana, ben = visit(RECORD, editor="ana"), visit(RECORD, editor="ben")
    for page, number in ((ana, 21), (ben, 31)):
        edit(page)
        page.get_by_label(f"paragraph {number}").click()
        retype(page, wanted[number - 1])
    keys(ana, "Control+Enter")
    sees(ana, "Saved")

    keys(ben, "Control+Enter")

    sees(ben, "The value is now, paragraph 21")
    shown = ben.locator(".comparison .pair > :last-child .text").all_inner_texts()
    assert shown == [wanted[20], wanted[30]]
    press(ben, "Replace it with mine")
    sees(ben, "Saved")
    assert stack.texts()["de"] == "\n\n".join(wanted)


def test_undo_after_a_colleagues_replacement_shows_their_text_and_says_why(stack, visit):
    stack.fill(label("Basket"))
    ana = visit(RECORD, editor="ana")
    save(ana, "Korb")
    sees(ana, "Saved")
    ben = visit(RECORD, editor="ben")
    save(ben, "Warenkorb")
    sees(ben, "Saved")

    keys(ana, "u")

    sees(ana.get_by_role("status").filter(has_text="Not changed"), "ben")
    sees(cell(ana).locator(".value"), "Warenkorb")
    assert stack.texts()["de"] == "Warenkorb"


def test_a_refused_undo_does_not_let_a_new_draft_pass_over_the_colleagues_text(stack, visit):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    save(page, "Korb")
    sees(page, "Saved")
    edit(page).fill("Körbchen")
    stack.correct("text", "de", "Wagen", editor="ben")

    keys(page, "Escape", "u")

    sees(page, "Stored now")
    page.get_by_role("textbox").press("Enter")
    page.wait_for_timeout(HABIT_MS)
    assert (stack.texts()["de"], marked(cell(page))) == ("Wagen", ["Wagen", "Körbchen"])


def test_undo_of_a_change_that_a_colleague_made_first_leaves_it(stack, visit):
    stack.fill(label("Basket"))
    ana, ben = visit(RECORD, editor="ana"), visit(RECORD, editor="ben")
    for page in (ana, ben):
        save(page, "Korb")
        sees(page, "Saved")

    keys(ben, "u")

    sees(ben, "There is nothing of yours to undo")
    assert stack.texts()["de"] == "Korb"
    assert stack.record()["provenance"]["text"]["de"]["by"] == "ana (local)"


@pytest.mark.parametrize("source", ["Basket", "Trolley"], ids=["current", "stale"])
def test_undo_brings_back_a_colleagues_value_under_their_name(stack, visit, source):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb", editor="ana")
    stack.fill(label(source))
    before, page = stack.record(), visit(RECORD, editor="ben")
    save(page, "Wagen")
    sees(page, "Saved")

    keys(page, "u")

    sees(page, "Undone")
    sees(cell(page).locator(".who"), "ana")
    assert ("Stale:" in cell(page).inner_text()) == (source == "Trolley")
    after = stack.record()
    assert (after["fields"], after["provenance"]) == (before["fields"], before["provenance"])


def test_a_stale_text_with_an_old_placeholder_is_not_approved(stack, visit):
    stack.fill(label("Hello {name}"))
    stack.correct("text", "de", "Hallo {name}")
    stack.fill(label("Hello {user}"))
    page = visit(QUEUE)

    keys(page, "a")

    sees(page.locator(".verdict"), "{user}")
    assert stack.record()["provenance"]["text"]["de"]["stale"]


def test_a_refused_text_does_not_take_the_focus_from_the_next_row(stack, visit):
    stack.fill(label("Hello {name}", "a"), label("Door", "b"))
    page = visit(QUEUE)

    save(page, "Hallo", "text in German of a")

    sees(page, "Not changed")
    assert (focused(page), page.get_by_role("textbox").inner_text()) == ("b", "Hallo")
