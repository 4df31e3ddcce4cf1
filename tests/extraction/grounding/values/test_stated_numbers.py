from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.config.extraction import ExtractConfig
from glossline.errors import BadConfig
from glossline.extraction.grounding import Grounding
from tests.extraction.grounding.insisting import (
    DOUBTED,
    INTEGER,
    NULL,
    REFUSED,
    STORED,
    bounded,
    fate,
)
from tests.support.extraction import (
    NUMBER,
    STRING,
    Script,
    extractor,
    record_of,
    subject,
)


@pytest.mark.parametrize(
    ("name", "text", "said", "expected"),
    [
        ("balance", "You owe nothing. Balance -310.75 GBP", 310.75, DOUBTED),
        ("balance", "Balance -310.75 GBP", -310.75, STORED),
        ("balance", "Saldo 88,20- EUR", -88.2, STORED),
        ("balance", "Saldo 88,20- EUR", 88.2, DOUBTED),
        ("profit", "Profit | (2,040) | 1,100", -2040, STORED),
        ("profit", "Profit | (2,040) | 1,100", 2040, DOUBTED),
        ("profit", "A loss of 2,040", -2040, DOUBTED),
        ("balance", "Balance\n-310.75", 310.75, DOUBTED),
        ("balance", "Balance -€ 310.75", -310.75, STORED),
        ("amount", "Tea 12.00 -3.50", 3.5, DOUBTED),
        ("pay", "From $18.50 -$22.00", 22, STORED),
        ("sales", "Millions of dollars\nSales 7.5", 7_500_000, STORED),
        ("discount", "Voucher -4.50", 4.5, STORED),
        ("x", "Perks:\n-250 for books", 250, STORED),
        ("x", "Between 100 -250", 250, STORED),
        ("x", "within ninety (90) days", 90, STORED),
        ("x", "Comes with 3m of hose", 3_000_000, DOUBTED),
        ("length", "Comes with 3m of hose", 3_000_000, DOUBTED),
        ("length", "Comes with 3m of hose", 3, STORED),
        ("funding", "They raised 3m last year", 3_000_000, DOUBTED),
        ("funding", "They raised $3m last year", 3_000_000, STORED),
        ("price", "Cable, 5m", 5_000_000, DOUBTED),
        ("x", "They raised £3m", 3, REFUSED),
        ("sales", "Amounts in thousands of euros\nSales 7,250", 7_250_000, STORED),
        ("sales", "Amounts in thousands of euros\nSales 7,250", 7250, DOUBTED),
        ("sales_thousands", "(in thousands)\nSales 7,250", 7250, STORED),
        ("sales_millions", "(in thousands)\nSales 7,250", 7.25, STORED),
        ("sales_millions", "(in thousands)\nSales 7,250", 7250, DOUBTED),
        ("profit_per_share", "(in millions, except per share)\nPer share 1.42", 1.42, STORED),
        ("sales", "Sales (£'000) | 7,250", 7_250_000, STORED),
        ("sales", "Sales ($m) | 7.5", 7_500_000, STORED),
        ("sales", "Sold in thousands of shops. Sales $7,250", 7250, STORED),
        ("price_cents", "Only $20", 20, DOUBTED),
        ("price_cents", "Only 20 cents", 20, STORED),
        ("price", "Twelve dollars and five cents", 12.05, STORED),
        ("price", "Entry is free", 0, STORED),
        ("price", "Entry is cheap", 0, REFUSED),
        ("floor", "On the twelfth floor", 12, STORED),
        ("year", "Built 05/06/19", 2019, STORED),
        ("weight_kg", "9e99 lb 2 oz", 4, REFUSED),
        ("guests", "Booked 14 May 2027 at 18:30", 14, REFUSED),
        ("day", "Booked 14 May 2027 at 18:30", 14, STORED),
    ],
)
def test_a_number_keeps_its_sign_and_scale(name, text, said, expected):
    assert fate(NUMBER, text, said, name=name) == expected


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [
        ("length_m", "It is 62 cm long", 0.62, 62),
        ("cable_m", "It is 62 cm long", 0.62, 62),
        ("revenue_m", "It made $2.4 billion", 2400, 2.4),
        ("battery_mah", "A 4 Ah pack", 4000, 4),
        ("lengthMm", "It is 62 cm long", 620, 62),
        ("width_cm", "10 x 24 x 3 in", 60.96, 24),
        ("width_cm", 'A 1 3/4" blade', 4.4, 1.75),
        ("width_cm", "A 5/16-inch bolt", 0.79, 16),
        ("height_cm", "She is 5'10\" tall", 178, 5),
        ("weight_kg", "Weighs 3 lb 8 oz", 1.59, 3),
        ("weight_kg", "Weighs 150 lbs", 68.18, 150),
        ("weight_kg", "Weight (g): 750", 0.75, 750),
        ("weight_kg", "name | weight (g)\nsaw | 750\naxe | 900", 0.9, 900),
        ("weight_kg", '{"weight_g": 750}', 0.75, 750),
        ("weight_g", "Between 2 and a half kilos", 2500, 2.5),
        ("area_m2", "900 sq ft, two floors", 83.6, 900),
        ("volume_ml", "Add ½ cup of milk", 120, 0.5),
        ("storage_gb", "2TB drive", 2048, 2),
        ("temperature_c", "Bake at 350°F", 177, 350),
        ("minutes", "Takes 2 hours and 15 minutes", 135, 2),
        ("minutes", "Takes 1h45", 105, 1),
        ("minutes", "Takes half an hour", 30, 0.5),
        ("duration_min", "Takes 1 hour and a half", 90, 60.5),
        ("warranty_months", "A two-year warranty", 24, 2),
        ("years_experience", "18 months in the trade", 1.5, 18),
        ("notice_days", "six (6) weeks' notice", 42, 6),
    ],
)
def test_a_field_takes_the_unit_of_its_name(name, text, right, wrong):
    assert fate(NUMBER, text, right, name=name) == STORED
    assert fate(NUMBER, text, wrong, name=name) != STORED


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [
        ("Dauer: 2 Stunden 15 Minuten", "de", 135),
        ("2 часа 15 минут", "ru", 135),
        ("2時間15分", "ja", 135),
        ("una hora y quince minutos", "es", 75),
    ],
)
def test_units_are_read_in_the_records_language(text, language, said):
    assert fate(INTEGER, text, said, name="minutes", language=language) == STORED


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("salary_min", "Pay from 18 an hour", 18),
        ("price_per_kg", "It is 4 per 500 g", 4),
        ("birth_year", "Born in 1984", 1984),
        ("length_cm", "12 in stock, length 40", 40),
        ("stock", "12 in stock", 12),
        ("hours_per_week", "It is 20 hours a week", 20),
        ("net_weight_kg_min", "From 5 kg", 5),
    ],
)
def test_a_word_that_only_looks_like_a_unit_is_none(name, text, said):
    assert fate(NUMBER, text, said, name=name) == STORED


