"""The live tests can pass and can fail. These run offline, with all the others."""

import os
import subprocess
import sys
from pathlib import Path

from glossline.translation import prompts
from tests.support.models.model_server import ModelServer

HERE = Path(__file__).parent
# For the start of each source, a good translation and a bad one that the gate lets through.
TRANSLATIONS = {
    ("Hello", "de"): (
        "Hallo {{name}}, du hast <b>%d</b> neue Nachrichten von {sender}.",
        "Hallo {{name}}, du hast %d <b>neue</b> Nachrichten von {sender}.",
    ),
    ("Hello", "ru"): ("Привет, {{name}}! Новых сообщений от {sender}: <b>%d</b>.",) * 2,
    ("We ar", "de"): (
        "Am Montag ist zu.\nAm Dienstag öffnen wir wieder.\n\nDanke!",
        "Am Montag ist zu.\n\nAm Dienstag öffnen wir wieder.\nDanke!",
    ),
    ("This ", "uz-Latn"): ("Bu kitob yangi.",) * 2,
    ("This ", "uz-Cyrl"): ("Бу китоб янги.", "Эта книга новая."),
    ("Le pa", "de"): ("Das Brot", "Der Schmerz"),
    ("Good ", "de"): ("Guten Morgen", "Gute Nacht"),
}
ROW = {
    "work_mode": "remote",
    "salary_min": 60_000,
    "salary_max": 75_000,
    "salary_currency": "EUR",
    "technologies": ["Python", "PostgreSQL"],
    "start_date": None,
}


def live_tests(environ):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "live", HERE]
    return subprocess.run(
        command, env=os.environ | environ, cwd=HERE.parent.parent, capture_output=True, text=True
    ).stdout


def against_a_model(*, bad):
    def respond(call):
        if call.purpose.endswith(".proofread"):
            return {"wrong": []}
        if call.purpose == "extract":
            return ROW | {"salary_min": 12} if bad else ROW
        question = prompts.read_request(call.messages[0].text)
        return prompts.write_answer(
            question, lambda item, tag: TRANSLATIONS[item.text[:5], tag][bad]
        )

    with ModelServer(respond) as server:
        return live_tests(server.environ("openai"))


def test_they_pass_on_good_answers():
    assert "\n6 passed" in against_a_model(bad=False)


def test_each_fails_on_a_bad_answer_that_was_stored():
    printed = against_a_model(bad=True)
    assert "\n6 failed" in printed
    assert "invalid_answer" not in printed


def test_the_mock_is_a_failure_and_not_a_pass():
    printed = live_tests({"GLOSSLINE_ENGINE": "mock"})
    assert "No real engine is configured" in printed
    assert "6 errors" in printed
