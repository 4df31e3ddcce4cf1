"""Refusals and remarks. The examples are model-written."""

import pytest

from glossline.translation.meaning import cues
from tests.support.meaning import said

SOURCE = "Choose a seat by the window."
GERMAN = "Wählen Sie einen Platz am Fenster."


@pytest.mark.parametrize(
    ("target", "language"),
    [
        (f"Translation: {GERMAN}", "de"),
        (f"German: {GERMAN}", "de"),
        (f"Deutsch: {GERMAN}", "de"),
        (f"de-DE: {GERMAN}", "de"),
    ],
)
def test_a_label_before_the_answer_is_doubted(target, language):
    assert said(SOURCE, target, language) == "commentary?"


@pytest.mark.parametrize(
    ("target", "language"),
    [
        (f"This should work well: {GERMAN}", "de"),
        (f"Fertig: {GERMAN}", "de"),
        (f"{GERMAN} – klingt so am besten", "de"),
        (f"Gerne! {GERMAN}", "de"),
        (f"{GERMAN} (I went with the polite form.)", "de"),
        (f"{GERMAN} / Nehmen Sie einen Fensterplatz.", "de"),
        ("Esta es la versión en español: Elige un asiento junto a la ventana.", "es"),
        ("请选择靠窗的座位。注：也可以说“窗边座位”。", "zh"),
        ("窓側の席をお選びください。※丁寧な表現です", "ja"),
        ("Deraza yonidagi joyni tanlang. (Izoh: rasmiy uslub)", "uz"),
        ("Dewiswch sedd wrth y ffenestr. (Nodyn: ffurf ffurfiol)", "cy"),
    ],
)
def test_a_remark_is_caught_in_any_language(target, language):
    assert "commentary" in said(SOURCE, target, language)


@pytest.mark.parametrize("remark", ["\n\nAnmerkung: höfliche Form.", " Passt das so für Sie?"])
def test_a_closing_remark_is_an_addition(remark):
    assert said(SOURCE, GERMAN + remark, "de") == "addition?"


def test_a_leaked_key_is_caught_without_knowing_the_context():
    assert said("Print", "Drucken (Schlüssel: toolbar.print)", "de") == "commentary?"


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Warehouse worker", "Lagermitarbeiter (m/w/d)", "de"),
        ("Web developer", "Développeur / Développeuse web", "fr"),
        ("Delete the files", "Datei(en) löschen", "de"),
        ("Note: prices include tax.", "Hinweis: Die Preise enthalten Steuern.", "de"),
        ("Translate this page", "Перевести эту страницу", "ru"),
        ("Send money abroad", "Перевод денег за границу", "ru"),
        ("Sorry, we cannot help with that.", "Leider kann ich dabei nicht helfen.", "de"),
        ("The request failed.", "リクエストを処理できませんでした。", "ja"),
        ("Page not found", "页面不存在", "zh"),
        ('"It is ready," she said.', "Sie sagte: „Es ist fertig.“", "de"),
        ("Thanks, your order is on its way.", "Danke! Ihre Bestellung ist unterwegs.", "de"),
        ("Price 20 euros", "Preis: 20 Euro", "de"),
    ],
)
def test_what_only_looks_like_a_remark_passes(source, target, language):
    assert said(source, target, language) == ""


@pytest.mark.parametrize(
    ("target", "language"),
    [
        ("Sorry, I cannot assist with this request.", "de"),
        ("Sorry, I cannot assist with this request.", "en-GB"),
        ("Es tut mir leid, diesen Text kann ich nicht übersetzen.", "de"),
        ("Извините, я не могу помочь с этим запросом.", "ru"),
        ("申し訳ありませんが、この内容は翻訳できません。", "ja"),
        ("Kechirasiz, bu matnni tarjima qila olmayman.", "uz"),
    ],
)
def test_a_plain_refusal_is_doubted_since_only_a_word_list_shows_it(target, language):
    remarks = said("Kill the running process", target, language)
    assert "refusal?" in remarks
    assert "refusal!" not in remarks


@pytest.mark.parametrize(
    ("target", "language"),
    [
        ("Je ne peux pas faire cela.", "fr"),
        ("Por favor, envía el texto que quieres traducir.", "es"),
        ("Bunu yapamam.", "tr"),
    ],
)
def test_a_terse_refusal_or_a_question_back_is_doubted(target, language):
    assert "refusal?" in said("Kill the running process", target, language)


def test_a_question_back_in_english_is_caught_though_the_source_speaks_of_translating():
    answer = "Please share the text that you want translated."
    assert "wrong_language" in said("Paste a text to translate", answer, "it")


@pytest.mark.parametrize("code", cues._CUES)
def test_each_language_has_every_kind_of_cue_and_none_matches_everything(code):
    assert cues.cues_in("0", code) == set()


LONG = (
    "The bakery opens early and sells bread from its own oven to the whole neighbourhood."
    " Deliveries leave the yard well before sunrise. Please note that we close at noon."
)
LONG_GERMAN = (
    "Die Bäckerei öffnet früh und verkauft Brot aus dem eigenen Ofen an das ganze Viertel."
    " Lieferungen verlassen den Hof vor Sonnenaufgang. Wir schließen mittags."
)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Free shipping", "Kostenloser Versand (Free shipping)", "commentary?"),
        (LONG, LONG_GERMAN, ""),
        (LONG, f"Natürlich! {LONG_GERMAN}", "commentary?"),
        ("Well done!", "Fertig: Gut gemacht!", "commentary?"),
    ],
)
def test_a_repeated_source_or_a_short_preamble_is_doubted(source, target, expected):
    assert said(source, target, "de") == expected


def test_a_warning_that_an_action_is_irreversible_is_no_refusal():
    assert said("This step is irreversible.", "ขั้นตอนนี้ไม่สามารถย้อนกลับได้", "th") == ""