def test_the_unit_may_come_from_the_options_the_description_or_a_sibling():
    assert fate(NUMBER, "62 cm", 620, unit="mm") == STORED
    assert fate(NUMBER, "62 cm", 62, unit="mm") == REFUSED
    assert fate(NUMBER | {"description": "Depth, in mm."}, "62 cm", 620) == STORED
    assert fate(NUMBER | {"description": "In cm or mm"}, "62 cm", 62) == STORED
    size = record_of(value=NUMBER, unit={"enum": ["mm", "cm", "m"]})
    assert fate(size, "62 cm", {"value": 620, "unit": "mm"}) == STORED
    assert fate(size, "62 cm", {"value": 62, "unit": "m"}) == DOUBTED


def test_the_unit_on_an_invoices_line_is_the_quantitys():
    line = record_of(quantity=NUMBER, unit=STRING, amount=NUMBER)
    text = f"{'Thank you for your order. ' * 90}\nFlour, in 18 g sachets | 2 | kg | 18.00"
    assert fate(line, text, {"quantity": 2, "unit": "kg", "amount": 18}) == STORED


def test_a_currency_may_be_a_unit_and_is_not_converted():
    assert fate(NUMBER, "It costs $40", 40, unit="USD") == STORED
    assert fate(NUMBER, "It costs €40", 44, unit="USD") == REFUSED


