import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from glossline.translation import meaning
from glossline.translation.meaning import detector
from tests.support.meaning import said

SOURCE = "We will send your parcel as soon as the payment arrives."
IN = {
    "de": "Wir versenden Ihr Paket, sobald die Zahlung eingegangen ist.",
    "nl": "We versturen uw pakket zodra de betaling binnen is.",
    "es": "Enviaremos tu paquete en cuanto recibamos el pago.",
    "pt-BR": "Enviaremos sua encomenda assim que o pagamento for confirmado.",
    "fi": "Lähetämme pakettisi heti, kun maksu on saapunut.",
    "nb": "Vi sender pakken din så snart vi har mottatt betalingen.",
    "ru": "Мы отправим вашу посылку, как только поступит оплата.",
    "uk": "Ми надішлемо вашу посилку, щойно надійде оплата.",
    "uz": "To‘lov kelib tushishi bilan jo‘natmangizni yuboramiz.",
    "uz-Cyrl": "Тўлов келиб тушиши билан жўнатмангизни юборамиз.",
    "tr": "Ödeme ulaşır ulaşmaz paketinizi göndereceğiz.",
    "ar": "سنرسل طردك فور وصول المبلغ المدفوع إلينا.",
    "fa": "به محض دریافت وجه، بسته شما را ارسال می‌کنیم.",
    "ja": "お支払いが確認でき次第、荷物を発送します。",
    "zh": "收到付款后，我们会立即寄出您的包裹。",
}


@pytest.mark.parametrize("wanted", IN)
def test_only_the_wanted_language_passes(wanted):
    passed = [tag for tag, text in IN.items() if "wrong_language" not in said(SOURCE, text, wanted)]
    # The structural checks tell the two scripts of Uzbek apart.
    assert passed == (["uz", "uz-Cyrl"] if wanted.startswith("uz") else [wanted])
    assert said(SOURCE, IN[wanted], wanted) == ""


def test_a_whole_sentence_in_another_language_is_refused_and_a_likeness_is_doubted():
    assert said(SOURCE, IN["ru"], "uk") == said(SOURCE, IN["es"], "de") == "wrong_language!"
    assert said("Change my address", "Cambiar mi dirección", "fr") == "wrong_language?"


def test_a_paraphrase_in_the_source_language_is_caught():
    assert "wrong_language" in said(
        SOURCE, "Once you have paid, the package ships right away.", "de"
    )


def test_a_last_sentence_in_another_language_is_doubted():
    source = f"{SOURCE} {SOURCE.replace('parcel', 'invoice')} You can follow it on your phone."
    target = f"{IN['de']} Die Rechnung schicken wir, sobald das Geld da ist. "
    assert said(source, target + "Vous pouvez le suivre sur votre téléphone.", "de") != ""
    assert said(source, target + "Sie können es auf Ihrem Handy verfolgen.", "de") == ""


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Management", "管理", "ja"),
        ("Sign in with Microsoft Azure", "Войти через Microsoft Azure", "ru"),
        (SOURCE, "Poslaćemo vaš paket čim uplata stigne.", "sr-Latn"),
        (SOURCE, "Poslat ćemo vaš paket čim uplata stigne.", "bs"),
        (SOURCE, "Kami akan menghantar bungkusan anda sebaik sahaja bayaran diterima.", "ms"),
        (SOURCE, "Ka tukuna e mātou tō mōkī ina tae mai te utu.", "mi"),
        (SOURCE, "Tólem kelip túsiwi menen posılkańızdı jiberemiz.", "kaa-Latn"),
        (SOURCE, "Tölem tüsken boida sälemdemeñızdı jıberemız.", "kk-Latn"),
        (SOURCE, "We shall post your parcel once we have the payment.", "en-GB"),
    ],
)
def test_languages_that_the_detector_confuses_or_lacks_pass(source, target, language):
    assert said(source, target, language) == ""


def test_english_is_doubted_even_in_place_of_a_language_that_the_detector_lacks():
    english = "Once you have paid, the package ships right away from our warehouse."
    assert "wrong_language?" in said(SOURCE, english, "mi")


def test_two_columns_that_changed_places_are_doubted_on_less_evidence():
    source, spanish, portuguese = "Approve", "Aprobar", "Aprovar"
    assert said(source, portuguese, "es") == ""
    assert said(source, portuguese, "es", others={"pt": spanish}) == "wrong_language?"
    assert said(source, spanish, "es", others={"pt": portuguese}) == ""


def test_a_word_that_two_languages_share_passes_in_both_columns():
    for wanted, other in (("es", "pt"), ("pt", "es")):
        assert said("Cancel", "Cancelar", wanted, others={other: "Cancelar"}) == ""


def test_importing_the_checks_does_not_load_the_detector():
    heavy = "{'numpy', 'py3langid', 'unicode_rbnf'}"
    code = f"import sys, glossline.translation.meaning; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_threads_share_one_detector():
    detector._load.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        best = [next(iter(scores)) for scores in pool.map(detector.scores, [IN["fi"]] * 4)]
    assert best == ["fi"] * 4
    assert detector._load.cache_info().misses == 1


def test_one_sentence_in_the_middle_of_a_paragraph_is_doubted():
    source = "We have four shops in the city. You will bake bread at night. We offer free meals."
    target = (
        "Tenemos cuatro tiendas en la ciudad. Você vai assar pão durante a noite."
        " Ofrecemos comidas gratis."
    )
    assert said(source, target, "es") == "wrong_language?"


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Date", "Дата", "ru"),
        ("Settings", "Ajustes", "es"),
        ("Password", "Parola", "it"),
        ("Season", "Série", "cs"),
        ("Total value", "Celková hodnota", "cs"),
    ],
)
def test_a_label_of_a_word_or_two_is_not_judged_alone(source, target, language):
    assert said(source, target, language) == ""
    assert said(source, target, language, others={"fr": "Saison", "bg": "Дата"}) == ""
    assert meaning.misplaced([source, "OK"], {language: [target, "OK"]}, "en") == {language: {}}


def test_labels_show_their_language_when_they_are_read_together():
    sources = ["Settings", "Password", "Help", "Search", "Messages", "Sign out"]
    answers = ["Настройки", "Пароль", "Помощь", "Поиск", "Сообщения", "Выйти"]
    assert meaning.misplaced(sources, {"ru": answers}, "en") == {"ru": {}}
    doubts = meaning.misplaced(sources, {"uk": answers}, "en")["uk"]
    assert {0, 2, 3, 4} <= doubts.keys()


def test_a_label_that_plainly_repeats_another_languages_answer_is_doubted():
    assert said("Settings", "Einstellungen", "fr", others={"de": "Einstellungen"}) != ""


def test_a_sentence_in_a_labels_place_is_judged():
    assert said("Help", "Vous trouverez toutes les réponses ici", "de") == "wrong_language!"


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("{n}y", "{n} J.", "de"),
        ("Followers", "Follower", "de"),
        ("{n} hours ago", "{n} часа назад", "ru"),
    ],
)
def test_abbreviations_loans_and_words_that_small_neighbours_share_pass(source, target, language):
    assert said(source, target, language) == ""
