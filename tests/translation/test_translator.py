import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Alert, Park, Retry, Wait
from glossline.ports.engine import MOCK_MODEL, StopReason
from glossline.translation.batches import Batch
from glossline.translation.translator import Translator
from glossline.translation.units import Rejected, Translated, Unit
from tests.support.models.translating import Model, fake, options, reply, settle

GERMAN = {"Items to translate": "Zu übersetzende Einträge", "Yes": "Ja", "No": "Nein"}
THREE = [Unit(text, "en", "de") for text in GERMAN]
TWENTY = [Unit(f"Gate {n} is {{state}}", "en", "de") for n in range(20)]
URL = "https://example.com/help/orders/returns?from=basket"


def german(item, tag):
    return GERMAN[item.text]


def asked(question):
    return [item.text for item in question.items]


def answered(unit, text):
    return settle([unit], Model(lambda item, tag: text))[unit]


@pytest.mark.parametrize(
    ("spoil", "again"),
    [
        pytest.param(lambda rows: rows[1:], ["Items to translate"], id="missing"),
        pytest.param(lambda rows: [[*rows[0], "x"], *rows[1:]], ["Items to translate"], id="wide"),
        pytest.param(lambda rows: [*rows[:2], rows[2][:1]], ["No"], id="narrow"),
        pytest.param(lambda rows: [*rows[:2], [rows[1][0], "Nein"]], ["Yes", "No"], id="repeated"),
        pytest.param(lambda rows: [*rows[:2], ["?", "Nein"]], ["No"], id="unknown"),
        pytest.param(lambda rows: [*rows[:2], [rows[2][0], None]], ["No"], id="null"),
        pytest.param(
            lambda rows: [[str(n), row[1]] for n, row in enumerate(rows)],
            list(GERMAN),
            id="renumbered",
        ),
    ],
)
def test_rows_are_matched_by_id_and_only_doubtful_ones_are_asked_again(spoil, again):
    model = Model(german, first=spoil)
    results = settle(THREE, model)
    assert {unit.text: result.text for unit, result in results.items()} == GERMAN
    assert [request.repair for request in model.requests] == [False, True]
    assert asked(model.questions[1]) == again


def test_rows_in_another_order_and_a_stray_row_need_no_repair():
    results = settle(THREE, Model(german, first=lambda rows: [["Z", "Hm"], *reversed(rows)]))
    assert results == {u: Translated(GERMAN[u.text], MOCK_MODEL, False) for u in THREE}


def test_nineteen_are_settled_before_the_broken_one_is_repaired():
    model = Model(first=lambda rows: [*rows[:-1], [*rows[-1][:-1], "Tor 19 ist {Zustand}"]])
    lots = Translator(Batch(tuple(TWENTY)), options(), model).run()
    assert list(next(lots)) == TWENTY[:19]
    assert len(model.requests) == 1
    assert next(lots)[TWENTY[19]].repaired
    (item,) = model.questions[1].items
    assert item.fix["de"]["rejected"] == "Tor 19 ist {Zustand}"
    assert "{state}" in " ".join(item.fix["de"]["faults"])


def test_a_value_still_broken_after_one_repair_fails_alone():
    model = Model(lambda item, tag: "Tor {x}" if "19" in item.text else fake(item, tag))
    results = settle(TWENTY, model)
    failed = results.pop(TWENTY[19])
    assert (failed.code, failed.candidate) == ("invalid_answer", "Tor {x}")
    assert "{state}" in failed.message
    assert all(isinstance(result, Translated) for result in results.values())
    assert len(model.requests) == 2


def test_a_repair_asks_each_text_for_its_failed_languages_only():
    broken = {("Open", "ru"), ("Close", "de"), ("Close", "ko")}
    model = Model(lambda i, tag: "" if (i.text, tag) in broken and not i.fix else fake(i, tag))
    units = [Unit(t, "en", tag) for t in ("Open", "Close", "Save") for tag in ("de", "ko", "ru")]
    results = settle(units, model)
    assert {(i.text, tag) for i in model.questions[1].items for tag in i.languages} == broken
    assert {(u.text, u.target_lang) for u, result in results.items() if result.repaired} == broken


def test_an_unreadable_answer_is_asked_once_more():
    model = Model(german)
    results = settle(THREE, lambda r: model(r) if r.repair else reply(None, StopReason.UNREADABLE))
    assert all(result.repaired for result in results.values())


@pytest.mark.parametrize(
    ("source", "tag", "answer"),
    [
        ("Gate {door}", "es", "Puerta {puerta}"),
        ("Closed today\nBack on Monday", "de", "Heute zu. Montag wieder da"),
        ("Type &lt;b&gt; for bold", "de", "Tippe <b> für fett"),
        ("See https://example.com/help/returns.", "nl", "Zie https://example.com/hulp/retouren."),
        ("Open settings", "zh-Hant", "打开设置"),
        ("Settings", "uz-Latn", "Созламалар"),
    ],
)
def test_what_the_gate_finds_fault_with_is_rejected(source, tag, answer):
    assert answered(Unit(source, "en", tag), answer).code == "invalid_answer"


