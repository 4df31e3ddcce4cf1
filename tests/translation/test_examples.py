import json

import pytest

from glossline.text.languages import parse_language
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json
from glossline.translation.address import form_of_address
from glossline.translation.examples import Examples, configured, stems
from glossline.translation.requests import BatchRequest, rows_of
from glossline.translation.units import Unit, fingerprint
from tests.support.models.translating import options

PEOPLES = [
    {"en": "Your basket is empty", "de": "Dein Korb ist leer", "fr": "Ton panier est vide"},
    {"en": "Print the invoice", "de": "Rechnung drucken"},
]


def sent(text, tags=("de",), **settings):
    config = options(**settings)
    examples = Examples(configured(config, [parse_language("en")]))
    rows = rows_of(Unit(text, "en", tag) for tag in tags)
    request = BatchRequest(rows, config, {}, examples).request()
    return request.system, json.loads(request.messages[0].text)


def test_with_no_tone_each_language_that_has_a_choice_gets_one_form_of_address():
    system, _ = sent("Open", ("de", "es-MX", "sv", "ja"))
    assert system.splitlines()[1:] == ["Form of address: de Sie, es-MX tú, ja です・ます"]


def test_a_tone_takes_the_place_of_the_form_of_address():
    system, _ = sent("Open", ("de", "fr"), tone={"de": "Use du."})
    assert system.splitlines()[1:] == ["Form of address: fr vous", "Tone for de: Use du."]


def test_the_form_of_address_follows_people_even_where_no_example_is_similar():
    system, message = sent("Open", ("de", "fr", "nl"), examples=PEOPLES)
    assert system.endswith("Form of address: de du, fr tu, nl je")
    assert "examples" not in message


@pytest.mark.parametrize(
    ("tag", "pairs", "form"),
    [
        ("de", [("Your name", "Dein Name"), ("You", "Du"), ("Your town", "Ihr Ort")], "du"),
        ("de", [("Your name", "Dein Name"), ("They are here", "Sie sind da")] * 2, "du"),
        ("es", [("Your name", "Su nombre")], "usted"),
        ("es", [("Its name", "Su nombre")], "tú"),
        ("nl", [("Your name", "Uw naam")], "u"),
        ("nl", [("%u files", "%u bestanden")], "je"),
        ("ru", [("Your name", "Твоё имя")], "ты"),
        ("zh-Hant", [("Your name", "你的名字")], "你"),
        ("ko", [("Saved", "저장했어요")], "해요체"),
        ("en", [("Dein Name", "Your name")], None),
    ],
)
def test_the_form_that_most_people_use_is_chosen(tag, pairs, form):
    assert form_of_address(parse_language(tag), pairs) == form


def test_similar_examples_travel_as_data_in_the_languages_that_are_asked_for():
    system, message = sent("Empty all baskets", examples=PEOPLES)
    assert message["examples"] == {"Your basket is empty": {"de": "Dein Korb ist leer"}}
    assert message["texts"] == {"A": "Empty all baskets"}
    assert "Korb" not in system


def test_the_most_similar_of_many_examples_come_first_within_a_small_allowance():
    many = [{"en": f"The order {n} is on its way " * 3, "de": "Unterwegs " * 9} for n in range(500)]
    _, message = sent("The invoice for the order", examples=[*many, *PEOPLES])
    assert next(iter(message["examples"])) == "Print the invoice"
    assert estimate_tokens(to_json(message["examples"])) < 140


def test_examples_do_not_change_what_memory_holds():
    unit = Unit("Basket", "en", "de")
    assert fingerprint(unit, options(examples=PEOPLES)) == fingerprint(unit, options())


@pytest.mark.parametrize(
    ("one", "other"),
    [("Baskets: {count}", "basket"), ("删除购物车", "购物车"), ("Löschen", "lösche")],
)
def test_forms_of_a_word_match(one, other):
    assert set(stems(other)) <= set(stems(one))
