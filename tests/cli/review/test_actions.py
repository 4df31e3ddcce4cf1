import threading
from dataclasses import replace

import pytest

from glossline.errors import Alert, Unavailable
from glossline_cli.api.target import Target
from tests.cli.review.browsing import parsed, words
from tests.support.stack import job, label

GERMAN = "text in German"
REVIEW = "/review/{type}"


@pytest.fixture
def greeting(stack):
    stack.fill(label("Hello {name}"))


@pytest.fixture
def failed(stack):
    stack.model.always = lambda _, answer: replace(answer, json={"rows": [["A", "Hallo"]]})
    stack.fill(label("Hello {name}", languages=["de"]))
    stack.model.always = None


def test_a_correction_is_stored_and_answered_with_its_cell(stack, browser, greeting):
    result = browser.record().save(GERMAN, "Hallo {name}")

    assert "Hallo {name} ✎ Corrected" in words(parsed(result["html"]))
    assert stack.texts()["de"] == "Hallo {name}"


def test_checking_stores_nothing(stack, browser, greeting):
    before, page = stack.record(), browser.record()

    assert "{name}" in page.save(GERMAN, "Hallo", dry_run=True)["problems"][0]
    assert page.save(GERMAN, "Hallo {name}", dry_run=True)["problems"] == []
    assert stack.record() == before


@pytest.mark.parametrize("action", ["approve", "correct", "release"])
def test_no_change_passes_over_a_value_that_the_editor_has_not_seen(
    stack, browser, greeting, action
):
    page = browser.record()
    stack.correct("text", "de", "Servus {name}")

    result = page.change(GERMAN, action)

    assert result["conflict"]
    assert "Servus {name}" in words(parsed(result["html"]))
    assert stack.texts()["de"] == "Servus {name}"


@pytest.mark.parametrize(
    ("refusal", "said"),
    [
        (403, "AWS role does not allow"),
        (Unavailable("unreachable", "no network"), "no network"),
        (KeyError("x"), "failed with KeyError"),
    ],
)
def test_any_error_is_answered_with_a_sentence(deployed, refusals, greeting, refusal, said):
    page = deployed.record()
    refusals[REVIEW] = refusal

    assert said in page.save(GERMAN, "Moin {name}")["problems"][0]


def test_a_change_to_a_deleted_record_says_so(stack, browser, greeting):
    page = browser.record()
    stack.delete()

    assert "label/1" in page.save(GERMAN, "Moin {name}")["problems"][0]


def test_a_long_text_outside_ascii_can_be_corrected(stack, browser):
    stack.save(label("The basket is full. " * 9_000, languages=["ru"]))
    russian = "Корзина уже полна. " * 9_000

    browser.record().save("text in Russian", russian)

    assert stack.texts()["ru"] == russian


def test_a_field_is_checked_against_its_schema(stack, browser):
    stack.fill(job())

    assert "seniority" in browser.record("job").save("seniority", '"boss"')["problems"][0]


def test_a_release_has_the_model_fill_the_cell_again(stack, browser, greeting):
    stack.correct("text", "de", "Hallo {name}")
    stack.fill(label("Goodbye {name}"))
    page = browser.record()

    assert "the model is asked again" in page.change(GERMAN, "release", dry_run=True)["preview"]
    page.change(GERMAN, "release")

    assert f"{stack.texts()['de']} " in words(browser.record().cell(GERMAN))
    assert stack.record()["status"] == "done"


def test_a_failure_shows_its_findings_and_candidate_and_can_be_retried(stack, browser, failed):
    for page in (browser.record(), browser.open("failures")):
        assert "placeholder '{name}'" in words(page.all("ul[@class='findings']")[0])
        assert "What the model wrote Hallo" in page.text

    assert "tried again" in page.press("Retry")["said"]
    assert stack.record()["status"] == "done"
    assert "already gone" in page.press("Retry")["said"]


def test_a_failed_cell_can_be_filled_without_leave_to_read_failures(
    stack, deployed, refusals, failed
):
    refusals.update(dict.fromkeys(("/config", "/failures", "/failures/retry"), 403))
    page = deployed.record()

    assert "AWS role does not allow" in page.press("Retry")["problem"]
    page.save(GERMAN, "Hallo {name}")
    assert stack.record()["status"] == "done"


def test_a_deployed_stack_is_left_to_do_its_own_work(stack, deployed, failed):
    deployed.record().press("Retry")

    assert "Work is in progress" in deployed.record().text
    assert stack.record()["status"] == "pending"


def test_open_work_waits_until_it_is_asked_for(stack, browser):
    stack.save(label("Basket"))

    page = browser.record()
    assert stack.model.calls() == 0
    page.press("Finish the open work")

    assert stack.record()["status"] == "done"


def test_work_that_only_a_person_can_help_says_why(stack, browser, failed):
    stack.model.always = Alert("access_denied", "Allow bedrock:InvokeModel.")

    browser.record().press("Retry")

    assert "The open work has stopped: Allow bedrock:InvokeModel." in browser.record().text


def test_the_page_answers_while_the_model_is_slow(stack, browse, failed, monkeypatch):
    asked, may_answer, waits = threading.Event(), threading.Event(), []

    def slow():
        asked.set()
        waits.append(may_answer.wait(10))

    monkeypatch.setattr("glossline_cli.review.site.PATIENCE_SECONDS", 0)
    stack.model.before_answering(slow)
    browser = browse(Target(stack.api, stack.local))

    browser.record().press("Retry")
    assert asked.wait(10)
    page = browser.record()
    may_answer.set()

    assert "Work is in progress" in page.text
    assert False not in waits


def test_changes_carry_the_name_that_the_page_was_started_with(stack, browse):
    stack.fill(label("Basket"))
    browser = browse(Target(stack.api, stack.local), editor="night desk")

    browser.record().change("text in German", "approve")

    assert "by night desk (" in browser.record().text
