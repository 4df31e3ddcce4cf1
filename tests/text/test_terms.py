import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.text.languages import parse_language
from glossline.text.terms import term_pattern, terms_used


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("en", "basket", "two baskets"),
        ("en", "battery", "spare batteries"),
        ("en", "shelf", "oak shelves"),
        ("en", "knife", "steel knives"),
        ("en", "box", "ten boxes"),
        ("en", "ad", "our ads"),
        ("en", "ship", "shipped today"),
        ("en", "Save", "saving now"),
        ("en", "point of sale", "all points of\nsale"),
        ("en", "C++", "learn c++17"),
        ("de", "Schlauch", "zwei schläuche"),
        ("es", "camión", "dos camiones"),
        ("it", "scatola", "due scatole"),
        ("pl", "koszula", "z koszulami"),
        ("ru", "подарочная карта", "подарочную карту"),
        ("zh", "购物车", "打开购物车页面"),
    ],
)
def test_a_term_is_found_in_any_inflection(language, term, text):
    languages = parse_language(language), parse_language("fi")
    assert terms_used(text, *languages, {term: {"fi": "sana"}}, {}) == {term: "sana"}


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("en", "basket", "basketball"),
        ("en", "ad", "add a load"),
        ("en", "port", "the portal"),
        ("en", "plan", "two planes"),
        ("en", "safe", "it saves time"),
        ("es", "té", "te espero"),
        ("es", "rosa", "su rostro"),
    ],
)
def test_another_word_that_begins_alike_is_not_the_term(language, term, text):
    assert not term_pattern(term, language).search(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("abefsyäяİ字 .+[]^\\-", min_size=1).filter(str.strip), st.sampled_from(["en", "de"]))
def test_any_term_is_found_as_it_is_written(term, language):
    assert term_pattern(term, language).search(f"({term.lower()})")


GLOSSARY = {"hose": {"de": "Schlauch", "fr": "tuyau"}, "gift": {"fr": "cadeau"}}


@pytest.mark.parametrize(
    ("text", "source", "target", "used"),
    [
        ("A hose as a gift", "en-US", "fr", {"hose": "tuyau", "gift": "cadeau"}),
        ("Schwarze Hose", "de", "fr", {}),
        ("Gift für Ratten", "de", "fr", {}),
        ("Schlauch aus Stahl", "de", "fr", {"Schlauch": "tuyau"}),
        ("Schlauch aus Stahl", "de-CH", "en", {"Schlauch": "hose"}),
    ],
)
def test_terms_are_matched_in_the_sources_language(text, source, target, used):
    languages = parse_language(source), parse_language(target)
    assert terms_used(text, *languages, GLOSSARY, dict.fromkeys(GLOSSARY, "en")) == used


def test_a_term_of_no_known_language_is_in_the_texts_unless_it_is_translated_into_that():
    glossary = {**GLOSSARY, "Korb": {"fr": "panier"}}
    used = terms_used("Hose im Korb", parse_language("de"), parse_language("fr"), glossary, {})
    assert used == {"Korb": "panier"}


@pytest.mark.parametrize(
    ("source", "term_languages"),
    [("en", {}), ("en-US", {}), ("en-US", {"cart": "en"}), ("en-AU", {"cart": "en-US"})],
)
def test_a_word_for_another_region_does_not_hide_the_term(source, term_languages):
    glossary = {"cart": {"en-GB": "basket", "de": "Korb"}}
    languages = parse_language(source), parse_language("de")
    assert terms_used("Your cart", *languages, glossary, term_languages) == {"cart": "Korb"}