def test_a_sections_number_is_not_a_measure():
    text = f"3. Notices\n{'They are given in writing. ' * 80} It ends after two years."
    assert fate(INTEGER, text, 3, name="term_years") == DOUBTED
    assert fate(INTEGER, text, 2, name="term_years") == STORED


def test_a_part_of_a_measure_is_right_only_beside_the_other_part():
    text, both = "Takes 2 hours 15 minutes", {"hours": 2, "minutes": 15}
    assert fate(INTEGER, text, 15, name="minutes") == DOUBTED
    assert fate(record_of(hours=INTEGER, minutes=INTEGER), text, both) == STORED


def test_an_unknown_unit_is_a_fault_of_the_configuration():
    with pytest.raises(BadConfig, match="smoots"):
        extractor({"x": NUMBER}, fields={"x": {"unit": "smoots"}})


@given(st.integers(20, 9999), st.sampled_from([("cm", "0.01"), ("ft", "0.3048"), ("km", "1000")]))
def test_a_conversion_is_stored_and_one_that_is_a_tenth_off_is_not(amount, unit):
    exact, text = amount * Decimal(unit[1]), f"It measures {amount} {unit[0]}."
    assert fate(NUMBER, text, float(round(exact, 2)), name="length_m") == STORED
    assert fate(NUMBER, text, float(round(exact * Decimal("1.1"), 3)), name="length_m") == REFUSED


@pytest.mark.parametrize(
    ("name", "schema", "text", "said", "expected"),
    [
        ("bedrooms", bounded(0, 10), "A bright flat", 3, DOUBTED),
        ("bedrooms", bounded(0, 10), "A flat with three bedrooms", 3, STORED),
        ("rooms", INTEGER, "We need a quiet room", 1, STORED),
        ("pets", INTEGER, "We have no pets", 0, STORED),
        ("guests", INTEGER, "My wife and I", 2, REFUSED),
        ("guests", INTEGER, "A big party", 40, REFUSED),
        ("hurt", bounded(0, 100), "Nobody knows", -1, NULL),
        ("pay", NUMBER, "Good pay", -1, NULL),
        ("low", NUMBER, "It fell to -1 overnight", -1, STORED),
        ("floor", INTEGER | {"description": "-1 if unknown"}, "A flat", -1, STORED),
        ("clarity", bounded(1, 5), "A flat", 4, STORED),
        ("clarity", bounded(1, 5), "A flat", -1, NULL),
        ("sentiment", bounded(-1, 1), "Awful", -1, STORED),
        ("confidence", NUMBER, "A flat", 0.8, STORED),
        ("fit_score", bounded(0, 100), "A flat", 80, STORED),
        ("status", {"enum": [200, 404, 500]}, "The page is gone", 404, STORED),
    ],
)
def test_counts_are_grounded_and_scores_are_not(name, schema, text, said, expected):
    assert fate(schema, text, said, name=name) == expected


def test_a_clamped_value_is_stored_with_a_doubt_and_no_second_call():
    model = Script({"clarity": 7})
    stored = extractor({"clarity": bounded(1, 5)}).extract(subject("Fine"), model).values["clarity"]
    assert (stored.value, stored.notes["doubts"][0]["code"]) == (5, "clamped")
    assert len(model.requests) == 1


def test_the_prompt_can_ask_what_each_field_is_for():
    properties = {
        "brand": STRING,
        "weight_kg": NUMBER,
        "state": {"enum": ["new", "used"]},
        "summary": STRING,
        "clarity": bounded(1, 5),
        "doors": bounded(1, 5),
    }
    built = extractor(properties)
    config = ExtractConfig.model_validate({"from": ["text"], "schema": record_of(**properties)})
    grounding = Grounding(config, built.schema)
    places = (next(built.schema.places(name)) for name in properties)
    roles = list(map(grounding.role, places))
    treatments = ["copy", "convert", "classify", "judge", "judge", "copy"]
    assert [role.treatment for role in roles] == treatments
    assert roles[1].unit.name == "kg"
