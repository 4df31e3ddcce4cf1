import pytest

from glossline.text.languages import parse_language
from glossline.translation.terms import glossary_for
from glossline.translation.units import Unit, fingerprint
from tests.support.translating import options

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


@pytest.mark.parametrize(
    ("term", "text", "used"),
    [
        ("basket", "Two Baskets", True),
        ("basket", "Basketball", False),
        ("ad", "Our ads", True),
        ("ad", "Add a load", False),
        ("C++", "Learn C++17", True),
        ("购物车", "打开购物车页面", True),
    ],
)
def test_a_glossary_term_is_found_as_a_word(term, text, used):
    config = options(glossary={term: {"de": "x"}})
    assert bool(glossary_for(text, parse_language("de"), config)) == used
