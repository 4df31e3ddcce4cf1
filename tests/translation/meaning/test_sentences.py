import pytest

from glossline.translation import meaning
from tests.support.meaning import said

KETTLE = {
    "Fill the kettle with fresh water up to the mark.": (
        "Füllen Sie den Kocher bis zur Markierung mit frischem Wasser."
    ),
    "Close the lid.": "Schließen Sie den Deckel.",
    "Never dip the base or its cable in water, because you could get an electric shock.": (
        "Tauchen Sie den Sockel und sein Kabel nie in Wasser, da sonst ein Stromschlag droht."
    ),
    "The switch lights up while the water heats.": (
        "Der Schalter leuchtet, während das Wasser erhitzt wird."
    ),
    "When it boils, the kettle turns itself off and you can lift it from the base to pour.": (
        "Sobald es kocht, schaltet sich der Kocher ab, und Sie können ihn zum Ausgießen abheben."
    ),
    "Let it cool before you clean it.": "Lassen Sie ihn vor der Reinigung abkühlen.",
}
ENGLISH, GERMAN = [*KETTLE], [*KETTLE.values()]


def test_a_whole_paragraph_passes():
    assert said(" ".join(ENGLISH), " ".join(GERMAN), "de") == ""


@pytest.mark.parametrize("lost", [0, 2, 4])
def test_a_sentence_dropped_from_a_paragraph_is_doubted(lost):
    target = " ".join(GERMAN[:lost] + GERMAN[lost + 1 :])
    assert said(" ".join(ENGLISH), target, "de") == "omission?"


@pytest.mark.parametrize(
    ("source", "target", "language", "expected"),
    [
        (
            "Reset the phone? All your contacts will be lost.",
            "Сбросить телефон?",
            "ru",
            "omission?",
        ),
        (
            "We are closed today. Orders ship again next week.",
            "本日は休業です。",
            "ja",
            "omission?",
        ),
        ("Soft cotton shirt.", "Chemise en coton doux. Idéale pour l'été.", "fr", "addition?"),
        ("Wish list", "Wunschliste Hier sammeln Sie Ihre Lieblingsartikel.", "de", "addition?"),
        ("See you soon.", "Bis bald. Bis bald. Bis bald.", "de", "repetition!"),
        ("Print", "Drucken Drucken", "de", "repetition?"),
        ("A quiet room", "Ein Zimmer mit Zimmer mit Zimmer mit Zimmer mit", "de", "repetition?"),
    ],
)
def test_dropped_added_and_repeated_sentences_are_caught(source, target, language, expected):
    assert said(source, target, language) == expected


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Something went wrong. Please try again.", "出了点问题，请重试。", "zh"),
        (
            "The link has expired, so ask for a new one.",
            "Der Link ist abgelaufen. Fordern Sie einen neuen an.",
            "de",
        ),
        ("Ask Dr. Lee, e.g. by phone.", "Fragen Sie Dr. Lee, z. B. telefonisch.", "de"),
        ("The shop is closed. Please come back tomorrow.", "ร้านปิดแล้ว กรุณากลับมาใหม่พรุ่งนี้", "th"),
        ("Hurry up. Hurry up.", "Beeil dich. Beeil dich.", "de"),
        ("The task has been deleted successfully.", "Tâche supprimée.", "fr"),
        ("excl. VAT", "netto", "pl"),
        ("If you have trouble\nwith it, reload the page.", "Bei Problemen bitte neu laden.", "de"),
        ("FAQ", "Часто задаваемые вопросы", "ru"),
        ("Undo", "Rückgängig machen", "de"),
    ],
)
def test_joined_split_and_longer_sentences_pass(source, target, language):
    assert said(source, target, language) == ""


def test_names_show_which_sentence_is_dropped():
    source = "Maria runs the shop in Porto. Henrik bakes the bread daily. Olga drives to Lisbon."
    target = "Maria führt den kleinen Laden in Porto. Olga fährt die Ware nach Lissabon."
    [doubt] = meaning.check(source, target, "en", "de").doubts
    assert "Henrik" in doubt.message
