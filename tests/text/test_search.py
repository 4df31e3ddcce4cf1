import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.search import search_terms, searchable


def finds(query, text):
    return all(term in searchable(text) for term in search_terms(query))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Don't", "Don’t panic"),
        ("Don’t", "<p>Don&#39;t panic</p>"),
        ("еще", "Ещё раз"),
        ("ещё", "Еще раз"),
        ("«ночная смена»", "Ночная\nсмена"),
        ("« équipe de nuit »", "L’equipe de\u00a0nuit"),
        ("„guten Tag“", "Guten Tag!"),
        ('"Ромашка",', "ООО «Ромашка», Москва"),
        ("9-17", "9–17 Uhr"),
        ("nachtschicht", "Nacht\u00adschicht"),
        ("ISIK", "ışık"),
        ("istanbul", "İstanbul"),
        ("كتب", "كَتَبَ"),
    ],
)
def test_what_a_keyboard_types_finds_what_a_typesetter_wrote(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("«смена ночная»", "ночная смена"),
        ("мои", "мой"),
        ("かき", "かぎ"),
        ("하", "한"),
        ("कल", "कुल"),
    ],
)
def test_another_word_or_another_order_in_a_phrase_is_no_match(query, text):
    assert not finds(query, text)


@given(st.text(max_size=40))
def test_every_text_finds_itself(text):
    assert finds(text, text)


@pytest.mark.parametrize("space", [" ", "  ", "\t", " \n", "\n ", "\u00a0", "\u2028"])
def test_any_white_space_is_one_blank(space):
    assert searchable(f"a{space}b") == "a b"
