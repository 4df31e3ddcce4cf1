import threading
from dataclasses import replace

import pytest

from glossline.errors import Alert, Unavailable
from glossline_cli.api.target import Target
from tests.cli.review.browsing import typed_in, words
from tests.support.stack import job, label

GERMAN = "text in German"
CORRECTIONS = "/corrections/{type}/{id}"


@pytest.fixture
def greeting(stack):
    stack.fill(label("Hello {name}"))


@pytest.fixture
def failed(stack):
    stack.model.always = lambda _, answer: replace(answer, json={"rows": [["A", "Hallo"]]})
    stack.fill(label("Hello {name}", languages=["de"]))
    stack.model.always = None


def test_a_correction_is_stored_and_shown(stack, browser, greeting):
    page = browser.record().save(GERMAN, "Hallo {name}")

    assert "Hallo {name} Saved editor" in words(page.cell(GERMAN))
    assert stack.texts()["de"] == "Hallo {name}"


def test_a_finding_is_shown_beside_the_text_as_it_was_typed(stack, browser, greeting):
    before = stack.texts()

    page = browser.record().save(GERMAN, "\nHallo <du>")

    assert page.status == 422
    assert "placeholder '{name}'" in words(page.cell(GERMAN))
    assert "open" in page.cell(GERMAN).find("details").attrib
    assert typed_in(page.cell(GERMAN)) == "\nHallo <du>"
    assert stack.texts() == before


def test_checking_stores_nothing(stack, browser, greeting):
    before, page = stack.record(), browser.record()

    assert "{name}" in page.check(GERMAN, "Hallo")["problems"][0]
    assert page.check(GERMAN, "Hallo {name}") == {"problems": [], "warnings": []}
    assert stack.record() == before


def test_a_conflict_shows_both_texts_and_a_second_save_wins(stack, browser, greeting):
    page = browser.record()
    stack.correct("text", "de", "Servus {name}")

    page = page.save(GERMAN, "Moin {name}")

    assert (page.status, stack.texts()["de"]) == (409, "Servus {name}")
    assert "Servus {name}" in words(page.cell(GERMAN))
    page.press("Save", page.cell(GERMAN))
    assert stack.texts()["de"] == "Moin {name}"


def test_another_error_does_not_hide_a_conflict(stack, deployed, refusals, greeting):
    page = deployed.record()
    stack.correct("text", "de", "Servus {name}")
    refusals[CORRECTIONS] = 503
    page = page.save(GERMAN, "Moin {name}")
    refusals.clear()

    assert page.press("Save", page.cell(GERMAN)).status == 409


@pytest.mark.parametrize("refusal", [403, Unavailable("unreachable", "no network"), KeyError("x")])
@pytest.mark.parametrize("also", [(), ("/records/{type}/{id}",)])
def test_the_text_outlives_any_error(deployed, refusals, greeting, refusal, also):
    page = deployed.record()
    refusals.update(dict.fromkeys((CORRECTIONS, *also), refusal))

    page = page.save(GERMAN, "Moin {name}")

    assert page.status >= 400
    assert typed_in(page.root) == "Moin {name}"


def test_the_text_outlives_its_cell_and_its_record(stack, browser, greeting):
    page = browser.record()

    stack.fill({"type": "label", "id": "1", "fields": {"other": "x"}})
    assert typed_in(page.save(GERMAN, "Moin {name}").root) == "Moin {name}"
    stack.delete()
    assert typed_in(page.save(GERMAN, "Moin {name}").root) == "Moin {name}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_an_untouched_text_keeps_its_line_breaks(stack, browser, newline):
    source, german = (text.replace("|", newline) for text in ("|One|Two|", "|Eins|Zwei|"))
    stack.fill(label({"en": source, "de": german}))
    page = browser.record()

    page.press("Save", page.cell(GERMAN))

    assert stack.record()["provenance"]["text"]["de"]["owner"] == "editor"
    assert stack.texts()["de"] == german


def test_a_long_text_outside_ascii_can_be_corrected(stack, browser):
    stack.save(label("The basket is full. " * 9_000, languages=["ru"]))
    russian = "Корзина уже полна. " * 9_000

    browser.record().save("text in Russian", russian)

    assert stack.texts()["ru"] == russian


def test_a_field_takes_the_type_of_its_schema(stack, browser):
    stack.fill(job())

    page = browser.record("job").save("salary_min", "1200").save("skills", '["rye"]')
    page = page.press("Save as no value", page.cell("seniority"))

    fields = stack.record("job")["fields"]
    assert (fields["salary_min"], fields["skills"], fields["seniority"]) == (1200, ["rye"], None)
    for text in ("plenty", "NaN", "1e999", ""):
        assert page.save("salary_min", text).status in (400, 422)


def test_a_release_has_the_model_fill_the_cell_again(stack, browser, greeting):
    stack.correct("text", "de", "Hallo {name}")
    stack.fill(label("Goodbye {name}"))

    page = browser.record().press("Release")

    assert "Released model" in words(page.cell(GERMAN))
    assert stack.record()["status"] == "done"


def test_a_release_spares_a_correction_that_the_editor_has_not_seen(stack, browser, greeting):
    stack.correct("text", "de", "Hallo {name}")
    page = browser.record()
    stack.correct("text", "de", "Servus {name}")

    assert page.press("Release").status == 409
    assert stack.texts()["de"] == "Servus {name}"


def test_a_failure_shows_its_findings_and_candidate_and_can_be_retried(stack, browser, failed):
    for page in (browser.record(), browser.open("failures")):
        assert "placeholder '{name}'" in words(page.all("ul[@class='findings']")[0])
        assert "Rejected candidate Hallo" in page.text

    assert "There are no failures" in page.press("Retry").text
    assert stack.record()["status"] == "done"


def test_a_failed_cell_can_be_filled_without_leave_to_read_failures(
    stack, deployed, refusals, failed
):
    refusals.update(dict.fromkeys(("/config", "/failures", "/failures/retry"), 403))
    page = deployed.record()

    assert "AWS role does not allow" in page.press("Retry").text
    page.save(GERMAN, "Hallo {name}")
    assert stack.record()["status"] == "done"


def test_a_retry_that_cannot_help_says_so(stack, browser):
    stack.fill(label(" "))

    assert "Nothing was reopened" in browser.record().press("Retry").text


def test_a_deployed_stack_is_left_to_do_its_own_work(stack, deployed, failed):
    page = deployed.record().press("Retry")

    assert "Work is in progress" in page.text
    assert stack.record()["status"] == "pending"


def test_open_work_waits_until_it_is_asked_for(stack, browser):
    stack.save(label("Basket"))

    page = browser.record().follow("backlog")
    assert stack.model.calls() == 0

    assert "Live records waiting 0" in page.press("Finish the open work").text


def test_work_that_only_a_person_can_help_says_why(stack, browser, failed):
    stack.model.always = Alert("access_denied", "Allow bedrock:InvokeModel.")

    page = browser.record().press("Retry")

    assert "The open work has stopped: Allow bedrock:InvokeModel." in page.text


def test_the_page_answers_while_the_model_is_slow(stack, browse, failed, monkeypatch):
    asked, may_answer, waits = threading.Event(), threading.Event(), []

    def slow():
        asked.set()
        waits.append(may_answer.wait(10))

    monkeypatch.setattr("glossline_cli.review.work.PATIENCE_SECONDS", 0)
    stack.model.before_answering(slow)
    browser = browse(Target(stack.api, stack.local))

    browser.record().press("Retry")
    assert asked.wait(10)
    page = browser.record()
    may_answer.set()

    assert "Work is in progress" in page.text
    assert False not in waits