@pytest.mark.parametrize(
    ("source", "answer", "stored"),
    [
        ('"Draft" saved', '"Brouillon" enregistré', '"Brouillon" enregistré'),
        ("Menu > Owner's page", "Menu &gt; Page d&#39;hôte", "Menu > Page d'hôte"),
        ("Name: ", "Nom :", "Nom : "),
    ],
)
def test_marks_and_margins_are_stored_as_the_source_has_them(source, answer, stored):
    assert answered(Unit(source, "en", "fr"), answer) == Translated(stored, MOCK_MODEL, False)


def test_half_a_surrogate_pair_is_neither_stored_nor_sent_back():
    assert answered(Unit("Smile", "en", "de"), "Lächle \ud83d").candidate == "Lächle \ufffd"


def test_terms_and_lengths_are_enforced():
    unit = Unit("Pay with Acme Pay", "en", "de", max_length=20)
    model = Model(lambda item, tag: "Mit Acme Zahlung bezahlen")
    result = settle([unit], model, options(do_not_translate=["Acme Pay"]))[unit]
    assert {finding.code for finding in result.findings} == {"term_missing", "too_long"}


@pytest.mark.parametrize("tag", ['<x id="{}"/>', f'<x href="{URL}" id="{{}}"/>'])
def test_texts_that_differ_in_a_tag_each_get_their_own(tag):
    units = [Unit("Hi " + tag.format(n), "en", "de") for n in (1, 2)]
    results = settle(units, Model(lambda item, _: item.text.replace("Hi", "Hallo")))
    assert [results[unit].text for unit in units] == ["Hallo " + tag.format(n) for n in (1, 2)]


def test_a_long_address_never_crosses_the_wire_even_in_a_repair():
    unit = Unit(f"See {URL}, {{name}}", "en", "de", max_length=100)
    model = Model(lambda item, _: "Siehe {1}, {name}" if item.fix else "Siehe {1}")
    assert settle([unit], model)[unit].text == f"Siehe {URL}, {{name}}"
    assert not any(URL in request.messages[0].text for request in model.requests)
    assert model.questions[0].items[0].max_length == 100 - len(URL) + len("{1}")


def test_one_text_in_two_contexts_gets_two_translations():
    meanings = {"button": "Anfragen", "noun": "Anfrage"}
    units = [Unit("Request", "en", "de", context) for context in meanings]
    results = settle(units, Model(lambda item, tag: meanings[item.context]))
    assert {unit.context: result.text for unit, result in results.items()} == meanings


def test_two_spellings_of_a_language_are_paid_for_once():
    model = Model()
    results = settle([Unit("Open", "en", "uz"), Unit("Open", "EN", "uz_Latn")], model)
    assert [item.languages for q in model.questions for item in q.items] == [("uz",)]
    assert len(set(results.values())) == 1


@pytest.mark.parametrize("error", [Wait, Retry, Alert])
def test_other_errors_pass_through_after_what_was_settled(error):
    model = Model(german, first=lambda rows: rows[:2])

    def ask(request):
        if request.repair:
            raise error("code", "message")
        return model(request)

    lots = Translator(Batch(tuple(THREE)), options(), ask).run()
    assert list(next(lots)) == THREE[:2]
    with pytest.raises(error):
        next(lots)


MISHAPS = st.sampled_from(["none", "cut", "park", "garble", "drop", "shapeless"])


@given(st.lists(MISHAPS, max_size=12))
def test_whatever_the_model_does_each_unit_is_settled_once_with_its_own_text(mishaps):
    model, script = Model(), iter(mishaps)

    def ask(request):
        rows = model(request).json["rows"]
        mishap = next(script, "none")
        if mishap == "park":
            raise Park("refused", "No.")
        return {
            "none": reply({"rows": rows}),
            "cut": reply(None, StopReason.CUT_OFF),
            "garble": reply({"rows": [row[:-1] for row in rows]}),
            "drop": reply({"rows": rows[1::2]}),
            "shapeless": reply({"rows": [[], 7, {"A": "x"}, [["A"]]]}),
        }[mishap]

    units = [Unit(unit.text, "en", tag) for unit in TWENTY[:5] for tag in ("de", "fr")]
    expected = settle(units, Model())
    for unit, result in settle(units, ask).items():
        assert isinstance(result, Rejected) or result.text == expected[unit].text


def test_the_repair_of_a_lost_row_says_what_was_wrong():
    model = Model(first=lambda rows: [["de: German", "Korb"]])
    settle([Unit("Basket", "en", "de")], model)
    (item,) = model.questions[1].items
    assert list(item.fix["de"]) == ["faults"]
    assert "one row" in item.fix["de"]["faults"][0]
