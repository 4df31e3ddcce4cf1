"""A stored doubt shows wherever its record does, and a check of meaning only warns a person."""

import pytest

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.pipeline.operations import corrections
from glossline_cli.terminal.tables import describe_record, show_corrected, show_record
from tests.cli.review.browsing import parsed, words
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import job, label

GERMAN = "text in German"
WARNING = "The telephone number differs from the source's."


@pytest.fixture
def doubted(stack):
    stack.fill(*(label("Basket", id) for id in "123"))
    add_notes(stack, "text", "de", id="2", doubts=[DOUBT])


@pytest.fixture
def warned(stack, monkeypatch):
    verdict = Verdict(doubts=(Doubt("number", WARNING),))
    monkeypatch.setattr(corrections, "check_correction", lambda *_: verdict)
    stack.fill(label("Basket"))


def test_the_page_shows_a_doubt_as_text_beside_its_value(doubted, browser):
    page = browser.record(id="2")
    assert f"Doubted: {DOUBT['message']}" in words(page.cell(GERMAN))
    assert "oubted" not in words(page.cell("text in French"))


def test_the_list_marks_doubted_records_and_can_show_only_those(doubted, browser):
    page = browser.open("records", type="label")
    assert ["1 doubted" in words(line) for line in page.all("ul/li")] == [False, True, False]
    page = browser.open("records", type="label", show="doubted")
    assert [words(link) for link in page.all("ul/li/a")] == ["2"]


def test_a_correction_clears_the_doubt(doubted, stack):
    assert [record.id for record in stack.api.list("label", doubted=True)] == ["2"]
    stack.correct("text", "de", "Korb", id="2")
    assert list(stack.api.list("label", doubted=True)) == []


def test_the_table_and_the_list_line_mark_a_doubt(doubted, stack, capsys):
    record = stack.api.get("label", "2")
    capsys.readouterr()
    show_record(record, as_json=False)
    shown = capsys.readouterr().out
    assert shown.count(", doubted") == 1
    assert f"doubted: text.de: number: {DOUBT['message']}" in shown
    assert describe_record(record).endswith("2  (doubted: text.de)")
    assert "doubted" not in describe_record(stack.api.get("label", "1"))


def test_a_withdrawn_value_shows_its_reason_and_what_the_model_said(stack, browser, capsys):
    stack.fill(job())
    add_notes(stack, "salary_min", None, "job", reason="It is not in the text.", candidate=0)
    cell = words(browser.record("job").cell("salary_min"))
    assert "It is not in the text." in cell
    assert "The model said 0" in cell
    show_record(stack.api.get("job", "1"), as_json=False)
    assert "salary_min: It is not in the text. (the model said 0)" in capsys.readouterr().out


def test_the_page_warns_while_typing_and_after_saving(warned, stack, browser):
    page = browser.record()
    assert page.save(GERMAN, "Korb", dry_run=True)["warnings"] == [WARNING]
    assert WARNING in words(parsed(page.save(GERMAN, "Korb")["html"]))
    assert stack.texts()["de"] == "Korb"
    assert WARNING not in browser.record().text


def test_the_command_warns_on_stderr(warned, stack, capsys):
    body = {"field": "text", "language": "de", "value": "Korb"}
    reply = stack.api.correct("label", "1", **body)
    show_corrected(reply, as_json=True)
    assert f"warning: number: {WARNING}" in capsys.readouterr().err


def test_a_reply_with_no_warning_has_no_such_key(stack):
    stack.fill(label("Basket"))
    assert "warnings" not in stack.correct("text", "de", None)


def test_the_evidence_for_a_part_of_a_value_is_highlighted(stack, browser):
    stack.fill(job())
    evidence = {"field": "description", "start": 23, "end": 32, "quote": "sourdough"}
    add_notes(stack, "skills", None, "job", evidence_at={"skills[0]": evidence})
    page = browser.record("job")
    assert page.cell("skills").find("div").get("data-paths") == '["skills[0]"]'
    assert [words(mark) for mark in page.all("mark")] == ["sourdough"]
