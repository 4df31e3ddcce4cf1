import pytest

from tests.support.meaning import said


@pytest.mark.parametrize(
    ("source", "target", "language", "term", "wanted"),
    [
        ("Add it to the basket", "Добавьте это в корзину", "ru", "basket", "корзина"),
        ("The key to the lock", "Ключ от замка", "ru", "lock", "замок"),
        ("All books are on sale", "Alle Bücher sind im Angebot", "de", "book", "Buch"),
        ("Your basket total", "Ihr Warenkorbwert", "de", "basket", "Warenkorb"),
        ("Buy gift cards", "Achetez des cartes cadeaux", "fr", "gift card", "carte cadeau"),
        ("Collect it in the shop", "Nouda se kaupasta", "fi", "shop", "kauppa"),
        ("Open your book", "Kitabınızı açın", "tr", "book", "kitap"),
        ("Fill in your resume", "Rezyumengizni to‘ldiring", "uz", "resume", "rezyume"),
        ("Open your basket", "افتح سلتك", "ar", "basket", "السلة"),
        ("We saved it", "保存しました", "ja", "save", "保存する"),
        ("We saved it", "저장했습니다", "ko", "save", "저장하다"),
        ("Open the portal", "Das Kundenzentrum öffnen", "de", "port", "Hafen"),
        ("Open <b>{basket}</b> now", "Jetzt <b>{basket}</b> öffnen", "de", "basket", "Warenkorb"),
    ],
)
def test_a_term_may_be_inflected(source, target, language, term, wanted):
    assert said(source, target, language, glossary={term: wanted}) == ""


@pytest.mark.parametrize(
    ("source", "target", "language", "wanted"),
    [
        ("Empty the basket", "Einkaufswagen leeren", "de", "Warenkorb"),
        ("Empty the baskets", "Очистить тележки", "ru", "корзина"),
        ("Empty the basket", "かごを空にする", "ja", "カート"),
        ("Empty the basket", "清空购物篮", "zh", "购物车"),
    ],
)
def test_another_word_for_a_term_is_doubted(source, target, language, wanted):
    assert said(source, target, language, glossary={"basket": wanted}) == "glossary?"


def test_the_longest_term_wins():
    glossary = {"card": "Karte", "gift card": "Gutschein"}
    assert said("Buy a gift card", "Gutschein kaufen", "de", glossary=glossary) == ""


@pytest.mark.parametrize(
    ("term", "plural", "wanted", "right"),
    [
        ("battery", "batteries", "Akku", "Akkus"),
        ("shelf", "shelves", "Regal", "Regale"),
        ("box", "boxes", "Karton", "Kartons"),
    ],
)
def test_a_term_that_the_source_inflects_is_checked(term, plural, wanted, right):
    source, glossary = f"Order new {plural}", {term: wanted}
    assert said(source, "Neue Teile bestellen", "de", glossary=glossary) == "glossary?"
    assert said(source, f"Neue {right} bestellen", "de", glossary=glossary) == ""


def test_an_english_translation_may_inflect_a_term():
    assert said("Zwei Messer", "Two knives", "en", "de", glossary={"Messer": "knife"}) == ""
