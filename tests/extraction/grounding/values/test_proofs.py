"""Wrong values whose every word or digit is in the text, and right ones that resemble them."""

from dataclasses import replace

import pytest

from tests.extraction.grounding.insisting import DOUBTED, INTEGER, REFUSED, STORED, fate
from tests.support.extraction import DATE, NUMBER, STRING, Script, doubts, extractor, subject

IBAN = "GB82 WEST 1234 5698 7654 32"


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ("Holyoke, MA 01040", "1040", REFUSED),
        ("Holyoke, MA 01040", "01040", STORED),
        ("Holyoke, MA 01040. Form 1040.", "1040", STORED),
        ("Gate 07", "7", STORED),
        (f"Pay to {IBAN}.", "GB82 WEST 1234", DOUBTED),
        (f"Pay to {IBAN}.", "GB82WEST1234", DOUBTED),
        (f"Pay to {IBAN}.", "5698 7654 32", DOUBTED),
        (f"Pay to {IBAN.replace(' ', '')}.", "GB82WEST", REFUSED),
        (f"Pay to {IBAN.replace(' ', '')}.", "GB82WEST123", REFUSED),
        (f"Pay to {IBAN} 100 EUR", IBAN, STORED),
        (f"Pay to {IBAN}.", IBAN.replace(" ", ""), STORED),
        ("Invoice INV-2024-0042", "INV-2024", DOUBTED),
        ("Model WH-1000XM5", "WH-1000", REFUSED),
        ("Model WH-1000XM5, or the old WH-1000", "WH-1000", STORED),
        ("型番：ＷＨ－１０００ＸＭ５です", "WH-1000", REFUSED),
        ("型番：ＷＨ－１０００ＸＭ５です", "ＷＨ－１０００", REFUSED),
        ("型番：ＷＨ－１０００ＸＭ５です", "WH-1000XM5", STORED),
        ("請求書ＩＮＶ−２０２４−００４２", "INV-2024", DOUBTED),
        ("Order AB1234 2 boxes", "AB1234", STORED),
        ("Call +1-202-555-0143", "202-555-0143", STORED),
        ("Tel 030 1234 5678 10115 Berlin", "030 1234 5678", STORED),
        ("On 2024-03-15", "2024-03", STORED),
        ("Windows 10 and 11", "Windows 11", STORED),
        ("Ward 4, bed 7", "Ward 7", DOUBTED),
        ("Ward 4. Bring 7 boxes.", "Ward 7", DOUBTED),
        ("Палата 4. Принесите 7 коробок.", "Палата 7", DOUBTED),
        ("Ward no. 7. Bring 4 boxes.", "Ward 7", STORED),
    ],
)
def test_a_code_is_whole(text, said, expected):
    assert fate(STRING, text, said) == expected


def test_a_number_cannot_keep_the_zero_of_a_code():
    assert fate(INTEGER, "Holyoke, MA 01040", 1040, name="zip") == DOUBTED


@pytest.mark.parametrize("options", [{}, {"grounding": "verbatim"}, {"grounding": "judgement"}])
@pytest.mark.parametrize(
    "said", ["Besan\x00on", "Besan\ufffdon", "BesanÃ§on", "Besan\\u00e7on", "Besançon\\nFrance"]
)
def test_a_damaged_character_is_refused_in_any_string(said, options):
    assert fate(STRING, "Besançon\nFrance", said, **options) == REFUSED


def test_a_word_that_has_lost_its_accented_letter_is_doubted():
    assert fate(STRING, "Besançon", "Besanon") == DOUBTED
    assert fate(STRING, "Besançon", "Besancon") == STORED


