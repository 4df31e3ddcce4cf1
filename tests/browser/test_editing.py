"""One cell's editor: what it accepts, and that nothing typed is lost."""

import pytest

from glossline.ports.engine import StopReason
from tests.support.browser import cell, edit, keys, press, sees
from tests.support.stack import JOB_SCHEMA, job, label, stopping, with_type

pytestmark = pytest.mark.browser

RECORD, JOB = "record?type=label&id=1", "record?type=job&id=1"
FRENCH = "text in French"
MORE_FIELDS = {
    "remote": {"type": "boolean"},
    "start": {"type": "string", "format": "date"},
    "team": {"type": "string"},
    "perks": {"type": "array", "items": {"enum": ["bike", "lunch", "gym"]}},
}


def owner(stack, language="de"):
    return stack.record()["provenance"]["text"][language]["owner"]


def test_an_editor_sees_findings_while_typing_and_corrects_a_value(stack, visit):
    stack.fill(label("Hello {name}", "menu/../#1?"))
    page = visit("records?type=label")
    page.get_by_role("link", name="menu/../#1?").click()

    box = edit(page)
    box.fill("Hallo")
    sees(page, "must have the placeholder '{name}'")
    box.fill("Hallo {name}")
    sees(page, "This passes the checks.")
    press(page, "Save")

    sees(cell(page), "Corrected")
    assert stack.texts(id="menu/../#1?")["de"] == "Hallo {name}"


def test_a_changed_number_warns_and_is_saved(stack, visit):
    stack.fill(label("Carries up to 120 kg"))
    page = visit(RECORD)
    edit(page).fill("Trägt bis zu 210 kg")
    sees(page, "You can save this, but check")
    press(page, "Save")

    sees(page, "Saved, but check")
    assert stack.texts()["de"] == "Trägt bis zu 210 kg"


def test_an_ambiguous_number_is_named_and_a_grouped_one_is_read(stack, visit):
    stack.fill(job())
    page = visit(JOB)

    box = edit(page, "salary_min")
    box.fill("80.000")
    box.press("Enter")
    sees(cell(page, "salary_min"), "80.000 is ambiguous")
    assert stack.record("job")["fields"]["salary_min"] is None
    box.fill("80 000")
    box.press("Enter")

    sees(cell(page, "salary_min"), "Corrected")
    assert stack.record("job")["fields"]["salary_min"] == 80_000


def test_each_field_has_a_control_that_suits_its_schema(stack, request):
    schema = {"type": "object", "properties": {**JOB_SCHEMA["properties"], **MORE_FIELDS}}
    stack.deploy(with_type("job", extract={"schema": schema}))
    stack.fill(job())
    stack.correct("team", None, "Ovens", type="job")
    page = request.getfixturevalue("visit")(JOB)

    edit(page, "seniority").select_option("mid")
    edit(page, "remote").select_option("No")
    edit(page, "skills").fill("rye\nwheat, spelt\n")
    edit(page, "start").fill("5 March 2027")
    edit(page, "team").fill("")
    edit(page, "perks").get_by_label("gym").check()
    for name in ("seniority", "skills", *MORE_FIELDS):
        press(cell(page, name), "Save")
        sees(page, f"Saved {name}.")

    wanted = {"seniority": "mid", "remote": False, "skills": ["rye", "wheat, spelt"]}
    wanted |= {"start": "2027-03-05", "team": None, "perks": ["gym"]}
    assert {name: stack.record("job")["fields"][name] for name in wanted} == wanted


def test_saving_one_value_leaves_another_unsaved_until_it_is_discarded(stack, visit):
    stack.fill(label("Basket"))
    page, before = visit(RECORD), stack.texts()["fr"]
    french = edit(page, FRENCH)
    french.fill("Panier")

    edit(page).fill("Korb")
    keys(page, "Enter")

    sees(cell(page), "Corrected")
    sees(cell(page, FRENCH), "Unsaved")
    assert french.inner_text() == "Panier"
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    press(cell(page, FRENCH), "Discard")
    sees(cell(page, FRENCH), before)
    assert stack.texts()["fr"] == before


def test_saving_as_no_value_is_undone_with_the_typed_text(stack, visit):
    stack.fill(label("Basket"))
    page, before = visit(RECORD), stack.texts()
    box = edit(page)
    box.fill("Korb")
    press(page, "Save as no value")
    sees(cell(page), "Corrected")
    assert stack.texts()["de"] is None

    press(page, "Undo")

    sees(cell(page), "Unsaved")
    assert (box.inner_text(), stack.texts(), owner(stack)) == ("Korb", before, "model")


