from dataclasses import replace

import pytest

from tests.support.stack import job, label

pytestmark = pytest.mark.browser

RECORD = "record?type=label&id=1"


def edit(page, language="German"):
    page.get_by_label(f"Edit text in {language}").click()
    return page.get_by_label(f"Your value for {language}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_editor_sees_findings_while_typing_and_corrects_a_value(stack, visit):
    stack.fill(label("Hello {name}", "menu/../#1?"))
    page = visit("")
    page.get_by_role("link", name="label").click()
    page.get_by_role("link", name="menu/../#1?").click()

    box = edit(page)
    box.fill("Hallo")
    page.get_by_text("must have the placeholder '{name}'").wait_for()
    box.fill("Hallo {name}")
    page.get_by_text("This passes the checks.").wait_for()
    press(page, "Save")

    page.get_by_text("Saved").wait_for()
    assert stack.texts(id="menu/../#1?")["de"] == "Hallo {name}"


def test_an_editor_retries_a_failure(stack, visit):
    stack.model.always = lambda _, answer: replace(answer, json={"rows": [["A", "Hallo"]]})
    stack.fill(label("Hello {name}", languages=["de"]))
    stack.model.always = None
    page = visit("failures")
    assert page.locator(".candidate").inner_text() == "Hallo"

    press(page, "Retry")

    page.get_by_text("There are no failures.").wait_for()
    assert stack.record()["status"] == "done"


def test_a_record_holding_a_script_appears_as_text(stack, visit):
    text = "</textarea><script>document.title = 'ran'</script>"
    stack.fill(label({"en": text, "de": text}))

    # With the CSP off, escaping alone must hold.
    page = visit(RECORD, bypass_csp=True)

    assert page.locator(".source .text").inner_text() == text
    assert edit(page).input_value() == text
    assert page.title() == "1 · Glossline"


def test_a_value_can_be_corrected_and_released_by_keyboard_alone(stack, visit):
    stack.fill(label("Basket", languages=["de"]))
    page, before = visit(RECORD), stack.texts()

    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.locator("textarea:focus").wait_for()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("Korb")
    page.keyboard.press("Control+Enter")
    page.get_by_text("Saved").wait_for()
    assert stack.texts()["de"] == "Korb"

    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.locator("textarea:focus").wait_for()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("Released").wait_for()
    assert stack.texts() == before


def test_forms_keep_text_and_line_breaks_without_javascript(stack, visit):
    stack.fill(label("\nHello\n{name}"))
    page = visit(RECORD, java_script_enabled=False)
    box = edit(page)

    box.fill("\nHallo\ndu")
    press(page, "Save")
    page.get_by_text("must have the placeholder").wait_for()
    assert box.input_value() == "\nHallo\ndu"
    box.fill("\nHallo\n{name}")
    press(page, "Save")

    page.get_by_text("Saved").wait_for()
    assert stack.texts()["de"] == "\nHallo\n{name}"


def test_saving_one_value_asks_before_dropping_another(stack, visit):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    french = edit(page, "French")
    french.fill("Panier")
    edit(page).fill("Korb")

    with page.expect_event("dialog") as asked:
        page.keyboard.press("Control+Enter")
    asked.value.dismiss()

    assert french.input_value() == "Panier"


def test_the_text_stays_when_the_server_has_gone(stack, visit):
    stack.fill(label("Basket"))
    page = visit(RECORD)
    box = edit(page)
    box.fill("Korb")
    page.get_by_text("This passes the checks.").wait_for()

    page.context.set_offline(True)
    press(page, "Save")

    page.get_by_text("does not answer").wait_for()
    assert box.input_value() == "Korb"


def test_a_page_with_work_in_progress_reloads_unless_an_editor_is_open(stack, visit, monkeypatch):
    monkeypatch.setattr("glossline_cli.review.work.BackgroundWork.running", True)
    stack.save(label("Basket"))
    page = visit("")
    page.clock.install()
    page.goto(page.url + RECORD)
    edit(page)
    stack.drain()

    page.clock.run_for(10_000)
    page.get_by_label("Your value for German").press("Escape")
    assert page.get_by_text("Work is in progress").is_visible()
    page.clock.run_for(10_000)

    page.get_by_text(stack.texts()["de"]).first.wait_for()


def test_right_to_left_text_starts_at_the_right(stack, visit):
    stack.fill(label({"en": "PDF ready!", "ar": "PDF جاهز!"}, languages=["ar"]))

    first, last = (
        visit(RECORD)
        .locator(".value .text")
        .evaluate(
            """({firstChild: text}) => [0, text.length - 1].map((at) => {
            const range = new Range();
            range.setStart(text, at);
            range.setEnd(text, at + 1);
            return range.getBoundingClientRect().x;
        })"""
        )
    )

    assert first > last


@pytest.mark.parametrize("path", ["", "records?type=job", "record?type=job&id=1", "failures"])
def test_a_narrow_window_needs_no_sideways_scrolling(stack, visit, path):
    stack.fill(job(description="senior" * 80), job("long" * 60), label(" ", "long" * 60))

    page = visit(path, viewport={"width": 340, "height": 700}, color_scheme="dark")

    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_changed_number_warns_and_is_saved(stack, visit):
    stack.fill(label("Carries up to 120 kg"))
    page = visit(RECORD)
    edit(page).fill("Trägt bis zu 210 kg")
    page.get_by_text("You can save this, but check").wait_for()
    press(page, "Save")

    page.get_by_text("Saved, but check").wait_for()
    assert stack.texts()["de"] == "Trägt bis zu 210 kg"