@pytest.mark.parametrize("written", ["Besan\ufffdon", "BesanÃ§on", "C:\\new\\table"])
def test_what_the_text_itself_has_is_not_damage(written):
    assert fate(STRING, f"See {written} today", written) == STORED


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Ana Pena", REFUSED),
        ("Aña Peña", REFUSED),
        ("ANA PEÑA", STORED),
        ("Ana Pen\u0303a", STORED),
    ],
)
def test_a_verbatim_string_keeps_its_accents(said, expected):
    assert fate(STRING, "Guest: Ana Peña", said, grounding="verbatim") == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("16 bar, 5 year warranty", DOUBTED),
        ("A quiet pump of 1.3 kW", DOUBTED),
        ("A quiet pump of 1.2 kg", DOUBTED),
        ("A quiet pump of 1.2 kW, with a 2 year warranty", STORED),
        ("A pump of 1200 W for €1450, ready on 2027-05-03 from 14:00", STORED),
        ("1. Quiet\n2. Cheap\n3. Ready soon", STORED),
    ],
)
def test_the_figures_of_prose_are_in_the_text(said, expected):
    text = "A quiet pump, 1.2 kW, two years of warranty. 1,450 EUR. Ready on 3 May 2027 at 2 pm."
    assert fate(STRING, text, said, name="summary") == expected


@pytest.mark.parametrize(
    ("language", "text", "said", "expected"),
    [
        ("de", "Gewicht: 1,250 kg", 1250, REFUSED),
        ("de", "Gewicht: 1,250 kg", 1.25, STORED),
        ("de", "Gewicht: 1.250 kg", 1250, STORED),
        ("ru", "Вес: 1,250 кг", 1250, REFUSED),
        ("en-US", "Weight: 1.250 kg", 1250, REFUSED),
        ("es-ES", "Peso: 1,250 kg", 1250, REFUSED),
        ("es-MX", "Peso: 1,250 kg", 1250, STORED),
        # Some regions of these languages write it the other way.
        ("es", "Peso: 1,250 kg", 1250, DOUBTED),
        ("en", "Weight: 1.250 kg", 1250, DOUBTED),
        ("en", "About 10.000 staff", 10_000, STORED),
        # The text shows that it does not follow its language.
        ("de", "Gewicht: 1,250 kg. Preis: 2,400.50", 1250, STORED),
        ("de", "Gewicht: 1,250 kg. Höhe: 2.5 m", 1250, DOUBTED),
    ],
)
@pytest.mark.parametrize("name", ["gewicht", "weight_kg"])
def test_the_language_settles_a_decimal_sign(language, text, said, expected, name):
    assert fate(NUMBER, text, said, name=name, language=language) == expected


def test_a_decimal_comma_is_read_before_converting():
    text = "Gewicht: 1,250 kg"
    assert fate(NUMBER, text, 1250, language="de", unit="g") == STORED
    assert fate(NUMBER, text, 1_250_000, language="de", unit="g") == REFUSED


def test_a_language_that_was_only_assumed_proves_nothing():
    record = replace(subject("Weight: 1,250 kg", "de"), is_language_assumed=True)
    row = extractor({"weight": NUMBER}).extract(record, Script({"weight": 1250}))
    assert row.values["weight"].value == 1250
    assert doubts(row) == {"weight": ["scale"]}


@pytest.mark.parametrize(
    ("language", "text", "said"),
    [
        ("ru", "Подарок для Юрия Белова", "Юрий Белов"),
        ("en", "Подарок для Юрия Белова", "Юрий Белов"),
        ("pl", "Mieszkanie w Pile", "Piła"),
        ("fi", "Asunto Turussa", "Turku"),
        ("cs", "Byt v Praze", "Praha"),
    ],
)
def test_a_name_may_be_given_in_its_base_form(language, text, said):
    assert fate(STRING, text, said, language=language) == STORED


def test_another_name_is_not_a_base_form():
    assert fate(STRING, "Ein Brief von Martin", "Maria", language="de") == DOUBTED


@pytest.mark.parametrize("name", ["name", "guest", "имя"])
@pytest.mark.parametrize("between", [" and ", ", ", "\n"])
def test_a_name_is_not_put_together_from_two(name, between):
    text = f"Guests: Anna Berg{between}Clara Stone"
    assert fate(STRING, text, "Anna Stone", name=name) == DOUBTED
    assert fate(STRING, text, "Clara Berg", name=name) == DOUBTED
    assert fate(STRING, text, "Clara Stone", name=name) == STORED