def test_release_shows_what_returns_and_can_be_undone(stack, visit):
    stack.fill(label("Basket"))
    machine = stack.texts()["de"]
    stack.correct("text", "de", "Korb")
    page = visit(RECORD)

    edit(page)
    sees(page, f"Release brings back {machine} (written by model-a)")
    press(page, "Release")
    sees(cell(page), "Unreviewed")
    assert stack.texts()["de"] == machine
    keys(page, "u")

    sees(page, "Undone")
    assert (stack.texts()["de"], owner(stack)) == ("Korb", "editor")


def test_a_release_is_undone_although_the_model_has_filled_the_cell_since(stack, visit):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Trolley"))
    page = visit(RECORD)
    edit(page)
    press(page, "Release")
    sees(page, "Released")
    stack.drain()

    keys(page, "u")

    sees(page, "Undone")
    sees(cell(page), "Stale:")
    assert stack.texts()["de"] == "Korb"


def test_a_reload_shows_the_value_that_replaced_ours(stack, visit):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    edit(page).fill("Korb")
    press(page, "Save")
    sees(page, "Saved")
    stack.correct("text", "de", "Warenkorb", editor="other")

    page.reload()

    sees(cell(page), "Warenkorb")
    sees(cell(page), "by other")
    assert "Saved" not in page.locator("body").inner_text()


def test_a_slow_stack_loses_no_typing_and_a_second_press_passes_no_conflict(stack, visit):
    stack.fill(label("Basket"))
    page, held = visit(RECORD), []
    page.route("**/changes", lambda route: held.append(route), times=1)
    edit(page).fill("Korb")
    stack.correct("text", "de", "Wagen")

    with page.expect_request("**/changes"):
        press(page, "Save")
    press(page, "Save")
    page.get_by_label(f"Approve {FRENCH}").click()
    french = edit(page, FRENCH)
    french.fill("Panier")
    held[0].continue_()

    sees(page, f"Approved {FRENCH}")
    assert (french.inner_text(), stack.texts()["de"]) == ("Panier", "Wagen")


def test_back_after_a_refused_save_and_a_good_one_shows_the_record(stack, visit):
    stack.fill(label("Hello {name}"))
    page = visit(RECORD)
    box = edit(page)
    box.fill("Hallo")
    press(page, "Save")
    sees(page, "Not changed")
    box.fill("Hallo {name}")
    press(page, "Save")
    sees(page, "Saved")

    page.get_by_role("link", name="Failures").click()
    page.go_back()

    sees(cell(page), "Hallo {name}")
    page.go_back()
    assert page.url == "about:blank"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_trailing_space_is_tidied_and_line_breaks_stay_as_they_were(stack, visit, newline):
    stack.fill(label("|One|Two|".replace("|", newline)))
    page = visit(RECORD)

    edit(page).fill("Eins")
    keys(page, "Enter")
    page.keyboard.type("Zwei ")
    keys(page, "Control+Enter")

    sees(cell(page), "Corrected")
    assert stack.texts()["de"] == "|Eins|Zwei|".replace("|", newline)


@pytest.mark.parametrize("fault", ["offline", "deleted"])
def test_the_text_stays_when_the_server_or_the_record_has_gone(stack, visit, fault):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    box = edit(page)
    box.fill("Korb")

    if fault == "offline":
        page.context.set_offline(True)
    else:
        stack.delete()
    press(page, "Save")

    sees(page, "Not changed")
    assert box.inner_text() == "Korb"


def test_a_page_with_work_in_progress_is_read_again_unless_an_editor_is_open(stack, visit):
    stack.save(label("Basket"))
    page = visit("")
    page.clock.install()
    page.goto(page.url + RECORD)
    box = edit(page)
    stack.drain()

    page.clock.run_for(10_000)
    sees(cell(page), "Pending")
    box.press("Escape")
    page.clock.run_for(10_000)

    sees(page, stack.texts()["de"])


def test_filling_a_failed_cell_takes_its_failure_off_the_page(stack, visit):
    stack.model.always = stopping(StopReason.REFUSED)
    stack.fill(label("Basket", languages=["de"]))
    page = visit(RECORD)

    edit(page).fill("Korb")
    press(page, "Save")

    page.get_by_role("button", name="Retry").wait_for(state="detached")
    sees(cell(page), "Korb")
