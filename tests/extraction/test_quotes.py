"""A value that code cannot find is asked for its quote, and a guess never refuses or instructs."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Park
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.text.lookups import set_of
from tests.support.extraction import (
    DATE,
    NUMBER,
    STRING,
    STRINGS,
    Script,
    doubts,
    extractor,
    parked,
    record_of,
    subject,
    values,
)

TIME = {"type": "string", "format": "time"}


class Quoting(Script):
    """Insists on one value, and quotes only when the schema asks it to."""

    def __init__(self, name, value, quote):
        super().__init__()
        self.name, self.value, self.quote = name, value, quote

    def __call__(self, request):
        self.requests.append(request)
        answer = {self.name: self.value}
        if request.purpose == "extract.proofread":
            answer = {"wrong": []}
        elif self.name in request.schema["properties"].get("quotes", {}).get("properties", {}):
            answer["quotes"] = {self.name: self.quote}
        return Answer(answer, StopReason.COMPLETE, "quoting", Usage())


def instructions(model):
    """All that the model was told, apart from the schema, the text and its own answers."""
    asked = [request for request in model.requests if request.purpose == "extract"]
    repairs = [request.messages[-1].text for request in asked[1:]]
    return "\n".join([asked[0].system, *repairs])


@pytest.mark.parametrize(
    ("language", "text", "name", "schema", "value", "quote"),
    [
        ("ru", "Масса нетто 750 г.", "вес_кг", NUMBER, 0.75, "750 г"),
        ("de", "Inhalt: 750 g", "gewicht", NUMBER, 0.75, "750 g"),
        ("pl", "Masa netto 750 g", "waga", NUMBER, 0.75, "750 g"),
        ("ja", "内容量 750 g", "重量", NUMBER, 0.75, "750 g"),
        ("en", "It pumps 3.6 m³/h.", "flow", NUMBER, 60, "3.6 m³/h"),
        ("en", "It pumps 3.6 m³/h.", "flow_l_min", NUMBER, 60, "3.6 m³/h"),
        ("en", "Tighten to 50 ft-lb.", "torque_nm", NUMBER, 67.8, "50 ft-lb"),
        ("en", "My wife and I will come.", "guests", NUMBER, 2, "My wife and I"),
        ("fr", "Payable à la fin du mois.", "échéance", DATE, "2027-03-31", "à la fin du mois"),
        ("es", "Pago en 10 días hábiles.", "plazo", DATE, "2027-03-17", "10 días hábiles"),
        ("pl", "Płatne w 10 dni roboczych.", "termin", DATE, "2027-03-17", "10 dni roboczych"),
        ("ru", "Оплата за 10 рабочих дней.", "срок", DATE, "2027-03-17", "10 рабочих дней"),
        ("ja", "10営業日以内にお支払いください。", "期日", DATE, "2027-03-17", "10営業日以内"),
        ("cs", "Splatné do 10 pracovních dnů.", "lhůta", DATE, "2027-03-17", "10 pracovních dnů"),
        ("es", "Llego a las siete y media.", "hora", TIME, "07:30:00Z", "siete y media"),
        ("pl", "Będę o wpół do ósmej.", "godzina", TIME, "07:30:00Z", "wpół do ósmej"),
        ("ru", "Буду в половине восьмого.", "время", TIME, "07:30:00Z", "половине восьмого"),
        ("ja", "七時半に着きます。", "時刻", TIME, "07:30:00Z", "七時半"),
        ("cs", "Přijdu v půl osmé.", "čas", TIME, "07:30:00Z", "půl osmé"),
        ("en", "Thank you\n29,02.20 14:05", "date", DATE, "2020-02-29", "29,02.20"),
        ("pl", "Kosztuje trzy stówy.", "cena", STRING, "300 zł", "trzy stówy"),
        ("en", "TOTAL 1O.5O", "total", NUMBER, 10.5, "1O.5O"),
    ],
)
def test_a_right_value_that_code_cannot_read_is_kept(language, text, name, schema, value, quote):
    model = Quoting(name, value, quote)
    record = replace(subject(text, language), written_at="2027-03-03")
    row = extractor({name: schema}).extract(record, model)
    assert values(row) == {name: value}
    assert "give what it states" not in instructions(model)
    if row.repaired:
        evidence = row.values[name].notes["evidence"]
        assert doubts(row) == {name: ["derived"]}
        assert text[evidence["start"] : evidence["end"]] == evidence["quote"] == quote


def test_only_the_repair_asks_for_quotes_and_it_calls_the_value_no_fault():
    model = Quoting("waga", 0.75, "750 g")
    extractor({"waga": NUMBER}).extract(subject("Masa 750 g", "pl"), model)
    first, repair = model.requests[:2]
    assert "quotes" not in first.schema["properties"]
    assert "quote the words that give it, or answer null" in repair.messages[-1].text
    assert "fault" not in repair.messages[-1].text


def test_one_schema_serves_the_repairs_of_all_plain_fields():
    extraction = extractor({"low": NUMBER, "high": NUMBER})
    models = [Script({name: 70}, {name: None}) for name in ("low", "high")]
    for model in models:
        extraction.extract(subject("Some"), model)
    assert models[0].requests[1].schema == models[1].requests[1].schema


@pytest.mark.parametrize("quote", ["", ".", "three quarters of a kilo"])
def test_without_a_quote_from_the_text_it_is_a_finding(quote):
    park = parked(extractor({"x": NUMBER}), subject("Net 750 g."), Quoting("x", 0.75, quote))
    assert [finding.code for finding in park.findings] == ["ungrounded"]
    assert "`grounding: judgement`" in park.message


@pytest.mark.parametrize(
    ("schema", "options", "value"),
    [
        (STRING, {}, "INV-2027-0042"),
        (STRING, {}, "90210"),
        (STRING, {}, "+49 30 1234567"),
        (STRING, {}, "300 g of AB-4711"),
        (STRING, {}, "https://shop.test/saw"),
        (STRING, {}, "ann@shop.test"),
        (NUMBER, {"grounding": "stated"}, 0.75),
        (DATE, {"grounding": "stated"}, "2027-03-31"),
        (STRING, {"grounding": "verbatim"}, "Flour"),
        (NUMBER, {"unit": "kg"}, 750),
        (NUMBER, {"unit": "kg"}, 7.5),
    ],
)
def test_no_quote_excuses_a_code_a_link_a_stated_field_or_a_wrong_unit(schema, options, value):
    model = Script({"x": value, "quotes": {"x": "Net 750 g"}})
    park = parked(extractor({"x": schema}, fields={"x": options}), subject("Net 750 g"), model)
    assert [finding.code for finding in park.findings] == ["ungrounded"]


def test_a_value_in_a_list_is_quoted_within_its_item():
    lines = {"type": "array", "items": record_of(item=STRING, waga=NUMBER)}
    said = [{"item": "Mąka", "waga": 2}, {"item": "Cukier", "waga": 0.75}]
    model = Script({"lines": said}, {"lines": [said[0], said[1] | {"quotes": {"waga": "750 g"}}]})
    row = extractor({"lines": lines}).extract(subject("Mąka 2 kg\nCukier 750 g", "pl"), model)
    item = model.requests[1].schema["properties"]["lines"]["anyOf"][0]["items"]
    assert list(item["properties"]["quotes"]["properties"]) == ["waga"]
    assert (values(row), doubts(row)) == ({"lines": said}, {"lines": ["derived"]})
    assert row.values["lines"].notes["evidence_at"]["lines[1].waga"]["quote"] == "750 g"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "array", "items": NUMBER}, [0.75]),
        ({"type": "object", "additionalProperties": NUMBER}, {"net": 0.75}),
    ],
)
def test_a_list_or_an_open_map_has_one_quote_for_its_values(schema, value):
    row = extractor({"x": schema}).extract(subject("Net 750 g"), Quoting("x", value, "750 g"))
    assert (values(row), doubts(row)) == ({"x": value}, {"x": ["derived"]})


def test_on_doubt_fail_refuses_a_derived_value():
    extraction = extractor({"x": NUMBER}, on_doubt="fail")
    park = parked(extraction, subject("Net 750 g"), Quoting("x", 0.75, "750 g"))
    assert [finding.code for finding in park.findings] == ["derived"]


def test_evidence_follows_its_item_when_an_earlier_one_is_dropped():
    lines = {"type": "array", "items": {"anyOf": [NUMBER, record_of(waga=NUMBER)]}}
    model = Script({"x": [999, {"waga": 0.75, "quotes": {"waga": "750 g"}}]})
    fields = {"x.waga": {"grounding": "evidence"}}
    extraction = extractor({"x": lines}, if_ungrounded=None, fields=fields)
    stored = extraction.extract(subject("Net 750 g"), model).values["x"]
    assert (stored.value, list(stored.notes["evidence_at"])) == ([{"waga": 0.75}], ["x[0].waga"])


@pytest.mark.parametrize(
    ("unit", "language", "text", "right", "wrong"),
    [
        ("l/min", "en", "3.6 m³/h", 60, [3.6, 3600]),
        ("litres per minute", "ru", "3,6 м³/ч", 60, [3.6, 3600]),
        ("kg/m3", "en", "2.7 g/cm³", 2700, [2.7, 0.0027]),
        ("N·m", "en", "50 ft-lb", 67.8, [50, 15_240_000_000]),
        ("Nm", "de", "0,2 kN·m", 200, [0.2]),
        ("kg", "ru", "Вес 750 граммов", 0.75, [750]),
        ("ml", "de", "Mit 2 Litern Inhalt", 2000, [2]),
        ("km/h", "en", "10 ft/s", 10.97, [10]),
        ("mg/kg/day", "en", "0.5 g/kg/day", 500, [0.5]),
        ("hours", "en", "40 hours per week", 40, [2400]),
    ],
)
def test_a_declared_unit_is_enforced_and_may_be_compound(unit, language, text, right, wrong):
    extraction = extractor({"x": NUMBER}, fields={"x": {"unit": unit}})
    row = extraction.extract(subject(text, language), Quoting("x", right, text))
    assert (values(row), row.repaired) == ({"x": right}, False)
    for value in wrong:
        park = parked(extraction, subject(text, language), Quoting("x", value, text))
        assert park.message.endswith(f"convert it to {unit}")


def test_a_summary_and_a_score_under_polish_names_are_kept_and_one_setting_spares_them():
    properties = {"podsumowanie": STRING, "pewność": NUMBER | {"minimum": 0, "maximum": 1}}
    answer = {"podsumowanie": "Klient jest zadowolony z zakupu.", "pewność": 0.8}
    record = subject("Wiertarka działa świetnie.", "pl")
    row = extractor(properties).extract(record, Script(answer))
    assert (values(row), list(doubts(row))) == (answer, list(answer))
    fields = {name: {"grounding": "judgement"} for name in answer}
    row = extractor(properties, fields=fields).extract(record, Script(answer))
    assert (values(row), doubts(row), row.repaired) == (answer, {}, False)


def test_a_unit_in_a_fields_name_only_asks():
    model = Quoting("weight_kg", 750, "750 g")
    row = extractor({"weight_kg": NUMBER}).extract(subject("Net 750 g"), model)
    assert (values(row), doubts(row)) == ({"weight_kg": 750}, {"weight_kg": ["unit"]})
    assert "kg" not in instructions(model).replace("weight_kg", "")
    assert "convert" not in instructions(model).lower()


NAMES = st.sampled_from(
    sorted(
        set_of("""weight_kg flow_l_min torque_nm density_kg_m3 price price_cents summary confidence
        website address quote length revenue_m minutes guests total invoice_number name""")
    )
)
DESCRIPTIONS = st.sampled_from(["", "In cm", "Summarise it", "Copy it verbatim", "Rate it, 1-5"])
TEXT = "Cable, 5m, 750 g, 3.6 m³/h, 50 ft-lb. $20 at Acme.io since 14 May 2027."
LONG = "Ten metres of cable, " * 8 + "at 4711 each"
SAID = st.sampled_from([0, 1, 3.6, 5, 14, 20, 50, 60, 750, 0.75, 5_000_000, "750", "Node.js", LONG])


def fails(name, description, said):
    schema = (STRING if isinstance(said, str) else NUMBER) | {"description": description}
    try:
        extractor({name: schema}).extract(subject(TEXT), Script({name: said}))
    except Park:
        return True
    return False


@given(NAMES, DESCRIPTIONS, SAID)
def test_no_name_or_description_fails_a_row_that_passes_without_it(name, description, said):
    assert fails(name, description, said) <= fails("x", "", said)


@given(NAMES, DESCRIPTIONS, st.sampled_from([NUMBER, STRING]))
def test_no_name_or_description_changes_the_prompt(name, description, schema):
    guessed, plain = Script({name: None}), Script({"x": None})
    extractor({name: schema | {"description": description}}).extract(subject("A"), guessed)
    extractor({"x": schema}).extract(subject("A"), plain)
    assert guessed.requests[0].system == plain.requests[0].system


SUMMARY = STRING | {"maxLength": 20}
TOO_LONG = "A saw that cuts wood and plastic"


@pytest.mark.parametrize(
    ("schema", "said", "stored"),
    [
        (SUMMARY, TOO_LONG, None),
        (STRINGS | {"items": SUMMARY}, [TOO_LONG, "A saw"], ["A saw"]),
        (record_of(short=SUMMARY, tool=STRING), {"short": TOO_LONG, "tool": "saw"}, None),
    ],
)
def test_a_value_that_breaks_its_schema_may_become_null(schema, said, stored):
    extraction = extractor({"summary": schema}, if_ungrounded=None)
    model = Script({"summary": said})
    summary = extraction.extract(subject(TOO_LONG), model).values["summary"]
    assert summary.value == ({"short": None, "tool": "saw"} if isinstance(said, dict) else stored)
    assert "at most 20 characters" in summary.notes["reason"]
    assert model.requests[1].repair


def test_a_required_value_that_breaks_its_schema_fails_for_that_reason():
    schema = record_of(summary=SUMMARY) | {"required": ["summary"]}
    extraction = extractor({}, schema=schema, if_ungrounded=None)
    park = parked(extraction, subject(TOO_LONG), Script({"summary": TOO_LONG}))
    assert "at most 20 characters" in park.message
