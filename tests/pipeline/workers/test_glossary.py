"""Terms on their way from the configuration or a save to the model."""

import json

import pytest

from glossline.records import terms
from tests.support.stack import label, with_type

BATTERY = {"battery": {"de": "Akku"}}


def glossaries_sent(stack):
    requests = [request for request in stack.model.requests if request.purpose == "translate"]
    stack.model.requests.clear()
    return [json.loads(request.messages[0].text).get("glossary") for request in requests]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("Schwarze Hose", None),
        ("Schlauch aus Stahl", {"en": {"Schlauch": "hose"}, "fr": {"Schlauch": "tuyau"}}),
    ],
)
def test_a_german_text_is_sent_the_terms_that_it_has_in_german(stack, text, sent):
    glossary = {"hose": {"de": "Schlauch", "fr": "tuyau"}}
    stack.deploy(with_type("label", translate={"glossary": glossary}))
    stack.fill(label(text, base_language="de", languages=["en", "fr"]))
    assert glossaries_sent(stack) == [sent]


def test_changing_a_saves_term_redoes_a_text_that_has_it_inflected(stack):
    stack.fill(label("Spare batteries", languages=["de"]))
    stack.fill(label("Spare batteries", languages=["de"], glossary=BATTERY))
    stack.fill(label("Spare batteries", languages=["de"], glossary={"battery": {"de": "Zelle"}}))
    assert glossaries_sent(stack) == [
        None,
        {"de": {"battery": "Akku"}},
        {"de": {"battery": "Zelle"}},
    ]


def test_a_hash_that_lacks_an_inflected_term_stays_until_that_term_changes(stack, monkeypatch):
    def save(glossary):
        stack.fill(label("Spare batteries", languages=["de"], glossary=glossary))
        return stack.stored().cells["text", "de"]

    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(terms, "_terms_in_other_forms", lambda *_: [])
        save(BATTERY)
        stack.correct("text", "de", "Ersatzakkus")
    glossaries_sent(stack)

    assert not save(BATTERY).stale
    assert not save({**BATTERY, "shelf": {"de": "Regal"}}).stale
    assert glossaries_sent(stack) == []
    assert save({"battery": {"de": "Zelle"}}).stale
