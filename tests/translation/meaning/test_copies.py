import pytest

from glossline.translation import meaning
from tests.support.meaning import said


@pytest.mark.parametrize(
    ("text", "source_lang", "language", "tier"),
    [
        ("Nobody has answered your message yet.", "en", "de", "!"),
        ("Open the settings", "en", "ja", "!"),
        ("Stop, look, then go on", "en", "de", "!"),
        ("Shipping Options", "en", "ja", "?"),
        ("Summary", "en", "ru", "?"),
        ("Your Card Has Expired", "en", "de", "?"),
        ("Order History", "en", "de", "?"),
        ("Edit the Radarr Server", "en", "de", "?"),
        ("DELETE ALL PHOTOS", "en", "fr", "?"),
        ("Einstellungen", "de", "en", "?"),
        ("Warenkorb leeren", "de", "ru", "?"),
        ("Nous livrons dans toute la France.", "fr", "it", "!"),
        ("Настройки", "ru", "en", "?"),
        ("Мы отправим посылку завтра утром.", "ru", "en", "!"),
        ("Личный кабинет", "ru", "uk", "?"),
        ("設定を開く", "ja", "zh", "?"),
        ("Ish haqi kelishilgan holda", "uz", "uz-Cyrl", "!"),
    ],
)
def test_a_copy_is_caught(text, source_lang, language, tier):
    assert said(text, text, language, source_lang) == f"untranslated{tier}"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Telegram", "ru"),
        ("Microsoft Word", "ja"),
        ("Apple Music", "de"),
        ("Google Play Store", "ru"),
        ("Cloud ID", "ja"),
        ("Streams", "hr"),
        ("User Agent", "nl"),
        ("Import/Export", "hu"),
        ("PDF", "ar"),
        ("iPhone 15 Pro", "ko"),
        ("Status", "de"),
        ("Description", "fr"),
        ("No", "es"),
        ("Deutsch", "ja"),
        ("Українська", "en-GB"),
        ("Español (México)", "ru"),
        ("한국어", "de"),
        ("Alt+Enter", "ru"),
        ("mt-4 flex items-center", "ja"),
        ("pip install requests --upgrade", "uk"),
        ("cd build && make all", "de"),
        ("nginx, redis, kafka", "ru"),
        ("Was man in der Kiste findet, hat also kein Kind so bestellt.", "de"),
        ("Личный кабинет", "ru"),
        ("{first} – {last}", "ja"),
        ("Nobody has answered your message yet.", "en-AU"),
    ],
)
def test_names_code_and_shared_words_may_stay(text, language):
    assert said(text, text, language) == ""


def test_a_label_that_was_respelled_with_a_hyphen_was_not_overlooked():
    assert said("Content Type", "Content-Type", "de") == ""


def test_one_sentence_left_among_translated_ones_is_a_finding():
    assert said("Hi. We ship every day.", "Hallo. We ship every day.", "de") == "untranslated!"


def test_a_copy_with_one_word_translated_is_doubted():
    source = "Please check your email before the link expires"
    assert "untranslated?" in said(source, source.replace("Please", "Bitte"), "de")


def test_a_quoted_title_may_stay_inside_a_translation():
    source, target = 'They sang "Let it be" twice.', "Sie sangen zweimal „Let it be“."
    assert said(source, target, "de") == ""


def test_the_terms_of_the_configuration_may_stay():
    assert said("Smart Basket", "Smart Basket", "ru") == "untranslated?"
    assert said("Smart Basket", "Smart Basket", "ru", keep=["Smart Basket"]) == ""
    assert said("Checkout", "Checkout", "nl", glossary={"checkout": "checkout"}) == ""


def test_a_label_copied_into_every_language_of_the_call_is_still_doubted():
    copies = {"ja": "Order History", "ru": "Order History"}
    assert said("Order History", "Order History", "de", others=copies) == "untranslated?"


@pytest.mark.parametrize(
    ("language", "answers", "keep", "doubted"),
    [
        ("de", ["Basket", "Delete", "Search", "Status", "Drucken"], [], [0, 1, 2]),
        ("de", ["Korb", "Löschen", "Search", "Status", "Drucken"], [], []),
        ("de", ["Basket", "Delete", "Search", "Status", "Drucken"], ["search"], [0, 1]),
        ("en-GB", ["Basket", "Delete", "Search", "Status", "Print"], [], []),
    ],
)
def test_copied_words_are_doubted_when_they_are_most_of_a_call(language, answers, keep, doubted):
    sources = ["Basket", "Delete", "Search", "Status", "Print"]
    doubts = meaning.misplaced(sources, {language: answers}, "en", keep)[language]
    assert {row: doubt.code for row, doubt in doubts.items()} == dict.fromkeys(
        doubted, "untranslated"
    )
