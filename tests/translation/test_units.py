import pytest

from glossline.translation.units import Unit, editors_fingerprint, fingerprint
from tests.support.models.translating import options

UNIT = Unit("Open the Acme basket", "en", "uz")


@pytest.mark.parametrize(
    ("change", "settings"),
    [
        ({"text": "Open the Acme basket "}, {}),
        ({"source_lang": "de"}, {}),
        ({"target_lang": "uz-Cyrl"}, {}),
        ({"context": "button"}, {}),
        ({"max_length": 30}, {}),
        ({}, {"glossary": {"basket": {"uz-Latn": "savat"}}}),
        ({}, {"do_not_translate": ["Acme"]}),
        ({}, {"tone": "Formal."}),
    ],
)
def test_what_may_change_the_answer_changes_the_fingerprint(change, settings):
    assert fingerprint(UNIT._replace(**change), options(**settings)) != fingerprint(UNIT, options())


def test_spelling_and_settings_that_do_not_apply_leave_the_fingerprint():
    config = options(
        glossary={"basket": {"de": "Korb"}, "order": {"uz": "buyurtma"}},
        do_not_translate=["Zenith"],
        tone={"de": "Use du."},
        languages_per_call=2,
    )
    assert fingerprint(Unit(UNIT.text, "EN", "uz_latn"), config) == fingerprint(UNIT, options())


def test_an_editors_translation_keeps_the_key_that_release_0_2_gave_it():
    config = options(glossary={"battery": {"de": "Akku"}, "port": {"de": "Hafen"}})
    unit = Unit("Batteries for the portal", "en", "de")
    stored = "3cf81dd89b504b249bfd4817d26cd29375f1f696cc2abb5a5f4525d08ccf2cec"
    assert editors_fingerprint(unit, config) == stored
    assert fingerprint(unit, config) != stored