@pytest.mark.parametrize("text", ["Anna Maria Stone", "Stone, Anna", "First: Anna\nLast: Stone"])
def test_a_name_may_be_shortened_or_turned_round(text):
    assert fate(STRING, text, "Anna Stone", name="guest") == STORED


@pytest.mark.parametrize(
    ("heading", "written_at"), [("", "2027-03-01"), ("Chat of 1 March 2027\n", None)]
)
@pytest.mark.parametrize("reply", ["Fine, March 2.", "Fine, March 2, 2027."])
def test_tomorrow_counts_from_the_day_of_writing_alone(heading, written_at, reply):
    text = f"{heading}I arrive tomorrow. {reply}"
    assert fate(DATE, text, "2027-03-02", written_at=written_at) == STORED
    assert fate(DATE, text, "2027-03-03", written_at=written_at) == REFUSED


def test_each_message_of_a_thread_has_its_own_tomorrow():
    text = "[1 March 2027] When?\n[8 March 2027] Tomorrow."
    assert fate(DATE, text, "2027-03-09", written_at="2027-03-20") == STORED


@pytest.mark.parametrize(
    "said",
    [
        "AB-12345 due 5 May 2027",
        "300 guests, order 7712044",
        "2027-05-04T10:00 at www.example.com",
        "+49 30 12 34 56",
        "06.12.34.56.78",
        "555-123-4567",
        "PO 7712",
        "0042",
    ],
)
def test_no_quote_excuses_a_code_a_link_or_a_phone_number_beside_anything(said):
    assert fate(STRING, "Order placed today", said, quote="Order placed") == REFUSED


@pytest.mark.parametrize(
    ("text", "said"),
    [("the summer of '98", "1998"), ("the summer of '98", "Summer 1998"), ("trzy stówy", "300")],
)
def test_a_year_or_an_amount_in_a_string_is_no_code_and_may_be_quoted(text, said):
    assert fate(STRING, text, said, quote=text) == DOUBTED
    assert fate(STRING, text, said) == REFUSED


@pytest.mark.parametrize(
    ("quote", "said", "expected"),
    [("three bags of 2 kg", 6, DOUBTED), ("2 kg", 6, REFUSED), ("bags of 2 kg", 2000, REFUSED)],
)
def test_a_quote_contradicts_a_value_only_if_it_leaves_no_room_for_a_total(quote, said, expected):
    assert fate(NUMBER, "We sent three bags of 2 kg.", said, quote=quote, unit="kg") == expected
    assert fate(NUMBER, "A pair of 2 kg weights", 4, quote="pair of 2 kg", unit="kg") == DOUBTED


def test_a_doubt_about_a_letter_does_not_hide_a_finding():
    assert fate(STRING, "Besançon", "Besanon", grounding="verbatim") == REFUSED


def test_formatting_does_not_fail_a_text_that_the_model_writes_itself():
    said = "<p>Der Umsatz stieg.</p>"
    assert fate(STRING, "Mehr Umsatz", said, grounding="judgement") == DOUBTED
    assert fate(STRING, "Mehr Umsatz", said) == REFUSED
    assert fate(STRING, "Mehr Umsatz", "Mehr</invoke>", grounding="judgement") == REFUSED


def test_a_round_count_is_not_refused_for_its_separator():
    assert fate(NUMBER, "Wir haben 10,000 Nutzer", 10000, language="de") == DOUBTED
    assert fate(NUMBER, "Gewicht: 1,000 kg", 1000, language="de") == REFUSED


def test_the_evidence_of_a_measure_has_its_unit():
    weights = extractor({"x": NUMBER}, fields={"x": {"unit": "kg"}})
    row = weights.extract(subject("It costs 12 EUR and weighs 12 kg."), Script({"x": 12}))
    assert row.values["x"].notes["evidence"]["quote"] == "12 kg"
